"""Learns a task on columns with a transducer, which rewrites whole words."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, override

import numpy as np

from featc.phonology.splits import Part
from featc.training.columns.column_runs import ColumnJob, ColumnRun
from featc.training.columns.context import TaskContext
from featc.training.columns.learners.learner import Learner
from featc.training.columns.preprocessing import StandardScaler
from featc.training.columns.rule_baselines import RULE_BASELINES, run_rule_baseline
from featc.training.columns.scoring import Scorer
from featc.training.columns.spelling import TargetSpelling
from featc.training.columns.transducer_model import TransducerModel
from featc.training.merges import choose_representatives
from featc.training.runs import Outcome
from featc.training.transducer.alignment import TrainingRows
from featc.training.transducer.mixture import TransducerMixture
from featc.training.transducer.trainer import TransducerTrainer
from featc.training.transducer.transducer import Transducer
from featc.training.trials import CURVE_STEPS
from featc.utils.arrays import Array, Ragged
from featc.utils.parallel import run_interleaved

# The jobs of a sweep repeat each split for each system. An alignment is small, but a `holdout` has many splits.
_SPLIT_CACHE_SIZE = 64


class TransducerLearner(Learner):
    """Trains transducers, by Rprop or by the recipe `adam`."""

    extra_baselines = RULE_BASELINES

    @override
    def train_jobs(
        self, context: TaskContext, jobs: Iterable[ColumnJob], *, curves: bool
    ) -> Generator[tuple[ColumnJob, Outcome[ColumnRun]]]:
        prepare_cached = lru_cache(_SPLIT_CACHE_SIZE)(partial(_prepare_split, context))

        def run_job(job: ColumnJob) -> Iterator[tuple[ColumnJob, Outcome[ColumnRun]] | None]:
            if job.system in RULE_BASELINES:
                yield job, run_rule_baseline(context, job)
                return
            split = prepare_cached(0 if context.task.split.is_fixed else job.seed, job.part)
            trial = _TransducerTrial(context, job, split)
            trainer = trial.create_trainer(is_general=False)
            curve = []
            for steps in trainer.run_steps():
                if curves and steps in CURVE_STEPS and steps < trainer.step_count:
                    curve.append([steps, *trial.compute_accuracies(trainer.export_network())])
                yield None
            mixture = trial.create_mixture(trainer.export_network())
            outcome = trial.create_outcome(mixture, {"steps": trainer.step_count, "curve": curve})
            if curves:
                outcome.run.curve.append([trainer.step_count, outcome.run.train_accuracy, outcome.run.test_accuracy])
            yield job, outcome

        return run_interleaved(run_job, jobs)

    @override
    def train_model(self, context: TaskContext, job: ColumnJob, record: str) -> TransducerModel:
        split = _prepare_split(context, job.seed, job.part)
        trial = _TransducerTrial(context, job, split)
        training_mask = context.splitter.split_rows(job.seed, job.part).training
        spelling = context.data.learn_target_spelling(context.language, training_mask)
        return TransducerModel(
            **context.get_model_fields(job.system),
            input_scaler=split.input_scaler,
            # The whole cells would be the training words.
            spelling=TargetSpelling(letters=spelling.letters),
            record=record,
            transducer=trial.create_mixture(trial.train_network(is_general=False)),
        )


@dataclass(frozen=True)
class _PreparedSplit:
    """What all networks of one split share: its training rows, aligned, and the scaler of their other inputs."""

    rows: TrainingRows
    input_scaler: StandardScaler


def _prepare_split(context: TaskContext, seed: int, part: Part) -> _PreparedSplit:
    data = context.data
    rows = np.flatnonzero(context.splitter.split_rows(seed, part).training)
    input_scaler = StandardScaler.fit(data.other_inputs[rows])
    columns = [column.select(rows) for column in data.sounds]
    answers = Ragged.from_padded(data.targets[rows], context.splitter.segments.pad)
    training_rows = TrainingRows.from_columns(columns, input_scaler.transform(data.other_inputs[rows]), answers)
    return _PreparedSplit(training_rows, input_scaler)


class _TransducerTrial:
    """Builds and scores the transducer of one job."""

    def __init__(self, context: TaskContext, job: ColumnJob, split: _PreparedSplit) -> None:
        self._context = context
        self._job = job
        self._split = split
        self._scorer = Scorer(context.splitter, job, context.splitter.split_rows(job.seed, job.part))
        self._system = context.get_segment_system(job.system, job.seed, job.part)
        self._representatives = choose_representatives(self._system.merged, split.rows.answers.flat)[:-1]

    def create_trainer(self, *, is_general: bool) -> TransducerTrainer:
        """Return the untrained main network or, with `is_general`, the general one, with its data."""
        context = self._context
        job = self._job
        representatives = self._representatives
        is_writable = representatives == np.arange(len(representatives))
        # The seed omits the system. Systems of one size thus start alike, which reduces the variance of contrasts.
        rng = np.random.default_rng([job.seed, 1, job.hidden, context.get_part_seed(job.part)])
        use_adam = context.task.recipe == "adam"
        vectors = self._system.vectors[:-1]
        return TransducerTrainer(
            self._split.rows,
            vectors,
            representatives,
            is_writable,
            job.hidden,
            rng,
            use_adam=use_adam,
            is_general=is_general,
        )

    def train_network(self, *, is_general: bool) -> Transducer:
        """Return the network of `create_trainer` for `is_general`, trained."""
        trainer = self.create_trainer(is_general=is_general)
        for _ in trainer.run_steps():
            pass
        return trainer.export_network()

    def create_mixture(self, main_network: Transducer) -> TransducerMixture:
        """Train the general network, and mix it with `main_network`."""
        return TransducerMixture.from_training(main_network, self.train_network(is_general=True), self._split.rows)

    def compute_accuracies(self, transducer: Transducer) -> tuple[float, float]:
        """Return the training and test accuracy of `transducer` by a greedy search, for a curve."""
        return self._scorer.compute_accuracies(self._predict_rows(transducer.predict_greedily))

    def create_outcome(self, transducer: TransducerMixture, training_fields: dict[str, Any]) -> Outcome[ColumnRun]:
        """Score the trained `transducer`, and add `training_fields` to the run."""
        size = float(sum(np.abs(values).sum() for values in transducer.networks[0].parameters.values()))
        fields = training_fields | {"converged": bool(np.isfinite(size)), "size": size}
        predictions = self._predict_rows(transducer.predict_answers)
        return self._scorer.create_outcome(predictions, {}, fields, self._score_ratings(transducer))

    def _predict_rows(self, predict: Callable[[Sequence[Ragged], Array], Ragged]) -> Array:
        """Return the padded answers of all rows. Those that are neither trained nor tested on are left empty."""
        data = self._context.data
        masks = self._scorer.masks
        rows = np.flatnonzero(masks.training | masks.test)
        columns = [column.select(rows) for column in data.sounds]
        answers = predict(columns, self._split.input_scaler.transform(data.other_inputs[rows]))
        lengths = np.zeros(len(data.targets), np.intp)
        lengths[rows] = answers.lengths
        return Ragged(answers.flat, lengths).to_padded(self._context.splitter.segments.pad)

    def _score_ratings(self, transducer: TransducerMixture) -> Array | None:
        if (ratings := self._context.data.ratings) is None:
            return None
        # Otherwise a contrast that the system lacks would give one of two candidates the probability 0.
        columns = list(map(self._merge_segments, ratings.sounds))
        answers = self._merge_segments(Ragged.from_padded(ratings.answers, self._context.splitter.segments.pad))
        other_inputs = self._split.input_scaler.transform(ratings.other_inputs)
        return transducer.score_answers(columns, other_inputs, answers)

    def _merge_segments(self, words: Ragged) -> Ragged:
        return Ragged(self._representatives[words.flat], words.lengths)

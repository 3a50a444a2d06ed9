"""The `Experiment` of a task on columns: its jobs, and which of them may become the saved model."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from featc.language import Language
from featc.phonology.column_task import ColumnTask
from featc.training.columns.column_results import ColumnResults
from featc.training.columns.column_runs import ColumnJob, ColumnRun
from featc.training.columns.context import TaskContext
from featc.training.columns.dataset import read_dataset
from featc.training.columns.leakage import check_leakage
from featc.training.columns.learners import create_learner
from featc.training.columns.learners.learner import Learner
from featc.training.columns.splitter import Splitter
from featc.training.columns.summary import summarize_outcomes
from featc.training.experiment import ExperimentOptions
from featc.training.runs import ONE_HOT, SHUFFLED, Outcome
from featc.training.validation import list_validation_folds

# With more hidden sizes, the baselines would multiply the cost of the sweep, so they get only the middle one.
_MAX_BASELINE_SIZES = 5


class ColumnExperiment:
    """Runs the task in `context` with `learner` and, if `baselines` is set, with the baselines."""

    run_type = ColumnRun

    def __init__(self, context: TaskContext, learner: Learner, *, baselines: bool = True) -> None:
        self.context = context
        self.learner = learner
        self.task = context.task
        self.jobs = self._list_jobs(self.task.systems, self.task.hidden)
        if baselines:
            names = [ONE_HOT, *(name + SHUFFLED for name in self.task.systems)]
            sizes = self.task.hidden
            if len(sizes) > _MAX_BASELINE_SIZES:
                sizes = (sorted(sizes)[len(sizes) // 2],)
            self.jobs += self._list_jobs(names, sizes)
            self.jobs += [
                ColumnJob(system=name, template="none", hidden=0, seed=seed, part=part)
                for name, seed, part in product(learner.extra_baselines, self.task.seeds, context.splitter.parts)
            ]

    @classmethod
    def from_task(cls, language: Language, task: ColumnTask, options: ExperimentOptions) -> ColumnExperiment:
        """Load and check the data of `task` in `language`, and select the learner for `options`."""
        learner = create_learner(task, options.estimator)
        task = learner.adapt_task(task)
        task.check_network_count(None)
        splitter = Splitter(read_dataset(language, task), language.get_segments())
        for name in task.systems:
            check_leakage(language.system(name), splitter, product(task.seeds, splitter.parts))
        context = TaskContext(language, splitter, options.missing_phonemes)
        context.check_missing_phonemes()
        return cls(context, learner, baselines=options.baselines)

    def _list_jobs(self, systems: Sequence[str], hidden_sizes: Sequence[int]) -> list[ColumnJob]:
        settings = product(
            systems, self.context.data.inputs, hidden_sizes, self.task.seeds, self.context.splitter.parts
        )
        return [
            ColumnJob(system=system, template=template, hidden=hidden, seed=seed, part=part)
            for system, template, hidden, seed, part in settings
        ]

    def train_jobs(
        self, jobs: Iterable[ColumnJob], *, curves: bool = False
    ) -> Generator[tuple[ColumnJob, Outcome[ColumnRun]]]:
        """Pass `jobs` and `curves` to the learner."""
        return self.learner.train_jobs(self.context, jobs, curves=curves)

    def train_model(self, job: ColumnJob, record: str) -> Any:
        """Pass `job` and `record` to the learner."""
        return self.learner.train_model(self.context, job, record)

    def list_model_candidates(self) -> list[ColumnJob]:
        """Return the jobs of the compared systems on the primary split."""
        seeds = self.task.seeds if self.task.split.is_fixed else self.task.seeds[:1]
        part = self.context.splitter.primary_part
        return [job for job in self.jobs if job.system in self.task.systems and job.seed in seeds and job.part == part]

    def list_validation_jobs(self, candidate: ColumnJob) -> list[ColumnJob]:
        """Return the jobs that rate `candidate` within the rows that its model trains on."""
        splitter = self.context.splitter
        if self.task.split.is_cross_validation:
            # The model trains on all rows, so the sweep itself is validation within them.
            return [replace(candidate, seed=seed, part=part) for seed, part in product(self.task.seeds, splitter.parts)]
        job, _ = self.get_final_job(candidate)
        folds = list_validation_folds(splitter.data.groups, splitter.split_rows(job.seed, job.part).training)
        return [replace(job, part=job.part._replace(validation_fold=fold)) for fold in folds]

    def get_final_job(self, candidate: ColumnJob) -> tuple[ColumnJob, dict[str, Any]]:
        """Return `candidate` or, if the split retrains the model, the same settings on all rows, with their count."""
        part = self.context.splitter.full_part
        if not self.task.split.retrains_model or candidate.part == part:
            return candidate, {}
        return replace(candidate, part=part), {"retrained_on_rows": part.training_rows}

    def create_results(
        self, outcomes: Sequence[Outcome[ColumnRun]], train_model: Callable[[], Any], record: dict[str, Any]
    ) -> ColumnResults:
        """Return the scores and tests of `outcomes`, with `train_model` and `record`."""
        return summarize_outcomes(self.context, outcomes, self.learner.extra_baselines, train_model, record)

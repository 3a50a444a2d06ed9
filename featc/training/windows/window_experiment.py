"""The `Experiment` of a window task."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from featc.diagnostics import make_error
from featc.language import Language
from featc.phonology.task import remove_task_data
from featc.phonology.window_task import WindowTask
from featc.training.experiment import ExperimentOptions
from featc.training.merges import choose_representatives, intersect_merges, list_merged_sets
from featc.training.networks.perceptron import Weights
from featc.training.networks.recipes import RECIPES
from featc.training.networks.scheduler import Network, compute_padded_width, create_network, train_network
from featc.training.networks.training_loop import TrainingSet
from featc.training.runs import Outcome
from featc.training.trials import train_trials
from featc.training.validation import list_validation_folds, select_validation_rows
from featc.training.windows.codes import (
    SEPARATOR_COUNT,
    compute_input_offset,
    create_letter_code,
    create_phoneme_code,
    list_mark_ids,
)
from featc.training.windows.matches import Matches, match_codewords
from featc.training.windows.text import SENTENCE_ENDS, LabelledText, label_text
from featc.training.windows.window_model import WindowModel, encode_windows, predict_bits
from featc.training.windows.window_results import WindowResults
from featc.training.windows.window_runs import NOISE_RATE, WindowJob, WindowRun
from featc.utils.arrays import Array

# The separator bits of a letter, which has none set, and of each separator.
_SEPARATOR_CODE = np.eye(SEPARATOR_COUNT + 1, SEPARATOR_COUNT, -1, dtype=np.uint8)
_ENCODING_CACHE_SIZE = 3


@dataclass(frozen=True)
class _EncodedText:
    """The `N` characters under one system, letter code and split.

    Attributes:
        is_training: `(N,)` mask of the training characters.
        is_test: `(N,)` mask of the test characters.
        is_reachable: `(N,)`, false where the system decodes a phoneme as another that it is merged with.
        representatives: Maps each row of `phoneme_code` to the merged row that is predicted for it.
        inputs: `(N, I + 1)` inputs, with the bias.
        letter_code: The codeword of each character.
        phoneme_code: The codeword of each symbol.
        training_set: The inputs and targets of the training characters.
    """

    is_training: Array
    is_test: Array
    is_reachable: Array
    representatives: Array
    inputs: Array
    letter_code: Array
    phoneme_code: Array
    training_set: TrainingSet


class WindowExperiment:
    """Runs a window task.

    Attributes:
        text: The labelled characters.
        task: The settings.
        jobs: The jobs of the sweep.
        phoneme_rows: `(N, slots)` row of each target symbol in a phoneme code.
        separator_rows: `(N,)` row of each character in the separator code.
    """

    run_type = WindowRun

    def __init__(self, text: LabelledText) -> None:
        task = text.task
        symbols = text.language.symbols
        self.text = text
        self.task = task
        settings = product(task.systems, task.letters, task.hidden, task.layers, task.seeds)
        jobs = (
            WindowJob(system=system, letters=letters, hidden=hidden, layers=layers if hidden else 0, seed=seed)
            for system, letters, hidden, layers, seed in settings
        )
        self.jobs = list(dict.fromkeys(jobs))  # without hidden units, all numbers of layers are one job
        self.phoneme_rows = np.searchsorted([*range(symbols.pad + 1), *list_mark_ids(symbols)], text.targets)
        self.separator_rows = np.maximum(text.centers - len(text.alphabet) + 1, 0)
        character_count = len(text.alphabet) + SEPARATOR_COUNT
        self._letter_codes = {name: create_letter_code(name, character_count) for name in task.letters}
        self._max_hidden_size = max(task.hidden)
        self._shared_merges = intersect_merges([self._find_merges(name) for name in task.systems])
        self._encode_cached = lru_cache(_ENCODING_CACHE_SIZE)(self._encode_text)

    @classmethod
    def from_task(cls, language: Language, task: WindowTask, options: ExperimentOptions) -> WindowExperiment:
        """Label the text of `task` in `language`. Raise a `FeatError` if `options` has an estimator."""
        if options.estimator is not None:
            hint = "`model` applies only to a task on columns"
            raise make_error("inapplicable-task-option", None, f"`{task.name}` is a window task", hint)
        task.check_network_count(None)
        return cls(label_text(language, task))

    def train_jobs(
        self, jobs: Iterable[WindowJob], *, curves: bool = False
    ) -> Generator[tuple[WindowJob, Outcome[WindowRun]]]:
        """Yield each of `jobs` with its outcome, in the order of completion. With `curves`, record their progress."""
        return train_trials(jobs, self._get_shape, self._create_trial, curves=curves)

    def train_model(self, job: WindowJob, record: str) -> WindowModel:
        """Train `job` and return it as a model that stores the JSON `record`."""
        text = self.text
        language = text.language
        trial = self._create_trial(job)
        encoded = trial.encoded
        training_characters = np.unique(text.centers[encoded.is_training])
        system = language.system(job.system)
        system = replace(system, merged=encoded.representatives[: len(system.merged)].astype(np.int32))
        systems = language.feature_systems | {job.system: system}
        return WindowModel(
            language=replace(language, feature_systems=systems, tasks=remove_task_data(language.tasks)),
            system=job.system,
            width=self.task.window,
            slots=text.targets.shape[1],
            alphabet=text.alphabet,
            seen=text.alphabet[training_characters[training_characters < len(text.alphabet)]],
            code=encoded.letter_code,
            input_offset=compute_input_offset(encoded.letter_code),
            sentence_ends=SENTENCE_ENDS,
            hidden=job.hidden,
            weights=train_network(trial.network),
            record=record,
        )

    def list_model_candidates(self) -> list[WindowJob]:
        """Return the jobs that train on the lines of the first seed."""
        return [job for job in self.jobs if self.task.split.is_fixed or job.seed == self.task.seeds[0]]

    def list_validation_jobs(self, candidate: WindowJob) -> list[WindowJob]:
        """Return the job that rates `candidate` on one fold of its training lines."""
        folds = list_validation_folds(self.text.lines, self.text.select_training_characters(candidate.seed))
        return [replace(candidate, validation_fold=fold) for fold in folds[:1]]

    def get_final_job(self, candidate: WindowJob) -> tuple[WindowJob, dict[str, Any]]:
        """Return `candidate`, which is saved as it is."""
        return candidate, {}

    def create_results(
        self, outcomes: Sequence[Outcome[WindowRun]], train_model: Callable[[], WindowModel], record: dict[str, Any]
    ) -> WindowResults:
        """Return the runs of `outcomes` and statistics of the text, with `train_model` and `record`."""
        is_training = self.text.select_training_characters(self.task.seeds[0])
        merge_maps = {name: self._find_merges(name) for name in self.task.systems}
        phonemes = self.text.language.phonemes
        used_ids = self.phoneme_rows[self.phoneme_rows < len(phonemes)]
        return WindowResults(
            task=self.task,
            runs=[outcome.run for outcome in outcomes],
            baseline_runs=[],
            majority=self.text.compute_majority_accuracy(self._shared_merges[self.phoneme_rows], is_training),
            merged=list_merged_sets(merge_maps, self._shared_merges, used_ids, phonemes),
            train_model=train_model,
            record=record,
            characters={"train": int(is_training.sum()), "test": int((~is_training).sum())},
            cases=self.text.count_pronunciations(is_training),
        )

    def _create_phoneme_code(self, system: str) -> Array:
        language = self.text.language
        return create_phoneme_code(language.system(system), len(list_mark_ids(language.symbols)))

    def _find_merges(self, system: str) -> Array:
        """Return the row of the phoneme code that each of its rows decodes as."""
        return intersect_merges(list(self._create_phoneme_code(system).T))

    def _get_shape(self, job: WindowJob) -> object:
        return job.system, job.letters, job.layers, compute_padded_width(job.hidden, self._max_hidden_size)

    def _create_trial(self, job: WindowJob) -> _WindowTrial:
        split_seed = 0 if self.task.split.is_fixed else job.seed
        encoded = self._encode_cached(job.system, job.letters, split_seed, job.validation_fold)
        rng = np.random.default_rng([job.seed, 1, job.hidden])
        padded_width = compute_padded_width(job.hidden, self._max_hidden_size)
        network = create_network(RECIPES["window"], encoded.training_set, [job.hidden] * job.layers, padded_width, rng)
        return _WindowTrial(self, job, encoded, network)

    def _encode_text(self, system: str, letters: str, seed: int, validation_fold: int | None) -> _EncodedText:
        """Split the text by `seed` and `validation_fold`, and encode it by the code `letters` and by `system`."""
        text = self.text
        is_training = text.select_training_characters(seed)
        is_test = ~is_training
        if validation_fold is not None:
            is_test = select_validation_rows(text.lines, is_training, validation_fold)
            is_training = is_training & ~is_test

        letter_code = self._letter_codes[letters]
        inputs = encode_windows(letter_code[text.windows], compute_input_offset(letter_code))
        phoneme_code = self._create_phoneme_code(system)
        phoneme_bits = phoneme_code[self.phoneme_rows].reshape(len(inputs), -1)
        targets = np.hstack([phoneme_bits, _SEPARATOR_CODE[self.separator_rows]], dtype=np.float32)
        capacity = max(int(text.select_training_characters(task_seed).sum()) for task_seed in self.task.seeds)
        training_set = TrainingSet.from_rows(inputs[is_training], targets[is_training], capacity)

        representatives = choose_representatives(self._find_merges(system), self.phoneme_rows[is_training])
        decoded_rows = representatives[self.phoneme_rows]
        is_reachable = (self._shared_merges[decoded_rows] == self._shared_merges[self.phoneme_rows]).all(axis=1)
        return _EncodedText(
            is_training, is_test, is_reachable, representatives, inputs, letter_code, phoneme_code, training_set
        )


@dataclass(frozen=True)
class _WindowTrial:
    """The `Trial` of one job."""

    experiment: WindowExperiment
    job: WindowJob
    encoded: _EncodedText
    network: Network

    def compute_accuracies(self, weights: Weights) -> tuple[float, float]:
        is_correct = self._match_outputs(weights, self.encoded.inputs, slice(None)).is_correct
        return float(is_correct[self.encoded.is_training].mean()), float(is_correct[self.encoded.is_test].mean())

    def create_outcome(self, weights: Weights, training_fields: dict[str, Any]) -> Outcome[WindowRun]:
        """Score the final `weights` on clean and noisy inputs, and add `training_fields` to the run."""
        job = self.job
        encoded = self.encoded
        matches = self._match_outputs(weights, encoded.inputs, slice(None))
        noisy_matches = self._match_outputs(weights, self._create_noisy_inputs(), encoded.is_test)
        run = WindowRun(
            system=job.system,
            letters=job.letters,
            hidden=job.hidden,
            layers=job.layers,
            seed=job.seed,
            inputs=encoded.inputs.shape[1] - 1,
            train_accuracy=float(matches.is_correct[encoded.is_training].mean()),
            test_accuracy=float(matches.is_correct[encoded.is_test].mean()),
            perfect=float(matches.is_perfect[encoded.is_test].mean()),
            noisy=float(noisy_matches.is_correct.mean()),
            ties=int(matches.is_tied[encoded.is_test].sum()),
            **training_fields,
        )
        return Outcome(run, [])

    def _create_noisy_inputs(self) -> Array:
        """Return the inputs of the test characters with some bits flipped."""
        code = self.encoded.letter_code
        bits = code[self.experiment.text.windows[self.encoded.is_test]]
        is_flipped = np.random.default_rng([self.job.seed, 2]).random(bits.shape) < NOISE_RATE
        return encode_windows(bits ^ is_flipped, compute_input_offset(code))

    def _match_outputs(self, weights: Weights, inputs: Array, characters: Array | slice) -> Matches:
        """Compare the outputs for `inputs` with the targets of `characters`, in phonemes and separators."""
        phoneme_rows = self.experiment.phoneme_rows[characters]
        separator_rows = self.experiment.separator_rows[characters, None]
        bits = (predict_bits(weights, inputs, self.job.hidden) > 0.5).astype(np.float32)
        phoneme_bits = bits[:, :-SEPARATOR_COUNT].reshape(*phoneme_rows.shape, -1)
        phoneme_matches = match_codewords(phoneme_bits, self.encoded.phoneme_code, phoneme_rows)
        separator_matches = match_codewords(bits[:, None, -SEPARATOR_COUNT:], _SEPARATOR_CODE, separator_rows)
        is_reachable = self.encoded.is_reachable[characters]
        pairs = zip(phoneme_matches, separator_matches, strict=True)
        return Matches(*(first & second & is_reachable for first, second in pairs))

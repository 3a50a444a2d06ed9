"""The trained model of a task on columns: everything that does not depend on its network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import jax

from featc import limits
from featc.diagnostics import Diagnostic, FeatError, make_error
from featc.language import Language
from featc.phonology.column_task import Column
from featc.phonology.metrics import TIE
from featc.phonology.system import System
from featc.pipeline.transcriber import Locator, locate_input_line
from featc.training.columns.cells import read_labels, read_numbers, read_words
from featc.training.columns.model_rows import ModelRows, reject_cells
from featc.training.columns.preprocessing import StandardScaler, create_label_system
from featc.training.columns.spelling import TargetSpelling, parse_slashes
from featc.training.networks.slot_distribution import RankedAnswer
from featc.utils.arguments import validate_count, validate_strings
from featc.utils.arrays import AnyArray, Array, Ragged, as_array, check_padding, pad_flat


@dataclass(frozen=True, eq=False, kw_only=True)
class TaskModel(ABC):
    """A trained network or estimator that predicts one column of a table from others.

    Its methods take rows: a string for each or, with several inputs, a tuple of cells. They read a cell as training
    does, so `∅` is the empty word and a label may have any case.

    Attributes:
        language: The language, without the data of its tasks.
        inputs: The input columns.
        target: The predicted column.
        system: The name of the feature system.
        missing_phonemes: The phonemes that the system has no features for, if it came from another language.
        classes: The classes of each label column.
        input_scaler: Standardizes the label and number inputs.
        spelling: How the training rows spell their targets.
        record: JSON with the settings of the sweep and this model's run.
    """

    language: Language
    inputs: tuple[Column, ...]
    target: Column
    system: str
    missing_phonemes: tuple[str, ...]
    classes: dict[str, tuple[str, ...]]
    input_scaler: StandardScaler
    spelling: TargetSpelling
    record: str

    def predict(self, words: Iterable[Any], *, get_location: Locator = locate_input_line) -> list[Any]:
        """Predict the target of each row.

        Args:
            words: A string for each row or, with several inputs, a tuple of cells.
            get_location: Maps the index of a row to its location, for errors.

        Returns:
            For each row, a string in the notation of the target column, or a float.

        Raises:
            FeatError: A row cannot be read, does not fit the model's slots, or gets a tie.
            TypeError: `words` is not a collection of strings or tuples.
        """
        rows = ModelRows.from_argument(words, "words", self.inputs, get_location)
        if self.target.is_number:
            return list(self._predict_targets(self._read_columns(rows))[:, 0].tolist())
        return [cell for [cell] in self._format_answers(rows, [[answer] for answer in self._predict_phonemes(rows)])]

    def phonemes(self, words: Iterable[Any], *, get_location: Locator = locate_input_line) -> list[tuple[str, ...]]:
        """Predict the target of each row as phonemes.

        Args:
            words: As for `predict`.
            get_location: Maps the index of a row to its location, for errors.

        Returns:
            For each row, its phonemes, or its one label.

        Raises:
            FeatError: As for `predict`. A tie is a slot that is equally near to two phonemes.
            TypeError: The target is a number.
        """
        if self.target.is_number:
            raise TypeError("this model predicts numbers, not phonemes; use `predict`")
        return self._predict_phonemes(ModelRows.from_argument(words, "words", self.inputs, get_location))

    def nbest(
        self, inputs: Iterable[Any], n: int = 5, *, get_location: Locator = locate_input_line
    ) -> list[list[tuple[str, float]]]:
        """List the most probable answers.

        Args:
            inputs: The rows, as for `predict`.
            n: The maximum number of answers for each row, up to 100.
            get_location: Maps the index of a row to its location, for errors.

        Returns:
            For each row, pairs of a distinct answer and its probability, in descending order. The first answer is
            the result of `predict`. A spelled answer that could be confused with another is written as phonemes
            between slashes.

        Raises:
            FeatError: A row cannot be read, or the model has no probabilities: it predicts numbers or is an estimator.
            TypeError: `inputs` is not a collection of strings or tuples, or `n` is not an integer.
            ValueError: `n` is out of range.
        """
        self._check_probabilities()
        count = validate_count(n, "n", maximum=limits.MAX_NBEST)
        rows = ModelRows.from_argument(inputs, "inputs", self.inputs, get_location)
        ranked = self._list_answers(self._read_columns(rows), count)
        _reject_ties(rows, [not answers for answers in ranked])
        is_incomplete = [answers[-1].symbols is None for answers in ranked]
        reason = f"has too many answers of similar probability to rank {count}"
        reject_cells(rows.format_rows(), is_incomplete, reason, get_location, hint="ask for fewer answers")
        # A probability can underflow to 0.
        ranked = [[first, *(other for other in rest if np.exp(other.log_probability))] for first, *rest in ranked]
        names = self._get_target_system().phonemes
        phonemes = [[tuple(names[index] for index in ids or ()) for ids, _ in answers] for answers in ranked]
        cells = self._format_answers(rows, phonemes)
        probabilities = [_order_probabilities(np.exp([score for _, score in answers])) for answers in ranked]
        return [list(zip(*row, strict=True)) for row in zip(cells, probabilities, strict=True)]

    def score_candidates(
        self, inputs: Iterable[Any], answers: Iterable[str], *, get_location: Locator = locate_input_line
    ) -> Array:
        """Compute the probability of one candidate answer for each row.

        Args:
            inputs: The rows, as for `predict`.
            answers: For each row, a cell of the target column. A spelled column also takes phonemes between slashes.
            get_location: Maps the index of a row to its location, for errors.

        Returns:
            `(N,)` natural logarithms, with negative infinity for an answer that the network cannot write.

        Raises:
            FeatError: A row or an answer cannot be read, or the model has no probabilities, as for `nbest`.
            TypeError: `inputs` is not a collection of strings or tuples, or `answers` not one of strings.
            ValueError: `inputs` and `answers` differ in length.
        """
        self._check_probabilities()
        rows = ModelRows.from_argument(inputs, "inputs", self.inputs, get_location)
        answer_ids = self.answer_ids(answers, get_location=get_location)
        if len(answer_ids) != len(rows):
            raise ValueError(
                f"arguments `inputs` and `answers` have the lengths {len(rows)} and {len(answer_ids)}; "
                "repeat an input for each of its answers"
            )
        return self._score_answers(self._read_columns(rows), answer_ids)

    def input_ids(
        self, inputs: Iterable[Any], *, length: int | None = None, get_location: Locator = locate_input_line
    ) -> tuple[Array, ...]:
        """Convert rows to the arguments of `apply`.

        Args:
            inputs: The rows, as for `predict`.
            length: The width of each array of words. By default it is a perceptron's slots, or the longest word.
            get_location: Maps the index of a row to its location, for errors.

        Returns:
            One array for each input column: `(N, length)` ids of words, `(N,)` indices in `classes` of labels, or
            `(N,)` numbers.

        Raises:
            FeatError: A row cannot be read, or a word is longer than `length`.
        """
        length = None if length is None else validate_count(length, "length")
        return self._read_columns(ModelRows.from_argument(inputs, "inputs", self.inputs, get_location), length)

    def answer_ids(
        self, answers: Iterable[str], *, length: int | None = None, get_location: Locator = locate_input_line
    ) -> Array:
        """Convert cells of the target column to ids.

        Args:
            answers: As for `score_candidates`.
            length: The width of the result for words. By default it is that of the longest.
            get_location: Maps the index of an answer to its location, for errors.

        Returns:
            `(N, length)` ids of words, padded at the end, or `(N, 1)` indices in `classes` of labels.

        Raises:
            FeatError: An answer cannot be read, or is longer than `length`.
            TypeError: The target is a number, or `answers` is not a collection of strings.
        """
        if self.target.is_number:
            raise TypeError("this model predicts numbers, which have no ids")
        length = None if length is None else validate_count(length, "length")
        strings = validate_strings(answers, "answers")
        [cells] = ModelRows.from_argument(strings, "answers", [self.target], get_location).cells
        if self.target.is_label:
            return read_labels(self.classes[self.target.name], cells, get_location)[:, None]
        transcriptions = [parse_slashes(cell) if self.target.spelled else None for cell in cells]
        words = [cell if text is None else "∅" for cell, text in zip(cells, transcriptions, strict=True)]
        sequences = self._read_words(words, get_location, spelled=self.target.spelled)
        if any(text is not None for text in transcriptions):
            others = self._read_words([text or "∅" for text in transcriptions], get_location, spelled=False)
            pairs = zip(sequences.tolist(), others.tolist(), strict=True)
            sequences = Ragged.from_sequences([first or second for first, second in pairs])
        return self._pad_words(sequences, cells, length, get_location)

    @property
    @abstractmethod
    def parameters(self) -> Any:
        """The trained weights as a pytree of arrays, for `apply`."""

    @abstractmethod
    def apply(self, parameters: Any, *arrays: AnyArray) -> jax.Array:
        """Run the network as a pure function, which works under `jax.jit`, `jax.grad` and `jax.vmap`.

        Args:
            parameters: A pytree like `self.parameters`.
            *arrays: One array for each input column, as from `input_ids`, with any leading axes `...`. A transducer
                takes the ids of the answers too, as from `answer_ids`. Words may be `(ids, stress, tone)`.

        Returns:
            From a perceptron, the `(..., slots, ids)` log probability of each id in each slot of the answer, where
            the last id is the pad, or the `(...)` predicted numbers. From a transducer, the `(...)` log probability
            of each answer. A row with an invalid id, or with a word that does not fit, gets NaN.

        Raises:
            TypeError: The number, shapes or dtypes of `arrays` are wrong, or the model is an estimator.
        """

    def as_system(self) -> System:
        """Convert the model for functions that take a system.

        Returns:
            The feature system that the model was trained with.
        """
        return self.language.system(self.system)

    # What a network implements. `columns` is the result of `input_ids`.

    @abstractmethod
    def _predict_targets(self, columns: Sequence[Array]) -> Array:
        """Return the `(N, slots)` predicted ids, which may include pads and ties, or the `(N, 1)` numbers."""

    @abstractmethod
    def _list_answers(self, columns: Sequence[Array], count: int) -> list[list[RankedAnswer]]:
        """Return up to `count` answers for each row, of which the first is the prediction."""

    @abstractmethod
    def _score_answers(self, columns: Sequence[Array], answer_ids: Array) -> Array:
        """Return the `(N,)` log probabilities of the padded `answer_ids`."""

    def _arrange_words(
        self, column: Column, sequences: Ragged, cells: list[str], length: int | None, get_location: Locator
    ) -> Array:
        """Return the words of the input `column` as the `(N, length)` ids that the network reads."""
        return self._pad_words(sequences, cells, length, get_location)

    def _format_answers(self, rows: ModelRows, answers: Sequence[Sequence[tuple[str, ...]]]) -> list[list[str]]:
        """Return the `answers` of each of `rows` as cells of the target column."""
        is_spelled = self.target.has_sounds and self.target.spelled
        return self.spelling.format_alternatives(self.language, answers, spelled=is_spelled)

    def _check_probabilities(self) -> None:
        if self.target.is_number:
            raise make_no_probabilities_error(f"this model predicts the number `{self.target.name}`")

    # Shared by the networks

    def _predict_phonemes(self, rows: ModelRows) -> list[tuple[str, ...]]:
        predictions = self._predict_targets(self._read_columns(rows))
        _reject_ties(rows, (predictions == TIE).any(axis=1))
        names = self._get_target_system().phonemes
        pad = len(names)
        return [tuple(names[index] for index in ids if index != pad) for ids in predictions.tolist()]

    def _get_target_system(self) -> System:
        if self.target.is_label:
            return create_label_system(self.classes[self.target.name])
        return self.as_system().segment_system

    def _read_columns(self, rows: ModelRows, length: int | None = None) -> tuple[Array, ...]:
        get_location = rows.get_location
        arrays = []
        for column, cells in zip(self.inputs, rows.cells, strict=True):
            if column.has_sounds:
                sequences = self._read_words(cells, get_location, spelled=column.spelled)
                arrays.append(self._arrange_words(column, sequences, cells, length, get_location))
            elif column.is_label:
                arrays.append(read_labels(self.classes[column.name], cells, get_location))
            else:
                arrays.append(read_numbers(cells, get_location))
        return tuple(arrays)

    def _read_words(self, cells: list[str], get_location: Locator, *, spelled: bool) -> Ragged:
        reject_cells(
            cells, [not cell for cell in cells], "has no sounds", get_location, hint="write ∅ for an empty word"
        )
        is_too_long = [len(cell) > limits.MAX_WORD_LENGTH for cell in cells]
        if any(is_too_long):
            reason = f"has more than {limits.MAX_WORD_LENGTH:,} letters"
            reject_cells([f"{cell[:20]}…" for cell in cells], is_too_long, reason, get_location, hint="check the row")
        sequences, _ = read_words(self.language, cells, get_location, spelled=spelled)
        has_missing = np.zeros(len(cells), bool)
        has_missing[np.repeat(np.arange(len(cells)), sequences.lengths)[~self._get_readable_mask()[sequences.flat]]] = 1
        reject_cells(cells, has_missing, f"has a phoneme that `{self.system}` lacks", get_location)
        return sequences

    def _get_readable_mask(self) -> Array:
        """Return the `(S + 1,)` mask of the segments that the system has features for, and of the pad."""
        missing_ids = [self.language.phonemes.index(name) for name in self.missing_phonemes]
        return ~np.isin(self.language.get_segments().parts[:, 0], missing_ids)

    def _pad_words(self, sequences: Ragged, cells: list[str], length: int | None, get_location: Locator) -> Array:
        if length is None:
            check_padding(sequences.lengths, get_location)
        else:
            reason = f"has more than `length={length}` phonemes"
            reject_cells(cells, sequences.lengths > length, reason, get_location, hint="pass a larger `length`")
        return pad_flat(sequences.flat, sequences.lengths, self.language.get_segments().pad, length)

    def _encode_other_inputs(self, columns: Sequence[AnyArray]) -> AnyArray:
        """Return the `(N, K)` standardized label and number inputs among the NumPy or JAX `columns`."""
        xp = columns[0].__array_namespace__()
        blocks = [xp.zeros((len(columns[0]), 0))]
        for column, values in zip(self.inputs, columns, strict=False):
            if column.is_label:
                blocks.append(values[:, None] == xp.arange(len(self.classes[column.name]))[None])
            elif column.is_number:
                blocks.append(values[:, None])
        return self.input_scaler.transform(xp.concat(blocks, axis=1))

    def _flatten_arrays(
        self, arrays: Sequence[AnyArray], columns: Sequence[Column]
    ) -> tuple[list[jax.Array], jax.Array]:
        """Validate the arguments of `apply`, which hold `columns`, and join their leading axes into one.

        Returns:
            The arrays, in which an invalid id is replaced by 0, and the mask `(...)` of the rows without such ids.
        """
        jnp = jax.numpy
        if len(arrays) != len(columns):
            names = ", ".join(column.name for column in columns)
            raise TypeError(f"`apply` takes `parameters` and one array for each of: {names}; got {len(arrays)} arrays")
        converted = [self._convert_array(array, column) for array, column in zip(arrays, columns, strict=True)]
        batch_shapes = [is_valid.shape for _, is_valid in converted]
        if len(set(batch_shapes)) > 1:
            raise TypeError(f"the arrays of `apply` must have the same leading axes; got the shapes {batch_shapes}")
        row_count = int(np.prod(batch_shapes[0]))
        flat = [array.reshape(row_count, *array.shape[is_valid.ndim :]) for array, is_valid in converted]
        return flat, jnp.stack([is_valid for _, is_valid in converted]).all(axis=0)

    def _convert_array(self, values: AnyArray, column: Column) -> tuple[jax.Array, jax.Array]:
        """Return one argument of `apply` with 0 for each invalid id, and the mask of its valid rows."""
        jnp = jax.numpy
        if column.has_sounds and isinstance(values, tuple):
            values = self.language.get_segments().join_ids(*map(as_array, values))
        array = jnp.asarray(values)
        if column.is_number:
            return array, jnp.isfinite(array)
        if array.dtype.kind not in "iu" or (column.has_sounds and not array.ndim):
            raise TypeError(
                f"the array for `{column.name}` must hold integer ids, as from `input_ids`; "
                f"got dtype {array.dtype} and shape {array.shape}"
            )
        is_valid_id = self._get_readable_mask() if column.has_sounds else np.ones(len(self.classes[column.name]), bool)
        is_valid = (array >= 0) & jnp.take(is_valid_id, array, mode="fill", fill_value=False)
        return jnp.where(is_valid, array, 0), is_valid.all(axis=-1) if column.has_sounds else is_valid


def make_no_probabilities_error(reason: str) -> FeatError:
    """Return the error for a model whose answers have no probabilities, because of `reason`."""
    hint = "use `predict`, or train a network on a column of words or labels"
    return make_error("no-probabilities", None, f"{reason}, so its answers have no probabilities", hint)


def _order_probabilities(probabilities: Array) -> list[float]:
    """Give the prediction, which is first, and any answers that a wider search ranks higher their mean probability."""
    is_pooled = probabilities >= probabilities[0]
    # Rounding errors must not put equal probabilities out of order either.
    return list(np.minimum.accumulate(np.where(is_pooled, probabilities[is_pooled].mean(), probabilities)).tolist())


def _reject_ties(rows: ModelRows, is_tied: Array | list[bool]) -> None:
    if np.any(is_tied):
        texts = rows.format_rows()
        hint = "train the task with more words like it"
        raise FeatError(
            Diagnostic(
                "tied-prediction", rows.get_location(row), f"`{texts[row]}` gets an answer halfway between two", hint
            )
            for row in np.flatnonzero(is_tied).tolist()
        )

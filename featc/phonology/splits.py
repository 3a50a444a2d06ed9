"""The kinds of train-test split. To add one, subclass `RowSplit` or `TextSplit` and list it in `SPLIT_TYPES`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, override

import numpy as np

from featc import limits
from featc.diagnostics import Span, emit_warning, make_error
from featc.phonology.integer_ranges import parse_integer_ranges
from featc.utils.arrays import Array
from featc.utils.strings import format_count, format_names
lazy from featc.io.numbers import parse_literal


class Part(NamedTuple):
    """Identifies one of the train-test splits of a seed. Fields that do not apply are None.

    Attributes:
        fold: The test fold, from 1.
        held_out: The phoneme that only the test rows have.
        training_rows: The number of training rows.
        validation_fold: If set, this fold of the part's training rows replaces its test rows.
    """

    fold: int | None = None
    held_out: str | None = None
    training_rows: int | None = None
    validation_fold: int | None = None


@dataclass(frozen=True)
class GroupedRows:
    """What a split needs to know about the `N` rows of a task.

    Attributes:
        groups: `(N,)` group index of each row. No group may have both training and test rows.
        first_test_row: The index of the first row of the test table, or `N` if there is none.
        phoneme_ids: `(N, slots)` padded ids of the phonemes in the inputs.
        phonemes: The name of each phoneme id.
        location: The data file, for errors.
    """

    groups: Array
    first_test_row: int
    phoneme_ids: Array
    phonemes: tuple[str, ...]
    location: Span

    @property
    def has_test_table(self) -> bool:
        """Whether some rows come from a test table."""
        return self.first_test_row < len(self.groups)

    def exclude_groups(self, mask: Array) -> Array:
        """Return the `(N,)` mask of the rows that share no group with the rows in `mask`."""
        return ~np.isin(self.groups, self.groups[mask])


@dataclass(frozen=True)
class Split(ABC):
    """A rule that divides a task's data into training and test data.

    Attributes:
        kind: The name of the type in stored files and records.
        keyword: The keyword of the task line that selects it, if there is one.
        usage: Examples of that line, for error hints.
        is_fixed: Whether it is the same under every seed.
        accepts_test_table: Whether it can be combined with a test table.
        records_curves: Whether its plot shows accuracy by training step.
        default_seeds: The seeds of a task that has no line `seeds`.
    """

    kind: ClassVar[str]
    keyword: ClassVar[str | None] = None
    usage: ClassVar[tuple[str, ...]] = ()
    is_fixed: ClassVar[bool] = False
    accepts_test_table: ClassVar[bool] = False
    records_curves: ClassVar[bool] = True
    default_seeds: ClassVar[tuple[int, ...]] = (1,)

    @classmethod
    def parse(cls, words: Sequence[str], span: Span) -> Self | None:
        """Return the split for the `words` after the keyword of the line at `span`, or None if they do not match."""
        return None

    def to_fields(self) -> dict[str, Any]:
        """Return the stored keys that it uses, of `sizes`, `phonemes` and `position`."""
        return {}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """Return the split for the stored `fields`. This is the inverse of `to_fields`."""
        return cls()

    @property
    def max_part_count(self) -> int:
        """An upper bound on the number of parts for each seed, which needs no data."""
        return 1


class RowSplit(Split):
    """A split of the rows of a table.

    Attributes:
        retrains_model: Whether the saved model trains on all rows, instead of on one part's training rows.
        is_cross_validation: Whether the sweep's test scores serve as validation scores for that model.
    """

    retrains_model: ClassVar[bool] = False
    is_cross_validation: ClassVar[bool] = False

    @property
    def min_group_count(self) -> int:
        """The number of groups that the data needs if there is no test table."""
        return 2

    def list_parts(self, rows: GroupedRows) -> list[Part]:
        """Return the parts of each seed. Raise a `FeatError` if `rows` do not allow this split."""
        return [Part()]

    @abstractmethod
    def select_training_rows(self, rows: GroupedRows, part: Part, seed: int) -> Array:
        """Return the `(N,)` mask of the `rows` that train in `part` under `seed`."""

    def select_test_rows(self, rows: GroupedRows, part: Part, is_training: Array) -> Array:
        """Return the `(N,)` mask of the `rows` that are tested in `part`, whose training mask is `is_training`."""
        return rows.exclude_groups(is_training)


class TextSplit(Split):
    """A split of the lines of a text."""

    def count_used_lines(self, line_ends: Array, location: Span) -> int:
        """Return how many lines are used, given the cumulative lengths `line_ends`. Errors are at `location`."""
        return len(line_ends)

    @abstractmethod
    def select_training_characters(self, line_indices: Array, line_ends: Array, seed: int) -> Array:
        """Return the `(N,)` mask of the characters that train.

        Args:
            line_indices: `(N,)` index of the line of each character.
            line_ends: `(L,)` cumulative lengths of the lines.
            seed: The seed of the run.
        """


def _rank_groups(groups: Array, seed: int) -> Array:
    """Return the `(N,)` rank of each row's group in a random order of the groups."""
    return np.asarray(np.random.default_rng([seed, 0]).permutation(groups.max() + 1)[groups])


@dataclass(frozen=True)
class AlternateSplit(RowSplit):
    """Every second group trains, in the order of the table."""

    kind = "alternate"
    keyword = "split"
    usage = ("split alternate",)
    is_fixed = True

    @classmethod
    @override
    def parse(cls, words: Sequence[str], span: Span) -> Self | None:
        return cls() if list(words) == ["alternate"] else None

    @override
    def select_training_rows(self, rows: GroupedRows, part: Part, seed: int) -> Array:
        first_rows = np.unique(rows.groups, return_index=True)[1]
        return np.asarray(np.argsort(np.argsort(first_rows))[rows.groups] % 2 == 1)


@dataclass(frozen=True)
class ShareSplit(RowSplit, TextSplit):
    """A random `share` of the groups or lines trains."""

    kind = "share"
    keyword = "split"
    usage = ("split 0.8",)

    share: float = 0.8

    @classmethod
    @override
    def parse(cls, words: Sequence[str], span: Span) -> Self | None:
        share = parse_literal(words[0]) if len(words) == 1 else None
        return cls(share) if share and 0 < share < 1 else None

    @override
    def to_fields(self) -> dict[str, Any]:
        return {"sizes": (self.share,)}

    @classmethod
    @override
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        return cls(*fields["sizes"])

    @override
    def select_training_rows(self, rows: GroupedRows, part: Part, seed: int) -> Array:
        return self._draw_groups(rows.groups, seed)

    @override
    def select_training_characters(self, line_indices: Array, line_ends: Array, seed: int) -> Array:
        return self._draw_groups(line_indices, seed)

    def _draw_groups(self, groups: Array, seed: int) -> Array:
        group_count = int(groups.max()) + 1
        training_count = np.clip(round(self.share * group_count), 1, group_count - 1)
        return np.asarray(_rank_groups(groups, seed) < training_count)


@dataclass(frozen=True)
class CharacterSplit(TextSplit):
    """The lines with the first `training_size` characters train, and those with the next `test_size` are tested."""

    kind = "characters"
    keyword = "split"
    usage = ("split 13000 5000",)
    is_fixed = True

    training_size: int
    test_size: int

    @classmethod
    @override
    def parse(cls, words: Sequence[str], span: Span) -> Self | None:
        if len(words) == 2 and all(re.fullmatch(r"[1-9][0-9]{0,9}", word) for word in words):
            return cls(*map(int, words))
        return None

    @override
    def to_fields(self) -> dict[str, Any]:
        return {"sizes": (float(self.training_size), float(self.test_size))}

    @classmethod
    @override
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        return cls(*map(int, fields["sizes"]))

    @override
    def count_used_lines(self, line_ends: Array, location: Span) -> int:
        training_count = self._count_training_lines(line_ends)
        if training_count >= len(line_ends):
            size = format_count(int(line_ends.max(initial=0)), "character")
            message = f"the text has {size}, which leaves no line to test on"
            hint = f"give more than {self.training_size:,}, in several lines, or change the `split`"
            raise make_error("text-too-short", location, message, hint)
        last_index = int(np.searchsorted(line_ends, line_ends[training_count - 1] + self.test_size))
        return min(last_index + 1, len(line_ends))

    @override
    def select_training_characters(self, line_indices: Array, line_ends: Array, seed: int) -> Array:
        return line_indices < self._count_training_lines(line_ends)

    def _count_training_lines(self, line_ends: Array) -> int:
        return int(np.searchsorted(line_ends, self.training_size)) + 1


@dataclass(frozen=True)
class FoldSplit(RowSplit):
    """Cross-validation over the groups, in `fold_count` folds."""

    kind = "folds"
    keyword = "folds"
    usage = ("folds 5",)
    retrains_model = True
    is_cross_validation = True

    fold_count: int

    @classmethod
    @override
    def parse(cls, words: Sequence[str], span: Span) -> Self | None:
        if len(words) == 1 and re.fullmatch(r"[0-9]{1,6}", words[0]) and 2 <= int(words[0]) <= limits.MAX_NETWORKS:
            return cls(int(words[0]))
        return None

    @override
    def to_fields(self) -> dict[str, Any]:
        return {"sizes": (float(self.fold_count),)}

    @classmethod
    @override
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        return cls(*map(int, fields["sizes"]))

    @property
    @override
    def max_part_count(self) -> int:
        return self.fold_count

    @property
    @override
    def min_group_count(self) -> int:
        return self.fold_count

    @override
    def list_parts(self, rows: GroupedRows) -> list[Part]:
        return [Part(fold=fold) for fold in range(1, self.fold_count + 1)]

    @override
    def select_training_rows(self, rows: GroupedRows, part: Part, seed: int) -> Array:
        return np.asarray(_rank_groups(rows.groups, seed) % self.fold_count + 1 != part.fold)


@dataclass(frozen=True)
class HoldoutSplit(RowSplit):
    """For each of `phonemes`, the rows that have it are tested.

    Attributes:
        phonemes: The phonemes to hold out in turn.
        position: `any`, or whether only the `first` or `last` of a row's occurrences of `phonemes` counts.
    """

    kind = "holdout"
    keyword = "holdout"
    usage = ("holdout V", "holdout last V", "holdout first C")
    is_fixed = True
    records_curves = False
    retrains_model = True
    is_cross_validation = True

    phonemes: tuple[str, ...]
    position: str = "any"

    @override
    def to_fields(self) -> dict[str, Any]:
        return {"phonemes": self.phonemes, "position": self.position}

    @classmethod
    @override
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        return cls(fields["phonemes"], fields["position"])

    @property
    @override
    def max_part_count(self) -> int:
        return len(self.phonemes) or 1

    @override
    def list_parts(self, rows: GroupedRows) -> list[Part]:
        held_out = []
        in_all_groups = []
        for phoneme in dict.fromkeys(self.phonemes):
            is_test = self._find_rows(rows, phoneme)
            if not rows.exclude_groups(is_test).any():
                in_all_groups.append(phoneme)
            elif is_test.any():
                held_out.append(phoneme)
        if in_all_groups:
            message = f"not held out, as no row would be left to train on: {format_names(in_all_groups)}"
            emit_warning("phoneme-not-held-out", None, message)
        if not held_out:
            message = "no phoneme of the line `holdout` is in some of the rows and not in others"
            raise make_error("nothing-to-hold-out", rows.location, message, "check the pattern, or add rows")
        return [Part(held_out=phoneme) for phoneme in held_out]

    @override
    def select_training_rows(self, rows: GroupedRows, part: Part, seed: int) -> Array:
        return rows.exclude_groups(self._find_rows(rows, part.held_out))

    @override
    def select_test_rows(self, rows: GroupedRows, part: Part, is_training: Array) -> Array:
        return self._find_rows(rows, part.held_out)

    def _find_rows(self, rows: GroupedRows, phoneme: str | None) -> Array:
        """Return the `(N,)` mask of the rows that have `phoneme` at `position`."""
        is_match = rows.phoneme_ids == rows.phonemes.index(phoneme)
        if self.position == "any":
            return np.asarray(is_match.any(axis=1))
        is_candidate = np.isin(rows.phoneme_ids, [rows.phonemes.index(name) for name in self.phonemes])
        step = 1 if self.position == "first" else -1
        return np.asarray(is_match[:, ::step][np.arange(len(is_match)), is_candidate[:, ::step].argmax(axis=1)])


@dataclass(frozen=True)
class SizeSplit(RowSplit):
    """A learning curve: for each of the ascending `sizes`, that many random rows train. The sets are nested."""

    kind = "sizes"
    keyword = "sizes"
    usage = ("sizes 10 20 40 80",)
    accepts_test_table = True
    records_curves = False
    retrains_model = True
    # Scores vary so much with the draw of a few training rows that one seed would be uninformative.
    default_seeds = tuple(range(1, 11))

    sizes: tuple[int, ...]

    @classmethod
    @override
    def parse(cls, words: Sequence[str], span: Span) -> Self | None:
        sizes = sorted(parse_integer_ranges(" ".join(words), "sizes", span)) if words else []
        return cls(tuple(sizes)) if sizes and sizes[0] > 0 else None

    @override
    def to_fields(self) -> dict[str, Any]:
        return {"sizes": tuple(map(float, self.sizes))}

    @classmethod
    @override
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        return cls(tuple(map(int, fields["sizes"])))

    @property
    @override
    def max_part_count(self) -> int:
        return len(self.sizes)

    @override
    def list_parts(self, rows: GroupedRows) -> list[Part]:
        max_size = rows.first_test_row
        if not rows.has_test_table:
            max_size -= int(np.bincount(rows.groups).max())  # one whole group must be left to test on
        if max(self.sizes) > max_size:
            message = f"at most {max_size:,} of its rows can train, not {max(self.sizes):,}"
            raise make_error("training-size-too-large", rows.location, message, "give smaller `sizes`, or add rows")
        return [Part(training_rows=size) for size in self.sizes]

    @override
    def select_training_rows(self, rows: GroupedRows, part: Part, seed: int) -> Array:
        order = np.argsort(_rank_groups(rows.groups, seed)[: rows.first_test_row], kind="stable")
        is_training = np.zeros(len(rows.groups), bool)
        is_training[order[: part.training_rows]] = True
        return is_training


@dataclass(frozen=True)
class TableSplit(RowSplit):
    """All rows of the data train, and the test table is tested."""

    kind = "table"
    is_fixed = True
    accepts_test_table = True

    @override
    def select_training_rows(self, rows: GroupedRows, part: Part, seed: int) -> Array:
        return np.arange(len(rows.groups)) < rows.first_test_row


SPLIT_TYPES: tuple[type[Split], ...] = (
    AlternateSplit,
    ShareSplit,
    CharacterSplit,
    FoldSplit,
    HoldoutSplit,
    SizeSplit,
    TableSplit,
)

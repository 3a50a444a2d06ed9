"""The stored form of a task. All kinds of task share one set of keys, and so do all kinds of split."""

import dataclasses
from types import SimpleNamespace
from typing import Any, override

from featc.phonology.column_task import Column, ColumnTask
from featc.phonology.splits import SPLIT_TYPES, Split
from featc.phonology.task import Reference, Task
from featc.phonology.window_task import WindowTask
from featc.storage.schema import FLAG, INTEGER, NUMBER, TENSOR, TEXT, DictOf, ListOf, Nullable, Record
from featc.utils.arrays import Array

# The values that are stored for the fields that a kind of split or task does not have.
_SPLIT_DEFAULTS = {"sizes": (), "phonemes": (), "position": "any"}
_TASK_DEFAULTS: dict[str, Any] = {
    "test_name": "",
    "test": None,
    "ratings_name": "",
    "ratings": None,
    "inputs": (),
    "target": None,
    "group_by": (),
    "window": 0,
    "letters": ("unary",),
    "layers": (1,),
    "network": "perceptron",
    "recipe": "default",
    "thresholds": {},
}
_SPLIT_TYPES_BY_KIND = {split_type.kind: split_type for split_type in SPLIT_TYPES}


class _SplitRecord(Record[Split]):
    @override
    def serialize(self, value: Split, key_path: str, tensors: dict[str, Array]) -> dict[str, Any]:
        fields: Any = SimpleNamespace(_SPLIT_DEFAULTS | value.to_fields(), kind=value.kind)
        return super().serialize(fields, key_path, tensors)


class _TaskRecord(Record[Task]):
    @override
    def serialize(self, value: Task, key_path: str, tensors: dict[str, Array]) -> dict[str, Any]:
        fields: Any = SimpleNamespace(_TASK_DEFAULTS | vars(value))
        return super().serialize(fields, key_path, tensors)


def _create_split(**fields: Any) -> Split:
    return _SPLIT_TYPES_BY_KIND[fields["kind"]].from_fields(fields)


def _create_task(**fields: Any) -> Task:
    task_type = WindowTask if fields["window"] else ColumnTask
    return task_type(**{field.name: fields[field.name] for field in dataclasses.fields(task_type)})


_SPLIT = _SplitRecord(
    _create_split, {"kind": TEXT, "sizes": ListOf(NUMBER), "phonemes": ListOf(TEXT), "position": TEXT}
)
COLUMN = Record(Column, {"name": TEXT, "spelled": FLAG, "holds": TEXT}, attributes={"holds": "column_type"})
TASK = _TaskRecord(
    _create_task,
    {
        "name": TEXT,
        "systems": ListOf(TEXT),
        "templates": ListOf(TEXT),
        "data_name": TEXT,
        "data": Nullable(TENSOR),
        "test_name": TEXT,
        "test": Nullable(TENSOR),
        "ratings_name": TEXT,
        "ratings": Nullable(TENSOR),
        "inputs": ListOf(COLUMN),
        "answer": Nullable(COLUMN),
        "group_by": ListOf(TEXT),
        "window": INTEGER,
        "letters": ListOf(TEXT),
        "hidden": ListOf(INTEGER),
        "layers": ListOf(INTEGER),
        "seeds": ListOf(INTEGER),
        "split": _SPLIT,
        "network": TEXT,
        "recipe": TEXT,
        "thresholds": DictOf(NUMBER),
        "references": ListOf(Record(Reference, {"label": TEXT, "of": TEXT, "figures": DictOf(NUMBER)})),
        "notes": ListOf(TEXT),
    },
    attributes={"answer": "target"},
)

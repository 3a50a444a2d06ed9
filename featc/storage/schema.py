"""Schemas, which convert objects to JSON data and named tensors, and back.

A schema names every stored key and the attribute that it fills, so renaming an attribute cannot change a file.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, override

import numpy as np

from featc.utils.arrays import Array


class Schema(Protocol):
    """The stored representation of one type of value."""

    def serialize(self, value: Any, key_path: str, tensors: dict[str, Array]) -> Any:
        """Convert a value to JSON data and tensors.

        Args:
            value: The value.
            key_path: The keys that lead to the value, joined by `/`. It is the prefix of its tensors' names.
            tensors: Receives the value's arrays, by name.

        Returns:
            JSON data, with the name of a tensor for each array.
        """

    def deserialize(self, data: Any, tensors: Mapping[str, Array]) -> Any:
        """Reconstruct a value.

        Args:
            data: JSON data from `serialize`.
            tensors: The tensors of the file, by name.

        Returns:
            The value.

        Raises:
            TypeError, KeyError, AttributeError: If `data` does not match the schema.
        """


@dataclass(frozen=True)
class Scalar(Schema):
    """A string, number or boolean that must be an instance of `expected_type`."""

    expected_type: type | tuple[type, ...]

    @override
    def serialize(self, value: Any, key_path: str, tensors: dict[str, Array]) -> Any:
        return value

    @override
    def deserialize(self, data: Any, tensors: Mapping[str, Array]) -> Any:
        if not isinstance(data, self.expected_type):
            raise TypeError(f"expected {self.expected_type}, got {type(data)}")
        return data


class Tensor(Schema):
    """An array. The JSON data is the name of its tensor."""

    @override
    def serialize(self, value: Array, key_path: str, tensors: dict[str, Array]) -> str:
        tensors[key_path] = np.ascontiguousarray(value)
        return key_path

    @override
    def deserialize(self, data: Any, tensors: Mapping[str, Array]) -> Array:
        return tensors[data]


TEXT = Scalar(str)
INTEGER = Scalar(int)
NUMBER = Scalar((int, float))
FLAG = Scalar(bool)
TENSOR = Tensor()


@dataclass(frozen=True)
class ListOf(Schema):
    """A sequence of values of the schema `item`. It is deserialized as a tuple."""

    item: Schema

    @override
    def serialize(self, value: Any, key_path: str, tensors: dict[str, Array]) -> list[Any]:
        if isinstance(self.item, Scalar):
            return list(value)
        return [self.item.serialize(item, _join_key(key_path, str(i)), tensors) for i, item in enumerate(value)]

    @override
    def deserialize(self, data: Any, tensors: Mapping[str, Array]) -> tuple[Any, ...]:
        return tuple([self.item.deserialize(item, tensors) for item in data])


@dataclass(frozen=True)
class DictOf(Schema):
    """A dictionary from strings to values of the schema `item`."""

    item: Schema

    @override
    def serialize(self, value: Any, key_path: str, tensors: dict[str, Array]) -> dict[str, Any]:
        return {key: self.item.serialize(item, _join_key(key_path, key), tensors) for key, item in value.items()}

    @override
    def deserialize(self, data: Any, tensors: Mapping[str, Array]) -> dict[str, Any]:
        return {key: self.item.deserialize(item, tensors) for key, item in data.items()}


@dataclass(frozen=True)
class Nullable(Schema):
    """None, or a value of the schema `item`."""

    item: Schema

    @override
    def serialize(self, value: Any, key_path: str, tensors: dict[str, Array]) -> Any:
        return None if value is None else self.item.serialize(value, key_path, tensors)

    @override
    def deserialize(self, data: Any, tensors: Mapping[str, Array]) -> Any:
        return None if data is None else self.item.deserialize(data, tensors)


@dataclass(frozen=True)
class Record[T](Schema):
    """An object with named attributes.

    Attributes:
        constructor: Creates the object from its attributes, passed as keywords.
        keys: The schema of each stored key.
        attributes: The attribute of each key whose name differs from it.
        derived: Functions that compute extra tensors, for programs that read the file without featc. These tensors
            are never deserialized.
    """

    constructor: Callable[..., T]
    keys: Mapping[str, Schema]
    attributes: Mapping[str, str] = field(default_factory=dict)
    derived: Mapping[str, Callable[[T], Array]] = field(default_factory=dict)

    @override
    def serialize(self, value: T, key_path: str, tensors: dict[str, Array]) -> dict[str, Any]:
        for key, compute_tensor in self.derived.items():
            tensors[_join_key(key_path, key)] = compute_tensor(value)
        return {
            key: schema.serialize(getattr(value, self.attributes.get(key, key)), _join_key(key_path, key), tensors)
            for key, schema in self.keys.items()
        }

    @override
    def deserialize(self, data: Any, tensors: Mapping[str, Array]) -> T:
        fields = {
            self.attributes.get(key, key): schema.deserialize(data[key], tensors) for key, schema in self.keys.items()
        }
        return self.constructor(**fields)


def _join_key(key_path: str, key: str) -> str:
    escaped_key = key.replace("%", "%25").replace("/", "%2F")
    return f"{key_path}/{escaped_key}" if key_path else escaped_key

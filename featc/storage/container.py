"""The file format of built languages and models: safetensors, with one JSON record as its metadata."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from featc.diagnostics import FeatError, Span, make_error
from featc.io.files import open_input
from featc.io.outputs import open_atomic
from featc.storage.migrations import migrate_content
from featc.storage.schema import Record
from featc.utils.arrays import Array

FORMAT_VERSION = 4
_METADATA_KEY = "featc"


@dataclass(frozen=True)
class Container:
    """A file whose checksum has been verified, migrated to the current format version.

    Attributes:
        path: The file, for error messages.
        kind: What the file contains, such as `language` or `task model`.
        content: The JSON data of that object.
        tensors: The tensors that `content` names.
    """

    path: Path
    kind: str
    content: Any
    tensors: Mapping[str, Array]

    def deserialize[T](self, schema: Record[T]) -> T:
        """Reconstruct the stored object.

        Args:
            schema: The schema that `content` was serialized with.

        Returns:
            The object.

        Raises:
            FeatError: If `content` does not match `schema`.
        """
        try:
            return schema.deserialize(self.content, self.tensors)
        except TypeError, KeyError, AttributeError, ValueError:
            raise _make_damaged_error(self.path, "its record does not match its format version") from None


def write_container[T](path: Path, kind: str, schema: Record[T], value: T) -> None:
    """Write an object atomically. The same object always gives the same bytes.

    Args:
        path: The output file.
        kind: What the file contains, such as `language`.
        schema: The schema of `value`.
        value: The object to store.

    Raises:
        FeatError: If `path` cannot be written.
    """
    tensors: dict[str, Array] = {}
    record = {"format_version": FORMAT_VERSION, "kind": kind, "content": schema.serialize(value, "", tensors)}
    record["sha256"] = _compute_checksum(record["content"], tensors)
    # One metadata key, because safetensors writes several in an order that changes from run to run.
    data = save(tensors, {_METADATA_KEY: json.dumps(record, ensure_ascii=False)})
    with open_atomic(path) as file:
        file.write(data)


def compute_fingerprint[T](schema: Record[T], value: T) -> str:
    """Return the checksum of everything that `schema` would store of `value`."""
    tensors: dict[str, Array] = {}
    return _compute_checksum(schema.serialize(value, "", tensors), tensors)


def is_container(path: Path) -> bool:
    """Return whether the file at `path` is safetensors rather than text. Raises `FeatError` if it is unreadable."""
    with open_input(path) as file:
        # safetensors starts with the header's length as a little-endian uint64, whose upper half is zero.
        return path.suffix == ".safetensors" or file.read(8)[4:] == bytes(4)


def read_container(path: Path) -> Container:
    """Read a file of any format version up to the current one.

    Args:
        path: A safetensors file.

    Returns:
        Its content, migrated to the current format version.

    Raises:
        FeatError: If the file is unreadable or damaged, was not written by featc, or has a newer format version.
    """
    try:
        with open_input(path), safe_open(path, "np") as file:
            record = _parse_record(path, file.metadata() or {})
            tensor_names = file.keys()
            tensors = {name: file.get_tensor(name) for name in tensor_names}
        if record["sha256"] != _compute_checksum(record["content"], tensors):
            raise _make_damaged_error(path, "its checksum does not match")
        migrate_content(record["format_version"], record["kind"], record["content"], tensors)
        return Container(path, record["kind"], record["content"], tensors)
    except SafetensorError, OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError:
        raise _make_damaged_error(path, "it is truncated, or is not a built file or model") from None


def _parse_record(path: Path, metadata: Mapping[str, str]) -> Any:
    if _METADATA_KEY not in metadata:
        hint = "give a file that `featc build` or `featc train` wrote"
        raise make_error("foreign-safetensors", Span(str(path)), "this safetensors file is not one of featc's", hint)
    record = json.loads(metadata[_METADATA_KEY])
    if record["format_version"] > FORMAT_VERSION:
        message = f"this file has the newer format {record['format_version']}, not {FORMAT_VERSION}"
        raise make_error("newer-format-version", Span(str(path)), message, "upgrade featc")
    return record


def _make_damaged_error(path: Path, reason: str) -> FeatError:
    hint = "build, train or copy it again"
    return make_error("damaged-file", Span(str(path)), f"this file is damaged: {reason}", hint)


@cache
def _format_dtype(dtype: object) -> str:
    """Cached, because NumPy takes longer to format a dtype than to hash a small tensor."""
    return str(dtype)


def _compute_checksum(content: object, tensors: Mapping[str, Array]) -> str:
    checksum = hashlib.sha256(json.dumps(content).encode())
    for name, tensor in sorted(tensors.items()):
        checksum.update(f"{name} {_format_dtype(tensor.dtype)} {tensor.shape}".encode())
        checksum.update(tensor.tobytes())
    return checksum.hexdigest()

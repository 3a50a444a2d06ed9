"""Compiled languages and rules in the cache directory.

A failure to read or write an entry is ignored: without the cache, compilation is only slower.
"""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path

from featc.diagnostics import Diagnostic, FeatError, Span
from featc.io.cache import LANGUAGE_CACHE, mark_used
from featc.io.files import read_bytes
from featc.language import Language
from featc.runtime.machine import Machine
from featc.storage.container import read_container, write_container
from featc.storage.language import LANGUAGE, MACHINE
from featc.storage.schema import INTEGER, TEXT, DictOf, ListOf, Nullable, Record

# The digest of a file that is missing or unreadable.
MISSING_FILE_DIGEST = ""

# In an editable install, the grammar is outside the package directory.
_CODE_DIRECTORIES = (Path(__file__).parent.parent, Path(str(resources.files("featc.grammars"))))
# These cannot affect a compiled language. Shipped languages are covered by the digests of each entry.
_IGNORED_DIRECTORIES = frozenset(
    ["__pycache__", "analysis", "authoring", "cli", "evaluation", "g2p", "languages", "lsp", "report", "training"]
)
_MIN_CACHED_RULE_COUNT = 20


@dataclass(frozen=True)
class CachedLanguage:
    """A compiled language, with what is needed to validate and replay its compilation.

    Attributes:
        language: The compiled language.
        digests: The digest of each file that the compiler requested, by absolute path.
        warnings: The warnings that readers of data files emitted during the compilation.
    """

    language: Language
    digests: Mapping[str, str]
    warnings: Sequence[Diagnostic]


@dataclass(frozen=True)
class _CachedRules:
    machines: dict[str, Machine]


_SPAN = Record(Span, {"file": TEXT, "line": INTEGER, "column": INTEGER, "length": INTEGER, "text": TEXT})
_WARNING = Record(Diagnostic, {"code": TEXT, "span": Nullable(_SPAN), "message": TEXT, "hint": TEXT, "severity": TEXT})
_CACHED_LANGUAGE = Record(CachedLanguage, {"language": LANGUAGE, "digests": DictOf(TEXT), "warnings": ListOf(_WARNING)})
_CACHED_RULES = Record(_CachedRules, {"machines": DictOf(MACHINE)})


def read_language(source_path: Path) -> CachedLanguage | None:
    """Return the entry for `source_path`, or None if there is none or a file that it depends on has changed."""
    cached = _read_entry(_get_entry_path(source_path, ".safetensors"), _CACHED_LANGUAGE)
    if cached and all(compute_file_digest(Path(file)) == digest for file, digest in cached.digests.items()):
        return cached
    return None


def write_language(source_path: Path, cached: CachedLanguage) -> None:
    """Store `cached` as the entry for `source_path`."""
    _write_entry(_get_entry_path(source_path, ".safetensors"), _CACHED_LANGUAGE, cached)


def read_rules(source_path: Path) -> dict[str, Machine]:
    """Return the rules of an earlier compilation of `source_path`, by the compiler's keys; empty if there are none."""
    cached = _read_entry(_get_entry_path(source_path, ".rules"), _CACHED_RULES)
    return cached.machines if cached else {}


def write_rules(source_path: Path, machines: dict[str, Machine]) -> None:
    """Store the compiled rules `machines` of `source_path`, unless they are too few to be worth an entry."""
    if len(machines) >= _MIN_CACHED_RULE_COUNT:
        _write_entry(_get_entry_path(source_path, ".rules"), _CACHED_RULES, _CachedRules(machines))


def compute_digest(data: bytes) -> str:
    """Return the digest of a file with the content `data`."""
    return hashlib.sha256(data).hexdigest()


def compute_file_digest(path: Path) -> str:
    """Return the digest of the file at `path`, or `MISSING_FILE_DIGEST` if it cannot be read."""
    try:
        return compute_digest(read_bytes(path))
    except FeatError:
        return MISSING_FILE_DIGEST


def _read_entry[T](entry: Path, schema: Record[T]) -> T | None:
    with suppress(FeatError):
        value = read_container(entry).deserialize(schema)
        mark_used(entry)
        return value
    return None


def _write_entry[T](entry: Path, schema: Record[T], value: T) -> None:
    with suppress(FeatError, OSError, UnicodeError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        write_container(entry, "cache", schema, value)
    LANGUAGE_CACHE.evict_entries()


def _get_entry_path(source_path: Path, suffix: str) -> Path:
    # The path as given is part of the key because the cached warnings name files relative to it.
    key = repr((str(source_path.absolute()), str(source_path), _compute_code_version()))
    return LANGUAGE_CACHE.directory / (compute_digest(key.encode())[:32] + suffix)


@cache
def _compute_code_version() -> str:
    """Return a digest that changes with Python, the grammar and any module that the compiler can import.

    It is computed once per process, which keeps running the code that it has imported even if that is edited.
    """
    stamps = {stamp for directory in _CODE_DIRECTORIES for stamp in _scan_code(directory)}
    return compute_digest(repr((sys.version, sorted(stamps))).encode())


def _scan_code(directory: Path) -> Iterator[tuple[str, int, int]]:
    """Yield the path, modification time and size of each module and grammar under `directory`."""
    with os.scandir(directory) as entries:
        for entry in entries:
            if entry.name.endswith((".py", ".lark")) and entry.is_file():
                status = entry.stat()
                yield entry.path, status.st_mtime_ns, status.st_size
            elif entry.is_dir() and entry.name not in _IGNORED_DIRECTORIES:
                yield from _scan_code(Path(entry.path))

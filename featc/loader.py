"""Resolves a name or path to a source file, a built file or a model, and loads, checks and builds languages."""

import os
import re
import textwrap
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from pathlib import Path

from featc import limits
from featc.diagnostics import (
    Diagnostic,
    DiagnosticCollector,
    FeatError,
    Span,
    emit_diagnostics,
    emit_warning,
    make_error,
    redirect_warnings,
)
from featc.io.files import decode_utf8, read_bytes, record_inputs
from featc.io.outputs import check_output
from featc.language import Language
from featc.runtime.machine import Machine
from featc.storage import cache as language_cache
from featc.storage.container import Container, is_container, read_container, write_container
from featc.storage.language import LANGUAGE
from featc.storage.migrations import get_language_record
from featc.utils.strings import format_names
from featc.utils.suggestions import find_closest_name
lazy from featc.compiler import Compilation, compile_source
lazy from featc.compiler.systems.borrowing import FeatureSource
lazy from featc.compiler.systems.builder import load_feature_source
lazy from featc.syntax.tree import Word

Source = str | os.PathLike[str]

# The rules of the source that was last compiled from a string, as in a notebook where one is being edited.
_text_rule_cache: dict[str, Machine] = {}


@dataclass(frozen=True)
class IdentifiedFile:
    """A file whose kind has been determined from its content.

    Attributes:
        path: The file.
        container: The content of a built file or a model. None for `.feat` source.
    """

    path: Path
    container: Container | None

    @property
    def kind(self) -> str:
        """`source`, `language` for a built file, or the kind of model, such as `task model`."""
        return self.container.kind if self.container else "source"

    @property
    def is_language(self) -> bool:
        """Whether the file is `.feat` source or a built file."""
        return self.kind in ("source", "language")


def identify_file(source: Source) -> IdentifiedFile:
    """Determine what a name or path refers to.

    Args:
        source: The name of a shipped language, or a path.

    Returns:
        The file, with its content unless it is `.feat` source.

    Raises:
        FeatError: If there is no such language or file, or if the file is damaged.
    """
    return identify_path(locate_source(source))


def identify_path(path: Path) -> IdentifiedFile:
    """Determine the kind of the file at `path`. Raises `FeatError` if it is unreadable or damaged."""
    return IdentifiedFile(path, read_container(path) if is_container(path) else None)


def load_language(source: Source | IdentifiedFile) -> Language:
    """Load a language. Source is compiled through the cache, without running its tests.

    Args:
        source: The name of a shipped language, a `.feat` file or a built file.

    Returns:
        The language.

    Raises:
        FeatError: If the file is missing or damaged, has a compile error, or is a model.
    """
    file = source if isinstance(source, IdentifiedFile) else identify_file(source)
    if not file.is_language:
        hint = "give a language; a model works in `featc predict` and, if it pronounces, in `featc transcribe`"
        raise make_error("not-a-language", Span(str(file.path)), f"this file is a {file.kind}, not a language", hint)
    if file.container:
        return file.container.deserialize(LANGUAGE)
    if cached := language_cache.read_language(file.path):
        emit_diagnostics(cached.warnings)
        return cached.language
    files = DiskFiles()
    language = _unwrap_compilation(files.compile_file(file.path, test=False), files)
    language_cache.write_language(file.path, language_cache.CachedLanguage(language, files.digests, files.warnings))
    return language


def load_for_systems(source: Source) -> Language:
    """Load a language for a caller that reads only its feature systems, for which a model will do too.

    Args:
        source: The name of a shipped language, a `.feat` file, a built file or a model.

    Returns:
        The language. For a model, the language that it stores, with a warning.

    Raises:
        FeatError: If the file cannot be loaded, or is a model without a language.
    """
    file = identify_file(source)
    if file.container is None or file.is_language:
        return load_language(file)
    record = get_language_record(file.kind, file.container.content)
    if record is None:
        message = f"this {file.kind} holds no language"
        raise make_error("model-without-language", Span(str(file.path)), message, "give a language instead")
    language = replace(file.container, content=record).deserialize(LANGUAGE)
    message = f"`{file.path}` is a {file.kind}; using the features of its language, `{language.name}`"
    emit_warning("model-used-as-language", None, message)
    return language


def compile(source: str, name: str = "<source>") -> Language:
    r"""Compile `.feat` source in a string, and run its tests.

    Args:
        source: The text of the source. Its common indentation is removed.
        name: The file name for messages. Paths in the source are relative to it.

    Returns:
        The language.

    Raises:
        FeatError: If the source has an error or a test fails.

    Examples:
        >>> featc.compile("language mine extends turkish\nrule r:\n  l -> r").transcribe(["al"])
        [('a', 'r')]
    """
    files = DiskFiles()
    return _unwrap_compilation(files.compile_text(textwrap.dedent(source), name, _text_rule_cache), files)


def check(source: Source | None = None, *, text: str | None = None, name: str = "<source>") -> Compilation:
    r"""Compile a language and run its tests. Errors and warnings are returned, not raised or logged.

    Args:
        source: The name of a shipped language, a `.feat` file or a built file.
        text: `.feat` source in a string, instead of `source`.
        name: The file name of `text` for messages. Paths in `text` are relative to it.

    Returns:
        The language, if it compiles, and all errors and warnings.

    Raises:
        TypeError: If neither `source` nor `text` is given.

    Examples:
        >>> compilation = featc.check(text="language x extends turkish\nclass Unused = {p t}")
        >>> compilation.failed, [warning.message for warning in compilation.warnings]
        (False, ['the class `Unused` is never used'])
    """
    if text is not None:
        return DiskFiles().compile_text(textwrap.dedent(text), name, _text_rule_cache)
    if source is None:
        raise TypeError("give a language, or its source as `text`")
    return _check_file(source, DiskFiles())


def build(language: Language | Source, output: Source | None = None, *, force: bool = False) -> Path:
    """Write a language to a built file.

    Args:
        language: A language, or its name or path, in which case it is checked first.
        output: The file to write. By default `NAME.safetensors`, in the current directory.
        force: Whether to replace a file that is not a built file. A file that this call reads is never replaced.

    Returns:
        The path of the built file.

    Raises:
        FeatError: If the language has an error or a failing test, or if `output` cannot be written.

    Examples:
        >>> featc.load(featc.build("turkish")).name
        'turkish'
    """
    with record_inputs():
        if not isinstance(language, Language):
            files = DiskFiles()
            language = _unwrap_compilation(_check_file(language, files), files)
        path = Path(output or re.sub(r"[/\\\0]", "_", language.name) + ".safetensors")
        check_output(path, "built file", force=force)
    # A language from a file of an earlier format version contains the whole tables of its tasks.
    tasks = {name: task.trim_data() for name, task in language.tasks.items()}
    write_container(path, "language", LANGUAGE, replace(language, tasks=tasks))
    return path


def _check_file(source: Source, files: DiskFiles) -> Compilation:
    try:
        file = identify_file(source)
        if file.container:
            return Compilation(load_language(file), [], 0)
        return files.compile_file(file.path)
    except FeatError as error:
        return Compilation(None, list(error.diagnostics), 0)


def _unwrap_compilation(compilation: Compilation, files: DiskFiles) -> Language:
    """Emit the warnings about data files, then return the language or raise the errors of `compilation`."""
    emit_diagnostics(files.warnings)
    if compilation.language is None or compilation.failed:
        raise FeatError(compilation.errors)
    return compilation.language


@cache
def shipped() -> dict[str, Path]:
    """List the languages that are shipped with featc.

    Returns:
        The `.feat` file of each language, by name, in alphabetical order.

    Examples:
        >>> featc.shipped()["turkish"].name
        'turkish.feat'
    """
    directory = Path(str(resources.files("featc.languages")))
    return {path.stem: path for path in sorted(directory.glob("*/*.feat"), key=lambda path: path.stem)}


def split_system_name(name: str) -> tuple[str, str | None]:
    """Split `name`, of the form `LANG[:SYSTEM]`, into a language and a system or None. A path may contain a colon."""
    language, colon, system = name.rpartition(":")
    if not colon or not language or os.path.exists(name) or "/" in system or os.sep in system:  # noqa: PTH110
        return name, None
    return language, system


def locate_source(source: Source) -> Path:
    """Resolve a name or path. `NAME.feat` in the current directory takes precedence over the shipped language.

    Args:
        source: The name of a shipped language, or a path, from which `.feat` may be omitted.

    Returns:
        The path, which may not exist if `source` has a suffix or a directory.

    Raises:
        FeatError: If `source` is a bare name that matches no file and no shipped language.
    """
    name = os.fspath(source)
    shipped_paths = shipped()
    local_path = Path(f"{name}.feat")
    if isinstance(source, str) and name in shipped_paths:
        if not local_path.is_file() or local_path.samefile(shipped_paths[name]):
            return shipped_paths[name]
        message = f"using `{local_path}` in the current directory, not the shipped `{name}`"
        emit_warning("shipped-language-shadowed", None, message)
        return local_path
    path = Path(name)
    if os.path.isfile(path) or path.suffix or len(path.parts) > 1:  # noqa: PTH113  (it never raises)
        return path
    if os.path.isfile(local_path):  # noqa: PTH113
        return local_path
    hint = f"give a `.feat` file, or one of {format_names(list(shipped_paths), 30)}"
    raise _make_unknown_language_error(None, name, list(shipped_paths), hint)


def _make_unknown_language_error(span: Span | None, name: str, candidates: list[str], hint: str) -> FeatError:
    if suggestion := find_closest_name(name, candidates):
        hint = f"did you mean `{suggestion}`?"
    return make_error("unknown-language", span, f"unknown language `{name}`", hint)


@cache
def load_ipa_features(system: str = "features") -> FeatureSource:
    """Load one feature system of the shipped language `ipa`, which gives features to any IPA symbol.

    Args:
        system: The name of the system.

    Returns:
        The system, as a source to borrow features from.

    Raises:
        FeatError: If `ipa` has no such system.
    """
    diagnostics = DiagnosticCollector()
    language = Word(Span(""), str(shipped()["ipa"]), quoted=True)
    features = load_feature_source(language, Word(Span(""), system), DiskFiles(), diagnostics, ())
    if features is None:
        raise FeatError(diagnostics.diagnostics)
    return features


class DiskFiles:
    """The compiler's access to the file system, for one compilation.

    Args:
        buffers: The text of files that are open in an editor, by real path. It overrides their content on disk.

    Attributes:
        digests: The digest of each file that the compiler requested, existing or not, by absolute path.
        warnings: The warnings that readers of data files emitted during the compilation.
    """

    def __init__(self, buffers: dict[str, str] | None = None) -> None:
        self._buffers = buffers or {}
        self._names_by_real_path: dict[str, str] = {}
        self.digests: dict[str, str] = {}
        self.warnings: list[Diagnostic] = []

    def compile_file(self, path: Path, *, test: bool = True) -> Compilation:
        """Compile a source file, reusing the cached tables of the rules that have not changed.

        Args:
            path: The `.feat` file.
            test: Whether to run its tests.

        Returns:
            The result of `compile_text`.

        Raises:
            FeatError: If the file cannot be read.
        """
        name, text = self._read_source(path, None)
        rule_cache = language_cache.read_rules(path)
        cached_keys = set(rule_cache)
        compilation = self.compile_text(text, name, rule_cache, test=test)
        if set(rule_cache) != cached_keys:
            language_cache.write_rules(path, rule_cache)
        return compilation

    def compile_text(self, text: str, name: str, rule_cache: dict[str, Machine], *, test: bool = True) -> Compilation:
        """Compile source text.

        Args:
            text: The source.
            name: Its file name. Paths in `text` are relative to it.
            rule_cache: The rules of an earlier compilation. It is updated in place.
            test: Whether to run the tests of the source.

        Returns:
            The compilation. Its diagnostics start with `warnings`, which are not emitted.
        """
        emitted_warnings: list[Diagnostic] = []
        with redirect_warnings(emitted_warnings.append):
            compilation = compile_source(text, name, self, test=test, cache=rule_cache)
        # Several declarations may read the same file.
        self.warnings = list(dict.fromkeys(emitted_warnings))
        return replace(compilation, diagnostics=self.warnings + compilation.diagnostics)

    def read_parent(self, name: Word) -> tuple[str, str]:
        """Read the file that `extends` refers to: a path, a sibling of the extending file, or a shipped language.

        Args:
            name: The argument of `extends`.

        Returns:
            The name and the text of the file.

        Raises:
            FeatError: If there is no such language, or its file cannot be read.
        """
        child = Path(name.span.file)
        if name.quoted and (Path(name.text).suffix or len(Path(name.text).parts) > 1):
            return self._read_source(child.parent / name.text, name.span)
        sibling = child.parent / f"{name.text.removesuffix('.feat')}.feat"
        shipped_paths = shipped()
        # A user's `x.feat` may extend the shipped `x`.
        extends_namesake = name.text in shipped_paths and sibling == child
        if language_cache.compute_file_digest(sibling) != language_cache.MISSING_FILE_DIGEST and not extends_namesake:
            return self._read_source(sibling, name.span)
        # Creating the sibling must invalidate the cached language.
        self.digests.setdefault(str(sibling.absolute()), language_cache.MISSING_FILE_DIGEST)
        if name.text in shipped_paths:
            return self._read_source(shipped_paths[name.text], name.span)
        candidates = [*shipped_paths, *(path.stem for path in child.parent.glob("*.feat") if path != child)]
        hint = f"put `{sibling.name}` beside this file, or quote a path"
        raise _make_unknown_language_error(name.span, name.text, candidates, hint)

    def read_data(self, name: Word) -> bytes:
        """Read the data file `name`, relative to the file that names it. Raises `FeatError` if that fails."""
        return self._read_file(Path(name.span.file).parent / name.text, limits.MAX_DATA_BYTES, name.span)

    def _read_source(self, path: Path, reference_span: Span | None) -> tuple[str, str]:
        """Return the name and text of a source file. A file keeps its first name, whichever path leads to it."""
        data = self._read_file(path, limits.MAX_SOURCE_BYTES, reference_span)
        name = self._names_by_real_path.setdefault(os.path.realpath(path), str(path))
        return name, decode_utf8(data, name)

    def _read_file(self, path: Path, max_bytes: int, reference_span: Span | None) -> bytes:
        data = read_bytes(path, max_bytes, reference_span)
        if (buffer := self._buffers.get(os.path.realpath(path))) is not None:
            data = buffer.encode(errors="replace")
        self.digests[str(path.absolute())] = language_cache.compute_digest(data)
        return data

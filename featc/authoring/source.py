"""Accumulates generated `.feat` source, and compiles it into a `Draft`."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from featc.authoring.formatting import format_comment, format_name
from featc.compiler import compile_source
from featc.diagnostics import Diagnostic, FeatError, Span
from featc.io.outputs import write_output
from featc.language import Language
from featc.loader import DiskFiles
from featc.syntax.formatter import format_layout
from featc.utils.strings import normalize_nfc, quote_string

_FILE_NAME = "<new file>"
_DEAD_CODE_WARNINGS = ("unreachable-line", "unused-class")


@dataclass(frozen=True)
class Draft:
    """A generated `.feat` file.

    Attributes:
        text: The source.
        language: The language that it compiles to.
        notes: Warnings about input that was changed or could not be expressed.
        data_paths: The data files that `text` names, relative to the current directory.
    """

    text: str
    language: Language
    notes: list[Diagnostic]
    data_paths: tuple[str, ...] = ()

    def rows(self) -> list[dict[str, object]]:
        """Return a dict for each note, with its severity, location, message, hint and code."""
        return [note.as_json() for note in self.notes]

    def group_notes(self) -> list[list[Diagnostic]]:
        """Return the notes grouped by their code."""
        groups: dict[str, list[Diagnostic]] = defaultdict(list)
        for note in self.notes:
            groups[note.code].append(note)
        return list(groups.values())

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the source to a file, with the paths of its data files made relative to that file.

        Args:
            path: The `.feat` file.
            force: Whether to replace an existing file.

        Raises:
            FeatError: `path` cannot be written, or exists and `force` is false.
        """
        directory = Path(path).parent.resolve()
        replacements = {
            quote_string(name): quote_string(Path(name).resolve().relative_to(directory, walk_up=True).as_posix())
            for name in self.data_paths
            if not Path(name).is_absolute()
        }
        text = self.text
        if replacements:
            text = re.sub("|".join(map(re.escape, replacements)), lambda match: replacements[match[0]], text)
        write_output(Path(path), "source file", text.encode(), force=force)


@dataclass
class SourceBuilder:
    """A `.feat` file under construction.

    Attributes:
        lines: The source so far.
        notes: Warnings for the user.
        origins: Maps each line that translates imported input to the location of that input.
        data_paths: The data files that `lines` name.
    """

    lines: list[str] = field(default_factory=list)
    notes: list[Diagnostic] = field(default_factory=list)
    origins: dict[str, Span] = field(default_factory=dict)
    data_paths: list[str] = field(default_factory=list)
    _compiler_warnings: list[Diagnostic] = field(default_factory=list)

    @classmethod
    def start_language(cls, name: str, provenance: str) -> SourceBuilder:
        """Return a builder with the first lines of the language `name`, and `provenance` in a comment."""
        return cls([format_comment(f"{name}, {provenance}."), f"language {format_name(name)}"])

    @classmethod
    def start_import(cls, name: str | None, source_name: str) -> SourceBuilder:
        """Return a builder for a language imported from `source_name`, whose stem is the default for `name`."""
        path = Path(source_name)
        return cls.start_language(name or path.stem.strip("<>"), f"imported from {path.name}")

    def add_lines(self, *lines: str) -> None:
        """Append `lines`, which may contain line breaks."""
        self.lines += "\n".join(lines).split("\n") if lines else []

    def add_note(self, code: str, span: Span | None, message: str, hint: str = "") -> None:
        """Add a warning with this `code`, `span`, `message` and `hint`."""
        self.notes.append(Diagnostic(code, span, message, hint, severity="warning"))

    def add_inexpressible_note(self, span: Span, reason: object) -> None:
        """Add the warning that the imported rule at `span` is left out for this `reason`."""
        self.add_note("inexpressible-rule", span, f"this cannot be expressed: {reason}")

    def compile(self) -> Language:
        """Compile the source so far. An imported line that has an error is commented out, with a note.

        Returns:
            The language.

        Raises:
            FeatError: Only lines without an entry in `origins` have errors.
        """
        while True:
            result = compile_source(normalize_nfc("\n".join([*self.lines, ""])), _FILE_NAME, DiskFiles())
            if result.language and not result.failed:
                self._compiler_warnings = result.warnings
                return result.language
            errors = [diagnostic for diagnostic in result.diagnostics if diagnostic.severity == "error"]
            errors_by_index = {
                error.span.line - 1: error for error in errors if error.span and error.span.file == _FILE_NAME
            }
            imported_indices = [index for index in errors_by_index if self.lines[index] in self.origins]
            if not imported_indices:
                raise FeatError(errors)
            for index in imported_indices:
                self.add_inexpressible_note(self.origins[self.lines[index]], errors_by_index[index].message)
                self.lines[index] = f"  % not expressed: {self.lines[index].strip()}"

    def finish(self) -> Draft:
        """Return the formatted draft, without unreachable lines and unused classes."""
        language = self.compile()
        while dead_indices := self._find_dead_lines():
            self.lines = [line for index, line in enumerate(self.lines) if index not in dead_indices]
            language = self.compile()
        return Draft(format_layout(normalize_nfc("\n".join(self.lines))), language, self.notes, tuple(self.data_paths))

    def _find_dead_lines(self) -> set[int]:
        spans = [warning.span for warning in self._compiler_warnings if warning.code in _DEAD_CODE_WARNINGS]
        # A declaration that continues after a comma cannot be removed by deleting one line.
        return {span.line - 1 for span in spans if span and not span.text.endswith(",")}

"""Compiles source text to a checked `Language`. Nothing in this package reads a file or writes to a terminal.

`driver` runs the phases: `inheritance` merges the declarations of all files; `systems` gives each phoneme its
features; `syllables` and `rules` build transducers, with `scopes` to resolve their patterns and `automata` for the
finite-state constructions; and `inline_tests` runs the file's tests.

A phase reports its errors to a `DiagnosticCollector` and continues where it can, so that one run finds them all.
"""

from featc.compiler.driver import Compilation, compile_source
from featc.compiler.inheritance import Files

__all__ = ["Compilation", "Files", "compile_source"]

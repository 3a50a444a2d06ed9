"""The conventions of CONTRIBUTING.md that ruff cannot check."""

import ast
import re

import pytest

from tests.helpers import REPOSITORY

DIAGNOSTIC_CALL = re.compile(
    r'\b(?:Diagnostic|make_error|add_error|add_warning|add_note|emit_warning|_create_invalid_token)\(\s*"([^"]+)"'
)


def find_parallel_assignments(tree):
    for node in ast.walk(tree):
        match node:
            # A swap is exempt, since it cannot be unfolded without a temporary variable.
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if set(map(ast.unparse, targets)) != set(
                map(ast.unparse, values)
            ):
                yield node.lineno, "parallel assignment"


def find_nested_conditionals(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.IfExp) and sum(isinstance(child, ast.IfExp) for child in ast.walk(node)) > 1:
            yield node.lineno, "nested conditional expression"


def find_incomplete_docstrings(tree):
    # The parameters of a command are documented by their `help`.
    if any(isinstance(node, ast.Import) and node.names[0].name == "typer" for node in tree.body):
        return
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef) and not node.name.startswith("_")]
    for parent in [tree, *classes]:
        for node in parent.body:
            if not isinstance(node, ast.FunctionDef) or node.name.startswith("_"):
                continue
            # An override has the docstring of its base, so it needs none.
            if re.search("override|overload", " ".join(map(ast.unparse, node.decorator_list))):
                continue
            docstring = ast.get_docstring(node) or ""
            for argument in ast.walk(node.args):
                if not isinstance(argument, ast.arg) or argument.arg in ("self", "cls"):
                    continue
                if not re.search(rf"`\**{argument.arg}\b|^ +\**{argument.arg}:", docstring, re.MULTILINE):
                    yield node.lineno, f"the docstring of {node.name} does not name `{argument.arg}`"
            if any(isinstance(child, ast.Raise) and child.exc for child in ast.walk(node)) and "Raise" not in docstring:
                yield node.lineno, f"the docstring of {node.name} has no Raises section"


def list_findings(directories, find):
    return [
        f"{path.relative_to(REPOSITORY)}:{line}: {message}"
        for directory in directories
        for path in sorted((REPOSITORY / directory).rglob("*.py"))
        for line, message in find(ast.parse(path.read_text("utf-8")))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("find", [find_parallel_assignments, find_nested_conditionals])
def test_statements_are_simple(find):
    assert list_findings(["featc", "tests", "benchmarks"], find) == []


@pytest.mark.slow
def test_docstrings_are_complete():
    assert list_findings(["featc"], find_incomplete_docstrings) == []


def test_diagnostic_codes_have_snapshots():
    source = "".join(path.read_text("utf-8") for path in (REPOSITORY / "featc").rglob("*.py"))
    snapshots = "".join(path.read_text("utf-8") for path in (REPOSITORY / "tests").rglob("*.ambr"))
    codes = set(DIAGNOSTIC_CALL.findall(source))
    assert "unknown-name" in codes
    assert codes - set(re.findall(r"(?m)^ *\[([a-z0-9-]+)\]$", snapshots)) == set()

"""Runs the examples of the README and the manual, each page in its own directory.

A block whose fence names a file is written to it, or append_flag with `+`. In `console` and `pycon` blocks,
`...` matches any text.
"""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from featc import cli
from tests.helpers import REPOSITORY

FENCE = re.compile(r"(?ms)^```(\w+)(?: (\S+))?( \+)?\n(.*?)^```$")
PAGES = [
    page
    for page in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
    if re.search("```(console|pycon)", page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_page_examples(page, capsys):
    namespace = {}
    for kind, file, append_flag, body in FENCE.findall(page.read_text("utf-8")):
        if file:
            with Path(file).open("a" if append_flag else "w", encoding="utf-8") as stream:
                stream.write(body)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(body, namespace, page.name, None, 0)
            failed = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed
            assert not failed, capsys.readouterr().out
            namespace = test.globs
        elif kind == "console":
            for command, expected in re.findall(r"(?m)^\$ featc (.*)\n((?:(?!\$ ).*\n)*)", body):
                status = cli.run(shlex.split(command))
                out, err = capsys.readouterr()
                output = err.rstrip() + "\n" if status else out
                assert status == ("error:" in expected.partition("\n")[0]), err
                assert doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS), output


def test_links_resolve():
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]:
        links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == []

"""Requests on a `Document`, without the protocol."""

import random
import re

import pytest

from featc.compiler import tasks
from featc.lsp.completion import list_completions
from featc.lsp.definition import find_definition
from featc.lsp.document import Document
from featc.lsp.hover import get_hover
from tests.helpers import REPOSITORY


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_mutated_source_never_crashes(seed):
    """Apply deletions, duplications and insertions to a file that has every kind of line."""
    page = (REPOSITORY / "docs/language.md").read_text("utf-8")
    source = "".join(block.partition("\n")[2] for block in page.split("```")[1::2] if block.startswith("feat demo"))
    source += "template t = V !V, right\ntask t:\n  predict a from /b/\n  hidden 1..3\n  threshold features:0.1\n"
    rng = random.Random(seed)
    document = Document(source, "x.feat")
    assert document.compilation.language
    for _ in range(40):
        text = source
        for _ in range(rng.randint(1, 3)):
            offset = rng.randrange(len(text) + 1)
            copy_offset = rng.randrange(len(text) + 1)
            copied = text[copy_offset : copy_offset + 12]
            inserted = rng.choice(["", copied, *'[]{}()!*#$∅α=:,|"/_\n0 \u0301\0', "$1", "->"])
            text = text[:offset] + inserted + text[offset + rng.choice([0, 0, 1, 5, 40, 9999]) :]
        document = Document(text, "x.feat", document)
        assert document.compilation.language or document.compilation.failed, text
        assert all(map(str, document.compilation.diagnostics))
        for request in (get_hover, find_definition, list_completions):
            request(document, rng.randint(1, 70), rng.randint(1, 30))


TASK_SOURCE = "language x extends turkish\ntask t:\n  predict y from x\n  network transducer\n  holdout V\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("  network ", ["perceptron", "transducer"]),
        ("  recipe a", ["default", "classic", "adam"]),
        ("  systems binary ", ["stachowski", "patpho", "binary"]),
        ("  ratings ", []),
    ],
)
def test_complete_task_values(line, expected):
    _, completions = list_completions(Document(TASK_SOURCE + line, "x.feat"), 6, len(line) + 1)
    assert [completion.text for completion in completions] == expected


def test_complete_every_task_keyword():
    document = Document(TASK_SOURCE + "  rat", "x.feat")
    column, completions = list_completions(document, 6, 6)
    keywords = {completion.text for completion in completions}
    assert (column, keywords) == (3, set(tasks._USAGE))
    grammar = (REPOSITORY / "grammars/feat.tmLanguage.json").read_text("utf-8")
    assert set(re.search(r"\((data\|predict.*?)\)", grammar)[1].split("|")) == keywords
    assert "V" in [completion.text for completion in list_completions(document, 5, 11)[1]]


SYSTEM_SOURCE = "language x\nsystem s:\n  binary high tense\n  node height = high tense\n  i = [+high]\n  e = []\n"


def test_complete_dependent_axes():
    line = "  dependent tense on "
    _, completions = list_completions(Document(SYSTEM_SOURCE + line, "x.feat"), 7, len(line) + 1)
    assert [completion.text for completion in completions] == ["high", "tense", "height"]


def test_complete_segment_variable():
    _, completions = list_completions(Document(SYSTEM_SOURCE + "rule r:\n  i -> [seg", "x.feat"), 8, 12)
    assert [completion.text for completion in completions if "segment" in completion.filter_text] == ["αsegment"]


def test_hover_task_line():
    document = Document(TASK_SOURCE, "x.feat")
    assert get_hover(document, 4, 3)[1] == "the kind of network"
    assert "copies" in get_hover(document, 4, 12)[1]
    assert get_hover(document, 5, 11)[1].startswith("i y")


def test_hover_shows_pairs():
    source = "language x\nsystem s:\n  phonemes b d β ð a from ipa:binary\nrule r:\n  [-sonorant] -> [+continuant]\n"
    document = Document(source, "x.feat")
    assert get_hover(document, 5, 5)[1] == "b d β ð"
    assert get_hover(document, 5, 15)[1] == get_hover(document, 5, 20)[1] == "b → β\nd → ð"
    # The rule now comes from the cache, with other line ids.
    edited = Document(source.replace("rule r:", "rule q:\n  d -> b / # _\nrule r:"), "x.feat", document)
    assert get_hover(edited, 7, 15)[1] == "b → β\nd → ð"

"""`featc fmt`."""

import random
import re
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import pytest

from featc.loader import DiskFiles, shipped
from featc.storage.container import compute_fingerprint
from featc.storage.language import LANGUAGE
from featc.syntax.formatter import format_source
from tests.oracle.generator import RandomLanguage


def compile_fingerprint(text, file):
    language = DiskFiles().compile_text(text, file, {}, test=False).language
    return language and compute_fingerprint(LANGUAGE, replace(language, lines=()))


def randomize_layout(text):
    """Vary the white space outside strings and comments, and insert comments and empty lines."""
    rng = random.Random(0)
    lines = []
    for line in text.splitlines():
        has_literal = '"' in line or "%" in line
        code = line if has_literal else re.sub(" +", lambda _: rng.choice([" ", "\t", "   "]), line)
        lines.append(code + rng.choice(["\n", "\n", '  % a "|" -> b\n', "\n\n\n   % comment\n"]))
    return "".join(lines)


@pytest.mark.slow
@pytest.mark.parametrize("case", [*range(25), "turkish", "polish_classical", "english_patpho"])
def test_format_is_idempotent_and_lossless(case):
    file = str(shipped().get(case, "generated.feat"))
    text = randomize_layout(
        Path(file).read_text("utf-8") if case in shipped() else RandomLanguage(case).format_source()
    )
    formatted = format_source(text, file)
    assert format_source(formatted, file) == formatted
    assert compile_fingerprint(formatted, file) == compile_fingerprint(text, file)
    assert re.sub(r"\s", "", formatted) == re.sub(r"\s", "", text)


def test_align_by_display_width(run_cli, write_file):
    write_file(
        "x.feat",
        'language  x\nsystem s:\n\tchart a|lip|tip\n stop|t͡ʃ 漢|"|"\n'
        "spelling:\n  s->z/V_V % one\n  {ch  e\u0301} → t͡ʃ % two\n  a -> b / c _,\nd _",
    )
    assert run_cli("fmt", "--check", ".", status=1).out == "would format x.feat\n"
    run_cli("fmt", "x.feat")
    assert Path("x.feat").read_text("utf-8") == dedent("""\
        language x
        system s:
          chart a | lip   | tip
            stop  | t͡ʃ 漢 | "|"
        spelling:
          s      -> z / V_V   % one
          {ch e\u0301} → t͡ʃ         % two
          a      -> b / c _,
                        d _
        """)
    run_cli("fmt", "--check", "x.feat")


def test_keep_file_with_syntax_error(run_cli, write_file):
    assert "is not closed" in run_cli("fmt", write_file("x.feat", "language   x\nclass A = {a"), status=1).err
    assert Path("x.feat").read_text("utf-8") == "language   x\nclass A = {a"

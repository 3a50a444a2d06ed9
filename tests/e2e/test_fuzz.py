"""Mutated sources and random transcriptions get a result or a diagnostic, and never a crash."""

import os
import random
import re
from contextlib import suppress

import pytest

import featc

# FEATC_FUZZ=5000 makes a longer run.
ROUNDS = int(os.environ.get("FEATC_FUZZ", "120"))
SOURCE = """language x
system s:
  axis height = low high
  axis shade = -:0 dark:1
  axis end-height = -:0 end-low:1 end-high:2
  binary syllabic voice long
  privative end-voice
  with stress tone
  p = [low]
  b = p [+voice]
  a = [low +syllabic +voice]
  i = a [high]
  compose ◌ː = [+long] on []
  compose {◌ˠ ˀ◌} = [dark] on {p b}
  compose ◌ V = [] keeping height voice on [+syllabic]
  diacritic ː on V
system t extends s:
  weight stress:2 height:3
class V = [+syllabic]
boundaries +
syllables:
  nucleus V
  stress hidden
  tones H:◌́ ˧˥
spelling:
  {p b a i} -> {p b a i}
  á -> ˈ a
text:
  letters p:pi b:bi
  "p." -> papa
rule r optional:
  σ -> [primary] / _ σ #
template cv = !V V, truncate
task one:
  predict label class from /word/, number size
  holdout last V
task two:
  predict number x from word, label tag
  sizes 2 4..6
tests:
  /pa+bi/ -> p a b i
"""
CHARACTERS = "ptkaiuɪŋǃmˈˌːʰʷᵐʼ\u0303\u0301\u032f\u0329\u0325\u0361˥˩²⁵5⁻ˀꜜ  ..,#/()?+‿\u200d\t*A"


def test_source_is_valid():
    assert not featc.check(text=SOURCE).failed


@pytest.mark.slow
def test_mutated_source():
    rng = random.Random(1)
    tokens = re.findall(r"\s+|[^\s\[\]{},:]+|.", SOURCE)
    for _ in range(ROUNDS):
        mutated = tokens.copy()
        for _ in range(rng.choice([1, 1, 2, 4])):
            index = rng.randrange(len(mutated))
            mutated[index : index + rng.randrange(3)] = rng.choices(tokens, k=rng.randrange(3))
        compilation = featc.check(text="".join(mutated))
        assert compilation.language or compilation.errors
        with suppress(featc.FeatError):
            featc.format_source("".join(mutated))
        for line, spelled in [("pabá p.", True), ("ˈˀpaːi˧˥ ai", False)] if compilation.language else ():
            with suppress(featc.FeatError):
                compilation.language.encode([line], spelled=spelled, stress=True, boundaries=True)


@pytest.mark.parametrize("source", ["language x extends ipa", SOURCE])
@pytest.mark.slow
def test_batch_matches_single_lines(source):
    language = featc.compile(source)
    rng = random.Random(1)
    characters = CHARACTERS if len(language.phonemes) > 100 else "pbaiˈːˠˀ\u0301˧˥  .+#,k"
    lines = ["".join(rng.choices(characters, k=rng.randrange(7))) for _ in range(5 * ROUNDS)]
    batch = language.encode(lines, spelled=False, boundaries=True, errors="mark")
    assert 0.1 < batch.failed.mean() < 0.9
    for line, names in zip(lines, batch.names, strict=True):
        assert language.encode([line], spelled=False, boundaries=True, errors="mark").names == [names], line

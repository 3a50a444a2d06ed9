"""How long rules take to compile: a reduplication over the whole IPA chart, and a long cascade of sound changes."""

import os
import random
import subprocess
import tempfile
from pathlib import Path

from common import FEATC, print_header, print_row, time_command

import featc

REDUPLICATION = """language copies extends ipa
rule reduplication:
  [-syllabic] [+syllabic] [-syllabic] -> $1 $2 $3 $1 $2 $3 / # _
"""


def generate_cascade(rule_count: int, phoneme_count: int) -> str:
    """Random rules of the shapes that historical linguists write, with one to four lines each."""
    rng = random.Random(1)
    ipa = featc.load("ipa")
    all_vowels = featc.query(ipa, ["+syllabic"]).phonemes
    inventory = rng.sample(ipa.phonemes, phoneme_count)
    vowels = [phoneme for phoneme in inventory if phoneme in all_vowels]
    consonants = [phoneme for phoneme in inventory if phoneme not in all_vowels]

    def draw_sounds(sounds, count=1):
        return " ".join(rng.sample(sounds, count))

    def draw_context():
        return rng.choice(
            [
                "V _ V",
                "_ #",
                "# _",
                "_ C C",
                f"_ {{{draw_sounds(vowels, 4)}}}",
                f"{{{draw_sounds(consonants, 5)}}} _ V",
                f"V (C) _ C* {draw_sounds(vowels)} #",
                f"_ {{{draw_sounds(consonants, 2)}, {draw_sounds(consonants, 2)}, #}}",
                f"[+voice -syllabic] _ V unless _ {draw_sounds(vowels)}",
                "[V stressed] C _ C V",
            ]
        )

    def draw_change():
        return rng.choice(
            [
                f"{draw_sounds(consonants)} -> {draw_sounds(consonants)}",
                f"{{{draw_sounds(consonants, 4)}}} -> {{{draw_sounds(consonants, 4)}}}",
                f"{{{draw_sounds(vowels, 3)}}} -> {{{draw_sounds(vowels, 3)}}}",
                f"{{{draw_sounds(consonants, 2)}, {draw_sounds(consonants, 2)}}} -> {{{draw_sounds(consonants)}, ∅}}",
                f"{draw_sounds(vowels)} {draw_sounds(consonants)} -> {draw_sounds(vowels)} ∅",
                f"{{{draw_sounds(vowels, 3)}}} -> ∅",
                f"∅ -> {draw_sounds(vowels)}",
                f"C {draw_sounds(consonants)} -> $2 $1",
                "[stop -voice] -> [+voice]",
                "V [+nasal -syllabic] -> [+nasal] ∅",
            ]
        )

    lines = ["language cascade", "system features:", f"  phonemes {' '.join(inventory)} from ipa"]
    lines += ["class V = [+syllabic]", "class C = !V", "syllables:", "  onset C", "  nucleus V", "  stress"]
    for number in range(rule_count):
        lines.append(f"rule change{number} lenient:")
        lines += [f"  {draw_change()} / {draw_context()}" for _ in range(rng.choice([1, 1, 1, 2, 2, 4]))]
    return "\n".join(lines) + "\n"


with tempfile.TemporaryDirectory() as directory:
    source = Path(directory, "x.feat")
    environment = os.environ | {"FEATC_CACHE": directory}

    def time_check(text):
        source.write_text(text, "utf-8")
        return f"{time_command([*FEATC, 'check', source], env=environment, stderr=subprocess.DEVNULL)[0]:.2f}"

    print_header("`featc check`", "seconds")
    print_row("reduplication over 849 phonemes", time_check(REDUPLICATION))
    text = generate_cascade(500, 600)
    print_row("500 rules over 600 phonemes", time_check(text))
    print_row(
        "the same, after an edit to one rule",
        time_check(text.replace("rule change250 lenient:", "rule change250 lenient:\n  V -> ∅ / V V _")),
    )

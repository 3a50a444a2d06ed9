"""Generates lines whose targets have optional elements, several syllables or syllable edges, for a `RandomLanguage`."""

from tests.oracle.interpreter import Line
from tests.oracle.printer import is_single_symbol


def generate_single_atom(language):
    """Return an element that matches one phoneme, and often does."""
    atom = language.generate_atom(is_spelling=False, in_target=True)
    return atom if is_single_symbol(atom) and language.rng.random() < 0.6 else ("matrix", {})


def generate_short_contexts(language, direction):
    """Return contexts half of the time, since a long target with a context seldom matches."""
    return language.generate_contexts(False, [], direction) if language.rng.random() < 0.5 else ([], [])


def generate_optional_line(language, direction):
    rng = language.rng
    language.allows_prosody = bool(language.syllabifier)
    target = [generate_single_atom(language)]
    for _ in range(rng.randint(1, 2)):
        elements = [generate_single_atom(language) for _ in range(rng.choice([1, 1, 2]))]
        target.insert(rng.randint(0, len(target)), ("optional", elements))
    where, unless = generate_short_contexts(language, direction)
    single_numbers = [
        number for number, element in enumerate(target, 1) if element[0] != "optional" or len(element[1]) == 1
    ]
    result = language.generate_result(target, where, single_numbers, is_spelling=False)
    return Line(target, result, where, unless)


def generate_edge_line(language, direction):
    """Return a line whose target has a `.`. Its result has as many phonemes as its target."""
    rng = language.rng
    if rng.random() < 0.15:
        return Line(["."], [], *generate_short_contexts(language, direction))
    language.allows_prosody = True
    target = [generate_single_atom(language) for _ in range(rng.randint(1, 2))]
    target.insert(rng.randint(0, len(target)), ".")
    result = []
    for number, element in enumerate(target, 1):
        alternatives = ["∅", "∅", "∅", "."] if element == "." else [("copy", number), rng.choice(language.phonemes[:4])]
        result.append(rng.choice([("copy", number), *alternatives]))
    return Line(target, result, *generate_short_contexts(language, direction))


def generate_syllables_line(language):
    """Return a line that changes or deletes up to three syllables."""
    rng = language.rng
    required = [language.generate_syllable() for _ in range(rng.choice([1, 2, 2]))]
    target = list(required)
    if rng.random() < 0.3:
        target.insert(rng.randint(0, len(target)), ("optional", [language.generate_syllable()]))
    where, unless = generate_short_contexts(language, "")
    result = []
    for number in range(1, len(target) + 1):
        change = language.generate_change(required, where, ["stress", "tone"])
        kept = [("copy", number), ("matrix", change), ("matrix", change), ("changed copy", change, number)]
        result.append(rng.choice([*kept, "∅", "∅"]))
    return Line(target, result, where, unless)

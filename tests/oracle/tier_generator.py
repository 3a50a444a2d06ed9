"""Generates rules on a tier, and lines with the variable `εsegment`, for a `RandomLanguage`."""

from tests.oracle.interpreter import Line
from tests.oracle.patterns import list_context_elements, walk_elements
from tests.oracle.printer import is_single_symbol

SEGMENT = {"segment": ("ε", False)}


def list_possible_phonemes(element, language):
    """Return the phonemes that a single-symbol `element` matches under some prosody and some value of its variables."""
    match element:
        case ("set" | "class", *_, members):
            return {phoneme for member in members for phoneme in list_possible_phonemes(member, language)}
        case ("not", operand):
            return set(language.phonemes) - list_possible_phonemes(operand, language)
        case ("intersection", features, operand):
            return list_possible_phonemes(("matrix", features), language) & list_possible_phonemes(operand, language)
        case ("matrix", features):
            constants = {axis: value for axis, value in features.items() if isinstance(value, str)}
            return {
                phoneme
                for phoneme, bundle in language.features.items()
                if all(bundle.get(axis, value) == value for axis, value in constants.items())
            }
    return {element} if element in language.phonemes else set()


def generate_tier(language, direction):
    """Return an element that matches some of the phonemes that the spelling writes."""
    rng = language.rng
    while True:
        members = ("set", rng.sample(language.phonemes[:5], rng.randint(2, 3)))
        tiers = [members, ("not", rng.choice(language.phonemes[:5])), ("matrix", {"high": rng.choice("+-")})]
        if language.syllabifier and (language.keeps_length or not direction):
            conditions = [{"role": "nucleus"}, {"stress": "unstressed"}, {"tone": "toneless"}, {"weight": "light"}]
            visible = [condition for condition in conditions if condition.keys() <= set(language.rule_prosodic_axes)]
            tiers += [("matrix", condition) for condition in visible]
            tiers += [("intersection", condition, members) for condition in visible]
        tier = rng.choice(tiers)
        if list_possible_phonemes(tier, language):
            return tier


def is_valid_on_tier(line, tier, language):
    """Return whether `line` rewrites element by element, and names neither syllables nor phonemes outside `tier`."""
    if not line.target or len(line.result) not in (0, len(line.target)):
        return False
    for element in walk_elements(line.target):
        if element == "." or element[0] in ("optional", "sequence"):
            return False
    if "." in line.result or not all(map(is_single_symbol, line.result)):
        return False
    tier_phonemes = list_possible_phonemes(tier, language)
    for element in walk_elements(line.target + list_context_elements(line.where + line.unless)):
        phonemes = list_possible_phonemes(element, language)
        if element[0] == "syllable" or (phonemes and phonemes.isdisjoint(tier_phonemes)):
            return False
    return True


def generate_long_line(language, tier):
    """Return a line whose target has several phonemes of `tier`, which the result keeps, moves, changes or deletes."""
    rng = language.rng
    phonemes = sorted(list_possible_phonemes(tier, language))
    target = [rng.choice([("matrix", {}), ("matrix", {}), rng.choice(phonemes)]) for _ in range(rng.randint(2, 3))]
    copies = [("copy", number) for number in range(1, len(target) + 1)]
    deletions = [] if language.keeps_length else ["∅"]
    result = [rng.choice([*copies, rng.choice(language.phonemes), *deletions]) for _ in target]
    if deletions and rng.random() < 0.5:
        sequence = ("sequence", rng.choices(phonemes, k=2))
        target.append(rng.choice([("optional", [rng.choice(phonemes)]), ("set", [sequence, rng.choice(phonemes)])]))
        result.append(rng.choice([("copy", len(target)), "∅"]))
    return Line(target, result, rng.choice([[], [], [([rng.choice(phonemes)], [])], [([], [rng.choice(phonemes)])]]))


def generate_tier_line(language, tier, direction):
    # A longer target can move stress or tone, which a directed rule that reads them must not do.
    reads_prosody = language.syllabifier and {"stress", "tone"} & set(language.rule_prosodic_axes)
    allows_long_target = not (direction and reads_prosody)
    if allows_long_target and language.rng.random() < 0.3:
        return generate_long_line(language, tier)
    while True:
        if language.rng.random() < 0.2:
            line = generate_segment_line(language, direction)
        else:
            line = language.generate_line(is_spelling=False, direction=direction)
        if is_valid_on_tier(line, tier, language) and (allows_long_target or len(line.target) == 1):
            return line


def generate_segment_line(language, direction):
    """Return a line that copies a phoneme from its context or target, or compares two phonemes."""
    rng = language.rng

    def generate_variable():
        members = ("set", rng.sample(language.phonemes[:5], 3))
        high = {"high": rng.choice("+-")}
        return rng.choice([("matrix", SEGMENT), ("matrix", high | SEGMENT), ("intersection", SEGMENT, members)])

    def generate_gap():
        return rng.choice([[], [], [("matrix", {})], [rng.choice(language.phonemes[:4])], [("optional", ["#"])]])

    line = language.generate_line(is_spelling=False, direction=direction)
    negations = [("matrix", {"segment": ("ε", True)}), ("not", ("matrix", SEGMENT))]
    other = rng.choice([generate_variable(), generate_variable(), *negations])
    before = [generate_variable(), *generate_gap()]
    kind = rng.choice(["copy", "copy", "compare", "target", "unless"])
    if kind == "copy":
        context = (before, []) if rng.random() < 0.5 else ([], before[::-1])
        changes = [{}, {}, {"voice": rng.choice("+-")}, *([{"stress": "secondary"}] if language.syllabifier else [])]
        target = [("matrix", {})] if language.keeps_length or rng.random() < 0.6 else []
        return Line(target, [("segment", SEGMENT | rng.choice(changes))], [context], line.unless * (not line.target))
    if kind == "target":
        target = [generate_variable(), rng.choice([other, ("matrix", {})])]
        return Line(target, [rng.choice([("copy", 2), "a"]), ("segment", SEGMENT)])
    context = (before, [*generate_gap(), other])
    if kind == "unless":
        return Line(line.target, line.result, line.where, [context])
    return Line([("matrix", {})], [rng.choice(language.phonemes)], [context])

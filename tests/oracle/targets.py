"""Targets with optional elements, whole syllables, or syllable edges. `match` has the indices of each element."""

from tests.oracle.patterns import walk_elements
from tests.oracle.prosody import DEFAULT_PROSODY, merge_values
from tests.oracle.syllables import Segment, get_position, get_syllable, get_syllable_prosody


def unwrap_optional(element):
    return element[1][0] if element[0] == "optional" and len(element[1]) == 1 else element


def has_syllable_target(line):
    return any(element[0] == "syllable" for element in walk_elements(line.target))


def get_source_number(element, number):
    """Return the index of the target's element that the result's `element`, at index `number`, copies; or None."""
    if element[0] in ("copy", "changed copy"):
        return element[-1] - 1
    return number if element[0] == "matrix" else None


def rank_match(line, match):
    """Return the precedence among equally long matches, lowest first: earlier optional elements are present."""
    return [-len(indices) for element, indices in zip(line.target, match, strict=True) if element[0] == "optional"]


def find_removed_breaks(line, text, match, boundaries):
    """Return the written breaks at each `.` of the target that the result does not copy."""
    copied = [get_source_number(element, number) for number, element in enumerate(line.result)]
    breaks = []
    for number, element in enumerate(line.target):
        if element != "." or number in copied or len(line.target) == 1:
            continue
        before = [i for indices in match[:number] for i in indices]
        after = [i for indices in match[number:] for i in indices]
        start = end = before[-1] + 1 if before else after[0]
        while text[start - 1] in boundaries:
            start -= 1
        while text[end] in boundaries:
            end += 1
        breaks += [symbol for symbol in text[start:end] if symbol == "."]
    return breaks


def list_syllables(text, indices):
    return list(dict.fromkeys(filter(None, (get_syllable(text[i]) for i in indices))))


def rewrite_syllables(line, matcher, text, match):
    """Return the matched range without the deleted syllables, and with the new stress and tone of the others."""
    indices = [i for element_indices in match for i in element_indices]
    syllables = list_syllables(text, indices)
    changes = {}
    for number, element in enumerate(line.result):
        if (source := get_source_number(element, number)) is not None:
            features = {} if element[0] == "copy" else element[1]
            for syllable in list_syllables(text, match[source]):
                changes[syllable] = {axis: matcher.resolve_value(value) for axis, value in features.items()}
    kept = list(changes)
    values = {syllable: get_syllable_prosody(syllable, text) for syllable in syllables}
    for recipient in kept:
        merged = {}
        for number, syllable in enumerate(syllables):
            if recipient is (syllable if syllable in kept else kept[min(number, len(kept) - 1)]):
                merged = merge_values(merged, values[syllable], syllable.tones, prefer_right=syllable is recipient)
        inherited = {axis: value for axis, value in merged.items() if value != values[recipient].get(axis)}
        changes[recipient] = inherited | changes[recipient]
    output = []
    for symbol in text[indices[0] : indices[-1] + 1]:
        syllable = get_syllable(symbol)
        if not syllable:
            output.append(symbol)
        elif syllable in kept:
            prosody = {axis: value for axis, value in symbol.prosody.items() if axis not in changes[syllable]}
            if symbol.position.is_head:
                prosody |= {axis: value for axis, value in changes[syllable].items() if value != DEFAULT_PROSODY[axis]}
            output.append(Segment(symbol, prosody, get_position(symbol)))
    return output

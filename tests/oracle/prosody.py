"""Reference association of stress and tone. A phoneme's values are a dict without the default ones."""

from functools import reduce

DEFAULT_PROSODY = {"stress": "unstressed", "tone": "toneless"}
STRESS_LEVELS = ["unstressed", "secondary", "primary"]


def merge_values(left, right, tones, *, prefer_right=False):
    """Return the stronger stress, and the one of `tones` that is the sequence of both tones or else the preferred."""
    merged = left | right if prefer_right else right | left
    if "stress" in left and "stress" in right:
        merged["stress"] = max(left["stress"], right["stress"], key=STRESS_LEVELS.index)
    if "tone" in left and "tone" in right:
        levels = left["tone"] + right["tone"]
        sequence = "".join(level for index, level in enumerate(levels) if levels[index - 1 : index] != level)
        if sequence in tones:
            merged["tone"] = sequence
    return merged


def merge_all(values, tones):
    return reduce(lambda left, right: merge_values(left, right, tones), values, {})


def merge_into_hosts(phonemes, values, hosts, tones):
    """Return the values of each of `hosts`, after each other phoneme has joined the preceding one or else the first."""
    groups = [[]]
    for phoneme, phoneme_values in zip(phonemes, values, strict=True):
        if any(phoneme is host for host in hosts[1:]):
            groups.append([])
        groups[-1].append(phoneme_values)
    return [merge_all(group, tones) for group in groups]


def group_syllables(text):
    """Return the phonemes of each syllable of a syllabified `text`."""
    syllables = {}
    for symbol in text:
        if (position := getattr(symbol, "position", None)) and position.syllable:
            syllables.setdefault(position.syllable, []).append(symbol)
    return list(syllables.values())


def list_nucleus(phonemes):
    return [phoneme for phoneme in phonemes if phoneme.position.role == "nucleus"]


def list_current_values(phonemes, accents):
    """Return the values of a syllable's `phonemes`, without those that an assignment in its nucleus has replaced."""
    assignments = [pair for phoneme in list_nucleus(phonemes) for pair in phoneme.assigned.items()]
    assigned_axes = {axis for axis, _ in assignments}
    assigns_letter = any(axis == "tone" and value not in [*accents, "toneless"] for axis, value in assignments)

    def is_replaced(phoneme, axis, value):
        if phoneme.position.role != "nucleus" or axis in phoneme.assigned:
            return False
        return assigns_letter if value in accents else axis in assigned_axes

    return [
        {axis: value for axis, value in phoneme.prosody.items() if not is_replaced(phoneme, axis, value)}
        for phoneme in phonemes
    ]


def inherit_values(text, output, tones):
    """Recompute the values of each phoneme of a rule's `output` that has `sources` in its input `text`."""
    order = {id(symbol): index for index, symbol in enumerate(text)}
    heirs = [symbol for symbol in output if getattr(symbol, "sources", None) is not None]
    inherited = {id(source) for heir in heirs for source in heir.sources}
    values = {id(symbol): getattr(symbol, "prosody", {}) for symbol in text}
    # The values of a deleted phoneme stay in its nucleus.
    for phonemes in group_syllables(text):
        hosts = [phoneme for phoneme in list_nucleus(phonemes) if id(phoneme) in inherited]
        merged = merge_into_hosts(phonemes, [phoneme.prosody for phoneme in phonemes], hosts, tones)
        values |= dict(zip(map(id, hosts), merged, strict=False))
    first_sources = [id(heir.sources[0]) for heir in heirs if heir.sources]
    stressed_sources = set()
    for heir in heirs:
        prosody = {}
        for source in sorted(heir.sources, key=lambda source: order[id(source)]):
            prosody = merge_values(prosody, values[id(source)], tones, prefer_right=source is heir.sources[0])
        prosody = {axis: value for axis, value in prosody.items() if axis not in heir.assigned}
        if "stress" in prosody:  # Only the first copy of a phoneme inherits its stress.
            if id(heir.sources[0]) in stressed_sources:
                del prosody["stress"]
            stressed_sources.add(id(heir.sources[0]))
        heir.prosody = prosody | {
            axis: value for axis, value in heir.assigned.items() if value != DEFAULT_PROSODY[axis]
        }
        if not heir.sources or first_sources.count(id(heir.sources[0])) > 1:  # It adds a value, and replaces none.
            heir.assigned = {}


def move_values_to_nuclei(text, tones, accents):
    """Put each syllable's stress and tone letter on its head, and each of its `accents` on one vowel."""
    for phonemes in group_syllables(text):
        values = list_current_values(phonemes, accents)
        total = merge_all(values, tones)
        nucleus = list_nucleus(phonemes)
        for phoneme in phonemes:
            phoneme.prosody = dict(total) if phoneme is nucleus[0] else {}
        if total.get("tone") in accents:
            for vowel, merged in zip(nucleus, merge_into_hosts(phonemes, values, nucleus, tones), strict=True):
                vowel.prosody.pop("tone", None)
                vowel.prosody |= {"tone": merged["tone"]} if merged.get("tone") in accents else {}
    for symbol in text:
        if hasattr(symbol, "assigned"):
            symbol.assigned = {}

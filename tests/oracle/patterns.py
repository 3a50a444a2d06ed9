"""A backtracking matcher for targets and contexts.

`step` is the direction of reading, 1 or -1, and `skipped` the symbols that may be passed over. A match ends at the
index of the next unread symbol, or at None after a pause, beyond which nothing matches.
"""

from tests.oracle.prosody import DEFAULT_PROSODY
from tests.oracle.syllables import WORD_EDGES, get_syllable, get_syllable_prosody, get_visible_prosody

FEATURE_NODES = {"body": ("voice", "high")}


def walk_elements(elements):
    for element in elements:
        yield element
        if element[0] in ("set", "class", "optional", "sequence"):
            yield from walk_elements(element[-1])
        elif element[0] in ("not", "star", "intersection"):
            yield from walk_elements([element[-1]])


def get_features(element):
    return element[1] if element[0] in ("matrix", "intersection", "syllable", "changed copy", "segment") else {}


def list_context_elements(contexts):
    return [element for left, right in contexts for element in left + right]


def is_in_range(text, index):
    return index is not None and 0 <= index < len(text)


def skip_symbols(text, index, step, skipped):
    """Return the first index from `index` on whose symbol is not in `skipped`."""
    while is_in_range(text, index) and text[index] in skipped:
        index += step
    return index


class Matcher:
    """Matches the patterns of one line. In the spelling, symbols are letters and have no features."""

    def __init__(self, interpreter, line, is_spelling, tier=None):
        self.interpreter = interpreter
        self.tier = tier
        self.line = line
        self.is_spelling = is_spelling
        self.boundaries = [] if is_spelling else interpreter.boundaries
        self.variables = {}
        self.copies = []
        self.named_marks = []
        # For each `step`, the text in which a syllable's stress and tone are looked up.
        self.prosody_texts = {}

    def is_off_tier(self, symbol, step):
        if self.tier is None or symbol not in self.interpreter.features:
            return False
        matcher = Matcher(self.interpreter, self.line, is_spelling=False)
        matcher.prosody_texts = self.prosody_texts
        return not matcher.match_element(self.tier, [symbol], 0, step, ())

    def skip_off_tier(self, text, index, step, skipped):
        """Like `skip_symbols`, but the phonemes outside the tier are skipped too."""
        while is_in_range(text, index) and (text[index] in skipped or self.is_off_tier(text[index], step)):
            index += step
        return index

    def resolve_value(self, value):
        if isinstance(value, str):
            return value
        name, is_negated = value
        return {"+": "-", "-": "+"}[self.variables[name]] if is_negated else self.variables[name]

    def has_features(self, symbol, features, step, *, of_syllable=False):
        if not self.is_spelling and symbol not in self.interpreter.features:
            return False
        if "segment" in features:
            name, is_negated = features["segment"]
            if (symbol == self.variables[name]) == is_negated:
                return False
            features = {axis: value for axis, value in features.items() if axis != "segment"}
        actual = {} if self.is_spelling else dict(self.interpreter.features[symbol])
        actual |= {node: tuple(actual.get(axis) for axis in axes) for node, axes in FEATURE_NODES.items()}
        if syllable := get_syllable(symbol):
            text = self.prosody_texts[step]
            prosody = get_syllable_prosody(syllable, text) if of_syllable else get_visible_prosody(symbol, text)
            actual |= DEFAULT_PROSODY | prosody
            actual |= {"role": symbol.position.role, "weight": symbol.position.weight}
        return all(self.has_value(actual.get(axis), self.resolve_value(value)) for axis, value in features.items())

    def has_value(self, actual, expected):
        if expected[0] == "!":
            return not self.has_value(actual, expected[1:])
        return actual in ("primary", "secondary") if expected == "stressed" else actual == expected

    def match_element(self, element, text, index, step, skipped):
        """Return the end of every match of `element` that starts at `index`."""
        match element:
            case ("set" | "class", *_, members):
                return {end for member in members for end in self.match_element(member, text, index, step, skipped)}
            case ("sequence", elements):
                return self.match_sequence(elements, text, index, step, skipped)
            case ("optional", elements):
                return {index} | self.match_sequence(elements, text, index, step, skipped)
            case ("star", body):
                return self.match_star(body, text, index, step, skipped)
        start = self.skip_off_tier(text, index, step, skipped)
        if element == "." and not self.is_spelling:  # On a tier, the edge may lie anywhere among the skipped phonemes.
            gap = range(index, start + step, step) if self.tier and index is not None else [index]
            return {i for i in gap if self.is_syllable_edge(text, i, step)}
        if element in self.boundaries:
            indices = range(index, start + step, step) if index is not None else ()
            return {i + step for i in indices if is_in_range(text, i) and text[i] == element}
        if not is_in_range(text, start):
            return set()
        if text[start] == "##" and element in WORD_EDGES:
            return {None}
        if text[start] in WORD_EDGES or element in WORD_EDGES:
            return {start + step} if text[start] == element else set()
        return self.match_within_word(element, text, start, step, skipped)

    def match_within_word(self, element, text, index, step, skipped):
        """Like `match_element`, where `text[index]` is neither skipped nor a word edge."""
        symbol = text[index]
        match element:
            case ("syllable", features):
                return self.match_syllable(features, text, index, step)
            case ("copy", number):
                return self.match_sequence(list(map(str, self.copies[number - 1])), text, index, step, skipped)
            case ("not", operand):
                is_match = self.has_features(symbol, {}, step)
                is_match = is_match and index + step not in self.match_element(operand, text, index, step, ())
            case ("matrix", features):
                is_match = self.has_features(symbol, features, step)
            case ("intersection", features, operand):
                is_match = self.has_features(symbol, features, step)
                is_match = is_match and self.match_element(operand, text, index, step, ())
            case _ if self.is_spelling:
                letters = text[index::step][: len(element)]
                pairs = zip(element[::step], letters, strict=False)
                is_match = all(expected in (actual, actual.lower()) for expected, actual in pairs)
                return {index + step * len(element)} if is_match and len(letters) == len(element) else set()
            case _:
                is_match = symbol == element
        return {index + step} if is_match else set()

    def match_star(self, body, text, index, step, skipped):
        if body == ("matrix", {}):  # `[]*` also matches the marks that the line names.
            body = ("set", [body, *self.named_marks])
        ends = {index}
        while (
            new_ends := {end for start in ends for end in self.match_element(body, text, start, step, skipped)} - ends
        ):
            ends |= new_ends
        return ends

    def is_syllable_edge(self, text, index, step):
        index = skip_symbols(text, index, step, self.boundaries + self.interpreter.marks)
        if not is_in_range(text, index) or text[index] in WORD_EDGES:
            return True
        return text[index].position.is_initial if step == 1 else text[index].position.is_final

    def match_syllable(self, features, text, index, step):
        syllable = get_syllable(text[index])
        if not (
            syllable
            and self.is_syllable_edge(text, index, step)
            and self.has_features(text[index], features, step, of_syllable=True)
        ):
            return set()
        indices = [i for i, symbol in enumerate(text) if get_syllable(symbol) is syllable]
        end = indices[::step][-1] + step
        return {end} if self.is_syllable_edge(text, end, step) else set()

    def match_sequence(self, elements, text, index, step, skipped):
        ends = {index}
        for element in elements[::step]:
            ends = {end for start in ends for end in self.match_element(element, text, start, step, skipped)}
        return ends

    def matches_any_context(self, contexts, before, after, insertion_step=0):
        """`before` and `after` surround the target. For an insertion, `insertion_step` is the rule's direction."""
        marks = self.interpreter.marks
        for left, right in contexts:
            named = list(walk_elements(self.line.target + self.line.result + left + right))
            self.named_marks = [mark for mark in marks if mark in named]
            skipped_marks = [] if self.is_spelling else [mark for mark in marks if mark not in named]
            skipped = skipped_marks + self.boundaries
            # Of the gaps around skipped symbols, an insertion applies in only one.
            if insertion_step and (after[0] if insertion_step == 1 else before[-1]) in skipped_marks:
                continue
            if insertion_step and after[0] in self.boundaries and not self.starts_with_boundary(right, after, skipped):
                continue
            matches_left = self.match_sequence(left, before, len(before) - 1, -1, skipped)
            if matches_left and self.match_sequence(right, after, 0, 1, skipped):
                return True
        return False

    def starts_with_boundary(self, right, after, skipped):
        """Return whether `right` names the boundary that `after` starts with. The generator never nests one."""
        return right[:1] == after[:1] != ["."] and self.match_sequence(right[1:], after, 1, 1, skipped)

    def match_target(self, elements, text, index, prefix=()):
        """Yield every match of a target from `index`, as the indices of the symbols that each element consumes."""
        if not elements:
            yield list(prefix)
            return
        self.copies = [[text[i] for i in indices] for indices in prefix]
        element = elements[0]
        if element[0] == "optional":
            yield from self.match_target(elements[1:], text, index, (*prefix, []))
            self.copies = [[text[i] for i in indices] for indices in prefix]
            element = ("sequence", element[1])
        other_boundaries = [boundary for boundary in self.boundaries if boundary != element]
        start = self.skip_off_tier(text, index, 1, other_boundaries) if any(prefix) else index
        if self.is_off_tier(text[start], 1):
            return
        if element == "." and len(self.line.target) > 1:  # As the whole target, `.` is a written break.
            start = index
            ends = {index} if self.is_syllable_edge(text, index, 1) else ()
        elif element in self.boundaries or text[start] in self.boundaries:
            ends = {start + 1} if text[start] == element else ()
        else:
            ends = self.match_element(element, text, start, 1, self.boundaries)
        for end in sorted(ends):
            indices = [i for i in range(start, end) if text[i] not in self.boundaries or text[i] == element]
            indices = [i for i in indices if not self.is_off_tier(text[i], 1)]
            yield from self.match_target(elements[1:], text, end, (*prefix, indices))

"""Applies a spelling and rules to a line of text, by trying every rewrite line at every index."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import product

from tests.oracle.dependencies import find_free_axes, select_candidate
from tests.oracle.patterns import FEATURE_NODES, Matcher, get_features, list_context_elements, walk_elements
from tests.oracle.prosody import DEFAULT_PROSODY, inherit_values, move_values_to_nuclei
from tests.oracle.syllables import (
    WORD_EDGES,
    InterpreterError,
    Segment,
    Syllabifier,
    get_position,
    get_prosody,
    split_words,
)
from tests.oracle.targets import (
    find_removed_breaks,
    has_syllable_target,
    rank_match,
    rewrite_syllables,
    unwrap_optional,
)


@dataclass
class Line:
    target: list
    result: list
    where: list = field(default_factory=list)
    unless: list = field(default_factory=list)


@dataclass
class Rule:
    lines: list
    direction: str = ""
    lenient: bool = False
    optional: bool = False
    tier: object = None


def merge_word_edges(symbols):
    """Replace each run of word edges by the strongest of them."""
    output = []
    for symbol in symbols:
        if output and output[-1] in WORD_EDGES and symbol in WORD_EDGES:
            output[-1] = max(output[-1], symbol)
        else:
            output.append(symbol)
    return output


@dataclass
class Interpreter:
    """`boundaries` includes the syllable break. `choices` specifies whether each successive optional match applies."""

    axes: dict
    features: dict
    marks: list
    boundaries: list = field(default_factory=list)
    syllabifier: Syllabifier | None = None
    choices: list = field(default_factory=list)
    choice_count: int = 0
    removed_breaks: list = field(default_factory=list)
    dependencies: list = field(default_factory=list)

    def list_assignments(self, elements, bound_variables=()):
        """Return every assignment of values to the variables of `elements` that are not bound yet."""
        node_domains = {
            node: {tuple(bundle[axis] for axis in axes) for bundle in self.features.values()}
            for node, axes in FEATURE_NODES.items()
        }
        domains = {
            value[0]: (self.axes | node_domains | {"segment": self.features})[axis]
            for element in walk_elements(elements)
            for axis, value in get_features(element).items()
            if isinstance(value, tuple) and value[0] not in bound_variables
        }
        return [dict(zip(domains, values, strict=True)) for values in product(*domains.values())]

    # Results. `match` has, for each element of the target, the indices of the symbols that it consumes.

    def change_features(self, symbol, change):
        """Return the phoneme that `change` makes of `symbol`, or None if there is none."""
        explicit_axes = set(change)
        for node in FEATURE_NODES.keys() & change.keys():
            change = dict(zip(FEATURE_NODES[node], change[node], strict=True)) | change
        segmental = {axis: value for axis, value in change.items() if axis not in [*DEFAULT_PROSODY, *FEATURE_NODES]}
        expected = self.features.get(symbol, {}) | segmental
        free_axes = find_free_axes(self.dependencies, self.features.get(symbol, {}), segmental, explicit_axes)
        name = select_candidate(self.features, expected, free_axes) if symbol in self.features else None
        if not name:
            return None
        segment = Segment(name, get_prosody(symbol))
        segment.sources = [symbol] if isinstance(symbol, Segment) else []
        return segment

    def transfer_prosody(self, text, replaced_indices, source_indices, segments):
        """Move the stress and tone at `source_indices` onto `segments`, which replace `replaced_indices`."""
        phonemes = [segment for segment in segments if segment in self.features]
        if not self.syllabifier or not phonemes:
            return
        new_vowels = [segment for segment in phonemes if self.syllabifier.is_vowel(segment)]
        old_vowel_indices = [i for i in replaced_indices if self.syllabifier.is_vowel(text[i])]
        destinations = dict(zip(old_vowel_indices, new_vowels, strict=False))
        for i in source_indices:
            destination = destinations.get(i, new_vowels[-1] if new_vowels else phonemes[0])
            destination.prosody = get_prosody(text[i]) | destination.prosody
            destination.sources = [*(destination.sources or []), *[text[i]] * (text[i] in self.features)]

    def select_member(self, result_set, target_set, matcher, text, indices):
        """Return the member of `result_set` that is paired with the match at `indices`, or [None] if several are."""
        member, *others = (
            new
            for old, new in zip(target_set[-1], result_set[-1], strict=True)
            if indices[-1] + 1 in matcher.match_element(old, text, indices[0], 1, matcher.boundaries)
        )
        if any(other != member for other in others):
            return [None]
        return [Segment(name) for name in (member[1] if member[0] == "sequence" else [member]) if name != "∅"]

    def compute_result(self, line, matcher, text, match):
        """Return the segments to write at each index of the target (0 for an insertion), or None if one is invalid."""
        target = list(map(unwrap_optional, line.target))
        set_numbers = [i for i, element in enumerate(target) if element[0] in ("set", "class")]
        target_indices = [i for indices in match for i in indices]
        uncopied_indices = target_indices
        outputs = []
        prosody_updates = []
        for number, element in enumerate(line.result):
            source = element[-1] - 1 if element[0] in ("copy", "changed copy") else number
            if element[0] in ("set", "class"):
                source = set_numbers.pop(0)
            if element[0] in ("set", "class", "matrix", "changed copy") and not match[source]:
                continue
            if element[0] in ("set", "class"):
                segments = self.select_member(element, target[source], matcher, text, match[source])
                self.transfer_prosody(text, match[source], match[source], segments)
            elif element[0] == "copy":
                segments = [Segment(text[i], get_prosody(text[i])) for i in match[source]]
                for segment, i in zip(segments, match[source], strict=True):
                    segment.sources = [text[i]]
            elif element[0] in ("matrix", "changed copy", "segment"):
                change = {axis: matcher.resolve_value(value) for axis, value in element[1].items()}
                base = change.pop("segment") if element[0] == "segment" else text[match[source][0]]
                segments = [self.change_features(base, change)]
                prosody_updates += [(segments[0], axis, change[axis]) for axis in DEFAULT_PROSODY if axis in change]
            else:
                segments = [] if element == "∅" else [Segment(element)]
            if None in segments:
                return None
            has_source = isinstance(element, tuple) and element[0] != "segment"
            if has_source and any(segment in self.features for segment in segments):
                uncopied_indices = [i for i in uncopied_indices if i not in match[source]]
            # The k-th symbol of an element replaces the k-th symbol of the target's element, or else its last.
            remaining = [i for indices in match[number:] for i in indices]
            slots = remaining[: max(1, len(match[number]))] if remaining else target_indices[-1:] or [0]
            outputs += [(segment, slots[min(k, len(slots) - 1)]) for k, segment in enumerate(segments)]
        self.transfer_prosody(text, target_indices, uncopied_indices, [segment for segment, _ in outputs])
        for segment, axis, value in prosody_updates:
            set_prosody(segment, axis, value)
        return {i: [segment for segment, slot in outputs if slot == i] for i in target_indices or [0]}

    def compute_replacement(self, line, matcher, text, match):
        """Return what replaces the matched range, including the boundaries that it skips, or None if it is invalid."""
        if has_syllable_target(line):
            return rewrite_syllables(line, matcher, text, match)
        result = self.compute_result(line, matcher, text, match)
        if result is None:
            return None
        output = [segment for i in range(min(result), max(result) + 1) for segment in result.get(i, [text[i]])]
        # The output of a directed rule keeps the syllable positions of its input.
        old_phonemes = [text[i] for indices in match for i in indices if text[i] in self.features]
        new_phonemes = [segment for segments in result.values() for segment in segments if segment in self.features]
        for new, old in zip(new_phonemes, old_phonemes, strict=False):
            new.position = get_position(old)
        return output

    # Rule application. `get_context(start, end)` returns the symbols before and after a target, as contexts see them.

    def iterate_applications(self, matcher, text, index, step, get_context):
        """Yield the length, indices and replacement of each match of the line at `index`, in direction `step`."""
        line = matcher.line
        starts = range(index) if step == -1 and line.target else [index]
        assignments = self.list_assignments(line.target + list_context_elements(line.where))
        for variables, start in product(assignments, starts):
            matcher.variables = variables
            matcher.prosody_texts = {1: text, -1: text}
            for match in list(matcher.match_target(line.target, text, start)):
                end = max((i + 1 for indices in match for i in indices), default=start)
                if step == -1 and end != index:
                    continue
                matcher.copies = [[text[i] for i in indices] for indices in match]
                matcher.variables = variables
                replacement = self.compute_replacement(line, matcher, text, match)
                before, after = get_context(start, end)
                matcher.prosody_texts = {step: text, -step: before + text[start:end] + after}
                if not matcher.matches_any_context(line.where or [([], [])], before, after, 0 if line.target else step):
                    continue
                for free_variables in self.list_assignments(list_context_elements(line.unless), variables):
                    matcher.variables = variables | free_variables
                    if matcher.matches_any_context(line.unless, before, after):
                        break
                else:
                    yield end - start, match, replacement

    def select_application(self, rule, text, index, get_context, *, is_insertion, is_spelling=False):
        """Return the length and the replacement of the longest match, and then the first line, or None."""
        step = -1 if rule.direction == "leftward" else 1
        candidates = [
            ((-length, line_index, rank_match(line, match)), match, replacement)
            for line_index, line in enumerate(rule.lines)
            if is_insertion == (not line.target)
            for length, match, replacement in self.iterate_applications(
                Matcher(self, line, is_spelling, rule.tier), text, index, step, get_context
            )
            if replacement is not None or not rule.lenient
        ]
        if not candidates:
            return None
        best_rank, match, _ = min(candidates, key=lambda candidate: candidate[0])
        replacements = [replacement for rank, _, replacement in candidates if rank == best_rank]
        if None in replacements or any(zip_prosody(other) != zip_prosody(replacements[0]) for other in replacements):
            raise InterpreterError
        if rule.optional and not self.take_choice():
            return None
        self.removed_breaks += find_removed_breaks(rule.lines[best_rank[1]], text, match, self.boundaries)
        return -best_rank[0], replacements[0]

    def take_choice(self):
        """Return the next of `choices`, or True if they are exhausted."""
        self.choice_count += 1
        return self.choices[self.choice_count - 1] if self.choice_count <= len(self.choices) else True

    def apply_rule(self, rule, text, is_spelling=False):
        """Return the rewritten text. The spelling writes None for a letter that no line matches."""
        if self.syllabifier and not is_spelling:
            # Each break becomes a distinct object, so that `removed_breaks` can identify it.
            text = [Segment(symbol) if symbol == "." else symbol for symbol in self.syllabifier.syllabify_text(text)]
        self.removed_breaks = []
        if rule.direction == "leftward":
            output = self.apply_leftward(rule, text)
        else:
            output = self.apply_rightward(rule, text, is_spelling)
        output = [symbol for symbol in output if not any(symbol is removed for removed in self.removed_breaks)]
        if is_spelling:
            return output
        if self.syllabifier:
            inherit_values(text, output, self.syllabifier.tones)
            output = self.syllabifier.syllabify_text(output)
            move_values_to_nuclei(output, self.syllabifier.tones, self.syllabifier.accents)
        return merge_word_edges(output)

    def apply_rightward(self, rule, text, is_spelling):
        output = ["##"]
        index = 1

        def get_context(start, end):
            return merge_word_edges(output) if rule.direction else text[:start], text[end:]

        while index < len(text):
            arguments = (rule, text, index, get_context)
            is_in_word = not (text[index] in WORD_EDGES and get_context(index, index)[0][-1] in WORD_EDGES)
            if is_in_word and (
                insertion := self.select_application(*arguments, is_insertion=True, is_spelling=is_spelling)
            ):
                output += insertion[1]
            default = [None] if is_spelling and text[index] not in WORD_EDGES else [text[index]]
            rewrite = self.select_application(*arguments, is_insertion=False, is_spelling=is_spelling)
            length, replacement = rewrite or (1, default)
            output += replacement
            index += length
        return output

    def apply_leftward(self, rule, text):
        output = ["##"]
        index = len(text) - 1

        def get_context(start, end):
            return text[:start], merge_word_edges(output)

        while index > 0:
            is_in_word = not (text[index - 1] in WORD_EDGES and output[0] in WORD_EDGES)
            if is_in_word and (insertion := self.select_application(rule, text, index, get_context, is_insertion=True)):
                output[:0] = insertion[1]
            rewrite = self.select_application(rule, text, index, get_context, is_insertion=False)
            length, replacement = rewrite or (1, [text[index - 1]])
            output[:0] = replacement
            index -= length
        return output

    def derive_line(self, spelling, exceptions, rules, line):
        """Return the text after all rules. `line` has precomposable letters, spaces, hyphens, commas and periods."""
        line = re.sub(r"(?<=\w)-(?=\w)", " ", unicodedata.normalize("NFC", line))
        letters = merge_word_edges(["##", *map(tokenize_character, line), "##"])
        spelled = self.apply_rule(spelling, letters, is_spelling=True)
        text = []
        for (word, _), (phonemes, edge) in zip(split_words(letters), split_words(spelled), strict=True):
            text += [*exceptions.get("".join(word), exceptions.get("".join(word).lower(), phonemes)), edge]
        if None in text:
            raise InterpreterError
        text = merge_word_edges(self.syllabifier.read_marks(text) if self.syllabifier else text)
        for rule in rules:
            text = self.apply_rule(rule, text)
        return text

    def transcribe_line(self, *arguments, show_breaks=False):
        """Return the printed form of `derive_line(*arguments)`."""
        text = self.derive_line(*arguments)
        if self.syllabifier:
            text = self.syllabifier.write_marks(text, show_breaks=show_breaks)
        return tuple(
            merge_word_edges(symbol for symbol in text if symbol == "." or symbol not in self.boundaries)[1:-1]
        )

    def list_variants(self, *arguments, max_derivations):
        """Return the distinct results of the optional rules in order, or None if there are too many derivations."""
        outcomes = []
        stack = [[]]
        while stack:
            self.choices = stack.pop()
            self.choice_count = 0
            # The fewest skips come first, and among those the latest.
            skip_indices = [-index for index, applies in enumerate(self.choices) if not applies]
            outcomes.append((len(skip_indices), skip_indices, self.transcribe_line(*arguments)))
            stack += [[*self.choices, *[True] * count, False] for count in range(self.choice_count - len(self.choices))]
            if len(outcomes) + len(stack) > max_derivations:
                return None
        return list(dict.fromkeys(outcome for _, _, outcome in sorted(outcomes)))


def tokenize_character(character):
    if character.isalpha():
        return character
    return "#" if character == " " else "##"


def set_prosody(segment, axis, value):
    segment.sources = segment.sources or []
    segment.assigned[axis] = value
    segment.prosody[axis] = value
    if value == DEFAULT_PROSODY[axis]:
        del segment.prosody[axis]


def zip_prosody(segments):
    """Pair each segment with its prosody, which `==` on segments ignores."""
    return [(segment, get_prosody(segment)) for segment in segments]

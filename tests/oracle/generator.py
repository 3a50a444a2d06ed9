"""Generates seeded random languages, which the oracle interprets and featc compiles."""

import random
import unicodedata
from itertools import product

from tests.oracle.dependencies import format_dependencies, generate_dependencies
from tests.oracle.interpreter import Interpreter, Line, Rule, merge_word_edges
from tests.oracle.patterns import get_features, list_context_elements, walk_elements
from tests.oracle.printer import format_element, format_line, is_single_symbol
from tests.oracle.prosody import DEFAULT_PROSODY
from tests.oracle.syllables import Syllabifier, get_position, get_visible_prosody
from tests.oracle.target_generator import generate_edge_line, generate_optional_line, generate_syllables_line
from tests.oracle.targets import unwrap_optional
from tests.oracle.tier_generator import generate_segment_line, generate_tier, generate_tier_line

AXES = {"voice": ["+", "-"], "high": ["+", "-"], "place": ["lip", "tip", "back"]}
TONES = ["˥", "˩"]
CONTOUR = "˥˩"
# The tones of a language, each with its combining mark if it is written as one.
TONE_SYSTEMS = [
    {"˥": "", "˩": ""},
    {"˥": "", "˩": "", CONTOUR: ""},
    {"˥": "\u0301", "˩": "\u0300"},
    {"˥": "\u0301", "˩": "\u0300", CONTOUR: "\u0302"},
    {"˥": "\u0301", "˩": ""},
]
PROSODIC_AXES = {
    "role": ["onset", "nucleus", "coda"],
    "weight": ["light", "heavy"],
    "stress": ["unstressed", "secondary", "primary"],
    "tone": ["toneless", *TONES],
}
ALL_AXES = AXES | PROSODIC_AXES
LETTERS = "abcé"


class RandomLanguage:
    """The language for one seed. It has syllables if the seed is odd."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        bundles = rng.sample(list(product(*AXES.values())), rng.choice([4, 6, 12]))
        self.features = {
            name: dict(zip(AXES, values, strict=True)) for name, values in zip("paiktbdɡuoey", bundles, strict=False)
        }
        self.phonemes = list(self.features)
        self.dependencies = generate_dependencies(random.Random(f"dependencies {seed}"), AXES)
        self.boundaries = ["+", "~"][: rng.randint(0, 2)]
        self.syllabifier = self.generate_syllabifier() if seed % 2 else None
        self.marks = [] if self.syllabifier else ["ˈ", "^"][: rng.randint(0, 2)]
        self.classes = {}
        # Constraints on the pattern and the rule that are being generated.
        self.allows_prosody = False
        self.keeps_length = False
        self.rule_prosodic_axes = []
        fallback_lines = [Line([letter], self.generate_pronunciation()) for letter in LETTERS]
        line_count = rng.randint(0, 1 if self.syllabifier else 4)
        self.spelling = Rule([self.generate_line(is_spelling=True) for _ in range(line_count)] + fallback_lines)
        if rng.random() < 0.1:  # Leave a letter uncovered in some contexts.
            fallback_lines[0].where = [([], [rng.choice(LETTERS)])]
        self.exceptions = {
            word: self.generate_pronunciation()[: rng.randint(0, 3)] for word in rng.sample(["a", "ab", "Ab", "cé"], 2)
        }
        self.rules = [self.generate_rule() for _ in range(rng.randint(1, 2))]

    # Generation

    def generate_syllabifier(self):
        consonants = [phoneme for phoneme in self.phonemes[:5] if phoneme not in "ai"]

        def sample_half(*sequences):
            return [list(sequence) for sequence in sequences if self.rng.random() < 0.5]

        tones = self.rng.choice(TONE_SYSTEMS)
        return Syllabifier(
            self.phonemes,
            onsets=[["p"], *sample_half(*consonants[1:], "pk", "kp", "pkp", "pi")],
            nuclei=[["a"], *sample_half("i", "ai", "ia", "aa", "aip")],
            heavy=sample_half("i", "ak", "ai", "apk"),
            breaks=[".", *self.boundaries[: self.rng.randint(0, 1)]],
            tones=list(tones),
            accents={tone: accent for tone, accent in tones.items() if accent},
        )

    def generate_pronunciation(self):
        rng = self.rng
        symbols = rng.choices(self.phonemes[:5] * 2 + self.marks + self.boundaries, k=rng.choice([1, 1, 1, 2]))
        if not self.syllabifier or rng.random() < 0.3:
            return symbols
        syllables = [["ˈ", "a"], ["ˌ", "k", "a"], ["a", "˥"], ["ˈ", "a", "˩"], ["p", "a", "k", "˥"], ["a"], ["p", "i"]]
        syllables += [["i", "a", "˩"], ["a", "i", "˥"], ["ˈ", "a", "i"], ["a", "˥", "p"]]
        return rng.choice([*syllables, [*symbols, "."]])

    def generate_rule(self):
        rng = self.rng
        direction = rng.choice(["", "leftward", "rightward"])
        line_count = rng.randint(1, 3)
        self.rule_prosodic_axes = rng.sample(list(PROSODIC_AXES), 2)  # A rule that names all four compiles slowly.
        self.keeps_length = bool(direction and self.syllabifier) and rng.random() < 0.6
        tier = generate_tier(self, direction) if rng.random() < 0.2 else None
        if tier:
            lines = [generate_tier_line(self, tier, direction) for _ in range(line_count)]
        elif rng.random() < 0.12:
            lines = [generate_segment_line(self, direction) for _ in range(line_count)]
        elif self.syllabifier and rng.random() < 0.3:
            lines = [self.generate_syllable_line() for _ in range(line_count)]
        else:
            lines = [self.generate_line(is_spelling=False, direction=direction) for _ in range(line_count)]
        return Rule(lines, direction, lenient=rng.random() < 0.7, optional=rng.random() < 0.2, tier=tier)

    def generate_atom(self, is_spelling, *, in_target=False):
        """Return an element without a quantifier."""
        rng = self.rng
        symbols = [*LETTERS, "ab", "ca", "A"] if is_spelling else self.phonemes[:5] + self.marks
        kind = rng.choice(["symbol", "symbol", "set", "class", "matrix", "matrix", "not", "intersection"])
        if kind in ("set", "class"):
            members = rng.sample([symbol for symbol in symbols if symbol != "A"], rng.randint(1, 3))
            if rng.random() < 0.3:
                members.append(("sequence", rng.choices(LETTERS if is_spelling else self.phonemes[:4], k=2)))
            if not in_target and rng.random() < 0.3:
                members.append(rng.choice(["#", "##", ("matrix", {} if is_spelling else {"high": "+"})]))
            if kind == "set":
                return "set", members
            name = f"Class{len(self.classes)}"
            self.classes[name] = members
            return "class", name, members
        if kind == "intersection" and not is_spelling:
            features = self.generate_features(1)
            return kind, features, rng.choice([("set", rng.sample(self.phonemes, 3)), ("not", "a"), "a"])
        if kind == "matrix":
            return kind, {} if is_spelling else self.generate_features(rng.randint(0, 2))
        return ("not", rng.choice(symbols)) if kind == "not" else rng.choice(symbols)

    def generate_value(self, axis):
        """Return a value of `axis`, or a variable."""
        rng = self.rng
        if axis == "body":
            return "δ", False
        if axis in PROSODIC_AXES and rng.random() < 0.2:
            return "!" + rng.choice(PROSODIC_AXES[axis])
        if axis in ("role", "weight") or rng.random() < (0.6 if axis in AXES else 0.8):
            return rng.choice(ALL_AXES[axis] + ["stressed"] * (axis == "stress"))
        if axis in ("voice", "high"):
            return rng.choice(["α", "α", f"={axis}"]), rng.random() < 0.2
        return "γ" if axis == "place" else f"={axis}", False

    def generate_features(self, count, axes=()):
        axes = axes or [*AXES, *AXES, "body", *(self.rule_prosodic_axes * 3 if self.allows_prosody else ())]
        return {axis: self.generate_value(axis) for axis in self.rng.sample(axes, count)}

    def generate_syllable(self):
        axes = [axis for axis in self.rule_prosodic_axes if axis != "role"]
        return "syllable", self.generate_features(self.rng.randint(0, 1), axes)

    def generate_pattern(self, is_spelling, copy_numbers, depth=0):
        """Return one side of a context. It may refer to the target's elements with `copy_numbers`."""
        rng = self.rng
        kinds = ["atom"] * 5 + ["#", "#", "##", "optional", "star", "copy"]
        kinds += ["syllable", "syllable", "syllable", "."] if self.allows_prosody else []
        kinds += self.boundaries if not is_spelling and not depth else []

        def generate_element():
            kind = rng.choice(kinds)
            if kind == "optional" and depth < 2:
                optional = ("optional", self.generate_pattern(is_spelling, copy_numbers, depth + 1) or ["#"])
                return ("star", optional) if rng.random() < 0.2 else optional
            if kind == "star":
                return "star", self.generate_atom(is_spelling)
            if kind == "copy" and copy_numbers:
                return "copy", rng.choice(copy_numbers)
            if kind == "syllable":
                return self.generate_syllable()
            return kind if kind in ("#", "##", ".", *self.boundaries) else self.generate_atom(is_spelling)

        return [generate_element() for _ in range(rng.choice([0, 0, 1, 1, 1, 2, 3]))]

    def generate_contexts(self, is_spelling, copy_numbers, direction=""):
        """Return the contexts after `/`, and those after `unless`."""

        def generate_side(reads_output):
            self.allows_prosody = bool(self.syllabifier) and not is_spelling and (self.keeps_length or not reads_output)
            return self.generate_pattern(is_spelling, copy_numbers)

        def generate_context():
            return generate_side(direction == "rightward"), generate_side(direction == "leftward")

        where = [generate_context() for _ in range(self.rng.choice([0, 1, 1, 2]))]
        unless = [generate_context() for _ in range(self.rng.choice([0, 0, 0, 1]))]
        return where, unless

    def generate_change(self, target, where, axes):
        """Return one feature for a result: a constant on one of `axes`, or a feature that the line matches."""
        binding_elements = target + list_context_elements(where if len(where) == 1 else [])
        matched_features = [
            (axis, value)
            for element in walk_elements(binding_elements)
            for axis, value in get_features(element).items()
            if value[0] != "!"
            if axis in [*axes, "body"] and value != "stressed" and (axis != "body" or "voice" in axes)
        ]
        axis = self.rng.choice(axes)
        return dict([self.rng.choice([*matched_features, (axis, self.rng.choice(ALL_AXES[axis]))])])

    def generate_syllable_line(self):
        if self.rng.random() < 0.6:
            return generate_syllables_line(self)
        target = [self.generate_syllable()]
        where, unless = self.generate_contexts(False, [])
        return Line(target, [("matrix", self.generate_change(target, where, ["stress", "tone"]))], where, unless)

    def generate_line(self, is_spelling, direction=""):
        rng = self.rng
        self.allows_prosody = bool(self.syllabifier) and not is_spelling
        if self.allows_prosody and rng.random() < 0.2:
            return generate_edge_line(self, direction)
        if not is_spelling and not self.keeps_length and rng.random() < 0.15:
            return generate_optional_line(self, direction)
        length = rng.choice([1, 1, 2] if self.keeps_length else [0, 1, 1, 1, 1, 2, 2, 3])
        target = [self.generate_atom(is_spelling, in_target=True) for _ in range(length)]
        if self.keeps_length:
            target = [element if is_single_symbol(element) else "a" for element in target]
        elif length > 1 and not is_spelling and rng.random() < 0.4:
            target[-1] = rng.choice([("copy", 1)] * is_single_symbol(target[0]) + self.boundaries + ["a"])
        copy_numbers = [
            number
            for number, element in enumerate(target, 1)
            if not is_spelling and is_single_symbol(element) and element not in self.boundaries
        ]
        where, unless = self.generate_contexts(is_spelling, copy_numbers, direction)
        return Line(target, self.generate_result(target, where, copy_numbers, is_spelling), where, unless)

    def generate_result(self, target, where, copy_numbers, is_spelling):
        rng = self.rng
        required = [element for element in target if element[0] != "optional"]
        axes = [*AXES, "stress", "tone"] if self.syllabifier else list(AXES)
        symbols = list(self.phonemes)
        if not self.keeps_length:
            symbols += self.marks + self.boundaries
            symbols += ["."] if self.syllabifier else []
            symbols += ["∅"] if target else []
        unpaired_sets = [element for element in map(unwrap_optional, target) if element[0] in ("set", "class")]
        length = len(target) if self.keeps_length else rng.choice([0, 1, 1, 1, 2, 3]) or int(not target)
        result = []
        for number in range(1, length + 1):
            kind = rng.choice(["symbol", "matrix", "matrix", "set", "copy", "changed copy"])
            if kind == "matrix" and number in copy_numbers:
                result.append((kind, self.generate_change(required, where, axes)))
            elif kind == "changed copy" and copy_numbers:
                result.append((kind, self.generate_change(required, where, axes), rng.choice(copy_numbers)))
            elif kind == "set" and unpaired_sets:
                member_count = len(unpaired_sets.pop(0)[-1])
                other_lengths = [] if self.keeps_length or member_count == 1 else ["∅", ("sequence", ["k", "a"])]
                result.append((kind, rng.choices(self.phonemes + other_lengths, k=member_count)))
            elif kind == "copy" and target and not is_spelling:
                result.append((kind, rng.randint(1, len(target))))
            else:
                result.append(rng.choice(symbols))
        return result

    def generate_text(self):
        rng = self.rng
        tokens = rng.choices([*LETTERS * 4, "A", "É", " ", " ", " ", ", ", "-", "."], k=rng.randint(0, 14))
        return unicodedata.normalize(rng.choice(["NFC", "NFD"]), "".join(tokens))

    # Interpretation

    def make_interpreter(self):
        boundaries = [*self.boundaries, "."] if self.syllabifier else self.boundaries
        axes = ALL_AXES | {"tone": ["toneless", *(self.syllabifier.tones if self.syllabifier else ())]}
        return Interpreter(
            axes, self.features, self.marks, boundaries, self.syllabifier, dependencies=self.dependencies
        )

    def transcribe_line(self, line, *, show_breaks=False):
        interpreter = self.make_interpreter()
        return interpreter.transcribe_line(self.spelling, self.exceptions, self.rules, line, show_breaks=show_breaks)

    def list_variants(self, line, max_derivations):
        arguments = (self.spelling, self.exceptions, self.rules, line)
        return self.make_interpreter().list_variants(*arguments, max_derivations=max_derivations)

    def derive_segments(self, line):
        """Return each symbol but the boundaries, with the indices of its stress and tone if it is in a nucleus."""
        interpreter = self.make_interpreter()
        text = interpreter.derive_line(self.spelling, self.exceptions, self.rules, line)
        if self.syllabifier:
            text = self.syllabifier.syllabify_text(text)

        def encode_prosody(symbol):
            position = get_position(symbol)
            prosody = get_visible_prosody(symbol, text) if position and position.role == "nucleus" else {}
            return [interpreter.axes[axis].index(value) for axis, value in (DEFAULT_PROSODY | prosody).items()]

        symbols = merge_word_edges(symbol for symbol in text if symbol not in interpreter.boundaries)[1:-1]
        return [(symbol, *encode_prosody(symbol)) for symbol in symbols]

    def apply_rule_at(self, line_number, symbols, choices=()):
        """Apply the spelling or rule that contains line `line_number` of the source to `symbols`."""
        rule_number = sum(line.startswith("rule ") for line in self.format_source().split("\n")[:line_number])
        interpreter = self.make_interpreter()
        interpreter.choices = choices
        text = merge_word_edges(["##", *symbols, "##"])
        if self.syllabifier and rule_number:
            text = self.syllabifier.read_marks(text)
        return interpreter.apply_rule([self.spelling, *self.rules][rule_number], text, is_spelling=rule_number == 0)

    # Source

    def format_source(self):
        lines = [
            "language generated",
            "system s:",
            "  binary voice high",
            "  onehot place = lip tip back",
            "  node body = voice high",
            *format_dependencies(self.dependencies),
            "  table | voice high place",
        ]
        lines += [f"    {name} | {' '.join(bundle.values())}" for name, bundle in self.features.items()]
        lines += [f"marks {mark}" for mark in self.marks]
        lines += [f"boundaries {boundary}" for boundary in self.boundaries]
        if block := self.syllabifier:
            lines += ["syllables:", "  stress", f"  tones {' '.join(block.tones)}"]
            lines += [f"  break {boundary}" for boundary in block.breaks[1:]]
            for key, sequences in (("onset", block.onsets), ("nucleus", block.nuclei), ("heavy", block.heavy)):
                if members := [("sequence", sequence) for sequence in sequences]:
                    lines.append(f"  {key} {format_element(('set', members) if len(members) > 1 else members)}")
        lines += [f"class {name} = {format_element(('set', members))}" for name, members in self.classes.items()]
        lines += ["spelling:", *map(format_line, self.spelling.lines), "exceptions:"]
        lines += [f"  {word} -> {' '.join(phonemes) or '∅'}" for word, phonemes in self.exceptions.items()]
        for index, rule in enumerate(self.rules):
            options = f"{rule.direction} {'lenient' * rule.lenient} {'optional' * rule.optional}"
            options += f" on {format_element(rule.tier)}" if rule.tier else ""
            lines += [f"rule r{index} {options}:", *map(format_line, rule.lines)]
        return self.format_tones("\n".join(lines))

    def format_tones(self, text):
        """Return `text` with a combining mark in place of each tone that is written as one."""
        accents = self.syllabifier.accents if self.syllabifier else {}
        for tone in sorted(accents, key=len, reverse=True):
            text = text.replace(tone, "◌" + accents[tone])
        return text

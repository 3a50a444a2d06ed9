"""The syntax tree of a `.feat` file. Docstrings show the syntax of each node, with its fields as placeholders."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Literal

from featc.diagnostics import Span


@dataclass(frozen=True, slots=True)
class Node:
    """The base class of all nodes. `span` is the node's location in the source."""

    span: Span


@dataclass(frozen=True, slots=True)
class Word(Node):
    """A name or a symbol. `text` is in NFC and has no quotes; `quoted` is whether it was written as a string."""

    text: str
    quoted: bool = False


@dataclass(frozen=True, slots=True)
class Pair(Node):
    """`key` or `key:value`."""

    key: Word
    value: Word | None


# Patterns


@dataclass(frozen=True, slots=True)
class Set(Node):
    """`{a b}` or `{a b, c}`.

    Attributes:
        members: The alternatives.
        groups: The runs of elements between commas, including commas that only continue the line.
    """

    members: tuple[Element, ...]
    groups: tuple[tuple[Element, ...], ...] = ()


@dataclass(frozen=True, slots=True)
class Sequence(Node):
    """Consecutive `elements`, as a member of a set or as the definition of a class."""

    elements: tuple[Element, ...]


@dataclass(frozen=True, slots=True)
class Matrix(Node):
    """`[+voice labial]`.

    Attributes:
        features: The bare words, which may also resolve to phonemes or classes.
        others: The other terms: sets, negations and copies.
    """

    features: tuple[Word, ...]
    others: tuple[Element, ...] = ()


@dataclass(frozen=True, slots=True)
class Negation(Node):
    """`!element`."""

    element: Element


@dataclass(frozen=True, slots=True)
class Optional(Node):
    """`(elements)`."""

    elements: tuple[Element, ...]


@dataclass(frozen=True, slots=True)
class Star(Node):
    """`element*`."""

    element: Element


@dataclass(frozen=True, slots=True)
class Boundary(Node):
    """`#`, or `##` if `pause` is true."""

    pause: bool


@dataclass(frozen=True, slots=True)
class Copy(Node):
    """`$1`, `$2`: a reference to the element of the target with this `number`, from 1."""

    number: int


@dataclass(frozen=True, slots=True)
class Nothing(Node):
    """`∅` or `0`: the empty sequence."""


Element = Word | Set | Sequence | Matrix | Negation | Optional | Star | Boundary | Copy | Nothing


def walk_elements(elements: Iterable[Element]) -> Iterator[Element]:
    """Yield `elements` and their descendants in pre-order, except the terms of a matrix."""
    for element in elements:
        yield element
        match element:
            case Set(_, children) | Sequence(_, children) | Optional(_, children):
                yield from walk_elements(children)
            case Negation(_, child) | Star(_, child):
                yield from walk_elements([child])


@dataclass(frozen=True, slots=True)
class Context(Node):
    """`left _ right`."""

    left: tuple[Element, ...]
    right: tuple[Element, ...]


@dataclass(frozen=True, slots=True)
class Rewrite(Node):
    """`target -> result`, with the contexts after `/` in `where` and those after `unless` in `unless`."""

    target: tuple[Element, ...]
    result: tuple[Element, ...]
    where: tuple[Context, ...]
    unless: tuple[Context, ...]


def list_context_elements(contexts: Iterable[Context]) -> list[Element]:
    """Return the top-level elements on both sides of all `contexts`."""
    return [element for context in contexts for element in context.left + context.right]


@dataclass(frozen=True, slots=True)
class Entry(Node):
    """`text -> phonemes`: an exception or a test. `spelled` is false if `text` is a transcription between slashes."""

    text: Word
    phonemes: tuple[Element, ...]
    spelled: bool = True


# Lines of a system


@dataclass(frozen=True, slots=True)
class Axis(Node):
    """`axis name = values` or `onehot name = values`. `kind` is the keyword."""

    kind: Literal["axis", "onehot"]
    name: Word
    values: tuple[Pair, ...]


@dataclass(frozen=True, slots=True)
class Binary(Node):
    """`binary names`."""

    names: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Privative(Node):
    """`privative names`."""

    names: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class FeatureNode(Node):
    """`node name = features`."""

    name: Word
    features: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Dependent(Node):
    """`dependent features on triggers / condition`."""

    features: tuple[Word, ...]
    triggers: tuple[Word, ...]
    condition: Word | None


@dataclass(frozen=True, slots=True)
class Abstract(Node):
    """`abstract phonemes`."""

    phonemes: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Without(Node):
    """`without names`."""

    names: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Pad(Node):
    """`pad numbers`."""

    numbers: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Metric(Node):
    """`metric name`."""

    name: Word


@dataclass(frozen=True, slots=True)
class Weight(Node):
    """`weight voice:2`. `weights` pairs each axis with its weight."""

    weights: tuple[Pair, ...]


@dataclass(frozen=True, slots=True)
class Merge(Node):
    """`merge phonemes`."""

    phonemes: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Fitted(Node):
    """`fitted kind values`, where `kind` is `rows` or `phonemes`."""

    kind: Word
    values: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Diacritic(Node):
    """`diacritic mark = change on pattern`. Without a `change`, the `compose` lines determine the features."""

    mark: Word
    change: Matrix | None
    on: Element


@dataclass(frozen=True, slots=True)
class Compose(Node):
    """`compose ◌ʰ = [+aspirated] keeping place on [-syllabic]`.

    Attributes:
        shape: A diacritic with its `◌`, a set of those, or `◌` next to a pattern.
        change: The features that it sets.
        keeps: The names after `keeping`.
        on: The pattern of valid bases.
    """

    shape: tuple[Element, ...]
    change: Matrix
    keeps: tuple[Word, ...]
    on: Element


@dataclass(frozen=True, slots=True)
class With(Node):
    """`with names`."""

    names: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Borrowed(Node):
    """`phonemes p t from language:system`."""

    phonemes: tuple[Word, ...]
    language: Word
    system: Word | None


@dataclass(frozen=True, slots=True)
class Assignment(Node):
    """`phoneme = base [bundle]`. Either part may be absent."""

    phoneme: Word
    base: Word | None
    bundle: Matrix | None


@dataclass(frozen=True, slots=True)
class Row(Node):
    """A row of a chart or table: its `head`, and the `cells` between its bars."""

    head: tuple[Word, ...]
    cells: tuple[tuple[Word, ...], ...]


@dataclass(frozen=True, slots=True)
class Chart(Node):
    """`chart corner | columns`, with the `rows` under it."""

    corner: Word | None
    columns: tuple[tuple[Word, ...], ...]
    rows: list[Row] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Table(Node):
    """`table | columns`, with the `rows` under it."""

    columns: tuple[Word, ...]
    rows: list[Row] = field(default_factory=list)


SystemLine = (
    Axis
    | Binary
    | Privative
    | FeatureNode
    | Dependent
    | Abstract
    | Without
    | Fitted
    | Pad
    | Metric
    | Weight
    | Merge
    | Diacritic
    | Compose
    | With
    | Borrowed
    | Assignment
    | Chart
    | Table
)


# Declarations


@dataclass(frozen=True, slots=True)
class Language(Node):
    """`language name extends parent`."""

    name: Word
    parent: Word | None


@dataclass(frozen=True, slots=True)
class System(Node):
    """`system name extends parent:`.

    Attributes:
        name: The system's name.
        parent: The system that it extends, if any.
        lines: Its body.
        replaced: The inherited system of the same name, which `system s extends s` extends. Set by the compiler.
    """

    name: Word
    parent: Word | None
    lines: list[SystemLine] = field(default_factory=list)
    replaced: System | None = None


@dataclass(frozen=True, slots=True)
class Class(Node):
    """`class name = element`."""

    name: Word
    element: Element


@dataclass(frozen=True, slots=True)
class Underlying(Node):
    """`underlying elements`: the phonemes that input may hold."""

    elements: tuple[Element, ...]


@dataclass(frozen=True, slots=True)
class Marks(Node):
    """`marks symbols`."""

    symbols: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Boundaries(Node):
    """`boundaries symbols`."""

    symbols: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class SyllableLine(Node):
    """A line of `syllables:`. The keys `onset`, `nucleus` and `heavy` have a `pattern`; the others have `values`."""

    key: Word
    pattern: tuple[Element, ...]
    values: tuple[Pair, ...]


@dataclass(frozen=True, slots=True)
class Syllables(Node):
    """`syllables:` and its `lines`."""

    lines: list[SyllableLine] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Case(Node):
    """`case I:ı`. `pairs` maps upper case to lower case."""

    pairs: tuple[Pair, ...]


@dataclass(frozen=True, slots=True)
class Spelling(Node):
    """`spelling:` and its `lines`."""

    lines: list[Rewrite] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Exceptions(Node):
    """`exceptions:` and its `lines`, or `exceptions "file"`."""

    file: Word | None = None
    lines: list[Entry] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Lexicon(Node):
    """`lexicon "file"`."""

    file: Word


@dataclass(frozen=True, slots=True)
class Replacement(Node):
    """`strings -> words`: a line of `text:`."""

    strings: tuple[Word, ...]
    words: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class TextSetting(Node):
    """`key values`: a line of `text:`, such as `numbers pl`."""

    key: Word
    values: tuple[Pair, ...] = ()


TextLine = Replacement | TextSetting


@dataclass(frozen=True, slots=True)
class Text(Node):
    """`text:` and its `lines`."""

    lines: list[TextLine] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Rule(Node):
    """`rule name options on tier:` and its `lines`. `tier` has all elements after `on`, so options may follow."""

    name: Word
    options: tuple[Word, ...]
    lines: list[Rewrite] = field(default_factory=list)
    tier: tuple[Element, ...] = ()


@dataclass(frozen=True, slots=True)
class Tests(Node):
    """`tests:` and its `lines`."""

    lines: list[Entry] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Template(Node):
    """`template name = C V C, right`. `parts` are the sequences between the commas."""

    name: Word
    parts: tuple[tuple[Element, ...], ...]


@dataclass(frozen=True, slots=True)
class Slashed(Node):
    """`/name/`: a column of a task that contains phonemes."""

    name: Word


@dataclass(frozen=True, slots=True)
class Setting(Node):
    """A line of a task.

    Attributes:
        key: The first word.
        values: The items after it.
        commas: The index in `values` of each value that follows a comma.
        pattern: The argument of `holdout`, which has no `values`.
    """

    key: Word
    values: tuple[Pair | Slashed, ...]
    commas: tuple[int, ...] = ()
    pattern: tuple[Element, ...] = ()


@dataclass(frozen=True, slots=True)
class Task(Node):
    """`task name:` and its `lines`."""

    name: Word
    lines: list[Setting] = field(default_factory=list)


Declaration = (
    Language
    | System
    | Class
    | Underlying
    | Marks
    | Boundaries
    | Syllables
    | Case
    | Spelling
    | Exceptions
    | Lexicon
    | Text
    | Rule
    | Tests
    | Template
    | Task
)


def strip_spans(value: object) -> object:
    """Convert the node or nodes `value` to nested tuples without spans, to compare code that may have moved."""
    if isinstance(value, Word):
        return value.text, value.quoted
    if isinstance(value, Node):
        children = (getattr(value, node_field.name) for node_field in fields(value)[1:])
        return type(value).__name__, *map(strip_spans, children)
    return tuple(map(strip_spans, value)) if isinstance(value, list | tuple) else value

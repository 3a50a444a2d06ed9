"""Reads the lines of a system that define its vector space: axes, nodes, dependencies, weights, pad and metric."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from featc import limits
from featc.compiler.scopes.dependencies import Dependency
from featc.compiler.scopes.features import normalize_minus
from featc.compiler.systems.composition import make_prosodic_axes
from featc.diagnostics import DiagnosticCollector, Span
from featc.io.numbers import parse_literal
from featc.phonology.metrics import METRICS
from featc.phonology.system import BINARY, Axis
from featc.syntax import tree
from featc.utils.strings import format_count, format_names

# Within this range, sums of squares stay well inside float32.
_MIN_MAGNITUDE = 1e-8
_MAX_MAGNITUDE = 1e8


@dataclass
class FeatureSpace:
    """The vector space of a system.

    Attributes:
        axes: The axes of its phonemes, by name.
        prosodic_axes: The axes for the stress and tone of `syllables:`, by name.
        nodes: The names of the axes under each feature node.
        dependencies: The pairs of its lines `dependent`. Imported ones may name axes that it lacks.
        open_axes: The names of the `axes` that a line `with` has added.
        pad: Its line `pad`, if any.
        metric: The name of its metric.
    """

    axes: dict[str, Axis] = field(default_factory=dict)
    prosodic_axes: dict[str, Axis] = field(default_factory=dict)
    nodes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    dependencies: tuple[Dependency, ...] = ()
    open_axes: tuple[str, ...] = ()
    pad: tree.Pad | None = None
    metric: str = "euclidean"

    @property
    def dimension_count(self) -> int:
        """The length of a vector, without the prosodic axes."""
        return sum(len(axis.dimensions) for axis in self.axes.values())

    def resolve_pad(self, diagnostics: DiagnosticCollector) -> tuple[float, ...] | None:
        """Return the pad vector, of length `dimension_count`, or None after reporting an error to `diagnostics`."""
        if self.pad is None:
            return (0.0,) * self.dimension_count
        numbers = [_parse_number(word, diagnostics) for word in self.pad.numbers]
        if len(numbers) not in (1, self.dimension_count):
            message = f"the pad has {len(numbers)} numbers for {format_count(self.dimension_count, 'dimension')}"
            hint = "give one number for all, or one for each"
            diagnostics.add_error("pad-length-mismatch", self.pad.span, message, hint)
            return None
        if None in numbers:
            return None
        return tuple(number for number in numbers if number is not None) * (self.dimension_count // len(numbers))


def extend_space(
    parent: FeatureSpace, system: tree.System, default_axes: Mapping[str, Axis], diagnostics: DiagnosticCollector
) -> FeatureSpace:
    """Apply the lines of a system to the space that it inherits.

    Args:
        parent: The inherited and borrowed space. It is not modified.
        system: The system's declaration.
        default_axes: The language's axes for stress and tone.
        diagnostics: Where errors are reported.

    Returns:
        The system's space.
    """
    builder = _SpaceBuilder(parent, default_axes, diagnostics)
    # Three passes, so that a line may refer to an axis that is declared below it.
    for name, axis in _iterate_axes(system, diagnostics):
        builder.add_axis(name, axis)
    for line in system.lines:
        builder.apply_structure(line)
    for line in system.lines:
        builder.apply_setting(line)
    if (count := builder.space.dimension_count) > limits.MAX_DIMENSIONS:
        message = f"this system has {count:,} dimensions; the limit is {limits.MAX_DIMENSIONS:,}"
        hint = "use `axis` or `binary` instead of a large `onehot`"
        diagnostics.add_error("too-many-dimensions", system.name.span, message, hint)
    return builder.space


class _SpaceBuilder:
    def __init__(
        self, parent: FeatureSpace, default_axes: Mapping[str, Axis], diagnostics: DiagnosticCollector
    ) -> None:
        self.space = replace(
            parent, axes=dict(parent.axes), prosodic_axes=dict(parent.prosodic_axes), nodes=dict(parent.nodes)
        )
        self._default_axes = default_axes
        self._diagnostics = diagnostics
        self._declarations: dict[tuple[str, str], Span] = {}

    def add_axis(self, name: tree.Word, axis: Axis) -> None:
        """Add or replace an axis. A replaced one keeps its inherited weight."""
        if not self._declare_name("axis", name.text, name.span):
            return
        default = self._default_axes.get(name.text)
        if default and not axis.is_signed and set(axis.values) <= set(default.values):
            self._replace_prosodic_axis(axis, default, name.span)
        else:
            inherited = self.space.axes.get(name.text)
            self.space.axes[name.text] = replace(axis, weight=inherited.weight if inherited else 1.0)

    def apply_structure(self, line: tree.SystemLine) -> None:
        """Apply `line` if it is `with`, `without` or `node`."""
        space = self.space
        if isinstance(line, tree.With):
            axes = [axis for word in line.names for axis in make_prosodic_axes(word, self._diagnostics)]
            # A language with stress in its syllables already has an axis for it.
            new_axes = {axis.name: axis for axis in axes if axis.name not in (*space.axes, *self._default_axes)}
            space.axes |= new_axes
            space.open_axes += tuple(new_axes)
        elif isinstance(line, tree.Without):
            for word in line.names:
                if word.text not in self._default_axes:
                    hint = "declare it in `syllables:`"
                    self._diagnostics.add_unknown_name(
                        word.span, "kind of prosody", word.text, self._default_axes, hint
                    )
                space.prosodic_axes.pop(word.text, None)
        elif isinstance(line, tree.FeatureNode) and self._declare_name("axis", line.name.text, line.name.span):
            self._add_node(line)

    def apply_setting(self, line: tree.SystemLine) -> None:
        """Apply `line` if it is `dependent`, `pad`, `metric` or `weight`."""
        if isinstance(line, tree.Dependent):
            self._add_dependencies(line)
        elif isinstance(line, tree.Pad) and self._declare_name("setting", "pad", line.span):
            self.space.pad = line
        elif isinstance(line, tree.Metric) and self._declare_name("setting", "metric", line.span):
            if line.name.text in METRICS:
                self.space.metric = line.name.text
            else:
                self._diagnostics.add_unknown_name(line.name.span, "metric", line.name.text, METRICS)
        elif isinstance(line, tree.Weight):
            for pair in line.weights:
                if self._declare_name("weight of", pair.key.text, pair.span):
                    self._set_weight(pair)

    def _declare_name(self, kind: str, name: str, span: Span) -> bool:
        """Record a declaration, and return whether it is the system's first of this `kind` and `name`."""
        first_span = self._declarations.setdefault((kind, name), span)
        if first_span is not span:
            self._diagnostics.add_duplicate(span, kind, name, first_span)
        return first_span is span

    def _replace_prosodic_axis(self, axis: Axis, default: Axis, span: Span) -> None:
        """Take the numbers from `axis`, but keep the order of values from `default`, which prosody bits index."""
        numbers = {default.values[0]: 0.0} | dict(zip(axis.values, axis.numbers, strict=True))
        if missing := [value for value in default.values if value not in numbers]:
            message = f"this axis has no number for {format_names(missing)}"
            self._diagnostics.add_error("missing-axis-number", span, message, "list each of them")
        else:
            ordered = tuple(numbers[value] for value in default.values)
            self.space.prosodic_axes[axis.name] = replace(axis, values=default.values, numbers=ordered)

    def _resolve_axes(self, word: tree.Word) -> tuple[str, ...]:
        """Return the axes that `word` names: one, those under a node, or none after an error."""
        space = self.space
        if word.text in space.axes or word.text in space.nodes:
            return space.nodes.get(word.text, (word.text,))
        self._diagnostics.add_unknown_name(word.span, "axis", word.text, [*space.axes, *space.nodes])
        return ()

    def _add_node(self, line: tree.FeatureNode) -> None:
        axes = [axis for word in line.features for axis in self._resolve_axes(word)]
        self.space.nodes[line.name.text] = tuple(dict.fromkeys(axes))

    def _add_dependencies(self, line: tree.Dependent) -> None:
        dependents = [dependent for word in line.features for dependent in self._resolve_dependents(word)]
        triggers = [trigger for word in line.triggers for trigger in self._resolve_triggers(word)]
        condition = self._resolve_condition(line.condition) if line.condition else None
        pairs = [
            Dependency(axis, trigger, sign, has_variable, condition)
            for axis, has_variable in dependents
            for trigger, sign in triggers
            if axis != trigger
        ]
        if dependents and triggers and not pairs:
            message = f"`{triggers[0][0]}` cannot depend on itself"
            self._diagnostics.add_error("self-dependency", line.span, message, "name another feature after `on`")
        self.space.dependencies += tuple(pairs)

    def _resolve_dependents(self, word: tree.Word) -> list[tuple[str, bool]]:
        """Return each axis that `word` names before `on`, and whether it has the variable prefix `α`."""
        names = self.space.axes.keys() | self.space.nodes.keys()
        has_variable = word.text not in names and word.text.removeprefix("α") in names
        name = replace(word, text=word.text.removeprefix("α")) if has_variable else word
        return [(axis, has_variable) for axis in self._resolve_axes(name)]

    def _resolve_triggers(self, word: tree.Word) -> list[tuple[str, str]]:
        """Return each axis that `word` names in a line `dependent`, with its sign or ""."""
        text = normalize_minus(word.text)
        axis = self.space.axes.get(text[1:])
        if word.text not in self.space.axes and axis and axis.is_signed and text[0] in axis.values:
            return [(axis.name, text[0])]
        return [(name, "") for name in self._resolve_axes(word)]

    def _resolve_condition(self, word: tree.Word) -> tuple[str, str] | None:
        """Return the axis and the sign of the feature `word` after `/`, or None after an error."""
        features = self._resolve_triggers(word)
        if features and not features[0][1]:
            message = f"the condition `{word.text}` is not a binary or privative feature with a sign"
            self._diagnostics.add_error("unsigned-condition", word.span, message, "write one such as `/ +anterior`")
            return None
        return features[0] if features else None

    def _set_weight(self, pair: tree.Pair) -> None:
        space = self.space
        name = pair.key.text
        axes = space.axes if name in space.axes else space.prosodic_axes
        if name not in axes:
            self._diagnostics.add_unknown_name(pair.key.span, "axis", name, [*space.axes, *space.prosodic_axes])
        elif pair.value is None:
            self._diagnostics.add_error(
                "missing-weight", pair.span, f"`{name}` is given no weight", f"write `{name}:2`"
            )
        elif (weight := _parse_number(pair.value, self._diagnostics)) is not None:
            axes[name] = replace(axes[name], weight=weight)


def _iterate_axes(system: tree.System, diagnostics: DiagnosticCollector) -> Iterator[tuple[tree.Word, Axis]]:
    for line in system.lines:
        if isinstance(line, tree.Binary):
            for name in line.names:
                yield name, Axis(name.text, "binary", tuple(BINARY), tuple(BINARY.values()))
        elif isinstance(line, tree.Privative):
            for name in line.names:
                yield name, Axis(name.text, "privative", ("-", "+"), (0.0, 1.0))
        elif isinstance(line, tree.Axis):
            yield line.name, _read_axis(line, diagnostics)


def _read_axis(line: tree.Axis, diagnostics: DiagnosticCollector) -> Axis:
    """Read a line `axis` or `onehot`. By default, the values are numbered from 1."""
    pairs: dict[str, tree.Pair] = {}
    for pair in line.values:
        if pairs.setdefault(pair.key.text, pair) is not pair:
            diagnostics.add_duplicate(pair.key.span, "value", pair.key.text, pairs[pair.key.text].span)
    numbered_pairs = [pair for pair in pairs.values() if pair.value]
    numbers = [float(number) for number in range(1, len(pairs) + 1)]
    if numbered_pairs and line.kind == "onehot":
        message = "the values of a `onehot` axis have no numbers"
        diagnostics.add_error("numbered-onehot", numbered_pairs[0].span, message, "make it an `axis`")
    elif numbered_pairs:
        for index, pair in enumerate(pairs.values()):
            if pair.value is None:
                hint = "give every value of the axis a number, or none"
                diagnostics.add_error("missing-axis-number", pair.span, f"`{pair.key.text}` has no number", hint)
            elif (number := _parse_number(pair.value, diagnostics)) is not None:
                numbers[index] = number
    return Axis(line.name.text, line.kind, tuple(pairs), tuple(numbers))


def _parse_number(word: tree.Word, diagnostics: DiagnosticCollector) -> float | None:
    number = parse_literal(word.text)
    if number is None:
        hint = "write one such as `2`, `-1` or `0.45`"
        diagnostics.add_error("invalid-number", word.span, f"`{word.text}` is not a number", hint)
    elif number and not _MIN_MAGNITUDE <= abs(number) <= _MAX_MAGNITUDE:
        hint = f"use 0, or a magnitude from {_MIN_MAGNITUDE:g} to {_MAX_MAGNITUDE:g}"
        diagnostics.add_error("number-out-of-range", word.span, f"`{word.text}` is out of range", hint)
        return None
    return number

"""Resolves written features, such as `labial`, `place:labial`, `+voice` and `αplace`, to axes and values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from featc.compiler.scopes.textbook import Advice, explain_feature
from featc.diagnostics import Diagnostic, DiagnosticCollector, Span
from featc.ipa.composition import Bundle
from featc.phonology.system import Axis
from featc.syntax import tree
from featc.utils.strings import format_names

_GREEK_LETTERS = "αβγδεζηθικλμνξοπρστυφχψω"
_VARIABLE_PREFIXES = (*_GREEK_LETTERS, "=")
# The built-in axis of a variable that stands for a whole phoneme.
SEGMENT = "segment"


@dataclass(frozen=True)
class Variable:
    """A feature variable in a rule.

    Attributes:
        name: A Greek letter, or `=` followed by the name of an axis.
        is_negated: Whether it denotes the opposite sign, as in `-αvoice`, or any other phoneme, as in `-αsegment`.
    """

    name: str
    is_negated: bool = False

    def get_value(self, variables: Mapping[str, str]) -> str:
        """Return what it denotes under the assignment `variables`."""
        value = variables[self.name]
        return {"+": "-", "-": "+"}[value] if self.is_negated else value


def substitute_variables(features: Mapping[str, str | Variable], variables: Mapping[str, str]) -> Bundle:
    """Return `features` with every variable replaced by its value in `variables`."""
    return {
        axis: value.get_value(variables) if isinstance(value, Variable) else value for axis, value in features.items()
    }


def normalize_minus(text: str) -> str:
    """Return `text` with minus signs and en dashes replaced by hyphens."""
    return text.replace("−", "-").replace("–", "-")


class FeatureResolver:
    """The feature names of one system. A method that finds an error reports it and returns None.

    Attributes:
        axes: The axes by name.
        nodes: The names of the axes under each feature node.
        diagnostics: Where errors are reported.
        omitted_axes: The axes that a line `phonemes … from` leaves out, because none of its phonemes has them.
        meanings: The `(axis, value)` pairs that each written feature can denote. More than one is an ambiguity.
    """

    def __init__(
        self,
        axes: Iterable[Axis],
        diagnostics: DiagnosticCollector,
        nodes: Mapping[str, tuple[str, ...]] | None = None,
        omitted_axes: Sequence[Axis] = (),
    ) -> None:
        self.axes = {axis.name: axis for axis in axes}
        self.nodes = nodes or {}
        self.omitted_axes = omitted_axes
        self.diagnostics = diagnostics
        self.meanings: dict[str, list[tuple[str, str]]] = {}
        for axis in self.axes.values():
            for value in axis.values:
                names = [f"{axis.name}:{value}", axis.format_feature(value) if axis.is_signed else value]
                if axis.kind == "privative" and value == "+":
                    names.append(f"+{axis.name}")
                for name in names:
                    self.meanings.setdefault(name, []).append((axis.name, value))

    def is_feature(self, text: str) -> bool:
        """Return whether `text` is a feature, or a variable on an axis or a node."""
        text = text if text in self.meanings else normalize_minus(text)
        return text in self.meanings or self._parse_variable(text) is not None

    def resolve_bundle(self, words: Iterable[tree.Word]) -> Bundle | None:
        """Return the value that `words` give to each axis, or None after an error. Variables are errors."""
        words = list(words)
        for word in words:
            if word.text not in self.meanings and self._parse_variable(word.text):
                self.report_misplaced_variable(word.span)
                return None
        features = self.resolve_features(words)
        return None if features is None else {axis: str(value) for axis, value in features.items()}

    def report_misplaced_variable(self, span: Span) -> None:
        """Report that the variable at `span` is outside a rule."""
        message = "a variable is allowed only in a rule"
        self.diagnostics.add_error("variable-outside-rule", span, message, "give the feature a value")

    def resolve_features(self, words: Iterable[tree.Word]) -> dict[str, str | Variable] | None:
        """Return the value or variable that `words` give to each axis or node, or None after an error."""
        features: dict[str, str | Variable] = {}
        words = list(words)
        split_words = self._report_split_features(words)
        is_valid = not split_words
        for word in (word for word in words if word not in split_words):
            feature = self._resolve_feature(word)
            if feature is None:
                is_valid = False
            elif features.setdefault(*feature) != feature[1]:
                message = f"`{feature[0]}` is given two values"
                self.diagnostics.add_error("conflicting-values", word.span, message, "remove one of them")
                is_valid = False
        return features if is_valid else None

    def _report_split_features(self, words: Sequence[tree.Word]) -> list[tree.Word]:
        """Report each feature that is written as two of `words`, such as `α place`, and return those words."""
        split_words = []
        for first, second in pairwise(words):
            if self.is_feature(first.text) or first in split_words or first.span.line != second.span.line:
                continue
            texts = [normalize_minus(first.text) + separator + second.text for separator in ("", "-")]
            advice = explain_feature(texts[0], self._signed_names)
            texts += [advice.fix] if advice and advice.fix and not self.is_feature(second.text) else []
            if feature := next(filter(self.is_feature, texts), None):
                span = first.span.extend_to(second.span)
                hint = f"write `{feature}`"
                self.diagnostics.add(Diagnostic("split-feature", span, "a feature has no space", hint, fix=feature))
                split_words += [first, second]
        return split_words

    @property
    def _signed_names(self) -> list[str]:
        """The names of the axes that have the value `+`."""
        return [name for name in self.axes if f"+{name}" in self.meanings]

    def _resolve_feature(self, word: tree.Word) -> tuple[str, str | Variable] | None:
        """Return the axis or node that `word` names, with its value or variable, or None after an error."""
        text = normalize_minus(word.text)
        meanings = self.meanings.get(word.text) or self.meanings.get(text, [])
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            hint = f"write one of {format_names([f'{axis}:{value}' for axis, value in meanings])}"
            self.diagnostics.add_error("ambiguous-feature", word.span, f"`{text}` is a value of several axes", hint)
        elif parsed := self._parse_variable(text):
            name, variable = parsed
            if not variable.is_negated or (name in self.axes and self.axes[name].is_signed):
                return parsed
            message = f"`{name}` is not binary, so it has no opposite"
            self.diagnostics.add_error("opposite-of-non-binary", word.span, message, "remove the `-`")
        else:
            self._report_unknown_feature(word, text)
        return None

    def _report_unknown_feature(self, word: tree.Word, text: str) -> None:
        """Report that `word` is an axis without a valid value, or an unknown name.

        `text` is the word with its minus sign normalized. A name whose declaration failed to parse is not reported.
        """
        if axis := self.axes.get(text) or self.axes.get(text.lstrip("+-0")):
            choices = format_names([axis.format_feature(value) if axis.is_signed else value for value in axis.values])
            message = f"`{text}` gives no value of `{axis.name}`"
            self.diagnostics.add_error("invalid-feature-value", word.span, message, f"write one of {choices}")
        elif text.lstrip("+-0=" + _GREEK_LETTERS).rpartition(":")[2] not in self.diagnostics.unparsed_names:
            is_variable = text.removeprefix("-").startswith(_VARIABLE_PREFIXES)
            advice = explain_feature(text, [*self.axes, *self.nodes] if is_variable else self._signed_names)
            if advice := self._explain_omitted_feature(text, advice):
                message = f"unknown feature `{text}`"
                self.diagnostics.add(Diagnostic("unknown-name", word.span, message, advice.hint, fix=advice.fix))
                return
            if text.startswith(_VARIABLE_PREFIXES):
                candidates = [text[0] + name for name in (*self.axes, SEGMENT)]
            else:
                candidates = [name for name in self.meanings if (":" in name) == (":" in text)]
            # Of `+voice` and `-voice`, suggest the one with the user's sign.
            candidates.sort(key=lambda name: name[:1] != text[:1])
            self.diagnostics.add_unknown_name(word.span, "feature", text, candidates)

    def _explain_omitted_feature(self, text: str, advice: Advice | None) -> Advice | None:
        """Return the advice for a `text` that denotes one of `omitted_axes`, or else `advice`.

        An abbreviation counts only if there is no `advice`, which is for the system's own axes.
        """
        omitted = FeatureResolver(self.omitted_axes, self.diagnostics)
        expansion = None if advice else explain_feature(text, omitted._signed_names)
        feature = text if omitted.is_feature(text) or not expansion else expansion.fix
        if not feature or not omitted.is_feature(feature):
            return advice
        return Advice(
            f"the source of `phonemes … from` has `{feature}`, but that feature distinguishes no listed phoneme: "
            "list the sounds that have it, including those that rules write, or remove the feature"
        )

    def _parse_variable(self, text: str) -> tuple[str, Variable] | None:
        """Return the axis or node and the variable of a `text` such as `-αvoice`, or None if it is no variable."""
        parsed = _split_variable(text)
        return parsed if parsed and (parsed[0] in self.axes or parsed[0] in self.nodes) else None


def parse_segment_variable(text: str) -> Variable | None:
    """Return the variable of a `text` such as `αsegment` or `-αsegment`, or None for any other text."""
    parsed = _split_variable(normalize_minus(text)) if text.endswith(SEGMENT) else None
    return parsed[1] if parsed and parsed[0] == SEGMENT else None


def _split_variable(text: str) -> tuple[str, Variable] | None:
    """Return the name that follows the variable in `text`, and that variable; or None if `text` starts with none."""
    unsigned = text.removeprefix("-")
    prefix = unsigned[:1]
    if prefix not in _VARIABLE_PREFIXES:
        return None
    return unsigned[1:], Variable(unsigned if prefix == "=" else prefix, is_negated=unsigned != text)

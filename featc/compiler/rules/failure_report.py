"""The error for a feature change that results in no phoneme, with its table and its quick fixes."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from featc.compiler.rules.cases import ExpandedCase, FailedChange
from featc.compiler.rules.nearest_phonemes import (
    compute_differences,
    find_missing_phonemes,
    find_nearest_phonemes,
    has_named_values,
)
from featc.compiler.rules.specialization import specialize_line
from featc.compiler.scopes.inventory import FeatureChange
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import get_source_text
from featc.diagnostics import Diagnostic, QuickFix
from featc.ipa.composition import Bundle
from featc.syntax import tree
from featc.utils.columns import align_columns
from featc.utils.strings import format_names, quote_if_needed

# The id of the phoneme that a fix gives to each failure.
_Results = Mapping[FailedChange, int]
_MAX_TABLE_FAILURES = 8
_MAX_TIED_PHONEMES = 2
_MAX_FIXED_FAILURES = 100
_MAX_NEW_LINES = 12
_MAX_ALTERNATIVE_DIFFERENCES = 4
_DEFAULT_HINT = "add the phoneme; or put a line with the intended result above this one"
_LAST_HINT = "narrow the target or the `underlying` phonemes; or make the rule `lenient` to leave such sounds unchanged"


class FailureReport:
    """The failures of one line.

    Args:
        line: The line.
        cases: Its cases that apply to some input, with and without a result.
        scope: The scope of its rule.
    """

    def __init__(self, line: tree.Rewrite, cases: Sequence[ExpandedCase], scope: PhonemeScope) -> None:
        self._line = line
        self._cases = cases
        self._scope = scope
        self._failures = list(dict.fromkeys(case.failed_change for case in cases if case.failed_change))
        self._nearest = {failure: self._find_nearest(failure) for failure in self._failures[:_MAX_FIXED_FAILURES]}

    def create_diagnostic(self, example: tuple[str, ...]) -> Diagnostic:
        """Return the error. `example` is an input that reaches the first failure."""
        texts = list(dict.fromkeys(map(self._format_failure, self._failures)))
        verb = "is" if len(texts) == 1 else "are"
        message = f"{format_names(texts, _MAX_TABLE_FAILURES)} {verb} no phoneme, as in `{' '.join(example)}`"
        fixes = tuple(self._iterate_fixes())
        hints = [fix.title[0].lower() + fix.title[1:] for fix in fixes] or [_DEFAULT_HINT]
        hint = "; or ".join([*hints, _LAST_HINT])
        details = self._format_table()
        return Diagnostic(
            "result-not-phoneme", self._line.span, message, hint, (), details, example=example, fixes=fixes
        )

    def _find_nearest(self, failure: FailedChange) -> list[int]:
        element = None if failure.element_index is None else self._line.target[failure.element_index]
        features = self._scope.get_features(element) if isinstance(element, tree.Matrix) else {}
        constants = {axis: value for axis, value in features.items() if isinstance(value, str)}
        return find_nearest_phonemes(failure, constants, self._scope)

    def _format_features(self, bundle: Bundle) -> str:
        return " ".join(self._scope.inventory.features.axes[axis].format_feature(bundle[axis]) for axis in bundle)

    def _format_failure(self, failure: FailedChange) -> str:
        """Return a text such as `x [+voice]`. Of a node's features, it has only those that change."""
        old_bundle = self._scope.inventory.bundles.get(failure.symbol) or {}
        change = failure.change
        bundle = {
            axis: value
            for axis, value in change.bundle.items()
            if axis not in change.copied_axes or value != old_bundle.get(axis)
        }
        return f"{self._scope.symbols.names[failure.symbol]} [{self._format_features(bundle)}]"

    def _format_table(self) -> tuple[str, ...]:
        rows = [("no phoneme", "nearest", "differs in")]
        for failure in self._failures[:_MAX_TABLE_FAILURES]:
            label = self._format_failure(failure)
            for phoneme in self._nearest[failure][:_MAX_TIED_PHONEMES]:
                differences = compute_differences(failure, phoneme, self._scope.inventory)
                rows.append((label, self._scope.symbols.names[phoneme], self._format_features(differences)))
                label = ""
        return tuple(align_columns(rows, "  "))

    # Quick fixes

    def _iterate_fixes(self) -> Iterator[QuickFix]:
        if len(self._failures) > _MAX_FIXED_FAILURES:
            return
        if fix := self._add_phonemes():
            yield fix
            # Beside the missing phoneme, a distant one is no plausible alternative.
            if max(map(self._count_differences, self._failures)) > _MAX_ALTERNATIVE_DIFFERENCES:
                return
        if not all(map(self._has_usable_nearest, self._failures)):
            return
        # Each of the equally near phonemes gets a fix, because only the author knows which one is intended.
        for rank in range(min(max(map(len, self._nearest.values())), _MAX_TIED_PHONEMES)):
            results = {failure: phonemes[min(rank, len(phonemes) - 1)] for failure, phonemes in self._nearest.items()}
            if fix := self._add_features(results) or self._add_lines(results):
                yield fix

    def _count_differences(self, failure: FailedChange) -> int:
        return len(compute_differences(failure, self._nearest[failure][0], self._scope.inventory))

    def _has_usable_nearest(self, failure: FailedChange) -> bool:
        """Return whether the nearest phoneme has every value that the matrix of `failure` names itself.

        Where a node is copied, the phoneme must also be close: `h̃` has the place of `ʔ`, but is no result for `m`.
        """
        if failure.change.copied_axes and self._count_differences(failure) > _MAX_ALTERNATIVE_DIFFERENCES:
            return False
        inventory = self._scope.inventory
        is_phoneme = failure.symbol in inventory.bundles
        return is_phoneme and has_named_values(self._nearest[failure][0], failure.change, inventory)

    def _add_phonemes(self) -> QuickFix | None:
        """Return the fix that imports the missing results, from the first source that has any."""
        for import_line, source in self._scope.inventory.imports:
            if names := find_missing_phonemes(self._failures, source, self._scope):
                span = import_line.phonemes[-1].span
                text = " ".join(quote_if_needed(name, symbol=False) for name in names)
                return QuickFix(f"Add `{text}` to the phonemes", span, f"{get_source_text(span)} {text}")
        return None

    def _add_features(self, results: _Results) -> QuickFix | None:
        """Return the fix that extends the result's matrix, if that gives `results` and changes no other result."""
        matrix = self._failures[0].matrix
        features: Bundle = {}
        for failure in self._failures:
            features |= compute_differences(failure, results[failure], self._scope.inventory)
        text = get_source_text(matrix.span)
        is_one_matrix = sum(isinstance(element, tree.Matrix) for element in self._line.result) == 1
        if not is_one_matrix or not text.endswith("]") or features.keys() & self._scope.get_features(matrix).keys():
            return None
        if not self._preserves_results(features, results):
            return None
        added = self._format_features(features)
        return QuickFix(f"Add `{added}` to the result", matrix.span, f"{text[:-1].rstrip()} {added}]")

    def _preserves_results(self, features: Bundle, results: _Results) -> bool:
        """Return whether, with `features` added, the failures give `results` and no other result changes."""

        def extend_change(change: FeatureChange) -> list[int]:
            copied_axes = change.copied_axes - features.keys()
            return self._scope.inventory.compute_change(change.bundle | features, copied_axes).results

        if any(extend_change(item.change)[item.symbol] != results[item] for item in self._failures):
            return False
        if self._failures[0].element_index is None:  # The matrix changes a constant, which no output records.
            return len(self._cases) == len(self._failures)
        return all(
            extend_change(output.change)[symbol] == output.change.results[symbol]
            for case in self._cases
            for output in case.outputs or ()
            if output.change and output.source_index is not None
            for symbol in self._list_symbols(case.target[output.source_index])
        )

    def _list_symbols(self, labels: Collection[int]) -> set[int]:
        return {label % self._scope.symbols.size for label in labels}

    def _add_lines(self, results: _Results) -> QuickFix | None:
        """Return the fix that gives each failure its phoneme in `results`, by new lines that take precedence."""
        groups: dict[tuple[tree.Matrix, tuple[tuple[str, str], ...], int], list[FailedChange]] = defaultdict(list)
        for case in self._cases:
            if failure := case.failed_change:
                groups[failure.matrix, case.variables, results[failure]].append(failure)
        if len(groups) > _MAX_NEW_LINES:
            return None
        lines = [
            specialize_line(self._line, failures, dict(variables), result, self._scope)
            for (_, variables, result), failures in groups.items()
        ]
        if None in lines:
            return None
        texts = [text for text in dict.fromkeys(lines) if text]
        span = self._line.span
        indent = span.text[: span.column - 1]
        title = f"Put {format_names(texts, _MAX_NEW_LINES)} above this line"
        return QuickFix(title, replace(span, length=0), "".join(f"{text}\n{indent}" for text in texts))

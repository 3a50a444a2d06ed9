"""Completion of features inside square brackets, of keywords and names in a task, and of symbols elsewhere."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from featc.authoring.formatting import format_symbol
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.loader import load_ipa_features
from featc.lsp.document import Document
from featc.lsp.task_lines import KEYWORD_DESCRIPTIONS, describe_values

_DELIMITER = re.compile(r"[\s\[\]{}()|/,!>]")


@dataclass(frozen=True)
class Completion:
    """One item of a completion list.

    Attributes:
        text: The text to insert.
        kind: What `text` names.
        detail: A short description.
        filter_text: What the user may type to find the item. For a phoneme, it includes the features.
    """

    text: str
    kind: Literal["feature", "class", "phoneme", "keyword"]
    detail: str
    filter_text: str


def list_completions(document: Document, line: int, column: int) -> tuple[int, list[Completion]]:
    """List the names that are valid at the cursor.

    Args:
        document: The open file.
        line: The cursor's line, from 1.
        column: The cursor's column, from 1.

    Returns:
        The column at which the word before the cursor starts, and the completions that may replace that word.
    """
    prefix = document.lines[line - 1][: column - 1] if line <= len(document.lines) else ""
    scope = document.scoped_compilation.scope
    if not scope or "%" in prefix:
        return column, []
    start_column = len(prefix) - len(_DELIMITER.split(prefix)[-1]) + 1
    declaration = next((text for text in reversed(document.lines[:line]) if text[:1].isalpha()), "")
    # The argument of `holdout` is a pattern, as in a rule.
    if declaration.startswith("task") and prefix[:1].isspace() and not prefix.lstrip().startswith("holdout "):
        return start_column, _list_task_words(document, prefix[: start_column - 1].split())
    if declaration.startswith("system") and prefix.lstrip().startswith("dependent "):
        return start_column, _list_axes(scope)
    if prefix.rfind("[") > prefix.rfind("]"):
        completions = _list_features(scope)
        if declaration.startswith("rule"):
            completions.append(Completion("αsegment", "feature", "a variable for a whole phoneme", "αsegment segment"))
    else:
        # A system introduces phonemes, so it may use any IPA symbol.
        completions = _list_symbols(scope, include_ipa=declaration.startswith("system"))
    if scope.symbols.prosody:
        completions.append(Completion("σ", "class", "one whole syllable", "σ Syl syllable"))
    return start_column, completions


def format_phoneme_features(scope: PhonemeScope) -> dict[str, str]:
    """Return the features of each phoneme of `scope` as text, without those whose value is `-` or `0`."""
    return {scope.symbols.names[i]: _format_bundle(bundle or {}) for i, bundle in scope.inventory.bundles.items()}


def _format_bundle(bundle: Mapping[str, str]) -> str:
    return " ".join(f"+{axis}" if value == "+" else value for axis, value in bundle.items() if value not in ("-", "0"))


def _list_task_words(document: Document, preceding_words: Sequence[str]) -> list[Completion]:
    """List the keywords at the start of a task line, and after a keyword its values."""
    descriptions = KEYWORD_DESCRIPTIONS
    if preceding_words:
        descriptions = describe_values(preceding_words[0], document.scoped_compilation.module)
    return [Completion(word, "keyword", description, word) for word, description in descriptions.items()]


def _list_axes(scope: PhonemeScope) -> list[Completion]:
    features = scope.inventory.features
    kinds_by_name = dict.fromkeys(features.axes, "axis") | dict.fromkeys(features.nodes, "node")
    return [Completion(name, "feature", kind, name) for name, kind in kinds_by_name.items()]


def _list_features(scope: PhonemeScope) -> list[Completion]:
    """List each unambiguous feature name. `axis:value` is listed only where `value` alone is ambiguous."""
    meanings_by_name = scope.inventory.features.meanings
    axes_by_name = [
        (name, meanings[0][0])
        for name, meanings in meanings_by_name.items()
        if len(meanings) == 1 and (":" not in name or len(meanings_by_name.get(name.partition(":")[2], ())) > 1)
    ]
    axes_by_name += [(name, meanings[0][0]) for name, meanings in scope.prosody.meanings.items() if ":" not in name]
    return [Completion(name, "feature", axis, name) for name, axis in axes_by_name]


def _list_symbols(scope: PhonemeScope, *, include_ipa: bool) -> list[Completion]:
    features_by_phoneme = format_phoneme_features(scope)
    if include_ipa:
        ipa_features = {symbol: _format_bundle(bundle) for symbol, bundle in load_ipa_features().bundles.items()}
        features_by_phoneme = ipa_features | features_by_phoneme
    classes = [Completion(name, "class", "class", name) for name in scope.classes.declared]
    return classes + [
        Completion(format_symbol(phoneme), "phoneme", features, f"{phoneme} {features}")
        for phoneme, features in features_by_phoneme.items()
    ]

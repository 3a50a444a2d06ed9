"""Derivation tables: the steps from underlying to surface form, for several forms side by side."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from featc.diagnostics import FeatError, Span
from featc.language import Language
from featc.pipeline.derivation import list_step_forms
from featc.pipeline.transcriber import Options, join_lines
from featc.utils.arguments import validate_instance, validate_strings
from featc.utils.display import Displayed
from featc.utils.strings import normalize_nfc

_BOUNDARY_TEXTS = {"#": " ", "##": " ‖ "}


@dataclass(frozen=True)
class DerivationTable(Displayed):
    """The result of `featc.derive`, with one column for each form.

    Attributes:
        forms: The input forms.
        underlying: Each form's phonemes before the rules.
        steps: For each rule that changes any form, its name and its output for each form, or None where it does not
            apply.
        surface: Each form's phonemes after the rules.
    """

    forms: list[str]
    underlying: list[str]
    steps: list[tuple[str, list[str | None]]]
    surface: list[str]

    def rows(self) -> list[dict[str, Any]]:
        """Return the rows from `underlying` to `surface`, with the key `rule` and one key for each form."""
        rows: list[tuple[str, Any]] = [("underlying", self.underlying), *self.steps, ("surface", self.surface)]
        return [{"rule": name, **dict(zip(self.forms, cells, strict=True))} for name, cells in rows]

    def as_json(self) -> dict[str, Any]:
        """Return the attributes, as `featc derive --json` prints them."""
        return vars(self) | {"steps": [{"rule": name, "forms": cells} for name, cells in self.steps]}


def derive(
    language: Language, forms: Iterable[str], *, stress: bool | None = None, syllables: bool = False
) -> DerivationTable:
    """Tabulate the derivation of each form.

    Args:
        language: The language whose rules apply.
        forms: Spelled words, or phonemes between slashes.
        stress: Whether to show stress; by default, as the language declares.
        syllables: Whether to show syllable breaks.

    Returns:
        The table.

    Raises:
        FeatError: If a form cannot be transcribed.
        TypeError: If `language` is not a `Language`, or `forms` are not strings.

    Examples:
        >>> featc.derive(featc.load("polish"), ["chleb", "/dɔm/"]).steps
        [('voicing', ['xlɛp', None])]
    """
    validate_instance(language, "language", Language, "a language")
    forms = [normalize_nfc(form) for form in validate_strings(forms, "forms")]
    step_names: list[str] = []  # the same for every form
    columns = []
    surface = []
    for line_number, form in enumerate(forms, 1):
        is_spelled = not (len(form) > 1 and form[0] == form[-1] == "/")
        utterance = language.pipeline.run(join_lines([form]), Options(is_spelled, stress, syllables), trace=True)
        if utterance.failed:
            raise FeatError([utterance.create_diagnostic(0, Span("<input>", line_number))])
        step_forms = list(list_step_forms(utterance, 0))
        step_names = [step.name for step, _ in step_forms]
        columns.append([_format_form(symbols) for _, symbols in step_forms])
        surface.append(_format_form(utterance.to_tuples()[0]))
    steps = []
    for name, (inputs, outputs) in zip(step_names[1:], pairwise(zip(*columns, strict=True)), strict=True):
        if inputs != outputs:
            changes = [None if after == before else after for before, after in zip(inputs, outputs, strict=True)]
            steps.append((name, changes))
    return DerivationTable(forms, [column[0] for column in columns], steps, surface)


def _format_form(symbols: Iterable[str]) -> str:
    """Join `symbols` into IPA text, in which a stress mark replaces the syllable break before it."""
    text = "".join(_BOUNDARY_TEXTS.get(symbol, symbol) for symbol in symbols)
    return normalize_nfc(text.replace(".ˈ", "ˈ").replace(".ˌ", "ˌ")) or "∅"

"""Converts transcriptions to an aligner's phones, in which every symbol is a sound."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from featc.io.dictionaries import ARPABET
from featc.ipa.segments import NON_SYLLABIC, SEPARATORS, STRESS_MARKS, SYLLABIC, is_tone, is_vowel
from featc.language import Language
from featc.phonology.prosody import HEAD, OUTSIDE, ROLE_BITS, TAIL
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import Stream

Form = tuple[str, ...]
_ARPABET_STRESS_DIGITS = {"": "0", "ˈ": "1", "ˌ": "2"}


def convert_to_phones(forms: Sequence[Form], language: Language | None, *, has_stress: bool) -> list[Form]:
    """Remove boundaries, and attach each stress mark and tone to its nucleus.

    Args:
        forms: Transcriptions, with stress marks and tones as separate symbols.
        language: Defines the nuclei and tones. Without it, or without its `syllables:`, the IPA does.
        has_stress: Whether ARPAbet vowels get stress digits.

    Returns:
        The phones of each form.
    """
    symbols = {symbol for form in forms for symbol in form}
    phonemes = set(language.phonemes) if language else set()
    # In SAMPA, a digit is a phoneme.
    tones = {symbol for symbol in symbols if is_tone(symbol) and not (symbol.isdigit() and symbol in phonemes)}
    if language and language.symbols.prosody:
        tones.update(language.symbols.prosody.tones)
    boundaries = {"#", "##", *SEPARATORS} - phonemes
    if language and language.syllabifier and not symbols.isdisjoint([*STRESS_MARKS, *tones]):
        roles = _parse_roles(forms, language, tones)
    else:
        roles = [_infer_roles(form) for form in forms]
    return [
        _attach_prosody(form, form_roles, tones, boundaries, has_stress=has_stress)
        for form, form_roles in zip(forms, roles, strict=True)
    ]


def _parse_roles(forms: Sequence[Form], language: Language, tones: Collection[str]) -> list[list[int]]:
    """Return the syllable role of each symbol of each form, by the language's syllabifier."""
    assert language.syllabifier
    symbols = language.symbols
    symbol_ids = symbols.ids | {"#": symbols.edge, "##": symbols.pause}
    symbol_ids |= {symbols.names[toned_id]: phoneme_id for (phoneme_id, _), toned_id in symbols.toned_ids.items()}
    # No nucleus spans a stress mark or a tone.
    symbol_ids |= dict.fromkeys([*STRESS_MARKS, *tones], symbols.syllable_break)
    id_list = [symbol_ids.get(symbol, symbols.pause) for form in forms for symbol in ("##", *form)]
    ids = np.array([*id_list, symbols.pause], np.int32)
    stream = language.syllabifier.syllabify(Stream(ids, np.arange(len(ids))), select_backend(ids))
    all_roles = (stream.syllable_positions & ROLE_BITS).tolist()
    roles = []
    start = 1
    for form in forms:
        # A model may write phones that its language lacks.
        is_parsed = all(symbol in symbol_ids for symbol in form)
        roles.append(all_roles[start : start + len(form)] if is_parsed else _infer_roles(form))
        start += len(form) + 1
    return roles


def _infer_roles(form: Form) -> list[int]:
    return list(map(_infer_role, form))


@cache
def _infer_role(symbol: str) -> int:
    if is_vowel(symbol) and symbol[1:2] == NON_SYLLABIC:
        return OUTSIDE
    is_syllabic_consonant = SYLLABIC in symbol or "\u030d" in symbol
    return HEAD if is_vowel(symbol) or is_syllabic_consonant or _is_arpabet_vowel(symbol) else OUTSIDE


@cache
def _is_arpabet_vowel(symbol: str) -> bool:
    return symbol[0] in "AEIOU" and symbol.isalpha() and ARPABET.fullmatch(symbol) is not None


def _attach_prosody(
    form: Form, roles: Sequence[int], tones: Collection[str], boundaries: Collection[str], *, has_stress: bool
) -> Form:
    """Stress joins the first phone of the next nucleus, and a tone the last phone of the previous one."""
    phones: list[str] = []
    stress = ""
    nucleus_end: int | None = None
    for index, (symbol, role) in enumerate(zip(form, roles, strict=True)):
        if symbol in STRESS_MARKS:
            stress = symbol
        elif symbol in tones and phones:
            phones[-1 if nucleus_end is None else nucleus_end] += symbol
        elif symbol not in boundaries:
            if role in (HEAD, TAIL):
                nucleus_end = len(phones)
            # Without a following nucleus, the stress stays on the phone after its mark.
            is_stressed = role == HEAD or (stress and HEAD not in roles[index:])
            phone_stress = stress if is_stressed else ""
            if has_stress and _is_arpabet_vowel(symbol):
                phones.append(symbol + _ARPABET_STRESS_DIGITS[phone_stress])
            else:
                phones.append(phone_stress + symbol)
            if is_stressed:
                stress = ""
    return tuple(phones)

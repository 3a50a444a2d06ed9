"""Recognizes the notations of textbooks among unknown symbols and features, and names featc's own."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from featc.utils.strings import format_names, normalize_nfd

_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_ANGLE_HINT = "angle brackets are not supported: write a line for each case. Letters need no brackets"
# The usual definition of each cover symbol.
_COVER_SYMBOLS = {
    "C": "[-syllabic]",
    "V": "[+syllabic]",
    "N": "[+nasal]",
    "G": "{j w}",
    "L": "{l r}",
    "O": "[-sonorant]",
    "R": "[+sonorant -syllabic]",
}
_FEATURES_BY_DIACRITIC = {"ː": "+long", "\u0304": "+long", "\u0306": "-long", "\u0303": "+nasal", "\u0301": "stressed"}
# The abbreviations and synonyms that are not a prefix of exactly one usual feature.
_ABBREVIATIONS = {
    "cons": "consonantal",
    "vce": "voice",
    "vcd": "voice",
    "vd": "voice",
    "rd": "round",
    "rnd": "round",
    "lo": "low",
    "bk": "back",
    "sg": "spread",
    "cg": "constricted",
    "dr": "delayed-release",
    "delrel": "delayed-release",
    "atr": "tense",
    "aspirated": "spread",
    "asp": "spread",
    "spread-glottis": "spread",
    "glottalised": "constricted",
    "glottalized": "constricted",
    "ejective": "constricted",
    "constricted-glottis": "constricted",
    "sibilant": "strident",
    "voiced": "voice",
    "rounded": "round",
}


class Advice(NamedTuple):
    """The hint for an unknown name, and the text that replaces the name if that is certain."""

    hint: str
    fix: str | None = None


def explain_symbol(text: str, class_names: Collection[str]) -> Advice | None:
    """Return featc's notation for the unknown symbol `text` in a file with `class_names`, or None if there is none."""
    if text in ("X", "Y", "Z", "W", "...", "…"):
        return Advice("write `[]` for any phoneme, and `[]*` in a context for any number of them")
    if text in _COVER_SYMBOLS:
        return Advice(f"declare it as a class, such as `class {text} = {_COVER_SYMBOLS[text]}`, or as a phoneme")
    if re.fullmatch("[1-9]", text):
        return Advice(f"write `${text}` for an element of a rule's target; a tone is declared in `syllables:`")
    if re.fullmatch("-+", text):
        return Advice(f"the arrow is `->`; a morpheme boundary is declared by `boundaries {text}`")
    if text == "+":
        return Advice("declare a morpheme boundary by `boundaries +`; for one or more, write `C C*`")
    if re.search(r"\$(?![0-9])", text):
        hint = "write `.` for the edge of a syllable, which needs a block `syllables:`, and `#` for that of a word"
        return Advice(hint, text.replace("$", " . ").strip())
    if re.search("[<>⟨⟩〈〉]", text):
        return Advice(_ANGLE_HINT)
    return explain_class_suffix(text, [*class_names, *_COVER_SYMBOLS, "σ"])


def explain_class_suffix(text: str, class_names: Collection[str]) -> Advice | None:
    """Explain a `text` that is one of `class_names` with a suffix, or a subscript after a bracket."""
    text = normalize_nfd(text)
    base = max((name for name in map(normalize_nfd, class_names) if text.startswith(name)), key=len, default="")
    suffix = text.removeprefix(base)
    name = base or "C"
    if base and suffix == "+":
        return Advice(f"write `{name} {name}*` for one or more; a boundary needs a space, as in `{name} +`")
    if base and suffix == "?":
        return Advice(f"write `({name})` for an optional element", f"({name})")
    if base and suffix in _FEATURES_BY_DIACRITIC:
        feature = _FEATURES_BY_DIACRITIC[suffix]
        return Advice(f"a class takes no diacritic: write `[{name} {feature}]`, or `[{feature}]` in a result")
    digits = _SUBSCRIPTS + "0-9" if base else _SUBSCRIPTS
    match = re.fullmatch(f"([{digits}]?)([{_SUPERSCRIPTS}]?)((?<=[{_SUBSCRIPTS}]).*)?", suffix)
    if not match or not (match[1] or (base and match[2])):
        return None
    min_count = unicodedata.digit(match[1]) if match[1] else 0
    if match[2]:
        max_count = unicodedata.digit(match[2])
        pattern = " ".join([name] * min_count + [f"({name})"] * (max_count - min_count))
        return Advice(f"write `{pattern}` for {min_count} to {max_count}")
    if not min_count:
        return Advice(f"write `{name}*` for any number, in a context", f"{base}* {match[3] or ''}".strip())
    pattern = " ".join([name] * (min_count + 1))
    return Advice(
        f"write `{pattern}*` for {min_count} or more. For an index, write `{name}` in the target, "
        "and refer to the target's elements as `$1` and `$2`"
    )


def explain_feature(text: str, axis_names: Collection[str]) -> Advice | None:
    """Return featc's notation for the unknown feature `text` in a system with `axis_names`, or None."""
    if re.search("[<>⟨⟩〈〉]", text):
        return Advice(_ANGLE_HINT)
    prefix, name = re.findall("^(-?[α-ω]|[-+0±=]?)(.*)", text, re.DOTALL)[0]
    abbreviation = name.lower().replace(".", "")
    if prefix in ("+", "-") and abbreviation in ("stress", "stressed"):
        feature = "stressed" if prefix == "+" else "unstressed"
        return Advice(f"write `{feature}`, which needs the line `stress` in a block `syllables:`", feature)
    if prefix == "±":
        return Advice(f"omit `{text}` to match both values, or write the variable `α{name}`")
    names = [axis for axis in axis_names if axis.lower() == abbreviation]
    names = names or [axis for axis in axis_names if axis.lower() == _ABBREVIATIONS.get(abbreviation)]
    if not names and len(abbreviation) > 1:
        names = [axis for axis in axis_names if axis.lower().startswith(abbreviation)]
    features = [(prefix or "+") + axis for axis in names]
    if len(features) > 1:
        return Advice(f"write one of {format_names(features)}")
    return Advice(f"did you mean `{features[0]}`?", features[0]) if features else None

"""Reads the stress and tone settings of the block `syllables:`, and defines the prosodic features of rules."""

from collections.abc import Mapping

from featc import limits
from featc.compiler.scopes.features import FeatureResolver
from featc.compiler.scopes.view import AnnotationPredicate
from featc.diagnostics import DiagnosticCollector
from featc.phonology.prosody import (
    CODA,
    HEAD,
    HEAVY,
    ONSET,
    ROLE_BITS,
    STRESS_BITS,
    STRESS_NAMES,
    TAIL,
    TONE_BITS,
    TONE_SHIFT,
    Prosody,
)
from featc.phonology.system import Axis
from featc.syntax import tree

_ROLES_BY_NAME = {"onset": (ONSET,), "nucleus": (HEAD, TAIL), "coda": (CODA,)}
_RESERVED_NAMES = (*STRESS_NAMES, *_ROLES_BY_NAME, "light", "heavy", "stressed", "toneless")


def index_settings(block: tree.Syllables, diagnostics: DiagnosticCollector) -> dict[str, tree.SyllableLine]:
    """Return the lines of `block` by their keyword. Duplicates are reported to `diagnostics`."""
    lines: dict[str, tree.SyllableLine] = {}
    for line in block.lines:
        if lines.setdefault(line.key.text, line) is not line:
            diagnostics.add_duplicate(line.key.span, "setting", line.key.text, lines[line.key.text].span)
    return lines


def read_prosody(block: tree.Syllables, diagnostics: DiagnosticCollector) -> Prosody:
    """Return the stress mode and the tones of `block`, without the vowels yet. Errors go to `diagnostics`."""
    lines = index_settings(block, diagnostics)
    tones = _read_tones(lines["tones"], diagnostics) if "tones" in lines else {}
    if "stress" not in lines:
        return Prosody("none", tuple(tones.values()), tuple(tones), (), ())
    is_hidden = False
    for pair in lines["stress"].values:
        is_hidden = pair.key.text == "hidden" and not pair.value
        if not is_hidden:
            diagnostics.add_unknown_name(pair.span, "option", pair.key.text, ["hidden"])
    return Prosody("hidden" if is_hidden else "shown", tuple(tones.values()), tuple(tones), (), ())


def _read_tones(line: tree.SyllableLine, diagnostics: DiagnosticCollector) -> dict[str, str]:
    """Return the symbol of each tone, by its name."""
    tones: dict[str, str] = {}
    for pair in line.values:
        name = pair.key.text.replace("◌", "")
        symbol = (pair.value or pair.key).text.replace("◌", "")
        if name in tones or name in _RESERVED_NAMES or symbol in tones.values():
            message = f"`{pair.key.text}` is declared already"
            diagnostics.add_error("duplicate-tone", pair.span, message, "give each tone a unique symbol and name")
        elif not symbol:
            diagnostics.add_error("empty-tone", pair.span, "this tone has no symbol", "write, for example, `H:˥`")
        elif len(tones) == limits.MAX_TONES:
            message = f"a language has at most {limits.MAX_TONES} tones"
            diagnostics.add_error("too-many-tones", pair.span, message, "remove this one")
        else:
            tones[name] = symbol
    return tones


def make_default_axes(block: tree.Syllables | None) -> dict[str, Axis]:
    """Return the axes for the stress and tones of `block` that a system has unless it redeclares them."""
    return _make_prosodic_axes(read_prosody(block, DiagnosticCollector())) if block else {}


def _make_prosodic_axes(prosody: Prosody) -> dict[str, Axis]:
    axes = {}
    if prosody.stress != "none":
        axes["stress"] = Axis("stress", "axis", STRESS_NAMES, (0.0, 0.5, 1.0))
    if prosody.tones:
        names = ("toneless", *prosody.tone_names)
        axes["tone"] = Axis("tone", "tones", names, (0.0,) * len(names))
    return axes


def make_prosodic_resolver(prosody: Prosody | None, diagnostics: DiagnosticCollector) -> FeatureResolver:
    """Return the resolver for the role, weight, stress and tone features of `prosody`. It reports to `diagnostics`."""
    if prosody is None:
        return FeatureResolver([], diagnostics)
    role_axis = Axis("role", "onehot", tuple(_ROLES_BY_NAME), ())
    weight_axis = Axis("weight", "onehot", ("light", "heavy"), ())
    resolver = FeatureResolver([role_axis, weight_axis, *_make_prosodic_axes(prosody).values()], diagnostics)
    if prosody.stress != "none":
        resolver.meanings["stressed"] = resolver.meanings["stress:stressed"] = [("stress", "stressed")]
    for name, symbol in zip(prosody.tone_names, prosody.tones, strict=True):
        resolver.meanings.setdefault(symbol, [("tone", name)])
    return resolver


def encode_prosody(bundle: Mapping[str, str], resolver: FeatureResolver) -> tuple[int, int]:
    """Encode the stress and tone of a bundle as prosody bits.

    Args:
        bundle: Values of prosodic features. `stressed` is ignored, because it is not a single value.
        resolver: The result of `make_prosodic_resolver`.

    Returns:
        The mask of the bits that `bundle` specifies, and their values.
    """
    mask = bits = 0
    if bundle.get("stress") in STRESS_NAMES:
        mask |= STRESS_BITS
        bits |= STRESS_NAMES.index(bundle["stress"])
    if "tone" in bundle:
        mask |= TONE_BITS
        bits |= resolver.axes["tone"].values.index(bundle["tone"]) << TONE_SHIFT
    return mask, bits


def make_prosodic_predicate(bundle: Mapping[str, str], resolver: FeatureResolver) -> AnnotationPredicate:
    """Return a test for the features of `bundle`, as `resolver` defines them. It fails outside a syllable."""
    mask, bits = encode_prosody(bundle, resolver)
    roles = _ROLES_BY_NAME[bundle["role"]] if "role" in bundle else (ONSET, HEAD, TAIL, CODA)

    def has_features(position: int, prosody_bits: int) -> bool:
        if "weight" in bundle and bool(position & HEAVY) != (bundle["weight"] == "heavy"):
            return False
        if bundle.get("stress") == "stressed" and not prosody_bits & STRESS_BITS:
            return False
        return position & ROLE_BITS in roles and prosody_bits & mask == bits

    return has_features

"""Formats the oracle's patterns and lines as `.feat` source."""

from tests.oracle.patterns import walk_elements


def is_single_symbol(element):
    return not any(child[0] == "sequence" for child in walk_elements([element]))


def format_element(element):
    """Format an element, or a list of them."""
    match element:
        case list():
            return " ".join(map(format_element, element))
        case ("set", members) if not is_single_symbol(element):
            return f"{{{', '.join(map(format_element, members))}}}"
        case ("set", members):
            return f"{{{format_element(members)}}}"
        case ("sequence", elements):
            return format_element(elements)
        case ("class", name, _):
            return name
        case ("matrix" | "segment", features):
            return f"[{format_features(features)}]"
        case ("intersection", features, operand):
            return f"[{format_element(operand)} {format_features(features)}]"
        case ("changed copy", features, number):
            return f"[${number} {format_features(features)}]"
        case ("syllable", features):
            return f"[σ {format_features(features)}]" if features else "σ"
        case ("not", operand):
            return f"!{format_element(operand)}"
        case ("optional", elements):
            return f"({format_element(elements)})"
        case ("star", body):
            return f"{format_element(body)}*"
        case ("copy", number):
            return f"${number}"
    return element


def format_feature(axis, value):
    if isinstance(value, tuple):
        name, is_negated = value
        return "-" * is_negated + name.removesuffix(axis) + axis
    return value + axis if value in "+-" else value


def format_features(features):
    return " ".join(format_feature(axis, value) for axis, value in features.items())


def format_line(line):
    text = f"  {format_element(line.target) or '∅'} -> {format_element(line.result) or '0'}"
    for keyword, contexts in (("/", line.where), ("unless", line.unless)):
        if contexts:
            formatted = (f"{format_element(left)} _ {format_element(right)}" for left, right in contexts)
            text += f" {keyword} {', '.join(formatted)}"
    return text

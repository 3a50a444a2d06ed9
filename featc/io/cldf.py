"""The notation of CLDF's `Segments` column and of orthography profiles, as Lexibank's tools read it."""


def parse_segments(text: str) -> list[str]:
    """Return the sounds and boundary markers of a space-separated CLDF segment string.

    `source/target` is the sound `target`; `source` only records the original transcription. `k.j` is a group of two
    sounds, and `∅` is no sound. A token with an empty target, such as `h/`, has no defined value and is kept unchanged.

    Args:
        text: The value of a `Segments` cell, or of a profile's `IPA` cell.

    Returns:
        The segments in order. The markers `+`, `_` and `#` are kept.

    Examples:
        >>> parse_segments("p.j á/a h/∅ + ∅ t")
        ['p', 'j', 'a', '+', 't']
    """
    segments = []
    for token in text.split():
        group = token.split(".")
        for member in group if all(group) else [token]:
            segments.append(member.partition("/")[2] or member)
    return [segment for segment in segments if segment != "∅"]

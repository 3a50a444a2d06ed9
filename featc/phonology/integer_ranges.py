"""Parses lists of integers and ranges, such as `8 12 20..22`."""

import re

from featc import limits
from featc.diagnostics import Span, make_error

_MAX_VALUE = 2**31 - 1


def parse_integer_ranges(text: str, setting: str, span: Span | None) -> tuple[int, ...]:
    """Return the distinct integers of a list such as `8 12 20..22`, in their order.

    Args:
        text: Integers and inclusive ranges, separated by spaces or commas.
        setting: The task line that the list is for: `hidden`, `seeds` or `sizes`.
        span: The location for errors.

    Raises:
        FeatError: An item is malformed, or past the limit for `setting`.
    """
    max_value = limits.MAX_HIDDEN_UNITS if setting == "hidden" else _MAX_VALUE
    values: list[int] = []
    for item in re.split(r"[\s,]+", text.strip()):
        match = re.fullmatch(r"([0-9]{1,12})(?:\.\.([0-9]{1,12}))?", item)
        numbers = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not numbers:
            message = f"`{item}` is not a whole number or a rising range"
            raise make_error("invalid-integer-range", span, message, "write a list such as `8 12 20..22`")
        if numbers[-1] > max_value or len(values) + len(numbers) > limits.MAX_NETWORKS:
            hint = f"`{setting}` takes at most {limits.MAX_NETWORKS:,} numbers, each up to {max_value:,}"
            raise make_error("integer-range-too-large", span, f"`{item}` is past the limit", hint)
        values += numbers
    return tuple(dict.fromkeys(values))

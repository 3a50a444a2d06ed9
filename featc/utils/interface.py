"""Names options in messages as the user types them: `pick="A"` in Python, and `--pick A` on the command line."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

# Not a context variable, because a command owns its process, worker threads included.
_is_command_line = False


@contextmanager
def use_command_line() -> Iterator[None]:
    """Make the messages that are created within the `with` block name flags instead of keywords."""
    global _is_command_line
    previous_value = _is_command_line
    _is_command_line = True
    try:
        yield
    finally:
        _is_command_line = previous_value


def select_wording(*, python: str, command_line: str) -> str:
    """Return the text `python` or the text `command_line`, for an option that differs in more than its syntax."""
    return command_line if _is_command_line else python


def format_option(keyword: str, value: str | float | None = None) -> str:
    """Return an option in backticks, in the syntax of the interface in use.

    Args:
        keyword: The name of the keyword argument. The flag has the same name, with hyphens for underscores.
        value: The value to suggest, if any. True and False give `--flag` and `--no-flag`.

    Returns:
        The keyword argument or the flag.

    Examples:
        >>> format_option("pick"), format_option("pick", "A"), format_option("force", True)
        ('`pick=`', '`pick="A"`', '`force=True`')
    """
    if not _is_command_line:
        literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else value
        return f"`{keyword}={'' if value is None else literal}`"
    flag = keyword.replace("_", "-")
    if value is None or value is True:
        return f"`--{flag}`"
    if value is False:
        return f"`--no-{flag}`"
    return f"`--{flag} {shlex.quote(str(value))}`"

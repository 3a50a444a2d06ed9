"""Options in messages, as keywords and as flags."""

import pytest

from featc.utils.interface import format_option, select_wording, use_command_line


@pytest.mark.parametrize(
    ("arguments", "keyword", "flag"),
    [
        (["pick"], "`pick=`", "`--pick`"),
        (["pick", "Old Norse"], '`pick="Old Norse"`', "`--pick 'Old Norse'`"),
        (["process_id", 0], "`process_id=0`", "`--process-id 0`"),
        (["force", True], "`force=True`", "`--force`"),
        (["ids", False], "`ids=False`", "`--no-ids`"),
    ],
)
def test_format_option(arguments, keyword, flag):
    with use_command_line():
        assert format_option(*arguments) == flag
    assert format_option(*arguments) == keyword


def test_select_wording():
    with use_command_line():
        assert select_wording(python="a", command_line="b") == "b"
    assert select_wording(python="a", command_line="b") == "a"

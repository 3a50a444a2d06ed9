"""Tasks that predict the phonemes of the middle letter of a window over a text."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, override

import numpy as np

from featc import limits
from featc.diagnostics import Span, make_error
from featc.phonology.splits import ShareSplit, TextSplit
from featc.phonology.task import Task
from featc.utils.arrays import Array
from featc.utils.strings import normalize_nfc
lazy from featc.io.data import Data, load_text_content
lazy from featc.io.files import decode_utf8
lazy from featc.io.lines import split_lines

LETTER_CODES = ("unary", "box", "binary")


class WindowLines(NamedTuple):
    """The lines that a window task uses.

    Attributes:
        lines: The line number and text of each.
        line_ends: `(L,)` cumulative lengths of the lines, with their line breaks.
        duplicate_count: How many lines of the file were left out as repetitions.
    """

    lines: list[tuple[int, str]]
    line_ends: Array
    duplicate_count: int


@dataclass(frozen=True, eq=False, kw_only=True)
class WindowTask(Task):
    """A task that predicts the phonemes of the middle letter of a window.

    Attributes:
        window: The width of the window in characters. It is odd.
        letters: The letter codes to compare, from `LETTER_CODES`.
        layers: The numbers of hidden layers.
    """

    description = "a window task"
    keywords = ("letters", "layers")
    split_type = TextSplit

    window: int
    letters: tuple[str, ...] = ("unary",)
    layers: tuple[int, ...] = (1,)
    split: TextSplit = field(default_factory=ShareSplit)

    @override
    def count_networks(self) -> int:
        return super().count_networks() * len(self.letters) * len(self.layers)

    @override
    def replace_data(self, data: Data) -> Self:
        content = load_text_content(data)
        return replace(self, data_name=content.name, data=np.frombuffer(content.data, np.uint8))

    @override
    def trim_data(self) -> Self:
        if self.data is None:
            return self
        lines = dict(self.select_lines().lines)
        # Unused lines stay as empty ones, so that errors have the line numbers of the file.
        text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
        return replace(self, data=np.frombuffer(text.encode(), np.uint8))

    def select_lines(self) -> WindowLines:
        """Return the lines of the text that the split uses.

        Raises:
            FeatError: The text is too short for the split, or past the limit.
        """
        location = Span(self.data_name)
        text = decode_utf8(self.get_content(), self.data_name)
        all_lines = [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip()]
        # A repeated line could be both trained and tested on.
        unique_lines: dict[str, tuple[int, str]] = {}
        for number, line in all_lines:
            unique_lines.setdefault(normalize_nfc(line).strip().casefold(), (number, line))
        lines = list(unique_lines.values())
        line_ends = np.cumsum([len(normalize_nfc(line)) + 1 for _, line in lines])
        line_count = self.split.count_used_lines(line_ends, location)
        if line_count < 2:
            message = "the text needs a line to train on and one to test on"
            raise make_error("text-too-short", location, message, "put a sentence on each line")
        if (character_count := line_ends[line_count - 1]) > limits.MAX_WINDOW_CHARACTERS:
            message = (
                f"a window task takes at most {limits.MAX_WINDOW_CHARACTERS:,} characters; "
                f"this text has {character_count:,}"
            )
            raise make_error(
                "text-too-long", location, message, "use part of it, with a line such as `split 13000 5000`"
            )
        return WindowLines(lines[:line_count], line_ends[:line_count], len(all_lines) - len(lines))

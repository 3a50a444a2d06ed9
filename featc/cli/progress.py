"""Reports the progress of training on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import override

from rich import progress
from rich.console import Console

from featc.cli.console import print_stderr
from featc.utils.progress import Progress

LOG_SECONDS = 15.0


class _ProgressBar(Progress):
    """Updates a bar on a terminal."""

    def __init__(self, display: progress.Progress, label: str) -> None:
        self._display = display
        self._task_id = display.add_task(label, total=None)

    @override
    def start(self, total: int) -> None:
        self._display.reset(self._task_id, total=total)

    @override
    def advance(self) -> None:
        self._display.advance(self._task_id)
        if self._display.finished:
            self._display.stop()  # erases the bar before the results are printed


class _ProgressLog(Progress):
    """Prints at most one line every `LOG_SECONDS`, for a log file. A shorter run prints nothing."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._completed_count = 0
        self._total_count = 1
        self._start_time = time.monotonic()
        self._last_log_time = self._start_time

    @override
    def start(self, total: int) -> None:
        self._completed_count = 0
        self._total_count = total

    @override
    def advance(self) -> None:
        self._completed_count += 1
        now = time.monotonic()
        if now - self._last_log_time >= LOG_SECONDS:
            self._last_log_time = now
            elapsed = now - self._start_time
            print_stderr(f"{self._label}: {self._completed_count:,} of {self._total_count:,} after {elapsed:,.0f} s")


@contextmanager
def show_progress(label: str) -> Iterator[Progress]:
    """Yield a callback that shows `label` with a bar if standard error is a terminal, and otherwise in log lines."""
    if not sys.stderr.isatty():
        yield _ProgressLog(label)
        return
    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        yield _ProgressBar(display, label)

"""Thread pools. NumPy and XLA release the GIL, so threads keep every core busy."""

import os
import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, copy_context

# NumPy holds the GIL between its operations, so more threads than this gain nothing.
_MAX_NUMPY_WORKERS = 4


def count_cores() -> int:
    """Return the number of cores that this process may use."""
    return os.process_cpu_count() or 1


@contextmanager
def _open_pool(worker_count: int) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool that cancels its queued calls on exit, so that an interruption does not wait for them."""
    pool = ThreadPoolExecutor(worker_count, initializer=_inherit_context, initargs=(copy_context(),))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _inherit_context(context: Context) -> None:
    """Copy `context` into a worker thread, so that its warnings reach the caller's sink."""
    for variable, value in context.items():
        variable.set(value)


def map_parallel[S, T](
    function: Callable[[S], T],
    items: Iterable[S],
    is_large: Callable[[S], bool] | None = None,
    max_workers: int = _MAX_NUMPY_WORKERS,
) -> Iterator[T]:
    """Apply a function to each item on several threads, with only a few results in memory at a time.

    Args:
        function: The function to apply.
        items: Its arguments, which are read lazily.
        is_large: Whether to read ahead after an item. Interactive input is small, and the next item may not come
            until the user has seen this one's result. By default, all items are large.
        max_workers: The maximum number of threads.

    Yields:
        The results, in the order of `items`.

    Raises:
        Exception: Any error of `function` or of reading `items`, after the results of all earlier items.
    """
    if isinstance(items, list | range) and len(items) == 1:
        yield function(items[0])
        return
    remaining = iter(items)
    is_exhausted = False
    input_error: Exception | None = None

    def read_until_small_item() -> Iterator[S]:
        nonlocal is_exhausted, input_error
        try:
            for item in remaining:
                yield item
                if is_large and not is_large(item):
                    return
        except Exception as error:  # `Executor.map` would discard the buffered results
            input_error = error
        is_exhausted = True

    worker_count = min(max_workers, count_cores())
    with _open_pool(worker_count) as pool:
        while not is_exhausted:
            yield from pool.map(function, read_until_small_item(), buffersize=worker_count)
    if input_error:
        raise input_error


def run_interleaved[S, T](function: Callable[[S], Iterable[T | None]], items: Iterable[S]) -> Generator[T]:
    """Run a generator function on each item, with one thread for each core.

    Args:
        function: The generator function. After an error or an interruption it is stopped at its next `yield`, so
            a long one should yield None periodically.
        items: Its arguments.

    Yields:
        Each value other than None that `function` yields, in the order of completion.
    """
    remaining = iter(list(items))
    stop_event = threading.Event()
    # A worker's future is queued when the worker ends.
    results: queue.SimpleQueue[T | Future[None]] = queue.SimpleQueue()

    def run_worker() -> None:
        for item in remaining:
            for result in function(item):
                if result is not None:
                    results.put(result)
                if stop_event.is_set():
                    return

    worker_count = count_cores()
    with _open_pool(worker_count) as pool:
        try:
            for _ in range(worker_count):
                pool.submit(run_worker).add_done_callback(results.put)
            for _ in range(worker_count):
                while not isinstance(result := results.get(), Future):
                    yield result
                result.result()
        finally:
            stop_event.set()

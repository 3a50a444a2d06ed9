"""Shares a sweep among the processes that `jax.distributed` has joined."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import jax
import numpy as np
from jax.experimental.multihost_utils import process_allgather

from featc.diagnostics import make_error
from featc.utils.arguments import validate_count
from featc.utils.interface import select_wording


class Cluster:
    """The processes that run a sweep together: only this one, unless `jax.distributed.initialize` was called.

    Attributes:
        size: The number of processes.
        index: The index of this process.
    """

    def __init__(self) -> None:
        self.size = jax.process_count()
        self.index = jax.process_index()

    def select_shard[T](self, items: Sequence[T]) -> Sequence[T]:
        """Return this process's share of `items`."""
        return items[self.index :: self.size]

    def gather_items(self, items: list[Any]) -> list[Any]:
        """Return the `items` of all processes, which must be JSON data. Blocks until every process has called it."""
        if self.size == 1:
            return items
        data = np.frombuffer(json.dumps(items).encode(), np.uint8)
        with _redirect_stdout_to_stderr():
            sizes = process_allgather(np.int32(len(data)))
            rows = process_allgather(np.pad(data, (0, sizes.max() - len(data)), constant_values=ord(" ")))
        return [item for row in rows for item in json.loads(row.tobytes())]

    def check_agreement(self, digest: str) -> None:
        """Raise a `FeatError` unless all processes have the same `digest`."""
        if set(self.gather_items([digest])) != {digest}:
            message = "the processes were given different data, settings or versions of featc"
            raise make_error("cluster-mismatch", None, message, "start each with the same command and files")


@contextmanager
def _redirect_stdout_to_stderr() -> Iterator[None]:
    """Redirect file descriptor 1, to which Gloo, JAX's backend for collectives on CPUs, logs its connections."""
    saved_stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(saved_stdout, 1)
        os.close(saved_stdout)


def join_cluster(coordinator: str | None = None, processes: int | None = None, process: int | None = None) -> int:
    """Make this process one of several that share each later sweep.

    Arguments that are None are taken from Slurm, Open MPI or another launcher that JAX supports.

    Args:
        coordinator: The `HOST:PORT` at which process 0 listens.
        processes: The number of processes.
        process: The index of this process, from 0.

    Returns:
        The index of this process.

    Raises:
        FeatError: `process` is out of range, or JAX cannot initialize the cluster.

    Examples:
        >>> featc.join_cluster("localhost:7777", processes=2, process=2)
        Traceback (most recent call last):
        featc.diagnostics.FeatError: error: there is no process 2 among 2
          help: process indices start at 0
    """
    if processes is not None:
        processes = validate_count(processes, "processes")
    if process is not None:
        process = validate_count(process, "process", minimum=0)
    if processes is not None and process is not None and process >= processes:
        message = f"there is no process {process} among {processes}"
        raise make_error("invalid-process-index", None, message, "process indices start at 0")
    is_local = coordinator and coordinator.rpartition(":")[0] in ("localhost", "127.0.0.1", "[::1]")
    bind_address = coordinator if is_local else None
    jax.config.update("jax_enable_preemption_service", False)  # it would intercept SIGTERM
    try:
        jax.distributed.initialize(coordinator, processes, process, coordinator_bind_address=bind_address)
    except (ValueError, RuntimeError) as error:
        options = select_wording(
            python="`coordinator`, `processes` and `process`",
            command_line="`--coordinator HOST:PORT`, `--processes` and `--process-id`",
        )
        hint = f"start under Slurm or MPI, or give {options}"
        raise make_error("cluster-unavailable", None, f"cannot join the other processes: {error}", hint) from None
    return jax.process_index()

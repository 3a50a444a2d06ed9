"""Runs every job of an experiment once: in this process, in another process, or in an interrupted earlier sweep."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from typing import Any

from featc.diagnostics import emit_warning
from featc.training.checkpoint import Checkpoint
from featc.training.cluster import Cluster
from featc.training.experiment import Experiment
from featc.training.results import Results
from featc.training.runs import Outcome
from featc.training.selection import train_best_model
from featc.utils.progress import Progress

# Processes exchange outcomes after this many jobs each, so that none waits long for another.
_JOBS_PER_ROUND = 4096


def run_sweep(
    experiment: Experiment[Any], checkpoint: Checkpoint, record: dict[str, Any], progress: Progress, *, curves: bool
) -> Results[Any]:
    """Train the jobs that have no outcome yet, shared among the processes.

    Args:
        experiment: The task with its data.
        checkpoint: Supplies the outcomes of an interrupted sweep, and receives the new ones.
        record: The settings, which the results store.
        progress: Is advanced for each finished job.
        curves: Whether runs record their accuracies during training.

    Returns:
        The results of all jobs, in every process.
    """
    cluster = Cluster()
    job_indices = {job: index for index, job in enumerate(experiment.jobs)}
    job_count = len(job_indices)
    cluster.check_agreement(checkpoint.digest)
    progress.start(job_count)
    outcomes: dict[int, Outcome[Any]] = {}

    def add_outcomes(entries: Iterable[Any]) -> None:
        for index, outcome in entries:
            if index not in outcomes:
                outcomes[index] = Outcome.from_json(outcome, experiment.run_type)
                progress.advance()

    add_outcomes(cluster.gather_items(list(checkpoint.read_entries())))
    if outcomes:
        message = f"continuing an interrupted sweep: {len(outcomes):,} of {job_count:,} networks were done"
        emit_warning("sweep-resumed", None, message)
    elif stale_paths := checkpoint.find_stale_paths():
        message = f"starting a new sweep: the interrupted sweep in {stale_paths[-1]} had other data or settings"
        emit_warning("stale-checkpoint", None, message)
    missing = [job for job, index in job_indices.items() if index not in outcomes]
    round_size = _JOBS_PER_ROUND * cluster.size if cluster.size > 1 else job_count
    for start in range(0, len(missing), round_size):
        entries = []
        jobs = cluster.select_shard(missing[start : start + round_size])
        with closing(experiment.train_jobs(jobs, curves=curves)) as completed:
            for job, outcome in completed:
                entry = [job_indices[job], outcome.as_json()]
                entries.append(entry)
                checkpoint.append_entry(entry)
                add_outcomes([entry])
        add_outcomes(cluster.gather_items(entries))
    if checkpoint.has_write_error:
        message = f"{checkpoint.path} could not be written, so an interrupted sweep would start again"
        emit_warning("unwritable-checkpoint", None, message)
    runs = {job: outcomes[index].run for job, index in job_indices.items()}
    ordered_outcomes = [outcomes[index] for index in range(job_count)]
    return experiment.create_results(ordered_outcomes, partial(train_best_model, experiment, runs, record), record)

"""Selects and trains the model that a sweep saves, without using its test rows."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from featc.training.experiment import Experiment
from featc.training.runs import Job, Run

# Each validated hidden size costs several networks for each system and template.
_MAX_HIDDEN_SIZES = 5


def train_best_model(experiment: Experiment[Any], runs: Mapping[Job, Run], record: dict[str, Any]) -> Any:
    """Return the model of the setting that scores best in validation within the model's training rows.

    Args:
        experiment: The task with its data.
        runs: The result of each job of the sweep.
        record: The sweep's settings, which the model stores with its own run.
    """
    seeds_by_setting: dict[Job, list[Job]] = {}
    for job in _limit_hidden_sizes(experiment.list_model_candidates()):
        seeds_by_setting.setdefault(replace(job, seed=0), []).append(job)
    settings = list(seeds_by_setting.values())
    details: dict[str, Any] = {}
    best_setting = settings[0]
    if len(settings) > 1:
        validation_runs = _run_validation(experiment, [jobs[0] for jobs in settings], runs)
        best_index = max(range(len(settings)), key=lambda index: _rank_setting(validation_runs[index]))
        best_setting = settings[best_index]
        details["validation_accuracy"] = _rank_setting(validation_runs[best_index])[0]
    job = max(best_setting, key=lambda job: _rank_fit([runs[job]]))
    final_job, final_details = experiment.get_final_job(job)
    model_record = record | {"run": runs[job].as_json() | details | final_details}
    # Training is deterministic, so the sweep need not keep or send any weights.
    return experiment.train_model(final_job, json.dumps(model_record))


def _limit_hidden_sizes(jobs: Sequence[Job]) -> list[Job]:
    sizes = sorted({job.hidden for job in jobs})
    indices = np.linspace(0, len(sizes) - 1, _MAX_HIDDEN_SIZES).round().astype(int)
    selected_sizes = {sizes[index] for index in indices}
    return [job for job in jobs if job.hidden in selected_sizes]


def _run_validation(experiment: Experiment[Any], candidates: Sequence[Job], runs: Mapping[Job, Run]) -> list[list[Run]]:
    """Return the validation runs of each candidate. Those that the sweep has are not trained again."""
    validation_jobs = [experiment.list_validation_jobs(candidate) for candidate in candidates]
    missing = [job for jobs in validation_jobs for job in jobs if job not in runs]
    all_runs = {**runs, **{job: outcome.run for job, outcome in experiment.train_jobs(missing)}}
    return [[all_runs[job] for job in jobs] for jobs in validation_jobs]


def _rank_setting(runs: Sequence[Run]) -> tuple[float, ...]:
    return _compute_mean([run.test_accuracy for run in runs]), *_rank_fit(runs)


def _rank_fit(runs: Sequence[Run]) -> tuple[float, float]:
    """Prefer the higher training score, and then the smaller weights."""
    return _compute_mean([run.train_accuracy for run in runs]), _compute_mean([-run.size for run in runs])


def _compute_mean(values: Sequence[float]) -> float:
    """Return the mean, or negative infinity if there are no values or a network diverged."""
    return float(np.nan_to_num(np.mean(values), nan=-np.inf)) if values else -np.inf

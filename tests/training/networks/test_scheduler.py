"""Scheduling networks on threads and on an accelerator."""

from dataclasses import replace

import numpy as np
import pytest

import featc
from featc.training.columns.column_experiment import ColumnExperiment
from featc.training.columns.context import TaskContext
from featc.training.columns.dataset import read_dataset
from featc.training.columns.learners.perceptron_learner import PerceptronLearner, TrialFactory
from featc.training.columns.splitter import Splitter
from featc.training.networks.scheduler import train_batched, train_networks
from featc.training.overrides import override_task
from featc.training.trials import create_trainer


@pytest.mark.slow
def test_batch_agrees_with_threads():
    turkish = featc.load("turkish")
    task = override_task(turkish, "past_classic", hidden=range(3, 8))
    context = TaskContext(turkish, Splitter(read_dataset(turkish, task), turkish.get_segments()))
    jobs = ColumnExperiment(context, PerceptronLearner()).jobs

    def create_job_trainer(index):
        trial = TrialFactory(context).create_trial(jobs[index])
        # This threshold stops training before rounding errors can grow.
        training_set = trial.network.training_set._replace(threshold=np.float32(30))
        return create_trainer(replace(trial, network=replace(trial.network, training_set=training_set)))

    batched, threaded = (
        sorted((run.hidden, run.steps, run.size) for _, (run, *_) in results)
        for results in (
            train_batched(map(create_job_trainer, range(5)), 2),
            train_networks(range(5), lambda _: None, create_job_trainer),
        )
    )
    np.testing.assert_allclose(batched, threaded, rtol=1e-4)
    assert len({steps for _, steps, _ in batched}) > 1

"""The learners of a task on columns. To add one, implement `Learner` in a module here and extend `create_learner`."""

from typing import Any

lazy from featc.phonology.column_task import ColumnTask
lazy from featc.training.columns.learners.estimator_learner import EstimatorLearner
lazy from featc.training.columns.learners.learner import Learner
lazy from featc.training.columns.learners.perceptron_learner import PerceptronLearner
lazy from featc.training.columns.learners.transducer_learner import TransducerLearner


def create_learner(task: ColumnTask, estimator: Any) -> Learner:
    """Return the learner for `task`, or for `estimator` unless that is None."""
    if estimator is not None:
        return EstimatorLearner(estimator)
    return TransducerLearner() if task.is_transducer else PerceptronLearner()

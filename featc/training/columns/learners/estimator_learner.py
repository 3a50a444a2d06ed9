"""Learns a task on columns with any estimator that has scikit-learn's `fit` and `predict`."""

from collections.abc import Generator, Iterable
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, override

from featc.diagnostics import Span, make_error
from featc.phonology.column_task import ColumnTask
from featc.training.columns.column_runs import ColumnJob, ColumnRun
from featc.training.columns.context import TaskContext
from featc.training.columns.fitted_estimator import FittedEstimator
from featc.training.columns.learners.fixed_width import (
    ENCODING_CACHE_SIZE,
    EncodedRows,
    EncodingKey,
    create_task_model,
    encode_dataset,
)
from featc.training.columns.learners.learner import Learner
from featc.training.columns.scoring import Scorer
from featc.training.columns.task_model import TaskModel
from featc.training.runs import Outcome


class EstimatorLearner(Learner):
    """Fits a copy of `estimator` for each job, on the inputs that a perceptron would get."""

    def __init__(self, estimator: Any) -> None:
        # The saved model is fitted on first use, by when the caller may have changed the estimator.
        self._estimator = deepcopy(estimator)

    @override
    def adapt_task(self, task: ColumnTask) -> ColumnTask:
        if task.ratings is not None and not hasattr(self._estimator, "predict_proba"):
            message = f"ratings need probabilities, but `{type(self._estimator).__name__}` has no `predict_proba`"
            hint = "pass a `model` that has it, such as `LogisticRegression()`, or train the task without ratings"
            raise make_error("estimator-without-probabilities", Span(task.ratings_name), message, hint)
        return replace(task, hidden=(0,), recipe="default", references=())

    @override
    def train_jobs(
        self, context: TaskContext, jobs: Iterable[ColumnJob], *, curves: bool
    ) -> Generator[tuple[ColumnJob, Outcome[ColumnRun]]]:
        encode_cached = lru_cache(ENCODING_CACHE_SIZE)(partial(encode_dataset, context))
        for job in jobs:
            rows = encode_cached(EncodingKey.from_job(context, job))
            estimator = self._fit_estimator(context, job, rows)
            log_probabilities = None
            if (ratings := context.data.ratings) and rows.rated_inputs is not None:
                answers = rows.get_answer_ids(ratings)
                log_probabilities = estimator.score_answers(rows.rated_inputs, answers, rows.target_system.pad_id)
            scorer = Scorer(context.splitter, job, rows.masks)
            training_fields = {"steps": 0, "converged": True, "size": 0}
            yield job, scorer.create_outcome(estimator.predict(rows.inputs), {}, training_fields, log_probabilities)

    @override
    def train_model(self, context: TaskContext, job: ColumnJob, record: str) -> TaskModel:
        rows = encode_dataset(context, EncodingKey.from_job(context, job))
        return create_task_model(context, job, rows, record, estimator=self._fit_estimator(context, job, rows))

    def _fit_estimator(self, context: TaskContext, job: ColumnJob, rows: EncodedRows) -> FittedEstimator:
        targets = context.data.targets[rows.masks.training]
        if context.task.target.has_sounds:
            targets = rows.representatives[targets]
        return FittedEstimator.fit(self._estimator, rows.inputs[rows.masks.training], targets, job.seed)

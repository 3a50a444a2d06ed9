"""`featc.train`, which runs a task of a language."""

from collections.abc import Callable
from typing import Any

from featc.diagnostics import make_error
from featc.io.data import Data
from featc.language import Language
from featc.phonology.column_task import ColumnTask
from featc.phonology.task import Task
from featc.phonology.window_task import WindowTask
from featc.training.columns.column_experiment import ColumnExperiment
from featc.training.experiment import Experiment, ExperimentOptions
from featc.training.overrides import Names, Numbers, override_task
from featc.training.record import create_checkpoint, create_record
from featc.training.results import Results
from featc.training.sweep import run_sweep
from featc.training.systems import resolve_systems
from featc.training.windows.window_experiment import WindowExperiment
from featc.utils.arguments import validate_instance
from featc.utils.progress import Progress

_EXPERIMENT_FACTORIES: dict[type[Task], Callable[[Language, Any, ExperimentOptions], Experiment[Any]]] = {
    ColumnTask: ColumnExperiment.from_task,
    WindowTask: WindowExperiment.from_task,
}


def train(
    language: Language,
    task: str,
    *,
    data: Data | None = None,
    test: Data | None = None,
    ratings: Data | None = None,
    skip_incomplete: bool = False,
    network: str | None = None,
    recipe: str | None = None,
    systems: Any = None,
    templates: Names = None,
    hidden: Numbers = None,
    seeds: Numbers = None,
    letters: Names = None,
    model: Any = None,
    baselines: bool = True,
    curves: bool = False,
    progress: Progress | None = None,
    on_results: Callable[[Results[Any]], None] | None = None,
) -> Results[Any]:
    """Train the networks of a task and compare its encodings. The options override the task's lines.

    Args:
        language: The language that declares the task.
        task: The name of the task.
        data: The table or text to train on, as a file or in memory.
        test: A table to test on, as a file or in memory.
        ratings: A table with the task's inputs, a candidate answer in the target column, and a column `rating`. Each
            run is scored by the rank correlation of the candidates' log probabilities with the ratings.
        skip_incomplete: Whether to leave out, with a count, the rows that have an empty cell in a column that the
            task reads. Otherwise they are an error.
        network: `perceptron` or `transducer`, for a task on columns.
        recipe: `default`, `classic` for a perceptron, or `adam` for a transducer.
        systems: The systems to compare: one, a list, or a dict by name. Each is a name such as `binary` or
            `ipa:binary`, or a system, language, model, fit or imported table.
        templates: The names of the templates to compare, for a perceptron.
        hidden: The sizes of the hidden layer: an integer, several, or a string such as `"8 12 20..22"`.
        seeds: The random seeds, in the same forms.
        letters: The letter codes to compare, for a window task.
        model: An estimator with scikit-learn's `fit` and `predict`, to use in place of the networks.
        baselines: Whether to train the one-hot and shuffled baselines too.
        curves: Whether each run records its accuracies during training.
        progress: Is notified of each finished network.
        on_results: Is called with the results before the checkpoint is deleted, so that no training is lost if
            saving them fails.

    Returns:
        `ColumnResults` or `WindowResults`, depending on the kind of task.

    Raises:
        FeatError: A name is unknown, an option does not apply to the task, or the data is invalid or too small.
        TypeError: An argument has the wrong type.

    Examples:
        >>> turkish = featc.load("turkish")
        >>> results = featc.train(turkish, "past", systems="binary", templates="cv2", hidden=10, seeds=1)
        >>> results.model.predict(["yaz", "küs"])
        ['dı', 'tü']
    """
    validate_instance(language, "language", Language, "a language")
    language, system_names, missing_phonemes = resolve_systems(language, systems)
    settings = override_task(
        language,
        task,
        data,
        test=test,
        ratings=ratings,
        network=network,
        recipe=recipe,
        systems=system_names,
        templates=templates,
        hidden=hidden,
        seeds=seeds,
        letters=letters,
    )
    if model is not None and (isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict"))):
        raise TypeError(
            f"`model` must be an estimator with `fit` and `predict`, such as `LogisticRegression()`; got {model!r}"
        )
    if model is not None and isinstance(settings, ColumnTask) and settings.is_transducer:
        message = f"`model=` takes fixed-width inputs, but the network of `{settings.name}` is a transducer"
        raise make_error("conflicting-task-settings", None, message, 'pass `network="perceptron"` too')
    incomplete_count = 0
    if skip_incomplete:
        settings, incomplete_count = settings.remove_incomplete_rows()
    options = ExperimentOptions(baselines, model, missing_phonemes)
    experiment = _EXPERIMENT_FACTORIES[type(settings)](language, settings, options)
    curves = curves and settings.split.records_curves
    record = create_record(language, experiment.task) | {"baselines": baselines, "curves": curves}
    record |= {"skip_incomplete": bool(skip_incomplete), "incomplete_rows": incomplete_count}
    if model is not None:
        record["model"] = type(model).__name__
    checkpoint = create_checkpoint(record)
    results = run_sweep(experiment, checkpoint, record, progress or Progress(), curves=curves)
    if on_results:
        on_results(results)
    checkpoint.delete_file()
    return results

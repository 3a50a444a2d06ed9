"""Saves and loads trained models. A change to any stored key needs a new format version and a migration."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from featc.diagnostics import Span, emit_warning, make_error
from featc.g2p.ensemble import SearchConfig
from featc.g2p.model import LexiconModel
from featc.g2p.vocabulary import Vocabulary
from featc.io.outputs import check_output
from featc.loader import IdentifiedFile, Source, identify_path
from featc.phonology.task import remove_task_data
from featc.storage.container import write_container
from featc.storage.language import LANGUAGE, NUMBERS, SCRIPT, SYMBOLS, TEXTS, WORD_LIST
from featc.storage.schema import FLAG, INTEGER, NUMBER, TENSOR, TEXT, DictOf, ListOf, Nullable, Record
from featc.storage.task import COLUMN
from featc.training.columns.perceptron_model import PerceptronModel
from featc.training.columns.preprocessing import StandardScaler
from featc.training.columns.spelling import TargetSpelling
from featc.training.columns.task_model import TaskModel
from featc.training.columns.transducer_model import TransducerModel
from featc.training.transducer.mixture import TransducerMixture
from featc.training.transducer.tokens import TokenTable
from featc.training.transducer.transducer import Transducer
from featc.training.windows.window_model import WindowModel
from featc.utils.arguments import validate_instance

Model = TaskModel | WindowModel | LexiconModel

_STANDARD_SCALER = Record(StandardScaler, {"mean": TENSOR, "spread": TENSOR}, attributes={"spread": "scale"})
_TARGET_SPELLING = Record(
    TargetSpelling, {"answers": DictOf(TEXT), "letters": DictOf(TEXT)}, attributes={"answers": "cells"}
)
_PERCEPTRON_MODEL = Record(
    PerceptronModel,
    {
        "language": LANGUAGE,
        "inputs": ListOf(COLUMN),
        "answer": COLUMN,
        "system": TEXT,
        "lacking": TEXTS,
        "template": Nullable(TEXT),
        "slots": ListOf(INTEGER),
        "classes": DictOf(TEXTS),
        "others": _STANDARD_SCALER,
        "number": _STANDARD_SCALER,
        "hidden": INTEGER,
        "activation": TEXT,
        "weights": ListOf(TENSOR),
        "coding": ListOf(TENSOR),
        "sharpness": NUMBER,
        "representatives": Nullable(TENSOR),
        "spelling": _TARGET_SPELLING,
        "record": TEXT,
    },
    attributes={
        "answer": "target",
        "lacking": "missing_phonemes",
        "slots": "slot_counts",
        "others": "input_scaler",
        "number": "target_scaler",
        "coding": "scaling",
        "sharpness": "inverse_temperature",
    },
)
_TRANSDUCER = Record(
    Transducer,
    {
        "parameters": DictOf(TENSOR),
        "table": Record(TokenTable, {"inputs": TENSOR, "vectors": TENSOR, "write_offsets": TENSOR}),
        "max_growth": INTEGER,
    },
)
_TRANSDUCER_MODEL = Record(
    TransducerModel,
    {
        "language": LANGUAGE,
        "inputs": ListOf(COLUMN),
        "target": COLUMN,
        "system": TEXT,
        "missing_phonemes": TEXTS,
        "classes": DictOf(TEXTS),
        "input_scaler": _STANDARD_SCALER,
        "spelling": _TARGET_SPELLING,
        "transducer": Record(TransducerMixture, {"networks": ListOf(_TRANSDUCER), "weights": NUMBERS}),
        "record": TEXT,
    },
)
_WINDOW_MODEL = Record(
    WindowModel,
    {
        "language": LANGUAGE,
        "system": TEXT,
        "width": INTEGER,
        "slots": INTEGER,
        "alphabet": TENSOR,
        "seen": TENSOR,
        "code": TENSOR,
        "input_offset": NUMBER,
        "sentence_ends": TEXT,
        "hidden": INTEGER,
        "weights": ListOf(TENSOR),
        "record": TEXT,
    },
)
_VOCABULARY = Record(
    Vocabulary,
    {
        "script": SCRIPT,
        "symbols": SYMBOLS,
        "language": Nullable(LANGUAGE),
        "hint_places": INTEGER,
        "stress_at_nuclei": FLAG,
    },
    attributes={"hint_places": "rule_token_width"},
)
_SEARCH_CONFIG = Record(
    SearchConfig,
    {
        "trust": NUMBER,
        "sure": NUMBER,
        "beam": INTEGER,
        "least": NUMBER,
        "ngram_order": INTEGER,
        "ngram_discounts": NUMBERS,
        "ngram_weight": NUMBER,
        "conditions": TEXTS,
    },
    attributes={
        "trust": "correction_odds",
        "sure": "confidence_threshold",
        "beam": "beam_width",
        "least": "pruning_ratio",
    },
)
_LEXICON_MODEL = Record(
    LexiconModel,
    {
        "signs": _VOCABULARY,
        "labels": TENSOR,
        "allowed": TENSOR,
        "members": ListOf(DictOf(TENSOR)),
        "backward": ListOf(DictOf(TENSOR)),
        "words": TENSOR,
        "search": _SEARCH_CONFIG,
        "lexicon": WORD_LIST,
        "record": TEXT,
    },
    attributes={"signs": "vocabulary", "members": "forward", "words": "training_tokens"},
)
SCHEMAS: dict[str, Record[Any]] = {
    "task model": _PERCEPTRON_MODEL,
    "transducer model": _TRANSDUCER_MODEL,
    "window model": _WINDOW_MODEL,
    "lexicon model": _LEXICON_MODEL,
}


def save_model(model: Model, path: Source, *, force: bool = False) -> None:
    """Write a model to a file, together with its language.

    A model from a word list contains that whole list, which is logged as a warning.

    Args:
        model: A trained model.
        path: The file to write.
        force: Whether to replace a file that is not a model.

    Raises:
        FeatError: If `model` wraps an estimator of another library, or if `path` cannot be written.

    Examples:
        >>> model = featc.train_lexicon([("ab", "a p"), ("ba", "b a")], effort=0.01)
        >>> featc.save_model(model, "words.model")
    """
    validate_instance(model, "model", Model, "a trained model")
    if isinstance(model, PerceptronModel) and model.estimator:
        message = "a model file cannot hold an estimator of another library"
        raise make_error("estimator-not-storable", None, message, "pickle the model")
    check_output(Path(path), "model", force=force)
    kind = next(kind for kind, schema in SCHEMAS.items() if schema.constructor is type(model))
    write_container(Path(path), kind, SCHEMAS[kind], _remove_task_data(model))
    if isinstance(model, LexiconModel):
        message = f"{path} contains the whole training word list; share it only where that list may be shared"
        emit_warning("model-contains-word-list", None, message)


def _remove_task_data[T](model: T) -> T:
    """Return a model without the task tables that its language has if it comes from a file of an earlier format."""
    if isinstance(model, LexiconModel):
        return replace(model, vocabulary=_remove_task_data(model.vocabulary))
    if isinstance(model, TaskModel | WindowModel | Vocabulary) and model.language:
        return replace(model, language=replace(model.language, tasks=remove_task_data(model.language.tasks)))
    return model


def load_model(path: Source) -> Model:
    """Load a model.

    Args:
        path: A file that `featc train` or `save_model` wrote.

    Returns:
        The model, of the class that was saved.

    Raises:
        FeatError: If the file is missing or damaged, or is not a model.

    Examples:
        >>> featc.save_model(featc.train_lexicon([("ab", "a p"), ("ba", "b a")], effort=0.01), "words.model")
        >>> featc.load_model("words.model").transcribe(["a"])
        [('a',)]
    """
    return deserialize_model(identify_path(Path(path)))


def deserialize_model(file: IdentifiedFile) -> Model:
    """Return the model in `file`. Raises `FeatError` if the file is not a model or is damaged."""
    if file.container is None or file.kind not in SCHEMAS:
        hint = "make one with `featc train … -o MODEL`"
        raise make_error("not-a-model", Span(str(file.path)), "this file is not a model", hint)
    model: Model = file.container.deserialize(SCHEMAS[file.kind])
    return model

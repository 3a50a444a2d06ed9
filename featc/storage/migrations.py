"""Migrations of the record and tensors of an older file to the current format version.

The constants here were hard-coded in the release that wrote the file. They must never change.
"""

from typing import Any

import numpy as np

from featc.utils.arrays import Array

type JsonObject = dict[str, Any]

_SYMBOLS_WITHOUT_PROSODY: JsonObject = {"abstract": [], "boundaries": [], "prosody": None}


def migrate_content(version: int, kind: str, content: JsonObject, tensors: dict[str, Array]) -> None:
    """Update `content` and `tensors` in place, for a file of this `kind` with the format version `version`."""
    if version < 2:
        _migrate_from_v1(kind, content, tensors)
    if version < 3:
        _migrate_from_v2(kind, content)
    if version < 4:
        _migrate_from_v3(kind, content)


def get_language_record(kind: str, content: JsonObject) -> JsonObject | None:
    """Return the JSON data of the language in the `content` of a file of this `kind`, or None if it has none."""
    if kind == "language":
        return content
    # A lexicon model's language is in its vocabulary, which is stored as `signs`.
    language: JsonObject | None = content.get("signs", content).get("language")
    return language


def _migrate_from_v3(kind: str, content: JsonObject) -> None:
    if language := get_language_record(kind, content):
        language["classes"] = {}
        for machine in filter(None, [language["spelling"], *language["rules"]]):
            machine |= {"pairs": None, "is_skipped": None, "break_flags": None}
        for task in language["tasks"].values():
            task |= {"network": "perceptron", "ratings_name": "", "ratings": None}


def _migrate_from_v2(kind: str, content: JsonObject) -> None:
    if language := get_language_record(kind, content):
        for system in language["feature_systems"].values():
            system["fit_record"] = {"rows": [], "phonemes": []}
        for task in language["tasks"].values():
            task["group_by"] = []
    if kind == "task model":
        content["representatives"] = None


def _migrate_from_v1(kind: str, content: JsonObject, tensors: dict[str, Array]) -> None:
    if language := get_language_record(kind, content):
        _migrate_language_from_v1(language, tensors)
    if kind == "task model":
        _migrate_task_model_from_v1(content, tensors)
    elif kind == "window model":
        is_centred = tensors[content["code"]].mean().round(1) >= 0.3
        content["input_offset"] = 0.5 if is_centred else 0.0
        content["sentence_ends"] = "\n.!?…。।؟"
    elif kind == "lexicon model":
        _migrate_lexicon_model_from_v1(content, tensors)


def _migrate_task_model_from_v1(model: JsonObject, tensors: dict[str, Array]) -> None:
    _migrate_columns_from_v1(model)
    tensors["empty floats"] = np.zeros(0)
    model |= {key: {"mean": "empty floats", "spread": "empty floats"} for key in ("others", "number")}
    model |= {"slots": [model["slots"]], "lacking": [], "classes": {}, "sharpness": 8}
    model["spelling"] = {"answers": {}, "letters": {}}


def _migrate_lexicon_model_from_v1(model: JsonObject, tensors: dict[str, Array]) -> None:
    """Add to `model` and `tensors` the keys that format 1 lacks, with the values that it implied."""
    model.setdefault("backward", [])
    model["lexicon"] = _add_empty_word_list(tensors)
    model["signs"]["symbols"] |= _SYMBOLS_WITHOUT_PROSODY
    model["signs"] |= {"hint_places": 2, "stress_at_nuclei": False}
    tensors["decay rates"] = np.clip(np.linspace(-0.6, 1.4, 48), 0, 1).astype(np.float32)
    for weights in (*model["members"], *model["backward"]):
        weights["fading"] = "decay rates"
    training_token_count = len(tensors[model["words"]])
    model["search"] = {
        "conditions": [],
        "trust": 4.0,
        "sure": 0.99,
        "beam": 4,
        "least": 0.0,
        "ngram_order": 8,
        "ngram_discounts": [0.75, 1.1, 1.4],
        "ngram_weight": float(np.interp(training_token_count, (5e3, 7e4, 3e5), (0.15, 0.3, 0.45))),
    }


def _migrate_language_from_v1(language: JsonObject, tensors: dict[str, Array]) -> None:
    language["symbols"] |= _SYMBOLS_WITHOUT_PROSODY
    language |= {"syllabifier": None, "text": None, "lexicon": _add_empty_word_list(tensors)}
    _migrate_exceptions_from_v1(language, tensors)
    for system in language["feature_systems"].values():
        system |= {"prosody": None, "prosodic": 0, "stress_axis": None, "shows_stress": False, "composing": None}
    for task in language["tasks"].values():
        _migrate_columns_from_v1(task)
        task |= {"test_name": "", "test": None}
        task["split"] |= {"phonemes": [], "position": "any"}
    for machine in (language["spelling"], *language["rules"]):
        _migrate_machine_from_v1(machine, tensors)


def _migrate_machine_from_v1(machine: JsonObject, tensors: dict[str, Array]) -> None:
    """In version 1, outputs did not depend on the input symbol, and were ordered in the rule's direction."""
    machine |= {"offsets": None, "input": None, "values": None, "optional": False, "set_names": [], "sets": None}
    outputs = tensors[machine["outputs"]]
    origins = tensors[machine["origins"]]
    if machine["leftward"]:
        outputs = outputs[:, ::-1]
        origins = -origins[:, ::-1]
    tensors[machine["outputs"]] = outputs[:, None]
    tensors[machine["origins"]] = origins


def _migrate_columns_from_v1(task_or_model: JsonObject) -> None:
    """In version 1, a task or its model had one input column, and every column had the type `sounds`."""
    input_column = task_or_model.pop("question")
    task_or_model["inputs"] = [input_column | {"holds": "sounds"}] if input_column else []
    if task_or_model["answer"]:
        task_or_model["answer"] |= {"holds": "sounds"}


def _migrate_exceptions_from_v1(language: JsonObject, tensors: dict[str, Array]) -> None:
    """In version 1, the words and phonemes of exceptions were padded rows of ids."""
    exceptions = language["exceptions"]
    letters = [*language["script"]["letters"], ""]  # the last id is the padding
    letter_ids = tensors[exceptions.pop("letters")]
    phoneme_ids = tensors[exceptions["phonemes"]]
    is_phoneme = phoneme_ids != len(language["symbols"]["plain"])
    exceptions["words"] = "".join("".join(letters[i] for i in word) + "\n" for word in letter_ids.tolist())
    exceptions |= {"lengths": "exception lengths", "final": "final exceptions"}
    tensors[exceptions["phonemes"]] = phoneme_ids[is_phoneme]
    tensors["exception lengths"] = is_phoneme.sum(axis=1)
    tensors["final exceptions"] = np.ones(len(letter_ids), bool)


def _add_empty_word_list(tensors: dict[str, Array]) -> JsonObject:
    """Add the tensors of an empty `WordList` to `tensors`, and return its JSON data."""
    tensors["empty integers"] = np.zeros(0, np.int32)
    tensors["empty flags"] = np.zeros(0, bool)
    return {"words": "", "final": "empty flags"} | dict.fromkeys(["phonemes", "lengths", "lines"], "empty integers")

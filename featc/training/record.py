"""Describes a sweep completely enough to repeat it, and to recognize its checkpoint."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from featc.io.cache import SWEEP_CACHE
from featc.language import Language
from featc.phonology import splits
from featc.phonology.task import Task
from featc.storage.container import compute_fingerprint
from featc.storage.language import LANGUAGE
from featc.storage.task import TASK
from featc.training.checkpoint import Checkpoint, NullCheckpoint
from featc.utils.arrays import Array
from featc.utils.jax_utils import get_versions


def create_record(language: Language, task: Task) -> dict[str, Any]:
    """Return the settings of `task` under their stored keys, with digests of `language` and the data."""
    tensors: dict[str, Array] = {}
    settings = TASK.serialize(task, "", tensors)
    test = tensors.get(settings["test"])
    ratings = tensors.get(settings["ratings"])
    omitted_keys = ("name", "data_name", "test_name", "ratings_name", "references", "notes")
    return {
        "language": language.name,
        "language_sha256": compute_fingerprint(LANGUAGE, replace(language, tasks={}, lines=())),
        "task": task.name,
        **{key: value for key, value in settings.items() if key not in omitted_keys},
        "question": next(iter(settings["inputs"]), None),
        "test": settings["test_name"] or None,
        "test_sha256": None if test is None else _compute_sha256(test.tobytes()),
        "ratings": settings["ratings_name"] or None,
        "ratings_sha256": None if ratings is None else _compute_sha256(ratings.tobytes()),
        "data": task.data_name,
        "data_sha256": _compute_sha256(task.get_content()),
        "versions": get_versions(),
    }


def create_checkpoint(record: dict[str, Any]) -> Checkpoint:
    """Return the checkpoint for the settings in `record` and this training code, whatever the data files are called."""
    source_paths = [*sorted(Path(__file__).parent.rglob("*.py")), Path(splits.__file__)]
    settings = record | {"data": None, "test": None, "ratings": None, "versions": None}
    digest = _compute_sha256(repr((settings, [path.read_bytes() for path in source_paths])).encode())
    task_key = _compute_sha256(f"{record['language']} {record['task']}".encode())[:12]
    checkpoint_type = NullCheckpoint if "model" in record else Checkpoint
    return checkpoint_type(SWEEP_CACHE.directory, task_key, digest)


def _compute_sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

"""The baselines for whole words that need no network: the input copied, and the affix rule."""

from collections import defaultdict

import numpy as np
from rapidfuzz.distance import Levenshtein

from featc.training.columns.affix_rule import AffixRule
from featc.training.columns.column_runs import ColumnJob, ColumnRun
from featc.training.columns.context import TaskContext
from featc.training.columns.dataset import Dataset
from featc.training.columns.groups import encode_rows
from featc.training.columns.padding import Word, remove_padding
from featc.training.columns.scoring import Scorer
from featc.training.runs import AFFIX_RULE, COPIED_INPUT, Outcome
from featc.utils.arrays import Array, Ragged

RULE_BASELINES = (COPIED_INPUT, AFFIX_RULE)


def run_rule_baseline(context: TaskContext, job: ColumnJob) -> Outcome[ColumnRun]:
    """Score a baseline that has no network. It has no probabilities, and so no rating correlation.

    Args:
        context: The task with its data. Its target must have sounds.
        job: The split, and one of `RULE_BASELINES` as its `system`.

    Returns:
        The run and its errors.
    """
    masks = context.splitter.split_rows(job.seed, job.part)
    pad = context.splitter.segments.pad
    answers = remove_padding(context.data.targets, pad)
    words = _select_source_words(context.data, answers, masks.training)
    if job.system == AFFIX_RULE:
        words = _apply_affix_rules(context.data, words, answers, masks.training)
    predictions = Ragged.from_sequences(words).to_padded(pad)
    scorer = Scorer(context.splitter, job, masks)
    return scorer.create_outcome(predictions, {}, {"steps": 0, "converged": True, "size": 0})


def _select_source_words(data: Dataset, answers: list[Word], is_training: Array) -> list[Word]:
    """Return the words of the sound input that has the least edit distance from `answers` in the training rows."""
    rows = np.flatnonzero(is_training).tolist()
    columns = [list(map(tuple, sounds.tolist())) for sounds in data.sounds]
    return min(columns, key=lambda words: sum(Levenshtein.distance(words[row], answers[row]) for row in rows))


def _apply_affix_rules(data: Dataset, words: list[Word], answers: list[Word], is_training: Array) -> list[Word]:
    """Inflect each of `words` by the rule of the training rows that have the same labels as its row."""
    keys = _encode_labels(data).tolist()
    pairs_by_key: dict[int, list[tuple[Word, Word]]] = defaultdict(list)
    for row in np.flatnonzero(is_training).tolist():
        pairs_by_key[keys[row]].append((words[row], answers[row]))
    rules = {key: AffixRule(pairs) for key, pairs in pairs_by_key.items()}
    if unseen_keys := set(keys) - rules.keys():
        rules |= dict.fromkeys(unseen_keys, AffixRule(pair for pairs in pairs_by_key.values() for pair in pairs))
    return [rules[key].inflect_word(word) for key, word in zip(keys, words, strict=True)]


def _encode_labels(data: Dataset) -> Array:
    """Return an `(N,)` code for each row's combination of label inputs."""
    is_label = [
        column.is_label
        for column in data.task.inputs
        if not column.has_sounds
        for _ in range(len(data.classes[column.name]) if column.is_label else 1)
    ]
    return encode_rows(data.other_inputs[:, np.array(is_label, bool)])

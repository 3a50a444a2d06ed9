"""Fixed features of labels and input tokens, through which embeddings share weights within a natural class."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from featc.g2p.corpus import Corpus
from featc.g2p.vocabulary import FIRST_LETTER_TOKEN
from featc.loader import load_ipa_features
from featc.utils.arrays import Array

# A phone is in a natural class if it has any of the class's features in the language `ipa`.
_NATURAL_CLASSES = [
    set(features.split())
    for features in (
        *("syllabic", "voice", "round", "nasal", "lateral"),
        "bilabial labiodental",
        "dental alveolar postalveolar retroflex",
        "postalveolar retroflex alveolopalatal palatal",
        "velar uvular pharyngeal epiglottal glottal",
        "click stop affricate",
        "affricate fricative",
        "trill tap approximant nasal",
        *("front", "back", "close near-close", "close-mid mid open-mid", "near-open open"),
    )
]
_CLASS_WEIGHT = 0.5


class EmbeddingFeatures(NamedTuple):
    """Features as float32.

    Attributes:
        labels: `(labels, G)`: the code points of each label, so that `aː` and `eː` share one, the classes of its
            first and last phone, and whether it has no phone or several.
        tokens: `(tokens, F)`: for a letter, the mean classes of its labels; for a rule output, the phoneme's features.
    """

    labels: Array
    tokens: Array


def compute_embedding_features(corpus: Corpus) -> EmbeddingFeatures:
    """Return the features of the labels and input tokens of `corpus`."""
    symbols = corpus.vocabulary.symbols
    label_phones = corpus.label_phones
    lengths = (label_phones != symbols.pad).sum(axis=1)
    phone_classes = _compute_class_memberships(symbols.names)
    first_classes = phone_classes[label_phones[:, 0]]
    last_classes = phone_classes[label_phones[np.arange(len(label_phones)), np.maximum(lengths - 1, 0)]]
    label_features = np.column_stack(
        [
            _compute_code_point_indicators(label_phones, symbols.names),
            _CLASS_WEIGHT * first_classes,
            _CLASS_WEIGHT * last_classes,
            lengths == 0,
            lengths > 1,
        ]
    )
    letter_features = _average_by_letter(corpus, np.column_stack([(first_classes + last_classes) / 2, lengths == 0]))
    token_features = np.hstack([letter_features, corpus.vocabulary.compute_rule_token_features()])
    return EmbeddingFeatures(label_features.astype(np.float32), token_features.astype(np.float32))


def _compute_code_point_indicators(label_phones: Array, phone_names: Sequence[str]) -> list[list[bool]]:
    texts = [unicodedata.normalize("NFD", "".join(phone_names[i] for i in row)) for row in label_phones.tolist()]
    code_points = sorted(set("".join(texts)))
    return [[code_point in text for code_point in code_points] for text in texts]


def _average_by_letter(corpus: Corpus, label_values: Array) -> Array:
    """Return `(tokens, C)`: for each letter, the mean of `label_values`, `(labels, C)`, over its occurrences."""
    counts = np.zeros((corpus.vocabulary.token_count, len(label_values)))
    np.add.at(counts, (corpus.token_ids[:, 0], corpus.aligned_labels), 1)
    counts[:FIRST_LETTER_TOKEN] = 0
    return np.asarray(counts @ label_values / np.maximum(counts.sum(axis=1), 1)[:, None])


def _compute_class_memberships(phones: Sequence[str]) -> Array:
    """Return `(phones, classes)` indicators. A phone that is not IPA is in no class."""
    rows = []
    for phone in phones:
        bundle = load_ipa_features().find_features(phone) or {}
        features = {axis if value == "+" else value for axis, value in bundle.items()}
        is_consonant = bool(bundle) and "syllabic" not in features
        is_obstruent = bool(features & {"stop", "affricate", "fricative"}) and "nasal" not in features
        is_voiceless = is_consonant and "voice" not in features
        memberships = [bool(features & class_features) for class_features in _NATURAL_CLASSES]
        rows.append([*memberships, is_consonant, is_obstruent, is_voiceless])
    return np.array(rows, float)

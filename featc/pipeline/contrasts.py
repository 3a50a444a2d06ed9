"""Finds the affricates that a language contrasts with clusters, which decides how unspaced `ts` is read."""

from dataclasses import replace

import numpy as np

from featc.ipa.segments import TIES, has_tie
from featc.phonology.prosody import ONSET, ROLE_BITS
from featc.phonology.symbols import SymbolTable
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import Stream
from featc.runtime.syllabifier import Syllabifier


def add_contrasts(symbols: SymbolTable, syllabifier: Syllabifier | None, *, is_open: bool) -> SymbolTable:
    """Return `symbols` with the settings of its tokenizer.

    Args:
        symbols: The language's symbol table.
        syllabifier: Its syllabifier. A tied phoneme is contrastive if its two parts also form an onset, as Polish
            `t ʂ` does beside `t͡ʂ`.
        is_open: Whether its default system is open.
    """
    contrastive: tuple[str, ...] = ()
    if syllabifier and symbols.prosody and (clusters := _find_clusters(symbols)):
        # Between two vowels, the syllabifier puts the first consonant in the onset only if the cluster is one.
        vowel = symbols.prosody.vowels[0]
        words = np.array([(vowel, *cluster, vowel, symbols.edge) for cluster in clusters.values()], np.int32)
        ids = np.append(np.int32(symbols.edge), words)
        stream = syllabifier.syllabify(Stream(ids, np.arange(len(ids), dtype=np.int32)), select_backend(ids))
        roles = np.asarray(stream.syllable_positions)[1:].reshape(words.shape)[:, 1] & ROLE_BITS
        contrastive = tuple(phoneme for phoneme, role in zip(clusters, roles, strict=True) if role == ONSET)
    if (contrastive, is_open) == (symbols.contrastive, symbols.is_open):
        return symbols
    return replace(symbols, contrastive=contrastive, is_open=is_open)


def _find_clusters(symbols: SymbolTable) -> dict[str, tuple[int, int]]:
    """Return the ids of the two parts of each tied phoneme whose parts are phonemes too."""
    phoneme_ids = {phoneme: phoneme_id for phoneme_id, phoneme in enumerate(symbols.plain)}
    clusters = {}
    for phoneme in filter(has_tie, symbols.plain):
        first, _, second = phoneme.replace(TIES[1], TIES[0]).partition(TIES[0])
        if first in phoneme_ids and second in phoneme_ids:
            clusters[phoneme] = (phoneme_ids[first], phoneme_ids[second])
    return clusters

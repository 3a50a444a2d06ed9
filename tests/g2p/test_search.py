"""Beam search."""

import numpy as np
import pytest

import featc
from featc.g2p.search import encode_words, run_beam_search, score_paths
from tests.g2p.lexicons import generate_lexicon


@pytest.mark.slow
def test_scores_match_beam(write_file):
    lexicon = generate_lexicon(lambda word: word.replace("ti", "tʃi").replace("da", "ta" if len(word) % 2 else "da"))
    model = featc.train_lexicon(write_file("l.tsv", lexicon), effort=0.01)
    token_ids = model.vocabulary.encode_utterance(model.vocabulary.apply_rules("dadati\n")).token_ids[1:7, None]
    ensemble = model._ensemble
    taggers = ensemble.forward_taggers + ensemble.backward_taggers
    candidates = ensemble._get_candidates(token_ids)
    encodings = [encode_words(weights, token_ids) for weights in taggers]
    words, labels, probabilities = run_beam_search(taggers, encodings, candidates, None, beam_width=3, pruning_ratio=0)
    assert (len(taggers), len(words)) == (2, 3)
    log_probabilities = score_paths(taggers, encodings, candidates, words, labels)
    np.testing.assert_allclose(np.exp(log_probabilities), probabilities, rtol=1e-3)

"""From text to phonemes, in stages over one utterance."""

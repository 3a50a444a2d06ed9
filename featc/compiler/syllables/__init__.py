"""Compiles the block `syllables:` to the transducers that syllabify, and to the features for stress and tone."""

"""Analyses of feature systems and rules: diffs, natural classes, derivations, decoding and dictionaries."""

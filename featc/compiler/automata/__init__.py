"""Finite-state constructions for rewrite rules. They work on sets of integers and know nothing of the syntax.

A rule becomes a bimachine: a lookahead transducer reads the input in one direction, and a rewrite transducer reads
the lookahead's output in the other. *Scan order* is the direction of the rewrite transducer. A leftward rule is built
as its mirror image, so "left" means "earlier in scan order" in all modules but `patterns`.
"""

"""Compiles rewrite rules to machines.

`compiler` drives the passes: `validation` checks the structure of each line; `expansion` and `results` enumerate its
`cases`; `alphabet` and `lowering` translate those to the input of `automata`; `tables` lays the bimachine out as
arrays; and `audit` reports what the reachable states reveal.
"""

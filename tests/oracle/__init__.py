"""A reference interpreter of spelling and rules, written from the language reference. It shares no code with featc.

A pattern element is a symbol, "#", "##", ".", "∅", or a tuple: ("set", members), ("class", name, members),
("sequence", elements), ("matrix", features), ("intersection", features, element), ("syllable", features),
("not", element), ("optional", elements), ("star", element), ("copy", number), ("changed copy", features, number).
A feature's value is a string, or a variable as (name, is_negated). A text is a list of symbols, with "##" at both ends.
"""

"""Phoneme input to a generated language, and the declaration `underlying`."""

from tests.oracle.interpreter import merge_word_edges
from tests.oracle.syllables import InterpreterError


def declare_underlying(oracle, phonemes):
    """Return the source of `oracle` with a last line that declares `phonemes` as underlying."""
    return f"{oracle.format_source()}\nunderlying {{{' '.join(phonemes)}}}"


def generate_form(oracle, phonemes):
    """Return one or two words of `phonemes`, as a list of symbols."""
    words = [oracle.rng.choices(phonemes, k=oracle.rng.randint(1, 5)) for _ in range(oracle.rng.choice([1, 1, 2]))]
    return " # ".join(" ".join(word) for word in words).split()


def transcribe_form(oracle, symbols):
    """Return the printed form of `symbols` after all rules, or None if a rule has no result for them."""
    interpreter = oracle.make_interpreter()
    text = ["##", *symbols, "##"]
    try:
        if oracle.syllabifier:
            text = oracle.syllabifier.read_marks(text)
        for rule in oracle.rules:
            text = interpreter.apply_rule(rule, text)
    except InterpreterError:
        return None
    if oracle.syllabifier:
        text = oracle.syllabifier.write_marks(text, show_breaks=False)
    return tuple(merge_word_edges(symbol for symbol in text if symbol not in interpreter.boundaries)[1:-1])

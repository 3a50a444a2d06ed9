"""The semantics of spelling and rules, by example."""

from tests.compiler.helpers import transcribe_text


def test_all_matches_apply(compile_language):
    assert transcribe_text(compile_language("rule lenition:\n  s -> z / V _ V"), "a" + "sa" * 100) == "a" + " z a" * 100


def test_change_spreads_across_chunks(compile_language):
    harmony = compile_language("rule harmony rightward:\n  i -> ɯ / {a ɯ} t _")
    assert transcribe_text(harmony, "a" + "ti" * 3000) == "a" + " t ɯ" * 3000


def test_alternation_spans_chunks(compile_language):
    syncope = compile_language("rule feet rightward:\n  a -> e / a t _")
    assert transcribe_text(syncope, "ta" * 1001) == " ".join(["t a", "t e"] * 500 + ["t a"])


def test_epenthesis_applies_once_at_mark(compile_language):
    epenthesis = compile_language("marks ˈ\nspelling:\n  ' -> ˈ\nrule r:\n  ∅ -> e / t _ s")
    assert transcribe_text(epenthesis, "at'sa") == "a t ˈ e s a"


def test_rule_uses_named_system(compile_language):
    source = """
        system other extends features:
          binary tense
          s = s [+tense]
        rule r in other:
          [+tense] -> ∅
    """
    assert transcribe_text(compile_language(source), "saz") == "a z"


def test_contexts_continue_on_next_line(compile_language):
    assert (
        transcribe_text(compile_language("rule r:\n  s -> z\n    / V _ V\n    unless i _"), "asa isa sa")
        == "a z a # i s a # s a"
    )

"""How a child's declarations override its parent's."""

import featc
from tests.compiler.helpers import HIDDEN_PENULT_STRESS, transcribe_text


def test_child_overrides_rule_and_spelling(write_file, compile_language):
    compile_language("rule one:\n  p -> b\nrule two:\n  f -> v")
    write_file("child.feat", "language child extends x\nrule one:\n  p -> f\nspelling:\n  a -> e")
    assert transcribe_text(featc.load("child.feat"), "pa") == "v e"


def test_child_exception_takes_precedence(compile_language, write_file):
    compile_language("exceptions:\n  Pa -> t a")
    assert (
        transcribe_text(featc.load(write_file("y.feat", "language y extends x\nexceptions:\n  pa -> d i")), "Pa pa")
        == "d i # d i"
    )


def test_child_shadows_stress_names(compile_language, write_file):
    write_file("parent.feat", "language parent extends base\n" + HIDDEN_PENULT_STRESS)
    child = compile_language("language x extends parent\nmarks ˈ\nrule stress:\n  ∅ -> ˈ / _ V #")
    assert transcribe_text(child, "kata") == "k a t ˈ a"

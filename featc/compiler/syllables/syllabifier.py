"""Compiles the patterns of the block `syllables:` to a `Syllabifier`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from featc import limits
from featc.compiler.automata.patterns import Alternation, Pattern, iterate_sets, map_sets
from featc.compiler.automata.recognizer import SizeLimitError
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import Bindings
from featc.compiler.syllables.passes import (
    BREAK_CLASS,
    FIRST_PHONEME_CLASS,
    SKIPPED_CLASS,
    WORD_EDGE_CLASS,
    SyllablePasses,
)
from featc.compiler.syllables.settings import index_settings
from featc.phonology.prosody import Prosody
from featc.runtime.syllabifier import Syllabifier
from featc.syntax import tree
from featc.utils.arrays import Array, downcast_integers


def compile_syllables(block: tree.Syllables, scope: PhonemeScope) -> tuple[Syllabifier, Prosody] | None:
    """Compile the syllable structure of a language.

    Args:
        block: Its block `syllables:`.
        scope: The scope of its default system.

    Returns:
        The syllabifier, and the language's prosody with its vowels filled in; or None after an error.
    """
    diagnostics = scope.diagnostics
    symbols = scope.symbols
    assert symbols.prosody
    lines = index_settings(block, diagnostics)
    if "nucleus" not in lines:
        hint = "add a line such as `nucleus V`"
        diagnostics.add_error("missing-nucleus", block.span, "the syllables have no nucleus", hint)
        return None
    elements = (element for line in lines.values() for element in line.pattern)
    if not scope.validate_phonemes_only(elements) or not scope.inventory.is_complete:
        return None
    any_phoneme = frozenset(symbols.phoneme_ids)
    # By default no onset is legal, and a rime is heavy if it has two phonemes.
    patterns: dict[str, Pattern] = {"onset": (Alternation(()),), "nucleus": (), "heavy": (any_phoneme, any_phoneme)}
    for key in patterns.keys() & lines:
        patterns[key] = scope.resolve_pattern(lines[key].pattern, Bindings(scope.plain_view))
    classes, class_count = _classify_symbols(patterns.values(), lines.get("break"), scope)
    onset, nucleus, heavy = (
        map_sets(pattern, lambda ids: frozenset(classes[list(ids)].tolist())) for pattern in patterns.values()
    )
    try:
        passes = SyllablePasses(onset, nucleus, heavy, class_count)
    except SizeLimitError:
        message = f"these patterns exceed the limit of {limits.MAX_STATES:,} states"
        diagnostics.add_error("automaton-too-large", block.span, message, "shorten them")
        return None
    vowel_classes = passes.nucleus_dfa.find_initial_classes(range(FIRST_PHONEME_CLASS, class_count))
    vowels = tuple(phoneme for phoneme in symbols.phoneme_ids if classes[phoneme] in vowel_classes)
    if not vowels:
        span = lines["nucleus"].span
        diagnostics.add_error("empty-nucleus", span, "no phoneme can be a nucleus", "check the pattern")
        return None
    nuclear = tuple(sorted(frozenset().union(*iterate_sets(patterns["nucleus"]))))
    prosody = replace(symbols.prosody, vowels=vowels, nuclear=nuclear)
    # `nuclear` adds ids for phonemes with a combining tone. They need no class: no stream has them when it is parsed.
    return Syllabifier(downcast_integers(classes), passes.build_transducers(), prosody.value_count), prosody


def _classify_symbols(
    patterns: Iterable[Pattern], break_line: tree.SyllableLine | None, scope: PhonemeScope
) -> tuple[Array, int]:
    """Return the class of each symbol, and the number of classes. Phonemes that no set separates share a class."""
    symbols = scope.symbols
    sets = list({members for pattern in patterns for members in iterate_sets(pattern)})
    classes = np.full(len(symbols.names), SKIPPED_CLASS)
    classes[[symbols.edge, symbols.pause]] = WORD_EDGE_CLASS
    classes[[symbols.syllable_break, *_resolve_breaks(break_line, scope)]] = BREAK_CLASS
    class_by_signature: dict[tuple[bool, ...], int] = {}
    for phoneme in symbols.phoneme_ids:
        signature = tuple(phoneme in members for members in sets)
        classes[phoneme] = class_by_signature.setdefault(signature, FIRST_PHONEME_CLASS + len(class_by_signature))
    return classes, FIRST_PHONEME_CLASS + len(class_by_signature)


def _resolve_breaks(line: tree.SyllableLine | None, scope: PhonemeScope) -> list[int]:
    """Return the ids of the boundaries that the line `break` names."""
    ids = []
    for pair in line.values if line else ():
        if pair.key.text in scope.symbols.boundaries:
            ids.append(scope.symbols.ids[pair.key.text])
        else:
            hint = f"declare it first: `boundaries {pair.key.text}`"
            scope.diagnostics.add_unknown_name(pair.span, "boundary", pair.key.text, [], hint)
    return ids

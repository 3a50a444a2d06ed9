"""Builds the symbol table of a language. Phonemes, marks, boundaries, tones and classes share one namespace."""

from featc.compiler.inheritance import ResolvedModule
from featc.compiler.syllables.settings import read_prosody
from featc.compiler.systems.builder import SystemBuilder
from featc.compiler.systems.definitions import check_symbol
from featc.phonology.symbols import BREAK, SymbolTable


def build_symbol_table(module: ResolvedModule, builder: SystemBuilder) -> SymbolTable:
    """Return the symbols of `module`, with the phonemes of `builder`. A name with two meanings is reported."""
    diagnostics = builder.diagnostics
    syllables = module.syllables
    prosody = read_prosody(syllables, diagnostics) if syllables else None
    spans = {name: span for draft in reversed(builder.drafts.values()) for name, span in draft.spans.items()}
    # The kind and the location of each name's first declaration.
    namespace = {name: ("phoneme", spans[name]) for name in (*builder.phonemes, *builder.abstract)}
    declarations = [("mark", word) for word in module.marks.values()]
    declarations += [("boundary", word) for word in module.boundaries.values()]
    for _, word in declarations:
        check_symbol(word, diagnostics)
    declarations += [("class", node.name) for node in module.classes.values()]
    for kind, word in declarations:
        first_kind, first_span = namespace.setdefault(word.text, (kind, word.span))
        if first_kind != kind:
            message = f"the {kind} `{word.text}` has the same name as a {first_kind}"
            related = (first_span, f"the {first_kind} is declared here")
            diagnostics.add_error("name-conflict", word.span, message, f"rename the {kind}", related)
    marks = tuple(name for name in module.marks if namespace[name][0] == "mark")
    boundaries = tuple(name for name in module.boundaries if namespace[name][0] == "boundary")
    if not syllables:
        return SymbolTable(builder.phonemes, marks, builder.abstract, boundaries)

    symbols = SymbolTable(builder.phonemes, marks, builder.abstract, (*boundaries, BREAK), prosody)
    for name in [BREAK, *symbols.value_marks.values()]:
        # Only within one file is this a conflict: a child may shadow the names of its parent's syllables.
        if name in namespace and namespace[name][1].file == syllables.span.file:
            kind, span = namespace[name]
            message = f"the {kind} `{name}` has the same name as a mark of `syllables:`"
            related = (syllables.span, "the syllables are declared here")
            diagnostics.add_error("name-conflict", span, message, f"remove the {kind}", related)
    return symbols

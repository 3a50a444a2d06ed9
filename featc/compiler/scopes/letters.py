"""The scope of a spelling line's target and contexts, in which symbols are letters."""

from collections.abc import Iterable, Sequence
from typing import override

from featc.compiler.inheritance import ResolvedModule
from featc.compiler.scopes.classes import ClassTable
from featc.compiler.scopes.scope import Alternative, Bindings, Scope, list_line_contexts
from featc.compiler.scopes.textbook import explain_class_suffix
from featc.diagnostics import Diagnostic
from featc.phonology.script import Script, fold_letter, is_mark, split_letters
from featc.syntax import tree
from featc.utils.strings import normalize_nfc
from featc.utils.suggestions import find_closest_name


def _strip_dotted_circle(text: str) -> str:
    """Remove the `◌` that is the base of a combining mark, unless it is the whole text."""
    return text.replace("◌", "") or text


def build_script(module: ResolvedModule, listed_words: Sequence[str], classes: ClassTable) -> Script:
    """Collect the letters of a language.

    Args:
        module: The declarations, of which the spelling and the case pairs are used.
        listed_words: The words of the exceptions and lexicons.
        classes: The language's classes.

    Returns:
        A script with the letters of the spelling's targets, then their capitals that occur in contexts, and then the
        other letters of `listed_words`.
    """

    def collect_words(elements: Iterable[tree.Element]) -> list[str]:
        words = (element for element in classes.walk_elements(elements) if isinstance(element, tree.Word))
        return [_strip_dotted_circle(word.text) for word in words]

    target_words = collect_words(element for line in module.spelling for element in line.target)
    context_words = collect_words(element for line in module.spelling for element in list_line_contexts(line))
    mark_words = ("".join(split_letters(word, ())) for word in target_words if word and all(map(is_mark, word)))
    free_marks = "".join(sorted(set("".join(mark_words))))

    def collect_letters(words: Iterable[str]) -> dict[str, None]:
        return dict.fromkeys(letter for word in words for letter in split_letters(word, free_marks))

    spelled = collect_letters(target_words)
    listed = collect_letters(listed_words)
    # Case-insensitive lookup of a listed word needs the lowercase form of each capital.
    listed |= dict.fromkeys(
        fold_letter(letter, module.case) for letter in [*spelled, *listed] if letter.isalpha() or letter in listed
    )
    capitals = dict.fromkeys(
        letter for letter in collect_letters(context_words) if fold_letter(letter, module.case) in spelled
    )
    return Script(tuple(spelled | capitals | listed), len(spelled), free_marks, module.case)


class LetterScope(Scope):
    """Resolves patterns over the letters of `script`. A lowercase letter also matches its capital."""

    def __init__(self, script: Script, classes: ClassTable) -> None:
        super().__init__(script.symbols, classes)
        self.script = script
        # The letters that a target names, in either case.
        self._spelled_ids = [i for i in range(len(script.letters)) if min(i, script.folded[i]) < script.spelled]
        self._ids_by_letter: dict[str, frozenset[int]] = {}
        for i in self._spelled_ids:
            for letter in {script.letters[i], fold_letter(script.letters[i], script.case)}:
                self._ids_by_letter[letter] = self._ids_by_letter.get(letter, frozenset()) | {i}

    @override
    def resolve_word(self, word: tree.Word, bindings: Bindings) -> Alternative:
        return tuple(self._ids_by_letter.get(letter, frozenset()) for letter in self._split_word(word))

    @override
    def resolve_matrix(self, matrix: tree.Matrix, bindings: Bindings) -> frozenset[int]:
        return frozenset(self._spelled_ids)

    @override
    def validate_element(self, element: tree.Element) -> bool:
        if isinstance(element, tree.Matrix) and (element.features or element.others):
            hint = "list the letters in a set, or move this line to a `rule`"
            self.diagnostics.add_error("features-on-letters", element.span, "letters have no features", hint)
            return False
        if isinstance(element, tree.Negation):
            self._warn_of_negated_digraph(element)
        return self._validate_word(element) if isinstance(element, tree.Word) else True

    def get_representative(self, letter_ids: Iterable[int]) -> str:
        """Return the letter that represents `letter_ids`: the first lowercase one, or else the first."""
        return self.script.letters[min(letter_ids, key=lambda i: (self.script.folded[i] != i, i))]

    def _split_word(self, word: tree.Word) -> Sequence[str]:
        return split_letters(_strip_dotted_circle(word.text), self.script.free_marks)

    def _warn_of_negated_digraph(self, negation: tree.Negation) -> None:
        """Warn if the negated set has a digraph whose first and last letters are not both negated too."""
        operands = self.classes.walk_elements([negation.element])
        members = [self._split_word(operand) for operand in operands if isinstance(operand, tree.Word)]
        for member in members:
            if len(member) > 1 and not (member[:1] in members and member[-1:] in members):
                message = f"`!` matches one letter, so it does not rule out `{normalize_nfc(''.join(member))}`"
                hint = "put the excluded context after `unless`"
                self.diagnostics.add_warning("negated-digraph", negation.span, message, hint)
                return

    def _validate_word(self, word: tree.Word) -> bool:
        """Return whether `word` can be read as letters, and warn if it resembles the name of a class."""
        text = word.text
        if not text or "\n" in text:
            self.diagnostics.add_error("empty-letter", word.span, "this names no letter", "write `∅` for nothing")
            return False
        # An accented capital is a letter, even if its base letter names a class.
        has_quantifier = not word.quoted and text[0].isupper() and (text[-1].isdigit() or text[-1] in "+?")
        if has_quantifier and (advice := explain_class_suffix(text, self.classes.declared)):
            message = f"`{text}` is read as letters"
            self.diagnostics.add(
                Diagnostic("possible-class-typo", word.span, message, advice.hint, severity="warning", fix=advice.fix)
            )
        elif not word.quoted and len(text) > 2 and text[0].isupper():
            if text in self.diagnostics.unparsed_names:
                return False
            if suggestion := find_closest_name(text, self.classes.declared):
                message = f"`{text}` is read as letters"
                hint = f'did you mean the class `{suggestion}`? If not, quote it: `"{text}"`'
                self.diagnostics.add(
                    Diagnostic("possible-class-typo", word.span, message, hint, severity="warning", fix=suggestion)
                )
        return True

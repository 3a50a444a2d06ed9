"""Lowers a case whose target is whole syllables, which have no fixed length.

The lowered target is only the first phoneme in scan order. The rest is matched as part of the context ahead, and is
rewritten by one `RepeatedStep` for each syllable.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from featc.compiler.automata.bimachine import Case, RepeatedStep, Step
from featc.compiler.automata.patterns import SYLLABLE_EDGE, UNREAD, Context, KleeneStar, Pattern
from featc.compiler.rules.alphabet import SymbolPartition, is_phoneme
from featc.compiler.rules.cases import ExpandedCase, Output
from featc.phonology.prosody import EDGE_AFTER, EDGE_BEFORE, HEAD, ROLE_BITS
from featc.phonology.symbols import SymbolTable


class SyllableLowering:
    """The classes and steps that the syllable cases of one rule share.

    Args:
        partition: The rule's symbol classes, which distinguish roles and edges.
        symbols: The symbols that it reads.
        default_steps: For each class, the step that copies it.
        build_step: A function that returns the step that writes an output for a symbol of a class.
        is_leftward: Whether the rule scans from right to left.
    """

    def __init__(
        self,
        partition: SymbolPartition,
        symbols: SymbolTable,
        default_steps: Sequence[Step],
        build_step: Callable[[int, Output], Step],
        *,
        is_leftward: bool,
    ) -> None:
        self._partition = partition
        self._default_steps = default_steps
        self._build_step = build_step
        self._is_leftward = is_leftward
        self._repeated_steps: dict[Output | None, RepeatedStep] = {}
        unreserved = frozenset(range(UNREAD + 1, partition.alphabet.size))
        alphabet = partition.alphabet.reverse_direction() if is_leftward else partition.alphabet
        self._phonemes = frozenset(i for i in unreserved if is_phoneme(partition.representatives[i], symbols))
        self._initial_classes = frozenset(
            i for i in self._phonemes & alphabet.edge_before if partition.annotations[i][0] & ROLE_BITS
        )
        self._final_classes = (self._phonemes & alphabet.edge_after).union(range(UNREAD + 1))
        self._marks = unreserved - self._phonemes - alphabet.boundaries
        # What follows the first phoneme of a syllable, in scan order.
        self._remainder: Pattern = (KleeneStar((unreserved - alphabet.edge_before,)), SYLLABLE_EDGE)

    def lower_case(
        self, expanded: ExpandedCase, where: tuple[Context, ...], unless: tuple[Context, ...]
    ) -> Iterator[Case]:
        """Yield the lowered cases of `expanded`, given its lowered contexts `where` and `unless`."""
        scan_order = slice(None, None, -1 if self._is_leftward else 1)
        outputs = {output.source_index: output for output in expanded.outputs or ()}
        steps = [self._get_repeated_step(outputs.get(index)) for index in range(len(expanded.target))][scan_order]
        initials = [self._partition.classify_labels(labels) & self._initial_classes for labels in expanded.target]
        first_classes, *later_classes = initials[scan_order]
        pattern = self._remainder
        for class_ids in later_classes:
            pattern += (KleeneStar((self._marks,)), class_ids, *self._remainder)
        where = tuple(replace(context, right=pattern + context.right) for context in where)
        unless = tuple(replace(context, right=pattern + context.right) for context in unless)
        groups: dict[tuple[Step, bool], list[int]] = defaultdict(list)
        for class_id in sorted(first_classes):
            groups[steps[0].steps[class_id], class_id in self._final_classes].append(class_id)
        for (first_step, is_final), group in groups.items():
            pending = steps[1:] if is_final else steps
            yield Case(expanded.line_id, (frozenset(group),), (first_step, *pending), where, unless)

    def _get_repeated_step(self, output: Output | None) -> RepeatedStep:
        """Return the step over a syllable that `output` keeps, or that is deleted if `output` is None."""
        if output:  # The stress and tone are set at the head, which is the whole target of its own step.
            output = output._replace(source_index=0, target_index=0, prosody_sources=(0,))
        if output not in self._repeated_steps:
            steps = tuple(self._make_step(class_id, output) for class_id in range(len(self._default_steps)))
            self._repeated_steps[output] = RepeatedStep(steps, self._final_classes)
        return self._repeated_steps[output]

    def _make_step(self, class_id: int, output: Output | None) -> Step:
        partition = self._partition
        is_phoneme_class = class_id in self._phonemes
        if output is None and is_phoneme_class:
            return Step(())
        if output is None:  # A mark or boundary stays, and is then between two syllables.
            edge_class = partition.get_class(partition.representatives[class_id], (EDGE_BEFORE | EDGE_AFTER, 0))
            return self._default_steps[edge_class]
        if is_phoneme_class and output.prosody_mask and partition.annotations[class_id][0] & ROLE_BITS == HEAD:
            return self._build_step(class_id, output)
        return self._default_steps[class_id]

"""Parses lines of IPA for an open system. Stress and tone are merged into the segments of their nuclei."""

from dataclasses import dataclass, field, replace

import numpy as np

from featc.pipeline.ipa_pretokenizer import pretokenize
from featc.pipeline.open_inventory import LISTED, OpenInventory, TokenKind
from featc.pipeline.phoneme_input import create_phoneme_utterance
from featc.pipeline.utterance import Utterance, WordError
from featc.utils.arrays import Array, find_unique_rows

_NO_INDEX = -1
# The order in which marks are written around a segment.
_STRESS_COLUMN, _LEADING_STEP_COLUMN, _SEGMENT_COLUMN, _TRAILING_STEP_COLUMN, _TONE_COLUMN = range(5)

# In each message, `{}` is the text of the token.
_MISPLACED_PUNCTUATION = WordError(
    "`{}` is no sound", "write each variant as a line of its own, and stress as `ˈ` or `ˌ`", "misplaced-punctuation"
)
_AMBIGUOUS_PUNCTUATION = WordError(
    "`{}` may be punctuation or a sound",
    "write `ʔ` for a glottal stop and `ǃ` for a click, or remove it",
    "ambiguous-punctuation",
)
_TRAILING_STRESS = WordError("`{}` has no syllable", "write the stress mark before its syllable", "unattached-mark")
_UNATTACHED_MARK = WordError("`{}` has no syllable", "remove it", "unattached-mark")


@dataclass
class _TokenStream:
    """The tokens of a batch, as mutable arrays of shape `(tokens,)`.

    Attributes:
        inventory: The inventory that `token_ids` refer to.
        token_ids: The id of each token.
        kinds: Its `TokenKind`, which is refined by its context.
        offsets: The index of its first code point in the text.
        is_standalone: As in `Pretokens`.
        after_gap: As in `Pretokens`.
        before_gap: As in `Pretokens`.
        errors: The errors that are due to a token's context, by its index.
    """

    inventory: OpenInventory
    token_ids: Array
    kinds: Array
    offsets: Array
    is_standalone: Array
    after_gap: Array
    before_gap: Array
    errors: dict[int, WordError] = field(default_factory=dict)

    def add_errors(self, indices: Array, template: WordError) -> None:
        """Make the tokens at `indices` invalid, with their text filled into the message of `template`."""
        for index in indices.tolist():
            text = self.inventory.tokens[self.token_ids[index]].text
            self.errors[index] = template._replace(message=template.message.format(text))
        self.kinds[indices] = TokenKind.INVALID


@dataclass(frozen=True)
class IpaInput:
    """The first stage for transcriptions in an open system.

    Spaces separate words in a line in which a vowel and a consonant are adjacent, and otherwise only segments.

    Attributes:
        inventory: Tokenizes the text, and receives the composed segments.
        stress: Whether to keep stress marks.
    """

    inventory: OpenInventory
    stress: bool

    def apply(self, utterance: Utterance) -> Utterance:
        """Return `utterance` with the symbols of its text, and with the composed index of each."""
        tokens = _tokenize_batch(self.inventory, utterance.letters.code_points)
        starts_word = _find_word_starts(tokens)
        is_dot = tokens.kinds == TokenKind.DOT
        _resolve_punctuation(tokens, starts_word)
        _attach_prosody(tokens, starts_word, is_dot, keep_stress=self.stress)
        return self._create_utterance(utterance, tokens, starts_word)

    def _create_utterance(self, utterance: Utterance, tokens: _TokenStream, starts_word: Array) -> Utterance:
        """Emit the symbol of each token that has one, after a word edge if the token starts a word."""
        symbols = self.inventory.symbols
        columns = self.inventory.get_columns()
        invalid_indices = np.flatnonzero(tokens.kinds == TokenKind.INVALID)
        symbol_ids = columns.symbol_ids[tokens.token_ids]
        symbol_ids[invalid_indices] = symbols.unread

        kept_indices = np.flatnonzero((tokens.kinds < TokenKind.STEP) | (tokens.kinds > TokenKind.STRESS))
        word_starts = np.flatnonzero(starts_word)
        symbol_ids = symbol_ids[kept_indices]
        composed_indices = columns.composed_indices[tokens.token_ids[kept_indices]]
        offsets = tokens.offsets[kept_indices]
        if len(word_starts):
            edge_indices = np.searchsorted(kept_indices, word_starts)
            symbol_ids = np.insert(symbol_ids, edge_indices, symbols.edge)
            composed_indices = np.insert(composed_indices, edge_indices, LISTED)
            offsets = np.insert(offsets, edge_indices, tokens.offsets[word_starts] - 1)

        errors = {}
        output_indices = np.searchsorted(kept_indices, invalid_indices)
        output_indices += np.searchsorted(word_starts, invalid_indices, "right")
        for index, output_index in zip(invalid_indices.tolist(), output_indices.tolist(), strict=True):
            if error := tokens.errors.get(index) or self.inventory.tokens[tokens.token_ids[index]].error:
                errors[output_index] = error
        utterance = create_phoneme_utterance(utterance, symbols, symbol_ids, offsets, errors)
        return replace(utterance, composed=composed_indices)


def _tokenize_batch(inventory: OpenInventory, code_points: Array) -> _TokenStream:
    """Tokenize each distinct pretoken once, and expand the pretokens of the text to their tokens."""
    text_ids, texts, offsets, is_standalone, after_gap, before_gap = pretokenize(code_points)
    keys = text_ids * 2 + is_standalone
    used_keys = np.flatnonzero(np.bincount(keys))
    ranges = [inventory.get_token_range(texts[key // 2], is_standalone=key % 2 == 1) for key in used_keys.tolist()]
    range_table = np.zeros((2, used_keys[-1] + 1), np.int32)
    range_table[:, used_keys] = np.transpose(ranges)
    token_ids = range_table[0][keys]
    token_counts = range_table[1][keys]
    columns = inventory.get_columns()
    if (token_counts != 1).any():
        pretoken_indices = np.repeat(np.arange(len(token_counts)), token_counts)
        is_first = np.diff(pretoken_indices, prepend=-1) > 0
        first_token_indices = np.cumsum(token_counts) - token_counts
        token_ids = (token_ids - first_token_indices)[pretoken_indices] + np.arange(len(pretoken_indices))
        offsets = offsets[pretoken_indices] + columns.offsets[token_ids]
        is_standalone = is_standalone[pretoken_indices]
        after_gap = after_gap[pretoken_indices] & is_first
        before_gap = before_gap[pretoken_indices] & np.roll(is_first, -1)
    kinds = columns.kinds[token_ids].astype(np.uint8)
    return _TokenStream(inventory, token_ids, kinds, offsets.astype(np.int32), is_standalone, after_gap, before_gap)


def _find_word_starts(tokens: _TokenStream) -> Array:
    """Return for each token whether the space before it separates words."""
    kinds = tokens.kinds
    # A cluster such as `ks` between spaces is no evidence that the line's spaces separate words.
    is_unspaced = ~tokens.is_standalone & (kinds <= TokenKind.NON_NUCLEUS)
    # A tone between spaces belongs to the syllable before it, and a stress mark or step there to the one after it.
    starts_word = tokens.after_gap & ~((kinds == TokenKind.TONE) & tokens.before_gap) & (kinds < TokenKind.WORD_EDGE)
    is_prefix = tokens.after_gap & ((kinds == TokenKind.STRESS) | (kinds == TokenKind.STEP))
    previous_kinds = np.roll(kinds, 1)
    starts_word &= ~np.roll(is_prefix, 1)
    starts_word &= (previous_kinds < TokenKind.WORD_EDGE) | (previous_kinds > TokenKind.LINE_END)
    if not is_unspaced.any() or not starts_word.any():
        return np.zeros(len(kinds), bool)
    line_indices = np.cumsum(kinds == TokenKind.LINE_END)
    has_words = np.zeros(line_indices[-1] + 1, bool)
    has_words[line_indices[is_unspaced]] = True
    has_words[line_indices[kinds == TokenKind.WORD_EDGE]] = False
    return np.asarray(starts_word & has_words[line_indices])


def _resolve_punctuation(tokens: _TokenStream, starts_word: Array) -> None:
    """Make punctuation at a word's edge a pause. Elsewhere it may denote a sound or a variant, and is an error."""
    indices = np.flatnonzero(tokens.kinds >= TokenKind.DOT)
    if not len(indices):
        return
    kinds = tokens.kinds[indices]
    after_gap = tokens.after_gap[indices]
    before_gap = tokens.before_gap[indices]
    line_indices = np.cumsum(tokens.kinds == TokenKind.LINE_END)
    is_in_sentence = np.isin(line_indices[indices], line_indices[starts_word])
    is_separator = ((kinds == TokenKind.DOT) & (after_gap | ~before_gap)) | (kinds == TokenKind.ENCLOSING)
    tokens.kinds[indices] = np.where(is_separator, TokenKind.SEPARATOR, TokenKind.PAUSE)

    is_misplaced = ~after_gap & ~before_gap & (kinds != TokenKind.DOT)
    is_misplaced |= ((kinds == TokenKind.OPENING) & ~after_gap) | ((kinds == TokenKind.CLOSING) & ~before_gap)
    tokens.add_errors(indices[is_misplaced], _MISPLACED_PUNCTUATION)
    is_ambiguous = (kinds == TokenKind.AMBIGUOUS) & ~(is_in_sentence & before_gap)
    tokens.add_errors(indices[is_ambiguous], _AMBIGUOUS_PUNCTUATION)


def _attach_prosody(tokens: _TokenStream, starts_word: Array, is_dot: Array, *, keep_stress: bool) -> None:
    """Merge each stress mark, tone and step into the token of the segment that it modifies."""
    kinds = tokens.kinds
    stresses = np.flatnonzero(kinds == TokenKind.STRESS) if keep_stress else np.empty(0, np.intp)
    tones = np.flatnonzero(kinds == TokenKind.TONE)
    steps = np.flatnonzero(kinds == TokenKind.STEP)
    # In `taˈ ta`, the mark may refer to the syllable before it or to the next word.
    is_trailing = tokens.before_gap[stresses] & ~tokens.after_gap[stresses]
    tokens.add_errors(stresses[is_trailing], _TRAILING_STRESS)
    stresses = stresses[~is_trailing]
    if not len(stresses) + len(tones) + len(steps):
        return

    # A mark attaches within its domain: a word, the stretch up to a dot for stress, or a syllable for a tone.
    starts_word = starts_word | (kinds >= TokenKind.WORD_EDGE)
    is_stress = kinds == TokenKind.STRESS
    starts_stress_domain = starts_word | is_stress | (is_dot & ~np.roll(is_stress, 1))
    starts_syllable = starts_stress_domain | (kinds == TokenKind.SEPARATOR) | np.roll(kinds == TokenKind.TONE, 1)
    candidates = (np.flatnonzero(kinds <= TokenKind.NON_NUCLEUS), np.flatnonzero(kinds == TokenKind.NUCLEUS))
    tone_hosts = _find_hosts(tones, starts_syllable, candidates, forward=False)
    step_hosts = _find_hosts(steps, starts_word, candidates, forward=False)
    leading_steps = steps[step_hosts == _NO_INDEX]
    attachments = {
        _STRESS_COLUMN: (stresses, _find_hosts(stresses, starts_stress_domain, candidates, forward=True)),
        _LEADING_STEP_COLUMN: (leading_steps, _find_hosts(leading_steps, starts_word, candidates, forward=True)),
        _TRAILING_STEP_COLUMN: (steps[step_hosts != _NO_INDEX], step_hosts[step_hosts != _NO_INDEX]),
        _TONE_COLUMN: (tones[tone_hosts != _NO_INDEX], tone_hosts[tone_hosts != _NO_INDEX]),
    }
    # A tone without a syllable is a segment by itself.
    _merge_marks(tokens, attachments, standalone_tones=tones[tone_hosts == _NO_INDEX])


def _find_hosts(marks: Array, starts_domain: Array, candidates: tuple[Array, ...], *, forward: bool) -> Array:
    """Return for each of the token indices `marks` the nearest candidate in its domain, or `_NO_INDEX`.

    The search runs in one direction. `candidates` are sorted arrays of token indices; later arrays take precedence.
    """
    hosts = np.full(len(marks), _NO_INDEX)
    domain_starts = np.flatnonzero(starts_domain)
    domains = np.searchsorted(domain_starts, marks, "right")
    for indices in candidates:
        if len(indices):
            nearest = indices.take(np.searchsorted(indices, marks) - (not forward), mode="clip")
            is_valid = (np.searchsorted(domain_starts, nearest, "right") == domains) & ((nearest > marks) == forward)
            hosts = np.where(is_valid, nearest, hosts)
    return hosts


def _merge_marks(tokens: _TokenStream, attachments: dict[int, tuple[Array, Array]], standalone_tones: Array) -> None:
    """Replace each host by a token that includes its marks. `attachments` has `(marks, hosts)` for each column."""
    hosts_by_column = [hosts[hosts != _NO_INDEX] for _, hosts in attachments.values()]
    all_hosts = np.union1d(np.concatenate(hosts_by_column), standalone_tones)
    components = np.full((len(all_hosts), len(attachments) + 1), _NO_INDEX, np.int32)
    components[:, _SEGMENT_COLUMN] = tokens.token_ids[all_hosts]
    for column, (marks, hosts) in attachments.items():
        # A host takes only one mark of each kind.
        is_unattached = (hosts == _NO_INDEX) | (np.diff(hosts, prepend=_NO_INDEX) == 0)
        tokens.add_errors(marks[is_unattached], _UNATTACHED_MARK)
        components[np.searchsorted(all_hosts, hosts[~is_unattached]), column] = tokens.token_ids[marks[~is_unattached]]
    if len(all_hosts):
        unique_indices, inverse = find_unique_rows(components)
        merged_ids = [tokens.inventory.merge_tokens(tuple(row)) for row in components[unique_indices].tolist()]
        tokens.token_ids[all_hosts] = np.array(merged_ids)[inverse]
        tokens.kinds[all_hosts] = tokens.inventory.get_columns().kinds[tokens.token_ids[all_hosts]]

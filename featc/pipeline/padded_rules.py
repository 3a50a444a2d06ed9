"""A language's pipeline in two halves over padded ids, so that the rules can run under `jax.jit`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
lazy import jax

from featc import limits
from featc.diagnostics import make_error
from featc.phonology.prosody import STRESS_BITS, STRESS_MARKS, TONE_SHIFT, WithProsody
from featc.pipeline.language_pipeline import LanguagePipeline
from featc.pipeline.stages import Stage
from featc.pipeline.transcriber import Options, locate_input_line, map_batches, run_pipeline
from featc.pipeline.utterance import Utterance, WordError
from featc.text.word_list import NO_MATCHES
from featc.utils.arguments import validate_count, validate_strings
from featc.utils.arrays import AnyArray, Array, Ragged, check_padding
lazy from featc.runtime.jax_backend import apply_rules


def spell_padded(
    pipeline: LanguagePipeline, lines: Iterable[str], *, spelled: bool, prosody: bool
) -> Array | WithProsody[Array]:
    """Run the input stages.

    Args:
        pipeline: The language's pipeline.
        lines: Words or sentences.
        spelled: Whether the lines are orthographic text rather than phonemes.
        prosody: Whether to return stress and tone too.

    Returns:
        The padded symbol ids `(lines, length)` or, with `prosody`, three such arrays: ids, stress and tone.

    Raises:
        FeatError: If a line is unreadable, or if the rules would change a final lexicon entry in it.
    """
    options = Options(spelled=spelled, stress=True)
    reader = pipeline.get_reader(options)
    stages = pipeline.create_input_stages(options)

    def run_input_stages(text: str) -> Utterance:
        return _reject_changed_entries(pipeline, run_pipeline(reader, stages, text), Options(stress=prosody))

    batches = list(map_batches(run_input_stages, validate_strings(lines, "lines"), _split_stream))
    ids, prosody_bits = map(Ragged.concatenate, zip(*batches, strict=True))
    check_padding(ids.lengths, locate_input_line)
    padded_ids = ids.to_padded(pipeline.symbols.pad)
    if not prosody:
        return padded_ids
    padded_bits = prosody_bits.to_padded(0)
    return padded_ids, padded_bits & STRESS_BITS, padded_bits >> TONE_SHIFT


def apply_rules_padded(
    pipeline: LanguagePipeline, ids: AnyArray, length: int | None, *, prosody: bool, stress: bool | None
) -> jax.Array | WithProsody[jax.Array]:
    """Run the rules in JAX.

    Args:
        pipeline: The language's pipeline.
        ids: Padded symbol ids `(..., N)` or, with `prosody`, a tuple of three such arrays: ids, stress and tone.
        length: The length of an output row, or `None` for an upper bound on what the rules can produce.
        prosody: Whether the input and the output include stress and tone.
        stress: Whether the output includes stress; `None` follows the language.

    Returns:
        An array `(..., length)` or, with `prosody`, three. An invalid or overflowing row has the id -1 throughout.
    """
    symbols = pipeline.symbols
    prosody_bits = None
    if prosody:
        ids, stresses, tones = ids
        prosody_bits = stresses + (tones << TONE_SHIFT)
        tone_count = len(symbols.prosody.tones) if symbols.prosody else 0
        is_valid = (stresses >= 0) & (stresses < len(STRESS_MARKS)) & (tones >= 0) & (tones <= tone_count)
        # `symbols.size` is an invalid id, which fails its row.
        ids = ids * is_valid + symbols.size * ~is_valid
    length = _compute_max_length(pipeline, np.shape(ids)[-1]) if length is None else validate_count(length, "length")
    output_ids: jax.Array
    output_ids, prosody_bits = apply_rules(pipeline.rules, symbols, pipeline.syllabifier, ids, prosody_bits, length)
    if not prosody:
        return output_ids
    output_bits = (prosody_bits & pipeline.get_prosody_mask(Options(stress=stress))).astype(output_ids.dtype)
    return output_ids, output_bits & STRESS_BITS, output_bits >> TONE_SHIFT


def _split_stream(utterance: Utterance) -> tuple[Ragged, Ragged]:
    """Return the symbol ids and the prosody bits of each line."""
    stream = utterance.stream
    prosody_bits = np.zeros_like(stream.symbols) if stream.prosody_bits is None else stream.prosody_bits
    return utterance.split_by_line(stream.symbols), utterance.split_by_line(prosody_bits)


def _reject_changed_entries(pipeline: LanguagePipeline, utterance: Utterance, options: Options) -> Utterance:
    """Fail each line whose result depends on the rules leaving its final lexicon entries unchanged."""
    entry_starts = utterance.final_matches.starts
    if not len(entry_starts):
        return utterance
    stages = [*pipeline.create_rule_stages(options), *pipeline.create_output_stages(options)]
    expected = _apply_stages(stages, utterance).to_tuples()
    actual = _apply_stages(stages, replace(utterance, final_matches=NO_MATCHES)).to_tuples()
    error = WordError(
        "`apply_rules` would change a final lexicon entry in this line",
        "use `transcribe` or `ids`, which keep the entry, or list the word in `exceptions:`, which rules change",
        "final-entry-changed",
    )
    entries = zip(entry_starts.tolist(), utterance.letters.find_lines(entry_starts).tolist(), strict=True)
    return utterance.add_errors({start: error for start, line in entries if actual[line] != expected[line]})


def _apply_stages(stages: Iterable[Stage], utterance: Utterance) -> Utterance:
    for stage in stages:
        utterance = stage.apply(utterance)
    return utterance


def _compute_max_length(pipeline: LanguagePipeline, input_length: int) -> int:
    factor, extra = pipeline.max_growth
    if factor > limits.MAX_ROW_GROWTH:
        raise make_error(
            "row-growth-too-large",
            None,
            f"the rules may lengthen a row {factor:,} times; the maximum without `length` is {limits.MAX_ROW_GROWTH:,}",
            "pass `length`, the longest result to allow",
        )
    return factor * input_length + extra

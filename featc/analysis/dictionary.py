"""Pronouncing dictionaries, in the formats that aligners and recognisers read."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from featc.analysis.aligner_phones import Form, convert_to_phones
from featc.diagnostics import Diagnostic, FeatError, emit_warning, make_unknown_name_diagnostic
from featc.io.outputs import write_output
from featc.language import Language
from featc.pipeline.transcriber import Alternative, Locator, Options, Transcriber, join_lines, locate_input_line
from featc.utils.arguments import validate_count, validate_instance, validate_strings
from featc.utils.display import Displayed
from featc.utils.strings import format_names, normalize_nfc

FORMATS = ("tsv", "mfa", "kaldi", "cmudict")
_MIN_PROBABILITY = 0.01  # the Montreal Forced Aligner accepts no lower one
# Non-speech annotations: the Montreal Forced Aligner's four pairs of brackets, Kaldi's `!SIL`, Sphinx's `++NOISE++`.
_ANNOTATION = re.compile(r"\[\S+\]|\{\S+\}|<\S+>|\(\S+\)|\+\+\S+\+\+|!sil", re.IGNORECASE)
_SILENCE_LABELS = ("sil", "silence", "sl", "sp", "pause", "s", "/s", "eps")
_SILENCE_PHONE = "sil"
_NOISE_PHONE = "spn"
_SPHINX_PHONES = {_SILENCE_PHONE: "SIL", _NOISE_PHONE: "+SPN+"}
# Kaldi's validate_dict_dir.pl and PocketSphinx reject a dictionary that lists one of these.
_RESERVED_WORDS = {"kaldi": ("<s>", "</s>", "<eps>"), "cmudict": ("<s>", "</s>", "<sil>")}


@dataclass(frozen=True)
class Dictionary(Displayed):
    """The result of `featc.dictionary`.

    Attributes:
        words: Each word's pronunciations as `(symbols, probability)`, in descending order of probability.
        left_out: An error for each word that has no pronunciation.
        has_stress: Whether any pronunciation has a primary stress mark.
    """

    words: dict[str, list[tuple[tuple[str, ...], float]]]
    left_out: list[Diagnostic]
    has_stress: bool
    _language: Language | None = field(default=None, repr=False, compare=False)

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each pronunciation, with the keys `word`, `phones` and `probability`."""
        return [
            {"word": word, "phones": " ".join(phones), "probability": probability}
            for word, variants in self.words.items()
            for phones, probability in variants
        ]

    def text(self, format: str = "tsv") -> str:
        """Format the dictionary as the content of a file.

        Args:
            format: `tsv`, `mfa`, `kaldi` or `cmudict`.

        Returns:
            One line for each pronunciation. Words that the format reserves are omitted, with a warning.

        Raises:
            FeatError: If `format` is unknown, or cannot hold an entry of several words.
        """
        if format not in FORMATS:
            raise FeatError([make_unknown_name_diagnostic(None, "format", format, FORMATS)])
        reserved_words = [word for word in _RESERVED_WORDS.get(format, ()) if word in self.words]
        if reserved_words:
            message = f"left out {format_names(reserved_words)}: the format `{format}` reserves them"
            emit_warning("reserved-dictionary-word", None, message)
        forms = [form for variants in self.words.values() for form, _ in variants]
        converted = forms if format == "tsv" else convert_to_phones(forms, self._language, has_stress=self.has_stress)
        phones_by_form = dict(zip(forms, map(" ".join, converted), strict=True))
        if format == "cmudict":
            phones_by_form |= {(phone,): name for phone, name in _SPHINX_PHONES.items()}
        words = (word for word in self.words if word not in reserved_words)
        return "".join(line + "\n" for word in words for line in self._format_lines(word, format, phones_by_form))

    def save(self, path: str | os.PathLike[str], format: str = "tsv", *, force: bool = False) -> None:
        """Write the dictionary to a file.

        Args:
            path: The file.
            format: `tsv`, `mfa`, `kaldi` or `cmudict`.
            force: Whether to overwrite an existing file, which may have been written by hand.

        Raises:
            FeatError: If `text` raises it, or the file cannot be written.
        """
        write_output(Path(path), "dictionary", self.text(format).encode(), force=force)

    def _format_lines(self, word: str, format: str, phones_by_form: Mapping[Form, str]) -> Iterator[str]:
        """Yield a line in `format` for each distinct pronunciation of `word`."""
        if error := find_format_error(word, format):
            raise FeatError([error])
        probabilities: dict[str, float] = {}
        for symbols, probability in self.words[word]:
            probabilities.setdefault(phones_by_form[symbols], probability)
        max_probability = max(probabilities.values())
        delimiter = "\t" if format in ("tsv", "mfa") else " "
        for number, (phones, probability) in enumerate(probabilities.items(), 1):
            cells = [f"{word}({number})" if format == "cmudict" and number > 1 else word]
            if format in ("mfa", "kaldi"):
                # Both formats scale a word's probabilities so that the highest is 1.
                cells.append(f"{max(_MIN_PROBABILITY, probability / max_probability):.4f}")
            yield delimiter.join([*cells, phones])


def find_format_error(entry: str, format: str) -> Diagnostic | None:
    """Return an error if `entry` has several words and `format` cannot hold those, and otherwise None."""
    if format == "tsv" or len(entry.split()) <= 1:
        return None
    message = f"the format `{format}` cannot hold `{entry}`, which contains a space"
    return Diagnostic("multiword-dictionary-entry", None, message, "list its words one by one")


def dictionary(
    transcriber: Transcriber,
    words: Iterable[str],
    variants: int | None = None,
    *,
    stress: bool | None = None,
    get_location: Locator = locate_input_line,
) -> Dictionary:
    """Create a pronouncing dictionary of the distinct `words`.

    A non-speech annotation, such as `[laughter]` or `!SIL`, gets the phone `spn` or `sil`.

    Args:
        transcriber: A language or a pronunciation model.
        words: The words.
        variants: The maximum number of pronunciations of a word. By default, a word gets all its entries in a
            lexicon, all outcomes of optional rules, or a model's best prediction.
        stress: Whether to mark stress; by default, as the language declares.
        get_location: Maps an index in `words` to the location that diagnostics report.

    Returns:
        The dictionary. Words that cannot be pronounced are reported in its `left_out`.

    Raises:
        TypeError: If an argument has the wrong type.
        ValueError: If `variants` is less than 1.

    Examples:
        >>> print(featc.dictionary(featc.load("polish"), ["kot", "chleb", "kot"]).text("kaldi"), end="")
        kot 1.0000 k ɔ t
        chleb 1.0000 x l ɛ p
    """
    validate_instance(transcriber, "transcriber", Transcriber, "a language or a pronunciation model")
    if variants is not None:
        variants = validate_count(variants, "variants")
    options = Options(stress=stress)
    first_indices: dict[str, int] = {}
    for index, word in enumerate(validate_strings(words, "words", ordered=False)):
        first_indices.setdefault(normalize_nfc(" ".join(word.split())), index)
    annotations = {word: _pronounce_annotation(word) for word in filter(_ANNOTATION.fullmatch, first_indices)}
    if annotations:
        message = f"read as noise or silence, not as words: {format_names(list(annotations))}"
        emit_warning("non-speech-annotation", None, message)
    spoken_words = [word for word in first_indices if word not in annotations]
    valid_words, errors = _filter_pronounceable(
        transcriber, spoken_words, options, lambda index: get_location(first_indices[spoken_words[index]])
    )
    pronunciations = transcriber.pipeline.list_pronunciations(valid_words, variants, options)
    entries = dict(zip(valid_words, pronunciations, strict=True))
    has_stress = any("ˈ" in symbols for alternatives in pronunciations for symbols, _ in alternatives)
    if annotations:
        entries |= annotations
        entries = {word: entries[word] for word in first_indices if word in entries}
    return Dictionary(entries, errors, has_stress, _get_language(transcriber))


def _get_language(transcriber: Transcriber) -> Language | None:
    """Return the language that defines the nuclei and tones of `transcriber`'s output, if there is one."""
    if isinstance(transcriber, Language):
        return transcriber
    # A model that was trained without a language has no system, and raises on `language`.
    if transcriber.pipeline.get_scoring_system() is None:
        return None
    return getattr(transcriber, "language", None)


def _filter_pronounceable(
    transcriber: Transcriber, words: Sequence[str], options: Options, get_location: Locator
) -> tuple[list[str], list[Diagnostic]]:
    """Return the `words` that have a non-empty transcription, and an error for each of the others."""
    utterance = transcriber.pipeline.run(join_lines(words), options)
    errors = utterance.list_diagnostics(get_location)
    valid_words = []
    for index, (word, symbols) in enumerate(zip(words, utterance.to_tuples(), strict=True)):
        if symbols:
            valid_words.append(word)
        elif index not in utterance.failed:
            message = f"`{word}` has no sound"
            errors.append(Diagnostic("silent-word", get_location(index), message, "remove it from the list"))
    return valid_words, errors


def _pronounce_annotation(word: str) -> list[Alternative]:
    label = word.strip("[]{}<>()+!").lower()
    return [((_SILENCE_PHONE if label in _SILENCE_LABELS else _NOISE_PHONE,), 1.0)]

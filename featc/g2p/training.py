"""Trains a lexicon model: plans its taggers, trains them, and validates the result."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from featc.diagnostics import Span, emit_diagnostics, emit_warning, make_error
from featc.evaluation.readings import select_readings
from featc.evaluation.scoring import score_entries
from featc.g2p.corpus import Corpus, build_corpus
from featc.g2p.embedding_features import compute_embedding_features
from featc.g2p.ensemble import SearchConfig
from featc.g2p.model import LexiconModel
from featc.g2p.trainer import STEPS_PER_CALL, TaggerConfig, Trainer
from featc.g2p.vocabulary import Vocabulary
from featc.io.data import Content, Data, is_file, read_content
from featc.io.dictionaries import load_lexicon_table
from featc.io.lexicon import Entry, parse_lexicon
from featc.language import Language
from featc.phonology.task import remove_task_data
from featc.pipeline.tagging import assemble_utterance
from featc.text.word_list import WordList, count_uppercase
from featc.utils.arguments import validate_count, validate_instance, validate_positive_number
from featc.utils.arrays import Array
from featc.utils.interface import format_option
from featc.utils.jax_utils import force_float32, get_versions
from featc.utils.parallel import run_interleaved
from featc.utils.progress import Progress
from featc.utils.strings import format_count

# The budget is in letters processed, not in seconds, so that the model does not depend on the machine.
_LETTER_BUDGET = 9e6
_LETTER_BUDGET_IF_LARGE = 12e6
_LETTER_BUDGET_IF_IRREGULAR = 26e6
_MIN_EPOCHS = 6
_TARGET_EPOCHS = 28
_MAX_EPOCHS = 100
_MIN_STEPS = 200
_TARGET_STEPS = 1400
_MAX_TAGGERS = 8
# A list is irregular if `Corpus.count_irregular_letters` reaches both this count and this fraction of its letters.
_MIN_IRREGULAR_COUNT = 15_000
_MIN_IRREGULAR_FRACTION = 0.08
_HELD_OUT_FRACTION = 0.05
_MAX_HELD_OUT_WORDS = 1000
# The fraction of the steps after which held-out words are scored and added to the training data.
_VALIDATION_STEP_FRACTION = 0.6


class _TrainingPlan(NamedTuple):
    """One config per tagger, and the sequence length and number of steps that all of them use."""

    configs: list[TaggerConfig]
    sequence_length: int
    step_count: int


@force_float32
def train_lexicon(
    lexicon: Data,
    language: Language | None = None,
    *,
    dev: Data | None = None,
    seed: int = 1,
    effort: float = 1.0,
    pick: str | None = None,
    progress: Progress | None = None,
) -> LexiconModel:
    """Train a model of pronunciation on a lexicon.

    Args:
        lexicon: A file, or rows of a word and its phones.
        language: If given, the model learns corrections to this language's rules.
        dev: A lexicon to validate on. By default, some words of `lexicon` are held out, scored when most of the
            training is done, and then added to the training data.
        seed: The random seed.
        effort: A factor on the training time.
        pick: The language to read, in a file that has several.
        progress: Receives the progress of the training.

    Returns:
        The model. Its `record` contains the validation scores.

    Raises:
        FeatError: If an argument is invalid, a lexicon cannot be read or aligned, or `dev` has only training words.

    Examples:
        >>> model = featc.train_lexicon([("kot", "k ɔ t"), ("tak", "t a k")], effort=0.01)
        >>> model.transcribe(["kat"])
        [('k', 'a', 't')]
    """
    if language is not None:
        validate_instance(language, "language", Language, "a language")
        language = replace(language, tasks=remove_task_data(language.tasks))
    seed = validate_count(seed, "seed", minimum=0)
    effort = validate_positive_number(effort, "effort")
    progress = progress or Progress()
    if is_file(lexicon):
        lexicon = read_content(lexicon)
    table = load_lexicon_table(lexicon)
    tokenizer = language.symbols.tokenizer if language else None
    entries = parse_lexicon(table, tokenizer, pick)
    if language:
        entries = select_readings(language.pipeline, entries)
    dev_entries = None
    if dev is not None:
        dev_table = load_lexicon_table(dev, "dev")
        dev_entries = _remove_training_words(parse_lexicon(dev_table, tokenizer, pick), entries)
    corpus = build_corpus(entries, language)
    emit_diagnostics(corpus.alignment_warnings)

    plan = _plan_training(corpus, effort)
    features = compute_embedding_features(corpus)
    trainers = [
        Trainer(corpus, features, config, plan.sequence_length, plan.step_count, [seed, i], backward=i % 2 == 1)
        for i, config in enumerate(plan.configs)
    ]
    progress.start(len(trainers) * plan.step_count // STEPS_PER_CALL)

    spellings = sorted({entry.word for entry in entries})
    held_out = set() if dev_entries else _sample_held_out_words(spellings, seed)
    all_words = np.arange(len(corpus.word_starts))
    training_words = all_words[[corpus.entries[i].word not in held_out for i in corpus.entry_indices.tolist()]]
    evaluation = None
    if held_out and len(training_words):
        _run_trainers(trainers, training_words, int(_VALIDATION_STEP_FRACTION * plan.step_count), progress)
        held_out_entries = [entry for entry in entries if entry.word in held_out]
        evaluation = score_entries(_build_model(corpus, training_words, trainers), held_out_entries)
    _run_trainers(trainers, all_words, plan.step_count, progress)
    model = replace(_build_model(corpus, all_words, trainers), lexicon=_build_word_list(entries, corpus.vocabulary))
    if dev_entries:
        evaluation = score_entries(model, dev_entries)

    validation = None
    if evaluation is not None:
        validation = {key: getattr(evaluation, key) for key in ("words", "wrong", "wer", "per")}
    lexicon_data = lexicon.data if isinstance(lexicon, Content) else repr(table.source).encode()
    record = {
        "lexicon": Path(table.name).name,
        "lexicon_sha256": hashlib.sha256(lexicon_data).hexdigest(),
        "language": language.name if language else None,
        "words": len(spellings),
        "unaligned": len(corpus.alignment_warnings),
        "seed": seed,
        "effort": effort,
        "members": len(trainers),
        "steps": plan.step_count,
        "validation": validation,
        "versions": get_versions(),
    }
    return replace(model, record=json.dumps(record))


def _remove_training_words(dev_entries: list[Entry], training_entries: Sequence[Entry]) -> list[Entry]:
    """Return the `dev_entries` whose words are not training words in any letter case."""
    training_words = {entry.word.casefold() for entry in training_entries}
    unseen_entries = [entry for entry in dev_entries if entry.word.casefold() not in training_words]
    span = Span(dev_entries[0].row.file)
    if not unseen_entries:
        hint = f"validate on others, or leave out {format_option('dev')}"
        raise make_error("no-unseen-dev-words", span, "all of these words are training words", hint)
    if len(unseen_entries) < len(dev_entries):
        removed_count = len({entry.word for entry in dev_entries}) - len({entry.word for entry in unseen_entries})
        message = f"not scored, as they are training words too: {format_count(removed_count, 'word')}"
        emit_warning("dev-words-in-training", span, message)
    return unseen_entries


def _sample_held_out_words(spellings: Sequence[str], seed: int) -> set[str]:
    """Return a random sample of `spellings`, together with those that differ from them only in letter case."""
    sample_size = min(_MAX_HELD_OUT_WORDS, int(_HELD_OUT_FRACTION * len(spellings)))
    indices = np.random.default_rng(seed).permutation(len(spellings))[:sample_size]
    sample = {spellings[i].casefold() for i in indices.tolist()}
    return {word for word in spellings if word.casefold() in sample}


def _plan_training(corpus: Corpus, effort: float) -> _TrainingPlan:
    """A short list gets more taggers. A long and irregular one gets larger taggers and a larger budget."""
    sequence_length = int(np.clip(np.percentile(corpus.word_lengths, 99.5), 16, 48))
    letter_count = int(corpus.word_lengths.sum())
    if corpus.count_irregular_letters() >= max(_MIN_IRREGULAR_COUNT, _MIN_IRREGULAR_FRACTION * letter_count):
        config = TaggerConfig(embedding_size=64, layer_count=2, hidden_size=160, batch_size=48)
        budget = _LETTER_BUDGET_IF_IRREGULAR
    else:
        config = TaggerConfig()
        budget = float(np.interp(letter_count, [1e5, 3e5], [_LETTER_BUDGET, _LETTER_BUDGET_IF_LARGE]))
    budget = effort * max(budget, 2 * _MIN_EPOCHS * letter_count)
    letters_per_step = sequence_length * config.batch_size
    max_letters_per_tagger = max(
        _TARGET_EPOCHS * letter_count,
        min(_MAX_EPOCHS * letter_count, _TARGET_STEPS * letters_per_step),
        _MIN_STEPS * letters_per_step,
    )
    # Taggers come in pairs of a forward and a backward one.
    tagger_count = 2 * int(np.clip(budget // (2 * max_letters_per_tagger), 1, _MAX_TAGGERS // 2))
    step_count = min(max_letters_per_tagger, budget / tagger_count) / letters_per_step
    # Only the first pair of large taggers uses analogies, because a diverse ensemble makes fewer errors.
    configs = [config._replace(use_analogies=config.layer_count > 1 and i < 2) for i in range(tagger_count)]
    return _TrainingPlan(configs, sequence_length, STEPS_PER_CALL * max(1, round(step_count / STEPS_PER_CALL)))


def _run_trainers(trainers: Sequence[Trainer], words: Array, end_step: int, progress: Progress) -> None:
    """Train one tagger per core, because one tagger is too small to parallelize."""
    for _ in run_interleaved(lambda trainer: trainer.run_steps(words, end_step), trainers):
        progress.advance()


def _build_model(corpus: Corpus, words: Array, trainers: Sequence[Trainer]) -> LexiconModel:
    """Return a model of the current weights, with n-grams from the corpus's `words`, and no word list or record."""
    graphones = corpus.encode_graphones(words)
    search = SearchConfig.from_training_size(len(graphones), trainers[0].config.layer_count)
    return LexiconModel(
        vocabulary=corpus.vocabulary,
        labels=corpus.label_phones,
        allowed=corpus.compute_allowed_labels(words),
        forward=tuple(trainer.export_weights() for trainer in trainers if not trainer.backward),
        backward=tuple(trainer.export_weights() for trainer in trainers if trainer.backward),
        training_tokens=graphones,
        search=replace(search, conditions=corpus.infer_conditions()),
        lexicon=WordList.from_rows(),
        record="",
    )


def _build_word_list(entries: Sequence[Entry], vocabulary: Vocabulary) -> WordList:
    """Return the list for lookups. An entry is `final` unless the rules give the same form for the isolated word."""
    entries = sorted(entries, key=lambda entry: -count_uppercase(entry.word))
    symbols = vocabulary.symbols
    ids = symbols.ids | {"#": symbols.edge, "##": symbols.edge}
    word_list = WordList.from_rows((entry.word, [ids[symbol] for symbol in entry.symbols], -1) for entry in entries)
    inputs = vocabulary.encode_utterance(vocabulary.apply_rules(word_list.words))
    rule_forms = assemble_utterance(inputs.letters, symbols, inputs.rule_outputs).to_tuples()
    is_final = [not form or form != entry.symbols for form, entry in zip(rule_forms, entries, strict=True)]
    return replace(word_list, final=np.array(is_final))

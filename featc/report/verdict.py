"""Summarizes the results of a task on columns in a few sentences: which encodings differ significantly."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from featc.report.text import format_truncated
from featc.training.columns.aggregation import Contrast
from featc.training.columns.column_results import ColumnResults, Underfit
from featc.training.columns.groups import encode_rows
from featc.training.columns.statistics import SIGNIFICANCE_LEVEL
from featc.training.merges import MergedSet
from featc.training.runs import ONE_HOT, SHUFFLED
from featc.utils.arrays import find_unique_rows
from featc.utils.interface import format_option
from featc.utils.strings import format_count

_DOMINANT_SHARE = 0.2
# With fewer test groups, an insignificant contrast says little about the systems.
_MIN_TEST_GROUP_COUNT = 20


def format_verdict(results: ColumnResults) -> str:
    """Return the ranking of `results` in each group of settings, advice if there is none, and omitted contrasts."""
    labels_by_ranking: dict[str, list[str | None]] = {}
    for label in results.setting_labels:
        labels_by_ranking.setdefault(_format_ranking(results, label), []).append(label)
    lines = list(labels_by_ranking)
    if len(lines) > 1:
        lines = [f"With {' / '.join(map(str, labels))}: {text}" for text, labels in labels_by_ranking.items()]
    has_ranked_system = len(results.not_learned) < len(results.task.systems) * len(results.setting_labels)
    contrasts = [contrast for contrast in results.contrasts if contrast.b not in results.extra_baselines]
    if explanation := _explain_too_few_phonemes(results):
        lines.append(explanation)
    elif has_ranked_system and contrasts and not any(contrast.is_significant for contrast in contrasts):
        lines[-1] += ("\n" if len(lines) > 1 else " ") + _suggest_split(results)
    if len(results.setting_labels) in Counter(underfit.system for underfit in results.not_learned).values():
        lines.append(_suggest_learning_fix(results))
    if len(results.setting_labels) > 1:
        lines.append("Scores clearly differ between settings, so the table does not pool them.")
    for label in results.setting_labels:
        if sentences := _format_extra_baselines(results, label):
            lines.append(f"With {label}: {sentences}" if label else sentences)
    return "\n".join(lines + _format_grouping(results) + format_merged_sets(results.merged))


def _format_ranking(results: ColumnResults, label: str | None) -> str:
    """Return the sentences that rank the systems in the setting group `label`. Underfitted ones are unranked."""
    underfits = [underfit for underfit in results.not_learned if underfit.settings == label]
    unranked = {underfit.system for underfit in underfits}
    ranked = [system for system in results.task.systems if system not in unranked]
    scores = {score.system: score.test for score in results.headline if score.settings == label}
    systems = sorted(ranked, key=lambda system: -scores[system])
    contrasts = [
        contrast
        for contrast in results.contrasts
        if contrast.settings == label
        and unranked.isdisjoint((contrast.a, contrast.b))
        and contrast.b not in results.extra_baselines
    ]
    sentences = [_format_underfit(results, underfit) for underfit in underfits]
    if contrasts:
        sentences += format_comparisons(systems, contrasts, "This task")
    elif not underfits:
        subject = "No encoding" if results.extra_baselines else "Nothing"
        sentences.append(f"{subject} is compared: {systems[0]} scores {scores[systems[0]]:.3f}.")
        remedy = ", or at most five hidden sizes to compare it with its baselines" if results.one_hot else ""
        sentences.append(f"Give the task a second system{remedy}.")
    return " ".join(sentences)


def format_comparisons(systems: Sequence[str], contrasts: Sequence[Contrast], subject: str) -> list[str]:
    """Return sentences on which systems differ from each other, and from one-hot and shuffled features.

    Args:
        systems: The ranked systems, from the best.
        contrasts: Their comparisons.
        subject: What cannot tell the systems apart if no contrast is significant.
    """
    wins = [
        (contrast.a, contrast.b) if contrast.difference > 0 else (contrast.b, contrast.a)
        for contrast in contrasts
        if contrast.is_significant
    ]
    has_baselines = any(contrast.b == ONE_HOT for contrast in contrasts)
    sentences = []
    if wins:
        if len(systems) > 1:
            sentences.append(_format_system_wins(systems, wins))
        if has_baselines:
            sentences.append(_format_baseline_wins(systems, wins))
    elif contrasts:
        compared = "the systems apart" if len(systems) > 1 else f"{systems[0]} from its baselines"
        if len(systems) > 1 and has_baselines:
            compared += ", or from their baselines"
        sentences.append(f"{subject} cannot tell {compared}.")
    return sentences


def _format_underfit(results: ColumnResults, underfit: Underfit) -> str:
    constant = "the mean" if results.aggregator.is_number else "the majority answer"
    return (
        f"{underfit.system} did not learn, and is not ranked: it scores {underfit.train:.3f} on its training rows, "
        f"and {constant} {abs(underfit.constant):.3f}."
    )


def _format_system_wins(systems: Sequence[str], wins: Sequence[tuple[str, str]]) -> str:
    losers = {system: [other for other in systems if (system, other) in wins] for system in systems}
    clauses = [f"{system} is better than {join_names(others)}" for system, others in losers.items() if others]
    return f"Shown to differ: {'; '.join(clauses)}." if clauses else "No two systems are shown to differ."


def _format_baseline_wins(systems: Sequence[str], wins: Sequence[tuple[str, str]]) -> str:
    """Return a sentence that compares `systems` with their baselines, given the `(winner, loser)` pairs `wins`."""
    systems_by_outcome: dict[str, list[str]] = {}
    for system in systems:
        baselines = {"one-hot": ONE_HOT, "shuffled features": system + SHUFFLED}
        comparisons = {
            "better": [name for name, baseline in baselines.items() if (system, baseline) in wins],
            "worse": [name for name, baseline in baselines.items() if (baseline, system) in wins],
        }
        outcome = " but ".join(f"{word} than {join_names(names)}" for word, names in comparisons.items() if names)
        systems_by_outcome.setdefault(outcome or "not shown to differ from the baselines", []).append(system)
    clauses = [
        f"{join_names(names)} {'is' if len(names) == 1 else 'are'} {outcome}"
        for outcome, names in systems_by_outcome.items()
    ]
    return f"Against the baselines: {'; '.join(clauses)}."


def _format_extra_baselines(results: ColumnResults, label: str | None) -> str:
    """Return a sentence for each baseline without a network: which systems beat it in the setting group `label`."""
    unranked = {underfit.system for underfit in results.not_learned if underfit.settings == label}
    sentences = []
    for name, score in reversed(results.extra_baselines.items()):
        contrasts = [
            contrast
            for contrast in results.contrasts
            if (contrast.b, contrast.settings) == (name, label) and contrast.a not in unranked
        ]
        subject = f"The {name} ({score.test:.3f})"
        winners = [contrast.a for contrast in contrasts if contrast.is_significant and contrast.difference > 0]
        losers = [contrast.a for contrast in contrasts if contrast.is_significant and contrast.difference < 0]
        higher = [contrast.a for contrast in contrasts if round(contrast.difference, 9) > 0]
        if winners:
            sentence = f"{subject} is beaten by {join_names(winners)}"
        elif higher and _has_one_repeat(results):
            sentence = f"{subject} scores below {join_names(higher)}; a significance test needs several seeds"
        elif higher:
            sentence = f"{subject} is not shown to be beaten, though it scores below {join_names(higher)}"
        else:
            sentence = f"{subject} is not beaten"
        sentences.append(f"{sentence}; it is better than {join_names(losers)}." if losers else f"{sentence}.")
    return " ".join(sentences)


def _has_one_repeat(results: ColumnResults) -> bool:
    """Return whether each system has one seed and one test set, so that no paired test is possible."""
    return len(results.task.seeds) == 1 and results.task.split.kind not in ("folds", "holdout")


def _explain_too_few_phonemes(results: ColumnResults) -> str:
    """Return a sentence if a family of comparisons is too large for any result of `holdout` to be significant."""
    if results.task.split.kind != "holdout":
        return ""
    phoneme_count = len(results.aggregator.splitter.parts)
    system_count = sum(contrast.b in results.task.systems for contrast in results.contrasts)
    families = {"between systems": system_count, "with the baselines": len(results.contrasts) - system_count}
    for family, size in families.items():
        # The smallest corrected p-value of the sign test on n phonemes is 2 * size / 2**n.
        required_count = int(2 * size / SIGNIFICANCE_LEVEL).bit_length()
        if phoneme_count < required_count:
            return (
                f"No result could show a difference {family}: {format_count(size, 'comparison')} would need "
                f"{required_count} held-out phonemes, and there are {phoneme_count}. "
                "Widen `holdout`, compare fewer systems or settings, or try `sizes 10 20 40 80`."
            )
    return ""


def _format_grouping(results: ColumnResults) -> list[str]:
    """Return a sentence if the groups change what the test rows measure."""
    data = results.aggregator.data
    group_count = int(data.groups.max()) + 1
    if data.task.group_by:
        words = encode_rows(data.encoded_words[0])
        if len(find_unique_rows(np.column_stack([words, data.groups]))[0]) > data.word_count:
            return ["Under `group by`, a word may both train and be tested, so a score can come from memorising it."]
    elif 2 * group_count < data.word_count:
        return [
            f"Templates or merges reduce {data.word_count:,} words to {format_count(group_count, 'group')}, "
            "and each test group is new to every network. To test on new words instead, use `group by`."
        ]
    return []


def format_merged_sets(merged_sets: Sequence[MergedSet]) -> list[str]:
    """Return a sentence on the `merged_sets` that are not scored, and one for each system that merges others."""
    sets_by_system: dict[str | None, list[str]] = {}
    for merged_set in merged_sets:
        sets_by_system.setdefault(merged_set.system, []).append("/".join(merged_set.phonemes))
    lines = []
    for system, sets in sets_by_system.items():
        if system is None:
            lines.append(
                f"Counted as one sound, since no compared system has the contrast: {format_truncated(sets, 12)}."
            )
        else:
            lines.append(f"{system} lacks contrasts that are scored: {format_truncated(sets, 12)}.")
    return lines


def _suggest_learning_fix(results: ColumnResults) -> str:
    task = results.task
    if "model" in results.record:
        return "To make it learn, try a more flexible `model`, or check that the inputs determine the answer."
    hidden_size = min(4 * max(4, *task.hidden), 400)
    options = [f"more hidden units ({format_option('hidden', hidden_size)})"]
    if task.is_transducer:
        return f"To make it learn, try {options[0]} or more rows, and check that the inputs determine the answer."
    if task.recipe == "classic":
        options.append("the default recipe")
    options.append("a template that aligns the sounds that decide the answer")
    if results.aggregator.data.targets.shape[1] > 3:
        options.append("an answer column with only the part that changes, such as the suffix")
    return f"To make it learn, try {', '.join(options[:-1])}, or {options[-1]}."


def _suggest_split(results: ColumnResults) -> str:
    """Return advice on a split or seeds that would better distinguish the systems."""
    task = results.task
    if task.split.kind == "holdout":
        return "Try `sizes 10 20 40 80` in place of `holdout`, or hold out the phonemes that decide the answer."
    if _has_one_repeat(results):
        return "One seed leaves chance unmeasured: add `seeds 1..10`."
    aggregator = results.aggregator
    sample = aggregator.create_sample(aggregator.select_runs(task.systems[0], aggregator.all_settings))
    if (largest_share := sample.unit_weights.max()) > max(_DOMINANT_SHARE, 2 / len(sample.unit_weights)):
        return f"One group of rows makes up {largest_share:.0%} of the test score: remove repeated rows, or add others."
    if (group_count := len(sample.unit_weights)) < _MIN_TEST_GROUP_COUNT:
        remedy = "add rows, or test all of them with `folds 5`" if task.split.kind == "share" else "add rows"
        return f"The test has only {format_count(group_count, 'group')} of rows: {remedy}."
    if task.split.kind == "sizes":
        return "Add more seeds, as in `seeds 1..50`, or try `holdout` of the vowels in place of `sizes`."
    return "With enough rows a network learns any code: split it by `sizes 10 20 40 80`, or by `holdout` of the vowels."


def join_names(names: Sequence[str]) -> str:
    """Return `names` as a phrase, such as `a, b and c`."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]

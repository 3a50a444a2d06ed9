"""The reports of a diff of distances, and of a diff of pronunciations."""

from collections.abc import Sequence

from featc.analysis.diff import Diff
from featc.analysis.explanation import AxisContribution
from featc.analysis.word_diff import WordDiff
from featc.report.dispatch import ReportOptions, create_report
from featc.report.text import (
    Report,
    Table,
    create_table,
    format_number,
    format_p_value,
    format_truncated,
    join_sections,
)
from featc.utils.interface import select_wording
from featc.utils.strings import format_code_points, format_count

_MAX_UNSHARED_PHONEMES = 60
_MAX_AXES_PER_PAIR = 2


@create_report.register
def _describe_diff(diff: Diff, options: ReportOptions) -> Report:
    top = options.top
    cell_rows = [(change.what, change.axis, change.a or "", change.b or "") for change in diff.changes or ()]
    neighbour_rows = [
        (change.phoneme, format_truncated(change.a), format_truncated(change.b)) for change in diff.neighbours
    ]
    sections: list[str | Table] = [
        _create_inventory_table(diff),
        "\n".join(_format_confusable_pair(*pair) for pair in diff.look_alikes[:top]),
        _describe_correlations(diff),
        _create_truncated_table("Cells that changed", ["", "axis", "a", "b"], cell_rows, top),
        _create_shift_table(diff) or "No pair moved.",
        _create_truncated_table("Nearest neighbours that changed", ["phoneme", "in a", "in b"], neighbour_rows, top),
    ]
    for side, pairs in (("a", diff.contrasts_only_a), ("b", diff.contrasts_only_b)):
        contrast_rows = [[" ".join(pair)] for pair in pairs]
        sections.append(_create_truncated_table(f"Contrasts that only {side} makes", ["pair"], contrast_rows, top))
    for side, classes in (("a", diff.classes_only_a), ("b", diff.classes_only_b)):
        title = f"Natural classes that only {side} has"
        class_rows = [(f"[{item.feature}]", format_truncated(item.phonemes)) for item in classes]
        sections.append(_create_truncated_table(title, ["feature", "phonemes"], class_rows, top))
    return join_sections(*sections)


def _create_truncated_table(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], max_rows: int | None
) -> Table:
    if max_rows is not None and len(rows) > max_rows:
        title += f" ({max_rows} of {len(rows):,})"
    return create_table(header, rows[:max_rows], f"{title}:")


def _create_inventory_table(diff: Diff) -> Table:
    phoneme_count = len(diff.phonemes)
    pair_count = phoneme_count * (phoneme_count - 1) // 2
    rows = list(zip("ab", diff.names, strict=True))
    rows.append(("shared", f"{format_count(phoneme_count, 'phoneme')}, {format_count(pair_count, 'pair')}"))
    for side, phonemes in (("a", diff.only_a), ("b", diff.only_b)):
        if phonemes:
            rows.append((f"only in {side}", format_truncated(phonemes, _MAX_UNSHARED_PHONEMES)))
    return create_table(None, rows)


def _format_confusable_pair(a: str, b: str) -> str:
    option = select_wording(python=f"rename={ {a: b} }", command_line=f"--map {a}={b}")
    return (
        f"`{a}` ({format_code_points(a)}) looks like `{b}` ({format_code_points(b)}); "
        f"if they are one sound, add {option}"
    )


def _describe_correlations(diff: Diff) -> Table | str:
    if diff.mantel_p is None:
        return "The distances on one side are all the same, so there is no correlation."
    rows = [("Pearson", format_number(diff.pearson)), ("Spearman", format_number(diff.spearman))]
    for baseline in diff.baselines:
        note = f"cross-validated; selected for {baseline.selection_rate:.0%} of pairs"
        rows.append((f"  of {' and '.join(baseline.features)} alone", f"{format_number(baseline.spearman)} ({note})"))
    rows.append(("Mantel p", f"{format_p_value(diff.mantel_p)} ({diff.permutations:,} permutations)"))
    return create_table(None, rows)


def _create_shift_table(diff: Diff) -> Table:
    rows = [
        (
            " ".join(shift.pair),
            format_number(shift.a),
            format_number(shift.b),
            f"{shift.shift:+.2f}",
            _format_contributions(shift.causes_a),
            _format_contributions(shift.causes_b),
        )
        for shift in diff.moved
    ]
    title = "The pairs that moved most; a shift of +1 is a standard deviation farther apart in b:"
    return create_table(["pair", "a", "b", "shift", "apart in a by", "apart in b by"], rows, title)


def _format_contributions(contributions: Sequence[AxisContribution]) -> str:
    texts = [f"{item.axis} {'/'.join(item.values)} {item.share:.0%}" for item in contributions[:_MAX_AXES_PER_PAIR]]
    if len(contributions) > _MAX_AXES_PER_PAIR:
        texts.append(f"{len(contributions) - _MAX_AXES_PER_PAIR} more")
    return ", ".join(texts)


@create_report.register
def _describe_word_diff(diff: WordDiff, options: ReportOptions) -> Report:
    sections: list[str | Table] = [f"{diff.different:,} of {format_count(diff.words, 'word')} differ."]
    for group in diff.groups:
        lines = [f"{group.rule}: {format_count(len(group.words), 'word')}"]
        lines += [f"  only in a: {line}" for line in group.lines_a]
        lines += [f"  only in b: {line}" for line in group.lines_b]
        rows = [(word.word, _format_phonemes(word.a), _format_phonemes(word.b)) for word in group.words[: options.top]]
        sections += ["\n".join(lines), create_table(["word", "a", "b"], rows, indent="  ")]
    return join_sections(*sections)


def _format_phonemes(phonemes: Sequence[str] | None) -> str:
    return "(none)" if phonemes is None else " ".join(phonemes)

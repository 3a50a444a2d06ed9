"""The part of a task's report that compares the systems' probabilities with people's ratings."""

from featc.report.text import Table, create_table, format_number
from featc.report.verdict import format_comparisons, join_names
from featc.training.columns.column_results import ColumnResults
from featc.training.columns.rating_results import RatingResults
from featc.utils.strings import format_count, format_names


def format_rating_verdict(results: ColumnResults) -> str:
    """Return which systems of `results` are shown to fit the ratings better, or nothing if it has no ratings."""
    ratings = results.ratings
    if ratings is None:
        return ""
    lines = [
        f"Ratings{f', with {label}' if label else ''}: {_format_ranking(results, ratings, label)}"
        for label in results.setting_labels
    ]
    if lemmas := ratings.trained_lemmas:
        lines.append(
            f"The training rows have {len(lemmas):,} of the {ratings.table.lemma_count:,} rated lemmas, so a "
            f"correlation can come from memorising them: {format_names(lemmas, 4)}."
        )
    return "\n".join(lines)


def _format_ranking(results: ColumnResults, ratings: RatingResults, label: str | None) -> str:
    """Return the sentences that rank the systems in the setting group `label`. Underfitted ones are unranked."""
    unranked = {underfit.system for underfit in results.not_learned if underfit.settings == label}
    scores = [
        score
        for score in ratings.scores
        if score.settings == label and score.system in results.task.systems and score.system not in unranked
    ]
    if not scores:
        return "no system learned, so none is ranked."
    scores.sort(key=lambda score: -score.correlation)
    names_by_outcome: dict[str, list[str]] = {}
    for score in scores:
        outcome = "not shown to correlate"
        if score.interval[0] > 0:
            outcome = "shown to correlate"
        elif score.interval[1] < 0:
            outcome = "shown to correlate negatively"
        names_by_outcome.setdefault(outcome, []).append(f"{score.system} ({score.correlation:.3f})")
    clauses = [
        f"{join_names(names)} {'is' if len(names) == 1 else 'are'} {outcome} with them"
        for outcome, names in names_by_outcome.items()
    ]
    contrasts = [
        contrast
        for contrast in ratings.contrasts
        if contrast.settings == label and unranked.isdisjoint((contrast.a, contrast.b))
    ]
    comparisons = format_comparisons([score.system for score in scores], contrasts, "The ratings")
    return " ".join([f"{'; '.join(clauses)}.", *comparisons])


def create_rating_table(results: ColumnResults) -> Table:
    """Return each correlation of `results` with its interval. A baseline without probabilities has a dash."""
    ratings = results.ratings
    if ratings is None:
        return create_table(None, [])
    scores = {(score.system, score.settings): score for score in ratings.scores}
    header = ["system", "settings"] if len(results.setting_labels) > 1 else ["system"]
    header += ["Spearman", "95% interval"]
    if any(score.impossible for score in ratings.scores):
        header.append("probability 0")
    rows = []
    for item in results.headline:
        row = {"system": results.format_system_name(item.system), "settings": item.settings or ""}
        if score := scores.get((item.system, item.settings)):
            row["Spearman"] = format_number(score.correlation)
            row["95% interval"] = " to ".join(map(format_number, score.interval))
            row["probability 0"] = f"{score.impossible:.0%}"
        rows.append([row.get(name, "—") for name in header])
    size = f"{format_count(len(ratings.table.values), 'rating')} of {format_count(ratings.table.lemma_count, 'lemma')}"
    return create_table(header, rows, f"The correlation of log probabilities with {size}:")

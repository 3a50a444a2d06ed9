"""Compiles the lines of a task."""

import dataclasses
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from featc.compiler.inheritance import Files, ResolvedModule
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.diagnostics import DiagnosticCollector, FeatError, Span, make_error, make_unknown_name_diagnostic
from featc.io.numbers import parse_literal
from featc.phonology.column_task import DEFAULT_HIDDEN_SIZES, NETWORK_NAMES, RECIPE_NAMES, Column, ColumnTask
from featc.phonology.integer_ranges import parse_integer_ranges
from featc.phonology.splits import SPLIT_TYPES, HoldoutSplit, ShareSplit, Split, TableSplit
from featc.phonology.task import Reference, Task
from featc.phonology.window_task import LETTER_CODES, WindowTask
from featc.syntax import tree

_TASK_TYPES = (ColumnTask, WindowTask)
_SPLIT_USAGE = {
    keyword: tuple(example for split in SPLIT_TYPES if split.keyword == keyword for example in split.usage)
    for keyword in (split.keyword for split in SPLIT_TYPES)
    if keyword
}
# Examples of each line, by its keyword.
_USAGE = {
    "data": ('data "words.tsv"',),
    "predict": (
        "predict suffix from root",
        "predict label gender from noun",
        "predict form from lemma, label tag",
        "predict phonemes from window 7",
    ),
    "test": ('test "other.tsv"',),
    "ratings": ('ratings "wugs.tsv"',),
    **_SPLIT_USAGE,
    "group": ("group by lemma", "group by lemma, tag"),
    "systems": ("systems one other",),
    "templates": ("templates one other",),
    "letters": ("letters unary box",),
    "hidden": ("hidden 8 12 20..22",),
    "layers": ("layers 1 2",),
    "seeds": ("seeds 1..5",),
    "network": ("network transducer", "network perceptron"),
    "recipe": ("recipe classic", "recipe adam"),
    "threshold": ("threshold 0.01", "threshold SYSTEM:0.1"),
    "reference": ('reference "Author 2012" SYSTEM train:0.97 test:0.78',),
    "note": ('note "text to print under the table"',),
}
_REPEATABLE_KEYWORDS = ("reference", "note")

# Values for the fields of a task, and under `task_type` its class.
Fields = dict[str, Any]


def compile_task(node: tree.Task, module: ResolvedModule, files: Files, scope: PhonemeScope) -> Task:
    """Compile a task declaration.

    Args:
        node: The declaration.
        module: The language's declarations, for the names of its systems and templates.
        files: Reads the data files.
        scope: Resolves the pattern of `holdout`, and collects the diagnostics.

    Returns:
        The task, with defaults for the lines that are missing or invalid.
    """
    diagnostics = scope.diagnostics
    common_fields: Fields = {
        "name": node.name.text,
        "systems": tuple(module.systems),
        "templates": tuple(module.templates),
    }
    fields, spans = _parse_lines(node, module, files, scope)
    if "predict" not in spans and not diagnostics.failed:
        message = f"the task `{node.name.text}` predicts nothing"
        diagnostics.add_error("task-without-target", node.name.span, message, f"add {_format_usage('predict')}")
    if (task_type := fields.pop("task_type", None)) is None:
        return Task(**common_fields)

    split = _resolve_split(task_type, fields.get("split", ShareSplit()), spans, diagnostics)
    for keyword, span in spans.items():
        if keyword not in task_type.keywords and any(keyword in other.keywords for other in _TASK_TYPES):
            _add_inapplicable_line(task_type, span, diagnostics)
    field_names = {field.name for field in dataclasses.fields(task_type)}
    defaults: Fields = {"seeds": split.default_seeds}
    if fields.get("network") == "transducer":
        defaults |= {"templates": (), "hidden": DEFAULT_HIDDEN_SIZES["transducer"]}
    fields = common_fields | defaults | fields | {"split": split}
    task: Task = task_type(**{name: value for name, value in fields.items() if name in field_names})
    # If the `network` line is invalid, its conflicts with the default network would be spurious.
    if isinstance(task, ColumnTask) and ("network" in spans) == ("network" in fields):
        _check_settings(task, spans, diagnostics)
    try:
        task.check_network_count(node.name.span)
        return task.trim_data()
    except FeatError as error:
        diagnostics.add(*error.diagnostics)
    return task


def _check_settings(task: ColumnTask, spans: Mapping[str, Span], diagnostics: DiagnosticCollector) -> None:
    """Report the lines of `task` that its other lines rule out or make ineffective."""
    for keyword, message, hint in task.find_conflicts():
        diagnostics.add_error("conflicting-task-settings", spans[keyword], message, hint)
    if task.thresholds and task.recipe != "classic" and not task.is_transducer:
        message = "only the classic recipe stops at a threshold"
        diagnostics.add_warning("unused-threshold", spans["threshold"], message, "add `recipe classic`")


def _parse_lines(
    node: tree.Task, module: ResolvedModule, files: Files, scope: PhonemeScope
) -> tuple[Fields, dict[str, Span]]:
    """Return the fields that the lines set, and the span of each line by its keyword. All splits count as `split`."""
    diagnostics = scope.diagnostics
    fields: Fields = {}
    spans: dict[str, Span] = {}
    for line in node.lines:
        keyword = line.key.text
        setting = "split" if keyword in _SPLIT_USAGE else keyword
        if keyword not in _USAGE:
            diagnostics.add_unknown_name(line.key.span, "task line", keyword, _USAGE)
        elif setting == "split" and setting in spans:
            hint = f"keep one of {_join_alternatives(list(_SPLIT_USAGE))}, and make a second task for the other"
            related = spans[setting], "by this line"
            diagnostics.add_error("duplicate-split", line.key.span, "this task is already split", hint, related)
        elif setting in spans and keyword not in _REPEATABLE_KEYWORDS:
            diagnostics.add_duplicate(line.key.span, "setting", setting, spans[setting])
        else:
            spans[setting] = line.span
            try:
                if setting == "split":
                    fields["split"] = _parse_split(line, scope)
                else:
                    fields |= _parse_setting(line, fields, module, files)
            except FeatError as error:
                diagnostics.add(*error.diagnostics)
    return fields, spans


def _resolve_split(
    task_type: type[Task], split: Split, spans: Mapping[str, Span], diagnostics: DiagnosticCollector
) -> Split:
    """Return `split`, or the split that replaces it because of a test table or because `task_type` lacks it."""
    if "test" in spans and "test" in task_type.keywords and not split.accepts_test_table:
        if "split" in spans:
            message = "a task with a test table has no split"
            hint = "remove one of the two; only `sizes` can be combined with `test`"
            diagnostics.add_error("split-with-test-table", spans["split"], message, hint, (spans["test"], "the table"))
        return TableSplit()
    if not isinstance(split, task_type.split_type):
        _add_inapplicable_line(task_type, spans["split"], diagnostics)
        return ShareSplit()
    return split


def _add_inapplicable_line(task_type: type[Task], span: Span, diagnostics: DiagnosticCollector) -> None:
    message = f"this line has no meaning in {task_type.description}"
    diagnostics.add_error("inapplicable-task-line", span, message, "remove it")


def _parse_split(line: tree.Setting, scope: PhonemeScope) -> Split:
    if line.pattern:
        return _parse_holdout(line, scope)
    _check_value_syntax(line)
    texts = [word.text for word in _get_words(line)]
    for split_type in SPLIT_TYPES:
        if split_type.keyword == line.key.text and (split := split_type.parse(texts, line.span)):
            return split
    raise _make_syntax_error(line)


def _parse_holdout(line: tree.Setting, scope: PhonemeScope) -> HoldoutSplit:
    match line.pattern[:-1]:
        case []:
            position = "any"
        case [tree.Word(text="first" | "last") as word]:
            position = word.text
        case _:
            raise _make_syntax_error(line)
    phoneme_ids = scope.resolve_phonemes(line.pattern[-1]) or ()
    return HoldoutSplit(tuple(scope.symbols.names[phoneme_id] for phoneme_id in phoneme_ids), position)


def _parse_setting(line: tree.Setting, fields: Fields, module: ResolvedModule, files: Files) -> Fields:
    """Return the fields that `line` sets. A repeatable line extends its value in `fields`."""
    _check_value_syntax(line)
    keyword = line.key.text
    words = _get_words(line)
    texts = [word.text for word in words]
    pairs = _get_pairs(line)
    match keyword, texts:
        case "data" | "test" | "ratings", [name]:
            return {f"{keyword}_name": name, keyword: np.frombuffer(files.read_data(words[0]), np.uint8)}
        case "predict", ["phonemes", "from", "window", width] if re.fullmatch(r"[0-9]{1,2}", width):
            if int(width) % 2 == 0:
                message = f"a window needs a middle letter, but the width {width} is even"
                raise make_error("even-window-width", words[3].span, message, "give it an odd width")
            return {"task_type": WindowTask, "window": int(width)}
        case "predict", [_, *_] if columns := _parse_columns(line):
            return {"task_type": ColumnTask, "target": columns[0], "inputs": tuple(columns[1:])}
        case "group", ["by", _, *_]:
            return {"group_by": tuple(dict.fromkeys(texts[1:]))}
        case "systems", [_, *_]:
            return {keyword: _resolve_names(words, "system", module.systems)}
        case "templates", [_, *_]:
            return {keyword: _resolve_names(words, "template", module.templates)}
        case "letters", [_, *_]:
            return {keyword: _resolve_names(words, "letter code", LETTER_CODES)}
        case "network", [_]:
            return {keyword: _resolve_names(words, "network", NETWORK_NAMES)[0]}
        case "recipe", [_]:
            return {keyword: _resolve_names(words, "recipe", RECIPE_NAMES)[0]}
        case "hidden" | "seeds", [_, *_]:
            return {keyword: parse_integer_ranges(" ".join(texts), keyword, line.span)}
        case "layers", [_, *_] if set(texts) <= set("1234"):
            return {keyword: tuple(dict.fromkeys(map(int, texts)))}
        case "threshold", [text] if not pairs and (threshold := parse_literal(text) or 0) > 0:
            return {"thresholds": dict.fromkeys(module.systems, threshold)}
        case "threshold", [_, *_] if len(pairs) == len(words):
            thresholds = _parse_pair_values(pairs)
            if min(thresholds.values()) > 0:
                _resolve_names(words, "system", module.systems)
                return {"thresholds": thresholds}
        case "reference", [label, subject, _, *_] if pairs == list(line.values[2:]):
            reference = Reference(label, subject, _parse_pair_values(pairs))
            return {"references": (*fields.get("references", ()), reference)}
        case "note", [_, *_]:
            return {"notes": (*fields.get("notes", ()), " ".join(texts))}
    raise _make_syntax_error(line)


def _parse_columns(line: tree.Setting) -> list[Column] | None:
    """Return the target and then the inputs of a `predict` line, or None if it is malformed."""
    words = _get_words(line)
    from_indices = [index for index, word in enumerate(words) if word.text == "from" and not word.quoted and index > 0]
    if not from_indices:
        return None
    from_index = from_indices[0]
    starts = sorted({from_index + 1, *(index for index in line.commas if from_index < index < len(words))})
    columns = []
    for start, end in [(0, from_index), *pairwise([*starts, len(words)])]:
        is_slashed = any(isinstance(value, tree.Slashed) for value in line.values[start:end])
        match [word.text for word in words[start:end]]:
            case [name]:
                columns.append(Column(name, spelled=not is_slashed))
            case ["label", name] if not is_slashed:
                columns.append(Column(name, column_type="label"))
            case ["number", name] if not is_slashed:
                columns.append(Column(name, column_type="number"))
            case _:
                return None
    inputs = columns[1:]
    if not any(column.has_sounds for column in inputs):
        hint = "name a column of words after `from`"
        raise make_error("task-without-sounds", line.span, "no input of this task has sounds", hint)
    if len({column.name for column in inputs}) < len(inputs):
        raise make_error("duplicate-task-input", line.span, "an input is named twice", "remove one")
    return columns


def _get_words(line: tree.Setting) -> list[tree.Word]:
    """Return the values of `line` without their slashes or their `:number`."""
    return [value.name if isinstance(value, tree.Slashed) else value.key for value in line.values]


def _get_pairs(line: tree.Setting) -> list[tree.Pair]:
    """Return the values of `line` that have the form `name:number`."""
    return [value for value in line.values if isinstance(value, tree.Pair) and value.value]


def _check_value_syntax(line: tree.Setting) -> None:
    """Refuse `name:number` and `/name/` in the lines that do not take them."""
    if _get_pairs(line) and line.key.text not in ("threshold", "reference"):
        raise _make_syntax_error(line)
    if line.key.text != "predict" and any(isinstance(value, tree.Slashed) for value in line.values):
        raise _make_syntax_error(line)


def _resolve_names(words: Sequence[tree.Word], kind: str, declared_names: Collection[str]) -> tuple[str, ...]:
    """Return the distinct texts of `words`, which must all be declared."""
    if unknown_words := [word for word in words if word.text not in declared_names]:
        raise FeatError(
            make_unknown_name_diagnostic(word.span, kind, word.text, declared_names) for word in unknown_words
        )
    return tuple(dict.fromkeys(word.text for word in words))


def _parse_pair_values(pairs: Sequence[tree.Pair]) -> dict[str, float]:
    values = {}
    for pair in pairs:
        name = pair.key.text
        value = parse_literal(pair.value.text) if pair.value else None
        if value is None:
            raise make_error("invalid-task-line", pair.span, f"`{name}` is given no number", f"write `{name}:0.1`")
        values[name] = value
    return values


def _make_syntax_error(line: tree.Setting) -> FeatError:
    keyword = line.key.text
    message = f"cannot read this `{keyword}` line"
    return make_error("invalid-task-line", line.span, message, f"write it as {_format_usage(keyword)}")


def _format_usage(keyword: str) -> str:
    return _join_alternatives(_USAGE[keyword])


def _join_alternatives(texts: Sequence[str]) -> str:
    *others, last = (f"`{text}`" for text in texts)
    return f"{', '.join(others)} or {last}" if others else last

"""`featc predict`."""

import math
from collections.abc import Callable
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Annotated, Any

import typer

import featc
from featc import limits
from featc.cli.console import print_json
from featc.cli.inputs import LocatedWords, read_file, read_words
from featc.cli.options import InputOption, JsonOption, UsageError, reject_combination
from featc.diagnostics import Diagnostic, FeatError, Span
from featc.utils.strings import escape_control_characters, normalize_nfc
lazy from featc.g2p.model import LexiconModel
lazy from featc.io.data import load_table
lazy from featc.io.headers import has_columns, read_columns
lazy from featc.io.word_lists import read_word_list
lazy from featc.models import Model
lazy from featc.pipeline.transcriber import Locator
lazy from featc.training.columns.model_rows import ModelRows
lazy from featc.training.columns.task_model import TaskModel

type Rows = list[list[str]]
type Record = dict[str, Any]


def predict_answers(
    model_path: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `featc train -o` wrote.")],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD...]", help="The inputs. Default: standard input.")
    ] = None,
    input_path: InputOption = None,
    nbest: Annotated[
        int | None,
        typer.Option(min=1, max=limits.MAX_NBEST, help="Print this many of the most probable answers."),
    ] = None,
    score: Annotated[
        bool, typer.Option("--score", help="Read a candidate answer after each input, and print its log probability.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print a model's answer for each word."""
    if score:
        reject_combination("--score", {"--nbest": nbest})
    model = featc.load_model(model_path)
    column_names = [column.name for column in getattr(model, "inputs", ())]
    create_records: Callable[[Rows, Locator], list[Record]]
    if score:
        if not isinstance(model, featc.TaskModel):
            raise UsageError(f"`--score` requires the model of a task on columns, which `{model_path}` is not")
        column_names.append(model.target.name)
        create_records = partial(_score_rows, model)
    elif nbest:
        if isinstance(model, featc.WindowModel):
            raise UsageError(f"`--nbest` requires a model with probabilities, but `{model_path}` is a window model")
        create_records = partial(_rank_answers, model, nbest)
    else:
        create_records = partial(_predict_rows, model)
    lines, get_location = _read_lines(words, input_path, column_names)
    rows = [line.split("\t") if len(column_names) > 1 else [line] for line in lines]
    results, errors = _process_valid_rows(create_records, rows, get_location)
    # An empty or failed row has no answer, but keeps its line, so that the output lines up with the input.
    records = [
        _create_empty_record(row, len(column_names), score=score, nbest=bool(nbest)) | results.get(index, {})
        for index, row in enumerate(rows)
    ]
    if as_json:
        print_json(records)
    else:
        print("".join(map(_format_record, records)), end="")
    if errors:
        raise FeatError(errors)


def _read_lines(words: list[str] | None, path: Path | None, column_names: list[str]) -> LocatedWords:
    """Return a line for each row, in which tabs separate the cells if there are several `column_names`."""
    if words:
        return _group_arguments(read_words(words, path), len(column_names) or 1)
    if len(column_names) > 1:
        return _read_input_rows(path, column_names)
    return read_word_list(read_file(path), keep_empty=True, column_name=next(iter(column_names), None))


def _process_valid_rows(
    create_records: Callable[[Rows, Locator], list[Record]], rows: Rows, get_location: Locator
) -> tuple[dict[int, Record], list[Diagnostic]]:
    """Return the record of each non-empty row that the model accepts, by index, and the errors of the other rows."""
    indices = [index for index, row in enumerate(rows) if "".join(row).strip()]
    errors: list[Diagnostic] = []

    def locate_row(index: int) -> Span:
        return get_location(indices[index])

    while True:
        try:
            records = create_records([rows[index] for index in indices], locate_row)
            return dict(zip(indices, records, strict=True)), errors
        except FeatError as error:
            errors += error.diagnostics
            failed_lines = {diagnostic.span.line for diagnostic in error.diagnostics if diagnostic.span}
            remaining_indices = [index for index in indices if get_location(index).line not in failed_lines]
            if remaining_indices == indices:
                raise
            indices = remaining_indices


def _predict_rows(model: Model, rows: Rows, get_location: Locator) -> list[Record]:
    if isinstance(model, featc.TaskModel):
        answers = model.predict(rows, get_location=get_location)
        return [{"answer": answer if isinstance(answer, str) else f"{answer:.6g}"} for answer in answers]
    transcriptions = model.transcribe([word for [word] in rows], get_location=get_location)
    return [{"answer": " ".join(symbols)} for symbols in transcriptions]


def _rank_answers(model: TaskModel | LexiconModel, count: int, rows: Rows, get_location: Locator) -> list[Record]:
    if isinstance(model, featc.TaskModel):
        ranked = model.nbest(rows, count, get_location=get_location)
    else:
        alternatives = model.nbest([word for [word] in rows], count, get_location=get_location)
        ranked = [[(" ".join(symbols), probability) for symbols, probability in pairs] for pairs in alternatives]
    return [
        {
            "answer": pairs[0][0] if pairs else None,
            "nbest": [{"answer": answer, "probability": probability} for answer, probability in pairs],
        }
        for pairs in ranked
    ]


def _score_rows(model: TaskModel, rows: Rows, get_location: Locator) -> list[Record]:
    ModelRows.from_argument(rows, "rows", (*model.inputs, model.target), get_location)
    scores = model.score_candidates([row[:-1] for row in rows], [row[-1] for row in rows], get_location=get_location)
    # JSON has no infinity.
    return [
        {"log_probability": score if math.isfinite(score) else None, "probability": math.exp(score)}
        for score in scores.tolist()
    ]


def _create_empty_record(row: list[str], column_count: int, *, score: bool, nbest: bool) -> Record:
    """Return the record of a `row` that has no result. With `score`, its last cell is the candidate answer."""
    cells = [escape_control_characters(normalize_nfc(cell.strip())) for cell in row]
    answer = cells.pop() if score and len(cells) == column_count else None
    record: Record = {"word": "\t".join(cells).strip(), "answer": answer or None}
    if score:
        record |= {"log_probability": None, "probability": None}
    if nbest:
        record["nbest"] = []
    return record


def _format_record(record: Record) -> str:
    """Return `record` as lines of text: one, or one for each of its ranked answers."""
    if not record["word"] and not record["answer"]:
        return "\n"
    if record.get("nbest"):
        return "".join(f"{record['word']}\t{item['answer']}\t{item['probability']:.4g}\n" for item in record["nbest"])
    cells = [record["word"], record["answer"] or ""]
    if record.get("probability") is not None:
        cells.append("-inf" if record["log_probability"] is None else f"{record['log_probability']:.6g}")
    elif "nbest" in record or "probability" in record:
        cells.append("")
    return "\t".join(cells) + "\n"


def _group_arguments(arguments: LocatedWords, column_count: int) -> LocatedWords:
    """Join every `column_count` arguments with tabs, as one input of a model with several input columns."""
    words, get_location = arguments
    lines = list(map("\t".join, batched(words, column_count, strict=False)))
    return lines, lambda index: get_location(index * column_count)


def _read_input_rows(path: Path | None, column_names: list[str]) -> LocatedWords:
    """Return each row of a table joined with tabs: `column_names` if the table has them, and otherwise all."""
    table = load_table(read_file(path))
    rows = table.read_rows()
    column_indices = None
    if has_columns(rows, column_names):
        rows, column_indices = read_columns(table, column_names)
    rows = table.restore_empty_rows(rows)
    if not column_indices:
        return ["\t".join(row.cells) for row in rows], lambda index: rows[index].get_span(0)
    lines = ["\t".join(row[column] for column in column_indices) for row in rows]
    return lines, lambda index: rows[index].get_span(column_indices[0])

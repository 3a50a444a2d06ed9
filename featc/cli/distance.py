"""`featc distance`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
lazy import numpy as np

import featc
from featc.cli.console import print_json, print_result
from featc.cli.inputs import read_file, read_words
from featc.cli.jax_cache import enable_compilation_cache
from featc.cli.loading import load_encoder
from featc.cli.options import (
    ForceOption,
    JsonOption,
    PhonemesOption,
    StressOption,
    SystemArgument,
    TopOption,
    UsageError,
    create_suffix_validator,
    decode_argument,
    reject_combination,
    require_option,
)
from featc.diagnostics import Span
from featc.utils.strings import escape_control_characters, format_count, normalize_nfc
lazy from featc.io.outputs import check_output
lazy from featc.report.export import get_output_kind, iterate_distance_csv, round_to_lists, write_distances
lazy from featc.utils.arrays import Array


def measure_distances(
    source: SystemArgument,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD...]", help="Two words to align or, with --neighbours, the words to look up."),
    ] = None,
    all_pairs_path: Annotated[
        Path | None, typer.Option("--all-pairs", metavar="FILE", help="Measure every pair of words in this list.")
    ] = None,
    neighbours_path: Annotated[
        Path | None,
        typer.Option("--neighbours", "--neighbors", metavar="FILE", help="Find the nearest words in this list."),
    ] = None,
    pair_paths: Annotated[
        tuple[Path, Path] | None,
        typer.Option("--pairs", metavar="REFERENCE HYPOTHESIS", help="Score a recogniser: two files, line by line."),
    ] = None,
    has_ids: Annotated[
        bool | None, typer.Option("--ids/--no-ids", help="Whether each line of --pairs starts with an utterance id.")
    ] = None,
    top: TopOption = 10,
    k: Annotated[int, typer.Option("-k", min=1, max=1000, help="The number of neighbours of each word.")] = 5,
    phonemes: PhonemesOption = False,
    stress: StressOption = None,
    costs: Annotated[
        Literal["system", "panphon"], typer.Option(help="The edit costs: the system's distances, or PanPhon's.")
    ] = "system",
    output_path: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            callback=create_suffix_validator(".npy", ".csv"),
            help="With --all-pairs: write the matrix as .npy or .csv.",
        ),
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Measure feature edit distance between two words, all pairs of a list, neighbours, or two files' lines."""
    words = [normalize_nfc(decode_argument(argument)) for argument in arguments or ()]
    if all_pairs_path:
        reject_combination("--all-pairs", {"WORD": words, "--neighbours": neighbours_path})
    else:
        require_option("--all-pairs", {"--output": output_path})
    if pair_paths:
        reject_combination("--pairs", {"WORD": words, "--all-pairs": all_pairs_path, "--neighbours": neighbours_path})
    else:
        require_option("--pairs", {"--ids": has_ids is True, "--no-ids": has_ids is False})
    list_path = all_pairs_path or neighbours_path
    if not list_path and not pair_paths and len(words) != 2:
        word_count = format_count(len(words), "word")
        raise UsageError(f"expected two words, `--all-pairs`, `--neighbours` or `--pairs`; got {word_count}")

    encoder, system = load_encoder(source, stress)
    spelled = not phonemes
    if pair_paths:
        reference, hypothesis = map(read_file, pair_paths)
        rates = featc.error_rates(
            encoder, reference, hypothesis, system=system.name, spelled=spelled, stress=stress, costs=costs, ids=has_ids
        )
        print_result(rates, top, as_json=as_json)
        return
    if not list_path:
        result = featc.distance(encoder, *words, system=system.name, spelled=spelled, stress=stress, costs=costs)
        _print_alignment(result, as_json=as_json)
        return

    list_words, get_list_location = read_words(None, list_path, keep_empty=bool(all_pairs_path))
    if output_path:
        check_output(output_path, get_output_kind(output_path, "table of distances"), force=force)

    def get_location(index: int) -> Span:
        if index < len(list_words):
            return get_list_location(index)
        argument_index = index - len(list_words)
        return Span("<arguments>", argument_index + 1, text=words[argument_index])

    # One call, so that the list and the arguments get the same ids for the segments that an open system composes.
    segmented = encoder.segmented(
        [*list_words, *words], system.name, spelled=spelled, stress=stress, marks=True, get_location=get_location
    )
    list_ids, query_ids = np.split(segmented.ids, [len(list_words)])
    enable_compilation_cache()
    if all_pairs_path:
        distances = featc.all_pairs(segmented.system, list_ids, costs=costs)
        _print_matrix(list_words, distances, output_path, force=force, as_json=as_json)
    elif words:
        indices, distances = featc.neighbours(segmented.system, query_ids, k, among=list_ids, costs=costs)
        _print_neighbours(words, list_words, indices, distances, as_json=as_json)
    else:
        indices, distances = featc.neighbours(segmented.system, list_ids, k, costs=costs)
        _print_neighbours(list_words, list_words, indices, distances, as_json=as_json)


def _print_alignment(result: featc.WordDistance, *, as_json: bool) -> None:
    if as_json:
        print_json({"distance": result.distance, "alignment": result.rows()})
    else:
        print(featc.describe(result))


def _print_matrix(words: list[str], distances: Array, output_path: Path | None, *, force: bool, as_json: bool) -> None:
    if output_path:
        write_distances(output_path, words, distances, force=force)
        if as_json:
            print_json({"words": words, "file": str(output_path)})
    elif as_json:
        print_json({"words": words, "distances": round_to_lists(distances)})
    else:
        sys.stdout.buffer.writelines(iterate_distance_csv(words, distances))


def _print_neighbours(
    queries: list[str], candidates: list[str], indices: Array, distances: Array, *, as_json: bool
) -> None:
    """Print the neighbours of Q `queries`, given their `indices` in `candidates` and `distances`, both `(Q, k)`."""
    records = []
    for query, row_indices, row_distances in zip(queries, indices.tolist(), round_to_lists(distances), strict=True):
        neighbours = [(candidates[index], distance) for index, distance in zip(row_indices, row_distances, strict=True)]
        if as_json:
            neighbour_records = [{"word": word, "distance": distance} for word, distance in neighbours]
            records.append({"word": query, "neighbours": neighbour_records})
        else:
            label = escape_control_characters(query)
            for word, distance in neighbours:
                sys.stdout.write(f"{label}\t{escape_control_characters(word)}\t{distance:.4f}\n")
    if as_json:
        print_json(records)

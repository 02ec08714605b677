"""Score estimated directions against a reference, on 20 ms frames and blind to class."""

import argparse
import json
from math import isnan
from pathlib import Path
from typing import Any

from seldcore.errors import InputError
from seldcore.evaluation.file_scores import (
    DURATION_SOURCES,
    FileScores,
    paired_files,
    score_files,
)
from seldcore.evaluation.frames import SCORED_FRAME_S
from seldcore.evaluation.metrics import METRICS, Scores, pooled
from seldcore.progress import reporting
from seldcore.wording import counted
from seldviz.cli.terminal import complain, progress_bar

_SIDES = ("estimates", "reference")
_READING = [f"{side}_{how}" for side in _SIDES for how in ("dialect", "frame_s", "names_sources")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("estimates", type=Path, metavar="ESTIMATES", help="A CSV file, or a folder of them.")
    add("reference", type=Path, metavar="REFERENCE", help="The same. Files are paired by name.")
    add("--json", action="store_true", help="Print JSON, with each file's own scores too.")
    add(
        "--duration",
        type=float,
        metavar="S",
        help="The seconds to score where no audio lies beside the reference. "
        "Default: up to the last event in either file.",
    )
    add(
        "--frame-ms",
        type=int,
        choices=(20, 100),
        help="The frame of four-column files (frame, class, azimuth, elevation). "
        "Default: 20, with a refusal if 100 would fit the other file better.",
    )


def run(arguments: argparse.Namespace) -> int:
    pairs, spare = paired_files(arguments.estimates, arguments.reference)
    results: dict[Path, FileScores] = {}
    problems = []
    frame_s = arguments.frame_ms and arguments.frame_ms / 1000
    with progress_bar("Scoring") as progress:
        for estimates, reference in reporting(pairs, progress):
            try:
                results[reference] = score_files(estimates, reference, arguments.duration, frame_s)
            except InputError as error:
                problems.append(str(error))
    for problem in dict.fromkeys(problems):
        complain(problem)
    if results:
        for note in _notes(results, spare):
            complain(note)
        print(_as_json(results, problems) if arguments.json else _as_text(results))
    return 2 if problems else 0


def _notes(results: dict[Path, FileScores], spare: list[Path]) -> list[str]:
    notes = [f"{file} has no reference, so it is not scored." for file in spare]
    for reference, result in results.items():
        if not result.scores.references:
            notes.append(f"{reference} has no event in the time scored.")
        if result.estimates_dialect is None:
            notes.append(f"{reference} has no estimates, so all of it counts as missed.")
        elif result.reference_dialect == "tracks" and result.estimates_dialect in (
            "reference",
            "events",
        ):
            notes.append(f"{reference} holds estimates; did you mean to give the reference last?")
    return notes


def _as_text(results: dict[Path, FileScores]) -> str:
    scores = pooled(result.scores for result in results.values())
    lines = [f"{m.label:21}{m.text(getattr(scores, name))}" for name, m in METRICS.items()]
    for source, words in DURATION_SOURCES.items():
        lengths_s = [r.duration_s for r in results.values() if r.duration_from == source]
        if lengths_s:
            files = counted(len(lengths_s), "file")
            lines.append(f"Scored {sum(lengths_s):g} s of {files}: {words}.")
    lines.append(f"Compared on frames of {1000 * SCORED_FRAME_S:g} ms, blind to class.")
    for side in _SIDES:
        readings = (
            (r[f"{side}_dialect"], r[f"{side}_frame_s"]) for r in map(vars, results.values())
        )
        dialects = ", ".join(
            dialect + (f" with frames of {1000 * frame_s:g} ms" if frame_s else "")
            for dialect, frame_s in dict.fromkeys(readings)
            if dialect
        )
        lines.append(f"Read the {side} as: {dialects or 'none'}.")
    for side in _SIDES:
        read = [r for r in map(vars, results.values()) if r[f"{side}_dialect"]]
        if unnumbered := sum(not r[f"{side}_names_sources"] for r in read):
            lines.append(
                f"IDF1 takes each event of the {side} for a source of its own in "
                f"{counted(unnumbered, 'file')} with no source column."
            )
    return "\n".join(lines)


def _as_json(results: dict[Path, FileScores], problems: list[str]) -> str:
    def entry(scores: Scores, duration_s: float, source: str) -> dict[str, Any]:
        metrics = {name: None if isnan(v) else v for name, v in scores.metrics().items()}
        return metrics | {
            "frames": scores.frames,
            "duration_s": duration_s,
            "duration_from": source,
        }

    every = results.values()
    sources = {result.duration_from for result in every}
    total = entry(
        pooled(result.scores for result in every),
        sum(result.duration_s for result in every),
        sources.pop() if len(sources) == 1 else "mixed",
    )
    files = {
        str(file): entry(result.scores, result.duration_s, result.duration_from)
        | {name: getattr(result, name) for name in _READING}
        for file, result in results.items()
    }
    assumed = {"frame_s": SCORED_FRAME_S, "blind_to_class": True}
    document = {"version": 1, **total, **assumed, "files": files, "problems": problems}
    return json.dumps(document, indent=2)

"""How often a good file is questioned or a bad one passed, and how often the advice is right.

    python -m benchmarks.conventions DATA [--split reporting] [--rounds 48] [--seed 0]

DATA holds the public sounds, responses and recordings that `benchmarks.convention_cases` names.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.convention_cases import RATE, SPLITS, Case, Cases
from seldcore.audio.layouts import ConventionError
from seldcore.audio.recording import open_recording
from seldcore.errors import InputError

_WORDS = {
    "raw": "--geometry",
    "copies": "copies",
    "dead": "silent",
    "stereo": "stereo",
    "loudspeakers": "loudspeaker",
    "order": "fit no convention",
    "unrelated": "fit no convention",
}
"""What the message must say of a file that is in no convention."""


def as_files(cases: Iterable[Case]) -> Iterator[tuple[Case, Path]]:
    """Each case as a 16-bit WAV. libsndfile gives a WAVEX file a quad or 5.1 channel mask."""
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            path, peak = Path(folder, f"take {case.declared}.wav"), np.abs(case.samples).max()
            container = "WAVEX" if case.declared == "mask" else "WAV"
            soundfile.write(path, case.samples / (2 * peak), RATE, format=container)
            yield case, path


def usual_cases(data: Path, split: str, seed: int, rounds: int) -> Iterator[Case]:
    yield from Cases(data, split, 2 * seed).rounds(rounds)
    yield from Cases(data, split, 2 * seed + 1).rarer(rounds // 6)


def report(cases: Iterable[Case]) -> None:
    rows, seconds = defaultdict[str, Counter[str]](Counter), []
    for case, path in as_files(cases):
        began, seen = time.perf_counter(), ["files"]
        try:
            open_recording(path)
        except InputError as error:
            likely = error.likely if isinstance(error, ConventionError) else ()
            words = _WORDS.get(case.truth, f"--convention {case.truth}")
            right = likely[0] == case.truth if likely else words in str(error)
            seen += [
                "questioned",
                *["named"] * right,
                *["advised", *["right"] * right] * len(likely[:1]),
            ]
        seconds.append(time.perf_counter() - began)
        for row in (case.kind, "all"):
            rows[f"{'Good' if case.good else 'Bad'}: {row}"].update(seen)
    print(
        "| Kind | Files | Questioned | Passed | Cause named | Advice right |\n" + "|---" * 6 + "|"
    )
    for kind, row in sorted(rows.items()):
        cells = [row["files"], row["questioned"], row["files"] - row["questioned"], row["named"]]
        print(
            "|", kind, "|", " | ".join(map(str, cells)), f"| {row['right']} of {row['advised']} |"
        )
    print(f"Opening took {1000 * np.median(seconds):.0f} ms at the median.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=SPLITS, default="reporting")
    parser.add_argument("--rounds", type=int, default=48, help="of about 25 cases")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    data, split, seed, rounds = arguments.data, arguments.split, arguments.seed, arguments.rounds
    report(usual_cases(data, split, seed, rounds))
    print("\nAwkward good files, which are not counted above:\n")
    report(Cases(data, split, 100 + seed).awkward(rounds // 6))


if __name__ == "__main__":
    main()

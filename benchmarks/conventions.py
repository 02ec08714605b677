"""How often a good file is questioned or a bad one passed, and how often the advice is right.

    python -m benchmarks.conventions DATA [--split reporting] [--rounds 48] [--seed 0] [--fit]

DATA holds the public sounds, responses and recordings that `benchmarks.convention_cases` names.
With --fit it prints the weights for `seldcore.audio.explanations`, fitted on the tuning split.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.convention_cases import RATE, SPLITS, Case, Cases
from seldcore.audio.defects import dead_channels
from seldcore.audio.evidence import Patches
from seldcore.audio.explanations import NONE, OUT_OF_ORDER, RAW, Terms, explanations
from seldcore.audio.layouts import ConventionError, fitting_conventions, layout
from seldcore.audio.parts import SplitFile
from seldcore.audio.recording import open_recording
from seldcore.errors import InputError
from seldcore.spatial.conventions import CONVENTIONS

_GOOD_WEIGHT = 4
"""In the fit, questioning a good file costs this many times as much as passing a bad one."""
_RIDGE = 0.15
_PRIORS = (
    *CONVENTIONS,
    "known array",
    "ideal",
    "hissing",
    "real capsules",
    "orders disagree",
    OUT_OF_ORDER,
    RAW,
    NONE,
    "none, with a mask",
    "none, unrelated",
)
"""The terms whose weight may be negative. A misfit can only make an explanation less likely."""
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


def _files(cases: Iterable[Case]) -> Iterator[tuple[Case, Path]]:
    """Each case as a 16-bit WAV. libsndfile gives a WAVEX file a quad or 5.1 channel mask."""
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            path, peak = Path(folder, f"take {case.declared}.wav"), np.abs(case.samples).max()
            container = "WAVEX" if case.declared == "mask" else "WAV"
            soundfile.write(path, case.samples / (2 * peak), RATE, format=container)
            yield case, path


def report(cases: Iterable[Case]) -> None:
    rows, seconds = defaultdict[str, Counter[str]](Counter), []
    for case, path in _files(cases):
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


def examples(cases: Iterable[Case]) -> Iterator[tuple[Case, list[tuple[str, Terms]]]]:
    """The explanations of each case that no plain defect settles."""
    for case, path in _files(
        case for case in cases if case.truth not in ("dead", "copies", "stereo")
    ):
        patches, channels = Patches.of(SplitFile([path])), case.samples.shape[1]
        layouts = {key: layout(key, channels, "") for key in fitting_conventions(channels)}
        if "ambix" not in layouts or not dead_channels(patches, layouts["ambix"], layouts.values()):
            declared = case.declared if case.declared in layouts else None
            found = explanations(patches, layouts, declared, case.declared == "mask")
            yield case._replace(samples=np.empty(0)), found


def fit(data: list[tuple[Case, list[tuple[str, Terms]]]]) -> dict[str, float]:
    """The weights that make the true explanations likeliest: a conditional logit."""
    names = sorted({name for _, found in data for _, terms in found for name in terms})
    shape = (len(data), max(len(found) for _, found in data))
    values, absent, true = np.zeros((*shape, len(names))), np.full(shape, np.inf), np.zeros(shape)
    for row, (case, found) in enumerate(data):
        keys = {case.truth} if case.truth in (*CONVENTIONS, RAW) else {OUT_OF_ORDER, NONE}
        for column, (key, terms) in enumerate(found):
            values[row, column] = [terms.get(name, 0) for name in names]
            absent[row, column], true[row, column] = 0, key in keys
    counts = np.array([[_GOOD_WEIGHT if case.good else 1] for case, _ in data])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shares = softmax(-values @ weights - absent, axis=1)
        right = (shares * true).sum(axis=1, keepdims=True)
        # The floor keeps a few cases that nothing could tell apart from ruling the fit.
        slopes = counts * shares * (true - right) / (right + 1e-4)
        value = _RIDGE * weights @ weights - (counts * np.log(right + 1e-4)).sum()
        return value, np.einsum("ij,ijk->k", slopes, values) + 2 * _RIDGE * weights

    bounds = [(None if name in _PRIORS else 0, None) for name in names]
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x
    return dict(zip(names, best.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=SPLITS, default="reporting")
    parser.add_argument("--rounds", type=int, help="of about 25 cases; 48, or 144 with --fit")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    split = "tuning" if arguments.fit else arguments.split
    rounds = arguments.rounds or (144 if arguments.fit else 48)
    cases = chain(
        Cases(arguments.data, split, 2 * arguments.seed).rounds(rounds),
        Cases(arguments.data, split, 2 * arguments.seed + 1).rarer(rounds // 6),
    )
    if arguments.fit:
        print(fit(list(examples(cases))))
    else:
        report(cases)


if __name__ == "__main__":
    main()

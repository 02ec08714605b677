"""Fit the default method's constants on the tuning halves of the accuracy and everyday benchmarks.

    python -m scripts.fit_constants --data FOLDER [--group source] [--names same_angle ...]

It tries each constant a step up and a step down, keeps what helps, and prints the values to put in
`localisation/constants.py`. The source group takes minutes. The tracker and vote groups redo the
detector's work in each trial, so name a few constants, and train the detector again afterwards.
"""

import argparse
from collections import defaultdict
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from benchmarks import accuracy, everyday
from seldcore.evaluation.metrics import Scorer, pooled
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import LocateSettings
from seldcore.localisation.tracking.events import find_sources
from seldcore.progress import unreported
from seldcore.spatial.tracks import Track

LEAST_GAIN = 3e-4
"""A step must help by this much, so that a constant which hardly matters stays where it is."""
COUNT_WEIGHT, ERROR_WEIGHT = 0.03, 0.02
"""What one source too many or too few costs, and one degree, against a frame recall of 1."""


class Case:
    """One scene, with the detector's verdict kept for as long as only later constants change."""

    def __init__(self, name, recording, reference):
        self.name, self.sources = name, len(reference)
        self._pipeline, self._scorer = Pipeline(recording), Scorer(reference, recording.duration_s)
        self._key = None

    def score(self, settings):
        if self._key != (key := (settings.vote_constants, settings.tracker_constants)):
            found = self._pipeline.run(settings).clustered
            candidates = found.candidates(unreported)
            activity = found.activity(candidates, unreported)
            self._key, self._verdict = key, (found.peaks, candidates, activity)
        paths, _ = find_sources(*self._verdict, settings)
        tracks = [Track.of_frame_numbers(i + 1, *path, FRAME_S, 0) for i, path in enumerate(paths)]
        return self._scorer.score(tracks), abs(len(tracks) - self.sources)


def tuning_cases(data, count):
    for room in everyday.rooms(data, "tuning"):
        for number in range(count):
            scene = everyday.room_scene(data, "tuning", room, number)
            yield Case("everyday", scene.recording, scene.reference)
    for row in (row for row in accuracy.ROWS if row.order < 4):
        for number in range(count):
            scene = accuracy.row_scene(row, number, data / "dry" / "dcase2016_task2")
            yield Case(row.name, scene.recording, scene.reference)


def merit(cases, settings):
    """The everyday scenes count as much as all the other rows together."""
    results = defaultdict(list)
    for case in cases:
        results[case.name].append(case.score(settings))
    scores, miscounts = zip(*results.pop("everyday"), strict=True)
    rooms, rows = pooled(scores), [pooled(score for score, _ in row) for row in results.values()]
    return (
        (rooms.frame_recall + rooms.f20 + rooms.idf1) / 3
        - COUNT_WEIGHT * np.mean(miscounts)
        + np.mean([row.frame_recall - ERROR_WEIGHT * row.localisation_error_deg for row in rows])
    )


def fit(cases, group, names=(), rounds=2):
    key, settings = f"{group}_constants", LocateSettings()
    best = merit(cases, settings)
    print(f"From {best:.4f}")
    for size in 0.5 ** np.arange(1, rounds + 1):
        for name in names or [field.name for field in fields(getattr(settings, key))]:
            for step in (size, -size):
                constants = getattr(settings, key)
                value = getattr(constants, name)
                value = value + step if name.endswith("log_odds") else value * 2**step
                trial = settings.changed({key: replace(constants, **{name: float(f"{value:.2g}")})})
                if (tried := merit(cases, trial)) > best + LEAST_GAIN:
                    settings, best = trial, tried
                    print(f"{best:.4f} with {name} = {value:.2g}", flush=True)
                    break
    return getattr(settings, key)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="as for benchmarks.everyday")
    parser.add_argument("--group", choices=("source", "tracker", "vote"), default="source")
    parser.add_argument("--names", nargs="+", default=[], help="default: all of the group")
    parser.add_argument("--scenes", type=int, default=4, help="for each room and each row")
    parser.add_argument("--rounds", type=int, default=2, help="each halves the step")
    arguments = parser.parse_args()
    cases = list(tuning_cases(arguments.data, arguments.scenes))
    print(fit(cases, arguments.group, arguments.names, arguments.rounds))


if __name__ == "__main__":
    main()

"""Everyday scenes in measured rooms: frame recall, F20, IDF1 and the number of sources.

    python -m benchmarks.everyday --data FOLDER [--split tuning] [--scenes 4]

FOLDER holds rirs/openair, rirs/aalto, rirs/em32, dry/fsdd, dry/dcase2016_task2 and dry/esc50_cc0.
The two splits share no room, talker, take or seed, and the detector learned from neither.
"""

import argparse
from functools import cache, partial
from pathlib import Path

import numpy as np

from seldcore import locate
from seldcore.audio.reading import audio_files
from seldcore.evaluation.metrics import pooled, score
from seldcore.parallel import map_files
from seldcore.simulation.scenes import SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips
from seldcore.simulation.scenes_responses import read_responses
from seldviz.cli.locate_flags import add_locate_flags, locate_settings

SPLITS = ("tuning", "reporting")
SPEAKERS = (("george", "lucas"), ("jackson", "yweweler"))
INDOORS = (("em32", "em32"), ("aalto", "ambix"))
SETTINGS = SceneSettings("everyday", duration_s=40.0)


def esc_takes(data, remainders):
    """The ESC-50 clips whose take's number leaves one of these remainders by 4.

    The detector learns from 0 and 1, tuning has 2 and reporting has 3.
    """
    files = audio_files([data / "dry" / "esc50_cc0"], recursive=True)
    return [file for file in files if int(file.stem.split("-")[1]) % 4 in remainders]


@cache
def rooms(data, split):
    """Each room's name and its one response: half of OpenAIR's spaces, and one other room."""
    half, folder = SPLITS.index(split), data / "rirs" / "openair"
    names = [file.stem for file in audio_files([folder])]
    openair = list(zip(names, read_responses(folder, 1, 16_000, "fuma"), strict=True))
    name, convention = INDOORS[half]
    return dict(
        [*openair[half::2], (name, *read_responses(data / "rirs" / name, 1, 16_000, convention))]
    )


def room_scene(data, split, room, number):
    """Its talkers say digits in the even scenes, and the office set's sentences in the odd ones."""
    half = SPLITS.index(split)
    if number % 2:
        speech = sorted((data / "dry" / "dcase2016_task2").glob("speech*"))[half::2]
    else:
        speech = [f for name in SPEAKERS[half] for f in sorted(data.glob(f"dry/fsdd/*/*{name}*"))]
    things, responses = Clips(esc_takes(data, [2 + half])), [rooms(data, split)[room]]
    index = list(rooms(data, split)).index(room)
    return make_scene(
        SETTINGS, 1000 * half + number, things, responses, index, talkers=Clips(speech)
    )


def _measure(settings, data, split, task):
    scene = room_scene(data, split, *task)
    tracks = locate(scene.recording, settings).tracks
    return score(tracks, scene.reference, scene.duration_s), len(tracks) - len(scene.reference)


def table_line(name, results):
    scores, extra = pooled(each for each, _ in results), [extra for _, extra in results]
    return (
        f"| {name} | {scores.frame_recall:.3f} | {scores.f20:.3f} | {scores.idf1:.3f} "
        f"| {scores.localisation_error_deg:.1f}° | {np.abs(extra).mean():.2f} |"
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=SPLITS, default="reporting")
    parser.add_argument("--scenes", type=int, default=4, help="scenes a room")
    parser.add_argument("--jobs", type=int)
    add_locate_flags(parser)
    arguments = parser.parse_args()
    results = {room: [] for room in rooms(arguments.data, arguments.split)}
    tasks = [(room, number) for room in results for number in range(arguments.scenes)]
    run = partial(_measure, locate_settings(arguments), arguments.data, arguments.split)
    for outcome in map_files(run, tasks, arguments.jobs):
        if outcome.value is None:
            raise SystemExit(outcome.error)
        results[outcome.item[0]].append(outcome.value)

    print(
        "| Room | Frame recall | F20 | IDF1 | Error | Sources off by |\n|---|---|---|---|---|---|"
    )
    for room, each in results.items():
        print(table_line(room, each))
    print(table_line("All", [result for each in results.values() for result in each]))


if __name__ == "__main__":
    main()

"""One set of settings on every kind of scene: localisation error and frame recall against targets.

    python -m benchmarks.accuracy --sounds FOLDER [--split tuning] [--scenes 8] [--rows room]

The tuning split has the even-numbered clips and seeds from 0. The reporting split has the
odd-numbered clips and seeds from 1000, so it shares no sound, room or seed with the other.
"""

import argparse
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from seldcore import locate
from seldcore.audio.reading import audio_files
from seldcore.evaluation.metrics import Scores, pooled, score
from seldcore.localisation.settings import LocateSettings
from seldcore.parallel import map_files
from seldcore.simulation.scenes import LabelledScene, SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips
from seldviz.cli.locate_flags import add_locate_flags, locate_settings
from seldviz.cli.terminal import progress_bar


class Row(NamedTuple):
    kind: str
    order: int
    overlap: int
    target_error_deg: float
    target_recall: float

    @property
    def name(self) -> str:
        return f"{self.kind} N{self.order} OV{self.overlap}"


ROWS = (
    Row("anechoic", 1, 1, 0.5, 0.98),
    Row("anechoic", 1, 2, 1.0, 0.94),
    Row("anechoic", 1, 3, 1.5, 0.82),
    Row("anechoic", 2, 3, 1.0, 0.93),
    Row("anechoic", 4, 2, 0.7, 0.95),
    Row("anechoic", 4, 3, 1.0, 0.93),
    Row("noisy", 1, 2, 1.5, 0.80),
    Row("noisy", 3, 3, 1.5, 0.65),
    Row("moving", 1, 2, 1.0, 0.90),
    Row("moving", 3, 3, 1.0, 0.82),
    Row("room", 1, 2, 4.0, 0.72),
    Row("room", 3, 2, 2.0, 0.78),
    Row("hall", 1, 1, 6.0, 0.82),
    Row("hall", 1, 2, 8.0, 0.65),
)
FIRST_SEEDS = {"tuning": 0, "reporting": 1000}


def split_clips(sounds: Path | None, split: str) -> Clips:
    """Half of the folder's clips. The built-in sounds are not split."""
    files = audio_files([sounds], recursive=True) if sounds else []
    return Clips(files[list(FIRST_SEEDS).index(split) :: 2])


def row_scene(row: Row, number: int, sounds: Path | None, split: str = "tuning") -> LabelledScene:
    """Scene `number` of a row. No two rows share their events."""
    settings = SceneSettings(row.kind, row.order, row.overlap)
    seed = FIRST_SEEDS[split] + number
    return make_scene(settings, seed, split_clips(sounds, split), index=ROWS.index(row))


def _scores(
    settings: LocateSettings, sounds: Path | None, split: str, task: tuple[int, int]
) -> Scores:
    scene = row_scene(ROWS[task[0]], task[1], sounds, split)
    return score(locate(scene.recording, settings).tracks, scene.reference, scene.duration_s)


def table_line(row: Row, scores: Scores) -> str:
    error_deg, recall = scores.localisation_error_deg, scores.frame_recall
    met = error_deg <= row.target_error_deg and recall >= row.target_recall
    return (
        f"| {row.name} | {error_deg:.2f}° / {recall:.3f} "
        f"| {row.target_error_deg:g}° / {row.target_recall:.2f} | {'yes' if met else 'no'} "
        f"| {scores.f20:.3f} | {scores.localisation_recall:.3f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sounds", type=Path, help="dry clips; default: the built-in sounds")
    parser.add_argument("--split", choices=FIRST_SEEDS, default="reporting")
    parser.add_argument("--scenes", type=int, default=8, help="scenes a row")
    parser.add_argument("--rows", nargs="+", default=[""], help="only rows that contain these")
    parser.add_argument("--jobs", type=int)
    add_locate_flags(parser)
    arguments = parser.parse_args()
    settings = locate_settings(arguments)

    rows = [i for i, row in enumerate(ROWS) if any(part in row.name for part in arguments.rows)]
    tasks = list(product(rows, range(arguments.scenes)))
    run = partial(_scores, settings, arguments.sounds, arguments.split)
    results: dict[int, list[Scores]] = {row: [] for row in rows}
    with progress_bar("Scenes") as progress:
        for outcome in map_files(run, tasks, arguments.jobs, progress=progress):
            if outcome.value is None:
                raise SystemExit(outcome.error)
            results[outcome.item[0]].append(outcome.value)

    print(f"{arguments.scenes} scenes a row from the {arguments.split} split, with {settings}\n")
    print("| Scene | Error / frame recall | Target | Met | F20 | Localisation recall |")
    print("|---|---|---|---|---|---|")
    for row, scores in results.items():
        print(table_line(ROWS[row], pooled(scores)))


if __name__ == "__main__":
    main()

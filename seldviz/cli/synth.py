"""Write labelled Ambisonic scenes: STEM.wav, with its reference in STEM.csv."""

import argparse
import sys
from pathlib import Path

from seldcore.evaluation.scene_files import write_scenes
from seldcore.simulation.scenes import SceneSettings, scene_settings
from seldcore.simulation.scenes_responses import DIRECTIONS_FILE, directions_file
from seldviz.cli.terminal import add_overwrite_flag, add_setting_flags, given_settings, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="OUT_DIR", help="Where the scenes go.")
    add("--sounds", type=Path, metavar="DIR", help="Dry sounds. Default: the built-in ones.")
    add(
        "--talkers",
        type=Path,
        metavar="DIR",
        help="Dry speech, for scenes of kind everyday. Default: synthetic voices.",
    )
    add("--count", type=int, default=1, metavar="N", help="How many scenes. Default: 1.")
    add("--seed", type=int, default=0, metavar="N", help="The same seed gives the same scenes.")
    add_setting_flags(parser, SceneSettings)
    add(
        "--responses",
        type=Path,
        metavar="DIR",
        help="Your own Ambisonic impulse responses, one a file, for scenes of kind measured "
        f"or everyday. {DIRECTIONS_FILE} among them (file,azimuth_deg,elevation_deg) gives their "
        "directions.",
    )
    add("--convention", metavar="NAME", help="The responses' convention, as for `seldviz locate`.")
    add_overwrite_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    kind = {"kind": "measured"} if arguments.responses else {}
    settings = scene_settings(kind | given_settings(arguments, SceneSettings))
    with progress_bar("Writing scenes") as progress:
        files = write_scenes(
            arguments.folder,
            settings,
            arguments.count,
            arguments.seed,
            arguments.sounds,
            arguments.responses,
            arguments.convention,
            progress,
            talkers=arguments.talkers,
            overwrite=arguments.overwrite,
        )
    if arguments.responses and not directions_file(arguments.responses):
        print(
            f"{arguments.responses} has no {DIRECTIONS_FILE}, so each response is labelled with "
            "the direction of its direct sound.",
            file=sys.stderr,
        )
    print(*files, sep="\n")
    return 0

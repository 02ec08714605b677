"""Split a stereo file into its sources with an agent's separator.

Writes STEM-1.wav, STEM-2.wav and so on: stereo, at the file's rate and length, and summing to it.
"""

import argparse
from pathlib import Path

from seldviz.cli.terminal import add_overwrite_flag, progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="STEREO_FILE", help="Sources that stay in their places.")
    add("-o", "--output", type=Path, required=True, metavar="OUT_DIR", help="A folder.")
    add(
        "--agent",
        default="pretrained",
        help="pretrained (the default), a RUN_DIR or a saved agent.",
    )
    add("--sources", type=int, default=2, metavar="N", help="How many there are. Default: 2.")
    add_overwrite_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    from seldcore.audio.reading import AudioFile

    file = AudioFile(arguments.file)

    from seldcore.agents import load_agent
    from seldcore.agents.separation import separate_file

    network = load_agent(arguments.agent).network
    with progress_bar("Separating") as progress:
        written = separate_file(
            network,
            file,
            arguments.output,
            arguments.sources,
            progress,
            overwrite=arguments.overwrite,
        )
    print(*written, sep="\n")
    return 0

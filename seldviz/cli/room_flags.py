"""The flags that choose an OtoWorld room and its sounds."""

import argparse
from typing import Any

from seldcore.simulation.room_files import PRESETS


def add_room_flags(parser: argparse.ArgumentParser, usual_room: str) -> None:
    add = parser.add_argument
    add(
        "--sounds",
        nargs="+",
        metavar="DIR",
        help="Folders, audio files or built-in names. Default: the built-in sounds.",
    )
    add(
        "--room",
        metavar="ROOM",
        help=f"A TOML file, with any rules and sounds that it holds, or {', '.join(PRESETS)}. "
        f"Default: {usual_room}.",
    )
    add("--t60", type=float, metavar="S", help="The room's reverberation time; 0 is anechoic.")


def room_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The environment's options for those that were given."""
    flags = {"room": arguments.room, "t60": arguments.t60, "sounds": arguments.sounds}
    return {name: value for name, value in flags.items() if value is not None}

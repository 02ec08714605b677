"""The flags that choose an OtoWorld game, its room, its sounds and the agent's senses."""

import argparse
from typing import Any

from seldcore.navigation.games import GAMES
from seldcore.navigation.settings import HEARING, Rules, Senses
from seldcore.simulation.room_files import PRESETS
from seldcore.simulation.rooms import Room
from seldviz.cli.terminal import add_setting_flags, given_settings

_NAMES = ("game", "sounds", "room", "t60", "inner_walls", "pillars", "diffraction", "head")


def add_room_flags(parser: argparse.ArgumentParser, usual_room: str) -> None:
    parser.add_argument(
        "--game",
        metavar="NAME",
        help=f"{', '.join(GAMES)}, or your own as module:Class. Each brings its own room and "
        "rules; the defaults below are those of find.",
    )
    parser.add_argument(
        "--sounds",
        nargs="+",
        metavar="DIR",
        help="Folders, audio files, built-in names, talkers, or quoted patterns such as "
        "'anna_*.wav', whose files are joined. Default: the built-in sounds.",
    )
    room = parser.add_argument_group("the room")
    room.add_argument(
        "--room",
        metavar="ROOM",
        help=f"A TOML file, with any rules and sounds that it holds, or {', '.join(PRESETS)}. "
        f"Default: {usual_room}.",
    )
    room.add_argument("--t60", type=float, metavar="S", help="Reverberation time; 0 is anechoic.")
    for name, numbers, text in (
        ("inner-wall", ("X0", "Y0", "X1", "Y1"), "A free-standing wall"),
        ("pillar", ("X", "Y", "WIDTH"), "A square pillar"),
    ):
        room.add_argument(
            f"--{name}",
            dest=f"{name}s".replace("-", "_"),
            action="append",
            type=float,
            nargs=len(numbers),
            metavar=numbers,
            help=f"{text}, in metres. Repeat it for more. They replace the room's own.",
        )
    add_setting_flags(room, Room, ["diffraction"])
    senses = parser.add_argument_group("the senses")
    senses.add_argument(
        "--head",
        nargs="?",
        const="computed",
        metavar="FILE",
        help="The ears are on a head: computed, or a SOFA file. Default: none.",
    )
    add_setting_flags(senses, Senses, [name for name in HEARING if name != "head"])
    add_setting_flags(parser.add_argument_group("the rules"), Rules)


def room_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The environment's options for those that were given."""
    flags = {name: value for name in _NAMES if (value := getattr(arguments, name)) is not None}
    return flags | given_settings(arguments, Rules) | given_settings(arguments, Senses)

"""The flags that say how a recording is read."""

import argparse
from typing import Any

from seldcore.spatial.conventions import CONVENTIONS
from seldcore.spatial.rotation import MOUNTS, Orientation, Turn
from seldviz.cli.terminal import given_settings


def add_recording_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how the recording is read")
    kind = group.add_mutually_exclusive_group()
    kind.add_argument(
        "--convention",
        metavar="NAME",
        help=f"One of {', '.join(CONVENTIONS)}. Default: what the file declares, or else ambix.",
    )
    kind.add_argument(
        "--geometry",
        metavar="FILE.toml",
        help="The channels are the capsules of the array in this geometry file.",
    )
    declared = Orientation.declared()
    group.add_argument(
        "--orientation", dest="mount", metavar="|".join(MOUNTS), help=declared.pop("mount").help
    )
    for name, setting in declared.items():
        flag = "--" + name.removesuffix("_deg")
        group.add_argument(flag, dest=name, type=float, metavar="DEG", help=setting.help)


def recording_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for `open_recording`. They are checked, and can go to another process."""
    from seldcore.audio.layouts import convention_key

    convention = arguments.convention or arguments.geometry
    given = given_settings(arguments, Orientation)
    kind = Orientation if "mount" in given else Turn
    return {
        "convention": convention_key(convention) if convention else None,
        "orientation": kind(**given) if given else None,
    }

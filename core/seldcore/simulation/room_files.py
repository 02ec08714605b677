"""Rooms from presets, TOML files and keyword options, which all use the same names."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seldcore.errors import InputError
from seldcore.files import PathLike, naming, read_document
from seldcore.outputs import write_document
from seldcore.simulation.rooms import Room, as_numbers, rectangle
from seldviz_resources import ROOT

KIND, VERSION = "room", 2
"""Version 2 adds keys, whose defaults are what version 1 meant."""
PRESETS = {path.stem: path for path in sorted((ROOT / "rooms").glob("*.toml"))}
LAYOUT_KEYS = ("game", "agent", "sources", "rules", "senses")
"""What a room file may also hold. They are a game's, not the acoustics'."""

_SHORT_NAMES = {
    "t60": "t60_s",
    "height": "height_m",
    "temperature": "temperature_c",
    "humidity": "humidity_percent",
    "absorption": "walls",
    "material": "walls",
}
_FIELDS = tuple(field.name for field in dataclasses.fields(Room))
ROOM_OPTIONS = ("size", *_FIELDS, *_SHORT_NAMES)


def make_room(room: Room | PathLike | None = None, /, **options: Any) -> Room:
    """A room, a preset's name or a file, changed by any of `ROOM_OPTIONS` that are not None.

    A T60 replaces the materials that the room had, and materials replace its T60. A `size` clears
    its inner walls and pillars.
    """
    base = room if isinstance(room, Room) else Room() if room is None else read_room(room)
    changes: dict[str, Any] = {}
    for name, value in options.items():
        if name not in ROOM_OPTIONS:
            raise InputError(f"{name!r} is not a room's setting; use {', '.join(ROOM_OPTIONS)}.")
        if value is None:
            continue
        given = _shoebox(value) if name == "size" else {_SHORT_NAMES.get(name, name): value}
        for field in given.keys() & changes.keys():
            raise InputError(f"{name} sets the room's {field} a second time; give only one.")
        changes |= given
    cleared: dict[str, Any] = {}
    if "t60_s" in changes or any(options.get(k) is not None for k in ("absorption", "material")):
        cleared = dict.fromkeys(("walls", "floor", "ceiling"))
    if changes.keys() & {"walls", "floor", "ceiling"}:
        cleared["t60_s"] = 0.0
    if options.get("size") is not None:
        cleared |= {"inner_walls": (), "pillars": ()}
    return dataclasses.replace(base, **cleared | changes)


def _shoebox(size: Any) -> dict[str, Any]:
    lengths = as_numbers(size)
    if lengths.shape not in ((2,), (3,)) or not (lengths > 0).all():
        raise InputError(f"size cannot be {size!r}; give a width and a depth in metres, as [8, 6].")
    width_m, depth_m, *height_m = lengths.tolist()
    return {"corners": rectangle(width_m, depth_m)} | (
        {"height_m": height_m[0]} if height_m else {}
    )


def room_path(name: PathLike) -> Path:
    """The file of a preset, or the file that is named."""
    preset = PRESETS.get(str(name).lower().replace("_", "-"))
    if preset is None and not Path(name).exists():
        raise InputError(f"{name} is not a room; give a TOML file or {', '.join(PRESETS)}.")
    return preset or Path(name)


def read_room(name: PathLike) -> Room:
    path = room_path(name)
    table = read_document(path, KIND, VERSION)
    if not table.keys() & {"size", "corners"}:
        raise InputError(f"{path} gives no floor plan; add a size or corners.")
    with naming(path):
        return make_room(**{key: table[key] for key in table if key not in LAYOUT_KEYS})


def room_table(room: Room) -> dict[str, Any]:
    """The options that make this room, as plain numbers, words and lists."""
    table = {name: value for name in _FIELDS if (value := getattr(room, name)) is not None}
    for name in ("corners", "inner_walls", "pillars"):
        table[name] = [list(row) for row in table[name]]
    if isinstance(room.walls, tuple):
        table["walls"] = list(room.walls)
    if room.has_materials:
        del table["t60_s"]
    return table


def write_room(
    path: PathLike, room: Room, layout: Mapping[str, Any] | None = None, *, overwrite: bool = False
) -> None:
    write_document(path, KIND, VERSION, {**room_table(room), **(layout or {})}, overwrite)

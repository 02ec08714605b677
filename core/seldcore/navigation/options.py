"""Laying the options that a user gives over those that a game or a run brings."""

from collections.abc import Mapping
from typing import Any

from seldcore.simulation.room_files import ROOM_OPTIONS

_T60 = ("t60", "t60_s")
_SURFACES = ("walls", "floor", "ceiling")
_PLAN = ("size", "corners", "position", "source_positions")
_OUTDATES = {
    "room": (*ROOM_OPTIONS, *_PLAN),
    "n_sources": ("source_positions",),
    "source_positions": ("n_sources",),
    "size": (*_PLAN, "inner_walls", "pillars"),
    "corners": _PLAN,
    **dict.fromkeys(_SURFACES, _T60),
    **dict.fromkeys(
        (*_T60, "absorption", "material"), (*_T60, *_SURFACES, "absorption", "material")
    ),
}
"""For an option that is given anew, the kept options that would contradict it."""


def replaced(kept: Mapping[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Both sets of options, less those that are `kept` and would contradict one that is `given`."""
    outdated = {old for name in given for old in _OUTDATES.get(name, ())}
    return {name: value for name, value in kept.items() if name not in outdated} | given

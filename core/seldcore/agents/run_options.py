"""The environment's options as a run keeps them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from seldcore.errors import InputError
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.games.registry import USUAL_GAME, game_name, make_game
from seldcore.navigation.layouts import PLACES
from seldcore.navigation.loops import ALL_TALKERS, is_builtin
from seldcore.navigation.scene_files import with_saved_game
from seldcore.navigation.settings import Rules, Senses
from seldcore.simulation.room_files import ROOM_OPTIONS, make_room, room_table

TRAINING_AIDS = {"dense_reward": 1.0}
"""On in training unless it is told otherwise, and not part of what an agent is tested on."""

_T60 = ("t60", "t60_s")
_SURFACES = ("walls", "floor", "ceiling")
_PLAN = ("size", "corners", "position", "source_positions")
_OUTDATES = {
    "room": (*ROOM_OPTIONS, *_PLAN),
    "n_sources": ("source_positions",),
    "source_positions": ("n_sources",),
    **dict.fromkeys(("size", "corners"), _PLAN),
    **dict.fromkeys(_SURFACES, _T60),
    **dict.fromkeys(
        (*_T60, "absorption", "material"), (*_T60, *_SURFACES, "absorption", "material")
    ),
}
"""For an option that is given anew, the kept options that would contradict it."""
_AGENTS_OWN = (*Senses().values(), "sounds", "step_m", "turn_deg", "slip")
"""The options that an agent takes with it into another game."""


def options_of_game(game: Any) -> dict[str, Any]:
    """What a game brings, spelled out, so that a run does not change when the game does."""
    return storable(make_game(game).default_options)


def overridden(kept: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that an agent was trained with, with those that are `given` in their place."""
    given = {name: value for name, value in given.items() if value is not None}
    if "game" in given and game_name(given["game"]) != kept.get("game", USUAL_GAME):
        own = {name: kept[name] for name in kept if name in _AGENTS_OWN}
        kept = own | options_of_game(given["game"])
    return replaced(kept, given)


def replaced(kept: Mapping[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Both sets of options, less those that are `kept` and would contradict one that is `given`."""
    outdated = {old for name in given for old in _OUTDATES.get(name, ())}
    return {name: value for name, value in kept.items() if name not in outdated} | given


def storable(options: Mapping[str, Any]) -> dict[str, Any]:
    """Plain values, with a room file spelled out and paths that hold from any working folder."""
    plain = with_saved_game(options, keep_defaults=False)
    brought = make_game(plain.get("game")).default_options
    if "game" in plain:
        plain["game"] = game_name(plain["game"])
    if plain.get("head") not in (None, "", "computed", "none"):
        plain["head"] = str(Path(plain["head"]).absolute())
    if "room" in plain:
        given = {name: brought[name] for name in ROOM_OPTIONS if name in brought}
        given = replaced(given, {name: plain.pop(name) for name in ROOM_OPTIONS if name in plain})
        plain |= room_table(make_room(plain.pop("room"), **given))
    sounds = plain.get("sounds", [])
    sounds = sounds if isinstance(sounds, list | tuple) else [sounds]
    try:
        if sounds:
            plain["sounds"] = [
                each if is_builtin(each) or each == ALL_TALKERS else str(Path(each).absolute())
                for each in sounds
            ]
        return json.loads(json.dumps(plain, default=np.ndarray.tolist))
    except TypeError as error:
        raise InputError(
            "A run's folder cannot keep an array of sound; give numbers and paths."
        ) from error


def with_layout(options: dict[str, Any], game: Any, seed: int) -> dict[str, Any]:
    """A fixed layout is written out, so that every room, and later tests, have the same one."""
    if not options.get("fixed_layout"):
        return options
    info = OtoWorld(**options | {"game": game}).reset(seed=seed)[1]
    return options | {name: info[name].tolist() for name in PLACES}


def comparisons(kept: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """What each option is in a run and what `given` would make it, defaults filled in."""
    room = make_room(**{name: kept[name] for name in kept if name in ROOM_OPTIONS})
    changed = make_room(room, **{name: given[name] for name in given if name in ROOM_OPTIONS})
    usual = Rules().values() | Senses().values() | TRAINING_AIDS | {"game": USUAL_GAME}
    before = usual | dict(kept) | room_table(room)
    after = {name: given[name] for name in given if name not in ROOM_OPTIONS} | room_table(changed)
    return {name: (before.get(name, "its default"), value) for name, value in after.items()}

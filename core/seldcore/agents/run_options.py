"""The environment's options as a run keeps them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from seldcore.errors import InputError
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.games.registry import USUAL_GAME, game_name, make_game, with_game
from seldcore.navigation.layouts import PLACES
from seldcore.navigation.loops import ALL_TALKERS, is_builtin
from seldcore.navigation.options import replaced
from seldcore.navigation.scene_files import with_saved_game
from seldcore.navigation.settings import Rules, Senses
from seldcore.simulation.room_files import ROOM_OPTIONS, make_room, room_table

TRAINING_AIDS = {"dense_reward": 1.0}
"""On in training unless it is told otherwise, and not part of what an agent is tested on."""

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


def storable(options: Mapping[str, Any]) -> dict[str, Any]:
    """Plain values, with a room file spelled out and paths that hold from any working folder."""
    plain = with_saved_game(options, keep_defaults=False)
    if "room" in plain:
        whole = with_game(plain)
        room = make_room(plain.pop("room"), **{name: whole.get(name) for name in ROOM_OPTIONS})
        plain = {name: plain[name] for name in plain if name not in ROOM_OPTIONS} | room_table(room)
    if "game" in plain:
        plain["game"] = game_name(plain["game"])
    if "head" in plain:
        head = Senses(head=plain["head"]).head
        plain["head"] = head if head in ("", "computed") else str(Path(head).absolute())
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

"""Echolocation."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from seldcore.navigation.games.goal import GoalGame
from seldcore.navigation.games.registry import register_game
from seldcore.navigation.hearing_rules import CLICK, WallAvoiding
from seldcore.navigation.settings import Rules, Senses
from seldcore.navigation.world import World, WorldState
from seldcore.simulation.floor_plans import clearance_m
from seldcore.simulation.rooms import Room

_INSIDE_DOOR_M, _FROM_DOOR_M, _FROM_WALLS_M = 0.5, 4, 1.2


@register_game("echo")
class Echo(GoalGame):
    """Click, and find the way out by the echoes. Touch no wall.

    The room is silent. Action 4 clicks, and the next observation holds that click and its echoes.
    The way out is the outer wall that absorbs most, or the first of several. In the game's own room
    it is open and gives no echo, at the end of a passage. The one source marks it and never sounds.
    The agent starts at least 4 m from it, and 1.2 m from every wall.

    Won: the agent enters that source's radius. Lost: a wall stops a move. Limit: 120 steps.
    """

    default_options: ClassVar[Mapping[str, Any]] = {
        "room": "cave",
        "diffraction": True,
        "n_sources": 1,
        "radius_m": 1.5,
        "max_steps": 120,
    }
    source_counts = range(1, 2)
    action_names = (*GoalGame.action_names, "click")
    hides_walls = True

    def is_fair(self, room: Room, rules: Rules, layout: WorldState) -> bool:
        clear = clearance_m(room.faces, *layout.position) >= _FROM_WALLS_M
        return clear and math.dist(layout.position, way_out(room)) >= _FROM_DOOR_M

    def begin_episode(self, world: World, copy: int) -> None:
        world.sources[copy] = way_out(world.room)

    def act(self, world: World, actions: np.ndarray) -> None:
        world.move_agents(actions)
        world.clicked[:] = actions == CLICK

    def set_calls(self, world: World) -> None:
        world.calling[:] = False

    def move_sources(self, world: World) -> None:
        """The way out stays where it is."""

    def is_lost(self, world: World) -> np.ndarray:
        return world.bumped.copy()

    def explain_loss(self, rules: Rules) -> str:
        return "hit a wall"

    def source_roles(self, world: World) -> dict[int, str]:
        return {0: "way out"}

    def hearing_rule(self, rules: Rules, senses: Senses) -> WallAvoiding:
        return WallAvoiding(rules, senses)


@lru_cache(maxsize=4)
def way_out(room: Room) -> np.ndarray:
    """The (x, y) just inside the most absorbent wall. A named material counts as hard."""
    walls = room.walls if isinstance(room.walls, tuple) else ()
    door = int(np.argmax([0.0 if isinstance(wall, str) else wall for wall in walls] or [0]))
    start, end = np.array(room.corners)[[door, (door + 1) % len(room.corners)]]
    across = (end - start)[::-1] * (-1, 1) * _INSIDE_DOOR_M / math.dist(start, end)
    sides = (start + end) / 2 + np.array([across, -across])
    return max(sides, key=lambda point: clearance_m(room.faces, *point))

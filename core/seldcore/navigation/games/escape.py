"""The agent as prey."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from seldcore.navigation.games.pursuit import Pursuit
from seldcore.navigation.games.registry import register_game
from seldcore.navigation.hearing_rules import Homing
from seldcore.navigation.settings import Rules, Senses
from seldcore.navigation.world import WorldState
from seldcore.simulation.rooms import Room, rectangle

_APART_M = 4


@register_game("escape")
class Escape(Pursuit):
    """Reach the goal's sound before the footsteps catch you.

    The prey, the predator and the goal start at least 4 m apart, in an anechoic room of 12 × 12 m,
    with the predator between the other two. It plays `footsteps`, and comes 0.4 m closer at each
    step. The goal plays one of `sounds`.

    Won: the agent enters the goal's radius. Lost: the predator is within the radius.
    Limit: 60 steps.

    With `other_side` the agent is the predator, and loses if the prey reaches the goal.
    """

    default_options: ClassVar[Mapping[str, Any]] = {
        "room": Room(rectangle(12, 12)),
        "diffraction": True,
        "n_sources": 2,
        "source_step_m": 0.4,
        "max_steps": 60,
    }
    source_counts = range(2, 3)
    own_sounds = ("footsteps",)
    agent_hunts = False
    other_sides_line = "Catch the footsteps before they reach the goal's sound."

    def is_fair(self, room: Room, rules: Rules, layout: WorldState) -> bool:
        agent, (opponent, goal) = layout.position.tolist(), layout.sources.tolist()
        predator, prey = (agent, opponent) if self.hunts(rules) else (opponent, agent)
        apart_m = math.dist(prey, predator), math.dist(predator, goal)
        return min(apart_m) >= _APART_M and max(apart_m) < math.dist(prey, goal)

    def hearing_rule(self, rules: Rules, senses: Senses) -> Homing:
        """Footsteps are the loudest moments, and the goal is heard between them."""
        return Homing(rules, senses, loudness=(0.85, 1) if self.hunts(rules) else (0, 0.6))

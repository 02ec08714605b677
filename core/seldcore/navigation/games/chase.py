"""The agent as predator."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from seldcore.navigation.games.pursuit import Pursuit
from seldcore.navigation.games.registry import register_game
from seldcore.navigation.settings import Rules
from seldcore.navigation.world import WorldState
from seldcore.simulation.rooms import Room, rectangle

_HEAD_START_M = 4


@register_game("chase")
class Chase(Pursuit):
    """Catch a sound that runs away from you.

    The prey starts at least 4 m away, in an anechoic room of 12 × 12 m. At each step it goes 0.6 m
    in the direction that takes it furthest from the agent, and it shuns dead ends.

    Won: the prey is within the radius. It cannot be lost. Limit: 35 steps.

    With `other_side` the agent is the prey. It loses if it is caught, and wins at the limit.
    Each step then earns the negative of `step_reward`.
    """

    default_options: ClassVar[Mapping[str, Any]] = {
        "room": Room(rectangle(12, 12)),
        "diffraction": True,
        "n_sources": 1,
        "source_step_m": 0.6,
        "max_steps": 35,
    }
    source_counts = range(1, 2)
    agent_hunts = True
    other_sides_line = "Keep away from the sound that chases you until the steps run out."

    def is_fair(self, room: Room, rules: Rules, layout: WorldState) -> bool:
        return math.dist(layout.position, layout.sources[0]) >= _HEAD_START_M

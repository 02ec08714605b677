"""One sound out of three."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from seldcore.navigation.games.goal import GoalGame
from seldcore.navigation.games.registry import register_game
from seldcore.navigation.settings import MAX_SOURCES, Rules
from seldcore.navigation.world import World
from seldcore.simulation.rooms import Room, rectangle


@register_game("pick")
class Pick(GoalGame):
    """Reach the sound that the cue names, and touch no other.

    Three sources sound at once, in an anechoic room of 10 × 10 m. One of them is the target, and no
    other plays its sound. The observation's `cue` is one second of that sound, dry, from the far
    side of its loop. It stays the same through the episode.

    Won: the agent enters the target's radius. Lost: it enters another's. Limit: 60 steps.
    """

    default_options: ClassVar[Mapping[str, Any]] = {
        "room": Room(rectangle(10, 10)),
        "diffraction": True,
        "n_sources": 3,
        "max_steps": 60,
    }
    source_counts = range(2, MAX_SOURCES + 1)
    state_fields: ClassVar[Mapping[str, Any]] = {"target": int}
    cue_s = 1.0

    def begin_episode(self, world: World, copy: int) -> None:
        super().begin_episode(world, copy)
        world.game_state["target"][copy] = world.chance()[copy] * world.rules.n_sources

    def goals(self, world: World) -> np.ndarray:
        return world.game_state["target"]

    def is_lost(self, world: World) -> np.ndarray:
        others = np.arange(world.rules.n_sources) != self.goals(world)[:, None]
        return (world.reached() & others).any(axis=1)

    def explain_loss(self, rules: Rules) -> str:
        return "wrong sound"

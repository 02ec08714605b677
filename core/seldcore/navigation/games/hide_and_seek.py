"""A hider among walls."""

from collections.abc import Mapping
from typing import Any, ClassVar

from seldcore.navigation.games.goal import GoalGame
from seldcore.navigation.games.registry import register_game
from seldcore.navigation.settings import Rules
from seldcore.navigation.world import World, WorldState
from seldcore.simulation.floor_plans import in_sight
from seldcore.simulation.rooms import Room


@register_game("hide-and-seek")
class HideAndSeek(GoalGame):
    """Find a hider behind the walls, who calls only now and then.

    The hider starts out of sight, in an anechoic room of 12 × 10 m with inner walls and a pillar.
    It calls at the start and then at every fourth step, and is heard round the walls' edges. At
    each silent step it creeps 0.2 m, turning aside at walls.

    Won: the agent is within the radius and in sight of it, whether it calls or not. It cannot be
    lost. Limit: 50 steps.
    """

    default_options: ClassVar[Mapping[str, Any]] = {
        "room": "hideouts",
        "diffraction": True,
        "n_sources": 1,
        "source_step_m": 0.2,
        "pause_steps": 3,
        "max_steps": 50,
    }
    source_counts = range(1, 2)

    def is_fair(self, room: Room, rules: Rules, layout: WorldState) -> bool:
        hidden = not in_sight(room.faces, *layout.position, *layout.sources[0])
        return hidden or not len(room.edges.points)

    def begin_episode(self, world: World, copy: int) -> None:
        super().begin_episode(world, copy)
        world.call_phase[copy] = 0

    def move_sources(self, world: World) -> None:
        silent = ~world.calling
        stopped = world.move_sources(world.course_deg, world.rules.source_step_m * silent)
        world.course_deg += stopped * silent * (90 + 180 * world.chance()[:, None])

    def source_roles(self, world: World) -> dict[int, str]:
        return {0: "hider"}

"""The agents that need no training, by name. `evaluate`, its command and the tab offer them all."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from seldcore.navigation.episodes import Agent
from seldcore.navigation.game_search import search_game
from seldcore.navigation.games import Game, GoalGame
from seldcore.navigation.planning import EXACT_SOURCES, MAX_POSES, plan_route
from seldcore.navigation.settings import Rules, Senses
from seldcore.navigation.world import Action, World

_IDLE_STEPS = 1000
"""An oracle that finds no way turns on the spot for this long before it searches again."""


class RandomAgent:
    """Takes each action with equal chance. Its episode number n draws from the seed `seed + n`."""

    sees_world = True  # which spares rendering sound that it would ignore

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def reset(self) -> None:
        self._rng, self._seed = np.random.default_rng(self._seed), self._seed + 1

    def act(self, world: World) -> int:
        return int(self._rng.integers(len((world.game or Game).action_names)))


class RuleAgent:
    """Plays any game by that game's `hearing_rule`."""

    def __init__(self) -> None:
        self.meet(Game(), Rules(), Senses())

    def meet(self, game: Game, rules: Rules, senses: Senses) -> None:
        self._rule = game.hearing_rule(rules, senses)

    def reset(self) -> None:
        self._rule.reset()

    def act(self, observation: Any) -> int:
        return self._rule.act(observation)


class OracleAgent:
    """Walks a shortest route, and plans again whenever things are not where it expects them.

    `max_poses` bounds each search. In a `GoalGame` it searches the game itself, and so foresees
    what the sources will do.
    """

    sees_world = True

    def __init__(self, max_poses: int = MAX_POSES) -> None:
        self._max_poses = max_poses

    def reset(self) -> None:
        self._actions: list[int] = []
        self._expected: World | None = None
        self._gave_up = False
        self.exact = True
        """Whether its route so far is known to be a shortest one."""

    def act(self, world: World) -> int:
        expected = self._expected
        surprised = expected is None or not self._actions or not _same_places(world, expected)
        if isinstance(world.game, GoalGame):
            if surprised:
                self._actions, self.exact = search_game(world, world.game), False
            self._expected = world.fork()
            world.game.step(self._expected, np.array(self._actions[:1]))
            return self._actions.pop(0)
        if expected is None or surprised:
            still = expected is None or np.array_equal(world.sources[0], expected.sources[0])
            still = still and not (world.rules.source_step_m or world.rules.slip)
            # An exact search that has given up once would only do so again.
            route = plan_route(world, 0, still and not self._gave_up, self._max_poses)
            self._gave_up = not route.exact and world.sounding[0].sum() <= EXACT_SOURCES
            self.exact &= route.exact
            self._actions = route.actions or [Action.LEFT] * _IDLE_STEPS
            expected = self._expected = world.fork()
            expected.rules = replace(world.rules, slip=0.0)
        action = self._actions.pop(0)
        expected.move_agents(np.array([action]))
        return int(action)


def _same_places(world: World, other: World) -> bool:
    names = ("position", "heading_deg", "sources")
    return all(np.array_equal(getattr(world, name)[0], getattr(other, name)[0]) for name in names)


BASELINES: dict[str, Callable[[int], Agent]] = {
    "random": RandomAgent,
    "rule": lambda seed: RuleAgent(),
    "oracle": lambda seed: OracleAgent(),
}
"""For each name, in any case, what makes that agent from a seed."""

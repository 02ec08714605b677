"""Playing episodes. The environments, `evaluate` and the OtoWorld tab all play through this."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from seldcore.errors import InputError
from seldcore.navigation.games import Game, GoalGame
from seldcore.navigation.hearing import Hearing
from seldcore.navigation.world import World


class Agent(Protocol):
    """Anything that plays. These two methods are all that it needs.

    It may also have `env_options`, a dictionary of the environment's options that it expects, and
    `sees_world`. If that is true, its observation is the `World` itself and no sound is rendered.
    If it has `meet(game, rules, senses)`, that is called before each `reset`.
    """

    def reset(self) -> None:
        """An episode starts."""

    def act(self, observation: Any) -> int:
        """Choose 0 (forward), 1 (backward), 2 (turn right) or 3 (turn left), or a game's own."""


class Episodes:
    """One episode of a game in each copy of a world, with its score so far.

    Without `hearing` they are silent, and only an agent that sees the world can play them.
    """

    def __init__(
        self, world: World, game: Game | None = None, hearing: Hearing | None = None
    ) -> None:
        self.world, self.game, self.hearing = world, game or world.game or Game(), hearing
        self.game.require_playable(world.rules)
        if type(world.game) is not type(self.game):
            world.game_state = np.zeros(len(world.steps), list(self.game.state_fields.items()))
        world.game, self._actions = self.game, set(range(len(self.game.action_names)))
        self.total_rewards = np.zeros(len(world.steps))
        self.won: np.ndarray = world.sounding.sum(axis=1) == 0
        self.over = self.won.copy()

    def begin(self, copy: int, seed: int) -> None:
        """Start the game in a copy that has just been placed. `seed` decides its chances."""
        world = self.world
        world.seed[copy] = seed
        if self.game.state_fields:
            world.game_state[copy] = 0
        self.total_rewards[copy], self.won[copy], self.over[copy] = 0, False, False
        self.game.begin_episode(world, copy)
        self.game.set_calls(world)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Play one action in each copy.

        Returns the rewards, which copies have been won or lost, and which have run out of steps.
        """
        given = np.asarray(actions).ravel()
        usable = len(given) == len(self.won) and given.dtype.kind in "iuf"
        if not usable or not set(given.tolist()) <= self._actions:
            names = ", ".join(f"{n} ({name})" for n, name in enumerate(self.game.action_names))
            raise InputError(f"An action cannot be {actions!r}; give {names} for each room.")
        rewards, won, out_of_steps = self.game.step(self.world, given.astype(np.int64))
        self.total_rewards += rewards
        ended = won | self.world.lost
        self.won[:], self.over = won, ended | out_of_steps
        return rewards, ended, out_of_steps

    def introduce(self, agent: Agent) -> None:
        """Tell `agent` that an episode starts."""
        if self.hearing and hasattr(agent, "meet"):
            agent.meet(self.game, self.world.rules, self.hearing.senses)
        agent.reset()

    def observation_for(self, agent: Agent) -> Any:
        """What `agent` is given before its next action in the first copy."""
        if getattr(agent, "sees_world", False) or self.hearing is None:
            return self.world
        return row_of(self.hearing.observe(self.world, np.arange(1))[0], 0)

    def play(self, agent: Agent) -> Iterator[World]:
        """Let `agent` play a single copy to its end, yielding the world after each step."""
        self.introduce(agent)
        while not self.over[0]:
            self.step(agent.act(self.observation_for(agent)))
            yield self.world

    def fork(self, more_steps: int, copies: int = 1) -> "Episodes":
        """Independent, silent episodes that go on from the first copy for up to `more_steps`.

        A `GoalGame` keeps its own limit, which is part of the game.
        """
        world = self.world.fork(copies)
        if not isinstance(self.game, GoalGame):
            world.rules = replace(world.rules, max_steps=int(world.steps[0]) + more_steps)
        return Episodes(world, deepcopy(self.game))


def row_of(batch: Any, row: int) -> Any:
    """One copy's part of a batch of observations or of `info`."""
    return {key: rows[row] for key, rows in batch.items()} if type(batch) is dict else batch[row]

"""Playing episodes. The environments, `evaluate` and the OtoWorld tab all play through this."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from seldcore.errors import InputError
from seldcore.navigation.games import Game
from seldcore.navigation.hearing import Hearing
from seldcore.navigation.world import Action, World


class Agent(Protocol):
    """Anything that plays. These two methods are all that it needs.

    It may also have `env_options`, a dictionary of the environment's options that it expects, and
    `sees_world`. If that is true, its observation is the `World` itself and no sound is rendered.
    """

    def reset(self) -> None:
        """An episode starts."""

    def act(self, observation: Any) -> int:
        """Choose 0 (forward), 1 (backward), 2 (turn right) or 3 (turn left)."""


class Episodes:
    """One episode of a game in each copy of a world, with its score so far.

    Without `hearing` they are silent, and only an agent that sees the world can play them.
    """

    def __init__(
        self, world: World, game: Game | None = None, hearing: Hearing | None = None
    ) -> None:
        self.world, self.game, self.hearing = world, game or Game(), hearing
        self.total_rewards = np.zeros(len(world.steps))
        self.won: np.ndarray = world.sounding.sum(axis=1) == 0
        self.over = self.won.copy()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Play one action in each copy. Returns the rewards, wins and step limits reached."""
        given = np.asarray(actions).ravel()
        usable = len(given) == len(self.won) and given.dtype.kind in "iuf"
        if not usable or not set(given.tolist()) <= {0, 1, 2, 3}:
            names = ", ".join(f"{action.value} ({action.name.lower()})" for action in Action)
            raise InputError(f"An action cannot be {actions!r}; give {names} for each room.")
        rewards, won, out_of_steps = self.game.step(self.world, given.astype(np.int64))
        self.total_rewards += rewards
        self.won[:], self.over = won, won | out_of_steps
        return rewards, won, out_of_steps

    def observation_for(self, agent: Agent) -> Any:
        """What `agent` is given before its next action in the first copy."""
        if getattr(agent, "sees_world", False) or self.hearing is None:
            return self.world
        return row_of(self.hearing.observe(self.world, np.arange(1))[0], 0)

    def play(self, agent: Agent) -> Iterator[World]:
        """Let `agent` play a single copy to its end, yielding the world after each step."""
        agent.reset()
        while not self.over[0]:
            self.step(agent.act(self.observation_for(agent)))
            yield self.world

    def fork(self, more_steps: int, copies: int = 1) -> "Episodes":
        """Independent, silent episodes that go on from the first copy for up to `more_steps`."""
        world = self.world.fork(copies)
        world.rules = replace(world.rules, max_steps=int(world.steps[0]) + more_steps)
        return Episodes(world, deepcopy(self.game))


def row_of(batch: Any, row: int) -> Any:
    """One copy's part of a batch of observations or of `info`."""
    return {key: rows[row] for key, rows in batch.items()} if type(batch) is dict else batch[row]

"""The rules of play: how sources move, what earns a reward, and when an episode is over."""

import numpy as np

from seldcore.navigation.world import World

_REBOUND_DEG = 137.5
"""The golden angle: a source that turns by it at each wall never repeats a short cycle."""


class Game:
    """The paper's game: walk to every source and turn it off.

    A new game overrides `move_sources`, `judge` or both. Each acts on all copies of the room, so
    one class serves the environment, the vector environment, `evaluate` and the OtoWorld tab.

    Examples
    --------
    >>> class FirstFind(Game):
    ...     def judge(self, world, before_m):
    ...         found = world.reached().any(axis=1)
    ...         return np.where(found, 100.0, -1.0), found
    >>> from seldcore.navigation.evaluation import evaluate
    >>> evaluate("oracle", 2, game=FirstFind(), sounds=["siren"]).summary()["wins"]
    2
    """

    def move_sources(self, world: World) -> None:
        """Move the sources, after the agents have moved and before `judge`.

        Parameters
        ----------
        world : World
            Changed in place, usually through `World.move_sources`.
        """
        if world.rules.source_step_m:
            stopped = world.move_sources(world.course_deg, world.rules.source_step_m)
            world.course_deg[stopped] += _REBOUND_DEG

    def judge(self, world: World, before_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Score the step that has just been taken, and turn off the sources that it reached.

        Parameters
        ----------
        world : World
            As it stands after the step.
        before_m : ndarray, shape (copies, sources)
            The distance in metres from the agent to each source before the step.

        Returns
        -------
        rewards : ndarray of float, shape (copies,)
        won : ndarray of bool, shape (copies,)
            Whether the episode ends with this step.
        """
        rules, reached = world.rules, world.reached()
        rewards = rules.step_reward + rules.found_reward * reached.sum(axis=1)
        if rules.dense_reward:
            # A difference, so that walking to and fro earns nothing.
            before, after = (
                np.min(distances, axis=1, where=world.sounding, initial=1e9)
                for distances in (before_m, world.distances_m())
            )
            rewards += rules.dense_reward * (before - after)
        world.sounding ^= reached
        return rewards, world.sounding.sum(axis=1) == 0

    def step(self, world: World, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Play one action in each copy. Returns the rewards, wins and step limits reached."""
        before_m = world.distances_m()
        world.move_agents(actions)
        self.move_sources(world)
        rewards, won = self.judge(world, before_m)
        return rewards, won, (world.steps >= world.rules.max_steps) & ~won

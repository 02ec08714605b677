"""The base of the games that have one thing to reach."""

import numpy as np

from seldcore.navigation.games.find import Game
from seldcore.navigation.world import World


class GoalGame(Game):
    """Reach the goal.

    Reaching it earns `found_reward` and wins. `dense_reward` is paid for each metre gained on it,
    round the walls. The oracle plays such a game by trying its steps in forks of the world, so all
    its state must be in `world.game_state`, and all its chance must come from `world.chance`.

    Its attributes and its other methods are those of `Game`.

    Examples
    --------
    >>> class Careful(GoalGame):
    ...     def is_lost(self, world):
    ...         return world.bumped.copy()
    >>> from seldcore.navigation.evaluation import evaluate
    >>> evaluate("oracle", 2, game=Careful(), sounds=["siren"]).summary()["wins"]
    2
    """

    def goals(self, world: World) -> np.ndarray:
        """The source that is to be reached in each copy. By default it is the first.

        Returns
        -------
        ndarray of int, shape (copies,)
        """
        return np.zeros(len(world.steps), int)

    def cued_sources(self, world: World) -> np.ndarray:
        return self.goals(world)

    def is_won(self, world: World) -> np.ndarray:
        """Which copies have won, once everything has moved.

        Returns
        -------
        ndarray of bool, shape (copies,)
        """
        return world.reached()[np.arange(len(world.steps)), self.goals(world)]

    def distance_to_go_m(self, world: World) -> np.ndarray:
        """How far each copy is from winning. It guides the oracle and gives the dense reward."""
        goals = world.sources[np.arange(len(world.steps)), self.goals(world)]
        return world.ways_m(world.position, goals)

    def judge(self, world: World, before_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        won = self.is_won(world) & ~world.lost
        world.sounding[won, self.goals(world)[won]] = False
        return self.step_reward(world.rules) + world.rules.found_reward * won, won

    def step(self, world: World, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if not world.rules.dense_reward:
            return super().step(world, actions)
        before_m = self.distance_to_go_m(world)
        rewards, won, out_of_steps = super().step(world, actions)
        gained_m = before_m - self.distance_to_go_m(world)
        return rewards + world.rules.dense_reward * gained_m, won, out_of_steps

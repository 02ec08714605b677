"""The paper's game, which is also the base of all others."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from seldcore.errors import InputError
from seldcore.navigation.games.registry import register_game
from seldcore.navigation.hearing_rules import Homing
from seldcore.navigation.settings import MAX_SOURCES, Rules, Senses
from seldcore.navigation.world import Action, World, WorldState
from seldcore.simulation.rooms import Room

if TYPE_CHECKING:
    from seldcore.navigation.episodes import Agent

_REBOUND_DEG = 137.5
"""The golden angle: a source that turns by it at each wall never repeats a short cycle."""


@register_game("find")
class Game:
    """Walk to every sound and turn it off.

    This is the paper's game. Each source whose radius the agent enters earns `found_reward` and
    falls silent. It is won when all are off, and cannot be lost.

    A new game overrides any of the attributes and methods. Most act on all copies of the room, so
    one class serves the environment, the vector environment, `evaluate` and the OtoWorld tab. The
    first line of its docstring explains it in the tab.

    Attributes
    ----------
    default_options : dict
        The environment's options that it brings, such as its `room` and `max_steps`.
    source_counts : range
        The numbers of sources with which it can be played.
    own_sounds : tuple of str
        The built-in sounds that its first sources always play. The rest draw from `sounds`.
    action_names : tuple of str
        The four moves, and then any actions that `act` gives a meaning to.
    state_fields : dict
        The name and the NumPy type of each field of `world.game_state`, which starts at zero.
    cue_s : float
        Above 0, the observation has a `cue`: that many seconds of the source in `cued_sources`.
    hides_walls : bool
        Whether playing it by ear hides the room as well as the sources.
    has_two_sides : bool
        Whether it gives `other_side` a meaning. If not, that option is refused.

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

    default_options: ClassVar[Mapping[str, Any]] = {}
    source_counts: ClassVar[range] = range(1, MAX_SOURCES + 1)
    own_sounds: ClassVar[tuple[str, ...]] = ()
    action_names: ClassVar[tuple[str, ...]] = tuple(action.name.lower() for action in Action)
    state_fields: ClassVar[Mapping[str, Any]] = {}
    cue_s: ClassVar[float] = 0
    hides_walls: ClassVar[bool] = False
    has_two_sides: ClassVar[bool] = False

    def explain(self, rules: Rules) -> str:
        """The game in a line."""
        return inspect.cleandoc(type(self).__doc__ or type(self).__name__).splitlines()[0]

    def explain_loss(self, rules: Rules) -> str:
        """A word or three on why an episode was lost, for the tab."""
        return ""

    def require_playable(self, rules: Rules) -> None:
        if rules.other_side and not self.has_two_sides:
            raise InputError("This game has no other side; play that in chase or escape.")
        counts = self.source_counts
        if rules.n_sources not in counts:
            allowed = counts[0] if len(counts) == 1 else f"from {counts[0]} to {counts[-1]}"
            raise InputError(
                f"The number of sources cannot be {rules.n_sources} in this game; give {allowed}."
            )

    def is_fair(self, room: Room, rules: Rules, layout: WorldState) -> bool:
        """Whether an episode may start from a random layout. If not, another is drawn.

        Parameters
        ----------
        room : Room
        rules : Rules
        layout : WorldState
            Its `position` (2,) and `sources` (sources, 2) are in metres.

        Returns
        -------
        bool
            If 60 layouts in a row are rejected, the last is played all the same.
        """
        return True

    def begin_episode(self, world: World, copy: int) -> None:
        """Set up one copy, in which everything has just been placed. Draw from `world.seed`.

        An override calls this too, since it draws the sources' levels and pauses.

        Parameters
        ----------
        world : World
            Changed in place.
        copy : int
            The row of the world's arrays. The other rows are in the middle of their episodes.
        """
        rules = world.rules
        if rules.loudness_spread_db or rules.pause_steps:
            levels, phases = np.random.default_rng(world.seed[copy]).random((2, rules.n_sources))
            world.gains[copy] = 10 ** (rules.loudness_spread_db * (levels - 0.5) / 20)
            world.call_phase[copy] = phases * (rules.call_steps + rules.pause_steps)

    def cued_sources(self, world: World) -> np.ndarray:
        """The source from which each copy's cue is taken when its episode begins.

        Returns
        -------
        ndarray of int, shape (copies,)
        """
        return np.zeros(len(world.steps), int)

    def source_roles(self, world: World) -> dict[int, str]:
        """What the tab calls any sources of the first copy, in place of their sounds' names."""
        return {}

    def hearing_rule(self, rules: Rules, senses: Senses) -> "Agent":
        """The agent that plays this game by a simple rule, from the observation alone.

        Returns
        -------
        Agent
            Anything with `reset()` and `act(observation)`. It plays under the name "rule".
        """
        return Homing(rules, senses)

    def act(self, world: World, actions: np.ndarray) -> None:
        """Carry out each copy's action, and count the step.

        Parameters
        ----------
        world : World
            Changed in place. An override calls `World.move_agents` once, which counts the step.
        actions : ndarray of int, shape (copies,)
            Indices into `action_names`.
        """
        world.move_agents(actions)

    def set_calls(self, world: World) -> None:
        """Say which sources call, after each action and whenever an episode begins in any copy.

        Parameters
        ----------
        world : World
            Its `calling`, bool of shape (copies, sources), is set in place.
        """
        rules = world.rules
        if rules.pause_steps:
            period = rules.call_steps + rules.pause_steps
            world.calling[:] = (world.steps[:, None] + world.call_phase) % period < rules.call_steps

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

    def is_lost(self, world: World) -> np.ndarray:
        """Which copies have lost, once everything has moved. A loss outweighs a win.

        Returns
        -------
        ndarray of bool, shape (copies,)
            A plain bool stands for every copy.
        """
        return world.lost

    def step_reward(self, rules: Rules) -> float:
        """What every action earns."""
        return rules.step_reward

    def loss_rewards(self, world: World) -> np.ndarray:
        """What the last step would earn in each copy if it lost, shape (copies,).

        The steps that are left are charged too, or losing early would save their cost.
        """
        step, left = self.step_reward(world.rules), world.rules.max_steps - world.steps
        return step + world.rules.lost_reward + min(step, 0) * np.maximum(left, 0)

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
            Whether the episode is won with this step.
        """
        rules, reached = world.rules, world.reached()
        rewards = self.step_reward(rules) + rules.found_reward * reached.sum(axis=1)
        if rules.dense_reward:
            # A difference, so that walking to and fro earns nothing.
            before, after = (
                np.min(distances, axis=1, where=world.sounding, initial=1e9)
                for distances in (before_m, world.distances_m())
            )
            rewards += rules.dense_reward * (before - after)
        world.sounding ^= reached
        return rewards, np.logical_not(world.sounding.any(axis=1))

    def step(self, world: World, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Play one action in each copy: `act`, `set_calls`, `move_sources`, `is_lost`, `judge`.

        Parameters
        ----------
        world : World
            Changed in place. Afterwards `world.lost` says which copies have lost.
        actions : ndarray of int, shape (copies,)
            Indices into `action_names`.

        Returns
        -------
        rewards : ndarray of float, shape (copies,)
        won, out_of_steps : ndarray of bool, shape (copies,)

        Examples
        --------
        >>> from seldcore.navigation.scenes import Scene
        >>> Game().step(Scene().world(), np.array([0]))
        (array([-0.5]), array([False]), array([False]))
        """
        before_m = world.distances_m()
        self.act(world, actions)
        self.set_calls(world)
        self.move_sources(world)
        if (lost := self.is_lost(world)) is not world.lost:
            if lost is None or np.shape(lost) not in ((), world.lost.shape):
                name = type(self).__name__
                raise InputError(f"{name}.is_lost must return one bool, or one for each copy.")
            lost = world.lost = np.full(world.lost.shape, lost, bool)
        rewards, won = self.judge(world, before_m)
        out_of_steps = (world.steps >= world.rules.max_steps) & ~won
        if np.count_nonzero(lost):
            rewards = np.where(lost, self.loss_rewards(world), rewards)
            return rewards, won & ~lost, out_of_steps & ~lost
        return rewards, won, out_of_steps

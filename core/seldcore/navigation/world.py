"""Who stands where, in any number of copies of one room. It knows no sound and keeps no score."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba import njit

from seldcore.navigation.settings import Rules
from seldcore.simulation.floor_plans import in_sight, keeps_clear
from seldcore.simulation.rooms import Room

EAR_HEIGHT_M = 1.5
"""The height of the agent's ears, and of the sources."""
WALL_MARGIN_M = 0.15
"""Nothing comes nearer to a wall than this."""


class Action(IntEnum):
    FORWARD = 0
    BACKWARD = 1
    RIGHT = 2
    LEFT = 3


class WorldState(NamedTuple):
    """Where everything stands in one room at one time."""

    position: np.ndarray
    """The agent's (x, y) in metres."""
    heading_deg: float
    """Counter-clockwise from +x."""
    sources: np.ndarray
    """(sources, 2), in metres."""
    sounding: np.ndarray
    """(sources,): whether each source is still on."""


class World:
    """The state of some copies of one room. A `Game` reads it and changes it.

    Attributes
    ----------
    room : Room
    rules : Rules
    position : ndarray, shape (copies, 2)
        The agent's x and y in metres.
    heading_deg : ndarray, shape (copies,)
        The way that the agent faces, counter-clockwise from +x.
    sources : ndarray, shape (copies, sources, 2)
        Each source's x and y in metres.
    sounding : ndarray of bool, shape (copies, sources)
        Whether each source is still on.
    course_deg : ndarray, shape (copies, sources)
        The way in which each source is going, for games in which they move.
    steps : ndarray of int, shape (copies,)
        The actions taken so far in each copy's episode.

    Examples
    --------
    >>> from seldcore.navigation.scenes import Scene
    >>> Scene().world().distances_m().round(1)
    array([[4.9, 4.3]])
    """

    def __init__(self, room: Room, rules: Rules, copies: int = 1) -> None:
        self.room, self.rules = room, rules
        self.position = np.zeros((copies, 2))
        self.heading_deg = np.zeros(copies)
        self.sources = np.zeros((copies, rules.n_sources, 2))
        self.sounding = np.ones((copies, rules.n_sources), bool)
        self.course_deg = np.zeros((copies, rules.n_sources))
        self.steps = np.zeros(copies, int)

    def place(self, copy: int, layout: WorldState) -> None:
        """Start an episode in one copy."""
        self.position[copy], self.heading_deg[copy], self.sources[copy], _ = layout
        self.sounding[copy], self.steps[copy] = layout.sounding, 0
        # The last digits of a random place are random too, so a layout decides the whole episode.
        self.course_deg[copy] = layout.sources @ (7919.0, 5381.0) % 360

    def state(self, copy: int = 0) -> WorldState:
        position, sources = self.position[copy].copy(), self.sources[copy].copy()
        heading_deg, sounding = float(self.heading_deg[copy]), self.sounding[copy].copy()
        return WorldState(position, heading_deg, sources, sounding)

    def fork(self, copies: int = 1) -> "World":
        """An independent world, whose copies all start as the first copy here now stands."""
        fork = World(self.room, self.rules, copies)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(fork, name, value[:1].repeat(copies, axis=0))
        return fork

    def move_agents(self, actions: np.ndarray) -> None:
        step_m, turn_deg = self.rules.step_m, self.rules.turn_deg
        _move_agents(self.room.plan, self.position, self.heading_deg, actions, step_m, turn_deg)
        self.steps += 1

    def move_sources(
        self, course_deg: np.ndarray | float, step_m: np.ndarray | float
    ) -> np.ndarray:
        """Move the sources that sound. One that would come too near a wall stays where it is.

        Parameters
        ----------
        course_deg : float or ndarray, shape (copies, sources)
            The direction of each move, counter-clockwise from +x.
        step_m : float or ndarray, shape (copies, sources)
            The length of each move in metres.

        Returns
        -------
        ndarray of bool, shape (copies, sources)
            Which of the sounding sources did not move.
        """
        courses, steps = (np.zeros(self.sounding.shape) + each for each in (course_deg, step_m))
        return _move_sources(self.room.plan, self.sources, self.sounding, courses, steps)

    def distances_m(self) -> np.ndarray:
        """The straight-line distance from the agent to each source, shape (copies, sources)."""
        offsets = self.sources - self.position[:, None]
        return np.hypot(offsets[..., 0], offsets[..., 1])

    def reached(self) -> np.ndarray:
        """Which sources the agent has reached, as booleans of shape (copies, sources).

        A source is reached if it sounds, the agent is in its radius, and no wall is between them.
        """
        plan, radius_m = self.room.plan, self.rules.radius_m
        return _reached(plan, self.position, self.sources, self.sounding, radius_m)


@njit(cache=True, nogil=True)
def moved(
    plan: np.ndarray,
    x: float,
    y: float,
    heading_deg: float,
    action: int,
    step_m: float,
    turn_deg: float,
) -> tuple[float, float, float]:
    """The pose after an action. A move that would come too near a wall is not made."""
    if action >= Action.RIGHT:
        return x, y, (heading_deg + (turn_deg if action == Action.LEFT else -turn_deg)) % 360
    length_m, angle = step_m if action == Action.FORWARD else -step_m, math.radians(heading_deg)
    new_x, new_y = x + length_m * math.cos(angle), y + length_m * math.sin(angle)
    if keeps_clear(plan, x, y, new_x, new_y, WALL_MARGIN_M):
        return new_x, new_y, heading_deg
    return x, y, heading_deg


@njit(cache=True, nogil=True, inline="always")
def within(plan: np.ndarray, x: float, y: float, to_x: float, to_y: float, radius_m: float) -> bool:
    return (to_x - x) ** 2 + (to_y - y) ** 2 <= radius_m**2 and in_sight(plan, x, y, to_x, to_y)


@njit(cache=True, nogil=True)
def _move_agents(
    plan: np.ndarray,
    position: np.ndarray,
    heading_deg: np.ndarray,
    actions: np.ndarray,
    step_m: float,
    turn_deg: float,
) -> None:
    for copy, (x, y) in enumerate(position):
        pose = moved(plan, x, y, heading_deg[copy], actions[copy], step_m, turn_deg)
        position[copy, 0], position[copy, 1], heading_deg[copy] = pose


@njit(cache=True, nogil=True)
def _move_sources(
    plan: np.ndarray,
    sources: np.ndarray,
    sounding: np.ndarray,
    course_deg: np.ndarray,
    step_m: np.ndarray,
) -> np.ndarray:
    stopped = np.zeros_like(sounding)
    for copy, source in np.argwhere(sounding):
        x, y = sources[copy, source]
        new_x, new_y, _ = moved(plan, x, y, course_deg[copy, source], 0, step_m[copy, source], 0.0)
        sources[copy, source, 0], sources[copy, source, 1] = new_x, new_y
        stopped[copy, source] = new_x == x and new_y == y
    return stopped


@njit(cache=True, nogil=True)
def _reached(
    plan: np.ndarray,
    position: np.ndarray,
    sources: np.ndarray,
    sounding: np.ndarray,
    radius_m: float,
) -> np.ndarray:
    reached = sounding.copy()
    for copy, (x, y) in enumerate(position):
        for source, (to_x, to_y) in enumerate(sources[copy]):
            reached[copy, source] &= within(plan, x, y, to_x, to_y, radius_m)
    return reached

"""Who stands where, in any number of copies of one room. It knows no sound and keeps no score."""

import math
from copy import copy as shallow_copy
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numba import njit

from seldcore.navigation.settings import Rules
from seldcore.simulation.diffraction import shortest_ways
from seldcore.simulation.floor_plans import in_sight, keeps_clear
from seldcore.simulation.rooms import Room

if TYPE_CHECKING:
    from seldcore.navigation.games import Game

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
    gains: np.ndarray | float = 1.0
    """Each source's amplitude, which is 0 while it pauses."""
    clicked: bool = False

    @property
    def audible(self) -> np.ndarray:
        """(sources,): the amplitude at which each is now heard."""
        return self.sounding * self.gains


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
    calling : ndarray of bool, shape (copies, sources)
        A source that is on but not calling is silent. It can still be reached.
    gains : ndarray, shape (copies, sources)
        Each source's amplitude, as a multiple of the usual one.
    clicked, bumped, lost : ndarray of bool, shape (copies,)
        Whether in the last step the agent made a click, was stopped by a wall, or lost.
    game_state : structured ndarray, shape (copies,)
        The game's own, with the fields of `Game.state_fields`.
    seed : ndarray of int, shape (copies,)
        Decides all that is left to chance in each copy's episode.
    game : Game or None
        The one that is being played here.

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
        self.steps, self.seed = np.zeros(copies, int), np.zeros(copies, int)
        self.calling, self.gains = np.ones_like(self.sounding), np.ones_like(self.course_deg)
        self.call_phase = np.zeros(self.sounding.shape, int)
        self.clicked, self.bumped, self.lost = np.zeros((3, copies), bool)
        self.game: Game | None = None
        self.game_state = np.zeros(copies, [])
        self._grip = np.ones(copies)

    def place(self, copy: int, layout: WorldState) -> None:
        """Put everything in its place in one copy, for the start of an episode."""
        self.position[copy], self.heading_deg[copy], self.sources[copy] = layout[:3]
        self.sounding[copy], self.steps[copy] = layout.sounding, 0
        self.calling[copy], self.gains[copy] = True, 1
        self.clicked[copy] = self.bumped[copy] = self.lost[copy] = False
        # The last digits of a random place are random too, so a layout decides the whole episode.
        self.course_deg[copy] = layout.sources @ (7919.0, 5381.0) % 360

    def state(self, copy: int = 0) -> WorldState:
        position, sources = self.position[copy].copy(), self.sources[copy].copy()
        heading_deg, sounding = float(self.heading_deg[copy]), self.sounding[copy].copy()
        gains = self.gains[copy] * self.calling[copy]
        return WorldState(position, heading_deg, sources, sounding, gains, bool(self.clicked[copy]))

    def fork(self, copies: int = 1) -> "World":
        """An independent world, whose copies all start as the first copy here now stands."""
        return self.take(np.zeros(copies, int))

    def take(self, copies: np.ndarray) -> "World":
        """An independent world of these copies, which may repeat."""
        taken = shallow_copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(taken, name, value[copies])
        return taken

    def chance(self, stream: int = 0) -> np.ndarray:
        """A random number from 0 to 1 for each copy, decided by its seed, its step and `stream`.

        A game that draws from this plays the same in a fork, and in any number of copies.

        Parameters
        ----------
        stream : int
            From 0 up. Give each of several draws in one step its own.

        Returns
        -------
        ndarray of float, shape (copies,)
        """
        bits = (self.seed + 1_000_003 * self.steps + 7919 * stream).astype(np.uint64)
        for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            bits *= np.uint64(factor)  # the constants of the SplitMix64 generator
            bits ^= bits >> np.uint64(31)
        return (bits >> np.uint64(11)) / 2**53

    def move_agents(self, actions: np.ndarray) -> None:
        """An action that is none of `Action` leaves the agent as it stands."""
        rules, faces = self.rules, self.room.faces
        grip = 1 - rules.slip * self.chance(-1) if rules.slip else self._grip
        sizes = rules.step_m, rules.turn_deg
        _move_agents(faces, self.position, self.heading_deg, actions, *sizes, grip, self.bumped)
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
        return _move_sources(self.room.faces, self.sources, self.sounding, courses, steps)

    def distances_m(self) -> np.ndarray:
        """The straight-line distance from the agent to each source, shape (copies, sources)."""
        offsets = self.sources - self.position[:, None]
        return np.hypot(offsets[..., 0], offsets[..., 1])

    def ways_m(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The distance round the walls between (..., 2) places, broadcast against each other."""
        return shortest_ways(self.room.faces, self.room.edges, starts, ends)[0]

    def reached(self) -> np.ndarray:
        """Which sources the agent has reached, as booleans of shape (copies, sources).

        A source is reached if it sounds, the agent is in its radius, and no wall is between them.
        """
        faces, radius_m = self.room.faces, self.rules.radius_m
        return _reached(faces, self.position, self.sources, self.sounding, radius_m)


@njit(cache=True, nogil=True)
def moved(
    faces: np.ndarray,
    x: float,
    y: float,
    heading_deg: float,
    action: int,
    step_m: float,
    turn_deg: float,
) -> tuple[float, float, float]:
    """The pose after an action. A move that would come too near a wall is not made."""
    if action > Action.LEFT:
        return x, y, heading_deg
    if action >= Action.RIGHT:
        return x, y, (heading_deg + (turn_deg if action == Action.LEFT else -turn_deg)) % 360
    length_m, angle = step_m if action == Action.FORWARD else -step_m, math.radians(heading_deg)
    new_x, new_y = x + length_m * math.cos(angle), y + length_m * math.sin(angle)
    if keeps_clear(faces, x, y, new_x, new_y, WALL_MARGIN_M):
        return new_x, new_y, heading_deg
    return x, y, heading_deg


@njit(cache=True, nogil=True, inline="always")
def within(
    faces: np.ndarray, x: float, y: float, to_x: float, to_y: float, radius_m: float
) -> bool:
    return (to_x - x) ** 2 + (to_y - y) ** 2 <= radius_m**2 and in_sight(faces, x, y, to_x, to_y)


@njit(cache=True, nogil=True)
def _move_agents(
    faces: np.ndarray,
    position: np.ndarray,
    heading_deg: np.ndarray,
    actions: np.ndarray,
    step_m: float,
    turn_deg: float,
    grip: np.ndarray,
    bumped: np.ndarray,
) -> None:
    for copy, (x, y) in enumerate(position):
        action, share = actions[copy], grip[copy]
        pose = moved(faces, x, y, heading_deg[copy], action, share * step_m, share * turn_deg)
        bumped[copy] = action < Action.RIGHT and pose[0] == x and pose[1] == y
        position[copy, 0], position[copy, 1], heading_deg[copy] = pose


@njit(cache=True, nogil=True)
def _move_sources(
    faces: np.ndarray,
    sources: np.ndarray,
    sounding: np.ndarray,
    course_deg: np.ndarray,
    step_m: np.ndarray,
) -> np.ndarray:
    stopped = np.zeros_like(sounding)
    for copy, source in np.argwhere(sounding):
        x, y = sources[copy, source]
        new_x, new_y, _ = moved(faces, x, y, course_deg[copy, source], 0, step_m[copy, source], 0.0)
        sources[copy, source, 0], sources[copy, source, 1] = new_x, new_y
        stopped[copy, source] = new_x == x and new_y == y
    return stopped


@njit(cache=True, nogil=True)
def _reached(
    faces: np.ndarray,
    position: np.ndarray,
    sources: np.ndarray,
    sounding: np.ndarray,
    radius_m: float,
) -> np.ndarray:
    reached = sounding.copy()
    for copy, (x, y) in enumerate(position):
        for source, (to_x, to_y) in enumerate(sources[copy]):
            reached[copy, source] &= within(faces, x, y, to_x, to_y, radius_m)
    return reached

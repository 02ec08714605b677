"""A walk that has been taken: its waypoints, the smooth path through them, and true directions."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seldcore.localisation.frames import FRAME_S, frame_centres_s
from seldcore.navigation.world import WorldState
from seldcore.simulation.floor_plans import in_sight
from seldcore.simulation.rooms import Room
from seldcore.spatial.directions import to_vectors
from seldcore.spatial.tracks import Track

SWING_DEG_S = 25.0
"""A move is slow enough for the sources to swing round at about this speed, at most."""
_MOVE_S = (0.8, 8.0)
_SHORTEST_REST_S = 0.5


class Waypoint(NamedTuple):
    """A world state, and the time from it to the next."""

    state: WorldState
    duration_s: float


def start_times_s(walk: Sequence[Waypoint]) -> np.ndarray:
    """When each waypoint begins, and then when the walk ends."""
    return np.cumsum([0, *(waypoint.duration_s for waypoint in walk)])


def ending(walk: Sequence[Waypoint], longest_s: float) -> list[Waypoint]:
    """As much of a walk's end as fits."""
    return list(walk[-int(np.searchsorted(start_times_s(walk[::-1])[1:], longest_s, "right")) :])


def source_directions(room: Room, state: WorldState) -> tuple[np.ndarray, np.ndarray]:
    """Each source's unit vector in the agent's axes, and whether its direct sound is heard."""
    (x, y), offsets = state.position, state.sources - state.position
    azimuth_deg = np.degrees(np.arctan2(offsets[:, 1], offsets[:, 0])) - state.heading_deg
    seen = [in_sight(room.faces, x, y, to_x, to_y) for to_x, to_y in state.sources]
    return to_vectors(azimuth_deg, 0), (state.audible > 0) & seen


def paced(walk: Sequence[Waypoint]) -> list[Waypoint]:
    """The walk with each move given the time that it needs, and any rest split off before it."""
    waypoints = []
    for (state, duration_s), (following, _) in pairwise(walk):
        move_s = float(np.clip(_swing_deg(state, following) / SWING_DEG_S, *_MOVE_S))
        if duration_s - move_s >= _SHORTEST_REST_S:
            waypoints.append(Waypoint(state, duration_s - move_s))
        waypoints.append(Waypoint(state, move_s))
    return [*waypoints, walk[-1]]


def _swing_deg(start: WorldState, end: WorldState) -> float:
    """How far a source would swing round in this move, at the fastest that any does."""
    offsets = np.linspace(start.sources - start.position, end.sources - end.position, 9)
    bearings = np.unwrap(np.arctan2(offsets[..., 1], offsets[..., 0]), axis=0)[:, start.sounding]
    turn_deg = (end.heading_deg - start.heading_deg + 180) % 360 - 180
    return abs(turn_deg) + 8 * np.degrees(np.abs(np.diff(bearings, axis=0)).max(initial=0))


class Trajectory:
    """A smooth path that passes through each waypoint's state at its start time."""

    def __init__(self, walk: Sequence[Waypoint]) -> None:
        from scipy.interpolate import PchipInterpolator

        self.states = [*(waypoint.state for waypoint in walk), walk[-1].state]
        self.times_s = start_times_s(walk)
        self.duration_s = float(self.times_s[-1])
        positions, headings_deg, sources, *_ = zip(*self.states, strict=True)
        # Monotone cubics never overshoot into a wall, and run on through a row of like moves.
        self._curves = [
            PchipInterpolator(self.times_s, values)
            for values in (positions, np.unwrap(headings_deg, period=360), sources)
        ]

    def at(self, time_s: np.ndarray) -> list[WorldState]:
        time_s = np.minimum(time_s, self.duration_s)
        begun = np.searchsorted(self.times_s, time_s, side="right") - 1
        places = zip(*(curve(time_s) for curve in self._curves), strict=True)
        return [
            self.states[index]._replace(position=position, heading_deg=heading_deg, sources=sources)
            for index, (position, heading_deg, sources) in zip(begun, places, strict=True)
        ]

    def tracks(self, room: Room) -> list[Track]:
        """A track for each stretch in which a source's direct sound reaches the agent."""
        time_s = frame_centres_s(np.arange(int(self.duration_s / FRAME_S)))
        each_frame = [source_directions(room, state) for state in self.at(time_s)]
        vectors, heard = map(np.array, zip(*each_frame, strict=True))
        tracks: list[Track] = []
        for source in range(heard.shape[1]):
            changes = np.flatnonzero(np.diff(heard[:, source], prepend=False, append=False))
            for start, stop in changes.reshape(-1, 2):
                frames = time_s[start:stop], vectors[start:stop, source]
                tracks.append(Track.of_frames(len(tracks) + 1, *frames, FRAME_S))
        return tracks

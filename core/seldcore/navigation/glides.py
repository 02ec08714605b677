"""A walk as a carried microphone would take it: gliding and turning from each pose to the next."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from seldcore.localisation.frames import FRAME_S, frame_centres_s
from seldcore.navigation.walks import Stay, source_directions
from seldcore.navigation.world import WorldState
from seldcore.simulation.rooms import Room
from seldcore.spatial.tracks import Track

SWING_DEG_S = 25.0
"""A move is slow enough for the sources to swing round at about this speed, at most."""
_MOVE_S = (0.8, 8.0)
_SHORTEST_REST_S = 0.5


def paced(walk: Sequence[Stay]) -> list[Stay]:
    """Each stay with the time that the move out of it takes, and any rest as a stay of its own."""
    stays = []
    for (state, duration_s), (following, _) in pairwise(walk):
        move_s = float(np.clip(_swing_deg(state, following) / SWING_DEG_S, *_MOVE_S))
        if duration_s - move_s >= _SHORTEST_REST_S:
            stays.append(Stay(state, duration_s - move_s))
        stays.append(Stay(state, move_s))
    return [*stays, walk[-1]]


def _swing_deg(start: WorldState, end: WorldState) -> float:
    """How far a source would swing round in this move, at the fastest that any does."""
    offsets = np.linspace(start.sources - start.position, end.sources - end.position, 9)
    bearings = np.unwrap(np.arctan2(offsets[..., 1], offsets[..., 0]), axis=0)[:, start.sounding]
    turn_deg = (end.heading_deg - start.heading_deg + 180) % 360 - 180
    return abs(turn_deg) + 8 * np.degrees(np.abs(np.diff(bearings, axis=0)).max(initial=0))


class Glide:
    """Passes through each stay's pose as that stay begins."""

    def __init__(self, walk: Sequence[Stay]) -> None:
        from scipy.interpolate import PchipInterpolator

        self.states = [*(stay.state for stay in walk), walk[-1].state]
        self.times_s = np.cumsum([0, *(stay.duration_s for stay in walk)])
        self.duration_s = float(self.times_s[-1])
        positions, headings_deg, sources, _ = zip(*self.states, strict=True)
        # Monotone cubics never overshoot into a wall, and run on through a row of like moves.
        self._curves = [
            PchipInterpolator(self.times_s, values)
            for values in (positions, np.unwrap(headings_deg, period=360), sources)
        ]

    def at(self, time_s: np.ndarray) -> list[WorldState]:
        time_s = np.minimum(time_s, self.duration_s)
        begun = np.searchsorted(self.times_s, time_s, side="right") - 1
        sounding = (self.states[index].sounding for index in begun)
        return list(map(WorldState, *(curve(time_s) for curve in self._curves), sounding))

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

"""A walk that has been taken, stay by stay: its sound, and its sources' true directions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seldcore.audio.fades import fade_in
from seldcore.navigation.microphones import Receiver, Transfer
from seldcore.navigation.world import WorldState
from seldcore.progress import Progress, reporting, unreported
from seldcore.simulation.acoustics import Acoustics
from seldcore.simulation.floor_plans import in_sight
from seldcore.simulation.rooms import Room
from seldcore.spatial.directions import to_vectors

_FADE_S = 0.02


class Stay(NamedTuple):
    state: WorldState
    duration_s: float


def walk_sound(
    walk: Sequence[Stay],
    acoustics: Acoustics,
    microphone: Receiver,
    loops: Sequence[np.ndarray],
    progress: Progress = unreported,
) -> np.ndarray:
    """(frames, channels), with each stay fading into the next."""
    rate = acoustics.sample_rate
    edges = np.round(_edges_s(walk) * rate).astype(int).tolist()
    fade = fade_in(round(_FADE_S * rate))
    sound = np.zeros((edges[-1] + len(fade), microphone.channels), np.float32)
    for index, stay in enumerate(reporting(walk, progress)):
        start, stop = edges[index], edges[index + 1] + len(fade)
        paths = Transfer(acoustics, microphone, stay.state, stop - start)
        heard = paths.heard(loops, [start] * len(loops))[0]
        heard[:, : len(fade)] *= fade
        heard[:, -len(fade) :] *= fade[::-1]
        sound[start:stop] += heard.T
    return sound


def ending(walk: Sequence[Stay], longest_s: float) -> list[Stay]:
    """As much of a walk's end as fits."""
    return list(walk[-int(np.searchsorted(_edges_s(walk[::-1])[1:], longest_s, side="right")) :])


def source_directions(room: Room, state: WorldState) -> tuple[np.ndarray, np.ndarray]:
    """Each source's unit vector in the agent's axes, and whether its direct sound is heard."""
    (x, y), offsets = state.position, state.sources - state.position
    azimuth_deg = np.degrees(np.arctan2(offsets[:, 1], offsets[:, 0])) - state.heading_deg
    seen = [in_sight(room.plan, x, y, to_x, to_y) for to_x, to_y in state.sources]
    return to_vectors(azimuth_deg, 0), state.sounding & seen


def _edges_s(walk: Sequence[Stay]) -> np.ndarray:
    return np.cumsum([0, *(stay.duration_s for stay in walk)])

"""What an Ambisonic microphone records on a `Glide`.

The direct sound's delay, level and direction change with every sample. Reflections cost too much
for that: they are found at each place of the walk, fade from one place to the next, and turn with
the agent.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np

from seldcore.navigation.glides import Glide
from seldcore.navigation.loops import stretch
from seldcore.navigation.microphones import Ambisonic, Transfer, raised
from seldcore.navigation.world import WorldState
from seldcore.progress import Progress, part_of, reporting, unreported
from seldcore.simulation.acoustics import LEAD, Acoustics
from seldcore.simulation.image_sources import LONGEST_S
from seldcore.spatial.directions import to_vectors
from seldcore.spatial.harmonics import channel_count, sn3d
from seldcore.spatial.rotation import Orientation, ambix_rotation

_KNOT_S = 0.05
"""The pose is taken this often, and what follows from it changes evenly in between."""
_DIRECT, _REFLECTED = range(1), range(1, 1000)
_TURN_STEP_DEG = 5


def glide_sound(
    glide: Glide,
    acoustics: Acoustics,
    order: int,
    loops: Sequence[np.ndarray],
    progress: Progress = unreported,
) -> np.ndarray:
    """(frames, channels) of AmbiX in the agent's own axes."""
    rate = acoustics.sample_rate
    hop = round(_KNOT_S * rate)
    count = int(np.ceil(glide.duration_s * rate / hop))
    knots = glide.at(np.arange(count + 1) * hop / rate)
    ramp = np.arange(hop, dtype=np.float32) / hop
    dry = []
    for source, loop in enumerate(loops):
        sounding = _between([knot.sounding[source] for knot in knots], ramp)
        played = stretch(loop, 0, len(sounding)) * sounding
        dry.append(np.pad(played, (0, round(LONGEST_S + 1) * rate)))  # read as the time before

    sound = np.zeros((count * hop, channel_count(order)), np.float32)
    if not acoustics.room.anechoic:
        _add_reflections(sound, glide, acoustics, order, dry, part_of(progress, 0, 2))
    sources = enumerate(reporting(dry, part_of(progress, 1, 2)))
    delayed, gains = zip(
        *(_direct(acoustics, order, knots, *each, ramp) for each in sources), strict=True
    )
    direct, weights = np.stack(delayed, axis=-1).reshape(count, hop, -1), np.stack(gains, axis=1)
    for index, block in enumerate(sound.reshape(count, hop, -1)):
        if not acoustics.room.anechoic:
            turns = [_facing(order, knot.heading_deg) for knot in knots[index : index + 2]]
            block[:] = _mixed(block, turns, ramp)
        block += _mixed(direct[index], weights[index : index + 2], ramp)
    return sound


def _between(values: Sequence[float] | np.ndarray, ramp: np.ndarray) -> np.ndarray:
    """A value for each sample, from one for each knot."""
    knots = np.asarray(values, np.float32)[:, None]
    return (knots[:-1] + np.diff(knots, axis=0) * ramp).ravel()


def _mixed(
    block: np.ndarray, ends: Sequence[np.ndarray] | np.ndarray, ramp: np.ndarray
) -> np.ndarray:
    """Through a matrix that changes from the first of `ends` to the second."""
    return block @ ends[0] + (block * ramp[:, None]) @ (ends[1] - ends[0])


def _direct(
    acoustics: Acoustics,
    order: int,
    knots: Sequence[WorldState],
    source: int,
    dry: np.ndarray,
    ramp: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A source's sound after its time of flight, and each knot's gain for each channel."""
    from scipy.ndimage import map_coordinates

    gains = np.zeros(len(knots))
    for index, knot in enumerate(knots):
        if knot.sounding[source] or knots[index - 1].sounding[source]:
            paths = acoustics.arrivals(raised(knot.sources[source]), raised(knot.position), _DIRECT)
            gains[index] = paths.gains.sum() / paths.gains.shape[1]  # none, behind a wall
    x, y = np.array([knot.sources[source] - knot.position for knot in knots]).T
    azimuth_deg = np.degrees(np.arctan2(y, x)) - [knot.heading_deg for knot in knots]
    delays = _between(np.hypot(x, y) * acoustics.samples_per_m + LEAD, ramp)
    delayed = map_coordinates(dry, [np.arange(len(delays)) - delays])
    return delayed, (gains[:, None] * sn3d(order, to_vectors(azimuth_deg, 0))).astype(np.float32)


def _add_reflections(
    sound: np.ndarray,
    glide: Glide,
    acoustics: Acoustics,
    order: int,
    dry: Sequence[np.ndarray],
    progress: Progress,
) -> None:
    """In the room's axes, so that turning on the spot needs no new response."""
    rate, states, microphone = acoustics.sample_rate, glide.states, Ambisonic(order, exact=False)
    edges = np.round(glide.times_s * rate).astype(int)
    edges[-1], keys = len(sound), np.arange(len(states))
    places = [(*state.position, *state.sources.flat) for state in states]
    visits = [list(group) for _, group in groupby(range(len(places)), places.__getitem__)]
    for here in reporting(visits, progress):
        before, after = max(here[0] - 1, 0), min(here[-1] + 1, keys[-1])
        state = states[here[0]]._replace(heading_deg=0, sounding=states[before].sounding)
        span = int(edges[after] - edges[before])
        frames = -(-span // (1 + span // (4 * rate)))  # even parts of up to 4 s
        paths = Transfer(acoustics, microphone, state, frames, _REFLECTED)
        for start in range(edges[before], edges[after], frames):
            part = sound[start : min(start + frames, edges[after])]
            share = np.interp(np.arange(start, start + len(part)), edges, np.isin(keys, here))
            heard = paths.heard(dry, [start] * len(dry))[0, :, : len(part)]
            # Two places' echoes are unrelated, so it is their powers that must add up.
            part += (heard * np.sqrt(share, dtype=np.float32)).T


def _facing(order: int, heading_deg: float) -> np.ndarray:
    """From the room's axes to the agent's."""
    step, share = divmod(float(heading_deg) / _TURN_STEP_DEG, 1)
    low, high = (_turned(order, int(each) * _TURN_STEP_DEG % 360) for each in (step, step + 1))
    return low + share * (high - low)


@cache
def _turned(order: int, heading_deg: int) -> np.ndarray:
    return ambix_rotation(order, Orientation(yaw_deg=-heading_deg).matrix).astype(np.float32)

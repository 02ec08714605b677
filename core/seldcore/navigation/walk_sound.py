"""The sound of a walk, from the room's response at each place, faded from one to the next.

`stepped_sound` jumps between the places, as the game does. `trajectory_sound` moves smoothly: the
delay, level and direction of its direct sound change with every sample, and only its reflections,
which would cost too much for that, come from the places.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np

from seldcore.navigation.loops import stretch
from seldcore.navigation.microphones import Ambisonic, Receiver, Transfer, click_heard, raised
from seldcore.navigation.trajectories import Trajectory, Waypoint, source_directions, start_times_s
from seldcore.navigation.world import WorldState
from seldcore.progress import Progress, part_of, reporting, unreported
from seldcore.simulation.acoustics import LEAD, Acoustics
from seldcore.simulation.image_sources import LONGEST_S
from seldcore.spatial.harmonics import channel_count, sn3d
from seldcore.spatial.rotation import Orientation, ambix_rotation

_KNOT_S = 0.05
"""The pose is taken this often, and what follows from it changes evenly in between."""
_DIRECT, _REFLECTED = range(1), range(1, 1000)
_TURN_STEP_DEG = 5
_FADE_S, _LONGEST_PART_S = 0.02, 4


def stepped_sound(
    walk: Sequence[Waypoint],
    acoustics: Acoustics,
    microphone: Receiver,
    loops: Sequence[np.ndarray],
    progress: Progress = unreported,
) -> np.ndarray:
    """(frames, channels), standing at each waypoint for its time and fading quickly to the next."""
    starts = np.round(start_times_s(walk) * acoustics.sample_rate).astype(int)
    edges = np.column_stack([starts, starts + round(_FADE_S * acoustics.sample_rate)]).ravel()
    places = [(state, [2 * index + 1, 2 * index + 2]) for index, (state, _) in enumerate(walk)]
    sound = _crossfaded(places, edges, acoustics, microphone, loops, progress)
    for (state, _), start in zip(walk, starts, strict=False):
        if state.clicked:
            click = click_heard(acoustics, microphone, state).T[: len(sound) - start]
            sound[start : start + len(click)] += click
    return sound


def trajectory_sound(
    trajectory: Trajectory,
    acoustics: Acoustics,
    order: int,
    loops: Sequence[np.ndarray],
    progress: Progress = unreported,
) -> np.ndarray:
    """(frames, channels) of AmbiX in the agent's own axes."""
    rate = acoustics.sample_rate
    hop = round(_KNOT_S * rate)
    count = int(np.ceil(trajectory.duration_s * rate / hop))
    knots = trajectory.at(np.arange(count + 1) * hop / rate)
    ramp = np.arange(hop, dtype=np.float32) / hop
    dry = []
    for source, loop in enumerate(loops):
        sounding = _between([knot.audible[source] for knot in knots], ramp)
        played = stretch(loop, 0, len(sounding)) * sounding
        # A delay reads from before the start, which wraps round into this silence.
        dry.append(np.pad(played, (0, round(LONGEST_S + 1) * rate)))

    if acoustics.room.anechoic:
        sound = np.zeros((count * hop, channel_count(order)), np.float32)
    else:
        edges = np.append(np.round(trajectory.times_s[:-1] * rate).astype(int), count * hop)
        microphone, first_half = Ambisonic(order, exact=False), part_of(progress, 0, 2)
        sound = _crossfaded(
            _places(trajectory), edges, acoustics, microphone, dry, first_half, _REFLECTED
        )
    sources = enumerate(reporting(dry, part_of(progress, 1, 2)))
    delayed, gains = zip(*(_direct(acoustics, knots, *each, ramp) for each in sources), strict=True)
    direct = np.stack(delayed, axis=-1).reshape(count, hop, -1)
    vectors = np.array([source_directions(acoustics.room, knot)[0] for knot in knots])
    weights = (np.transpose(gains)[..., None] * sn3d(order, vectors)).astype(np.float32)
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
    acoustics: Acoustics, knots: list[WorldState], source: int, dry: np.ndarray, ramp: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A source's sound after its time of flight, and its gain at each knot."""
    from scipy.ndimage import map_coordinates

    gains = np.zeros(len(knots))
    for index, knot in enumerate(knots):
        if knot.sounding[source] or knots[index - 1].sounding[source]:
            paths = acoustics.arrivals(raised(knot.sources[source]), raised(knot.position), _DIRECT)
            gains[index] = paths.gains.sum() / paths.gains.shape[1]  # none, behind a wall
    x, y = np.array([knot.sources[source] - knot.position for knot in knots]).T
    delays = _between(np.hypot(x, y) * acoustics.samples_per_m + LEAD, ramp)
    return map_coordinates(dry, [np.arange(len(delays)) - delays]), gains


def _places(trajectory: Trajectory) -> list[tuple[WorldState, list[int]]]:
    """Each place where the agent stood, with the indices of its waypoints there.

    They face along the room's axes, so that turning on the spot needs no new response.
    """
    states = trajectory.states
    keys = [(*state.position, *state.sources.flat) for state in states]
    visits = [list(group) for _, group in groupby(range(len(keys)), keys.__getitem__)]
    return [
        (
            states[at[0]]._replace(
                heading_deg=0, sounding=states[max(at[0] - 1, 0)].sounding, gains=1.0
            ),
            at,
        )
        for at in visits
    ]


def _crossfaded(
    places: list[tuple[WorldState, list[int]]],
    edges: np.ndarray,
    acoustics: Acoustics,
    microphone: Receiver,
    loops: Sequence[np.ndarray],
    progress: Progress,
    bounces: range | None = None,
) -> np.ndarray:
    """(frames, channels): the sum of what is heard at each place.

    `edges` are times in samples. A place has a share of 1 at the edges that it lists, which falls
    to 0 at the edges on either side.
    """
    sound = np.zeros((edges[-1], microphone.channels), np.float32)
    for state, own in reporting(places, progress):
        first, last = edges[np.clip([own[0] - 1, own[-1] + 1], 0, len(edges) - 1)].tolist()
        parts = 1 + (last - first) // (_LONGEST_PART_S * acoustics.sample_rate)
        frames, shares = -((first - last) // parts), np.isin(np.arange(len(edges)), own)
        paths = Transfer(acoustics, microphone, state, frames, bounces)
        for start in range(first, last, frames):
            part = sound[start : min(start + frames, last)]
            share = np.interp(np.arange(start, start + len(part)), edges, shares)
            # Direct sounds are alike and add in amplitude. Echoes are unrelated and add in power.
            gain = np.sqrt(share) if bounces is _REFLECTED else np.sin(np.pi / 2 * share) ** 2
            part += (paths.heard(loops, [start] * len(loops))[0, :, : len(part)] * gain).T
    return sound


def _facing(order: int, heading_deg: float) -> np.ndarray:
    """From the room's axes to the agent's."""
    step, share = divmod(float(heading_deg) / _TURN_STEP_DEG, 1)
    low, high = (_turned(order, int(each) * _TURN_STEP_DEG % 360) for each in (step, step + 1))
    return low + share * (high - low)


@cache
def _turned(order: int, heading_deg: int) -> np.ndarray:
    return ambix_rotation(order, Orientation(yaw_deg=-heading_deg).matrix).astype(np.float32)

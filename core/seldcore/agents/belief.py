"""Where the agent thinks the sources are: a map in its own axes, carried along as it moves.

The map is a probability hypothesis density: each cell holds the expected number of sources in it.
One step's sound cannot tell front from back. A turn or a step later, only one of the two still
fits.
"""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from scipy import sparse

from seldcore.agents.cues import SourceEstimates
from seldcore.navigation.world import Action
from seldcore.spatial.arrays import SOUND_SPEED_M_S

BEARINGS, RINGS = 72, 11
FARTHEST_M = 12.0

_single = partial(np.asarray, dtype=np.float32)


@dataclass(frozen=True)
class FilterConstants:
    """The fixed numbers of the belief filter. None is learned in training.

    They were tuned on simulated walks in rooms with and without echo, among synthetic sounds and
    the CC0 clips of ESC-10. No script reproduces that tuning, and no record says which values came
    from a search and which were simply chosen. The shipped Q-network was trained with these values,
    so train it again after changing one.

    The lateral position of a source is its interaural delay over the largest possible, from −1 to
    1. ILD is the normalised level difference, also from −1 to 1. Purity, support and votes are
    those of `cues.SourceEstimates` and `finding.votes`. Where no unit is given there is none.
    """

    birth_rate: float = 0.017
    """Sources a step that begin to be heard, over the whole map."""
    miss_probability: float = 0.2
    """The share of a cell's density that is kept when a step's sound does not confirm it."""
    memory_retention: float = 0.8
    """The share a step that the slow map keeps, so that it outlasts a pause in a sound."""
    blocked_odds: float = 0.03
    """The prior odds that a wall stopped a step."""
    range_decay: float = 2.4
    """The map's radius over the range at which the prior density has fallen to 1/e."""
    motion_blur_cells: float = 0.05
    """How far beyond its edges a cell spreads at each step, in cells, so that sources may drift."""

    lateral_error: float = 0.011
    """The scale of the error in lateral position for direct sound near the median plane."""
    lateral_taper_offset: float = 1.1
    """That scale is multiplied by (offset − lateral²) ** exponent, so it shrinks at the sides."""
    lateral_taper_exponent: float = 0.25
    """The exponent of that taper."""
    ild_error: float = 0.001
    """The scale of the error in ILD, before it is divided by purity + `ild_purity_offset`."""
    ild_purity_offset: float = 0.05
    """Keeps that scale finite for a source of no purity."""
    ild_relative_error: float = 0.07
    """The further error in ILD, as a share of the ILD that a cell predicts."""
    ild_outlier_likelihood: float = 0.004
    """The likelihood of an ILD that does not fit at all, where a perfect fit has 1."""

    vote_temperature: float = 0.004
    """With echoes, the shortfall in votes that makes a delay e times less likely than the best."""
    vote_temperature_slope: float = 0.085
    """What that temperature gains for each unit by which the best delay leads the mean vote."""
    anechoic_purity: float = 0.29
    """The first source's purity at which the anechoic and reverberant models weigh the same."""
    anechoic_steepness: float = 25
    """The slope, per unit of purity, of the tanh that changes from one model to the other."""
    second_anechoic_weight: float = 0.6
    """The anechoic model's weight for the second source, as a share of that for the first."""

    clutter_prominence: float = 0.0087
    """The lead of the best vote over the mean at which the first source has even clutter odds."""
    clutter_exponent: float = 1.8
    """The power of that lead by which the odds fall."""
    second_clutter_factor: float = 11
    """How many times higher the second source's odds are, since there is always a second best."""
    clutter_support: float = 1.7
    """The support, in weighted bins, at which too few bins alone give even clutter odds."""

    shown_density_gain: float = 0.8
    """For display only: the weight of the current map against the slow one."""
    guess_half_width_deg: float = 16
    """For display only: the half-width in degrees of the sector that is pooled into one guess."""
    guess_least_sources: float = 0.4
    """For display only: the expected number of sources that a sector needs to be a guess."""


CONSTANTS = FilterConstants()


@dataclass(frozen=True)
class Body:
    """What the agent knows about itself."""

    sample_rate: int = 8000
    ear_spacing_m: float = 0.2
    step_m: float = 1.0
    turn_deg: float = 30.0
    radius_m: float = 1.0

    @property
    def delays_s(self) -> np.ndarray:
        """The delays between the ears that it listens for, from far right to far left."""
        return np.linspace(-1, 1, 39) * self.ear_spacing_m / SOUND_SPEED_M_S

    @property
    def ring_edges_m(self) -> np.ndarray:
        """A source within the radius would be off, so the map starts there."""
        return np.geomspace(self.radius_m, max(FARTHEST_M, 4 * self.radius_m), RINGS + 1)

    def points(self, ring: float | np.ndarray = 0.5, bearing: float | np.ndarray = 0) -> np.ndarray:
        """A point in each cell, (rings × bearings), as metres ahead + i × metres to the left."""
        edges = self.ring_edges_m
        ranges = edges[:-1, None] * (edges[1] / edges[0]) ** ring
        return (ranges * np.exp(2j * np.pi * (np.arange(BEARINGS) + bearing) / BEARINGS)).ravel()

    def cells(self, points: np.ndarray) -> np.ndarray:
        """The cell of each point: the outermost beyond the map, and negative in the radius."""
        ring = np.minimum(np.searchsorted(self.ring_edges_m, abs(points)) - 1, RINGS - 1)
        bearing = np.rint(np.angle(points) / (2 * np.pi) * BEARINGS).astype(int) % BEARINGS
        return ring * BEARINGS + bearing

    def after(self, action: int | np.ndarray, points: np.ndarray) -> np.ndarray:
        """Where fixed points lie once the agent has taken `action`."""
        turn = np.exp(1j * np.radians(self.turn_deg))
        shifts = np.array([-self.step_m, self.step_m, 0, 0])
        return (points + shifts[action]) * np.array([1, 1, turn, 1 / turn])[action]


@lru_cache(maxsize=8)
def _transitions(body: Body, blur: float) -> list[sparse.csr_array]:
    """For each action, the matrix that moves the map, with each cell widened by `blur`."""
    across = np.linspace(-blur, 1 + blur, 12), np.linspace(-0.5 - blur, 0.5 + blur, 12)
    rings, bearings = np.meshgrid(*across)
    points = np.stack([body.points(*at) for at in zip(rings.flat, bearings.flat, strict=True)])
    origins = np.broadcast_to(np.arange(RINGS * BEARINGS), points.shape)
    transitions = []
    for action in range(4):
        moved = body.cells(body.after(action, points))
        kept = moved >= 0
        shares = np.full(kept.sum(), 1 / len(points), np.float32)
        cells = moved[kept], origins[kept]
        transitions.append(sparse.csr_array((shares, cells), shape=(RINGS * BEARINGS,) * 2))
    return transitions


class Belief:
    """The maps of several agents, each (rooms, rings × bearings)."""

    def __init__(self, body: Body, rooms: int, constants: FilterConstants = CONSTANTS) -> None:
        self.body, self.constants = body, constants
        self.sources = np.zeros((rooms, RINGS * BEARINGS), np.float32)
        self.remembered = np.zeros_like(self.sources)
        """A running mean of what has been heard."""
        self.blocked = np.zeros(rooms, np.float32)
        """The chance that a wall stopped the latest step."""
        points = body.points()
        to_left, to_right = (abs(points - side * 0.5j * body.ear_spacing_m) for side in (1, -1))
        self._side = _single((to_right - to_left) / body.ear_spacing_m)
        self._ild = _single((to_right**2 - to_left**2) / (to_right**2 + to_left**2))
        sides = body.delays_s / body.delays_s[-1]
        self._spread = _single([np.interp(self._side, sides, row) for row in np.eye(len(sides))])
        scaled_range = abs(points) / body.ring_edges_m[-1] * constants.range_decay
        prior = abs(points) ** 2 * np.exp(-(scaled_range**2))  # a cell's area grows as its range²
        self._prior = _single(prior / prior.sum())

    def update(
        self, actions: np.ndarray, fresh: np.ndarray, found: SourceEstimates, votes: np.ndarray
    ) -> None:
        """Take in the sound that followed `actions`. `fresh` rooms have just begun an episode."""
        c, stayed = self.constants, np.stack([self.sources, self.remembered])
        moved = np.empty_like(stayed)
        for action, transition in enumerate(_transitions(self.body, c.motion_blur_cells)):
            maps = stayed[:, actions == action]
            rows = maps.reshape(-1, RINGS * BEARINGS)
            moved[:, actions == action] = (transition @ rows.T).T.reshape(maps.shape)
        moved[0, fresh], moved[1, fresh] = self._prior, 0

        likelihood, clutter = self._likelihood(found, votes), self._clutter(found, votes)
        births = c.birth_rate * self._prior
        fit_moved, fit_stayed = (
            (np.einsum("rsc,rc->rs", likelihood, maps[0] + births) + clutter).prod(axis=1)
            for maps in (moved, stayed)
        )
        odds = c.blocked_odds * fit_stayed / fit_moved * ((actions < Action.RIGHT) & ~fresh)
        self.blocked = odds / (1 + odds)
        prior, remembered = moved + self.blocked[:, None] * (stayed - moved)

        joint = likelihood * (prior + births)[:, None]
        heard = (joint / (joint.sum(axis=2) + clutter)[..., None]).sum(axis=1)
        # The small floor keeps denormal numbers, which are slow, out of the maps.
        self.sources = c.miss_probability * prior + heard + 1e-12
        self.remembered = c.memory_retention * remembered + (1 - c.memory_retention) * heard + 1e-12

    def _likelihood(self, found: SourceEstimates, votes: np.ndarray) -> np.ndarray:
        """How well each cell explains each source that was found, relative to the prior's mean.

        With no echo, delay and ILD fix the range too: 20 cm matter less from far away. With
        echoes, only the votes for each delay can be trusted.
        """
        c, purity = self.constants, found.purity[..., None]
        side = found.delay_s[..., None] / float(self.body.delays_s[-1])
        taper = (c.lateral_taper_offset - self._side**2) ** c.lateral_taper_exponent
        side_error = (self._side - side) / (c.lateral_error * taper)
        scale = c.ild_error / (purity + c.ild_purity_offset) + c.ild_relative_error * abs(self._ild)
        ild_error = (self._ild - found.ild[..., None]) / scale
        dry = (c.ild_outlier_likelihood + 1 / (1 + ild_error**2)) / (1 + side_error**2) ** 2
        gap = votes - votes.max(axis=2, keepdims=True)
        temperature = c.vote_temperature - c.vote_temperature_slope * gap.mean(2, keepdims=True)
        wet = np.exp(gap / temperature) @ self._spread
        dryness = 0.5 + 0.5 * np.tanh(c.anechoic_steepness * (purity[:, :1] - c.anechoic_purity))
        dryness = dryness * _single([[1], [c.second_anechoic_weight]])
        dry, wet = (each / (each @ self._prior[:, None] + 1e-20) for each in (dry, wet))
        return dryness * dry + (1 - dryness) * wet

    def _clutter(self, found: SourceEstimates, votes: np.ndarray) -> np.ndarray:
        """The odds that each source that was found is false. The small terms keep them finite."""
        c, prominence = self.constants, votes.max(axis=2) - votes.mean(axis=2) + 1e-3
        flat = (c.clutter_prominence / prominence) ** c.clutter_exponent
        faint = c.clutter_support / (found.support + 1e-3)
        return flat * _single([1, c.second_clutter_factor]) + faint + 1e-4

    def density(self, room: int = 0) -> np.ndarray:
        """Both maps in one, for showing."""
        current = self.constants.shown_density_gain * self.sources[room]
        return np.maximum(current, self.remembered[room])

    def guesses(self, room: int = 0, most: int = 4) -> list[complex]:
        """Where the likeliest sources are, as metres ahead + i × metres to the left."""
        c, points, density = self.constants, self.body.points(), self.density(room)
        guesses: list[complex] = []
        while len(guesses) < most:
            peak = points[(density / np.sqrt(abs(points))).argmax()]
            near = density * (abs(np.angle(points / peak)) < np.radians(c.guess_half_width_deg))
            if near.sum() < c.guess_least_sources:
                break
            guesses.append(complex(near @ points / near.sum()))
            density = density - near
        return guesses

"""Which candidates are one thing: by place, by motion, and by how they sound.

Pairs are joined from the likeliest down. Two that often sound at once are never joined.
"""

import numpy as np

from seldcore.localisation.constants import SourceConstants
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.tracking.candidates import Candidates
from seldcore.spatial.directions import normalised

_NEIGHBOURS = 8
"""Each candidate is compared with this many that are nearest in place, and as many in time."""
_SPEED_FRAMES = 30
"""A candidate's speed at either end is taken over this many frames."""
_SPECTRUM_RANGE_DB = 30.0


def gather(sounding: Candidates, spectra_db: np.ndarray, c: SourceConstants) -> np.ndarray:
    """Each row's source, numbered from 0.

    Parameters
    ----------
    sounding
        The rows in which a candidate sounds, candidate after candidate and in order of frame.
    spectra_db : (rows, bands) array
        The level of each band in those rows.
    """
    from scipy.cluster.hierarchy import DisjointSet

    _, starts, owner = np.unique(sounding.candidate, return_index=True, return_inverse=True)
    profiles = _Profiles(sounding, spectra_db, starts, c)
    frames = [set(each.tolist()) for each in np.split(sounding.frame, starts[1:])]
    sources = DisjointSet(range(len(starts)))
    longest = list(range(len(starts)))  # For each source's root, its longest candidate.
    for a, b, by_motion in profiles.likely_pairs():
        a, b = sources[a], sources[b]
        # Without this, a stray candidate between two talkers would chain them together.
        if a == b or not (by_motion or profiles.place_cost(longest[a], longest[b]) < 1):
            continue
        fewer, more = sorted((frames[a], frames[b]), key=len)
        if len(fewer & more) <= c.most_overlap * len(fewer):
            sources.merge(a, b)
            more |= fewer
            frames[sources[a]] = more
            longest[sources[a]] = max(longest[a], longest[b], key=profiles.counts.__getitem__)
    return np.unique([sources[each] for each in sources], return_inverse=True)[1][owner]


class _Profiles:
    """Where each candidate is, how it moves at its ends, and how it sounds."""

    def __init__(
        self, sounding: Candidates, spectra_db: np.ndarray, starts: np.ndarray, c: SourceConstants
    ) -> None:
        self._c, self.counts = c, np.diff(starts, append=len(sounding))
        self._places = normalised(np.add.reduceat(sounding.vectors.astype(float), starts))
        means = np.repeat(self._places, self.counts, axis=0)
        strays = np.maximum.reduceat(np.linalg.norm(sounding.vectors - means, axis=1), starts)
        self._moves = strays > c.moving_angle
        self._errors = c.stray_angle / np.sqrt(
            1 + sounding.place_evidence[starts] / c.stray_evidence
        )
        power = np.add.reduceat(np.exp2(spectra_db / np.float32(3)), starts)
        level_db = 3 * np.log2(power / power.max(axis=1, keepdims=True))
        self._spectra_db = np.maximum(level_db, -_SPECTRUM_RANGE_DB)

        ends = np.array([starts, starts + self.counts - 1])
        inner = ends + np.minimum(_SPEED_FRAMES, self.counts - 1) * [[1], [-1]]
        self._ends_s, self._ends = sounding.frame[ends] * FRAME_S, sounding.vectors[ends]
        took_s = (sounding.frame[ends] - sounding.frame[inner]) * FRAME_S
        self._speeds = (self._ends - sounding.vectors[inner]) / (took_s[..., None] + 1e-9)

    def likely_pairs(self) -> list[tuple[int, int, bool]]:
        """The pairs that may be one thing, the likeliest first, and whether motion links them."""
        from scipy.spatial import KDTree

        count = len(self.counts)
        neighbours = min(_NEIGHBOURS + 1, count)
        a = np.repeat(np.arange(count), neighbours)
        near = KDTree(self._places).query(self._places, neighbours)[1].ravel()
        # The candidates that may continue one are the first few to start as it ends.
        onsets_s, offsets_s = self._ends_s
        by_onset = np.argsort(onsets_s)
        first = np.searchsorted(onsets_s[by_onset], offsets_s - self._c.handover_s)
        later = by_onset[np.minimum(first[:, None] + np.arange(neighbours), count - 1)].ravel()
        costs = np.r_[self.place_cost(a, near), self._motion_cost(a, later)]
        pairs = np.column_stack([np.r_[a, a], np.r_[near, later], np.arange(len(costs)) >= len(a)])
        likely = np.flatnonzero((costs < 1) & (pairs[:, 0] != pairs[:, 1]))
        return pairs[likely[np.argsort(costs[likely], kind="stable")]].tolist()

    def place_cost(self, a: np.ndarray | int, b: np.ndarray | int) -> np.ndarray:
        """The angle between two places, over the most that it may be for one thing."""
        cost = np.linalg.norm(self._places[a] - self._places[b], axis=-1) / self._reach(a, b)
        return np.where(self._moves[a] | self._moves[b], np.inf, cost)

    def _motion_cost(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The same between where `a` ends and `b` starts, if either moves and may have gone on."""
        gap_s = (self._ends_s[0, b] - self._ends_s[1, a])[:, None]
        step, speeds = self._ends[0, b] - self._ends[1, a], (self._speeds[1, a], self._speeds[0, b])
        going_s = np.minimum(gap_s, self._c.coasting_s)
        misses = [step, *(step - going_s * speed for speed in (*speeds, sum(speeds) / 2))]
        moves = np.linalg.norm(speeds, axis=2).max(axis=0) > self._c.least_speed
        cost = np.linalg.norm(misses, axis=2).min(axis=0) / self._reach(a, b)
        return np.where(moves & (gap_s[:, 0] > -self._c.handover_s), cost, np.inf)

    def _reach(self, a: np.ndarray | int, b: np.ndarray | int) -> np.ndarray:
        c, unlike_db = self._c, np.std(self._spectra_db[a] - self._spectra_db[b], axis=-1)
        alike = 1 / (1 + (unlike_db / c.half_alike_db) ** 4)
        return c.same_angle + c.alike_angle * alike + np.maximum(self._errors[a], self._errors[b])

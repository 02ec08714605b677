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


def gather(heard: Candidates, spectra_db: np.ndarray, c: SourceConstants) -> np.ndarray:
    """Each row's source, numbered from 0.

    Parameters
    ----------
    heard
        The rows in which a candidate sounds, candidate after candidate and in order of frame.
    spectra_db : (rows, bands) array
        The level of each band in those rows.
    """
    _, starts, owner = np.unique(heard.candidate, return_index=True, return_inverse=True)
    things = _Things(heard, spectra_db, starts, c)
    frames = np.split(heard.frame, starts[1:])
    source = np.arange(len(starts))
    """Each candidate's source goes by the number of the longest candidate in it."""
    for a, b, by_motion in things.likely_pairs():
        longer, shorter = sorted((source[a], source[b]), key=lambda each: -things.counts[each])
        # Without this, a stray candidate between two talkers would chain them together.
        if longer == shorter or not (by_motion or things.place_cost(longer, shorter) < 1):
            continue
        together = np.union1d(frames[longer], frames[shorter])
        shared = len(frames[longer]) + len(frames[shorter]) - len(together)
        if shared <= c.most_overlap * min(len(frames[longer]), len(frames[shorter])):
            source[source == shorter], frames[longer] = longer, together
    return np.unique(source, return_inverse=True)[1][owner]


class _Things:
    """Where each candidate is, how it moves at its ends, and how it sounds."""

    def __init__(
        self, heard: Candidates, spectra_db: np.ndarray, starts: np.ndarray, c: SourceConstants
    ) -> None:
        self._c, self.counts = c, np.diff(starts, append=len(heard))
        self._places = normalised(np.add.reduceat(heard.vectors.astype(float), starts))
        self._doubt = c.stray_angle / np.sqrt(1 + heard.place_evidence[starts] / c.stray_evidence)
        power = np.add.reduceat(np.exp2(spectra_db / np.float32(3)), starts)
        level_db = 3 * np.log2(power / power.max(axis=1, keepdims=True))
        self._spectra_db = np.maximum(level_db, -_SPECTRUM_RANGE_DB)

        ends = np.array([starts, starts + self.counts - 1])
        inner = ends + np.minimum(_SPEED_FRAMES, self.counts - 1) * [[1], [-1]]
        self._ends_s, self._ends = heard.frame[ends] * FRAME_S, heard.vectors[ends]
        took_s = (heard.frame[ends] - heard.frame[inner]) * FRAME_S
        self._speeds = (self._ends - heard.vectors[inner]) / (took_s[..., None] + 1e-9)

    def likely_pairs(self) -> list[tuple[int, int, bool]]:
        """The pairs that may be one thing, the likeliest first, and whether motion links them."""
        from scipy.spatial import KDTree

        count = len(self.counts)
        a = np.repeat(np.arange(count), min(_NEIGHBOURS + 1, count))
        near = KDTree(self._places).query(self._places, len(a) // count)[1].ravel()
        by_onset = np.argsort(self._ends_s[0])
        first = np.searchsorted(self._ends_s[0, by_onset], self._ends_s[1] - self._c.handover_s)
        later = by_onset[np.minimum(first[a] + np.arange(len(a)) % (len(a) // count), count - 1)]
        costs = np.r_[self.place_cost(a, near), self._motion_cost(a, later)]
        pairs = np.column_stack([np.r_[a, a], np.r_[near, later], np.arange(len(costs)) >= len(a)])
        likely = np.flatnonzero((costs < 1) & (pairs[:, 0] != pairs[:, 1]))
        return pairs[likely[np.argsort(costs[likely], kind="stable")]].tolist()

    def place_cost(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The angle between two places, over the most that it may be for one thing."""
        return np.linalg.norm(self._places[a] - self._places[b], axis=-1) / self._reach(a, b)

    def _motion_cost(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The same between where `a` ends and `b` starts, if either moves and may have gone on."""
        gap_s = (self._ends_s[0, b] - self._ends_s[1, a])[:, None]
        step, speeds = self._ends[0, b] - self._ends[1, a], (self._speeds[1, a], self._speeds[0, b])
        going_s = np.minimum(gap_s, self._c.coasting_s)
        misses = [step, *(step - going_s * speed for speed in (*speeds, sum(speeds) / 2))]
        moves = np.linalg.norm(speeds, axis=2).max(axis=0) > self._c.least_speed
        cost = np.linalg.norm(misses, axis=2).min(axis=0) / self._reach(a, b)
        return np.where(moves & (gap_s[:, 0] > -self._c.handover_s), cost, np.inf)

    def _reach(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        c, unlike_db = self._c, np.std(self._spectra_db[a] - self._spectra_db[b], axis=-1)
        alike = 1 / (1 + (unlike_db / c.half_alike_db) ** 4)
        return c.same_angle + c.alike_angle * alike + np.maximum(self._doubt[a], self._doubt[b])

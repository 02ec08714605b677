"""The default trajectories: the smoothest path that the peaks' own errors allow."""

from itertools import pairwise

import numpy as np

from seldcore.localisation.constants import TrackerConstants
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.peaks import Peaks
from seldcore.progress import Progress, reporting
from seldcore.spatial.directions import normalised

_PEAKS_AT_ONCE = 10_000


def smooth(
    peaks: Peaks, members: list[np.ndarray], c: TrackerConstants, progress: Progress
) -> list[np.ndarray]:
    batch = np.cumsum([len(rows) for rows in members]) // _PEAKS_AT_ONCE
    edges = list(pairwise([0, *(np.flatnonzero(np.diff(batch)) + 1), len(members)]))
    return [
        path
        for first, stop in reporting(edges, progress)
        for path in _paths(peaks, members[first:stop], c)
    ]


def _paths(all_peaks: Peaks, members: list[np.ndarray], c: TrackerConstants) -> list[np.ndarray]:
    """The clusters' frames are laid end to end, and solved as one."""
    rows, counts = np.concatenate(members), np.array([len(each) for each in members])
    peaks, ends = all_peaks[rows], np.cumsum(counts)
    first, last = peaks.frame[ends - counts], peaks.frame[ends - 1]
    lengths = last + 1 - first
    at = peaks.frame + np.repeat(np.cumsum(lengths) - lengths - first, counts)
    owner = np.repeat(np.arange(len(members)), lengths)
    joined, bending = owner[1:] == owner[:-1], c.bending_penalty * (owner[2:] == owner[:-2])

    variance = peaks.error.astype(float) ** 2
    weight, moving = 1 / variance, c.first_pass_share * c.moving_penalty * joined
    # Each pass trusts stray peaks less, and holds still what barely moves.
    for _ in range(3):
        path = normalised(_fit(at, weight, weight[:, None] * peaks.vectors, moving, bending))
        weight = 1 / (
            variance + ((path[at] - peaks.vectors) ** 2).sum(axis=1) / c.outlier_variances
        )
        moving = (
            c.moving_penalty
            * joined
            / (
                c.least_creep
                + (np.diff(path, axis=0) ** 2).sum(axis=1) / (c.creep_speed * FRAME_S) ** 2
            )
        )

    # Reflections bias all of a source's peaks alike, so its onsets shift the whole path.
    shift = normalised(peaks.onset) - path[at]
    weight = np.linalg.norm(peaks.onset, axis=1)
    weight = weight / (1 + ((shift**2).sum(axis=1) / c.onset_reach**2) ** 2)
    resistance = c.onset_resistance * (c.typical_error**2 / variance) ** 3 + 1e-6
    path += _fit(
        at, weight + resistance, weight[:, None] * shift, c.onset_stiffness * joined, 0 * bending
    )
    return np.split(normalised(path), np.cumsum(lengths)[:-1])


def _fit(
    at: np.ndarray, weight: np.ndarray, pull: np.ndarray, slope: np.ndarray, bend: np.ndarray
) -> np.ndarray:
    """Whittaker's smoother, with a penalty on each first and on each second difference."""
    from scipy.linalg import solveh_banded

    bands, right = np.zeros((3, len(slope) + 1)), np.zeros((len(slope) + 1, 3))
    bands[0, at], right[at] = weight, pull
    for penalty, stencil in ((slope, (-1, 1)), (bend, (1, -2, 1))):
        for i, a in enumerate(stencil):
            for below, b in enumerate(stencil[i:]):
                bands[below, i : i + len(penalty)] += a * b * penalty
    return solveh_banded(bands[: len(right)], right, lower=True, check_finite=False)

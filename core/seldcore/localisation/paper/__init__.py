"""Green and Murphy's clusters and trajectories: their sections 2.3 and 2.4."""

from itertools import pairwise

import numpy as np

from seldcore.localisation.frames import FRAME_S, SourcePath
from seldcore.localisation.paper.svr import svr
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.settings import LocateSettings
from seldcore.progress import Progress, reporting
from seldcore.spatial.directions import normalised

SVR_C = 1e3
SVR_GAMMA = 2.0
SVR_EPSILON = 0.1

_MOST_POINTS = 48
"""In one fit. More are thinned, which bounds the work on a scattered cluster."""
_PIECE = 192
"""Frames in one fit, about 3 s. The kernel has fallen to 1% within 1.5 s."""
_OVERLAP = 16


def _scale(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each coordinate's mean and standard deviation. One that never varies is left unscaled."""
    deviation = vectors.std(axis=0)
    return vectors.mean(axis=0), np.where(deviation > 1e-9, deviation, 1)


def reach(peaks: Peaks, settings: LocateSettings) -> tuple[np.ndarray, float]:
    return settings.eps * _scale(peaks.vectors)[1], settings.eps


def cluster(peaks: Peaks, settings: LocateSettings, progress: Progress) -> np.ndarray:
    """DBSCAN over seconds and standardised x, y and z."""
    from sklearn.cluster import DBSCAN

    mean, deviation = _scale(peaks.vectors)
    points = np.column_stack([peaks.time_s, (peaks.vectors - mean) / deviation])
    return DBSCAN(settings.eps, min_samples=settings.min_pts).fit_predict(points) + 1


def trajectories(peaks: Peaks, members: list[np.ndarray], progress: Progress) -> list[SourcePath]:
    """One SVR for each coordinate of each cluster."""
    mean, deviation = _scale(peaks.vectors)
    standard = (peaks.vectors - mean) / deviation
    return [
        SourcePath(
            np.arange(peaks.frame[rows[0]], peaks.frame[rows[-1]] + 1),
            normalised(_in_pieces(peaks.frame[rows], standard[rows]) * deviation + mean),
        )
        for rows in reporting(members, progress)
    ]


def _in_pieces(frame: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A long cluster is fitted in overlapping pieces, so its cost is in step with its length."""
    length = frame[-1] + 1 - frame[0]
    path = np.zeros((length, 3))
    frame = frame - frame[0]
    edges = np.linspace(0, length, -(-length // _PIECE) + 1).astype(int)
    for start, stop in pairwise(edges):
        first, last = max(start - _OVERLAP, 0), min(stop + _OVERLAP, length)
        rows = slice(*np.searchsorted(frame, [first, last]))
        time_s, targets = _thinned(frame[rows] * FRAME_S, points[rows])
        frames = np.arange(first, last)
        fade = np.ones(len(frames))
        if start > 0:
            fade = np.minimum(fade, (frames - first + 0.5) / (2 * _OVERLAP))
        if stop < length:
            fade = np.minimum(fade, (last - frames - 0.5) / (2 * _OVERLAP))
        fitted = svr(time_s, targets, frames * FRAME_S, SVR_C, SVR_GAMMA, SVR_EPSILON)
        path[first:last] += fade[:, None] * fitted
    return path


def _thinned(time_s: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Medians of runs of points: an SVR's loss is absolute, so it follows the median too."""
    run = -(-len(time_s) // _MOST_POINTS)
    if run == 1:
        return time_s, points
    starts = np.linspace(0, len(time_s) - run, -(-len(time_s) // run)).round().astype(int)
    rows = starts[:, None] + np.arange(run)
    return time_s[rows].mean(axis=1), np.median(points[rows], axis=1)

"""The default clusters. They start from DBSCAN's core points, and grow along the source's motion.

DBSCAN would go on to take every neighbour, and so join two sources wherever their paths cross. Here
a Kalman filter takes at most one peak a frame: the one that best continues the path.
"""

from typing import NamedTuple

import numpy as np

from seldcore.localisation.compiled import ZERO, compiled, inner, internal
from seldcore.localisation.constants import as_record
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.settings import LocateSettings
from seldcore.progress import Progress, reporting
from seldcore.spatial.directions import chord

_SEEDS_AT_ONCE = 2000
_REJECTED = -1
_PLACE, _SPEED, _INNOVATION = ZERO, ZERO + 1, ZERO + 2  # These are the rows of the filter's state.


class _Detections(NamedTuple):
    """The peaks and settings, as the compiled loops take them. Angles are in radians."""

    frame: np.ndarray
    starts: np.ndarray
    """Each frame's first peak."""
    vectors: np.ndarray
    variance: np.ndarray
    odds: np.ndarray
    """The odds that it is not clutter, for each unit of area."""
    evidence: np.ndarray
    """Its direct-path evidence."""
    labels: np.ndarray
    eps: float
    """Eps as a chord."""
    pause: float
    """Eps in frames."""


def reach(peaks: Peaks, settings: LocateSettings) -> tuple[np.ndarray, float]:
    seconds = settings.eps * settings.tracker_constants.seconds_per_degree
    return np.full(3, chord(settings.eps)), seconds


def cluster(peaks: Peaks, settings: LocateSettings, progress: Progress) -> np.ndarray:
    from scipy.ndimage import uniform_filter1d

    c, frame, odds = settings.tracker_constants, peaks.frame - peaks.frame[0], peaks.odds
    starts = np.searchsorted(frame, np.arange(frame[-1] + 2))
    crowd = np.bincount(frame, np.minimum(odds, 1))
    clutter = uniform_filter1d(crowd, int(c.clutter_frames), mode="constant")
    evidence = odds * peaks.direct_share
    (eps, *_), pause_s = reach(peaks, settings)
    detections = _Detections(
        frame=frame,
        starts=starts,
        vectors=peaks.vectors,
        variance=peaks.error.astype(float) ** 2,
        odds=c.prior_odds * odds / (clutter[frame] + 0.01),
        evidence=evidence,
        labels=np.zeros(len(peaks), np.int64),
        eps=eps,
        pause=pause_s / FRAME_S,
    )
    seeds = np.flatnonzero(evidence > c.chance_evidence)
    # The earliest clear seed goes first, because the very clearest is often two sources crossing.
    seeds = seeds[np.argsort(-np.minimum(evidence[seeds], c.clear_evidence), kind="stable")]

    rows = np.empty(len(starts), np.int64)
    for first in reporting(range(0, len(seeds), _SEEDS_AT_ONCE), progress):
        _follow(
            detections,
            as_record(c),
            seeds[first : first + _SEEDS_AT_ONCE],
            settings.min_pts,
            rows,
        )
    return np.maximum(detections.labels, 0)


@compiled
def _follow(
    peaks: _Detections,
    c: np.record,
    seeds: np.ndarray,
    min_pts: int,
    rows: np.ndarray,
) -> None:
    """Grow a cluster from each seed that is still free. `rows` is scratch for its peaks."""
    state = np.empty((3, 3))
    for seed in seeds:
        if peaks.labels[seed] or not _is_core(peaks, seed, min_pts):
            continue
        rows[0], count = seed, ZERO + 1
        # It grows forwards, backwards and forwards again, each time with the speed seen so far.
        for leg in range(3):
            step = 1 - 2 * (leg % 2)
            if count > 1 and (peaks.frame[rows[1]] - peaks.frame[rows[0]]) * step < 0:
                for i in range(count // 2):
                    rows[i], rows[count - 1 - i] = rows[count - 1 - i], rows[i]
            count = _grow(peaks, c, rows, count, step, state)
        is_cluster = count >= min_pts and _best_evidence(peaks, c, rows, count) > c.least_evidence
        for i in range(count):
            peaks.labels[rows[i]] = seed + 1 if is_cluster else _REJECTED


@internal
def _is_core(peaks: _Detections, peak: int, min_pts: int) -> bool:
    """DBSCAN's test: at least `min_pts` peaks, itself included, lie within eps."""
    frame, span = peaks.frame[peak], int(peaks.pause)
    first, stop = max(frame - span, 0), min(frame + span + 1, len(peaks.starts) - 1)
    count = 0
    for other in range(peaks.starts[first], peaks.starts[stop]):
        apart = (2 - 2 * inner(peaks.vectors, peak, peaks.vectors, other)) / peaks.eps**2
        count += apart + ((peaks.frame[other] - frame) / peaks.pause) ** 2 <= 1
    return count >= min_pts


@internal
def _best_evidence(peaks: _Detections, c: np.record, rows: np.ndarray, count: int) -> float:
    """The most direct-path evidence beyond chance in any stretch, so length alone earns none."""
    best = running = 0.0
    for peak in rows[:count]:
        running = max(running + peaks.evidence[peak] - c.chance_evidence, 0.0)
        best = max(best, running)
    return best


@internal
def _grow(
    peaks: _Detections, c: np.record, rows: np.ndarray, known: int, step: int, state: np.ndarray
) -> int:
    """Filter through `rows[:known]`, go on past them, and stop where the odds were highest."""
    state.fill(0)
    for axis in range(3):
        state[_PLACE, axis] = peaks.vectors[rows[0], axis]
    place_var, covariance, speed_var = peaks.variance[rows[0]], 0.0, c.start_speed**2
    frame, count, kept = peaks.frame[rows[0]], 1, known
    log_odds = paused = 0.0
    while 0 <= frame + step < len(peaks.starts) - 1 and paused <= peaks.pause:
        frame += step
        _advance(state)
        place_var += (2 * covariance + speed_var * FRAME_S) * FRAME_S
        covariance += speed_var * FRAME_S
        speed_var += c.process_noise * FRAME_S
        if count < known:
            peak = rows[count] if peaks.frame[rows[count]] == frame else -1
        else:
            peak, gain, cost = _best_peak(peaks, c, frame, state, place_var)
            log_odds += gain - cost * c.pause_cost / peaks.pause
            paused += cost
            if peak >= 0 and log_odds > 0:
                kept, log_odds, paused = count + 1, 0.0, 0.0
        if peak < 0:
            continue
        rows[count] = peak
        count += 1

        variance = peaks.variance[peak]
        surprise = (2 - 2 * inner(state, _PLACE, peaks.vectors, peak)) / (place_var + variance)
        total = place_var + variance * max((c.tail_degrees + surprise) / (c.tail_degrees + 2), 1.0)
        for axis in range(3):
            miss = peaks.vectors[peak, axis] - state[_PLACE, axis]
            state[_PLACE, axis] += place_var / total * miss
            state[_SPEED, axis] += covariance / total * miss
            state[_INNOVATION, axis] += c.innovation_memory * (
                miss / np.sqrt(total) - state[_INNOVATION, axis]
            )
        speed_var += (
            c.turning_gain
            * total
            * max(inner(state, _INNOVATION, state, _INNOVATION) - c.turning_threshold, 0.0)
        )
        speed_var -= covariance**2 / total
        covariance *= 1 - place_var / total
        place_var *= 1 - place_var / total
    return kept


@internal
def _advance(state: np.ndarray) -> None:
    """Move the state one frame on, along a great circle."""
    for axis in range(3):
        state[_PLACE, axis] += state[_SPEED, axis] * FRAME_S
    scale = 1 / np.sqrt(inner(state, _PLACE, state, _PLACE))
    outward = inner(state, _PLACE, state, _SPEED) * scale
    for axis in range(3):
        state[_PLACE, axis] *= scale
        state[_SPEED, axis] -= outward * state[_PLACE, axis]


@internal
def _best_peak(
    peaks: _Detections, c: np.record, frame: int, state: np.ndarray, place_var: float
) -> tuple[int, float, float]:
    """The likeliest free peak within eps or −1, its log odds, and what this frame costs."""
    best, gain, cost = -1, 0.0, 1.0
    for peak in range(peaks.starts[frame], peaks.starts[frame + 1]):
        apart, variance = 2 - 2 * inner(state, _PLACE, peaks.vectors, peak), peaks.variance[peak]
        if peaks.labels[peak] > 0 and apart < c.occlusion_angle**2 + 4 * variance:
            cost = c.occluded_pause_share
        elif peaks.labels[peak] == 0 and apart < peaks.eps**2:
            total = place_var + variance
            misfit = (c.tail_degrees + 2) / 2 * np.log1p(apart / total / c.tail_degrees)
            log_odds = np.log(peaks.odds[peak] / total) - misfit
            if log_odds > gain:
                best, gain = peak, log_odds
    return best, gain, cost

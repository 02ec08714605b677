"""Candidates: the directions, frame by frame, about which the detector is asked.

A room scatters a fixed source's clusters round its true direction, and most of them are too brief
to place it well. So clusters that agree within their errors are pooled into one place. Each place,
and each cluster that moves, is a candidate while it has a cluster and for a margin on either side.
"""

from dataclasses import dataclass

import numpy as np

from seldcore.localisation.compiled import compiled, inner
from seldcore.localisation.constants import TrackerConstants
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.tracking.phantoms import real_pairs
from seldcore.spatial.directions import normalised

MOST_AT_ONCE = 16
"""The most candidates in one frame, which bounds the detector's work."""
_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Candidates:
    """One row for each candidate in each of its frames, in order of frame."""

    frame: np.ndarray
    candidate: np.ndarray
    """The number of its place, from 0."""
    vectors: np.ndarray
    """(rows, 3) unit vectors."""
    peak: np.ndarray
    """The row in `Peaks` of its own cluster's peak in that frame, or −1."""
    cluster_evidence: np.ndarray
    """The direct-path evidence of the cluster that spans that frame, or 0."""
    place_evidence: np.ndarray
    """The same, summed over all of the place's clusters."""
    best_evidence: np.ndarray
    """The same, of the place's clearest cluster."""

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: slice | np.ndarray) -> "Candidates":
        return Candidates(*(column[rows] for column in vars(self).values()))

    def within(self, frames: range) -> slice:
        return slice(*np.searchsorted(self.frame, [frames.start, frames.stop]))


def find_candidates(
    peaks: Peaks,
    members: list[np.ndarray],
    paths: list[np.ndarray],
    covariances: np.ndarray,
    frames: range,
    c: TrackerConstants,
) -> Candidates:
    """The candidates within `frames`.

    Parameters
    ----------
    peaks
        All the peaks.
    members : list of arrays
        Each cluster's rows of `peaks`. There is at least one cluster.
    paths : list of (frames, 3) arrays
        Each cluster's smoothed path, from its first frame to its last.
    covariances : (frames, 4, 4) array
        The first-order covariance of each of `frames`.
    """
    clusters = _Clusters(peaks, members, paths, c)
    first = peaks.frame[[rows[0] for rows in members]] - frames.start
    tested = np.flatnonzero(~clusters.moving & (clusters.lengths >= c.phantom_least_frames))
    pooled = [covariances[first[i] : first[i] + clusters.lengths[i]].sum(axis=0) for i in tested]
    is_phantom, pairs = real_pairs(np.reshape(pooled, (-1, 4, 4)), clusters.centres[tested], c)
    if is_phantom.any():
        members, paths = list(members), list(paths)
        for i, pair in zip(tested[is_phantom], pairs[is_phantom], strict=True):
            paths[i], other = (np.tile(vector, (len(paths[i]), 1)) for vector in pair)
            members.append(members[i])
            paths.append(other)
        clusters = _Clusters(peaks, members, paths, c)
    return _candidates(clusters, frames, c)


class _Clusters:
    """What is known of each cluster. Their peaks are laid end to end, and so are their paths."""

    def __init__(
        self, peaks: Peaks, members: list[np.ndarray], paths: list[np.ndarray], c: TrackerConstants
    ) -> None:
        self.rows, self.counts = np.concatenate(members), np.array([len(rows) for rows in members])
        own, starts = peaks[self.rows], np.cumsum(self.counts) - self.counts
        self.peak_frames, self.first = own.frame, own.frame[starts]
        self.evidence = np.add.reduceat(own.odds * own.direct_share, starts).astype(float)
        error = np.add.reduceat(own.odds * own.error, starts) / np.add.reduceat(own.odds, starts)
        self.variance = error**2 * (1 + c.scatter_evidence / self.evidence)

        self.lengths = np.array([len(path) for path in paths])
        self.path, starts = (
            normalised(np.concatenate(paths)),
            np.cumsum(self.lengths) - self.lengths,
        )
        self.centres = normalised(np.add.reduceat(self.path, starts))
        strayed = np.linalg.norm(self.path - np.repeat(self.centres, self.lengths, axis=0), axis=1)
        self.moving = (
            np.maximum.reduceat(strayed, starts) > c.moving_angle + c.moving_errors * error
        )


def _candidates(clusters: _Clusters, frames: range, c: TrackerConstants) -> Candidates:
    centres, variance, evidence = clusters.centres, clusters.variance, clusters.evidence
    lengths, counts = clusters.lengths, clusters.counts
    place, places = _places(centres, variance, clusters.moving, c)
    pull = variance / (variance + c.place_drift**2)
    path = clusters.path + np.repeat(pull[:, None] * (places[place] - centres), lengths, axis=0)

    # Each place's frames are numbered apart from the others', so that all are handled at once.
    stride = len(frames) + 1
    first = clusters.first - frames.start
    clustered = runs(place * stride + first, lengths)
    totals = np.bincount(place, evidence)
    margin_s = c.least_margin_s + c.margin_s * totals / (totals + c.half_margin_evidence)
    margin = (margin_s / FRAME_S).astype(int)[place]
    low, high = np.maximum(first - margin, 0), np.minimum(first + lengths + margin, len(frames))
    wanted = totals[place] > c.least_place_evidence
    keys = np.unique(runs((place * stride + low)[wanted], (high - low)[wanted]))
    candidate, frame = np.divmod(keys, stride)

    # Where two clusters of a place overlap the clearer one counts, and between them the nearer.
    path_evidence = np.repeat(evidence, lengths)
    order = np.lexsort((-path_evidence, clustered))
    known, firsts = np.unique(clustered[order], return_index=True)
    sides = np.clip(np.searchsorted(known, keys) - [[1], [0]], 0, len(known) - 1)
    gaps = np.abs(known[sides] - keys) + stride * (known[sides] // stride != candidate)
    nearest = order[firsts[np.where(gaps[0] < gaps[1], *sides)]]

    peak, peak_keys = (
        np.full(len(keys), -1),
        np.repeat(place * stride, counts) + clusters.peak_frames,
    )
    has_row = np.repeat(wanted, counts)
    peak[np.searchsorted(keys, peak_keys[has_row] - frames.start)] = clusters.rows[has_row]
    best = np.zeros(len(totals))
    np.maximum.at(best, place, evidence)
    found = Candidates(
        frame=frame + frames.start,
        candidate=candidate.astype(np.int32),
        vectors=normalised(path[nearest]).astype(np.float32),
        peak=peak,
        cluster_evidence=(path_evidence[nearest] * (gaps.min(axis=0) == 0)).astype(np.float32),
        place_evidence=totals[candidate].astype(np.float32),
        best_evidence=best[candidate].astype(np.float32),
    )
    order = np.lexsort((-found.place_evidence, -found.cluster_evidence, frame))
    rank = np.arange(len(order)) - np.searchsorted(frame[order], frame[order])
    return found[order[rank < MOST_AT_ONCE]]


def runs(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges that start at `firsts`, laid end to end."""
    return np.arange(lengths.sum()) + np.repeat(firsts - np.cumsum(lengths) + lengths, lengths)


def _places(
    centres: np.ndarray,
    variance: np.ndarray,
    moving: np.ndarray,
    c: TrackerConstants,
) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's place, and each place's direction. A moving cluster is a place by itself.

    It is k-means with no set k. The clusters go in order of precision, and one that fits no place
    founds a new one. Then each place moves to its clusters' mean, and near places are joined.
    """
    fixed = np.flatnonzero(~moving)
    fixed = fixed[np.argsort(variance[fixed], kind="stable")]
    vectors, spread = centres[fixed], variance[fixed]
    weight = 1 / (spread + c.place_drift**2 / 10)
    places, place_variance, nearest = np.zeros((0, 3)), np.zeros(0), np.zeros(0, int)
    for _ in range(_ROUNDS):
        order = np.argsort(place_variance, kind="stable")
        points = np.concatenate([places[order], vectors])
        founder = _founders(
            points, np.concatenate([place_variance[order], spread]), c.place_errors**2
        )
        nearest = np.unique(founder[len(places) :], return_inverse=True)[1]
        sums = [np.bincount(nearest, weight * column) for column in vectors.T]
        places = normalised(np.transpose(sums))
        place_variance = np.bincount(nearest, weight * spread) / np.bincount(nearest, weight)
    place = np.empty(len(centres), int)
    place[fixed], place[moving] = nearest, len(places) + np.arange(moving.sum())
    return place, np.concatenate([places, centres[moving]])


@compiled
def _founders(vectors: np.ndarray, variance: np.ndarray, limit: float) -> np.ndarray:
    """For each point the likeliest earlier founder within the limit, or else the point itself."""
    founders, count = np.empty(len(vectors), np.int64), 0
    chosen = np.empty(len(vectors), np.int64)
    for point in range(len(vectors)):
        chosen[point], least = point, 1e9
        for other in founders[:count]:
            total = variance[point] + variance[other]
            surprise = (2 - 2 * inner(vectors, point, vectors, other)) / total
            if surprise < limit and surprise + np.log(total) < least:
                chosen[point], least = other, surprise + np.log(total)
        if chosen[point] == point:
            founders[count] = point
            count += 1
    return chosen

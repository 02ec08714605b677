"""Candidates: the directions, frame by frame, about which the detector is asked.

A room scatters a fixed source's clusters round its true direction, and most of them are too brief
to place it well. So clusters that agree within their errors are pooled into one place. Each place,
and each cluster that moves, is a candidate while it has a cluster and for a margin on either side.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seldcore.localisation.compiled import compiled, inner
from seldcore.localisation.constants import TrackerConstants
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.tracking.phantoms import real_pair
from seldcore.spatial.directions import normalised

MOST_AT_ONCE = 16
"""The most candidates in one frame, which bounds the detector's work."""
_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Candidates:
    """One row for each candidate in each of its frames, in order of frame."""

    frame: np.ndarray
    candidate: np.ndarray
    """Which candidate the row belongs to. Each place and each moving cluster has a number."""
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
    order: int,
    c: TrackerConstants,
) -> Candidates | None:
    """The candidates within `frames`, or None if no place has enough evidence.

    Parameters
    ----------
    peaks
        All the peaks.
    members : list of arrays
        Each cluster's rows of `peaks`. There is at least one cluster.
    paths : list of (frames, 3) arrays
        Each cluster's smoothed path of unit vectors, from its first frame to its last.
    covariances : (frames, 4, 4) array
        The first-order covariance of each of `frames`.
    order
        The Ambisonic order of the map.
    """
    clusters = [_Cluster.of(peaks, *each, c) for each in zip(members, paths, strict=True)]
    if order == 1:  # Above it, the map parts such sources by itself.
        clusters = _without_phantoms(clusters, covariances, frames.start, c)
    place, directions = _places(clusters, c)
    parts: list[Candidates] = []
    for number, rows in enumerate(rows_by_value(place)):
        own = [clusters[row] for row in rows]
        parts += _place_candidates(number, directions[number], own, peaks, frames, c)
    if not parts:
        return None
    found = Candidates(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))
    ranked = np.lexsort((-found.place_evidence, -found.cluster_evidence, found.frame))
    rank = np.arange(len(ranked)) - np.searchsorted(found.frame[ranked], found.frame[ranked])
    return found[ranked[rank < MOST_AT_ONCE]]


def rows_by_value(values: np.ndarray) -> list[np.ndarray]:
    """For each whole number from 0 to the highest, the rows that hold it, in order."""
    return np.split(np.argsort(values, kind="stable"), np.cumsum(np.bincount(values))[:-1])


class _Cluster(NamedTuple):
    rows: np.ndarray
    """Its rows of the peaks."""
    frames: range
    path: np.ndarray
    centre: np.ndarray
    evidence: float
    variance: float
    """Of its centre about its source's true direction, in radians squared."""
    moves: bool

    @classmethod
    def of(
        cls, peaks: Peaks, rows: np.ndarray, path: np.ndarray, c: TrackerConstants
    ) -> "_Cluster":
        odds, first = peaks.odds[rows], int(peaks.frame[rows[0]])
        evidence = float(odds @ peaks.direct_share[rows])
        error = float(odds @ peaks.error[rows] / odds.sum())
        centre = path.sum(axis=0)
        centre /= np.sqrt(centre @ centre)
        strays = np.sqrt(max(2 - 2 * (path @ centre).min(), 0))
        variance = error**2 * (1 + c.scatter_evidence / evidence)
        moves = strays > c.moving_angle + c.moving_errors * error
        return cls(rows, range(first, first + len(path)), path, centre, evidence, variance, moves)


def _without_phantoms(
    clusters: list[_Cluster], covariances: np.ndarray, first_frame: int, c: TrackerConstants
) -> list[_Cluster]:
    """The clusters, with each phantom replaced by the two sources on either side of it."""
    real, seconds = list(clusters), []
    for row, cluster in enumerate(clusters):
        if cluster.moves or len(cluster.frames) < c.phantom_least_frames:
            continue
        own = covariances[cluster.frames.start - first_frame : cluster.frames.stop - first_frame]
        if (pair := real_pair(own, cluster.centre, c)) is not None:
            real[row], second = (
                cluster._replace(centre=vector, path=np.broadcast_to(vector, cluster.path.shape))
                for vector in pair
            )
            seconds.append(second)
    return real + seconds


def _place_candidates(
    number: int,
    direction: np.ndarray,
    clusters: list[_Cluster],
    peaks: Peaks,
    frames: range,
    c: TrackerConstants,
) -> Iterator[Candidates]:
    """One place's rows: a run of frames for each group of clusters whose margins touch.

    A place with too little evidence has none.
    """
    total = sum(cluster.evidence for cluster in clusters)
    if total <= c.least_place_evidence:
        return
    best = max(cluster.evidence for cluster in clusters)
    margin = int(
        (c.least_margin_s + c.margin_s * total / (total + c.half_margin_evidence)) / FRAME_S
    )
    groups: list[list[_Cluster]] = []
    end = -np.inf
    for cluster in sorted(clusters, key=lambda cluster: cluster.frames.start):
        if cluster.frames.start > end + 2 * margin:
            groups.append([])
        groups[-1].append(cluster)
        end = max(end, cluster.frames.stop)

    for group in groups:
        first = max(group[0].frames.start - margin, frames.start)
        count = min(max(cluster.frames.stop for cluster in group) + margin, frames.stop) - first
        vectors, evidence = np.zeros((count, 3), np.float32), np.zeros(count, np.float32)
        peak = np.full(count, -1)
        # Where two clusters overlap, the clearer is written last.
        for cluster in sorted(group, key=lambda cluster: cluster.evidence):
            span = slice(cluster.frames.start - first, cluster.frames.stop - first)
            pull = cluster.variance / (cluster.variance + c.place_drift**2)
            vectors[span] = cluster.path + pull * (direction - cluster.centre)
            evidence[span] = cluster.evidence
            peak[peaks.frame[cluster.rows] - first] = cluster.rows
        # A frame with no cluster takes the direction of the nearest frame that has one.
        known, rows = np.flatnonzero(evidence), np.arange(count)
        nearest = known[np.searchsorted((known[1:] + known[:-1]) / 2, rows, "right")]
        yield Candidates(
            frame=first + rows,
            candidate=np.full(count, number, np.int32),
            vectors=normalised(vectors[nearest]).astype(np.float32),
            peak=peak,
            cluster_evidence=evidence,
            place_evidence=np.full(count, total, np.float32),
            best_evidence=np.full(count, best, np.float32),
        )


def _places(clusters: list[_Cluster], c: TrackerConstants) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's place, and each place's direction. A moving cluster is a place by itself.

    It is k-means with no set k. The clusters go in order of precision, and one that fits no place
    starts a new one. Then each place moves to its clusters' mean, and near places are joined.
    """
    centres = np.array([cluster.centre for cluster in clusters])
    variances = np.array([cluster.variance for cluster in clusters])
    moves = np.array([cluster.moves for cluster in clusters])
    fixed = np.flatnonzero(~moves)
    fixed = fixed[np.argsort(variances[fixed], kind="stable")]
    vectors, variance = centres[fixed], variances[fixed]
    weight = 1 / (variance + c.least_scatter**2)
    places, place_variance, nearest = np.zeros((0, 3)), np.zeros(0), np.zeros(0, int)
    for _ in range(_ROUNDS):
        order = np.argsort(place_variance, kind="stable")
        points = np.concatenate([places[order], vectors])
        leader = _leaders(points, np.r_[place_variance[order], variance], c.place_errors**2)
        nearest = np.unique(leader[len(places) :], return_inverse=True)[1]
        places = normalised(np.transpose([np.bincount(nearest, weight * x) for x in vectors.T]))
        place_variance = np.bincount(nearest, weight * variance) / np.bincount(nearest, weight)
    place = np.empty(len(clusters), int)
    place[fixed] = nearest
    place[moves] = len(places) + np.arange(moves.sum())
    return place, np.concatenate([places, centres[moves]])


@compiled
def _leaders(vectors: np.ndarray, variance: np.ndarray, limit: float) -> np.ndarray:
    """Leader clustering: each point's likeliest earlier leader within the limit, or else itself."""
    leaders, count = np.empty(len(vectors), np.int64), 0
    chosen = np.empty(len(vectors), np.int64)
    for point in range(len(vectors)):
        chosen[point], least = point, 1e9
        for other in leaders[:count]:
            total = variance[point] + variance[other]
            surprise = (2 - 2 * inner(vectors, point, vectors, other)) / total
            if surprise < limit and surprise + np.log(total) < least:
                chosen[point], least = other, surprise + np.log(total)
        if chosen[point] == point:
            leaders[count] = point
            count += 1
    return chosen

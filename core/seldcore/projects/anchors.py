"""Where and when a source sounded, by which an edit finds it again in another analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from seldcore.spatial.directions import angle_between_deg, normalised, to_angles, to_vectors
from seldcore.spatial.tracks import Span, Track

_SAME_DEG = 10.0
_SAME_EDGE_S = 0.5
_FRAMES_A_POINT = 32


@dataclass(frozen=True)
class Anchor:
    """A source's times as a `Track` has them, and a sample of its directions."""

    onset_s: float
    offset_s: float
    points: tuple[tuple[float, ...], ...]
    """Some frames of each event: time in seconds, azimuth and elevation in degrees."""
    pauses_s: tuple[Span, ...] = ()

    @classmethod
    def of(cls, track: Track) -> Self:
        points = []
        for event in track.events():
            count = len(event.time_s)
            rows = np.unique(np.linspace(0, count - 1, 3 + count // _FRAMES_A_POINT).astype(int))
            points.append(np.column_stack([event.time_s[rows], *to_angles(event.vectors[rows])]))
        rounded = tuple(map(tuple, np.concatenate(points).round(4).tolist()))
        return cls(track.onset_s, track.offset_s, rounded, track.pauses_s)

    @cached_property
    def spans_s(self) -> np.ndarray:
        """(events, 2) onsets and offsets."""
        return np.r_[self.onset_s, np.ravel(self.pauses_s), self.offset_s].reshape(-1, 2)

    @cached_property
    def active_s(self) -> float:
        return float(np.diff(self.spans_s).sum())

    def shared_s(self, spans_s: np.ndarray) -> np.ndarray:
        """For how long it sounds within each of (spans, 2) starts and ends."""
        so_far_s = np.r_[0, np.diff(self.spans_s).cumsum()].repeat(2)[1:-1]
        return np.diff(np.interp(spans_s, self.spans_s.ravel(), so_far_s)).ravel()

    def starts_near(self, other: "Anchor") -> bool:
        starts = (to_vectors(*anchor.points[0][1:]) for anchor in (self, other))
        return bool(angle_between_deg(*starts) < _SAME_DEG)

    def coincides(self, other: "Anchor") -> bool:
        """Whether the two sound together for at least half of the shorter one."""
        return bool(self.shared_s(other.spans_s).sum() >= min(self.active_s, other.active_s) / 2)


class Match(NamedTuple):
    """The events of an analysis that lie where and when an anchor sounded."""

    events: np.ndarray
    """Their rows in the `EventIndex`."""
    shared_s: np.ndarray
    """For how long each sounds together with the anchor."""
    covered_s: np.ndarray
    """The same, but all of an event that is just several of the anchor's, with pauses bridged."""


class EventIndex:
    """Every event of some tracks, laid out so that an anchor is compared with all at once."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.events = [event for track in tracks for event in track.events()]
        self.spans_s = np.array([(event.onset_s, event.offset_s) for event in self.events])
        self.lengths_s = np.diff(self.spans_s).ravel()
        # The events are laid end to end, so that one interpolation serves all of them.
        self._frames_s = np.array([event.time_s[[0, -1]] for event in self.events])
        self._shift_s = np.cumsum(np.diff(self._frames_s) + 1) - self._frames_s[:, 1]
        counts = [len(event.time_s) for event in self.events]
        self._laid_s = np.concatenate([e.time_s for e in self.events]) + self._shift_s.repeat(
            counts
        )
        self._axes = np.concatenate([event.vectors for event in self.events]).T.astype(float, "C")

    def match(self, anchor: Anchor, among: np.ndarray) -> Match:
        """The anchor's events, or the pieces or wholes that they have become. `among` is a mask."""
        shared_s = anchor.shared_s(self.spans_s)
        rows = np.flatnonzero(among & (shared_s > 0))
        spans_s, own_s, shared_s = self.spans_s[rows], self.lengths_s[rows], shared_s[rows]
        # Each of these events touches the anchor's events from `first` to before `stop`.
        onsets_s, offsets_s = anchor.spans_s.T
        first = np.searchsorted(offsets_s, spans_s[:, 0], "right")
        stop = np.searchsorted(onsets_s, spans_s[:, 1])
        around_s = np.column_stack([onsets_s[first], offsets_s[stop - 1]])
        touched_s = anchor.shared_s(around_s)
        bridged = (stop - first > 1) & (np.abs(around_s - spans_s) < _SAME_EDGE_S).all(axis=1)

        distance_deg = self._distances_deg(anchor, rows, np.maximum(spans_s, around_s)[:, 0])
        near = (distance_deg < _SAME_DEG) & (shared_s >= np.minimum(own_s, touched_s) / 2)
        costs = distance_deg + _SAME_DEG * (1 - shared_s / np.maximum(own_s, touched_s))
        kept = np.zeros(len(rows), bool)
        for row in np.flatnonzero(near)[np.argsort(costs[near], kind="stable")]:
            # An event that sounds together with a better match is another source's.
            ends_s = np.clip(spans_s[kept], *spans_s[row])
            kept[row] = (np.diff(ends_s).ravel() <= np.minimum(own_s[kept], own_s[row]) / 4).all()
        return Match(rows[kept], shared_s[kept], np.where(bridged, own_s, shared_s)[kept])

    def _distances_deg(self, anchor: Anchor, rows: np.ndarray, met_s: np.ndarray) -> np.ndarray:
        """Each event's mean angle from the anchor's points within it, or with none, at `met_s`."""
        points_s, *angles_deg = np.transpose(anchor.points)
        first, stop = np.searchsorted(points_s, self.spans_s[rows].T)
        counts = np.maximum(stop - first, 1)
        which = np.repeat(np.arange(len(rows)), counts)
        point = np.arange(len(which)) - (counts.cumsum() - counts - first)[which]
        time_s = np.where((stop > first)[which], points_s.take(point, mode="clip"), met_s[which])
        laid_s = np.clip(time_s, *self._frames_s[rows[which]].T) + self._shift_s[rows[which]]
        now = np.column_stack([np.interp(laid_s, self._laid_s, axis) for axis in self._axes])
        then = Track(0, anchor.onset_s, anchor.offset_s, points_s, to_vectors(*angles_deg))
        apart_deg = angle_between_deg(then.at(time_s), normalised(now))
        return np.bincount(which, apart_deg, len(rows)) / counts

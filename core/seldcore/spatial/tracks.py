"""Where each source is, frame by frame."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from typing import Self

import numpy as np

from seldcore.spatial.directions import angle_between_deg, normalised, to_angles

Span = tuple[float, float]
"""A start and an end in seconds."""
MAX_MERGE_DEG = 30.0
"""Sounds that are heard at once and lie farther apart than this cannot be one source."""


@dataclass(frozen=True, eq=False)
class Track:
    """One source: where it is in each frame in which it sounds.

    Attributes
    ----------
    source : int
        Its number, from 1.
    onset_s, offset_s : float
        The start of its first event and the end of its last, in seconds.
    time_s : (frames,) array
        The centre of each frame in which it sounds, in seconds.
    vectors : (frames, 3) array
        Its direction in those frames. `azimuth_deg` and `elevation_deg` are the same in degrees.
    level_db : float
        Its mean power while it sounds, in dB re a full-scale square wave.
    name : str
        The user's own text for it.
    pauses_s : tuple of (float, float)
        The start and end of each silence between two of its events, in order.

    Examples
    --------
    >>> time_s, left = np.array([0.5, 1.5, 4.5]), np.tile([0.0, 1.0, 0.0], (3, 1))
    >>> track = Track(1, 0.0, 5.0, time_s, left, pauses_s=((2.0, 4.0),))
    >>> track.active_s, len(track.events()), track.azimuth_deg.tolist()
    (3.0, 2, [90.0, 90.0, 90.0])
    """

    source: int
    onset_s: float
    offset_s: float
    time_s: np.ndarray
    vectors: np.ndarray
    level_db: float = float("nan")
    name: str = ""
    pauses_s: tuple[tuple[float, float], ...] = ()

    @classmethod
    def of_frames(
        cls,
        source: int,
        time_s: np.ndarray,
        vectors: np.ndarray,
        frame_s: float,
        level_db: float = float("nan"),
    ) -> Self:
        """A track that lasts from the start of its first frame to the end of its last."""
        onset_s, offset_s = float(time_s[0] - frame_s / 2), float(time_s[-1] + frame_s / 2)
        return cls(source, onset_s, offset_s, time_s, vectors, level_db)

    @classmethod
    def of_frame_numbers(
        cls, source: int, frames: np.ndarray, vectors: np.ndarray, frame_s: float, level_db: float
    ) -> Self:
        """A track that sounds in those frames, and pauses wherever one is left out."""
        gaps = np.flatnonzero(np.diff(frames) > 1)
        pauses_s = np.column_stack([frames[gaps] + 1, frames[gaps + 1]]) * frame_s
        track = cls.of_frames(source, (frames + 0.5) * frame_s, vectors, frame_s, float(level_db))
        return replace(track, pauses_s=tuple(map(tuple, pauses_s.tolist())))

    @property
    def azimuth_deg(self) -> np.ndarray:
        return to_angles(self.vectors)[0]

    @property
    def elevation_deg(self) -> np.ndarray:
        return to_angles(self.vectors)[1]

    @property
    def active_s(self) -> float:
        """For how many seconds it sounds."""
        return (
            self.offset_s - self.onset_s - sum(end_s - start_s for start_s, end_s in self.pauses_s)
        )

    @property
    def mean_vector(self) -> np.ndarray:
        return normalised(self.vectors.sum(axis=0))

    @property
    def mean_angles_deg(self) -> tuple[float, float]:
        """The mean vector's own elevation would put a source that circles at the pole."""
        return float(to_angles(self.mean_vector)[0]), float(self.elevation_deg.mean())

    @property
    def spread_deg(self) -> float:
        """How far it strays from its mean direction."""
        return float(angle_between_deg(self.vectors, self.mean_vector).max())

    def at(self, time_s: np.ndarray | float) -> np.ndarray:
        """Its direction at any times, interpolated between frames and held beyond the ends."""
        columns = [np.interp(time_s, self.time_s, column) for column in self.vectors.T]
        return normalised(np.stack(columns, axis=-1))

    def events(self) -> list[Self]:
        """Its events: a track for each unbroken stretch of sound."""
        if not self.pauses_s:
            return [self]
        edges_s = [self.onset_s, *chain(*self.pauses_s), self.offset_s]
        cuts = np.searchsorted(self.time_s, np.mean(self.pauses_s, axis=1))
        frames = np.split(self.time_s, cuts), np.split(self.vectors, cuts)
        return [
            replace(self, onset_s=on, offset_s=off, time_s=time_s, vectors=vectors, pauses_s=())
            for on, off, time_s, vectors in zip(edges_s[::2], edges_s[1::2], *frames, strict=True)
        ]

    def sounds_at(self, time_s: float) -> bool:
        paused = any(start_s < time_s < end_s for start_s, end_s in self.pauses_s)
        return self.onset_s <= time_s <= self.offset_s and not paused


def joined(tracks: Sequence[Track]) -> Track:
    """Several tracks as one source, with the first one's number and the first name among them.

    Frames that they share get their mean direction, or the first one's if they lie more than
    `MAX_MERGE_DEG` apart. The pauses between them stay empty.
    """
    if len(tracks) == 1:
        return tracks[0]
    every_s, vectors, first, frame = pooled_frames(tracks)
    near = angle_between_deg(vectors, vectors[first[frame]]) <= MAX_MERGE_DEG
    sums = np.zeros((len(first), 3))
    np.add.at(sums, frame[near], vectors[near])
    energy = sum(len(track.time_s) * 10 ** (track.level_db / 10) for track in tracks)
    spans_s = sorted((event.onset_s, event.offset_s) for each in tracks for event in each.events())
    ends_s = list(accumulate((offset_s for _, offset_s in spans_s), max))
    gaps_s = zip(ends_s, (onset_s for onset_s, _ in spans_s[1:]), strict=False)
    return Track(
        source=tracks[0].source,
        onset_s=spans_s[0][0],
        offset_s=ends_s[-1],
        time_s=every_s[first],
        vectors=normalised(sums),
        level_db=float(10 * np.log10(energy / len(first))),
        name=next((track.name for track in tracks if track.name), ""),
        pauses_s=tuple((start_s, end_s) for start_s, end_s in gaps_s if end_s - start_s > 1e-6),
    )


def pooled_frames(tracks: Sequence[Track]) -> tuple[np.ndarray, ...]:
    """Every row's time and direction, each distinct frame's first row, and each row's frame."""
    time_s = np.concatenate([track.time_s for track in tracks])
    _, first, frame = np.unique(time_s.round(6), return_index=True, return_inverse=True)
    return time_s, np.concatenate([track.vectors for track in tracks]), first, frame


def events_by_onset(tracks: Iterable[Track]) -> list[Track]:
    """The events of all the tracks. An event's number in a file is its place here, from 1."""
    events = (event for track in tracks for event in track.events())
    return sorted(events, key=lambda event: event.onset_s)


def joined_by_source(tracks: Iterable[Track]) -> list[Track]:
    """One track for each `source` number among them, in order of first appearance."""
    sources = defaultdict(list)
    for track in tracks:
        sources[track.source].append(track)
    return [joined(events) for events in sources.values()]

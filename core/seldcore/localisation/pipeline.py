"""The four stages in a row, each cached so that a slider redoes only what it affects."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import inf
from typing import Any

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.errors import InputError
from seldcore.localisation import paper
from seldcore.localisation.diagnosis import diagnose
from seldcore.localisation.frames import FRAME_S, Signal, frame_centres_s, frames_of_span
from seldcore.localisation.levels import levels_db
from seldcore.localisation.maps import MAPS, Maps
from seldcore.localisation.peaks import Peaks, pick_peaks
from seldcore.localisation.settings import LocateSettings
from seldcore.localisation.tracking import kalman, smoothing
from seldcore.progress import Progress, reporting, unreported
from seldcore.spatial.directions import normalised
from seldcore.spatial.tracks import Span, Track

_BLOCK = 256
"""Frames mapped at a time, about 4 s. Memory depends on this, not on the recording's length."""
_MAPS_KEPT = 4


@dataclass(frozen=True)
class Tracker:
    """The stages after the peaks. A tracker works with any map."""

    interpolate: bool
    """Whether it wants peaks between the grid's points."""
    reach: Callable[[Peaks, LocateSettings], tuple[np.ndarray, float]]
    """What eps means: a neighbourhood's half-axes along x, y and z, and in seconds."""
    cluster: Callable[[Peaks, LocateSettings, Progress], np.ndarray]
    """Gives each peak a cluster's number, or 0 for an outlier."""
    smooth: Callable[[Peaks, list[np.ndarray], LocateSettings, Progress], list[np.ndarray]]
    """From each cluster's rows of the peaks, a vector for each frame from its first one on."""


TRACKERS = {
    "kalman": Tracker(True, kalman.reach, kalman.cluster, smoothing.smooth),
    "dbscan": Tracker(False, paper.reach, paper.cluster, paper.smooth),
}


@dataclass(eq=False)
class Result:
    """What each stage of the analysis found.

    Attributes
    ----------
    recording, settings, span
        What was analysed and how. The span is a start and an end in seconds.
    maps : Maps
        Indexes like a (frames, 600) array, and is computed as it is read.
    peaks : Peaks
    labels : (peaks,) array of int
        Each peak's source, numbered from 1 in order of onset. 0 marks an outlier.
    tracks : list of Track
        One for each source.
    notes : list of str
        Sentences on why nothing or little was found, where the recording shows it.

    Examples
    --------
    >>> import seldcore
    >>> from seldcore.simulation.demo import demo_scene
    >>> result = seldcore.locate(demo_scene()[0], end=3)
    >>> len(result.tracks), len(result.labels) == len(result.peaks)
    (2, True)
    """

    recording: Recording
    settings: LocateSettings
    span: Span
    peaks: Peaks = field(repr=False)
    labels: np.ndarray = field(repr=False)
    _covariances: Callable[[Progress], np.ndarray] = field(repr=False)
    _tracks: list[Track] | None = field(default=None, repr=False)

    @cached_property
    def maps(self) -> Maps:
        return Maps(self.recording, self.settings, self.span)

    @property
    def reach(self) -> tuple[np.ndarray, float]:
        """The half-axes of a peak's neighbourhood, along x, y and z and in seconds."""
        return TRACKERS[self.settings.tracker].reach(self.peaks, self.settings)

    @property
    def tracks(self) -> list[Track]:
        return self.smooth()

    @cached_property
    def notes(self) -> list[str]:
        """Sentences on why nothing or little was found, where the recording shows it."""
        return diagnose(
            Signal.of(self.recording, self.settings), self.span, self.tracks, self._too_brief
        )

    def _too_brief(self) -> str:
        """A sentence on the clear peaks that only MinPts keeps from being sources, if any."""
        settings = self.settings
        if settings.min_pts == 1:
            return ""
        labels = _labels(self.peaks, settings.changed({"min_pts": 1}), unreported)
        known = np.isin(labels, labels[self.labels > 0])
        if not ((labels > 0) & ~known & (self.peaks.odds * self.peaks.direct_share > 1.5)).any():
            return ""
        return (
            f"Some sounds are too brief for a MinPts of {settings.min_pts}; lower it to keep them."
        )

    def smooth(self, progress: Progress = unreported) -> list[Track]:
        """The last stage, which runs when the tracks are first asked for."""
        if self._tracks is None:
            rows = np.argsort(self.labels, kind="stable")
            members = np.split(rows, np.cumsum(np.bincount(self.labels))[:-1])[1:]
            self._tracks = self._trajectories(members, progress) if members else []
        return self._tracks

    def _trajectories(self, members: list[np.ndarray], progress: Progress) -> list[Track]:
        span = frames_of_span(self.recording, self.span)
        paths = TRACKERS[self.settings.tracker].smooth(self.peaks, members, self.settings, progress)
        firsts = [self.peaks.frame[rows[0]] for rows in members]
        paths = [
            normalised(path[: span.stop - first]) for first, path in zip(firsts, paths, strict=True)
        ]
        frames = [first + np.arange(len(path)) for first, path in zip(firsts, paths, strict=True)]
        levels = levels_db(
            self._covariances(progress), [each - span.start for each in frames], paths
        )
        return [
            Track.of_frames(row + 1, frame_centres_s(frames[row]), path, FRAME_S, levels[row])
            for row, path in enumerate(paths)
        ]


class Pipeline:
    """Analyses one recording, again and again."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._maxima: dict[tuple, dict[int, tuple[range, Peaks]]] = {}
        self._latest: dict[str, tuple[tuple, Any]] = {}
        self._lock = threading.RLock()

    def run(
        self, settings: LocateSettings, span: Span | None = None, progress: Progress = unreported
    ) -> Result:
        """Analyse the recording, or its stretch from `span[0]` to `span[1]` seconds."""
        signal, tracker = Signal.of(self.recording, settings), TRACKERS[settings.tracker]
        span = span or (0.0, self.recording.duration_s)
        frames = frames_of_span(self.recording, span)
        map_key = (settings.map, signal, tracker.interpolate)
        peaks_key = (map_key, frames, settings.rel_pk, settings.min_sep)
        with self._lock:
            maxima = self._cached(
                "maxima", (map_key, frames), lambda: self._map(map_key, frames, progress)
            )
        peaks = self._cached(
            "peaks", peaks_key, lambda: pick_peaks(maxima, settings.rel_pk, settings.min_sep)
        )

        def clustered() -> Result:
            # The maps were nearly all of the work. From here on, progress is a chance to cancel.
            labels = _labels(peaks, settings, lambda _: progress(1.0))
            covariances = partial(self._covariances, replace(signal, order=1), frames)
            return Result(self.recording, settings, span, peaks, labels, covariances)

        return self._cached("clusters", (peaks_key, settings), clustered)

    def is_mapped(self, settings: LocateSettings, span: Span) -> bool:
        """Whether the maps of that stretch are cached, so that `run` will be quick."""
        signal, tracker = Signal.of(self.recording, settings), TRACKERS[settings.tracker]
        blocks = self._maxima.get((settings.map, signal, tracker.interpolate), {})
        frames = frames_of_span(self.recording, span)
        done = (
            len(range(max(run.start, frames.start), min(run.stop, frames.stop)))
            for run, _ in list(blocks.values())
        )
        return sum(done) == len(frames)

    def forget_before(self, time_s: float) -> None:
        """Free what is cached of earlier sound, as a live input must."""
        with self._lock:
            for blocks in self._maxima.values():
                for start in [start for start in blocks if (start + _BLOCK) * FRAME_S <= time_s]:
                    del blocks[start]

    def _covariances(self, signal: Signal, frames: range, progress: Progress) -> np.ndarray:
        def measure() -> np.ndarray:
            starts = reporting(range(0, len(frames), _BLOCK), progress)
            return np.concatenate([signal.covariances(frames[i : i + _BLOCK]) for i in starts])

        return self._cached("covariances", (signal, frames), measure)

    def _cached(self, stage: str, key: tuple, compute: Callable[[], Any]) -> Any:
        latest = self._latest.get(stage)
        if latest is None or latest[0] != key:
            latest = self._latest[stage] = key, compute()
        return latest[1]

    def _map(self, key: tuple, frames: range, progress: Progress) -> Peaks:
        """The maxima of `frames`. Each block keeps one run of frames, which grows as needed."""
        name, signal, interpolate = key
        blocks = self._maxima[key] = self._maxima.pop(key, {})
        while len(self._maxima) > _MAPS_KEPT:
            del self._maxima[next(iter(self._maxima))]
        starts = range(frames.start // _BLOCK * _BLOCK, frames.stop, _BLOCK) if frames else range(0)
        for start in reporting(starts, progress):
            first, last = max(start, frames.start), min(start + _BLOCK, frames.stop)
            done, found = blocks.get(start, (range(first, first), Peaks.joined([])))
            before, after = (
                [MAPS[name](signal, run).maxima(interpolate)] if run else []
                for run in (range(first, done.start), range(done.stop, last))
            )
            if before or after:
                done = range(min(first, done.start), max(last, done.stop))
                blocks[start] = done, Peaks.joined([*before, found, *after])
        return Peaks.joined([blocks[start][1] for start in starts]).within(frames)


def _labels(peaks: Peaks, settings: LocateSettings, progress: Progress) -> np.ndarray:
    """The clusters, renumbered in order of onset."""
    if not len(peaks):
        return np.zeros(0, np.int64)
    labels = TRACKERS[settings.tracker].cluster(peaks, settings, progress)
    found, first = np.unique(labels, return_index=True)
    in_order = found[np.argsort(first)]
    numbers = np.zeros(found[-1] + 1, np.int64)
    numbers[in_order[in_order > 0]] = np.arange(1, np.count_nonzero(found) + 1)
    return numbers[labels]


def checked_span(recording: Recording, start_s: float | None, end_s: float | None) -> Span:
    """The stretch that a user asked for. An end past the recording's is the recording's."""
    start_s, end_s = start_s or 0.0, inf if end_s is None else end_s
    if not 0 <= start_s < end_s or start_s > recording.duration_s:
        raise InputError(
            f"{recording.name} has no stretch from {start_s:g} s to "
            f"{'its end' if end_s == inf else f'{end_s:g} s'}; give a start from 0 to "
            f"{recording.duration_s:g} s and a later end."
        )
    return start_s, min(end_s, recording.duration_s)

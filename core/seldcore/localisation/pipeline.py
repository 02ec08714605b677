"""The four stages in a row, each cached so that a slider redoes only what it affects."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.localisation import following, paper, smoothing
from seldcore.localisation.diagnosis import diagnose
from seldcore.localisation.frames import FRAME_S, Signal, frame_centres_s, frames_of_span
from seldcore.localisation.maps import MAPS, Maps
from seldcore.localisation.peaks import Peaks, pick_peaks
from seldcore.localisation.settings import LocateSettings, preset_settings
from seldcore.progress import Progress, reporting, unreported
from seldcore.spatial.directions import normalised
from seldcore.spatial.rotation import Orientation
from seldcore.spatial.tracks import Span, Track

_BLOCK = 256
"""Frames mapped at a time, about 4 s. Memory depends on this, not on the recording's length."""
_MAPS_KEPT = 4


@dataclass(frozen=True)
class Method:
    """What a preset does after the map."""

    between_points: bool
    """Whether peaks are refined between the grid's points."""
    reach: Callable[[Peaks, LocateSettings], tuple[np.ndarray, float]]
    """What eps means: a neighbourhood's half-axes along x, y and z, and in seconds."""
    cluster: Callable[[Peaks, LocateSettings, Progress], np.ndarray]
    """Gives each peak a cluster's number, or 0 for an outlier."""
    smooth: Callable[[Peaks, list[np.ndarray], Progress], list[np.ndarray]]
    """From each cluster's rows of the peaks, a vector for each frame from its first one on."""


METHODS = {
    "default": Method(True, following.reach, following.cluster, smoothing.smooth),
    "paper": Method(False, paper.reach, paper.cluster, paper.smooth),
}


@dataclass(eq=False)
class Result:
    recording: Recording
    settings: LocateSettings
    span: Span
    peaks: Peaks = field(repr=False)
    labels: np.ndarray = field(repr=False)
    """Each peak's source, numbered from 1 in order of onset. 0 marks an outlier."""
    _tracks: list[Track] | None = field(default=None, repr=False)

    @cached_property
    def maps(self) -> Maps:
        return Maps(self.recording, self.settings, self.span)

    @property
    def reach(self) -> tuple[np.ndarray, float]:
        """The half-axes of a peak's neighbourhood, along x, y and z and in seconds."""
        return METHODS[self.settings.preset].reach(self.peaks, self.settings)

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
        if not ((labels > 0) & ~known & (self.peaks.lead > 1.5)).any():
            return ""
        return (
            f"Some sounds are too brief for a MinPts of {settings.min_pts}; lower it to keep them."
        )

    def smooth(self, progress: Progress = unreported) -> list[Track]:
        """The last stage, which runs when the tracks are first asked for."""
        if self._tracks is None:
            rows = np.argsort(self.labels, kind="stable")
            members = np.split(rows, np.cumsum(np.bincount(self.labels))[:-1])[1:]
            smooth = METHODS[self.settings.preset].smooth
            paths = smooth(self.peaks, members, progress) if members else []
            self._tracks = [
                self._track(source, *pair)
                for source, pair in enumerate(zip(members, paths, strict=True), start=1)
            ]
        return self._tracks

    def _track(self, source: int, rows: np.ndarray, path: np.ndarray) -> Track:
        first = self.peaks.frame[rows[0]]
        stop = min(first + len(path), frames_of_span(self.recording, self.span).stop)
        level_db = 10 * np.log10(self.peaks.power[rows].mean())
        time_s = frame_centres_s(np.arange(first, stop))
        return Track.of_frames(source, time_s, normalised(path[: len(time_s)]), FRAME_S, level_db)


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
        signal, method = Signal.of(self.recording, settings), METHODS[settings.preset]
        span = span or (0.0, self.recording.duration_s)
        frames = frames_of_span(self.recording, span)
        map_key = (settings.map, signal, method.between_points)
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
            return Result(self.recording, settings, span, peaks, labels)

        return self._cached("clusters", (peaks_key, settings), clustered)

    def is_mapped(self, settings: LocateSettings, span: Span) -> bool:
        """Whether the maps of that stretch are cached, so that `run` will be quick."""
        signal, method = Signal.of(self.recording, settings), METHODS[settings.preset]
        blocks = self._maxima.get((settings.map, signal, method.between_points), {})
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

    def _cached(self, stage: str, key: tuple, compute: Callable[[], Any]) -> Any:
        latest = self._latest.get(stage)
        if latest is None or latest[0] != key:
            latest = self._latest[stage] = key, compute()
        return latest[1]

    def _map(self, key: tuple, frames: range, progress: Progress) -> Peaks:
        """The maxima of `frames`. Each block keeps one run of frames, which grows as needed."""
        name, signal, between_points = key
        blocks = self._maxima[key] = self._maxima.pop(key, {})
        while len(self._maxima) > _MAPS_KEPT:
            del self._maxima[next(iter(self._maxima))]
        starts = range(frames.start // _BLOCK * _BLOCK, frames.stop, _BLOCK) if frames else range(0)
        for start in reporting(starts, progress):
            first, last = max(start, frames.start), min(start + _BLOCK, frames.stop)
            done, found = blocks.get(start, (range(first, first), Peaks.joined([])))
            before, after = (
                [MAPS[name](signal, run).maxima(between_points)] if run else []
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
    labels = METHODS[settings.preset].cluster(peaks, settings, progress)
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


def locate(
    recording: PathLike | Sequence[PathLike] | Recording,
    preset: str | LocateSettings = "default",
    *,
    convention: PathLike | None = None,
    orientation: Orientation | None = None,
    start: float | None = None,
    end: float | None = None,
    progress: Progress = unreported,
    **changes: Any,
) -> Result:
    """Find the sources in a file, its parts or a `Recording`, between `start` and `end` seconds.

    `preset` is a preset's name or whole settings, and `changes` are settings to change in it.
    """
    settings = preset if isinstance(preset, LocateSettings) else preset_settings(preset)
    settings = settings.changed(changes)
    if isinstance(recording, np.ndarray):
        raise InputError("Samples need their rate; give seldcore.Recording(samples, sample_rate).")
    if not isinstance(recording, Recording):
        recording = open_recording(recording, convention, orientation)
    elif convention or orientation:
        raise InputError("A Recording has its own convention and orientation; give them there.")
    result = Pipeline(recording).run(settings, checked_span(recording, start, end), progress)
    result.smooth()
    return result

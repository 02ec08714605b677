"""The stages in a row, each cached so that a slider redoes only what it affects."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf
from typing import Any, NamedTuple

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.errors import InputError
from seldcore.localisation.detection.detector import Detector
from seldcore.localisation.diagnosis import diagnose
from seldcore.localisation.frames import FRAME_S, Signal, frames_of_span
from seldcore.localisation.levels import levels_db
from seldcore.localisation.maps import MAPS, Maps
from seldcore.localisation.peaks import Peaks, pick_peaks
from seldcore.localisation.settings import LocateSettings
from seldcore.localisation.trackers import TRACKERS, Clustered
from seldcore.progress import Progress, unreported
from seldcore.spatial.tracks import Span, Track
from seldcore.threads import map_threads

_BLOCK = 256
"""Frames mapped at a time, about 4 s. Memory depends on this, not on the recording's length."""
_MAPS_KEPT = 4
_CLEAR_EVIDENCE = 1.5
"""A note speaks of a peak that MinPts dropped only if it has this much direct-path evidence."""


@dataclass(eq=False)
class Result:
    """What each stage of the analysis found. The last stage runs when it is first asked for.

    Attributes
    ----------
    recording, settings, span
        What was analysed and how. The span is a start and an end in seconds.
    maps : Maps
        Indexes like a (frames, 600) array, and is computed as it is read.
    peaks : Peaks
    clusters : (peaks,) array of int
        Each peak's cluster, numbered from 1 in order of onset. 0 marks an outlier.
    tracks : list of Track
        One for each source, in order of onset. `events()` gives a source's events.
    labels : (peaks,) array of int
        Each peak's source, or 0 if it belongs to none.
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
    clustered: Clustered = field(repr=False)
    """What the last stage starts from."""
    _sources: tuple[list[Track], np.ndarray] | None = field(default=None, repr=False)

    @cached_property
    def maps(self) -> Maps:
        return Maps(self.recording, self.settings, self.span)

    @property
    def peaks(self) -> Peaks:
        return self.clustered.peaks

    @property
    def clusters(self) -> np.ndarray:
        return self.clustered.clusters

    @property
    def reach(self) -> tuple[np.ndarray, float]:
        """The half-axes of a peak's neighbourhood, along x, y and z and in seconds."""
        return TRACKERS[self.settings.tracker].reach(self.peaks, self.settings)

    @property
    def tracks(self) -> list[Track]:
        return self.find_sources()[0]

    @property
    def labels(self) -> np.ndarray:
        return self.find_sources()[1]

    @cached_property
    def notes(self) -> list[str]:
        return diagnose(self.clustered.signal, self.span, self.tracks, self._too_brief)

    def find_sources(self, progress: Progress = unreported) -> tuple[list[Track], np.ndarray]:
        """The `tracks` and the `labels`, with `progress` told of the work if it is still to do."""
        if self._sources is None:
            self._sources = _sources(self.clustered, progress)
        return self._sources

    def _too_brief(self) -> str:
        """A sentence on the clear peaks that only MinPts keeps from being clusters, if any."""
        settings, peaks = self.settings, self.peaks
        if settings.min_pts == 1:
            return ""
        clusters = _clusters(peaks, settings.changed({"min_pts": 1}), unreported)
        lost = (clusters > 0) & ~np.isin(clusters, clusters[self.labels > 0])
        if not (lost & (peaks.odds * peaks.direct_share > _CLEAR_EVIDENCE)).any():
            return ""
        return (
            f"Some sounds are too brief for a MinPts of {settings.min_pts}; lower it to keep them."
        )


class _Mapped(NamedTuple):
    """All that is kept of some frames' audio and maps."""

    frames: range
    maxima: Peaks
    covariances: np.ndarray
    """(frames, 4, 4), at first order."""

    @classmethod
    def joined(cls, parts: list["_Mapped"], frames: range) -> "_Mapped":
        """The part within `frames` of some runs that follow one another."""
        skipped = frames.start - parts[0].frames.start if parts else 0
        covariances = np.concatenate([np.zeros((0, 4, 4), "f4"), *(p.covariances for p in parts)])
        maxima = Peaks.joined([part.maxima for part in parts]).within(frames)
        return cls(frames, maxima, covariances[skipped : skipped + len(frames)])


class Pipeline:
    """Analyses one recording again and again, and redoes only what a change affects.

    Parameters
    ----------
    recording : Recording
    live : bool
        Whether the recording grows, and each run is for its newest part. Sound that is more than
        two seconds old is then not judged again unless the settings change.

    Examples
    --------
    >>> from seldcore.simulation.demo import demo_scene
    >>> pipeline = Pipeline(demo_scene()[0])
    >>> [len(pipeline.run(LocateSettings(min_sep=sep), (0, 1)).tracks) for sep in (6, 90)]
    [2, 2]
    """

    def __init__(self, recording: Recording, live: bool = False) -> None:
        self.recording = recording
        self._detector = Detector(live)
        self._blocks: dict[tuple, dict[int, _Mapped]] = {}
        self._latest: dict[str, tuple[tuple, Any]] = {}
        self._lock = threading.RLock()

    def run(
        self, settings: LocateSettings, span: Span | None = None, progress: Progress = unreported
    ) -> Result:
        """Analyse the recording as far as its clusters.

        Parameters
        ----------
        settings : LocateSettings
        span : (float, float), optional
            The start and end in seconds. By default, the whole recording.
        progress : callable, optional
            Is called with the share of the work that is done.
        """
        span = span or (0.0, self.recording.duration_s)
        frames, map_key = frames_of_span(self.recording, span), self._map_key(settings)
        peaks_key = (map_key, frames, settings.rel_pk, settings.min_sep)
        with self._lock:
            mapped = self._cached(
                "maps", (map_key, frames), lambda: self._map(map_key, frames, progress)
            )
        peaks = self._cached(
            "peaks", peaks_key, lambda: pick_peaks(mapped.maxima, settings.rel_pk, settings.min_sep)
        )

        def clustered() -> Result:
            # The maps were nearly all of the work. From here on, progress is a chance to cancel.
            clusters = _clusters(peaks, settings, lambda _: progress(1.0))
            found = Clustered(
                map_key[1], settings, frames, mapped.covariances, peaks, clusters, self._detector
            )
            return Result(self.recording, settings, span, found)

        return self._cached("clusters", (peaks_key, settings, span), clustered)

    def is_mapped(self, settings: LocateSettings, span: Span) -> bool:
        """Whether the maps of that stretch are cached, so that `run` will be quick."""
        frames = frames_of_span(self.recording, span)
        return not _unmapped(self._blocks.get(self._map_key(settings), {}), frames)

    def forget_before(self, time_s: float) -> None:
        """Free what is cached of earlier sound, as a live input must."""
        with self._lock:
            for blocks in self._blocks.values():
                for start in [start for start in blocks if (start + _BLOCK) * FRAME_S <= time_s]:
                    del blocks[start]

    def release(self) -> None:
        """Close the recording's files and free the detector's cache. The maps are kept."""
        self.recording.close()
        self._detector.release()

    def _map_key(self, settings: LocateSettings) -> tuple[str, Signal, bool]:
        signal = Signal.of(self.recording, settings)
        return settings.map, signal, TRACKERS[settings.tracker].interpolate

    def _cached(self, stage: str, key: tuple, compute: Callable[[], Any]) -> Any:
        latest = self._latest.get(stage)
        if latest is None or latest[0] != key:
            latest = self._latest[stage] = key, compute()
        return latest[1]

    def _map(self, key: tuple, frames: range, progress: Progress) -> _Mapped:
        """Each block keeps one run of frames, which grows as it is needed."""
        blocks = self._blocks[key] = self._blocks.pop(key, {})
        while len(self._blocks) > _MAPS_KEPT:
            del self._blocks[next(iter(self._blocks))]
        for new in map_threads(partial(_map_run, *key), _unmapped(blocks, frames), progress):
            start = new.frames.start // _BLOCK * _BLOCK
            parts = sorted(filter(None, [new, blocks.get(start)]), key=lambda p: p.frames.start)
            whole = range(parts[0].frames.start, parts[-1].frames.stop)
            blocks[start] = _Mapped.joined(parts, whole)
        return _Mapped.joined([blocks[start] for start in _block_starts(frames)], frames)


def _block_starts(frames: range) -> range:
    return range(frames.start // _BLOCK * _BLOCK, frames.stop, _BLOCK) if frames else range(0)


def _unmapped(blocks: dict[int, _Mapped], frames: range) -> list[range]:
    """The runs that the blocks must grow by to hold `frames`."""
    runs = []
    for start in _block_starts(frames):
        first, stop = max(start, frames.start), min(start + _BLOCK, frames.stop)
        done = block.frames if (block := blocks.get(start)) else range(first, first)
        runs += [range(first, done.start), range(done.stop, stop)]
    return [run for run in runs if run]


def _map_run(name: str, signal: Signal, interpolate: bool, frames: range) -> _Mapped:
    signal = signal.keeping()
    maxima = MAPS[name](signal, frames).maxima(interpolate)
    return _Mapped(frames, maxima, signal.first_order.covariances(frames).astype(np.float32))


def _clusters(peaks: Peaks, settings: LocateSettings, progress: Progress) -> np.ndarray:
    """Each peak's cluster, renumbered in order of onset."""
    if not len(peaks):
        return np.zeros(0, np.int64)
    labels = TRACKERS[settings.tracker].cluster(peaks, settings, progress)
    found, first = np.unique(labels, return_index=True)
    in_order = found[np.argsort(first)]
    numbers = np.zeros(found[-1] + 1, np.int64)
    numbers[in_order[in_order > 0]] = np.arange(1, np.count_nonzero(found) + 1)
    return numbers[labels]


def _sources(clustered: Clustered, progress: Progress) -> tuple[list[Track], np.ndarray]:
    """The tracks in order of onset, and each peak's source."""
    if not clustered.clusters.any():
        return [], clustered.clusters
    paths, labels = TRACKERS[clustered.settings.tracker].sources(clustered, progress)
    if not paths:
        return [], labels
    levels = levels_db(clustered.covariances, clustered.frames.start, paths)
    order = np.argsort([path.frames[0] for path in paths], kind="stable")
    tracks = [
        Track.of_frame_numbers(source, paths[row].frames, paths[row].vectors, FRAME_S, levels[row])
        for source, row in enumerate(order.tolist(), start=1)
    ]
    return tracks, np.r_[0, np.argsort(order) + 1][labels]


def checked_span(
    recording: Recording, start_s: float | None, end_s: float | None, saved: Span | None = None
) -> Span:
    """The stretch that a user asked for. An end that is left out is `saved`'s, or the file's."""
    first_s, last_s = saved or (0.0, inf)
    start_s, end_s = first_s if start_s is None else start_s, last_s if end_s is None else end_s
    if not 0 <= start_s < end_s or start_s > recording.duration_s:
        raise InputError(
            f"{recording.name} has no stretch from {start_s:g} s to "
            f"{'its end' if end_s == inf else f'{end_s:g} s'}; give a start from 0 to "
            f"{recording.duration_s:g} s and a later end."
        )
    return start_s, min(end_s, recording.duration_s)

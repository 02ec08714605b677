"""Runs the network over a recording's candidates, block by block."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from seldcore.localisation.detection import features, network
from seldcore.localisation.frames import Signal, frame_count
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.settings import LocateSettings
from seldcore.localisation.tracking.candidates import Candidates
from seldcore.progress import Progress
from seldcore.threads import map_threads

_BLOCK = 1024
"""The frames that are judged at a time, about 16 s."""
_BLOCKS_KEPT = 12
"""The sound field of this many blocks is kept, so that a slider's move reads no audio while up
to three minutes are analysed."""
_ROWS_IN_CACHE = 384
"""The band features are large, and this many rows of them stay in the processor's cache."""
_SETTLED_FRAMES = 128
"""What a live input did this long ago is not judged again."""
_SAME_COSINE = np.cos(np.radians(10))


class Activity(NamedTuple):
    """What the detector says of each row of some `Candidates`."""

    log_odds: np.ndarray
    """(rows,): that the candidate sounds in that frame."""
    spectra: np.ndarray
    """(rows, BANDS) int8: the level of a beam towards it, in dB under the loudest sound nearby."""
    order: int
    """The Ambisonic order of the map that it was given."""


class Detector:
    """The detector for one recording. With `live`, it judges only the newest sound each time."""

    def __init__(self, live: bool = False) -> None:
        self._field = lru_cache(1 if live else _BLOCKS_KEPT)(features.sound_field)
        self._live = live
        self._latest: tuple[LocateSettings, int, Candidates, Activity] | None = None

    def release(self) -> None:
        """Free the cached sound fields."""
        self._field.cache_clear()

    def judge(
        self,
        signal: Signal,
        settings: LocateSettings,
        peaks: Peaks,
        candidates: Candidates,
        frames: range,
        progress: Progress,
    ) -> Activity:
        """The activity of `candidates`, which lie within `frames`."""
        count, start = len(candidates), frames.start
        spectra = np.zeros((count, features.BANDS), np.int8)
        activity = Activity(np.zeros(count, np.float32), spectra, signal.order)
        if self._latest and self._latest[0] == settings:
            start = max(self._latest[1] - _SETTLED_FRAMES, start)
            _recall(activity, candidates[candidates.within(range(start))], *self._latest[2:])
        firsts = range(start, frames.stop, _BLOCK)
        blocks = [range(first, min(first + _BLOCK, frames.stop)) for first in firsts]
        judge = partial(self._judge_block, signal, peaks, candidates, activity)
        for _ in map_threads(judge, blocks, progress):
            pass
        if self._live:
            self._latest = settings, frames.stop, candidates, activity
        return activity

    def _judge_block(
        self, signal: Signal, peaks: Peaks, candidates: Candidates, activity: Activity, block: range
    ) -> None:
        rows = candidates.within(block)
        if rows.start == rows.stop:
            return
        first, stop = block.start - network.REACH_FRAMES, block.stop + network.REACH_FRAMES
        seen = candidates[candidates.within(range(first, stop))]
        end = min(stop + features.LEVEL_FRAMES, frame_count(signal.recording))
        field = self._field(signal.first_order, range(max(first - features.LEVEL_FRAMES, 0), end))
        weights, own = network.shipped_weights(), seen.within(block)
        row_features, hidden, spectra = features.row_features(peaks, seen, signal.order), [], []
        for start in range(0, len(seen), _ROWS_IN_CACHE):
            part = slice(start, start + _ROWS_IN_CACHE)
            bands = features.band_features(field, seen[part])
            hidden.append(network.embed(weights, bands, row_features[part]))
            spectra.append(features.beam_levels_db(bands))
        links = network.links(seen.frame, seen.candidate, seen.vectors)
        activity.log_odds[rows] = network.log_odds(weights, np.concatenate(hidden), links)[own]
        activity.spectra[rows] = np.concatenate(spectra)[own]


def _recall(activity: Activity, settled: Candidates, earlier: Candidates, known: Activity) -> None:
    """Give each settled row what was said of the nearest direction in the same frame."""
    activity.log_odds[: len(settled)] = -np.inf
    first, stop = np.searchsorted(earlier.frame, [settled.frame, settled.frame + 1])
    best = np.full(len(settled), _SAME_COSINE)
    for offset in range((stop - first).max(initial=0)):
        rows = np.flatnonzero(first + offset < stop)
        cosines = np.einsum(
            "rx,rx->r", settled.vectors[rows], earlier.vectors[first[rows] + offset]
        )
        nearer = cosines > best[rows]
        rows = rows[nearer]
        best[rows] = cosines[nearer]
        activity.log_odds[rows] = known.log_odds[first[rows] + offset]
        activity.spectra[rows] = known.spectra[first[rows] + offset]

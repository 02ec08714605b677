"""From the detector's verdict on each candidate in each frame to sources and their events."""

import numpy as np

from seldcore.localisation.detection.detector import Activity
from seldcore.localisation.frames import FRAME_S, Trajectory
from seldcore.localisation.peaks import Peaks, separated
from seldcore.localisation.settings import LocateSettings
from seldcore.localisation.tracking.candidates import Candidates, runs
from seldcore.localisation.tracking.gathering import gather
from seldcore.spatial.directions import normalised


def find_sources(
    peaks: Peaks, candidates: Candidates, activity: Activity, settings: LocateSettings
) -> tuple[list[Trajectory], np.ndarray]:
    """Each source's frames and directions, and for each peak its source from 1, or 0."""
    rows = _sounding_rows(peaks, candidates, activity.log_odds, settings)
    labels = np.zeros(len(peaks), np.int64)
    if not len(rows):
        return [], labels
    heard, c = candidates[rows], settings.source_constants
    source = gather(heard, activity.spectra[rows], c)

    # A source's frames are numbered apart from the others', so that all are handled at once.
    pause = int(settings.max_pause_s / FRAME_S)
    stride = int(heard.frame.max()) + pause + 2
    log_odds = activity.log_odds[rows]
    order = np.lexsort((-log_odds, heard.frame, source))
    keys, best = np.unique((source * stride + heard.frame)[order], return_index=True)
    sureness = np.bincount(source, np.maximum(log_odds - c.sure_log_odds, 0))
    sure = sureness[keys // stride] > c.least_sureness
    keys, vectors = keys[sure], heard.vectors[order[best[sure]]]
    if not len(keys):
        return [], labels

    firsts = np.flatnonzero(np.diff(keys, prepend=-stride) > pause + 1)
    lengths = keys[np.r_[firsts[1:], len(keys)] - 1] + 1 - keys[firsts]
    filled = runs(keys[firsts], lengths)
    path = normalised(np.column_stack([np.interp(filled, keys, axis) for axis in vectors.T]))
    owner = filled // stride if settings.gather else np.repeat(np.arange(len(firsts)), lengths)
    cuts = np.flatnonzero(np.diff(owner)) + 1

    # A peak belongs to the source, if any, that its candidate is part of in that frame.
    of_candidate = np.full(candidates.candidate.max() + 1, -1)
    of_candidate[heard.candidate] = source
    own = candidates[candidates.peak >= 0]
    peak_keys = of_candidate[own.candidate] * stride + np.minimum(own.frame, stride - 1)
    at = np.minimum(np.searchsorted(filled, peak_keys), len(filled) - 1)
    inside = filled[at] == peak_keys
    labels[own.peak[inside]] = np.searchsorted(cuts, at[inside], "right") + 1
    return list(map(Trajectory, np.split(filled % stride, cuts), np.split(path, cuts))), labels


def _sounding_rows(
    peaks: Peaks, candidates: Candidates, log_odds: np.ndarray, settings: LocateSettings
) -> np.ndarray:
    """The rows in which a candidate sounds, candidate after candidate and in order of frame."""
    c = settings.source_constants
    rows = np.flatnonzero(log_odds > c.sounding_log_odds)
    rows = rows[np.argsort(candidates.candidate[rows], kind="stable")]
    frame, peak = candidates.frame[rows], candidates.peak[rows]
    new_candidate = np.diff(candidates.candidate[rows], prepend=-1) > 0
    stretch = np.cumsum(new_candidate | (np.diff(frame, prepend=0) > c.stretch_gap_s / FRAME_S)) - 1
    frames = np.bincount(stretch)
    highest = np.full(len(frames), -np.inf)
    np.maximum.at(highest, stretch, log_odds[rows])
    kept = ((highest > c.confirming_log_odds) & (frames >= settings.min_pts))[stretch]

    # rel_pk and min_sep hold among the stretches that sound at once, as they do among the peaks.
    odds = np.where(peak >= 0, peaks[peak].odds, 0)
    height = (np.bincount(stretch, odds) / frames + c.least_height)[stretch]
    order = np.flatnonzero(kept)[np.lexsort((-height[kept], frame[kept]))]
    frame, height = frame[order], height[order]
    high = height >= settings.rel_pk * height[np.searchsorted(frame, frame)]
    vectors = candidates.vectors[rows[order]].astype(float)
    return rows[np.sort(order[separated(frame, vectors, high, settings.min_sep)])]

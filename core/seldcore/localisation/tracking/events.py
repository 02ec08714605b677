"""From the detector's verdict on each candidate in each frame to sources and their events."""

from collections import defaultdict

import numpy as np

from seldcore.localisation.constants import SourceConstants
from seldcore.localisation.detection.detector import Activity
from seldcore.localisation.frames import FRAME_S, SourcePath
from seldcore.localisation.peaks import Peaks, separated
from seldcore.localisation.settings import LocateSettings
from seldcore.localisation.tracking.candidates import Candidates, rows_by_value
from seldcore.localisation.tracking.gathering import gather
from seldcore.spatial.directions import normalised


def find_sources(
    peaks: Peaks, candidates: Candidates, activity: Activity, settings: LocateSettings
) -> tuple[list[SourcePath], np.ndarray]:
    """Each source's frames and directions, and for each peak its source from 1, or 0."""
    c = settings.source_constants
    log_odds = _with_priors(candidates, activity, c)
    rows = _sounding_rows(peaks, candidates, log_odds, settings)
    labels = np.zeros(len(peaks), np.int64)
    if not len(rows):
        return [], labels
    sounding, log_odds = candidates[rows], log_odds[rows]
    source_of_row = gather(sounding, activity.spectra[rows], c)
    own_peaks = candidates[candidates.peak >= 0]
    peaks_of_candidate = defaultdict(
        lambda: np.zeros(0, int), enumerate(rows_by_value(own_peaks.candidate))
    )
    paths: list[SourcePath] = []
    for own in rows_by_value(source_of_row):
        if np.maximum(log_odds[own] - c.evidence_log_odds, 0).sum() <= c.least_evidence:
            continue
        # A codec's noise or a file's rounding can look like a plane wave, far below the real sound.
        evidence = sounding.place_evidence[own].max()
        faint = activity.spectra[rows[own]].max() < -c.faint_db
        lasting = len(own) * FRAME_S > c.lasting_s
        if evidence < max(faint * c.faint_evidence, lasting * c.lasting_evidence):
            continue
        # Where two of its candidates sound in one frame, the likelier gives the direction.
        own = own[np.argsort(-log_odds[own], kind="stable")]
        frames, likeliest = np.unique(sounding.frame[own], return_index=True)
        path = _bridged(frames, sounding.vectors[own[likeliest]], settings.max_pause_s)
        cuts = np.flatnonzero((np.diff(path.frames) > 1) & (not settings.gather)) + 1

        numbers = np.unique(sounding.candidate[own])
        its = own_peaks[np.concatenate([peaks_of_candidate[number] for number in numbers])]
        at = np.minimum(np.searchsorted(path.frames, its.frame), len(path.frames) - 1)
        inside = path.frames[at] == its.frame
        labels[its.peak[inside]] = len(paths) + 1 + np.searchsorted(cuts, at[inside], "right")
        paths += map(SourcePath, np.split(path.frames, cuts), np.split(path.vectors, cuts))
    return paths, labels


def _with_priors(candidates: Candidates, activity: Activity, c: SourceConstants) -> np.ndarray:
    """The detector's log odds, raised inside clear clusters and cut off in silence."""
    evidence = candidates.cluster_evidence
    # The detector's band features are first-order, so it undervalues what higher orders resolve.
    clear = c.cluster_log_odds + c.higher_order_log_odds * (activity.order > 1)
    log_odds = activity.log_odds + clear * (evidence > c.clear_cluster_evidence)
    log_odds += c.certain_log_odds * (evidence > c.certain_cluster_evidence)
    silent = (evidence == 0) & (activity.spectra.max(axis=1) < -c.silent_db)
    return np.where(silent, -np.inf, log_odds)


def _bridged(frames: np.ndarray, vectors: np.ndarray, max_pause_s: float) -> SourcePath:
    """The path with its short pauses filled in."""
    gaps = np.flatnonzero(np.diff(frames) - 1 > max_pause_s / FRAME_S)
    spans = zip(frames[np.r_[0, gaps + 1]], frames[np.r_[gaps, -1]], strict=True)
    filled = np.concatenate([np.arange(first, last + 1) for first, last in spans])
    between = np.column_stack([np.interp(filled, frames, axis) for axis in vectors.T])
    return SourcePath(filled, normalised(between))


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
    # A file that starts on a step, as a DC offset does, has a click in its first frame alone.
    inside = np.bincount(stretch, frame) > 0
    kept = ((highest > c.confirming_log_odds) & (frames >= settings.min_pts) & inside)[stretch]

    # rel_pk and min_sep hold among the stretches that sound at once, as they do among the peaks.
    odds = np.where(peak >= 0, peaks.odds[peak], 0)
    height = (np.bincount(stretch, odds) / frames + c.least_height)[stretch]
    order = np.flatnonzero(kept)[np.lexsort((-height[kept], frame[kept]))]
    frame, height = frame[order], height[order]
    high = height >= settings.rel_pk * height[np.searchsorted(frame, frame)]
    vectors = candidates.vectors[rows[order]].astype(float)
    return rows[np.sort(order[separated(frame, vectors, high, settings.min_sep)])]

"""The trackers: the ways from a map's peaks to sources. Any tracker works with any map."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seldcore.localisation import paper
from seldcore.localisation.detection.detector import Activity, Detector
from seldcore.localisation.frames import Signal, SourcePath
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.settings import LocateSettings
from seldcore.localisation.tracking import kalman
from seldcore.localisation.tracking.candidates import Candidates, find_candidates, rows_by_value
from seldcore.localisation.tracking.events import find_sources
from seldcore.localisation.tracking.smoothing import smooth
from seldcore.progress import Progress


@dataclass(frozen=True, eq=False)
class Clustered:
    """Some frames of a recording, analysed as far as their clusters."""

    signal: Signal
    settings: LocateSettings
    frames: range
    covariances: np.ndarray
    """(frames, 4, 4), at first order."""
    peaks: Peaks
    clusters: np.ndarray
    """Each peak's cluster from 1, or 0."""
    detector: Detector

    def members(self) -> list[np.ndarray]:
        """Each cluster's rows of the peaks."""
        return rows_by_value(self.clusters)[1:]

    def candidates(self, progress: Progress) -> Candidates | None:
        """What the detector is asked about, if there is anything."""
        members, constants = self.members(), self.settings.tracker_constants
        if not members:
            return None
        paths = smooth(self.peaks, members, constants, progress)
        return find_candidates(
            self.peaks, members, paths, self.covariances, self.frames, self.signal.order, constants
        )

    def activity(self, candidates: Candidates, progress: Progress) -> Activity:
        """What the detector says of them."""
        signal, settings, peaks = self.signal, self.settings, self.peaks
        return self.detector.judge(signal, settings, peaks, candidates, self.frames, progress)


@dataclass(frozen=True)
class Tracker:
    """The stages from a map's peaks to sources, as four things that the pipeline asks for."""

    interpolate: bool
    """Whether it wants peaks between the grid's points."""
    reach: Callable[[Peaks, LocateSettings], tuple[np.ndarray, float]]
    """What eps means: a neighbourhood's half-axes along x, y and z, and in seconds."""
    cluster: Callable[[Peaks, LocateSettings, Progress], np.ndarray]
    """Gives each peak a cluster's number, or 0 for an outlier."""
    sources: Callable[[Clustered, Progress], tuple[list[SourcePath], np.ndarray]]
    """Gives the sources in any order, and for each peak its source's place from 1, or 0."""


def _detected_sources(found: Clustered, progress: Progress) -> tuple[list[SourcePath], np.ndarray]:
    candidates = found.candidates(lambda _: progress(0.0))
    if candidates is None:
        return [], np.zeros_like(found.clusters)
    activity = found.activity(candidates, progress)
    return find_sources(found.peaks, candidates, activity, found.settings)


def _clusters_as_sources(
    found: Clustered, progress: Progress
) -> tuple[list[SourcePath], np.ndarray]:
    return paper.trajectories(found.peaks, found.members(), progress), found.clusters


TRACKERS = {
    "kalman": Tracker(True, kalman.reach, kalman.cluster, _detected_sources),
    "dbscan": Tracker(False, paper.reach, paper.cluster, _clusters_as_sources),
}

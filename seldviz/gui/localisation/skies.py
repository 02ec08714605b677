"""What the sphere shows at a given time."""

from dataclasses import dataclass

import numpy as np

from seldcore.interactive.results import Clusters, SourceTracks
from seldcore.localisation.frames import FRAME_S
from seldcore.projects.inks import decibels
from seldcore.spatial.tracks import Span
from seldviz.gui.localisation.analysis import Analysis
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.spectrogram import Spectrogram
from seldviz.gui.shared.sky import OUTLIER, UNSORTED, Sky, Trail

_FADE_S = 0.4
_LOUD_DB = 30
_MOST_DIMMED_DB = 9
_TRAIL_S = 1.5
_TRAIL_POINTS, _WHOLE_PATH_POINTS = 24, 96
_MOST_TRAILS = 30
_OVERVIEW_SOURCES = 8


@dataclass(frozen=True, eq=False)
class Skies:
    """A snapshot of an analysis and of how it is shown, which any thread may draw from."""

    clusters: Clusters
    sources: SourceTracks
    reference: SourceTracks
    spectrogram: Spectrogram
    layers: frozenset[str]
    selected: frozenset[int]

    @classmethod
    def of(cls, model: LocateModel, analysis: Analysis) -> "Skies":
        shown = model.reference, model.spectrogram, model.layers, model.selection.found_in(analysis)
        return cls(analysis.clusters, analysis.sources, *shown)

    def at(self, time_s: float, power: np.ndarray | None) -> Sky:
        """`power` is the map at that time."""
        layers, clusters = self.layers, self.clusters
        level_db = None
        if power is not None and "map" in layers:
            # Scaled to its own top, the hiss of a pause would flash as bright as any source.
            quiet_db = self.spectrogram.below_top_db(time_s) - _LOUD_DB
            level_db = decibels(power) - np.clip(quiet_db / 2, 0, _MOST_DIMMED_DB)

        recent = clusters.between(time_s - _FADE_S, time_s + FRAME_S / 2)
        colours = clusters.colours[recent]
        shown = np.where(
            colours == OUTLIER, "peaks" in layers, bool(layers & {"peaks", "clusters"})
        )
        if "clusters" not in layers:
            colours = np.full_like(colours, UNSORTED)
        ages_s = time_s - clusters.time_s[recent]
        ages = np.where(ages_s <= FRAME_S / 2, 0, ages_s / _FADE_S)

        reaches = clusters.neighbourhoods(time_s) if "neighbourhood" in layers else []
        return Sky(
            level_db,
            clusters.vectors[recent][shown],
            colours[shown],
            ages[shown],
            _trails(self.sources, time_s, self.selected) if "trajectories" in layers else (),
            _trails(self.reference, time_s, frozenset()) if "reference" in layers else (),
            tuple(reach.outline for reach in reaches),
        )


def overview(sources: SourceTracks) -> tuple[Sky, str]:
    """The longest sources' whole paths. Most recordings begin with a pause and nothing to show."""
    rows = np.argsort(sources.onset_s - sources.offset_s, kind="stable")[:_OVERVIEW_SOURCES]
    caption = "Every source" if len(rows) == len(sources) else f"The {len(rows)} longest sources"
    return Sky(trails=tuple(_trail(sources, row) for row in rows)), caption


def _trails(sources: SourceTracks, time_s: float, selected: frozenset[int]) -> tuple[Trail, ...]:
    """Where each source has just been. A selected one shows its whole path while it is silent."""
    trails = []
    recent = sources.between(time_s - _TRAIL_S / 2, time_s)[-_MOST_TRAILS:]
    for row in np.union1d(recent, sources.among(selected)[:_MOST_TRAILS]):
        track, chosen = sources.tracks[row], sources.identities[row] in selected
        sounding = track.onset_s <= time_s <= track.offset_s
        if not sounding or track.sounds_at(time_s):
            span = max(track.onset_s, time_s - _TRAIL_S), min(track.offset_s, time_s)
            whole = chosen and not sounding
            trails.append(_trail(sources, row, None if whole else span, sounding, chosen))
    return tuple(trails)


def _trail(
    sources: SourceTracks,
    row: int,
    span: Span | None = None,
    sounding: bool = True,
    selected: bool = False,
) -> Trail:
    """One source's path over `span`, or with None all of it."""
    track, points = sources.tracks[row], _TRAIL_POINTS if span else _WHOLE_PATH_POINTS
    path = track.at(np.linspace(*(span or (track.onset_s, track.offset_s)), points))
    colour, identity = int(sources.colours[row]), int(sources.identities[row])
    return Trail(path, colour, sources.name(row), identity, sounding, selected)

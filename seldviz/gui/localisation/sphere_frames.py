"""What the sphere and the flat map show at the playhead."""

import numpy as np

from seldcore.interactive.results import SourceTracks
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.settings import MAP_NAMES
from seldcore.plotting.colours import NO_COLOUR
from seldcore.plotting.map_scale import decibels
from seldcore.spatial.tracks import Span
from seldviz.gui.localisation.analysis import Analysis
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.shared.sphere_frame import UNSORTED, SphereFrame, Trail

_FADE_S = 0.4
"""How long a peak stays on show."""
_LOUD_DB = 30
"""Frames that are more than this far below the loudest are dimmed."""
_MOST_DIMMED_DB = 9
_TRAIL_S = 1.5
_TRAIL_POINTS, _WHOLE_PATH_POINTS = 24, 96
_MOST_TRAILS = 30
_OVERVIEW_SOURCES = 8


def frame_at_playhead(model: LocateModel, analysis: Analysis) -> SphereFrame:
    """The layers that are switched on, or an overview while the playhead rests at the start."""
    time_s, layers, clusters = model.player.time_s, model.layers, analysis.clusters
    selected, sources = model.selection.found_in(analysis), analysis.sources
    power, level_db = analysis.maps.at(time_s), None
    trails = _trails(sources, time_s, selected) if "trajectories" in layers else ()
    at_rest = time_s == model.whole[0] and not (model.player.playing or model.live)
    if at_rest and "trajectories" in layers and len(sources) and not trails:
        return _overview(sources)

    if power is not None and "map" in layers:
        # Scaled to its own top, the hiss of a pause would flash as bright as any source.
        quiet_db = model.spectrogram.below_top_db(time_s) - _LOUD_DB
        level_db = decibels(power) - np.clip(quiet_db / 2, 0, _MOST_DIMMED_DB)

    recent = clusters.between(time_s - _FADE_S, time_s + FRAME_S / 2)
    colours = clusters.colours[recent]
    shown = np.where(colours == NO_COLOUR, "peaks" in layers, bool(layers & {"peaks", "clusters"}))
    if "clusters" not in layers:
        colours = np.full_like(colours, UNSORTED)
    ages_s = time_s - clusters.time_s[recent]
    ages = np.where(ages_s <= FRAME_S / 2, 0, ages_s / _FADE_S)

    reaches = clusters.neighbourhoods(time_s) if "neighbourhood" in layers else []
    return SphereFrame(
        level_db,
        clusters.vectors[recent][shown],
        colours[shown],
        ages[shown],
        trails,
        _trails(model.reference, time_s, frozenset()) if "reference" in layers else (),
        tuple(reach.outline for reach in reaches),
        MAP_NAMES[model.shown_map(analysis).map] if "map" in layers else "",
    )


def _overview(sources: SourceTracks) -> SphereFrame:
    """The longest sources' whole paths. Most recordings begin with a pause and nothing to show."""
    rows = np.argsort(sources.onset_s - sources.offset_s, kind="stable")[:_OVERVIEW_SOURCES]
    caption = "Every source" if len(rows) == len(sources) else f"The {len(rows)} longest sources"
    return SphereFrame(trails=tuple(_trail(sources, row) for row in rows), caption=caption)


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

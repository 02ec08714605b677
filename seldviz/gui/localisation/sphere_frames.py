"""What the sphere and the flat map show at the playhead."""

import numpy as np

from seldcore.interactive.results import SourceTracks
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.settings import MAP_NAMES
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
    # A live input's sources come a little after its peaks.
    sources_s = min(time_s, sources.span[1] - FRAME_S / 2) if model.live else time_s
    trails = _trails(sources, sources_s, selected) if "trajectories" in layers else ()
    caption = [MAP_NAMES[model.shown_map(analysis).map]] if "map" in layers else []
    at_rest = time_s == model.whole[0] and not (model.player.playing or model.live)
    if at_rest and "trajectories" in layers and len(sources) and not trails:
        trails = _overview(sources)
        caption.append("Every source" if len(trails) == len(sources) else "Main sources")

    if power is not None and "map" in layers:
        # Scaled to its own top, the hiss of a pause would flash as bright as any source.
        quiet_db = model.spectrogram.below_top_db(time_s) - _LOUD_DB
        level_db = decibels(power) - np.clip(quiet_db / 2, 0, _MOST_DIMMED_DB)

    recent = clusters.between(time_s - _FADE_S, time_s + FRAME_S / 2)
    colours = clusters.colours[recent]
    shown = ("peaks" in layers) | ((clusters.numbers[recent] > 0) & ("clusters" in layers))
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
        "\n".join(caption),
    )


def _overview(sources: SourceTracks) -> tuple[Trail, ...]:
    """The most active sources' whole paths. Most recordings begin with a pause."""
    active_s = np.bincount(sources.event_rows, np.diff(sources.event_spans_s)[:, 0])
    rows = np.argsort(-active_s, kind="stable")[:_OVERVIEW_SOURCES]
    return tuple(_trail(sources, row) for row in rows)


def _trails(sources: SourceTracks, time_s: float, selected: frozenset[int]) -> tuple[Trail, ...]:
    """Where each source has just been. A selected one shows its whole path while it is silent."""
    trails = []
    recent = sources.events_between(time_s - _TRAIL_S / 2, time_s)[-_MOST_TRAILS:]
    latest = {int(sources.event_rows[event]): sources.events[event] for event in recent}
    for row in sorted({*latest, *sources.among(selected)[:_MOST_TRAILS].tolist()}):
        event, chosen = latest.get(row), sources.identities[row] in selected
        sounding = event is not None and time_s <= event.offset_s
        span = None
        if event and (sounding or not chosen):
            span = max(event.onset_s, time_s - _TRAIL_S), min(event.offset_s, time_s)
        trails.append(_trail(sources, row, span, sounding, chosen))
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

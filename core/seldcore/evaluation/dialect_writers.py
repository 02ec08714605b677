"""Writing our references, and tracks in the DCASE dialects."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from seldcore.evaluation.annotations import DCASE_EVENTS_HEADER, DIALECTS, MAX_TIME_S
from seldcore.evaluation.frames import Frames, frame_count
from seldcore.evaluation.references import require_not_taken_for_reference
from seldcore.files import PathLike, as_text_cell
from seldcore.localisation.tracks_csv import TRACKS
from seldcore.outputs import Purpose, require_writable, write_csv
from seldcore.simulation.scenes_events import Event
from seldcore.spatial.directions import to_angles
from seldcore.spatial.tracks import Track, events_by_onset


def _estimates(dialect: str) -> Purpose:
    return TRACKS if dialect == "tracks" else Purpose(f"{dialect} estimates")


def require_room_for_estimates(path: PathLike, dialect: str, recording: Path | None) -> None:
    """Refuse, before the analysis, a place for a recording's "tracks" or DCASE estimates."""
    purpose = _estimates(dialect)
    if not DIALECTS[dialect].is_estimate:
        purpose = replace(purpose, irreplaceable=f"exists, and in {dialect} it may be a reference")
    require_writable(path, purpose)
    require_not_taken_for_reference(path, dialect, recording)


def reference_rows(events: Sequence[Event]) -> list[Iterable[object]]:
    """Our reference CSV: one row an event. The last column is there if events have sources."""
    numbered = any(event.source for event in events)
    rows: list[Iterable[object]] = [[*DIALECTS["reference"].columns, *["source"] * numbered]]
    for event in events:
        place = event.place
        angles = (round(place.azimuth_deg, 4), round(place.elevation_deg, 4))
        distance = "" if np.isnan(place.distance_m) else round(place.distance_m, 4)
        times = (round(event.onset_s, 7), round(event.offset_s, 7))
        turn_deg_s = round(place.turn_deg_s, 4)
        source = [event.source or ""] * numbered
        rows.append([as_text_cell(event.sound), *times, *angles, distance, turn_deg_s, *source])
    return rows


def _whole_degrees(angles_deg: tuple) -> tuple[np.ndarray, np.ndarray]:
    """Round angles as the DCASE datasets do: to whole degrees, with azimuth from −180 to 179."""
    azimuth_deg, elevation_deg = np.rint(angles_deg).astype(int)
    return (azimuth_deg + 180) % 360 - 180, elevation_deg


def _write_events(path: PathLike, tracks: Sequence[Track], *, overwrite: bool = False) -> None:
    """An event has one direction, so a moving track is written at its mean."""
    rows: list[Iterable[object]] = [DCASE_EVENTS_HEADER]
    for track in events_by_onset(tracks):
        azimuth_deg, elevation_deg = _whole_degrees(track.mean_angles_deg)
        times = (round(max(track.onset_s, 0.0), 4), round(track.offset_s, 4))
        rows.append([as_text_cell(track.name) or "unknown", *times, elevation_deg, azimuth_deg, 0])
    write_csv(path, rows, _estimates("dcase2019-events"), overwrite)


def _write_frames(
    dialect: str, path: PathLike, tracks: Sequence[Track], *, overwrite: bool = False
) -> None:
    """Class and distance, which seldviz does not estimate, are 0."""
    layout = DIALECTS[dialect]
    assert layout.frame_s
    rows = Frames.of(tracks, range(frame_count(MAX_TIME_S, layout.frame_s)), layout.frame_s)
    sources = np.array([track.source for track in tracks], int)
    columns = {"frame": rows.frame, "source": sources[rows.track]}
    if "x" in layout.columns:
        columns |= dict(zip("xyz", rows.vectors.T.round(6) + 0.0, strict=True))
    else:
        columns["azimuth_deg"], columns["elevation_deg"] = _whole_degrees(to_angles(rows.vectors))
    zeros = np.zeros_like(rows.frame)
    cells = [columns.get(name, zeros).tolist() for name in layout.columns]
    write_csv(path, zip(*cells, strict=True), _estimates(dialect), overwrite)


DCASE_WRITERS: dict[str, Callable[..., None]] = {
    **{name: partial(_write_frames, name) for name, layout in DIALECTS.items() if layout.frame_s},
    "dcase2019-events": _write_events,
}
"""A writer for each DCASE dialect, called as `write(path, tracks, *, overwrite=False)`.

`tracks` is a sequence of `Track`, and `overwrite` lets it replace a file that is not its own.
For example, ``DCASE_WRITERS["dcase2020-xyz"]("take.csv", result.tracks)``.
"""

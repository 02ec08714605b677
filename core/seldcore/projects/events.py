"""The sources and their events: JSON for scripts, and labels for Audacity."""

import json
from collections.abc import Iterable, Sequence
from itertools import count
from math import isfinite
from typing import Any, TextIO

import numpy as np

from seldcore.files import PathLike, as_text_cell
from seldcore.localisation.pipeline import Result
from seldcore.localisation.settings import settings_table
from seldcore.outputs import Purpose, atomic_write, lines_match, starts_with
from seldcore.projects.edits import checked_name
from seldcore.spatial.tracks import Track, events_by_onset

# In a file that the write log does not know, a name may be one that the user typed there.
EVENTS = Purpose(
    "a list of events", starts_with(r'\{\r?\n "format": "seldviz events",(?!.*"name": "[^"])')
)
_LABEL = r"(\d+\.\d{6}\t){2}Source \d+ \(-?\d+, -?\d+\)"
LABELS = Purpose("a label track", lines_match(_LABEL, _LABEL))


def write_events(path: PathLike, result: Result, tracks: Sequence[Track]) -> None:
    recording = result.recording
    heading = {
        "format": "seldviz events",
        "version": 2,
        "recording": recording.name,
        "duration_s": recording.duration_s,
        "convention": recording.convention,
        "orientation": recording.orientation.values(),
        "span_s": result.span,
        "settings": settings_table(result.settings),
    }
    with atomic_write(path, EVENTS) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write(json.dumps(heading, indent=1).removesuffix("\n}"))
        _write_list(file, "sources", map(_source, tracks))
        _write_list(file, "events", map(_event, count(1), events_by_onset(tracks)))
        file.write("\n}\n")


def _write_list(file: TextIO, key: str, entries: Iterable[dict[str, Any]]) -> None:
    """One entry a line, and one in memory at a time."""
    file.write(f',\n "{key}": [')
    for row, entry in enumerate(entries):
        file.write(f"{',' * (row > 0)}\n  {json.dumps(entry, ensure_ascii=False)}")
    file.write("\n ]")


def _source(track: Track) -> dict[str, Any]:
    return _summary(track) | {
        "active_s": _rounded(track.active_s),
        "event_count": len(track.pauses_s) + 1,
    }


def _event(number: int, event: Track) -> dict[str, Any]:
    columns = ("time_s", "azimuth_deg", "elevation_deg")
    trajectory = {column: _rounded(getattr(event, column)) for column in columns}
    return {"event": number, **_summary(event), "trajectory": trajectory}


def _summary(track: Track) -> dict[str, Any]:
    azimuth_deg, elevation_deg = track.mean_angles_deg
    return {
        "source": int(track.source),
        "name": track.name,
        "onset_s": _rounded(track.onset_s),
        "offset_s": _rounded(track.offset_s),
        "pauses_s": _rounded(np.array(track.pauses_s)),
        "azimuth_deg": _rounded(azimuth_deg),
        "elevation_deg": _rounded(elevation_deg),
        "level_db": _rounded(track.level_db) if isfinite(track.level_db) else None,
    }


def _rounded(values: np.ndarray | float) -> Any:
    return (np.round(values, 3) + 0.0).tolist()


def write_labels(path: PathLike, tracks: Sequence[Track]) -> None:
    """Audacity's label track: start, end and text, between tabs. Each event is a label."""
    lines = []
    for track in events_by_onset(tracks):
        azimuth_deg, elevation_deg = map(round, track.mean_angles_deg)
        text = checked_name(track.name) or f"Source {track.source} ({azimuth_deg}, {elevation_deg})"
        lines.append(f"{track.onset_s:.6f}\t{track.offset_s:.6f}\t{as_text_cell(text)}\n")
    with atomic_write(path, LABELS) as temporary:
        temporary.write_text("".join(lines), encoding="utf-8")

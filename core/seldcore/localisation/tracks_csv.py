"""The tracks CSV: one row a source a frame, while it sounds."""

from collections.abc import Iterable, Iterator
from itertools import repeat

from seldcore.files import PathLike, as_text_cell
from seldcore.outputs import Purpose, lines_match, write_csv
from seldcore.spatial.directions import to_angles
from seldcore.spatial.tracks import Track, events_by_onset

COLUMNS = ("source", "time_s", "azimuth_deg", "elevation_deg", "level_db", "name", "event")
"""The header is the format's version: a later one may add columns, but changes none of these."""
# Rows with a name do not count, as the user may have typed it there.
TRACKS = Purpose(
    "a tracks CSV",
    lines_match(
        "source,time_s,azimuth_deg,elevation_deg,level_db,name(,event)?",
        r"\d+(,-?\d+\.\d{1,3}){3},(-?\d+\.\d|nan|-inf),(,\d+)?",
    ),
)


def track_rows(tracks: Iterable[Track]) -> Iterator[tuple]:
    yield COLUMNS
    numbered = enumerate(events_by_onset(tracks), start=1)
    for event, track in sorted(numbered, key=lambda pair: pair[1].source):
        numbers = (track.time_s, *to_angles(track.vectors))
        yield from zip(
            repeat(track.source),
            *((column.round(3) + 0.0).tolist() for column in numbers),  # no "-0.0"
            repeat(f"{track.level_db:.1f}"),
            repeat(as_text_cell(track.name)),
            repeat(event),
        )


def write_tracks(path: PathLike, tracks: Iterable[Track], *, overwrite: bool = False) -> None:
    """Write the tracks CSV, with a row for each source in each frame in which it sounds.

    Parameters
    ----------
    path : path
    tracks : list of Track
    overwrite : bool, optional
        Also replace a file that is not tracks of ours, or that has been changed since.

    Examples
    --------
    >>> import numpy as np
    >>> ahead = Track.of_frames(1, np.array([0.008]), np.array([[1.0, 0, 0]]), 0.016)
    >>> write_tracks("ahead.csv", [ahead])
    """
    write_csv(path, track_rows(tracks), TRACKS, overwrite)

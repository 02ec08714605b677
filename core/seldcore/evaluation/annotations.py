"""Reading references and estimates: our two CSV layouts, users' own and the DCASE dialects."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from seldcore.audio.recording import MAX_DURATION_S
from seldcore.errors import InputError
from seldcore.evaluation.frames import SCORED_FRAME_S
from seldcore.files import PathLike
from seldcore.localisation.frames import FRAME_S
from seldcore.simulation.scenes_events import Event, Place
from seldcore.spatial.directions import chord, normalised, to_vectors
from seldcore.spatial.tracks import Track, joined
from seldcore.tables import AZIMUTH, ELEVATION, Table, number

MAX_TIME_S = MAX_DURATION_S
MAX_TOTAL_S = 10 * MAX_TIME_S
"""The most that the lengths of a file's events may add up to."""
DCASE_EVENTS_HEADER = ("sound_event_recording", "start_time", "end_time", "ele", "azi", "dist")
_LINK_DEG = 30.0
_TOUCH_S = 1e-6
_MAX_NAMESAKES = 32
"""How many sources that share an identity an event is compared with, which bounds the work."""
_MOTION = re.compile(r"velocity|speed|^ang.*vel|^(az|el).*(dir|end|stop|rate)|^(end|stop)(az|el)")
"""Headings, folded, by which a table of events says that they move."""
_SKIPPED_SOURCE_NUMBERS = 10
"""How many numbers the source column of a DCASE file is taken to leave out, at most."""

_MOST_METRES = 30
"""A larger number is not taken for a distance or a coordinate in metres."""

_COLUMNS = {
    "source": (
        *("source", "source_id", "source_idx", "source_index", "source_number"),
        *("source_number_index", "track", "track_id", "track_idx", "track_index"),
    ),
    "event": ("event", "id"),
    "class": (
        *("class", "class_id", "class_idx", "class_index", "active_class_index", "label"),
        *("sound", "sound_event_recording", "event_label", "name"),
    ),
    "frame": ("frame", "frame_id", "frame_idx", "frame_index", "frame_number"),
    "time_s": ("time_s", "time", "seconds", "t"),
    "onset_s": ("onset_s", "onset", "start_s", "start", "start_time", "start_time_s"),
    "offset_s": ("offset_s", "offset", "end_s", "end", "end_time", "end_time_s"),
    "azimuth_deg": AZIMUTH,
    "elevation_deg": ELEVATION,
    "distance": ("distance", "distance_m", "distance_cm", "dist"),
    "turn_deg_s": ("turn_deg_s", "ang_vel"),
    **{axis: (axis,) for axis in "xyz"},
}


@dataclass(frozen=True)
class Dialect:
    description: str
    columns: tuple[str, ...]
    is_estimate: bool = False
    """Whether it is taken for a system's output. Any other may be somebody's reference."""
    frame_s: float | None = None


_ANGLES = ("azimuth_deg", "elevation_deg")
_NUMBERED = ("frame", "class", "source")
DIALECTS = {
    "tracks": Dialect("seldviz tracks", ("source", "time_s", *_ANGLES), is_estimate=True),
    "reference": Dialect(
        "seldviz reference", ("sound", "onset_s", "offset_s", *_ANGLES, "distance_m", "turn_deg_s")
    ),
    "events": Dialect("a table of events", ("onset_s", "offset_s", *_ANGLES)),
    "directions": Dialect("a table of directions", ("time_s", *_ANGLES), is_estimate=True),
    "dcase2019-events": Dialect(
        "TUT 2018 or DCASE 2019 events",
        ("class", "onset_s", "offset_s", "elevation_deg", "azimuth_deg", "distance"),
    ),
    "dcase2019": Dialect("DCASE 2019 submission", ("frame", "class", *_ANGLES), True, 0.02),
    "dcase2020": Dialect("DCASE 2020 to 2022, STARSS22", (*_NUMBERED, *_ANGLES), False, 0.1),
    "starss23": Dialect("STARSS23, DCASE 2024", (*_NUMBERED, *_ANGLES, "distance"), False, 0.1),
    "dcase2020-xyz": Dialect("DCASE 2020 to 2022 baseline output", (*_NUMBERED, *"xyz"), True, 0.1),
    "dcase2024-xyz": Dialect(
        "DCASE 2024 baseline output", (*_NUMBERED, *"xyz", "distance"), True, 0.1
    ),
}


@dataclass(frozen=True, eq=False)
class Annotation:
    tracks: list[Track]
    """One for each source, with its pauses. Each is named after its first sound or class."""
    dialect: str
    """A key of `DIALECTS`."""
    frame_s: float | None = None
    """How long its numbered frames were taken to be. None if it gives times in seconds."""
    names_sources: bool = False
    """Whether it says which source made each event. If not, each is a source of its own."""

    @property
    def is_estimate(self) -> bool:
        return DIALECTS[self.dialect].is_estimate


def read_annotation(path: PathLike, four_column_frame_s: float | None = None) -> Annotation:
    """Read a table of references or estimates, in any of `DIALECTS`.

    Parameters
    ----------
    path : path
        A UTF-8 table. Its header, or else its number of columns, tells the dialect.
    four_column_frame_s : float, optional
        The frame length in seconds of a file of frame, class, azimuth and elevation. Default: 0.02.

    Returns
    -------
    Annotation
        Its `tracks`, and the `dialect` and `frame_s` that they were read with.

    Raises
    ------
    InputError
        If the file cannot be read, or could be read in two ways.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("take.csv").write_text("start,end,azimuth,elevation\\n0.4,1.3,-10,0\\n")
    >>> [(track.onset_s, track.offset_s) for track in read_annotation("take.csv").tracks]
    [(0.4, 1.3)]
    """
    table, dialect = _opened(path)
    frame_s = DIALECTS[dialect].frame_s
    if dialect == "dcase2019":
        frame_s = four_column_frame_s or frame_s
    if dialect in ("tracks", "directions"):
        tracks, rows = _timed_tracks(table)
    elif frame_s:
        tracks, rows = _framed_tracks(table, frame_s)
    else:
        tracks, rows = _event_tracks(table)
    if "class" in table.columns:
        names = table.texts("class")
        tracks = [replace(track, name=names[row]) for track, row in zip(tracks, rows, strict=True)]
    # A DCASE file numbers the sources of each class from the start.
    columns = ("class", "source") if frame_s else ("source",)
    if names_sources := "source" in table.columns:
        given = np.array(table.texts("source"), bool)
        identities = np.where(given, _identities(table, columns, len(given)), -1)
        tracks = _sources(tracks, identities[rows])
    return Annotation(tracks, dialect, frame_s, names_sources)


def _sources(events: list[Track], identities: np.ndarray) -> list[Track]:
    """Join the events of each identity. A negative identity means that there is none.

    Events that sound at once are different sources, whatever their identity.
    """
    sources: list[list[Track]] = []
    namesakes: dict[int, list[list[Track]]] = defaultdict(list)
    for index in np.argsort([event.onset_s for event in events], kind="stable"):
        event, identity = events[index], identities[index]
        known = namesakes[identity][:_MAX_NAMESAKES] if identity >= 0 else []
        if silent := [each for each in known if each[-1].offset_s <= event.onset_s + _TOUCH_S]:
            max(silent, key=lambda each: each[-1].vectors[-1] @ event.vectors[0]).append(event)
        else:
            sources.append([event])
            namesakes[identity].append(sources[-1])
    return [
        replace(joined([_open_ended(event) for event in each]), source=number)
        for number, each in enumerate(sources, start=1)
    ]


def _open_ended(event: Track) -> Track:
    """The event with no point at its offset, where the next may start in another direction."""
    last_s = max(event.onset_s, event.offset_s - 10 * _TOUCH_S)
    return replace(event, time_s=np.minimum(event.time_s, last_s))


def dialect_of(path: PathLike) -> str:
    return _opened(path)[1]


def _opened(path: PathLike) -> tuple[Table, str]:
    table = Table(path, _COLUMNS)
    if table.columns:
        return table, _dialect_by_header(table)
    dialect = _dialect_by_shape(table)
    table.columns = {name: table.margin + i for i, name in enumerate(DIALECTS[dialect].columns)}
    if dialect == "dcase2020" and _may_end_in_distance(table):
        raise InputError(
            f"{path} may hold a source's number and two angles, or two angles and a distance; add "
            "the header frame,class,source,azimuth,elevation or "
            "frame,class,azimuth,elevation,distance."
        )
    return table, dialect


def _may_end_in_distance(table: Table) -> bool:
    """Whether five columns with no header look like frame, class, azimuth, elevation, distance."""
    third, fourth, fifth = map(table.numbers, ("source", *_ANGLES))
    if np.abs(fourth).max() > 90 or fifth.min() < 0:
        return False
    sources = np.unique(third)
    numbered = sources[0] >= 0 and sources[-1] < len(sources) + _SKIPPED_SOURCE_NUMBERS
    only_fifth_has_decimals = (fifth % 1).any() and not (fourth % 1).any()
    # A source that moves at a fixed distance passes through many whole azimuths.
    circles = len(sources) > _SKIPPED_SOURCE_NUMBERS and fifth.min() == fifth.max() > 0
    on_a_grid = sources.any() and not (sources % 10).any() and fifth.max() <= _MOST_METRES
    return bool(
        not numbered or on_a_grid or (sources % 1).any() or only_fifth_has_decimals or circles
    )


def _dialect_by_header(table: Table) -> str:
    has = table.columns.__contains__
    if has("time_s"):
        return "tracks" if table.is_headed(DIALECTS["tracks"].columns) else "directions"
    if table.is_headed(DCASE_EVENTS_HEADER[:5]):
        return "dcase2019-events"
    if has("onset_s") or has("offset_s"):
        return "reference" if has("turn_deg_s") else "events"
    if not has("frame"):
        raise InputError(f"{table.path} has no column of times; add time_s, onset_s or frame.")
    if has("x") and not has("azimuth_deg"):
        return "dcase2024-xyz" if has("distance") else "dcase2020-xyz"
    numbered = has("source") or has("event")
    return "starss23" if has("distance") else "dcase2020" if numbered else "dcase2019"


def _dialect_by_shape(table: Table) -> str:
    if not table.first_rows:
        return "dcase2019"  # an empty file: what a DCASE system writes when it finds nothing
    first = np.array([[number(cell) for cell in row] for row in table.first_rows])
    width = first.shape[1]
    if width in (5, 6) and np.isnan(first[:, 0]).mean() > 0.5:
        return "dcase2019-events"
    # These look like onsets and offsets in whole seconds, and not like frames and classes.
    spans = width == 4 and (first[:, 1] > first[:, 0]).all() and "." in table.first_rows[0][1]
    if width not in (4, 5, 6, 7) or (first[:, :2] % 1 > 0).any() or spans:
        raise InputError(
            f"{table.path} has no header, and its {width} columns are in no DCASE layout; "
            "name them as docs/evaluation.md does."
        )
    if width != 6:
        return {4: "dcase2019", 5: "dcase2020", 7: "dcase2024-xyz"}[width]

    # The last three columns are either x, y and z, or whole degrees and a distance.
    table.columns = {f"column {n}": table.margin + n - 1 for n in (4, 5, 6)}
    last = np.column_stack([table.numbers(name) for name in table.columns])
    whole = not (last[:, :2] % 1).any()
    largest = np.abs(last).max()
    if (
        largest > 2
        and last[:, 1].min() > 0
        and last[:, 2].any()
        and np.isin(last[:, 2], (0, 1)).all()
    ):
        raise InputError(
            f"{table.path} may end in azimuth, distance and an on-screen flag, with no elevation; "
            "if it has one, add the header frame,class,source,azimuth,elevation,distance."
        )
    if largest > _MOST_METRES or (
        whole and (last[:, 2].min() > 1 or (largest > 2 and last[:, 2].min() >= 0))
    ):
        return "starss23"
    if (
        (not whole and largest <= 2)
        or last[:, 2].min() < 0
        or (largest <= 2 and last[:, 2].min() == 0)
    ):
        return "dcase2020-xyz"
    raise InputError(
        f"{table.path} may hold x, y and z or angles and a distance; add the header "
        "frame,class,source,x,y,z or frame,class,source,azimuth,elevation,distance."
    )


def _require_times(table: Table, *columns_s: np.ndarray) -> None:
    for time_s in columns_s:
        table.require(
            (time_s >= 0) & (time_s <= MAX_TIME_S),
            f"has a time outside 0 to {MAX_TIME_S // 3600} hours; check its unit.",
        )


def _vectors(table: Table) -> np.ndarray:
    if "azimuth_deg" in table.columns or "x" not in table.columns:
        return to_vectors(*table.angles())
    vectors = np.column_stack([table.numbers(axis) for axis in "xyz"])
    table.require(np.any(vectors, axis=1), "has x, y and z all zero; give a direction.")
    return normalised(vectors)


def _identities(table: Table, names: tuple[str, ...], rows: int) -> np.ndarray:
    """A number for each row, which the rows that agree in the named columns share."""
    identities = np.zeros(rows, int)
    for name in filter(table.columns.__contains__, names):
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(text.lower(), len(numbers)) for text in table.texts(name)]
        identities = identities * len(numbers) + np.array(codes, int)
    return identities


def _event_tracks(table: Table) -> tuple[list[Track], list[int]]:
    """The tracks, and the row at which each starts."""
    if moving := [heading for heading in table.unknown_headings() if _MOTION.search(heading)]:
        raise InputError(
            f"{table.path} has a column {moving[0]} for a motion that seldviz cannot follow; "
            "give turn_deg_s for turns in azimuth, or a row for each frame."
        )
    onset_s, offset_s = table.numbers("onset_s"), table.numbers("offset_s")
    _require_times(table, onset_s, offset_s)
    table.require(offset_s >= onset_s, "ends before it starts; correct its times.")
    turn_deg_s = np.zeros_like(onset_s)
    if "turn_deg_s" in table.columns:
        turn_deg_s = table.numbers("turn_deg_s", blank=0.0)
    # A turning event takes a point a degree, so turning counts as length does.
    size_s = (offset_s - onset_s) * np.maximum(np.abs(turn_deg_s) * SCORED_FRAME_S, 1)
    table.require(
        np.cumsum(size_s) <= MAX_TOTAL_S,
        f"takes the events past {MAX_TOTAL_S // 3600} hours in all; check the units or split it.",
    )
    rows = np.column_stack([onset_s, offset_s, *table.angles(), turn_deg_s]).tolist()
    events = [Event("", on, off, Place(az, el, turn_deg_s=turn)) for on, off, az, el, turn in rows]
    return [event.track(row + 1) for row, event in enumerate(events)], list(range(len(events)))


def _timed_tracks(table: Table) -> tuple[list[Track], list[int]]:
    """One row a source a frame. The rows' spacing is the frame's length, and a gap is a pause."""
    time_s = table.numbers("time_s")
    _require_times(table, time_s)
    vectors = _vectors(table)
    column = next(filter(table.columns.__contains__, ("source", "event")), "class")
    sources = _identities(table, (column,), len(time_s))
    order = np.lexsort([time_s, sources])
    steps_s = np.where(np.diff(sources[order]) == 0, np.diff(time_s[order]), np.inf)
    repeats = np.isin(np.arange(len(order)), order[1:][steps_s == 0])
    table.require(~repeats, "gives a source twice at one time; number the sources apart.")
    frame_s = float(np.median(steps_s[steps_s <= 1])) if (steps_s <= 1).any() else FRAME_S
    runs = _runs(order, steps_s > 1.5 * frame_s, time_s)
    tracks = [
        Track.of_frames(source, time_s[run], vectors[run], frame_s)
        for source, run in enumerate(runs, start=1)
    ]
    return tracks, [run[0] for run in runs]


def _framed_tracks(table: Table, frame_s: float) -> tuple[list[Track], list[int]]:
    """Numbered frames. A direction holds for the whole of its frame."""
    frame = table.numbers("frame")
    table.require(frame % 1 == 0, "has a frame that is no whole number; correct it.")
    _require_times(table, frame * frame_s)
    vectors = _vectors(table)
    track_numbers = _track_numbers(
        frame, _identities(table, ("class", "source", "event"), len(frame)), vectors
    )
    order = np.lexsort([frame, track_numbers])
    runs = _runs(order, np.diff(track_numbers[order]) != 0, frame)
    parts = max(round(frame_s / SCORED_FRAME_S), 1)
    tracks = []
    for source, run in enumerate(runs, start=1):
        time_s = (frame[run[0]] + (np.arange(len(run) * parts) + 0.5) / parts) * frame_s
        held = np.repeat(vectors[run], parts, axis=0)
        tracks.append(Track.of_frames(source, time_s, held, frame_s / parts))
    return tracks, [run[0] for run in runs]


def _track_numbers(frame: np.ndarray, identities: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Join each row to the nearest of its identity in the frame before, and number the tracks.

    Identities alone will not do: several dialects give simultaneous sources the same one.
    """
    from scipy.spatial import KDTree

    points = np.column_stack([frame, identities, vectors])
    distances, before = KDTree(points).query(
        points - [1, 0, 0, 0, 0], distance_upper_bound=chord(_LINK_DEG)
    )
    claims = np.argsort(distances, kind="stable")[: np.isfinite(distances).sum()]
    winners = claims[np.unique(before[claims], return_index=True)[1]]
    first = np.arange(len(frame))
    first[winners] = before[winners]
    while (first[first] != first).any():
        first = first[first]
    return first


def _runs(order: np.ndarray, breaks: np.ndarray, times: np.ndarray) -> list[np.ndarray]:
    """Split the rows in `order` after each true `breaks`, and sort the pieces by their start."""
    pieces = np.split(order, np.flatnonzero(breaks) + 1) if len(order) else []
    return sorted(pieces, key=lambda rows: times[rows[0]])

"""Figures for print, drawn with no display: the timeline, and a map of the whole stretch."""

import warnings
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from seldcore.files import PathLike
from seldcore.localisation.frames import FRAME_S, RATE
from seldcore.localisation.pipeline import Result
from seldcore.outputs import Purpose, atomic_write, starts_with
from seldcore.plotting.colours import NO_COLOUR, colour_code, track_colours
from seldcore.plotting.map_scale import MAP_RANGE_DB, decibels
from seldcore.progress import Progress, reporting, unreported
from seldcore.spatial.directions import to_angles, to_vectors
from seldcore.spatial.tracks import Span, Track

_MOST_COLUMNS = 1500
_MOST_DOTS = 50_000
_MOST_NUMBERS = 60
"""With more sources than this, only those that have names are labelled."""
_MOST_NAMED_LANES = 24
"""More lanes than this share the same height, and only some are numbered."""
_LANE_INCHES = 0.17
_LANE_LETTERS = 18
_DOTS: dict[str, Any] = {"linewidths": 0, "rasterized": True}
_AZIMUTH = ("Azimuth (°)", range(-180, 181, 90))
_ELEVATION = ("Elevation (°)", range(-90, 91, 45))
# Of the figures that the write log does not know, only an SVG shows what it is: by its labels,
# under a head that no drawing program has rewritten.
_SVG = r'<\?xml[^>]*>\s*<!DOCTYPE[^>]*>\s*<svg xmlns:xlink="[^"]*" width="720pt" height='
TIMELINE = Purpose(
    "a timeline figure", starts_with(_SVG + r'"[\d.]+pt".*>Frequency \(kHz\)<.*>Azimuth')
)
MEAN_MAP = Purpose("a mean map figure", starts_with(_SVG + r'"374.4pt".*>Mean map \(dB re highest'))


def write_timeline(
    path: PathLike,
    result: Result,
    tracks: Sequence[Track],
    progress: Progress = unreported,
    colours: np.ndarray | None = None,
) -> None:
    """The spectrogram, a lane of activity for each source, azimuth and elevation against time.

    Parameters
    ----------
    path
        A file whose suffix is .svg, .png or .pdf.
    result
        Gives the recording, the stretch and the peaks.
    tracks
        The result's tracks, with any edits applied.
    progress
        Is called with the share of the work that is done.
    colours : int array, optional
        An index into `SOURCE_COLOURS` for each source number in `tracks` and in `result.labels`.
        Left out, it is `track_colours(tracks)`.
    """
    colours = track_colours(tracks) if colours is None else colours
    lanes_inches = _LANE_INCHES * min(max(len(tracks), 3), _MOST_NAMED_LANES)
    figure = _figure(result, (10, 6.5 + lanes_inches))
    top, lanes, *panels = figure.subplots(
        4, sharex=True, height_ratios=[1.2, lanes_inches, 2.4, 1.8]
    )
    span = _span(result)
    level_db = _spectrogram_db(result, progress)
    limits = {"vmin": level_db.max() - 80, "vmax": level_db.max()}
    extent = (*span, 0, RATE / 2000)
    top.imshow(level_db, "magma", origin="lower", aspect="auto", extent=extent, **limits)
    top.set_ylabel("Frequency (kHz)")
    _draw_lanes(lanes, tracks, colours)

    shown = slice(None, None, len(result.peaks) // _MOST_DOTS + 1)
    peaks, indices = result.peaks[shown], colours[result.labels[shown]]
    outlier = indices == NO_COLOUR
    dots = [colour_code(index) for index in indices[~outlier]]
    # The more outliers there are, the fainter each is, so that they never fill the panel.
    faint = {"alpha": float(np.clip(1500 / max(outlier.sum(), 1), 0.08, 0.35)), **_DOTS}
    for axis, (axes, (label, ticks)) in enumerate(zip(panels, (_AZIMUTH, _ELEVATION), strict=True)):
        time_s, angle_deg = peaks.time_s, to_angles(peaks.vectors)[axis]
        axes.scatter(time_s[outlier], angle_deg[outlier], 2, colour_code(NO_COLOUR), **faint)
        axes.scatter(time_s[~outlier], angle_deg[~outlier], 5, dots, alpha=0.4, **_DOTS)
        paths = [np.column_stack([t.time_s, to_angles(t.vectors)[axis]]) for t in tracks]
        _draw_tracks(axes, tracks, paths, colours, labelled=axis == 0)
        axes.set(ylabel=label, yticks=ticks, xlim=span, ylim=(1.06 * ticks[0], 1.06 * ticks[-1]))
        axes.grid(alpha=0.25)
    panels[-1].set_xlabel("Time (s)")
    _save(figure, path, TIMELINE)


def write_map(
    path: PathLike,
    result: Result,
    tracks: Sequence[Track],
    progress: Progress = unreported,
    colours: np.ndarray | None = None,
) -> None:
    """The mean map, with each source's path on it. Left is on the left.

    The parameters are those of `write_timeline`.
    """
    colours = track_colours(tracks) if colours is None else colours
    maps = result.maps
    power = np.full(maps.shape[1], 1e-30)
    # Maps are computed 32 at a time, so a long stretch is sampled in runs of that many.
    for first in reporting(range(0, len(maps), 32 * (len(maps) // 6400 + 1)), progress):
        power += maps[first : first + 32].sum(axis=0)
    pixels = to_vectors(np.linspace(180, -180, 181), np.linspace(-90, 90, 91)[:, None])
    level_db = decibels(maps.grid.blend(pixels)(power / power.max()))

    figure = _figure(result, (10, 5.2))
    axes = figure.subplots()
    lowest_db = float(np.clip(level_db.min(), -MAP_RANGE_DB, -1))
    drawn = axes.imshow(
        level_db, "Greys", origin="lower", extent=(181, -181, -91, 91), vmin=lowest_db, vmax=0
    )
    drawn.set(interpolation="bilinear", alpha=0.7)
    figure.colorbar(drawn, label="Mean map (dB re highest)", shrink=0.8)
    paths = [np.column_stack(to_angles(track.vectors)) for track in tracks]
    _draw_tracks(axes, tracks, paths, colours, labelled=True)
    starts = np.array([path[0] for path in paths]).reshape(-1, 2)
    dots = [colour_code(colours[track.source]) for track in tracks]
    axes.scatter(starts[:, 0], starts[:, 1], 30, dots, edgecolors="white", zorder=3)
    sides = ["−180\nback", "−90\nright", "0\nfront", "90\nleft", "180\nback"]
    axes.set_xticks(_AZIMUTH[1], sides)
    axes.set(xlabel=_AZIMUTH[0], ylabel=_ELEVATION[0], yticks=_ELEVATION[1])
    axes.set(xlim=(180, -180), ylim=(-90, 90))
    _save(figure, path, MEAN_MAP)


def _span(result: Result) -> Span:
    start_s, end_s = result.span
    return start_s, max(end_s, start_s + FRAME_S)


def _figure(result: Result, inches: tuple[float, float]) -> Figure:
    figure = Figure(inches, layout="constrained")
    figure.suptitle(result.recording.stem, parse_math=False)
    return figure


def _spectrogram_db(result: Result, progress: Progress) -> np.ndarray:
    """(bins, columns) of W. In a long stretch a column is the mean of an excerpt of its time."""
    start, stop = (round(time_s * RATE) for time_s in _span(result))
    size = 512
    hop = max((stop - start) // _MOST_COLUMNS, 64)
    each = min(max(hop // size, 1), 4)
    batch = 100 if hop < 8 * size else 1
    columns = []
    for first in reporting(range(start, stop, batch * hop), progress):
        starts = np.arange(0, min(batch * hop, stop - first), hop)
        first -= size // 2
        omni = result.recording.read(first, first + starts[-1] + each * size, RATE, 1)[:, 0]
        frames = omni[starts[:, None] + np.arange(each * size)].reshape(-1, each, size)
        columns.append((np.abs(np.fft.rfft(frames * np.hanning(size))) ** 2).mean(axis=1))
    return 10 * np.log10(np.concatenate(columns).T + 1e-20)


def _draw_lanes(axes: Axes, tracks: Sequence[Track], colours: np.ndarray) -> None:
    """A row for each source, from the top, with a bar for each of its events."""
    bars, codes = [], []
    for lane, track in enumerate(tracks):
        for event in track.events():
            corners_s = np.repeat([event.onset_s, event.offset_s], 2)
            bars.append(np.column_stack([corners_s, lane + np.array([-0.35, 0.35, 0.35, -0.35])]))
            codes.append(colour_code(colours[track.source]))
    # The outline keeps a click in a long take from being too thin to see.
    axes.add_collection(PolyCollection(bars, facecolors=codes, edgecolors=codes, linewidths=0.4))
    ticks = range(0, len(tracks), max(ceil(len(tracks) / _MOST_NAMED_LANES), 1))
    texts = [f"{tracks[lane].source} {tracks[lane].name}".strip() for lane in ticks]
    short = [t if len(t) <= _LANE_LETTERS else t[: _LANE_LETTERS - 1] + "…" for t in texts]
    axes.set_yticks(ticks, short, fontsize=8, parse_math=False)
    axes.set(ylabel="Source", ylim=(max(len(tracks), 1) - 0.4, -0.6), axisbelow=True)
    axes.grid(alpha=0.25)


def _draw_tracks(
    axes: Axes,
    tracks: Sequence[Track],
    paths: list[np.ndarray],
    colours: np.ndarray,
    labelled: bool,
) -> None:
    lines, codes = [], []
    for track, path in zip(tracks, paths, strict=True):
        # No line may cross the seam at ±180°, or a pause.
        seams = np.flatnonzero(np.abs(np.diff(track.azimuth_deg)) > 180) + 1
        pauses = np.searchsorted(track.time_s, [start_s for start_s, _ in track.pauses_s])
        pieces = np.split(path, np.union1d(seams, pauses))
        lines += [piece[np.r_[0 : len(piece) : len(piece) // 4000 + 1, -1]] for piece in pieces]
        codes += [colour_code(colours[track.source])] * len(pieces)
        if labelled and (track.name or len(tracks) <= _MOST_NUMBERS):
            label = axes.annotate(
                track.name or str(track.source), path[0], (2, 5), textcoords="offset points"
            )
            label.set(fontsize=8, parse_math=False, clip_on=True, in_layout=False)
            label.set_bbox({"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0.5})
    axes.add_collection(LineCollection(lines, colors=codes, linewidths=1.8, capstyle="round"))


def _save(figure: Figure, path: PathLike, purpose: Purpose) -> None:
    with (
        atomic_write(path, purpose) as temporary,
        matplotlib.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}),  # Text stays text.
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(temporary, format=Path(path).suffix[1:].lower(), dpi=160)

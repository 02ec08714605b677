"""The timeline's pictures. The time to draw one depends on its size, not on the recording's."""

from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QPointF, QRect, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPen
from pyqtgraph.Qt import QtCore, internals

from seldcore.interactive.results import Clusters, Neighbourhood, SourceTracks
from seldcore.plotting.colours import NO_COLOUR
from seldcore.spatial.directions import to_angles
from seldcore.spatial.tracks import Span
from seldviz.gui.localisation.spectrogram import Spectrogram
from seldviz.gui.shared.painting import as_image, faded, round_pen
from seldviz.gui.shared.sphere_frame import map_colours
from seldviz.gui.shared.theme import Colours

_MOST_LABELS = 60
_RECEDING_COVER = 0.12
"""Peaks in no source are half as strong once their dots cover this share of the plot."""


@dataclass(frozen=True)
class Plane:
    """A plot of `width` by `height` points, with time across and ±`limit_deg` up."""

    span: Span
    width: float
    height: float
    limit_deg: float = 1.0
    weight: float = 1.0
    """The scale of lines and dots, which grow with the type."""

    def x(self, time_s: np.ndarray | float) -> np.ndarray:
        return (np.asarray(time_s) - self.span[0]) * self.width / (self.span[1] - self.span[0])

    def y(self, angle_deg: np.ndarray | float) -> np.ndarray:
        return (1 - np.asarray(angle_deg) / self.limit_deg) * self.height / 2


def draw_spectrogram(painter: QPainter, plane: Plane, spectrogram: Spectrogram) -> None:
    shades, covered = spectrogram.picture(plane.span, max(round(plane.width), 1))
    if shades.size:
        left, right = plane.x(np.array(covered))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        image = as_image(map_colours().view(np.uint32)[shades].view(np.uint8))
        painter.drawImage(QRectF(left, 0, right - left, plane.height), image)


def draw_peaks(
    painter: QPainter,
    plane: Plane,
    clusters: Clusters,
    axis: int,
    colours: Colours,
    layers: frozenset[str],
    selected: frozenset[int],
) -> None:
    """Draw the peaks as dots in an indexed image, where a higher index covers a lower one.

    Index 0 is clear, 1 is an outlier and 2 is in a cluster that no source claims. The sources'
    colours follow, and then the same again for the selected sources.
    """
    scale = painter.deviceTransform().m11()
    radius = round(scale * plane.weight * (1 if plane.span[1] - plane.span[0] > 40 else 2))
    height, width = round(plane.height * scale), round(plane.width * scale)

    rows, count = clusters.between(*plane.span), len(colours.sources)
    stray = clusters.colours[rows] == NO_COLOUR
    plain = np.where(clusters.numbers[rows] > 0, 2, "peaks" in layers)
    indices = np.where(stray, plain, clusters.colours[rows] + 3)
    if selected:
        indices += count * np.isin(clusters.identities[rows], list(selected))
    if "clusters" not in layers:
        indices = np.ones_like(indices)

    centres = np.zeros((height + 2 * radius + 1, width + 2 * radius + 1), np.uint8)
    x = (plane.x(clusters.time_s[rows]) * scale).astype(int)
    y = (plane.y(clusters.angles_deg[axis][rows]) * scale).astype(int)
    order = np.argsort(indices.astype(np.uint8), kind="stable")
    centres[y[order] + radius, x[order] + radius] = indices[order]
    dots = np.zeros((height, width), np.uint8)
    for down, across in np.ndindex(2 * radius + 1, 2 * radius + 1):
        if (down - radius) ** 2 + (across - radius) ** 2 <= radius**2 + radius:
            np.maximum(dots, centres[down : down + height, across : across + width], out=dots)

    cover = np.count_nonzero((dots == 1) | (dots == 2)) / dots.size
    strength = 1 / (1 + cover / _RECEDING_COVER) if "clusters" in layers else 1.6
    under = 0.45 if "trajectories" in layers else 0.9
    table = [faded(colours.muted, 0), faded(colours.muted, 0.5 * strength)]
    table.append(faded(colours.unclaimed, 0.6 * strength))
    for opacity in (0.4 * under if selected else under, under):
        table += [faded(colour, opacity) for colour in colours.sources]
    pixels = dots.tobytes()
    image = QImage(pixels, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([colour.rgba() for colour in table])
    painter.drawImage(QRectF(0, 0, width / scale, height / scale), image)


def segments(plane: Plane, sources: SourceTracks, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """(x0, y0, x1, y1) of the trajectories' steps, at least 3 points long, and each one's row."""
    time_s, seen = sources.time_s, sources.frames_between(*plane.span)
    rows, x = sources.rows[seen], plane.x(time_s[seen])
    angle_deg = sources.angles_deg[axis][seen]
    # Azimuth jumps behind the listener and overhead, where the source does not.
    jumps = np.abs(np.diff(angle_deg, append=angle_deg[-1:])) > 90
    last = jumps | (np.diff(sources.pieces[seen], append=-1) != 0)
    column = ((x - plane.x(0.0)) / 3).astype(int)
    edges = last | np.roll(last, 1)
    kept = np.flatnonzero(edges | (np.diff(column, prepend=-1) != 0))
    level = (2 * plane.y(angle_deg[kept])).astype(int)  # A horizontal run becomes one line.
    kept = kept[edges[kept] | (level != np.roll(level, 1)) | (level != np.roll(level, -1))]
    ends = np.where(last[kept], kept, np.roll(kept, -1))
    y0, y1 = plane.y(angle_deg[kept]), plane.y(angle_deg[ends])
    x = np.clip(x, -1e5, 1e5)
    return np.column_stack([x[kept], y0, x[ends] + 0.01, y1]), rows[kept]


def _draw_lines(painter: QPainter, lines: np.ndarray, colour: str, width: float) -> None:
    if len(lines):
        pen = round_pen(colour, width)
        array = internals.PrimitiveArray(QtCore.QLineF, 4)
        array.resize(len(lines))
        array.ndarray()[:] = lines
        if len(lines) > 600:  # Round ends cost several times as much.
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(lines) < 3000)
        painter.setPen(pen)
        painter.drawLines(*array.drawargs())


def draw_reference(
    painter: QPainter, plane: Plane, reference: SourceTracks, axis: int, colours: Colours
) -> None:
    _draw_lines(painter, segments(plane, reference, axis)[0], colours.border, 9 * plane.weight)


def draw_trajectories(
    painter: QPainter,
    plane: Plane,
    sources: SourceTracks,
    axis: int,
    colours: Colours,
    selected: frozenset[int],
) -> None:
    lines, rows = segments(plane, sources, axis)
    chosen = np.isin(rows, sources.among(selected))
    indices = sources.colours[rows]
    for index, colour in enumerate(colours.sources):
        width = (1 if selected else 2) * plane.weight
        _draw_lines(painter, lines[(indices == index) & ~chosen], colour, width)
    _draw_lines(painter, lines[chosen], colours.text, 6 * plane.weight)
    for index, colour in enumerate(colours.sources):
        _draw_lines(painter, lines[(indices == index) & chosen], colour, 3.5 * plane.weight)

    shown, firsts = np.unique(rows, return_index=True)
    if axis == 0 and len(shown) <= _MOST_LABELS:
        metrics = painter.fontMetrics()
        painter.setPen(QColor(colours.text))  # A source's colour is too pale for small type.
        taken: list[QRect] = []
        for row, (x, y, _, _) in zip(shown, lines[firsts], strict=True):
            room = 9 * metrics.height()
            name = metrics.elidedText(sources.name(row), Qt.TextElideMode.ElideRight, room)
            y += -6 if y > metrics.height() + 5 else metrics.height() + 2
            x = max(min(x, plane.width - metrics.horizontalAdvance(name) - 2), 2)
            box = metrics.boundingRect(name).translated(round(x), round(y))
            if not any(box.intersects(other) for other in taken[-8:]):
                taken.append(box)
                painter.drawText(QPointF(x, y), name)


def draw_neighbourhoods(
    painter: QPainter,
    plane: Plane,
    neighbourhoods: list[Neighbourhood],
    axis: int,
    colours: Colours,
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colours.text), 1))
    painter.setBrush(faded(colours.text, 0.12))
    for reach in neighbourhoods:
        centre_deg = to_angles(reach.centre)[axis]
        away_deg = (to_angles(reach.outline)[axis] - centre_deg + 180) % 360 - 180
        left, right = plane.x(np.array(reach.span))
        top, bottom = plane.y(centre_deg + np.array([away_deg.max(), away_deg.min()]))
        painter.drawEllipse(QRectF(left, top, right - left, bottom - top))

"""What the sphere and the flat map share: the marks on top of the map, and clicks on them."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PyQt6.QtWidgets import QWidget

from seldcore.plotting.colours import NO_COLOUR
from seldcore.plotting.map_scale import MAP_RANGE_DB
from seldviz.gui.shared.painting import as_image, round_pen
from seldviz.gui.shared.sphere_frame import SphereFrame, Trail, map_colours
from seldviz.gui.shared.theme import THEMES, Theme

ON_MAP = THEMES["dark"]
"""The map is dark in both themes, so what lies on it has the dark theme's colours."""
_OUTLINE = "#0b0d12"
_FAR_OPACITY = 0.6
_STILL = np.cos(np.radians(0.5))
_MOST_PEAKS = 150


class DirectionView(QWidget):
    """A subclass says where a direction lies on screen, and draws the map under the marks."""

    picked = pyqtSignal(int)
    """A click: the source under it, or 0."""

    def __init__(self, theme: Theme, compact: bool = False) -> None:
        super().__init__()
        self.theme, self.compact = theme, compact
        self._pressed_at = QPointF()
        self.setMinimumSize(140, 110)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        theme.changed.connect(self.update)
        self.show_frame(SphereFrame())

    @property
    def sphere_frame(self) -> SphereFrame:
        return self._make_frame()

    def show_frame(self, frame: SphereFrame) -> None:
        self.show_when_drawn(lambda: frame)

    def show_when_drawn(self, make_frame: Callable[[], SphereFrame]) -> None:
        """`make_frame` is called often, so it should be cached."""
        self._make_frame = make_frame
        self.update()

    def project(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each direction's x and y in the widget, and whether it is on the side that faces us."""
        raise NotImplementedError

    def draw_map(self, painter: QPainter) -> None:
        raise NotImplementedError

    @property
    def em(self) -> float:
        """The height of a line of text, by which every mark is sized."""
        return self.fontMetrics().height()

    @property
    def room(self) -> QRectF:
        """The part of the widget that the caption and colour bar leave."""
        side = 0 if self.compact else 2.6 * self.em
        return QRectF(self.rect()).adjusted(0, 0, -side, 0)

    @property
    def legend_x(self) -> float:
        return self.room.right() + 2

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.theme.colours.panel))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            font = painter.font()
            font.setPointSizeF(0.9 * font.pointSizeF())
            painter.setFont(font)
            if not self.compact:
                self._draw_legend(painter)
            self.draw_map(painter)
            self._draw_marks(painter)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self._pressed_at = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if not event or event.button() != Qt.MouseButton.LeftButton:
            return
        at = event.position()
        if (at - self._pressed_at).manhattanLength() < 4:
            reach = {0: 1.3 * self.em}
            for trail in self.sphere_frame.trails:
                apart = self.project(trail.vectors)[0] - (at.x(), at.y())
                reach[trail.source] = float(np.hypot(*apart.T).min())
            self.picked.emit(min(reach, key=reach.__getitem__))

    def draw_path(self, painter: QPainter, vectors: np.ndarray, *pens: QPen) -> None:
        """A line through directions, fainter on the far side and broken at the map's edge."""
        if (vectors @ vectors[0]).min() > _STILL:
            return  # It is too short to see.
        opacity = painter.opacity()
        for line, near in self._runs(vectors):
            painter.setOpacity(opacity * (1 if near else _FAR_OPACITY))
            for pen in pens:
                painter.setPen(pen)
                painter.drawPolyline(line)
        painter.setOpacity(opacity)

    def draw_text(self, painter: QPainter, x: float, y: float, text: str, colour: str) -> None:
        """Text centred on a point."""
        painter.setPen(QColor(colour))
        painter.drawText(QRectF(x - 200, y - 50, 400, 100), Qt.AlignmentFlag.AlignCenter, text)

    def draw_tag(self, painter: QPainter, x: float, y: float, text: str, colour: str) -> None:
        """Text on a dark plate, which can be read over any map, kept inside the widget."""
        metrics = painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(9 * self.em))
        half = metrics.horizontalAdvance(text) / 2 + 4
        x = min(max(x, half), self.room.right() - half)
        y = min(max(y, self.em / 2), self.height() - self.em / 2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(11, 13, 18, 205))
        painter.drawRoundedRect(QRectF(x - half, y - self.em / 2, 2 * half, self.em), 4, 4)
        self.draw_text(painter, x, y, text, colour)

    def _runs(self, vectors: np.ndarray) -> Iterator[tuple[QPolygonF, bool]]:
        points, near = self.project(vectors)
        jumps = self.breaks(vectors)
        edges = [0, *np.flatnonzero(jumps | (near[1:] != near[:-1])) + 1, len(points)]
        for start, stop in pairwise(edges):
            joined = stop < len(points) and not jumps[stop - 1]
            run = points[start : stop + joined].tolist()
            yield QPolygonF([QPointF(x, y) for x, y in run]), bool(near[start])

    def breaks(self, vectors: np.ndarray) -> np.ndarray:
        """Which steps between directions must not be drawn."""
        return np.zeros(len(vectors) - 1, bool)

    def _draw_legend(self, painter: QPainter) -> None:
        em, muted = self.em, self.theme.colours.muted
        painter.setPen(QColor(self.theme.colours.accent if self.hasFocus() else muted))
        # A second line goes in the bottom corner, which the map leaves free as it does the top.
        for line, y in zip(
            self.sphere_frame.caption.split("\n"), (em, self.height() - 4), strict=False
        ):
            painter.drawText(QPointF(4, y), line)
        height = min(self.height() - 4 * em, 11 * em)
        bar = QRectF(self.legend_x, (self.height() - height + em) / 2, em / 2, height)
        painter.drawImage(bar, as_image(map_colours()[::-1, None]))
        self.draw_text(painter, bar.right() + em / 2, bar.top() - 1.2 * em, "dB", muted)
        for below_db in range(0, MAP_RANGE_DB + 1, 6 if height > 6 * em else 12):
            y = bar.top() + height * below_db / MAP_RANGE_DB
            self.draw_text(painter, bar.right() + em, y, f"−{below_db}" if below_db else "0", muted)

    def _draw_marks(self, painter: QPainter) -> None:
        frame, unit = self.sphere_frame, self.em / 15
        for outline in frame.neighbourhoods:
            self.draw_path(painter, outline, QPen(QColor(_OUTLINE), 3), QPen(QColor("white"), 1))
        for trail in frame.references:
            self._draw_reference(painter, trail, unit)
        chosen = any(trail.selected for trail in frame.trails)
        self._draw_peaks(painter, unit)
        for trail in sorted(frame.trails, key=lambda trail: trail.selected):
            painter.setOpacity(0.5 if chosen and not trail.selected else 1)
            self._draw_trail(painter, trail, unit)

    def _draw_peaks(self, painter: QPainter, unit: float) -> None:
        frame = self.sphere_frame
        points, near = self.project(frame.peaks[-_MOST_PEAKS:])
        ages, colours = frame.peak_ages[-_MOST_PEAKS:], frame.peak_colours[-_MOST_PEAKS:]
        opacities = (1 - 0.8 * ages) * np.where(near, 1, _FAR_OPACITY)
        for (x, y), opacity, age, colour in zip(points, opacities, ages, colours, strict=True):
            painter.setOpacity(opacity)
            painter.setPen(QPen(QColor(_OUTLINE), 1) if age == 0 else QPen(Qt.PenStyle.NoPen))
            plain = ON_MAP.muted if colour == NO_COLOUR else ON_MAP.text
            painter.setBrush(QColor(ON_MAP.source(colour) if colour >= 0 else plain))
            radius = unit * (3.6 if age == 0 else 2.0)
            painter.drawEllipse(QPointF(x, y), radius, radius)

    def _draw_reference(self, painter: QPainter, trail: Trail, unit: float) -> None:
        self.draw_path(painter, trail.vectors, round_pen(QColor(255, 255, 255, 70), 9 * unit))
        if trail.sounding:
            x, y = self.project(trail.vectors[-1:])[0][0]
            reach = 13 * unit
            corners = [(x - reach, y), (x, y - reach), (x + reach, y), (x, y + reach)]
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in (round_pen(_OUTLINE, 3 * unit), round_pen("white", 1.2 * unit)):
                painter.setPen(pen)
                painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))

    def _draw_trail(self, painter: QPainter, trail: Trail, unit: float) -> None:
        colour = ON_MAP.source(trail.colour)
        if not trail.sounding and not trail.selected:
            painter.setOpacity(0.55 * painter.opacity())
        pens = round_pen(_OUTLINE, 4.5 * unit), round_pen(colour, 2.5 * unit)
        self.draw_path(painter, trail.vectors, *pens)
        ((x, y),), (near,) = self.project(trail.vectors[-1:])
        radius = unit * (6 if trail.sounding else 3.5)
        rings = [round_pen("white", 8 * unit)] if trail.selected else []
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for pen in (*rings, *pens):
            painter.setBrush(QColor(colour if near else _OUTLINE))  # It is hollow on the far side.
            painter.setPen(pen)
            painter.drawEllipse(QPointF(x, y), radius, radius)
        if trail.label and (trail.sounding or trail.selected):
            painter.setOpacity(1)
            self.draw_tag(painter, x, y - 20 * unit, trail.label, colour)

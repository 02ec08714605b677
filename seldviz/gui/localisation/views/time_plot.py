"""One row of the timeline: pyqtgraph's axes round a picture that is drawn only when it changes."""

from collections.abc import Callable

import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QImage, QPainter

from seldcore.spatial.tracks import Span
from seldcore.wording import clock
from seldviz.gui.localisation.views.traces import Plane

_STEPS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)


class TimeAxis(pg.AxisItem):
    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        least_s = (high - low) * 80 / max(size, 1)
        return [(next((step for step in _STEPS_S if step >= least_s), 4 * 3600), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [clock(value, (spacing < 1) + (spacing < 0.1)) for value in values]


class Picture(pg.GraphicsObject):
    """Fills a plot with what `draw` paints, and keeps it while the playhead passes over."""

    def __init__(
        self, box: pg.ViewBox, limit_deg: float, draw: Callable[[QPainter, Plane], None]
    ) -> None:
        super().__init__()
        self._box, self._limit_deg, self._draw = box, limit_deg, draw
        self._kept: tuple[object, QImage] | None = None
        self.span: Span = (0.0, 1.0)
        self.weight = 1.0
        self.setParentItem(box)
        self.setZValue(-200)  # It lies behind the items that the plot holds.
        box.sigResized.connect(self.prepareGeometryChange)

    @property
    def plane(self) -> Plane:
        return Plane(self.span, self._box.width(), self._box.height(), self._limit_deg, self.weight)

    def redraw(self) -> None:
        self._kept = None
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box.rect()

    def paint(self, painter: QPainter, *_: object) -> None:
        device, plane = painter.device(), self.plane
        scale = device.devicePixelRatioF() if device else 1.0
        if min(plane.width, plane.height) < 2:
            return
        if self._kept is None or self._kept[0] != (plane, scale):
            size = round(plane.width * scale), round(plane.height * scale)
            image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(scale)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as inner:
                self._draw(inner, plane)
            self._kept = (plane, scale), image
        painter.drawImage(QPointF(), self._kept[1])

"""The map unrolled: azimuth across, with left on the left, and elevation up."""

import numpy as np
from PyQt6.QtCore import QLineF, QRectF
from PyQt6.QtGui import QColor, QPainter, QPen

from seldcore.spatial.directions import to_angles
from seldcore.wording import with_minus
from seldviz.gui.shared.direction_view import DirectionView
from seldviz.gui.shared.painting import as_image
from seldviz.gui.shared.sphere_frame import map_colours
from seldviz.gui.shared.theme import Theme

_SIDES = {180: "back", 90: "left", 0: "front", -90: "right", -180: "back"}


class FlatView(DirectionView):
    def __init__(self, theme: Theme, compact: bool = False) -> None:
        super().__init__(theme, compact)
        self.setAccessibleName("Flat map")

    @property
    def frame(self) -> QRectF:
        """Where the map lies."""
        em = self.em
        margins = (1.2, 0.3, -1.2, -1.3) if self.compact else (2.5, 1.5, -1.0, -2.4)
        frame = self.room.adjusted(*(em * margin for margin in margins))
        spare_x = max(0.0, frame.width() - 2.6 * frame.height()) / 2
        spare_y = max(0.0, frame.height() - frame.width() / 1.7) / 2
        return QRectF(frame.adjusted(spare_x, spare_y, -spare_x, -spare_y).toRect())

    @property
    def legend_x(self) -> float:
        return self.frame.right() + self.em + 2

    def project(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.column_stack(self._place(*to_angles(vectors))), np.ones(len(vectors), bool)

    def breaks(self, vectors: np.ndarray) -> np.ndarray:
        return np.abs(np.diff(to_angles(vectors)[0])) > 90

    def draw_map(self, painter: QPainter) -> None:
        frame, em, muted = self.frame, self.em, self.theme.colours.muted
        painter.drawImage(frame, as_image(map_colours()[self.sphere_frame.picture]))
        grid = QPen(QColor(255, 255, 255, 45), 0)
        for azimuth_deg, side in _SIDES.items():
            x = round(self._place(azimuth_deg, 0)[0]) + 0.5
            if side != "back":
                painter.setPen(grid)
                painter.drawLine(QLineF(x, frame.top(), x, frame.bottom()))
            text = side if self.compact else f"{_degrees(azimuth_deg)}\n{side}"
            below = em * (0.7 if self.compact else 1.2)
            self.draw_text(painter, x, frame.bottom() + below, text, muted)
        for elevation_deg in (90, 45, 0, -45, -90):
            y = round(self._place(0, elevation_deg)[1]) + 0.5
            if abs(elevation_deg) < 90:
                painter.setPen(grid)
                painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            if not self.compact:
                text = {90: "up", -90: "down"}.get(elevation_deg, _degrees(elevation_deg))
                y = min(max(y, frame.top() + em / 3), frame.bottom() - em / 2)
                self.draw_text(painter, frame.left() - 1.25 * em, y, text, muted)

    def _place(self, azimuth_deg: np.ndarray | float, elevation_deg: np.ndarray | float) -> tuple:
        frame = self.frame
        return (
            frame.left() + frame.width() * (180 - azimuth_deg) / 360,
            frame.top() + frame.height() * (90 - elevation_deg) / 180,
        )


def _degrees(angle: int) -> str:
    return with_minus(f"{angle}°")

"""The map on a glass sphere round the listener's head, which the user can orbit."""

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QRadialGradient

from seldcore.spatial.directions import NAMED_DIRECTIONS, to_vectors
from seldviz.gui.shared.direction_view import ON_MAP, DirectionView
from seldviz.gui.shared.flat_view import FlatView
from seldviz.gui.shared.globe import shared_globe
from seldviz.gui.shared.painting import round_pen
from seldviz.gui.shared.theme import Theme

HOME_DEG = (28.0, 20.0)
_ROUND_DEG = np.linspace(0, 360, 73)
_GRATICULE = (
    *(to_vectors(_ROUND_DEG, elevation_deg) for elevation_deg in (-45, 45)),
    *(to_vectors(azimuth_deg, _ROUND_DEG) for azimuth_deg in (0, 90)),
)
_HORIZON = to_vectors(_ROUND_DEG, 0)
_KEY_TURNS_DEG: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (10, 0),
    Qt.Key.Key_Right: (-10, 0),
    Qt.Key.Key_Up: (0, -10),
    Qt.Key.Key_Down: (0, 10),
}


def sphere_or_flat(theme: Theme, compact: bool = False) -> DirectionView:
    """A sphere, or the flat map where there is no OpenGL."""
    return (SphereView if shared_globe() else FlatView)(theme, compact)


class SphereView(DirectionView):
    turned = pyqtSignal(float, float)
    """The user has brought this azimuth and elevation to the middle."""

    def __init__(self, theme: Theme, compact: bool = False) -> None:
        super().__init__(theme, compact)
        self.setAccessibleName("Sphere")
        self.setToolTip("Drag to orbit. Double-click to go back. Hollow marks are on the far side.")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus if compact else Qt.FocusPolicy.StrongFocus)
        self.has_globe = True
        """Whether to draw the surface. The first time is slow, so a new window puts it off."""
        self._dragged_to = QPointF()
        self.look_from(*HOME_DEG)

    def look_from(self, azimuth_deg: float, elevation_deg: float) -> None:
        """Bring that direction to the middle."""
        elevation_deg = min(max(elevation_deg, -90), 90)
        self.eye_deg = (azimuth_deg, elevation_deg)
        self._axes = to_vectors(
            [azimuth_deg + 90, azimuth_deg, azimuth_deg], [0, elevation_deg + 90, elevation_deg]
        )
        self.update()

    @property
    def radius(self) -> float:
        room = self.room
        return max(min(room.width(), room.height()) / 2 - self.em * (0.5 if self.compact else 1), 9)

    @property
    def legend_x(self) -> float:
        return min(super().legend_x, self.room.center().x() + self.radius + 3 * self.em)

    def project(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen, centre, radius = vectors @ self._axes.T, self.room.center(), self.radius
        return seen[:, :2] * (radius, -radius) + (centre.x(), centre.y()), seen[:, 2] >= 0

    def draw_map(self, painter: QPainter) -> None:
        centre, radius = self.room.center(), self.radius
        disc = QRectF(round(centre.x() - radius), round(centre.y() - radius), 0, 0)
        disc.adjust(0, 0, round(2 * radius), round(2 * radius))
        if self.has_globe and (globe := shared_globe()):
            pixels = round(disc.width() * self.devicePixelRatioF())
            painter.drawImage(disc, globe.render(self.sphere_frame.picture, self._axes, pixels))
        painter.setPen(QPen(QColor(self.theme.colours.border), 0))
        painter.drawEllipse(disc)
        for circle in _GRATICULE:
            self.draw_path(painter, circle, QPen(QColor(255, 255, 255, 36), 0))
        self.draw_path(painter, _HORIZON, QPen(QColor(255, 255, 255, 110), 0))
        self._draw_rays(painter, near_side=False)
        self._draw_head(painter)
        self._draw_rays(painter, near_side=True)
        labelled = [trail.vectors[-1] for trail in self.sphere_frame.trails if trail.sounding]
        sources = self.project(np.reshape(labelled, (-1, 3)))[0]
        for name in ("front", "left", "up") if self.compact else NAMED_DIRECTIONS:
            ((x, y),), (near,) = self.project(np.array([NAMED_DIRECTIONS[name]]))
            if near or name in ("front", "left", "up"):
                painter.setOpacity(1 if near else 0.55)
                painter.setPen(round_pen(ON_MAP.text, self.em / 4))
                painter.drawPoint(QPointF(x, y))
                below = 0.85 * self.em * (-1 if name == "up" else 1)
                # A source's mark and number would be drawn over the name.
                apart = np.abs(sources - (x, y + below + 0.6 * self.em)) / self.em
                if not (apart < (1.6, 1.5)).all(axis=1).any():
                    self.draw_tag(painter, x, y + below, name, ON_MAP.text)
        painter.setOpacity(1)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        super().mousePressEvent(event)
        if event:
            self._dragged_to = event.position()

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and event.buttons() & Qt.MouseButton.LeftButton:
            moved = (event.position() - self._dragged_to) * (np.degrees(1) / self.radius)
            self._dragged_to = event.position()
            self._turn(-moved.x(), moved.y())

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self.look_from(*HOME_DEG)
        self.turned.emit(*HOME_DEG)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in _KEY_TURNS_DEG:
            self._turn(*_KEY_TURNS_DEG[event.key()])
        else:
            super().keyPressEvent(event)

    def _turn(self, azimuth_deg: float, elevation_deg: float) -> None:
        self.look_from(self.eye_deg[0] + azimuth_deg, self.eye_deg[1] + elevation_deg)
        self.turned.emit(*self.eye_deg)

    def _draw_rays(self, painter: QPainter, near_side: bool) -> None:
        """A line from the head to each source, which gives the picture its depth."""
        for trail in self.sphere_frame.trails:
            (start, end), near = self.project(np.outer([0.11, 1], trail.vectors[-1]))
            if trail.sounding and near[1] == near_side:
                painter.setPen(QPen(QColor(ON_MAP.source(trail.colour)), 1))
                painter.drawLine(QLineF(*start, *end))

    def _draw_head(self, painter: QPainter) -> None:
        """A ball with a nose and two ears, far parts first."""
        parts = np.array([(0, 0, 0), (0.115, 0, -0.005), (0, 0.11, 0), (0, -0.11, 0)])
        sizes = self.radius * np.array([0.11, 0.028, 0.028, 0.028])
        points = self.project(parts)[0]
        for index in np.argsort(parts @ self._axes[2]):
            (x, y), size = points[index], sizes[index]
            light = QRadialGradient(x - size / 3, y - size / 3, 1.5 * size)
            light.setStops([(0.0, QColor("#e6e9ee")), (1.0, QColor("#4b5364"))])
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(light)
            painter.drawEllipse(QPointF(x, y), size, size)

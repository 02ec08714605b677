"""The timeline's lanes, from which one reads who sounded when."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetrics, QPainter

from seldcore.interactive.lanes import Lanes
from seldviz.gui.localisation.analysis import Analysis
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.views.traces import Plane
from seldviz.gui.shared.painting import as_image, faded
from seldviz.gui.shared.theme import Theme

_LEAST_PITCH = 10
"""A lane is at least this many points high, and its label shrinks to fit."""
_MOST_PITCH_EM = 2.0
_UNSELECTED_OPACITY = 0.4


class LanePlot:
    """Draws the bars and the names in two plots of one height, which stand side by side."""

    def __init__(self, model: LocateModel, analysis: Analysis, theme: Theme) -> None:
        self._model, self._analysis, self._theme = model, analysis, theme
        self.font = QFont()

    def layout(self, plane: Plane) -> Lanes:
        most = max(int(plane.height / _LEAST_PITCH), 1)
        return Lanes.of(self._analysis.sources, plane.span, most, self._selected)

    def pitch(self, plane: Plane) -> float:
        """The height of one lane."""
        return self._pitch(plane, self.layout(plane))

    def labels(self, lanes: Lanes) -> list[str]:
        shared = f"+{lanes.sharing:,}" if len(lanes.own) else "All"
        return [*map(lanes.sources.name, lanes.own), *[shared] * (lanes.sharing > 0)]

    def names_width(self) -> int:
        """The room that the longest of the user's names needs, with its colour."""
        names = {track.name for track in self._analysis.sources.tracks}
        longest = max(map(QFontMetrics(self.font).horizontalAdvance, names), default=0)
        return longest + self._em + 4

    def source_at(self, plane: Plane, point: QPointF) -> int:
        """The identity whose lane, or in the shared lane whose event, is at that point, or 0."""
        lanes, width = self.layout(plane), round(plane.width)
        lane, row = int(point.y() / self._pitch(plane, lanes)), -1
        if lane < len(lanes.own):
            row = lanes.own[lane]
        elif lane < len(lanes) and 0 <= point.x() < width:
            row = lanes.picture(width)[lane, int(point.x())]
        return int(lanes.sources.identities[row]) if row >= 0 else 0

    def draw_bars(self, painter: QPainter, plane: Plane) -> None:
        lanes, colours = self.layout(plane), self._theme.colours
        sources, pitch = lanes.sources, self._pitch(plane, lanes)
        palette = np.array([QColor(colour).getRgb() for colour in colours.sources], float)
        rgba = palette[sources.colours]
        if selected := self._selected:
            rgba[~np.isin(sources.identities, list(selected))] *= _UNSELECTED_OPACITY
        rgba = np.vstack([rgba, np.zeros(4)]).astype(np.uint8)  # Silence is row −1.
        picture = lanes.picture(round(plane.width * painter.deviceTransform().m11()))
        for lane, rows in enumerate(picture):
            bar = QRectF(0, round((lane + 0.15) * pitch), plane.width, round(0.7 * pitch))
            painter.fillRect(bar, faded(colours.border, 0.22))
            painter.drawImage(bar, as_image(rgba[rows][None]))

    def draw_names(self, painter: QPainter, plane: Plane) -> None:
        lanes, colours, em = self.layout(plane), self._theme.colours, self._em
        pitch, room = self._pitch(plane, lanes), plane.width - em
        flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        font = QFont(self.font)
        font.setPointSizeF(font.pointSizeF() * min(1.2 * pitch / em, 1))
        painter.setFont(font)
        for lane, label in enumerate(self.labels(lanes)):
            middle, own = (lane + 0.5) * pitch, lane < len(lanes.own)
            text = painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, int(room))
            painter.setPen(QColor(colours.text if own else colours.muted))
            painter.drawText(QRectF(0, middle - em, room, 2 * em), flags, text)
            if own:
                colour = QColor(colours.source(lanes.sources.colours[lanes.own[lane]]))
                painter.fillRect(QRectF(room + em / 4, middle - em / 4, em / 2, em / 2), colour)

    @property
    def _em(self) -> int:
        return QFontMetrics(self.font).height()

    @property
    def _selected(self) -> frozenset[int]:
        return self._model.selection.found_in(self._analysis)

    def _pitch(self, plane: Plane, lanes: Lanes) -> float:
        return min(plane.height / max(len(lanes), 1), _MOST_PITCH_EM * self._em)

"""Where the agent thinks the sources are, drawn on the room's floor."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPen

from seldcore.agents.messages import Mind
from seldcore.navigation.world import WorldState
from seldviz.gui.shared.theme import Theme

_GLOW = "#b565f0"
"""A colour that no source has."""
_MARK_M = 0.22


class BeliefOverlay:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._shown: tuple[Mind, WorldState, QImage] | None = None

    def show(self, mind: Mind | None, state: WorldState) -> None:
        """`state` is where the agent stood when it listened."""
        if mind is None or mind.belief is None:
            return self.clear()
        pixels = np.empty((*mind.belief.shape, 4), np.uint8)
        pixels[...], pixels[..., 3] = QColor(_GLOW).getRgb(), 200 * mind.belief
        image = QImage(pixels.tobytes(), len(pixels), len(pixels), QImage.Format.Format_RGBA8888)
        self._shown = mind, state, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)

    def clear(self) -> None:
        self._shown = None

    def draw(self, painter: QPainter) -> None:
        if self._shown is None:
            return
        mind, state, image = self._shown
        painter.translate(*state.position)
        painter.rotate(state.heading_deg)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        reach_m = mind.reach_m
        painter.drawImage(QRectF(-reach_m, -reach_m, 2 * reach_m, 2 * reach_m), image)
        pen = QPen(QColor(self._theme.colours.text), 1.6, Qt.PenStyle.DotLine)
        pen.setCosmetic(True)
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for guess in mind.guesses.values():
            painter.drawEllipse(QPointF(guess.real, guess.imag), _MARK_M, _MARK_M)

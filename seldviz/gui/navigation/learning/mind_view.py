"""The agent's value for each action, its masks, and its guesses in words."""

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from seldcore.agents.messages import Mind
from seldcore.navigation.world import Action
from seldviz.gui.shared.painting import as_image
from seldviz.gui.shared.sphere_frame import map_colours
from seldviz.gui.shared.theme import Theme

_RANGE_DB = 70
_STRAIGHT_DEG = 3
_Align, _ELIDE = Qt.AlignmentFlag, Qt.TextElideMode.ElideRight


def in_words(guess: complex) -> str:
    bearing_deg = round(float(np.angle(guess, deg=True)))
    side = f"{abs(bearing_deg)}° {'left' if bearing_deg > 0 else 'right'}"
    if not _STRAIGHT_DEG < abs(bearing_deg) < 180 - _STRAIGHT_DEG:
        side = "ahead" if guess.real > 0 else "behind"
    return f"{abs(guess):.1f} m {side}"


class MindView(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.mind: Mind | None = None
        self._masks: list[np.ndarray] = []
        self._heading = ""
        self.setAccessibleName("The agent's mind")
        self.setToolTip(
            "Bars compare the actions' Q-values. A mask is the share of the sound just heard that "
            "the separator gave to one source; where all was quiet it is dark."
        )
        self.setMinimumSize(280, 200)
        theme.changed.connect(self.update)

    def show_mind(self, mind: Mind | None) -> None:
        self.mind, self._heading = mind, "Q-values for the next step"
        self._masks = []
        if mind and mind.masks is not None:
            shades = mind.masks * np.clip(1 + mind.level_db / _RANGE_DB, 0, 1) ** 0.5
            self._masks = [map_colours(1.0)[(255 * shade.T[::-1]).astype(int)] for shade in shades]
        self.update()

    def show_as_past(self) -> None:
        """The episode is over, so no action is coming."""
        self._heading = "Q-values for the last step"
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colours, em, mind = self._theme.colours, self.fontMetrics().height(), self.mind
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.muted))
            if mind is None:
                hint = "Choose the driver Pretrained, or train an agent, to see what it thinks."
                box = self.rect().adjusted(em, 0, -em, 0)
                painter.drawText(box, _Align.AlignCenter | Qt.TextFlag.TextWordWrap, hint)
                return
            whole = QRectF(self.rect()).adjusted(4, 2, -4, 0)
            self._draw_values(painter, mind, whole)
            if self._masks:
                self._draw_masks(painter, mind, whole.adjusted(0, 5.9 * em, 0, -1.4 * em))
            places = [f"{index + 1}: {in_words(at)}" for index, at in sorted(mind.guesses.items())]
            text = "Source " + ("  ·  ".join(places) or "places: not sure yet")
            if mind.belief is None:
                text = "This agent keeps no map."
            painter.setPen(QColor(colours.text))
            elided = self.fontMetrics().elidedText(text, _ELIDE, int(whole.width()))
            painter.drawText(whole, _Align.AlignBottom, elided)

    def _draw_values(self, painter: QPainter, mind: Mind, box: QRectF) -> None:
        colours, em, values = self._theme.colours, self.fontMetrics().height(), mind.q_values
        painter.setPen(QColor(colours.text))
        painter.drawText(box, _Align.AlignTop, self._heading)
        lengths = 0.12 + 0.88 * (values - values.min()) / max(np.ptp(values), 1e-6)
        for action in Action:
            row = QRectF(box.left(), box.top() + (1.2 + 1.1 * action) * em, box.width(), em)
            chosen = action == mind.action
            painter.setPen(QColor(colours.text if chosen else colours.muted))
            painter.drawText(row, _Align.AlignLeft, action.name.title())
            painter.drawText(row, _Align.AlignRight, f"{values[action]:.2f}".replace("-", "−"))
            bar = row.adjusted(4.4 * em, 0.15 * em, -3 * em, -0.15 * em)
            bar.setWidth(bar.width() * float(lengths[action]))
            painter.fillRect(bar, QColor(colours.accent if chosen else colours.border))

    def _draw_masks(self, painter: QPainter, mind: Mind, box: QRectF) -> None:
        colours, em = self._theme.colours, self.fontMetrics().height()
        axis, gap = 2.6 * em, 0.4 * em
        width = (box.width() - axis - gap) / 2
        painter.setPen(QColor(colours.muted))
        labels = QRectF(box.left(), box.top() + 1.15 * em, axis - 3, box.height() - 1.15 * em)
        painter.drawText(labels, _Align.AlignRight | _Align.AlignTop, f"{mind.top_hz / 1000:g} kHz")
        painter.drawText(labels, _Align.AlignRight | _Align.AlignBottom, "0")
        painter.setPen(QColor(colours.text))
        for index, pixels in enumerate(self._masks):
            part = QRectF(box.left() + axis + index * (width + gap), box.top(), width, box.height())
            painter.drawText(part, _Align.AlignTop, f"Mask {index + 1}")
            painter.drawImage(part.adjusted(0, 1.15 * em, 0, 0), as_image(pixels))

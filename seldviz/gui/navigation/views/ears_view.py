"""What the agent hears: each ear's level and spectrogram, and the differences between them."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from seldcore.wording import with_minus
from seldviz.gui.navigation.ear_analysis import HIGH_HZ, LOW_HZ, ROWS, Columns
from seldviz.gui.navigation.views.room_view import EAR_COLOURS
from seldviz.gui.shared.painting import as_image
from seldviz.gui.shared.sphere_frame import map_colours
from seldviz.gui.shared.theme import Theme

COLUMNS = 144
_FLOOR_DB, _TOP_DB = -72.0, -14.0
_METER_DB = 60
_FULL_LEVEL_DB = 12
_WIDEST_KEY = "right ■ ±12 dB right ■"
_TITLES = ("Left ear", "Right ear", "Phase difference", "Level difference")
_EARS = np.array([QColor(colour).getRgb()[:3] for colour in EAR_COLOURS])
_NEITHER, _QUIET = np.array([135, 138, 148]), np.array([8, 7, 20])
_Align = Qt.AlignmentFlag


def _leaning(share: np.ndarray, loudness: np.ndarray) -> np.ndarray:
    """The left ear's colour at +1, the right's at −1, and dark where there is little to compare."""
    lean = np.clip(np.abs(share), 0, 1)[..., None] ** 0.6
    colour = _NEITHER + lean * (_EARS[(share < 0).astype(int)] - _NEITHER)
    return _QUIET + np.clip(2.5 * loudness - 0.2, 0, 1)[..., None] * (colour - _QUIET)


class EarsView(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.setAccessibleName("What the ears hear")
        self.setToolTip(
            "The last three seconds, from 100 Hz to 16 kHz. In the lower two, blue means that the "
            "left ear leads or is louder, and red the right. Phase wraps round at high frequencies."
        )
        self.setMinimumSize(280, 200)
        self.levels_db = np.full(2, -np.inf)
        self.pictures = np.full((len(_TITLES), ROWS, COLUMNS, 4), 255, np.uint8)
        self.pictures[..., :3] = _QUIET
        theme.changed.connect(self.update)

    def add(self, columns: Columns, levels_db: np.ndarray) -> None:
        ears = np.clip((np.array(columns[:2]) - _FLOOR_DB) / (_TOP_DB - _FLOOR_DB), 0, 1)
        shares = np.array([columns.phase_deg / 180, columns.level_db / _FULL_LEVEL_DB])
        spectrograms = map_colours(1.4)[(255 * ears).astype(int), :3]
        new = np.concatenate([spectrograms, _leaning(shares, ears.max(axis=0))])
        count = new.shape[1]
        self.pictures[:, :, :-count] = self.pictures[:, :, count:]
        self.pictures[:, ::-1, -count:, :3] = new.transpose(0, 2, 1, 3)
        self.levels_db = np.maximum(levels_db, self.levels_db - 0.7 * count)
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colours, em = self._theme.colours, self.fontMetrics().height()
        axis, gap, meter = 1.9 * em, 0.4 * em, 0.5 * em
        width = (self.width() - axis - 2 * gap) / 2
        height = (self.height() - 3.9 * em - meter) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for index, (title, picture) in enumerate(zip(_TITLES, self.pictures, strict=True)):
                row, column = divmod(index, 2)
                top = 1.3 * em + meter + row * (height + 1.3 * em)
                box = QRectF(axis + column * (width + gap), top, width, height)
                painter.drawImage(box, as_image(picture))
                heading = QRectF(box.left(), top - 1.15 * em - (0 if row else meter), width, em)
                painter.setPen(QColor(colours.text))
                painter.drawText(heading, _Align.AlignLeft, title)
                painter.setPen(QColor(colours.muted))
                if row == 0:
                    self._draw_level(painter, column, heading, meter)
                else:
                    scale = ("±180°", f"±{_FULL_LEVEL_DB} dB")[column]
                    self._draw_key(painter, QRectF(box.left(), box.bottom() + 2, width, em), scale)
                if column == 0:
                    self._draw_axis(painter, box)

    def _draw_level(self, painter: QPainter, ear: int, heading: QRectF, meter: float) -> None:
        level_db = self.levels_db[ear]
        text = with_minus(f"{level_db:.0f} dB") if level_db > -90 else "silent"
        painter.drawText(heading, _Align.AlignRight, text)
        bar = QRectF(heading.bottomLeft(), QPointF(heading.right(), heading.bottom() + meter - 1))
        painter.fillRect(bar, QColor(self._theme.colours.border))
        bar.setWidth(bar.width() * float(np.clip(1 + level_db / _METER_DB, 0, 1)))
        painter.fillRect(bar, QColor(EAR_COLOURS[ear]))

    def _draw_key(self, painter: QPainter, line: QRectF, scale: str) -> None:
        painter.drawText(line, _Align.AlignHCenter, scale)
        roomy = painter.fontMetrics().horizontalAdvance(_WIDEST_KEY) < line.width()
        words = ("■ left", "right ■") if roomy else ("■ L", "R ■")
        sides = (_Align.AlignLeft, _Align.AlignRight)
        for colour, side, word in zip(EAR_COLOURS, sides, words, strict=True):
            painter.setPen(QColor(colour))
            painter.drawText(line, side, word)
        painter.setPen(QColor(self._theme.colours.muted))

    def _draw_axis(self, painter: QPainter, box: QRectF) -> None:
        em = self.fontMetrics().height()
        for hertz, text in ((200, "200"), (1000, "1k"), (8000, "8k")):
            y = box.bottom() - box.height() * np.log(hertz / LOW_HZ) / np.log(HIGH_HZ / LOW_HZ)
            painter.drawText(QRectF(0, y - em / 2, box.left() - 3, em), _Align.AlignRight, text)
        painter.drawText(QRectF(0, box.top() - em, box.left() - 3, em), _Align.AlignRight, "Hz")

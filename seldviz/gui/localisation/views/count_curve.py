"""The small plot under a slider, of how many events each of its values would give."""

import numpy as np
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent, QPolygonF
from PyQt6.QtWidgets import QWidget

from seldcore.interactive.event_counts import Curve
from seldcore.spatial.tracks import Span
from seldcore.wording import clock, counted
from seldviz.gui.shared.labels import ElidedLabel
from seldviz.gui.shared.painting import faded, round_pen
from seldviz.gui.shared.setting_controls import SettingControl
from seldviz.gui.shared.theme import Theme

_HEIGHT, _TOP = 27, 13
"""It shares the slider's place, and lies below its groove."""
_MARGIN = 7
"""Half of the slider's handle, by which its travel is short of each end."""


class CountCurve(QWidget):
    def __init__(self, control: SettingControl, theme: Theme) -> None:
        """Adds itself to the control, with its range of counts beside the control's name."""
        super().__init__(control)
        self._theme, self._setting = theme, control.setting
        self.curve: Curve | None = None
        self._fresh = False
        self.counts = ElidedLabel(role="hint")
        self.setFixedHeight(_HEIGHT)
        control.grid.addWidget(self, 1, 0, 1, 3)
        control.grid.addWidget(self.counts, 0, 1, Qt.AlignmentFlag.AlignRight)
        control.grid.setAlignment(control.slider, Qt.AlignmentFlag.AlignTop)
        self.lower()
        theme.changed.connect(self.update)

    def show_curve(self, curve: Curve | None, span: Span, whole: bool, fresh: bool) -> None:
        """`whole` says that `span` is all there is. A curve that is not `fresh` is drawn faint."""
        if (curve, fresh) == (self.curve, self._fresh):
            return
        self.curve, self._fresh = curve, fresh
        text = tip = ""
        if curve and fresh:
            least, most = min(curve.events), max(curve.events)
            text = f"{least:,}–" * (least < most) + counted(most, "event")
            text += "" if whole else f" in {span[1] - span[0]:.0f} s"
            pairs = zip(map(self._setting.with_unit, curve.values), curve.events, strict=True)
            tip = f"Events from {clock(span[0], 0)} to {clock(span[1], 0)}, before any edits"
            tip += "".join(f"\n{value}: {count:,}" for value, count in pairs)
        self.counts.setText(text)
        for widget in (self, self.counts):
            widget.setToolTip(tip)
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if not self.curve:
            return
        values, events, floor = self.curve.values, np.array(self.curve.events), _HEIGHT - 1.0
        x = np.interp(values, (values[0], values[-1]), (_MARGIN, self.width() - _MARGIN))
        y = floor - (floor - _TOP) * events / max(events.max(), 1)
        line, accent = list(map(QPointF, x, y)), self._theme.colours.accent
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self._fresh else 0.35)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(accent, 0.18))
            painter.drawPolygon(QPolygonF([QPointF(x[0], floor), *line, QPointF(x[-1], floor)]))
            painter.setPen(round_pen(faded(accent, 0.7), 1))
            painter.drawPolyline(QPolygonF(line))

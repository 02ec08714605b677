"""The row under the timeline: playing, the time, and a scroll bar through the recording."""

from collections.abc import Sequence

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QHBoxLayout, QScrollBar, QWidget

from seldcore.wording import clock
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.shared.actions import tool_button
from seldviz.gui.shared.labels import ElidedLabel
from seldviz.gui.shared.theme import Theme


class Transport(QWidget):
    def __init__(
        self, model: LocateModel, theme: Theme, left: Sequence[QAction], right: Sequence[QAction]
    ) -> None:
        super().__init__()
        self._model = model
        self.time = ElidedLabel()
        self.bar = QScrollBar(Qt.Orientation.Horizontal)
        self.bar.setAccessibleName("Scroll the timeline")
        policy = self.bar.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.bar.setSizePolicy(policy)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        for action in left:
            row.addWidget(tool_button(action, role="transport"))
        row.addSpacing(8)
        row.addWidget(self.time)
        row.addWidget(self.bar, 1)
        row.addSpacing(8)
        for action in right:
            row.addWidget(tool_button(action, role="transport"))

        self.bar.valueChanged.connect(lambda ms: model.view.scroll(ms / 1000 - model.view.span[0]))
        model.player.moved.connect(self._show_time)
        model.view.changed.connect(self._show_view)
        theme.changed.connect(self._show_view)

    def _show_time(self) -> None:
        end = "live" if self._model.live else clock(self._model.view.extent[1])
        self.time.setText(f"{clock(self._model.player.time_s)} / {end}")

    def _show_view(self) -> None:
        (first_s, last_s), (start_s, end_s) = self._model.view.extent, self._model.view.span
        page_ms = round(1000 * (end_s - start_s))
        with QSignalBlocker(self.bar):
            self.bar.setRange(round(1000 * first_s), round(1000 * last_s) - page_ms)
            self.bar.setPageStep(page_ms)
            self.bar.setSingleStep(page_ms // 20)
            self.bar.setValue(round(1000 * start_s))
        # A bar that has nowhere to scroll would look like a seek bar.
        self.bar.setVisible(self.bar.maximum() > self.bar.minimum())
        # A fixed width, so that each tick of the clock does not lay out the whole tab again.
        widest = f"{clock(last_s)} / {clock(last_s)}00"
        self.time.setFixedSize(self.fontMetrics().size(0, widest))
        self._show_time()

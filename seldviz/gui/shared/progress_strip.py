"""A label, a bar and a Cancel button in the status bar, for each job that turns out slow."""

from functools import partial

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QStatusBar, QToolButton, QWidget

from seldviz.gui.shared.jobs import Worker
from seldviz.gui.shared.labels import text_label

_SLOW_MS = 300
_REFRESH_MS = 100
"""A bar that moves has Qt paint all that is waiting, at once, so it must not move often."""


def show_progress(status_bar: QStatusBar, worker: Worker) -> None:
    """Give the worker a strip when its first job starts. Many workers never get a job."""
    once = Qt.ConnectionType.SingleShotConnection
    worker.started.connect(partial(ProgressStrip, status_bar, worker), once)


class ProgressStrip(QWidget):
    def __init__(self, status_bar: QStatusBar, worker: Worker, label: str) -> None:
        super().__init__(status_bar)
        self.label, self._bar, self.cancel_button = text_label(), QProgressBar(), QToolButton()
        self._bar.setFixedSize(120, 8)
        self._bar.setTextVisible(False)
        self.cancel_button.setText("Cancel")
        self.cancel_button.clicked.connect(worker.cancel)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.label, self._bar, self.cancel_button):
            layout.addWidget(widget)
        self.hide()
        status_bar.addPermanentWidget(self)

        self._done = 0.0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._show)
        worker.started.connect(self._start)
        worker.progressed.connect(self._advance)
        worker.stopped.connect(self._timer.stop)
        worker.stopped.connect(self.hide)
        self._start(label)

    def _start(self, label: str) -> None:
        self.label.setText(label)
        if self.isHidden():
            self._timer.start(_SLOW_MS)

    def _advance(self, done: float) -> None:
        self._done = done

    def _show(self) -> None:
        self._bar.setMaximum(1000 if self._done > 0 else 0)  # With no maximum, it shows "busy".
        self._bar.setValue(round(1000 * self._done))
        self.show()
        self._timer.start(_REFRESH_MS)

"""At most one paint of the window for each turn of the event loop."""

from PyQt6.QtCore import QCoreApplication, QEvent, QObject, QTimer
from PyQt6.QtWidgets import QWidget

_UPDATE = QEvent.Type.UpdateRequest


class PaintPacer(QObject):
    """Holds back any further request to paint until the event loop has had a turn.

    A plot that changes has Qt paint the window at once, so a backlog of results would be painted
    one by one while input waits. `setUpdatesEnabled` is no help, as it blanks exported pictures.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._paint_due = window, False
        self._delay = QTimer(self)
        self._delay.setSingleShot(True)
        self._delay.timeout.connect(self._paint_if_due)
        window.installEventFilter(self)

    def pause(self) -> None:
        """After slow work, give input a turn before the paint."""
        self._delay.start(10)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event is None or event.type() != _UPDATE:
            return False
        self._paint_due = self._delay.isActive()
        if not self._paint_due:
            self._delay.start(0)
        return self._paint_due

    def _paint_if_due(self) -> None:
        if self._paint_due:
            QCoreApplication.postEvent(self._window, QEvent(_UPDATE))

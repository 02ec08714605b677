"""For a projector: the whole screen in large type, and one view at a time."""

from collections.abc import Callable, Iterator

from PyQt6.QtCore import QByteArray, QEvent, QObject, Qt, QTimer
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMainWindow, QMenu, QSplitterHandle, QTabWidget, QWidget

from seldviz.gui.shared.actions import choice_menu, make_action
from seldviz.gui.shared.page import Page
from seldviz.gui.shared.theme import Theme

_LINES = (70, 39)
"""Type grows until the screen is this many lines' heights wide or high, within `_SCALES`."""
_SCALES = (1.2, 3.0)
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


class Presentation(QObject):
    def __init__(self, window: QMainWindow, theme: Theme, page: Callable[[], Page]) -> None:
        """`page` gives the tab in front."""
        super().__init__(window)
        self._line = window.fontMetrics().height()
        self._window, self._theme, self._page = window, theme, page
        self.alone: str | None = None
        """The name of the view that fills its tab."""
        self._filled: Page | None = None
        self._hidden: list[QWidget] = []
        self._shown: list[QWidget] = []
        self._resized = QTimer(self)
        self._resized.setSingleShot(True)
        self._resized.setInterval(50)  # Restyling is slow, so the new size is painted first.
        self._resized.timeout.connect(self._fit_type)
        self._state = window.windowState()
        self.geometry_before: QByteArray | None = None
        """While presenting, the size and place that the window had before."""
        self.toggle = make_action(window, "&Presentation mode", self.present, "F11", checked=False)
        self._leave = make_action(window, "Leave one view, then presentation", self._back, "Esc")
        self.entries: list[QAction | QMenu | None] = [
            self.toggle,
            choice_menu(
                window, "One view &alone", self._choices, self.show_alone, lambda: self.alone
            ),
            make_action(window, "&Next view alone", self.show_next, "Ctrl+F"),
            self._leave,
        ]
        self._enable()

    def present(self, presenting: bool) -> None:
        window = self._window
        self.toggle.setChecked(presenting)
        if presenting == (self.geometry_before is not None):
            return
        self.geometry_before = window.saveGeometry() if presenting else None
        if presenting:
            self._state = window.windowState()
            window.setWindowState(self._state | Qt.WindowState.WindowFullScreen)
            self._resized.start()
            window.installEventFilter(self)
        else:
            window.removeEventFilter(self)
            self._resized.stop()
            if self._theme.scale != 1:
                self._theme.set_scale(1)
            window.setWindowState(self._state)
        self._enable()

    def show_alone(self, name: str | None) -> None:
        """Let one of the page's views fill it, or with None bring the rest back."""
        for widget in self._hidden:
            widget.show()
        for widget in self._shown:
            widget.hide()
        if self._filled:
            self._filled.rearrange()
        page = self._page()
        self._hidden, self._shown = [], []
        self.alone, self._filled = name, page if name else None
        if name:
            view = page.views()[name]
            self._show_only(page, [view, *page.companions(name)])
            view.setFocus()
        self._enable()

    def refresh(self) -> None:
        """Keep the view alone, after the page has shown or hidden parts of itself."""
        if self.alone:
            self.show_alone(self.alone)

    def _show_only(self, page: Page, views: list[QWidget]) -> None:
        kept = dict.fromkeys(part for view in views for part in _up_to(page, view))
        for part in kept:
            parent = part.parentWidget() or page
            if isinstance(tabs := parent.parentWidget(), QTabWidget):
                tabs.setCurrentWidget(part)
            if part.isHidden():
                self._shown.append(part)
                part.show()
            for other in parent.findChildren(QWidget, options=_DIRECT):
                spared = other in kept or other is page.banner or isinstance(other, QSplitterHandle)
                if not (spared or other.isHidden() or other.isWindow()):
                    self._hidden.append(other)
                    other.hide()

    def show_next(self) -> None:
        names = [None, *self._choices()]
        self.show_alone(names[names.index(self.alone) + 1])

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """The type follows the screen, which changes when a projector is plugged in or out."""
        if event and event.type() == QEvent.Type.Resize:
            self._resized.start()
        return False

    def _fit_type(self) -> None:
        size = (self._window.screen() or self._window).size()
        scale = min(size.width() / _LINES[0], size.height() / _LINES[1]) / self._line
        if (scale := round(min(max(scale, _SCALES[0]), _SCALES[1]), 1)) != self._theme.scale:
            self._theme.set_scale(scale)

    def _back(self) -> None:
        self.show_alone(None) if self.alone else self.present(False)

    def _choices(self) -> dict[str | None, str]:
        return {**{name: name for name in self._page().views()}, None: "All of them"}

    def _enable(self) -> None:
        self._leave.setEnabled(bool(self.alone) or self.toggle.isChecked())


def _up_to(page: Page, part: QWidget | None) -> Iterator[QWidget]:
    while part and part is not page:
        yield part
        part = part.parentWidget()

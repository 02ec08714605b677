"""The sizes that the user gave a tab's parts, kept from one run to the next."""

from collections.abc import Callable, Mapping

from PyQt6.QtCore import QByteArray, QEvent, QObject, QTimer
from PyQt6.QtWidgets import QSplitter

from seldviz.gui.shared.preferences import preferences
from seldviz.gui.shared.theme import Theme


class KeptLayout(QObject):
    """Stores and restores splitters' sizes. In large type `fit` sets them, and none are stored."""

    def __init__(
        self, theme: Theme, splitters: Mapping[str, QSplitter], fit: Callable[[], object]
    ) -> None:
        """`splitters` go by their keys in the preferences."""
        super().__init__(next(iter(splitters.values())))
        self._theme, self._splitters, self._fit = theme, splitters, fit
        self._scale = theme.scale
        self._outer = next(iter(splitters.values()))
        self._due = False
        """The type has changed, and the sizes have not followed yet."""
        self._settled = QTimer(self)
        self._settled.setSingleShot(True)
        self._settled.timeout.connect(self._apply)
        theme.changed.connect(self._follow_scale)
        self._outer.installEventFilter(self)
        self._apply()

    def remember(self) -> None:
        if self._scale == 1 and not self._due:
            stored = preferences()
            for key, splitter in self._splitters.items():
                stored.setValue(key, splitter.saveState())

    def _follow_scale(self) -> None:
        if self._scale != self._theme.scale:
            self.remember()
            self._scale, self._due = self._theme.scale, True
            if self._outer.isVisible():
                self._settled.start(0)  # By then the widgets have their new fonts.

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """A tab that is behind learns its size and its least size only when it is shown."""
        if event and event.type() == QEvent.Type.Show and self._due:
            self._settled.start(0)
        return False

    def _apply(self) -> None:
        self._due = False
        self._fit()
        stored = preferences()
        for key, splitter in self._splitters.items() if self._scale == 1 else ():
            splitter.restoreState(stored.value(key, QByteArray(), QByteArray))

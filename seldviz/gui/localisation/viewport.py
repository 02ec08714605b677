"""The part of time that the timeline shows."""

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.spatial.tracks import Span
from seldviz.gui.localisation.player import RecordingPlayer

_NARROWEST_S = 0.25


class Viewport(QObject):
    changed = pyqtSignal()

    def __init__(self, player: RecordingPlayer) -> None:
        super().__init__()
        self.extent: Span = (0.0, 1.0)
        """All the time that there is to look at."""
        self.span: Span = self.extent
        self._player = player
        self._playhead_was_s = 0.0
        player.moved.connect(self._follow)
        player.changed.connect(lambda: self.reveal_playhead() if player.playing else None)

    @property
    def length_s(self) -> float:
        return self.span[1] - self.span[0]

    def show(self, span: Span) -> None:
        """Show that span, or the nearest that fits."""
        first_s, last_s = self.extent
        length_s = min(max(span[1] - span[0], _NARROWEST_S), last_s - first_s)
        start_s = min(max(span[0], first_s), last_s - length_s)
        self.span = (start_s, start_s + length_s)
        self.changed.emit()

    def show_all(self) -> None:
        self.show(self.extent)

    def scroll(self, by_s: float) -> None:
        self.show((self.span[0] + by_s, self.span[1] + by_s))

    def zoom(self, factor: float, around_s: float | None = None) -> None:
        """Zoom in by `factor`, holding a time still: by default the playhead's."""
        start_s, end_s = self.span
        factor = min(factor, self.length_s / _NARROWEST_S)
        at_s = min(max(self._player.time_s if around_s is None else around_s, start_s), end_s)
        self.show((at_s + (start_s - at_s) / factor, at_s + (end_s - at_s) / factor))

    def reveal_playhead(self) -> None:
        time_s = self._playhead_was_s = self._player.time_s
        if not self._shows(time_s):
            self.scroll(time_s - self.span[0] - 0.02 * self.length_s)

    def _shows(self, time_s: float) -> bool:
        return self.span[0] <= time_s <= self.span[1]

    def _follow(self) -> None:
        """Scroll to the playhead, unless the user has scrolled away from it while it plays."""
        if self._shows(self._playhead_was_s) or not self._player.playing:
            self.reveal_playhead()
        self._playhead_was_s = self._player.time_s

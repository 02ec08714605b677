"""What the table of sources holds: a line for each source, and under an open one its events."""

from collections.abc import Callable, Iterable
from functools import cache
from math import isnan
from typing import Any

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PyQt6.QtGui import QColor

from seldcore.interactive.results import SourceTracks
from seldcore.spatial.tracks import Track
from seldcore.wording import clock, with_minus
from seldviz.gui.localisation.editor import SourceEditor
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.shared.labels import plain_tooltip
from seldviz.gui.shared.theme import Theme

Role = Qt.ItemDataRole
OPEN_ROLE = Role.UserRole
"""Whether a source's events are listed. It is None on an event's line."""
WIDEST_CELLS = ("00:00.0", "Events", "↔ −180°", "−90°", "−88")
"""For each column but the first."""
_MOVING_DEG = 15
_COLUMNS: tuple[tuple[str, str, Callable[[Track], Any]], ...] = (
    ("Source", "In order of onset. Double-click a source to name it", lambda track: track.source),
    ("Active", "For how long it sounds", lambda track: track.active_s),
    (
        "Events",
        "Its unbroken stretches of sound. Its arrow lists them",
        lambda t: len(t.pauses_s) + 1,
    ),
    (
        "Az",
        "Mean azimuth, positive to the left. ↔ marks a source that moves",
        lambda track: track.mean_angles_deg[0],
    ),
    ("El", "Mean elevation, positive upwards", lambda track: track.mean_angles_deg[1]),
    ("dB", "Level while it sounds, in dB re full scale", lambda track: track.level_db),
)
_ROOT = QModelIndex()
_ANSWERED = {
    *(Role.DisplayRole, Role.TextAlignmentRole, Role.EditRole, Role.ToolTipRole),
    *(Role.DecorationRole, Role.ForegroundRole, OPEN_ROLE),
}


class SourceRows(QAbstractTableModel):
    def __init__(self, model: LocateModel, editor: SourceEditor, theme: Theme) -> None:
        super().__init__()
        self._model, self._editor, self._theme = model, editor, theme
        self.sources = SourceTracks()
        self.order = np.empty(0, int)
        """The row of `sources` in each line of the table."""
        self.events = np.empty(0, int)
        """The place in `sources.events` of each line's event, or −1 on a source's own line."""
        self._open: set[int] = set()
        self._sorting = (0, Qt.SortOrder.AscendingOrder)
        model.opened.connect(self._open.clear)

    def identity(self, line: int) -> int:
        return int(self.sources.identities[self.order[line]])

    def set_open(self, lines: Iterable[int], is_open: bool) -> None:
        """List the events of those lines' sources, or stop. It outlasts a slider's move."""
        change = self._open.update if is_open else self._open.difference_update
        change(map(self.identity, lines))
        self.reload()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        self.reload()

    def reload(self) -> None:
        self.beginResetModel()
        sources = self.sources = self._model.analysis.sources
        self._cached_text = cache(self._text)
        column, order = self._sorting
        keys = [_COLUMNS[column][2](track) for track in sources.tracks]
        falling, opened = (
            order == Qt.SortOrder.DescendingOrder,
            set(sources.among(frozenset(self._open))),
        )
        lines = [
            (row, event)
            for row in sorted(range(len(keys)), key=keys.__getitem__, reverse=falling)
            for event in (-1, *(sources.events_of(row) if row in opened else ()))
        ]
        self.order, self.events = np.array(lines, int).reshape(-1, 2).T
        self.endResetModel()

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(_COLUMNS)

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        is_name = index.column() == 0 and self.events[index.row()] < 0
        return flags | Qt.ItemFlag.ItemIsEditable if is_name else flags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole:
            return _alignment(section)
        title, tip, _ = _COLUMNS[section]
        return title if role == Role.DisplayRole else tip if role == Role.ToolTipRole else None

    def data(self, index: QModelIndex, role: int = 0) -> Any:
        if role not in _ANSWERED:
            return None
        line, column, colours = index.row(), index.column(), self._theme.colours
        if role == Role.DisplayRole:
            return self._cached_text(line, column)
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        if role == Role.ToolTipRole:
            track = self._track(line)
            return plain_tooltip(
                f"{track.name} {clock(track.onset_s)} to {clock(track.offset_s)}".strip()
            )
        if self.events[line] >= 0:
            return QColor(colours.muted) if role == Role.ForegroundRole else None
        if role == Role.DecorationRole and column == 0:
            return QColor(colours.source(self.sources.colours[self.order[line]]))
        if role == OPEN_ROLE:
            return self.identity(line) in self._open
        return self._track(line).name if role == Role.EditRole else None

    def setData(self, index: QModelIndex, value: Any, role: int = 0) -> bool:
        self._editor.rename(self.identity(index.row()), str(value))
        return True

    def _track(self, line: int) -> Track:
        event = self.events[line]
        return self.sources.events[event] if event >= 0 else self.sources.tracks[self.order[line]]

    def _text(self, line: int, column: int) -> str:
        track, is_event = self._track(line), self.events[line] >= 0
        if column == 0 and is_event:
            return clock(track.onset_s, 2 if self._model.view.extent[1] < 600 else 0)
        if column == 0:
            return self.sources.name(self.order[line])
        value = _COLUMNS[column][2](track)
        if column == 1:
            return f"{value:.{1 + (value < 1)}f} s" if value < 60 else clock(value, 0)
        if column in (2, 5):  # An event has no level of its own.
            return "" if is_event or isnan(value) else with_minus(f"{round(value):,}")
        moving = column == 3 and track.spread_deg > _MOVING_DEG
        return f"{'↔ ' * moving}{with_minus(str(round(value)))}°"


@cache
def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter

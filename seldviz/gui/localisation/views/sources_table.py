"""The list of sources, in which they can be sorted, selected and named."""

from collections.abc import Callable
from functools import cache
from math import isnan
from typing import Any

import numpy as np
from PyQt6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSize,
    Qt,
    QTimer,
    pyqtSignal,
)
from PyQt6.QtGui import QColor, QKeyEvent
from PyQt6.QtWidgets import QHeaderView, QSizePolicy, QTableView, QVBoxLayout, QWidget

from seldcore.interactive.results import SourceTracks
from seldcore.spatial.tracks import Track
from seldcore.wording import clock, with_minus
from seldviz.gui.localisation.editor import SourceEditor
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.shared.labels import plain_tooltip, text_label
from seldviz.gui.shared.theme import Theme

Role = Qt.ItemDataRole
_MOVING_DEG = 15
_WIDEST_NAME_EM = 12
_ADVICE = "A higher eps or a lower MinPts finds more."
_COLUMNS: tuple[tuple[str, str, Callable[[Track], Any]], ...] = (
    ("Source", "Double-click a source to name it", lambda t: (t.name.casefold(), t.source)),
    ("Onset", "When it starts", lambda track: track.onset_s),
    ("Offset", "When it ends", lambda track: track.offset_s),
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
    Role.DisplayRole,
    Role.TextAlignmentRole,
    Role.EditRole,
    Role.ToolTipRole,
    Role.DecorationRole,
}


class _Rows(QAbstractTableModel):
    def __init__(self, model: LocateModel, editor: SourceEditor, theme: Theme) -> None:
        super().__init__()
        self._model, self._editor, self._theme = model, editor, theme
        self.sources = SourceTracks()
        self.order = np.empty(0, int)
        """The row of `sources` in each line of the table."""
        self._sorting = (1, Qt.SortOrder.AscendingOrder)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        self.reload()

    def reload(self) -> None:
        self.beginResetModel()
        self.sources = self._model.analysis.sources
        self._cached_text = cache(self._text)
        column, order = self._sorting
        keys = [_COLUMNS[column][2](track) for track in self.sources.tracks]
        falling = order == Qt.SortOrder.DescendingOrder
        self.order = np.array(sorted(range(len(keys)), key=keys.__getitem__, reverse=falling), int)
        self.endResetModel()

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(_COLUMNS)

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == 0 else flags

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
        if role == Role.DisplayRole:
            return self._cached_text(self.order[index.row()], index.column())
        if role == Role.TextAlignmentRole:
            return _alignment(index.column())
        if role in (Role.EditRole, Role.ToolTipRole):
            name = self.sources.tracks[self.order[index.row()]].name
            return name if role == Role.EditRole else plain_tooltip(name)
        if role == Role.DecorationRole and index.column() == 0:
            return QColor(self._theme.colours.source(self.sources.colours[self.order[index.row()]]))
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = 0) -> bool:
        self._editor.rename(int(self.sources.identities[self.order[index.row()]]), str(value))
        return True

    def _text(self, row: int, column: int) -> str:
        track = self.sources.tracks[row]
        if column == 0:
            return self.sources.name(row)
        value = _COLUMNS[column][2](track)
        if column <= 2:
            return clock(value, 2 if self._model.view.extent[1] < 600 else 0)
        text = "" if isnan(value) else with_minus(str(round(value)))
        moving = column == 3 and track.spread_deg > _MOVING_DEG
        return text if column == 5 else f"{'↔ ' * moving}{text}°"


@cache
def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class SourcesTable(QTableView):
    wanted = pyqtSignal()
    """The table's panel should be brought to the front."""

    def __init__(self, model: LocateModel, editor: SourceEditor, theme: Theme) -> None:
        super().__init__()
        self._model, self._theme = model, theme
        self.rows = _Rows(model, editor, theme)
        self._following = False
        self.setModel(self.rows)
        self.setAccessibleName("Sources")
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableView.EditTrigger.DoubleClicked)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSortingEnabled(True)
        self.sortByColumn(1, Qt.SortOrder.AscendingOrder)
        self.rows.modelReset.connect(self._show_selection)
        self.rows.modelReset.connect(self._make_room_for_names)
        # The table reloads a little after the plots, so that it never delays their paint.
        self._catch_up = QTimer(self)
        self._catch_up.setSingleShot(True)
        self._catch_up.timeout.connect(self._show_sources)
        model.analysis.changed.connect(self._show_sources_soon)
        model.selection.changed.connect(self._show_selection)
        theme.changed.connect(self._restyle)
        self._restyle()

    def edit_name(self) -> None:
        """Open the editor on the first selected source."""
        self._show_sources()
        if (lines := self._selected_lines()) and not self._typing:
            self.wanted.emit()
            self.setFocus()
            self.edit(self.rows.index(lines[0], 0))

    def step(self, by: int) -> None:
        """Select the source so many lines on."""
        self._show_sources()
        if count := self.rows.rowCount():
            line = next(iter(self._selected_lines()), -1 if by > 0 else 0)
            identity = self.rows.sources.identities[self.rows.order[(line + by) % count]]
            self._model.selection.select([int(identity)], reveal=True)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._following:
            lines = {index.row() for index in self.selectedIndexes()}
            identities = self.rows.sources.identities[self.rows.order[list(lines)]]
            self._model.selection.select(identities.tolist(), reveal=len(lines) == 1)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        """Qt would skip the first line, and so could never select a lone source."""
        if event and event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up) and not self._selected_lines():
            self.step(1 if event.key() == Qt.Key.Key_Down else -1)
        else:
            super().keyPressEvent(event)

    def closeEditor(self, *arguments: Any) -> None:
        super().closeEditor(*arguments)
        self._show_sources()

    @property
    def _typing(self) -> bool:
        return self.state() == QTableView.State.EditingState

    def _restyle(self) -> None:
        across, down, metrics = self.horizontalHeader(), self.verticalHeader(), self.fontMetrics()
        assert across is not None and down is not None
        down.hide()
        down.setMinimumSectionSize(0)
        down.setDefaultSectionSize(metrics.height() + 6)
        across.setHighlightSections(False)
        across.setSortIndicatorShown(False)
        across.setMinimumSectionSize(0)
        across.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        gap = round(9 * self._theme.scale)
        self.setIconSize(QSize(10, 10) * self._theme.scale)
        for column, widest in enumerate(("0:00.00", "0:00.00", "↔ −180°", "−90°", "−88"), start=1):
            across.resizeSection(column, metrics.horizontalAdvance(widest) + gap)
        self._make_room_for_names()

    def _make_room_for_names(self) -> None:
        """The side panels widen for the longest name, up to a limit."""
        metrics = self.fontMetrics()
        names = {track.name for track in self.rows.sources.tracks}
        em, longest = metrics.height(), max(map(metrics.horizontalAdvance, names), default=0)
        fixed = sum(self.columnWidth(column) for column in range(1, len(_COLUMNS)))
        # The margin holds the colour swatch, the cell's padding and a scroll bar.
        self.setMinimumWidth(fixed + min(max(longest + 3 * em, 4 * em), _WIDEST_NAME_EM * em))

    def _show_sources_soon(self) -> None:
        if not self._catch_up.isActive():
            self._catch_up.start(250 if self._model.live else 60)

    def _show_sources(self) -> None:
        if self.rows.sources is not self._model.analysis.sources and not self._typing:
            self.rows.reload()

    def _selected_lines(self) -> list[int]:
        chosen = self.rows.sources.among(self._model.selection.identities)
        return np.flatnonzero(np.isin(self.rows.order, chosen)).tolist()

    def _show_selection(self) -> None:
        lines, chooser = self._selected_lines(), self.selectionModel()
        if not chooser or lines == sorted(index.row() for index in chooser.selectedRows()):
            return
        selection, flag = QItemSelection(), QItemSelectionModel.SelectionFlag
        for line in lines:
            selection.select(self.rows.index(line, 0), self.rows.index(line, len(_COLUMNS) - 1))
        self._following = True
        chooser.select(selection, flag.ClearAndSelect)
        if lines:
            chooser.setCurrentIndex(self.rows.index(lines[0], 0), flag.NoUpdate)
        self._following = False


class SourcesPanel(QWidget):
    """The table, under a note that says why it is empty or short, or why a merge failed."""

    def __init__(self, model: LocateModel, table: SourcesTable) -> None:
        super().__init__()
        self._analysis, self._table = model.analysis, table
        self.note = text_label(role="hint", wrap=True)
        self.note.setContentsMargins(6, 6, 6, 6)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.note, 0, Qt.AlignmentFlag.AlignTop)
        column.addWidget(table, 1)
        # The table takes whatever height the note leaves, and scrolls by itself.
        table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        model.analysis.changed.connect(self._show_note)
        model.analysis.explained.connect(self._show_note)
        self.show_table(True)

    def show_table(self, shown: bool) -> None:
        """A lesson hides the table until it has explained where sources come from."""
        self._table.setVisible(shown)
        self._show_note()

    def _show_note(self) -> None:
        analysis = self._analysis
        text = " ".join([*analysis.sources.refusals[:1], *analysis.notes])
        if analysis.complete and not len(analysis.sources):
            text = f"No sources were found. {text or _ADVICE}"
        if self._table.isHidden():
            text = "This step of the lesson hides the list of sources."
        self.note.setText(text)
        self.note.setVisible(bool(text))

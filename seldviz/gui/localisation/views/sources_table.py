"""The list of sources, in which they can be sorted, selected, named and opened to their events."""

from typing import Any

import numpy as np
from PyQt6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSize,
    Qt,
    QTimer,
    pyqtSignal,
)
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PyQt6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from seldviz.gui.localisation.editor import SourceEditor
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.views.settings_panels import EventControls
from seldviz.gui.localisation.views.source_rows import OPEN_ROLE, WIDEST_CELLS, SourceRows
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.theme import Theme

_WIDEST_NAME_EM = 12
_ADVICE = "A higher eps or a lower MinPts finds more."


class _NameCell(QStyledItemDelegate):
    """Puts the arrow that opens a source before its name.

    A tree view would do that, but it asks about every row at each reload, and there are thousands.
    """

    def paint(
        self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex
    ) -> None:
        arrow, name = QStyleOptionViewItem(option), QStyleOptionViewItem(option)
        em, is_open = option.fontMetrics.height(), index.data(OPEN_ROLE)
        arrow.rect.setWidth(2 * em if is_open is None else em)
        name.rect.adjust(arrow.rect.width(), 0, 0, 0)
        if style := option.widget.style():
            shape = QStyle.PrimitiveElement
            style.drawPrimitive(shape.PE_PanelItemViewItem, arrow, painter, option.widget)
            if is_open is not None:
                arrow.rect.adjust(em // 6, em // 6, -em // 6, -em // 6)
                pointing = shape.PE_IndicatorArrowDown if is_open else shape.PE_IndicatorArrowRight
                style.drawPrimitive(pointing, arrow, painter)
        super().paint(painter, name, index)


class SourcesTable(QTableView):
    wanted = pyqtSignal()
    """The table's panel should be brought to the front."""

    def __init__(self, model: LocateModel, editor: SourceEditor, theme: Theme) -> None:
        super().__init__()
        self._model, self._theme = model, theme
        self.rows = SourceRows(model, editor, theme)
        self._following = False
        self.setModel(self.rows)
        self.setItemDelegateForColumn(0, _NameCell(self))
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
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.clicked.connect(lambda index: self._go_to_event(index.row()))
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
        """Select the source so many places on."""
        self._show_sources()
        if lines := np.flatnonzero(self.rows.events < 0).tolist():
            at = next(map(lines.index, self._selected_lines()), -1 if by > 0 else 0)
            identity = self.rows.identity(lines[(at + by) % len(lines)])
            self._model.selection.select([identity], reveal=True)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._following:
            lines = list({index.row() for index in self.selectedIndexes()})
            went = len(lines) == 1 and self._go_to_event(lines[0])
            reveal = len(lines) == 1 and not went
            self._model.selection.select(map(self.rows.identity, lines), reveal)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if not self._press_arrow(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if not self._press_arrow(event):
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        key, lines = event.key() if event else None, self._selected_lines()
        if key in (Qt.Key.Key_Down, Qt.Key.Key_Up) and not lines:
            # Qt would skip the first line, and so could never select a lone source.
            self.step(1 if key == Qt.Key.Key_Down else -1)
        elif key in (Qt.Key.Key_Right, Qt.Key.Key_Left):
            self.rows.set_open(lines, key == Qt.Key.Key_Right)
        else:
            super().keyPressEvent(event)

    def closeEditor(self, *arguments: Any) -> None:
        super().closeEditor(*arguments)
        self._show_sources()

    @property
    def _typing(self) -> bool:
        return self.state() == QTableView.State.EditingState

    def _press_arrow(self, event: QMouseEvent | None) -> bool:
        """Open or close a source if the mouse is on its arrow, and say whether it is."""
        if not event or event.pos().x() > self.fontMetrics().height():
            return False
        index = self.indexAt(event.pos())
        if (is_open := index.data(OPEN_ROLE)) is not None:
            self.rows.set_open([index.row()], not is_open)
        return is_open is not None

    def _go_to_event(self, line: int) -> bool:
        """Move the playhead to that line's event, and say whether it has one."""
        if (event := self.rows.events[line]) >= 0:
            self._model.selection.go_to(self.rows.sources.events[event])
            self._model.view.reveal_playhead()
        return bool(event >= 0)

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
        for column, widest in enumerate(WIDEST_CELLS, start=1):
            across.resizeSection(column, metrics.horizontalAdvance(widest) + gap)
        self._make_room_for_names()

    def _make_room_for_names(self) -> None:
        """The side panels widen for the longest name, up to a limit."""
        metrics = self.fontMetrics()
        names = {track.name for track in self.rows.sources.tracks}
        em, longest = metrics.height(), max(map(metrics.horizontalAdvance, names), default=0)
        fixed = sum(self.columnWidth(column) for column in range(1, self.rows.columnCount()))
        # The margin holds the arrow, the colour swatch, the cell's padding and a scroll bar.
        self.setMinimumWidth(fixed + min(max(longest + 4 * em, 6 * em), _WIDEST_NAME_EM * em))

    def _show_sources_soon(self) -> None:
        if not self._catch_up.isActive():
            self._catch_up.start(250 if self._model.live else 60)

    def _show_sources(self) -> None:
        if self.rows.sources is not self._model.analysis.sources and not self._typing:
            self.rows.reload()

    def _selected_lines(self) -> list[int]:
        """The selected sources' own lines."""
        chosen = self.rows.sources.among(self._model.selection.identities)
        return np.flatnonzero(np.isin(self.rows.order, chosen) & (self.rows.events < 0)).tolist()

    def _show_selection(self) -> None:
        """An event's line may stand for its source."""
        lines, chooser, order = self._selected_lines(), self.selectionModel(), self.rows.order
        if not chooser or set(order[lines]) == {order[at.row()] for at in chooser.selectedRows()}:
            return
        last = self.rows.columnCount() - 1
        selection, flag = QItemSelection(), QItemSelectionModel.SelectionFlag
        for line in lines:
            selection.select(self.rows.index(line, 0), self.rows.index(line, last))
        self._following = True
        chooser.select(selection, flag.ClearAndSelect)
        if lines:
            chooser.setCurrentIndex(self.rows.index(lines[0], 0), flag.NoUpdate)
        self._following = False


class SourcesPanel(QWidget):
    """The table, between a note on why it is short or a merge failed, and the events' controls."""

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
        self.controls = EventControls(model)
        column.addWidget(self.controls)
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

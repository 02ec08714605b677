"""The Edit menu."""

from functools import partial

from seldviz.gui.localisation.editor import SourceEditor
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.views.sources_table import SourcesTable
from seldviz.gui.shared.page import Page


class EditCommands:
    def __init__(
        self, page: Page, model: LocateModel, editor: SourceEditor, table: SourcesTable
    ) -> None:
        self._model, self._history = model, editor.history
        add = partial(page.action, "&Edit")
        self.undo = add("&Undo", editor.undo, "Ctrl+Z")
        self.redo = add("&Redo", editor.redo, ("Ctrl+Shift+Z", "Ctrl+Y"))
        page.separate("&Edit")
        self.rename = add("&Name the source", table.edit_name, "F2")
        self.merge = add("&Merge the sources", editor.merge, "M")
        self.delete = add("&Delete the sources", editor.delete, ("Del", "Backspace"))
        page.separate("&Edit")
        add("Select the ne&xt source", partial(table.step, 1), "]")
        add("Select the &previous source", partial(table.step, -1), "[")
        add("Select n&one", partial(model.selection.select, ()), "Ctrl+Shift+A")
        table.addActions([self.rename, self.merge, self.delete])
        for signal in (model.selection.changed, model.analysis.changed, editor.changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        editable, history = self._model.recording is not None, self._history
        count = len(self._model.selection.tracks) * editable
        self.undo.setEnabled(editable and history.canUndo())
        self.redo.setEnabled(editable and history.canRedo())
        self.undo.setText(f"&Undo {history.undoText()}".strip())
        self.redo.setText(f"&Redo {history.redoText()}".strip())
        self.rename.setEnabled(count == 1)
        self.merge.setEnabled(count > 1)
        self.delete.setEnabled(count > 0)

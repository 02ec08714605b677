"""Naming, merging and deleting sources, with undo."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QUndoCommand, QUndoStack

from seldcore.errors import InputError
from seldcore.projects.edits import Edits, checked_name
from seldcore.spatial.tracks import Track
from seldviz.gui.localisation.model import LocateModel


class _Step(QUndoCommand):
    def __init__(self, text: str, model: LocateModel, after: Edits) -> None:
        super().__init__(text)
        self._model, self._before, self._after = model, model.edits, after

    def redo(self) -> None:
        self._model.set_edits(self._after)

    def undo(self) -> None:
        self._model.set_edits(self._before)


class SourceEditor(QObject):
    changed = pyqtSignal()
    """The history has changed. The stack's own signals are unsafe: they fire as it is destroyed."""
    failed = pyqtSignal(object)

    def __init__(self, model: LocateModel) -> None:
        super().__init__()
        self._model = model
        self.history = QUndoStack(self)
        model.replaced.connect(self.history.clear)
        model.replaced.connect(self.changed)

    def undo(self) -> None:
        self.history.undo()
        self.changed.emit()

    def redo(self) -> None:
        self.history.redo()
        self.changed.emit()

    def rename(self, identity: int, name: str) -> None:
        sources = self._model.analysis.sources
        for row in sources.among(frozenset({identity})):
            self._push("naming", partial(self._named, sources.tracks[row], name))

    def merge(self) -> None:
        """Make one source of those selected."""
        if len(tracks := self._model.selection.tracks) > 1:
            self._push("merging", partial(self._model.edits.merged, tracks))

    def delete(self) -> None:
        if tracks := self._model.selection.tracks:
            self._push("deleting", partial(self._model.edits.deleted, tracks))
            self._model.selection.select(())

    def _named(self, track: Track, name: str) -> Edits:
        edits = self._model.edits
        return edits if checked_name(name) == track.name else edits.named(track, name)

    def _push(self, text: str, edit: Callable[[], Edits]) -> None:
        """Make the edit a step of the history, or tell the user why it is refused."""
        try:
            edits = edit()
        except InputError as error:
            self.failed.emit(error)
            return
        if self._model.recording and edits != self._model.edits:
            self.history.push(_Step(text, self._model, edits))
            self.changed.emit()

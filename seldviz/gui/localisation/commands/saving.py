"""Projects in the File menu, and the question about unsaved work."""

from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QMessageBox

from seldcore.errors import InputError
from seldcore.projects.project import PROJECT_SUFFIX
from seldviz.gui.localisation.document import Document, write
from seldviz.gui.localisation.opener import Opener, remember
from seldviz.gui.shared.dialogs import AUDIO_FILTER, ask, ask_open, ask_save
from seldviz.gui.shared.jobs import Worker
from seldviz.gui.shared.page import Page

Button = QMessageBox.StandardButton


class SaveCommands:
    def __init__(self, page: Page, document: Document, opener: Opener) -> None:
        self._page, self._document, self._opener = page, document, opener
        self._worker = page.watch(Worker(page))
        add = partial(page.action, "&File")
        add("Open a &project…", self._open, "Ctrl+Shift+O")
        add("&Save the project", self._save, "Ctrl+S")
        add("Save the project &as…", partial(self._save, renaming=True), "Ctrl+Shift+S")
        page.separate("&File")
        opener.lost.connect(self._find_recording)

    def may_discard(self, closing: bool = False) -> bool:
        take, live = self._document.model.take, self._document.model.live
        stop = "Stop the live input? Sound that is not being recorded to a file will be lost."
        if live and ask(self._page, stop, Button.Yes | Button.Cancel) != Button.Yes:
            return False
        if not take or not self._document.unsaved(closing):
            return True
        answer = ask(
            self._page,
            f"Save your work on {take.title} as a project?",
            Button.Save | Button.Discard | Button.Cancel,
        )
        return self._save(waiting=True) if answer == Button.Save else answer == Button.Discard

    def _save(self, renaming: bool = False, waiting: bool = False) -> bool:
        """With `waiting`, whether it has been saved."""
        document, model = self._document, self._document.model
        take, project, path = model.take, document.project, document.path
        if take and (renaming or path is None):
            path = ask_save(self._page, "Save the project", take.recording.stem + PROJECT_SUFFIX)
        if not (path and project):
            return False

        def saved(_: object = None) -> None:
            if model.take is take:
                document.mark_saved(path, project)
            remember(path)
            self._page.status.emit(f"Saved {path}")

        save = partial(write, path, project, model.reference_source)
        if not waiting:
            self._worker.submit("Saving", lambda _: save(), saved)
            return False
        try:
            save()
        except InputError as error:
            self._page.complain(error)
            return False
        saved()
        return True

    def _open(self) -> None:
        if path := ask_open(self._page, "Open a project", f"Projects (*{PROJECT_SUFFIX})"):
            self._opener.open_project(path)

    def _find_recording(self, project: Path) -> None:
        if path := ask_open(self._page, "Find the project’s recording", AUDIO_FILTER):
            self._opener.open_project(project, path)

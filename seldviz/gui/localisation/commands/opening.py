"""The File menu's ways to open something."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from seldcore.audio.recording import Recording
from seldcore.errors import Cancelled
from seldcore.outputs import FileInTheWay
from seldcore.spatial.tracks import Track
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.opener import Opener, recent_paths
from seldviz.gui.localisation.take import Reference
from seldviz.gui.shared.dialogs import AUDIO_FILTER, ask_open, ask_open_several, ask_to_replace
from seldviz.gui.shared.jobs import Task
from seldviz.gui.shared.page import Page

if TYPE_CHECKING:
    from seldviz.gui.localisation.scene_request import SceneRequest

GEOMETRY_FILTER = "Array geometry (*.toml)"


class OpenCommands:
    def __init__(self, page: Page, model: LocateModel, opener: Opener) -> None:
        self._page, self._opener = page, opener
        add = partial(page.action, "&File")
        self.open = add("&Open…", self._open, "Ctrl+O", "folder-open-outline")
        page.choice_menu(
            "&File",
            "Open &recent",
            lambda: {path: f"{path.name}  ({path.parent})" for path in recent_paths()},
            lambda path: opener.open_paths([path]),
        )
        add("Open several files as o&ne recording…", self._open_parts)
        add("Open an array by its &geometry…", self._open_array)
        add("Open the &demo scene", opener.open_demo)
        add("Ne&w labelled scene…", self._make_scene, "Ctrl+N")
        page.separate("&File")
        self.reference = add("Open a re&ference…", self._open_reference, "Ctrl+R", "target")
        self.no_reference = add(
            "Remove the reference", lambda: model.set_reference(Reference()), icon="close"
        )
        page.separate("&File")

        def enable() -> None:
            self.reference.setEnabled(model.recording is not None)
            self.no_reference.setEnabled(len(model.reference) > 0)

        model.reference_changed.connect(enable)
        opener.geometry_wanted.connect(self._ask_geometry)

    def _open(self) -> None:
        if paths := ask_open_several(self._page, "Open a recording", AUDIO_FILTER):
            self._opener.open_paths(paths)

    def _open_parts(self) -> None:
        if paths := ask_open_several(self._page, "Choose all of the parts", AUDIO_FILTER):
            self._opener.open_files(paths, as_parts=True)

    def _open_array(self) -> None:
        paths = ask_open_several(self._page, "Open an array’s recording", AUDIO_FILTER)
        if paths:
            self._ask_geometry(partial(self._opener.open_files, paths, as_parts=len(paths) > 1))

    def _ask_geometry(self, open_with: Callable[[Path], object]) -> None:
        if geometry := ask_open(self._page, "Choose its geometry", GEOMETRY_FILTER):
            open_with(geometry)

    def _open_reference(self) -> None:
        if path := ask_open(self._page, "Open a reference", "CSV (*.csv);;All files (*)"):
            self._opener.open_reference(path)

    def _make_scene(self) -> None:
        from seldviz.gui.localisation.views.scene_dialog import SceneDialog

        dialog = self._page.findChild(SceneDialog)
        if dialog is None:
            dialog = SceneDialog(self._page)
            dialog.accepted.connect(lambda: self._open_scene(dialog.order))
        dialog.open()

    def _open_scene(self, request: "SceneRequest") -> None:
        def make(task: Task) -> tuple[Recording, list[Track]]:
            try:
                return request.make(task)
            except FileInTheWay as refusal:
                task.post(ask, refusal)
                raise Cancelled from refusal

        def ask(refusal: FileInTheWay) -> None:
            if ask_to_replace(self._page, refusal):
                self._open_scene(replace(request, overwrite=True))

        self._opener.open_made("Making scenes", make)

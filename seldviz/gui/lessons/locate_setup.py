"""Sets the Locate tab up for a step, and gives the user's settings back afterwards."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject, Qt

from seldcore.audio.recording import open_recording
from seldcore.evaluation.references import reference_beside
from seldcore.localisation.frames import Signal
from seldcore.progress import Progress
from seldcore.projects.edits import Edits
from seldviz.gui.lessons.lesson import LocateSetup
from seldviz.gui.lessons.scripted_scene import ScriptedScene
from seldviz.gui.localisation.page import LocatePage
from seldviz.gui.localisation.take import Reference, Take


class LocateStepSetup(QObject):
    def __init__(self, page: LocatePage) -> None:
        super().__init__(page)
        self.page = page
        self._sound: ScriptedScene | Path | None = None
        self._opened: tuple[Take, Reference] | None = None
        self._before: LocateSetup | None = None
        self._showed_srp = page.model.showing_srp
        # The call is queued because the document learns only afterwards that it is a project.
        page.model.replaced.connect(self._check_recording, Qt.ConnectionType.QueuedConnection)

    def prepare(self, setup: LocateSetup, progress: Progress) -> Callable[[], bool]:
        """Runs on a worker. What it returns shows the step, unless the user says no."""
        opened = self._opened if setup.sound == self._sound else None
        take, reference = opened or _open(setup.sound, progress)
        for settings in filter(None, (setup.settings, setup.compare)):
            Signal.of(take.recording, settings)  # This refuses an order that the recording lacks.
        return partial(self._show, setup, take, reference)

    def finish(self) -> None:
        self.page.sources_panel.show_table(True)
        if not self._users_own:
            self._restore_settings()
        self._sound = self._opened = self._before = None

    def _restore_settings(self) -> None:
        """A lesson's settings are often wrong on purpose, so they must not reach other files."""
        model, document = self.page.model, self.page.document
        before, self._before = self._before, None
        if not (before and model.recording) or document.path:
            return
        settings, saved = before.settings, not document.unsaved(closing=True)
        if settings.order > model.recording.order:
            settings = settings.changed({"order": 0})
        model.set_settings(settings)
        model.set_layers(before.layers)
        model.show_srp(self._showed_srp)
        model.compare_with(None)
        if saved:
            document.mark_saved(None, document.project)

    def _check_recording(self) -> None:
        if self._users_own:
            self.page.sources_panel.show_table(True)
            self._restore_settings()

    @property
    def _users_own(self) -> bool:
        """Whether what is on show is anything but the lesson's sound, or has become a project."""
        model = self.page.model
        ours = self._opened is not None and model.take is self._opened[0] and not model.live
        return not ours or self.page.document.path is not None

    def _show(self, setup: LocateSetup, take: Take, reference: Reference) -> bool:
        page, model = self.page, self.page.model
        users_own = self._users_own
        # A lesson replaces the settings too, so it asks the same question as closing the window.
        if (users_own or model.edits != Edits()) and not page.saving.may_discard(closing=True):
            return False
        if users_own:
            self._before = LocateSetup(settings=model.settings, layers=tuple(model.layers))
            self._showed_srp = model.showing_srp
        for worker in (page.opener.worker, page.tuner.worker):
            worker.cancel()
        page.banner.hide()
        model.compare_with(None)
        if users_own or model.take is not take or model.edits != Edits():
            model.show(take, reference, setup.settings)
        else:  # The recording stays open, and so keeps its cached maps and its colours.
            model.set_settings(setup.settings)
            model.set_stretch(None)
            model.set_reference(reference)
            model.selection.select(())
            model.view.show_all()
        self._sound, self._opened = setup.sound, (take, reference)
        page.document.mark_saved(None, page.document.project)
        model.show_srp(False)
        model.set_layers(setup.layers)
        model.compare_with(setup.compare)
        page.workspace.show_panel(setup.panel.capitalize())
        page.sources_panel.show_table(setup.table)
        model.player.pause()
        model.player.seek(setup.playhead_s)
        if setup.play:
            model.player.set_looping(True)
            model.player.play()
        return True


def _open(sound: ScriptedScene | Path, progress: Progress) -> tuple[Take, Reference]:
    if isinstance(sound, ScriptedScene):
        recording, tracks = sound.render(progress)
        return Take(recording, progress), Reference(tracks)
    take, path = Take(open_recording(sound), progress), reference_beside(sound)
    return take, Reference.read(path) if path else Reference()

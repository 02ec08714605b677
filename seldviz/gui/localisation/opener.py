"""Opening recordings and what goes with them. Whatever fails, the open recording stays open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.audio.layouts import ConventionError, convention_name
from seldcore.audio.parts import recordings_in
from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import InputError
from seldcore.evaluation.references import reference_beside
from seldcore.localisation.settings import load_settings
from seldcore.projects.project import PROJECT_SUFFIX, Project, RecordingMissing, load_project
from seldcore.spatial.rotation import Orientation
from seldcore.spatial.tracks import Track
from seldviz.gui.localisation.document import Document
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.take import Reference, Take
from seldviz.gui.shared.jobs import Task, Worker, explain
from seldviz.gui.shared.preferences import preferences, remembered_list

Choices = dict[str, Callable[[], object]]
_RECENT = 10
_DEMO_MOMENT_S = 5.6
"""Three sources sound then, and the moving ones have left trails."""


def recent_paths() -> list[Path]:
    return [Path(path) for path in remembered_list("locate/recent")]


class Opener(QObject):
    starting = pyqtSignal()
    lost = pyqtSignal(object)
    """The user wants to say where the recording of the project at this path has gone."""
    geometry_wanted = pyqtSignal(object)
    """The user wants to choose a geometry file, which is to be given to this function."""
    said = pyqtSignal(str, object)
    """Something that the user must know, and the `Choices` that it leaves."""

    def __init__(
        self, model: LocateModel, document: Document, may_discard: Callable[[], bool]
    ) -> None:
        """`may_discard` asks about unsaved work, just before a recording is replaced."""
        super().__init__()
        self._model, self._document, self._may_discard = model, document, may_discard
        self.worker = Worker(self)
        self._references = Worker(self)
        self._references.failed.connect(lambda error: self.said.emit(explain(error), {}))
        model.opened.connect(self._references.cancel)
        model.opened.connect(lambda: self.worker.cancel() if model.live else None)
        self._tried_demo = False
        self.worker.failed.connect(self._fall_back)
        model.captured.connect(self._open_capture)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open any mixture of a project, a recording or its parts, a reference and settings."""
        references = [path for path in paths if path.suffix.lower() == ".csv"]
        settings = [path for path in paths if path.suffix.lower() == ".toml"]
        audio = [path for path in paths if path not in references + settings]
        if project := next((path for path in paths if path.suffix.lower() == PROJECT_SUFFIX), None):
            self.open_project(project)
        elif audio:
            self.open_files(audio, reference=next(iter(references), None))
        elif self._model.take is None:
            self.open_demo()
        elif references:
            self.open_reference(references[0])
        for path in settings:
            try:
                self._model.set_settings(load_settings(path))
            except InputError as error:
                self.said.emit(str(error), {})

    def open_files(
        self,
        paths: Sequence[Path],
        convention: str | Path | None = None,
        reference: Path | None = None,
        as_parts: bool = False,
    ) -> None:
        """Open the first recording among `paths`, or with `as_parts` all of them as one."""

        def load(task: Task) -> Callable[[], None]:
            one = len(paths) == 1 and not paths[0].is_dir()
            found = list(paths[:1] if one or as_parts else recordings_in(paths))
            try:
                recording = open_recording(paths if as_parts else found[0], convention)
            except ConventionError as error:
                again = partial(self.open_files, paths, reference=reference, as_parts=as_parts)
                return partial(self._offer_conventions, error, again)
            take = Take(recording, task.progress, chosen=convention is not None)
            labels, notes = _read_reference(reference or reference_beside(recording.paths[0]))
            if len(found) > 1:
                notes.append(f"{take.title} is the first of {len(found)} recordings given.")
            return partial(self._show, take, labels, notes)

        self._submit("Opening", load)

    def open_project(self, path: Path, moved_to: Path | None = None) -> None:
        def load(task: Task) -> Callable[[], None]:
            try:
                project = load_project(path, moved_to)
            except RecordingMissing as error:
                return partial(self._ask, str(error), {"Find it…": partial(self.lost.emit, path)})
            take = Take(project.recording, task.progress, chosen=True)
            reference, notes = _read_reference(project.reference)
            return partial(self._show, take, reference, [*project.notes, *notes], project, path)

        self._submit("Opening", load)

    def open_demo(self) -> None:
        def make(task: Task) -> tuple[Recording, Sequence[Track]]:
            from seldcore.simulation.demo import demo_scene

            return demo_scene()

        self.open_made("Making the demo scene", make, self._model.take is None, _DEMO_MOMENT_S)

    def open_made(
        self,
        label: str,
        make: Callable[[Task], tuple[Recording, Sequence[Track]]],
        quietly: bool = False,
        playhead_s: float = 0.0,
    ) -> None:
        """Open the recording and reference that `make` returns on the worker."""

        def show(take: Take, reference: Reference) -> None:
            self._show(take, reference, [])
            if self._model.take is take:
                self._model.player.seek(playhead_s)

        def load(task: Task) -> Callable[[], None]:
            recording, tracks = make(task)
            return partial(show, Take(recording, task.progress), Reference(tracks))

        self._submit(label, load, quietly)

    def reread(
        self, convention: str | Path | None = None, orientation: Orientation | None = None
    ) -> None:
        """Read the open files in another convention or orientation, and keep all the rest."""
        if not (old := self._model.take) or not old.recording.paths:
            self.said.emit("Only a recording that comes from a file can be read another way.", {})
            return
        convention = convention or old.chosen_convention

        def load(task: Task) -> Callable[[], None]:
            was = old.recording
            recording = open_recording(was.paths, convention, orientation or was.orientation)
            take = Take(recording, task.progress, chosen=convention is not None)
            return partial(replace, take)

        def replace(take: Take) -> None:
            self._model.replace_take(take)
            if take.recording.defect not in ("", old.recording.defect):
                self.said.emit(take.recording.defect, {})

        self._submit("Opening", load)

    def open_reference(self, path: Path) -> None:
        self._references.submit("Reading", lambda _: _reference(path), self._model.set_reference)

    def shut_down(self) -> None:
        self.worker.shut_down()
        self._references.shut_down()

    def _submit(
        self, label: str, load: Callable[[Task], Callable[[], None]], quietly: bool = False
    ) -> None:
        """`load` runs on the worker, and what it returns runs on the window's thread."""
        if not quietly:
            self.starting.emit()
        self.worker.submit(label, load, lambda finish: finish())

    def _show(
        self,
        take: Take,
        reference: Reference,
        notes: list[str],
        project: Project | None = None,
        path: Path | None = None,
    ) -> None:
        if not self._may_discard():
            return
        if project:
            self._model.show(take, reference, project.settings, project.span, project.edits)
        else:
            self._model.show(take, reference)
        self._document.mark_saved(path, self._document.project)
        if path := path or take.recording.path:
            remember(path)
        if notes := [*filter(None, [take.recording.defect]), *notes]:
            self.said.emit(" ".join(notes), {})

    def _offer_conventions(self, error: ConventionError, again: Callable[..., object]) -> None:
        choices: Choices = {}
        if error.raw:
            choices["Choose its geometry…"] = partial(self.geometry_wanted.emit, again)
        for key in error.choices:
            doubted = "" if key in error.likely else " anyway"
            choices[f"Read as {convention_name(key)}{doubted}"] = partial(again, key)
        limit = " A geometry file can describe any array but a flat one." * error.raw
        self._ask(f"{error.problem}.{limit}", choices)

    def _ask(self, text: str, choices: Choices) -> None:
        self.said.emit(text, choices)
        self._fall_back()

    def _fall_back(self) -> None:
        """A window that was started on a bad file is not left empty."""
        if self._model.take is None and not self._tried_demo:
            self._tried_demo = True
            self.open_demo()

    def _open_capture(self, recording: Recording | None) -> None:
        self._model.resume()
        if recording is None:
            self._fall_back()
            return

        def show(take: Take) -> None:
            take.captured = True
            self._show(take, Reference(), [])
            if self._model.take is not take:
                self.said.emit("The live capture is not open.", {"Open it": partial(show, take)})

        self.worker.submit("Opening", lambda task: Take(recording, task.progress, True), show)


def remember(path: Path) -> None:
    recent = dict.fromkeys([path.absolute(), *recent_paths()])
    preferences().setValue("locate/recent", [str(each) for each in recent][:_RECENT])


def _reference(path: Path) -> Reference:
    if not (reference := Reference.read(path)).tracks:
        raise InputError(f"{path} holds no events to score against; choose another reference.")
    return reference


def _read_reference(path: Path | None) -> tuple[Reference, list[str]]:
    """A bad reference is reported, and does not keep its recording from opening."""
    try:
        return _reference(path) if path else Reference(), []
    except InputError as error:
        return Reference(), [f"The reference is left out: {error}"]

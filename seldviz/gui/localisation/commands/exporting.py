"""The File menu's exports. Each is of the whole stretch, with the settings and edits on show."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QMenu, QMessageBox, QWidget

from seldcore.audio.recording import Recording
from seldcore.evaluation.annotations import DIALECTS
from seldcore.evaluation.dialect_writers import DCASE_WRITERS, require_room_for_estimates
from seldcore.localisation.tracks_csv import write_tracks
from seldcore.outputs import FileInTheWay, Output
from seldcore.projects.exports import EXPORTS, export, output_for, require_exportable
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.views.pictures import picture_saver
from seldviz.gui.localisation.views.workspace import LocateWorkspace
from seldviz.gui.shared.actions import make_action
from seldviz.gui.shared.dialogs import ask, ask_folder, ask_save, ask_to_replace
from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.page import Page
from seldviz.gui.shared.sphere_view import SphereView

if TYPE_CHECKING:
    from seldcore.localisation.pipeline import Result

_TITLES = {
    "events": "Events as &JSON…",
    "labels": "Events as &Audacity labels…",
    "sources": "Each source as a &WAV…",
}


class ExportCommands:
    def __init__(self, page: Page, model: LocateModel, workspace: LocateWorkspace) -> None:
        self._page, self._model, self._workspace = page, model, workspace
        self._workers: list[Worker] = []
        view, menu = workspace.analysis_view, QMenu("&Export", page)
        page.menus["&File"].append(menu)

        def add(parent: QMenu, text: str, slot: Callable[[], object], *keys: str) -> None:
            parent.addAction(make_action(page, text, slot, keys))

        add(menu, "&Tracks as CSV…", partial(self._tracks, "tracks"), "Ctrl+E")
        dialects = QMenu("Tracks in a &DCASE dialect", menu)
        menu.addMenu(dialects)
        for name in DCASE_WRITERS:
            add(dialects, f"{DIALECTS[name].description}…", partial(self._tracks, name))
        for kind, title in _TITLES.items():
            add(menu, title, partial(self._from_library, kind))
        add(menu, "Timeline &figure as SVG, PDF or PNG…", partial(self._plot, "timeline"))
        add(menu, "&Mean map figure as SVG, PDF or PNG…", partial(self._plot, "sky"))
        menu.addSeparator()
        for text, widget, name, others in (
            ("&Sphere as PNG or SVG…", view.sphere, "sphere", (".svg",)),
            ("F&lat map as PNG or SVG…", view.flat, "flat_map", (".svg",)),
            ("T&imeline as PNG…", view.timeline, "timeline", ()),
            ("Table &of sources as PNG…", workspace.focusable["Sources"], "sources", ()),
            ("All &views as PNG…", workspace, "views", ()),
        ):
            add(menu, text, partial(self._picture, widget, name, others))
        add(menu, "Moving sphere with sound as M&P4…", partial(self._plot, "video"))
        model.opened.connect(lambda: menu.setEnabled(model.recording is not None))

    def may_abandon(self) -> bool:
        buttons = QMessageBox.StandardButton
        question = "An export is still being written. Close without it?"
        busy = any(worker.busy for worker in self._workers)
        return (
            not busy or ask(self._page, question, buttons.Close | buttons.Cancel) == buttons.Close
        )

    def _output(self, path: Path | None, overwrite: bool) -> Output | None:
        recording, reference = self._model.recording, self._model.reference_source.path
        if not (path and recording):
            return None
        return output_for(Output(path, [reference] if reference else []), recording, overwrite)

    def _ask_path(self, name: str, suffix: str, *others: str) -> Output | None:
        stem = self._model.recording.stem if self._model.recording else "seldviz"
        path = ask_save(self._page, "Export", f"{stem}_{name}{suffix}", others)
        return self._output(path, overwrite=True)

    def _tracks(self, dialect: str) -> None:
        edits = self._model.edits

        def check(path: Output, recording: Recording) -> None:
            require_room_for_estimates(path, dialect, recording.path)

        def write(path: Output, result: "Result", task: Task) -> None:
            DCASE_WRITERS.get(dialect, write_tracks)(path, edits.apply(result.tracks).tracks)

        self._submit(self._ask_path(dialect, ".csv"), check, write)

    def _from_library(self, kind: str) -> None:
        edits, suffixes = self._model.edits, EXPORTS[kind].suffixes

        def write(path: Output, result: "Result", task: Task) -> None:
            export(path, result, kind, edits, progress=task.progress)

        if suffixes:
            path = self._ask_path(kind, *suffixes)
        else:
            path = self._output(ask_folder(self._page, "Export to"), overwrite=False)
        self._submit(path, partial(require_exportable, kind=kind), write)

    def _plot(self, kind: str) -> None:
        """Export a figure or video in the colours on show, so the analysis must have finished."""
        model, path = self._model, self._ask_path(kind, *EXPORTS[kind].suffixes)
        edits, colours = model.edits, model.analysis.clusters.source_colours
        shown_map, head = model.shown_map(model.analysis), self._page.output.head

        def write(path: Output, result: "Result", task: Task) -> None:
            from seldcore.plotting.figures import write_map, write_timeline
            from seldcore.plotting.video import write_video

            options = edits.apply(result.tracks).tracks, task.progress, colours
            if kind == "video":
                write_video(path, replace(result, settings=shown_map), *options, head)
            else:
                (write_timeline if kind == "timeline" else write_map)(path, result, *options)

        if path and not model.analysis.complete:
            self._page.banner.say("The analysis is not finished; export this when it is.")
        else:
            self._submit(path, partial(require_exportable, kind=kind), write)

    def _picture(self, view: QWidget, name: str, others: tuple[str, ...]) -> None:
        if isinstance(view, SphereView) and not self._workspace.analysis_view.has_sphere:
            self._page.banner.say("There is no sphere without OpenGL; export the flat map.")
            return
        if path := self._ask_path(name, ".png", *others):
            save = picture_saver(view, path)
            self._export(path, lambda _: save())

    def _submit(
        self,
        path: Output | None,
        check: Callable[[Output, Recording], None],
        write: Callable[[Output, "Result", Task], None],
    ) -> None:
        """`check` refuses the place, if it must, before the analysis."""
        model = self._model
        recording, settings, span = model.recording, model.settings, model.whole
        if not (path and recording):
            return

        def job(task: Task) -> FileInTheWay | None:
            try:
                check(path, recording)
            except FileInTheWay as refusal:
                return refusal
            result = model.analysis.pipeline(recording).run(settings, span, task.progress)
            result.find_sources(task.progress)
            write(path, result, task)
            return None

        def again() -> None:
            if model.recording is recording:
                self._submit(replace(path, overwrite=True), check, write)

        self._export(path, job, again)

    def _export(
        self,
        path: Output,
        job: Callable[[Task], FileInTheWay | None],
        again: Callable[[], None] = lambda: None,
    ) -> None:
        """`again` is called if the job finds a file in its way, and the user lets that go."""

        def ended(refusal: FileInTheWay | None) -> None:
            if refusal is None:
                self._page.status.emit(f"Exported {path}")
            elif ask_to_replace(self._page, refusal):
                again()

        # A worker drops its job for a newer one, so each export under way has its own.
        if (worker := next((each for each in self._workers if not each.busy), None)) is None:
            self._workers.append(worker := self._page.watch(Worker(self._page)))
        worker.submit("Exporting", job, ended)

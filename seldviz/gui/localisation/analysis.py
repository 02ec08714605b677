"""Runs the library's progressive analysis on a worker, and holds the latest results for views."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.audio.recording import Recording
from seldcore.evaluation.metrics import Scores
from seldcore.interactive.identities import Identities
from seldcore.interactive.progressive import Request, Update, analyse_progressively
from seldcore.interactive.results import Clusters, SourceTracks
from seldcore.localisation.settings import LocateSettings
from seldviz.gui.localisation.map_feed import MapFeed
from seldviz.gui.shared.jobs import Task, Worker

if TYPE_CHECKING:  # These load numba, which can wait until the window is up.
    from seldcore.localisation.pipeline import Pipeline
    from seldviz.gui.localisation.live.source import LiveInput, LiveResult

_LIVE_STEP_S = 0.04
"""A live input is analysed no more often than this."""


class Analysis(QObject):
    """One set of settings, applied to the open recording or to a live input."""

    changed = pyqtSignal()
    explained = pyqtSignal()
    """The `notes` have arrived."""

    def __init__(self, settings: LocateSettings) -> None:
        super().__init__()
        self.settings = settings
        self.worker = Worker(self)
        self.explainer = Worker(self)
        """Works out the notes, which can be slow, without holding up the next slider move."""
        self.maps = MapFeed()
        self.clear()

    def clear(self) -> None:
        self.worker.cancel()
        self.explainer.cancel()
        self.clusters, self.sources = Clusters(), SourceTracks()
        self.scores: Scores | None = None
        self.notes: list[str] = []
        """Why nothing or little was found."""
        self.complete = False
        """Whether all that is shown is for the whole stretch and the newest settings."""
        self._pipeline: Pipeline | None = None
        self._identities = Identities()
        self.changed.emit()

    def pipeline(self, recording: Recording) -> "Pipeline":
        """The recording's cached pipeline. The first call is slow, so only workers may make it."""
        from seldcore.localisation.pipeline import Pipeline

        pipeline = self._pipeline
        if pipeline is None or pipeline.recording is not recording:
            pipeline = self._pipeline = Pipeline(recording)
        return pipeline

    def run(self, recording: Recording, request: Request) -> None:
        self.explainer.cancel()
        self.complete, self.notes, identities = False, [], self._identities

        def analyse(task: Task) -> None:
            def show(update: Update) -> None:
                # Clusters that come alone are drawn before the work on their tracks goes on.
                post = task.post_and_wait if update.sources is None else task.post
                post(self._show, task, update)

            pipeline = self.pipeline(recording)
            analyse_progressively(pipeline, request, identities, show, task.progress, task.wait)

        self.worker.submit("Analysing", analyse)

    def listen(self, source: "LiveInput", heard: Callable[["LiveResult"], object]) -> None:
        """Follow a live input with whatever `settings` holds, until the worker is cancelled."""
        identities = self._identities

        def show(task: Task, live: "LiveResult", update: Update) -> None:
            self.maps.latest = live.power
            heard(live)
            self._show(task, update)

        def follow(task: Task) -> None:
            while True:
                due_s = time.monotonic() + _LIVE_STEP_S
                live = source.look(self.settings)
                identities.forget_before(live.result.span[0])
                clusters = Clusters.of(live.result, identities)
                update = Update(clusters, SourceTracks(live.result.tracks, clusters))
                # Analysing during the paint would be slow, and so its result would be stale.
                task.post_and_wait(show, task, live, update)
                task.wait(due_s - time.monotonic())

        self.worker.submit("Listening", follow)

    def shut_down(self) -> None:
        for worker in (self.worker, self.explainer, self.maps.worker):
            worker.shut_down()

    def _show(self, task: Task, update: Update) -> None:
        """Until an update brings new tracks, the old ones stay on show."""
        self.clusters, final = update.clusters, update.final
        self.complete = final is not None and not task.superseded
        if update.sources is not None:
            self.sources, self.scores = update.sources, update.scores
        if final and self.complete:
            self.explainer.submit("Explaining", lambda _: final.notes, self._show_notes)
        self.changed.emit()

    def _show_notes(self, notes: list[str]) -> None:
        self.notes = notes
        self.explained.emit()

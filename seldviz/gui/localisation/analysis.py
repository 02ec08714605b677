"""Runs the library's progressive analysis on a worker, and holds the latest results for views."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.audio.recording import Recording
from seldcore.evaluation.metrics import Scores
from seldcore.interactive.identities import Identities
from seldcore.interactive.live import LiveUpdates
from seldcore.interactive.progressive import (
    Request,
    Update,
    analyse_progressively,
    clusters_in_view,
)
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
        self.clusterer = Worker(self, urgent=True)
        """Answers a slider with clusters while `worker` is busy with an earlier value's sources."""
        self.explainer = Worker(self)
        """Works out the notes, which can be slow, without holding up the next slider move."""
        self.worker.cancelled.connect(self.clusterer.cancel)
        self.maps = MapFeed()
        self._asked = self._shown = 0
        """The numbers of the latest request, and of the one whose clusters are on show."""
        self.clear()

    def clear(self) -> None:
        self.worker.cancel()
        self.clusterer.cancel()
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
        number = self._asked = self._asked + 1

        def analyse(task: Task) -> None:
            def show(update: Update) -> None:
                # Clusters that come alone are drawn before the work on their sources goes on.
                post = task.post_and_wait if update.sources is None else task.post
                post(self._show, task, number, update)

            pipeline = self.pipeline(recording)
            analyse_progressively(pipeline, request, identities, show, task.progress, task.wait)

        def cluster(task: Task) -> None:
            if clusters := clusters_in_view(self.pipeline(recording), request, identities):
                task.post_and_wait(show_early, task, clusters)

        def show_early(task: Task, clusters: Clusters) -> None:
            if number > self._shown:
                self._show(task, number, Update(clusters))

        if self.worker.busy and self._pipeline:
            self.clusterer.submit("Clustering", cluster)
        self.worker.submit("Analysing", analyse)

    def listen(
        self,
        source: "LiveInput",
        shown_map: Callable[[], str],
        heard: Callable[["LiveResult"], object],
    ) -> None:
        """Follow a live input with whatever `settings` holds, until the worker is cancelled."""
        identities = self._identities

        def show(task: Task, live: "LiveResult", update: Update) -> None:
            self.maps.latest = live.power
            heard(live)
            self._show(task, self._asked, update)

        def follow(task: Task) -> None:
            with ThreadPoolExecutor(1, "seldviz-sources") as executor:
                updates = LiveUpdates(identities, executor)
                while True:
                    due_s = time.monotonic() + _LIVE_STEP_S
                    live = source.look(self.settings, shown_map())
                    # Analysing during the paint would be slow, and so its result would be stale.
                    task.post_and_wait(show, task, live, updates.update(live.result))
                    task.wait(due_s - time.monotonic())

        self.worker.submit("Listening", follow)

    def shut_down(self) -> None:
        for worker in (self.worker, self.clusterer, self.explainer, self.maps.worker):
            worker.shut_down()

    def _show(self, task: Task, number: int, update: Update) -> None:
        """Until an update brings new sources, the old ones stay on show."""
        if number >= self._shown:
            self.clusters, self._shown = update.clusters, number
        final = update.final
        self.complete = final is not None and not task.superseded
        if update.sources is not None:
            self.sources, self.scores = update.sources, update.scores
        if final and self.complete:
            self.explainer.submit("Explaining", lambda _: final.notes, self._show_notes)
        self.changed.emit()

    def _show_notes(self, notes: list[str]) -> None:
        self.notes = notes
        self.explained.emit()

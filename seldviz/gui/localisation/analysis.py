"""One set of settings applied to a recording: what is on screen first, then the rest."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from seldcore.audio.recording import Recording
from seldcore.evaluation.metrics import Scorer, Scores
from seldcore.localisation.settings import PRESETS, SLIDERS, LocateSettings
from seldcore.progress import unreported
from seldcore.projects.edits import Edits
from seldcore.spatial.directions import to_angles
from seldcore.spatial.tracks import Span, Track
from seldviz.gui.localisation.findings import Clusters, Sources
from seldviz.gui.localisation.identities import Identities
from seldviz.gui.localisation.listening import LIVE_S, LiveSource, Moment
from seldviz.gui.localisation.map_feed import MapFeed
from seldviz.gui.shared.jobs import Task, Worker

if TYPE_CHECKING:  # these load numba, which can wait until the window is up
    from seldcore.localisation.peaks import Peaks
    from seldcore.localisation.pipeline import Pipeline, Result

SHORT_S = 64.0
"""Up to this length, a recording is always analysed whole."""
_FIRST_S = 8.0
_SETTLE_S = 0.25
"""How long a slider rests before the part that is off screen is redone."""
_AT_ONCE_S = 0.03
"""Trajectories that are ready this soon are drawn with their clusters, in one paint."""
_LIVE_STEP_S = 0.04


@lru_cache(maxsize=16)
def map_settings(settings: LocateSettings) -> LocateSettings:
    """The settings with the sliders at rest, and so equal for all that share their maps."""
    return settings.changed({name: getattr(PRESETS[settings.preset], name) for name in SLIDERS})


@dataclass(frozen=True)
class Request:
    recording: Recording
    settings: LocateSettings
    whole: Span
    view: Span
    reference: Sequence[Track]
    edits: Edits


class Analysis(QObject):
    changed = pyqtSignal()
    explained = pyqtSignal()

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
        self.notes: list[str] = []
        """Why nothing or little was found. They come a moment after a complete result."""
        self.clusters, self.sources = Clusters(), Sources()
        self.scores: Scores | None = None
        self.complete = False
        """Whether all that is shown is for the whole stretch and the newest settings."""
        self._pipeline: Pipeline | None = None
        self._identities = Identities()
        self._mapped: dict[tuple[int, LocateSettings], Span] = {}
        self.changed.emit()

    def pipeline(self, recording: Recording) -> "Pipeline":
        """For workers only: the first call is slow."""
        from seldcore.localisation.pipeline import Pipeline

        pipeline = self._pipeline
        if pipeline is None or pipeline.recording is not recording:
            pipeline = self._pipeline = Pipeline(recording)
        return pipeline

    def run(self, request: Request) -> None:
        self.settings, self.complete, self.notes = request.settings, False, []
        self.explainer.cancel()
        identities, mapped = self._identities, self._mapped
        self.worker.submit("Analysing", lambda task: self._run(task, request, identities, mapped))

    def listen(self, source: LiveSource, heard: Callable[[Moment], object]) -> None:
        """Follow a live input with whatever `settings` holds, until the worker is cancelled."""
        identities, drawn = self._identities, threading.Event()

        def show(task: Task, moment: Moment, clusters: Clusters, sources: Sources) -> None:
            # After the paint: a look during it would wait for the interpreter, and then be stale.
            QTimer.singleShot(1, drawn.set)
            self.maps.latest = moment.power
            heard(moment)
            self._show(clusters, sources, None, task)

        def follow(task: Task) -> None:
            while not (task.cancelled or task.superseded):
                due = time.monotonic() + _LIVE_STEP_S
                moment = source.look(self.settings)
                span = (max(moment.now_s - LIVE_S, 0.0), moment.now_s)
                identities.forget_before(span[0])
                clusters, inks = _sorted_out(identities, span, moment.peaks, moment.labels)
                drawn.clear()
                task.post(show, task, moment, clusters, Sources(moment.tracks, *inks))
                while not (drawn.wait(0.1) or task.cancelled):
                    pass
                time.sleep(max(due - time.monotonic(), 0))

        self.worker.submit("Listening", follow)

    def shut_down(self) -> None:
        self.worker.shut_down()
        self.explainer.shut_down()
        self.maps.worker.shut_down()

    def _run(
        self, task: Task, request: Request, identities: Identities, mapped: dict[tuple, Span]
    ) -> None:
        pipeline, whole = self.pipeline(request.recording), request.whole
        key = (id(request.recording), map_settings(request.settings))
        for step, span in enumerate(spans(whole, request.view, mapped.get(key))):
            known = mapped.get(key)
            cached = known is not None and _holds(known, span)
            share = (span[1] - span[0]) / max(whole[1] - whole[0], 1e-9)
            if step == 1 and cached:
                for _ in range(25):
                    task.stop_if_unwanted()
                    time.sleep(_SETTLE_S / 25)

            def progress(done: float, share: float = share) -> None:
                task.progress(done * share)

            # A short first step is not cancelled, so that a steady drag shows each step it can.
            brief = step == 0 and cached and span[1] - span[0] <= 2 * SHORT_S
            due = time.monotonic() + _AT_ONCE_S
            result = pipeline.run(request.settings, span, unreported if brief else progress)
            mapped[key] = known if known and cached else span
            self._deliver(task, request, result, identities, due)

    def _deliver(
        self, task: Task, request: Request, result: "Result", identities: Identities, due: float
    ) -> None:
        """Post the clusters with their trajectories, and by themselves first if `due` passes."""
        span, reach = result.span, result.reach if len(result.peaks) else None
        shown = partial(_sorted_out, identities, span, result.peaks, result.labels, reach)
        # Merges and deletions need the tracks, and the clusters must not flash up without them.
        regrouped = any(edit.action != "name" for edit in request.edits.steps)
        early = None if regrouped else shown()
        unshown = [early[0]] if early else []

        def while_smoothing(_done: float) -> None:
            if time.monotonic() > due:
                if unshown:
                    task.post(self._show, unshown.pop(), None)
                    time.sleep(_AT_ONCE_S)  # leaves the interpreter to the paint
                if time.monotonic() > due + 3 * _AT_ONCE_S:  # quick work is never cancelled
                    task.stop_if_unwanted()

        edited = request.edits.apply(result.smooth(while_smoothing))
        clusters, inks = early or shown(edited.sources)
        sources, scores = Sources(edited.tracks, *inks), None
        sources.idle_edits = edited.unmatched
        if request.reference and span == request.whole:
            scores = Scorer(request.reference, span[1], span[0]).score(edited.tracks)
        task.post(self._show, clusters, sources, scores, task if span == request.whole else None)
        if span == request.whole:
            task.post(self._explain, result)

    def _explain(self, result: "Result") -> None:
        def keep(notes: list[str]) -> None:
            self.notes = notes
            self.explained.emit()

        if self.complete:
            self.explainer.submit("Explaining", lambda _: result.notes, keep)

    def _show(
        self,
        clusters: Clusters,
        sources: Sources | None,
        scores: Scores | None = None,
        finished: Task | None = None,
    ) -> None:
        """Without `sources`, the old trajectories stay for the moment that the new ones take."""
        self.clusters = clusters
        self.complete = finished is not None and not finished.superseded
        if sources is not None:
            self.sources, self.scores = sources, scores
        self.changed.emit()


def spans(whole: Span, view: Span, mapped: Span | None) -> Iterator[Span]:
    """Stretches that grow outwards from the view to the whole. `mapped` has its maps already."""

    def within_whole(start_s: float, end_s: float) -> Span:
        return max(start_s, whole[0]), min(end_s, whole[1])

    span = within_whole(view[0] - 1, view[1] + 1)
    if whole[1] - whole[0] <= SHORT_S or span[0] >= span[1]:
        span = within_whole(whole[0], whole[0] + SHORT_S)
    if mapped is None or not _holds(mapped, span):
        span = within_whole(span[0], span[0] + _FIRST_S)
    while span != whole:
        yield span
        length_s = span[1] - span[0]
        wider = within_whole(span[0] - length_s, span[1] + length_s)
        if mapped and _holds(mapped, wider):
            wider = within_whole(*mapped)
        span = whole if whole[1] - whole[0] <= SHORT_S else wider
    yield whole


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _sorted_out(
    identities: Identities,
    span: Span,
    peaks: "Peaks",
    labels: np.ndarray,
    reach: tuple[np.ndarray, float] | None = None,
    edited: np.ndarray | None = None,
) -> tuple[Clusters, tuple[np.ndarray, np.ndarray]]:
    """The clusters to draw, and each label's identity and colour."""
    time_s, angles_deg = peaks.time_s, to_angles(peaks.vectors)
    who, colours = identities.assign(time_s, *angles_deg, labels, edited)
    clusters = Clusters(
        span, time_s, peaks.vectors, angles_deg, who[labels], colours[labels], reach
    )
    return clusters, (who, colours)

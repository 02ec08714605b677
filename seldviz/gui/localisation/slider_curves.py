"""Counts the events over each slider's range, only while the tab has nothing else to do."""

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from seldcore.interactive.event_counts import Curve, EventCounter, counted_span
from seldcore.localisation.settings import SLIDERS
from seldcore.spatial.tracks import Span
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.shared.jobs import Task, Worker

_IDLE_MS = 1000


class SliderCurves(QObject):
    changed = pyqtSignal()

    def __init__(self, model: LocateModel) -> None:
        super().__init__()
        self._model = model
        self.latest: dict[str, Curve] = {}
        self.fresh: set[str] = set()
        """The sliders whose latest curves are for the present settings and `span`."""
        self.span: Span = (0.0, 0.0)
        self.worker = Worker(self)
        self._settings, self._wanted = model.settings, True
        self._counter: EventCounter | None = None
        self._others: list[Worker] = []
        self._idle = QTimer(self)
        self._idle.setSingleShot(True)
        self._idle.timeout.connect(self._count)
        model.opened.connect(self._forget)
        for signal in (model.settings_changed, model.stretch_changed, model.view.changed):
            signal.connect(self._mark_stale)
        for signal in (model.player.moved, model.player.changed):
            signal.connect(self._give_way)

    def give_way_to(self, worker: Worker) -> None:
        self._others.append(worker)
        worker.started.connect(self._give_way)
        worker.stopped.connect(self._give_way)

    def set_wanted(self, wanted: bool) -> None:
        self._wanted = wanted
        self._give_way()

    def shut_down(self) -> None:
        self.set_wanted(False)
        self._idle.stop()
        self.worker.shut_down()

    def _give_way(self) -> None:
        self.worker.cancel()
        self._idle.start(_IDLE_MS)

    def _forget(self) -> None:
        self._give_way()
        self.latest, self.fresh, self._counter = {}, set(), None
        self.changed.emit()

    def _mark_stale(self) -> None:
        """A slider's own move leaves its own curve as it is, and the others faint until redone."""
        self._give_way()
        model, before = self._model, self._settings
        settings, span = model.settings, counted_span(model.whole, model.view.span)
        if model.live or (settings, span) == (before, self.span):
            return
        if settings.preset != before.preset:
            self.latest, self.fresh = {}, set()
        self.fresh = {
            name
            for name in self.fresh
            if span == self.span and before.changed({name: getattr(settings, name)}) == settings
        }
        self._settings, self.span = settings, span
        self.changed.emit()

    def _count(self) -> None:
        model, settings, recording = self._model, self._settings, self._model.recording
        busy = model.player.playing or any(worker.busy for worker in self._others)
        needed = self._wanted and model.analysis.complete and len(self.fresh) < len(SLIDERS)
        if busy or not (needed and recording):
            return
        if self._counter is None or self._counter.span != self.span:
            self._counter = EventCounter(recording, self.span)
        counter = self._counter

        def count(task: Task) -> None:
            for curve in counter.curves(settings, task.progress):
                task.post(self._show, curve)

        self.worker.submit("Counting", count)

    def _show(self, curve: Curve) -> None:
        self.latest[curve.slider] = curve
        self.fresh.add(curve.slider)
        self.changed.emit()

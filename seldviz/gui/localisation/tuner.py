"""Auto-tune: a search that moves the sliders to the best trial so far."""

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.errors import InputError
from seldcore.evaluation.tuning import Example, Trial, TuneSettings, best_trial, tune
from seldcore.localisation.settings import LocateSettings
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.shared.jobs import Task, Worker


class Tuner(QObject):
    changed = pyqtSignal()

    def __init__(self, model: LocateModel) -> None:
        super().__init__()
        self._model = model
        self.worker = Worker(self)
        self.options = TuneSettings(trials=200)
        self.trials: list[Trial] = []
        self.best: Trial | None = None
        self.started_from: LocateSettings | None = None
        self.worker.stopped.connect(self.changed)
        model.settings_changed.connect(self._stop_if_overruled)
        for signal in (model.reference_changed, model.stretch_changed):
            signal.connect(self.forget)

    @property
    def has_reference(self) -> bool:
        return len(self._model.reference) > 0

    def start(self) -> None:
        model, options = self._model, self.options
        recording, reference, start = model.recording, model.reference.tracks, model.settings
        if not recording or not reference:
            raise InputError(
                "Auto-tune needs a reference to score against; choose one with File ▸ Open a "
                "reference, or make a labelled scene."
            )
        self.forget()
        self.started_from, stretch = start, model.stretch

        def search(task: Task) -> None:
            def report(trial: Trial) -> None:
                task.post(self._add, trial)
                task.wait(0.004)  # hyperopt is pure Python, and would starve the window.

            example = Example(model.analysis.pipeline(recording), reference, stretch)
            tune([example], start, options, report, task.progress)

        self.worker.submit("Tuning", search)
        self.changed.emit()

    def go_back(self) -> None:
        """Put the sliders where they were before the search."""
        self.worker.cancel()
        if self.started_from:
            self._model.set_settings(self.started_from)

    def forget(self) -> None:
        self.worker.cancel()
        self.trials, self.best, self.started_from = [], None, None
        self.changed.emit()

    def _add(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.best = best_trial([self.best or trial, trial], self.options.metric)
        self._model.set_settings(self.best.settings)
        self.changed.emit()

    def _stop_if_overruled(self) -> None:
        if self._model.settings != (self.best.settings if self.best else self.started_from):
            self.worker.cancel()

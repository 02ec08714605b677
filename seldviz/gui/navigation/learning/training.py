"""The state of the window's training run: started, paused, stopped, saved or loaded."""

import shutil
import tempfile
import time
from contextlib import suppress
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.agents.messages import RunStatus
from seldcore.agents.remote import Remote
from seldcore.agents.run_files import RUN_WEIGHTS, WEIGHTS, Metrics
from seldcore.agents.settings import LIVE_SETTINGS, PRESETS, TrainingSettings, training_settings
from seldcore.errors import InputError
from seldcore.files import explaining_writes
from seldcore.navigation.evaluation import evaluate
from seldcore.navigation.games import GAMES, make_game
from seldcore.navigation.scenes import Scene
from seldcore.navigation.settings import Rules, chosen_settings
from seldcore.outputs import Output, atomic_write
from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.preferences import preferences

_BASELINE_EPISODES = 40


class Baselines(NamedTuple):
    """Means over episodes in a run's own room, against which its curves are read."""

    untrained: dict[str, float]
    """Each curve's value before any training, when ε is 1 and so every action is random."""
    random: float
    oracle: float
    """The steps an episode of those two agents."""


class State(Enum):
    IDLE = "Idle"
    STARTING = "Starting…"
    TRAINING = "Training"
    PAUSED = "Paused"
    STOPPING = "Stopping…"


class Training(QObject):
    changed = pyqtSignal()
    begun = pyqtSignal()
    """`weights` exists, and will be written anew every few seconds."""

    def __init__(self) -> None:
        super().__init__()
        self.state = State.IDLE
        self.settings = TrainingSettings()
        self.history: list[Metrics] = []
        self.baselines: Baselines | None = None
        self.weights: Path | None = None
        """The file that holds the agent whose curves are shown."""
        self.remote: Remote | None = None
        self._folder: Path | None = None
        self._game: dict[str, Any] = {}
        """A game of the user's own, which a run's folder may not import by itself."""
        self._held = False
        self.worker, self._evaluator = Worker(self), Worker(self)
        self.worker.stopped.connect(self._ended)

    @property
    def resumable(self) -> bool:
        return self.state is State.PAUSED or (self.state is State.IDLE and bool(self.history))

    @property
    def starting(self) -> bool:
        return self.state is State.STARTING

    def start(self, scene: Scene) -> None:
        """A new agent, in this room and among its sounds."""
        fixed = PRESETS[self.settings.preset].env_options.get("fixed_layout")
        options = scene.env_options(places=fixed or scene.rules.fixed_layout)
        # A rule that was left alone gives way to the preset's, such as its shorter episodes.
        usual = chosen_settings(Rules, make_game(scene.game).default_options).values()
        options = {name: value for name, value in options.items() if usual.get(name) != value}
        self._game = {} if scene.game in GAMES else {"game": scene.game}
        self._launch(_new_folder(), options, self.settings.values())

    def resume(self) -> None:
        if self.state is State.PAUSED:
            return self.hold(False)
        assert self.weights
        folder = self._folder
        if folder is None:  # a loaded file is left as it is
            folder = _new_folder()
            _copy(self.weights, folder / WEIGHTS)
        again = self._game if folder == self._folder else {}
        self._launch(folder, again, {name: getattr(self.settings, name) for name in LIVE_SETTINGS})

    def hold(self, held: bool = True) -> None:
        """Pause or go on. A run that is held while it starts stays untrained."""
        if self.remote and self.state is not State.STOPPING:
            self._held = held
            self.remote.send("pause", held)
            if not self.starting:
                self._enter(State.PAUSED if held else State.TRAINING)

    def stop(self) -> None:
        if self.remote:
            self.remote.finish()
            self._enter(State.STOPPING)

    def change(self, name: str, value: Any) -> None:
        if name == "preset":
            self.settings = training_settings(preset=value, seed=self.settings.seed)
        else:
            self.settings = self.settings.changed({name: value})
        if self.remote and name in LIVE_SETTINGS:
            self.remote.send("change", {name: value})
        self.changed.emit()

    def save(self, path: Path) -> None:
        assert self.weights
        _copy(self.weights, Output(path, overwrite=True))

    def show_loaded(self, weights: Path, status: RunStatus) -> None:
        self.weights, self._folder = weights, None
        self.settings, self.history = status.settings, status.history
        self._find_baselines(status)
        self.changed.emit()

    def shut_down(self) -> None:
        if self.remote:
            self.remote.end()
        self.worker.shut_down()
        self._evaluator.shut_down()

    def _launch(self, folder: Path, options: dict[str, Any], changes: dict[str, Any]) -> None:
        remote = self.remote = Remote("train")
        remote.send(folder, options, changes)
        self._held = False

        def listen(task: Task) -> None:
            try:
                with suppress(EOFError):
                    while True:
                        task.post(self._hear, folder, remote.receive())
            finally:
                remote.end()
                with suppress(OSError):  # it is empty only if the run never began
                    folder.rmdir()

        self.worker.submit("Training", listen)
        self._enter(State.STARTING)

    def _hear(self, folder: Path, message: RunStatus | Metrics) -> None:
        if isinstance(message, RunStatus):
            self._folder, self.weights, self.history = folder, folder / WEIGHTS, message.history
            self._find_baselines(message)
            if self.state is State.STARTING:
                self.settings = message.settings.changed(
                    {name: getattr(self.settings, name) for name in LIVE_SETTINGS}
                )
                self._enter(State.PAUSED if self._held else State.TRAINING)
            self.begun.emit()
        else:
            self.history.append(message)
        self.changed.emit()

    def _find_baselines(self, status: RunStatus) -> None:
        self.baselines, job = None, partial(_baselines, status.env_options)
        self._evaluator.submit("", job, self._take_baselines)

    def _take_baselines(self, baselines: Baselines) -> None:
        self.baselines = baselines
        self.changed.emit()

    def _ended(self) -> None:
        self.remote = None
        self._enter(State.IDLE)

    def _enter(self, state: State) -> None:
        self.state = state
        self.changed.emit()


def _baselines(env_options: dict[str, Any], task: Task) -> Baselines:
    # Neither agent listens, so no file is read.
    options: dict[str, Any] = env_options | {"sounds": ["phone", "siren"]}
    played = evaluate("random", _BASELINE_EPISODES, 0, task.progress, **options).summary()
    means = played["win_rate"], played["mean_steps"], played["mean_reward"], 1
    untrained = dict(
        zip(("win_rate", "episode_steps", "episode_reward", "epsilon"), means, strict=True)
    )
    return Baselines(untrained, played["mean_steps"], played["mean_fewest_steps"] or float("nan"))


def _new_folder() -> Path:
    """Runs are kept beside the preferences, so that closing the window loses no training."""
    runs = Path(preferences().fileName()).parent / "runs"
    with explaining_writes(runs):
        runs.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=runs))


def _copy(source: Path, target: Path | Output) -> None:
    if not source.is_file():
        raise InputError(f"{source} is gone; load or train an agent first.")
    with atomic_write(target, RUN_WEIGHTS) as temporary:
        shutil.copyfile(source, temporary)

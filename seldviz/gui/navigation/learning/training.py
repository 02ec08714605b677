"""The state of the window's training run: started, paused, stopped, saved or loaded."""

import shutil
import tempfile
import time
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.agents.messages import Baselines, Standing
from seldcore.agents.remote import Remote
from seldcore.agents.run_files import RUN_WEIGHTS, WEIGHTS, Metrics
from seldcore.agents.settings import LIVE_SETTINGS, PRESETS, TrainingSettings
from seldcore.errors import InputError
from seldcore.navigation.evaluation import evaluate
from seldcore.navigation.scenes import Scene
from seldcore.navigation.settings import Rules
from seldcore.outputs import Output, atomic_write
from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.preferences import preferences

_OUTSET_EPISODES = 40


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
        self.outset: dict[str, float] = {}
        """The curves' values at no training, when ε is 1 and so every action is random."""
        self.weights: Path | None = None
        """The file that holds the agent whose curves are shown."""
        self.remote: Remote | None = None
        self._folder: Path | None = None
        self._held = False
        self.worker, self._judge = Worker(self), Worker(self)
        self.worker.stopped.connect(self._ended)

    @property
    def resumable(self) -> bool:
        return self.state is State.PAUSED or (self.state is State.IDLE and bool(self.history))

    @property
    def starting(self) -> bool:
        return self.state is State.STARTING

    def start(self, scene: Scene) -> None:
        """A new agent, in this room and among its sounds."""
        paper = self.settings.preset == "paper"
        options = scene.env_options(places=paper or scene.rules.fixed_layout)
        # A rule that was left alone gives way to the preset's, such as its shorter episodes.
        usual = Rules().values()
        options = {name: value for name, value in options.items() if usual.get(name) != value}
        self._launch(_new_folder(), options, self.settings.values())

    def resume(self) -> None:
        if self.state is State.PAUSED:
            return self.hold(False)
        assert self.weights
        folder = self._folder
        if folder is None:  # a loaded file is left as it is
            folder = _new_folder()
            _copy(self.weights, folder / WEIGHTS)
        self._launch(folder, {}, {name: getattr(self.settings, name) for name in LIVE_SETTINGS})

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
            self.settings = PRESETS[value].changed({"seed": self.settings.seed})
        else:
            self.settings = self.settings.changed({name: value})
        if self.remote and name in LIVE_SETTINGS:
            self.remote.send("change", {name: value})
        self.changed.emit()

    def save(self, path: Path) -> None:
        assert self.weights
        _copy(self.weights, Output(path, overwrite=True))

    def show_loaded(self, weights: Path, standing: Standing) -> None:
        self.weights, self._folder, self.baselines = weights, None, None
        self.settings, self.history = standing.settings, standing.history
        self._find_outset(standing)
        self.changed.emit()

    def shut_down(self) -> None:
        if self.remote:
            self.remote.end()
        self.worker.shut_down()
        self._judge.shut_down()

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

    def _hear(self, folder: Path, message: Standing | Metrics | Baselines) -> None:
        if isinstance(message, Standing):
            self._folder, self.weights, self.history = folder, folder / WEIGHTS, message.history
            self.baselines = None
            self._find_outset(message)
            if self.state is State.STARTING:
                self.settings = message.settings.changed(
                    {name: getattr(self.settings, name) for name in LIVE_SETTINGS}
                )
                self._enter(State.PAUSED if self._held else State.TRAINING)
            self.begun.emit()
        elif isinstance(message, Baselines):
            self.baselines = message
        else:
            self.history.append(message)
        self.changed.emit()

    def _find_outset(self, standing: Standing) -> None:
        """A run's own first figures come only when each of its rooms has ended an episode."""
        self.outset, deaf = {}, standing.env_options | {"sounds": "phone"}

        def play(task: Task) -> dict[str, float]:
            played = evaluate("random", _OUTSET_EPISODES, 0, task.progress, **deaf)
            return {
                "win_rate": played.won.mean(),
                "episode_steps": played.steps.mean(),
                "episode_reward": played.rewards.mean(),
                "epsilon": 1,
            }

        self._judge.submit("", play, self._take_outset)

    def _take_outset(self, outset: dict[str, float]) -> None:
        self.outset = outset
        self.changed.emit()

    def _ended(self) -> None:
        self.remote = None
        self._enter(State.IDLE)

    def _enter(self, state: State) -> None:
        self.state = state
        self.changed.emit()


def _new_folder() -> Path:
    """Runs are kept beside the preferences, so that closing the window loses no training."""
    runs = Path(preferences().fileName()).parent / "runs"
    try:
        runs.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=runs))
    except OSError as error:
        raise InputError(
            f"{runs} cannot be written ({error.strerror}); make room there."
        ) from error


def _copy(source: Path, target: Path | Output) -> None:
    if not source.is_file():
        raise InputError(f"{source} is gone; load or train an agent first.")
    with atomic_write(target, RUN_WEIGHTS) as temporary:
        shutil.copyfile(source, temporary)

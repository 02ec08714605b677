"""What the oracle and the random agent would have done, worked out in the background."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.navigation.baselines import OracleAgent
from seldcore.navigation.episodes import Episodes
from seldcore.navigation.world import Action
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.shared.jobs import Task, Worker

_RANDOM_RUNS = 100
_STEP_LIMIT = 1000


def quick_oracle() -> OracleAgent:
    """A search cannot be interrupted, so in the window each is held to a fraction of a second."""
    return OracleAgent(max_poses=400_000)


class BaselineSteps(NamedTuple):
    oracle_steps: int | None
    """None if it found no way."""
    random_steps: float
    """The mean of many runs, each stopped at a thousand steps."""


class BaselinePlay(QObject):
    changed = pyqtSignal()

    def __init__(self, model: OtoWorldModel) -> None:
        super().__init__()
        self._model = model
        self.worker = Worker(self)
        self.path: np.ndarray | None = None
        """The oracle's positions: from here on, or from the start once the episode is over."""
        self.steps: BaselineSteps | None = None
        self._asked: tuple = ()
        model.changed.connect(self._update)

    def _update(self) -> None:
        model = self._model
        wanted = model.outcome or (model.display.show_path and not model.hidden and model.ready)
        question = (model.episode, model.steps, model.outcome) if wanted else ()
        if question == self._asked:
            return
        self._asked, self.steps = question, None
        if not wanted:
            self.worker.cancel()
            return self._show((None, None))
        over = bool(model.outcome)
        start = Episodes(model.scene.world(), model.game) if over else model.episode
        job = partial(_play_baselines, start.fork(_STEP_LIMIT), over)
        self.worker.submit("Planning", job, self._show)

    def _show(self, found: tuple[np.ndarray | None, BaselineSteps | None]) -> None:
        self.path, self.steps = found
        self.changed.emit()


def _play_baselines(start: Episodes, scored: bool, task: Task) -> tuple:
    """The oracle's positions and, if `scored`, the `BaselineSteps`."""
    oracle, path = start.fork(_STEP_LIMIT), [start.world.position[0]]
    for world in oracle.play(quick_oracle()):
        path.append(world.position[0].copy())
        task.stop_if_unwanted()
    if not scored:
        return np.array(path), None
    random, rng = start.fork(_STEP_LIMIT, _RANDOM_RUNS), np.random.default_rng(0)
    playing, steps = ~random.over, 0
    for step, actions in enumerate(rng.integers(len(Action), size=(_STEP_LIMIT, _RANDOM_RUNS))):
        if step % 100 == 0:
            task.progress(step / _STEP_LIMIT)
        steps += int(playing.sum())
        playing &= ~random.step(actions)[1]
    oracle_steps = len(path) - 1 if oracle.won[0] else None
    return np.array(path), BaselineSteps(oracle_steps, steps / _RANDOM_RUNS)

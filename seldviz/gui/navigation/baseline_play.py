"""What the oracle, the rule and the random agent would have done, worked out in the background."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.navigation.baselines import OracleAgent, RuleAgent
from seldcore.navigation.episodes import Episodes
from seldviz.gui.navigation.listener import Listener
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.source_signals import AcousticScene
from seldviz.gui.shared.jobs import Task, Worker

_RANDOM_RUNS = 100
_STEP_LIMIT = 1000
_RULE_STEP_LIMIT = 150
"""The rule needs sound, and in a live room each step of that takes a while."""


def quick_oracle() -> OracleAgent:
    """A search cannot be interrupted, so in the window each is held to a fraction of a second."""
    return OracleAgent(max_poses=400_000)


class BaselineSteps(NamedTuple):
    oracle_steps: int | None
    """None if it found no way."""
    rule: int | str
    """Its steps if it won, and otherwise "lost" or "out of steps"."""
    random_steps: float
    """The mean of many runs, each stopped at a thousand steps or at a new game's limit."""
    random_wins: float
    """The share of those runs that won."""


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
        self._game = type(model.episode.game)
        model.changed.connect(self._update)
        self.worker.failed.connect(lambda: self._show((None, None)))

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
        if self._game is not type(model.episode.game):
            self._game = type(model.episode.game)
            self._show((None, None))
        over = bool(model.outcome)
        start = Episodes(model.start, model.episode.game) if over else model.episode
        job = partial(_play_baselines, start.fork(_STEP_LIMIT), model.heard, over)
        self.worker.submit("Planning", job, self._show)

    def _show(self, found: tuple[np.ndarray | None, BaselineSteps | None]) -> None:
        self.path, self.steps = found
        self.changed.emit()


def _play_baselines(start: Episodes, heard: AcousticScene, scored: bool, task: Task) -> tuple:
    """The oracle's positions and, if `scored`, the `BaselineSteps`."""
    oracle, path = start.fork(_STEP_LIMIT), [start.world.position[0]]
    for world in oracle.play(quick_oracle()):
        path.append(world.position[0].copy())
        task.stop_if_unwanted()
    if not scored:
        return np.array(path), None
    oracle_steps = len(path) - 1 if oracle.won[0] else None
    results = BaselineSteps(
        oracle_steps, _play_rule(start, heard, task), *_play_random(start, task)
    )
    return np.array(path), results


def _play_rule(start: Episodes, heard: AcousticScene, task: Task) -> int | str:
    episode, listener, steps = start.fork(_RULE_STEP_LIMIT), Listener("Rule", RuleAgent), 0
    while not episode.over[0]:
        episode.step(listener.decide(episode.world, heard, fresh=not steps)[2])
        steps += 1
        task.stop_if_unwanted()
    return steps if episode.won[0] else "lost" if episode.world.lost[0] else "out of steps"


def _play_random(start: Episodes, task: Task) -> tuple[float, float]:
    random, rng = start.fork(_STEP_LIMIT, _RANDOM_RUNS), np.random.default_rng(0)
    playing, steps, wins, choices = ~random.over, 0, 0, len(start.game.action_names)
    for step, actions in enumerate(rng.integers(choices, size=(_STEP_LIMIT, _RANDOM_RUNS))):
        if step % 100 == 0:
            task.progress(step / _STEP_LIMIT)
        random.step(actions)
        steps, wins = steps + int(playing.sum()), wins + int((random.won & playing).sum())
        playing &= ~random.over
        if not playing.any():
            break
    return steps / _RANDOM_RUNS, wins / _RANDOM_RUNS

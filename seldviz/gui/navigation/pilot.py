"""Who drives, and how fast."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from seldcore.navigation.baselines import BASELINES
from seldcore.navigation.episodes import Agent, Episodes
from seldcore.settings import Settings, setting
from seldviz.gui.navigation.baseline_play import quick_oracle
from seldviz.gui.navigation.listener import Listener
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.shared.jobs import Worker

YOU = "You"
_REST_MS = 1500


@dataclass(frozen=True)
class Pace(Settings):
    speed: int = setting(2, "Speed", "Steps a second when an agent drives.", low=1, high=30)


class Pilot(QObject):
    """Agents decide on a worker's thread, so a slow one never holds up the window.

    The driver decides as soon as it stands somewhere new. Its action then waits until it is due.
    """

    changed = pyqtSignal()
    decided = pyqtSignal(object, object)
    """An agent and its observation, once it has chosen the action that it will take next.

    Both are None when another driver is chosen, who has decided nothing yet.
    """

    def __init__(self, model: OtoWorldModel) -> None:
        super().__init__()
        self.model = model
        self.worker = Worker(self)
        self.worker.failed.connect(lambda: self.choose(YOU))
        self.worker.cancelled.connect(self._interrupted)
        self.driver, self.playing, self.pace = YOU, False, Pace()
        seed = int(model.rng.integers(2**32))
        self._makers: dict[str, Callable[[], Agent]] = {
            name.capitalize(): partial(make, seed) for name, make in BASELINES.items()
        }
        self._makers["Oracle"] = quick_oracle
        self._chosen: Listener | None = None
        self._fresh = True
        self._awake = True
        self._next_action: int | None = None
        self._steps_due = 0
        self._acted_at: tuple[Episodes, int] | None = None
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)
        model.started.connect(self._start_afresh)
        model.stepped.connect(self._follow_step)

    @property
    def drivers(self) -> list[str]:
        return [YOU, *self._makers]

    def listener(self, name: str) -> Listener:
        """A new agent of the kind that has this name among `drivers`."""
        return Listener(name, self._makers[name])

    def add_driver(self, name: str, make: Callable[[], Agent]) -> None:
        """Offer an agent in the tab's list of drivers.

        Parameters
        ----------
        name : str
            Its name in the list. It replaces a driver of the same name.
        make : callable
            Takes no arguments and returns an `Agent`. It runs on a worker's thread, each time that
            the driver is chosen.

        Examples
        --------
        >>> pilot.add_driver("Mine", lambda: load_agent("my-run"))  # doctest: +SKIP
        >>> pilot.choose("Mine")  # doctest: +SKIP
        """
        self._makers[name] = make
        if name == self.driver:
            self.choose(name, self.playing)
        self.changed.emit()

    def choose(self, name: str, playing: bool = True) -> None:
        """Hand control to one of `drivers`.

        Parameters
        ----------
        name : str
            "You", "Random", "Rule", "Oracle", "Pretrained", or a name given to `add_driver`.
        playing : bool
            Whether it starts walking. If not, it waits for `step` or `set_playing`.
        """
        self._chosen = None if name == YOU else self.listener(name)
        if name != self.driver:
            self.decided.emit(None, None)
        self.driver, self.playing = name, playing and name != YOU
        self._start_afresh()
        self.changed.emit()

    def drive(self, action: int) -> None:
        """A person's move, which takes control from any agent."""
        if self.driver != YOU:
            self.choose(YOU)
        self.model.act(action)

    def set_playing(self, playing: bool) -> None:
        if self.playing:
            self._steps_due = 0
        self.playing = playing and self.driver != YOU
        self._schedule(0)
        self.changed.emit()

    def set_speed(self, steps_per_s: int) -> None:
        self.pace = replace(self.pace, speed=steps_per_s)
        self.changed.emit()

    def set_awake(self, awake: bool) -> None:
        """Nobody drives while the tab is out of sight, or while something is being dragged."""
        self._awake = awake
        self._ask()
        self._schedule(0)

    def step(self) -> None:
        """Pause, and take one step."""
        self.set_playing(False)
        self._advance()

    def _start_afresh(self) -> None:
        self._fresh, self._next_action, self._steps_due = True, None, 0
        self.worker.cancel()
        self._ask()
        self._schedule(1000 // self.pace.speed)

    def _follow_step(self) -> None:
        if self._acted_at == (self.model.episode, self.model.steps):
            self._ask()
        else:  # the step was not the driver's own, so what it remembers no longer holds
            self._start_afresh()

    def _interrupted(self) -> None:
        if not self._fresh:  # by the user's Cancel, not by a new episode
            self._fresh, self._steps_due = True, 0
            self.set_playing(False)

    def _schedule(self, wait_ms: int) -> None:
        if self.playing and self._awake:
            self._timer.start(max(wait_ms, 0))
        else:
            self._timer.stop()

    def _advance(self) -> None:
        if self._chosen and self.model.outcome:
            self.model.next_episode()
        elif self._chosen:
            self._steps_due += 1
            self._ask()
            self._act_if_due()

    def _ask(self) -> None:
        """Have the driver choose its next action, unless it has or is doing so."""
        model, chosen, name = self.model, self._chosen, self.driver
        asked = self.worker.busy or self._next_action is not None
        if chosen is None or asked or model.outcome or not (model.ready and self._awake):
            return
        question = (model.world.fork(), model.heard, self._fresh)
        self._fresh = False
        self.worker.submit(f"{name}…", lambda _: chosen.decide(*question), self._take)

    def _take(self, decision: tuple[Agent, Any, int]) -> None:
        agent, observation, self._next_action = decision
        self.decided.emit(agent, observation)
        self._act_if_due()

    def _act_if_due(self) -> None:
        model, action = self.model, self._next_action
        if action is not None and self._steps_due:
            self._next_action, self._acted_at = None, (model.episode, model.steps + 1)
            self._steps_due -= 1
            began_s = time.monotonic()
            model.act(action)
            wait_ms = round(1000 * (began_s + 1 / self.pace.speed - time.monotonic()))
            self._schedule(_REST_MS if model.outcome else wait_ms)

"""An agent that takes the other side against a person, in a game of predator and prey."""

from dataclasses import replace
from functools import partial
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.navigation.games.pursuit import Pursuit
from seldcore.navigation.settings import Senses
from seldviz.gui.navigation.listener import Listener
from seldviz.gui.navigation.pilot import YOU, Pilot
from seldviz.gui.shared.jobs import Worker

BUILT_IN = "Built-in"


class Opponent(QObject):
    """It decides as soon as a step has been played, so it never knows the person's next move."""

    changed = pyqtSignal()

    def __init__(self, pilot: Pilot) -> None:
        super().__init__()
        self._pilot, self._model = pilot, pilot.model
        self.name = BUILT_IN
        self._listener: Listener | None = None
        self.worker = Worker(self)
        self.worker.failed.connect(lambda: self.choose(BUILT_IN))
        self._model.started.connect(partial(self._ask, True))
        self._model.stepped.connect(partial(self._ask, False))
        pilot.changed.connect(self._give_way)

    @property
    def names(self) -> list[str]:
        return [BUILT_IN, *self._pilot.drivers[1:]]

    def choose(self, name: str) -> None:
        """Play against one of `names`, from the start of the episode."""
        self.name, self._listener = name, None
        if name != BUILT_IN:
            self._pilot.choose(YOU)
            self._listener = self._pilot.listener(name)
        self._model.restart()
        self.changed.emit()

    def _give_way(self) -> None:
        """Trained agents think in one process, so only one agent plays at a time."""
        if self._pilot.driver != YOU and self.name != BUILT_IN:
            self.choose(BUILT_IN)

    def _ask(self, fresh: bool) -> None:
        model, listener, game = self._model, self._listener, self._model.episode.game
        if not (listener and isinstance(game, Pursuit) and model.ready) or model.outcome:
            return self.worker.cancel()
        view, heard = game.opponents_view(model.world), replace(model.heard, senses=Senses())

        def steer(decision: tuple[Any, Any, int]) -> None:
            game.steer(model.world, decision[2])
            model.release()

        model.hold()
        self.worker.submit("", lambda _: listener.decide(view, heard, fresh), steer)

"""Joins training, the trained drivers and their panels to the OtoWorld tab."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject
from PyQt6.QtGui import QAction, QActionGroup, QPainter
from PyQt6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from seldcore.agents.messages import RunStatus
from seldviz.gui.navigation.learning.belief_overlay import BeliefOverlay
from seldviz.gui.navigation.learning.clip_looper import ClipLooper
from seldviz.gui.navigation.learning.curves_view import CurvesView
from seldviz.gui.navigation.learning.driver import AgentClient, Driver
from seldviz.gui.navigation.learning.learn_panel import LearnPanel
from seldviz.gui.navigation.learning.mind_view import MindView
from seldviz.gui.navigation.learning.training import State, Training
from seldviz.gui.navigation.pilot import Pilot
from seldviz.gui.navigation.room_sound import RoomSound
from seldviz.gui.navigation.views.room_view import RoomView
from seldviz.gui.navigation.views.workspace import WorldWorkspace
from seldviz.gui.shared.actions import set_icon, tool_button
from seldviz.gui.shared.dialogs import ask_open, ask_save
from seldviz.gui.shared.jobs import Worker
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.page import Page

PRETRAINED, LEARNER, LOADED = "Pretrained", "Learner", "Loaded"
_MENU = "&Agent"


class Learning(QObject):
    def __init__(
        self, page: Page, pilot: Pilot, sound: RoomSound, floor: RoomView, panels: WorldWorkspace
    ) -> None:
        super().__init__(page)
        self._page, self._model, self._pilot = page, pilot.model, pilot
        self._room_sound, self._floor, self._workspace = sound, floor, panels
        self.training, self.client, self._looper = Training(), AgentClient(), ClipLooper()
        self.loader = page.watch(Worker(self))
        self._add_actions()
        self._add_views()
        self._add_driver(PRETRAINED, "pretrained")

        self.training.worker.failed.connect(page.complain)
        self.training.changed.connect(self._show_training)
        self.training.begun.connect(self._follow_learner)
        self.loader.started.connect(self._show_training)
        self.loader.stopped.connect(self._show_training)
        pilot.decided.connect(self._show_mind)
        pilot.model.started.connect(self._overlay.clear)
        pilot.model.ended.connect(self.mind.show_as_past)
        self._show_training()
        self._show_mind(None)

    def load(self, path: Path) -> None:
        def loaded(status: RunStatus) -> None:
            self.training.show_loaded(path, status)
            self._add_driver(LOADED, str(path))
            self._pilot.choose(LOADED)

        self.loader.submit(
            f"Loading {path.name}", lambda _: self.client.ask("describe", str(path)), loaded
        )

    def shut_down(self) -> None:
        self.client.close()
        self.training.shut_down()

    def _add_actions(self) -> None:
        page, training = self._page, self.training

        def add(text: str, slot: Callable[[], object], keys: str | tuple, icon: str) -> QAction:
            return page.action(_MENU, text, partial(page.attempt, slot), keys, icon)

        self.train = add("&Train a new agent", self._train, "Ctrl+T", "school")
        self.pause = add("&Pause training", self._pause_or_resume, "Ctrl+P", "pause")
        self.stop = add("St&op training", training.stop, "Ctrl+.", "stop")
        self.train.setIconText("Train")
        self.stop.setIconText("Stop")
        page.separate(_MENU)
        self.save = add("&Save agent…", self._ask_save, (), "content-save-outline")
        self.open = add("&Load agent…", self._ask_load, (), "folder-open-outline")
        page.separate(_MENU)
        self.show_belief = page.action(
            _MENU, "Show its &guesses", lambda _: self._floor.update(), checked=True
        )
        self.show_belief.setIconText("Guesses")
        self.hear = QActionGroup(self)
        for index, name in enumerate(("Mixture", "Source 1", "Source 2")):
            action = page.action(
                _MENU, f"Listen to {name.lower()}", lambda _: self._route_sound(), checked=not index
            )
            action.setIconText(name)
            self.hear.addAction(action)

    def _add_views(self) -> None:
        page = self._page
        self.mind, self.curves = MindView(page.theme), CurvesView(page.theme)
        self.panel = LearnPanel(
            self.training, [(self.train, self.pause, self.stop), (self.save, self.open)]
        )
        self._overlay = BeliefOverlay(page.theme)
        self._mind_page, chips = QWidget(), QHBoxLayout()
        chips.setSpacing(3)
        chips.addWidget(text_label("Listen to"))
        for action in (*self.hear.actions(), self.show_belief):
            if action is self.show_belief:
                chips.addStretch()
            chips.addWidget(tool_button(action, role="chip"))
        column = QVBoxLayout(self._mind_page)
        column.setContentsMargins(2, 4, 2, 0)
        column.addWidget(self.mind, 1)
        column.addLayout(chips)
        self._workspace.add_panel("Mind", self._mind_page)
        self._workspace.add_panel("Curves", self.curves)
        self._workspace.add_side("Learn", self.panel)
        self._floor.overlays.append(self._draw_belief)

    def _add_driver(self, label: str, name: str) -> None:
        make = partial(Driver, self.client, name, lambda: self._model.scene.rules)
        self._pilot.add_driver(label, make)

    def _train(self) -> None:
        self.training.start(self._model.scene)
        self.client.open()
        for title in ("Curves", "Learn"):
            self._workspace.show_panel(title)

    def _pause_or_resume(self) -> None:
        (self.training.resume if self.training.resumable else self.training.hold)()

    def _ask_save(self) -> None:
        if path := ask_save(self._page, "Save the agent", "agent.safetensors"):
            self.training.save(path)
            self._page.status.emit(f"Saved {path.name}.")

    def _ask_load(self) -> None:
        if path := ask_open(self._page, "Load an agent", "Agents (*.safetensors)"):
            self.load(path)

    def _follow_learner(self) -> None:
        self._add_driver(LEARNER, str(self.training.weights))
        self._pilot.choose(LEARNER)

    def _show_training(self) -> None:
        training, state = self.training, self.training.state
        free = not self.loader.busy
        idle = state is State.IDLE and free
        self.train.setEnabled(idle)
        self.open.setEnabled(idle)
        self.pause.setEnabled(free and (training.resumable or state is State.TRAINING))
        verb = "Resume" if training.resumable else "Pause"
        self.pause.setText(f"&{verb} training")
        self.pause.setIconText(verb)
        set_icon(self.pause, "play" if training.resumable else "pause")
        self.stop.setEnabled(state not in (State.IDLE, State.STOPPING))
        self.save.setEnabled(training.weights is not None)
        self.curves.show_run(training.history, training.baselines)

    def _show_mind(self, agent: object, observation: object = None) -> None:
        mind = agent.mind if isinstance(agent, Driver) else None
        self.mind.show_mind(mind)
        self._overlay.show(mind, self._model.states[-1])
        self._floor.update()
        self._route_sound()

    def _route_sound(self) -> None:
        """A driver that does not separate brings the mixture back."""
        mind, choices = self.mind.mind, self.hear.actions()
        mind = mind if mind and mind.masks is not None else None
        self.hear.setEnabled(mind is not None)
        if mind is None:
            choices[0].setChecked(True)
        source = [choice.isChecked() for choice in choices].index(True) - 1
        if mind and source >= 0:
            self._looper.offer(mind.sounds, source)
        self._room_sound.effect = self._looper if source >= 0 else None

    def _draw_belief(self, painter: QPainter) -> None:
        if self.show_belief.isChecked() and not self._model.hidden:
            self._overlay.draw(painter)

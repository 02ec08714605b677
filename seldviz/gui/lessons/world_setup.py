"""Sets the OtoWorld tab up for a step, and gives the user's room back afterwards."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.navigation.loops import is_builtin, load_loop
from seldcore.navigation.scenes import Scene
from seldcore.progress import Progress
from seldcore.wording import counted
from seldviz.gui.lessons.lesson import WorldSetup
from seldviz.gui.navigation.learning.training import State
from seldviz.gui.navigation.learning.wiring import LEARNER, PRETRAINED
from seldviz.gui.navigation.model import Display
from seldviz.gui.navigation.page import OtoWorldPage
from seldviz.gui.navigation.pilot import YOU
from seldviz.gui.shared.audio_output import RATE


class WorldStepSetup(QObject):
    scored = pyqtSignal()

    def __init__(self, page: OtoWorldPage) -> None:
        super().__init__(page)
        self.page = page
        self.results: dict[str, str] = {}
        """How each agent's last episode on the present layout ended, and the user's first."""
        self._raced: Scene | None = None
        self._staged: Scene | None = None
        self._waiting: WorldSetup | None = None
        self._wanted: Scene | None = None
        self._before: tuple[Scene, Display, int] | None = None
        self._training = self._to_train = self._untrained = self._racing = False
        self._driver = YOU
        page.learning.training.changed.connect(self._train_when_free)
        page.learning.training.begun.connect(self._keep_driver)
        page.model.ended.connect(self._score)
        page.model.editor.changed.connect(self._take_scene)
        page.model.editor.loader.failed.connect(self._forget_waiting)

    def prepare(self, setup: WorldSetup, progress: Progress) -> Callable[[], bool]:
        """Runs on a worker, and makes the step's sounds. What it returns shows the step."""
        for sound in setup.scene.sounds:
            if is_builtin(sound):
                load_loop(sound, RATE)  # cached, so that the tab need not wait for it
        return partial(self._show, setup)

    def pause(self) -> None:
        """Stop any training that a step began."""
        self._forget_waiting()
        self._to_train, self._racing, self._driver = False, False, YOU
        if self._training:
            self._training = False
            self.page.learning.training.stop()

    def finish(self) -> None:
        self.pause()
        page, model = self.page, self.page.model
        if self._before and not self._users_own:
            scene, display, speed = self._before
            page.pilot.choose(YOU)
            page.pilot.set_speed(speed)
            model.play_by_ear(False)
            model.set_display(**display.values())
            model.editor.edit(scene)
        self._staged = self._before = self._raced = None
        self.results = {}

    @property
    def _users_own(self) -> bool:
        """Whether the room is the user's: its walls or sounds are not those of the lesson's."""
        ours, now = self._staged, self.page.model.scene
        return not ours or ours.room.outline != now.room.outline or ours.sounds != now.sounds

    def _show(self, setup: WorldSetup) -> bool:
        """If the tab has no room yet, `_take_scene` comes back here when it has one."""
        page, model = self.page, self.page.model
        self._waiting, self._wanted = setup, None
        if not model.ready:
            return True
        if self._users_own:
            self._before = (model.scene, model.display, page.pilot.pace.speed)
        page.pilot.choose(YOU)
        scene = setup.scene.shuffled(model.rng) if setup.by_ear else setup.scene
        if setup.keep_layout and not self._users_own:
            scene = model.scene
        self._wanted = scene
        # An edit, so that Undo leads back to whatever it replaces.
        model.editor.edit(scene)
        return True

    def _take_scene(self) -> None:
        page, model = self.page, self.page.model
        if self._waiting and self._wanted is None:
            self._show(self._waiting)
        elif self._waiting and model.scene == self._wanted:
            setup, self._waiting, self._staged = self._waiting, None, model.scene
            self._begin(setup)
        page.files.set_aside = self._before[0] if self._before and not self._users_own else None
        if self.results and model.scene != self._raced:
            self.results = {}
            self.scored.emit()

    def _begin(self, setup: WorldSetup) -> None:
        page, model, pilot = self.page, self.page.model, self.page.pilot
        model.hidden, model.selection = setup.by_ear, None
        model.set_display(listen=setup.listen, show_path=setup.show_path, shuffle=setup.shuffle)
        model.restart()
        pilot.set_speed(setup.speed)
        self._set_training(setup)
        driver, learning = setup.driver.capitalize(), setup.train or setup.untrained
        if driver == LEARNER and (self._to_train or page.learning.training.starting):
            driver = YOU  # a run that is starting becomes the driver by itself
        elif driver == LEARNER and driver not in pilot.drivers:
            driver = PRETRAINED
        self._driver, self._racing = driver, setup.keep_layout
        pilot.choose(driver)
        page.workspace.show_panel(setup.panel.capitalize())
        page.workspace.show_panel("Learn" if learning else "Room")
        page.room_view.setFocus()

    def _set_training(self, setup: WorldSetup) -> None:
        training, was_untrained = self.page.learning.training, self._untrained
        self._untrained = setup.untrained
        if not setup.train or setup.untrained:
            self.pause()
        if setup.train or setup.untrained:
            self._to_train = training.state in (State.IDLE, State.STOPPING)
            if was_untrained and self._training:
                training.hold(False)
            self._train_when_free()

    def _train_when_free(self) -> None:
        if self._to_train and self.page.learning.train.isEnabled():
            self._training, self._to_train = True, False
            self.page.learning.train.trigger()
            self.page.learning.training.hold(self._untrained)

    def _keep_driver(self) -> None:
        """A run that was stopped while it started must not become a later step's driver."""
        if self.page.learning.training.state is State.STOPPING:
            self.page.pilot.choose(self._driver)

    def _forget_waiting(self) -> None:
        self._waiting = None

    def _score(self) -> None:
        model = self.page.model
        if self._staged and not model.display.shuffle:
            self._raced, steps = model.scene, counted(model.steps, "step")
            pilot = self.page.pilot
            if pilot.driver != YOU or YOU not in self.results:  # a person remembers the way
                results = {"won": steps, "lost": "lost"}
                self.results[pilot.driver] = results.get(model.outcome, "unfinished")
            if self._racing:
                pilot.set_playing(False)
            self.scored.emit()

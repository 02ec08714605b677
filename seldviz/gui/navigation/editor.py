"""The scene on screen, its sounds, and the way back through its edits."""

from collections import deque
from collections.abc import Callable, Hashable

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.navigation.microphones import load_head
from seldcore.navigation.scenes import Scene
from seldviz.gui.navigation.source_signals import SourceSignal
from seldviz.gui.shared.audio_output import RATE
from seldviz.gui.shared.jobs import Task, Worker

_UNDO_STEPS = 200


class SceneEditor(QObject):
    """A scene takes effect once its sounds are read, so an unreadable one changes nothing."""

    changed = pyqtSignal(object)
    """With the scene that it replaced."""

    def __init__(self) -> None:
        super().__init__()
        self.scene = self._asked = Scene()
        self.signals: list[SourceSignal] = []
        """One for each source."""
        self._signals: dict[tuple[str, int], SourceSignal] = {}
        self.loader = Worker(self)
        self.edited = False
        self.undone: list[Scene] = []
        self.earlier: deque[Scene] = deque(maxlen=_UNDO_STEPS)
        self._gesture: Hashable = None

    @property
    def newest(self) -> Scene:
        """The scene that further edits build on: the one whose sounds are being read, if any."""
        return self._asked if self.loader.busy else self.scene

    def restore(self, scene: Scene) -> None:
        """Show the remembered scene. If another has been asked for already, Undo leads to it."""
        if self.signals or self.loader.busy:
            self.earlier.appendleft(scene)
        else:
            self.show(scene)

    def edit(self, scene: Scene, gesture: Hashable = None) -> None:
        """Edits that follow one another with the same `gesture`, such as a drag, undo as one."""

        def remember() -> None:
            if scene != self.scene:
                if self.signals and (gesture is None or gesture != self._gesture):
                    self.earlier.append(self.scene)
                self.undone, self._gesture, self.edited = [], gesture, True

        self.show(scene, remember)

    def end_gesture(self) -> None:
        self._gesture = None

    def undo(self) -> None:
        if self.earlier:
            self.show(self.earlier[-1], lambda: self._step(self.earlier, self.undone))

    def redo(self) -> None:
        if self.undone:
            self.show(self.undone[-1], lambda: self._step(self.undone, self.earlier))

    def show(self, scene: Scene, first: Callable[[], object] = lambda: None) -> None:
        """Put a scene in place with no step to undo."""

        def apply(signals: list[SourceSignal]) -> None:
            first()
            old, self.scene, self.signals = self.scene, scene, signals
            self._signals = dict(zip(keys, signals, strict=True))
            self.changed.emit(old)

        def read(task: Task | None) -> list[SourceSignal]:
            load_head(scene.senses.head, RATE)
            return [known.get(key) or SourceSignal(*key) for key in keys]

        known, sounds, self._asked = self._signals, scene.sounds, scene
        keys = [(sound, sounds[:index].count(sound)) for index, sound in enumerate(sounds)]
        if known.keys() >= set(keys) and scene.senses.head in ("", self.scene.senses.head):
            self.loader.cancel()
            apply(read(None))
        else:
            self.loader.submit("Reading sounds", read, apply)

    def _step(self, leaving: deque[Scene] | list[Scene], to: deque[Scene] | list[Scene]) -> None:
        leaving.pop()
        to.append(self.scene)
        self.end_gesture()

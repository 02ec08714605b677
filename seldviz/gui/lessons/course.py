"""Which lesson is open, and at which step."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PyQt6.QtCore import QObject, pyqtSignal

from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.page import Page

if TYPE_CHECKING:  # These load both tabs' libraries, which can wait until a lesson is opened.
    from seldviz.gui.lessons.lesson import Lesson, Step


class Course(QObject):
    """A step takes effect when it is ready, so one that fails or is refused changes nothing."""

    changed = pyqtSignal()
    step_shown = pyqtSignal(str)
    """A step has set up the tab of that name."""

    def __init__(self, page_named: Callable[[str], Page]) -> None:
        super().__init__()
        self.lesson: Lesson | None = None
        self.index = 0
        self.worker = Worker(self)
        self._page_named = page_named
        self._setups: dict[str, Any] = {}
        self._going_to = 0

    @property
    def step(self) -> "Step | None":
        return self.lesson.steps[self.index] if self.lesson else None

    @property
    def results(self) -> dict[str, str]:
        """In a step that replays a layout, how each driver has done on it."""
        racing = self.step and getattr(self.step.setup, "keep_layout", False)
        return self._setups["OtoWorld"].results if racing else {}

    def open(self, path: Path) -> None:
        def read(task: Task) -> "Lesson":
            from seldviz.gui.lessons.reading import read_lesson

            return read_lesson(path)

        self.worker.submit("Opening the lesson", read, lambda lesson: self._prepare(lesson, 0))

    def go_to(self, index: int) -> None:
        if self.lesson and 0 <= index < len(self.lesson.steps):
            self._prepare(self.lesson, index)

    def advance(self, steps: int) -> None:
        """From the step that is on its way, if there is one, so that quick presses all count."""
        self.go_to((self._going_to if self.worker.busy else self.index) + steps)

    def close(self) -> None:
        self.worker.cancel()
        self.lesson = None
        for tab_setup in self._setups.values():
            tab_setup.finish()
        self.changed.emit()

    def _prepare(self, lesson: "Lesson", index: int) -> None:
        setup, self._going_to = lesson.steps[index].setup, index
        tab_setup = self._setup_for(setup.tab)
        self.worker.submit(
            "Setting the step up",
            lambda task: tab_setup.prepare(setup, task.progress),
            partial(self._show, lesson, index),
        )

    def _show(self, lesson: "Lesson", index: int, show: Callable[[], bool]) -> None:
        if show():
            self.lesson, self.index = lesson, index
            tab = lesson.steps[index].setup.tab
            if tab != "OtoWorld" and "OtoWorld" in self._setups:
                self._setups["OtoWorld"].pause()
            self.step_shown.emit(tab)
        self.changed.emit()

    def _setup_for(self, tab: str) -> Any:
        if tab not in self._setups:
            page: Any = self._page_named(tab)
            if tab == "Locate":
                from seldviz.gui.lessons.locate_setup import LocateStepSetup

                self._setups[tab] = LocateStepSetup(page)
            else:
                from seldviz.gui.lessons.world_setup import WorldStepSetup

                self._setups[tab] = WorldStepSetup(page)
                self._setups[tab].scored.connect(self.changed)
        return self._setups[tab]

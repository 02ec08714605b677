"""The Lessons menu."""

from functools import partial
from pathlib import Path

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu, QWidget

from seldviz.gui.lessons.catalogue import built_in_lessons
from seldviz.gui.lessons.course import Course
from seldviz.gui.lessons.panel import LessonPanel
from seldviz.gui.shared.actions import make_action
from seldviz.gui.shared.dialogs import ask_open


class LessonMenu:
    def __init__(self, window: QWidget, course: Course) -> None:
        self._window, self._course = window, course
        action = partial(make_action, window)
        self._lessons = {
            path: action(f"&{number}  {title}", partial(self._open, path), checked=False)
            for number, (path, title) in enumerate(built_in_lessons().items(), start=1)
        }
        self.next = action(
            "&Next step of the lesson", partial(course.advance, 1), "PgDown", "chevron-right"
        )
        self.back = action(
            "&Back a step in the lesson", partial(course.advance, -1), "PgUp", "chevron-left"
        )
        self.again = action("Set the lesson’s step up &again", self._again, "Shift+F5", "restore")
        self.close = action("&Close the lesson", course.close, "Ctrl+W", "close")
        self.next.setIconText("Next")
        self.back.setIconText("Back")
        self.entries: list[QAction | QMenu | None] = [
            *self._lessons.values(),
            action("&Open a lesson file…", self._ask),
            *(None, self.next, self.back, self.again, self.close),
        ]
        self.panel = LessonPanel(course, (self.back, self.next), (self.again, self.close))
        course.changed.connect(self._show)
        self._show()

    def _open(self, path: Path, _checked: bool) -> None:
        self._show()  # This takes the tick back until the lesson is ready.
        self._course.open(path)

    def _ask(self) -> None:
        if path := ask_open(self._window, "Open a lesson", "Lessons (*.toml)"):
            self._course.open(path)

    def _again(self) -> None:
        self._course.go_to(self._course.index)

    def _show(self) -> None:
        lesson, index = self._course.lesson, self._course.index
        for path, entry in self._lessons.items():
            entry.setChecked(lesson is not None and lesson.path == path)
        self.next.setEnabled(lesson is not None and index + 1 < len(lesson.steps))
        self.back.setEnabled(lesson is not None and index > 0)
        for entry in (self.again, self.close):
            entry.setEnabled(lesson is not None)

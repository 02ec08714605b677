"""The strip under the tabs: the step's words, and the way to the other steps."""

from collections.abc import Sequence
from functools import partial

from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtGui import QAction, QResizeEvent
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QLabel, QSizePolicy, QToolButton, QVBoxLayout

from seldviz.gui.lessons.course import Course
from seldviz.gui.shared.actions import tool_button
from seldviz.gui.shared.labels import ElidedLabel, plain_tooltip, text_label

_MOST_CHIPS = 12
_TRY = "Try: "


class LessonPanel(QFrame):
    def __init__(
        self, course: Course, stepping: Sequence[QAction], others: Sequence[QAction]
    ) -> None:
        """`stepping` are the actions back and next."""
        super().__init__()
        self._course = course
        self.setProperty("role", "lesson")
        self.title, self.place = ElidedLabel("heading"), ElidedLabel("hint")
        self.result = text_label(role="task")
        self.text, self.task = text_label(wrap=True), text_label(role="task", wrap=True)
        self.chips = [self._chip(index) for index in range(_MOST_CHIPS)]

        heading = QHBoxLayout()
        heading.setSpacing(3)
        heading.addWidget(self.title)
        heading.addSpacing(10)
        heading.addWidget(self.place, 1)
        heading.addWidget(self.result)
        heading.addSpacing(10)
        back, onward = (tool_button(action, with_text=True) for action in stepping)
        for button in (back, *self.chips, onward, *map(tool_button, others)):
            heading.addWidget(button)
        words = QHBoxLayout()
        words.setSpacing(20)
        for label, stretch in ((self.text, 3), (self.task, 2)):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            words.addWidget(label, stretch)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 4, 6, 6)
        column.setSpacing(2)
        column.addLayout(heading)
        column.addLayout(words)
        course.changed.connect(self._show)
        self.hide()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._fit()

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.FontChange:
            self._fit()

    def _chip(self, index: int) -> QToolButton:
        chip = QToolButton()
        chip.setText(str(index + 1))
        chip.setProperty("role", "chip")
        chip.setCheckable(True)
        chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        chip.clicked.connect(partial(self._jump, index))
        return chip

    def _jump(self, index: int, _checked: bool) -> None:
        self._show()  # This takes the tick back until the step is ready.
        self._course.go_to(index)

    def _show(self) -> None:
        lesson, step, at = self._course.lesson, self._course.step, self._course.index
        self.setVisible(lesson is not None)
        if not (lesson and step):
            return
        count = len(lesson.steps)
        self.title.setText(step.title)
        self.place.setText(f"{lesson.title} · step {at + 1} of {count}")
        self.text.setText(step.text)
        self.task.setText(step.task and _TRY + step.task)
        results = self._course.results.items()
        self.result.setText("  ·  ".join(f"{driver}: {result}" for driver, result in results))
        for index, chip in enumerate(self.chips):
            chip.setVisible(index < count <= _MOST_CHIPS)
            chip.setChecked(index == at)
            chip.setToolTip(plain_tooltip(lesson.steps[index].title) if index < count else "")
        self._fit()

    def _fit(self) -> None:
        """As tall as the lesson's longest step, so that the views keep still between steps."""
        steps = self._course.lesson.steps if self._course.lesson else ()
        if steps:
            height = max(
                max(_height(self.text, step.text), _height(self.task, _TRY + step.task))
                for step in steps
            )
            self.text.setFixedHeight(height)
            self.task.setFixedHeight(height)


def _height(label: QLabel, text: str) -> int:
    wrapped = Qt.TextFlag.TextWordWrap
    return label.fontMetrics().boundingRect(0, 0, label.width(), 0, wrapped, text).height() + 1

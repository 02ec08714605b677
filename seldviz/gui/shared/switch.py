"""A choice among a few words that are all on show."""

from collections.abc import Mapping

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QButtonGroup, QHBoxLayout, QToolButton, QWidget


class Switch(QWidget):
    chosen = pyqtSignal(str)
    """The user has changed it to this key."""

    def __init__(self, name: str, choices: Mapping[str, str]) -> None:
        """`choices` are the keys and their names in print."""
        super().__init__()
        self.setAccessibleName(name)
        self.buttons: dict[str, QToolButton] = {}
        self._key = ""
        row, group = QHBoxLayout(self), QButtonGroup(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        for key, text in choices.items():
            button = self.buttons[key] = QToolButton()
            button.setProperty("role", "switch")
            button.setText(text)
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.toggled.connect(self._report)
            group.addButton(button)
            row.addWidget(button)

    def show_choice(self, key: str) -> None:
        self._key = key
        self.buttons[key].setChecked(True)

    def _report(self) -> None:
        for key, button in self.buttons.items():
            if button.isChecked() and key != self._key:
                self._key = key
                self.chosen.emit(key)

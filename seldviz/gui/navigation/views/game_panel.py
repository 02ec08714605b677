"""The sources and what they play, and the rules of the game."""

from functools import partial

import qtawesome
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QComboBox, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from seldcore.navigation.game_sounds import GAME_SOUNDS
from seldcore.simulation.sounds import BUILTIN_SOUNDS
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.source_signals import short_name
from seldviz.gui.navigation.views.room_panel import Attempt
from seldviz.gui.shared.actions import tool_button
from seldviz.gui.shared.dialogs import AUDIO_FILTER, ask_open
from seldviz.gui.shared.labels import plain_tooltip, text_label
from seldviz.gui.shared.panels import narrow_combo
from seldviz.gui.shared.setting_controls import SettingsForm
from seldviz.gui.shared.theme import Theme

_SLIDERS = ("step_m", "turn_deg", "radius_m", "source_step_m")
_GAME_SOUNDS_LISTED = 7
_NUMBERS = ("max_steps", "dense_reward")


class GamePanel(QWidget):
    def __init__(self, model: OtoWorldModel, theme: Theme, attempt: Attempt, add: QAction) -> None:
        super().__init__()
        self._model, self._theme, self._attempt = model, theme, attempt
        self.sounds: list[QComboBox] = []
        self._rows: list[QWidget] = []
        self._list = QVBoxLayout()
        self._list.setSpacing(2)
        rules = model.scene.rules
        self.forms = [
            SettingsForm(rules, _SLIDERS, False),
            SettingsForm(rules, _NUMBERS, False, False),
        ]
        for form in self.forms:
            form.edited.connect(
                lambda name, value: attempt(partial(model.set_rules, **{name: value}))
            )
        self._shuffle = SettingsForm(model.display, ["shuffle"], False)
        self._shuffle.edited.connect(lambda name, value: model.set_display(**{name: value}))

        heading = QHBoxLayout()
        heading.addWidget(text_label("Sources", "heading"), 1)
        heading.addWidget(tool_button(add, with_text=True))
        column = QVBoxLayout(self)
        column.addLayout(heading)
        column.addLayout(self._list)
        column.addWidget(
            text_label("Drop an audio file on a source to play it.", "hint", wrap=True)
        )
        for widget in (text_label("Rules", "heading"), *self.forms, self._shuffle):
            column.addWidget(widget)
        column.addStretch()
        self._shown: tuple = ()
        model.changed.connect(self._show)
        theme.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        model, scene = self._model, self._model.scene
        state = (scene.sounds, scene.rules, model.display, self._theme.colours)
        if state == self._shown:
            return
        self._shown = state
        for form in self.forms:
            form.show_settings(scene.rules)
        self._shuffle.show_settings(model.display)
        while len(self._rows) < len(scene.sources):
            self._add_row()
        for index, row in enumerate(self._rows):
            row.setVisible(index < len(scene.sources))
        for index, sound in enumerate(scene.sounds):
            self._show_sound(index, sound)

    def _show_sound(self, index: int, sound: str) -> None:
        combo = self.sounds[index]
        dot = qtawesome.icon("mdi6.circle", color=self._theme.colours.source(index))
        combo.clear()
        for name in dict.fromkeys([*BUILTIN_SOUNDS, *GAME_SOUNDS[:_GAME_SOUNDS_LISTED], sound]):
            combo.addItem(dot, short_name(name), name)
        combo.addItem("A file…")
        combo.setCurrentIndex(combo.findData(sound))
        combo.setToolTip(plain_tooltip(sound))

    def _add_row(self) -> None:
        index, row, remove = len(self._rows), QWidget(), QToolButton()
        combo = narrow_combo(f"Sound of source {index + 1}")
        combo.activated.connect(partial(self._choose, index))
        remove.setIcon(qtawesome.icon("mdi6.close"))
        remove.setToolTip("Remove this source")
        remove.setAutoRaise(True)
        remove.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        remove.clicked.connect(lambda: self._attempt(self._remove, index))
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(combo, 1)
        layout.addWidget(remove)
        self._list.addWidget(row)
        self._rows.append(row)
        self.sounds.append(combo)

    def _remove(self, index: int) -> None:
        self._model.arrange(self._model.here.without_source(index))

    def _choose(self, index: int, row: int) -> None:
        combo = self.sounds[index]
        sound = combo.itemData(row) or ask_open(self, "Choose a sound", AUDIO_FILTER)
        # The list changes once the sound has been read, which may fail.
        combo.setCurrentIndex(combo.findData(self._model.scene.sounds[index]))
        if sound:
            self._model.set_sound(index, str(sound))

"""What makes a game harder: the agent's ears and motors, noise, and sources that vary."""

from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.views.room_panel import Attempt
from seldviz.gui.shared.dialogs import ask_open
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.panels import narrow_combo
from seldviz.gui.shared.setting_controls import SettingsForm

_HEADS = {"": "bare microphones", "computed": "a computed head"}


class SensesPanel(QWidget):
    def __init__(self, model: OtoWorldModel, attempt: Attempt) -> None:
        super().__init__()
        self._model, scene = model, model.scene
        self.head = narrow_combo("Ears")
        self.head.activated.connect(partial(attempt, self._choose_head))
        self.senses = SettingsForm(scene.senses, ["swap_ears", "blocked_ear", "noise_db"], False)
        self.senses.edited.connect(
            lambda name, value: attempt(partial(model.set_senses, **{name: value}))
        )
        self.rules = [
            SettingsForm(scene.rules, ["loudness_spread_db"], False),
            SettingsForm(scene.rules, ["pause_steps", "call_steps"], False, False),
            SettingsForm(scene.rules, ["slip"], False),
        ]
        for form in self.rules:
            form.edited.connect(
                lambda name, value: attempt(partial(model.set_rules, **{name: value}))
            )

        ears, column = QFormLayout(), QVBoxLayout(self)
        ears.addRow("Ears", self.head)
        column.addWidget(text_label("Hearing", "heading"))
        column.addLayout(ears)
        sources, motors = text_label("Sources", "heading"), text_label("Moving", "heading")
        for widget in (self.senses, sources, *self.rules[:2], motors, self.rules[2]):
            column.addWidget(widget)
        column.addStretch()
        self._shown: tuple = ()
        model.changed.connect(self._show)
        self._show()

    def _choose_head(self, row: int) -> None:
        head = self.head.itemData(row)
        # The list changes once the head has been read, which may fail.
        self.head.setCurrentIndex(self.head.findData(self._model.scene.senses.head))
        if head is None:
            head = ask_open(self, "Choose a head", "SOFA (*.sofa)")
        self._model.set_senses(head=head)

    def _show(self) -> None:
        senses, rules = self._model.scene.senses, self._model.scene.rules
        if self._shown == (senses, rules):
            return
        self._shown = (senses, rules)
        self.senses.show_settings(senses)
        for form in self.rules:
            form.show_settings(rules)
        self.head.clear()
        for head in dict.fromkeys([*_HEADS, senses.head]):
            self.head.addItem(_HEADS.get(head, Path(head).stem), head)
        self.head.addItem("a SOFA file…")
        self.head.setCurrentIndex(self.head.findData(senses.head))

"""The side panels for the four sliders and for the map."""

from collections.abc import Sequence

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from seldcore.localisation.settings import (
    MAP_NAMES,
    MIN_BAND_HZ,
    PRESETS,
    SLIDERS,
    LocateSettings,
)
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.shared.actions import tool_button
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.setting_controls import SettingsForm

PRESET_NAMES = {"default": "Default method", "paper": "Paper’s method"}


def side_column(panel: QWidget) -> QVBoxLayout:
    column = QVBoxLayout(panel)
    column.setContentsMargins(6, 6, 6, 2)
    column.setSpacing(6)
    return column


def labelled(text: str, widget: QWidget) -> QHBoxLayout:
    widget.setAccessibleName(text)
    row = QHBoxLayout()
    row.addWidget(text_label(text, "heading"), 1)
    row.addWidget(widget)
    return row


class SlidersPanel(QWidget):
    def __init__(self, model: LocateModel, actions: Sequence[QAction]) -> None:
        super().__init__()
        self._model = model
        self.preset = QComboBox()
        self.preset.setAccessibleName("Preset")
        for name in PRESETS:
            self.preset.addItem(PRESET_NAMES.get(name, name), name)
        row = QHBoxLayout()
        row.setSpacing(2)
        row.addWidget(self.preset, 1)
        for action in actions:
            row.addWidget(tool_button(action))
        column = side_column(self)
        column.addLayout(row)
        self.form = SettingsForm(model.settings, SLIDERS)
        column.addWidget(self.form)
        column.addStretch()

        self.preset.currentIndexChanged.connect(self._choose_preset)
        self.form.edited.connect(lambda name, value: model.change(**{name: value}))
        model.settings_changed.connect(self._show)

    def _choose_preset(self) -> None:
        if self.preset.currentData() != self._model.settings.preset:
            self._model.set_preset(self.preset.currentData())

    def _show(self) -> None:
        settings = self._model.settings
        self.form.show_settings(settings)
        self.preset.setCurrentIndex(self.preset.findData(settings.preset))


class MapPanel(QWidget):
    def __init__(self, model: LocateModel) -> None:
        super().__init__()
        self._model = model
        self.kind = SettingsForm(model.settings, ("map",), labels=MAP_NAMES)
        self.srp = QCheckBox("Always draw the SRP map")
        self.srp.setToolTip("The peaks still come from the map chosen above.")
        self.band = SettingsForm(model.settings, ("low_hz", "high_hz"))
        self.order = QComboBox()
        column = side_column(self)
        for widget in (self.kind, self.srp, self.band):
            column.addWidget(widget)
        column.addLayout(labelled(LocateSettings.declared()["order"].label, self.order))
        column.addWidget(text_label("A lower order gives a wider beam.", "hint", wrap=True))
        column.addStretch()

        self.kind.edited.connect(lambda _, kind: model.change(map=kind))
        self.srp.clicked.connect(model.show_srp)
        self.band.edited.connect(self._move_edge)
        self.order.activated.connect(lambda _: model.change(order=self.order.currentData()))
        model.settings_changed.connect(self._show)
        model.layers_changed.connect(lambda: self.srp.setChecked(model.showing_srp))

    def _move_edge(self, name: str, hertz: int) -> None:
        """One edge of the band pushes the other along."""
        settings = self._model.settings
        if name == "low_hz":
            self._model.change(low_hz=hertz, high_hz=max(settings.high_hz, hertz + MIN_BAND_HZ))
        else:
            self._model.change(high_hz=hertz, low_hz=min(settings.low_hz, hertz - MIN_BAND_HZ))

    def _show(self) -> None:
        settings, recording = self._model.settings, self._model.recording
        self.kind.show_settings(settings)
        self.band.show_settings(settings)
        own = recording.order if recording else 1
        if self.order.count() != own + 1:
            self.order.clear()
            self.order.addItem("The recording’s own", 0)
            for order in range(1, own + 1):
                self.order.addItem(str(order), order)
        self.order.setCurrentIndex(max(self.order.findData(settings.order), 0))

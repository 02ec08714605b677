"""The controls for the four sliders, for events and for the map."""

from collections.abc import Sequence

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from seldcore.interactive.results import clusters_are_sources
from seldcore.localisation.settings import (
    MAP_NAMES,
    MIN_BAND_HZ,
    SLIDERS,
    LocateSettings,
)
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.slider_curves import SliderCurves
from seldviz.gui.localisation.views.count_curve import CountCurve
from seldviz.gui.shared.actions import tool_button
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.setting_controls import SettingsForm
from seldviz.gui.shared.switch import Switch
from seldviz.gui.shared.theme import Theme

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
    def __init__(
        self, model: LocateModel, curves: SliderCurves, theme: Theme, actions: Sequence[QAction]
    ) -> None:
        super().__init__()
        self._model, self._curves, self._theme = model, curves, theme
        self.preset = Switch("Method", PRESET_NAMES)
        self.plots: dict[str, CountCurve] = {}
        row = QHBoxLayout()
        row.setSpacing(2)
        row.addWidget(self.preset)
        row.addStretch()
        for action in actions:
            row.addWidget(tool_button(action))
        column = side_column(self)
        column.addLayout(row)
        self.form = SettingsForm(model.settings, SLIDERS)
        column.addWidget(self.form)
        column.addStretch()

        self.preset.chosen.connect(model.set_preset)
        self.form.edited.connect(lambda name, value: model.change(**{name: value}))
        model.settings_changed.connect(self._show)
        curves.changed.connect(self._show_curves)
        self._show()

    def _show(self) -> None:
        settings = self._model.settings
        self.form.show_settings(settings)
        self.preset.show_choice(settings.preset)
        for name, control in self.form.controls.items():  # Another preset brings new controls.
            self.plots[name] = control.findChild(CountCurve) or CountCurve(control, self._theme)
        self._show_curves()

    def _show_curves(self) -> None:
        curves, whole = self._curves, self._curves.span == self._model.whole
        for name, plot in self.plots.items():
            plot.show_curve(curves.latest.get(name), curves.span, whole, name in curves.fresh)


class EventControls(QWidget):
    """The longest pause and the switch for gathering. The paper's method has neither."""

    def __init__(self, model: LocateModel) -> None:
        super().__init__()
        self._model = model
        self.pause = SettingsForm(model.settings, ("max_pause_s",), explained=False, slider=False)
        declared = LocateSettings.declared()["gather"]
        self.gather = QCheckBox("Gather")
        self.gather.setAccessibleName(declared.label)
        self.gather.setToolTip(f"{declared.label}. {declared.help}")
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 2, 6, 0)
        row.addWidget(self.pause)
        row.addStretch()
        row.addWidget(self.gather)

        self.pause.edited.connect(lambda name, value: model.change(**{name: value}))
        self.gather.clicked.connect(lambda gather: model.change(gather=gather))
        model.settings_changed.connect(self._show)

    def _show(self) -> None:
        settings = self._model.settings
        self.pause.show_settings(settings)
        self.gather.setChecked(settings.gather)
        self.setVisible(not clusters_are_sources(settings))


class MapSwitch(Switch):
    """Between the SRP map and the map that feeds the peaks, where those differ."""

    def __init__(self, model: LocateModel) -> None:
        super().__init__("Map on show", {"srp": "SRP map", "peaks": "Peaks’ map"})
        self._model = model
        self.buttons["srp"].setToolTip(
            "Draw the steered response power: how loud each direction is (7)"
        )
        self.chosen.connect(lambda key: model.show_srp(key == "srp"))
        for signal in (model.layers_changed, model.settings_changed, model.comparison_changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        model = self._model
        name = MAP_NAMES[model.settings.map]
        self.buttons["peaks"].setToolTip(f"Draw the map in which the peaks are found: {name} (7)")
        self.setEnabled(any(each.settings.map != "srp" for each in model.analyses))
        self.show_choice("peaks" if self.isEnabled() and not model.showing_srp else "srp")


class MapPanel(QWidget):
    def __init__(self, model: LocateModel) -> None:
        super().__init__()
        self._model = model
        self.kind = SettingsForm(model.settings, ("map",), labels=MAP_NAMES)
        self.band = SettingsForm(model.settings, ("low_hz", "high_hz"))
        self.order = QComboBox()
        column = side_column(self)
        for widget in (self.kind, self.band):
            column.addWidget(widget)
        column.addLayout(labelled(LocateSettings.declared()["order"].label, self.order))
        column.addWidget(text_label("A lower order gives a wider beam.", "hint", wrap=True))
        column.addStretch()

        self.kind.edited.connect(lambda _, kind: model.choose_map(kind))
        self.band.edited.connect(self._move_edge)
        self.order.activated.connect(lambda _: model.change(order=self.order.currentData()))
        model.settings_changed.connect(self._show)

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

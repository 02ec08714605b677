"""The dialog in which a live input is chosen."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from PyQt6.QtCore import QStandardPaths
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from seldcore.audio.layouts import convention_name, usual_channel_counts
from seldcore.errors import InputError
from seldcore.spatial.conventions import AMBISONIC, CONVENTIONS
from seldcore.spatial.harmonics import order_of
from seldcore.spatial.rotation import UPRIGHT
from seldviz.devices.microphone import Device, Wiring
from seldviz.gui.shared.dialogs import ask_folder, ask_open
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.preferences import preferences
from seldviz.gui.shared.setting_controls import SettingsForm


class LiveDialog(QDialog):
    def __init__(self, parent: QWidget, devices: Sequence[Device]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Live input")
        self._devices, self._orientation, stored = devices, UPRIGHT, preferences()
        self.device, self.convention, self.channels = QComboBox(), QComboBox(), QComboBox()
        self.device.addItems(device.name for device in devices)
        self.device.setCurrentText(stored.value("live/device", "", str))
        for key, name in CONVENTIONS.items():
            self.convention.addItem(name, key)
        self.convention.addItem("Your own array…", "")
        self.convention.setCurrentText(stored.value("live/convention", "", str))
        self.first_channel = QSpinBox()
        self.first_channel.setMinimum(1)
        self.first_channel.setPrefix("from channel ")
        self.first_channel.setAccessibleName("First channel")
        self.orientation_form = SettingsForm(UPRIGHT, explained=False, slider=False)
        self.record = QCheckBox("Record to")
        music = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.MusicLocation)
        folder = Path(stored.value("live/folder", music, str))
        self.file = QLineEdit(str(folder / f"live-{datetime.now():%Y-%m-%d-%Hh%Mm%Ss}.wav"))
        self.file.setAccessibleName("File to record to")
        self.file.setMinimumWidth(self.fontMetrics().averageCharWidth() * 48)
        self.problem = text_label(wrap=True)
        browse = QPushButton("Folder…")
        browse.setAutoDefault(False)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.start = QPushButton("Start")
        self.start.setDefault(True)
        buttons.addButton(self.start, QDialogButtonBox.ButtonRole.AcceptRole)

        form = QFormLayout(self)
        form.addRow("&Device", self.device)
        form.addRow("&Convention", self.convention)
        form.addRow("Channels", _row(self.channels, self.first_channel))
        form.addRow("Microphone", self.orientation_form)
        form.addRow(self.record, _row(self.file, browse))
        hint = "Without a recording, the last half-minute is kept when you stop."
        form.addRow(text_label(hint, "hint", wrap=True))
        form.addRow(self.problem)
        form.addRow(buttons)

        self.convention.activated.connect(self._ask_geometry)
        self.convention.currentIndexChanged.connect(self._list_channels)
        self.device.currentIndexChanged.connect(self._list_channels)
        self.channels.currentIndexChanged.connect(self._limit_first_channel)
        self.orientation_form.edited.connect(self._turn)
        self.file.textEdited.connect(lambda: self.record.setChecked(True))
        browse.clicked.connect(self._ask_folder)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._list_channels()

    def wiring(self) -> Wiring:
        """What has been chosen, which is also remembered for the next time."""
        file, stored = Path(self.file.text().strip()).expanduser(), preferences()
        stored.setValue("live/device", self.device.currentText())
        stored.setValue("live/convention", self.convention.currentText())
        if self.record.isChecked():
            stored.setValue("live/folder", str(file.parent))
        return Wiring(
            self._device,
            self.convention.currentData(),
            self.channels.currentData(),
            self.first_channel.value(),
            self._orientation,
            file if self.record.isChecked() else None,
        )

    @property
    def _device(self) -> Device:
        return self._devices[self.device.currentIndex()]

    def _list_channels(self) -> None:
        key, device = self.convention.currentData(), self._device
        self.channels.clear()
        try:
            counts = usual_channel_counts(key) if key else []
            problem = f"This needs {counts[0]} channels." if counts else "Choose a geometry file."
        except InputError as error:
            counts, problem = [], str(error)
        for count in (count for count in counts if count <= device.channels):
            what = f"order {order_of(count)}" if key in AMBISONIC else "capsules"
            self.channels.addItem(f"{count} ({what})", count)
        self.start.setEnabled(bool(self.channels.count()))
        self.problem.setText("" if self.channels.count() else problem)

    def _limit_first_channel(self) -> None:
        self.first_channel.setMaximum(
            self._device.channels + 1 - (self.channels.currentData() or 1)
        )

    def _turn(self, name: str, value: object) -> None:
        self._orientation = self._orientation.changed({name: value})

    def _ask_geometry(self, row: int) -> None:
        if self.convention.itemData(row):
            return
        if file := ask_open(self, "Open a geometry file", "Geometry (*.toml)"):
            self.convention.insertItem(row, convention_name(str(file)), str(file))
            self.convention.setCurrentIndex(row)

    def _ask_folder(self) -> None:
        if folder := ask_folder(self, "Record into"):
            self.file.setText(str(folder / Path(self.file.text()).name))
            self.record.setChecked(True)


def _row(wide: QWidget, narrow: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.addWidget(wide, 1)
    row.addWidget(narrow)
    return row

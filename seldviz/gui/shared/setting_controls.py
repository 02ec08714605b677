"""Controls made from a setting's declaration."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from PyQt6.QtCore import QEvent, QObject, QSignalBlocker, Qt, pyqtSignal
from PyQt6.QtGui import QFocusEvent, QKeyEvent
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QGridLayout,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from seldcore.settings import Setting, Settings
from seldviz.gui.shared.labels import text_label


class NumberBox(QDoubleSpinBox):
    def focusInEvent(self, event: QFocusEvent | None) -> None:
        super().focusInEvent(event)
        # The filter is on only with the focus, since a restyle sends each box many events.
        self.installEventFilter(self)

    def focusOutEvent(self, event: QFocusEvent | None) -> None:
        self.removeEventFilter(self)
        super().focusOutEvent(event)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        """No number has a space in it, so that key goes on playing and pausing."""
        return isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space

    def fixup(self, text: str | None) -> str:
        """A box that is left empty keeps its value. Qt would take the lowest."""
        if any(map(str.isdigit, (text or "").removesuffix(self.suffix()))):
            return super().fixup(text)
        return self.textFromValue(self.value()) + self.suffix()


class SettingControl(QWidget):
    """A named slider with a typed value, a list of choices or a check box, and its explanation.

    `edited` fires for the user's changes only, and all through a drag.
    """

    edited = pyqtSignal(object)

    def __init__(
        self,
        setting: Setting,
        explained: bool = True,
        slider: bool = True,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__()
        self.setting = setting
        self.setToolTip(setting.help)
        grid = self.grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(1)
        grid.setColumnStretch(0, 1)
        grid.addWidget(text_label(setting.label, "heading" if explained else ""), 0, 0)

        self.slider = QSlider(Qt.Orientation.Horizontal, self)
        self.editor: QComboBox | QCheckBox | QDoubleSpinBox
        if setting.choices:
            self.editor = QComboBox()
            self.editor.addItems((labels or {}).get(key, key) for key in setting.choices)
            self.editor.currentIndexChanged.connect(
                lambda at: self.edited.emit(setting.choices[at])
            )
        elif isinstance(setting.default, bool):
            self.editor = QCheckBox()
            self.editor.toggled.connect(lambda checked: self.edited.emit(checked))
        else:
            self.editor = self._number_editor()
        self.editor.setAccessibleName(setting.label)
        self.slider.setAccessibleName(setting.label)
        grid.addWidget(self.editor, 0, 2)
        grid.addWidget(self.slider, 1, 0, 1, 3)
        self.slider.setVisible(slider and isinstance(self.editor, QDoubleSpinBox))
        if explained:
            grid.addWidget(text_label(setting.help, "help", wrap=True), 2, 0, 1, 3)
        self.show_value(setting.default)

    def show_value(self, value: Any) -> None:
        with QSignalBlocker(self.editor), QSignalBlocker(self.slider):
            if isinstance(self.editor, QComboBox):
                self.editor.setCurrentIndex(self.setting.choices.index(value))
            elif isinstance(self.editor, QCheckBox):
                self.editor.setChecked(value)
            else:
                self.editor.setSuffix(_suffix(self.setting, value))
                self.editor.setValue(value)
                self.slider.setValue(round((value - self.setting.low) / self.setting.step))

    def _number_editor(self) -> QDoubleSpinBox:
        setting = self.setting
        box = NumberBox()
        box.setDecimals(max(0, -math.floor(math.log10(setting.step))))
        box.setRange(setting.low, setting.high)
        box.setSingleStep(setting.step)
        box.setAlignment(Qt.AlignmentFlag.AlignRight)
        box.setKeyboardTracking(False)
        box.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        box.valueChanged.connect(self._typed)
        self.slider.setRange(0, round((setting.high - setting.low) / setting.step))
        self.slider.valueChanged.connect(lambda at: box.setValue(setting.low + at * setting.step))
        return box

    def _typed(self, number: float) -> None:
        self.show_value(number)
        self.edited.emit(type(self.setting.default)(number))


def _suffix(setting: Setting, value: float) -> str:
    """The unit as it follows that number. A count of one has a singular noun, as in "1 peak"."""
    suffix = setting.with_unit(0)[1:]
    return suffix.removesuffix("s") if value == 1 and len(setting.unit) > 3 else suffix


class SettingsForm(QWidget):
    """A column of controls for a group of settings (all of them, or those named)."""

    edited = pyqtSignal(str, object)

    def __init__(
        self,
        settings: Settings,
        names: Iterable[str] = (),
        explained: bool = True,
        slider: bool = True,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        """`labels` are the names in print of any choices."""
        super().__init__()
        self._names, self._options = tuple(names), (explained, slider, labels)
        self.controls: dict[str, SettingControl] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(8 if explained else 4)
        self.show_settings(settings)

    def show_settings(self, settings: Settings) -> None:
        """Show the values. A control whose declaration differs in `settings` is made anew."""
        declared = settings.declared()
        for row, name in enumerate(self._names or declared):
            old = self.controls.get(name)
            if old is None or old.setting != declared[name]:
                new = self.controls[name] = SettingControl(declared[name], *self._options)
                new.edited.connect(partial(self.edited.emit, name))
                self._column.insertWidget(row, new)
                if old is not None:
                    self.setTabOrder(old.editor, new.slider)
                    self.setTabOrder(new.slider, new.editor)
                    old.blockSignals(True)  # Losing the focus would send a half-typed number.
                    self._column.removeWidget(old)
                    old.hide()
                    old.deleteLater()
            self.controls[name].show_value(getattr(settings, name))

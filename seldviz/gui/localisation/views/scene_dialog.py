"""The dialog that makes labelled scenes."""

from pathlib import Path

from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from seldcore.errors import InputError
from seldcore.simulation.scenes import SceneSettings
from seldviz.gui.localisation.scene_request import SceneBatch, SceneRequest
from seldviz.gui.shared.dialogs import ask_folder
from seldviz.gui.shared.labels import text_label
from seldviz.gui.shared.setting_controls import SettingsForm


class _FolderRow(QWidget):
    def __init__(self, title: str, otherwise: str) -> None:
        super().__init__()
        self.text = QLineEdit()
        self.text.setPlaceholderText(otherwise)
        self.text.setAccessibleName(title)
        self.text.setClearButtonEnabled(True)
        label, button = text_label(title, "heading"), QPushButton("Choose…")
        label.setMinimumWidth(13 * self.fontMetrics().averageCharWidth())
        button.setAutoDefault(False)
        button.clicked.connect(
            lambda: self.text.setText(str(ask_folder(self, title) or self.text.text()))
        )
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for part in (label, self.text, button):
            row.addWidget(part)

    @property
    def path(self) -> Path | None:
        typed = self.text.text().strip()
        return Path(typed).expanduser() if typed and self.isEnabled() else None


class SceneDialog(QDialog):
    """Once it is accepted, `order` says what to make."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New labelled scene")
        self._values = SceneSettings().values() | SceneBatch().values()
        self.scene = SettingsForm(SceneSettings(), slider=False)
        self.batch = SettingsForm(SceneBatch(), slider=False)
        self.sounds = _FolderRow("Sounds", "The built-in sounds")
        self.responses = _FolderRow(
            "Responses", "For measured scenes, and everyday ones if you like"
        )
        self.folder = _FolderRow("Save in", "Not saved: opened only")
        self.problem = text_label(role="heading", wrap=True)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Cancel)
        buttons.addButton("Make and open", QDialogButtonBox.ButtonRole.AcceptRole)
        column = QVBoxLayout(self)
        column.setSpacing(8)
        for part in (self.scene, self.batch, self.sounds, self.responses, self.folder):
            column.addWidget(part)
        column.addWidget(self.problem)
        column.addWidget(buttons)
        width = 36 * self.fontMetrics().height()
        self.setMinimumSize(width, column.totalHeightForWidth(width))

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.scene.edited.connect(self._set)
        self.batch.edited.connect(self._set)
        self.folder.text.textChanged.connect(self._enable)
        self._enable()

    @property
    def order(self) -> SceneRequest:
        scene, batch = (
            {name: self._values[name] for name in group.declared()}
            for group in (SceneSettings, SceneBatch)
        )
        folders = (row.path for row in (self.sounds, self.responses, self.folder))
        return SceneRequest(SceneSettings(**scene), SceneBatch(**batch), *folders)

    def accept(self) -> None:
        try:
            order = self.order
            if order.settings.kind == "measured" and not order.responses:
                raise InputError("Measured scenes need impulse responses; choose their folder.")
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.problem.clear()
            super().accept()

    def _set(self, name: str, value: object) -> None:
        self._values[name] = value
        self._enable()

    def _enable(self) -> None:
        self.responses.setEnabled(self._values["kind"] in ("measured", "everyday"))
        self.batch.controls["count"].setEnabled(self.folder.path is not None)

"""How the recording is read and why, and the ways to read it otherwise."""

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QHBoxLayout, QWidget

from seldcore.audio.layouts import convention_name, fitting_conventions
from seldcore.spatial.rotation import MOUNTS, UPRIGHT
from seldcore.wording import counted
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.opener import Opener
from seldviz.gui.localisation.views.settings_panels import labelled, side_column
from seldviz.gui.shared.actions import tool_button
from seldviz.gui.shared.labels import ElidedLabel, text_label
from seldviz.gui.shared.panels import narrow_combo
from seldviz.gui.shared.setting_controls import SettingsForm


class InputPanel(QWidget):
    def __init__(
        self, model: LocateModel, opener: Opener, geometry: QAction, *reference_actions: QAction
    ) -> None:
        super().__init__()
        self._model, self._opener = model, opener
        self.convention = narrow_combo("Convention", 13)
        self.why = text_label(role="hint", wrap=True)
        labels = {mount: mount.capitalize() for mount in MOUNTS}
        self.orientation = SettingsForm(UPRIGHT, explained=False, slider=False, labels=labels)
        self.reference = ElidedLabel(role="hint")

        column = side_column(self)
        row = labelled("Convention", self.convention)
        row.addWidget(tool_button(geometry))
        column.addLayout(row)
        column.addWidget(self.why)
        column.addWidget(text_label("How the microphone stood", "heading"))
        column.addWidget(self.orientation)
        row = QHBoxLayout()
        row.addWidget(text_label("Reference", "heading"))
        row.addWidget(self.reference, 1)
        for action in reference_actions:
            row.addWidget(tool_button(action))
        column.addLayout(row)
        column.addStretch()

        self._wanted = UPRIGHT
        self.convention.activated.connect(lambda _: opener.reread(self.convention.currentData()))
        self.orientation.edited.connect(self._turn)
        model.reference_changed.connect(self._show)
        # A long recording's notes grow as it is read.
        model.analysis.changed.connect(self._explain)
        opener.worker.failed.connect(self._show)
        opener.worker.cancelled.connect(self._show)

    def _turn(self, name: str, value: object) -> None:
        self._wanted = self._wanted.changed({name: value})
        self._opener.reread(orientation=self._wanted)

    def _explain(self) -> None:
        self.why.setText(self._model.recording.why if self._model.recording else "")

    def _show(self) -> None:
        model, recording = self._model, self._model.recording
        for widget in (self.convention, self.orientation):
            widget.setEnabled(bool(recording and recording.paths))
        self.convention.clear()
        self._explain()
        if recording:
            for key in dict.fromkeys(
                [*fitting_conventions(recording.channels), recording.convention]
            ):
                self.convention.addItem(convention_name(key), key)
            self.convention.setCurrentIndex(self.convention.findData(recording.convention))
            self._wanted = recording.orientation
            self.orientation.show_settings(recording.orientation)
        source = model.reference_source
        name = source.path.name if source.path else "the scene’s own"
        self.reference.setText(
            f"{name}, {counted(len(source.tracks), 'event')}" if source.tracks else "None"
        )

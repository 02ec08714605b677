"""The Locate tab, wired together."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QPaintEvent
from PyQt6.QtWidgets import QHBoxLayout, QWidget

from seldcore.audio.recording import Recording
from seldcore.localisation.settings import PRESETS
from seldcore.spatial.tracks import Track
from seldviz.gui.localisation.commands.analysing import AnalysisCommands
from seldviz.gui.localisation.commands.editing import EditCommands
from seldviz.gui.localisation.commands.exporting import ExportCommands
from seldviz.gui.localisation.commands.opening import OpenCommands
from seldviz.gui.localisation.commands.playing import PlayCommands
from seldviz.gui.localisation.commands.saving import SaveCommands
from seldviz.gui.localisation.commands.viewing import ViewCommands
from seldviz.gui.localisation.document import Document
from seldviz.gui.localisation.editor import SourceEditor
from seldviz.gui.localisation.live.menu import install
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.opener import Opener
from seldviz.gui.localisation.slider_curves import SliderCurves
from seldviz.gui.localisation.tuner import Tuner
from seldviz.gui.localisation.views.input_panel import InputPanel
from seldviz.gui.localisation.views.settings_panels import (
    PRESET_NAMES,
    MapPanel,
    MapSwitch,
    SlidersPanel,
)
from seldviz.gui.localisation.views.settings_words import differing, phrases
from seldviz.gui.localisation.views.sources_table import SourcesPanel, SourcesTable
from seldviz.gui.localisation.views.transport import Transport
from seldviz.gui.localisation.views.tune_panel import TunePanel
from seldviz.gui.localisation.views.workspace import LocateWorkspace
from seldviz.gui.shared.actions import tool_button
from seldviz.gui.shared.audio_output import AudioOutput
from seldviz.gui.shared.labels import ElidedLabel
from seldviz.gui.shared.page import Page
from seldviz.gui.shared.theme import Theme


class LocatePage(Page):
    def __init__(self, output: AudioOutput, theme: Theme) -> None:
        super().__init__(output, theme)
        model = self.model = LocateModel(output)
        self.document = Document(model)
        self.editor = SourceEditor(model)
        self.opener = Opener(model, self.document, lambda: self.saving.may_discard())
        self.tuner = Tuner(model)
        self.curves = SliderCurves(model)
        self.worker_added.connect(self.curves.give_way_to)
        self.table = SourcesTable(model, self.editor, theme)
        self.sources_panel = SourcesPanel(model, self.table)
        self._painted = False

        opening = self.opening = OpenCommands(self, model, self.opener)
        self.live_action = install(self, model)
        self.separate("&File")
        self.saving = SaveCommands(self, self.document, self.opener)
        self.editing = EditCommands(self, model, self.editor, self.table)
        viewing = self.viewing = ViewCommands(self, model)
        analysing = self.analysing = AnalysisCommands(self, model, self.opener, self.tuner)
        playing = self.playing = PlayCommands(self, model)

        self.sliders = SlidersPanel(
            model,
            self.curves,
            theme,
            (analysing.reset, analysing.load, analysing.save, analysing.compare),
        )
        self.map_panel = MapPanel(model)
        self.input_panel = InputPanel(
            model, self.opener, analysing.geometry, opening.reference, opening.no_reference
        )
        self.tune_panel = TunePanel(self.tuner, theme, analysing.tune, analysing.untune)
        self.transport = Transport(
            model,
            theme,
            (playing.rewind, playing.play, playing.loop, playing.solo),
            (analysing.stretch, viewing.zoom_out, viewing.zoom_in, viewing.fit),
        )
        self.workspace = LocateWorkspace(
            model,
            theme,
            self.transport,
            {"Sliders": self.sliders, "Map": self.map_panel, "Input": self.input_panel},
            {"Sources": self.sources_panel, "Auto-tune": self.tune_panel},
        )
        self.analysis_view = self.workspace.analysis_view
        viewing.add_panels(self.workspace)
        self.exporting = ExportCommands(self, model, self.workspace)
        self.table.addAction(playing.solo)
        self.column.addLayout(self._header())
        self.column.addWidget(self.workspace, 1)

        for worker in (self.opener.worker, self.tuner.worker, model.reader):
            self.watch(worker)
        for analysis in (model.analysis, model.pinned):
            self.watch(analysis.worker)
            for worker in (analysis.maps.worker, analysis.clusterer, analysis.explainer):
                worker.failed.connect(self.complain)
        self.curves.worker.failed.connect(self.complain)
        self.opener.starting.connect(self.banner.hide)
        self.opener.said.connect(self.banner.say)
        self.tuner.worker.started.connect(lambda: self.workspace.show_panel("Auto-tune"))
        self.editor.failed.connect(self.complain)
        self.table.wanted.connect(lambda: self.workspace.show_panel("Sources"))
        self.document.changed.connect(self._show_title)
        model.settings_changed.connect(self._show_changed_settings)
        model.comparison_changed.connect(self.views_changed)

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.opener.open_paths(paths)

    def open_recording(self, recording: Recording, reference: Sequence[Track]) -> None:
        self.opener.open_made("Opening", lambda _: (recording, reference))

    def set_active(self, active: bool) -> None:
        self.curves.set_wanted(active)
        if not active:
            self.model.player.pause()

    def views(self) -> dict[str, QWidget]:
        return self.analysis_view.views

    def companions(self, name: str) -> list[QWidget]:
        """The scores stay on show with a view, and so does the other side of a comparison."""
        pinned = self.workspace.pinned_view
        if pinned and self.model.comparing:
            return [self.analysis_view.heading, pinned.heading, pinned.views[name]]
        return [self.analysis_view.heading]

    def rearrange(self) -> None:
        self.workspace.arrange()

    def may_close(self) -> bool:
        return self.exporting.may_abandon() and self.saving.may_discard(closing=True)

    def shut_down(self) -> None:
        self.workspace.remember_layout()
        self.curves.shut_down()
        self.opener.shut_down()
        self.model.shut_down()
        super().shut_down()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        """OpenGL is slow to start, so it waits until the window is on screen."""
        if not self._painted:
            self._painted = True
            self.analysis_view.timeline.setFocus()
            QTimer.singleShot(0, self._start_opengl)

    def _start_opengl(self) -> None:
        self.workspace.start_opengl()
        if not self.analysis_view.has_sphere:
            self.status.emit("There is no OpenGL here, so the flat map stands in for the sphere.")

    def _header(self) -> QHBoxLayout:
        self.title, self.about = ElidedLabel(role="heading"), ElidedLabel(role="hint")
        self.changed_settings = ElidedLabel(role="task")
        self.title.setMaximumWidth(340)
        self.title.cut = Qt.TextElideMode.ElideMiddle
        self.live_action.setIconText("Live")
        row = QHBoxLayout()
        row.addWidget(tool_button(self.opening.open, with_text=True))
        row.addWidget(tool_button(self.live_action, with_text=True))
        row.addWidget(self.title)
        row.addWidget(self.about, 1)
        row.addWidget(self.changed_settings)
        self.map_switch = MapSwitch(self.model)
        row.addWidget(self.map_switch)
        chips = QHBoxLayout()
        chips.setSpacing(3)
        for action in self.viewing.layers.values():
            chips.addWidget(tool_button(action, role="chip"))
        row.addLayout(chips)
        return row

    def _show_changed_settings(self) -> None:
        """Settings carry over to the next recording, so they must not hide in a closed panel."""
        settings = self.model.settings
        preset = [] if settings.preset == "default" else [PRESET_NAMES[settings.preset]]
        changed = phrases(settings, differing(settings, PRESETS[settings.preset]))
        self.changed_settings.setText(" · ".join([*preset, *changed]))

    def _show_title(self) -> None:
        model = self.model
        self.live_action.setIconText("Stop" if model.live else "Live")
        if model.live:
            self.title.setText(model.live.name)
            self.about.setText(f"Live · {model.live.recording.why}")
        elif model.take:
            recording = model.take.recording
            project = f"{self.document.path.name} · " if self.document.path else ""
            mark = " *" if self.document.unsaved(closing=True) else ""
            self.title.setText(f"{project}{model.take.title}{mark}")
            self.about.setText(f"{recording.sample_rate / 1000:g} kHz · {recording.why}")

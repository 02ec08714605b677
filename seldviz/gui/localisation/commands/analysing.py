"""The Analysis menu: settings, how the recording is read, the stretch, comparing and tuning."""

from functools import partial

from seldcore.audio.layouts import convention_name, fitting_conventions
from seldcore.audio.writing import files_of
from seldcore.localisation.settings import MAP_NAMES, load_settings, save_settings
from seldcore.outputs import Output
from seldcore.spatial.rotation import MOUNTS, UPRIGHT
from seldviz.gui.localisation.commands.opening import GEOMETRY_FILTER
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.opener import Opener
from seldviz.gui.localisation.tuner import Tuner
from seldviz.gui.localisation.views.settings_panels import PRESET_NAMES
from seldviz.gui.shared.actions import set_icon
from seldviz.gui.shared.dialogs import ask_open, ask_save
from seldviz.gui.shared.page import Page

_MENU = "&Analysis"


class AnalysisCommands:
    def __init__(self, page: Page, model: LocateModel, opener: Opener, tuner: Tuner) -> None:
        self._page, self._model, self._opener, self._tuner = page, model, opener, tuner
        add, choice = partial(page.action, _MENU), partial(page.choice_menu, _MENU)
        choice("&Preset", lambda: PRESET_NAMES, model.set_preset, lambda: model.settings.preset)
        choice("&Map", lambda: MAP_NAMES, model.choose_map, lambda: model.settings.map)
        self.reset = add("&Reset the settings", model.reset_settings, "Ctrl+0", "restore")
        self.load = add("&Load settings…", self._load, icon="tray-arrow-up")
        self.save = add("&Save settings…", self._save, icon="content-save-outline")
        self.compare = add(
            "Pin these settings to &compare", self._compare, "Ctrl+K", "compare", checked=False
        )
        page.separate(_MENU)
        self.tune = add("Auto-&tune", self._tune, "Ctrl+T", "auto-fix")
        self.untune = add("Go &back to the settings before tuning", tuner.go_back, icon="undo")
        page.separate(_MENU)
        self.stretch = add(
            "Analyse only &a stretch", self._stretch, "X", "arrow-expand-horizontal", checked=False
        )
        add("Start the stretch at the playhead", partial(self._set_edge, 0), "I")
        add("End the stretch at the playhead", partial(self._set_edge, 1), "O")
        page.separate(_MENU)
        choice("Con&vention", self._conventions, opener.reread, self._convention)
        self.geometry = add("Read by a &geometry file…", self._geometry, icon="axis-arrow")
        mounts = {mount: mount.capitalize() for mount in MOUNTS}
        choice("Microphone’s m&ount", lambda: mounts, self._remount, self._mount)
        page.separate(_MENU)
        add("A&nalyse again", model.analyse, "F5")
        add("Cancel the &work in progress", self._cancel, "Ctrl+.")
        for signal in (tuner.changed, model.comparison_changed, model.stretch_changed):
            signal.connect(self._show)

    def _show(self) -> None:
        model, recording = self._model, self._model.recording
        tuning = self._tuner.worker.busy
        if self.tune.text() != (text := "Stop &tuning" if tuning else "Auto-&tune"):
            self.tune.setText(text)
            set_icon(self.tune, "stop" if tuning else "auto-fix")
        self.untune.setEnabled(self._tuner.started_from is not None)
        self.compare.setChecked(model.comparing)
        self.stretch.setChecked(model.stretch is not None)
        self.geometry.setEnabled(bool(recording and recording.paths))
        for action in (self.compare, self.stretch, self.tune):
            action.setEnabled(recording is not None)

    def _load(self) -> None:
        if path := ask_open(self._page, "Load settings", "Settings (*.toml)"):
            self._page.attempt(lambda: self._model.set_settings(load_settings(path)))

    def _save(self) -> None:
        if path := ask_save(self._page, "Save settings", "settings.toml"):
            recording = self._model.recording
            output = Output(path, files_of(recording) if recording else (), overwrite=True)
            self._page.attempt(save_settings, output, self._model.settings)

    def _compare(self, comparing: bool) -> None:
        self._model.compare_with(self._model.settings if comparing else None)

    def _tune(self) -> None:
        self._page.attempt(
            self._tuner.worker.cancel if self._tuner.worker.busy else self._tuner.start
        )

    def _stretch(self, wanted: bool) -> None:
        start_s, end_s = self._model.view.span
        margin_s = (end_s - start_s) / 4
        self._model.set_stretch((start_s + margin_s, end_s - margin_s) if wanted else None)
        if wanted:
            self._page.status.emit("Drag the stretch’s edges, or Shift-drag a new one.")

    def _set_edge(self, edge: int) -> None:
        edges = list(self._model.whole)
        edges[edge] = self._model.player.time_s
        if edges[0] >= edges[1]:
            edges[1 - edge] = self._model.view.extent[1 - edge]
        self._model.set_stretch((edges[0], edges[1]))

    def _conventions(self) -> dict[str, str]:
        recording = self._model.recording
        keys = fitting_conventions(recording.channels) if recording else []
        return {key: convention_name(key) for key in keys}

    def _convention(self) -> str | None:
        return self._model.recording.convention if self._model.recording else None

    def _geometry(self) -> None:
        if path := ask_open(self._page, "Choose the array’s geometry", GEOMETRY_FILTER):
            self._opener.reread(path)

    def _mount(self) -> str:
        return (self._model.recording.orientation if self._model.recording else UPRIGHT).mount

    def _remount(self, mount: str) -> None:
        if recording := self._model.recording:
            self._opener.reread(orientation=recording.orientation.changed({"mount": mount}))

    def _cancel(self) -> None:
        for worker in self._page.workers:
            worker.cancel()

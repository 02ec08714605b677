"""The Locate tab's state. What the user can do is a method here or on one of its parts."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from seldcore.audio.capture import KEPT_S
from seldcore.audio.recording import Recording
from seldcore.interactive.progressive import SHORT_S, Request
from seldcore.interactive.results import SourceTracks
from seldcore.localisation.frames import FRAME_S, Signal
from seldcore.localisation.settings import PRESETS, SLIDERS, LocateSettings
from seldcore.projects.edits import Edits
from seldcore.spatial.tracks import Span, Track
from seldviz.gui.localisation.analysis import Analysis
from seldviz.gui.localisation.player import RecordingPlayer
from seldviz.gui.localisation.selection import Selection
from seldviz.gui.localisation.spectrogram import Spectrogram
from seldviz.gui.localisation.take import Reference, Take
from seldviz.gui.localisation.viewport import Viewport
from seldviz.gui.shared.audio_output import RATE, AudioOutput
from seldviz.gui.shared.jobs import Task, Worker

if TYPE_CHECKING:
    from seldviz.gui.localisation.live.source import LiveInput, LiveResult

LAYERS = ("map", "peaks", "clusters", "trajectories", "reference", "neighbourhood")
EVENT_SETTINGS = ("max_pause_s", "gather")
_FIRST_VIEW_S = 60.0


class LocateModel(QObject):
    opened = pyqtSignal()
    """Other sound is on show: a recording, the same one read another way, or a live input."""
    replaced = pyqtSignal()
    """Another recording has taken the last one's place."""
    settings_changed = pyqtSignal()
    reference_changed = pyqtSignal()
    stretch_changed = pyqtSignal()
    edits_changed = pyqtSignal()
    layers_changed = pyqtSignal()
    comparison_changed = pyqtSignal()
    spectrogram_changed = pyqtSignal()
    captured = pyqtSignal(object)
    """A live input has ended and left this `Recording`."""

    def __init__(self, output: AudioOutput) -> None:
        super().__init__()
        self.take: Take | None = None
        self.live: LiveInput | None = None
        self.spectrogram = Spectrogram(RATE, 0)
        self.stretch: Span | None = None
        """The only part that is analysed and played."""
        self.reference = SourceTracks()
        self.reference_source = Reference()
        self.edits = Edits()
        self.layers = frozenset(LAYERS[:-1])
        self.showing_srp = True
        self.analysis = Analysis(PRESETS["default"])
        self.pinned = Analysis(PRESETS["paper"])
        """The other side of the comparison, while `comparing`."""
        self.comparing = False
        self.player = RecordingPlayer(output)
        self.view = Viewport(self.player)
        self.selection = Selection(self.analysis, self.player)
        self.reader = Worker(self)
        self._refocus = QTimer(self)
        self._refocus.setSingleShot(True)
        self._refocus.timeout.connect(self._analyse_view)
        self.view.changed.connect(lambda: self._refocus.start(200))
        self.reader.progressed.connect(self._while_reading)
        self.analysis.worker.failed.connect(self.stop_live)
        self.analysis.worker.cancelled.connect(self.stop_live)

    @property
    def recording(self) -> Recording | None:
        return self.take.recording if self.take and not self.live else None

    @property
    def whole(self) -> Span:
        """The span that is analysed: the stretch if there is one, and else the recording."""
        return self.stretch or self.view.extent

    @property
    def settings(self) -> LocateSettings:
        return self.analysis.settings

    @property
    def analyses(self) -> list[Analysis]:
        return [self.analysis, self.pinned] if self.comparing else [self.analysis]

    def show(
        self,
        take: Take,
        reference: Reference,
        settings: LocateSettings | None = None,
        stretch: Span | None = None,
        edits: Edits | None = None,
    ) -> None:
        """Put a recording on show in place of the last."""
        self._end_live()
        self.player.pause()
        self.reference_source, self.stretch, self.edits = reference, stretch, edits or Edits()
        self.analysis.settings = settings or self.settings
        start_s = stretch[0] if stretch else 0.0
        length_s = SHORT_S if take.recording.duration_s <= SHORT_S else _FIRST_VIEW_S
        self.view.span = (start_s, start_s + length_s)
        self.player.time_s = start_s
        self.replace_take(take)
        self.replaced.emit()

    def replace_take(self, take: Take) -> None:
        """Show the same sound read another way, at the same place and with the same reference."""
        self.take, self.spectrogram = take, take.spectrogram
        self.view.extent = (0.0, max(take.recording.duration_s, FRAME_S))
        for analysis in (self.analysis, self.pinned):
            if analysis.settings.order > take.recording.order:
                analysis.settings = analysis.settings.changed({"order": 0})
        self._begin(self.reference_source.tracks)
        self.view.show(self.view.span)
        self.player.set_span(self.whole)
        self.player.moved.emit()
        self.analyse()
        if take.unread:
            self.reader.submit("Reading", partial(_read_rest, take))

    def resume(self) -> None:
        """Go back from a live input to the recording that it hid."""
        if self.take:
            self.view.span = (0.0, _FIRST_VIEW_S)
            self.replace_take(self.take)

    def set_settings(self, settings: LocateSettings) -> None:
        if self.recording:
            Signal.of(self.recording, settings)  # This refuses an order that the recording lacks.
        if settings != self.settings:
            self.analysis.settings = settings
            self.analyse(self.analysis)
            self.settings_changed.emit()

    def change(self, **changes: Any) -> None:
        """Change some settings, such as `change(eps=12)`."""
        self.set_settings(self.settings.changed(changes))

    def choose_map(self, name: str) -> None:
        """Find the peaks in that map, and draw it."""
        self.change(map=name)
        self.show_srp(False)

    def set_preset(self, name: str) -> None:
        self.set_settings(PRESETS[name].changed({"order": self.settings.order}))

    def reset_settings(self) -> None:
        self.set_settings(PRESETS[self.settings.preset])

    def compare_with(self, settings: LocateSettings | None) -> None:
        """Show the results of `settings` beside those of the sliders, or with None stop."""
        self.comparing = settings is not None and not self.live
        self.pinned.clear()
        if settings and self.comparing:
            self.pinned.settings = settings
            self.analyse(self.pinned)
        self.comparison_changed.emit()

    def set_reference(self, reference: Reference) -> None:
        self.reference_source, self.reference = reference, SourceTracks(reference.tracks)
        self.analyse()
        self.reference_changed.emit()

    def set_edits(self, edits: Edits) -> None:
        self.edits = edits
        self.analyse(self.analysis)
        self.edits_changed.emit()

    def set_stretch(self, stretch: Span | None) -> None:
        """Analyse and play only from `stretch[0]` to `stretch[1]` seconds, or with None all."""
        if stretch:
            stretch = (max(stretch[0], 0.0), min(stretch[1], self.view.extent[1]))
        if not self.recording or (stretch and stretch[1] - stretch[0] < FRAME_S):
            return
        self.stretch = None if stretch == self.view.extent else stretch
        self.player.set_span(self.whole)
        self.analyse()
        self.stretch_changed.emit()

    def set_layers(self, layers: Iterable[str]) -> None:
        """Show these of `LAYERS` and no others."""
        self.layers = frozenset(layers)
        self.layers_changed.emit()

    def set_layer(self, name: str, shown: bool) -> None:
        self.set_layers(self.layers | {name} if shown else self.layers - {name})

    def show_srp(self, srp: bool) -> None:
        """Draw the plane-wave SRP map, or else the map that the peaks come from."""
        self.showing_srp = srp
        for analysis in self.analyses:
            if self.recording:
                analysis.maps.load(self.recording, self.shown_map(analysis))
        self.layers_changed.emit()

    def shown_map(self, analysis: Analysis) -> LocateSettings:
        """The settings of the map to draw. No slider affects a map, so those are the preset's."""
        preset = PRESETS[analysis.settings.preset]
        sliders = {name: getattr(preset, name) for name in (*SLIDERS, *EVENT_SETTINGS)}
        return analysis.settings.changed(sliders | {"map": "srp" if self.showing_srp else None})

    def go_live(self, source: "LiveInput") -> None:
        self._end_live()
        self.analysis.worker.cancel()
        self.live = source
        self.spectrogram = Spectrogram(source.sample_rate, KEPT_S)
        self.view.extent = (0.0, KEPT_S)
        self.compare_with(None)
        self._begin(())
        self.analysis.listen(source, lambda: self.shown_map(self.analysis).map, self._follow_live)
        self.view.show_all()

    def stop_live(self) -> None:
        if self.live:
            self.captured.emit(self._end_live())

    def shut_down(self) -> None:
        self._end_live()
        self._refocus.stop()
        self.player.shut_down()
        self.analysis.shut_down()
        self.pinned.shut_down()

    def _begin(self, reference: Sequence[Track]) -> None:
        self.reader.cancel()
        self.reference = SourceTracks(reference)
        self.selection.start_afresh(self.recording)
        for analysis in (self.analysis, self.pinned):
            analysis.maps.load(None, analysis.settings)
            analysis.clear()
        self.opened.emit()
        for signal in (self.settings_changed, self.reference_changed, self.stretch_changed):
            signal.emit()

    def _end_live(self) -> Recording | None:
        source, self.live = self.live, None
        if source is None:
            return None
        self.analysis.worker.cancel()
        return source.stop()

    def _follow_live(self, live: "LiveResult") -> None:
        now_s = live.result.span[1]
        self.spectrogram.append(live.omni)
        end_s = max(now_s, KEPT_S)
        self.view.extent = (end_s - KEPT_S, end_s)
        self.view.show((now_s - self.view.length_s, now_s))
        self.player.span = (now_s, now_s)
        self.player.seek(now_s)
        self.spectrogram_changed.emit()

    def analyse(self, *analyses: Analysis) -> None:
        """Bring those analyses, or all on show, up to date."""
        if recording := self.recording:
            whole, view, tracks = self.whole, self.view.span, self.reference.tracks
            for analysis in analyses or self.analyses:
                edits = self.edits if analysis is self.analysis else Edits()
                analysis.maps.load(recording, self.shown_map(analysis))
                analysis.run(recording, Request(analysis.settings, whole, view, tracks, edits))

    def _analyse_view(self) -> None:
        """While a long recording fills in, the part that the user has scrolled to goes first."""
        middle_s = min(max(sum(self.view.span) / 2, self.whole[0]), self.whole[1])
        for analysis in self.analyses:
            start_s, end_s = analysis.clusters.span
            if analysis.worker.busy and end_s > 0 and not start_s - 30 <= middle_s <= end_s + 30:
                self.analyse(analysis)

    def _while_reading(self) -> None:
        if self.spectrogram.columns * self.spectrogram.column_s > self.view.span[0]:
            self.spectrogram_changed.emit()


def _read_rest(take: Take, task: Task) -> None:
    take.read_until(take.recording.frames, task.progress)

"""Which sources are selected, and whether they are all that is heard."""

from collections.abc import Iterable

from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.audio.recording import Recording
from seldcore.beamforming.solo import Solo
from seldcore.spatial.tracks import Track
from seldviz.gui.localisation.analysis import Analysis
from seldviz.gui.localisation.player import RecordingPlayer, soloed, whole_scene


class Selection(QObject):
    changed = pyqtSignal()

    def __init__(self, analysis: Analysis, player: RecordingPlayer) -> None:
        super().__init__()
        self.identities: frozenset[int] = frozenset()
        """The selected sources. They stay selected even while a slider's value loses them."""
        self.soloing = False
        self._analysis, self._player = analysis, player
        self._recording: Recording | None = None
        self._soloed: list[Track] = []
        self.changed.connect(self._choose_sound)
        analysis.changed.connect(self._choose_sound)

    @property
    def tracks(self) -> list[Track]:
        sources = self._analysis.sources
        return [sources.tracks[row] for row in sources.among(self.identities)]

    def found_in(self, analysis: Analysis) -> frozenset[int]:
        """The selected identities that the analysis has at present."""
        if analysis is not self._analysis or not self.identities:
            return frozenset()
        return self.identities.intersection(analysis.sources.identities.tolist())

    def start_afresh(self, recording: Recording | None) -> None:
        self._recording, self._soloed, self.soloing = recording, [], False
        self._player.load(whole_scene(recording) if recording else None)
        self.select(())

    def select(self, identities: Iterable[int], reveal: bool = False) -> None:
        """With `reveal`, a paused playhead goes to the first one's start unless it is sounding."""
        self.identities, player = frozenset(identities) - {0}, self._player
        for track in self.tracks[:1] if reveal and not player.playing else []:
            if not track.sounds_at(player.time_s):
                self.go_to(track.events()[0])
        self.changed.emit()

    def go_to(self, event: Track) -> None:
        """Put the playhead just inside an event, where there is something to see."""
        self._player.seek(event.onset_s + min((event.offset_s - event.onset_s) / 2, 0.1))

    def pick(self, identity: int, adding: bool = False) -> None:
        self.select(self.identities ^ {identity} if adding else {identity})

    def set_solo(self, soloing: bool) -> None:
        """Hear only whichever sources are selected, through beams that follow them."""
        self.soloing = soloing
        self.changed.emit()

    def _choose_sound(self) -> None:
        recording, tracks = self._recording, self.tracks if self.soloing else []
        if recording and tracks != self._soloed:
            self._soloed, others = tracks, self._analysis.sources.tracks
            sound = soloed(Solo(recording, tracks, others)) if tracks else whole_scene(recording)
            self._player.load(sound)

"""A recording that is ready to be shown, with what came with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seldcore.audio.recording import Recording
from seldcore.evaluation.annotations import read_annotation
from seldcore.progress import Progress, reporting
from seldcore.spatial.harmonics import channel_count
from seldcore.spatial.tracks import Track
from seldviz.gui.localisation.spectrogram import Spectrogram

_BLOCK = 2**17
_FIRST_VALUES = 2**24
_FIRST_S = 31


@dataclass(frozen=True, eq=False)
class Reference:
    tracks: Sequence[Track] = ()
    path: Path | None = None
    frame_s: float | None = None
    """How long the file's numbered frames were taken to be. None if it gives times in seconds."""

    @classmethod
    def read(cls, path: Path) -> "Reference":
        annotation = read_annotation(path)
        return cls(annotation.tracks, path, annotation.frame_s)


class Take:
    def __init__(self, recording: Recording, progress: Progress, chosen: bool = False) -> None:
        """Reads a short recording through, so that a fault in it is found before it is shown."""
        self.recording = recording
        self.chosen_convention = recording.convention if chosen else None
        self.captured = False
        """Whether it was captured from a live input, and so cannot be made again."""
        self.spectrogram = Spectrogram(recording.sample_rate, recording.duration_s)
        self._read = 0
        first = _FIRST_VALUES // channel_count(recording.order)
        self.read_until(max(first, _FIRST_S * recording.sample_rate), progress)

    @property
    def title(self) -> str:
        return self.recording.path.name if self.recording.path else self.recording.name

    @property
    def unread(self) -> bool:
        return self._read < self.recording.frames

    def read_until(self, frame: int, progress: Progress) -> None:
        """Extend the spectrogram."""
        stop = min(frame, self.recording.frames)
        for start in reporting(range(self._read, stop, _BLOCK), progress):
            self._read = min(start + _BLOCK, stop)
            self.spectrogram.append(self.recording.read(start, self._read, order=1)[:, 0])

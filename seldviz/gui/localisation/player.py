"""The playhead, and the binaural sound that it follows."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from seldcore.audio.binaural import BinauralRenderer
from seldcore.audio.recording import Recording
from seldcore.beamforming.solo import Solo
from seldcore.spatial.tracks import Span
from seldviz.gui.shared.audio_output import BLOCK, RATE, AudioOutput

Sound = Callable[[int, int], np.ndarray]
"""Reads from one sample to another at `RATE`. It gives AmbiX, then two head-locked channels."""

_CHUNK = RATE // 4
_GRAIN = 8 * BLOCK
"""How many samples a paused player sounds when it is scrubbed."""
_FADE_IN = np.linspace(0, 1, 128, dtype=np.float32)[:, None]


def whole_scene(recording: Recording) -> Sound:
    return lambda start, stop: np.hstack(
        [
            recording.read(start, stop, RATE, whole_band=True),
            recording.head_locked(start, stop, RATE),
        ]
    )


def soloed(solo: Solo) -> Sound:
    return lambda start, stop: np.pad(solo.read(start, stop, RATE), [(0, 0), (0, 2)])


class RecordingPlayer(QObject):
    moved = pyqtSignal()
    changed = pyqtSignal()
    """Playing has started or stopped, or looping has been switched on or off."""

    def __init__(self, output: AudioOutput) -> None:
        super().__init__()
        self.time_s = 0.0
        self.span: Span = (0.0, 0.0)
        """What is played, and looped."""
        self.playing = False
        self.looping = False
        self._loaded = False
        self._output = output
        self._reader = ThreadPoolExecutor(1, "seldviz-reader")
        self._voice = _PlaybackVoice(self._reader, output)
        self._timer = QTimer(self)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.setInterval(20)
        self._timer.timeout.connect(self._follow)
        output.failed.connect(self.pause)

    def load(self, sound: Sound | None) -> None:
        """Change what is heard, and carry on from the same time."""
        self._loaded = sound is not None
        if sound:
            self._voice.sound = sound
        else:
            self.pause()

    def set_span(self, span: Span) -> None:
        self.span = span
        if not span[0] <= self.time_s <= span[1]:
            self.seek(span[0])
        elif self.playing:
            self._cue()

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        if self.playing:
            self._voice.looping = looping
        self.changed.emit()

    def play(self) -> None:
        if self._loaded and self.span[1] > self.span[0]:
            if not self.span[0] <= self.time_s < self.span[1] - 0.01:
                self.time_s = self.span[0]
            self.playing = True
            self._cue()
            self.changed.emit()

    def pause(self) -> None:
        self._timer.stop()
        self._output.stop(self._voice)
        self.playing = False
        self.changed.emit()

    def toggle(self) -> None:
        (self.pause if self.playing else self.play)()

    def seek(self, time_s: float, audible: bool = False) -> None:
        """Move the playhead. If `audible`, a paused player sounds a moment of what is there."""
        self.time_s = min(max(time_s, self.span[0]), self.span[1])
        if self.playing or audible:
            self._cue()
        self.moved.emit()

    def skip(self, by_s: float) -> None:
        self.seek(self.time_s + by_s, audible=True)

    def shut_down(self) -> None:
        self.pause()
        self._reader.shutdown(cancel_futures=True)

    def _cue(self) -> None:
        if self._loaded:
            at, first, last = (round(time_s * RATE) for time_s in (self.time_s, *self.span))
            self._voice.looping = self.playing and self.looping
            self._voice.cues.append((at, first, last if self.playing else min(at + _GRAIN, last)))
            self._output.play(self._voice)
            self._timer.start()

    def _follow(self) -> None:
        if (heard := self._voice.heard()) is None:
            return
        time_s, ended = heard
        if self.playing:
            self.time_s = min(time_s, self.span[1])
            self.moved.emit()
        if ended:
            self.pause()


class _PlaybackVoice:
    """What the sound thread renders the recording with. It reads ahead, as a disk can stall."""

    def __init__(self, reader: ThreadPoolExecutor, output: AudioOutput) -> None:
        self.cues: deque[tuple[int, int, int]] = deque(maxlen=1)
        """The latest jump asked for: the sample to go to, and the first and last to play."""
        self.looping = False
        self.sound: Sound = lambda start, stop: np.zeros((stop - start, 6), np.float32)
        self._reader, self._output = reader, output
        self._at = self._first = self._last = 0
        self._chunks: dict[tuple[Sound, int], Future[np.ndarray]] = {}
        self._renderer: tuple[tuple, BinauralRenderer] | None = None
        self._recent: deque[int] = deque(maxlen=RATE // BLOCK)

    def heard(self) -> tuple[float, bool] | None:
        """The time that is reaching the ears, and whether it is the end. None just after a cue."""
        if self.cues or not (recent := list(self._recent)):
            return None
        buffered = round(self._output.latency_s * RATE / BLOCK)
        at = recent[max(len(recent) - 1 - buffered, 0)]
        return at / RATE, at >= self._last and not self.looping

    def render(self, frames: int) -> np.ndarray:
        if jumped := bool(self.cues):
            self._recent.clear()
            self._at, self._first, self._last = self.cues.pop()
        self._recent.append(self._first if self.looping and self._at >= self._last else self._at)
        block = self._take(frames)
        if jumped:
            block[: len(_FADE_IN)] *= _FADE_IN
        needed = self._output.head, block.shape[1] - 2
        if self._renderer is None or self._renderer[0] != needed:
            self._renderer = needed, BinauralRenderer(*needed)
        return self._renderer[1].render(block[:, :-2]) + block[:, -2:]

    def _take(self, frames: int) -> np.ndarray:
        parts, sound = [], self.sound
        while frames:
            if self.looping and self._at >= self._last:
                self._at = self._first
            index, start = divmod(self._at, _CHUNK)
            part = self._chunk(sound, index)[start:][: min(frames, max(self._last - self._at, 0))]
            self._at += len(part)
            parts.append(part if len(part) else np.zeros((frames, part.shape[1]), np.float32))
            frames -= len(parts[-1])
        return np.concatenate(parts)

    def _chunk(self, sound: Sound, index: int) -> np.ndarray:
        self._chunks = {
            (sound, at): self._chunks.get((sound, at))
            or self._reader.submit(sound, at * _CHUNK, (at + 1) * _CHUNK)
            for at in dict.fromkeys((index, index + 1, index + 2, self._first // _CHUNK))
        }
        return self._chunks[sound, index].result()

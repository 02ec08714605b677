"""The one stream of sound that both tabs play through."""

import threading
import time
from pathlib import Path
from typing import Protocol

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.audio.heads import Head, computed_head, read_sofa
from seldviz.devices.portaudio import NoSound, device_numbers
from seldviz.devices.speaker import Speaker
from seldviz.gui.shared.jobs import Worker
from seldviz.gui.shared.preferences import preferences

RATE = 48_000
BLOCK = 512
_CEILING = 0.9
_RELEASE_PER_BLOCK = 1.02


class SoundStream(Protocol):
    def render(self, frames: int) -> np.ndarray:
        """The next (frames, 2) samples at `RATE`, left first. Called on the sound thread."""


class AudioOutput(QObject):
    """Pulls blocks from one voice at a time. With no device it still pulls them, by the clock."""

    changed = pyqtSignal()
    """The volume, mute, device, list of devices or reason for silence has changed."""
    head_changed = pyqtSignal()
    failed = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        stored = preferences()
        self.volume: int = min(max(stored.value("sound/volume", 70, int), 0), 100)
        self.muted: bool = stored.value("sound/muted", False, bool)
        self.device: str = stored.value("sound/device", "", str)
        """A name in `devices`, or "" for the system's default."""
        self.devices: list[str] = []
        self.silent_because = ""
        self.latency_s = 0.0
        """From when a block is rendered to when it is heard."""
        self.head = computed_head(RATE)
        self._voice: SoundStream | None = None
        self._gain = 0.0
        self._closing = False
        self._reopen = True
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="seldviz-sound", daemon=True)
        self._thread.start()
        self._loader = Worker(self)
        self._loader.failed.connect(self.failed)
        sofa = stored.value("sound/sofa", "", str)
        if sofa and Path(sofa).is_file():
            self.use_head(Path(sofa))

    def play(self, voice: SoundStream) -> None:
        """Play `voice` in place of any other."""
        self._voice = voice
        self._wake.set()

    def stop(self, voice: SoundStream) -> None:
        """Fade `voice` out over one more block, if it is the one playing."""
        if self._voice is voice:
            self._voice = None

    def set_volume(self, percent: int) -> None:
        self.volume = percent
        self._remember("volume", percent)

    def set_muted(self, muted: bool) -> None:
        self.muted = muted
        self._remember("muted", muted)

    def set_device(self, name: str) -> None:
        self.device, self._reopen = name, True
        self._wake.set()
        self._remember("device", name)

    def use_head(self, sofa: Path | None) -> None:
        """Listen through the head in a SOFA file, or with None through the computed one."""

        def use(head: Head) -> None:
            self.head = head
            self._remember("sofa", str(sofa.resolve()) if sofa else "")
            self.head_changed.emit()

        self._loader.submit(
            "Reading", lambda _: read_sofa(sofa, RATE) if sofa else computed_head(RATE), use
        )

    def shut_down(self) -> None:
        self._closing = True
        self._wake.set()
        self._loader.shut_down()
        self._thread.join(2)

    def _remember(self, key: str, value: object) -> None:
        preferences().setValue(f"sound/{key}", value)
        self.changed.emit()

    def _run(self) -> None:
        speaker: Speaker | None = None
        playing: SoundStream | None = None
        due = quiet_since = 0.0
        while not self._closing:
            if self._reopen:
                self._reopen = False
                if speaker:
                    speaker.close()
                speaker = self._open()
            if playing is None:
                playing = self._voice
            if playing is not None:
                quiet_since = time.monotonic()
            elif time.monotonic() > quiet_since + 0.5:  # by now the last sound has been heard
                if speaker:
                    speaker.rest()
                self._wake.wait()
                self._wake.clear()
                self._reopen |= speaker is None
                continue
            leaving = playing is not self._voice
            block = self._levelled(self._render(playing), leaving)
            playing = None if leaving else playing
            if speaker:
                try:
                    speaker.write(block)
                except NoSound as reason:
                    speaker.close()
                    speaker = None
                    self._report(str(reason), 0.0)
            else:
                due = max(due, time.monotonic() - 0.25) + BLOCK / RATE if due else time.monotonic()
                time.sleep(max(0.0, due - time.monotonic()))
            due = due if playing else 0.0
        if speaker:
            speaker.close()

    def _open(self) -> Speaker | None:
        try:
            numbers = device_numbers("output", 2)
            self.devices = list(numbers)
            speaker = Speaker(numbers.get(self.device), RATE)
        except NoSound as reason:
            self._report(str(reason), 0.0)
            return None
        self._report("", speaker.latency_s)
        return speaker

    def _report(self, silent_because: str, latency_s: float) -> None:
        self.silent_because, self.latency_s = silent_because, latency_s
        if not self._closing:
            self.changed.emit()

    def _render(self, voice: SoundStream | None) -> np.ndarray:
        try:
            if voice:
                return voice.render(BLOCK)
        except Exception as error:
            self._voice = None
            self.failed.emit(error)
        return np.zeros((BLOCK, 2), np.float32)

    def _levelled(self, block: np.ndarray, leaving: bool) -> np.ndarray:
        """Volume and a limiter, as a ramp from the last block's gain so that nothing clicks."""
        wanted = 0.0 if self.muted or leaving else (self.volume / 100) ** 2
        loudness = np.maximum(np.abs(block).max(axis=1), 1e-9)
        risen = self._gain * _RELEASE_PER_BLOCK + 0.002 if self._gain else wanted
        gain = min(wanted, risen, _CEILING / float(loudness.max()))
        ramp = np.minimum(np.linspace(self._gain, gain, len(block)), 1 / loudness)
        self._gain = gain
        return np.ascontiguousarray(block * ramp[:, None], np.float32)

"""A multichannel input device, through PortAudio."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from seldcore.audio.capture import Capture
from seldcore.audio.layouts import convention_key, convention_name, usual_channel_counts
from seldcore.audio.recording import Recording
from seldcore.errors import InputError
from seldcore.spatial.rotation import UPRIGHT, Orientation
from seldcore.wording import counted
from seldviz.devices.portaudio import NoSound, device_numbers, portaudio

_LATENCY_S = 0.03
_SILENT_S = 3.0
"""A device that has sent nothing for this long has gone, whatever its driver says."""


@dataclass(frozen=True)
class Device:
    name: str
    channels: int
    sample_rate: int
    number: int
    """Its place in PortAudio's list."""


def input_devices() -> list[Device]:
    """Those with enough channels for Ambisonics."""
    try:
        with portaudio("no input device was found") as sounddevice:
            return [_described(sounddevice, *each) for each in device_numbers("input", 4).items()]
    except NoSound as reason:
        raise InputError(f"There is no live input, because {reason}; check the set-up.") from reason


def _described(sounddevice: Any, name: str, number: int) -> Device:
    device = sounddevice.query_devices(number)
    rate = round(device["default_samplerate"])
    # ALSA names 44.1 kHz for any device that can be resampled to it.
    with suppress(sounddevice.PortAudioError):
        sounddevice.check_input_settings(number, 4, samplerate=max(rate, 48_000))
        rate = max(rate, 48_000)
    return Device(name, device["max_input_channels"], rate, number)


@dataclass(frozen=True)
class Wiring:
    """What is plugged in where, and what to do with it."""

    device: Device
    convention: str = "ambix"
    channels: int = 0
    """0 is the fewest that the convention takes."""
    first_channel: int = 1
    orientation: Orientation = UPRIGHT
    record_to: Path | None = None


class Microphone:
    """Feeds a `Capture` from the moment it is made until `close`."""

    def __init__(self, wiring: Wiring) -> None:
        device, key = wiring.device, convention_key(wiring.convention)
        channels = wiring.channels or usual_channel_counts(key)[0]
        self._first, last = wiring.first_channel - 1, wiring.first_channel - 1 + channels
        if self._first < 0 or last > device.channels:
            raise InputError(
                f"{device.name} has channels 1 to {device.channels}, and {convention_name(key)} "
                f"needs {wiring.first_channel} to {last}; choose another device or first channel."
            )
        self.capture = Capture(channels, device.sample_rate, key, wiring.orientation, device.name)
        self.capture.recording.reason = "you chose it"
        self.dropouts = 0
        """How often the device had sound that could not be taken in time."""
        self._heard_at = time.monotonic()
        try:
            with portaudio("it is busy or unplugged") as sounddevice:
                self._stream = sounddevice.InputStream(
                    device.sample_rate,
                    device=device.number,
                    channels=last,
                    latency=_LATENCY_S,
                    callback=self._take,
                )
                try:
                    self._stream.start()
                    if wiring.record_to:
                        self.capture.record_to(wiring.record_to)
                except BaseException:
                    self._stream.close()
                    raise
        except NoSound as reason:
            # `portaudio` takes any ValueError for the device's fault, and an InputError is one.
            if isinstance(reason.__cause__, InputError):
                raise reason.__cause__ from None
            raise InputError(
                f"{device.name} cannot be opened, because {reason}; check it or choose another."
            ) from reason
        self.latency_s: float = self._stream.latency

    def check(self) -> None:
        """Raise `InputError` if the device has gone, or the file has stopped growing."""
        if self.capture.failure:
            raise self.capture.failure
        if time.monotonic() > self._heard_at + _SILENT_S:
            kept = f"is in {self.capture.path}" if self.capture.path else "is kept"
            raise InputError(
                f"{self.capture.recording.name} has stopped sending sound, and what was captured "
                f"{kept}; check its cable and start again."
            )

    def close(self) -> Recording | None:
        """What `Capture.close` gives."""
        with portaudio("it cannot be closed"):
            self._stream.close(ignore_errors=True)
        kept = self.capture.close()
        if kept and self.dropouts:
            kept.notes.append(
                f"The computer fell behind {counted(self.dropouts, 'time')}, and lost sound."
            )
        return kept

    def _take(self, block: np.ndarray, _frames: int, _time: Any, status: Any) -> None:
        self.capture.feed(block[:, self._first :])
        self.dropouts += status.input_overflow
        self._heard_at = time.monotonic()

"""A stereo output device."""

from contextlib import suppress

import numpy as np
import soxr

from seldviz.devices.portaudio import LOCK, NoSound, portaudio

_LATENCY_S = 0.05


class Speaker:
    """A stereo output whose `write` waits for room, and so paces the caller."""

    def __init__(self, device: int | None, rate: int) -> None:
        with portaudio("no output device was found") as sounddevice:
            own_rate = sounddevice.query_devices(device, "output")["default_samplerate"]
        with portaudio("the output device is busy or unplugged") as sounddevice:
            self._error = sounddevice.PortAudioError
            options = {"device": device, "channels": 2, "latency": _LATENCY_S}
            self._resampler = None
            try:
                self._stream = sounddevice.OutputStream(rate, **options)
            except self._error:
                self._stream = sounddevice.OutputStream(own_rate, **options)
                self._resampler = soxr.ResampleStream(rate, own_rate, 2)
        self.latency_s: float = self._stream.latency

    def write(self, block: np.ndarray) -> None:
        try:
            if self._stream.stopped:
                self._stream.start()
            self._stream.write(self._resampler.resample_chunk(block) if self._resampler else block)
        except self._error as error:
            raise NoSound("the output device stopped working") from error

    def rest(self) -> None:
        """Stop the stream until the next `write`."""
        with suppress(self._error):
            self._stream.abort()

    def close(self) -> None:
        with LOCK:
            self._stream.close()

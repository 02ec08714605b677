"""The frames that every stage counts in, and a stretch of a recording cut into them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import ceil
from typing import NamedTuple

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.errors import InputError
from seldcore.localisation.constants import VoteConstants
from seldcore.localisation.settings import LocateSettings
from seldcore.spatial.harmonics import channel_count, n3d_gains
from seldcore.spatial.tracks import Span

RATE = 16_000
FRAME = 256
FRAME_S = FRAME / RATE
WINDOW = 2 * FRAME
BIN_HZ = RATE / WINDOW

# The window is scaled so that a frame's bins, squared, add up to its mean-square value.
_HANN = (np.hanning(WINDOW + 1)[:-1] * np.sqrt(16 / 3) / WINDOW).astype(np.float32)


class SourcePath(NamedTuple):
    """The frames in which a source sounds, in order, and its (frames, 3) unit vector in each."""

    frames: np.ndarray
    vectors: np.ndarray


def frame_count(recording: Recording) -> int:
    """The number of whole frames in the recording. A remainder shorter than a frame is left out."""
    return recording.frames * RATE // (recording.sample_rate * FRAME)


def frame_centres_s(frames: np.ndarray) -> np.ndarray:
    return (frames + 0.5) * FRAME_S


def frames_of_span(recording: Recording, span: Span | None) -> range:
    """The frames whose centres lie from `span[0]` up to `span[1]` seconds."""
    count = frame_count(recording)
    if span is None:
        return range(count)
    return range(*(ceil(min(max(time_s / FRAME_S - 0.5, 0), count)) for time_s in span))


@dataclass(frozen=True)
class Signal:
    """What a map is made from: a recording at 16 kHz, up to an order and within a band.

    Its channels are in ACN order (W, Y, Z, X and so on) with N3D gains, like those of `n3d`.

    Parameters
    ----------
    recording : Recording
    order : int
        The highest Ambisonic order to use.
    low_hz, high_hz : int
        The band, in hertz.
    constants : VoteConstants

    Examples
    --------
    >>> signal = Signal.of(Recording(np.zeros((16_000, 4)), 16_000), LocateSettings())
    >>> signal.spectra(range(10))[:, signal.bins].shape, signal.covariances(range(10)).shape
    ((10, 255, 4), (10, 4, 4))
    """

    recording: Recording
    order: int
    low_hz: int
    high_hz: int
    constants: VoteConstants
    _kept: dict[str, tuple[range, np.ndarray]] | None = field(default=None, compare=False)

    @classmethod
    def of(cls, recording: Recording, settings: LocateSettings) -> "Signal":
        """The signal of `recording` that `settings` ask for."""
        if settings.order > recording.order:
            raise InputError(
                f"{recording.name} is of order {recording.order}, so order {settings.order} "
                f"cannot be used; give {recording.order} or lower."
            )
        order = settings.order or recording.order
        return cls(recording, order, settings.low_hz, settings.high_hz, settings.vote_constants)

    @property
    def first_order(self) -> "Signal":
        return replace(self, order=1)

    def keeping(self) -> "Signal":
        """A copy that keeps its latest spectra and covariances, so as not to read them twice."""
        return replace(self, _kept={})

    @property
    def bins(self) -> slice:
        """The bins of `spectra` that lie in the band."""
        return slice(ceil(self.low_hz / BIN_HZ), int(self.high_hz / BIN_HZ) + 1)

    def order_at(self, hertz: float) -> int:
        """The highest order that holds at a frequency. For a raw array that may be 0."""
        return sum(low <= hertz <= high for low, high in self.recording.bands_hz[: self.order])

    def spectra(self, frames: range) -> np.ndarray:
        """(frames, 257, channels) spectra of a range of frames, in Hann windows two frames long."""
        return self._once("spectra", frames, self._spectra)[..., : channel_count(self.order)]

    def covariances(self, frames: range) -> np.ndarray:
        """(frames, channels, channels) mean products within the band, for a range of frames."""
        channels = channel_count(self.order)
        return self._once("covariances", frames, self._covariances)[:, :channels, :channels]

    def _once(self, name: str, frames: range, compute: Callable[[range], np.ndarray]) -> np.ndarray:
        if self._kept is None:
            return compute(frames)
        known = self._kept[name][0] if name in self._kept else range(0)
        if not (known.start <= frames.start and frames.stop <= known.stop):
            known, self._kept[name] = frames, (frames, compute(frames))
        return self._kept[name][1][frames.start - known.start : frames.stop - known.start]

    def _spectra(self, frames: range) -> np.ndarray:
        from scipy.fft import rfft

        start, stop = frames.start * FRAME - FRAME // 2, frames.stop * FRAME + FRAME // 2
        samples = self.recording.read(start, stop, RATE, self.order)
        windows = np.lib.stride_tricks.sliding_window_view(samples, WINDOW, axis=0)[::FRAME]
        taper = (_HANN[:, None] * n3d_gains(self.order)).astype(np.float32)
        return rfft(windows.transpose(0, 2, 1) * taper, axis=1, overwrite_x=True)

    def _covariances(self, frames: range) -> np.ndarray:
        if self.low_hz == 0 and self.high_hz == RATE // 2:
            # By Parseval, the paper's sum over all bins of a rectangular frame needs no FFT.
            samples = self.recording.read(
                frames.start * FRAME, frames.stop * FRAME, RATE, self.order
            )
            cut = samples.reshape(len(frames), FRAME, -1)
            gains = n3d_gains(self.order)
            return (cut.transpose(0, 2, 1) @ cut) * (np.outer(gains, gains) / FRAME)
        spectra = self.spectra(frames)[:, self.bins]
        parts = np.concatenate([spectra.real, spectra.imag], axis=1)
        return (parts.transpose(0, 2, 1) @ parts).astype(float)

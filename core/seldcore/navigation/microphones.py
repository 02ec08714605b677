"""What the agent can listen with, and how the room's sound reaches it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import scipy.fft

from seldcore.audio.binaural import binaural_filters
from seldcore.audio.heads import Head
from seldcore.navigation.loops import stretch
from seldcore.navigation.world import EAR_HEIGHT_M, WorldState
from seldcore.simulation.acoustics import Acoustics, ambix_gains, fft_size
from seldcore.spatial.harmonics import channel_count

Point = tuple[float, float, float]


def ear_positions(position: np.ndarray, heading_deg: np.ndarray, spacing_m: float) -> np.ndarray:
    """(..., 2, 2): the left ear's (x, y), then the right's."""
    angle = np.radians(heading_deg)
    ears = np.empty((*angle.shape, 2, 2))
    ears[..., 0, 0], ears[..., 0, 1] = -np.sin(angle), np.cos(angle)
    ears[..., 1, :] = -ears[..., 0, :]
    return position[..., None, :] + spacing_m / 2 * ears


class Receiver(Protocol):
    channels: int

    def response(
        self, acoustics: Acoustics, source: Point, state: WorldState, bounces: range | None
    ) -> np.ndarray:
        """(channels, frames), from one source to the agent."""


class Pair:
    """The paper's two bare microphones. See `Acoustics.responses` for `exact`."""

    channels = 2

    def __init__(self, spacing_m: float, exact: bool = True) -> None:
        self._spacing_m, self._exact = spacing_m, exact

    def response(
        self, acoustics: Acoustics, source: Point, state: WorldState, bounces: range | None
    ) -> np.ndarray:
        ears = ear_positions(state.position, np.asarray(state.heading_deg), self._spacing_m)
        paths = (acoustics.arrivals(source, raised(ear), bounces, omni=True) for ear in ears)
        left, right = (acoustics.responses(each, exact=self._exact)[0] for each in paths)
        both = np.zeros((2, max(len(left), len(right))), np.float32)
        both[0, : len(left)], both[1, : len(right)] = left, right
        return both


class Ambisonic:
    """AmbiX in the agent's own axes or, with a `head`, that rendered to its two ears."""

    def __init__(self, order: int, exact: bool = True, head: Head | None = None) -> None:
        self._order, self._exact = order, exact
        self._to_ears = None if head is None else binaural_filters(head, order).astype(np.float32).T
        self.channels = 2 if head else channel_count(order)

    def response(
        self, acoustics: Acoustics, source: Point, state: WorldState, bounces: range | None
    ) -> np.ndarray:
        paths = acoustics.arrivals(source, raised(state.position), bounces)
        weights = ambix_gains(paths, self._order, state.heading_deg)
        ambix = acoustics.responses(paths, weights, self._exact)
        if self._to_ears is None:
            return ambix
        frames = ambix.shape[1] + self._to_ears.shape[2]
        size = fft_size(frames)
        spectra = scipy.fft.rfft(self._to_ears, size) * scipy.fft.rfft(ambix, size)
        return scipy.fft.irfft(spectra.sum(axis=1), size)[:, :frames]


def raised(position: np.ndarray) -> Point:
    x, y = position.tolist()
    return x, y, EAR_HEIGHT_M


def responses(
    acoustics: Acoustics, microphone: Receiver, state: WorldState, bounces: range | None = None
) -> dict[int, np.ndarray]:
    """From each source that sounds, by its index."""
    return {
        source: microphone.response(acoustics, raised(state.sources[source]), state, bounces)
        for source in np.flatnonzero(state.sounding).tolist()
    }


class Transfer:
    """Plays loops through the `responses` of one state, `frames` at a time, by overlap-save."""

    def __init__(
        self,
        acoustics: Acoustics,
        microphone: Receiver,
        state: WorldState,
        frames: int,
        bounces: range | None = None,
    ) -> None:
        paths = responses(acoustics, microphone, state, bounces)
        self._channels, self._frames = microphone.channels, frames
        self._past = max((response.shape[1] for response in paths.values()), default=0)
        self._size = fft_size(self._past + frames)
        self._spectra = {key: scipy.fft.rfft(each, self._size) for key, each in paths.items()}

    def heard(
        self, loops: Sequence[np.ndarray], starts: Sequence[int], separate: bool = False
    ) -> np.ndarray:
        """(sources, channels, frames) from `starts` in each loop. Unless `separate`, one mix."""
        rows = len(loops) if separate else 1
        wet = np.zeros((rows, self._channels, self._size // 2 + 1), np.complex64)
        for source, spectra in self._spectra.items():
            dry = stretch(loops[source], starts[source] - self._past, self._size)
            wet[source % rows] += scipy.fft.rfft(dry) * spectra
        return scipy.fft.irfft(wet, self._size)[..., self._past : self._past + self._frames]

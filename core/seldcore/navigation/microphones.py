"""What the agent can listen with, and how the room's sound reaches it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np
import scipy.fft
from numba import njit

from seldcore.audio.binaural import TAPS, binaural_filters
from seldcore.audio.heads import Head, computed_head, read_sofa
from seldcore.navigation.game_sounds import click
from seldcore.navigation.loops import stretch
from seldcore.navigation.settings import Senses
from seldcore.navigation.world import EAR_HEIGHT_M, WorldState
from seldcore.simulation.acoustics import Acoustics, ambix_gains, directions, fft_size
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import channel_count

Point = tuple[float, float, float]
_REFLECTIONS_ORDER = 2
"""Of the Ambisonics through which an agent's head hears the reflections."""
CLICK_HEIGHT_M = 0.8
"""A clicker is held low, where it does not drown its own echoes."""


@lru_cache(maxsize=4)
def load_head(name: str, sample_rate: int) -> Head | None:
    """The head that `Senses.head` names."""
    if name == "computed":
        return computed_head(sample_rate)
    return read_sofa(name, sample_rate) if name else None


def through_ears(sound: np.ndarray, senses: Senses) -> np.ndarray:
    """(..., 2, frames) with the ears swapped or blocked, as the senses say."""
    if senses.swap_ears:
        sound = sound[..., ::-1, :].copy()
    if senses.blocked_ear != "none":
        sound = sound * (np.array([["left"], ["right"]]) != senses.blocked_ear)
    return sound


def ear_positions(position: np.ndarray, heading_deg: np.ndarray, spacing_m: float) -> np.ndarray:
    """(..., 2, 2): the left ear's (x, y), then the right's."""
    angle = np.radians(heading_deg).ravel()
    ears = _beside(position.reshape(-1, 2), np.sin(angle), np.cos(angle), spacing_m / 2)
    return ears.reshape(*position.shape[:-1], 2, 2)


@njit(cache=True, nogil=True)
def _beside(position: np.ndarray, sin: np.ndarray, cos: np.ndarray, side_m: float) -> np.ndarray:
    ears = np.empty((len(position), 2, 2))
    for row in range(len(position)):
        x, y, dx, dy = position[row, 0], position[row, 1], -side_m * sin[row], side_m * cos[row]
        ears[row, 0, 0], ears[row, 0, 1] = x + dx, y + dy
        ears[row, 1, 0], ears[row, 1, 1] = x - dx, y - dy
    return ears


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
        return ambix if self._to_ears is None else _filtered(ambix, self._to_ears)


class HeadEars:
    """An agent's head. The direct sound takes the head's own nearest response.

    Ambisonics would blur the delay between the ears at high frequencies, so only the reflections,
    which are too many for a response each, go that way.
    """

    channels = 2

    def __init__(self, head: Head) -> None:
        self._vectors, self._reflected = head.vectors, Ambisonic(_REFLECTIONS_ORDER, head=head)
        # They get the delay and the level of `binaural_filters`, so that the two parts fit.
        arrival = int(np.argmax((head.responses**2).sum(axis=(0, 1))))
        padded = np.pad(head.responses, [(0, 0), (0, 0), (TAPS // 4, TAPS)])
        self._responses = padded[..., arrival : arrival + TAPS].astype(np.float32)
        hertz = np.fft.rfftfreq(TAPS, 1 / head.sample_rate)
        all_round = np.fft.rfft(self.nearest(fibonacci_grid().vectors))
        self._responses /= np.sqrt(
            np.mean(abs(all_round[..., (hertz > 200) & (hertz < 8000)]) ** 2)
        )

    def nearest(self, vectors: np.ndarray) -> np.ndarray:
        """(directions, 2, TAPS) responses, each of which peaks a quarter of the way in."""
        return self._responses[np.argmax(vectors @ self._vectors.T, axis=1)]

    def response(
        self, acoustics: Acoustics, source: Point, state: WorldState, bounces: range | None
    ) -> np.ndarray:
        bounces = bounces or range(1000)
        later = range(max(bounces.start, 1), bounces.stop)
        parts = [self._reflected.response(acoustics, source, state, later)]
        direct = acoustics.arrivals(source, raised(state.position), range(1))
        if 0 in bounces and len(direct.distance_m):
            to_ears = self.nearest(directions(direct, state.heading_deg)).swapaxes(0, 1)
            parts.append(_filtered(acoustics.responses(direct), to_ears))
        frames = max(part.shape[1] for part in parts)
        return np.sum([np.pad(part, [(0, 0), (0, frames - part.shape[1])]) for part in parts], 0)


def _filtered(signals: np.ndarray, to_ears: np.ndarray) -> np.ndarray:
    """(channels, frames) through (2, channels, taps) filters."""
    frames = signals.shape[1] + to_ears.shape[2]
    size = fft_size(frames)
    spectra = scipy.fft.rfft(to_ears, size) * scipy.fft.rfft(signals, size)
    return scipy.fft.irfft(spectra.sum(axis=1), size)[:, :frames]


def raised(position: np.ndarray) -> Point:
    x, y = position.tolist()
    return x, y, EAR_HEIGHT_M


def responses(
    acoustics: Acoustics, microphone: Receiver, state: WorldState, bounces: range | None = None
) -> dict[int, np.ndarray]:
    """From each source that sounds, by its index."""
    return {
        source: gain * microphone.response(acoustics, raised(state.sources[source]), state, bounces)
        for source, gain in enumerate(state.audible.tolist())
        if gain
    }


def click_heard(acoustics: Acoustics, microphone: Receiver, state: WorldState) -> np.ndarray:
    """(channels, frames): the agent's own click, and its echoes."""
    x, y = state.position.tolist()
    response = microphone.response(acoustics, (x, y, CLICK_HEIGHT_M), state, None)
    return np.array([np.convolve(row, click(acoustics.sample_rate)) for row in response])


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

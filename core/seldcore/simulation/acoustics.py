"""A room's impulse responses, by pyroomacoustics' model of image sources.

Its materials, air, octave bands and delay filter are used as they are, and the tests hold the
result to its own. The sum is arranged for speed: it lays down an 81-tap filter for each path, where
we lay down the four coefficients of a cubic in the path's fractional delay, and filter once.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import scipy.fft
from numba import njit
from numpy.typing import ArrayLike

from seldcore.errors import InputError
from seldcore.simulation.floor_plans import clearance_m
from seldcore.simulation.image_sources import Arrivals, ImageSources
from seldcore.simulation.low_cut import cut_lows
from seldcore.simulation.rooms import Room, materials
from seldcore.spatial.harmonics import sn3d

LEAD = 40
"""Every response is late by this many samples, half of the filter that delays each path."""
TAIL = 2 * LEAD + 3
"""How long a response goes on after its last path's time of flight."""


def delay_filters(fractions: ArrayLike) -> np.ndarray:
    """Windowed sincs, on the last axis, that delay by `LEAD` samples and a fraction."""
    taps = np.arange(-LEAD, LEAD + 1)
    return np.hanning(len(taps)) * np.sinc(taps - np.asarray(fractions)[..., None])


def fft_size(frames: int) -> int:
    """A quick size of at least `frames`, from few enough that their filters can be kept."""
    step = 2 ** max(frames.bit_length() - 4, 1)
    return scipy.fft.next_fast_len(-(-frames // step), real=True) * step


class Acoustics:
    """The sound of one room at one sample rate. See `ImageSources` for `remembered`."""

    def __init__(self, room: Room, sample_rate: int, remembered: int = 16) -> None:
        self.room, self.sample_rate = room, sample_rate
        self.samples_per_m = sample_rate / room.sound_speed_m_s
        self._banded = room.air_absorption or any(isinstance(s, str) for s in room.surfaces)
        air_per_m = _air_per_m(room, sample_rate) if room.air_absorption else None
        absorption = np.array([self._absorption(surface) for surface in room.surfaces])
        self.arrivals = ImageSources(
            room,
            np.sqrt(1 - absorption),
            air_per_m,
            remembered,
            lambda: _octave_bands(sample_rate).centers,
        ).arrivals
        absorbed = max(float(np.average(absorption.mean(axis=1), weights=room.areas_m2)), 0.02)
        self.reverberant_power = 16 * np.pi * (1 - absorbed) / (absorbed * room.areas_m2.sum())
        """Roughly, as a multiple of the direct sound's at one metre."""

    def responses(
        self, arrivals: Arrivals, weights: np.ndarray | None = None, exact: bool = True
    ) -> np.ndarray:
        """(channels, frames), float32.

        `weights` is (paths, channels): the microphones' gain for each path. Unless `exact`, delays
        are rounded to whole samples, which is three times quicker.
        """
        delays = arrivals.distance_m * self.samples_per_m
        frames = int(delays.max(initial=0)) + TAIL
        banded = self._banded or arrivals.gains.shape[1] > 1  # as it is once a path bends
        size = fft_size(frames + banded * (self.sample_rate // 25))  # the bands' filters ring
        filters = _filters(self.sample_rate, size, banded, exact)
        rows = [None] if weights is None else np.ascontiguousarray(weights.T, np.float32)
        spectra = np.empty((len(rows), size // 2 + 1), np.complex64)
        for spectrum, row in zip(spectra, rows, strict=True):
            table = np.zeros((*filters.shape[:2], size), np.float32)
            _lay_down(delays, arrivals.gains, row, table)
            terms = scipy.fft.rfft(table)
            terms *= filters
            terms.sum(axis=(0, 1), out=spectrum)
        responses = np.ascontiguousarray(scipy.fft.irfft(spectra, size)[:, :frames])
        cut_lows(responses, self.sample_rate)
        return responses

    def _absorption(self, surface: str | float) -> np.ndarray:
        if not self._banded:
            return np.array([surface])
        bands = _octave_bands(self.sample_rate)
        if not isinstance(surface, str):
            return np.full(bands.n_bands, surface)
        material = materials()[surface]
        if "center_freqs" not in material:  # one value for every frequency
            return np.full(bands.n_bands, material["coeffs"][0])
        return np.clip(bands(material["coeffs"], material["center_freqs"]), 0, 1)


def ambix_gains(arrivals: Arrivals, order: int, heading_deg: float = 0.0) -> np.ndarray:
    """(paths, channels) weights of an Ambisonic microphone that faces `heading_deg` from +x."""
    return sn3d(order, directions(arrivals, heading_deg))


def directions(arrivals: Arrivals, heading_deg: float) -> np.ndarray:
    """Unit vectors in the axes of a listener who faces `heading_deg`."""
    cos, sin = np.cos(np.radians(heading_deg)), np.sin(np.radians(heading_deg))
    turned = arrivals.offsets_m @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return turned / np.maximum(arrivals.distance_m, 1e-9)[:, None]


def ambix_response(
    room: Room,
    source: ArrayLike,
    listener: ArrayLike,
    order: int,
    sample_rate: int,
    heading_deg: float = 0.0,
) -> np.ndarray:
    """The AmbiX impulse response between two points of a room.

    Parameters
    ----------
    room : Room
    source, listener : array_like, shape (3,)
        x, y and the height above the floor, in metres.
    order : int
        The Ambisonic order.
    sample_rate : int
        In hertz.
    heading_deg : float
        The way that the microphone faces, counter-clockwise from +x.

    Returns
    -------
    ndarray of float32, shape (frames, (order + 1) ** 2)
        In ACN order with SN3D. The direct sound has a gain of 1 / distance, and comes 40 samples
        (`LEAD`) after its time of flight.

    Examples
    --------
    >>> response = ambix_response(Room(), (4.43, 1, 1.5), (1, 1, 1.5), order=1, sample_rate=8000)
    >>> response.shape[1], int(response[:, 0].argmax())  # 10 ms of flight, and the lead
    (4, 120)
    """
    for name, point in (("source", source), ("listener", listener)):
        x, y, z = np.asarray(point, dtype=float).tolist()
        if not (clearance_m(room.faces, x, y) > 0 and 0 < z < room.height_m):
            raise InputError(
                f"The {name} at ({x:g}, {y:g}, {z:g}) is outside the room; move it in."
            )
    acoustics = Acoustics(room, sample_rate)
    arrivals = acoustics.arrivals(source, listener)
    return acoustics.responses(arrivals, ambix_gains(arrivals, order, heading_deg)).T.copy()


@cache
def _octave_bands(sample_rate: int) -> Any:
    from pyroomacoustics.acoustics import AntoniOctaveFilterBank

    return AntoniOctaveFilterBank(fs=sample_rate)


def _air_per_m(room: Room, sample_rate: int) -> np.ndarray:
    from pyroomacoustics.parameters import Physics

    air = Physics(room.temperature_c, room.humidity_percent).get_air_absorption()
    return _octave_bands(sample_rate)(**air).astype(np.float32)


@cache
def _band_shapes(sample_rate: int) -> np.ndarray:
    """(bands, bins) gains from 0 Hz to half the sample rate, which sum to one."""
    impulse = np.eye(1, 2 ** sample_rate.bit_length())[0]
    responses = _octave_bands(sample_rate).analysis(impulse, oversampling=1)
    return np.fft.rfft(responses, axis=0).real.T


@lru_cache(maxsize=24)
def _filters(sample_rate: int, size: int, banded: bool, exact: bool) -> np.ndarray:
    """(bands, powers, bins): what each row of `_lay_down`'s table is filtered by."""
    taps = np.eye(1, 2 * LEAD + 1, LEAD)
    if exact:
        fractions = np.linspace(0, 1, 33)
        taps = np.polynomial.polynomial.polyfit(fractions - 0.5, delay_filters(fractions), 3)
    filters = np.fft.rfft(taps, size)[None]
    if banded:
        shapes, wanted = _band_shapes(sample_rate), np.linspace(0, 1, size // 2 + 1)
        known = np.linspace(0, 1, shapes.shape[1])
        filters = filters * np.array([np.interp(wanted, known, row) for row in shapes])[:, None]
    return filters.astype(np.complex64)


@njit(cache=True, nogil=True)
def _lay_down(
    delays: np.ndarray, gains: np.ndarray, weights: np.ndarray | None, table: np.ndarray
) -> None:
    """Add each path's gain, times the powers of its fractional delay, at its whole delay."""
    exact = table.shape[1] > 1
    for band in range(len(table)):
        rows = table[band]
        for path in range(len(delays)):
            whole = np.uint32(delays[path] if exact else delays[path] + 0.5)
            gain = gains[path, band] if weights is None else gains[path, band] * weights[path]
            rows[0, whole] += gain
            if exact:
                fraction = np.float32(delays[path] - whole - 0.5)
                rows[1, whole] += gain * fraction
                rows[2, whole] += gain * fraction * fraction
                rows[3, whole] += gain * fraction * fraction * fraction

"""The two ears in an anechoic room, where a response is so short that no FFT is quicker."""

import math

import numpy as np
import scipy.fft
from numba import njit

from seldcore.audio.binaural import TAPS
from seldcore.navigation.microphones import HeadEars
from seldcore.simulation.acoustics import LEAD, TAIL, Acoustics, delay_filters
from seldcore.simulation.diffraction import shadow_gains, shortest_ways
from seldcore.simulation.floor_plans import in_sight
from seldcore.simulation.image_sources import NEAREST_M
from seldcore.simulation.low_cut import cut_lows
from seldcore.spatial.directions import to_vectors

_FILTERS = delay_filters(np.linspace(0, 1, 513)).astype(np.float32)
_TAPS = 2 * LEAD + 1
_FFT = 128
_SPECTRA = scipy.fft.rfft(_FILTERS, _FFT)
PLAIN_PATHS = np.empty((0, 0, 2)), np.empty((0, 0, 2, _TAPS), np.float32)
"""In place of `shaped_paths`, where every path is straight and ends at a bare microphone."""
MAX_HEAD_RATE = 16_000
"""Above this rate, a head's responses are longer than the filters here."""


def head_spectra(head: HeadEars) -> np.ndarray:
    """(360, 2, bins): what a head does to sound from each degree of azimuth, less its delay."""
    responses = head.nearest(to_vectors(np.arange(360), 0))
    middles = responses[..., TAPS // 4 - LEAD :][..., :_TAPS] * np.hanning(_TAPS) ** 0.25
    centred = np.roll(np.pad(middles, [(0, 0), (0, 0), (0, _FFT - _TAPS)]), -LEAD, axis=2)
    return scipy.fft.rfft(centred.astype(np.float32))


def shaped_paths(
    acoustics: Acoustics,
    sources: np.ndarray,
    ears: np.ndarray,
    heading_deg: np.ndarray,
    head: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The length and the filter of each path, as (copies, sources, 2) and (..., taps).

    The paths bend if the room lets them. `head` is from `head_spectra`.
    """
    room, starts, ends = acoustics.room, sources[:, :, None], ears[:, None]
    way_m, last = shortest_ways(room.faces, room.edges, starts, ends)
    bent = (last != starts).any(axis=-1)
    if not room.diffraction:
        way_m[bent] = np.inf
    fractions = np.modf(way_m * acoustics.samples_per_m)[0]
    spectra = _SPECTRA[np.rint(fractions * (len(_FILTERS) - 1)).astype(int)]
    detour_m = (way_m - np.linalg.norm(starts - ends, axis=-1))[bent]
    hertz = np.maximum(np.fft.rfftfreq(_FFT, 1 / acoustics.sample_rate), 1)
    spectra[bent] *= shadow_gains(detour_m, hertz, room.sound_speed_m_s)
    if head is not None:
        azimuth_deg = np.angle((last - ends) @ (1, 1j), deg=True) - heading_deg[:, None, None]
        spectra *= head[np.rint(azimuth_deg).astype(int) % 360, [0, 1]]
    return way_m, np.ascontiguousarray(scipy.fft.irfft(spectra)[..., :_TAPS])


def running_sums(loop: np.ndarray) -> np.ndarray:
    """The cumulative sum of a loop less its mean, which is periodic as the loop is."""
    return np.cumsum(loop - loop.mean(dtype=float), dtype=float).astype(np.float32)


def blank_low_cut_table(longest_m: float, samples_per_m: float) -> np.ndarray:
    """The low cut's four segments for each delay in whole samples, NaN until first needed."""
    return np.full((int(longest_m * samples_per_m) + 1, 4), np.nan, np.float32)


@njit(cache=True, nogil=True)
def add_direct_sound(
    places: tuple[np.ndarray, ...],
    sounds: tuple[np.ndarray, ...],
    paths: tuple[np.ndarray, np.ndarray],
    sample_rate: int,
    samples_per_m: float,
    low_cut: np.ndarray,
    copies: np.ndarray,
    heard: np.ndarray,
) -> None:
    """`sounds` starts with all the loops end to end, and then their `running_sums`."""
    (faces, ears, sources, sounding, calling, gains), (ways_m, filters) = places, paths
    samples, sums, starts, lengths, playing, cursors = sounds
    for row, copy in enumerate(copies):
        for source in np.flatnonzero(sounding[copy]):
            if not calling[copy, source]:
                continue
            (x, y), first = sources[copy, source], starts[playing[copy, source]]
            loop, cursor = (
                slice(first, first + lengths[playing[copy, source]]),
                cursors[copy, source],
            )
            for ear, (ear_x, ear_y) in enumerate(ears[copy]):
                shaped = len(filters) > 0
                distance_m = (
                    ways_m[row, source, ear] if shaped else math.hypot(x - ear_x, y - ear_y)
                )
                delay, wet = distance_m * samples_per_m, heard[row, source % heard.shape[1], ear]
                # A game of the user's own may put a source outside the room.
                if not (delay < len(low_cut) and (shaped or in_sight(faces, x, y, ear_x, ear_y))):
                    continue
                whole, gain = (
                    int(delay),
                    np.float32(gains[copy, source] / max(distance_m, NEAREST_M)),
                )
                if shaped:
                    taps = gain * filters[row, source, ear]
                    gain = taps.sum()  # the low cut sees only the lowest frequencies
                else:
                    taps = gain * _FILTERS[round((delay - whole) * (len(_FILTERS) - 1))]
                dry = _stretch(samples[loop], cursor - whole - _TAPS + 1, len(wet) + _TAPS - 1)
                _add_filtered(dry, taps[::-1], wet)
                summed = _stretch(sums[loop], cursor - whole - TAIL, len(wet) + whole + TAIL)
                if np.isnan(low_cut[whole, 0]):
                    for index, height in enumerate(_low_cut_segments(whole, sample_rate)):
                        low_cut[whole, index] = height
                _add_segments(summed, gain * low_cut[whole], wet)


@njit(cache=True, nogil=True)
def _stretch(loop: np.ndarray, start: int, length: int) -> np.ndarray:
    start %= len(loop)
    if start + length <= len(loop):
        return loop[start : start + length]
    wrapped, done = np.empty(length, np.float32), 0
    while done < length:
        part, target = loop[start : start + length - done], wrapped[done:]
        for index in range(len(part)):
            target[index] = part[index]
        done, start = done + len(part), 0
    return wrapped


@njit(cache=True, nogil=True, fastmath=True)
def _add_filtered(dry: np.ndarray, taps: np.ndarray, wet: np.ndarray) -> None:
    """Nine taps at a time stay in registers, and the loop over samples becomes vector code."""
    for first in range(0, _TAPS, 9):
        a, b, c, d, e, f, g, h, i = taps[first : first + 9]
        x = dry[first:]
        for n in range(len(wet)):
            early = a * x[n] + b * x[n + 1] + c * x[n + 2] + d * x[n + 3] + e * x[n + 4]
            wet[n] += early + f * x[n + 5] + g * x[n + 6] + h * x[n + 7] + i * x[n + 8]


@njit(cache=True, nogil=True)
def _low_cut_segments(whole: int, sample_rate: int) -> np.ndarray:
    """What `cut_lows` adds to a response is long but smooth, so four constants approximate it."""
    frames, taps = whole + TAIL, _FILTERS[len(_FILTERS) // 2]
    response = np.zeros((1, frames), np.float32)
    for index, tap in enumerate(taps):
        response[0, whole + index] = tap
    cut_lows(response, sample_rate)
    for index, tap in enumerate(taps):
        response[0, whole + index] -= tap
    return np.array([response[0, i * frames // 4 : (i + 1) * frames // 4].mean() for i in range(4)])


@njit(cache=True, nogil=True, fastmath=True)
def _add_segments(summed: np.ndarray, heights: np.ndarray, wet: np.ndarray) -> None:
    """Filtering by a constant segment is the difference of two running sums, times its height."""
    frames, (a, b, c, d) = len(summed) - len(wet), heights
    v, w = summed[frames:], summed[frames - frames // 4 :]
    x, y, z = summed[frames - frames // 2 :], summed[frames - 3 * frames // 4 :], summed
    for n in range(len(wet)):
        wet[n] += a * (v[n] - w[n]) + b * (w[n] - x[n]) + c * (x[n] - y[n]) + d * (y[n] - z[n])

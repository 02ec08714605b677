"""The two microphones in an anechoic room, where a response is so short that no FFT is quicker."""

import math

import numpy as np
from numba import njit

from seldcore.simulation.acoustics import LEAD, TAIL, delay_filters
from seldcore.simulation.floor_plans import in_sight
from seldcore.simulation.image_sources import NEAREST_M
from seldcore.simulation.low_cut import cut_lows

_FILTERS = delay_filters(np.linspace(0, 1, 513)).astype(np.float32)
_TAPS = 2 * LEAD + 1


def running_sums(loop: np.ndarray) -> np.ndarray:
    """The cumulative sum of a loop less its mean, which is periodic as the loop is."""
    return np.cumsum(loop - loop.mean(dtype=float), dtype=float).astype(np.float32)


def blank_low_cut_table(plan: np.ndarray, samples_per_m: float) -> np.ndarray:
    """The low cut's four segments for each delay in whole samples, NaN until first needed."""
    longest_m = math.hypot(*np.ptp(plan, axis=0))
    return np.full((int(longest_m * samples_per_m) + 1, 4), np.nan, np.float32)


@njit(cache=True, nogil=True)
def add_direct_sound(
    places: tuple[np.ndarray, ...],
    sounds: tuple[np.ndarray, ...],
    sample_rate: int,
    samples_per_m: float,
    low_cut: np.ndarray,
    copies: np.ndarray,
    heard: np.ndarray,
) -> None:
    """`sounds` starts with all the loops end to end, and then their `running_sums`."""
    plan, ears, sources, sounding = places
    samples, sums, starts, lengths, playing, cursors = sounds
    for row, copy in enumerate(copies):
        for source in np.flatnonzero(sounding[copy]):
            (x, y), first = sources[copy, source], starts[playing[copy, source]]
            loop, cursor = (
                slice(first, first + lengths[playing[copy, source]]),
                cursors[copy, source],
            )
            for ear, (ear_x, ear_y) in enumerate(ears[copy]):
                distance_m = math.hypot(x - ear_x, y - ear_y)
                delay, wet = distance_m * samples_per_m, heard[row, source % heard.shape[1], ear]
                # A game of the user's own may put a source outside the room.
                if not (delay < len(low_cut) and in_sight(plan, x, y, ear_x, ear_y)):
                    continue
                whole, gain = int(delay), np.float32(1 / max(distance_m, NEAREST_M))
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

"""An array's encoder as filters, applied to any stretch of its capsules' signals."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from seldcore.spatial.arrays import Array
from seldcore.spatial.encoders import encoder

_LENGTH_S = 0.02
_BATCH = 32
"""Blocks transformed at once, which bounds the memory that a long stretch takes."""


@lru_cache(maxsize=8)
def _spectra(array: Array, sample_rate: int, order: int, whole_band: bool) -> np.ndarray:
    """Filters with no delay, sampled for blocks four times their length."""
    taps = 2 ** int(np.ceil(np.log2(_LENGTH_S * sample_rate)))
    matrices = encoder(array, np.fft.rfftfreq(taps, 1 / sample_rate), order, whole_band)
    filters = np.fft.fftshift(np.fft.irfft(matrices, axis=0), axes=0)
    filters *= np.minimum(2 * np.hanning(taps + 1)[:-1], 1)[:, None, None]
    return np.ascontiguousarray(np.fft.rfft(filters, 4 * taps, axis=0), np.complex64)


def encoded_stretch(
    read: Callable[[int, int], np.ndarray],
    array: Array,
    sample_rate: int,
    order: int,
    whole_band: bool,
    start: int,
    stop: int,
) -> np.ndarray:
    """A stretch of an array's signals, encoded to AmbiX.

    Parameters
    ----------
    read : callable
        `read(start, stop)` gives (stop - start, capsules), also outside the recording.
    array, order, whole_band
        As for `seldcore.spatial.encoders.encoder`.
    sample_rate : int
        In Hz, of what `read` gives.
    start, stop : int
        In samples.

    Returns
    -------
    ndarray of float32, shape (stop - start, (order + 1) ** 2)
    """
    from scipy import fft

    spectra = _spectra(array, sample_rate, order, whole_band)
    taps = (len(spectra) - 1) // 2
    hop = 3 * taps
    ambix = np.empty((stop - start, spectra.shape[2]), np.float32)
    for first in range(start, stop, _BATCH * hop):
        wanted = ambix[first - start :][: _BATCH * hop]
        capsules = read(first - taps // 2, first + len(wanted) + taps // 2)
        capsules = np.pad(capsules, [(0, -len(wanted) % hop), (0, 0)])
        blocks = np.lib.stride_tricks.sliding_window_view(capsules, 4 * taps, axis=0)[::hop]
        mixed = np.ascontiguousarray(fft.rfft(blocks).transpose(2, 0, 1)) @ spectra
        filtered = fft.irfft(mixed, axis=0)[taps:].transpose(1, 0, 2)  # overlap-save
        wanted[:] = filtered.reshape(-1, ambix.shape[1])[: len(wanted)]
    return ambix

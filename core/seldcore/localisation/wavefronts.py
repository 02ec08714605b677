"""The direction of each sudden rise: for a millisecond, the direct sound is alone.

A floor's reflection arrives within the same frame as the sound, and pulls its votes down by as much
as 20°. The ear escapes that in this same way, which is called the precedence effect.
"""

import numpy as np

from seldcore.localisation.frames import BIN_HZ, FRAME
from seldcore.spatial.directions import normalised
from seldcore.spatial.harmonics import XYZ

_TICK = 8
"""Samples. A rise is measured over two ticks, 1 ms."""
_MEMORY, _LAG = 51, 3
"""A rise is measured against the loudest of this many ticks, which end that many before it."""
FRAMES_BEFORE = 3
"""Overlap-add uses up one of these, and the other two hold the 55 ticks that a rise looks back."""
_FULL_RISE = 10.0
_BAND_HZ = (800, 4500)
"""Lower sound rises too slowly, and most microphones alias not far above."""


def wavefronts(spectra: np.ndarray, bins: slice) -> np.ndarray:
    """(frames, 3) weighted sums of directions, from N3D spectra with 3 frames before, 1 after."""
    from scipy.fft import irfft
    from scipy.ndimage import maximum_filter1d

    hertz = np.arange(FRAME + 1) * BIN_HZ
    gains = np.zeros(FRAME + 1, np.float32)
    gains[bins] = (hertz**2 / (hertz**2 + _BAND_HZ[0] ** 2) / (1 + (hertz / _BAND_HZ[1]) ** 4))[
        bins
    ]
    windows = irfft(spectra[..., :4].transpose(2, 0, 1) * gains)
    added = (windows[:, 1:, :FRAME] + windows[:, :-1, FRAME:]).reshape(4, -1)
    ticks = added[:, FRAME // 2 : -FRAME // 2].reshape(4, -1, _TICK).astype(float)
    power, flow = (
        np.einsum("cts,cts->t", ticks, ticks),
        np.einsum("cts,ts->tc", ticks[XYZ], ticks[0]),
    )
    power, flow = power + np.roll(power, 1) + 1e-300, flow + np.roll(flow, 1, axis=0)

    past = np.roll(maximum_filter1d(power, _MEMORY), _MEMORY // 2 + _LAG)
    rise = np.clip(power - past, 0, _FULL_RISE * past) / (_FULL_RISE * past)
    directness = np.linalg.norm(flow, axis=1) / power / (np.sqrt(3) / 4)  # 1 for a plane wave
    weighted = (rise**2 * directness**4)[:, None] * normalised(flow)
    return weighted.reshape(-1, FRAME // _TICK, 3).sum(axis=1)[FRAMES_BEFORE - 1 :]

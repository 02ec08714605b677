"""The direction of each onset: for about a millisecond, the direct sound is alone.

A floor's reflection arrives within the same frame as the sound, and pulls its votes down by as much
as 20°. The ear escapes that in this same way, which is called the precedence effect.
"""

import numpy as np

from seldcore.localisation.frames import BIN_HZ, FRAME, Signal
from seldcore.spatial.directions import normalised
from seldcore.spatial.harmonics import XYZ

_STEP = 8
"""Samples. Power is measured over two steps, which is 1 ms."""
_MEMORY, _LAG = 51, 3
"""A rise is measured against the loudest of this many steps, which end that many before it."""
FRAMES_BEFORE = 3
"""Overlap-add uses up one of these, and the other two hold the 55 steps that a rise looks back."""


def onset_directions(spectra: np.ndarray, signal: Signal) -> np.ndarray:
    """For each frame, the sum of its onsets' directions, each weighted by how sudden it is.

    `spectra` is (frames + 4, bins, channels) of N3D, with 3 frames before and 1 after. The result
    is (frames, 3).
    """
    from scipy.fft import irfft
    from scipy.ndimage import maximum_filter1d

    c, hertz = signal.constants, np.arange(FRAME + 1)[signal.bins] * BIN_HZ
    gains = np.zeros(FRAME + 1, np.float32)
    gains[signal.bins] = hertz**2 / (hertz**2 + c.onset_low_hz**2)
    gains[signal.bins] /= 1 + (hertz / c.onset_high_hz) ** 4
    windows = irfft(spectra[..., :4].transpose(2, 0, 1) * gains)
    added = (windows[:, 1:, :FRAME] + windows[:, :-1, FRAME:]).reshape(4, -1)
    steps = added[:, FRAME // 2 : -FRAME // 2].reshape(4, -1, _STEP).astype(float)
    power = np.einsum("cts,cts->t", steps, steps)
    intensity = np.einsum("cts,ts->tc", steps[XYZ], steps[0])
    power, intensity = power + np.roll(power, 1) + 1e-300, intensity + np.roll(intensity, 1, axis=0)

    past = np.roll(maximum_filter1d(power, _MEMORY), _MEMORY // 2 + _LAG)
    rise = np.clip((power - past) / (c.full_onset_rise * past), 0, 1)
    # A plane wave's N3D intensity is √3/4 of its power.
    directness = np.linalg.norm(intensity, axis=1) / power / (np.sqrt(3) / 4)
    weighted = (rise**2 * directness**4)[:, None] * normalised(intensity)
    return weighted.reshape(-1, FRAME // _STEP, 3).sum(axis=1)[FRAMES_BEFORE - 1 :]

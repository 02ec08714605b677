"""From AmbiX to two ears."""

import numpy as np

from seldcore.audio.heads import Head
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import order_of, sn3d

TAPS = 512


def binaural_filters(head: Head, order: int) -> np.ndarray:
    """Filters from AmbiX to the ears, at unit gain in a diffuse field.

    They are fitted by magnitude least squares. Up to the frequency at which this order can follow
    the head's phase the fit is complex. Above it only magnitudes are fitted, which keeps the level
    differences.

    Returns
    -------
    ndarray, shape (TAPS, (order + 1) ** 2, 2)
        At the head's sample rate, left ear first.
    """
    # An even grid, so that densely measured regions weigh no more and gaps do not run wild.
    vectors = fibonacci_grid().vectors
    responses = head.responses[np.argmax(vectors @ head.vectors.T, axis=1)]
    arrival = int(np.argmax((responses**2).sum(axis=(0, 1))))
    centre = TAPS // 4
    responses = np.pad(responses, [(0, 0), (0, 0), (centre, 0)])[..., arrival:]
    hertz = np.fft.rfftfreq(TAPS, 1 / head.sample_rate)
    delay = np.exp(-2j * np.pi * hertz * centre / head.sample_rate)
    targets = np.moveaxis(np.fft.rfft(responses, TAPS) / delay, -1, 0)
    targets /= np.sqrt(np.mean(np.abs(targets[(hertz > 200) & (hertz < 8000)]) ** 2))

    gains = sn3d(order, vectors)
    inverse = np.linalg.pinv(gains)
    spectra = inverse @ targets
    for index in np.flatnonzero(hertz > max(1200, 600 * order)):
        phase = np.angle(gains @ spectra[index - 1])
        spectra[index] = inverse @ (np.abs(targets[index]) * np.exp(1j * phase))
    filters = np.fft.irfft(spectra * delay[:, None, None], TAPS, axis=0)
    fade = np.interp(np.arange(TAPS), [0, centre / 2, TAPS - centre, TAPS], [0, 1, 1, 0])
    return filters * fade[:, None, None]


class BinauralRenderer:
    """Renders a stream of AmbiX blocks, at the head's sample rate, by overlap-add."""

    def __init__(self, head: Head, channels: int) -> None:
        self._filters = binaural_filters(head, order_of(channels))
        self._spectra = np.empty((0, channels, 2), np.complex64)
        self._tail = np.zeros((TAPS, 2), np.float32)

    def render(self, ambix: np.ndarray) -> np.ndarray:
        """The (frames, 2) ear signals, left first, for the next (frames, channels) of AmbiX."""
        size = 2 ** (len(ambix) + TAPS - 1).bit_length()
        if len(self._spectra) != size // 2 + 1:
            self._spectra = np.fft.rfft(self._filters, size, axis=0).astype(np.complex64)
        spectrum = np.einsum("fc,fce->fe", np.fft.rfft(ambix, size, axis=0), self._spectra)
        ears = np.fft.irfft(spectrum, size, axis=0).astype(np.float32)
        ears[:TAPS] += self._tail
        self._tail = ears[len(ambix) : len(ambix) + TAPS]
        return ears[: len(ambix)]

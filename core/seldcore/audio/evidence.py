"""Measurements of how well a signal behaves as Ambisonics when it is read in a given way.

In AmbiX, X² + Y² + Z² equals W² for a plane wave, and on average for any mixture of unrelated
ones. We call their ratio in decibels the *excess*. A plane wave's channels are also in phase, and
its higher orders point where its first does. These are measured in small patches of time and
frequency, drawn from excerpts whose number does not grow with the file.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from seldcore.audio.layouts import Layout
from seldcore.audio.parts import SplitFile
from seldcore.audio.reading import finite_frames
from seldcore.errors import InputError
from seldcore.spatial.arrays import Array
from seldcore.spatial.directions import normalised
from seldcore.spatial.encoders import encoder
from seldcore.spatial.harmonics import XYZ, channel_count, n3d_gains, order_of, sn3d

BAND_HZ = (150, 4000)
"""Above the near field's boost, and below the aliasing of most microphones."""
_FRAME_S = 0.032
_PATCH_BINS, _PATCH_FRAMES = 4, 5
_EXCERPT_FRAMES = 3 * _PATCH_FRAMES
_EXCERPTS, _PATCHES = 48, 600
_TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Patches:
    """A sample of a file's patches of time and frequency, in which loud ones are likelier."""

    spectra: np.ndarray
    """(patches, bins, frames, channels), complex. There are no patches if the file is silent."""
    bands: np.ndarray
    """(patches,): the row of `hertz` that each lies in."""
    hertz: np.ndarray
    """(bands, bins)"""
    power: np.ndarray
    """(channels, all bins): each channel's whole spectrum, summed over the excerpts."""
    bass_bins: int
    """How many of those bins lie below the band."""
    breadth: float
    """From 0 for one tone, whose standing wave can have any excess, to 1 for a broad sound."""

    @classmethod
    def of(cls, source: SplitFile) -> Self:
        size = 2 ** round(np.log2(_FRAME_S * source.sample_rate))
        hertz = np.fft.rfftfreq(size, 1 / source.sample_rate)
        low, high = np.searchsorted(hertz, BAND_HZ)
        high -= (high - low) % _PATCH_BINS
        window = np.hanning(size).astype(np.float32)
        frames, channels = source.shape
        step = _EXCERPT_FRAMES * size // 2
        count = min(_EXCERPTS, _EXCERPTS * 16 // channels, -(-frames // step))
        excerpts, power, finite = [], np.zeros((channels, len(hertz))), 0
        # The first frame lies before the file, so that a response's direct sound is an onset.
        for start in np.arange(count) * max(frames // count, step) - size:
            samples = np.zeros((step + size // 2, channels), np.float32)
            read, silenced = finite_frames(source[max(start, 0) : start + len(samples)])
            samples[max(-start, 0) :][: len(read)] = read
            finite += len(read) - len(silenced)
            blocks = np.lib.stride_tricks.sliding_window_view(samples, size, axis=0)[:: size // 2]
            spectrum = np.fft.rfft(blocks * window)
            power += (np.abs(spectrum) ** 2).sum(axis=0)
            excerpts.append(spectrum[..., low:high].copy())
        if not finite:
            raise InputError(f"{source.paths[0]} holds NaN throughout; export it again.")
        shape = (-1, _PATCH_FRAMES, channels, (high - low) // _PATCH_BINS, _PATCH_BINS)
        spectra = np.concatenate(excerpts).reshape(shape).transpose(3, 0, 4, 1, 2)
        powers = (np.abs(spectra) ** 2).sum(axis=(2, 3, 4), dtype=float)
        bands, times = _drawn(np.sqrt(powers))
        within_25_db = (powers.sum(axis=1) > 0.003 * powers.sum(axis=1).max()).sum()
        breadth = float(np.clip((within_25_db - 2) / 4, 0, 1))
        scale = np.float32(np.sqrt(power.max()) + _TINY)
        hertz = hertz[low:high].reshape(-1, _PATCH_BINS)
        return cls(spectra[bands, times] / scale, bands, hertz, power, int(low), breadth)

    @property
    def values(self) -> np.ndarray:
        """(patches, values, channels): `spectra` with each patch's bins and frames in one row."""
        return self.spectra.reshape(len(self.bands), -1, len(self.power))

    def ambix(self, layout: Layout, order: int = 3) -> np.ndarray:
        """`values` as AmbiX of at most this order. An array gives only the first."""
        if layout.array:
            # An array is judged below its aliasing, unless there is next to no sound there.
            holds = self.hertz[self.bands, -1] <= layout.bands_hz[0][1]
            holds |= holds.sum() < _PATCHES / 20
            matrices = layout.matrix @ _encoder(layout.array, tuple(self.hertz.flat))
            matrices = matrices.reshape(*self.hertz.shape, -1, 4).astype(np.complex64)
            ambix = self.spectra[holds] @ matrices[self.bands[holds]]
        else:
            matrix = layout.matrix[:, : channel_count(order)].astype(np.complex64)
            ambix = self.spectra.reshape(-1, len(matrix)) @ matrix
        return ambix.reshape(-1, _PATCH_BINS * _PATCH_FRAMES, ambix.shape[-1])


@lru_cache(maxsize=16)
def _encoder(array: Array, hertz: tuple[float, ...]) -> np.ndarray:
    return encoder(array, np.array(hertz), 1, whole_band=True)


def _drawn(amplitudes: np.ndarray) -> tuple[np.ndarray, ...]:
    """The band and time of each patch drawn from (bands, times), by systematic sampling.

    Weighing by amplitude passes over the hiss in pauses. A quiet band is made up for in part, so
    that one loud tone does not speak for the whole file.
    """
    sums = amplitudes.sum(axis=1, keepdims=True)
    weights = amplitudes / (sums + 0.03 * sums.max() + _TINY) ** 0.6
    totals = np.cumsum(weights, dtype=float)
    marks = (np.arange(_PATCHES * bool(totals[-1])) + 0.5) / _PATCHES * totals[-1]
    return np.unravel_index(np.searchsorted(totals, marks), weights.shape)


def covariances(values: np.ndarray) -> np.ndarray:
    """(patches, channels, channels), each with a trace of 1, from (patches, values, channels)."""
    products = (values.transpose(0, 2, 1) @ values.conj()).astype(complex)
    return products / (np.einsum("pcc->p", products).real[:, None, None] + _TINY)


def ratio_db(power: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return 10 * np.log10((power + _TINY) / (reference + _TINY))


class Fit(NamedTuple):
    """How a signal looks in one reading. Each measure is 0 for the ideal.

    The *direct* patches are the third in which X, Y and Z are most coherent with W, and the
    *diffuse* ones the third in which they are least.
    """

    direct_db: float
    """The median excess of the direct patches."""
    diffuse_db: float
    """The median excess of the diffuse patches."""
    principal_db: float
    """That of the direct patches' principal components, which hiss in each channel leaves alone."""
    spread_db: float
    """The median deviation of the direct patches from `direct_db`."""
    reactive: float
    """The share of the direct patches' intensity that is out of phase, as between spaced omnis."""
    incoherence: float
    """1 less the direct patches' coherence."""
    disagreement: float
    """1 less the cosine between the worst higher order and what the first order predicts."""
    anisotropy: float
    """How far the diffuse patches are from sound that comes equally from all round, in nepers."""
    height_db: float
    """Z over the weaker of X and Y. Most real sound travels near the horizon."""
    onset_db: float
    """The excess of the onsets, which come before a room's reflections."""
    onsets: np.ndarray
    """The mean x², y² and z² of the onsets' directions."""


def measure(ambix: np.ndarray) -> Fit:
    """The `Fit` of (patches, values, channels), as `Patches.ambix` gives them."""
    matrices = covariances(ambix[..., :4])
    powers = np.einsum("pcc->pc", matrices).real
    omni, dipoles = powers[:, 0], powers[:, 1:].sum(axis=1)
    excess_db = ratio_db(dipoles, omni)
    intensity = matrices[:, XYZ, 0]
    strength = (np.abs(intensity) ** 2).sum(axis=1) + _TINY
    coherence = strength / (omni * dipoles + 1e-9)
    ranked, third = np.argsort(coherence), -(-len(ambix) // 3)
    direct, diffuse = ranked[-third:], ranked[:third]

    direct_db = np.median(excess_db[direct])
    principal = np.abs(np.linalg.eigh(matrices[direct])[1][:, 0, -1]) ** 2
    shares_xyz = powers[:, XYZ].mean(axis=0) + 0.003
    field = matrices[diffuse].real.mean(axis=0) * np.outer(n3d_gains(1), n3d_gains(1))
    shares = np.linalg.eigvalsh(field) / (np.trace(field) + _TINY)
    return Fit(
        float(direct_db),
        float(np.median(excess_db[diffuse])),
        float(np.median(ratio_db(np.abs(1 - principal), principal))),
        float(np.median(np.abs(excess_db[direct] - direct_db))),
        float(np.median((intensity[direct].imag ** 2).sum(axis=1) / strength[direct])),
        float(1 - np.median(coherence[direct])),
        # Patches are in order of frequency, and a real microphone's higher orders lack bass.
        _disagreement(ambix[np.sort(direct)[len(direct) * 2 // 3 :]]),
        float(-np.log(4 * shares + 0.03).mean()),
        float(ratio_db(shares_xyz[2], shares_xyz[:2].min())),
        *_onsets(ambix[..., :4]),
    )


def _onsets(ambix: np.ndarray) -> tuple[float, np.ndarray]:
    """Means over single frames, which count as far as they rise by over 6 dB and are coherent."""
    frames = ambix.reshape(len(ambix), _PATCH_BINS, _PATCH_FRAMES, 4)
    powers = (np.abs(frames) ** 2).sum(axis=1, dtype=float)
    before = np.maximum.accumulate(powers.sum(axis=-1), axis=1)[:, :-1]
    omni, dipoles = powers[:, 1:, 0], powers[:, 1:, 1:].sum(axis=-1)
    intensity = (frames * frames[..., :1].conj()).real.sum(axis=1, dtype=float)[:, 1:, XYZ]
    coherence = (intensity**2).sum(axis=-1) / (omni * dipoles + _TINY)
    weights = np.maximum(1 - 4 * before / (omni + dipoles + _TINY), 1e-3) * coherence**4 + _TINY
    excess_db = np.average(ratio_db(dipoles, omni).clip(-12, 12), weights=weights)
    return float(excess_db), np.average(normalised(intensity) ** 2, axis=(0, 1), weights=weights)


def _disagreement(ambix: np.ndarray) -> float:
    order = order_of(ambix.shape[-1])
    gains = (ambix * ambix[..., :1].conj()).real.sum(axis=1)
    expected = sn3d(order, normalised(gains[:, XYZ]))  # each order's gains have unit length
    orders = [slice(n**2, (n + 1) ** 2) for n in range(2, order + 1)]
    cosines = [np.median((normalised(gains[:, n]) * expected[:, n]).sum(axis=1)) for n in orders]
    return float(1 - min(cosines, default=1))

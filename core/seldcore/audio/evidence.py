"""Measurements of how well a signal behaves as Ambisonics when it is read in a given way.

In AmbiX, X² + Y² + Z² equals W² for a plane wave, and on average for any mixture of unrelated
ones. We call their ratio in decibels the *excess*. A plane wave's channels are also in phase, and
its higher orders point where its first does. These are measured in small patches of time and
frequency, drawn from excerpts whose number does not grow with the file.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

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
_EXCERPTS, _PATCHES, _ONSETS = 48, 600, 150
_THIRD_ORDER_HZ = 1200
"""Below this, a microphone of an Eigenmike's size has no true third order."""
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

    def fit(self, layout: Layout) -> "Fit":
        """How the signal looks when it is read with this layout."""
        ambix = self.ambix(layout)
        # Patches are in order of frequency, and an array's leave out the highest.
        return measure(ambix, self.hertz[self.bands[: len(ambix)], 0])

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
    """How a signal looks in one reading.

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
    onset_spread_db: float
    """Their mean deviation from it."""
    onset_count: float
    """The logarithm of how many there are."""
    sideways: float
    """The mean y² of their directions."""
    upward: float
    """The mean z²."""
    log_upward: float
    """The mean logarithm of z², which tells the horizon from near it."""
    steep: float
    """The share of them that are over 27° from the horizon."""
    concentration: float
    """The length of their mean direction."""
    pooled_db: float
    """The excess of all patches together, each counting equally."""
    bass_db: float
    """The same below 400 Hz."""
    treble_db: float
    """The same above 1,650 Hz."""
    unhissed_db: float
    """`pooled_db`, once the most hiss that the channels could all hold is taken out."""
    loud_unhissed_db: float
    """The same, with each patch counting by its power."""
    hiss: float
    """That hiss's share of the power."""
    uneven_hiss: float
    """How far the two weakest principal components differ, as those of hiss do not."""
    dominance: float
    """The strongest component's share of the power, less the next one's."""
    quadrature: float
    """The size of the pooled covariance's imaginary part, in which reflections average out."""
    tilt: float
    """The pooled correlation of Z with X and Y, which is 0 for sound that is level on average."""
    drift: float
    """The length of the diffuse patches' mean intensity."""
    diffuse_height_db: float
    """Z over the weakest horizontal dipole, in the diffuse patches."""
    diffuse_oblong_db: float
    """The strongest horizontal dipole over the weakest, in the diffuse patches."""


def measure(ambix: np.ndarray, hertz: np.ndarray) -> Fit:
    """How a signal looks in one reading.

    Parameters
    ----------
    ambix : ndarray, shape (patches, values, channels)
        As `Patches.ambix` gives it.
    hertz : ndarray, shape (patches,)
        Each patch's lowest frequency.
    """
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
    field = matrices[diffuse].real.mean(axis=0)
    normalised_field = field * np.outer(n3d_gains(1), n3d_gains(1))
    shares = np.linalg.eigvalsh(normalised_field) / (np.trace(normalised_field) + _TINY)
    weakest, strongest = np.linalg.eigvalsh(field[1::2, 1::2]) + 0.003
    # Patches are in order of frequency, and a real microphone's higher orders lack bass.
    highest = np.sort(direct)[len(direct) * 2 // 3 :]
    too_low = np.median(hertz[highest]) < _THIRD_ORDER_HZ and np.median(coherence[direct]) < 0.99
    measures = {
        "direct_db": direct_db,
        "diffuse_db": np.median(excess_db[diffuse]),
        "principal_db": np.median(ratio_db(np.abs(1 - principal), principal)),
        "spread_db": np.median(np.abs(excess_db[direct] - direct_db)),
        "reactive": np.median((intensity[direct].imag ** 2).sum(axis=1) / strength[direct]),
        "incoherence": 1 - np.median(coherence[direct]),
        "disagreement": _disagreement(ambix[highest, :, : channel_count(2 if too_low else 3)]),
        "anisotropy": -np.log(4 * shares + 0.03).mean(),
        "height_db": ratio_db(shares_xyz[2], shares_xyz[:2].min()),
        "drift": 3 * np.linalg.norm(field[0, 1:]),
        "diffuse_height_db": ratio_db(field[2, 2] + 0.003, weakest),
        "diffuse_oblong_db": ratio_db(strongest, weakest),
    }
    measures |= _onsets(ambix[..., :4]) | _pooled(ambix[..., :4], matrices, hertz)
    return Fit(**{name: float(value) for name, value in measures.items()})


def _pooled(ambix: np.ndarray, matrices: np.ndarray, hertz: np.ndarray) -> dict[str, Any]:
    """Measures of the long-term covariance, which are surer in noise than a patch's are."""
    pooled, omni = matrices.mean(axis=0), matrices[:, 0, 0].real
    values = ambix.reshape(-1, 4)
    real, loud = pooled.real, (values.T @ values.conj()).real.astype(float)
    shares = np.linalg.eigvalsh(real)

    def excess_db(matrix: np.ndarray, hiss: float) -> np.ndarray:
        powers = np.diag(matrix) - hiss
        return ratio_db(abs(powers[1:].sum()), abs(powers[0]))

    def band_db(within: np.ndarray) -> np.ndarray:
        # Two average patches are added, so that an empty band takes the excess of the whole.
        share = (omni[within].sum() + 2 * real[0, 0]) / (within.sum() + 2)
        return ratio_db(abs(1 - share), share)

    sizes = (real[2, 2] + 0.003) * (real[1, 1] + real[3, 3] + 0.003)
    return {
        "pooled_db": excess_db(real, 0),
        "bass_db": band_db(hertz < 400),
        "treble_db": band_db(hertz > 1650),
        "unhissed_db": excess_db(real, shares[0]),
        "loud_unhissed_db": excess_db(loud, np.linalg.eigvalsh(loud)[0]),
        "hiss": 4 * shares[0],
        "uneven_hiss": (shares[1] - shares[0]) / (shares[1] + 1e-6),
        "dominance": shares[3] - shares[2],
        "quadrature": np.linalg.norm(pooled.imag),
        "tilt": np.hypot(real[2, 1], real[2, 3]) / np.sqrt(sizes),
    }


def _onsets(ambix: np.ndarray) -> dict[str, Any]:
    """Means over single frames, which count as far as they rise by over 6 dB and are coherent."""
    frames = ambix.reshape(len(ambix), _PATCH_BINS, _PATCH_FRAMES, 4)
    powers = (np.abs(frames) ** 2).sum(axis=1, dtype=float)
    before = np.maximum.accumulate(powers.sum(axis=-1), axis=1)[:, :-1]
    omni, dipoles = powers[:, 1:, 0], powers[:, 1:, 1:].sum(axis=-1)
    intensity = (frames * frames[..., :1].conj()).real.sum(axis=1, dtype=float)[:, 1:, XYZ]
    coherence = (intensity**2).sum(axis=-1) / (omni * dipoles + _TINY)
    rises = np.maximum(1 - 4 * before / (omni + dipoles + _TINY), 1e-3) * coherence**4 + _TINY
    weights = rises.ravel() / rises.sum()
    excess_db = ratio_db(dipoles, omni).clip(-12, 12).ravel()
    vectors = normalised(intensity).reshape(-1, 3)
    clearest = np.argsort(weights)[-_ONSETS:]
    shares, z = weights[clearest] / weights[clearest].sum(), vectors[clearest, 2]
    return {
        "onset_db": weights @ excess_db,
        "sideways": weights @ vectors[:, 1] ** 2,
        "upward": weights @ vectors[:, 2] ** 2,
        "onset_spread_db": shares @ np.abs(excess_db[clearest] - shares @ excess_db[clearest]),
        "onset_count": np.log(rises.ravel()[clearest].sum() + 0.01),
        "log_upward": shares @ np.log(z**2 + 0.02),
        "steep": shares @ (z**2 > 0.2),
        "concentration": np.linalg.norm(shares @ vectors[clearest]),
    }


def _disagreement(ambix: np.ndarray) -> float:
    order = order_of(ambix.shape[-1])
    gains = (ambix * ambix[..., :1].conj()).real.sum(axis=1)
    expected = sn3d(order, normalised(gains[:, XYZ]))  # each order's gains have unit length
    orders = [slice(n**2, (n + 1) ** 2) for n in range(2, order + 1)]
    cosines = [np.median((normalised(gains[:, n]) * expected[:, n]).sum(axis=1)) for n in orders]
    return float(1 - min(cosines, default=1))

"""From an array's capsules to AmbiX, frequency by frequency.

On an ideal sphere this is the division by the modal strengths b_n(k) in equation 1 of Green and
Murphy's paper.
"""

from functools import lru_cache

import numpy as np

from seldcore.spatial.arrays import SOUND_SPEED_M_S, Array
from seldcore.spatial.directions import angle_between_deg, normalised
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import MAX_ORDER, channel_orders, order_of, sn3d

MAX_NOISE_GAIN_DB = 20.0
"""No N3D channel carries more of the capsules' own noise than this, relative to one capsule."""
MAX_ERROR = 0.1
"""An order holds where its patterns differ from the true harmonics by less than this in power…"""
MAX_BIAS_DEG = 3.0
"""…and move a plane wave by less than this: the first order at worst, the others on average."""
_MAX_KR = 24.0
"""Far past aliasing for any array. Above it the encoder stays as it is there."""
_TERMS = np.arange(_MAX_KR + 9, dtype=int)
_HERTZ = np.geomspace(20, 24_000, 124)

Band = tuple[float, float]


def _modal_strengths(array: Array, hertz: np.ndarray) -> np.ndarray:
    """b_n / 4π, as (frequencies, capsules, terms)."""
    from scipy.special import spherical_jn, spherical_yn

    radii_m = np.linalg.norm(array.positions_m, axis=1).round(7)
    radii_m, which = np.unique(radii_m, return_inverse=True)
    wavenumbers = np.minimum(2 * np.pi * hertz / SOUND_SPEED_M_S, _MAX_KR / radii_m[-1])
    n, kr = _TERMS, np.maximum(np.outer(wavenumbers, radii_m), 1e-4)[..., None]
    slope = spherical_jn(n, kr, derivative=True)
    if array.rigid:
        strengths = -1j / (kr**2 * (slope - 1j * spherical_yn(n, kr, derivative=True)))
    else:
        strengths = array.omni_share * spherical_jn(n, kr) - 1j * (1 - array.omni_share) * slope
    return (1j**n * strengths)[:, which]


def _legendre_terms(array: Array, vectors: np.ndarray) -> np.ndarray:
    """(2n + 1) P_n(cos γ), as (capsules, terms, vectors)."""
    from scipy.special import eval_legendre

    cosines = np.clip(normalised(array.positions_m) @ vectors.T, -1, 1)
    return (2 * _TERMS[:, None] + 1) * eval_legendre(_TERMS[:, None], cosines[:, None])


def _least_squares(array: Array, strengths: np.ndarray, order: int) -> np.ndarray:
    """The encoder that best fits the harmonics over all directions.

    On an ideal sphere this is the capsules' harmonic transform divided by b_n. Solving it for the
    real positions also serves arrays that are uneven or have several radii.
    """
    vectors = normalised(array.positions_m)
    # The capsules' covariance in a diffuse field, by the addition theorem.
    terms = _legendre_terms(array, vectors)
    diffuse = np.einsum("fan,fbn,anb->fab", strengths.conj(), strengths, terms)
    wanted = strengths[..., channel_orders(order)].conj() * sn3d(order, vectors)
    # Tikhonov's term λ bounds the gain at 1 / (2√λ).
    ridge = 0.25 / 10 ** (MAX_NOISE_GAIN_DB / 10) * np.eye(len(vectors))
    matrices = np.linalg.solve(diffuse + ridge, wanted)
    # Above aliasing the fit tends to zero and would dull W, so W is scaled to unit diffuse power.
    omni = matrices[..., :1]
    omni /= np.sqrt(np.maximum((omni.conj() * (diffuse @ omni)).sum(axis=1).real, 0.01))[:, None]
    return matrices


@lru_cache(maxsize=16)
def _errors(array: Array) -> tuple[np.ndarray, np.ndarray]:
    """Each order's relative error in power and its bias in degrees, at `_HERTZ`."""
    vectors = fibonacci_grid(100).vectors
    order = min(order_of(len(array.positions_m)), MAX_ORDER)
    strengths = _modal_strengths(array, _HERTZ)
    heard = strengths.transpose(1, 0, 2) @ _legendre_terms(array, vectors)
    encoded = heard.transpose(1, 2, 0) @ _least_squares(array, strengths, order)
    in_phase = (encoded * encoded[..., :1].conj()).real
    errors, biases_deg = np.zeros((2, order, len(_HERTZ)))
    for n in range(1, order + 1):
        channels = slice(n**2, (n + 1) ** 2)
        true = sn3d(n, vectors)[:, channels]  # of unit length
        errors[n - 1] = (np.abs(encoded[..., channels] - true) ** 2).sum(axis=2).mean(axis=1)
        # Turning a plane wave by 1° turns its harmonics of order n by √(n(n + 1) / 2) degrees.
        turn_deg = angle_between_deg(normalised(in_phase[..., channels]), true)
        turn_deg = turn_deg.max(axis=1) if n == 1 else turn_deg.mean(axis=1)
        biases_deg[n - 1] = turn_deg / np.sqrt(n * (n + 1) / 2)
    return errors, biases_deg


def encoding_error(array: Array, hertz: float, order: int) -> float:
    """The share of a plane wave's power that the encoder gets wrong, in its worst order."""
    return float(np.interp(hertz, _HERTZ, _errors(array)[0][:order].max(axis=0)))


@lru_cache(maxsize=16)
def bands_hz(array: Array) -> tuple[Band, ...]:
    """For each order from 1 to the array's highest, the band in which it and all below it hold."""
    holds = np.ones(len(_HERTZ), bool)
    bands = []
    for error, bias_deg in zip(*_errors(array), strict=True):
        holds &= (error < MAX_ERROR) & (bias_deg < MAX_BIAS_DEG)
        edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
        low, high = max(edges, key=lambda run: run[1] - run[0], default=(0, 0))
        if high - low < 4:  # a third of an octave
            break
        holds[:low] = holds[high:] = False
        bands.append((float(round(_HERTZ[low])), float(round(_HERTZ[high - 1]))))
    return tuple(bands)


def encoder(array: Array, hertz: np.ndarray, order: int, whole_band: bool = False) -> np.ndarray:
    """The matrices that take an array's capsule spectra to AmbiX.

    Parameters
    ----------
    array : Array
    hertz : ndarray, shape (frequencies,)
    order : int
    whole_band : bool
        Whether to keep each order above its band, where it is otherwise faded out. Below its
        band an order fades by itself.

    Returns
    -------
    ndarray of complex, shape (frequencies, capsules, (order + 1) ** 2)
        At each frequency, `spectra @ matrix` is AmbiX.
    """
    matrices = _least_squares(array, _modal_strengths(array, hertz), order)
    if whole_band:
        return matrices
    highs_hz = np.array([np.inf, *(high for _, high in bands_hz(array))])[channel_orders(order)]
    beyond = np.clip((hertz[:, None] / highs_hz - 0.93) / 0.14, 0, 1)
    return matrices * np.cos(np.pi / 2 * beyond)[:, None, :] ** 2

"""The plane waves in each small patch of time and frequency: step 1 of the default map.

A wave's N3D gains are real, so the real covariance of K waves has rank K, and its K leading
eigenvectors are mixtures of their gains. A gap after the K-th eigenvalue shows that there are K.
`tests/localisation/plain_votes.py` does the same in plain NumPy, and is the easier one to read.
"""

from typing import NamedTuple

import numpy as np

from seldcore.localisation.compiled import compiled, inner, internal
from seldcore.localisation.constants import VoteConstants, as_record
from seldcore.localisation.maps.subspace import RANK, largest_eigenpairs
from seldcore.localisation.maps.unmixing import (
    MOST_WAVES,
    Recurrence,
    fill_moments,
    recurrence,
    unmix,
)

_DYNAMIC_RANGE = 1e-7
"""The share of a patch's power that is added to its diagonal, since samples are float32."""

# The columns in which `find_waves` describes a wave.
X, Y, Z = range(3)
POWER = 3  # Summed over the three frames and all channels. 0 marks an empty place.
EIGENVALUE_RATIO = 4  # Its power over the first eigenvalue that no wave explains.
MISFIT = 5  # 0 for a perfect plane wave, and 1 for a sound with no direction.
CENTRE_SHARE = 6  # The share of its power that is in the middle frame.
SHARE = 7  # Its share of the patch's power.
COLUMNS = 8


class _Scratch(NamedTuple):
    """The arrays that a patch is worked in. Allocating them anew would cost more than the work."""

    snapshots: np.ndarray
    """(channels, snapshots): the newest frame, transposed so that products run along memory."""
    recent: np.ndarray
    """(3, channels, channels): the covariances of the last three frames."""
    covariance: np.ndarray
    """(channels, channels): their sum R."""
    eigenvalues: np.ndarray
    """(RANK,), falling."""
    eigenvectors: np.ndarray
    """(RANK, channels): the rows of Uᵀ."""
    eigen_work: np.ndarray
    """(3, RANK, channels), for `largest_eigenpairs`."""
    shifted: np.ndarray
    """(MOST_WAVES, 3, lower channels): M U for the x, y and z matrices M of the recurrence."""
    moments: np.ndarray
    """(5, 3, 3): the products that `fill_moments` describes."""
    pencil: np.ndarray
    """(2, 3, 3), for `unmix`."""
    mixes: np.ndarray
    """(MOST_WAVES, 3): each wave as a combination of the eigenvectors."""
    beam: np.ndarray
    """(1, channels): the weights that pass one wave and null the others."""
    found: np.ndarray
    """(MOST_WAVES, COLUMNS): the waves of one count."""
    merits: np.ndarray
    """(MOST_WAVES,): the merit of the best strongest, second and third wave so far."""


def find_waves(
    parts: np.ndarray, floor: np.ndarray, order: int, constants: VoteConstants
) -> np.ndarray:
    """The waves of one band, each frame being taken with its two neighbours.

    Parameters
    ----------
    parts : (frames, snapshots, channels) array
        The real parts of the band's N3D bins, and then their imaginary parts.
    floor : (frames − 2,) array
        The power in each patch below which there is only rounding error.

    Returns
    -------
    (frames − 2, MOST_WAVES, COLUMNS) array
        The strongest wave first.
    """
    frames, snapshots, channels = parts.shape
    waves = np.zeros((frames - 2, MOST_WAVES, COLUMNS))
    scratch = _Scratch(
        snapshots=np.zeros((channels, snapshots)),
        recent=np.zeros((3, channels, channels)),
        covariance=np.zeros((channels, channels)),
        eigenvalues=np.zeros(RANK),
        eigenvectors=np.zeros((RANK, channels)),
        eigen_work=np.zeros((3, RANK, channels)),
        shifted=np.zeros((MOST_WAVES, 3, order**2)),
        moments=np.zeros((5, 3, 3)),
        pencil=np.zeros((2, 3, 3)),
        mixes=np.zeros((MOST_WAVES, 3)),
        beam=np.zeros((1, channels)),
        found=np.zeros((MOST_WAVES, COLUMNS)),
        merits=np.zeros(MOST_WAVES),
    )
    _fill_waves(parts, floor, recurrence(order), as_record(constants), scratch, waves)
    return waves


@compiled
def _fill_waves(
    parts: np.ndarray,
    floor: np.ndarray,
    shift: Recurrence,
    constants: np.record,
    scratch: _Scratch,
    waves: np.ndarray,
) -> None:
    frames, snapshots, channels = parts.shape
    columns, recent, covariance = scratch.snapshots, scratch.recent, scratch.covariance
    values, vectors, moments = scratch.eigenvalues, scratch.eigenvectors, scratch.moments
    mixes, beam, found, merits = scratch.mixes, scratch.beam, scratch.found, scratch.merits
    for newest in range(frames):
        slot = newest % 3
        for s in range(snapshots):
            for c in range(channels):
                columns[c, s] = parts[newest, s, c]
        trace = 0.0
        for i in range(channels):
            for j in range(i + 1):
                recent[slot, i, j] = inner(columns, i, columns, j)
                total = recent[0, i, j] + recent[1, i, j] + recent[2, i, j]
                covariance[i, j] = covariance[j, i] = total
            trace += covariance[i, i]
        if newest < 2 or trace <= floor[newest - 2]:
            continue
        loading = max(_DYNAMIC_RANGE * trace, floor[newest - 2])
        for i in range(channels):
            covariance[i, i] += loading
        largest_eigenpairs(covariance, values, vectors, scratch.eigen_work)
        fill_moments(vectors, shift, scratch.shifted, moments)

        # The k-th strongest wave comes from the count, of k or more, that has the widest gap.
        merits.fill(constants.least_gap)
        for count in range(1, 3 if channels == 4 else 4):
            gap = values[count - 1] / values[count]
            if gap <= constants.least_gap:
                continue
            doubt = constants.pair_doubt if channels == 4 and count == 2 else 1.0
            if count > 1:
                doubt /= max(1 - _quadrature(parts, newest, vectors, values, count - 1), 1e-4) ** 2
            gap /= doubt
            if gap <= constants.least_gap or not unmix(
                count, channels, moments, scratch.pencil, mixes
            ):
                continue
            for k in range(count):
                _describe(count, mixes, k, moments, values, found)
                for c in range(channels):
                    beam[0, c] = 0
                    for j in range(count):
                        beam[0, c] += mixes[k, j] / values[j] * vectors[j, c]
                found[k, CENTRE_SHARE] = _energy(parts, newest - 1, beam) * found[k, POWER]
                found[k, EIGENVALUE_RATIO] /= doubt
                found[k, SHARE] = found[k, POWER] / trace
            for k in range(count):
                rank = 0
                for j in range(count):
                    rank += found[j, POWER] > found[k, POWER]
                merit = 1 / (1 / gap + found[k, MISFIT])
                if merit > merits[rank]:
                    merits[rank] = merit
                    for column in range(COLUMNS):
                        waves[newest - 2, rank, column] = found[k, column]


@internal
def _quadrature(
    parts: np.ndarray, newest: int, vectors: np.ndarray, values: np.ndarray, k: int
) -> float:
    """The share of eigenvector k's signal that is a stronger one's, shifted by 90° in phase.

    That share is no wave of its own: the spacing of a real microphone's capsules causes it.
    """
    bins, total = parts.shape[1] // 2, 0.0
    for j in range(k):
        quadrature = 0.0
        for frame in range(newest - 2, newest + 1):
            for b in range(bins):
                real_j = imag_j = real_k = imag_k = 0.0
                for c in range(parts.shape[2]):
                    real, imag = parts[frame, b, c], parts[frame, bins + b, c]
                    real_j += real * vectors[j, c]
                    imag_j += imag * vectors[j, c]
                    real_k += real * vectors[k, c]
                    imag_k += imag * vectors[k, c]
                quadrature += real_j * imag_k - imag_j * real_k
        total += quadrature**2 / (values[j] * values[k])
    return total


@internal
def _energy(parts: np.ndarray, frame: int, beam: np.ndarray) -> float:
    total = 0.0
    for s in range(parts.shape[1]):
        heard = 0.0
        for c in range(parts.shape[2]):
            heard += parts[frame, s, c] * beam[0, c]
        total += heard * heard
    return total


@internal
def _describe(
    count: int,
    mixes: np.ndarray,
    k: int,
    moments: np.ndarray,
    values: np.ndarray,
    found: np.ndarray,
) -> None:
    """Wave k's direction, power, eigenvalue ratio and misfit. Leaves its mix at unit length."""
    scale = 1 / np.sqrt(inner(mixes, k, mixes, k) + 1e-300)
    x = y = z = lower = upper = inverse_power = 0.0
    for i in range(count):
        mixes[k, i] *= scale
    for i in range(count):
        inverse_power += mixes[k, i] ** 2 / values[i]
        for j in range(count):
            weight = mixes[k, i] * mixes[k, j]
            x += weight * moments[0, i, j]
            y += weight * moments[1, i, j]
            z += weight * moments[2, i, j]
            lower += weight * moments[3, i, j]
            upper += weight * moments[4, i, j]
    length = np.sqrt(x * x + y * y + z * z) + 1e-300
    found[k, X], found[k, Y], found[k, Z] = x / length, y / length, z / length
    found[k, POWER] = 1 / inverse_power
    found[k, EIGENVALUE_RATIO] = found[k, POWER] / values[count]
    found[k, MISFIT] = 1 - 2 * length / (lower + upper + 1e-300)

"""The default map in plain NumPy, one patch at a time. The numbers are docs/methods.md's equations.

It is hundreds of times slower than the compiled kernels, which `test_plain_votes.py` holds to it.
"""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from seldcore.localisation.constants import VoteConstants
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import n3d, order_of

C = VoteConstants()


class Wave(NamedTuple):
    direction: np.ndarray
    power: float
    eigenvalue_ratio: float
    misfit: float
    centre_share: float


class Vote(NamedTuple):
    direction: np.ndarray
    weight: float
    variance: float

    @property
    def width(self):
        return max(2 * self.variance, C.least_width**2)


def recurrence_matrices(order):
    """Equation 2: M[axis] @ y(d) is d[axis] times the lower orders of y(d), for every d."""
    directions = fibonacci_grid().vectors
    inverse = np.linalg.pinv(n3d(order, directions))
    return np.array([(inverse @ (d[:, None] * n3d(order - 1, directions))).T for d in directions.T])


def steering_vectors(subspace, matrices):
    """Equation 3: the unit vectors in the (channels, K) subspace that are plane waves."""
    count, lower, shifted = subspace.shape[1], subspace[: matrices.shape[1]], matrices @ subspace
    if count == 1:
        mixes = np.ones((1, 1))
    elif len(subspace) == 4:
        (a, b), (_, c) = sum(each.T @ each for each in shifted) - lower.T @ lower
        if b * b <= a * c:
            return []
        mixes = np.array([np.roots([a, 2 * b, c]), [1, 1]])
    else:
        solved = [scipy.linalg.eig(lower.T @ each, lower.T @ lower) for each in shifted]
        real = [pair for pair in solved if not pair[0].imag.any()]
        if not real:
            return []
        _, mixes = max(real, key=lambda pair: abs(np.linalg.det(np.vander(pair[0].real))))
    vectors = (subspace @ mixes.real).T
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def waves_of_patch(patch, matrices):
    """The plane waves in (3 frames, bins, channels) of complex N3D, the strongest first."""
    snapshots = patch.reshape(-1, patch.shape[-1])
    covariance = (snapshots.conj().T @ snapshots).real  # Equation 1.
    covariance += 1e-7 * np.trace(covariance) * np.eye(len(covariance))
    values, vectors = (each[..., ::-1] for each in np.linalg.eigh(covariance))
    first_order = len(covariance) == 4

    best = {}
    for count in range(1, 3 if first_order else 4):
        # Equation 5: the last eigenvector may be only a stronger one, shifted by 90° in phase.
        heard = snapshots @ vectors[:, :count] / np.sqrt(values[:count])
        quadrature = ((heard[:, :-1].conj().T @ heard[:, -1]).imag ** 2).sum()
        doubt = (C.pair_doubt if first_order and count == 2 else 1) / max(1 - quadrature, 1e-4) ** 2
        gap = values[count - 1] / values[count] / doubt
        if gap <= C.least_gap:
            continue
        inverse = vectors[:, :count] / values[:count] @ vectors[:, :count].T
        waves = []
        for steering in steering_vectors(vectors[:, :count], matrices):  # Equation 4.
            lower, shifted = steering[: matrices.shape[1]], matrices @ steering
            pointer = shifted @ lower
            length = np.linalg.norm(pointer)
            power = 1 / (steering @ inverse @ steering)
            misfit = 1 - 2 * length / ((lower**2).sum() + (shifted**2).sum())
            centre_share = power * (np.abs(patch[1] @ inverse @ steering) ** 2).sum()
            ratio = power / values[count] / doubt
            waves.append(Wave(pointer / length, power, ratio, misfit, centre_share))
        for rank, wave in enumerate(sorted(waves, key=lambda wave: -wave.power)):
            merit = 1 / (1 / gap + wave.misfit)
            if merit > best.get(rank, (C.least_gap,))[0]:
                best[rank] = merit, wave
    return [wave for _, (_, wave) in sorted(best.items())]


def votes_of_frame(spectra, frame):
    """Equation 6, for one frame of (frames, 257, channels) N3D spectra."""
    order = order_of(spectra.shape[-1])
    matrices, votes = recurrence_matrices(order), []
    edges = np.linspace(2, 257, 43).astype(int)
    for band in map(slice, edges[:-1], edges[1:]):
        hertz = 31.25 * (band.start + band.stop - 1) / 2
        past = 3 * (np.abs(spectra[frame - 10 : frame - 1, band]) ** 2).sum(axis=(1, 2)).max()
        for wave in waves_of_patch(spectra[frame - 1 : frame + 2, band], matrices):
            fresh = 1 / (1 + (C.half_fresh_rise * past / wave.power) ** 2)
            ratio = wave.eigenvalue_ratio / (1 + C.fading_doubt * (1 - fresh))
            weight = (1 - 1 / ratio) / (1 + (wave.misfit / (C.half_weight_misfit * order)) ** 2)
            variance = C.noise_variance / ratio + C.misfit_variance * wave.misfit
            variance *= (1 + (hertz / C.aliasing_hz) ** 2) / order**C.order_exponent
            if weight > C.least_weight and wave.centre_share > C.least_centre_share:
                votes.append(Vote(wave.direction, weight, variance + C.least_error**2))
    return votes


def kernel(width, a, b):
    return (width / (width + ((a - b) ** 2).sum(axis=-1))) ** 2


def heights(votes, directions):
    """Equation 7. On the grid, each kernel is widened so as not to fall between the points."""
    return sum(v.weight * kernel(v.width + 0.12**2, v.direction, directions) for v in votes)


def peaks(votes):
    """Equation 8: each peak's direction and weight, the highest first."""
    directions, weights, variances = map(np.array, zip(*votes, strict=True))
    widths = np.array([vote.width for vote in votes])
    density = kernel(widths + widths[:, None], directions, directions[:, None]) @ weights
    left, found = np.ones(len(votes), bool), []
    while left.any():
        start = np.argmax(left * density / variances**0.25)
        peak, width = directions[start], widths[start] + widths
        for _ in range(3):
            near = left & (((directions - peak) ** 2).sum(axis=1) < 4 * width)
            near[start] = True
            shares = near * weights * kernel(width, directions, peak)
            peak = shares / variances @ directions
            peak /= np.linalg.norm(peak)
        left &= ~near
        found.append((peak, shares.sum()))
    return sorted((each for each in found if each[1] > C.least_peak_weight), key=lambda p: -p[1])

"""The classic maps. Each is a quadratic form in a direction's harmonics, on the grid."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from seldcore.localisation.frames import Signal
from seldcore.localisation.peaks import Peaks, grid_maxima
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import channel_orders, n3d, order_of

_LOADING = 0.01
"""Added to the diagonal, as a share of the mean power. It keeps peaks wider than the grid."""


@cache
def _products(channels: int) -> np.ndarray:
    """(pairs, points): y_i y_j for each i ≤ j, doubled off the diagonal."""
    gains = n3d(order_of(channels), fibonacci_grid().vectors).T
    i, j = np.triu_indices(channels)
    return gains[i] * gains[j] * np.where(i == j, 1, 2)[:, None]


def _on_grid(matrices: np.ndarray) -> np.ndarray:
    """yᵀMy for each symmetric M and each point, in one matrix product."""
    channels = matrices.shape[-1]
    i, j = np.triu_indices(channels)
    return np.maximum(matrices[:, i, j] @ _products(channels), 0)


def _mean_power(covariances: np.ndarray) -> np.ndarray:
    return np.trace(covariances, axis1=1, axis2=2)[:, None] / covariances.shape[-1]


def _unit_scale(covariances: np.ndarray) -> np.ndarray:
    return covariances / np.maximum(_mean_power(covariances)[..., None], 1e-300)


def srp(covariances: np.ndarray) -> np.ndarray:
    """Plane-wave decomposition: the paper's equation 1, squared."""
    return _on_grid(covariances / covariances.shape[-1] ** 2)


def max_re(covariances: np.ndarray) -> np.ndarray:
    """The same with the orders tapered, which lowers the side lobes and widens the beam."""
    order = order_of(covariances.shape[-1])
    widest = np.polynomial.legendre.leggauss(order + 1)[0].max()
    taper = np.polynomial.legendre.legvander(widest, order)[0][channel_orders(order)]
    return _on_grid(covariances * np.outer(taper, taper) / taper.sum() ** 2)


def mvdr(covariances: np.ndarray) -> np.ndarray:
    """The least power that a beam can have while it passes the direction whole."""
    channels = covariances.shape[-1]
    loaded = _unit_scale(covariances) + _LOADING * channels * np.eye(channels)
    return _mean_power(covariances) / _on_grid(np.linalg.inv(loaded))


def music(covariances: np.ndarray) -> np.ndarray:
    """Nearness to the signal subspace, which ends at the widest gap between eigenvalues."""
    channels = covariances.shape[-1]
    values, vectors = np.linalg.eigh(_unit_scale(covariances))
    gaps = np.diff(np.log(np.maximum(values, 0) + _LOADING), axis=1)
    gaps[:, : channels // 2 - 1] = 0  # at most half of the dimensions are sources
    noise = vectors * (np.arange(channels) <= gaps.argmax(axis=1)[:, None])[:, None, :]
    distance = _on_grid(noise @ noise.transpose(0, 2, 1)) / channels
    return _mean_power(covariances) * _LOADING / (distance + _LOADING)


@dataclass(frozen=True, eq=False)
class BeamMaps:
    """One beamformer's maps for a run of frames."""

    beamformer: Callable[[np.ndarray], np.ndarray]
    signal: Signal
    frames: range

    def power(self) -> np.ndarray:
        return self.beamformer(self.signal.covariances(self.frames))

    def maxima(self, interpolate: bool) -> Peaks:
        return grid_maxima(self.power(), self.frames.start, interpolate)

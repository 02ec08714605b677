"""Support vector regression with an RBF kernel in one variable, for many small fits.

It solves libsvm's problem, and the tests hold it to scikit-learn's answers. Over a few seconds the
kernel's rank is about 20, so an interior-point method on the primal takes some 20 small steps where
libsvm takes thousands. The loops are written out because array expressions take 15 s to compile.
"""

from math import exp, sqrt

import numpy as np
from numba import njit

_KERNEL_ERROR = 1e-8
_GAP = 1e-5
_MOST_STEPS = 60


def svr(
    x: np.ndarray, targets: np.ndarray, wanted: np.ndarray, c: float, gamma: float, epsilon: float
) -> np.ndarray:
    """The values at `wanted` of one regression on `x` for each column of `targets`."""
    low, high = targets.min(axis=0), targets.max(axis=0)
    # Where all points fit within the tube, libsvm's answer is its centre line.
    fitted = np.tile((low + high) / 2, (len(wanted), 1))
    varying = np.flatnonzero(high - low > 2 * epsilon)
    if len(varying):
        points = np.concatenate([x, wanted])
        columns = np.ones((len(points) + 1, len(points)))  # a row of ones stays, for the intercept
        features = columns[: _factorise(points, gamma, np.ones(len(points)), columns) + 1].T.copy()
        for column in varying:
            weights = _weights(features[: len(x)], targets[:, column], c, epsilon)
            fitted[:, column] = features[len(x) :] @ weights
    return fitted


@njit(cache=True, nogil=True)
def _factorise(x: np.ndarray, gamma: float, left: np.ndarray, columns: np.ndarray) -> int:
    """Fill `columns` with the kernel's pivoted Cholesky factor, and return its rank."""
    rank = pivot = 0
    while left[pivot] > _KERNEL_ERROR:
        scale = 1 / sqrt(left[pivot])
        following = 0
        for i in range(len(x)):
            value = exp(-gamma * (x[i] - x[pivot]) ** 2)
            for earlier in range(rank):
                value -= columns[earlier, pivot] * columns[earlier, i]
            columns[rank, i] = value * scale
            left[i] -= (value * scale) ** 2
            if left[i] > left[following]:
                following = i
        rank, pivot = rank + 1, following
    return rank


def _weights(features: np.ndarray, y: np.ndarray, c: float, epsilon: float) -> np.ndarray:
    """Minimise |w|² / 2 + c Σ excess. Each point has two constraints: the tube's top and bottom."""
    residual = np.concatenate([y, -y])
    excess = np.maximum(residual - epsilon, 0) + 0.5
    state = np.array([np.full(len(excess), c / 2), excess, epsilon + excess - residual])
    weights = np.zeros(features.shape[1])
    system = np.empty((len(weights), len(weights) + 1))
    _descend(features, c, weights, state, np.empty_like(state), system)
    return weights


@njit(cache=True, nogil=True, error_model="numpy")
def _descend(
    features: np.ndarray,
    c: float,
    weights: np.ndarray,
    state: np.ndarray,
    moves: np.ndarray,
    system: np.ndarray,
) -> None:
    """Newton steps along the central path. `state` is each constraint's dual, excess and slack."""
    points, size = features.shape
    for _ in range(_MOST_STEPS):
        gap = 0.0
        for j in range(2 * points):
            gap += state[0, j] * state[2, j] + (c - state[0, j]) * state[1, j]
        if gap < _GAP * min(c, 1.0):
            return
        aim = 0.1 * gap / (4 * points)
        for j in range(2 * points):  # `moves` holds a stiffness and a pull until the solve
            dual, excess, slack = state[0, j], state[1, j], state[2, j]
            moves[0, j] = 1 / (slack / dual + excess / (c - dual))
            moves[1, j] = moves[0, j] * (aim / dual - slack - aim / (c - dual) + excess)
        _solve(features, moves, system)

        shrink = 0.99
        for j in range(2 * points):
            shift = 0.0
            for a in range(size):
                shift += features[j % points, a] * system[a, size]
            shift *= 1 if j < points else -1
            dual, excess, slack = state[0, j], state[1, j], state[2, j]
            moves[0, j] = moves[1, j] - moves[0, j] * shift
            moves[1, j] = (aim + excess * moves[0, j]) / (c - dual) - excess
            moves[2, j] = moves[1, j] + shift
            shrink = max(shrink, -moves[0, j] / dual, moves[0, j] / (c - dual))
            shrink = max(shrink, -moves[1, j] / excess, -moves[2, j] / slack)
        length = 0.99 / shrink  # as far as keeps everything positive
        for a in range(size):
            weights[a] += length * system[a, size]
        for row in range(3):
            for j in range(2 * points):
                state[row, j] += length * moves[row, j]


@njit(cache=True, nogil=True, error_model="numpy")
def _solve(features: np.ndarray, forces: np.ndarray, system: np.ndarray) -> None:
    """Leave the weights' Newton step in the last column of `system`, by symmetric elimination."""
    points, size = features.shape
    for a in range(size):
        for b in range(size + 1):
            system[a, b] = a == b and a < size - 1  # the intercept is not penalised
    for i in range(points):
        for a in range(size):
            stiffness = (forces[0, i] + forces[0, points + i]) * features[i, a]
            for b in range(size):
                system[a, b] += stiffness * features[i, b]
            system[a, size] += (forces[1, i] - forces[1, points + i]) * features[i, a]
    for a in range(size):
        for below in range(a + 1, size):
            factor = system[a, below] / system[a, a]
            for b in range(below, size + 1):
                system[below, b] -= factor * system[a, b]
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            system[a, size] -= system[a, b] * system[b, size]
        system[a, size] /= system[a, a]

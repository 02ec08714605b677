"""From the eigenvectors that span a few plane waves to the waves themselves, with no search."""

from functools import cache
from typing import NamedTuple

import numpy as np

from seldcore.localisation.compiled import ZERO, internal
from seldcore.localisation.maps.subspace import RANK
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import n3d

MOST_WAVES = RANK - 1


class Recurrence(NamedTuple):
    """The sparse matrices M for which M y(d) is x, y or z times the lower orders of y(d)."""

    axis: np.ndarray
    row: np.ndarray
    column: np.ndarray
    value: np.ndarray
    lower: int


@cache
def recurrence(order: int) -> Recurrence:
    vectors = fibonacci_grid().vectors
    targets = vectors.T[:, None, :] * n3d(order - 1, vectors).T
    matrices = targets @ np.linalg.pinv(n3d(order, vectors)).T
    axis, row, column = (np.array(i, np.uint32) for i in np.nonzero(np.abs(matrices) > 1e-9))
    return Recurrence(axis, row, column, matrices[axis, row, column], order**2)


@internal
def fill_moments(
    vectors: np.ndarray, shift: Recurrence, shifted: np.ndarray, moments: np.ndarray
) -> None:
    """Fill `moments` with the 3 × 3 products of the eigenvectors U that unmixing needs.

    With L for the lower orders of U, they are LᵀMU for the x, y and z matrices M, then LᵀL, and
    then the sum of (MU)ᵀMU over the three axes.
    """
    shifted.fill(0)
    for entry in range(len(shift.value)):
        axis, row, column = shift.axis[entry], shift.row[entry], shift.column[entry]
        for k in range(MOST_WAVES):
            shifted[k, axis, row] += shift.value[entry] * vectors[k, column]
    for i in range(MOST_WAVES):
        for j in range(MOST_WAVES):
            x = y = z = lower = upper = 0.0
            for row in range(shift.lower):
                x += vectors[i, row] * shifted[j, 0, row]
                y += vectors[i, row] * shifted[j, 1, row]
                z += vectors[i, row] * shifted[j, 2, row]
                lower += vectors[i, row] * vectors[j, row]
                for axis in range(3):
                    upper += shifted[i, axis, row] * shifted[j, axis, row]
            moments[0, i, j], moments[1, i, j], moments[2, i, j] = x, y, z
            moments[3, i, j], moments[4, i, j] = lower, upper


@internal
def unmix(
    count: int, channels: int, moments: np.ndarray, pencil: np.ndarray, mixes: np.ndarray
) -> bool:
    """Fill `count` rows of `mixes` with the combinations of eigenvectors that are plane waves."""
    mixes.fill(0)
    if count == 1:
        mixes[0, 0] = 1
        return True
    if channels == 4:
        # A first-order plane wave has |XYZ| = |W|: a quadratic in the mix.
        a = moments[4, 0, 0] - moments[3, 0, 0]
        b = moments[4, 0, 1] - moments[3, 0, 1]
        c = moments[4, 1, 1] - moments[3, 1, 1]
        return _roots(a, b, c, mixes) > 0
    # ESPRIT: the mixes are the eigenvectors for any axis. The best axis is the one on which the
    # waves lie furthest apart.
    best, best_axis = 0.0, ZERO
    for axis in range(3):
        spread = _eigenvectors(count, moments, axis, pencil, mixes)
        if spread > best:
            best, best_axis = spread, axis
    return best > 0 and _eigenvectors(count, moments, best_axis, pencil, mixes) > 0


@internal
def _roots(a: float, b: float, c: float, mixes: np.ndarray) -> float:
    """The two (s, t) with a s² + 2 b s t + c t² = 0. Returns the discriminant."""
    discriminant = b * b - a * c
    if discriminant > 0:
        q = -b - np.copysign(np.sqrt(discriminant), b)
        mixes[0, 0], mixes[0, 1], mixes[1, 0], mixes[1, 1] = q, a, c, q
    return discriminant


@internal
def _eigenvectors(
    count: int, moments: np.ndarray, axis: int, pencil: np.ndarray, mixes: np.ndarray
) -> float:
    """Solve A t = λ G t in closed form. Returns how far apart the λ are, 0 if they are not real."""
    for i in range(count):
        for j in range(count):
            pencil[0, i, j], pencil[1, i, j] = moments[axis, i, j], moments[3, i, j]
    for i in range(count):  # Gauss-Jordan, leaving G⁻¹A. G is positive, so it needs no pivots.
        scale = 1 / (pencil[1, i, i] + 1e-12)
        for j in range(count):
            pencil[0, i, j] *= scale
            pencil[1, i, j] *= scale
        for r in range(count):
            factor = pencil[1, r, i] * (r != i)
            for j in range(count):
                pencil[0, r, j] -= factor * pencil[0, i, j]
                pencil[1, r, j] -= factor * pencil[1, i, j]
    if count == 2:
        a, d = pencil[0, 0, 0], pencil[0, 1, 1]
        return _roots(pencil[0, 1, 0], (d - a) / 2, -pencil[0, 0, 1], mixes)

    mean = (pencil[0, 0, 0] + pencil[0, 1, 1] + pencil[0, 2, 2]) / 3
    u = (pencil[0, 0, 0] - mean, pencil[0, 0, 1], pencil[0, 0, 2])
    v = (pencil[0, 1, 0], pencil[0, 1, 1] - mean, pencil[0, 1, 2])
    w = (pencil[0, 2, 0], pencil[0, 2, 1], pencil[0, 2, 2] - mean)
    p = (u[0] ** 2 + v[1] ** 2 + w[2] ** 2 + 2 * (u[1] * v[0] + u[2] * w[0] + v[2] * w[1])) / 6
    normal = _cross(v, w)
    q = (u[0] * normal[0] + u[1] * normal[1] + u[2] * normal[2]) / 2
    if p**3 <= q * q:
        return 0.0
    third = np.arccos(q / np.sqrt(p**3)) / 3
    for k in range(3):
        root = 2 * np.sqrt(p) * np.cos(third + 2 * np.pi * k / 3)
        r0, r1, r2 = (u[0] - root, u[1], u[2]), (v[0], v[1] - root, v[2]), (w[0], w[1], w[2] - root)
        longest = 0.0
        for null in (_cross(r0, r1), _cross(r0, r2), _cross(r1, r2)):
            length = null[0] ** 2 + null[1] ** 2 + null[2] ** 2
            if length > longest:
                longest = length
                mixes[k, 0], mixes[k, 1], mixes[k, 2] = null
    return p**3 - q * q


Triple = tuple[float, float, float]


@internal
def _cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]

"""The few largest eigenpairs of a small covariance.

LAPACK takes 3 to 40 µs for one such matrix, and 30 s of sound has 80,000 of them.
"""

import numpy as np

from seldcore.localisation.compiled import inner, internal

RANK = 4
_SWEEPS = 6


@internal
def largest_eigenpairs(
    matrix: np.ndarray, values: np.ndarray, vectors: np.ndarray, work: np.ndarray
) -> None:
    """Fill RANK `values`, falling, and rows of `vectors`. `work` is (3, RANK, channels) scratch.

    Exact at first order. Above it, a pair is accurate where a gap follows it, as a vote needs.
    """
    channels = len(matrix)
    basis, image, small = work[0], work[1], work[2]
    if channels == RANK:
        for i in range(RANK):
            for j in range(RANK):
                small[i, j], vectors[i, j] = matrix[i, j], i == j
    else:
        _pivoted_columns(matrix, vectors, small[0])
        for _ in range(2):
            _multiply(matrix, vectors, basis)
            _orthonormalise(basis, vectors)
        _multiply(matrix, vectors, image)
        for i in range(RANK):
            for j in range(i + 1):
                small[i, j] = small[j, i] = inner(vectors, i, image, j)
    _jacobi(small, vectors)
    for i in range(RANK):
        values[i] = small[i, i]
        for j in range(i, 0, -1):
            if values[j] > values[j - 1]:
                values[j], values[j - 1] = values[j - 1], values[j]
                for c in range(channels):
                    vectors[j, c], vectors[j - 1, c] = vectors[j - 1, c], vectors[j, c]


@internal
def _pivoted_columns(matrix: np.ndarray, columns: np.ndarray, left: np.ndarray) -> None:
    """The first steps of a pivoted Cholesky factorisation, which span the strongest waves."""
    channels = len(matrix)
    for c in range(channels):
        left[c] = matrix[c, c]
    for k in range(RANK):
        pivot = 0
        for c in range(channels):
            pivot = c if left[c] > left[pivot] else pivot
        scale = 1 / np.sqrt(left[pivot])
        for c in range(channels):
            columns[k, c] = matrix[pivot, c] * scale
        for j in range(k):
            share = columns[j, pivot] * scale
            for c in range(channels):
                columns[k, c] -= share * columns[j, c]
        for c in range(channels):
            left[c] -= columns[k, c] ** 2


@internal
def _multiply(matrix: np.ndarray, rows: np.ndarray, products: np.ndarray) -> None:
    for i in range(len(matrix)):
        for k in range(RANK):
            products[k, i] = inner(matrix, i, rows, k)


@internal
def _orthonormalise(rows: np.ndarray, result: np.ndarray) -> None:
    for k in range(RANK):
        for j in range(k):
            overlap = inner(rows, k, result, j)
            for c in range(rows.shape[1]):
                rows[k, c] -= overlap * result[j, c]
        scale = 1 / np.sqrt(inner(rows, k, rows, k))
        for c in range(rows.shape[1]):
            result[k, c] = rows[k, c] * scale


@internal
def _jacobi(small: np.ndarray, vectors: np.ndarray) -> None:
    """Rotate `small` to diagonal form, and the rows of `vectors` with it."""
    for _ in range(_SWEEPS):
        settled = True
        for p in range(RANK - 1):
            for q in range(p + 1, RANK):
                off = small[p, q]
                if off * off < 1e-5 * small[p, p] * small[q, q]:
                    continue
                settled = False
                half = (small[q, q] - small[p, p]) / 2
                tangent = off / (half + np.copysign(np.sqrt(half * half + off * off), half))
                cos = 1 / np.sqrt(1 + tangent * tangent)
                sin = tangent * cos
                small[p, p] -= tangent * off
                small[q, q] += tangent * off
                small[p, q] = small[q, p] = 0
                for r in range(RANK):
                    if r != p and r != q:
                        a, b = small[r, p], small[r, q]
                        small[r, p] = small[p, r] = cos * a - sin * b
                        small[r, q] = small[q, r] = sin * a + cos * b
                for c in range(vectors.shape[1]):
                    a, b = vectors[p, c], vectors[q, c]
                    vectors[p, c], vectors[q, c] = cos * a - sin * b, sin * a + cos * b
        if settled:
            return

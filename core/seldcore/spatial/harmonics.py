"""Real spherical harmonics in ACN order, without the Condon-Shortley phase."""

from math import factorial, isqrt, sqrt

import numpy as np
from numpy.typing import ArrayLike

MAX_ORDER = 7
XYZ = [3, 1, 2]
"""The channels that face front, left and up."""


def channel_count(order: int) -> int:
    """How many channels a full set of this order has."""
    return (order + 1) ** 2


def order_of(channels: int) -> int:
    """The highest order whose full set fits in `channels`."""
    return isqrt(channels) - 1


def channel_orders(order: int) -> np.ndarray:
    """The order n of each channel."""
    return np.repeat(np.arange(order + 1), 2 * np.arange(order + 1) + 1)


def n3d_gains(order: int) -> np.ndarray:
    """The gain that takes each channel from SN3D to N3D."""
    return np.sqrt(2 * channel_orders(order) + 1)


def sn3d(order: int, vectors: ArrayLike) -> np.ndarray:
    """The AmbiX gains of plane waves: real spherical harmonics in ACN order, SN3D.

    The Legendre recurrence runs on x, y and z directly. That is many times faster than using
    angles, which matters for a room's image sources and for a source that moves every sample.

    Parameters
    ----------
    order : int
    vectors : array_like, shape (..., 3)
        Unit vectors towards the sources.

    Returns
    -------
    ndarray, shape (..., (order + 1) ** 2)

    Examples
    --------
    >>> sn3d(1, [0, 1, 0]).tolist()  # W Y Z X
    [1.0, 1.0, 0.0, 0.0]
    """
    x, y, z = np.moveaxis(np.asarray(vectors, dtype=float), -1, 0)
    gains = np.empty((channel_count(order), *z.shape))
    around = np.ones_like(z, dtype=complex)  # (x + iy)^m
    diagonal = 1.0  # (2m − 1)!!
    for m in range(order + 1):
        before, legendre = 0.0, diagonal
        for n in range(m, order + 1):
            scaled = sqrt((2 - (m == 0)) * factorial(n - m) / factorial(n + m)) * legendre
            gains[n * (n + 1) - m] = scaled * around.imag
            gains[n * (n + 1) + m] = scaled * around.real
            following = ((2 * n + 1) * z * legendre - (n + m) * before) / (n - m + 1)
            before, legendre = legendre, following
        around = around * (x + 1j * y)
        diagonal *= 2 * m + 1
    return np.moveaxis(gains, 0, -1)


def n3d(order: int, vectors: ArrayLike) -> np.ndarray:
    """`sn3d`, scaled so that every channel has the same power in a diffuse field.

    Parameters
    ----------
    order : int
    vectors : (..., 3) array
        Unit vectors, with x to the front, y to the left and z up.

    Returns
    -------
    (..., (order + 1)²) array
        The gains in ACN order, which begins W, Y, Z, X.

    Examples
    --------
    >>> n3d(1, [0, 1, 0]).round(3).tolist()
    [1.0, 1.732, 0.0, 0.0]
    """
    return sn3d(order, vectors) * n3d_gains(order)

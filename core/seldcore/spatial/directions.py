"""Unit vectors (x front, y left, z up) and their angles."""

import numpy as np
from numpy.typing import ArrayLike

NAMED_DIRECTIONS = {
    "front": (1.0, 0.0, 0.0),
    "back": (-1.0, 0.0, 0.0),
    "left": (0.0, 1.0, 0.0),
    "right": (0.0, -1.0, 0.0),
    "up": (0.0, 0.0, 1.0),
    "down": (0.0, 0.0, -1.0),
}


def to_vectors(azimuth_deg: ArrayLike, elevation_deg: ArrayLike) -> np.ndarray:
    """Unit vectors from angles.

    Parameters
    ----------
    azimuth_deg, elevation_deg : array_like
        Degrees to the left of the front, and above the horizon. They broadcast together.

    Returns
    -------
    ndarray, shape (..., 3)
        x to the front, y to the left and z up.

    Examples
    --------
    >>> to_vectors(90, 0).round(3).tolist()
    [0.0, 1.0, 0.0]
    """
    azimuth, elevation = np.broadcast_arrays(np.radians(azimuth_deg), np.radians(elevation_deg))
    level = np.cos(elevation)
    return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], axis=-1)


def to_angles(vectors: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The angles of vectors.

    Parameters
    ----------
    vectors : array_like, shape (..., 3)
        x to the front, y to the left and z up, of any length.

    Returns
    -------
    azimuth_deg, elevation_deg : ndarray, shape (...)
        From −180 to 180, positive to the left, and from −90 to 90, positive upwards.

    Examples
    --------
    >>> azimuth_deg, elevation_deg = to_angles([[0, 2, 0], [1, 0, 1]])
    >>> azimuth_deg.tolist(), elevation_deg.tolist()
    ([90.0, 0.0], [0.0, 45.0])
    """
    x, y, z = np.moveaxis(np.asarray(vectors, dtype=float), -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def normalised(vectors: ArrayLike) -> np.ndarray:
    """The vectors, along the last axis, at unit length. A zero vector stays zero."""
    vectors = np.asarray(vectors, dtype=float)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def angle_between_deg(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The great-circle angle between (..., 3) unit vectors, accurate near 0° and 180° too."""
    apart = np.linalg.norm(np.subtract(a, b), axis=-1)
    return np.degrees(2 * np.arctan2(apart, np.linalg.norm(np.add(a, b), axis=-1)))


def chord(angle_deg: float) -> float:
    """The straight distance between two unit vectors that lie `angle_deg` apart."""
    return float(2 * np.sin(np.radians(angle_deg) / 2))

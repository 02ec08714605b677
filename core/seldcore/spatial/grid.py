"""Nearly even grids of directions."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

_NEAREST = 9
_SHARPNESS = 0.22
"""Times the number of points, it is the concentration of `Blend`'s von Mises-Fisher weights."""


@dataclass(frozen=True, eq=False)
class Blend:
    """Interpolates values at a grid's points to other directions, smoothly, for a picture."""

    nearest: np.ndarray
    weights: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.einsum("...k,...k->...", values.astype(np.float32)[self.nearest], self.weights)


@dataclass(frozen=True, eq=False)
class Grid:
    vectors: np.ndarray
    """(points, 3) unit vectors."""

    @cached_property
    def faces(self) -> np.ndarray:
        """(triangles, 3) point indices, counter-clockwise when seen from outside."""
        from scipy.spatial import ConvexHull

        faces = ConvexHull(self.vectors).simplices
        inward = np.linalg.det(self.vectors[faces]) < 0
        faces[inward] = faces[inward, ::-1]
        return faces

    @cached_property
    def neighbours(self) -> np.ndarray:
        """(points, most) indices of each point's neighbours, padded with the point's own."""
        edges = np.stack([self.faces, np.roll(self.faces, 1, axis=1)], axis=-1).reshape(-1, 2)
        start, end = edges[np.argsort(edges[:, 0], kind="stable")].T
        slot = np.arange(len(start)) - np.searchsorted(start, start)
        table = np.repeat(np.arange(len(self.vectors))[:, None], slot.max() + 1, axis=1)
        table[start, slot] = end
        return table

    def blend(self, directions: np.ndarray) -> Blend:
        """The interpolation from this grid to (..., 3) unit vectors."""
        cosines = directions.astype(np.float32) @ self.vectors.T.astype(np.float32)
        nearest = np.argpartition(cosines, -_NEAREST)[..., -_NEAREST:].copy()
        cosines = np.take_along_axis(cosines, nearest, axis=-1)
        weights = np.exp(_SHARPNESS * len(self.vectors) * (cosines - 1))
        return Blend(nearest, weights / weights.sum(axis=-1, keepdims=True))


@cache
def fibonacci_grid(points: int = 600) -> Grid:
    """A nearly even grid, with equal steps in height and golden-angle steps in azimuth.

    Parameters
    ----------
    points : int
        How many directions it has. Every map uses 600.

    Examples
    --------
    >>> fibonacci_grid().vectors.shape
    (600, 3)
    """
    index = np.arange(points)
    z = 1 - (2 * index + 1) / points
    azimuth = index * np.pi * (3 - np.sqrt(5))
    level = np.sqrt(1 - z**2)
    return Grid(np.column_stack([level * np.cos(azimuth), level * np.sin(azimuth), z]))

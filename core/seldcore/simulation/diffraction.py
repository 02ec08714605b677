"""The shortest way round walls, and what is left of a sound that takes it."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from seldcore.simulation.floor_plans import in_sight

_STAND_OFF_M = 1e-3
"""A way passes this far from an edge, so that the edge's own faces do not block it."""


class Edges(NamedTuple):
    """The corners that jut into a room. Every shortest way bends only at these."""

    points: np.ndarray
    """(edges, 2), in metres."""
    between_m: np.ndarray
    """(edges, edges): the length of the shortest way from each to each."""


def find_edges(faces: np.ndarray) -> Edges:
    starts, ends = faces[:, :2] @ (1, 1j), faces[:, 2:] @ (1, 1j)
    along = (ends - starts) / abs(ends - starts)
    before, after = np.nonzero(ends[:, None] == starts)
    jutting = (along[after] / along[before]).imag < -1e-9
    outwards = (along[before] - along[after])[jutting]
    places = ends[before[jutting]] + _STAND_OFF_M * outwards / abs(outwards)
    points = np.column_stack([places.real, places.imag])
    between_m, rows = abs(places[:, None] - places), points.tolist()
    for a, b in np.ndindex(between_m.shape):
        if not in_sight(faces, *rows[a], *rows[b]):
            between_m[a, b] = np.inf
    for via in range(len(points)):  # Floyd and Warshall's algorithm
        between_m = np.minimum(between_m, between_m[:, via, None] + between_m[via])
    return Edges(points, between_m)


def shortest_ways(
    faces: np.ndarray, edges: Edges, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The shortest ways between pairs of (x, y), which are broadcast against each other.

    Returns
    -------
    length_m : ndarray, shape (...)
        Infinite where there is no way.
    last : ndarray, shape (..., 2)
        The point from which each way's last straight part comes: an edge, or else its start.
    """
    pairs = np.empty((*np.broadcast_shapes(starts.shape, ends.shape)[:-1], 4))
    pairs[..., :2], pairs[..., 2:] = starts, ends
    length_m = _shorten(faces, *edges, pairs.reshape(-1, 4))
    return length_m.reshape(pairs.shape[:-1]), pairs[..., :2]


def shadow_gains(detour_m: np.ndarray, hertz: np.ndarray, sound_speed_m_s: float) -> np.ndarray:
    """(..., frequencies): the amplitude that is left after a way that much longer than straight.

    This is the usual fit to Maekawa's chart for a barrier: a loss of 10 log(3 + 20 N) dB, where the
    Fresnel number N is the detour in half wavelengths.
    """
    return (3 + 40 / sound_speed_m_s * detour_m[..., None] * hertz) ** -0.5


@njit(cache=True, nogil=True)
def _shorten(
    faces: np.ndarray, points: np.ndarray, between_m: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    """The length of each pair's way. Its start is moved to the last edge on that way."""
    lengths_m, first_m = np.empty(len(pairs)), np.empty(len(points))
    for row in range(len(pairs)):
        x0, y0, x1, y1 = pairs[row, 0], pairs[row, 1], pairs[row, 2], pairs[row, 3]
        if in_sight(faces, x0, y0, x1, y1):
            lengths_m[row] = math.hypot(x1 - x0, y1 - y0)
            continue
        lengths_m[row] = np.inf
        for edge in range(len(points)):
            x, y = points[edge, 0], points[edge, 1]
            first_m[edge] = math.hypot(x - x0, y - y0) if in_sight(faces, x0, y0, x, y) else np.inf
        for edge in range(len(points)):
            x, y = points[edge, 0], points[edge, 1]
            if in_sight(faces, x, y, x1, y1):
                last_m = math.hypot(x1 - x, y1 - y)
                for first in range(len(points)):
                    length_m = first_m[first] + between_m[first, edge] + last_m
                    if length_m < lengths_m[row]:
                        lengths_m[row], pairs[row, 0], pairs[row, 1] = length_m, x, y
    return lengths_m

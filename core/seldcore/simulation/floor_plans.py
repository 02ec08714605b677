"""Plane geometry on a floor plan, compiled because every step of every room asks it.

`faces` is a (walls, 4) array: each wall's x and y at its start and at its end. The room lies to the
left of each, so the outer walls run counter-clockwise, and those of a pillar clockwise.
"""

import math

import numpy as np
from numba import njit


@njit(cache=True, nogil=True, inline="always")
def side(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """Positive if (x, y) lies to the left of the line from a to b."""
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)


@njit(cache=True, nogil=True, inline="always")
def wall_ends(faces: np.ndarray, wall: int) -> tuple[float, float, float, float]:
    return faces[wall, 0], faces[wall, 1], faces[wall, 2], faces[wall, 3]


@njit(cache=True, nogil=True)
def _to_segment_m(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    dx, dy = bx - ax, by - ay
    along = min(max(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
    return math.sqrt((ax + along * dx - x) ** 2 + (ay + along * dy - y) ** 2)


@njit(cache=True, nogil=True)
def clearance_m(faces: np.ndarray, x: float, y: float) -> float:
    """The distance to the nearest wall, negative outside the room."""
    nearest, inside = np.inf, False
    for wall in range(len(faces)):
        ax, ay, bx, by = wall_ends(faces, wall)
        nearest = min(nearest, _to_segment_m(ax, ay, bx, by, x, y))
        if (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay):
            inside = not inside
    return nearest if inside else -nearest


@njit(cache=True, nogil=True)
def in_sight(faces: np.ndarray, x0: float, y0: float, x1: float, y1: float) -> bool:
    """Whether no wall crosses the straight line between two points."""
    for wall in range(len(faces)):
        ax, ay, bx, by = wall_ends(faces, wall)
        straddles = (side(x0, y0, x1, y1, ax, ay) > 0) != (side(x0, y0, x1, y1, bx, by) > 0)
        if straddles and side(ax, ay, bx, by, x0, y0) * side(ax, ay, bx, by, x1, y1) < 0:
            return False
    return True


@njit(cache=True, nogil=True)
def keeps_clear(
    faces: np.ndarray, x0: float, y0: float, x1: float, y1: float, margin_m: float
) -> bool:
    """Whether a straight move from a point that is clear stays `margin_m` from every wall."""
    for wall in range(len(faces)):
        ax, ay, bx, by = wall_ends(faces, wall)
        if _to_segment_m(ax, ay, bx, by, x1, y1) < margin_m:
            return False
        if _to_segment_m(x0, y0, x1, y1, ax, ay) < margin_m:
            return False
    return in_sight(faces, x0, y0, x1, y1)

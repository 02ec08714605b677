"""The mirror images of a source in any floor plan, found by tracing beams.

pyroomacoustics tries every sequence of walls, so its work multiplies with each reflection and ten
take seconds. A beam follows only the paths that exist, and tells where each image can be heard.
The images are the same.

The result is a table of cells. A cell is the part of a beam that leaves one wall and ends on one
other: the image at its apex, then the two ends of its opening, counter-clockwise from the apex.
"""

import numpy as np
from numba import njit

from seldcore.simulation.floor_plans import side, wall_ends

MAX_CELLS = 200_000
_END_WALL, _ORDER = 6, 7
# Round coordinates would put listeners exactly on the edges between cells.
_NUDGE_M = (1.37e-7, 0.71e-7)


@njit(cache=True, nogil=True)
def trace(
    faces: np.ndarray, wall_gains: np.ndarray, x: float, y: float, max_order: int, faintest: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cells of all reflections, fewest bounces first, and their gain in each band."""
    cells = np.empty((MAX_CELLS + len(faces) + 1, 8))
    gains = np.empty((len(cells), wall_gains.shape[1]), np.float32)
    cuts = np.empty(len(faces) + 2)
    x, y = x + _NUDGE_M[1], y - _NUDGE_M[0]
    count, r = 0, 1e-5
    for dx, dy in ((r, r), (-r, r), (-r, -r), (r, -r)):
        count = _split(faces, (x, y, x + dx, y + dy, x - dy, y + dx), 0, cells, count, cuts)
    direct = count
    gains[:direct] = 1

    parent = 0
    while parent < count < MAX_CELLS and cells[parent, _ORDER] < max_order:
        wall, loudest = int(cells[parent, _END_WALL]), 0.0
        for band in range(gains.shape[1]):
            loudest = max(loudest, gains[parent, band] * wall_gains[wall, band])
        if loudest >= faintest:
            beam, first = _reflected(faces, cells[parent], wall), count
            count = _split(faces, beam, int(cells[parent, _ORDER]) + 1, cells, count, cuts)
            for cell in range(first, count):
                for band in range(gains.shape[1]):
                    gains[cell, band] = gains[parent, band] * wall_gains[wall, band]
        parent += 1
    return cells[direct:count].copy(), gains[direct:count].copy()


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _reflected(faces: np.ndarray, cell: np.ndarray, wall: int) -> tuple[float, ...]:
    """The beam that leaves `wall` where the cell ends on it."""
    px, py, qx, qy = wall_ends(faces, wall)
    x, y = cell[0], cell[1]
    depth = side(px, py, qx, qy, x, y)
    to_a = depth / (depth - side(px, py, qx, qy, cell[2], cell[3]))
    to_b = depth / (depth - side(px, py, qx, qy, cell[4], cell[5]))
    across = 2 * depth / ((qx - px) ** 2 + (qy - py) ** 2)
    return (
        x + across * (qy - py),
        y - across * (qx - px),
        x + to_b * (cell[4] - x),
        y + to_b * (cell[5] - y),
        x + to_a * (cell[2] - x),
        y + to_a * (cell[3] - y),
    )


@njit(cache=True, nogil=True, error_model="numpy")
def _split(
    faces: np.ndarray,
    beam: tuple[float, ...],
    order: int,
    cells: np.ndarray,
    count: int,
    cuts: np.ndarray,
) -> int:
    """Append a cell for each wall that the beam meets, and return the new count."""
    x, y, ax, ay, bx, by = beam
    cuts[0], cut_count = 0.0, 1
    for corner in range(len(faces)):
        past_a = side(x, y, ax, ay, faces[corner, 0], faces[corner, 1])
        past_b = side(x, y, bx, by, faces[corner, 0], faces[corner, 1])
        if past_a > 0 > past_b:
            share, place = past_a / (past_a - past_b), cut_count
            while cuts[place - 1] > share:
                cuts[place] = cuts[place - 1]
                place -= 1
            cuts[place] = share
            cut_count += 1
    cuts[cut_count] = 1.0

    previous = -1
    for cut in range(cut_count):
        start, end = cuts[cut], cuts[cut + 1]
        if end - start < 1e-9:
            continue
        middle = (start + end) / 2
        wall = _wall_hit(faces, x, y, ax + middle * (bx - ax), ay + middle * (by - ay))
        if wall >= 0:
            if wall != previous:
                cells[count, 0], cells[count, 1] = x, y
                cells[count, 2], cells[count, 3] = ax + start * (bx - ax), ay + start * (by - ay)
                cells[count, _END_WALL], cells[count, _ORDER] = wall, order
                count += 1
            cells[count - 1, 4], cells[count - 1, 5] = ax + end * (bx - ax), ay + end * (by - ay)
        previous = wall
    return count


@njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _wall_hit(faces: np.ndarray, x: float, y: float, via_x: float, via_y: float) -> int:
    """The first wall whose inner face the ray from (x, y) meets after the point `via`."""
    nearest, hit = np.inf, -1
    for wall in range(len(faces)):
        px, py, qx, qy = wall_ends(faces, wall)
        if side(x, y, via_x, via_y, px, py) <= 0 < side(x, y, via_x, via_y, qx, qy):
            depth = side(px, py, qx, qy, via_x, via_y)
            distance = depth / (side(px, py, qx, qy, x, y) - depth)
            if 0 <= distance < nearest:
                nearest, hit = distance, wall
    return hit


@njit(cache=True, nogil=True)
def heard_at(
    faces: np.ndarray, cells: np.ndarray, gains: np.ndarray, x: float, y: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (x, y), gains and bounces of the images whose cells hold a listener."""
    x, y = x + _NUDGE_M[0], y + _NUDGE_M[1]
    found, count = np.empty(len(cells), np.int64), 0
    for i in range(len(cells)):  # with no branch, since the processor could not guess it
        found[count] = i
        past_a = side(cells[i, 0], cells[i, 1], cells[i, 2], cells[i, 3], x, y)
        past_b = side(cells[i, 0], cells[i, 1], cells[i, 4], cells[i, 5], x, y)
        count += (past_a >= 0) & (past_b < 0)
    points, orders = np.empty((count, 2)), np.empty(count, np.int64)
    heard_gains, heard = np.empty((count, gains.shape[1]), np.float32), 0
    for i in found[:count]:
        px, py, qx, qy = wall_ends(faces, int(cells[i, _END_WALL]))
        started = side(cells[i, 2], cells[i, 3], cells[i, 4], cells[i, 5], x, y) <= 0
        if started and side(px, py, qx, qy, x, y) >= 0:
            points[heard, 0], points[heard, 1] = cells[i, 0], cells[i, 1]
            orders[heard] = cells[i, _ORDER]
            for band in range(gains.shape[1]):
                heard_gains[heard, band] = gains[i, band]
            heard += 1
    return points[:heard], heard_gains[:heard], orders[:heard]

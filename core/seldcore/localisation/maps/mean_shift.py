"""The votes' kernel density: its height on a grid, and its modes by mean shift."""

import numpy as np

from seldcore.localisation.compiled import ZERO, compiled, internal

# The rows of a table of votes, after x, y and z. A table of peaks has all but the last.
WEIGHT, VARIANCE, DIRECT, WIDTH = range(3, 7)
"""VARIANCE is of its direction and WIDTH is of its kernel, both in radians squared. DIRECT is the
part of its weight that is evidence of a direct path."""
_DENSITY = 7

_GRID_WIDTH = np.float32(0.12**2)
"""A narrower kernel would fall between the grid's points."""
_CAPTURE_WIDTHS = 4
"""A peak takes the votes whose squared distance is under this many kernel widths."""
_TWO = np.float32(2)


@compiled
def density(votes: np.ndarray, starts: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(frames, points) heights. Frame f has the votes from `starts[f]`; `points` is (3, n)."""
    heights = np.zeros((len(starts) - 1, points.shape[1]), np.float32)
    for frame in range(len(heights)):
        for i in range(starts[frame], starts[frame + 1]):
            x, y, z, weight = votes[0, i], votes[1, i], votes[2, i], votes[WEIGHT, i]
            width = votes[WIDTH, i] + _GRID_WIDTH
            for j in range(points.shape[1]):
                cosine = x * points[0, j] + y * points[1, j] + z * points[2, j]
                kernel = width / (width + _TWO - _TWO * cosine)
                heights[frame, j] += weight * kernel * kernel
    return heights


def modes(
    votes: np.ndarray, starts: np.ndarray, least_weight: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each peak's frame, and the table of peaks."""
    frames = np.empty(votes.shape[1], np.int64)
    peaks = np.empty((WIDTH, votes.shape[1]), np.float32)
    scratch = np.empty((_DENSITY + 1, np.diff(starts).max()), np.float32)
    count = _find(votes, starts, least_weight, scratch, frames, peaks)
    return frames[:count], peaks[:, :count]


@compiled
def _find(
    votes: np.ndarray,
    starts: np.ndarray,
    least_weight: float,
    left: np.ndarray,
    frames: np.ndarray,
    peaks: np.ndarray,
) -> int:
    """Climb from the vote where they are densest, take that peak's votes away, and repeat.

    `left` holds the votes of one frame that no peak has taken, and their density in its last row.
    """
    found = ZERO
    for frame in range(len(starts) - 1):
        count = starts[frame + 1] - starts[frame]
        for row in range(_DENSITY):
            for i in range(count):
                left[row, i] = votes[row, starts[frame] + i]
        for i in range(count):
            height = np.float32(0)
            for j in range(count):
                cosine = left[0, i] * left[0, j] + left[1, i] * left[1, j] + left[2, i] * left[2, j]
                width = left[WIDTH, i] + left[WIDTH, j]
                kernel = width / (width + _TWO - _TWO * cosine)
                height += left[WEIGHT, j] * kernel * kernel
            left[_DENSITY, i] = height / np.sqrt(np.sqrt(left[VARIANCE, i]))
        while count:
            _climb(left, count, peaks, found)
            frames[found] = frame
            found += peaks[WEIGHT, found] > least_weight
            kept = ZERO
            for i in range(count):
                if left[_DENSITY, i] >= 0:
                    for row in range(_DENSITY + 1):
                        left[row, kept] = left[row, i]
                    kept += 1
            count = kept
    return found


@internal
def _climb(left: np.ndarray, count: int, peaks: np.ndarray, peak: int) -> None:
    """Mean shift, with each vote weighed by its precision. Marks the votes that it takes."""
    start = 0
    for i in range(count):
        if left[_DENSITY, i] > left[_DENSITY, start]:
            start = i
    x, y, z = float(left[0, start]), float(left[1, start]), float(left[2, start])
    for step in range(3):
        sum_x = sum_y = sum_z = precision = weight = direct = 0.0
        for i in range(count):
            width = left[WIDTH, start] + left[WIDTH, i]
            apart = 2 - 2 * (x * left[0, i] + y * left[1, i] + z * left[2, i])
            if apart < _CAPTURE_WIDTHS * width or i == start:
                kernel = (width / (width + apart)) ** 2
                pull = left[WEIGHT, i] * kernel / left[VARIANCE, i]
                sum_x += pull * left[0, i]
                sum_y += pull * left[1, i]
                sum_z += pull * left[2, i]
                precision += pull
                weight += left[WEIGHT, i] * kernel
                direct += left[DIRECT, i] * kernel
                if step == 2:
                    left[_DENSITY, i] = -1
        scale = 1 / np.sqrt(sum_x * sum_x + sum_y * sum_y + sum_z * sum_z)
        x, y, z = sum_x * scale, sum_y * scale, sum_z * scale
    peaks[0, peak], peaks[1, peak], peaks[2, peak] = x, y, z
    peaks[WEIGHT, peak], peaks[VARIANCE, peak] = weight, 1 / precision
    peaks[DIRECT, peak] = direct

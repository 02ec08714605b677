"""Peaks: a map's local maxima, and those of them that rel_pk and min_sep keep."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property

import numpy as np

from seldcore.localisation.compiled import compiled, inner
from seldcore.localisation.frames import frame_centres_s
from seldcore.spatial.directions import normalised, to_angles
from seldcore.spatial.grid import fibonacci_grid

MOST_PER_FRAME = 20
_GRID_ERROR = np.radians(2.0)
"""The standard error of the highest peak of a map on the grid."""
_CLEAR_PEAK_ODDS = 3.0
"""The odds that such a peak is a source, if it rises from a floor of zero."""


@dataclass(frozen=True, eq=False)
class Peaks:
    """What a map tells a tracker. No column is in any one map's units.

    There is one row a peak: frame after frame, and within a frame from the highest down. Indexing
    by a slice, a mask or row numbers gives those rows.

    Attributes
    ----------
    frame : (peaks,) array of int
        The 16 ms frame that it is in. `time_s` is that frame's centre in seconds.
    vectors : (peaks, 3) array
        Its direction as a unit vector. `azimuth_deg` and `elevation_deg` are the same in degrees.
    strength : (peaks,) array
        Its height above the map's floor, as a share of the frame's highest peak's. rel_pk cuts it.
    confidence : (peaks,) array
        From 0 to 1, how sure the map is that it is not noise, whatever else is in the frame.
    error : (peaks,) array
        The standard error of its direction, in radians.
    direct_share : (peaks,) array
        The share of its evidence that speaks for a direct path, and not an echo or a side lobe.
    onset : (peaks, 3) array
        The sum of its onsets' directions, or zeros from a map that does not look for onsets.

    Examples
    --------
    >>> import seldcore
    >>> from seldcore.simulation.demo import demo_scene
    >>> peaks = seldcore.locate(demo_scene()[0], end=1).peaks
    >>> peaks[peaks.confidence > 0.9].vectors.shape[1]
    3
    """

    frame: np.ndarray
    vectors: np.ndarray
    strength: np.ndarray
    confidence: np.ndarray
    error: np.ndarray
    direct_share: np.ndarray
    onset: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Peaks"]) -> "Peaks":
        if not parts:
            none, vectors = np.zeros(0, np.float32), np.zeros((0, 3), np.float32)
            return cls(np.zeros(0, int), vectors.astype(float), none, none, none, none, vectors)
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: slice | np.ndarray) -> "Peaks":
        return Peaks(*(column[rows] for column in self._columns()))

    def _columns(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)]

    def within(self, frames: range) -> "Peaks":
        return self[slice(*np.searchsorted(self.frame, [frames.start, frames.stop]))]

    @cached_property
    def odds(self) -> np.ndarray:
        """The confidence as odds, which add up as evidence does."""
        return self.confidence / np.maximum(1 - self.confidence, 1e-6)

    @property
    def time_s(self) -> np.ndarray:
        return frame_centres_s(self.frame)

    @property
    def azimuth_deg(self) -> np.ndarray:
        return to_angles(self.vectors)[0]

    @property
    def elevation_deg(self) -> np.ndarray:
        return to_angles(self.vectors)[1]


def grid_maxima(maps: np.ndarray, first_frame: int, interpolate: bool) -> Peaks:
    """Find the local maxima of some frames' maps.

    Parameters
    ----------
    maps : (frames, 600) array
        Heights at the points of `fibonacci_grid()`. None is negative.
    first_frame : int
        The number of the first map's frame.
    interpolate : bool
        Whether to refine each maximum between the grid's points.

    Returns
    -------
    Peaks
        Their confidence and error come from how far each rises above its map's floor.

    Examples
    --------
    >>> lobe = (1 + fibonacci_grid().vectors @ [0, 1, 0]) ** 4
    >>> grid_maxima(lobe[None], 0, True).azimuth_deg.round().tolist()
    [90.0]
    """
    grid = fibonacci_grid()
    frame, point = np.nonzero(_is_maximum(maps, grid.neighbours))
    order = np.lexsort((-maps[frame, point], frame))
    frame, point = frame[order], point[order]
    power, low, high = maps[frame, point], maps.min(axis=1)[frame], maps.max(axis=1)[frame]
    vectors = grid.vectors[point]
    if interpolate:
        patches, fits = _peak_fits()
        heights = np.log(maps[frame[:, None], patches[point]] / power[:, None] + 1e-9)
        vectors = normalised(np.einsum("pxn,pn->px", fits[point], heights))
    strength = (power - low) / (high - low)
    # A diffuse field's map is nearly flat, and a side lobe is a fraction of its main lobe.
    contrast = ((strength * (1 - low / high)) ** 2).astype(np.float32)
    return Peaks(
        frame=frame + first_frame,
        vectors=vectors,
        strength=strength,
        confidence=contrast / (contrast + 1 / _CLEAR_PEAK_ODDS),
        error=(_GRID_ERROR / np.sqrt(strength + 0.01)).astype(np.float32),
        direct_share=contrast,
        onset=np.zeros((len(frame), 3), np.float32),
    )


@cache
def _peak_fits() -> tuple[np.ndarray, np.ndarray]:
    """Each point with its neighbours, and the least-squares fit of a + b·u there: b is the top."""
    grid = fibonacci_grid()
    patches = np.column_stack([np.arange(len(grid.vectors)), grid.neighbours])
    terms = np.pad(grid.vectors[patches], [(0, 0), (0, 0), (0, 1)], constant_values=1)
    return patches, np.linalg.pinv(terms)[:, :3]


@compiled
def _is_maximum(maps: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """dipy's rule: no neighbour is higher, and at least one is lower."""
    found = np.zeros(maps.shape, np.bool_)
    for frame, heights in enumerate(maps):
        for point, height in enumerate(heights):
            for slot in range(neighbours.shape[1]):
                other = heights[neighbours[point, slot]]
                if other > height:
                    found[frame, point] = False
                    break
                found[frame, point] |= other < height
    return found


def pick_peaks(maxima: Peaks, rel_pk: float, min_sep_deg: float) -> Peaks:
    """What dipy's `peak_directions` keeps of each frame, for all frames in one call."""
    return maxima[separated(maxima.frame, maxima.vectors, maxima.strength >= rel_pk, min_sep_deg)]


def separated(frame: np.ndarray, vectors: np.ndarray, high: np.ndarray, deg: float) -> np.ndarray:
    """The rows that are `high` and at least `deg` from each earlier one kept in their frame."""
    return _kept(frame, vectors, high, np.cos(np.radians(deg)))


@compiled
def _kept(frame: np.ndarray, vectors: np.ndarray, high: np.ndarray, limit: float) -> np.ndarray:
    kept = np.empty(len(frame), np.int64)
    count = first_of_frame = 0
    for peak in range(len(frame)):
        if not high[peak]:
            continue
        if count and frame[kept[count - 1]] != frame[peak]:
            first_of_frame = count
        apart = count - first_of_frame < MOST_PER_FRAME
        for slot in range(first_of_frame, count):
            apart &= inner(vectors, peak, vectors, kept[slot]) <= limit
        if apart:
            kept[count] = peak
            count += 1
    return kept[:count]

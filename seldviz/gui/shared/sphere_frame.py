"""What lies in each direction at one instant, ready for the sphere and the flat map to draw."""

from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from seldcore.plotting.map_scale import shades
from seldcore.spatial.directions import to_vectors
from seldcore.spatial.grid import Blend, fibonacci_grid

UNSORTED = -2
"""Stands for a peak's colour while clusters are not shown. An outlier has `NO_COLOUR`."""
_ROWS, _COLUMNS = 64, 128


@dataclass(frozen=True, eq=False)
class Trail:
    vectors: np.ndarray
    """(points, 3), oldest first."""
    colour: int = 0
    """An index into `SOURCE_COLOURS`."""
    label: str = ""
    source: int = 0
    """What a click on it selects."""
    sounding: bool = True
    selected: bool = False


@dataclass(frozen=True, eq=False)
class SphereFrame:
    level_db: np.ndarray | None = None
    """The map on the 600-point Fibonacci grid, as `decibels` gives it."""
    peaks: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    peak_colours: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    peak_ages: np.ndarray = field(default_factory=lambda: np.empty(0))
    """0 for a peak of this frame, up to 1 for one that has nearly faded."""
    trails: tuple[Trail, ...] = ()
    references: tuple[Trail, ...] = ()
    neighbourhoods: tuple[np.ndarray, ...] = ()
    """Closed outlines, each (points, 3)."""
    caption: str = ""

    @cached_property
    def picture(self) -> np.ndarray:
        """The map from 0 to 255: up at the top, and azimuth falling from 180° on the left."""
        if self.level_db is None:
            return np.zeros((_ROWS, _COLUMNS), np.uint8)
        levels = shades(self.level_db)
        picture = interpolation()(levels)
        picture *= 255 * levels.max() / max(picture.max(), 1e-6)  # Blending lowers a sharp peak.
        return picture.astype(np.uint8)


@cache
def interpolation() -> Blend:
    """What resamples a map from the Fibonacci grid to the cells of `picture`."""
    azimuth_deg = 180 - 360 * (np.arange(_COLUMNS) + 0.5) / _COLUMNS
    elevation_deg = 90 - 180 * (np.arange(_ROWS) + 0.5) / _ROWS
    return fibonacci_grid().blend(to_vectors(azimuth_deg, elevation_deg[:, None]))


@cache
def map_colours(gamma: float = 2.0) -> np.ndarray:
    """(256, 4) RGBA bytes that rise in lightness. `gamma` gives a wide beam's top more shades."""
    import pyqtgraph

    return pyqtgraph.colormap.get("magma").map(0.06 + 0.91 * np.linspace(0, 1, 256) ** gamma)

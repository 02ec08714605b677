"""The kinds of map, and a recording's maps as a sequence that is computed when it is read."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Protocol

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.localisation.frames import FRAME_S, Signal, frame_centres_s, frames_of_span
from seldcore.localisation.maps import beamformers
from seldcore.localisation.maps.beamformers import BeamMaps
from seldcore.localisation.maps.votes import VoteMaps
from seldcore.localisation.peaks import Peaks
from seldcore.localisation.settings import LocateSettings
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.tracks import Span


class MapRun(Protocol):
    """The maps of a run of frames."""

    def power(self) -> np.ndarray:
        """(frames, points) heights on the grid, none negative."""

    def maxima(self, interpolate: bool) -> Peaks:
        """Every local maximum. No slider changes them, so they are all that is kept of a map.

        `interpolate` says whether they may lie between the grid's points. `grid_maxima` makes them
        from `power()`.
        """


MAPS: dict[str, Callable[[Signal, range], MapRun]] = {
    "votes": VoteMaps,
    "srp": partial(BeamMaps, beamformers.srp),
    "max-re": partial(BeamMaps, beamformers.max_re),
    "mvdr": partial(BeamMaps, beamformers.mvdr),
    "music": partial(BeamMaps, beamformers.music),
}

_BLOCK = 32


class Maps:
    """A recording's maps, which index like a (frames, 600) array and are computed as they are read.

    Parameters
    ----------
    recording : Recording
    settings : LocateSettings
        Its `map`, band and order are used.
    span : (float, float), optional
        The start and end in seconds. By default, the whole recording.

    Attributes
    ----------
    grid : Grid
        `grid.vectors` is the (600, 3) unit vectors of the map's points.
    time_s : (frames,) array
        Each frame's centre, in seconds.

    Examples
    --------
    >>> from seldcore.simulation.demo import demo_scene
    >>> maps = Maps(demo_scene()[0], LocateSettings(map="srp"), (0, 1))
    >>> maps.at(0.5).shape, np.asarray(maps).shape
    ((600,), (62, 600))
    """

    frame_s = FRAME_S

    def __init__(
        self, recording: Recording, settings: LocateSettings, span: Span | None = None
    ) -> None:
        self.grid = fibonacci_grid()
        self._frames = frames_of_span(recording, span)
        kind, signal = MAPS[settings.map], Signal.of(recording, settings)
        self._block = lru_cache(64)(lambda frames: kind(signal, frames).power())

    def __len__(self) -> int:
        return len(self._frames)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.grid.vectors)

    @property
    def time_s(self) -> np.ndarray:
        return frame_centres_s(np.array(self._frames))

    def at(self, time_s: float) -> np.ndarray:
        """The (600,) map of the frame that is nearest to `time_s` seconds."""
        if not self._frames:
            return np.zeros(self.shape[1])
        return self[min(max(int(time_s / FRAME_S) - self._frames.start, 0), len(self) - 1)]

    def __getitem__(self, index: int | slice | np.ndarray | tuple) -> np.ndarray:
        if isinstance(index, tuple):
            return self[index[0]][..., index[1]]
        if isinstance(index, int | np.integer):
            block, row = divmod(range(len(self))[index], _BLOCK)
            return self._block(self._frames[block * _BLOCK : (block + 1) * _BLOCK])[row]
        rows = [self[row] for row in np.arange(len(self))[index]]
        return np.array(rows).reshape(-1, self.shape[1])

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

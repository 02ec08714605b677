"""Which source is which from one slider value to the next, so that each keeps its colour."""

import threading

import numpy as np

from seldcore.localisation.frames import FRAME_S
from seldcore.plotting.colours import NO_COLOUR, assign_colours

_CELL_DEG = 6
_ROWS, _COLUMNS = 180 // _CELL_DEG + 1, 360 // _CELL_DEG + 1


def cells_of(time_s: np.ndarray, azimuth_deg: np.ndarray, elevation_deg: np.ndarray) -> np.ndarray:
    """The number of each point's cell, which is one frame long and 6° wide and high."""
    row = ((elevation_deg + 90) / _CELL_DEG).astype(np.int64)
    column = ((azimuth_deg + 180) / _CELL_DEG).astype(np.int64)
    return ((time_s / FRAME_S + 0.25).astype(np.int64) * _ROWS + row) * _COLUMNS + column


class Identities:
    """Lasting numbers for sources, whose own numbers change with every slider move.

    It remembers which identity last had a peak in each cell of time and direction. A new source
    inherits the identity with which it shares most cells. Identities count from 1. Any thread may
    call it.
    """

    def __init__(self) -> None:
        self._cells = np.empty(0, np.int64)
        self._owners = np.empty(0, np.int64)
        """The identity that last held each cell, or 0 if none ever has."""
        self._held = np.empty(0, bool)
        """Whether the cell's latest peak belonged to a source."""
        self._colours = np.array([NO_COLOUR])
        """The latest colour of each identity."""
        self._edited = np.zeros(1, np.int64)
        """What the user's merges and deletions last made of each identity."""
        self._lock = threading.Lock()

    def assign(
        self, cells: np.ndarray, labels: np.ndarray, edited: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The identity and the colour of each source number, 0 included.

        Parameters
        ----------
        cells, labels : (points,) int arrays
            Each point's cell, from `cells_of`, and its source from 1, or 0.
        edited : int array, optional
            Each source's number after the user's merges and deletions, if there are any.
        """
        with self._lock:
            identities = np.zeros(labels.max(initial=0) + 1, np.int64)
            owners = self._look_up(cells)[1]
            self._inherit(identities, owners, labels)
            new = np.flatnonzero(identities[1:] == 0) + 1
            identities[new] = len(self._colours) + np.arange(len(new))
            self._colours = np.r_[self._colours, np.full(len(new), NO_COLOUR)]
            self._edited = np.r_[self._edited, identities[new]]
            if len(cells):
                self._remember(cells, np.where(labels > 0, identities[labels], owners), labels > 0)
            numbers = np.arange(len(identities)) if edited is None else edited
            time_s = cells // (_ROWS * _COLUMNS) * FRAME_S
            colours = assign_colours(time_s, numbers[labels], self._colours[identities])
            self._colours[identities[numbers]] = colours[numbers]
            self._edited[identities] = identities[numbers]
            return identities[numbers], colours[numbers]

    def recall(self, cells: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each peak's likely identity and colour, while its source is still being worked out.

        A peak goes to the source, if any, that last held its cell. In a cell that has had no peak
        it goes with most of the rest of its cluster. An outlier, in cluster 0, goes to none.
        """
        with self._lock:
            known, owners, held = self._look_up(cells)
            owners = self._edited[owners * held]
            count, usual = len(self._colours), np.zeros(clusters.max(initial=0) + 1, np.int64)
            pairs, votes = np.unique((clusters * count + owners)[known], return_counts=True)
            cluster, owner = np.divmod(pairs[np.argsort(-votes, kind="stable")], count)
            cluster, commonest = np.unique(cluster, return_index=True)
            usual[cluster] = owner[commonest]
            identities = np.where(known, owners, usual[clusters]) * (clusters > 0)
            return identities, self._colours[identities]

    def forget_before(self, time_s: float) -> None:
        """Free the cells of earlier sound, as a live input must."""
        with self._lock:
            kept = self._cells >= int(time_s / FRAME_S) * _ROWS * _COLUMNS
            self._cells, self._owners, self._held = (each[kept] for each in self._columns)

    @property
    def _columns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._cells, self._owners, self._held

    def _look_up(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Whether each cell has had a peak, its last owner or 0, and whether that still has it."""
        if not len(self._cells):
            return np.zeros(len(cells), bool), np.zeros_like(cells), np.zeros(len(cells), bool)
        at = np.minimum(np.searchsorted(self._cells, cells), len(self._cells) - 1)
        known = self._cells[at] == cells
        return known, self._owners[at] * known, self._held[at] & known

    @staticmethod
    def _inherit(identities: np.ndarray, owners: np.ndarray, labels: np.ndarray) -> None:
        """Each old identity goes to the source that has most of its cells."""
        pairs = (owners * len(identities) + labels)[(owners > 0) & (labels > 0)]
        pairs, shared = np.unique(pairs, return_counts=True)
        taken = set()
        for pair in pairs[np.argsort(-shared, kind="stable")].tolist():
            identity, label = divmod(pair, len(identities))
            if identity not in taken and not identities[label]:
                identities[label] = identity
                taken.add(identity)

    def _remember(self, cells: np.ndarray, owners: np.ndarray, held: np.ndarray) -> None:
        first, last = np.searchsorted(self._cells, [cells.min(), cells.max() + 1])
        newest = np.unique(np.r_[cells, self._cells[first:last]], return_index=True)[1]
        self._cells, self._owners, self._held = (
            np.r_[old[:first], np.r_[new, old[first:last]][newest], old[last:]]
            for new, old in zip((cells, owners, held), self._columns, strict=True)
        )

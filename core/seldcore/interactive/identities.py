"""Which cluster is which from one slider value to the next, so that each keeps its colour."""

import numpy as np

from seldcore.localisation.frames import FRAME_S
from seldcore.plotting.colours import NO_COLOUR, assign_colours

_CELL_DEG = 6
_ROWS, _COLUMNS = 180 // _CELL_DEG + 1, 360 // _CELL_DEG + 1


class Identities:
    """Lasting numbers for sources, whose own numbers change with every slider move.

    It remembers which identity last had a peak in each cell of time and direction. A new cluster
    inherits the identity with which it shares most cells. Identities count from 1.
    """

    def __init__(self) -> None:
        self._cells = np.empty(0, np.int64)
        self._owners = np.empty(0, np.int64)
        self._colours = np.array([NO_COLOUR])
        """The latest colour of each identity."""

    def assign(
        self,
        time_s: np.ndarray,
        azimuth_deg: np.ndarray,
        elevation_deg: np.ndarray,
        labels: np.ndarray,
        edited: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The identity and the colour of each label, 0 included, for peaks in order of time.

        `edited` is each label's number after the user's merges and deletions, if there are any.
        """
        identities = np.zeros(labels.max(initial=0) + 1, np.int64)
        if (inside := labels > 0).any():
            row = ((elevation_deg[inside] + 90) / _CELL_DEG).astype(np.int64)
            column = ((azimuth_deg[inside] + 180) / _CELL_DEG).astype(np.int64)
            frame = (time_s[inside] / FRAME_S + 0.25).astype(np.int64)
            cells = (frame * _ROWS + row) * _COLUMNS + column
            self._inherit(identities, cells, labels[inside])
            new = np.flatnonzero(identities[1:] == 0) + 1
            identities[new] = len(self._colours) + np.arange(len(new))
            self._colours = np.r_[self._colours, np.full(len(new), NO_COLOUR)]
            self._remember(cells, identities[labels[inside]])
        numbers = np.arange(len(identities)) if edited is None else edited
        colours = assign_colours(time_s, numbers[labels], self._colours[identities])
        self._colours[identities[numbers]] = colours[numbers]
        return identities[numbers], colours[numbers]

    def forget_before(self, time_s: float) -> None:
        """Free the cells of earlier sound, as a live input must."""
        first = np.searchsorted(self._cells, int(time_s / FRAME_S) * _ROWS * _COLUMNS)
        self._cells, self._owners = self._cells[first:], self._owners[first:]

    def _inherit(self, identities: np.ndarray, cells: np.ndarray, labels: np.ndarray) -> None:
        """Each old identity goes to the cluster that has most of its cells."""
        if not len(self._cells):
            return
        at = np.minimum(np.searchsorted(self._cells, cells), len(self._cells) - 1)
        known = self._cells[at] == cells
        pairs = self._owners[at[known]] * len(identities) + labels[known]
        pairs, shared = np.unique(pairs, return_counts=True)
        taken = set()
        for pair in pairs[np.argsort(-shared, kind="stable")].tolist():
            identity, label = divmod(pair, len(identities))
            if identity not in taken and not identities[label]:
                identities[label] = identity
                taken.add(identity)

    def _remember(self, cells: np.ndarray, owners: np.ndarray) -> None:
        first, last = np.searchsorted(self._cells, [cells.min(), cells.max() + 1])
        cells, newest = np.unique(np.r_[cells, self._cells[first:last]], return_index=True)
        owners = np.r_[owners, self._owners[first:last]][newest]
        self._cells = np.r_[self._cells[:first], cells, self._cells[last:]]
        self._owners = np.r_[self._owners[:first], owners, self._owners[last:]]

"""Who sounds when: which sources get a lane of the timeline, and what lies in each lane."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seldcore.interactive.results import SourceTracks, runs_between
from seldcore.spatial.tracks import Span


@dataclass(frozen=True, eq=False)
class Lanes:
    """A lane for each of some sources, and a last one that any others share."""

    sources: SourceTracks
    span: Span
    own: np.ndarray
    """The rows in `sources` of those with a lane to themselves, from the top down."""
    sharing: int
    """How many other sources sound in the span."""

    @classmethod
    def of(
        cls, sources: SourceTracks, span: Span, most: int, selected: frozenset[int] = frozenset()
    ) -> Self:
        """At most `most` lanes for that span in seconds.

        If they all fit, each source has a lane even where it is silent, so that scrolling moves
        none. Otherwise the `selected` identities come first, then those most active in the span.
        """
        if len(sources) <= most:
            return cls(sources, span, np.arange(len(sources)), 0)
        events = sources.events_between(*span)
        lengths_s = np.diff(np.clip(sources.event_spans_s[events], *span))[:, 0]
        rows, row_of = np.unique(sources.event_rows[events], return_inverse=True)
        if len(rows) <= most:
            return cls(sources, span, rows, 0)
        unselected = ~np.isin(rows, sources.among(selected))
        own = rows[np.lexsort((-np.bincount(row_of, lengths_s), unselected))[: most - 1]]
        return cls(sources, span, np.sort(own), len(rows) - len(own))

    def __len__(self) -> int:
        return len(self.own) + (self.sharing > 0)

    def picture(self, width: int) -> np.ndarray:
        """(lanes, width): the row of the source that sounds in each column, or −1.

        The briefest event fills one column.
        """
        sources, (start_s, end_s) = self.sources, self.span
        events = sources.events_between(start_s, end_s)
        rows = sources.event_rows[events]
        lane = np.full(len(sources), len(self.own))
        lane[self.own] = np.arange(len(self.own))
        left, right = np.round(
            (sources.event_spans_s[events].T - start_s) * width / (end_s - start_s)
        ).astype(int)
        left = np.clip(left, 0, width - 1)
        right = np.clip(right, left + 1, width)
        picture = np.full((len(self), width), -1)
        columns = runs_between(lane[rows] * width + left, lane[rows] * width + right)
        picture.ravel()[columns] = np.repeat(rows, right - left)
        return picture

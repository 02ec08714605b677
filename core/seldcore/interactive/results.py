"""Results in the form that the views draw. Each is made on a worker, and not changed afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from seldcore.interactive.identities import Identities, cells_of
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.settings import LocateSettings
from seldcore.projects.edits import Edited
from seldcore.spatial.directions import to_angles
from seldcore.spatial.tracks import Span, Track

if TYPE_CHECKING:
    from seldcore.localisation.pipeline import Result

_RECENT_S = 0.5

_no_values = partial(np.empty, 0, int)


def clusters_are_sources(settings: LocateSettings) -> bool:
    """The paper's method makes a source of each cluster, with one event."""
    return settings.tracker == "dbscan"


def runs_between(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The ranges from each start to its stop, laid end to end."""
    lengths = stops - starts
    return np.arange(lengths.sum()) + np.repeat(stops - np.cumsum(lengths), lengths)


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """What lies within eps of a peak."""

    centre: np.ndarray
    outline: np.ndarray
    """(points, 3): the furthest directions at the peak's own time."""
    span: Span
    """The furthest times in the peak's own direction."""


@dataclass(frozen=True, eq=False)
class Clusters:
    """Every peak found in `span`, in order of time."""

    span: Span = (0.0, 0.0)
    time_s: np.ndarray = field(default_factory=_no_values)
    vectors: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    angles_deg: tuple[np.ndarray, np.ndarray] = (_no_values(), _no_values())
    numbers: np.ndarray = field(default_factory=_no_values)
    """Each peak's cluster, or 0 for an outlier."""
    reach: tuple[np.ndarray, float] | None = None
    """How far eps reaches along x, y and z, and in seconds."""
    identities: np.ndarray = field(default_factory=_no_values)
    """The lasting identity of each peak's source, or 0 if it is in none."""
    colours: np.ndarray = field(default_factory=_no_values)
    """Each peak's colour."""
    source_identities: np.ndarray = field(default_factory=_no_values)
    """The identity of each source number, once those are known. It is 0 for a deleted source."""
    source_colours: np.ndarray = field(default_factory=_no_values)
    """The colour of each source number, as `assign_colours` gives it."""

    @classmethod
    def before_sources(
        cls, result: "Result", identities: Identities, regrouped: bool = False
    ) -> Self:
        """A result's peaks, coloured without waiting for its sources, so that nothing flashes.

        `regrouped` says that the user has merged or deleted sources, which only tracks can tell.
        """
        peaks, numbers = result.peaks, result.clusters
        reach = result.reach if len(numbers) else None
        own = cls(
            result.span, peaks.time_s, peaks.vectors, to_angles(peaks.vectors), numbers, reach
        )
        cells = cells_of(own.time_s, *own.angles_deg)
        if clusters_are_sources(result.settings) and not regrouped:
            return own._labelled(numbers, *identities.assign(cells, numbers))
        recalled, colours = identities.recall(cells, numbers)
        return replace(own, identities=recalled, colours=colours)

    def with_sources(
        self, result: "Result", identities: Identities, edited: np.ndarray | None = None
    ) -> Self:
        """The same peaks, with identities and colours that follow on from earlier results.

        `edited` is each source's number after the user's merges and deletions, if there are any.
        """
        if len(self.source_identities):
            return self
        tracks, labels = result.find_sources()
        cells, owners = [cells_of(self.time_s, *self.angles_deg)], [labels]
        # The detector can hear a source in frames in which it has no peak.
        for row in np.flatnonzero(np.bincount(labels, minlength=len(tracks) + 1)[1:] == 0):
            cells.append(cells_of(tracks[row].time_s, *to_angles(tracks[row].vectors)))
            owners.append(np.full(len(cells[-1]), tracks[row].source))
        assigned = identities.assign(np.concatenate(cells), np.concatenate(owners), edited)
        return self._labelled(labels, *assigned)

    def _labelled(self, labels: np.ndarray, identities: np.ndarray, colours: np.ndarray) -> Self:
        return replace(
            self,
            identities=identities[labels],
            colours=colours[labels],
            source_identities=identities,
            source_colours=colours,
        )

    def between(self, start_s: float, end_s: float) -> slice:
        """The peaks in that span."""
        return slice(*np.searchsorted(self.time_s, [start_s, end_s]))

    def neighbourhoods(self, time_s: float, most: int = 4) -> list[Neighbourhood]:
        """The neighbourhoods of the highest peaks in the latest recent frame that has any."""
        recent_s = self.time_s[self.between(time_s - _RECENT_S, time_s + FRAME_S / 2)]
        if self.reach is None or not len(recent_s):
            return []
        at_s, (reach, reach_s) = float(recent_s[-1]), self.reach
        return [
            Neighbourhood(centre, _outline(centre, reach), (at_s - reach_s, at_s + reach_s))
            for centre in self.vectors[self.between(at_s, at_s + FRAME_S / 2)][:most]
        ]


def _outline(centre: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Where an ellipsoid round `centre` cuts the sphere, found by walking out along 48 bearings."""
    bearing = np.linspace(0, 2 * np.pi, 49)
    across = np.column_stack([np.cos(bearing), np.sin(bearing)]) @ np.linalg.svd([centre])[2][1:]
    angle = np.geomspace(1e-3, np.pi, 300)[:, None]
    drop, spread, down, out = np.cos(angle) - 1, np.sin(angle), centre / reach, across / reach
    # The squared length of drop * down + spread * out, without making each of those vectors.
    squared = drop**2 * (down @ down) + 2 * drop * spread * (out @ down)
    outside = squared + spread**2 * np.sum(out**2, axis=1) > 1
    outside[-1] = True
    edge = angle[outside.argmax(axis=0)]
    return np.cos(edge) * centre + np.sin(edge) * across


class SourceTracks:
    """Tracks, each with a lasting identity and a colour, and their events and frames in a row."""

    def __init__(
        self,
        tracks: Sequence[Track] = (),
        clusters: Clusters | None = None,
        edited: Edited | None = None,
    ) -> None:
        """`clusters` gives the identities and colours. For a reference, they are all 0."""
        self.tracks = list(tracks)
        self.span = clusters.span if clusters else (0.0, 0.0)
        """The stretch in which they were found."""
        self.unapplied_edits = edited.unmatched if edited else 0
        """How many of the user's edits found no source among these, or were refused."""
        self.refusals = edited.refusals if edited else ()
        """A sentence on each merge that these tracks do not allow."""
        numbers = np.array([track.source for track in tracks], int)
        self.identities = clusters.source_identities[numbers] if clusters else 0 * numbers
        self.colours = clusters.source_colours[numbers] if clusters else 0 * numbers
        self.onset_s = np.array([track.onset_s for track in tracks])
        self.offset_s = np.array([track.offset_s for track in tracks])
        self.time_s = np.concatenate([np.empty(0), *(track.time_s for track in tracks)])
        self.angles_deg = to_angles(
            np.concatenate([np.empty((0, 3)), *(track.vectors for track in tracks)])
        )
        events = [(row, event) for row, track in enumerate(tracks) for event in track.events()]
        self.events = [event for _, event in events]
        """Every event, track after track."""
        self.event_rows = np.array([row for row, _ in events], int)
        """The place in `tracks` of each event's track."""
        self.event_spans_s = np.reshape([(e.onset_s, e.offset_s) for e in self.events], (-1, 2))
        lengths = [len(event.time_s) for event in self.events]
        self._firsts = np.cumsum([0, *lengths])
        self.pieces = np.repeat(np.arange(len(lengths)), lengths)
        """The place in `events` of each frame's event."""
        self.rows = self.event_rows[self.pieces]
        """The place in `tracks` of each frame's track."""
        # Each event's times are set apart from the others', so that one search serves them all.
        self._stride_s = 2 * np.abs(self.time_s).max(initial=0) + 1
        self._keys = self.pieces * self._stride_s + self.time_s

    def __len__(self) -> int:
        return len(self.tracks)

    def name(self, row: int) -> str:
        return self.tracks[row].name or str(self.tracks[row].source)

    def events_of(self, row: int) -> range:
        """The places in `events` of one track's events."""
        return range(*np.searchsorted(self.event_rows, [row, row + 1]))

    def events_between(self, start_s: float, end_s: float) -> np.ndarray:
        """The places in `events` of those that sound at some time in that span."""
        onset_s, offset_s = self.event_spans_s.T
        return np.flatnonzero((onset_s <= end_s) & (offset_s >= start_s))

    def frames_between(self, start_s: float, end_s: float) -> np.ndarray:
        """The frames in that span, and one more at each end, so that lines reach its edges."""
        events = self.events_between(start_s, end_s)
        ends = np.searchsorted(self._keys, events * self._stride_s + [[start_s], [end_s]])
        ends = np.clip(ends + np.array([[-1], [1]]), self._firsts[events], self._firsts[events + 1])
        return runs_between(*ends)

    def among(self, identities: frozenset[int]) -> np.ndarray:
        """The rows of the tracks with these identities."""
        return np.flatnonzero(np.isin(self.identities, list(identities)))

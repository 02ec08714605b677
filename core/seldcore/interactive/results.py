"""Results in the form that the views draw. Each is made on a worker, and not changed afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from seldcore.interactive.identities import Identities
from seldcore.localisation.frames import FRAME_S
from seldcore.projects.edits import Edited
from seldcore.spatial.directions import to_angles
from seldcore.spatial.tracks import Span, Track

if TYPE_CHECKING:
    from seldcore.localisation.pipeline import Result

_RECENT_S = 0.5

_no_values = partial(np.empty, 0, int)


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
    labels: np.ndarray = field(default_factory=_no_values)
    """Each peak's source number before any edits, or 0 for an outlier."""
    source_identities: np.ndarray = field(default_factory=_no_values)
    """The lasting identity of each source number. It is 0 for 0 and for a deleted source."""
    source_colours: np.ndarray = field(default_factory=_no_values)
    """The colour of each source number, as `assign_colours` gives it."""
    reach: tuple[np.ndarray, float] | None = None
    """How far eps reaches along x, y and z, and in seconds."""

    @classmethod
    def of(cls, result: "Result", identities: Identities, edited: np.ndarray | None = None) -> Self:
        """A result's peaks, with identities and colours that follow on from earlier results.

        `edited` is each source's number after the user's merges and deletions, if there are any.
        """
        time_s, vectors, labels = result.peaks.time_s, result.peaks.vectors, result.labels
        angles_deg, reach = to_angles(vectors), result.reach if len(labels) else None
        assigned = identities.assign(time_s, *angles_deg, labels, edited)
        return cls(result.span, time_s, vectors, angles_deg, labels, *assigned, reach)

    @cached_property
    def identities(self) -> np.ndarray:
        """The identity of each peak's source."""
        return self.source_identities[self.labels]

    @cached_property
    def colours(self) -> np.ndarray:
        """Each peak's colour."""
        return self.source_colours[self.labels]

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
    """Tracks, each with a lasting identity and a colour, and all their frames in a row."""

    def __init__(
        self,
        tracks: Sequence[Track] = (),
        clusters: Clusters | None = None,
        edited: Edited | None = None,
    ) -> None:
        """`clusters` gives the identities and colours. For a reference, they are all 0."""
        self.tracks = list(tracks)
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
        lengths = [len(track.time_s) for track in tracks]
        self._firsts = np.cumsum([0, *lengths])
        self.rows = np.repeat(np.arange(len(tracks)), lengths)
        """The place in `tracks` of each frame's track."""
        lengths = [len(piece.time_s) for track in tracks for piece in track.events()]
        self.pieces = np.repeat(np.arange(len(lengths)), lengths)
        """A number for each frame, which changes after a track's end and at each of its pauses."""

    def __len__(self) -> int:
        return len(self.tracks)

    def name(self, row: int) -> str:
        return self.tracks[row].name or str(self.tracks[row].source)

    def between(self, start_s: float, end_s: float) -> np.ndarray:
        """The rows of the tracks that sound at some time in that span."""
        return np.flatnonzero((self.onset_s <= end_s) & (self.offset_s >= start_s))

    def frames_between(self, start_s: float, end_s: float) -> np.ndarray:
        """The frames in that span, and one more at each end, so that lines reach its edges."""
        rows = self.between(start_s, end_s)
        first, last = self._firsts[[rows[0], rows[-1] + 1]] if len(rows) else (0, 0)
        time_s = self.time_s[first:last]
        starts = np.fmin(time_s, np.roll(time_s, 1)) <= end_s
        return first + np.flatnonzero(starts & (np.fmax(time_s, np.roll(time_s, -1)) >= start_s))

    def among(self, identities: frozenset[int]) -> np.ndarray:
        """The rows of the tracks with these identities."""
        return np.flatnonzero(np.isin(self.identities, list(identities)))

"""Naming, merging and deleting sources, in a form that outlasts the analysis it was made on.

A source's number changes whenever a slider moves, so an edit points at when and where it sounded.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from seldcore.errors import InputError
from seldcore.spatial.directions import angle_between_deg, normalised, to_angles, to_vectors
from seldcore.spatial.tracks import Track
from seldcore.wording import clock

MAX_NAME_LENGTH = 200
ACTIONS = ("name", "merge", "delete")
_ANCHOR_POINTS = 24
_SAME_DEG = 10.0
MAX_MERGE_DEG = 30.0
"""Sources that sound at once and lie farther apart than this cannot be one source."""
_MAX_CLASH_FRAMES = 6
"""About 0.1 s. The tail of one turn may overlap the start of the next by this much."""


@dataclass(frozen=True)
class Anchor:
    """Where and when a source sounded."""

    onset_s: float
    offset_s: float
    points: tuple[tuple[float, ...], ...]
    """Some of its frames: time in seconds, azimuth and elevation in degrees."""

    @classmethod
    def of(cls, track: Track) -> Self:
        rows = np.unique(np.linspace(0, len(track.time_s) - 1, _ANCHOR_POINTS).astype(int))
        points = np.column_stack([track.time_s[rows], *to_angles(track.vectors[rows])]).round(4)
        return cls(track.onset_s, track.offset_s, tuple(map(tuple, points.tolist())))

    def distance_deg(self, track: Track) -> float:
        """How far a track that overlaps it in time lies from it."""
        time_s, *angles_deg = np.transpose(self.points)
        path = Track(0, self.onset_s, self.offset_s, time_s, to_vectors(*angles_deg))
        shared_s = time_s[(time_s >= track.onset_s) & (time_s <= track.offset_s)]
        if not len(shared_s):
            shared_s = np.array([max(self.onset_s, track.onset_s)])
        return float(angle_between_deg(path.at(shared_s), track.at(shared_s)).mean())


@dataclass(frozen=True)
class Edit:
    action: str
    """One of `ACTIONS`."""
    anchors: tuple[Anchor, ...]
    name: str = ""


class Edited(NamedTuple):
    tracks: list[Track]
    sources: np.ndarray
    """Indexed by a source's number before the edits: its number now, or 0 if it is deleted."""
    unmatched: int
    """How many edits were not applied, because they found no source or were refused."""
    refusals: tuple[str, ...] = ()
    """A sentence for each merge that was not applied because its sources cannot be one."""


@dataclass(frozen=True)
class Edits:
    """Names, merges and deletions, in the order they were made.

    Each method gives a new value and leaves this one as it is. The tracks that a method takes must
    be ones that `apply` gives, so that they reflect the earlier edits.

    Examples
    --------
    >>> import seldcore
    >>> from seldcore.simulation.demo import demo_scene
    >>> tracks = seldcore.locate(demo_scene()[0], end=3).tracks
    >>> edits = Edits().named(tracks[0], "bird").deleted(tracks[1:])
    >>> [track.name for track in edits.apply(tracks).tracks]
    ['bird']
    """

    steps: tuple[Edit, ...] = ()

    def __len__(self) -> int:
        return len(self.steps)

    def named(self, track: Track, name: str) -> "Edits":
        """These edits, and then a name for a source.

        Parameters
        ----------
        track : Track
        name : str
            Up to 200 characters. Tabs and line breaks become spaces.
        """
        return self._with(Edit("name", (Anchor.of(track),), checked_name(name)))

    def merged(self, tracks: Iterable[Track]) -> "Edits":
        """These edits, and then a merge of sources into one that is silent between their turns.

        Parameters
        ----------
        tracks : iterable of Track
            The merged source has the lowest number among them, and the first name.

        Raises
        ------
        InputError
            If two of them sound at once more than 30° apart.
        """
        tracks = list(tracks)
        require_mergeable(tracks)
        return self._with(Edit("merge", tuple(map(Anchor.of, tracks))))

    def deleted(self, tracks: Iterable[Track]) -> "Edits":
        """These edits, and then the deletion of sources.

        Parameters
        ----------
        tracks : iterable of Track
        """
        return self._with(Edit("delete", tuple(map(Anchor.of, tracks))))

    def _with(self, edit: Edit) -> "Edits":
        return Edits((*self.steps, edit))

    def apply(self, tracks: Sequence[Track]) -> Edited:
        """Apply the edits to the sources that lie within 10° of the ones they were made on.

        Parameters
        ----------
        tracks : sequence of Track
            Of the same recording, from any settings.

        Returns
        -------
        Edited
            Its `tracks` keep their numbers, but for those merged into another.
        """
        tracks = sorted(tracks, key=lambda track: track.source)
        sources = np.arange(tracks[-1].source + 1 if tracks else 1)
        spans_s = np.array([(track.onset_s, track.offset_s) for track in tracks]).reshape(-1, 2)
        unmatched, refusals = 0, []
        for edit in self.steps:
            found = (_matches(anchor, edit.action, tracks, spans_s) for anchor in edit.anchors)
            rows = sorted({row for rows in found for row in rows})
            if edit.action == "merge" and (clash := _clash([tracks[row] for row in rows])):
                refusals.append(f"A merge was not applied, as {clash}.")
                rows = []
            unmatched += not rows
            if edit.action == "name":
                for row in rows:
                    tracks[row] = replace(tracks[row], name=edit.name)
            elif rows:
                gone = np.isin(sources, [tracks[row].source for row in rows])
                sources[gone], spans_s[rows] = 0, np.nan
                if edit.action == "merge":
                    kept = tracks[rows[0]] = _merged([tracks[row] for row in rows])
                    sources[gone], spans_s[rows[0]] = kept.source, (kept.onset_s, kept.offset_s)
        left = np.flatnonzero(~np.isnan(spans_s[:, 0]))
        return Edited([tracks[row] for row in left], sources, unmatched, tuple(refusals))


def checked_name(name: str) -> str:
    """The name on one line, since labels and cells cannot hold tabs or line breaks."""
    name = " ".join("".join(c if c.isprintable() or c == "\u200d" else " " for c in name).split())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A name of {len(name)} characters is too long; use {MAX_NAME_LENGTH}.")
    return name


def require_mergeable(tracks: Sequence[Track]) -> None:
    """Refuse sources that sound at once far apart, whose mean direction is where nothing is."""
    if clash := _clash(tracks):
        raise InputError(f"These cannot be merged, as {clash}; give them one name instead.")


def _clash(tracks: Sequence[Track]) -> str:
    """A clause on two of the tracks that cannot be one source, or "" if there are none."""
    if len(tracks) < 2:
        return ""
    time_s, vectors, first, frame = _joined_frames(tracks)
    owner = np.repeat(np.arange(len(tracks)), [len(track.time_s) for track in tracks])
    apart_deg = angle_between_deg(vectors, vectors[first[frame]])
    far = np.flatnonzero(apart_deg > MAX_MERGE_DEG)
    pairs = np.column_stack([owner[first[frame[far]]], owner[far]])
    for pair, index, count in zip(*np.unique(pairs, True, False, True, axis=0), strict=True):
        one, other = (tracks[row] for row in pair)
        if count > min(_MAX_CLASH_FRAMES, len(one.time_s) / 2, len(other.time_s) / 2):
            return (
                f"sources {one.source} and {other.source} sound at the same time "
                f"{apart_deg[far[index]]:.0f}° apart, at {clock(time_s[far[index]])}"
            )
    return ""


def _joined_frames(tracks: Sequence[Track]) -> tuple[np.ndarray, ...]:
    """Every row's time and direction, each distinct frame's first row, and each row's frame."""
    time_s = np.concatenate([track.time_s for track in tracks])
    _, first, frame = np.unique(time_s.round(6), return_index=True, return_inverse=True)
    return time_s, np.concatenate([track.vectors for track in tracks]), first, frame


def _matches(anchor: Anchor, action: str, tracks: list[Track], spans_s: np.ndarray) -> list[int]:
    """The rows of the anchor's source, or of the pieces into which a new analysis splits it."""
    onset_s, offset_s = spans_s.T
    shared_s = np.minimum(offset_s, anchor.offset_s) - np.maximum(onset_s, anchor.onset_s)
    own_s, anchor_s = offset_s - onset_s, anchor.offset_s - anchor.onset_s
    # A longer source that now contains the anchor's takes its name, but is not deleted with it.
    needed_s = (own_s if action == "delete" else np.minimum(own_s, anchor_s)) / 2
    costs = {}
    for row in np.flatnonzero(shared_s >= needed_s).tolist():
        if (distance_deg := anchor.distance_deg(tracks[row])) < _SAME_DEG:
            unshared = 1 - shared_s[row] / max(own_s[row], anchor_s, 1e-9)
            costs[row] = distance_deg + _SAME_DEG * unshared
    rows: list[int] = []
    for row in sorted(costs, key=costs.__getitem__):
        # A track that sounds together with a better match is another source, and not a piece.
        overlaps_s = np.minimum(offset_s[rows], offset_s[row]) - np.maximum(
            onset_s[rows], onset_s[row]
        )
        if not (overlaps_s > np.minimum(own_s[rows], own_s[row]) / 4).any():
            rows.append(row)
    return rows


def _merged(tracks: list[Track]) -> Track:
    """One track, with no frames in the pauses between them.

    A frame that they share gets their mean direction, or the first one's if they lie far apart.
    """
    every_s, vectors, first, frame = _joined_frames(tracks)
    near = angle_between_deg(vectors, vectors[first[frame]]) <= MAX_MERGE_DEG
    sums = np.zeros((len(first), 3))
    np.add.at(sums, frame[near], vectors[near])
    energy = sum(len(track.time_s) * 10 ** (track.level_db / 10) for track in tracks)
    return Track(
        tracks[0].source,
        min(track.onset_s for track in tracks),
        max(track.offset_s for track in tracks),
        every_s[first],
        normalised(sums),
        float(10 * np.log10(energy / len(first))),
        next((track.name for track in tracks if track.name), ""),
        _pauses_s(tracks),
    )


def _pauses_s(tracks: list[Track]) -> tuple[tuple[float, float], ...]:
    """The times between them in which none sounds."""
    spans_s = sorted((piece.onset_s, piece.offset_s) for each in tracks for piece in each.events())
    ends_s = accumulate((offset_s for _, offset_s in spans_s), max)
    gaps_s = zip(ends_s, (onset_s for onset_s, _ in spans_s[1:]), strict=False)
    return tuple((start_s, end_s) for start_s, end_s in gaps_s if end_s - start_s > 1e-6)

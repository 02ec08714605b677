"""Naming, merging and deleting sources, in a form that outlasts the analysis it was made on.

A source's number changes whenever a slider moves, so an edit points at when and where it sounded.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seldcore.errors import InputError
from seldcore.projects.anchors import Anchor, EventIndex, Match
from seldcore.spatial.directions import angle_between_deg
from seldcore.spatial.tracks import MAX_MERGE_DEG, Track, joined, pooled_frames
from seldcore.wording import clock

if TYPE_CHECKING:
    from seldcore.localisation.pipeline import Result

MAX_NAME_LENGTH = 200
ACTIONS = ("name", "merge", "delete")
_MAX_CLASH_FRAMES = 6
"""About 0.1 s. The tail of one turn may overlap the start of the next by this much."""
_WHOLE_SHARE = 2 / 3
"""A source that is this much a deleted one goes whole, with any events that it has gained."""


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
    deleted_events: tuple[Track, ...] = ()
    """The events that are gone from sources that remain."""

    def labels(self, labels: np.ndarray, time_s: np.ndarray) -> np.ndarray:
        """Each peak's source after the edits, from its label before them and its time."""
        labels = self.sources[labels]
        for event in self.deleted_events:
            first, stop = np.searchsorted(time_s, [event.onset_s, event.offset_s])
            labels[first:stop][labels[first:stop] == event.source] = 0
        return labels

    def in_result(self, result: "Result") -> "Result":
        """A copy of the result that they were applied to, with its tracks and labels edited."""
        labels = self.labels(result.labels, result.peaks.time_s)
        return replace(result, _sources=(self.tracks, labels))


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
            Sources, or single events of theirs.
        """
        return self._with(Edit("delete", tuple(map(Anchor.of, tracks))))

    def _with(self, edit: Edit) -> "Edits":
        return Edits((*self.steps, edit))

    def apply(self, tracks: Sequence[Track]) -> Edited:
        """Apply the edits to the sources that lie within 10° of the ones they were made on.

        A name or a merge acts on the whole source that now holds those events, and a source that
        gets two names in this way has both. A deletion takes only those events, unless they are
        most of a source and were one source when it was made.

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
        if not (tracks and self.steps):
            return Edited(tracks, np.arange(tracks[-1].source + 1 if tracks else 1), len(self))
        editing, unmatched = _Editing(tracks), 0
        for edit in self.steps:
            unmatched += not getattr(editing, edit.action)(edit)
        return editing.edited(unmatched)


class _Naming(NamedTuple):
    name: str
    anchor: Anchor
    events: np.ndarray
    """The rows of the events by which it found its source."""


class _Editing:
    """Some tracks as the edits so far leave them. Each action returns whether it was applied."""

    def __init__(self, tracks: list[Track]) -> None:
        self._index = EventIndex(tracks)
        self._found_in = np.array([event.source for event in self._index.events])
        self._numbers = np.arange(tracks[-1].source + 1)
        self._kept = np.ones(len(self._found_in), bool)
        self._tracks = {track.source: track for track in tracks}
        self._namings: dict[int, list[_Naming]] = {}
        self._refusals: list[str] = []

    def name(self, edit: Edit) -> bool:
        applied = False
        for anchor in edit.anchors:
            match = self._index.match(anchor, self._kept)
            owners = self._owners[match.events]
            for source in self._sources_of(anchor, match):
                naming = _Naming(edit.name, anchor, match.events[owners == source])
                others = [n for n in self._namings.get(source, []) if not self._replaces(naming, n)]
                self._namings[source], applied = [*others, naming], True
        return applied

    def merge(self, edit: Edit) -> bool:
        found = (self._sources_of(a, self._index.match(a, self._kept)) for a in edit.anchors)
        sources = sorted({source for sources in found for source in sources})
        if clash := _clash([self._tracks[source] for source in sources]):
            self._refusals.append(f"A merge was not applied, as {clash}.")
        if clash or not sources:
            return False
        self._tracks[sources[0]] = joined([self._tracks.pop(source) for source in sources])
        self._numbers[np.isin(self._numbers, sources)] = sources[0]
        named = (self._namings.pop(source, []) for source in sources)
        first, *later = [each for each in named if any(n.name for n in each)] or [[]]
        # The first name replaces those of the merged events, but none that came with other events.
        unseen = [
            n for each in later for n in each if not any(map(n.anchor.coincides, edit.anchors))
        ]
        self._namings[sources[0]] = first + unseen
        return True

    def delete(self, edit: Edit) -> bool:
        lengths_s, owners = self._index.lengths_s, self._owners
        covered_s = np.zeros(len(owners))
        for anchor in edit.anchors:
            match = self._index.match(anchor, self._kept)
            covered_s[match.events] += match.covered_s
            if anchor.pauses_s:
                going = match.events[match.covered_s >= lengths_s[match.events] / 2]
                going_s = self._by_source(going, lengths_s[going])
                covered_s[(going_s >= _WHOLE_SHARE * self._active_s())[owners]] = np.inf
        # An event that has grown to over twice what was deleted is spared.
        gone = self._kept & (covered_s > 0) & (covered_s >= lengths_s / 2)
        self._kept &= ~gone
        for source in np.unique(owners[gone]).tolist():
            left = [
                self._index.events[row] for row in np.flatnonzero(self._kept & (owners == source))
            ]
            if left:
                self._tracks[source] = replace(joined(left), source=source)
            else:
                del self._tracks[source]
                self._numbers[self._numbers == source] = 0
        return bool(gone.any())

    def edited(self, unmatched: int) -> Edited:
        tracks = []
        for source, track in sorted(self._tracks.items()):
            if namings := self._namings.get(source):
                names = [n.name for n in namings if n.name and self._kept[n.events].any()]
                track = replace(track, name=" / ".join(dict.fromkeys(names))[:MAX_NAME_LENGTH])
            tracks.append(track)
        owners = self._owners
        deleted = tuple(
            replace(self._index.events[row], source=int(owners[row]))
            for row in np.flatnonzero(~self._kept & (owners > 0))
        )
        return Edited(tracks, self._numbers, unmatched, tuple(self._refusals), deleted)

    @property
    def _owners(self) -> np.ndarray:
        """Each event's source now."""
        return self._numbers[self._found_in]

    def _replaces(self, new: _Naming, old: _Naming) -> bool:
        """Whether the new name is for most of the events that the old one is for."""
        lengths_s = (self._index.lengths_s * self._kept)[old.events]
        renamed_s = lengths_s[np.isin(old.events, new.events)].sum()
        return renamed_s > lengths_s.sum() / 2 and new.anchor.coincides(old.anchor)

    def _by_source(self, events: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return np.bincount(self._owners[events], seconds, len(self._numbers))

    def _active_s(self) -> np.ndarray:
        return self._by_source(self._kept, self._index.lengths_s[self._kept])

    def _sources_of(self, anchor: Anchor, match: Match) -> list[int]:
        """The sources that are pieces of the anchor's, and the one that has taken it in.

        A source that has gained only a stray event of it is neither.
        """
        shared_s = self._by_source(match.events, match.shared_s)
        is_piece = self._by_source(match.events, match.covered_s) >= self._active_s() / 2
        holds_it = shared_s >= max(shared_s.sum() / 2, anchor.active_s / 4)
        return np.flatnonzero((shared_s > 0) & (is_piece | holds_it)).tolist()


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
    time_s, vectors, first, frame = pooled_frames(tracks)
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

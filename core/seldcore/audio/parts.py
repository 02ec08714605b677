"""Recordings that come split by channel: into mono files, or parts of up to eight channels."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seldcore.audio.reading import AudioFile, audio_files
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.spatial.arrays import MAX_CAPSULES
from seldcore.spatial.conventions import FUMA_LAYOUTS, FUMA_LETTERS

CAPSULE_LABELS = ("FLU", "FRD", "BLD", "BRU")
_WORD = r"(?:ch(?:an(?:nel)?)?|tr(?:ac)?k?|acn|part|mic)?[ _]?"
_PATTERNS = {
    "range": rf"{_WORD}(?P<mark>\d+)[-_]{_WORD}(?P<last>\d+)(?:ch)?",
    "number": rf"{_WORD}(?P<mark>\d+)(?:ch)?",
    "capsule": rf"(?<![a-z])(?P<mark>{'|'.join(CAPSULE_LABELS)})",
    "letter": rf"(?<![a-z])(?P<mark>[{FUMA_LETTERS}])",
}


class _Mark(NamedTuple):
    """The suffix that numbers a part, such as the 01-08ch of take_01-08ch.wav."""

    stem: str
    place: int
    width: int
    """The channels that a range such as 01-08ch promises, or else 0."""


@lru_cache(maxsize=2**14)
def _mark(stem: str, kind: str) -> _Mark | None:
    found = re.fullmatch(rf"(.*?)[-_. (\[]*{_PATTERNS[kind]}[)\]]?", stem, re.IGNORECASE)
    if not found:
        return None
    labels = {"capsule": CAPSULE_LABELS, "letter": tuple(FUMA_LETTERS)}.get(kind)
    place = labels.index(found["mark"].upper()) if labels else int(found["mark"])
    return _Mark(found[1], place, int(found["last"]) - place + 1 if kind == "range" else 0)


def _marks(paths: Sequence[Path]) -> tuple[str, list[_Mark]]:
    """The kind of mark that numbers these files as parts of one recording, and their marks."""
    for kind in _PATTERNS:
        marks = [mark for path in paths if (mark := _mark(path.stem, kind))]
        alike = len({mark.stem for mark in marks}) == 1
        alike &= kind != "range" or all(1 <= mark.width <= 8 for mark in marks)
        if alike and len({mark.place for mark in marks}) == len(paths) > 1:
            return kind, marks
    return "", []


def _stem(parts: Sequence[Path]) -> str:
    """The name that the parts share. Parts named only W, X, Y and Z take their folder's."""
    marks = _marks(parts)[1]
    return (marks[0].stem or parts[0].absolute().parent.name) if marks else parts[0].stem


class SplitFile:
    """One or more files of equal length, which slice like one (frames, channels) array."""

    def __init__(self, paths: Sequence[Path]) -> None:
        kind, marks = _marks(paths)
        self.paths = [path for _, path in sorted(zip(marks, paths, strict=False))] or list(paths)
        self.files = [AudioFile(path) for path in self.paths]
        first = self.files[0]
        self.stem = _stem(self.paths)
        self.sample_rate = first.sample_rate
        self.shape = (first.shape[0], sum(file.shape[1] for file in self.files))
        self.marked_by = kind
        """What orders the parts: a key of `_PATTERNS`, or nothing."""
        for file in self.files:
            if (file.sample_rate, file.shape[0]) != (first.sample_rate, first.shape[0]):
                raise InputError(
                    f"{file.path} differs from {first.path.name} in length or sample rate, "
                    "so they are not parts of one recording; export the parts again together."
                )
        self._require_all(kind, sorted(marks))

    def __getitem__(self, frames: slice) -> np.ndarray:
        blocks = [file[frames] for file in self.files]
        return np.hstack(blocks) if len(blocks) > 1 else blocks[0]

    def _require_all(self, kind: str, marks: list[_Mark]) -> None:
        places = [mark.place for mark in marks]
        if kind == "letter":
            letters = "".join(FUMA_LETTERS[place] for place in places)
            whole = letters == FUMA_LAYOUTS.get(len(letters))
        else:
            steps = [mark.width or 1 for mark in marks[:-1]]
            whole = np.diff(places).tolist() == steps and not (kind == "range" and places[0] > 1)
        if not whole:
            raise InputError(
                f"{self.paths[0]} is one of {len(places)} parts of a recording that lacks another; "
                "put all of its parts in one folder."
            )


def _family(path: Path, kind: str, stem: str) -> Iterator[tuple[_Mark, Path]]:
    """The files beside `path` whose names differ from its own only in a mark of that kind."""
    with suppress(OSError), os.scandir(path.parent) as entries:
        for other in (path.with_name(each.name) for each in entries if each.name.startswith(stem)):
            mark = _mark(other.stem, kind)
            if mark and (mark.stem, other.suffix.lower()) == (stem, path.suffix.lower()):
                yield mark, other


def parts_of(path: Path) -> list[Path]:
    """`path` with the files beside it that are other parts of its recording, in order."""
    marks = {kind: mark for kind in _PATTERNS if (mark := _mark(path.stem, kind))}
    # A .amb file is whole with any count of channels.
    if not marks or path.suffix.lower() == ".amb" or not (shape := _shape(path)) or shape[2] > 8:
        return [path]
    for kind, own in marks.items():
        marked = sorted(islice(_family(path, kind, own.stem), MAX_CAPSULES + 1))
        if not 1 < len(marked) <= MAX_CAPSULES:
            continue
        # Only the last part can have an odd count, so most numbered takes end here.
        if shape[2] not in (1, 2, 8) and marked[-1][1] != path:
            continue
        shapes = {other: _shape(other) for _, other in marked}
        if kind == "number":  # these may be separate takes, but those differ in length
            shapes = {other: its for other, its in shapes.items() if its and its[:2] == shape[:2]}
        # A part that cannot be read stays in, to be named when the recording is opened.
        widths = [(mark.width, found[2]) for mark, other in marked if (found := shapes.get(other))]
        if path in shapes and len(shapes) > 1 and _split_by(kind, widths):
            return list(shapes)
    return [path]


def _split_by(kind: str, widths: list[tuple[int, int]]) -> bool:
    """Whether recorders split files in this way.

    `widths` has each part's channel count as its name gives it, and as it really is.
    """
    counts = [count for _, count in widths]
    if kind == "range":
        return counts[0] in (2, 8) and all(named == count for named, count in widths)
    return set(counts) == {1} or (kind == "number" and set(counts[:-1]) == {8} and counts[-1] <= 8)


def _shape(path: Path) -> tuple[int, int, int] | None:
    try:
        file = AudioFile(path)
    except InputError:
        return None
    return (file.sample_rate, *file.shape)


def recordings_in(paths: Iterable[PathLike], recursive: bool = False) -> dict[Path, str]:
    """One file for each recording among these files and folders, with the recording's stem."""
    stems: dict[Path, str] = {}
    seen: set[Path] = set()
    for path in audio_files(paths, recursive):
        if path.absolute() not in seen:
            parts = parts_of(path)
            stems[parts[0]] = _stem(parts)
            seen.update(part.absolute() for part in parts)
    return stems

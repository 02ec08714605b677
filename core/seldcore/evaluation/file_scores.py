"""Scoring files of estimates against files of references."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from seldcore.audio.reading import AudioFile
from seldcore.errors import InputError
from seldcore.evaluation.annotations import MAX_TIME_S, Annotation, read_annotation
from seldcore.evaluation.metrics import Scores, last_offset_s, score
from seldcore.evaluation.references import audio_beside
from seldcore.files import PathLike

DURATION_SOURCES = {
    "audio": "the length of the audio beside the reference",
    "given": "the duration given",
    "events": "the time up to the last event in either file",
}
_LONG_FRAME_S = 0.1
"""The frame of every DCASE challenge since 2020, whose files also circulate with four columns."""


@dataclass(frozen=True)
class FileScores:
    scores: Scores
    duration_s: float
    duration_from: str
    """A key of `DURATION_SOURCES`."""
    estimates_dialect: str | None
    reference_dialect: str
    estimates_frame_s: float | None = None
    reference_frame_s: float | None = None
    """How long each file's numbered frames were taken to be. None if it gives seconds."""
    estimates_names_sources: bool = False
    reference_names_sources: bool = False
    """Whether each file says which source made each event. If not, IDF1 takes each for its own."""


def score_files(
    estimates: PathLike | None,
    reference: PathLike,
    duration_s: float | None = None,
    four_column_frame_s: float | None = None,
) -> FileScores:
    """Score one file of estimates against one reference, on 20 ms frames and blind to class.

    Parameters
    ----------
    estimates : path or None
        With None, all of the reference counts as missed.
    reference : path
    duration_s : float, optional
        The seconds to score if no audio lies beside the reference. Default: up to the last event.
    four_column_frame_s : float, optional
        The frame length in seconds of a file of frame, class, azimuth and elevation. Left out, it
        is 0.02, and the file is refused if 0.1 would fit the other file better.

    Returns
    -------
    FileScores
        The `scores`, with the duration, dialects and frame lengths that they assume.

    Examples
    --------
    >>> _ = Path("true.csv").write_text("start,end,azimuth,elevation\\n0,1,30,0\\n")
    >>> _ = Path("found.csv").write_text("start,end,azimuth,elevation\\n0,0.5,35,0\\n")
    >>> score_files("found.csv", "true.csv").scores.localisation_recall
    0.5
    """
    if duration_s is not None and not 0 < duration_s <= MAX_TIME_S:
        raise InputError(f"The duration cannot be {duration_s:g}; give up to {MAX_TIME_S} seconds.")
    found = read_annotation(estimates, four_column_frame_s) if estimates else None
    tracks = found.tracks if found else []
    true = read_annotation(reference, four_column_frame_s)
    numbered = [each for each in (found, true) if each and each.frame_s]
    if numbered and four_column_frame_s not in (None, *(each.frame_s for each in numbered)):
        raise InputError(
            f"A frame length can be given only for four columns, and these {numbered[0].dialect} "
            "files have frames of 100 ms; leave it out, or give times in a time_s column."
        )
    source = "given"
    if audio := audio_beside(reference):
        file = AudioFile(audio)
        duration_s, source = file.shape[0] / file.sample_rate, "audio"
    elif duration_s is None:
        duration_s, source = last_offset_s(tracks, true.tracks), "events"
    if estimates and found and four_column_frame_s is None:
        limit_s = MAX_TIME_S if source == "events" else duration_s
        _require_short_frames(estimates, found, true, limit_s)
        _require_short_frames(reference, true, found, limit_s)
    return FileScores(
        score(tracks, true.tracks, duration_s),
        duration_s,
        source,
        found.dialect if found else None,
        true.dialect,
        found.frame_s if found else None,
        true.frame_s,
        found.names_sources if found else False,
        true.names_sources,
    )


def _require_short_frames(
    path: PathLike, read: Annotation, other: Annotation, limit_s: float
) -> None:
    """Refuse to take four columns as 20 ms frames if 100 ms would fit the other file better."""
    if read.dialect != "dcase2019" or other.dialect == "dcase2019" or not read.frame_s:
        return
    if last_offset_s(read.tracks) * _LONG_FRAME_S / read.frame_s > limit_s + _LONG_FRAME_S:
        return
    stretched = read_annotation(path, _LONG_FRAME_S)
    if _overlap(stretched, other) > _overlap(read, other):
        raise InputError(
            f"{path} has four columns, which usually mean frames of 20 ms, but 100 ms fit the "
            "other file better; give --frame-ms 100 or 20 (four_column_frame_s in Python)."
        )


def _overlap(one: Annotation, other: Annotation) -> float:
    """From 0 to 2: how much they sound at the same times, plus how much in the same places too."""
    scores = score(one.tracks, other.tracks)
    return 2 * (scores.matches + scores.hits) / max(scores.references + scores.estimates, 1)


def paired_files(
    estimates: PathLike, reference: PathLike
) -> tuple[list[tuple[Path | None, Path]], list[Path]]:
    """Each reference after its estimates, if it has any, and the estimates that are left over.

    Files in folders, at any depth, are paired by name.
    """
    estimates, reference = Path(estimates), Path(reference)
    found, true = _tables(estimates), _tables(reference)
    if estimates.is_file() and reference.is_file():
        return [(estimates, reference)], []
    if not found.keys() & true.keys():
        raise InputError(
            f"No CSV file of {estimates} is named like one of {reference}; "
            "give estimates and references the same names."
        )
    pairs: list[tuple[Path | None, Path]] = []
    for stem in found if estimates.is_file() else true:
        ours, theirs = found.get(stem, []), true[stem]
        if len(ours) <= 1 and len(theirs) == 1:
            pairs.append((ours[0] if ours else None, theirs[0]))
            continue
        # A name that recurs is paired by its place within the folder.
        places = {file.relative_to(estimates): file for file in ours}
        pairs += [(places.pop(file.relative_to(reference), None), file) for file in theirs]
        if len(places) == len(ours) > 0:
            first, second = (ours if len(ours) > 1 else theirs)[:2]
            raise InputError(f"{first} and {second} have one name; give the folder of one of them.")
    paired = {file for file, _ in pairs}
    spare = [file for files in found.values() for file in files if file not in paired]
    return pairs, [] if reference.is_file() else spare


def _tables(path: Path) -> dict[str, list[Path]]:
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path.")
    tables = defaultdict(list)
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file == path or (file.suffix.lower() == ".csv" and not file.name.startswith(".")):
            tables[file.stem.lower()].append(file)
    return dict(tables)

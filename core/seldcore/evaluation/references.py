"""Which reference belongs to which recording."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from seldcore.audio.parts import recordings_in
from seldcore.audio.reading import AUDIO_SUFFIXES
from seldcore.errors import InputError
from seldcore.evaluation.annotations import DIALECTS, dialect_of
from seldcore.files import PathLike


def _beside(path: PathLike, suffixes: tuple[str, ...]) -> Path | None:
    """The file with the same stem and the first of the suffixes, in either letter case."""
    cased = (case for suffix in suffixes for case in (suffix, suffix.upper()))
    return next((f for f in map(Path(path).with_suffix, cased) if f.is_file()), None)


def audio_beside(annotation: PathLike) -> Path | None:
    """The recording with the annotation's stem, or its first part if it is split."""
    if file := _beside(annotation, AUDIO_SUFFIXES):
        return file
    folder, stem = Path(annotation).absolute().parent, Path(annotation).stem
    names = _audio_names(folder, folder.stat().st_mtime_ns)
    stems = recordings_in(folder / name for name in names if name.startswith(stem))
    return next((file for file in stems if stems[file] == stem), None)


@lru_cache(maxsize=8)
def _audio_names(folder: Path, modified_ns: int) -> list[str]:
    """The folder's audio files. It is cached, as thousands of annotations may each need it."""
    return [f.name for f in folder.glob("*") if f.suffix.lower() in AUDIO_SUFFIXES and f.is_file()]


def _reference_places(recording: PathLike) -> Iterator[Path]:
    """STEM.csv, and then for a split recording that of the stem which its parts share."""
    yield Path(recording).with_suffix(".csv")
    if Path(recording).is_file():
        (stem,) = recordings_in([recording]).values()
        yield Path(recording).with_name(f"{stem}.csv")


def reference_beside(recording: PathLike) -> Path | None:
    """STEM.csv beside a recording, unless it holds estimates.

    A file that cannot be read is returned, so that reading it tells the user what is wrong.
    """
    found = (_beside(place, (".csv",)) for place in _reference_places(recording))
    file = next(filter(None, found), None)
    try:
        return file if file and not DIALECTS[dialect_of(file)].is_estimate else None
    except InputError:
        return file


def require_not_taken_for_reference(path: PathLike, dialect: str, recording: Path | None) -> None:
    """Refuse to put estimates where `score` and `tune` would read them as the reference."""
    if recording and not DIALECTS[dialect].is_estimate:
        target = Path(path).resolve().with_suffix(".csv")
        if any(place.resolve() == target for place in _reference_places(recording)):
            raise InputError(
                f"{path} in the {dialect} dialect would pass for the reference of the recording "
                "beside it; write to another folder."
            )

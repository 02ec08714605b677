"""Every way to take a result away, besides the tracks CSV, in one table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from seldcore.audio.writing import files_of, origin_of
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.outputs import Output, as_output, require_writable
from seldcore.plotting.colours import track_colours
from seldcore.progress import Progress, unreported
from seldcore.projects.edits import Edited, Edits

if TYPE_CHECKING:
    from seldcore.audio.recording import Recording
    from seldcore.localisation.pipeline import Result

_FIGURES = (".svg", ".png", ".pdf")


@dataclass(frozen=True)
class _Job:
    path: Output
    result: "Result"
    edited: Edited
    progress: Progress


def _events(job: _Job) -> None:
    from seldcore.projects.events import write_events

    write_events(job.path, job.result, job.edited.tracks)


def _labels(job: _Job) -> None:
    from seldcore.projects.events import write_labels

    write_labels(job.path, job.edited.tracks)


def _timeline(job: _Job) -> None:
    from seldcore.plotting.figures import write_timeline

    colours = track_colours(job.edited.tracks)[job.edited.sources]
    write_timeline(job.path, job.result, job.edited.tracks, job.progress, colours)


def _map(job: _Job) -> None:
    from seldcore.plotting.figures import write_map

    write_map(job.path, job.result, job.edited.tracks, job.progress)


def _video(job: _Job) -> None:
    from seldcore.plotting.video import write_video

    write_video(job.path, job.result, job.edited.tracks, job.progress)


def _sources(job: _Job) -> None:
    from seldcore.projects.solo import write_sources

    write_sources(job.path, job.result.recording, job.edited.tracks, progress=job.progress)


@dataclass(frozen=True)
class Export:
    description: str
    suffixes: tuple[str, ...]
    """The first is the usual one. An export with none writes a folder."""
    write: Callable[[_Job], None]
    purpose: str = ""
    """Where the `Purpose` of its file is, as "module:NAME", so that it loads only when needed."""


EXPORTS = {
    "events": Export("the events as JSON", (".json",), _events, "projects.events:EVENTS"),
    "labels": Export("the events as Audacity labels", (".txt",), _labels, "projects.events:LABELS"),
    "timeline": Export("the timeline figure", _FIGURES, _timeline, "plotting.figures:TIMELINE"),
    "sky": Export(
        "the figure of the mean map with the sources' paths",
        _FIGURES,
        _map,
        "plotting.figures:MEAN_MAP",
    ),
    "video": Export(
        "the moving sphere with binaural sound", (".mp4",), _video, "plotting.video:VIDEO"
    ),
    "sources": Export("each source as a WAV", (), _sources),
}


def export_kind(path: PathLike, kind: str | None = None) -> str:
    """`kind` if `path` suits it, or with no `kind` the first in `EXPORTS` that has its suffix."""
    suffix = Path(path).suffix.lower()
    if kind and kind not in EXPORTS:
        raise InputError(f"{kind!r} is not an export; use {', '.join(EXPORTS)}.")
    kinds = [kind] if kind else [each for each in EXPORTS if EXPORTS[each].suffixes]
    for each in kinds:
        if suffix in (EXPORTS[each].suffixes or [suffix]):
            return each
    suffixes = dict.fromkeys(suffix for each in kinds for suffix in EXPORTS[each].suffixes)
    raise InputError(f"{path} has no suffix that suits the export; use {', '.join(suffixes)}.")


def require_exportable(path: PathLike, recording: "Recording", kind: str) -> None:
    """Raise what the export would about its file or folder. Call it before the analysis."""
    from seldcore.projects.solo import require_room_for_sources

    if purpose := EXPORTS[export_kind(path, kind)].purpose:
        require_writable(path, resolve_name(f"seldcore.{purpose}"))
    else:
        require_room_for_sources(path, recording)


def output_for(path: PathLike, recording: "Recording", overwrite: bool = False) -> Output:
    """`path` as the place for something that is made from the recording."""
    origin = origin_of(recording.stem, recording.paths)
    return as_output(path, overwrite, files_of(recording), origin)


def export(
    path: PathLike,
    result: "Result",
    kind: str | None = None,
    edits: Edits | Edited | None = None,
    inputs: Iterable[PathLike] = (),
    progress: Progress = unreported,
    *,
    overwrite: bool = False,
) -> None:
    """Write one of `EXPORTS`, never over the recording or any of `inputs`.

    `edits` may be what `Edits.apply` has already made of the result's tracks.
    """
    kind = export_kind(path, kind)
    output = output_for(as_output(path, inputs=inputs), result.recording, overwrite)
    require_exportable(output, result.recording, kind)
    edited = edits if isinstance(edits, Edited) else (edits or Edits()).apply(result.tracks)
    EXPORTS[kind].write(_Job(output, result, edited, progress))

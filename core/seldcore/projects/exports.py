"""The table of every export of a result, other than the CSV files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from seldcore.audio.writing import files_of, recording_origin
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.outputs import Output, as_output, require_writable
from seldcore.progress import Progress, unreported
from seldcore.projects.edits import Edits
from seldcore.projects.source_files import require_room_for_sources, write_sources

if TYPE_CHECKING:
    from seldcore.audio.recording import Recording
    from seldcore.localisation.pipeline import Result

_FIGURES = (".svg", ".png", ".pdf")


@dataclass(frozen=True)
class _ExportRequest:
    path: Output
    result: "Result"
    """With the edits applied."""
    progress: Progress


def _events(request: _ExportRequest) -> None:
    from seldcore.projects.events import write_events

    write_events(request.path, request.result, request.result.tracks)


def _labels(request: _ExportRequest) -> None:
    from seldcore.projects.events import write_labels

    write_labels(request.path, request.result.tracks)


def _timeline(request: _ExportRequest) -> None:
    from seldcore.plotting.figures import write_timeline

    write_timeline(request.path, request.result, request.result.tracks, request.progress)


def _map(request: _ExportRequest) -> None:
    from seldcore.plotting.figures import write_map

    write_map(request.path, request.result, request.result.tracks, request.progress)


def _video(request: _ExportRequest) -> None:
    from seldcore.plotting.video import write_video

    write_video(request.path, request.result, request.result.tracks, request.progress)


def _sources(request: _ExportRequest) -> None:
    write_sources(
        request.path, request.result.recording, request.result.tracks, progress=request.progress
    )


@dataclass(frozen=True)
class Export:
    description: str
    suffixes: tuple[str, ...]
    """The first is the usual one. An export with none writes a folder."""
    write: Callable[[_ExportRequest], None]
    purpose: str = ""
    """Where the `Purpose` of its file is, as "module:NAME", so that it loads only when needed."""


EXPORTS = {
    "events": Export(
        "the sources and events as JSON", (".json",), _events, "projects.events:EVENTS"
    ),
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
    if purpose := EXPORTS[export_kind(path, kind)].purpose:
        require_writable(path, resolve_name(f"seldcore.{purpose}"))
    else:
        require_room_for_sources(path, recording)


def output_for(path: PathLike, recording: "Recording", overwrite: bool = False) -> Output:
    """`path` as the place for something that is made from the recording."""
    origin = recording_origin(recording)
    return as_output(path, overwrite, files_of(recording), origin)


def export(
    path: PathLike,
    result: "Result",
    kind: str | None = None,
    edits: Edits | None = None,
    *,
    progress: Progress = unreported,
    overwrite: bool = False,
) -> None:
    """Write a result as events, labels, a figure, a video, or a WAV file for each source.

    Parameters
    ----------
    path : path
        The file, or for "sources" the folder.
    result : Result
        What `seldcore.locate` gave.
    kind : {"events", "labels", "timeline", "sky", "video", "sources"}, optional
        Left out, it is the first of these that takes the suffix of `path`.
    edits : Edits, optional
        Names, merges and deletions to apply first.
    progress : callable, optional
        Is called with the share of the work that is done, from 0 to 1.
    overwrite : bool, optional
        Also replace a file that seldviz did not write for this purpose, or that has been changed.

    Raises
    ------
    InputError
        If the suffix does not suit the kind, or `path` is the recording or may not be replaced.

    Examples
    --------
    >>> import seldcore
    >>> from seldcore.simulation.demo import demo_scene
    >>> export("labels.txt", seldcore.locate(demo_scene()[0], end=3))
    """
    kind, output = export_kind(path, kind), output_for(path, result.recording, overwrite)
    require_exportable(output, result.recording, kind)
    edited = (edits or Edits()).apply(result.tracks)
    EXPORTS[kind].write(_ExportRequest(output, edited.in_result(result), progress))

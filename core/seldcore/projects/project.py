"""A project: which recording, how it is read and analysed, and what the user has edited."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from seldcore.audio.recording import Recording, open_recording
from seldcore.audio.writing import convention_note, files_of, write_wav
from seldcore.errors import InputError
from seldcore.files import PathLike, json_value, quick_digest, read_text, require_version
from seldcore.localisation.settings import LocateSettings, settings_from_table, settings_table
from seldcore.outputs import (
    FileInTheWay,
    Output,
    Purpose,
    as_output,
    atomic_write,
    require_writable,
    starts_with,
)
from seldcore.projects.anchors import Anchor
from seldcore.projects.edits import ACTIONS, Edit, Edits, checked_name
from seldcore.spatial.conventions import CONVENTIONS
from seldcore.spatial.rotation import UPRIGHT
from seldcore.spatial.tracks import Span

PROJECT_SUFFIX = ".seldviz"
_FORMAT, _VERSION = "seldviz project", 2
_MAX_BYTES = 256 * 2**20
_SAME_EDGE_S = 0.1
_PROJECT = Purpose("a project", starts_with(r'\{\r?\n "format": "seldviz project",'))


class RecordingMissing(InputError):
    """A project's recording is not where it was. `load_project` can be told where it is."""


@dataclass(frozen=True)
class Project:
    """A recording with all that the user has chosen for it. Equality ignores `notes`.

    Parameters
    ----------
    recording : Recording
        With its convention and orientation.
    settings : LocateSettings, optional
    span : (float, float), optional
        The start and end of the stretch to analyse, in seconds.
    reference : Path, optional
        An annotation file to score against.
    edits : Edits, optional
    notes : tuple of str, optional
        Sentences from `load_project` on what has moved or changed since it was saved.

    See Also
    --------
    save_project : Has an example.
    """

    recording: Recording
    settings: LocateSettings = field(default_factory=LocateSettings)
    span: Span | None = None
    reference: Path | None = None
    edits: Edits = field(default_factory=Edits)
    notes: tuple[str, ...] = field(default=(), compare=False)


def project_output(path: PathLike, project: Project, overwrite: bool = False) -> Output:
    """`path` as an `Output`, after checking that the project may be written there."""
    inputs = [*files_of(project.recording), *filter(None, [project.reference])]
    output = as_output(path, overwrite, inputs)
    require_writable(output, _PROJECT)
    if not output.overwrite and _is_another_recordings(Path(path), project.recording):
        raise FileInTheWay(f"{path} is the project of another recording")
    return output


def _is_another_recordings(path: Path, recording: Recording) -> bool:
    """Whether there is a project at `path`, whose recording has another place and content."""
    if not (path.exists() and path.stat().st_size):
        return False
    saved = json.loads(read_text(path, _MAX_BYTES))["recording"][0]
    if not recording.path:
        return Path(saved["path"]).name != _file_beside(path, recording).name
    link = _link(recording.path, path.absolute())
    return all(saved[key] != link[key] for key in link)


def save_project(path: PathLike, project: Project, *, overwrite: bool = False) -> None:
    """Write a project as JSON, with links to its recording, reference and geometry.

    Parameters
    ----------
    path : path
        It should end in .seldviz. A recording that has no file is saved beside it as a WAV.
    project : Project
    overwrite : bool, optional
        Also replace a file that is not this recording's project, or that has been changed since.

    Examples
    --------
    >>> silence = Recording(np.zeros((8000, 4)), 8000)
    >>> save_project("take.seldviz", Project(silence, span=(0.25, 0.5)))
    >>> load_project("take.seldviz").span
    (0.25, 0.5)
    """
    output = project_output(path, project, overwrite)
    path, recording = Path(path).absolute(), project.recording
    parts, convention = recording.paths or (_saved_beside(path, recording),), recording.convention
    geometry = None if convention in CONVENTIONS else Path(convention)
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "recording": [_link(part, path) for part in parts],
        "convention": _link(geometry, path) if geometry else convention,
        "orientation": recording.orientation.values(),
        "settings": settings_table(project.settings),
        "span_s": project.span,
        "reference": project.reference and _link(project.reference, path),
        "edits": [asdict(edit) for edit in project.edits.steps],
    }
    lines = ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in document.items())
    with atomic_write(output, _PROJECT) as temporary:
        temporary.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def load_project(path: PathLike, recording: PathLike | None = None) -> Project:
    """Read a project, and open its recording.

    Parameters
    ----------
    path : path
    recording : path, optional
        Where the recording, or one of its parts, has moved to.

    Returns
    -------
    Project
        Its `notes` say which of its files have moved or changed.

    Raises
    ------
    RecordingMissing
        If the recording is neither where it was nor beside the project.

    See Also
    --------
    save_project : Has an example.
    """
    text = read_text(path, _MAX_BYTES)
    try:
        document = json_value(text, path)
        if document["format"] != _FORMAT:
            raise ValueError
        require_version(path, document["version"], _VERSION)
        return _project(Path(path).absolute(), document, recording)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged or is not a seldviz project; choose another file."
        ) from error


def _project(path: Path, document: dict[str, Any], moved_to: PathLike | None) -> Project:
    notes: list[str] = []
    links = document["recording"]
    folder = Path(moved_to).parent if moved_to else None
    if moved_to and len(links) == 1:
        parts = [_checked(Path(moved_to), links[0], notes)]
    else:
        parts = [_found(link, path, notes, folder) or Path(link["path"]) for link in links]
    if missing := [part for part in parts if not part.is_file()]:
        raise RecordingMissing(
            f"{missing[0]}, the recording of {path.name}, has moved or is gone; "
            "put it back, or beside the project."
        )
    convention = document["convention"]
    if not isinstance(convention, str):
        convention = _found(convention, path, notes) or convention["path"]
    opened = open_recording(parts, convention, UPRIGHT.changed(document["orientation"]))
    opened.reason = "the project says so"

    reference = None
    if (link := document.get("reference")) and not (reference := _found(link, path, notes)):
        notes.append(f"The reference {link['path']} has moved or is gone.")
    span = None
    if document.get("span_s"):
        start_s, end_s = map(float, document["span_s"])
        if 0 <= start_s < min(end_s, opened.duration_s):
            span = start_s, min(end_s, opened.duration_s)
    settings = settings_from_table(document["settings"])
    edits = Edits(tuple(map(_edit, document["edits"])))
    if document["version"] == 1 and edits:
        # These edits were made on single events, and gathering could give a name to other ones.
        settings, edits = settings.changed({"gather": False}), _with_turns_apart(edits)
        if settings.preset != "paper":
            notes.append(
                "Its edits were made on single events, so gathering into sources is switched off."
            )
    return Project(opened, settings, span, reference, edits, tuple(notes))


def _with_turns_apart(edits: Edits) -> Edits:
    """Version 1's edits, with each anchor of a merged source replaced by those of its turns.

    That version kept no pauses, so such an anchor would take in whatever sounds between the turns.
    """
    steps: list[Edit] = []
    merges: list[tuple[np.ndarray, tuple[Anchor, ...]]] = []

    def turns(anchor: Anchor) -> tuple[Anchor, ...]:
        for span_s, parts in reversed(merges):
            if np.abs(span_s - anchor.spans_s).max() < _SAME_EDGE_S and anchor.starts_near(
                min(parts, key=lambda part: part.onset_s)
            ):
                return parts
        return (anchor,)

    for edit in edits.steps:
        anchors = tuple(turn for anchor in edit.anchors for turn in turns(anchor))
        steps.append(replace(edit, anchors=anchors))
        if edit.action == "merge" and anchors:
            spans_s = np.concatenate([anchor.spans_s for anchor in anchors])
            merges.append((np.array([spans_s.min(), spans_s.max()]), anchors))
    return Edits(tuple(steps))


def _edit(table: dict[str, Any]) -> Edit:
    if table["action"] not in ACTIONS:
        raise ValueError
    anchors = []
    for anchor in table["anchors"]:
        points = tuple((float(t), float(a), float(e)) for t, a, e in anchor["points"])
        pauses_s = tuple((float(start), float(end)) for start, end in anchor.get("pauses_s", ()))
        anchors.append(
            Anchor(float(anchor["onset_s"]), float(anchor["offset_s"]), points, pauses_s)
        )
        edges_s = anchors[-1].spans_s.ravel()
        finite = np.isfinite(points).all() and np.isfinite(edges_s).all()
        if not (points and finite and (np.diff(edges_s) >= 0).all()):
            raise ValueError
    return Edit(table["action"], tuple(anchors), checked_name(table["name"]))


def _link(file: Path, project: Path) -> dict[str, str]:
    """A file's absolute path, its path relative to the project, and a digest of its content."""
    file = Path(os.path.abspath(file))  # noqa: PTH100 (resolve would follow links)
    near = os.path.relpath(file, project.parent) if file.anchor == project.anchor else file.name
    return {"path": str(file), "relative": Path(near).as_posix(), "digest": quick_digest(file)}


def _found(
    link: dict[str, str], project: Path, notes: list[str], folder: Path | None = None
) -> Path | None:
    """Find a linked file. If several places have one of its name, prefer an unchanged one."""
    relative = Path(link["relative"])
    places = [project.parent / relative, Path(link["path"]), project.parent / relative.name]
    places = [folder / relative.name] if folder else list(dict.fromkeys(places))
    there = [Path(os.path.normpath(place)) for place in places if place.is_file()]
    if len(set(there)) > 1:
        there.sort(key=lambda place: quick_digest(place) != link["digest"])
    return _checked(there[0], link, notes) if there else None


def _checked(file: Path, link: dict[str, str], notes: list[str]) -> Path:
    if file.absolute() != Path(link["path"]):
        notes.append(f"{Path(link['relative']).name} has moved, and is now {file}.")
    if quick_digest(file) != link["digest"]:
        notes.append(f"{file.name} has changed since the project was saved, so check the edits.")
    return file


def _file_beside(project: Path, recording: Recording) -> Path:
    """The name for a recording that has no file. A digest in it keeps it apart from others."""
    note = convention_note(recording.convention, recording.orientation)
    digest = hashlib.sha256(f"{recording.sample_rate} {note}".encode())
    digest.update(np.ascontiguousarray(recording.own_channels()).data)
    return project.with_name(f"{project.stem}_{digest.hexdigest()[:8]}_recording.wav")


def _saved_beside(project: Path, recording: Recording) -> Path:
    file = _file_beside(project, recording)
    if not file.exists():
        note = convention_note(recording.convention, recording.orientation)
        write_wav(file, recording.own_channels(), recording.sample_rate, note=note)
    return file

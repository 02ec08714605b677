"""What is on show as a project, and whether it holds work that no file has."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.tracks_csv import track_rows
from seldcore.outputs import FileInTheWay, Purpose, write_csv
from seldcore.projects.project import Project, project_output, save_project
from seldcore.spatial.tracks import Track
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.take import Reference

_REFERENCE = Purpose("a project's reference")


class Document(QObject):
    changed = pyqtSignal()

    def __init__(self, model: LocateModel) -> None:
        super().__init__()
        self.model = model
        self.path: Path | None = None
        self._saved: Project | None = None
        for signal in (
            *(model.opened, model.settings_changed, model.reference_changed),
            *(model.stretch_changed, model.edits_changed),
        ):
            signal.connect(self.changed)

    @property
    def project(self) -> Project | None:
        model = self.model
        if model.take is None:
            return None
        reference = model.reference_source.path
        return Project(model.take.recording, model.settings, model.stretch, reference, model.edits)

    def unsaved(self, closing: bool) -> bool:
        """Whether closing the window, or else opening another recording, would lose work."""
        now, saved = self.project, self._saved
        if now is None or saved is None:
            return False
        if self.path is None and not now.recording.paths:
            # A synthetic scene can be made again, so only its edits or a live capture count.
            return now.edits != saved.edits or bool(self.model.take and self.model.take.captured)
        if self.path is None and not closing:
            now = replace(now, settings=saved.settings)  # They carry over to the next one.
        return now != saved

    def mark_saved(self, path: Path | None, project: Project | None) -> None:
        self.path, self._saved = path, project
        self.changed.emit()


def write(path: Path, project: Project, reference: Reference) -> None:
    """Save to the open project's own file, or to one that a save dialog has asked about.

    A reference that has no file, such as a made-up scene's, is saved beside the project.
    """
    output = project_output(path, project, overwrite=True)
    if reference.tracks and not reference.path:
        tracks = _frame_by_frame(reference.tracks)
        for number in count(1):  # the first name that is free, or holds what we wrote before
            file = path.with_name(f"{path.stem}_reference{f'_{number}' * (number > 1)}.csv")
            with suppress(FileInTheWay):
                write_csv(file, track_rows(tracks), _REFERENCE)
                break
        project = replace(project, reference=file)
    save_project(output, project)


def _frame_by_frame(tracks: Sequence[Track]) -> list[Track]:
    times_s = [np.arange(track.onset_s + FRAME_S / 2, track.offset_s, FRAME_S) for track in tracks]
    return [
        replace(track, time_s=time_s, vectors=track.at(time_s))
        for track, time_s in zip(tracks, times_s, strict=True)
    ]

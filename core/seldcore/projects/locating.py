"""`seldcore.locate`: the whole analysis of a recording or a project in one call."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.localisation.pipeline import Pipeline, Result, checked_span
from seldcore.localisation.settings import LocateSettings, preset_settings
from seldcore.progress import Progress, part_of, unreported
from seldcore.projects.project import PROJECT_SUFFIX, Project, load_project
from seldcore.spatial.rotation import Orientation


def locate(
    recording: PathLike | Sequence[PathLike] | Recording,
    preset: str | LocateSettings | None = None,
    *,
    convention: PathLike | None = None,
    orientation: Orientation | None = None,
    start: float | None = None,
    end: float | None = None,
    progress: Progress = unreported,
    **changes: Any,
) -> Result:
    """Find the sound sources in a recording.

    Parameters
    ----------
    recording : path, list of paths or Recording
        An audio file, the parts of a split one, or samples in a `Recording`. A `.seldviz` project
        brings its own settings, stretch and edits.
    preset : {"default", "paper"} or LocateSettings, optional
        The method, or whole settings. Left out, it is the project's settings or else "default".
    convention : str or path, optional
        How to read a file: "ambix", "n3d", "fuma", an array's name or a geometry file.
    orientation : Orientation, optional
        How the microphone stood.
    start, end : float, optional
        The stretch to analyse, in seconds. Times in the result count from the start of the file.
    progress : callable, optional
        Is called with the share of the work that is done, from 0 to 1.
    **changes
        Settings to change, such as ``eps=20`` or ``high_hz=5000``: see `LocateSettings`.

    Returns
    -------
    Result
        The tracks, with the maps, peaks and clusters that led to them.

    Raises
    ------
    InputError
        If the recording cannot be read or a setting is out of range.

    Examples
    --------
    >>> import numpy as np, seldcore
    >>> sound = np.random.default_rng(0).normal(0, 0.1, 16_000)
    >>> on_the_left = seldcore.Recording(np.outer(sound, [1, 1, 0, 0]), 16_000)
    >>> (track,) = seldcore.locate(on_the_left).tracks
    >>> round(track.azimuth_deg.mean())
    90
    """
    project = _project(recording, convention, orientation)
    settings = preset or project.settings
    if not isinstance(settings, LocateSettings):
        settings = preset_settings(settings)
    span = project.span
    if (start, end) != (None, None):
        span = checked_span(project.recording, start, end, span)
    result = Pipeline(project.recording).run(
        settings.changed(changes), span, part_of(progress, 0, 2)
    )
    tracks, _ = result.find_sources(part_of(progress, 1, 2))
    return project.edits.apply(tracks).in_result(result) if project.edits else result


def _project(
    recording: PathLike | Sequence[PathLike] | Recording,
    convention: PathLike | None,
    orientation: Orientation | None,
) -> Project:
    if isinstance(recording, np.ndarray):
        raise InputError(
            "Samples need their rate; give seldcore.locate(seldcore.Recording(samples, rate))."
        )
    if isinstance(recording, Recording):
        project = Project(recording)
    elif (
        isinstance(recording, str | os.PathLike)
        and Path(recording).suffix.lower() == PROJECT_SUFFIX
    ):
        project = load_project(recording)
    else:
        return Project(open_recording(recording, convention, orientation))
    if convention or orientation:
        raise InputError(
            f"{project.recording.name} already has its convention and orientation; leave them out."
        )
    return project

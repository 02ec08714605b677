"""Writing labelled scenes to a folder."""

import io
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from seldcore.audio.writing import convention_note, is_our_wav, origin_of, write_wav
from seldcore.errors import InputError
from seldcore.evaluation.dialect_writers import reference_rows
from seldcore.files import PathLike, write_rows
from seldcore.outputs import Purpose, as_output, require_writable, write_csv
from seldcore.progress import Progress, part_of, unreported
from seldcore.simulation.scenes import (
    SCENE_NAME,
    LabelledScene,
    SceneSettings,
    make_scene,
    scene_name,
)
from seldcore.simulation.scenes_events import Clips
from seldcore.simulation.scenes_responses import read_responses

MAX_SCENES = 100_000
# Without this note, a hall's flawed microphone could pass for FuMa.
_NOTE = convention_note("ambix")


def write_scenes(
    folder: PathLike,
    settings: SceneSettings,
    count: int = 1,
    seed: int = 0,
    sounds: PathLike | None = None,
    responses: PathLike | None = None,
    convention: str | None = None,
    progress: Progress = unreported,
    *,
    talkers: PathLike | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write labelled scenes: STEM.wav in AmbiX, and its reference in STEM.csv.

    Parameters
    ----------
    folder : path
    settings : SceneSettings
        The kind of scene, its order, overlap, length and sample rate.
    count, seed : int, optional
        How many scenes, and their seed. The same seed gives the same scenes.
    sounds : path, optional
        A folder of dry clips. Left out, the built-in sounds are used.
    responses : path, optional
        A folder of Ambisonic impulse responses, for scenes of the kinds "measured" and "everyday".
    convention : str, optional
        The convention of those responses.
    progress : callable, optional
        Is called with the share of the work that is done, from 0 to 1.
    talkers : path, optional
        A folder of dry speech, for scenes of the kind "everyday". Left out, it is synthesised.
    overwrite : bool, optional
        Also replace files of these names that hold anything but these same scenes.

    Returns
    -------
    list of Path
        The WAV files.

    Examples
    --------
    >>> [file.name for file in write_scenes("scenes", SceneSettings(duration_s=1))]
    ['anechoic_n1_ov2_seed0_scene000.wav']
    """
    if not 1 <= count <= MAX_SCENES:
        raise InputError(f"The count cannot be {count}; give from 1 to {MAX_SCENES}.")
    if responses and Path(folder).resolve() == Path(responses).resolve():
        raise InputError(f"{folder} holds the responses; write the scenes to another folder.")
    if convention and not responses:
        raise InputError("Scenes are always AmbiX; give a convention only for measured responses.")
    if talkers and settings.kind != "everyday":
        raise InputError(f"Scenes of kind {settings.kind} have no talkers; choose kind everyday.")
    clips, speech = _dry_clips(sounds), _dry_clips(talkers)
    dry = [*clips.files, *speech.files]
    rate = settings.sample_rate
    measured = read_responses(responses, settings.order, rate, convention) if responses else []

    # A scene's name holds its seed and number, and this stands for all else that shapes it.
    recipe = [
        settings,
        [(file.name, file.is_file() and file.stat().st_size) for file in dry],
    ]
    recipe.append([f"{response.samples.std():.4g}" for response in measured])
    output = as_output(folder, overwrite, dry, origin_of(repr(recipe), []))
    make = partial(make_scene, settings, seed, clips, measured, talkers=speech)
    planned = []
    for index in range(count):
        name = scene_name(settings, seed, index)
        table, sound = output.inside(f"{name}.csv"), output.inside(f"{name}.wav")
        table_purpose, sound_purpose = _purposes(Path(table), partial(make, index))
        require_writable(table, table_purpose)
        require_writable(sound, sound_purpose)
        planned.append((table, table_purpose, sound, sound_purpose))
    for index, (table, table_purpose, sound, sound_purpose) in enumerate(planned):
        scene = make(index, part_of(progress, index, count))
        write_wav(sound, scene.samples, rate, note=_NOTE, purpose=sound_purpose)
        write_csv(table, reference_rows(scene.events), table_purpose)
    return [Path(sound) for _, _, sound, _ in planned]


def _dry_clips(folder: PathLike | None) -> Clips:
    clips = Clips(folder)
    if folder:  # scenes that were written among the sounds must not become sounds themselves
        clips.files = [file for file in clips.files if not SCENE_NAME.fullmatch(file.stem)]
        if not clips.files:
            raise InputError(f"{folder} holds only scenes; give a folder of dry sounds.")
    return clips


def _purposes(table: Path, make: Callable[[], LabelledScene]) -> tuple[Purpose, Purpose]:
    """For a scene's two files. Ones that the log does not know must have this scene's events."""

    @cache
    def has_its_events() -> bool:
        write_rows(text := io.StringIO(), reference_rows(make().events))
        return table.is_file() and table.read_bytes() == text.getvalue().encode()

    return (
        Purpose("a scene's reference", lambda _: has_its_events()),
        Purpose("a scene", lambda file: is_our_wav(file, _NOTE) and has_its_events()),
    )

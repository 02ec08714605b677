"""Reading a lesson file. All of it is checked before its first step is shown."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from seldcore.errors import InputError
from seldcore.files import naming, read_document
from seldcore.localisation.settings import settings_from_table
from seldcore.navigation.scene_files import read_scene
from seldcore.simulation.room_files import PRESETS as ROOMS
from seldviz.gui.lessons.catalogue import FORMAT
from seldviz.gui.lessons.lesson import Lesson, LocateSetup, Step, WorldSetup
from seldviz.gui.lessons.scripted_scene import ScriptedScene, ScriptedSound
from seldviz.gui.localisation.model import LAYERS

MAX_STEPS = 100
MAX_SOUNDS = 100
_LONGEST = {"title": 100, "text": 800, "try": 500}
"""In characters. More would leave a small screen no room for the views."""
_SUBJECTS = ("scene", "recording", "room")


def read_lesson(path: Path) -> Lesson:
    document = read_document(path, *FORMAT)
    with naming(path):
        table = _table(document, ("title", "scenes", "steps"))
        scenes = {}
        for name, scene in _table(table.get("scenes", {}), folding=False).items():
            with naming(f"scene {name!r}"):
                scenes[name.casefold()] = _scene(name, scene)
        steps = []
        for number, step in enumerate(_rows(table, "steps", MAX_STEPS), start=1):
            with naming(f"step {number}"):
                steps.append(_step(_table(step), scenes, path.parent))
        return Lesson(path, _words(table, "title"), tuple(steps))


def _scene(name: str, scene: Any) -> ScriptedScene:
    table = _table(scene, ("sounds", *ScriptedScene.declared()))
    rows = _rows(table, "sounds", MAX_SOUNDS)
    sounds = [ScriptedSound(**_table(row, ScriptedSound.declared())) for row in rows]
    return ScriptedScene(name, tuple(sounds), **_given(table, ScriptedScene.declared()))


def _step(table: dict[str, Any], scenes: dict[str, ScriptedScene], folder: Path) -> Step:
    if len(subjects := table.keys() & _SUBJECTS) != 1:
        raise InputError(f"give exactly one of {', '.join(_SUBJECTS)}.")
    setup = _world(table, folder) if "room" in subjects else _locate(table, scenes, folder)
    task = _words(table, "try") if table.get("try") else ""
    return Step(_words(table, "title"), _words(table, "text"), task, setup)


def _locate(table: dict[str, Any], scenes: dict[str, ScriptedScene], folder: Path) -> LocateSetup:
    own = ("scene", "recording", "settings", "compare", "layers", *LocateSetup.declared())
    _table(table, (*_LONGEST, *own))
    sound: ScriptedScene | Path
    if "recording" in table:
        sound = folder / str(table["recording"])
        if not sound.is_file():
            raise InputError(f"{sound} does not exist; name it from the lesson’s own folder.")
    elif scene := scenes.get(str(table["scene"]).casefold()):
        sound = scene
    else:
        raise InputError(f"there is no scene {table['scene']!r}; define it under [scenes].")
    settings = settings_from_table(_table(table.get("settings", {})))
    compare = settings_from_table(_table(table["compare"])) if "compare" in table else None
    order = max(settings.order, (compare or settings).order)
    if isinstance(sound, ScriptedScene) and order > sound.order:
        raise InputError(f"its scene is only of order {sound.order}; raise the scene’s order.")
    layers = table.get("layers", list(LocateSetup.layers))
    layers = tuple(str(name).lower() for name in (layers if isinstance(layers, list) else [layers]))
    for name in set(layers) - set(LAYERS):
        raise InputError(f"{name!r} is not a layer; use {', '.join(LAYERS)}.")
    return LocateSetup(sound, settings, compare, layers, **_given(table, LocateSetup.declared()))


def _world(table: dict[str, Any], folder: Path) -> WorldSetup:
    _table(table, (*_LONGEST, "room", *WorldSetup.declared()))
    name = str(table["room"])
    scene = read_scene(name if name.lower() in ROOMS else folder / name)
    return WorldSetup(scene, **_given(table, WorldSetup.declared()))


def _table(value: Any, known: Collection[str] = (), folding: bool = True) -> dict[str, Any]:
    """With its keys folded as those of every seldviz file are, and all among any `known`."""
    if not isinstance(value, dict):
        raise InputError(f"{value!r} is not a table; write it as {{ key = value }}.")
    folded = {key.lower().replace("-", "_"): each for key, each in value.items()}
    if len(folded) < len(value):
        raise InputError("one key is given under two spellings; keep one of them.")
    for key in folded.keys() - set(known or folded):
        raise InputError(f"{key!r} is not a key here; use {', '.join(known)}.")
    return folded if folding else value


def _given(table: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: table[name] for name in names if name in table}


def _rows(table: dict[str, Any], key: str, most: int) -> list[Any]:
    rows = table.get(key)
    if not (isinstance(rows, list) and 1 <= len(rows) <= most):
        raise InputError(f"give a list of 1 to {most} {key}.")
    return rows


def _words(table: dict[str, Any], key: str) -> str:
    """As one paragraph, however its lines were broken in the file."""
    value = table.get(key)
    words = " ".join(value.split()) if isinstance(value, str) else ""
    if not 1 <= len(words) <= _LONGEST[key]:
        raise InputError(f"give {key} as quoted words, of at most {_LONGEST[key]} characters.")
    return words

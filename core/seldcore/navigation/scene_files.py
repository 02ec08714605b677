"""A scene as a room file with a `game` and more tables: `agent`, `sources`, `rules`, `senses`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from seldcore.errors import InputError
from seldcore.files import PathLike, folded_keys, naming, read_document
from seldcore.navigation.games import GAMES
from seldcore.navigation.games.registry import USUAL_GAME, StoredName, game_name
from seldcore.navigation.layouts import LayoutSampler, checked_points
from seldcore.navigation.loops import is_builtin
from seldcore.navigation.scenes import Scene, Source
from seldcore.navigation.settings import HEARING, Senses
from seldcore.simulation.room_files import (
    KIND,
    LAYOUT_KEYS,
    VERSION,
    read_room,
    room_path,
    write_room,
)
from seldcore.simulation.rooms import Room


def write_scene(path: PathLike, scene: Scene, *, overwrite: bool = False) -> None:
    """Sound files beside or beneath the room file are named from it, so they can move with it.

    A game that is not registered is left out, since opening a file never imports code.
    """
    folder = Path(path).resolve().parent

    def stored(sound: str) -> str:
        file = Path(sound).resolve()
        near = file.is_relative_to(folder) and not is_builtin(file.name)
        return (
            sound if is_builtin(sound) else (file.relative_to(folder) if near else file).as_posix()
        )

    tables: dict[str, Any] = {
        "agent": {"position": scene.position, "heading_deg": scene.heading_deg},
        "sources": [{"sound": stored(sound), "position": at} for sound, at in scene.sources],
        "rules": {key: value for key, value in scene.rules.values().items() if key != "n_sources"},
        "senses": scene.senses.unusual_hearing,
    }
    if scene.senses.head not in ("", "computed"):
        tables["senses"]["head"] = stored(scene.senses.head)
    if scene.game in GAMES:
        tables["game"] = scene.game
    write_room(path, scene.room, tables, overwrite=overwrite)


def read_scene(name: PathLike, like: Scene | None = None) -> Scene:
    """Read a room with its rules, its sources and the agent's place.

    Parameters
    ----------
    name : str or path
        A room file, or a preset such as "l-shape".
    like : Scene, optional
        Gives the rules and sounds that the file leaves out. By default they are the paper's rules,
        a marimba and a flute. The file may name a game of your own only if this is its scene.

    Returns
    -------
    Scene
        Whatever the file does not place is spread over the room, the same way each time.

    Examples
    --------
    >>> len(read_scene("l-shape").room.corners)
    6
    """
    path, room, like = room_path(name), read_room(name), like or Scene()
    table = read_document(path, KIND, VERSION)
    with naming(path):
        # Sources without a game are the paper's game, which was the only one in version 1.
        game = table.get("game", USUAL_GAME if "sources" in table else None)
        if game not in (None, like.game) and (game := game_name(StoredName(game))) != like.game:
            like = like.with_game(game, np.random.default_rng(0))
        if "diffraction" not in table and like.game != USUAL_GAME:
            room = replace(room, diffraction=like.room.diffraction)
        senses = (
            _senses(table["senses"], path.resolve().parent) if "senses" in table else like.senses
        )
        rules = like.rules.changed(_folded(table.get("rules", {}), "rules", *like.rules.declared()))
        agent = _folded(table.get("agent", {}), "agent", "position", "heading_deg")
        sounds, places = list(like.sounds), None
        if "sources" in table:
            sounds, places = _sources(table["sources"], path.resolve().parent)
            for place in places:
                checked_points(room, "The source's position", place)
        sources = tuple(Source(sound, (0, 0)) for sound in sounds)
        scene = Scene(room, rules, sources, game=like.game, senses=senses)
        sampler, rng = LayoutSampler(room, scene.rules, places, **agent), np.random.default_rng(0)
    # What the file does not place is spread well over the room.
    layouts = [sampler.draw(rng) for _ in range(5)]
    return scene.placed(
        max(layouts, key=lambda each: np.var([*each.sources, each.position], 0).sum())
    )


def with_saved_game(options: Mapping[str, Any], keep_defaults: bool = True) -> dict[str, Any]:
    """The environment's options, over the rules and sounds that their `room` file holds.

    The saved places are taken only with `fixed_layout`. Without `keep_defaults`, a saved rule that
    has its default value is left out, so that a training preset's own can apply.
    """
    given = {name: value for name, value in options.items() if value is not None}
    if "room" not in given or isinstance(given["room"], Room):
        return given
    table = read_document(room_path(given["room"]), KIND, VERSION)
    if not table.keys() & set(LAYOUT_KEYS):
        return given
    like = Scene()
    if "game" in given and game_name(given["game"]) == table.get("game"):
        like = like.with_game(given["game"], np.random.default_rng(0))
    scene = read_scene(given["room"], like)
    if "game" in given and game_name(given["game"]) in GAMES.keys() - {scene.game}:
        return given  # the saved rules and sounds are another game's
    whole = scene.env_options(places=True)
    defaults = Scene().with_game(scene.game, np.random.default_rng(0)).rules.values()
    names = [
        name
        for name in folded_keys(table.get("rules", {}), "rules")
        if keep_defaults or whole[name] != defaults[name]
    ]
    names += [
        *scene.senses.unusual_hearing,
        *(table.keys() & whole.keys() & {"game", "diffraction"}),
    ]
    if "sources" in table:
        names += ["sounds"] if "source_positions" in given else ["sounds", "n_sources"]
    if given.get("fixed_layout", scene.rules.fixed_layout):
        names += ["position", "heading_deg"] if "agent" in table else []
        if "sources" in table and given.get("n_sources") in (None, len(scene.sources)):
            names += ["source_positions"]
    return {name: whole[name] for name in names} | given


def _senses(table: Any, folder: Path) -> Senses:
    senses = Senses(**_folded(table, "senses", *HEARING))
    named = senses.head in ("", "computed")
    return senses if named else replace(senses, head=str(folder / senses.head))


def _sources(rows: Any, folder: Path) -> tuple[list[str], list[Any]]:
    sounds, places = [], []
    for row in rows if isinstance(rows, list) else [rows]:
        source = _folded(row, "sources", "sound", "position")
        sound = source.get("sound")
        if not (sound and isinstance(sound, str) and "position" in source):
            raise InputError("A source is incomplete; give each a sound and a position.")
        sounds.append(sound.lower() if is_builtin(sound) else str(folder / sound))
        places.append(source["position"])
    return sounds, places


def _folded(table: Any, name: str, *known: str) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError(f"{name} is not a table; give it {', '.join(known)}.")
    folded = folded_keys(table, name)
    for key in folded.keys() - known:
        raise InputError(f"{key!r} is not a key of {name}; use {', '.join(known)}.")
    return folded

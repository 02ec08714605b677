"""Games by name: the registered ones, and a user's own as `module:Class`."""

import importlib
import pkgutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from seldcore.errors import InputError
from seldcore.navigation.options import replaced

if TYPE_CHECKING:
    from seldcore.navigation.games.find import Game

Kind = TypeVar("Kind", bound="type[Game]")
GAMES: dict[str, "type[Game]"] = {}
USUAL_GAME = "find"


class StoredName(str):
    """A game's name as a file gave it. Opening a file runs no code, so it imports nothing."""


def register_game(name: str) -> Callable[[Kind], Kind]:
    """A class decorator after which the environments, the commands and the tab know a game's name.

    Parameters
    ----------
    name : str
        It is kept in lower case, with hyphens between its words.

    Examples
    --------
    >>> @register_game("tag")  # doctest: +SKIP
    ... class Tag(GoalGame):
    ...     "Reach the sound."
    """

    def register(kind: Kind) -> Kind:
        GAMES[_folded(name)] = kind
        return kind

    return register


def _folded(name: str) -> str:
    return name.strip().lower().replace("_", "-").replace(" ", "-")


def make_game(game: Any = None) -> "Game":
    """A game from a registered name, "module:Class", its class or itself. None gives `find`."""
    if game is None or isinstance(game, str):
        name = game or USUAL_GAME
        game = GAMES.get(_folded(name))
        if game is None and ":" not in name:
            raise InputError(f"{name} is not a game; give {', '.join(GAMES)} or module:Class.")
        if game is None and isinstance(name, StoredName):
            raise InputError(
                f"The file names the game {name}, whose code is run only if you ask; "
                f"if you trust it, give {name} as the game."
            )
        game = game or users_class(name)
    base = GAMES[USUAL_GAME]
    if isinstance(game, type) and issubclass(game, base):
        try:
            return game()
        except TypeError as error:
            raise InputError(f"{game.__name__} cannot be made without arguments.") from error
    if not isinstance(game, base):
        raise InputError(f"{game!r} is not a game; give a subclass of Game, or a game's name.")
    return game


def game_name(game: Any) -> str:
    """The name under which `make_game` gives this game, or another of its class."""
    kind = type(make_game(game))
    names = (name for name, registered in GAMES.items() if registered is kind)
    return next(names, f"{kind.__module__}:{kind.__qualname__}")


def users_class(name: str, reload: bool = False) -> Any:
    """Import `module:Class`, from what is installed or else from the working folder.

    With `reload`, a module of the user's games that is already imported is read again.
    """
    if ":" not in name:
        raise InputError(f"{name} names no class; give module:Class.")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    target = name.strip().replace(".py:", ":")
    try:
        if reload and _holds_users_games(module := target.partition(":")[0]):
            importlib.reload(sys.modules[module])
        return pkgutil.resolve_name(target)
    except Exception as error:  # it is anyone's code
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"{name} cannot be imported ({cause}); give module:Class.") from error


def is_users_game(kind: Any) -> bool:
    is_game = isinstance(kind, type) and issubclass(kind, GAMES[USUAL_GAME])
    return is_game and not kind.__module__.startswith("seldcore.")


def _holds_users_games(module: str) -> bool:
    imported = module in sys.modules and module != "__main__"
    return imported and any(map(is_users_game, vars(sys.modules[module]).values()))


def with_game(options: Mapping[str, Any]) -> dict[str, Any]:
    """The environment's options over those that their game brings, with `game` as an object."""
    given = {name: value for name, value in options.items() if value is not None}
    game = make_game(given.get("game"))
    # Sound bends in a game that says so, whichever room it is played in.
    bending = {"diffraction": game.default_options.get("diffraction")}
    options = bending | replaced(game.default_options, given) | {"game": game}
    return {name: value for name, value in options.items() if value is not None}


def as_stored(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options that were read from a file, in which the game's name cannot import anything."""
    return {**options, "game": StoredName(options["game"])} if "game" in options else dict(options)

"""The games, one to a file. Each registers itself, and its docstring is its specification."""

import pkgutil
from importlib import import_module

from seldcore.navigation.games.find import Game
from seldcore.navigation.games.goal import GoalGame
from seldcore.navigation.games.registry import GAMES, make_game, register_game

__all__ = ["GAMES", "Game", "GoalGame", "make_game", "register_game"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

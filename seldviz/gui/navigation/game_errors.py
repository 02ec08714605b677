"""Telling an error in a user's own game from a fault of ours."""

import logging
import traceback
from pathlib import Path

from seldcore.errors import InputError
from seldcore.navigation.games.registry import is_users_game


def game_error(error: BaseException) -> InputError | None:
    """An error that names the game, file and line, if this one arose in a user's game."""
    if isinstance(error, InputError):  # the oracle and the rule report theirs as a driver's
        return game_error(error.__cause__) if error.__cause__ else None
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        kind, module = type(frame.f_locals.get("self")), frame.f_globals.get("__name__", "")
        if is_users_game(kind) and not module.startswith("seldcore."):
            logging.getLogger("seldviz").error("The game %s failed", kind.__name__, exc_info=error)
            return InputError(
                f"The game {kind.__name__} failed in {Path(frame.f_code.co_filename).name}, line "
                f"{line} ({type(error).__name__}: {error}); mend it and choose it again."
            )
    return None

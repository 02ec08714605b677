"""A way to win a `GoalGame`, by beam search in forks of the world."""

import numpy as np

from seldcore.navigation.games import GoalGame
from seldcore.navigation.world import World

_WIDTHS = (100, 1000)
"""How many states each step keeps, at the first try and at the second."""
_DEEPEST = 500
_CELL_M = 0.3
"""States in which everything stands this near, and the agent faces along one line, count as one."""


def search_game(world: World, game: GoalGame) -> list[int]:
    """Actions that win from the first copy or, if none are found, that put off the end longest."""
    for width in _WIDTHS:
        actions, wins = _beam_search(world, game, width)
        if wins:
            break
    return actions


def _beam_search(world: World, game: GoalGame, width: int) -> tuple[list[int], bool]:
    beam, lines, choices = world.fork(), np.zeros((1, 0), int), len(game.action_names)
    kept = np.arange(1)
    for _ in range(_DEEPEST):
        parents, actions = kept.repeat(choices), np.tile(np.arange(choices), len(kept))
        beam, lines = beam.take(parents), np.column_stack([lines[parents], actions])
        _, won, out_of_steps = game.step(beam, actions)
        if won.any():
            return lines[won.argmax()].tolist(), True
        ranked = np.argsort(game.distance_to_go_m(beam), kind="stable")
        ranked = ranked[~(beam.lost | out_of_steps)[ranked]]
        if not len(ranked):
            return lines[out_of_steps.argmax()].tolist(), False
        places = np.column_stack([beam.position, beam.sources.reshape(len(lines), -1)]) / _CELL_M
        cells = np.column_stack([places, beam.heading_deg % 180 / world.rules.turn_deg]).round()
        # Irrational weights give each row one number of its own, which is quicker to sort.
        keys = cells @ np.sqrt(np.arange(cells.shape[1]) + np.pi)
        kept = ranked[np.sort(np.unique(keys[ranked], return_index=True)[1])[:width]]
    return lines[kept[0]].tolist(), False

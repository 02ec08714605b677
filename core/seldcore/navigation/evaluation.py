"""How well an agent plays: wins, steps, steps over the fewest possible, and reward."""

import os
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.utils.seeding import np_random

from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.navigation.baselines import BASELINES, OracleAgent
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.episodes import Agent, Episodes
from seldcore.navigation.games import Game
from seldcore.navigation.scene_files import with_saved_game
from seldcore.progress import Progress, reporting, unreported

MAX_EPISODES = 10**6
_ORACLE_STEPS = 10_000
_LOADER = "seldcore.agents:load_agent"
"""Trained agents are built on this package, so their loader is found by name when it is needed."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of `evaluate`. Each array has shape (episodes,).

    Attributes
    ----------
    won : ndarray of bool
    steps : ndarray of int
    fewest_steps : ndarray of float
        The oracle's steps on the same layout, or NaN where it found no way.
    rewards : ndarray of float
        Each episode's total.
    exact : bool
        Whether `fewest_steps` are proven to be the fewest.
    """

    won: np.ndarray
    steps: np.ndarray
    fewest_steps: np.ndarray
    rewards: np.ndarray
    exact: bool

    def summary(self) -> dict[str, Any]:
        """Totals and means as plain numbers. A lost episode counts with all its steps."""
        known = np.isfinite(self.fewest_steps)
        fewest = float(self.fewest_steps[known].mean()) if known.any() else None
        return {
            "episodes": len(self.won),
            "wins": int(self.won.sum()),
            "win_rate": float(self.won.mean()),
            "mean_steps": float(self.steps.mean()),
            "mean_fewest_steps": fewest,
            "steps_over_fewest": float(self.steps[known].mean()) / fewest if fewest else None,
            "fewest_is_exact": self.exact,
            "mean_reward": float(self.rewards.mean()),
        }


def fewest_steps(episodes: Episodes) -> tuple[float, bool]:
    """The oracle's steps from where things stand (NaN if it fails), and whether they are exact."""
    fork, oracle = episodes.fork(_ORACLE_STEPS), OracleAgent()
    steps = sum(1 for _ in fork.play(oracle))
    # The oracle plans for the paper's game, so its route proves nothing about another.
    return steps if fork.won[0] else np.nan, oracle.exact and type(fork.game) is Game


def evaluate(
    agent: Agent | PathLike,
    episodes: int = 100,
    seed: int = 0,
    progress: Progress = unreported,
    **options: Any,
) -> Evaluation:
    """Play seeded episodes, so that all agents meet the same layouts and sounds.

    Parameters
    ----------
    agent : str, path or Agent
        A name in `BASELINES` ("random", "oracle"), "pretrained", a run's folder, a saved agent, or
        anything with `reset()` and `act(observation)`. An agent given by name or path plays with
        the options that it was trained with, unless `options` replace them.
    episodes : int
        How many to play, up to a million.
    seed : int
        The first episode's seed. Each later one has the next.
    progress : callable, optional
        Called with the share that is done, from 0 to 1.
    **options
        The options of `OtoWorld`. A `room` file that was saved from the tab also gives its rules
        and sounds.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> evaluate("oracle", episodes=3, sounds=["siren"]).summary()["wins"]
    3
    """
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes cannot be {episodes}; give from 1 to {MAX_EPISODES}.")
    if seed < 0:
        raise InputError(f"seed cannot be {seed}; give a whole number from 0 up.")
    options = with_saved_game(options)
    if isinstance(agent, str | os.PathLike):
        agent, options = _named_agent(os.fspath(agent), seed, options)
    played, rows = OtoWorld(**options).episodes, []
    for episode_seed in reporting(range(seed, seed + episodes), progress):
        played.reset(0, np_random(episode_seed)[0], reseeded=True)
        fewest, exact = fewest_steps(played)
        steps = sum(1 for _ in played.play(agent))
        rows.append((played.won[0], steps, fewest, played.total_rewards[0], exact))
    won, counts, fewests, rewards, exacts = map(np.array, zip(*rows, strict=True))
    return Evaluation(won, counts, fewests, rewards, bool(exacts.all()))


def _named_agent(name: str, seed: int, options: dict[str, Any]) -> tuple[Agent, dict[str, Any]]:
    """The agent, and the environment's options under which it is to play."""
    if name.lower() in BASELINES:
        # A seed of its own, or its actions would echo the draws that made the layout.
        agent = BASELINES[name.lower()](seed + 2**32)
        return agent, getattr(agent, "env_options", {}) | options
    if name.lower() == "pretrained":
        name = "pretrained"
    elif not Path(name).exists():
        names = ", ".join(BASELINES)
        raise InputError(f"{name} is not an agent; give {names}, pretrained or a RUN_DIR.")
    trained = pkgutil.resolve_name(_LOADER)(name, **options)
    return trained, trained.env_options

"""How well an agent plays: wins, steps, steps over the fewest possible, and reward."""

import os
import pkgutil
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.utils.seeding import np_random

from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.navigation.baselines import BASELINES, OracleAgent
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.episodes import Agent, Episodes
from seldcore.navigation.games import Game, GoalGame
from seldcore.navigation.games.pursuit import Pursuit
from seldcore.navigation.games.registry import users_class
from seldcore.navigation.random_episodes import RandomEpisodes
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
    won, lost : ndarray of bool
        An episode that is neither ran out of steps.
    steps : ndarray of int
    fewest_steps : ndarray of float
        The oracle's steps on the same layout, or NaN where it found no way.
    rewards : ndarray of float
        Each episode's total.
    exact : bool
        Whether `fewest_steps` are proven to be the fewest.
    compared : {"all", "won", "none"}
        The episodes whose steps are set against the oracle's. A loss can be quick, so only `find`
        and its like count all. Prey that must last to the limit counts none.
    shortcoming : str
        A sentence on what the game needs and a trained agent lacks, if there is anything.
    """

    won: np.ndarray
    steps: np.ndarray
    fewest_steps: np.ndarray
    rewards: np.ndarray
    exact: bool
    lost: np.ndarray
    compared: Literal["all", "won", "none"] = "all"
    shortcoming: str = ""

    def summary(self) -> dict[str, Any]:
        """Totals and means as plain numbers. A lost episode counts with all its steps."""
        known = np.isfinite(self.fewest_steps)
        fewest = float(self.fewest_steps[known].mean()) if known.any() else None
        counted = known & {"all": True, "won": self.won, "none": False}[self.compared]
        theirs = float(self.fewest_steps[counted].mean()) if counted.any() else None
        return {
            "episodes": len(self.won),
            "wins": int(self.won.sum()),
            "win_rate": float(self.won.mean()),
            "losses": int(self.lost.sum()),
            "timeouts": int((~self.won & ~self.lost).sum()),
            "mean_steps": float(self.steps.mean()),
            "mean_fewest_steps": fewest,
            "steps_over_fewest": float(self.steps[counted].mean()) / theirs if theirs else None,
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
    env: gymnasium.Env | None = None,
    **options: Any,
) -> Evaluation:
    """Play seeded episodes, so that all agents meet the same layouts and sounds.

    Parameters
    ----------
    agent : str, path or Agent
        A name in `BASELINES` ("random", "rule", "oracle"), "pretrained", a run's folder, a saved
        agent, or anything with `reset()` and `act(observation)`, which may be named as
        "module:Class". An agent given by name or path plays with its own `env_options`, unless
        `options` replace them.
    episodes : int
        How many to play, up to a million.
    seed : int
        The first episode's seed. Each later one has the next.
    progress : callable, optional
        Called with the share that is done, from 0 to 1.
    env : gymnasium.Env, optional
        An `OtoWorld` in any wrappers, to play in place of one that is made from `options`.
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
    if env is not None:
        if options or not isinstance(getattr(env, "unwrapped", None), OtoWorld):
            raise InputError("env must be one OtoWorld, wrapped or not; give it the options too.")
        options = _played(env).options
    if isinstance(agent, str | os.PathLike):
        agent, options = _named_agent(os.fspath(agent), seed, options)
    played, rows = _played(env or OtoWorld(**options)), []
    for episode_seed in reporting(range(seed, seed + episodes), progress):
        if env is None:  # which renders no sound for an agent that would ignore it
            played.reset(0, np_random(episode_seed)[0], reseeded=True)
            fewest, exact = fewest_steps(played)
            steps, reward = sum(1 for _ in played.play(agent)), played.total_rewards[0]
        else:
            observation, _ = env.reset(seed=episode_seed)
            fewest, exact = fewest_steps(played)
            steps, reward = _play_wrapped(env, agent, observation)
        rows.append((played.won[0], steps, fewest, reward, exact, played.world.lost[0]))
    won, counts, fewests, rewards, exacts, lost = map(np.array, zip(*rows, strict=True))
    lacks = agent.shortcoming_in(played.game) if hasattr(agent, "shortcoming_in") else ""
    exact = bool(exacts.all())
    return Evaluation(won, counts, fewests, rewards, exact, lost, _compared(played), lacks)


def _compared(played: Episodes) -> Literal["all", "won", "none"]:
    game = played.game
    if isinstance(game, Pursuit) and game.must_last(played.world.rules):
        return "none"
    like_find = type(game).is_lost is Game.is_lost and not isinstance(game, GoalGame)
    return "all" if like_find else "won"


def users_agent(name: str) -> Agent:
    """An agent from "module:Class", which may also name a function that makes one."""
    make = users_class(name)
    try:
        agent = make()
    except TypeError as error:
        raise InputError(f"{name} cannot be called without arguments ({error}).") from error
    if not (hasattr(agent, "reset") and hasattr(agent, "act")):
        raise InputError(f"{name} is not an agent; give it reset() and act(observation).")
    return agent


def _played(env: Any) -> RandomEpisodes:
    return env.unwrapped.episodes


def _play_wrapped(env: gymnasium.Env, agent: Agent, observation: Any) -> tuple[int, float]:
    """The steps and the total reward of an episode, as the wrappers give them."""
    played, steps, total, ended, truncated = _played(env), 0, 0.0, False, False
    played.introduce(agent)
    while not (ended or truncated):
        seen = played.world if getattr(agent, "sees_world", False) else observation
        observation, reward, ended, truncated, _ = env.step(agent.act(seen))
        steps, total = steps + 1, total + float(reward)
    return steps, total


def _named_agent(name: str, seed: int, options: dict[str, Any]) -> tuple[Agent, dict[str, Any]]:
    """The agent, and the environment's options under which it is to play."""
    own = re.fullmatch(r"[\w.]+:[\w.]+", name) and not Path(name).exists()
    baselines = {key.lower(): make for key, make in BASELINES.items()}
    if own or name.lower() in baselines:
        # A seed of its own, or its actions would echo the draws that made the layout.
        agent = users_agent(name) if own else baselines[name.lower()](seed + 2**32)
        return agent, getattr(agent, "env_options", {}) | options
    if name.lower() == "pretrained":
        name = "pretrained"
    elif Path(name).suffix.lower() == ".py":
        raise InputError(
            f"{name} is a Python file; from its folder, give its agent as {Path(name).stem}:Class."
        )
    elif not Path(name).exists():
        names = ", ".join(BASELINES)
        raise InputError(
            f"{name} is not an agent; give {names}, pretrained, a RUN_DIR or module:Class."
        )
    trained = pkgutil.resolve_name(_LOADER)(name, **options)
    return trained, trained.env_options

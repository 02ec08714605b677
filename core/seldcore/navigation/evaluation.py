"""How well an agent plays: wins, steps, steps over the fewest possible, and reward."""

import copy
import dataclasses
import os
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.navigation.baselines import Agent, OracleAgent, RandomAgent, play_in_silence
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.games import Game
from seldcore.navigation.scene_files import with_saved_game
from seldcore.navigation.world import World
from seldcore.progress import Progress, reporting, unreported

BASELINES = ("random", "oracle")
MAX_EPISODES = 10**6
_ORACLE_STEPS = 10_000
_LOADER = "seldcore.agents:load_agent"
"""Trained agents are built on this package, so their loader is found by name when it is needed."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Each array has a value an episode."""

    won: np.ndarray
    steps: np.ndarray
    fewest_steps: np.ndarray
    """The oracle's steps on the same layout, or NaN where it found no way."""
    rewards: np.ndarray
    exact: bool
    """Whether `fewest_steps` are proven to be the fewest."""

    def summary(self) -> dict[str, Any]:
        """A lost episode counts with all the steps that it took."""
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


def fewest_steps(world: World, game: Game | None = None, copy_index: int = 0) -> tuple[float, bool]:
    """The oracle's steps from where things stand (NaN if it fails), and whether they are exact."""
    alone = world.alone(copy_index)
    alone.rules = dataclasses.replace(world.rules, max_steps=int(alone.steps[0]) + _ORACLE_STEPS)
    oracle = OracleAgent(alone)
    steps = list(play_in_silence(oracle, alone, copy.deepcopy(game) or Game()))
    own_rules = game is not None and type(game) is not Game  # the oracle plans for the paper's
    return len(steps) if not steps or steps[-1][1] else np.nan, oracle.exact and not own_rules


def evaluate(
    agent: Agent | PathLike,
    episodes: int = 100,
    seed: int = 0,
    progress: Progress = unreported,
    **options: Any,
) -> Evaluation:
    """Play episodes with seeds from `seed` up, so that all agents meet the same layouts and sounds.

    `agent` is "random", "oracle", or anything with `reset()` and `act(observation)`. `options` are
    the environment's.
    """
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes cannot be {episodes}; give from 1 to {MAX_EPISODES}.")
    if seed < 0:
        raise InputError(f"seed cannot be {seed}; give a whole number from 0 up.")
    options = with_saved_game(options)
    if isinstance(agent, str) and agent.lower() in (*BASELINES, "pretrained"):
        agent = agent.lower()
    elif isinstance(agent, str | os.PathLike) and not Path(agent).exists():
        raise InputError(f"{agent} is not an agent; give random, oracle, pretrained or a RUN_DIR.")
    if isinstance(agent, str | os.PathLike) and agent not in BASELINES:
        agent = trained = pkgutil.resolve_name(_LOADER)(agent, **options)
        options = trained.env_options
    env = OtoWorld(**options)
    rows = []
    for episode_seed in reporting(range(seed, seed + episodes), progress):
        observation, _ = env.reset(seed=episode_seed)
        fewest, exact = fewest_steps(env.world, env.game)
        if isinstance(agent, str):
            # A seed of its own, or its actions would echo the draws that made the layout.
            deaf = (
                RandomAgent(episode_seed + 2**32) if agent == "random" else OracleAgent(env.world)
            )
            steps = list(play_in_silence(deaf, env.world, env.game))
        else:
            steps = list(_play(agent, env, observation))
        rows.append((steps[-1][1], len(steps), fewest, sum(step[0] for step in steps), exact))
    won, counts, fewests, rewards, exacts = map(np.array, zip(*rows, strict=True))
    return Evaluation(won, counts, fewests, rewards, bool(exacts.all()))


def _play(agent: Agent, env: OtoWorld, observation: Any) -> Iterator[tuple[float, bool]]:
    agent.reset()
    won = out_of_steps = False
    while not (won or out_of_steps):
        observation, reward, won, out_of_steps, _ = env.step(agent.act(observation))
        yield reward, won

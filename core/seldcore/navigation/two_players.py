"""Predator and prey as a PettingZoo environment, in which each hears the other's steps."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import parallel_to_aec

from seldcore.errors import InputError
from seldcore.navigation.episodes import row_of
from seldcore.navigation.games import make_game
from seldcore.navigation.games.pursuit import Pursuit, footstep_gain
from seldcore.navigation.random_episodes import RandomEpisodes
from seldcore.navigation.world import Action, World

PLAYERS = ("predator", "prey")


class PredatorAndPrey(ParallelEnv):
    """Two agents with the same four actions and the same ears, who move at once.

    Each observation is as in `OtoWorld`. The other player sounds as `footsteps`, which are quieter
    after a turn than after a move. Each is rewarded as it is when it plays its side alone, except
    that a predator which is outlasted has lost. Each `info` has `won`, `lost`, `position`,
    `heading_deg` and, with `separate_sources`, `source_signals`, the other player's first.

    Parameters
    ----------
    game : {"chase", "escape"}
        In "chase" the prey escapes by lasting until `max_steps`, which terminates the episode. In
        "escape" it must reach a goal, which both hear, and the step limit truncates it as a draw.
    render_mode : {None, "rgb_array"}
    **options
        Those of `OtoWorld`. `position` is the predator's, and the first source is the prey.

    Examples
    --------
    >>> players = parallel_env()
    >>> players.reset(seed=0)[0]["prey"].shape
    (2, 4000)
    """

    metadata = {"name": "predator_and_prey_v0", "render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, game: Any = "chase", render_mode: str | None = None, **options: Any) -> None:
        pursuit = make_game(game)
        if not isinstance(pursuit, Pursuit):
            raise InputError(f"{game} is not a game for two; give chase or escape.")
        if options.get("other_side"):
            raise InputError("Two players take both sides already; leave out other_side.")
        if not pursuit.own_sounds and options.get("sounds") is None:
            options["sounds"] = "footsteps"
        options |= {"game": pursuit, "other_side": not pursuit.agent_hunts}
        self._game, self._episodes = pursuit, RandomEpisodes(1, render_mode, options)
        # The prey has a hearing of its own, through which it hears the same world from its side.
        self._preys_hearing = RandomEpisodes(1, None, options).hearing
        self.render_mode, self._rng = render_mode, np_random()[0]
        self.possible_agents, self.agents = list(PLAYERS), list[str]()
        self.observation_spaces = dict.fromkeys(PLAYERS, self._episodes.observation_space)
        self.action_spaces = {name: spaces.Discrete(len(Action)) for name in PLAYERS}

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict, dict]:
        if seed is not None:
            self._rng = np_random(seed)[0]
        episodes, self.agents = self._episodes, list(PLAYERS)
        episodes.reset(0, self._rng, seed is not None)
        playing = episodes.hearing.playing[0]
        self._preys_hearing.start(episodes.world, 0, playing, self._rng.random(len(playing)))
        return self._observe(dict.fromkeys(PLAYERS, Action.FORWARD), None)

    def step(self, actions: dict[str, Any]) -> tuple[dict, dict, dict, dict, dict]:
        if not all(name in actions and actions[name] in range(len(Action)) for name in PLAYERS):
            raise InputError(
                f"The actions cannot be {actions!r}; give each player one from 0 to 3."
            )
        episodes, world, rules = self._episodes, self._episodes.world, self._episodes.world.rules
        self._game.steer(world, actions["prey"])
        before_m = [self._game.distance_to_go_m(view)[0] for view in self._views()]
        over = np.logical_or(*episodes.step(actions["predator"])[1:])[0]
        escaped = world.lost[0] or (over and rules.n_sources == 1)
        winner = "predator" if episodes.won[0] else "prey" if escaped else None
        game, rewards = self._game, {}
        for name, view, from_m in zip(PLAYERS, self._views(), before_m, strict=True):
            if winner in (None, name):
                reward = game.step_reward(view.rules) + rules.found_reward * (name == winner)
            else:
                reward = game.loss_rewards(view)[0]
            gained_m = from_m - game.distance_to_go_m(view)[0]
            rewards[name] = float(reward + rules.dense_reward * gained_m)
        self.agents = [] if over else self.agents
        observations, infos = self._observe(actions, winner)
        ended = dict.fromkeys(PLAYERS, winner is not None)
        out_of_steps = dict.fromkeys(PLAYERS, bool(over) and winner is None)
        return observations, rewards, ended, out_of_steps, infos

    def render(self) -> np.ndarray | None:
        from seldcore.navigation.picture import picture

        return picture(self._episodes.world, 0) if self.render_mode else None

    def _views(self) -> tuple[World, World]:
        """A fork of the world for each player, in which it is the agent."""
        return self._episodes.world.fork(), self._game.opponents_view(self._episodes.world)

    def _observe(self, actions: dict[str, Any], winner: str | None) -> tuple[dict, dict]:
        episodes, observations, infos = self._episodes, {}, {}
        views, hearings = self._views(), (episodes.hearing, self._preys_hearing)
        for name, other, view, hearing in zip(PLAYERS, PLAYERS[::-1], views, hearings, strict=True):
            view.gains[0, 0] *= footstep_gain(actions[other])
            heard, signals = hearing.observe(view, episodes.all_copies)
            observations[name] = row_of(heard, 0)
            pose = {"position": view.position[0], "heading_deg": view.heading_deg[0]}
            infos[name] = pose | {"won": name == winner, "lost": other == winner}
            if episodes.senses.separate_sources:
                infos[name]["source_signals"] = signals[0]
        return observations, infos


parallel_env = PredatorAndPrey


def env(**options: Any) -> AECEnv:
    """The same game for code that lets the players act in turn.

    Parameters
    ----------
    **options
        Those of `PredatorAndPrey`.

    Examples
    --------
    >>> players = env(game="escape", sounds=["bird"])
    >>> players.reset(seed=0)
    >>> players.agent_selection
    'predator'
    """
    return parallel_to_aec(parallel_env(**options))

"""The rooms in which an agent trains, stepped as one, and the sounds on which it is scored."""

import os
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

from seldcore.agents.networks import QNetwork
from seldcore.agents.run_options import TRAINING_AIDS
from seldcore.agents.scores import separation_scores
from seldcore.agents.separation import Separating, separate_observations
from seldcore.agents.settings import TrainingSettings
from seldcore.agents.variety import VARIED_ROOMS, varied_sounds
from seldcore.errors import InputError
from seldcore.navigation.games import make_game
from seldcore.navigation.layouts import PLACES
from seldcore.navigation.loops import load_loops
from seldcore.navigation.settings import Senses, chosen_settings
from seldcore.navigation.vector_environment import VectorOtoWorld
from seldcore.simulation.room_files import ROOM_OPTIONS

MIN_OBSERVATION_S = 0.1
Wrapped = Env | VectorEnv | Callable[[], Env]


def options_of_env(env: Wrapped) -> dict[str, Any]:
    """The options of the OtoWorld inside the wrappers, less any sounds that a run cannot keep."""
    inner = (env() if callable(env) else env).unwrapped
    inner = getattr(inner, "envs", [inner])[0].unwrapped
    if not hasattr(inner, "episodes"):
        raise InputError("env is not an OtoWorld; give one, or a vector environment of them.")
    options = dict(inner.episodes.options)
    sounds = options.get("sounds")
    listed = sounds if isinstance(sounds, list | tuple) else [sounds]
    if not all(isinstance(sound, str | os.PathLike) for sound in listed):
        options.pop("sounds", None)
    return options


def _vector_of(env: Wrapped, rooms: int) -> VectorEnv:
    if not isinstance(env, VectorEnv):
        return SyncVectorEnv([env if callable(env) else partial(deepcopy, env)] * rooms)
    if env.num_envs != rooms or env.metadata["autoreset_mode"] != AutoresetMode.NEXT_STEP:
        raise InputError(f"env must have {rooms} copies that reset on the next step.")
    return env


class TrainingEnvironments:
    """Vector environments of several kinds of room, stepped as one, with next-step resets."""

    def __init__(
        self,
        settings: TrainingSettings,
        env_options: Mapping[str, Any],
        seed: int,
        env: Wrapped | None = None,
    ) -> None:
        if env is not None and (settings.varied_rooms or settings.varied_sounds):
            raise InputError("The rooms and sounds of env cannot be varied; leave that out.")
        options = {**TRAINING_AIDS, **env_options}
        if settings.varied_sounds:
            rate = options.get("sample_rate", Senses.sample_rate)
            made_up = varied_sounds(settings.varied_sounds, rate, settings.seed)
            options["sounds"] = [*load_loops(options.get("sounds"), rate).values(), *made_up]
        bare = {name: options[name] for name in options.keys() - {*ROOM_OPTIONS, *PLACES}}
        counts = make_game(options.get("game")).source_counts
        others = [
            VectorOtoWorld(count, **bare | changes)
            for share, changes in VARIED_ROOMS
            if settings.varied_rooms and (count := round(share * settings.rooms))
            if changes.get("n_sources", counts[0]) in counts
        ]
        rooms = settings.rooms - sum(other.num_envs for other in others)
        own = VectorOtoWorld(rooms, **options) if env is None else _vector_of(env, rooms)
        self._envs = [own, *others]
        self.options, senses = options, chosen_settings(Senses, options)
        if senses.ambisonic_order or senses.observation_s < MIN_OBSERVATION_S:
            raise InputError(
                f"An agent needs two ears and observations of at least {MIN_OBSERVATION_S} s; "
                "change the room's options."
            )

        self.kinds = np.repeat(range(len(self._envs)), [env.num_envs for env in self._envs])
        firsts = [env.reset(seed=seed + 1000 * kind)[0] for kind, env in enumerate(self._envs)]
        self.observations = _joined(firsts)
        self.fresh = np.ones(settings.rooms, bool)
        """The observation is an episode's first."""
        self.over = np.zeros(settings.rooms, bool)
        """The observation is an episode's last."""
        self.alone = np.zeros(settings.rooms, bool)
        """Only one source still sounds."""

    @property
    def sound(self) -> np.ndarray:
        observations = self.observations
        return observations["sound"] if isinstance(observations, dict) else observations

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the rewards, which rooms have been won or lost, and which have been won."""
        results = [env.step(actions[self.kinds == kind]) for kind, env in enumerate(self._envs)]
        *parts, infos = zip(*results, strict=True)
        self.observations, rewards, ended, out_of_steps = map(_joined, parts)
        self.fresh, self.over = self.over, ended | out_of_steps
        heard = _joined([(info["sounding"] & info["calling"]).sum(axis=1) for info in infos])
        self.alone = (heard == 1) & ~self.over
        return rewards, ended, _joined([info["won"] for info in infos])


def _joined(batches: Any) -> Any:
    if isinstance(batches[0], dict):
        return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}
    return np.concatenate(batches)


class ValidationSet:
    """Fixed first observations, with each source's own signal, that only score the separator."""

    def __init__(self, env_options: Mapping[str, Any], scored_s: float = 8) -> None:
        options = {**env_options, "separate_sources": True}
        if len(options.get("source_positions", ())) != 2:
            options |= {"n_sources": 2, "source_positions": None, "position": None}
        excerpts = int(np.ceil(scored_s / options.get("observation_s", Senses.observation_s)))
        try:
            signals = VectorOtoWorld(excerpts, **options).reset(seed=2**40)[1]["source_signals"]
        except InputError:  # a room with space for one source only, or a game of one
            signals = np.zeros((0, 2, 2, 1))
        power = np.square(signals).mean(axis=(2, 3))
        # A source that is pausing or out of earshot has no score.
        self._signals = signals[power.min(axis=1) > 1e-3 * power.max(axis=1)]

    def scores_db(self, network: QNetwork) -> np.ndarray:
        """The mean SI-SDR and SI-SIR, or NaN for an agent that does not separate."""
        if not (len(self._signals) and isinstance(network, Separating)):
            return np.full(2, np.nan)
        estimates = separate_observations(network, self._signals.sum(axis=1))
        return np.mean(list(map(separation_scores, self._signals, estimates)), axis=(0, 2))

"""Many copies of OtoWorld, stepped together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from seldcore.errors import InputError
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.episodes import row_of
from seldcore.navigation.random_episodes import RandomEpisodes, info_of
from seldcore.navigation.settings import Rules

MAX_COPIES = 2**16


class VectorOtoWorld(VectorEnv):
    """Many rooms at once. With seed `s`, copy `i` plays what seed `s + i` plays in `OtoWorld`.

    Observations, rewards and the arrays of `info` gain a first axis of length `num_envs`.

    Parameters
    ----------
    num_envs : int
        The number of copies, up to 65,536.
    render_mode : {None, "rgb_array"}
    autoreset_mode : {"NextStep", "SameStep"}
        When a copy whose episode has ended starts its next one.
    max_episode_steps : int, optional
        Truncates episodes as Gymnasium's `TimeLimit` does.
    **options
        Those of `OtoWorld`.

    Examples
    --------
    >>> import gymnasium
    >>> rooms = gymnasium.make_vec("seldcore.navigation:OtoWorld-v0", 8, sounds=["siren"])
    >>> rooms.reset(seed=0)[0].shape
    (8, 2, 4000)
    """

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(num_envs, int | np.integer) or not 1 <= num_envs <= MAX_COPIES:
            raise InputError(f"num_envs cannot be {num_envs!r}; give from 1 to {MAX_COPIES}.")
        modes = (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)
        if autoreset_mode not in (*modes, *(mode.value for mode in modes)):
            raise InputError(
                f"autoreset_mode cannot be {autoreset_mode}; give NextStep or SameStep."
            )
        self._time_limit = np.inf  # Gymnasium spells "no limit" as None or as -1
        if max_episode_steps not in (None, -1):
            steps = Rules.declared()["max_steps"]
            self._time_limit = steps.checked("max_episode_steps", max_episode_steps)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.episodes = RandomEpisodes(num_envs, render_mode, options)
        self.world, self.game = self.episodes.world, self.episodes.game
        self.senses, self.sound_names = self.episodes.senses, self.episodes.sound_names
        self.metadata = OtoWorld.metadata | {
            "autoreset_mode": AutoresetMode(autoreset_mode),
            "render_fps": 1 / self.senses.observation_s,
        }
        self.single_observation_space = self.episodes.observation_space
        self.single_action_space = Discrete(len(self.game.action_names))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._rngs = [np_random()[0] for _ in range(num_envs)]

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            seeds = seed if isinstance(seed, Sequence) else range(seed, seed + self.num_envs)
            if len(seeds) != self.num_envs:
                raise InputError(f"There are {len(seeds)} seeds; give one, or one for each room.")
            super().reset(seed=seeds[0])
            self._rngs = [np_random(each)[0] for each in seeds]
        for copy, rng in enumerate(self._rngs):
            self.episodes.reset(copy, rng, seed is not None, options)
        return self._observe()

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        restarting = self.episodes.over
        rewards, ended, out_of_steps = self.episodes.step(actions)
        out_of_steps |= self.world.steps >= self._time_limit
        self.episodes.over |= out_of_steps
        final: dict[str, Any] = {}
        if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            rewards[restarting], ended[restarting], out_of_steps[restarting] = 0, False, False
        else:
            restarting = ended | out_of_steps
            final = self._final(restarting) if restarting.any() else {}
        for copy in np.flatnonzero(restarting).tolist():
            self.episodes.reset(copy, self._rngs[copy])
        observations, info = self._observe()
        return observations, rewards, ended, out_of_steps, info | final

    def render(self) -> tuple[np.ndarray, ...] | None:
        from seldcore.navigation.picture import picture

        copies = range(self.num_envs)
        return tuple(picture(self.world, copy) for copy in copies) if self.render_mode else None

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        observations, info = self.episodes.observe(self.episodes.all_copies)
        return observations, info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}

    def _final(self, over: np.ndarray) -> dict[str, Any]:
        final: dict[str, Any] = {}
        copies = np.flatnonzero(over)
        observations, info = self.episodes.observe(copies)
        for row, copy in enumerate(copies.tolist()):
            last = {"final_obs": row_of(observations, row), "final_info": info_of(info, row)}
            final = self._add_info(final, last, copy)
        return final

"""OtoWorld as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from seldcore.navigation.episodes import row_of
from seldcore.navigation.random_episodes import RandomEpisodes, info_of


class OtoWorld(gymnasium.Env):
    """An agent with two ears walks to each sound in a room and turns it off.

    That is the game `find`, which is described here. For the others, see `games.GAMES`.

    Actions: 0 forward, 1 backward, 2 turn right, 3 turn left. A move that would come within 0.15 m
    of a wall leaves the agent where it is.

    Observation: float32 (2, samples), left ear first, lasting as long as the step. With
    `ambisonic_order` it is AmbiX in the agent's own axes. With `observe_pose` it is a dictionary of
    that `sound` and the `pose`: x, y and heading in degrees.

    Reward: −0.5 for each action and 100 for each source whose radius the agent enters. The episode
    terminates when all are off, and is truncated after `max_steps`.

    Info: `position`, `heading_deg` (counter-clockwise from +x) and `sources` (the x, y of those
    that still sound), and `won` and `lost`, which are true only on the step that wins or loses.
    With a row for every source: `source_positions`, `sounding`, `calling`, `sound_indices` (into
    `sound_names`) and, with `separate_sources`, `source_signals`.

    Parameters
    ----------
    render_mode : {None, "rgb_array"}
        With "rgb_array", `render` gives the room from above as (480, 480, 3) bytes.
    **options
        The fields of `Rules` and `Senses`; `room` and the options of `make_room`; `sounds`;
        `game`, as a name, "module:Class" or a `Game`; and `source_positions`, `position` and
        `heading_deg`, which `reset` takes too.
        Lengths are in metres, angles in degrees and times in seconds.

    Examples
    --------
    >>> env = gymnasium.make("seldcore.navigation:OtoWorld-v0", sounds=["phone", "siren"])
    >>> sound, info = env.reset(seed=0)
    >>> sound.shape
    (2, 4000)
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self.render_mode, self.episodes = render_mode, RandomEpisodes(1, render_mode, options)
        self.world, self.game = self.episodes.world, self.episodes.game
        self.senses, self.sound_names = self.episodes.senses, self.episodes.sound_names
        self.observation_space = self.episodes.observation_space
        self.action_space = gymnasium.spaces.Discrete(len(self.game.action_names))
        self.metadata = {**self.metadata, "render_fps": 1 / self.senses.observation_s}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode, on a new layout and with new sounds.

        Parameters
        ----------
        seed : int, optional
            Decides this episode and all that follow it.
        options : dict, optional
            For this episode alone: `position` (x, y) and `source_positions` (sources, 2) in metres,
            and `heading_deg`, counter-clockwise from +x.

        Returns
        -------
        observation : ndarray of float32, shape (channels, samples), or dict
            A dictionary holds that as `sound`, beside the `cue` (samples,) or the `pose` (3,).
        info : dict
            With the keys that the class describes.

        Examples
        --------
        >>> env = OtoWorld(sounds=["siren"])
        >>> env.reset(seed=0, options={"position": (1, 2)})[1]["position"]
        array([1., 2.])
        """
        super().reset(seed=seed)
        self.episodes.reset(0, self.np_random, seed is not None, options)
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play one action, and listen for `observation_s` seconds.

        Parameters
        ----------
        action : int
            0 (forward), 1 (backward), 2 (turn right) or 3 (turn left), or a game's own.

        Returns
        -------
        observation : ndarray of float32, shape (channels, samples), or dict
            As `reset` gives it.
        reward : float
        terminated : bool
            Whether the game is won or lost. `info["won"]` says which.
        truncated : bool
            Whether it has run out of steps.
        info : dict

        Examples
        --------
        >>> env = OtoWorld(sounds=["siren"], heading_deg=0)
        >>> _ = env.reset(seed=0)
        >>> sound, reward, terminated, truncated, info = env.step(3)
        >>> reward, float(info["heading_deg"])
        (-0.5, 30.0)
        """
        rewards, ended, out_of_steps = self.episodes.step(action)
        observation, info = self._observe()
        return observation, float(rewards[0]), bool(ended[0]), bool(out_of_steps[0]), info

    def render(self) -> np.ndarray | None:
        """Draw the room from above, with x to the right and y upwards.

        Returns
        -------
        ndarray of uint8, shape (480, 480, 3), or None
            None unless the environment was made with `render_mode="rgb_array"`.

        Examples
        --------
        >>> env = OtoWorld(render_mode="rgb_array", sounds=["siren"])
        >>> _ = env.reset(seed=0)
        >>> env.render().shape
        (480, 480, 3)
        """
        from seldcore.navigation.picture import picture

        return picture(self.world, 0) if self.render_mode else None

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        observations, info = self.episodes.observe(self.episodes.all_copies)
        return row_of(observations, 0), info_of(info, 0)

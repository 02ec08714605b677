"""A trained agent, ready to play or to separate."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import torch

from seldcore.agents import checkpoints
from seldcore.agents.networks import new_network, one_thread
from seldcore.agents.run_files import WEIGHTS, rows_of
from seldcore.agents.run_options import overridden
from seldcore.agents.separation import separated_blocks
from seldcore.agents.settings import TrainingSettings
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.navigation.games import Game
from seldcore.navigation.games.registry import as_stored, game_name


class TrainedAgent:
    """An agent with its weights, as `load_agent` returns it.

    Attributes
    ----------
    env_options : dict
        Options for `gymnasium.make` that give the environment which it was trained for.
    q_values : ndarray, shape (4,)
        The value that it gave each action, the last time that it acted.
    network : QNetwork
    settings : TrainingSettings
    """

    def __init__(self, name: PathLike, env_options: Mapping[str, Any]) -> None:
        path = weights_path(name)
        tensors, self.description = checkpoints.read_checkpoint(path)
        self.env_options = overridden(as_stored(self.description["environment"]), env_options)
        self.description["environment"] = dict(self.env_options)
        if env_options.get("game") is not None:
            self.description["environment"]["game"] = game_name(env_options["game"])
        self.settings = TrainingSettings().changed(self.description["settings"])
        self.history = rows_of(tensors["history"].tolist()) if "history" in tensors else []
        self.network = new_network(self.settings, self.env_options)
        checkpoints.load_weights(self.network, checkpoints.under("agent", tensors), path)
        self.q_values, self.encoder = np.zeros(4, np.float32), self.network.encoder(1)
        self.reset()

    def reset(self) -> None:
        """Forget the last episode. Call it before each new one."""
        self._last_action: int | None = None

    def act(self, observation: Any) -> int:
        """Choose the next action. The agent takes it that the last one it chose was played.

        Parameters
        ----------
        observation : ndarray, shape (2, samples), or dict
            As the environment gives it, left ear first.

        Returns
        -------
        int
            0 (forward), 1 (backward), 2 (turn right) or 3 (turn left).
        """
        last = np.array([self._last_action or 0]), np.array([self._last_action is None])
        with torch.no_grad(), one_thread():
            state = self.encoder(self._batched(observation), *last)
            self.q_values = self.network(torch.from_numpy(state))[0].numpy()
        self._last_action = int(self.q_values.argmax())
        return self._last_action

    def shortcoming_in(self, game: Game) -> str:
        """A sentence on what a game that it has acted in needs and it lacks, if anything."""
        return shortcoming("This agent", game, len(self.q_values), self.network.needs_cue)

    def separate(self, stereo: np.ndarray, sample_rate: int, sources: int = 2) -> np.ndarray:
        """Split a stereo sound into sources that stay in their places.

        Parameters
        ----------
        stereo : ndarray, shape (frames, 2)
        sample_rate : int
            In hertz.
        sources : int
            How many there are, from 2 to 6.

        Returns
        -------
        ndarray, shape (sources, frames, 2)
            Each source at both channels. They sum to `stereo`.

        Examples
        --------
        >>> from seldcore.agents import load_agent
        >>> stereo = np.random.default_rng(0).normal(size=(8000, 2))
        >>> load_agent().separate(stereo, 8000).shape
        (2, 8000, 2)
        """
        stereo = np.asarray(stereo)
        blocks = separated_blocks(self.network, stereo, sample_rate, sources, "The sound")
        return np.concatenate(list(blocks), axis=1)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a .safetensors file that `load_agent` reads, without what resuming needs.

        Parameters
        ----------
        path : str or path
        overwrite : bool
            Whether it may replace a file that is not a saved agent.
        """
        tensors = checkpoints.prefixed("agent", self.network.state_dict())
        checkpoints.write_checkpoint(path, tensors, self.description, overwrite=overwrite)

    def _batched(self, observation: Any) -> Any:
        parts = observation if isinstance(observation, Mapping) else {"sound": observation}
        batch = {name: np.array([part], np.float32, order="C") for name, part in parts.items()}
        sound = batch["sound"][0]
        stereo = sound.ndim == 2 and len(sound) == 2 and sound.size and np.isfinite(sound).all()
        if not (stereo or self.description.get("wrapped")):
            raise InputError(
                f"An observation of shape {sound.shape} is not finite stereo; give (2, samples)."
            )
        return self.network.inputs(batch)


def shortcoming(agent: str, game: Game, actions: int, hears_cue: bool) -> str:
    """A sentence on what `game` needs beyond an agent's number of actions and its hearing."""
    if unknown := game.action_names[actions:]:
        return f"{agent} cannot {' or '.join(unknown)}, which this game needs."
    if game.cue_s and not hears_cue:
        return f"{agent} does not hear the cue, which this game needs."
    return ""


def weights_path(name: PathLike) -> Path:
    if name == "pretrained":
        return Path(str(files("seldviz_resources") / "agents" / "pretrained.safetensors"))
    path = Path(name) / WEIGHTS if Path(name).is_dir() else Path(name)
    if not path.is_file():
        cause = f"holds no {WEIGHTS}" if Path(name).is_dir() else "does not exist"
        raise InputError(f"{name} {cause}; give pretrained, a run folder or a saved agent.")
    return path

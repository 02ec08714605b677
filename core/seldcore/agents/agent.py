"""A trained agent, ready to play or to separate."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import torch

from seldcore.agents.checkpoints import (
    load_weights,
    prefixed,
    read_checkpoint,
    under,
    write_checkpoint,
)
from seldcore.agents.networks import Network, new_network, one_thread
from seldcore.agents.run_files import WEIGHTS
from seldcore.agents.run_options import overridden
from seldcore.agents.separation import separated_blocks
from seldcore.agents.settings import TrainingSettings
from seldcore.errors import InputError
from seldcore.files import PathLike


class Agent:
    def __init__(self, network: Network, description: Mapping[str, Any]) -> None:
        self.network, self.description = network, description
        self.settings = TrainingSettings().changed(description["settings"])
        self.env_options: dict[str, Any] = dict(description["environment"])
        """Options for `gymnasium.make` that give the environment which it was trained for."""
        self.q_values = np.zeros(4, np.float32)
        """What it took each action to be worth, the last time that it acted."""
        self.senses = network.senses(1)
        self.reset()

    def reset(self) -> None:
        """An episode starts."""
        self._last_action: int | None = None

    def act(self, observation: Any) -> int:
        last = np.array([self._last_action or 0]), np.array([self._last_action is None])
        with torch.no_grad(), one_thread():
            state = self.senses(self._batched(observation), *last)
            self.q_values = self.network(torch.from_numpy(state))[0].numpy()
        self._last_action = int(self.q_values.argmax())
        return self._last_action

    def separate(self, stereo: np.ndarray, sample_rate: int, sources: int = 2) -> np.ndarray:
        """(frames, 2) gives (sources, frames, 2), which sum to it."""
        blocks = separated_blocks(
            self.network, np.asarray(stereo), sample_rate, sources, "The sound"
        )
        return np.concatenate(list(blocks), axis=1)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a .safetensors file that `load_agent` reads, without what resuming needs."""
        tensors = prefixed("agent", self.network.state_dict())
        write_checkpoint(path, tensors, self.description, overwrite=overwrite)

    def _batched(self, observation: Any) -> Any:
        with_pose = isinstance(observation, Mapping)
        sound = np.array(observation["sound"] if with_pose else observation, np.float32, order="C")
        if sound.ndim != 2 or len(sound) != 2 or not sound.size or not np.isfinite(sound).all():
            raise InputError(
                f"An observation of shape {sound.shape} is not finite stereo; give (2, samples)."
            )
        if self.settings.preset != "paper":
            return sound[None]
        if not with_pose:
            raise InputError(
                "The paper's agent needs its pose; make the room with its env_options."
            )
        return {"sound": sound[None], "pose": np.array([observation["pose"]], np.float32)}


def weights_path(name: PathLike) -> Path:
    if name == "pretrained":
        return Path(str(files("seldviz_resources") / "agents" / "pretrained.safetensors"))
    path = Path(name) / WEIGHTS if Path(name).is_dir() else Path(name)
    if not path.is_file():
        cause = f"holds no {WEIGHTS}" if Path(name).is_dir() else "does not exist"
        raise InputError(f"{name} {cause}; give pretrained, a run folder or a saved agent.")
    return path


def read_agent(name: PathLike, env_options: Mapping[str, Any]) -> Agent:
    path = weights_path(name)
    tensors, description = read_checkpoint(path)
    description["environment"] = overridden(description["environment"], env_options)
    settings = TrainingSettings().changed(description["settings"])
    network = new_network(settings, description["environment"])
    load_weights(network, under("agent", tensors), path)
    return Agent(network, description)

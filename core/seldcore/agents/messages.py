"""What an agent in another process tells the one that started it. Nothing here needs torch."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from seldcore.agents.run_files import Metrics
from seldcore.agents.settings import TrainingSettings


class RunStatus(NamedTuple):
    """How far a run or a saved agent has come."""

    settings: TrainingSettings
    env_options: dict[str, Any]
    history: list[Metrics]


class Mind(NamedTuple):
    """What lies behind the coming action. Places are metres ahead + i × metres to the left."""

    action: int
    q_values: np.ndarray
    masks: np.ndarray | None = None
    """(sources, frames, frequencies), from 0 to 1, or None if the agent does not separate."""
    level_db: np.ndarray = np.empty(0)
    """(frames, frequencies), under the loudest bin."""
    top_hz: float = 0
    sounds: np.ndarray = np.empty(0)
    """(sources, samples, 2), at the rate that was asked for."""
    guesses: Mapping[int, complex] = {}
    """Where it takes each source to be, by the index of its mask. Higher indices have no mask."""
    belief: np.ndarray | None = None
    """A square picture from 0 to 1, (left, ahead), with the agent in the middle."""
    reach_m: float = 0
    """From the middle of that picture to its edge."""

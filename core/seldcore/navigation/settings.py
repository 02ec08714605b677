"""The environment's settings, other than its room's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from seldcore.settings import Settings, setting
from seldcore.spatial.harmonics import MAX_ORDER

MAX_SOURCES = 256
Group = TypeVar("Group", bound=Settings)


@dataclass(frozen=True)
class Rules(Settings):
    """The defaults are the paper's."""

    n_sources: int = setting(2, "Sources", "How many sources sound.", low=1, high=MAX_SOURCES)
    step_m: float = setting(
        1.0, "Step", "How far a move goes.", low=0.05, high=5, unit="m", step=0.05
    )
    turn_deg: float = setting(30.0, "Turn", "How far a turn goes.", low=1, high=180, unit="°")
    radius_m: float = setting(
        1.0, "Radius", "How near turns a source off.", low=0.05, high=5, unit="m", step=0.05
    )
    source_step_m: float = setting(
        0.0, "Sources move", "How far each source goes in a step.", high=2, unit="m", step=0.05
    )
    max_steps: int = setting(1000, "Step limit", "An episode stops here.", low=1, high=10**9)
    fixed_layout: bool = setting(False, "Fixed layout", "Every episode starts as the first did.")
    found_reward: float = setting(
        100.0, "Source reward", "For each source that is turned off.", low=-1e6, high=1e6
    )
    step_reward: float = setting(-0.5, "Step reward", "For every action.", low=-1e6, high=1e6)
    dense_reward: float = setting(
        0.0, "Dense reward", "For each metre gained on the nearest source.", high=1e6
    )


@dataclass(frozen=True)
class Senses(Settings):
    sample_rate: int = setting(
        8000, "Sample rate", "Of the observation.", low=2000, high=192_000, unit="Hz"
    )
    observation_s: float = setting(
        0.5, "Observation", "How long each step lasts.", low=0.001, high=30, unit="s", step=0.001
    )
    ear_spacing_m: float = setting(
        0.2, "Ear spacing", "Between the microphones.", low=0.01, high=0.28, unit="m", step=0.01
    )
    ambisonic_order: int = setting(
        0, "Ambisonic order", "Above 0, an AmbiX microphone replaces the ears.", high=MAX_ORDER
    )
    observe_pose: bool = setting(False, "Pose", "The observation holds the agent's pose too.")
    separate_sources: bool = setting(False, "Separate", "`info` holds each source's own signal.")

    @property
    def frames(self) -> int:
        return round(self.observation_s * self.sample_rate)


def chosen_settings(group: type[Group], options: Mapping[str, Any]) -> Group:
    """The `Rules` or `Senses` that are among the environment's options."""
    return group(**{name: options[name] for name in group.declared() if name in options})

"""The environment's settings, other than its room's."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from seldcore.errors import InputError
from seldcore.settings import Settings, setting
from seldcore.spatial.harmonics import MAX_ORDER

MAX_SOURCES = 256
NO_NOISE_DB = -80.0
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
    lost_reward: float = setting(-100.0, "Loss reward", "For losing.", low=-1e6, high=1e6)
    other_side: bool = setting(
        False, "Other side", "Be the prey in chase, or the predator in escape."
    )
    loudness_spread_db: float = setting(
        0.0, "Unequal loudness", "The range from which each source's level is drawn.",
        high=40, unit="dB",
    )  # fmt: skip
    pause_steps: int = setting(
        0, "Pause", "How long each source is silent between calls.", high=1000, unit="steps"
    )
    call_steps: int = setting(
        1, "Call", "How long it sounds between pauses.", low=1, high=1000, unit="steps"
    )
    slip: float = setting(
        0.0, "Motors slip", "Each move or turn falls short by a random share, up to this.",
        high=1, step=0.05,
    )  # fmt: skip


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
    head: str = ""
    """Either "computed" or a SOFA file's path. Without one, the ears are two bare microphones."""
    swap_ears: bool = setting(False, "Swap ears", "The left ear is heard on the right.")
    blocked_ear: str = setting(
        "none", "Blocked ear", "This side hears nothing.", choices=("none", "left", "right")
    )
    noise_db: float = setting(
        NO_NOISE_DB, "Noise", "Pink noise, against a source at one metre; -80 is none.",
        low=NO_NOISE_DB, high=20, unit="dB",
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.head, str | os.PathLike):
            raise InputError(f"head cannot be {self.head!r}; give computed or a SOFA file.")
        head = os.fspath(self.head)
        object.__setattr__(
            self, "head", {"none": "", "computed": "computed"}.get(head.lower(), head)
        )
        if self.ambisonic_order and (self.head or self.swap_ears or self.blocked_ear != "none"):
            raise InputError("An Ambisonic microphone has no head or ears; give one or the other.")

    def values(self) -> dict[str, Any]:
        return super().values() | {"head": self.head}

    @property
    def unusual_hearing(self) -> dict[str, Any]:
        """The options for those of `HEARING` that differ from their defaults."""
        values, usual = self.values(), Senses().values()
        return {name: values[name] for name in HEARING if values[name] != usual[name]}

    @property
    def noise_gain(self) -> float:
        return 0.0 if self.noise_db == NO_NOISE_DB else 10 ** (self.noise_db / 20)

    @property
    def frames(self) -> int:
        return round(self.observation_s * self.sample_rate)


HEARING = ("head", "swap_ears", "blocked_ear", "noise_db")
"""The senses that a scene holds. The others, such as the sample rate, are each agent's own."""


def chosen_settings(group: type[Group], options: Mapping[str, Any]) -> Group:
    """The `Rules` or `Senses` that are among the environment's options."""
    return group(
        **{each.name: options[each.name] for each in fields(group) if each.name in options}
    )

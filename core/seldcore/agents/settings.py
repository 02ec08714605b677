"""What a training run can be told, and the registry of the agents that it can train."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from seldcore.settings import Settings, setting

_PRESET_NAMES: list[str] = []
"""The choices of `preset`, which `register_agent` adds to."""


@dataclass(frozen=True)
class TrainingSettings(Settings):
    preset: str = setting("default", "Agent", "Which agent to train.", choices=_PRESET_NAMES)
    seed: int = setting(
        0, "Seed", "Seeds the weights, the layouts and exploration.", high=2**31 - 1
    )
    learning_rate: float = setting(
        0.003,
        "Learning rate",
        "Adam's step size at the start.",
        low=0.00001,
        high=0.1,
        step=0.00001,
    )
    discount: float = setting(
        0.93,
        "Discount γ",
        "What a reward is worth one step sooner.",
        low=0.5,
        high=0.999,
        step=0.001,
    )
    batch_size: int = setting(256, "Batch size", "Steps replayed in each update.", low=2, high=2048)
    exploration_steps: int = setting(
        5000,
        "Exploration",
        "Steps in which ε falls half way to its final value.",
        low=10,
        high=1_000_000,
        unit="steps",
    )
    final_epsilon: float = setting(
        0.02, "Final ε", "The share of random actions that remains.", high=1, step=0.01
    )
    steps_per_update: int = setting(
        10, "Steps an update", "Steps taken for each update of the network.", low=1, high=1024
    )
    lookahead: int = setting(1, "Lookahead", "Steps of real reward in each target.", low=1, high=10)
    target_updates: int = setting(
        40, "Target delay", "Updates by which the target network lags.", low=1, high=10_000
    )
    replay_steps: int = setting(
        300_000, "Replay", "Steps that replay keeps, within 1.5 GB.", low=1000, high=10_000_000
    )
    rooms: int = setting(32, "Rooms", "Episodes that are played at once.", low=1, high=256)
    varied_rooms: bool = setting(
        False, "Varied rooms", "Also play with echoes, in an L, and with more or moving sources."
    )
    varied_sounds: int = setting(
        0, "Varied sounds", "Made-up sounds to add, speech from espeak-ng among them.", high=5000
    )

    def epsilon(self, steps: int) -> float:
        remaining = 0.5 ** (steps / self.exploration_steps)
        return self.final_epsilon + (1 - self.final_epsilon) * remaining


LIVE_SETTINGS = (
    "learning_rate",
    "discount",
    "batch_size",
    "exploration_steps",
    "final_epsilon",
    "steps_per_update",
    "lookahead",
    "target_updates",
)
"""Those that may change while a run goes on, or when it is resumed."""


class Preset(NamedTuple):
    """What `register_agent` was given."""

    network: type | str
    env_options: dict[str, Any]
    changes: dict[str, Any]


PRESETS: dict[str, Preset] = {}


def register_agent(
    name: str, network: type | str, env_options: dict[str, Any], **changes: Any
) -> None:
    """Make a kind of agent known, so that `Run` trains it and `load_agent` loads it.

    Parameters
    ----------
    name : str
        The value of `preset` that chooses it, in any case.
    network : type or str
        A subclass of `networks.QNetwork`, or "module:Class", which is imported when first needed.
    env_options : dict
        The environment's options under which it trains unless it is told otherwise.
    **changes
        The training settings in which it differs from the defaults.

    Examples
    --------
    >>> network = "seldcore.agents.default:DefaultNetwork"
    >>> register_agent("patient", network, {"max_steps": 500}, discount=0.99)  # doctest: +SKIP
    """
    PRESETS[name.lower()] = Preset(network, env_options, changes)
    _PRESET_NAMES[:] = PRESETS


register_agent("default", "seldcore.agents.default:DefaultNetwork", {"max_steps": 100})
register_agent(
    "paper",
    "seldcore.agents.paper:PaperNetwork",
    {
        "observation_s": 4.0,
        "observe_pose": True,
        "fixed_layout": True,
        "sounds": ["phone", "siren"],
    },
    learning_rate=0.01,
    discount=0.98,
    batch_size=50,
    exploration_steps=20_000,
    final_epsilon=0.05,
    steps_per_update=1,
    target_updates=150,
    replay_steps=10_000,
    rooms=1,
)


def training_settings(**changes: Any) -> TrainingSettings:
    """The settings of the `preset` among `changes`, with the other changes applied."""
    chosen = TrainingSettings().changed({"preset": changes.get("preset")})
    return chosen.changed(PRESETS[chosen.preset].changes).changed(changes)

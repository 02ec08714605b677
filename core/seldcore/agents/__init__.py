"""Agents that learn OtoWorld by ear. torch is loaded when one is first used, not on import."""

from typing import TYPE_CHECKING, Any

from seldcore.files import PathLike

if TYPE_CHECKING:
    from seldcore.agents.agent import TrainedAgent


def load_agent(name: PathLike = "pretrained", **env_options: Any) -> "TrainedAgent":
    """Load a trained agent.

    Parameters
    ----------
    name : str or path
        "pretrained", a run's folder, or a .safetensors file that an agent saved.
    **env_options
        Options of the environment, which replace those that it was trained with. Give any
        `step_m`, `turn_deg`, `radius_m`, `sample_rate` or `ear_spacing_m` that differ, since its
        belief filter calculates with them.

    Returns
    -------
    TrainedAgent

    Examples
    --------
    >>> load_agent("pretrained", turn_deg=45).env_options["turn_deg"]
    45
    """
    from seldcore.agents.agent import TrainedAgent

    return TrainedAgent(name, env_options)

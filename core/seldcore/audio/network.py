"""A network with one hidden layer, which weighs a reading's measures against each other.

A sum of separate misfits cannot say that weak X, Y and Z are excused by onsets on the horizon, or
steep onsets by exact levels. `python -m benchmarks.conventions_fit` trains this to say so.
"""

from functools import cache
from importlib.resources import files

import numpy as np
from safetensors.numpy import load

WEIGHTS_FILE = files("seldviz_resources") / "conventions.safetensors"


@cache
def _shipped() -> dict[str, np.ndarray]:
    return load(WEIGHTS_FILE.read_bytes())


def learned_cost(inputs: np.ndarray, weights: dict[str, np.ndarray] | None = None) -> float:
    """The nepers to add to the cost of a reading.

    Parameters
    ----------
    inputs : ndarray, shape (inputs,)
        The reading's measures and circumstances, as `explanations` lists them.
    weights : dict, optional
        "hidden" (inputs, units), "bias" (units,) and "output" (units,). By default those shipped.
    """
    weights = weights or _shipped()
    return float(np.tanh(inputs @ weights["hidden"] + weights["bias"]) @ weights["output"])

"""The detector's network. It runs on NumPy arrays here, and on torch's while it is trained.

Two layers read each band, and a third joins the bands. Residual layers then look along each
candidate's own past and future, and across at the other candidates of the same frame, which is how
a reflection is told from the source that causes it.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from seldcore.spatial.directions import chord

WEIGHTS_FILE = files("seldviz_resources") / "detector.safetensors"
LAYERS: tuple[int | str, ...] = (1, 2, 4, "across", 8, 16, 32, "across", 3, 1)
"""Each residual layer's dilation in frames, or that it looks across."""
REACH_FRAMES = sum(layer for layer in LAYERS if isinstance(layer, int))
_NEAR_DEG = 45.0


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    from safetensors.numpy import load

    return load(WEIGHTS_FILE.read_bytes())


def links(frame: np.ndarray, candidate: np.ndarray, vectors: np.ndarray) -> dict[int | str, Any]:
    """For each kind of layer, the sparse (rows, 3 rows) matrix that gathers a row's three inputs.

    The rows are in order of frame. Along time, the inputs are the same candidate's earlier, present
    and later rows. Across, they are the row itself, the candidates near it and all the others.
    """
    from scipy.sparse import csr_array

    count, rows = len(frame), np.arange(len(frame))
    keys = candidate.astype(np.int64) * (np.ptp(frame) + 2 * REACH_FRAMES) + frame
    order = np.argsort(keys)
    in_order = keys[order]
    matrices: dict[int | str, Any] = {}
    for dilation in {layer for layer in LAYERS if isinstance(layer, int)}:
        columns, weights = np.empty((count, 3), np.int32), np.empty((count, 3), np.float32)
        for tap in range(3):
            other = np.clip(rows + (tap - 1) * dilation, 0, count - 1)
            columns[order, tap] = 3 * order[other] + tap
            weights[order, tap] = in_order[other] == in_order + (tap - 1) * dilation
        parts = weights.ravel(), columns.ravel(), np.arange(0, 3 * count + 1, 3, dtype=np.int32)
        matrices[dilation] = csr_array(parts, (count, 3 * count))

    first, stop = np.searchsorted(frame, [frame, frame + 1])
    ends = np.cumsum(stop - first)
    own = np.repeat(rows, stop - first)
    other = np.arange(len(own)) - (ends - stop)[own]
    apart = 2 - 2 * np.einsum("px,px->p", vectors[own], vectors[other])
    itself = own == other
    columns = 3 * other[:, None] + np.where(itself[:, None], 0, [1, 2])
    weights = np.column_stack(
        [np.maximum(1 - apart / chord(_NEAR_DEG) ** 2, 0), ~itself / np.sqrt(stop - first)[own]]
    )
    parts = weights.astype(np.float32).ravel(), columns.ravel(), 2 * np.r_[0, ends]
    return {**matrices, "across": csr_array(parts, (count, 3 * count))}


def embed(weights: Mapping[str, Any], bands: Any, rows: Any) -> Any:
    """Each row's hidden state, from its own band and row features of `features.py`."""
    count, band_count, width = bands.shape
    hidden = (bands.reshape(-1, width) @ weights["band_1"]).reshape(count, -1)
    hidden += weights["band_1_bias"]
    hidden = hidden.clip(min=0).reshape(count * band_count, -1) @ weights["band_2"]
    hidden = (hidden.reshape(count, -1) + weights["band_2_bias"]).clip(min=0)
    return hidden @ weights["join_bands"] + rows @ weights["join_rows"] + weights["join_bias"]


def log_odds(weights: Mapping[str, Any], hidden: Any, gather: Mapping[int | str, Any]) -> Any:
    """That each row's candidate sounds in its frame, from `embed` and `links`."""
    for index, layer in enumerate(LAYERS):
        taps = hidden.clip(min=0) @ weights[f"layer_{index}"]
        residual, hidden = hidden, gather[layer] @ taps.reshape(3 * len(hidden), -1)
        hidden += residual
        hidden += weights[f"layer_{index}_bias"]
    return hidden.clip(min=0) @ weights["output"] + weights["output_bias"]

"""Tensors and a description in one safetensors file, with a checksum over both."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from seldcore.agents.networks import Learner
from seldcore.agents.run_files import RUN_WEIGHTS
from seldcore.errors import InputError
from seldcore.files import PathLike, explaining_reads, require_version
from seldcore.outputs import Purpose, atomic_write

FORMAT, VERSION = "seldviz agent", 2
"""Version 2 adds games and senses to the options. One that names no game means `find`."""
MAX_BYTES = 2**28
_AGENT = Purpose("a saved agent", lambda file: "history" not in read_checkpoint(file)[0])


def write_checkpoint(
    path: PathLike,
    tensors: Mapping[str, Tensor],
    description: Mapping[str, Any],
    *,
    overwrite: bool = False,
) -> None:
    tensors = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in tensors.items()}
    text = json.dumps(description, sort_keys=True)
    marks = {"format": FORMAT, "version": str(VERSION), "description": text}
    content = safetensors.torch.save(tensors, {**marks, "sha256": _checksum(tensors, text)})
    purpose = RUN_WEIGHTS if "history" in tensors else _AGENT
    with atomic_write(path, purpose, overwrite) as temporary:
        temporary.write_bytes(content)


def read_checkpoint(path: PathLike) -> tuple[dict[str, Tensor], dict[str, Any]]:
    damaged = f"{path} is damaged or is not a safetensors file; restore a copy or train again."
    # It is read at once and never mapped: Windows lets nobody replace a file that is mapped.
    with explaining_reads(path):
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is far larger than any seldviz agent; choose another.")
        content = Path(path).read_bytes()
    try:
        tensors = {name: each.clone() for name, each in safetensors.torch.load(content).items()}
    except (safetensors.SafetensorError, KeyError) as error:  # the last, for an unknown dtype
        raise InputError(damaged) from error
    header = content[8 : 8 + int.from_bytes(content[:8], "little")]
    marks = json.loads(header).get("__metadata__") or {}
    if marks.get("format") != FORMAT:
        raise InputError(
            f"{path} holds weights that are not a seldviz agent's; choose another file."
        )
    if not marks.get("version", "").isdecimal():
        raise InputError(damaged)
    require_version(path, int(marks["version"]), VERSION)
    if marks.get("sha256") != _checksum(tensors, marks.get("description", "")):
        raise InputError(damaged)
    return tensors, json.loads(marks["description"])


def _checksum(tensors: Mapping[str, Tensor], description: str) -> str:
    digest = hashlib.sha256(description.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tuple(tensor.shape)}".encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Undoes `prefixed`, and leaves out the tensors that have another prefix."""
    start = f"{prefix}."
    return {name.removeprefix(start): t for name, t in tensors.items() if name.startswith(start)}


def load_weights(network: nn.Module, tensors: Mapping[str, Tensor], path: PathLike) -> None:
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise InputError(
            f"{path} holds weights that do not fit this kind of agent; train a new one."
        ) from error


def learner_tensors(learner: Learner) -> dict[str, Tensor]:
    """The agent that plays, and all that resuming its training needs."""
    tensors: dict[str, Tensor] = {}
    for prefix, network in {"agent": learner.best, **learner.networks}.items():
        tensors |= prefixed(prefix, network.state_dict())
    for prefix, optimiser in learner.optimisers.items():
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= prefixed(f"{prefix}.{index}", state)
    return tensors


def restore_learner(learner: Learner, tensors: Mapping[str, Tensor], path: PathLike) -> None:
    for prefix, network in learner.networks.items():
        load_weights(network, under(prefix, tensors), path)
    for prefix, optimiser in learner.optimisers.items():
        indices = {name.partition(".")[0] for name in under(prefix, tensors)}
        states = {int(index): under(f"{prefix}.{index}", tensors) for index in indices}
        optimiser.load_state_dict({**optimiser.state_dict(), "state": states})

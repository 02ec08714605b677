"""The two kinds of network."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from threadpoolctl import ThreadpoolController

from seldcore.agents.belief import Body
from seldcore.agents.default import DefaultNetwork
from seldcore.agents.paper import PaperNetwork
from seldcore.agents.settings import TrainingSettings
from seldcore.navigation.settings import Rules, Senses

Network = DefaultNetwork | PaperNetwork

_POOLS = ThreadpoolController()


def new_network(settings: TrainingSettings, env_options: Mapping[str, Any]) -> Network:
    """Random weights that depend on the seed alone."""
    names = {field.name for field in dataclasses.fields(Body)} & set(env_options)
    declared = Rules.declared() | Senses.declared()
    body = Body(**{name: declared[name].checked(name, env_options[name]) for name in names})
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        return (PaperNetwork if settings.preset == "paper" else DefaultNetwork)(body).eval()


@contextmanager
def one_thread() -> Iterator[None]:
    """The default networks are so small that more threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _POOLS.limit(limits=1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(threads)

"""The examples in the docstrings run, and print what they say."""

import doctest
from importlib import import_module

import pytest

MODULES = [
    *(f"navigation.{name}" for name in ("environment", "vector_environment", "evaluation")),
    *(
        f"navigation.{name}"
        for name in ("games.find", "games.goal", "two_players", "world", "scenes", "scene_files")
    ),
    *("agents", "agents.agent", "agents.networks", "agents.separation"),
    "simulation.acoustics",
]


@pytest.mark.parametrize("name", MODULES)
def test_examples(name):
    failed, attempted = doctest.testmod(import_module(f"seldcore.{name}"))
    assert attempted and not failed

"""The examples in the localiser's docstrings run."""

import doctest
from importlib import import_module

import pytest

MODULES = [
    *(f"localisation.{name}" for name in ("frames", "maps", "peaks", "pipeline", "settings")),
    *("localisation.tracks_csv", "settings", "simulation.demo", "simulation.scenes"),
    *("spatial.grid", "spatial.harmonics", "spatial.tracks", "projects.locating"),
]


@pytest.mark.parametrize("name", MODULES)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(f"seldcore.{name}"))
    assert attempted and not failed

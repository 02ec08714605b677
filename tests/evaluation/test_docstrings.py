"""The examples in the docstrings of scores, tuning, projects and exports run."""

import doctest
from importlib import import_module

import pytest

EVALUATION = ("annotations", "file_scores", "folder_tuning", "metrics", "scene_files", "tuning")
OTHERS = ("audio.writing", "errors", "projects.edits", "projects.exports", "projects.project")


@pytest.mark.parametrize("name", [*(f"evaluation.{each}" for each in EVALUATION), *OTHERS])
def test_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(f"seldcore.{name}"))
    assert attempted and not failed

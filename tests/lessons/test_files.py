"""Lesson files as teachers write them."""

import re
from pathlib import Path

import numpy as np
import pytest

from seldcore.errors import InputError
from seldviz.gui.lessons.reading import read_lesson

VERSION_1 = """
format = "seldviz lesson"
version = 1
title = "Mine"

[scenes.Left]
order = 1
sounds = [{ sound = "brook", offset_s = 1, azimuth_deg = 90 }]

[[steps]]
title = "One"
text = '''A <b>brook</b>,
    on the left.'''
try = "Listen."
scene = "Left"
settings = { preset = "paper", min_pts = 7 }
layers = ["map"]

[[steps]]
title = "Two"
text = "A hall."
room = "hall"
driver = "oracle"
"""


def read(folder, text):
    (folder / "mine.toml").write_text(text, encoding="utf-8")
    return read_lesson(folder / "mine.toml")


def test_version_1_is_read(tmp_path):
    first, second = read(tmp_path, VERSION_1).steps
    assert (first.text, first.task) == ("A <b>brook</b>, on the left.", "Listen.")
    assert (first.setup.settings.preset, first.setup.settings.min_pts) == ("paper", 7)
    assert (second.setup.tab, second.setup.driver) == ("OtoWorld", "oracle")
    recording, _ = first.setup.sound.render()
    w, y, z, x = recording.read(0, recording.frames).T
    assert w.std() > 0.01
    np.testing.assert_allclose([y - w, z, x], 0, atol=1e-5)


def test_letter_case_and_hyphens_do_not_matter(tmp_path):
    typed = VERSION_1
    for clean, loose in (
        ("min_pts", "Min-Pts"),
        ('scene = "Left"', 'Scene = "left"'),
        ("azimuth_deg", "Azimuth-deg"),
        ('["map"]', '"Map"'),
        ("oracle", "Oracle"),
        ('"hall"', '"Hall"'),
    ):
        typed = typed.replace(clean, loose)
    assert read(tmp_path, typed) == read(tmp_path, VERSION_1)


@pytest.mark.parametrize(
    ("clean", "faulty", "message"),
    [
        ("version = 1", "version = 2", "upgrade"),
        ("layers =", "layer =", "step 1: 'layer' is not a key"),
        ('["map"]', '["maps"]', "step 1: 'maps' is not a layer"),
        ('scene = "Left"', 'scene = "Right"', "step 1: there is no scene 'Right'"),
        ('scene = "Left"', 'recording = "gone.wav"', "gone.wav does not exist"),
        ('scene = "Left"', "", "step 1: give exactly one of"),
        ("min_pts = 7", "order = 3", "step 1: its scene is only of order 1"),
        ('"brook"', '"cow"', "scene 'Left': sound cannot be 'cow'"),
        ("offset_s = 1", "offset_s = 1e9", "offset_s cannot be"),
        ("offset_s = 1", "offset_s = 1, onset_s = 2", "ends before it has begun"),
        ('"hall"', '"attic"', "step 2: .*attic is not a room"),
        ('"A hall."', "3", "step 2: give text"),
        ('{ preset = "paper", min_pts = 7 }', '"paper"', "step 1: 'paper' is not a table"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, clean, faulty, message):
    with pytest.raises(InputError, match=f"mine.toml.*{message}"):
        read(tmp_path, VERSION_1.replace(clean, faulty))


def test_the_manuals_example_is_a_lesson(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert [step.setup.tab for step in read(tmp_path, example).steps] == ["Locate", "OtoWorld"]

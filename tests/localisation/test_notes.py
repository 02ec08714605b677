"""A result with little in it says why."""

import numpy as np
import pytest

from seldcore import InputError, Recording, locate
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import PRESETS
from seldcore.projects.edits import Edits
from seldcore.projects.project import Project, save_project
from tests.localisation.fields import RATE, bursts, diffuse, noise, wave

each_preset = pytest.mark.parametrize("preset", PRESETS)


def notes(samples, rate=RATE, **settings):
    return " ".join(locate(Recording(samples, rate), **settings).notes)


def test_a_cricket_above_the_band_is_named():
    cricket = wave(noise(6, 1, (3400, 4600)), 40, 10) + 0.05 * diffuse(6)  # 3 times as high
    assert "outside the band of 60 to 8,000 Hz" in notes(cricket, 3 * RATE)


def test_a_sound_outside_a_chosen_band_is_named():
    samples = wave(noise(2, 1, (200, 400)), -100, 0) + 0.01 * diffuse(2)
    assert "outside the band of 2,000 to 4,000 Hz" in notes(samples, low_hz=2000, high_hz=4000)


def test_diffuse_sound_and_silence_are_named():
    assert "diffuse" in notes(diffuse(3))
    assert "diffuse" in notes(diffuse(9), 3 * RATE)
    assert notes(np.zeros((RATE, 4))) == "It is silent."


@each_preset
def test_a_sound_too_brief_for_min_pts_is_named(preset):
    brief = wave(np.pad(noise(0.1), RATE), 0, 0)
    assert "too brief for a MinPts of 15" in notes(brief, preset=preset, min_pts=15)
    assert notes(brief, preset=preset, min_pts=3) == ""


def test_a_full_result_has_no_notes():
    assert locate(bursts(1)[0]).notes == []


def test_a_beach_is_diffuse(shared_data):
    (note,) = locate(shared_data / "recordings/eigenscape/Beach.1.wav").notes
    assert "diffuse" in note


def test_a_project_is_located_with_its_settings_stretch_and_edits(tmp_path):
    recording, _ = bursts(2)
    first, second, third = locate(recording).tracks
    edits = Edits().named(third, "bell").deleted([first])
    settings = PRESETS["default"].changed({"eps": 14})
    save_project(tmp_path / "a.seldviz", Project(recording, settings, (0.0, 1.8), edits=edits))
    result = locate(tmp_path / "a.seldviz")
    assert (result.settings, result.span) == (settings, (0.0, 1.8))
    assert [(track.source, track.name) for track in result.tracks] == [(2, ""), (3, "bell")]
    assert set(result.labels) <= {0, second.source, third.source}


def test_samples_with_a_rate_are_told_what_to_give():
    with pytest.raises(InputError, match=r"Recording\(samples, rate\)"):
        locate(np.zeros((RATE, 4)), 24_000)


def test_sudden_sounds_analysed_in_pieces_equal_one_pass():
    rng = np.random.default_rng(0)
    claps = noise(3) * np.repeat(rng.exponential(1, 150) ** 3, 320)
    recording = Recording(wave(claps, 0, 5) + wave(0.7 * np.roll(claps, 70), 0, -40), RATE)
    pipeline, settings = Pipeline(recording), PRESETS["default"]
    for end_s in np.arange(0.1, 3, 0.1):
        assert not pipeline.is_mapped(settings, (0, end_s))
        pipeline.run(settings, (0, end_s))
        assert pipeline.is_mapped(settings, (0.05, end_s))
    for pieced, whole in zip(pipeline.run(settings).tracks, locate(recording).tracks, strict=True):
        np.testing.assert_allclose(pieced.vectors, whole.vectors, atol=1e-5)

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from seldcore.audio.recording import Recording
from seldcore.beamforming.solo import Solo
from seldcore.projects.source_files import write_sources
from seldcore.spatial.tracks import joined
from tests.audio.signals import error_deg
from tests.projects.scene import RATE, scene, track

TRACKS = [track(1, 0.2, 1.8, 120, 90), track(2, 0, 2.4, 20), track(3, 0.8, 2.4, 60)]


def ratio_db(true, heard):
    return 20 * np.log10(np.linalg.norm(true) / np.linalg.norm(heard - true))


@pytest.mark.parametrize("order", [1, 3])
def test_the_beam_follows_a_moving_source_and_drops_the_others(order):
    ambix, sounds = scene(TRACKS, 2.4, order)
    solo = Solo(Recording(ambix, RATE), TRACKS[:1], TRACKS)
    assert ratio_db(sounds[0], ambix[:, 0]) < -3
    assert ratio_db(sounds[0], solo.mono(0, len(ambix))) > 25
    assert error_deg(solo.read(RATE - 400, RATE + 400), (210, 10)) < 1
    assert not solo.read(round(2.1 * RATE), len(ambix)).any()


def test_playback_at_another_rate_has_no_seams():
    solo = Solo(Recording(scene(TRACKS, 2.4)[0], RATE), TRACKS[:2], TRACKS)
    pieces = [solo.read(start, start + 12_000, 48_000) for start in range(0, 96_000, 12_000)]
    np.testing.assert_allclose(np.vstack(pieces), solo.read(0, 96_000, 48_000), atol=1e-5)


def test_each_source_is_written_from_its_onset_under_a_safe_name(tmp_path):
    ambix, sounds = scene(TRACKS, 2.4)
    tracks = [replace(TRACKS[0], name="../a:b é" + "鳥" * 150), *TRACKS[1:]]
    paths = write_sources(tmp_path / "out", Recording(ambix, RATE, name="take"), tracks)
    assert sorted(paths) == sorted((tmp_path / "out").iterdir())
    assert paths[0].name.startswith("take_001_a-b-é鳥")
    assert paths[2].name == "take_003_0.800s.wav"
    samples, rate = soundfile.read(paths[2])
    assert ratio_db(sounds[2][round(0.8 * rate) :], samples) > 12


def test_a_source_is_one_file_that_is_silent_while_another_sounds_in_its_pause(tmp_path):
    turns = [track(1, 0.4, 0.8, 20), track(2, 1.2, 1.6, 50), track(1, 2, 2.4, 20)]
    ambix, sounds = scene(turns, 2.4)
    recording = Recording(ambix, RATE, name="take")
    paths = write_sources(tmp_path, recording, [joined(turns[::2]), turns[1]])
    assert [path.name for path in paths] == ["take_001_0.400s.wav", "take_002_1.200s.wav"]
    assert ratio_db((sounds[0] + sounds[2])[round(0.4 * RATE) :], soundfile.read(paths[0])[0]) > 60


def test_a_very_long_pause_starts_a_new_file(tmp_path):
    door = joined([track(1, start_s, start_s + 0.4, 20) for start_s in (0, 2, 400)])
    recording = Recording(np.zeros((401 * 8000, 4), np.float32), 8000, name="take")
    files = [
        (p.name, soundfile.info(p).duration) for p in write_sources(tmp_path, recording, [door])
    ]
    assert files == [("take_001_0.000s.wav", 2.4), ("take_001_400.000s.wav", 0.4)]

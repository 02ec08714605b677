import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from seldcore import locate
from seldcore.audio import capture as capture_module
from seldcore.audio.capture import KEPT_S, Capture, Ring
from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import InputError
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import LocateSettings
from seldcore.projects.monitor import Monitor
from seldcore.projects.readout import Readout
from seldcore.spatial.rotation import Orientation
from tests.audio.signals import RATE, error_deg, plane_wave
from tests.projects import scene

CRASH = """
import os, sys, time, soundfile, numpy as np
from seldcore.audio.capture import Capture
capture = Capture(4, 48000)
capture.record_to(sys.argv[1])
capture.feed(np.full((9000, 4), 0.25))
while os.path.getsize(sys.argv[1]) < 9000 * 16 or not soundfile.info(sys.argv[1]).frames:
    time.sleep(0.02)
os._exit(9)
"""


@given(st.lists(st.integers(0, 25), max_size=8))
def test_the_ring_holds_the_newest_frames(sizes):
    ring, everything = Ring(1, RATE, 10), np.arange(1.0, sum(sizes) + 1)[:, None]
    for block in np.split(everything, np.cumsum(sizes, dtype=int)):
        ring.write(block)
    everything[:-10] = 0
    np.testing.assert_array_equal(ring[:], everything)


def test_the_file_keeps_the_channels_and_says_how_to_read_them(tmp_path):
    capture = Capture(4, RATE, "fuma", Orientation("upside-down", yaw_deg=10))
    capture.record_to(tmp_path / "a.wav")
    capture.feed(plane_wave("fuma"))
    assert capture.close().path == tmp_path / "a.wav"
    np.testing.assert_array_equal(soundfile.read(tmp_path / "a.wav")[0], plane_wave("fuma"))
    assert error_deg(open_recording(tmp_path / "a.wav"), (-50, -20)) < 0.1
    with pytest.raises(InputError, match="a take cannot be made again"):
        Capture(4, RATE).record_to(tmp_path / "a.wav")


def test_the_file_survives_a_crash(tmp_path):
    assert subprocess.run([sys.executable, "-c", CRASH, tmp_path / "a.wav"]).returncode == 9
    np.testing.assert_array_equal(soundfile.read(tmp_path / "a.wav")[0], np.full((9000, 4), 0.25))


def test_a_full_disk_is_reported_and_the_last_half_minute_is_kept(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(capture_module.os, "fsync", full)
    capture = Capture(4, 8000)
    capture.record_to(tmp_path / "a.wav")
    while not capture.failure:
        time.sleep(0.01)
    capture.feed(plane_wave(seconds=7))
    assert "No space left" in str(capture.failure)
    assert capture.close().duration_s == KEPT_S


def test_looking_as_sound_arrives_finds_the_peaks_that_the_whole_has():
    ambix = scene.scene([scene.track(1, 0.2, 1.4, 50, 30)], 1.5)[0]
    capture = Capture(4, scene.RATE)
    monitor = Monitor(capture.recording)
    assert monitor.look().tracks == []
    for block in np.array_split(ambix, 23):
        capture.feed(block)
        result = monitor.look()
    whole = locate(Recording(ambix, scene.RATE), end=result.span[1])
    np.testing.assert_allclose(result.peaks.vectors, whole.peaks.vectors, atol=0.01)
    assert len(result.tracks) == 1


def test_only_the_last_half_minute_is_looked_at():
    ambix = scene.scene([scene.track(1, 1, 2, 50), scene.track(2, 39, 40, -90)], 40)[0]
    capture = Capture(4, scene.RATE)
    monitor, found = Monitor(capture.recording), []
    for block in np.split(ambix, 2):
        capture.feed(block)
        found.append([round(track.onset_s) for track in monitor.look().tracks])
    assert found == [[1], [39]]


def test_a_source_keeps_its_number_while_the_half_minute_slides():
    turns = [(1, 50), (9, -90), (21, -90), (25, 50), (37, -90), (41, 170), (45, 50)]
    ambix = scene.scene([scene.track(1, on, on + 1, azimuth) for on, azimuth in turns], 48)[0]
    pipeline, readout, rows = Pipeline(Recording(ambix, scene.RATE)), Readout(), []
    for now_s in range(4, 49, 4):
        rows += readout.new_rows(pipeline.run(LocateSettings(), (max(now_s - KEPT_S, 0), now_s)))
    assert {(round(azimuth, -1), source) for _, azimuth, _, source in rows} == {
        (50, 1),
        (-90, 2),
        (170, 3),
    }
    assert {int(time_s) for time_s, *_ in rows} >= {onset_s for onset_s, _ in turns}
    assert len({(time_s, source) for time_s, *_, source in rows}) == len(rows)

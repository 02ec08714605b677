"""Through real PortAudio, and through a stand-in for what Windows lists."""

import os
import sys
from unittest.mock import Mock, patch

import numpy as np
import pytest
import soundfile
from PyQt6.QtCore import Qt

from seldcore.spatial.directions import angle_between_deg
from seldviz.cli.main import main
from seldviz.devices import microphone
from seldviz.devices.portaudio import device_numbers, portaudio
from seldviz.gui.localisation.live.dialog import LiveDialog
from tests.audio.signals import error_deg, plane_wave, vector

PATIENCE_MS = 60_000


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine can stall the sound server, which must not count as an unplugged device."""
    monkeypatch.setattr(microphone, "_SILENT_S", PATIENCE_MS / 1000)


def listening(qtbot, make_window, convention, file=None):
    """The Locate page, after the dialog has been filled in as a user would."""
    page = make_window().pages["Locate"]
    action = page.live_action
    action.trigger()
    qtbot.waitUntil(lambda: page.findChild(LiveDialog) is not None, timeout=PATIENCE_MS)
    dialog = page.findChild(LiveDialog)
    dialog.device.setCurrentIndex(dialog.device.findText("quad", Qt.MatchFlag.MatchStartsWith))
    dialog.convention.setCurrentText(convention)
    if file:
        dialog.record.setChecked(True)
        dialog.file.setText(str(file))
    dialog.start.click()
    assert page.model.live, page.banner.label.text()
    return page, action


def wait_for_source(qtbot, page, direction):
    def found():
        tracks = page.model.analysis.sources.tracks
        return any(angle_between_deg(t.mean_vector, vector(*direction)) < 2 for t in tracks)

    qtbot.waitUntil(lambda: bool(page.model.live and found()), timeout=PATIENCE_MS)


def test_the_window_follows_records_and_then_opens_a_live_input(
    qtbot, make_window, loopback, tmp_path
):
    fed = plane_wave("fuma", (-110, 35), seconds=40)
    with loopback.feeding(fed):
        page, action = listening(qtbot, make_window, "FuMa", tmp_path / "take.wav")
        wait_for_source(qtbot, page, (-110, 35))
        page.model.change(min_pts=5)
        action.trigger()
    qtbot.waitUntil(lambda: page.model.recording is not None, timeout=PATIENCE_MS)
    assert (page.model.take.title, page.model.recording.convention) == ("take.wav", "fuma")
    recorded = soundfile.read(tmp_path / "take.wav", dtype="float32")[0]
    sounding = recorded[recorded[:, 0] != 0, 0]  # the server fills its own dropouts with silence
    assert np.isin(sounding, fed[:, 0]).mean() > 0.99
    assert error_deg(page.model.recording, (-110, 35)) < 0.1


def test_a_device_that_vanishes_is_reported_and_its_sound_kept(
    qtbot, make_window, loopback, monkeypatch
):
    with loopback.feeding(plane_wave(direction=(80, -30), seconds=40)):
        page, _ = listening(qtbot, make_window, "AmbiX")
        wait_for_source(qtbot, page, (80, -30))
        monkeypatch.setattr(microphone, "_SILENT_S", 0.5)
        loopback.stop()
    try:
        qtbot.waitUntil(lambda: page.model.recording is not None, timeout=PATIENCE_MS)
    finally:
        loopback.start()
    assert "stopped sending sound" in page.banner.label.text()
    assert page.banner.isVisible()
    assert error_deg(page.model.recording, (80, -30)) < 0.1


def test_the_command_prints_directions_and_records(loopback, tmp_path, capsys):
    assert main(["listen"]) == 0
    assert "quad" in capsys.readouterr().out
    with loopback.feeding(plane_wave("n3d", (140, 10), seconds=40)):
        flags = ["--convention=n3d", "--yaw=20", "--seconds=1.5", f"--record={tmp_path}/a.wav"]
        assert main(["listen", "quad", *flags]) == 0
    rows = np.loadtxt(capsys.readouterr().out.splitlines()[1:], delimiter=",")
    assert np.median(rows[:, 1:3], axis=0) == pytest.approx([160, 10], abs=2)
    assert soundfile.info(tmp_path / "a.wav").duration >= 1.5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["theremin"], "names 0 devices"),
        (["quad", "--channels=5"], "5 channels"),
        (["quad", "--first-channel=999"], "needs 999 to 1002"),
        (["quad", f"--record={__file__}"], "end its name in .wav"),
    ],
)
def test_the_command_explains_bad_wiring(loopback, capsys, words, cause):
    assert main(["listen", *words]) == 2
    assert cause in capsys.readouterr().err


@pytest.fixture
def windows(monkeypatch):
    """A stand-in for sounddevice, which like the real one refuses a name that several share."""
    hosts = ["Windows WASAPI", "Windows WDM-KS", "ASIO"]
    keys = ("name", "hostapi", "max_input_channels", "max_output_channels", "default_samplerate")
    rows = [("H3", 0, 0, 2), ("H3", 0, 4, 0), ("H3", 0, 4, 0), ("H3", 1, 4, 2), ("F8", 2, 8, 4)]
    devices = [dict(zip(keys, (*row, 48_000), strict=True)) for row in rows]

    def query(device=None):
        if isinstance(device, str):
            raise ValueError("Multiple input/output devices found")
        return devices if device is None else devices[device]

    module = Mock(query_devices=query, PortAudioError=OSError)
    module.query_hostapis.return_value = [{"name": name} for name in hosts]
    monkeypatch.setitem(sys.modules, "sounddevice", module)
    return module


def test_devices_of_one_name_are_all_listed_and_each_opens(windows):
    devices = microphone.input_devices()
    assert [device.name for device in devices] == [
        "H3, Windows WASAPI",
        "H3, Windows WASAPI (2)",
        "H3, Windows WDM-KS",
        "F8, ASIO",
    ]
    for number, device in enumerate(devices, start=1):
        microphone.Microphone(microphone.Wiring(device)).close()
        assert windows.InputStream.call_args.kwargs["device"] == number


def test_outputs_that_cannot_be_written_to_are_not_offered(windows):
    assert device_numbers("output", 2) == {"H3, Windows WASAPI": 0}


@pytest.mark.parametrize(("setting", "loaded"), [(None, True), ("0", False)])
def test_asio_is_asked_for_before_sounddevice_loads(monkeypatch, tmp_path, setting, loaded):
    (tmp_path / "sounddevice.py").write_text("import os\nASIO = 'SD_ENABLE_ASIO' in os.environ\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(os, "environ", {"SD_ENABLE_ASIO": setting} if setting else {})
    with patch.dict(sys.modules):
        sys.modules.pop("sounddevice", None)
        with portaudio("") as sounddevice:
            assert sounddevice.ASIO is loaded

"""What is really played, through PortAudio."""

import h5py
import numpy as np
import pytest
from PyQt6.QtCore import Qt

from seldviz.devices.portaudio import NoSound
from seldviz.gui.shared.audio_output import RATE as EAR_RATE
from tests.window.driver import RATE, TEXTBOOK, Driver, bursts


def play_through(tab, loopback):
    with loopback.recording() as heard:
        tab.page.playing.play.trigger()
        assert tab.model.player.playing
        tab.until(lambda: not tab.model.player.playing)
    return heard.samples


def left_over_right_db(samples):
    left, right = (samples.astype(float) ** 2).sum(axis=0)
    return 10 * np.log10(left / right)


def test_each_side_reaches_its_own_ear(tab, loopback):
    balances = {}
    for name in ("left", "right", "front"):
        tab.open(tab.write(bursts(name, each_s=0.4, pause_s=0.1), f"{name}.wav"))
        balances[name] = left_over_right_db(play_through(tab, loopback))
        assert tab.model.player.time_s == pytest.approx(0.5, abs=0.001)
    assert balances["left"] > 5
    assert balances["right"] < -5
    assert abs(balances["front"]) < 1
    tab.choose("Sound", "Mute")
    assert not play_through(tab, loopback).any()


def test_a_sofa_head_the_volume_and_the_device_are_heard(tab, loopback, pick):
    tab.open(tab.write(bursts("left", each_s=0.4, pause_s=0.1)))
    with h5py.File(pick(tab.folder / "deaf_on_the_left.sofa"), "w") as sofa:
        sofa["Data.IR"] = np.tile([[[0.01], [1]]], (2, 1, 1)) * np.eye(1, 64, 8)
        sofa["Data.SamplingRate"] = [EAR_RATE]
        sofa["SourcePosition"] = [(90, 0, 1), (-90, 0, 1)]
    tab.choose("Sound", "Listen through a SOFA")
    tab.until(lambda: "deaf" in tab.window.output.head.name)
    bar = tab.window.audio_bar
    tab.until(lambda: bar.device.count() > 1)
    bar.device.setCurrentIndex(bar.device.findText("default,", Qt.MatchFlag.MatchStartsWith))
    bar.device.activated.emit(bar.device.currentIndex())
    loud = play_through(tab, loopback)
    assert tab.window.output.device.startswith("default,")
    assert left_over_right_db(loud) == pytest.approx(-40, abs=1)
    bar.volume.setValue(bar.volume.value() // 2)
    assert np.abs(play_through(tab, loopback)).max() < 0.4 * np.abs(loud).max()


def test_solo_keeps_one_of_two_sources(tab, loopback):
    time_s = np.arange(RATE) / RATE
    tones = {"left": 700, "right": 2300}
    tab.open(
        tab.write(
            sum(
                np.outer(0.2 * np.sin(2 * np.pi * hertz * time_s), TEXTBOOK[name][0])
                for name, hertz in tones.items()
            )
        )
    )
    assert sorted(tab.azimuths()) == [-90, 90]

    def left_tone_db():
        samples = play_through(tab, loopback)
        power = (np.abs(np.fft.rfft(samples, axis=0)) ** 2).sum(axis=1)
        hertz = np.fft.rfftfreq(len(samples), 1 / EAR_RATE)
        left, right = (power[np.abs(hertz - tone) < 50].sum() for tone in tones.values())
        return 10 * np.log10(left / right)

    assert abs(left_tone_db()) < 6
    tab.model.selection.select([tab.sources.identities[tab.azimuths().index(90)]])
    tab.press(Qt.Key.Key_S)
    assert left_tone_db() > 12


def test_with_no_device_the_playhead_runs_and_loops(make_window, qtbot, tmp_path, monkeypatch):
    def no_device(*_):
        raise NoSound("no output device was found")

    monkeypatch.setattr("seldviz.gui.shared.audio_output.Speaker", no_device)
    tab = Driver(make_window(), qtbot, tmp_path)
    tab.open_bursts("left", "right")
    tab.until(lambda: "no output device" in tab.window.audio_bar.reason.text())
    tab.model.set_stretch((1.5, 2.0))
    tab.settle()
    player, seen = tab.model.player, []
    player.moved.connect(lambda: seen.append((player.time_s, tab.stage.sphere.sphere_frame)))
    tab.press(Qt.Key.Key_R)
    tab.press(Qt.Key.Key_Space)
    tab.until(lambda: (np.diff([time_s for time_s, _ in seen]) < 0).any())
    tab.press(Qt.Key.Key_Space)
    assert not player.playing
    assert all(1.5 <= time_s <= 2.0 for time_s, _ in seen)
    assert any(sky.trails and sky.trails[0].vectors[-1][1] < -0.99 for _, sky in seen)

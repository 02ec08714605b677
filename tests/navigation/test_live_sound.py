"""The tab's sound, pulled block by block with no device."""

from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from scipy.signal import fftconvolve

from seldcore.audio.heads import computed_head
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.live_mix import LiveMix
from seldcore.navigation.scenes import Scene, Source
from seldcore.navigation.world import Action
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.room_sound import RoomSound
from tests.navigation.reference import left_lead_s, noise

RATE, BLOCK = 48_000, 512


@pytest.fixture
def listener(qtbot, tmp_path):
    """Puts a sound 3 m north of an agent that faces east."""
    model = OtoWorldModel()
    signal = SimpleNamespace(connect=lambda slot: None)
    room_sound = RoomSound(model, SimpleNamespace(head=computed_head(RATE), head_changed=signal))
    workers = [model.editor.loader, *room_sound.workers.values()]

    def hear(blocks):
        qtbot.waitUntil(lambda: not any(worker.busy for worker in workers), timeout=60_000)
        return np.concatenate([room_sound.render(BLOCK) for _ in range(blocks)]).T

    def start(samples):
        soundfile.write(path := tmp_path / "sound.wav", samples, RATE, "FLOAT")
        model.arrange(Scene(sources=(Source(str(path), (4, 6)),), position=(4, 3), heading_deg=0))
        hear(4)

    yield SimpleNamespace(model=model, room_sound=room_sound, hear=hear, start=start)
    for worker in workers:
        worker.shut_down()


def test_the_mix_is_the_convolution_with_the_newest_response():
    rng = np.random.default_rng(0)
    loop, old, new = noise(1), rng.normal(size=(2, 700)), rng.normal(size=(2, 300))
    mix = LiveMix(64, 1000)
    mix.play({"a": loop})
    mix.respond("only", {"a": old})
    before = np.concatenate([mix.render() for _ in range(30)]).T
    mix.respond("only", {"a": new})
    after = np.concatenate([mix.render() for _ in range(10)]).T
    assert before[:, 800:] == pytest.approx(fftconvolve(old, loop[None])[:, 800:1920], abs=1e-4)
    assert after[:, 64:] == pytest.approx(fftconvolve(new, loop[None])[:, 1984:2560], abs=1e-4)


def test_it_is_the_environments_sound_at_full_bandwidth(listener):
    listener.start(samples := noise(0.512, RATE))
    listener.model.set_room(t60=0.3)
    heard = listener.hear(96)[:, -len(samples) :]
    options = listener.model.scene.env_options(places=True)
    observed, _ = OtoWorld(sample_rate=RATE, observation_s=0.512, **options).reset(seed=0)
    ours, theirs = np.abs(np.fft.rfft([heard, observed]))
    assert np.corrcoef(ours[:, :2000].ravel(), theirs[:, :2000].ravel())[0, 1] > 0.99
    assert ours[:, 8000:10_000].mean() == pytest.approx(ours[:, 500:2500].mean(), rel=0.2)


@pytest.mark.parametrize("listen", ["microphones", "head"])
def test_no_move_or_edit_clicks(listener, listen):
    model = listener.model
    listener.start(np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE))
    model.set_display(listen=listen)
    pieces = [listener.hear(8)[:, -BLOCK:]]
    for change in (
        *[lambda: model.act(Action.LEFT)] * 3,
        lambda: model.set_room(t60=0.5),
        lambda: model.act(Action.FORWARD),
        lambda: model.set_display(listen="head"),
        lambda: model.act(Action.FORWARD),
        model.restart,
    ):
        change()
        pieces.append(listener.hear(5))
    sound = np.hstack(pieces)
    smooth = (2 * np.pi * 440 / RATE) ** 2 * np.abs(sound).max()
    assert np.abs(np.diff(sound, 2)).max() < 1.5 * smooth


def test_standing_on_a_source_or_in_a_live_room_does_not_blast(listener):
    model = listener.model
    listener.start(noise(0.5, RATE))
    levels = []
    for y in (4.9, 5.7, 5.9, 6):
        model.arrange(model.scene.with_agent((4, y), 0))
        levels.append(listener.hear(10)[:, 2 * BLOCK :].std(axis=1).max())
    model.set_room(t60=1.5)
    levels.append(listener.hear(60)[:, -2000:].std(axis=1).max())
    assert max(levels) < 2.5 * levels[0] < 0.6


def test_only_the_head_tells_front_from_back(listener):
    model = listener.model
    listener.start(noise(0.256, RATE))

    def brightness_db(listen, heading_deg):
        model.set_display(listen=listen)
        model.arrange(model.scene.with_agent((4, 3), heading_deg))
        power = np.abs(np.fft.rfft(listener.hear(26)[:, 2 * BLOCK :])) ** 2
        return 10 * np.log10(power[:, 1000:3000].sum() / power[:, 50:250].sum())

    assert abs(brightness_db("microphones", 90) - brightness_db("microphones", 270)) < 0.5
    assert brightness_db("head", 90) - brightness_db("head", 270) > 3
    brightness_db("head", 0)
    left, right = sound = listener.hear(20)
    assert left.std() > 2 * right.std()
    lows = fftconvolve(sound, np.hanning(41)[None])
    assert 5e-4 < left_lead_s(lows, RATE) < 9e-4


def test_an_effect_replaces_what_is_played_but_not_what_is_heard(listener):
    listener.start(noise(0.5, RATE))
    listener.room_sound.effect = np.zeros_like
    played = listener.hear(3)
    assert played[:, :BLOCK].any() and not played[:, BLOCK:].any()
    assert listener.room_sound.recent(BLOCK).std() > 0.01

"""Training and trained drivers in the real window."""

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QApplication

from seldcore.agents import load_agent
from seldcore.agents.run_files import read_settings
from seldcore.navigation.scenes import Scene, Source
from seldcore.simulation.sounds import builtin_sound
from seldviz.gui.navigation.learning import wiring
from seldviz.gui.navigation.learning.clip_looper import ClipLooper
from seldviz.gui.navigation.learning.mind_view import in_words
from seldviz.gui.navigation.learning.training import State


def centre_hz(sound, rate):
    return np.average(np.fft.rfftfreq(len(sound), 1 / rate), weights=abs(np.fft.rfft(sound)) ** 2)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=180_000)


@pytest.fixture
def page(make_window, until):
    page = make_window("OtoWorld").current_page
    until(lambda: page.model.ready)
    page.model.set_display(sphere=False)
    page.model.rng = np.random.default_rng(0)
    return page


def test_train_pause_change_save_stop_load_resume_and_close(
    page, until, qtbot, tmp_path, monkeypatch
):
    learning, training = page.learning, page.learning.training
    page.model.set_room(size=(7, 6))
    until(lambda: page.model.scene.room.plan.max() == 7)
    learning.train.trigger()
    until(lambda: learning.mind.mind and training.baselines and len(training.history) > 1)
    until(lambda: len(learning.curves.curves) == 6)
    assert page.pilot.driver == "Learner"
    assert np.max(load_agent(training.weights).env_options["corners"]) == 7
    assert training.baselines.oracle < 15 < training.baselines.random
    assert list(learning.curves.curves["epsilon"].yData) == [
        row.epsilon for row in training.history
    ]

    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_A)
    assert (page.pilot.driver, training.state) == ("You", State.TRAINING)

    learning.pause.trigger()
    learning.panel.live.controls["discount"].editor.setValue(0.8)
    until(lambda: read_settings(training.weights.parent)[0].discount == 0.8)
    written = training.weights.read_bytes()
    qtbot.wait(1000)
    assert training.weights.read_bytes() == written
    learning.pause.trigger()
    until(lambda: training.weights.read_bytes() != written)

    learning.stop.trigger()
    until(lambda: training.state is State.IDLE)
    saved, steps = tmp_path / "mine.safetensors", training.history[-1].steps
    monkeypatch.setattr(wiring, "ask_save", lambda *_: saved)
    monkeypatch.setattr(wiring, "ask_open", lambda *_: saved)
    learning.save.trigger()
    learning.open.trigger()
    until(lambda: page.pilot.driver == "Loaded")
    assert training.history[-1].steps == steps
    learning.pause.trigger()
    until(lambda: training.history[-1].steps > steps)
    assert load_agent(saved).description["counts"]["steps"] == steps

    processes = training.remote.process, learning.client.remote.process
    assert [process.poll() for process in processes] == [None, None]
    page.window().close()
    assert None not in [process.poll() for process in processes]


def test_the_pretrained_agent_shows_its_mind_plays_a_source_and_wins(page, until, tmp_path):
    learning, model = page.learning, page.model
    (tmp_path / "bad.safetensors").write_text("no weights")
    complaints = []
    learning.loader.failed.connect(complaints.append)
    learning.load(tmp_path / "bad.safetensors")
    until(lambda: complaints)
    assert "damaged" in str(complaints[0])

    sources = Source("singer", (2.0, 5.0)), Source("bird", (6.5, 5.0))
    scene = Scene(sources=sources, position=(4.0, 2.0), heading_deg=90.0)
    model.arrange(scene)
    until(lambda: model.scene == scene and model.ready)
    page.pilot.choose("Pretrained", playing=False)
    page.panels.setCurrentIndex(1)
    until(lambda: learning.mind.mind)
    mind = learning.mind.mind
    assert mind.action == mind.q_values.argmax()
    assert np.allclose(mind.masks.sum(axis=0), 1, atol=1e-3)
    assert not page.grab().isNull()

    left_over_right, centres_hz = [], []
    for choice in learning.hear.actions()[1:]:
        choice.trigger()
        until(lambda: page.room_sound.effect)
        clip = learning._looper._next
        power = np.abs(np.fft.rfft(clip, axis=0)) ** 2
        centres_hz.append(centre_hz(clip[:, 0], 48000))
        left_over_right.append(power[:, 0].sum() / power[:, 1].sum())
    singer = np.argmin(centres_hz)
    dry_hz = [centre_hz(builtin_sound(name, 8000)[:4000], 8000) for name in scene.sounds]
    assert sorted(centres_hz) == pytest.approx(dry_hz, rel=0.1)
    assert left_over_right[singer] > 1 > left_over_right[1 - singer]

    page.pilot.set_speed(30)
    page.pilot.set_playing(True)
    until(lambda: model.outcome)
    assert model.outcome == "won"
    assert model.steps < 25
    page.pilot.choose("You")
    assert page.room_sound.effect is None
    assert learning.mind.mind is None


def test_the_mind_shows_the_coming_action_and_numbers_its_guesses_as_its_masks(page, until):
    view, model, pilot = page.learning.mind, page.model, page.pilot
    shown = []
    pilot.decided.connect(lambda: shown.append(view.mind))
    pilot.choose("Pretrained", playing=False)
    for singer_x, bird_x in ((1.5, 6.5), (6.5, 1.5)):
        sources = Source("singer", (singer_x, 6.0)), Source("bird", (bird_x, 6.0))
        scene = Scene(sources=sources, position=(4.0, 1.5), heading_deg=90.0)
        model.arrange(scene)
        until(lambda scene=scene: model.scene == scene)
        shown.clear()
        model.restart()
        expected = scene.world()
        for steps in (1, 2):
            until(lambda steps=steps: len(shown) == steps)
            expected.move_agents(np.array([view.mind.action]))
            pilot.step()
            assert np.array_equal(model.world.position, expected.position)
            assert model.world.heading_deg == expected.heading_deg
        until(lambda: len(shown) == 3)
        offsets = (model.world.sources[0] - model.world.position[0]) @ (1, 1j)
        truths = offsets * np.exp(-1j * np.radians(model.world.heading_deg[0]))
        low_first = np.argsort([centre_hz(sound[:, 0], 48000) for sound in view.mind.sounds])
        sides = [np.sin(np.angle(view.mind.guesses[mask])) for mask in low_first]
        assert sides == pytest.approx(np.sin(np.angle(truths)), abs=0.15)


def test_guesses_are_put_in_words():
    words = [in_words(guess) for guess in (2, 1 + 1j, -2j, -2 - 0.02j)]
    assert words == ["2.0 m ahead", "1.4 m 45° left", "2.0 m 90° right", "2.0 m behind"]


def test_clips_follow_each_other_without_a_click():
    looper, room = ClipLooper(), np.zeros((512, 2), np.float32)
    blocks = []
    for level in (0.1, -0.1, 5):
        looper.offer(np.full((2, 3000, 2), level, np.float32), 0)
        blocks += [looper(room) for _ in range(8)]
    played = np.concatenate(blocks)
    assert 0.3 < np.abs(played).max() < 0.6
    assert np.abs(np.diff(played, axis=0)).max() < 0.005

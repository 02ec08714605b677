"""Every step of the OtoWorld tab's lessons, and whether what it says is true."""

import time
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from scipy.signal import csd

from seldcore.navigation.baselines import OracleAgent
from seldviz.gui.navigation.learning.training import State
from seldviz.gui.shared.audio_output import RATE

LOW, HIGH = (200, 400), (4000, 8000)


def listen(pupil):
    """The phase by which the left ear leads, and by how much it is louder, in any band."""
    room_sound = pupil.world.room_sound
    pupil.until(lambda: not any(worker.busy for worker in room_sound.workers.values()))
    start = room_sound.frames_played
    pupil.until(lambda: room_sound.frames_played > start + RATE // 2)
    left, right = room_sound.recent(RATE // 4).T
    (hertz, cross), (_, of_left), (_, of_right) = (
        csd(*pair, RATE, nperseg=2048) for pair in ((right, left), (left, left), (right, right))
    )

    def differences(low_hz, high_hz):
        band = (low_hz <= hertz) & (hertz <= high_hz)
        level_db = 10 * np.log10(of_left[band].real.sum() / of_right[band].real.sum())
        return np.median(np.angle(cross[band], deg=True)), level_db

    return differences


def test_two_ears(pupil):
    pupil.begin(5, "Straight ahead")
    model = pupil.world.model
    model.rng = np.random.default_rng(0)
    ears = listen(pupil)
    assert [*ears(*LOW), *ears(*HIGH)] == pytest.approx([0] * 4, abs=0.5)
    pupil.press(Qt.Key.Key_Left)
    assert listen(pupil)(*LOW)[0] < -10

    pupil.next("The time difference")
    ears = listen(pupil)
    assert ears(450, 550)[0] / 360 / 500 == pytest.approx(0.6e-3, rel=0.15)
    assert ears(700, 800)[0] > 120
    assert ears(900, 1000)[0] < -120
    assert 0 < ears(*HIGH)[1] < 1

    pupil.next("The level difference")
    ears = listen(pupil)
    assert ears(*HIGH)[1] > 8 > 4 > ears(*LOW)[1]
    pupil.press(Qt.Key.Key_H)
    assert model.display.listen == "microphones"

    pupil.next("Front or back?")
    ears = listen(pupil)
    assert [*ears(*LOW), *ears(*HIGH)] == pytest.approx([0] * 4, abs=0.5)
    pupil.press(Qt.Key.Key_Left)
    assert listen(pupil)(*LOW)[0] > 10

    pupil.next("Move to find out")
    first = model.scene.sources
    assert model.hidden
    pupil.press(Qt.Key.Key_E)
    assert not model.hidden
    pupil.press(Qt.Key.Key_F5, Qt.KeyboardModifier.ShiftModifier)
    pupil.settle()
    assert model.hidden
    assert model.scene.sources != first
    pupil.finish()
    assert not model.hidden


def test_watch_an_agent_learn_then_race_it(pupil):
    pupil.begin(6, "Walking at random")
    page = pupil.world
    model, training = page.model, page.learning.training
    pupil.until(lambda: model.steps > 2)
    assert page.pilot.driver == "Random"
    model.restart()
    page.pilot.choose("Oracle")
    results = []
    page.baselines.changed.connect(lambda: results.append(page.baselines.steps))
    pupil.until(lambda: model.outcome)
    page.pilot.set_playing(False)
    pupil.until(lambda: any(results))
    result = next(filter(None, results))
    assert result.random_steps > 10 * result.oracle_steps

    pupil.next("Before it has learnt")
    page.pilot.set_speed(30)
    pupil.until(lambda: model.steps > 10 and training.baselines)
    assert (page.pilot.driver, training.state, training.history) == ("Learner", State.PAUSED, [])
    assert not page.learning.mind.mind.q_values.any()
    assert model.world.sounding.all()
    assert model.world.position[0, 1] > 7
    assert training.baselines.untrained["win_rate"] < 0.3
    run = training.weights

    pupil.next("Learning")
    assert page.learning.curves.isVisible()
    page.set_active(False)  # training runs at low priority, so on a busy machine all else must rest
    for learnt in (
        lambda: training.baselines and page.pilot.driver == "Learner",
        lambda: training.history and training.history[-1].win_rate > 0.9,
        lambda: training.history[-1].episode_steps < training.baselines.random / 2,
    ):
        deadline_s = time.monotonic() + 600
        while not learnt():
            assert time.monotonic() < deadline_s and training.state is not State.IDLE
            pupil.qtbot.wait(250)
    page.set_active(True)
    pupil.until(lambda: len(page.learning.curves.lead_ins) == 6)
    time_s, wins = page.learning.curves.lead_ins["win_rate"].getData()
    assert (time_s[0], wins[0]) == (0, 100 * training.baselines.untrained["win_rate"])

    pupil.next("Inside its mind")
    assert (training.state, training.weights) == (State.TRAINING, run)
    pupil.until(lambda: page.learning.mind.mind)
    mind = page.learning.mind.mind
    assert page.learning.mind.isVisible()
    assert (len(mind.masks), mind.action) == (2, np.argmax(mind.q_values))
    assert mind.belief.max() > 0

    page.pilot.set_playing(False)
    model.rng = np.random.default_rng(0)
    pupil.next("Your turn")
    pupil.until(lambda: training.state is State.IDLE)
    assert (model.hidden, page.pilot.driver, model.display.listen) == (True, "You", "microphones")
    layout, oracle = model.scene, OracleAgent()
    oracle.reset()
    while not model.outcome:
        page.pilot.drive(oracle.act(model.world))
    steps = model.steps

    pupil.next("The agent’s turn")
    assert (model.scene, page.pilot.driver, model.hidden) == (layout, "Learner", False)
    model.world.rules = replace(layout.rules, max_steps=60)  # it need not win, only end
    page.pilot.set_speed(30)
    pupil.until(lambda: "Learner" in pupil.course.results)
    assert not page.pilot.playing
    assert pupil.window.lessons.panel.result.text().startswith(f"You: {steps} steps  ·  Learner: ")
    pupil.finish()
    assert page.pilot.driver == "You"

"""The OtoWorld tab in the real window."""

from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from PyQt6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent
from PyQt6.QtWidgets import QApplication

from seldcore import locate
from seldcore.navigation.evaluation import evaluate
from seldcore.navigation.games import Game
from seldcore.navigation.scene_files import read_scene, write_scene
from seldcore.navigation.scenes import Scene, Source
from seldcore.spatial.directions import angle_between_deg
from seldcore.spatial.grid import fibonacci_grid
from seldviz.gui.navigation import room_io
from tests.navigation.reference import left_lead_s, noise

Key, LEFT, PLAIN = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
RATE = 48_000


class Tab:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.page = qtbot, window, window.current_page
        self.model, self.view = self.page.model, self.page.room_view
        self.model.rng = np.random.default_rng(0)
        self.until(lambda: self.model.ready)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def press(self, *keys, modifier=PLAIN):
        for key in keys:
            self.qtbot.keyClick(QApplication.focusWidget(), key, modifier)

    def show(self, scene):
        self.model.arrange(scene)
        self.until(lambda: self.model.scene == scene)

    def listen(self, seconds):
        """Let that much more sound be played."""
        end = self.page.room_sound.frames_played + seconds * RATE
        self.until(lambda: self.page.room_sound.frames_played > end)

    def settle(self):
        self.until(lambda: not any(worker.busy for worker in self.page.room_sound.workers.values()))

    def pixel(self, point):
        return self.view.pixels(point)[0].toPoint()

    def drag(self, start, *ends):
        pixels = [self.pixel(point) for point in (start, *ends)]
        self.qtbot.mousePress(self.view, LEFT, pos=pixels[0])
        for pixel in pixels[1:]:
            self.qtbot.mouseMove(self.view, pixel)
        self.qtbot.mouseRelease(self.view, LEFT, pos=pixels[-1])

    def drop(self, path, point):
        data, copy = QMimeData(), Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(str(path))])
        QApplication.sendEvent(
            self.view, QDragEnterEvent(self.pixel(point), copy, data, LEFT, PLAIN)
        )
        QApplication.sendEvent(
            self.view, QDropEvent(QPointF(self.pixel(point)), copy, data, LEFT, PLAIN)
        )


@pytest.fixture
def tab(qtbot, make_window):
    return Tab(qtbot, make_window("OtoWorld"))


@pytest.fixture
def hiss_on_the_left(tmp_path):
    soundfile.write(path := tmp_path / "hiss.wav", noise(1, RATE), RATE)
    return Scene(sources=(Source(str(path), (4, 6.5)),), position=(4, 3), heading_deg=0)


def test_keys_win_an_episode_and_the_sound_swaps_sides(tab, loopback, hiss_on_the_left):
    def captured_lead_s():
        tab.settle()
        tab.listen(0.3)
        with loopback.recording() as heard:
            tab.listen(0.5)
        return left_lead_s(heard.samples[-RATE // 2 :].T, RATE)

    tab.show(hiss_on_the_left)
    assert captured_lead_s() == pytest.approx(0.2 / 343, abs=5e-5)
    tab.press(*[Key.Key_Left] * 3, *[Key.Key_A] * 3)
    assert captured_lead_s() == pytest.approx(-0.2 / 343, abs=5e-5)
    tab.press(
        Key.Key_Right, Key.Key_D, Key.Key_D, Key.Key_Down, Key.Key_S, *[Key.Key_Up] * 4, Key.Key_W
    )
    assert tab.page.scoreboard.headline.text() == "Won in 16 steps"
    assert tab.page.scoreboard.figures["Reward"].text() == "92.0"


def test_keys_drive_from_a_clicked_control_but_not_one_reached_by_tab(tab):
    control = tab.page.room_panel.forms[0].controls["t60_s"]
    for widget in (control.slider, tab.page.drive_bar.driver, control.editor):
        widget.setFocus(Qt.FocusReason.MouseFocusReason)
        tab.press(Key.Key_Left, Key.Key_D)
    assert (tab.model.steps, tab.model.scene.room.t60_s) == (6, 0)
    tab.page.room_panel.forms[1].controls["height_m"].slider.setFocus()
    tab.press(Key.Key_Tab)
    before = tab.model.scene.room
    tab.press(Key.Key_Up, Key.Key_A)
    assert tab.model.steps == 7
    assert tab.model.scene.room != before


def test_a_held_key_repeats_but_slower_than_the_keyboard(tab):
    def repeat():
        held = QKeyEvent(QEvent.Type.ShortcutOverride, Key.Key_Left, PLAIN, "", True)
        QApplication.sendEvent(tab.view, held)
        return tab.page.keys.due()

    tab.press(Key.Key_Left)
    assert sum(repeat() for _ in range(50)) < 25
    tab.until(repeat)


def test_agents_drive_pause_step_and_give_way_to_a_key(tab):
    pilot, model = tab.page.pilot, tab.model
    pilot.choose("Oracle", playing=False)
    tab.press(Key.Key_Period)
    tab.until(lambda: model.steps == 1)
    tab.page.drive_bar.speed.setValue(30)
    model.ended.connect(lambda: tab.press(Key.Key_Space))  # before the next episode can start
    tab.press(Key.Key_Space)
    tab.until(lambda: tab.page.baselines.steps)
    assert (model.outcome, model.steps) == ("won", tab.page.baselines.steps.oracle_steps)
    tab.press(Key.Key_R)
    pilot.choose("Random")
    tab.until(lambda: model.steps > 2)
    tab.press(Key.Key_Left)
    assert (pilot.driver, pilot.playing) == ("You", False)


def test_the_tab_plays_a_game_of_ones_own_as_the_environment_does(tab):
    class FirstFind(Game):
        def judge(self, world, before_m):
            found = world.reached().any(axis=1)
            return np.where(found, 7.0, -2.0), found

    model, game = tab.model, FirstFind()
    model.game = game
    model.restart()
    model.ended.connect(lambda: tab.page.pilot.choose("You"))
    tab.page.pilot.set_speed(30)
    tab.page.pilot.choose("Oracle")
    tab.until(lambda: tab.page.baselines.steps)
    expected = evaluate("oracle", 1, game=game, **model.scene.env_options(places=True))
    assert model.steps == tab.page.baselines.steps.oracle_steps == expected.steps[0]
    assert tab.page.scoreboard.figures["Found"].text() == "0/2"
    assert model.episode.total_rewards[0] == expected.rewards[0] == 9 - 2 * model.steps


def test_an_added_driver_hears_the_room_on_screen(tab, hiss_on_the_left):
    class Spinner:
        env_options = {"sample_rate": 16_000, "observation_s": 0.25}  # noqa: RUF012

        def reset(self):
            pass

        def act(self, observation):
            return 3

    heard = []
    tab.show(hiss_on_the_left)
    tab.page.pilot.decided.connect(lambda agent, observation: agent and heard.append(observation))
    tab.page.pilot.add_driver("Spinner", Spinner)
    tab.page.pilot.set_speed(30)
    tab.page.pilot.choose("Spinner")
    tab.until(lambda: len(heard) > 6)
    assert heard[0].shape == (2, 4000)
    assert left_lead_s(heard[0], 16_000) > 5e-4 > -5e-4 > left_lead_s(heard[6], 16_000)


@pytest.mark.parametrize(
    ("act", "cause"), [(lambda _: 1 / 0, "ZeroDivisionError"), (lambda _: 7, "7 is not")]
)
def test_a_driver_that_fails_is_named(tab, act, cause):
    tab.page.pilot.add_driver("Mine", lambda: SimpleNamespace(reset=lambda: None, act=act))
    tab.page.pilot.choose("Mine")
    tab.until(tab.page.banner.isVisible)
    assert tab.page.banner.label.text().startswith("The driver Mine failed")
    assert cause in tab.page.banner.label.text()
    assert (tab.page.pilot.driver, tab.model.steps) == ("You", 0)


def test_a_room_opened_at_start_up_is_not_replaced_by_the_remembered_one(qtbot, make_window):
    remembered = Scene().with_room(size=(9, 9))
    write_scene(room_io._kept_room(), remembered)
    page = make_window().page("OtoWorld")
    model = page.model
    assert not model.ready
    model.open("l-shape")
    model.set_room(t60=0.5)
    qtbot.waitUntil(lambda: model.ready and not page._starter.busy, timeout=120_000)
    assert model.scene.room.corners == read_scene("l-shape").room.corners
    assert model.scene.room.t60_s == 0.5
    model.editor.undo()
    assert model.scene == remembered


def test_dragging_adding_removing_and_undoing(tab):
    model, first = tab.model, tab.model.scene
    tab.drag(first.sources[0].position, (3, 5), (2, 3))
    tab.drag(first.position, (6, 1))
    tab.drag((8, 8), (7, 7), (5, 5), (-0.25, 4))  # the last would cross the walls
    assert model.scene.sources[0].position == pytest.approx((2, 3), abs=0.05)
    assert model.scene.position == pytest.approx((6, 1), abs=0.05)
    assert model.scene.room.corners[2] == (5, 5)
    tab.qtbot.mouseDClick(tab.view, LEFT, pos=tab.pixel((4, 0)))
    tab.qtbot.mouseDClick(tab.view, LEFT, pos=tab.pixel((1, 6)))
    tab.until(lambda: len(model.scene.sources) == 3)
    assert model.scene.room.corners[1] == (4, 0)
    tab.qtbot.mouseClick(tab.view, LEFT, pos=tab.pixel((2, 3)))
    tab.press(Key.Key_Delete)
    last = model.scene
    assert last.sounds == ("flute", "phone")
    for key, goal in ((Key.Key_Z, first), (Key.Key_Y, last)):
        for _ in range(6):
            assert model.scene != goal
            tab.press(key, modifier=Qt.KeyboardModifier.ControlModifier)
            tab.until(lambda: not model.editor.loader.busy)
        assert model.scene == goal


def test_a_dropped_file_plays_and_a_bad_one_changes_nothing(tab, hiss_on_the_left, tmp_path):
    model, (hiss,) = tab.model, hiss_on_the_left.sounds
    tab.drop(hiss, model.scene.sources[1].position)
    tab.until(lambda: model.scene.sounds == ("marimba", hiss))
    before = model.scene
    (broken := tmp_path / "broken.wav").write_text("not sound")
    tab.drop(broken, (6, 1))
    tab.until(tab.page.banner.isVisible)
    assert "broken.wav" in tab.page.banner.label.text()
    assert model.scene == before


def test_a_material_changes_one_wall_and_the_episode_goes_on(tab):
    panel = tab.page.room_panel
    tab.press(Key.Key_Up)
    tab.qtbot.mouseClick(tab.view, LEFT, pos=tab.pixel((8, 2)))
    walls = panel.surfaces["walls"]
    tab.until(walls.count)
    walls.activated.emit(walls.findData("brickwork"))
    assert tab.model.scene.room.surfaces == (1, "brickwork", 1, 1, 1, 1)
    panel.forms[0].controls["t60_s"].slider.setValue(1)
    assert (tab.model.scene.room.t60_s, tab.model.steps) == (0.14, 1)


def test_a_room_is_saved_opened_and_kept_for_next_time(tab, make_window, tmp_path, monkeypatch):
    control = Qt.KeyboardModifier.ControlModifier
    for name in ("ask_save", "ask_open"):
        monkeypatch.setattr(room_io, name, lambda *_: tmp_path / "mine.toml")
    tab.page.room_panel.preset.textActivated.emit("l-shape")
    mine = tab.model.scene
    tab.press(Key.Key_F7)
    tab.press(Key.Key_S, Key.Key_Z, modifier=control)
    assert tab.model.scene != mine
    tab.press(Key.Key_O, modifier=control)
    assert tab.model.scene == mine
    tab.window.close()
    model = Tab(tab.qtbot, make_window("OtoWorld")).model
    assert (model.scene, model.display.sphere) == (mine, False)


def test_playing_by_ear_gives_nothing_away_until_the_reveal(tab):
    def picture():
        tab.page.room_view.clearFocus()
        return tab.view.grab().toImage()

    model = tab.model
    tab.press(Key.Key_P, Key.Key_E)
    hidden = picture()
    model.arrange(model.scene.with_source(0, position=(7, 7)))
    assert model.hidden and picture() == hidden
    tab.until(lambda: tab.page.sphere.view.sphere_frame.level_db is None)
    tab.view.setFocus()
    tab.press(Key.Key_Left, Key.Key_E)
    tab.until(lambda: tab.page.baselines.steps)
    oracle_steps, rule, random_steps, _ = tab.page.baselines.steps
    assert picture() != hidden
    assert oracle_steps < random_steps
    assert (
        tab.page.scoreboard.detail.text()
        == f"Oracle: {oracle_steps} steps. Rule: {rule} steps. Random: {random_steps:.0f} steps."
    )


def test_the_panels_and_the_saved_sound_follow_a_half_turn(
    tab, hiss_on_the_left, tmp_path, monkeypatch
):
    def side_of_sphere():
        level_db = tab.page.sphere.view.sphere_frame.level_db
        return 0 if level_db is None else fibonacci_grid().vectors[np.argmax(level_db), 1]

    def redness_of_low_phases():
        red, _, blue, _ = tab.page.ears.pictures[2, -36:-20, -5:].mean(axis=(0, 1))
        return red - blue

    tab.show(hiss_on_the_left)
    tab.until(lambda: side_of_sphere() > 0.98 and redness_of_low_phases() < -40)
    tab.press(*[Key.Key_Left] * 6)
    tab.until(lambda: side_of_sphere() < -0.98 and redness_of_low_phases() > 40)
    path = tmp_path / "episode.wav"
    monkeypatch.setattr(room_io, "ask_save", lambda *_: path)
    tab.page.files.ask_save_sound()
    tab.until(path.exists)
    sound, rate = soundfile.read(path)
    assert len(sound) > 3.5 * rate
    assert left_lead_s(sound[: rate // 2].T, rate) > 5e-4
    assert left_lead_s(sound[-rate // 2 :].T, rate) < -5e-4


@pytest.mark.parametrize(("turns", "shortened"), [(1, False), (3, True), (40, True)])
def test_a_walk_that_is_cut_short_says_so(tab, monkeypatch, turns, shortened):
    remarks, kept = [], []
    monkeypatch.setattr(room_io, "LONGEST_WALK_S", 3 if shortened else 60)
    monkeypatch.setattr(room_io, "walk_recording", lambda walk, *_: kept.append(walk) or (0, 0))
    tab.page.recording_offered.disconnect()
    tab.page.status.connect(remarks.append)
    tab.press(*[Key.Key_Left] * turns)
    tab.page.files.offer_walk()
    tab.until(lambda: not tab.page.files.sender.busy)
    assert kept[0][-1].state is tab.model.states[-1]
    assert sum("The walk is long" in remark for remark in remarks) == shortened


def test_a_walk_opens_in_locate_with_true_directions_and_silences_this_tab(tab, hiss_on_the_left):
    tab.show(hiss_on_the_left.with_room(t60=0.2))
    tab.press(Key.Key_Up, Key.Key_Left, Key.Key_Left)
    with tab.qtbot.waitSignal(tab.page.recording_offered, timeout=60_000) as offer:
        tab.press(Key.Key_L, modifier=Qt.KeyboardModifier.ControlModifier)
    recording, (truth,) = offer.args
    assert recording.order == 3
    assert truth.azimuth_deg[[0, -1]] == pytest.approx([90, 45.9], abs=0.5)
    assert np.abs(np.diff(truth.azimuth_deg)).max() < 1
    maps = locate(recording, map="srp").maps
    found = maps.grid.vectors[np.asarray(maps).argmax(axis=1)]
    assert np.median(angle_between_deg(found, truth.at(maps.time_s))) < 8

    assert tab.window.current_page is not tab.page
    played = [-1]

    def has_stopped():
        played.append(tab.page.room_sound.frames_played)
        return played[-10:] == [played[-1]] * 10

    tab.until(has_stopped)

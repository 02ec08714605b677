"""The games in the real window."""

from pathlib import Path

import numpy as np
import pytest
from PyQt6.QtCore import Qt
from scipy.signal import correlate

from seldcore.navigation.baselines import OracleAgent
from seldcore.navigation.game_search import search_game
from seldcore.navigation.games import GAMES
from seldcore.navigation.scene_files import write_scene
from seldviz.gui.navigation.views import game_bar
from tests.navigation.test_games import OWN_GAME, own_module  # noqa: F401
from tests.navigation.test_tab import LEFT, RATE, Key, Tab

KEYS = (Key.Key_Up, Key.Key_Down, Key.Key_Right, Key.Key_Left, Key.Key_K)


@pytest.fixture
def tab(qtbot, make_window):
    return Tab(qtbot, make_window("OtoWorld"))


def choose(tab, game):
    tab.page.game_bar.game.textActivated.emit(game)
    tab.until(lambda: tab.model.scene.game == game and not tab.model.editor.loader.busy)


def win(tab):
    oracle = OracleAgent()
    oracle.reset()
    while not tab.model.outcome:
        steps = tab.model.steps
        tab.press(KEYS[oracle.act(tab.model.world)])
        tab.until(lambda: tab.model.steps > steps)  # noqa: B023


def test_keys_win_and_lose_each_game(tab):
    model, board = tab.model, tab.page.scoreboard
    for game in GAMES:
        choose(tab, game)
        win(tab)
        assert board.headline.text() == f"Won in {model.steps} steps"
        tab.until(lambda: tab.page.baselines.steps)
        assert board.detail.text().startswith(f"Oracle: {model.steps} steps. Rule: ")

        if game == "find":
            model.set_rules(max_steps=5)
        tab.press(Key.Key_R)
        if game == "pick":  # by walking to another source
            rival = model.world.fork()
            rival.game_state["target"] = (rival.game_state["target"] + 1) % 3
            for action in search_game(rival, rival.game):
                tab.press(KEYS[action])
        while not model.outcome:
            tab.press(Key.Key_Up if game == "echo" else Key.Key_Left)
        why = {"pick": "wrong sound", "escape": "caught", "echo": "hit a wall"}.get(game)
        assert board.headline.text().endswith(f": {why}" if why else "Out of steps")


def test_a_person_takes_either_side_against_an_agent(tab):
    model, bar = tab.model, tab.page.game_bar
    choose(tab, "chase")
    bar.side.activated.emit(0)
    bar.opponent.textActivated.emit("Oracle")
    assert "Keep away" in tab.page.scoreboard.detail.text()
    while not model.outcome:
        steps, before = model.steps, model.world.sources[0, 0].copy()
        tab.press(Key.Key_Left)
        tab.until(lambda: model.steps > steps)  # noqa: B023
        assert np.linalg.norm(model.world.sources[0, 0] - before).round(6) in (0, 1)
    assert model.outcome == "lost"
    choose(tab, "escape")
    bar.side.activated.emit(1)
    bar.opponent.textActivated.emit("Random")
    win(tab)
    assert model.outcome == "won" and not model.world.sounding[0, 0]


def test_the_cue_is_heard_again_and_echoes_follow_the_walls(tab, loopback):
    def after(key, seconds):
        with loopback.recording() as heard:
            tab.press(key)
            tab.until(lambda: not tab.page.room_sound.clicker.busy)
            tab.listen(seconds)
        return heard.samples

    model = tab.model
    choose(tab, "pick")
    left, right = after(Key.Key_Q, 1.3).T
    cue = left[(left == right) & (left != 0)][RATE // 10 : RATE // 2]
    loops = [np.tile(signal.at(RATE), 2) for signal in model.heard.signals]
    likeness = [correlate(loop, cue).max() for loop in loops]
    assert np.argmax(likeness) == model.world.game_state["target"][0]

    choose(tab, "echo")
    for wall_m in (1, 2.5):
        tab.show(model.scene.with_agent((wall_m, 4), 0))
        tab.listen(0.1)
        ear = after(Key.Key_K, 0.2)[:, 0]
        echoes = ear[ear.argmax() + 100 :]
        path_m = 0.7 + (100 + echoes.argmax()) / RATE * 343
        assert path_m == pytest.approx(np.hypot(2 * wall_m, 0.7), abs=0.05)


def test_the_senses_controls_change_what_is_played(tab, loopback):
    controls = tab.page.senses_panel.senses.controls
    controls["noise_db"].editor.setValue(-10)
    controls["blocked_ear"].editor.setCurrentText("left")
    tab.model.set_rules(pause_steps=1000)
    tab.settle()
    tab.listen(0.2)
    with loopback.recording() as heard:
        tab.listen(0.3)
    left, right = heard.samples.std(axis=0)
    assert not tab.model.states[-1].audible.any() and left < 1e-5 < 1e-3 < right


def test_walls_and_pillars_are_drawn_moved_and_removed_with_the_mouse(tab):
    model, view, qtbot = tab.model, tab.view, tab.qtbot
    tab.drag((1, 3), (3, 3), (5, 3))
    assert model.scene.room.inner_walls == ((1, 3, 5, 3),)
    tab.press(Key.Key_Up, Key.Key_Up)
    assert model.world.position[0, 1] == pytest.approx(2.4)
    tab.drag((2, 3), (2, 4))
    qtbot.mousePress(view, LEFT, Qt.KeyboardModifier.ShiftModifier, tab.pixel((6, 2)))
    qtbot.mouseMove(view, tab.pixel((6.5, 2)))
    qtbot.mouseRelease(view, LEFT, pos=tab.pixel((6.5, 2)))
    assert (model.scene.room.inner_walls, model.scene.room.pillars) == (
        ((1, 4, 5, 4),),
        ((6, 2, 1),),
    )
    tab.press(Key.Key_Delete)
    assert not model.scene.room.pillars


@pytest.mark.usefixtures("own_module")
def test_a_game_of_ones_own_is_typed_into_the_list(tab, monkeypatch):
    monkeypatch.setattr(game_bar, "ask_class", lambda *_: "my_games:Tiptoe")
    tab.page.game_bar.game.textActivated.emit("your own…")
    tab.until(lambda: tab.page.game_bar.game.currentText() == "my_games:Tiptoe")
    assert tab.page.scoreboard.detail.text() == "Reach the sound without touching a wall."
    win(tab)
    assert tab.model.outcome == "won"


@pytest.mark.usefixtures("own_module")
def test_an_error_in_ones_own_game_names_its_line_and_can_be_mended(tab):
    page = tab.page
    Path("my_games.py").write_text(OWN_GAME.replace("bumped", "typo"))
    tab.model.set_display(show_path=True)
    tab.until(lambda: page.baselines.path is not None)
    said = []
    page.banner.say = said.append
    choose(tab, "my_games:Tiptoe")
    assert page.baselines.path is None
    tab.until(lambda: said)
    tab.press(Key.Key_Left)
    assert len(said) == 2
    assert all("The game Tiptoe failed in my_games.py, line 9 (Attr" in each for each in said)
    Path("my_games.py").write_text(OWN_GAME)
    choose(tab, "my_games:Tiptoe")
    tab.press(Key.Key_Left)
    assert tab.model.steps == 1 and len(said) == 2


def test_sounds_come_back_after_games_with_fewer_sources(tab):
    sounds = tab.model.scene.sounds
    for game in ("chase", "escape", "hide-and-seek", "find"):
        choose(tab, game)
    assert tab.model.scene.sounds == sounds


def test_a_room_of_another_game_opens_from_the_other_side(tab, tmp_path):
    write_scene(path := tmp_path / "room.toml", tab.model.scene)
    choose(tab, "chase")
    tab.page.game_bar.side.activated.emit(0)
    tab.model.open(path)
    tab.until(lambda: tab.model.scene.game == "find")

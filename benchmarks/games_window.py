"""Win each game in the real window from the captured sound alone. Needs PulseAudio.

    xvfb-run -a python -m benchmarks.games_window

The sources are hidden. The game's hearing rule gets only what a private sound server captured, and
answers with key presses. It plays new layouts until it wins. The last line gives the time from the
key that clicks to the captured click, which includes the device's buffers.
"""

import tempfile

import numpy as np
from PyQt6.QtCore import QSettings, Qt
from PyQt6.QtTest import QTest

from benchmarks.otoworld_window import until, wait
from seldcore.audio.resampling import resample
from seldcore.navigation.games import GAMES
from seldcore.navigation.hearing_rules import CLICK
from seldcore.navigation.settings import Senses
from seldviz.gui.app import start
from tests.sound_server import RATE, private_sound_server

Key = Qt.Key
KEYS = (Key.Key_Up, Key.Key_Down, Key.Key_Right, Key.Key_Left, Key.Key_K)
SENSES = Senses()


def captured(page, server, key, settle_s, seconds):
    """(2, samples) at the rule's rate, from `settle_s` after a key press."""
    with server.recording() as heard:
        if key:
            QTest.keyClick(page.room_view, key)
        wait(settle_s + seconds)
    sound = heard.samples[round(settle_s * RATE) :][: round(seconds * RATE)]
    return resample(sound, RATE, SENSES.sample_rate).T


def play_by_ear(page, server):
    model, echoes = page.model, "click" in page.model.game.action_names
    QTest.keyClick(page.room_view, Key.Key_E)
    rule, cue = model.game.hearing_rule(model.scene.rules, SENSES), {}
    if model.game.cue_s:
        cue = {"cue": captured(page, server, Key.Key_Q, 0.2, 0.9)[0]}
    sound = captured(page, server, None, 0.5, 0.5)
    while not model.outcome:
        action = rule.act({"sound": sound} | cue)
        if not echoes:
            sound = captured(page, server, KEYS[action], 0.2, 0.5)
        elif action == CLICK:
            sound = captured(page, server, KEYS[action], 0, 0.25)
        else:
            QTest.keyClick(page.room_view, KEYS[action])


def click_delays_ms(page, server):
    pressed = []
    with server.recording() as heard:
        for _ in range(12):
            wait(0.3)
            pressed.append((server._folder / "heard.raw").stat().st_size // 8)
            QTest.keyClick(page.room_view, Key.Key_K)
        wait(0.3)
    loud = abs(heard.samples[:, 0]) > 0.3 * abs(heard.samples).max()
    return np.array([np.argmax(loud[at:]) for at in pressed]) * 1000 / RATE


def main():
    with tempfile.TemporaryDirectory() as folder, private_sound_server() as server:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        application, window = start(None)
        window.activateWindow()
        page = window.show_tab("OtoWorld")
        model = page.model
        until(lambda: model.ready and page.room_panel.surfaces["walls"].count())
        model.rng = np.random.default_rng(0)
        for game in sorted(GAMES, key=lambda name: name == "echo"):
            model.choose_game(game)
            until(lambda: not model.editor.loader.busy)
            results = []
            while model.outcome != "won" and len(results) < 20:
                play_by_ear(page, server)
                results.append(f"{model.outcome} ({model.steps})")
            print(f"{game:14}{', '.join(results)}", flush=True)
        model.restart()
        delays_ms = click_delays_ms(page, server)
        print(f"Key to click: median {np.median(delays_ms):.0f} ms, worst {delays_ms.max():.0f} ms")
        window.close()
        application.quit()


if __name__ == "__main__":
    main()

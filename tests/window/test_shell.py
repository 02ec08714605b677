"""The window round the tab: starting, keys, menus and what it remembers."""

import os
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtWidgets import QApplication, QToolButton, QWidget

from seldviz.gui.shared.jobs import Worker
from seldviz.gui.shared.paint_pacer import PaintPacer
from seldviz.gui.shared.progress_strip import ProgressStrip
from tests.window.driver import PATIENCE_MS, Driver

ALT = Qt.KeyboardModifier.AltModifier


def entries(menu):
    for action in menu.actions():
        yield from entries(action.menu()) if action.menu() else [action]


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="these always have a display")
def test_with_no_display_it_points_to_the_command():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "seldviz"]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert finished.returncode == 2
    assert "seldviz locate" in finished.stderr
    assert "Traceback" not in finished.stderr


def test_the_window_needs_none_of_the_slow_libraries_to_show():
    script = "import sys, seldviz.gui.window, seldviz.gui.localisation.page; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "sklearn", "scipy.signal", "matplotlib", "torch", "av"} & set(loaded)


def test_every_button_has_a_menu_entry_and_no_key_has_two_meanings(tab):
    listed = list(entries(tab.window.menuBar()))
    buttons = {button.defaultAction() for button in tab.page.findChildren(QToolButton)} - {None}
    assert len(buttons) > 15
    assert buttons <= set(listed)
    keys = Counter(key.toString() for action in listed for key in action.shortcuts())
    assert max(keys.values()) == 1
    sheet = tab.window.show_keys()
    assert sheet.tree.findItems(
        "Space", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive, 1
    )


def test_the_keyboard_alone_reaches_the_sliders_the_sources_and_the_views(tab):
    tab.open_bursts("left", "right")
    model = tab.model
    model.set_preset("paper")  # which makes the sliders anew
    tab.settle()
    tab.press(Qt.Key.Key_1, ALT)
    for _ in range(6):
        if tab.window.focusWidget() is not tab.page.sliders.form.controls["eps"].slider:
            tab.press(Qt.Key.Key_Tab)
    eps = model.settings.eps
    tab.press(Qt.Key.Key_Right)
    assert model.settings.eps > eps
    tab.settle()
    tab.press(Qt.Key.Key_1, ALT)
    tab.press(Qt.Key.Key_Tab)
    tab.press(Qt.Key.Key_Space)  # on the Reset button, where it must not start playing
    assert (model.settings.eps, model.player.playing) == (eps, False)
    tab.settle()

    tab.press(Qt.Key.Key_7, ALT)
    tab.press(Qt.Key.Key_BracketLeft)
    assert model.selection.tracks == tab.sources.tracks[1:]
    tab.press(Qt.Key.Key_Home)
    tab.press(Qt.Key.Key_L)
    tab.press(Qt.Key.Key_I)
    assert model.stretch == (1, 3)
    tab.press(Qt.Key.Key_Right)
    assert model.player.time_s == pytest.approx(1.03)
    tab.press(Qt.Key.Key_6, ALT)
    eye_deg = tab.stage.sphere.eye_deg
    tab.press(Qt.Key.Key_Left)
    assert tab.stage.sphere.eye_deg[0] == eye_deg[0] + 10


def test_the_layout_is_remembered_and_can_be_reset(tab, make_window):
    tab.stage.setSizes([200, 400])
    sizes = tab.stage.sizes()
    tab.choose("View", "Flat map")
    tab.window.close()
    again = Driver(make_window(), tab.qtbot, tab.folder)
    assert again.stage.sizes() == pytest.approx(sizes, abs=2)
    assert not again.stage.flat.isVisible()
    again.choose("View", "Reset the layout")
    assert again.stage.flat.isVisible()


def test_version_1_of_the_preferences_is_read(make_window, qtbot, tmp_path):
    file = tmp_path / "preferences" / "seldviz" / "window.ini"
    file.parent.mkdir(parents=True)
    file.write_text(
        "[General]\nversion=1\ntheme=light\n[sound]\nvolume=35\n"
        "[locate]\nhidden=side\nrecent=/takes/one.wav\n"
    )
    tab = Driver(make_window(), qtbot, tmp_path)
    assert (tab.window.theme.name, tab.window.audio_bar.volume.value()) == ("light", 35)
    assert not tab.page.table.isVisible()
    assert tab.entry("File", "Open recent", "one.wav").isEnabled()


def test_a_worker_delivers_only_its_newest_job(qtbot):
    worker, release, results = Worker(), threading.Event(), []
    for number in range(5):
        worker.submit("", lambda _, n=number: release.wait() and n, results.append)
    release.set()
    qtbot.waitUntil(lambda: not worker.busy, timeout=PATIENCE_MS)
    worker.shut_down()
    assert results == [4]


def test_slow_jobs_each_get_a_strip_that_cancels_them_alone(tab):
    def wait(task):
        while True:
            task.progress(0.5)
            time.sleep(0.01)

    def shown():
        strips = tab.window.findChildren(ProgressStrip)
        return {strip.label.text(): strip for strip in strips if strip.isVisible()}

    first, second = (tab.page.watch(Worker(tab.page)) for _ in range(2))
    first.submit("One", wait)
    second.submit("Two", wait)
    tab.until(lambda: set(shown()) == {"One", "Two"})
    shown()["One"].cancel_button.click()
    assert (first.busy, second.busy, set(shown())) == (False, True, {"Two"})
    first.submit("Three", wait)
    tab.until(lambda: set(shown()) == {"Two", "Three"})
    assert shown()["Three"].height() >= shown()["Three"].sizeHint().height()


def test_an_arrow_key_selects_a_lone_source(tab):
    tab.open_bursts("left")
    tab.choose("View", "Go to", "Go to: Sources")
    tab.qtbot.keyClick(tab.page.table, Qt.Key.Key_Down)
    assert len(tab.model.selection.tracks) == 1


def test_the_other_tab_opens_by_its_key_with_its_menus(tab):
    tab.qtbot.keyClick(tab.window, Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    titles = tab.window.menuBar().actions
    tab.until(lambda: "&Walk" in [title.text() for title in titles()])
    assert tab.window.pages["OtoWorld"].isVisible()


def test_a_run_of_forced_paints_becomes_two_and_the_last_is_not_lost(qtbot):
    class Counter(QWidget):
        def paintEvent(self, event):
            painted.append(number)

    painted, number, window = [], 0, Counter()
    qtbot.addWidget(window)
    with qtbot.waitExposed(window):
        window.show()
    qtbot.waitUntil(lambda: bool(painted))
    PaintPacer(window)
    painted.clear()
    for number in range(1, 6):  # noqa: B007
        window.update()
        QApplication.sendPostedEvents(window, QEvent.Type.UpdateRequest)
    assert painted == [1]
    qtbot.waitUntil(lambda: 5 in painted)

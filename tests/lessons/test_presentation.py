"""The presentation mode, and the OtoWorld tab's menus, keys and layout."""

from collections import Counter

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QTabBar, QToolButton

from tests.window.test_shell import entries

Key, ALT = Qt.Key, Qt.KeyboardModifier.AltModifier


def test_large_type_and_one_view_at_a_time_leave_no_trace(pupil):
    window, stage = pupil.window, pupil.stage
    pupil.page.workspace.setSizes([800, 460])
    before = pupil.page.workspace.sizes(), stage.summary.fontMetrics().height()
    pupil.press(Key.Key_F11)
    assert window.isFullScreen()
    pupil.until(lambda: stage.summary.fontMetrics().height() > before[1])
    for bar in window.findChildren(QTabBar):
        assert bar.font().pointSizeF() == pytest.approx(window.font().pointSizeF(), abs=0.1)
    assert window.audio_bar.findChild(QToolButton).iconSize().width() > 16

    for name in ("Locate", "OtoWorld"):
        views = window.show_tab(name).views()
        for view in views.values():
            pupil.choose("View", "Next view alone")
            pupil.until(lambda view=view: view.width() > 0.95 * window.width())
            assert [each for each in views.values() if each.isVisible()] == [view]
    window.show_tab("Locate")
    pupil.choose("View", "One view alone", "Timeline")
    pupil.choose("View", "Leave")
    assert stage.flat.isVisible() and pupil.page.sliders.isVisible() and window.isFullScreen()
    pupil.choose("View", "Leave")
    assert not window.isFullScreen()
    pupil.until(
        lambda: (pupil.page.workspace.sizes(), stage.summary.fontMetrics().height()) == before
    )


def test_otoworld_by_menus_and_keys_alone_and_its_layout_is_kept(pupil, make_window):
    page = pupil.window.show_tab("OtoWorld")
    pupil.settle()
    listed = list(entries(pupil.window.menuBar()))
    buttons = {each.defaultAction() for each in page.findChildren(QToolButton)} - {None}
    assert len(buttons) > 10
    assert buttons <= set(listed)
    assert max(Counter(key.toString() for each in listed for key in each.shortcuts()).values()) == 1

    pupil.choose("File", "Open a preset room", "l-shape")
    assert len(page.model.scene.room.corners) == 6
    pupil.choose("View", "Microphone’s order", "2")
    pupil.press(Key.Key_BracketRight)
    assert (page.model.display.order, page.pilot.pace.speed) == (2, 3)
    pupil.press(Key.Key_2, ALT)  # the Room panel
    pupil.press(Key.Key_Tab)
    pupil.press(Key.Key_Right)
    assert (page.model.scene.room.t60_s > 0, page.model.steps) == (True, 0)
    pupil.press(Key.Key_0, ALT)
    pupil.press(Key.Key_Right)
    assert page.model.steps == 1

    pupil.choose("View", "Go to: Learn")
    page.workspace.setSizes([400, 500, 350])
    sizes = page.workspace.sizes()
    pupil.window.close()
    again = make_window("OtoWorld").current_page
    assert again.workspace.sizes() == pytest.approx(sizes, abs=2)
    assert again.learning.panel.isVisible()


def test_a_comparison_stays_whole_when_one_view_fills_the_tab(pupil):
    window, page = pupil.window, pupil.page
    pupil.open()
    pupil.choose("Analysis", "Pin these settings")
    stages = page.workspace.pinned_view, page.analysis_view
    page.analysis_view.setSizes([150, 450])
    pupil.until(lambda: stages[0].sizes() == stages[1].sizes())
    before = page.analysis_view.sizes()

    pupil.choose("View", "One view alone", "Flat map")
    for stage in stages:
        assert stage.flat.isVisible() and stage.scores.isVisible()
        assert not (stage.sphere.isVisible() or stage.timeline.isVisible())
    pupil.choose("Lessons", "1")
    pupil.settle()
    assert not page.model.comparing
    assert page.analysis_view.flat.isVisible()
    assert not (stages[0].isVisible() or page.sliders.isVisible())
    window.presentation.show_alone(None)
    assert page.sliders.isVisible() and page.analysis_view.sphere.isVisible()
    assert not stages[0].isVisible()
    pupil.choose("Lessons", "Close")
    pupil.until(lambda: page.analysis_view.sizes() == pytest.approx(before, abs=3))


def test_a_tab_that_was_behind_during_a_presentation_keeps_its_layout(pupil):
    window, workspace = pupil.window, pupil.page.workspace
    before = workspace.sizes()
    window.show_tab("OtoWorld")
    for presenting in (True, False, True):
        window.presentation.present(presenting)
        pupil.until(lambda presenting=presenting: (window.theme.scale > 1) == presenting)
        pupil.qtbot.wait(20)
    window.show_tab("Locate")
    pupil.qtbot.wait(20)
    window.presentation.present(False)
    pupil.until(lambda: workspace.sizes() == before)

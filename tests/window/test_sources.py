"""Sources and their events: the table, the lanes, their controls and the curves."""

import threading

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt

from seldcore.localisation.detection.detector import Detector
from seldcore.localisation.settings import PRESETS, SLIDERS
from tests.window.driver import LEFT, RATE, bursts, inked, near, pixels


def click_cell(tab, line, column):
    table = tab.page.table
    cell = table.visualRect(table.rows.index(line, column))
    at = cell.center() if column else QPoint(5, cell.center().y())
    tab.qtbot.mouseClick(table.viewport(), LEFT, pos=at)


def test_a_source_opens_to_its_events_and_a_click_goes_to_one(tab):
    tab.open_bursts("left", "right", "left")
    assert (tab.cells(0), tab.cells(2)) == (["1", "2"], ["2", "1"])
    assert [float(cell[:-2]) for cell in tab.cells(1)] == pytest.approx([1.2, 0.6], abs=0.2)
    click_cell(tab, 0, 0)
    assert tab.cells(3) == ["90°", "90°", "90°", "−90°"]
    assert float(tab.cells(0)[2].removeprefix("0:")) == pytest.approx(3, abs=0.1)
    click_cell(tab, 2, 1)
    assert 3 < tab.model.player.time_s < 3.3
    assert tab.model.selection.tracks == tab.sources.tracks[:1]
    assert [index.row() for index in tab.page.table.selectionModel().selectedRows()] == [2]
    tab.model.change(eps=14)
    tab.settle()
    assert len(tab.cells(0)) == 4
    tab.choose("Edit", "Select the next")
    assert tab.model.selection.tracks == tab.sources.tracks[1:]
    tab.choose("Edit", "Select the next")
    tab.qtbot.keyClick(tab.page.table, Qt.Key.Key_Left)
    assert tab.cells(0) == ["1", "2"]


def test_the_lanes_say_who_sounded_when_and_select(tab):
    tab.open_bursts("left", "right", "left")
    timeline = tab.stage.timeline
    for lane, expected in enumerate(([True, False, False, True], [False, False, True, False])):
        bars = inked(pixels(timeline), tab.page.theme.colours.source(tab.sources.colours[lane]))
        assert [near(bars, timeline.lane_point(s, lane)) for s in (0.3, 1, 1.8, 3.3)] == expected
    tab.qtbot.mouseClick(timeline.viewport(), LEFT, pos=timeline.lane_point(1.8, 1).toPoint())
    assert tab.model.selection.tracks == tab.sources.tracks[1:]
    left = timeline.lane_point(0, 0).x()
    tab.page.editor.rename(int(tab.sources.identities[1]), "Helicopter")
    tab.until(lambda: timeline.lane_point(0, 0).x() > left)


def test_a_selected_source_shows_on_the_sphere_during_its_pause(tab):
    tab.open(tab.write(bursts("left", "left", pause_s=2)))
    tab.seek(2)
    assert not tab.stage.sphere.sphere_frame.trails
    tab.model.selection.select(tab.sources.identities.tolist())
    assert [trail.sounding for trail in tab.stage.sphere.sphere_frame.trails] == [False]


def test_the_pause_and_gathering_have_controls_except_in_the_papers_method(tab):
    tab.open_bursts("left", "left")
    controls = tab.page.sources_panel.controls
    controls.gather.click()
    tab.settle()
    assert (tab.cells(2), tab.page.changed_settings.text()) == (["1", "1"], "not gathered")
    controls.gather.click()
    controls.pause.controls["max_pause_s"].editor.setValue(1.5)
    tab.settle()
    assert (tab.cells(2), tab.page.changed_settings.text()) == (["1"], "pauses up to 1.5 s")
    tab.page.sliders.preset.buttons["paper"].click()
    assert tab.model.settings == PRESETS["paper"]
    assert not controls.isVisible()
    tab.choose("Analysis", "Preset", "Default")
    assert controls.isVisible() and tab.page.sliders.preset.buttons["default"].isChecked()


def test_a_switch_shows_the_map_that_feeds_the_peaks(tab):
    tab.open_bursts("left")
    tab.seek(0.3)
    sphere, maps = tab.stage.sphere, tab.model.analysis.maps
    assert sphere.sphere_frame.caption == "Plane-wave SRP"
    tab.until(lambda: maps.latest is not None)
    broad = (maps.latest > maps.latest.max() / 2).sum()
    tab.page.map_switch.buttons["peaks"].click()
    assert sphere.sphere_frame.caption == "Plane-wave votes"
    tab.until(lambda: (maps.latest > maps.latest.max() / 2).sum() < broad / 4)
    tab.press(Qt.Key.Key_7)
    assert tab.page.map_switch.buttons["srp"].isChecked()


def test_clusters_follow_a_slider_in_their_colours_while_the_detector_is_busy(tab, monkeypatch):
    tab.open_bursts("left", "right")
    analysis, release, judge = tab.model.analysis, threading.Event(), Detector.judge
    sources = tab.sources
    monkeypatch.setattr(Detector, "judge", lambda *given: release.wait() and judge(*given))
    try:
        for eps in (14, 16, 18):
            before = analysis.clusters
            tab.model.change(eps=eps)
            tab.until(lambda old=before: analysis.clusters.reach[0][0] > old.reach[0][0])
            assert set(analysis.clusters.colours) >= set(sources.colours)
            assert tab.sources is sources
    finally:
        release.set()
    tab.settle()
    assert analysis.complete and tab.sources is not sources
    assert analysis.clusters.reach[0][0] > before.reach[0][0]


def test_curves_are_counted_when_idle_and_give_way_to_the_user(tab):
    tab.open(tab.write(np.vstack([bursts("left"), bursts("right", each_s=0.25)])))
    curves, plots = tab.page.curves, tab.page.sliders.plots
    blank = pixels(plots["min_pts"].parentWidget())
    tab.until(lambda: curves.fresh == set(SLIDERS))
    assert plots["min_pts"].curve.events[0] == 2 > plots["min_pts"].curve.events[-1]
    assert plots["min_pts"].counts.text().endswith("–2 events")
    assert (pixels(plots["min_pts"].parentWidget()) != blank).any()

    def interrupt():
        curves.worker.progressed.disconnect(interrupt)
        tab.model.change(eps=20)
        busy.append(curves.worker.busy)

    busy = []
    curves.worker.progressed.connect(interrupt)
    tab.model.change(eps=14)
    assert curves.fresh == {"eps"}
    tab.until(lambda: busy)
    assert busy == [False]


def test_outliers_recede_where_there_are_many(tab):
    def strongest(seconds):
        tab.model.view.show((0, seconds))
        timeline = tab.stage.timeline
        corners = timeline.point_of(seconds / 20, 0, 170), timeline.point_of(seconds, 0, -170)
        (left, top), (right, bottom) = ((round(at.x()), round(at.y())) for at in corners)
        return np.ptp(pixels(timeline)[top:bottom, left : right - 2, 0])

    tab.choose("View", "Theme", "Dark")
    tab.model.set_settings(PRESETS["paper"].changed({"min_pts": 30}))
    tab.open(tab.write(np.random.default_rng(0).normal(0, 0.1, (20 * RATE, 4)) * [1, *[0.58] * 3]))
    assert not len(tab.sources)
    assert strongest(20) < 0.85 * strongest(0.5)

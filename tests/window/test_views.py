"""What the sphere, the flat map, the timeline and the table draw."""

import threading

import numpy as np
import pytest
import soundfile
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QApplication

from seldcore.localisation.maps import Maps
from seldcore.localisation.pipeline import Pipeline
from seldcore.spatial.directions import angle_between_deg, to_vectors
from seldviz.gui.shared.direction_view import ON_MAP
from tests.window.driver import LEFT, RATE, TEXTBOOK, Driver, bursts, inked, near, pixels


def brightest(picture):
    """The centre of the map's palest part, which no mark or lettering shares."""
    red, green, blue = np.moveaxis(picture, -1, 0)
    rows, columns = np.nonzero((red > 245) & (green > 205) & (blue < 185))
    return np.array([np.median(columns), np.median(rows)])


def test_the_demo_is_analysed_scored_and_drawn(tab):
    tab.open()
    assert tab.page.title.text() == "Demo scene"
    assert tab.model.analysis.scores.f20 > 0.8
    assert "Frame recall" in tab.stage.scores.text()
    assert tab.stage.sphere.sphere_frame.trails
    assert len(tab.cells(0)) == len(tab.sources) >= 6
    assert (tab.window.width(), tab.window.height()) == (1280, 720)


def test_textbook_directions_come_out_there_in_every_view(tab):
    tab.open_bursts(*TEXTBOOK)
    sphere, flat, timeline = tab.stage.sphere, tab.stage.flat, tab.stage.timeline
    assert tab.cells(4) == ["0°", "0°", "0°", "0°", "90°", "−90°"]
    assert [cell.lstrip("−") for cell in tab.cells(3)[:2]] == ["0°", "180°"]
    assert tab.cells(3)[2:4] == ["90°", "−90°"]
    over_time, frame = pixels(timeline), flat.frame
    sphere.look_from(0, 0)
    # Seen from the front, the listener's left is on the right.
    on_sphere = {"left": (1, 0), "right": (-1, 0), "up": (0, -1), "down": (0, 1)}
    for row, (name, (_, (azimuth, elevation))) in enumerate(TEXTBOOK.items()):
        time_s, colour = 1.5 * row + 0.3, tab.sources.colours[row]
        tab.seek(time_s)
        line = inked(over_time, tab.page.theme.colours.source(colour), 60)
        assert near(line, timeline.point_of(time_s, 1, elevation)), name
        centre, offset = sphere.room.center(), np.array(on_sphere.get(name, (0, 0)))
        mark = inked(pixels(sphere), ON_MAP.source(colour), 150)
        assert near(mark, (centre.x(), centre.y()) + sphere.radius * offset, 8), name
        rows, columns = np.nonzero(inked(pixels(flat), ON_MAP.source(colour), 10))
        assert np.median(rows) == pytest.approx(
            frame.top() + frame.height() * (90 - elevation) / 180, abs=5
        )
        if name in ("front", "left", "right"):
            assert near(line, timeline.point_of(time_s, 0, azimuth)), name
            across = {"left": 0.25, "front": 0.5, "right": 0.75}[name]
            assert np.median(columns) == pytest.approx(frame.left() + across * frame.width(), abs=4)


def test_the_map_itself_is_brightest_towards_the_source(tab):
    tab.open_bursts("left")
    tab.seek(0.3)
    tab.model.set_layers(["map"])
    sphere, flat = tab.stage.sphere, tab.stage.flat
    assert sphere.sphere_frame.caption == "Plane-wave SRP"
    expected = (flat.frame.left() + flat.frame.width() / 4, flat.frame.center().y())
    assert brightest(pixels(flat)) == pytest.approx(expected, abs=6)
    sphere.look_from(60, -25)
    centre = sphere.room.center()
    x, y = (brightest(pixels(sphere)) - (centre.x(), centre.y())) / sphere.radius
    assert (x, y) == pytest.approx((0.5, -0.37), abs=0.15)


def test_a_path_behind_the_listener_has_no_line_across_the_plots(tab):
    azimuth = np.radians(np.linspace(140, 220, 3 * RATE))
    gains = np.column_stack([np.ones_like(azimuth), np.sin(azimuth), 0 * azimuth, np.cos(azimuth)])
    tab.open(tab.write(0.1 * np.random.default_rng(0).standard_normal((len(gains), 1)) * gains))
    tab.seek(2.2)
    timeline, flat = tab.stage.timeline, tab.stage.flat
    line = inked(pixels(timeline), tab.page.theme.colours.source(0), 90)
    assert near(line, timeline.point_of(0.5, 0, 153))
    assert near(line, timeline.point_of(2.5, 0, -153))
    assert not line[round(timeline.point_of(0, 0, 0).y())].any()
    trail = inked(pixels(flat), ON_MAP.source(0), 60)
    assert near(trail, flat.project(to_vectors([175], 0))[0][0])
    assert not near(trail, flat.frame.center(), 20)


def test_selecting_in_any_view_selects_in_all(tab):
    tab.open_bursts("front", "left", "right")
    table, timeline = tab.page.table, tab.stage.timeline

    def selected():
        rows = [index.row() for index in table.selectionModel().selectedRows()]
        for view in (tab.stage.sphere, tab.stage.flat):
            assert [t.label for t in view.sphere_frame.trails if t.selected] == [
                str(r + 1) for r in rows
            ]
        return rows

    tab.qtbot.mouseClick(timeline.viewport(), LEFT, pos=timeline.point_of(1.8, 0, 90).toPoint())
    assert selected() == [1]
    halo = inked(pixels(timeline), tab.page.theme.colours.text, 60)
    assert near(halo, timeline.point_of(1.6, 0, 90), 4)
    assert not near(halo, timeline.point_of(3.3, 0, -90), 4)
    cell = table.visualRect(table.rows.index(2, 1)).center()
    tab.qtbot.mouseClick(table.viewport(), LEFT, pos=cell)
    assert selected() == [2]
    assert 3.0 < tab.model.player.time_s < 3.6
    tab.seek(0.3)
    for view in (tab.stage.sphere, tab.stage.flat):
        tab.qtbot.mouseClick(view, LEFT, pos=QPoint(3, 3))
        assert selected() == []
        place = QPointF(*view.project(to_vectors([0], 0))[0][0])
        tab.qtbot.mouseClick(view, LEFT, pos=place.toPoint())
        assert selected() == [0]


def test_orbiting_scrubbing_zooming_and_scrolling(tab):
    tab.open_bursts("front", "left", "right")
    sphere, timeline, model = tab.stage.sphere, tab.stage.timeline, tab.model
    front = to_vectors([0], 0)
    before = sphere.project(front)[0][0]
    tab.drag(sphere, QPointF(150, 130), QPointF(190, 130))
    assert sphere.project(front)[0][0][0] > before[0] + 25

    tab.drag(timeline.viewport(), timeline.point_of(0.5, 1, 0), timeline.point_of(2, 1, 0))
    assert model.player.time_s == pytest.approx(2, abs=0.02)
    at, still = timeline.point_of(3, 0, 0), Qt.KeyboardModifier.NoModifier
    turn = (QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, still, Qt.ScrollPhase.NoScrollPhase)
    QApplication.sendEvent(timeline.viewport(), QWheelEvent(at, at, *turn, False))
    assert model.view.span[1] - model.view.span[0] < 2
    assert timeline.time_at(at) == pytest.approx(3, abs=0.02)
    tab.page.transport.bar.setValue(0)
    assert model.view.span[0] == pytest.approx(0)
    tab.choose("View", "Show all")
    assert model.view.span == (0, 4.5)


def test_each_layer_is_switched_by_itself(tab):
    (tab.folder / "take.csv").write_text("onset,offset,azimuth,elevation\n0,0.6,45,30\n")
    tab.open_bursts("left")
    tab.seek(0.3)
    tab.model.set_layers([])
    views = tab.stage.sphere, tab.stage.flat, tab.stage.timeline
    bare = [pixels(view) for view in views]
    for name, action in tab.page.viewing.layers.items():
        action.trigger()
        assert tab.model.layers == {name}
        changed = [(pixels(view) != was).any() for view, was in zip(views, bare, strict=True)]
        assert changed == [True, True, name != "map"], name
        action.trigger()
    tab.model.set_layers(["neighbourhood"])
    tab.model.change(eps=20)
    tab.settle()
    outline = tab.stage.sphere.sphere_frame.neighbourhoods[0]
    assert angle_between_deg(outline, to_vectors(90, 0)) == pytest.approx(20, abs=1)


def test_both_themes_reach_the_views_and_the_icons(tab):
    tab.open_bursts("left")
    for name, light in (("Light", True), ("Dark", False)):
        tab.choose("View", "Theme", name)
        for view in (tab.stage.sphere, tab.stage.flat, tab.stage.timeline, tab.page.table):
            assert (pixels(view)[-3, 3].mean() > 128) == light
        icon = tab.page.playing.play.icon().pixmap(32).toImage().pixelColor(16, 16)
        assert (icon.lightness() < 128) == light


def test_the_flat_map_takes_over_without_opengl(make_window, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr("seldviz.gui.localisation.views.analysis_view.shared_globe", lambda: None)
    tab = Driver(make_window(), qtbot, tmp_path)
    tab.open(tab.write(bursts("left")))
    tab.seek(0.3)
    assert not tab.stage.sphere.isVisible()
    assert tab.stage.flat.width() > 800
    assert inked(pixels(tab.stage.flat), ON_MAP.source(0)).any()
    assert not tab.entry("View", "Sphere").isEnabled()


def test_real_castanets_stand_still_and_go_round(tab, shared_data):
    files = sorted((shared_data / "recordings" / "ambiqual").glob("*.wav"))
    fixed, turning = (
        next(file for file in files if mark in file.name)
        for mark in ("castanets_fixed", "dynamic_A0")
    )
    tab.open(fixed)
    for azimuth, elevation in zip(tab.cells(3), tab.cells(4), strict=True):
        found = to_vectors(int(azimuth[:-1]), int(elevation[:-1]))
        assert angle_between_deg(found, to_vectors(60, 60)) < 5
    assert len(tab.sources) > 0
    tab.open(turning)
    azimuth_deg, elevation_deg = tab.sources.angles_deg
    assert np.histogram(azimuth_deg, 8, (-180, 180))[0].all()
    assert np.median(elevation_deg) == pytest.approx(30, abs=3)
    assert all(abs(int(cell[:-1].replace("−", "-")) - 30) < 5 for cell in tab.cells(4))


def test_a_recording_that_begins_with_a_pause_opens_on_all_its_sources(tab):
    path = tab.folder / "late.wav"
    soundfile.write(path, np.vstack([np.zeros((RATE, 4)), bursts("left", "up")]), RATE)
    tab.open(path)
    sphere = tab.stage.sphere
    assert sphere.sphere_frame.caption == "Plane-wave SRP\nEvery source"
    tab.until(lambda: sphere.sphere_frame.level_db is not None)
    ends = sorted(
        (trail.label, *trail.vectors[-1].round(1)) for trail in sphere.sphere_frame.trails
    )
    assert ends == [("1", 0, 1, 0), ("2", 0, 0, 1)]
    tab.seek(0.5)
    assert not sphere.sphere_frame.trails


def test_scores_are_not_shown_beside_settings_that_they_are_not_for(tab, monkeypatch):
    tab.open()
    tab.model.compare_with(tab.model.settings)
    tab.settle()
    release, run = threading.Event(), Pipeline.run
    monkeypatch.setattr(Pipeline, "run", lambda *given: release.wait() and run(*given))
    try:
        tab.model.change(eps=20)
        tab.until(lambda: "analysing" in tab.stage.summary.text())
        assert not tab.stage.scores.text()
    finally:
        release.set()
    tab.settle()
    assert "Frame recall" in tab.stage.scores.text()
    assert "analysing" not in tab.stage.summary.text()


def test_a_short_stretch_is_labelled_to_the_millisecond(tab):
    tab.open_bursts("left")
    tab.model.set_stretch((0.037, 0.06))
    tab.settle()
    assert "from 0:00.037 to 0:00.060" in tab.stage.summary.text()


def test_a_name_is_whole_in_the_table_and_dark_on_the_light_timeline(tab):
    tab.open_bursts("left")
    tab.choose("View", "Theme", "Light")
    table, timeline, name = tab.page.table, tab.stage.timeline, "Helicopter overhead"
    tab.page.editor.rename(int(tab.sources.identities[0]), name)
    tab.settle()
    tab.qtbot.waitUntil(lambda: table.columnWidth(0) >= table.sizeHintForColumn(0))
    tab.qtbot.waitUntil(lambda: table.width() <= tab.page.sources_panel.parentWidget().width())
    assert tab.window.width() == 1280
    corner = timeline.point_of(0.05, 0, 90).toPoint()
    lettering = pixels(timeline)[corner.y() - 20 : corner.y() + 20, corner.x() : corner.x() + 80]
    assert (lettering.max(axis=-1) < 90).sum() > 20


def test_an_empty_result_says_why(tab):
    whistle = 0.1 * np.sin(2 * np.pi * 5000 * np.arange(2 * RATE) / RATE)
    hiss = (
        1e-3 * np.random.default_rng(0).standard_normal((len(whistle), 4)) / np.sqrt([1, 3, 3, 3])
    )
    tab.model.change(high_hz=2000)
    tab.open(tab.write(np.outer(whistle, TEXTBOOK["left"][0]) + hiss))
    note = tab.page.sources_panel.note
    assert note.isVisible()
    assert "5,000 Hz, outside the band" in note.text()
    tab.model.reset_settings()
    tab.settle()
    assert tab.azimuths() == [90]
    assert not note.isVisible()


def test_the_map_on_show_is_the_playheads_wherever_it_jumps(tab):
    tab.open_bursts("front", "left", "right")
    maps = Maps(tab.model.recording, tab.model.settings.changed({"map": "srp"}))
    for time_s in (3.3, 0.3, 0.55, 1.8, 1.52, 4.5):
        tab.seek(time_s)
        tab.until(lambda t=time_s: np.array_equal(tab.model.analysis.maps.latest, maps.at(t)))

"""The sliders, the map, comparing, scores and tuning."""

import numpy as np
import pytest
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtTest import QTest

import seldcore
from seldcore.evaluation.metrics import score
from seldcore.localisation.settings import MAP_NAMES, PRESETS
from seldcore.simulation.scenes import SceneSettings, make_scene
from seldviz.gui.localisation.take import Reference
from seldviz.gui.localisation.views.scene_dialog import SceneDialog
from tests.window.driver import bursts, pixels


@pytest.fixture(scope="module")
def scene():
    return make_scene(SceneSettings(kind="noisy", overlap=2, duration_s=5), seed=3)


@pytest.fixture
def scored(tab, scene):
    tab.page.recording_offered.emit(scene.recording, scene.reference)
    tab.settle()
    return tab


def test_a_dragged_slider_redraws_and_rescores_before_it_is_let_go(scored, scene):
    tab, slider = scored, scored.page.sliders.form.controls["rel_pk"].slider
    before, scores = pixels(tab.stage.timeline), tab.stage.scores.text()
    slider.setSliderDown(True)
    for value in range(10, 101, 10):
        slider.setSliderPosition(value)
    tab.settle()
    assert tab.model.settings.rel_pk == 1
    assert (pixels(tab.stage.timeline) != before).any()
    assert tab.stage.scores.text() != scores
    expected = seldcore.locate(scene.recording, rel_pk=1)
    assert np.array_equal(tab.model.analysis.clusters.vectors, expected.peaks.vectors)
    assert tab.model.analysis.scores == score(expected.tracks, scene.reference, 5)


def test_sources_keep_their_colour_and_selection_when_renumbered(tab):
    tab.open_bursts("front", "left", "right")
    colours = tab.sources.colours.tolist()
    assert len(set(colours)) == 3
    tab.model.selection.select([tab.sources.identities[2]])
    tab.model.set_stretch((1, 4.5))
    tab.model.change(eps=14)
    tab.settle()
    assert tab.cells(0) == ["1", "2"]
    assert tab.sources.colours.tolist() == colours[1:]
    assert tab.model.selection.tracks == tab.sources.tracks[1:]


def test_settings_are_typed_saved_reset_and_loaded(tab, pick):
    tab.open_bursts("left")
    tab.choose("Analysis", "Preset", "Paper")
    editor = tab.page.sliders.form.controls["eps"].editor
    assert editor.suffix() == " σ"
    editor.selectAll()
    tab.qtbot.keyClicks(editor, "0.5\r")
    file = pick(tab.folder / "mine.toml")
    tab.choose("Analysis", "Save settings")
    tab.choose("Analysis", "Reset")
    assert tab.model.settings == PRESETS["paper"]
    tab.choose("Analysis", "Preset", "Default")
    tab.choose("Analysis", "Load settings")
    assert tab.model.settings == PRESETS["paper"].changed({"eps": 0.5})
    assert tab.page.sliders.form.controls["eps"].editor.value() == 0.5
    for text, cause in (("eps = 900", "eps cannot be 900"), ("order = 3", "is of order 1")):
        file.write_text(text)
        tab.choose("Analysis", "Load settings")
        assert cause in tab.message
        assert tab.model.settings.eps == 0.5


def test_every_map_finds_the_source_and_the_band_keeps_its_width(tab):
    tab.open_bursts("left")
    tab.seek(0.3)
    for name in reversed(MAP_NAMES.values()):
        tab.page.map_panel.kind.controls["map"].editor.setCurrentText(name)
        tab.settle()
        assert tab.stage.flat.sphere_frame.caption == name
        assert any(abs(azimuth - 90) < 5 for azimuth in tab.azimuths()), name
    band = tab.page.map_panel.band.controls
    band["low_hz"].editor.setValue(3000)
    band["high_hz"].editor.setValue(2000)
    assert (tab.model.settings.low_hz, tab.model.settings.high_hz) == (1900, 2000)
    assert band["low_hz"].editor.value() == 1900


def test_two_settings_stand_side_by_side(scored):
    tab = scored
    tab.choose("Analysis", "Pin these settings")
    tab.choose("Analysis", "Preset", "Paper")
    pinned = tab.page.workspace.pinned_view
    assert pinned.geometry().right() < tab.stage.geometry().left()
    assert "default, eps 12" in pinned.summary.text()
    assert "paper, eps 0.25" in tab.stage.summary.text()
    assert tab.model.pinned.scores.f20 > tab.model.analysis.scores.f20
    tab.drag(pinned.sphere, QPointF(150, 130), QPointF(190, 130))
    assert pinned.sphere.eye_deg == tab.stage.sphere.eye_deg
    assert tab.window.width() == 1280
    tab.choose("Analysis", "Pin these settings")
    assert not pinned.isVisible()


def test_auto_tune_plots_its_trials_and_moves_the_sliders(scored):
    tab, panel = scored, scored.page.tune_panel
    tab.model.change(rel_pk=1, min_pts=30)
    tab.settle()
    start, poor = tab.model.settings, tab.model.analysis.scores.frame_recall
    panel.options.controls["trials"].editor.setValue(12)
    tab.choose("Analysis", "Auto-tune")
    tab.until(lambda: len(panel.dots.data) == 12)
    assert panel.isVisible()
    assert tab.model.analysis.scores.frame_recall == panel.dots.data["y"].max() > poor
    assert tab.page.sliders.form.controls["eps"].editor.value() == tab.page.tuner.best.settings.eps
    tab.choose("Analysis", "Go back")
    assert tab.model.settings == start

    panel.options.controls["trials"].editor.setValue(100_000)
    tab.press(Qt.Key.Key_T, Qt.KeyboardModifier.ControlModifier)
    tab.until(lambda: tab.page.tuner.trials)
    tab.model.change(min_sep=77)
    tab.settle()
    assert tab.model.settings.min_sep == 77
    tab.choose("File", "Remove the reference")
    tab.choose("Analysis", "Auto-tune")
    assert "needs a reference" in tab.message


def test_the_scene_dialog_writes_scenes_and_opens_the_first(tab):
    tab.choose("File", "New labelled scene")
    dialog = tab.page.findChild(SceneDialog)
    dialog.scene.controls["kind"].editor.setCurrentText("measured")
    dialog.accept()
    assert dialog.isVisible()
    assert "responses" in dialog.problem.text()
    dialog.scene.controls["kind"].editor.setCurrentText("anechoic")
    for name, value in {"order": 2, "duration_s": 3}.items():
        dialog.scene.controls[name].editor.setValue(value)
    dialog.folder.text.setText(str(tab.folder / "scenes"))
    dialog.batch.controls["count"].editor.setValue(2)
    dialog.accept()
    tab.settle()
    assert (
        len(list(tab.folder.glob("scenes/*.wav")))
        == len(list(tab.folder.glob("scenes/*.csv")))
        == 2
    )
    assert (tab.model.recording.order, tab.model.view.extent) == (2, (0, 3))
    assert tab.model.analysis.scores.f20 > 0.8


def test_a_number_box_lets_space_play_and_keeps_its_value_when_emptied(tab):
    tab.open()
    box = tab.page.sliders.form.controls["eps"].editor
    keys = tab.window.windowHandle()
    box.setFocus()
    box.selectAll()
    tab.qtbot.keyClicks(box, "20\r")
    QTest.keyClick(keys, Qt.Key.Key_Space)
    assert (tab.model.player.playing, box.text()) == (True, "20.0°")
    box.selectAll()
    QTest.keyClick(keys, Qt.Key.Key_Backspace)
    QTest.keyClick(keys, Qt.Key.Key_Return)
    assert (tab.model.settings.eps, box.text()) == (20, "20.0°")
    box.selectAll()
    tab.qtbot.keyClicks(box, "0.01\r")
    assert tab.model.settings.eps == box.minimum()


def test_settings_that_are_not_the_presets_show_whichever_panel_is_open(tab):
    tab.open_bursts("left")
    label = tab.page.changed_settings
    assert label.text() == ""
    tab.model.change(low_hz=707, high_hz=1414, eps=14)
    tab.open(tab.write(bursts("right"), "other.wav"))
    tab.choose("View", "Side panels")
    assert label.text() == "707–1,414 Hz · eps 14"
    assert label.isVisible()
    assert label.width() >= label.fontMetrics().horizontalAdvance(label.text())
    tab.choose("Analysis", "Preset", "Paper")
    tab.model.change(map="music", order=1)
    assert label.text() == "Paper’s method · MUSIC · order 1"


def test_a_count_of_one_is_singular(tab):
    box = tab.page.sliders.form.controls["min_pts"].editor
    box.setValue(1)
    assert box.text() == "1 peak"
    box.stepUp()
    assert (box.text(), tab.model.settings.min_pts) == ("2 peaks", 2)


def test_scores_say_what_they_assume(scored):
    assert scored.stage.assumed.text() == "20 ms frames, blind to class"
    (path := scored.folder / "labels.csv").write_text("0,1,0,90,0\n1,1,0,90,0\n")
    scored.model.set_reference(Reference.read(path))
    scored.settle()
    assert scored.stage.assumed.text() == "100 ms labels in 20 ms frames, blind to class"
    scored.choose("File", "Remove the reference")
    assert scored.stage.assumed.text() == ""

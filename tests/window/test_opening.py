"""Ways in, bad input, conventions and long recordings."""

import numpy as np
import pytest
import soundfile
from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent

import seldcore
from seldcore.localisation.tracks_csv import write_tracks
from seldcore.spatial.arrays import read_geometry
from tests.audio.signals import noise, plane_wave
from tests.audio.test_arrays import CUBE, captured
from tests.audio.test_arrays import RATE as ARRAY_RATE
from tests.window.driver import LEFT, RATE, bursts


def drop(tab, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    still = Qt.KeyboardModifier.NoModifier
    tab.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, still))
    tab.settle()


def test_files_come_by_menu_drop_and_recent_list(tab, pick):
    pick(tab.write(bursts("left"), "R&B <b>.wav"))
    tab.choose("File", "Open…")
    assert tab.page.title.text() == "R&B <b>.wav"
    assert "Read as AmbiX" in tab.page.about.text()
    assert "declares no convention" in tab.page.about.text()
    samples = bursts("right")
    drop(tab, *(tab.write(samples[:, acn], f"split_{acn + 1}.wav") for acn in (2, 0, 3, 1)))
    assert tab.azimuths() == [-90]
    assert "joined from 4 files" in tab.page.input_panel.why.text()
    tab.choose("File", "Open recent", "RB <b>.wav")
    assert tab.azimuths() == [90]


def test_bad_input_gets_one_sentence_and_the_recording_stays_open(tab):
    good = tab.open_bursts("left")
    (tab.folder / "empty.wav").touch()
    (tab.folder / "text.wav").write_text("Not sound. " * 50)
    (tab.folder / "cut.wav").write_bytes(good.read_bytes()[:40_000])
    (tab.folder / "broken.seldviz").write_text("{")
    (tab.folder / "list.csv").write_text("milk,eggs\n")
    tab.write(np.zeros((RATE, 2)), "stereo.wav")
    tab.write(np.full((RATE, 4), np.nan), "nan.wav")
    bad = [path for path in tab.folder.glob("*.*") if path != good]
    for path in [*bad, tab.folder / "missing.wav"]:
        tab.page.banner.hide()
        tab.open(path)
        tab.until(lambda: tab.message)
        assert path.name in tab.message
        assert "went wrong" not in tab.message
        assert tab.model.recording.path == good
        assert tab.azimuths() == [90]
    for samples in (np.zeros((RATE, 4)), bursts("left")[:100]):
        tab.open(tab.write(samples, "nothing.wav"))
        assert tab.model.analysis.complete
        assert (tab.message, tab.cells(0)) == ("", [])
        assert tab.stage.summary.text().startswith("0 sources")
        tab.window.grab()


def test_a_window_started_on_a_bad_file_says_so_over_the_demo(tab):
    tab.open(tab.folder / "missing.wav")
    assert "missing.wav does not exist" in tab.message
    assert tab.page.title.text() == "Demo scene"


def test_a_reference_beside_is_taken_but_an_estimate_only_when_asked(tab, pick, reply):
    path = tab.open_bursts("left")
    write_tracks(path.with_suffix(".csv"), tab.sources.tracks)
    tab.open(path)
    assert tab.stage.scores.text() == ""
    pick(path.with_suffix(".csv"))
    tab.choose("File", "Open a reference")
    tab.until(lambda: tab.model.analysis.scores)
    assert tab.model.analysis.scores.f20 > 0.95
    path.with_suffix(".csv").write_text("onset;offset;azimuth;elevation\n0;0.6;100;0\n")
    reply("Discard")
    tab.open(path)
    assert tab.model.analysis.scores.localisation_error_deg == pytest.approx(10, abs=0.5)


def test_a_fuma_file_is_questioned_and_put_right_in_one_click(tab):
    tab.open_bursts("right")
    w, y, z, x = bursts("left", "front", "left", "front").T
    tab.open(tab.write(np.column_stack([w / np.sqrt(2), x, y, z]), "old.wav"))
    assert tab.azimuths() == [-90]
    assert "--convention" not in tab.message
    tab.page.banner.buttons["Read as FuMa"].click()
    tab.settle()
    assert tab.azimuths() == [90, 0, 90, 0]
    assert "FuMa" in tab.page.about.text()

    tab.seek(1.7)
    tab.choose("Analysis", "Microphone’s mount", "Upside-down")
    assert tab.azimuths() == [-90, 0, -90, 0]
    tab.page.input_panel.orientation.controls["yaw_deg"].editor.setValue(30)
    tab.settle()
    assert tab.azimuths() == [-60, 30, -60, 30]
    assert (tab.model.recording.convention, tab.model.player.time_s) == ("fuma", 1.7)
    tab.choose("Analysis", "Convention", "AmbiX")
    assert "you chose it" in tab.page.input_panel.why.text()


def test_raw_capsules_are_offered_their_microphone(tab, shared_data):
    tab.open_bursts("right")
    tab.open(next((shared_data / "formats" / "eigenmike_raw").glob("*.*")))
    if "Read as Eigenmike em32" in tab.page.banner.buttons:
        tab.page.banner.buttons["Read as Eigenmike em32"].click()
        tab.settle()
    assert tab.page.input_panel.convention.currentText() == "Eigenmike em32"


def test_a_dead_channel_is_named_and_the_user_can_go_on(tab):
    tab.open_bursts("right")
    tab.open(tab.write(plane_wave(direction=(60, 40)) * [1, 1, 0, 1], "dead.wav"))
    assert "channel 3 (Z) is silent" in tab.message
    tab.page.banner.buttons["Read as AmbiX anyway"].click()
    tab.settle()
    assert tab.azimuths() == [60]
    assert "channel 3 (Z) is silent" in tab.message
    assert "channel 3 (Z) is silent" in tab.page.input_panel.why.text()


def test_an_unknown_array_is_offered_a_geometry_file(tab, pick):
    tab.open_bursts("right")
    pick(tab.folder / "cube.toml").write_text(CUBE)
    capsules = captured(read_geometry(tab.folder / "cube.toml"), (90, 0), noise(1))
    soundfile.write(tab.folder / "cube.wav", capsules, ARRAY_RATE)
    tab.open(tab.folder / "cube.wav")
    assert "raw microphones" in tab.message
    assert "any array but a flat one" in tab.message
    tab.page.banner.buttons["Choose its geometry…"].click()
    tab.settle()
    assert tab.azimuths() == [90]


def test_a_stretch_is_dragged_out_moved_and_cleared(tab):
    tab.open_bursts("front", "left", "right")
    timeline = tab.stage.timeline

    def drag(start_s, end_s, *modifier):
        points = (timeline.point_of(time_s, 1, 50) for time_s in (start_s, end_s))
        tab.drag(timeline.viewport(), *points, *modifier)
        tab.settle()

    drag(2.6, 1.2, Qt.KeyboardModifier.ShiftModifier)
    assert tab.model.stretch == pytest.approx((1.2, 2.6), abs=0.02)
    assert tab.azimuths() == [90]
    drag(2.6, 4.0)
    assert tab.azimuths() == [90, -90]
    tab.choose("Analysis", "Analyse only a stretch")
    assert tab.azimuths() == [0, 90, -90]


def test_a_long_recording_fills_in_and_redoes_what_is_in_view_first(tab):
    path, analysis = tab.folder / "long.wav", tab.model.analysis
    soundfile.write(path, np.tile(bursts("left", "right", pause_s=4.4), (15, 1)), RATE)
    spans = []
    analysis.changed.connect(lambda: spans.append(analysis.clusters.span))
    tab.page.open_paths([path])
    analysis.changed.connect(stop := lambda: len(analysis.sources) and analysis.worker.cancel())
    tab.until(lambda: len(analysis.sources))
    analysis.changed.disconnect(stop)
    assert 0 < spans[-1][1] < 20
    assert "Stopped early" in tab.stage.summary.text()
    tab.choose("Analysis", "Analyse again")
    assert tab.model.view.span == (0, 60)
    assert tab.azimuths() == [90, -90] * 15

    tab.model.view.show((100, 120))
    spans.clear()
    tab.model.change(eps=13)
    tab.settle()
    assert (spans[0], spans[-1]) == ((99, 121), (0, 150))
    expected = seldcore.locate(path, eps=13).tracks
    assert tab.sources.onset_s == pytest.approx([track.onset_s for track in expected])


def test_the_scores_say_how_a_references_frames_were_read(tab, pick):
    path = tab.open_bursts("left")
    rows = "".join(f"{frame},0,0,90,0\n" for frame in range(6))
    (labels := path.with_name("labels.csv")).write_text(rows)
    pick(labels)
    tab.choose("File", "Open a reference")
    tab.until(lambda: tab.model.analysis.scores)
    assert "100 ms labels" in tab.stage.assumed.text()

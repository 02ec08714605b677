"""Edits, projects and exports."""

import csv
import json
import re
from xml.etree import ElementTree

import av
import numpy as np
import soundfile
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QImage

import seldcore
from seldcore.projects.edits import Anchor, Edit, Edits
from seldviz.gui.shared.direction_view import ON_MAP
from tests.window.driver import bursts, inked, near, pixels

CONTROL = Qt.KeyboardModifier.ControlModifier


def name_first(tab, name):
    tab.model.selection.select(tab.sources.identities[:1].tolist())
    tab.press(Qt.Key.Key_F2)
    tab.qtbot.keyClicks(tab.window.focusWidget(), name)
    tab.press(Qt.Key.Key_Return)
    tab.until(lambda: tab.cells(0)[0] == name)
    tab.settle()


def test_naming_merging_and_deleting_outlast_a_slider_and_are_undone(tab):
    tab.model.change(gather=False)
    tab.open_bursts("left", "left", "right", "front")
    name_first(tab, "<i>Sam & co")
    tab.model.selection.select(tab.sources.identities[:2].tolist())
    tab.choose("Edit", "Merge")
    tab.model.selection.select(tab.sources.identities[1:2].tolist())
    tab.press(Qt.Key.Key_Delete)
    tab.model.change(eps=13)
    tab.settle()
    assert tab.cells(0) == ["<i>Sam & co", "4"]
    timeline = tab.stage.timeline
    line = inked(pixels(timeline), tab.page.theme.colours.source(tab.sources.colours[0]), 60)
    drawn = [near(line, timeline.point_of(time_s, 1, 0)) for time_s in (0.3, 1.05, 1.8, 3.3)]
    assert drawn == [True, False, True, False]
    for expected in (["<i>Sam & co", "3", "4"], ["<i>Sam & co", "2", "3", "4"], list("1234")):
        tab.press(Qt.Key.Key_Z, CONTROL)
        tab.settle()
        assert tab.cells(0) == expected
    tab.choose("Edit", "Redo naming")
    assert tab.cells(0)[0] == "<i>Sam & co"


def test_unsaved_work_is_asked_about_and_a_project_brings_it_back(tab, pick, reply):
    path, other = tab.open_bursts("left", "right", "front"), tab.write(bursts("up"), "other.wav")
    asked = reply("Cancel")
    assert tab.page.may_close()
    name_first(tab, "Dog")
    tab.model.change(eps=15)
    tab.model.set_stretch((0, 2.5))
    tab.open(other)
    assert not tab.window.close()
    assert len(asked) == 2
    assert tab.cells(0) == ["Dog", "2"]

    reply("Save")
    pick(tab.folder / "take.wav" / "nowhere.seldviz")
    tab.open(other)
    assert "cannot be written" in tab.message
    assert tab.model.recording.path == path
    project = pick(tab.folder / "work.seldviz")
    tab.open(other)
    assert tab.model.recording.path == other
    tab.model.reset_settings()

    asked = reply("Cancel")
    moved = path.rename(tab.folder / "renamed.wav")
    tab.open(project)
    assert "has moved" in tab.message
    pick(moved)
    tab.page.banner.buttons["Find it…"].click()
    tab.settle()
    assert (tab.cells(0), tab.model.settings.eps, tab.model.stretch) == (["Dog", "2"], 15, (0, 2.5))
    tab.model.change(eps=16)
    assert tab.page.title.text().endswith("*")
    tab.choose("File", "Save the project as")  # the dialog still answers with the recording
    assert "one of the inputs" in tab.message
    tab.press(Qt.Key.Key_S, CONTROL)
    tab.settle()
    assert tab.page.may_close()
    assert not asked


def test_a_scene_with_no_file_is_saved_with_its_sound_and_reference(tab, pick):
    recording = seldcore.Recording(bursts("left"), 16_000, name="A walk")
    tab.page.recording_offered.emit(recording, seldcore.locate(recording).tracks)
    tab.settle()
    project = pick(tab.folder / "walk.seldviz")
    tab.press(Qt.Key.Key_S, CONTROL)
    tab.settle()
    tab.open(project)
    assert tab.model.recording.path.parent == tab.folder
    assert tab.model.analysis.scores.f20 > 0.95


def test_every_export_is_written_with_the_edits(tab, pick):
    tab.open(tab.write(bursts("left", "right", each_s=0.4, pause_s=0.6)))
    name_first(tab, "=Dog")
    tab.seek(0.2)

    def export(name, *entry):
        path = pick(tab.folder / name)
        tab.choose("File", "Export", *entry)
        assert tab.message == ""
        return path

    rows = list(csv.DictReader(export("out.csv", "Tracks as CSV").read_text().splitlines()))
    assert {(row["name"], round(float(row["azimuth_deg"]))) for row in rows} == {
        ("'=Dog", 90),
        ("", -90),
    }
    assert ",90,0" in export("dcase.csv", "Tracks in a", "DCASE 2019 submission").read_text()
    assert (
        json.loads(export("out.json", "Events as JSON").read_text())["events"][0]["name"] == "=Dog"
    )
    assert "=Dog" in export("out.txt", "Events as Audacity").read_text()
    lengths = [soundfile.info(file).duration for file in export("solo", "Each source").iterdir()]
    assert np.round(lengths, 1).tolist() == [0.4, 0.4]
    for entry in ("Sphere", "Flat map", "Timeline figure"):
        words = ElementTree.parse(export("out.svg", entry)).getroot().itertext()
        assert any("=Dog" in each for each in words), entry
    for entry in ("Sphere", "Flat map", "Timeline as", "Table", "All views"):
        image = QImage(str(export("out.png", entry)))
        assert image.width() > 500
        assert image.convertToFormat(QImage.Format.Format_Grayscale8) != image

    tab.model.set_stretch((0.1, 0.4))
    tab.settle()
    with av.open(export("out.mp4", "Moving sphere")) as film:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in film.decode(video=0)]
        film.seek(0)
        left, right = np.hstack([frame.to_ndarray() for frame in film.decode(audio=0)]).std(axis=1)
    assert left > 1.5 * right
    assert len(frames) == 8
    # The left lies on the rim of both halves, which are at the outer edges of the picture.
    columns = np.nonzero(inked(frames[4], ON_MAP.source(tab.sources.colours[0]), 20))[1]
    assert abs(np.median(columns) - 640) > 560


def test_an_export_never_replaces_the_reference(tab, pick):
    reference, text = tab.folder / "take.csv", "onset,offset,azimuth,elevation\n0,0.6,90,0\n"
    reference.write_text(text)
    tab.open_bursts("left")
    pick(reference)
    tab.choose("File", "Export", "Tracks as CSV")
    assert "one of the inputs" in tab.message
    assert reference.read_text() == text


def test_sources_merged_down_to_five_are_distinct_and_keep_their_colours_in_figures(tab, pick):
    places = ("front", "left", "right", "back", "up", "front", "left", "right", "back", "down")
    tab.model.change(gather=False)
    tab.open(tab.write(bursts(*places, each_s=0.2, pause_s=0.7)))
    assert len(tab.sources) == 10
    for rows in ((1, 2, 3), (2, 3, 4, 7)):
        tab.model.selection.select(tab.sources.identities[list(rows)].tolist())
        tab.choose("Edit", "Merge")
    table = tab.page.table.rows
    swatches = [table.index(row, 0).data(Qt.ItemDataRole.DecorationRole).name() for row in range(5)]
    assert len(tab.sources) == len(set(swatches)) == 5
    pieces = [len(track.events()) for track in tab.sources.tracks]
    for entry in ("Timeline figure", "Mean map"):
        path = pick(tab.folder / "figure.svg")
        tab.choose("File", "Export", entry)
        lines = re.findall(r"stroke: (#\w+); stroke-width: 1\.8", path.read_text())
        assert list(dict.fromkeys(lines)) == swatches
        assert all(lines.count(each) >= n for each, n in zip(swatches, pieces, strict=True))


def test_sources_that_sound_at_once_far_apart_are_not_merged(tab):
    noises = np.random.default_rng(0).normal(0, 0.1, (16_000, 2))
    azimuths = np.radians([-150, -30])
    gains = np.column_stack([[1, 1], np.sin(azimuths), [0, 0], np.cos(azimuths)])
    tab.open(tab.write(noises @ gains))
    tab.model.selection.select(tab.sources.identities.tolist())
    tab.choose("Edit", "Merge")
    assert "sound at the same time 120° apart" in tab.message
    assert sorted(tab.azimuths()) == [-150, -30]
    assert not tab.entry("Edit", "Undo").isEnabled()

    # An older project may hold such a merge.
    tab.model.set_edits(Edits((Edit("merge", tuple(map(Anchor.of, tab.sources.tracks))),)))
    tab.settle()
    assert sorted(tab.azimuths()) == [-150, -30]
    assert "1 edit not applied" in tab.stage.summary.text()
    assert "120° apart" in tab.page.sources_panel.note.text()

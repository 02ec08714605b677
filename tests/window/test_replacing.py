"""The window replaces a user's file only when the user has agreed."""

from seldcore.audio.capture import Capture
from seldviz.devices.microphone import Device
from seldviz.gui.localisation.live.dialog import LiveDialog
from seldviz.gui.localisation.views.scene_dialog import SceneDialog


def test_a_file_chosen_in_the_save_dialog_is_replaced(tab, pick):
    tab.open_bursts("left")
    labels = pick(tab.folder / "labels.txt")
    labels.write_text("mine")
    tab.choose("File", "Export", "Events as Audacity labels")
    tab.settle()
    assert "Source 1" in labels.read_text()


def test_a_file_with_a_beams_name_is_asked_about(tab, pick, reply):
    tab.open_bursts("left")
    folder = pick(tab.folder / "beams")
    tab.choose("File", "Export", "Each source as a WAV")
    tab.settle()
    (beam,) = folder.iterdir()
    beam.write_bytes(b"mine")
    for answer, start in (("Cancel", b"mine"), ("Yes", b"RIFF")):
        asked = reply(answer)
        tab.choose("File", "Export", "Each source as a WAV")
        tab.settle()
        assert beam.name in asked[-1]
        assert beam.read_bytes().startswith(start)


def test_a_file_with_an_everyday_scenes_name_is_asked_about(tab, reply):
    mine = tab.folder / "everyday_n1_ov2_seed0_scene000.wav"
    mine.write_bytes(b"mine")
    for answer, start in (("Cancel", b"mine"), ("Yes", b"RIFF")):
        asked = reply(answer)
        tab.choose("File", "New labelled scene")
        dialog = tab.page.findChild(SceneDialog)
        dialog.scene.controls["kind"].editor.setCurrentText("everyday")
        dialog.scene.controls["duration_s"].editor.setValue(2)
        dialog.folder.text.setText(str(tab.folder))
        assert dialog.responses.isEnabled()
        dialog.accept()
        tab.settle()
        assert mine.name in asked[-1]
        assert (mine.read_bytes()[:4], tab.message) == (start, "")
    assert tab.model.recording.path == mine


def test_a_file_with_a_live_takes_name_is_asked_about(tab, reply, monkeypatch):
    def listen(wiring):
        capture = Capture(4, 16_000)
        capture.record_to(wiring.record_to)
        return capture

    monkeypatch.setattr("seldviz.gui.localisation.live.source.LiveInput", listen)
    monkeypatch.setattr(
        "seldviz.gui.localisation.live.menu.input_devices", lambda: [Device("Quad", 4, 16_000, 0)]
    )
    monkeypatch.setattr(tab.model, "go_live", Capture.close)
    (mine := tab.folder / "take.wav").write_bytes(b"mine")
    for answer in ("Cancel", "Yes"):
        asked = reply(answer)
        tab.choose("File", "Live input")
        (dialog,) = (each for each in tab.page.findChildren(LiveDialog) if each.isVisible())
        dialog.file.setText(str(mine))
        dialog.record.setChecked(True)
        dialog.accept()
        assert "cannot be made again" in asked[-1]
        assert (mine.exists() and mine.read_bytes() == b"mine") == (answer == "Cancel")
        assert tab.message == ""

"""The window replaces a user's file only when the user has agreed."""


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

import json
from xml.etree import ElementTree

import av
import numpy as np
import pytest

from seldcore import locate
from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import Cancelled, InputError
from seldcore.plotting import figures
from seldcore.projects.edits import Edits
from seldcore.projects.exports import EXPORTS, export
from tests.audio.signals import saved
from tests.projects.scene import RATE, scene, track

NAME = "=$x^{$ <b>&é"


@pytest.fixture(scope="module")
def result():
    ambix = scene([track(1, 0.1, 0.5, 50), track(2, 1.3, 1.7, -130)], 1.8)[0]
    return locate(Recording(ambix, RATE, name="$take{$"))


@pytest.fixture(scope="module")
def edits(result):
    return Edits().named(result.tracks[0], NAME)


def test_events_json(tmp_path, result, edits):
    export(tmp_path / "a.JSON", result, edits=edits.deleted(result.tracks[1:]))
    document = json.loads((tmp_path / "a.JSON").read_text(encoding="utf-8"))
    (event,) = document["events"]
    assert (document["version"], document["convention"], event["name"]) == (2, "ambix", NAME)
    assert (event["onset_s"], event["offset_s"]) == pytest.approx((0.1, 0.5), abs=0.05)
    assert (event["azimuth_deg"], event["elevation_deg"]) == pytest.approx((50, 10), abs=2)
    assert event["trajectory"]["azimuth_deg"] == pytest.approx(
        result.tracks[0].azimuth_deg, abs=0.01
    )


@pytest.fixture(scope="module")
def turns():
    """A source that sounds twice, and another in its pause."""
    tracks = [track(1, 0.1, 0.6, 50), track(2, 1.1, 1.6, -130), track(3, 2.1, 2.6, 50)]
    return locate(Recording(scene(tracks, 2.8)[0], RATE))


def test_the_json_lists_each_source_and_each_event(tmp_path, turns):
    export(tmp_path / "a.json", turns)
    document = json.loads((tmp_path / "a.json").read_text())
    first, second = document["sources"]
    assert (first["event_count"], second["event_count"]) == (2, 1)
    assert [first["active_s"], *first["pauses_s"][0]] == pytest.approx([1, 0.6, 2.1], abs=0.2)
    events = document["events"]
    assert [(event["event"], event["source"]) for event in events] == [(1, 1), (2, 2), (3, 1)]
    for event in events:
        time_s = event["trajectory"]["time_s"]
        assert (time_s[0], time_s[-1]) == pytest.approx(
            (event["onset_s"], event["offset_s"]), abs=0.01
        )


def test_the_timeline_has_a_lane_for_each_source_and_a_bar_for_each_event(
    tmp_path, turns, monkeypatch
):
    drawn = []
    monkeypatch.setattr(figures, "_save", lambda figure, *_: drawn.append(figure))
    export(tmp_path / "a.svg", turns, edits=Edits().named(turns.tracks[1], "dog"))
    (lanes,) = (axes for axes in drawn[0].axes if axes.get_ylabel() == "Source")
    assert [label.get_text() for label in lanes.get_yticklabels()] == ["1", "2 dog"]
    boxes = [path.get_extents() for path in lanes.collections[0].get_paths()]
    bars = [(box.x0, box.x1, box.intervaly.mean()) for box in boxes]
    np.testing.assert_allclose(bars, [(0.1, 0.6, 0), (2.1, 2.6, 0), (1.1, 1.6, 1)], atol=0.1)


def test_a_deleted_event_takes_its_peaks_with_it(turns):
    edited = Edits().deleted(turns.tracks[0].events()[1:]).apply(turns.tracks).in_result(turns)
    late = turns.peaks.time_s > 2
    assert turns.labels[late].any() and not edited.labels[late].any()
    np.testing.assert_array_equal(edited.labels[~late], turns.labels[~late])


def test_audacity_labels(tmp_path, result, edits):
    export(tmp_path / "a.txt", result, edits=edits)
    rows = [line.split("\t") for line in (tmp_path / "a.txt").read_text("utf-8").splitlines()]
    assert [float(x) for x in rows[1][:2]] == pytest.approx([1.3, 1.7], abs=0.05)
    assert [row[2] for row in rows] == ["'" + NAME, "Source 2 (-130, 10)"]


@pytest.mark.parametrize("kind", ["timeline", "sky"])
def test_names_stay_text_in_a_figure(tmp_path, result, edits, kind):
    export(tmp_path / "a.svg", result, kind, edits)
    texts = {element.text for element in ElementTree.parse(tmp_path / "a.svg").iter()}
    assert {NAME, "$take{$", "2", "Azimuth (°)"} <= texts


def test_silence_shorter_than_a_frame_exports_too(tmp_path):
    result = locate(Recording(np.zeros((100, 4)), RATE))
    for kind, found in EXPORTS.items():
        export(tmp_path / f"{kind}{''.join(found.suffixes[-1:])}", result, kind)
    export(tmp_path / "labels.txt", result)  # over an empty file, which is no annotation
    assert json.loads((tmp_path / "events.json").read_text())["events"] == []
    assert (tmp_path / "timeline.pdf").read_bytes().startswith(b"%PDF")


def test_the_video_shows_and_plays_a_source_on_the_left(tmp_path, result):
    export(tmp_path / "a.mp4", locate(result.recording, start=0, end=0.6))
    with av.open(str(tmp_path / "a.mp4")) as container:
        frames = list(container.decode())
    pictures = [f.to_ndarray(format="gray") for f in frames if isinstance(f, av.VideoFrame)]
    left, right = np.hstack([f.to_ndarray() for f in frames if isinstance(f, av.AudioFrame)])
    assert len(pictures) == 15
    front = pictures[8][300:380].astype(float)
    assert front[:, 100:150].mean() > front[:, 510:560].mean() + 20
    assert left.std() > 1.5 * right.std()
    assert 0.5 < np.abs(left).max() < 1
    assert np.argmax(np.abs(left) > 0.1) / 48_000 == pytest.approx(0.1, abs=0.02)


def test_a_cancelled_video_leaves_nothing(tmp_path, result):
    def progress(done):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(tmp_path / "a.mp4", result, progress=progress)
    assert not list(tmp_path.iterdir())


def test_a_wrong_suffix_or_the_input_itself_is_refused(tmp_path, result):
    with pytest.raises(InputError, match=r"\.svg, \.png, \.pdf\.$"):
        export(tmp_path / "a.json", result, "timeline")
    path = saved(tmp_path / "a.mp4", result.recording.read(0, RATE), RATE, format="WAV")
    with pytest.raises(InputError, match="another name"):
        export(path, locate(open_recording(path)))


def test_an_export_replaces_its_own_kind_but_no_reference_or_recording(result, tmp_path):
    for name in ["labels.txt", "ours.mp4"] * 2:
        export(tmp_path / name, locate(result.recording, end=0.3))
    reference = "onset_s offset_s azimuth_deg elevation_deg\n0 1 30 0\n"
    (tmp_path / "truth.txt").write_text(reference)
    take = tmp_path / "camera.mp4"
    take.write_bytes((tmp_path / "ours.mp4").read_bytes().replace(b"seldviz", b"a phone"))
    filmed = take.read_bytes()
    for path in (tmp_path / "truth.txt", take):
        with pytest.raises(InputError, match="another name"):
            export(path, result)
    assert ((tmp_path / "truth.txt").read_text(), take.read_bytes()) == (reference, filmed)


def test_a_merged_source_has_a_label_for_each_turn(tmp_path, result):
    export(tmp_path / "a.txt", result, edits=Edits().merged(result.tracks))
    rows = [line.split("\t") for line in (tmp_path / "a.txt").read_text().splitlines()]
    times_s = [float(cell) for row in rows for cell in row[:2]]
    assert times_s == pytest.approx([0.1, 0.5, 1.3, 1.7], abs=0.05)
    assert [row[2] for row in rows] == ["Source 1 (50, 10)", "Source 1 (-130, 10)"]

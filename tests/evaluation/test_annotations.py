import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seldcore.errors import InputError
from seldcore.evaluation.annotations import read_annotation
from seldcore.evaluation.dialect_writers import DCASE_WRITERS, reference_rows
from seldcore.evaluation.metrics import score
from seldcore.evaluation.references import reference_beside, require_not_taken_for_reference
from seldcore.localisation.tracks_csv import write_tracks
from seldcore.outputs import Purpose, write_csv
from seldcore.simulation.scenes_events import Event, Place
from tests.evaluation.tracks import fixed, summary

# In each, one sound at (90, −30) from 0.2 to 0.4 s.
SAMPLES = {
    "tracks": "source,time_s,azimuth_deg,elevation_deg,level_db,name\n"
    "1,0.25,90.0,-30.0,-20.5,\n1,0.35,90.0,-30.0,-20.5,\n",
    "reference": "sound,onset_s,offset_s,azimuth_deg,elevation_deg,distance_m,turn_deg_s\n"
    "bell,0.2,0.4,90.0,-30.0,2.5,0.0\n",
    "events": "onset_s,offset_s,azimuth_deg,elevation_deg\n0.2,0.4,90,-30\n",
    "directions": "source,time,azimuth,elevation\n1,0.25,90,-30\n1,0.35,90,-30\n",
    "dcase2019-events": "sound_event_recording,start_time,end_time,ele,azi,dist\n"
    "bell,0.2,0.4,-30,90,2\n",
    "dcase2019": "".join(f"{frame},3,90,-30\n" for frame in range(10, 20)),
    "dcase2020": "2,3,0,90,-30\n3,3,0,90,-30\n",
    "starss23": "2,3,1,90,-30,250\n3,3,1,90,-30,250\n",
    "dcase2020-xyz": "2,3,0,0.0,0.779423,-0.45\n3,3,0,0.0,0.779423,-0.45\n",
    "dcase2024-xyz": "2,3,0,0.0,0.866025,-0.5,2.5\n3,3,0,0.0,0.866025,-0.5,2.5\n",
}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVES = {
    "clean": lambda text: text,
    "european": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted commas": each_line(lambda line: '"' + line.replace(",", '","').replace(".", ",") + '"'),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "  "),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "capitals": lambda text: text.upper().replace("_", " "),
    "title and blanks": lambda text: "Take 3, hall,,\n,,,\n" + text.replace("\n", "\n,,,\n\n"),
    "margins": each_line(lambda line: f",{line},,"),
    "separator hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "total and note": lambda text: text + "Total,5,6,7\nchecked twice\n# 2 rows\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_bytes(text.encode())
        return read_annotation(tmp_path / "a.csv", **options)

    return read


@pytest.mark.parametrize("save", SAVES)
def test_every_dialect_as_people_save_it(read, save):
    for dialect, text in SAMPLES.items():
        annotation = read(SAVES[save](text))
        assert (annotation.dialect, summary(annotation.tracks)) == (dialect, [(0.2, 0.4, 90, -30)])


def test_headings_decide_the_order_of_columns(read):
    tracks = read("Elevation (°),End,Azimuth (°),Start,Label\n-30,0.4,90,0.2,#1bell\n").tracks
    assert (summary(tracks), tracks[0].name) == ([(0.2, 0.4, 90, -30)], "#1bell")


def test_four_columns_can_have_long_frames(read):
    assert summary(read("2,3,90,-30\n", four_column_frame_s=0.1).tracks) == [(0.2, 0.3, 90, -30)]


def test_sources_that_share_an_identity_stay_apart(read):
    text = "0,1,0,10,0\n0,1,0,25,0\n1,1,0,26,0\n1,1,0,11,0\n3,1,0,11,0\n"
    assert [summary(track.events()) for track in read(text).tracks] == [
        [(0, 0.2, 10, 0), (0.3, 0.4, 11, 0)],
        [(0, 0.2, 25, 0)],
    ]


@pytest.mark.parametrize(
    ("text", "events"),
    [
        ("start,end,az,el\n0,1,0,0\n2,3,0,0\n", [1, 1]),
        ("start,end,az,el,id\n0,1,0,0,1\n2,3,0,0,2\n", [1, 1]),
        ("start,end,az,el,source\n2,3,0,0,Ann\n0,1,0,0,ann \n1,2,90,0,Bo\n", [2, 1]),
        ("start,end,az,el,source\n0,1,0,0,\n2,3,0,0,\n4,5,0,0,1\n6,7,0,0,1\n", [1, 1, 2]),
        ("0,3,0,0,0\n5,3,0,90,0\n7,3,1,0,0\n9,4,0,0,0\n", [2, 1, 1]),
        ("0,3,0,0\n5,3,0,0\n", [1, 1]),
        ("time,az,el\n0.1,0,0\n0.2,0,0\n0.3,0,0\n2,0,0\n", [1, 1]),
        ("time,az,el,event,source\n0.1,0,0,1,7\n0.2,0,0,1,7\n0.3,0,0,1,7\n2,0,0,2,7\n", [2]),
    ],
)
def test_each_dialect_says_which_events_are_one_source(read, text, events):
    tracks = read(text).tracks
    assert [len(track.events()) for track in tracks] == events
    assert [track.source for track in tracks] == list(range(1, len(events) + 1))


def test_a_source_labelled_in_steps_keeps_each_direction(read):
    tracks = read("start,end,az,el,source\n0,1.01,0,0,1\n1.01,2,90,0,1\n").tracks
    scores = score(tracks, [fixed(0, 1.01, 0), fixed(1.01, 2, 90)])
    assert (len(tracks), scores.idf1) == (1, 1) and scores.doa_error_deg < 0.001


def test_a_gap_in_a_track_is_a_pause(read):
    rows = "".join(f"7,{time_s},0,0\n" for time_s in (2.008, 0.008, 0.024, 0.040, 2.024))
    (track,) = read("source,time_s,azimuth_deg,elevation_deg\n" + rows).tracks
    assert summary(track.events()) == [(0, 0.048, 0, 0), (2, 2.032, 0, 0)]


def test_files_with_no_rows_have_no_tracks(read):
    for text in ("", *(sample.splitlines()[0] for sample in list(SAMPLES.values())[:5])):
        assert read(text).tracks == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2,3,0,90,-30\n3,3,0,n/a,-30\n", "line 2, has 'n/a' for azimuth"),
        (",3,0,90,-30\n3,3,0,90,-30\n", "line 1, has '' for frame"),
        ("2,3,0,30,120\n", "line 1, has an elevation beyond"),
        ("start,end,azi,ele\n2,1,0,0\n", "line 2, ends before"),
        ("start,end,azi,ele\nms,ms,deg,deg\n2,3,0,0\n", "line 2, has 'ms'"),
        ("start,end,azi,ele\n2,5,3,5,0,0\n", "line 2, has more cells"),
        ("start,end,azi,ele\n0,1e12,0,0\n", "outside 0 to 24 hours"),
        ("start,end,azi,ele\n" + "0,86000,0,0\n" * 11, "past 240 hours"),
        ("start,end,azi\n1,2,3\n", "no column elevation_deg"),
        ("time,azi,ele\n1,0,0\n1,90,0\n", "line 3, gives a source twice"),
        ("a,b,c,d\n1,2,3,4\n", "headings"),
        ("1,0.008,90,30\n", "no DCASE layout"),
        ("0,0,0,0,0,1\n", "x, y and z or angles"),
        ("Dear reader,\nthis is a letter.\n", "no table"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, cause):
    with pytest.raises(InputError, match=f"a.csv.*{cause}"):
        read(text)


@given(st.text('0123456789,;.-e"\n\t #xa\0', max_size=60), st.sampled_from(["", *SAMPLES.values()]))
def test_any_text_is_read_or_refused(tmp_path_factory, noise, sample):
    file = tmp_path_factory.getbasetemp() / "noise.csv"
    file.write_text(sample + noise)
    try:
        tracks = read_annotation(file).tracks
    except InputError as error:
        assert "noise.csv" in str(error)
    else:
        assert all(np.isfinite(track.vectors).all() for track in tracks)


@pytest.mark.parametrize("dialect", DCASE_WRITERS)
def test_what_is_written_reads_back(tmp_path, dialect):
    tracks = [fixed(0.2, 1, 180, 20), fixed(0.5, 1.5, -45, -10, source=2)]
    DCASE_WRITERS[dialect](tmp_path / "a.csv", tracks)
    annotation = read_annotation(tmp_path / "a.csv")
    scores = score(annotation.tracks, tracks)
    assert (annotation.dialect, scores.frame_recall) == (dialect, 1)
    assert scores.doa_error_deg < 0.001
    DCASE_WRITERS[dialect](tmp_path / "a.csv", [])
    assert read_annotation(tmp_path / "a.csv").tracks == []


def test_dcase_rows_are_whole_numbers_with_no_header(tmp_path):
    DCASE_WRITERS["dcase2020"](tmp_path / "a.csv", [fixed(0.1, 0.3, 179.8, -9.6, source=4)])
    assert (tmp_path / "a.csv").read_text() == "1,0,4,-180,-10\n2,0,4,-180,-10\n"


def test_a_reference_keeps_its_motion_and_holds_no_formula(tmp_path):
    rows = reference_rows([Event("=1+1", 1, 11, Place(170, 20, turn_deg_s=30))])
    write_csv(tmp_path / "a.csv", rows, Purpose("a reference"))
    (track,) = read_annotation(tmp_path / "a.csv").tracks
    assert track.at(4.0) == pytest.approx(Place(-100, 20).vectors(), abs=1e-4)
    assert track.name == "'=1+1"


def test_references_are_found_and_protected_and_estimates_are_neither(tmp_path):
    audio, table = tmp_path / "take.1.wav", tmp_path / "take.1.csv"
    assert reference_beside(audio) is None
    with pytest.raises(InputError, match="would pass for the reference"):
        require_not_taken_for_reference(table, "dcase2020", audio)
    for text in (SAMPLES["reference"], SAMPLES["dcase2020"], SAMPLES["starss23"], "my notes"):
        table.write_text(text)
        assert reference_beside(audio) == table
        with pytest.raises(InputError, match="another name"):
            write_tracks(table, [])
    write_tracks(table, [fixed(0, 1, 0)], overwrite=True)
    assert reference_beside(audio) is None
    require_not_taken_for_reference(table, "dcase2019", audio)


def test_the_public_annotations(shared_data):
    folder = shared_data / "annotations"
    for name, dialect, frames_a_row in [
        ("dcase2019_predictions/frames", "dcase2019", 1),
        ("tau_nigens2020", "dcase2020", 5),
        ("starss22", "dcase2020", 5),
        ("starss23", "starss23", 5),
        ("spatialscaper", "starss23", 5),
    ]:
        (file,) = (folder / name).glob("*.csv")
        annotation = read_annotation(file)
        rows = sum(line[0].isdigit() for line in file.read_text().splitlines())
        assert annotation.dialect == dialect
        assert score([], annotation.tracks).references == frames_a_row * rows
        assert score(annotation.tracks, annotation.tracks).idf1 == 1
    events, frames = (
        read_annotation(folder / "dcase2019_predictions" / name / "split1_ir0_ov1_1.csv").tracks
        for name in ("events", "frames")
    )
    assert score(events, frames).f20 > 0.98

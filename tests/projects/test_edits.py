from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seldcore.errors import InputError
from seldcore.evaluation.annotations import read_annotation
from seldcore.evaluation.dialect_writers import DCASE_WRITERS
from seldcore.evaluation.metrics import score
from seldcore.localisation.tracks_csv import write_tracks
from seldcore.projects.anchors import Anchor
from seldcore.projects.edits import Edit, Edits
from seldcore.spatial.directions import to_vectors
from seldcore.spatial.tracks import Track, events_by_onset, joined
from tests.projects.scene import track

TRACKS = [
    track(1, 0, 2, 30),
    track(2, 1, 3, 170, 20),
    track(3, 4, 5, 30),
    track(4, 6, 7, 32, 0, -30),
]


def summary(edits, tracks):
    return [(each.source, each.name) for each in edits.apply(tracks).tracks]


def test_each_edit_leaves_the_ones_before_it_to_go_back_to():
    named = Edits().named(TRACKS[3], "  door\tslam\n")
    merged = named.merged([named.apply(TRACKS).tracks[row] for row in (0, 3)])
    deleted = merged.deleted(merged.apply(TRACKS).tracks[:1])
    assert summary(named, TRACKS) == [(1, ""), (2, ""), (3, ""), (4, "door slam")]
    assert summary(merged, TRACKS) == [(1, "door slam"), (2, ""), (3, "")]
    assert summary(deleted, TRACKS) == [(2, ""), (3, "")]  # 3 lies in the merged one's pause
    assert merged.apply(TRACKS).sources.tolist() == [0, 1, 2, 3, 1]
    assert deleted.apply(TRACKS).sources.tolist() == [0, 0, 2, 3, 0]
    assert TRACKS[3].name == ""


def test_a_merged_source_has_each_frame_once_and_keeps_its_pauses():
    pieces = [track(1, 0, 2, 20), track(2, 1, 3, 40), track(3, 5, 6, 40)]
    (merged,) = Edits().merged(pieces).apply(pieces).tracks
    assert (merged.onset_s, merged.offset_s) == pytest.approx((0, 6))
    assert np.diff(merged.time_s).round(3).min() == 0.016
    assert not ((merged.time_s > 3.1) & (merged.time_s < 4.9)).any()
    assert merged.azimuth_deg[[0, 90, -1]] == pytest.approx([20, 30, 40])
    assert merged.level_db == pytest.approx(-20 + 10 * np.log10(5 / 4), abs=0.1)


@pytest.mark.parametrize("dialect", ["tracks", *DCASE_WRITERS])
def test_a_merged_source_is_silent_in_its_pauses_in_scores_and_files(tmp_path, dialect):
    pieces = [track(1, 0, 2, 30), track(2, 8, 10, 30), track(3, 4, 6, 30)]
    edits = Edits().merged(pieces[:2])
    merged = edits.merged(edits.apply(pieces).tracks).apply(pieces).tracks
    assert len(merged) == 1
    assert score(merged, pieces).frame_recall == 1
    DCASE_WRITERS.get(dialect, write_tracks)(tmp_path / "a.csv", merged)
    assert score(read_annotation(tmp_path / "a.csv").tracks, pieces).frame_recall > 0.99


def test_a_source_that_circles_is_written_at_its_own_elevation(tmp_path):
    circle = to_vectors(np.linspace(0, 350, 100), 30)
    circling = Track.of_frames(1, np.arange(100) / 50, circle, 0.02)
    DCASE_WRITERS["dcase2019-events"](tmp_path / "a.csv", [circling])
    assert read_annotation(tmp_path / "a.csv").tracks[0].elevation_deg == pytest.approx(30)


def test_edits_follow_their_sources_through_another_analysis():
    edits = Edits().named(TRACKS[1], "car").deleted([TRACKS[0]])
    again = [
        track(1, 0, 0.5, -90),
        track(2, 0.1, 1, 33),
        track(3, 0.9, 1.8, 172, 20),
        track(4, 1.1, 2.1, 28),
        track(5, 1.9, 3, 169, 20),
    ]
    assert summary(edits, again) == [(1, ""), (3, "car"), (5, "car")]
    assert edits.apply(again[:1]).unmatched == 2
    assert edits.apply([]).tracks == []


def test_deleting_a_ghost_spares_its_neighbour_and_a_source_that_swallows_it():
    true, ghost = track(1, 0, 2, 30), track(2, 0.2, 1.8, 35)
    edits = Edits().deleted([ghost])
    assert summary(edits, [true, ghost]) == [(1, "")]
    assert summary(edits, [track(1, 0, 9, 33)]) == [(1, "")]


def test_an_endless_name_is_refused():
    with pytest.raises(InputError, match="too long"):
        Edits().named(TRACKS[0], "a" * 999)


@pytest.mark.parametrize(
    "other", [track(2, 1, 3, -30), track(2, 1, 1.1, 30), track(2, 0, 2, -150, 40)]
)
def test_sources_that_sound_at_once_far_apart_are_not_merged(other):
    with pytest.raises(InputError, match=r"sources 1 and 2 sound at the same time \d+° apart"):
        Edits().merged([track(1, 0, 2, -150), other])


def test_turns_that_barely_overlap_merge_with_no_direction_between_them():
    turns = [track(1, 0, 1.05, -150), track(2, 1, 2, -30)]
    (merged,) = Edits().merged(turns).apply(turns).tracks
    assert set(merged.azimuth_deg.round()) == {-150, -30}


def test_a_stored_merge_of_such_sources_is_left_out_and_named():
    tracks = [track(1, 0, 2, -150), track(2, 1, 3, -30)]
    edited = Edits((Edit("merge", tuple(map(Anchor.of, tracks))),)).apply(tracks)
    assert (edited.tracks, edited.unmatched) == (tracks, 1)
    assert "not applied, as sources 1 and 2" in edited.refusals[0]


def source(number, azimuth_deg, onsets_s, length_s=0.8):
    return joined([track(number, start_s, start_s + length_s, azimuth_deg) for start_s in onsets_s])


def apart(tracks):
    """As with gathering off."""
    return [replace(event, source=n) for n, event in enumerate(events_by_onset(tracks), start=1)]


def turns(edits, tracks):
    found = edits.apply(tracks).tracks
    return [(each.name, [round(event.onset_s) for event in each.events()]) for each in found]


ANN, BO = source(1, 30, [0, 4, 8, 12]), source(2, 55, [2, 6, 10])
OTHER_ANALYSES = {
    "a slider": [source(1, 33, [0, 4, 12, 16], 0.6), source(2, 53, [2, 6, 10, 14])],
    "a longer pause": [track(1, 0, 12.8, 30), track(2, 2, 10.8, 55)],
    "gathering off": apart([ANN, BO]),
}


@pytest.mark.parametrize("change", OTHER_ANALYSES)
@pytest.mark.parametrize("undone", [False, True])
def test_an_edit_acts_on_a_whole_source_after_a_change(change, undone):
    before, after = ([ANN, BO], OTHER_ANALYSES[change])[:: -1 if undone else 1]
    anns = [each for each in before if each.azimuth_deg[0] < 40]
    bos = [each.source for each in after if each.azimuth_deg[0] > 40]
    named = Edits().named(anns[0], "Ann").apply(after).tracks
    assert [each.source for each in named if each.name != "Ann"] == bos
    assert [each.source for each in Edits().deleted(anns).apply(after).tracks] == bos
    assert len(Edits().merged([ANN, BO]).apply(apart([ANN, BO])).tracks) == 1


def test_a_stray_event_does_not_bring_its_name_or_its_deletion_to_another_source():
    strayed = [source(1, 30, [0, 4, 8]), joined([BO, track(2, 12, 12.8, 30)])]
    assert summary(Edits().named(ANN, "Ann"), strayed) == [(1, "Ann"), (2, "")]
    assert turns(Edits().deleted([ANN]), strayed) == [("", [2, 6, 10])]


def test_deleted_blips_do_not_take_a_steady_sound_in_the_same_place():
    assert turns(Edits().deleted([source(2, 33, [2, 9, 18], 0.1)]), [track(1, 0, 20, 30)]) == [
        ("", [0])
    ]


@given(st.sets(st.integers(0, 6)))
def test_deleting_events_takes_just_those_from_their_sources(rows):
    events = apart([ANN, BO])
    left = Edits().deleted(events[row] for row in rows).apply([ANN, BO]).tracks
    onsets_s = [round(event.onset_s) for event in events_by_onset(left)]
    assert onsets_s == [2 * row for row in range(7) if row not in rows]


def test_two_names_that_meet_in_one_source_are_both_kept_until_it_is_renamed():
    first, second, *_ = ANN.events()
    both = Edits().named(first, "Ann").named(second, "cough")
    assert summary(both, [ANN]) == summary(both, [track(1, 0, 12.8, 30)]) == [(1, "Ann / cough")]
    assert summary(Edits().named(ANN, "Ann").named(second, "cough"), [ANN]) == [(1, "Ann / cough")]
    assert summary(both.deleted([second]), [ANN]) == [(1, "Ann")]
    assert summary(both.named(ANN, "Anna"), [ANN]) == [(1, "Anna")]
    assert summary(both.named(ANN, ""), [ANN]) == [(1, "")]


def test_a_merge_of_turns_that_are_now_one_source_is_satisfied():
    edited = Edits().merged(ANN.events()[:2]).apply([ANN, BO])
    assert (edited.tracks, edited.unmatched) == ([ANN, BO], 0)

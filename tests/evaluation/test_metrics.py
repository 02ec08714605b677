from itertools import permutations
from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seldcore.evaluation.metrics import Scorer, Scores, pooled, score
from seldcore.simulation.scenes_events import Event, Place
from tests.evaluation.tracks import fixed


def test_a_case_worked_by_hand():
    reference = [fixed(0, 1, 0), fixed(0.5, 1, 90, source=2)]
    estimates = [fixed(0, 1, 10), fixed(0.5, 0.8, 120), fixed(1.5, 2, -90)]
    scores = score(estimates, reference, 2)
    # 50 frames matched at 10° and 15 at 30°; 10 missed; 25 false.
    assert scores.metrics() == pytest.approx(
        {
            "doa_error_deg": 950 / 90,
            "frame_recall": 0.65,
            "f20": 2 * 50 / (75 + 90),
            "idf1": 2 * 50 / (75 + 90),
            "localisation_error_deg": 950 / 65,
            "localisation_recall": 65 / 75,
        }
    )


def test_idf1_worked_by_hand():
    talkers = [fixed(0, 3, 0), fixed(4, 5, 0), fixed(5, 7, 90, source=2)]
    split = [fixed(0, 3, 5), fixed(4, 5, 5, source=3), fixed(5, 7, 90, source=2)]
    as_one = [fixed(0, 3, 5), fixed(4, 5, 5), fixed(5, 7, 90)]
    # Of the 6 s on each side, the split loses the 1 s turn and the join loses the second talker.
    scores = [score(found, talkers) for found in (talkers, split, as_one, [])]
    assert [each.f20 for each in scores] == [1, 1, 1, 0]
    assert [each.idf1 for each in scores] == pytest.approx([1, 10 / 12, 8 / 12, 0])
    assert pooled(scores).idf1 == pytest.approx(30 / 42)


def test_idf1_with_thousands_of_sources():
    true = [fixed(n, n + 1, 0, source=n) for n in range(3000)]
    late = [fixed(n + 0.2, n + 1.2, 0, source=n) for n in range(3000)]
    assert score(late, true).idf1 == pytest.approx(0.8)


turns = st.lists(
    st.tuples(
        st.integers(0, 9), st.integers(1, 6), st.sampled_from([0, 15, 30]), st.integers(1, 4)
    ),
    max_size=6,
)


@given(turns, turns)
def test_idf1_by_trying_every_pairing(found, true):
    def frames_near(one, other):
        return {
            frame
            for start, length, azimuth, source in found
            for true_start, true_length, true_azimuth, true_source in true
            if (source, true_source) == (one, other) and abs(azimuth - true_azimuth) <= 20
            for frame in range(
                max(start, true_start), min(start + length, true_start + true_length)
            )
        }

    best = max(
        sum(len(frames_near(*pair)) for pair in enumerate(partners, start=1))
        for partners in permutations(range(1, 5))
    )
    sides = (
        [fixed(start / 50, (start + length) / 50, az, source=n) for start, length, az, n in side]
        for side in (found, true)
    )
    scores = score(*sides)
    assert scores.identity_hits == best


def test_matching_is_optimal_where_nearest_first_is_not():
    scores = score([fixed(0, 1, 20), fixed(0, 1, 60)], [fixed(0, 1, -10), fixed(0, 1, 30)])
    assert scores.localisation_error_deg == pytest.approx(30)


def test_angles_wrap_and_twenty_degrees_is_a_hit():
    scores = score([fixed(0, 1, 170)], [fixed(0, 1, -170)])
    assert (scores.doa_error_deg, scores.f20) == pytest.approx((20, 1))


def test_nothing_found_is_never_a_good_score():
    scores = score([], [fixed(0, 1, 0)], 4)
    assert isnan(scores.doa_error_deg)
    assert (scores.f20, scores.localisation_error_deg, scores.frame_recall) == (0, 180, 0.75)
    assert isnan(score([], []).frame_recall)


def test_a_span_scores_only_its_own_frames():
    scores = Scorer([fixed(0, 3, 0)], end_s=2, start_s=1).score([fixed(1.5, 9, 0)])
    assert (scores.frames, scores.references, scores.estimates) == (50, 50, 25)


def test_pooling_weighs_frames_and_not_files():
    short, long = score([], [fixed(0, 1, 0)]), score([fixed(0, 3, 0)], [fixed(0, 3, 0)])
    assert pooled([short, long]).frame_recall == 0.75
    assert pooled([]) == Scores()


events = st.lists(
    st.builds(
        lambda start, length, *place: Event("", start / 77, (start + length) / 77, Place(*place)),
        st.integers(0, 40),
        st.integers(1, 40),
        st.floats(-180, 180),
        st.floats(-90, 90),
        st.just(1.0),
        st.floats(-60, 60),
    ),
    max_size=4,
)


@given(events, events)
def test_equations_3_and_4_by_trying_every_assignment(found, true):
    right, total_deg = 0, 0.0
    for time_s in np.arange(0.01, 1, 0.02):
        fewer, more = sorted(
            (
                [
                    e.place.vectors(time_s - e.onset_s)
                    for e in side
                    if e.onset_s <= time_s < e.offset_s
                ]
                for side in (found, true)
            ),
            key=len,
        )
        right += len(fewer) == len(more)
        total_deg += min(
            sum(
                np.degrees(np.arccos(np.clip(a @ b, -1, 1)))
                for a, b in zip(fewer, picks, strict=True)
            )
            for picks in permutations(more, len(fewer))
        )
    scores = score([e.track(1) for e in found], [e.track(1) for e in true], 1)
    assert scores.frames_right == right
    assert scores.angle_sum_deg == pytest.approx(total_deg, abs=0.2)

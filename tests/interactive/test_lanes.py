"""Which sources get a lane, and what is drawn in it."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seldcore.interactive.lanes import Lanes
from seldcore.interactive.results import SourceTracks
from seldcore.spatial.tracks import Track

some_frames = st.sets(st.integers(0, 39), min_size=1).map(sorted)


def sources_of(*frames):
    """Each sounds in its frames, which are a second long."""
    return SourceTracks(
        [
            Track.of_frame_numbers(number, np.array(own), np.ones((len(own), 3)), 1.0, 0.0)
            for number, own in enumerate(frames, start=1)
        ]
    )


@given(st.lists(some_frames, max_size=8), st.integers(1, 6))
def test_every_sound_is_in_its_own_lane_or_the_shared_one(frames, most):
    lanes = Lanes.of(sources_of(*frames), (0, 40), most)
    picture = lanes.picture(40)
    assert len(picture) == min(len(frames), most)
    for lane, row in enumerate(lanes.own):
        assert np.flatnonzero(picture[lane] == row).tolist() == frames[row]
    others = {frame for row, own in enumerate(frames) if row not in lanes.own for frame in own}
    assert set(np.nonzero(picture[len(lanes.own) :] >= 0)[1]) == others


def test_among_hundreds_the_selected_and_the_most_active_in_view_have_lanes():
    sources = sources_of(*([frame] for frame in range(500)), range(100, 110), range(300, 400))
    sources.identities = np.arange(1, 503)
    lanes = Lanes.of(sources, (95.5, 114.5), 3, frozenset({113}))
    assert (lanes.own.tolist(), lanes.sharing) == ([112, 500], 19)
    assert Lanes.of(sources, (10.2, 11.8), 3).own.tolist() == [10, 11]


def test_a_click_of_sound_fills_a_column_of_a_long_view():
    assert (Lanes.of(sources_of([5000]), (0, 10_000), 5).picture(100) == 0).sum() == 1


@given(st.lists(some_frames, max_size=4), st.integers(-5, 45), st.integers(1, 50))
def test_the_frames_of_a_span_are_all_within_it_and_at_most_a_frame_more(frames, start_s, length_s):
    sources = sources_of(*frames)
    found = sources.frames_between(start_s, start_s + length_s)
    beyond_s = np.abs(sources.time_s - start_s - length_s / 2) - length_s / 2
    assert set(np.flatnonzero(beyond_s < 0)) <= set(found) <= set(np.flatnonzero(beyond_s < 1))

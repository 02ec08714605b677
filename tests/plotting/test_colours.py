"""Which source gets which colour."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seldcore.plotting.colours import NO_COLOUR, SOURCE_COLOURS, assign_colours

COUNT = len(SOURCE_COLOURS)
a_source = st.tuples(st.floats(0, 100), st.floats(0, 50), st.integers(NO_COLOUR, COUNT - 1))


def colours_of(sources):
    """Each source is an onset, a length and the colour that it had."""
    time_s = np.ravel([(onset_s, onset_s + length_s) for onset_s, length_s, _ in sources])
    labels = np.repeat(np.arange(len(sources)) + 1, 2)
    earlier = np.array([NO_COLOUR, *(colour for *_, colour in sources)])
    return assign_colours(time_s, labels, earlier)[1:].tolist()


@given(st.lists(a_source, max_size=COUNT))
def test_a_few_sources_are_distinct_and_keep_a_colour_that_was_theirs_alone(sources):
    colours, earlier = colours_of(sources), [colour for *_, colour in sources]
    assert len(set(colours) - {NO_COLOUR}) == len(sources)
    for old, new in zip(earlier, colours, strict=True):
        assert new == old or old == NO_COLOUR or earlier.count(old) > 1


def test_among_many_sources_those_that_sound_at_once_differ():
    sources = [(0, 100, 0), *((2 * turn + 1, 5, 0) for turn in range(40))]
    for (one, a), (other, b) in combinations(zip(sources, colours_of(sources), strict=True), 2):
        assert a != b or one[0] + one[1] <= other[0]


def test_outliers_and_unused_numbers_have_no_colour():
    colours = assign_colours(np.arange(3.0), np.array([3, 0, 1]))
    assert colours.tolist() == [NO_COLOUR, 1, NO_COLOUR, 0]

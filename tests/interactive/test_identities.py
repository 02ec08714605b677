"""Which source is which from one slider value to the next."""

import numpy as np

from seldcore.interactive.identities import Identities, cells_of
from seldcore.plotting.colours import NO_COLOUR

TIME_S, AZIMUTH_DEG = np.repeat(np.arange(100) * 0.016 + 0.008, 2), np.tile([40, -90], 100)
CELLS, BOTH = cells_of(TIME_S, AZIMUTH_DEG, 0 * AZIMUTH_DEG), np.tile([1, 2], 100)


def test_a_cluster_that_splits_or_vanishes_keeps_its_colour():
    identities = Identities()

    def colours(labels):
        return identities.assign(CELLS, labels)[1][1:].tolist()

    left, right = colours(BOTH)
    assert left != right
    assert colours(np.tile([0, 1], 100)) == [right]
    assert colours(BOTH) == [left, right]
    early, other, late = colours(np.where((BOTH == 1) & (TIME_S > 0.4), 3, BOTH))
    assert (other, late) == (right, left)
    assert early not in (left, right)


def test_clusters_take_the_colour_of_the_source_that_last_held_their_cells():
    identities, seen = Identities(), TIME_S < 1
    _, colours = identities.assign(CELLS[seen], np.tile([1, 0], 100)[seen])
    # The source is now in three clusters. The last reaches into cells that have had no peak.
    clusters = np.where(BOTH == 1, 2 + np.digitize(TIME_S, [0.3, 0.6]), 1)
    clusters[0] = 0
    recalled = identities.recall(CELLS, clusters)[1]
    assert set(recalled[2::2]) == {colours[1]}
    assert {recalled[0], *recalled[1::2]} == {NO_COLOUR}


def test_recalled_clusters_follow_merges_and_deletions():
    identities = Identities()
    identities.assign(CELLS, BOTH, edited=np.array([0, 1, 1]))
    assert set(identities.recall(CELLS, BOTH)[0]) == {1}
    identities.assign(CELLS, BOTH, edited=np.array([0, 0, 2]))
    assert identities.recall(CELLS, BOTH)[0][:2].tolist() == [0, 2]

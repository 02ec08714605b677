"""Which cluster is which from one slider value to the next."""

import numpy as np

from seldcore.interactive.identities import Identities


def test_a_cluster_that_splits_or_vanishes_keeps_its_colour():
    time_s, azimuth_deg = np.repeat(np.arange(100) * 0.016 + 0.008, 2), np.tile([40, -90], 100)
    identities = Identities()

    def colours(labels):
        return identities.assign(time_s, azimuth_deg, 0 * azimuth_deg, labels)[1][1:].tolist()

    both = np.tile([1, 2], 100)
    left, right = colours(both)
    assert left != right
    assert colours(np.tile([0, 1], 100)) == [right]
    assert colours(both) == [left, right]
    early, other, late = colours(np.where((both == 1) & (time_s > 0.4), 3, both))
    assert (other, late) == (right, left)
    assert early not in (left, right)

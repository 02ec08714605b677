"""The default map's compiled kernels, against their plain twin."""

import numpy as np
import pytest

from seldcore.localisation.frames import Signal
from seldcore.localisation.maps.votes import VoteMaps
from seldcore.localisation.settings import LocateSettings
from seldcore.spatial.directions import angle_between_deg
from seldcore.spatial.grid import fibonacci_grid
from tests.localisation import plain_votes
from tests.localisation.fields import bursts


# Above first order the kernels' eigenpairs come from two steps of subspace iteration, and are
# accurate only where a gap follows them.
@pytest.mark.parametrize(("order", "tolerance"), [(1, 0.01), (2, 0.03), (4, 0.03)])
@pytest.mark.parametrize("frame", [20, 45, 65, 110])
def test_the_map_and_its_peaks_are_the_plain_twins(order, tolerance, frame):
    signal = Signal.of(bursts(order)[0], LocateSettings())
    votes = plain_votes.votes_of_frame(signal.spectra(range(125)).astype(complex), frame)
    maps = VoteMaps(signal, range(frame, frame + 1))

    plain = plain_votes.heights(votes, fibonacci_grid().vectors)
    np.testing.assert_allclose(maps.power()[0], plain, atol=tolerance * plain.max())
    found = maps.maxima(True)
    direction, weight = plain_votes.peaks(votes)[0]
    nearest = angle_between_deg(found.vectors, direction).argmin()
    assert angle_between_deg(found.vectors[nearest], direction) < 10 * tolerance
    assert found.odds[nearest] == pytest.approx(weight, rel=2 * tolerance)

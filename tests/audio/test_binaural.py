from pathlib import Path

import h5py
import numpy as np
import pytest

from seldcore.audio.binaural import BinauralRenderer
from seldcore.audio.heads import computed_head, read_sofa
from seldcore.errors import InputError
from seldcore.spatial.directions import to_angles
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import sn3d
from tests.audio.signals import RATE, noise, vector

KEMAR = Path("/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa")


@pytest.fixture(scope="module", params=["computed", "KEMAR"])
def head(request):
    if request.param == "computed":
        return computed_head(RATE)
    if not KEMAR.exists():
        pytest.skip("libmysofa's KEMAR file is not installed")
    return read_sofa(KEMAR, RATE)


def ears(head, direction, order=1):
    ambix = np.outer(noise(0.3), sn3d(order, vector(*direction))).astype(np.float32)
    return BinauralRenderer(head, ambix.shape[1]).render(ambix)


def left_over_right_db(stereo):
    return 20 * np.log10(stereo[:, 0].std() / stereo[:, 1].std())


@pytest.mark.parametrize("order", [1, 4])
def test_each_side_is_louder_in_its_own_ear(head, order):
    assert left_over_right_db(ears(head, (90, 0), order)) > 6
    assert left_over_right_db(ears(head, (-90, 0), order)) < -6
    for direction in [(0, 0), (180, 0), (0, 90)]:
        assert abs(left_over_right_db(ears(head, direction, order))) < 1.5


def test_the_near_ear_leads_by_the_textbook_time(head):
    """Three head radii over the speed of sound, about 0.75 ms, at low frequencies."""
    left, right = np.fft.rfft(ears(head, (90, 0), 3), RATE, axis=0)[350:450].T
    assert 0.55e-3 < np.angle((left * right.conj()).sum()) / (2 * np.pi * 400) < 0.95e-3


def test_the_back_is_duller_than_the_front(head):
    front, back = (np.fft.rfft(ears(head, (az, 0), 3)[:, 0], RATE)[4000:7000] for az in (0, 180))
    assert np.linalg.norm(back) < 0.85 * np.linalg.norm(front)


def test_blocks_of_any_size_join_into_the_whole():
    ambix = np.outer(noise(0.1), [1, 1, 0, 0]).astype(np.float32)
    whole, stream = (BinauralRenderer(computed_head(RATE), 4) for _ in range(2))
    blocks = [stream.render(block) for block in np.split(ambix, [1, 100, 612, 3000])]
    np.testing.assert_allclose(np.vstack(blocks), whole.render(ambix), atol=1e-6)


@pytest.mark.parametrize("cartesian", [False, True])
def test_a_sofa_file_at_another_rate_keeps_its_gains_and_delays(tmp_path, cartesian):
    vectors = fibonacci_grid(100).vectors
    responses = np.zeros((100, 2, 64))
    responses[:, :, 20] = 1 + np.outer(vectors[:, 1], [0.8, -0.8])
    with h5py.File(tmp_path / "a.sofa", "w") as sofa:
        sofa["Data.IR"], sofa["Data.SamplingRate"], sofa["Data.Delay"] = responses, [24e3], [[0, 5]]
        spherical = np.column_stack([*to_angles(vectors), np.ones(100)])
        sofa["SourcePosition"] = 2 * vectors if cartesian else spherical
        sofa["SourcePosition"].attrs["Type"] = np.bytes_("cartesian" if cartesian else "spherical")
    head = read_sofa(tmp_path / "a.sofa", RATE)
    assert head.responses[0].argmax(axis=1).tolist() == [40, 50]
    assert left_over_right_db(ears(head, (90, 0))) == pytest.approx(20 * np.log10(9), abs=2)


@pytest.mark.parametrize(
    ("view", "kind", "up", "left"),
    [
        ((0, 1, 0), "cartesian", (0, 0, 1), (-1, 0, 0)),
        ((90, 0, 1), "spherical", (0, 0, 1), (-1, 0, 0)),
        ((180, 0, 1), "spherical", (0, 90, 1), (0, -1, 0)),
        ((0, 0, -1), "cartesian", (0, 1, 0), (-1, 0, 0)),
    ],
)
def test_a_sofa_listener_may_stand_anywhere_and_face_any_way(tmp_path, view, kind, up, left):
    vectors = fibonacci_grid(100).vectors
    responses = np.zeros((100, 2, 64))
    responses[:, :, 20] = 1 + np.outer(vectors @ left, [0.8, -0.8])
    with h5py.File(tmp_path / "a.sofa", "w") as sofa:
        sofa["Data.IR"], sofa["Data.SamplingRate"] = responses, [RATE]
        sofa["ListenerPosition"], sofa["SourcePosition"] = (
            [[3, 2, 1]],
            vectors + np.array([3, 2, 1]),
        )
        sofa["ListenerView"], sofa["ListenerUp"] = [view], [up]
        sofa["SourcePosition"].attrs["Type"], sofa["ListenerView"].attrs["Type"] = "cartesian", kind
    heard = ears(read_sofa(tmp_path / "a.sofa", RATE), (90, 0))
    assert left_over_right_db(heard) == pytest.approx(20 * np.log10(9), abs=2)


def test_other_files_are_not_sofa(tmp_path):
    (tmp_path / "text.sofa").write_text("head")
    with h5py.File(tmp_path / "spectra.sofa", "w") as sofa:
        sofa["Data.Real"] = np.ones((4, 2, 8))
    for name in ("text.sofa", "spectra.sofa", "missing.sofa"):
        with pytest.raises(InputError, match=name):
            read_sofa(tmp_path / name, RATE)

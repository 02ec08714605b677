"""The `paper` preset, against the plain transcription, dipy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seldcore import Recording, locate
from seldcore.localisation.peaks import grid_maxima, pick_peaks
from seldcore.spatial.directions import angle_between_deg, normalised, to_vectors
from tests.localisation import transcription
from tests.localisation.fields import RATE, bursts, noise, wave


@pytest.mark.parametrize("order", [1, 2, 4, 7])
def test_maps_peaks_and_clusters_are_the_transcriptions(order):
    recording, _ = bursts(order)
    ambix = recording.read(0, recording.frames).astype(float)
    result = locate(recording, "paper")

    maps = transcription.power_maps(ambix)
    scale = (256 * (order + 1) ** 2) ** 2  # ours are in the source's mean-square value
    np.testing.assert_allclose(np.asarray(result.maps) * scale, maps, atol=1e-5 * maps.max())
    peaks, labels = transcription.to_clusters(ambix)
    np.testing.assert_allclose(result.peaks.time_s, peaks[:, 0])
    np.testing.assert_allclose(result.peaks.vectors, peaks[:, 1:], atol=1e-9)
    assert np.array_equal(result.labels == 0, labels < 0)
    assert len(set(zip(result.labels, labels, strict=True))) == len(set(labels))


@given(st.integers(0, 2**32 - 1), st.floats(0, 1), st.integers(0, 90))
def test_peaks_of_any_map_are_dipys(seed, rel_pk, min_sep):
    maps = np.random.default_rng(seed).random((1, 600)) + 0.5
    ours = pick_peaks(grid_maxima(maps, 0, interpolate=False), rel_pk, min_sep)
    dipys = transcription.find_peaks(maps, rel_pk, min_sep)
    np.testing.assert_allclose(ours.vectors, dipys[:, 1:], atol=1e-9)


def test_trajectories_follow_plain_svr_through_a_long_cluster():
    samples = wave(noise(8), (-150, 150), (-20, 40), order=2)
    (track,) = locate(Recording(samples, RATE), "paper", eps=0.5).tracks
    (plain,) = transcription.to_trajectories(samples, eps=0.5)
    np.testing.assert_allclose(track.time_s, plain[:, 0])
    apart_deg = angle_between_deg(track.vectors, normalised(plain[:, 1:]))
    truth = to_vectors(-150 + 300 * track.time_s / 8, -20 + 60 * track.time_s / 8)
    plain_error_deg = angle_between_deg(normalised(plain[:, 1:]), truth).mean()
    assert apart_deg.mean() < 2.5
    assert angle_between_deg(track.vectors, truth).mean() < plain_error_deg + 1


def test_a_source_has_a_direction_in_each_frame_of_a_pause():
    sound = noise(1.6)
    sound[12_800:14_848] = 0
    (track,) = locate(Recording(wave(sound, 20, 10), RATE), "paper").tracks
    assert (track.onset_s, track.offset_s) == pytest.approx((0, 1.6))
    np.testing.assert_allclose(np.diff(track.time_s), 0.016)
    assert track.level_db == pytest.approx(10 * np.log10(np.mean(sound**2)), abs=0.1)

import numpy as np
import pytest
from scipy.special import eval_legendre, spherical_jn, spherical_yn

from seldcore import locate
from seldcore.audio.layouts import ConventionError
from seldcore.audio.recording import Recording, open_recording
from seldcore.errors import InputError
from seldcore.spatial.arrays import ARRAYS, read_geometry
from seldcore.spatial.directions import angle_between_deg
from seldcore.spatial.encoders import MAX_NOISE_GAIN_DB, encoder
from seldcore.spatial.harmonics import n3d_gains, sn3d
from tests.audio.signals import error_deg, noise, saved, vector

RATE = 24_000
OCTAHEDRON = """
format = "seldviz geometry"
version = 1
baffle = "open"
positions_m = [[0.03,0,0], [-0.03,0,0], [0,0.03,0], [0,-0.03,0], [0,0,0.02], [0,0,-0.04], [0,0,0]]
"""
CUBE = """
Baffle = "Rigid"
radius-m = 0.03
directions_deg = [[45,35], [135,35], [225,35], [315,35], [45,-35], [135,-35], [225,-35], [315,-35]]
"""


def captured(array, direction, source):
    """An open array as delays and patterns; a sphere as the incident plus the scattered wave."""
    k = 2 * np.pi * np.fft.rfftfreq(len(source), 1 / RATE)[1:, None] / 343
    along_m = array.positions_m @ vector(*direction)
    radii_m = np.linalg.norm(array.positions_m, axis=1)
    cosines = along_m / np.maximum(radii_m, 1e-9)
    heard = np.exp(1j * k * along_m) * (array.omni_share + (1 - array.omni_share) * cosines)
    for n in range(20 * array.rigid):
        x = k * radii_m[0]
        outgoing, slope = (spherical_jn(n, x, d) - 1j * spherical_yn(n, x, d) for d in (0, 1))
        scattered = -spherical_jn(n, x, True) / slope * outgoing
        heard += 1j**n * (2 * n + 1) * scattered * eval_legendre(n, cosines)
    spectra = np.fft.rfft(source)[:, None] * np.pad(heard, [(1, 0), (0, 0)])
    return np.fft.irfft(spectra, axis=0)


@pytest.fixture(params=[*ARRAYS, OCTAHEDRON, CUBE], ids=[*ARRAYS, "octahedron", "cube"])
def microphone(request, tmp_path):
    if request.param in ARRAYS:
        return request.param, ARRAYS[request.param]
    (tmp_path / "array.toml").write_text(request.param)
    return tmp_path / "array.toml", read_geometry(tmp_path / "array.toml")


def test_simulated_arrays_are_located_within_3_degrees(microphone):
    convention, array = microphone
    for seed, direction in enumerate([(0, 0), (70, 25), (-150, -50), (110, 80)]):
        samples = captured(array, direction, noise(0.3, seed, RATE))
        samples += np.random.default_rng(seed).normal(0, 5e-4, samples.shape)
        recording = Recording(samples, RATE, convention)
        assert error_deg(recording, direction) < 3
        (track,) = locate(recording).tracks
        assert angle_between_deg(track.mean_vector, vector(*direction)) < 3


def test_each_order_is_true_within_its_band_and_silent_above(microphone):
    convention, array = microphone
    source = noise(0.5, rate=RATE)
    recording = Recording(captured(array, (70, 25), source), RATE, convention)
    window, hertz = np.hanning(len(source)), np.fft.rfftfreq(len(source), 1 / RATE)
    spectra = np.fft.rfft(recording.read(0, len(source)).T * window)
    wanted = np.outer(sn3d(recording.order, vector(70, 25)), np.fft.rfft(source * window))
    for order, (low_hz, high_hz) in enumerate(recording.bands_hz, start=1):
        channels, band = slice(order**2, (order + 1) ** 2), (hertz > low_hz) & (hertz < high_hz)
        true = np.linalg.norm(wanted[channels, band])
        assert np.linalg.norm((spectra - wanted)[channels, band]) < 0.3 * true
        assert np.linalg.norm(spectra[channels, hertz > 1.3 * high_hz]) < 0.02 * true


def test_noise_gain_is_limited():
    matrices = encoder(ARRAYS["em32"], np.geomspace(10, 20_000, 60), 4) * n3d_gains(4)
    gains_db = 20 * np.log10(np.linalg.norm(matrices, axis=1).max())
    assert MAX_NOISE_GAIN_DB - 3 < gains_db <= MAX_NOISE_GAIN_DB + 0.01


def test_stretches_of_an_array_join_without_a_seam():
    recording = Recording(captured(ARRAYS["zm1"], (0, 0), noise(0.3, rate=RATE)), RATE, "zm1")
    pieces = [recording.read(start, start + 900, 16_000) for start in range(0, 4500, 900)]
    np.testing.assert_allclose(np.vstack(pieces), recording.read(0, 4500, 16_000), atol=1e-5)


@pytest.mark.parametrize("key", ARRAYS)
def test_capsules_that_declare_nothing_are_recognised(tmp_path, key):
    samples = captured(ARRAYS[key], (-120, 15), noise(1, rate=RATE))
    with pytest.raises(ConventionError) as raised:
        open_recording(saved(tmp_path / "a.wav", samples, RATE))
    assert raised.value.likely[0] == key


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CUBE.replace('Baffle = "Rigid"', ""), "baffle"),
        (CUBE.replace("0.03", "30"), "metres"),
        (CUBE.replace("radius-m", "radius"), "unknown key"),
        (CUBE.replace("[45,35]", "[45,125]"), "elevation"),
        (CUBE.replace("[45,35]", "[45]"), "does not place"),
        (CUBE.replace("[45,35]", "[45,nan]"), "does not place"),
        (CUBE + 'pattern = "cardioid"', "pattern"),
        (CUBE.replace("35]", "0]"), "one plane"),
        (OCTAHEDRON.replace("open", "rigid"), "one sphere"),
        (OCTAHEDRON, "8 channels"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_bad_geometry_is_explained(tmp_path, text, cause):
    (tmp_path / "array.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Recording(np.zeros((99, 8)), RATE, tmp_path / "array.toml")


def test_the_real_em32_clip_matches_its_makers_encoding(shared_data):
    """EigenScape has this beach both as capsules and as the maker's fourth-order AmbiX."""
    ours = open_recording(shared_data / "formats/eigenmike_raw/Beach-01-Raw.wav", "em32")
    theirs = open_recording(shared_data / "recordings/eigenscape/Beach.1.wav")
    spectra = [np.fft.rfft(each.read(0, 4800, 16_000), 16_000, axis=0) for each in (ours, theirs)]
    assert ours.order == 4
    for order, (low_hz, _) in enumerate(ours.bands_hz, start=1):
        band, channels = slice(max(int(low_hz), 200), 5000), slice(order**2, (order + 1) ** 2)
        # Each channel against its own W, so that the two encoders' delays drop out.
        a, b = ((each[band, channels] * each[band, :1].conj()).real for each in spectra)
        smooth = [np.add.reduceat(x, range(0, len(x), 50)).ravel() for x in (a, b)]
        assert np.corrcoef(*smooth)[0, 1] > 0.97

import numpy as np
import pytest
import soundfile

from seldcore.audio.recording import open_recording
from seldcore.errors import InputError
from seldcore.evaluation.frames import Frames
from seldcore.evaluation.scene_files import write_scenes
from seldcore.simulation.scenes import SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips, Place
from seldcore.simulation.scenes_microphone import FlawedMicrophone, field_order
from seldcore.simulation.scenes_responses import read_responses
from seldcore.simulation.scenes_spaces import Hall, SmallRoom
from seldcore.spatial.directions import angle_between_deg, normalised, to_vectors
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import sn3d

RATE = 16_000


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Half a second of noise, at two levels, padded with silence."""
    folder = tmp_path_factory.mktemp("sounds")
    for name, level in (("loud", 0.9), ("soft", 0.01)):
        noise = np.random.default_rng(0).uniform(-level, level, RATE // 2)
        soundfile.write(folder / f"{name}.wav", np.pad(noise, RATE), RATE, "FLOAT")
    return Clips(folder)


def intensity(ambix):
    """The direction of X, Y and Z times W, which uses none of our harmonics."""
    return normalised(ambix[:, 0].astype(float) @ ambix[:, [3, 1, 2]])


@pytest.mark.parametrize(
    ("kind", "within_deg"), [("anechoic", 0.01), ("noisy", 3), ("moving", 0.5), ("room", 5)]
)
def test_each_event_sounds_from_where_and_when_its_label_says(clips, kind, within_deg):
    scene = make_scene(SceneSettings(kind, overlap=1, duration_s=3), 1, clips)
    assert len(scene.reference) >= 3
    for track in scene.reference:
        # In a room, the first 4 ms come before any reflection.
        for time_s in [track.onset_s] + [track.offset_s - 0.004] * (kind != "room"):
            span = 64 if kind != "noisy" else 1600
            start = min(round(time_s * RATE), round(track.offset_s * RATE) - span)
            heard = intensity(scene.samples[start : start + span])
            assert angle_between_deg(heard, track.at(time_s)) < within_deg


def test_the_anechoic_recipe(clips):
    scene = make_scene(SceneSettings(overlap=1, duration_s=10), 0, clips)
    peaks, sounding = [], np.zeros(len(scene.samples), bool)
    for event, following in zip(scene.events, scene.events[1:], strict=False):
        assert event.offset_s - event.onset_s == pytest.approx(0.5, abs=0.02)
        assert 0.25 <= following.onset_s - event.offset_s <= 0.5
    for event in scene.events:
        place, span = event.place, slice(round(event.onset_s * RATE), round(event.offset_s * RATE))
        assert place.azimuth_deg % 10 == place.elevation_deg % 10 == 0
        assert abs(place.elevation_deg) <= 60 and 1 <= place.distance_m <= 10
        peaks.append(np.abs(scene.samples[span, 0]).max() * place.distance_m)
        sounding[span] = True
    assert peaks[:-1] == pytest.approx([peaks[0]] * (len(peaks) - 1), rel=1e-4)
    assert not scene.samples[~sounding].any()


def test_overlapping_events_are_few_enough_and_apart(clips):
    scene = make_scene(SceneSettings(overlap=12, duration_s=4), 0, clips)
    rows = Frames.of(scene.reference, range(200))
    assert np.bincount(rows.frame).max() == 12
    together = np.triu(rows.frame[:, None] == rows.frame, 1)
    assert (rows.vectors @ rows.vectors.T)[together].max() <= np.cos(np.radians(9.999))


def test_a_seed_gives_the_same_scene_at_every_order():
    first, third = (make_scene(SceneSettings(order=n, duration_s=2), 5) for n in (1, 3))
    assert first.events == third.events
    assert third.samples.shape == (2 * RATE, 16)
    np.testing.assert_allclose(third.samples[:, :4], first.samples, atol=1e-6)
    for seed, index in ((6, 0), (5, 1)):
        assert make_scene(SceneSettings(duration_s=2), seed, index=index).events != first.events


def test_the_noise_is_pink_diffuse_and_20_db_down(clips):
    scene = make_scene(SceneSettings("noisy", 2, 1, 30), 0, clips)
    starts = [round(event.offset_s * RATE) for event in scene.events[:-1]]
    gaps = np.stack([scene.samples[start : start + 4000] for start in starts])
    power = np.mean(gaps**2, axis=(0, 1))
    assert 10 * np.log10(power[0] / np.mean(scene.samples[:, 0] ** 2)) == pytest.approx(
        -20, abs=0.5
    )
    assert power[0] / power == pytest.approx([1, 3, 3, 3, 5, 5, 5, 5, 5], rel=0.15)
    spectrum = np.mean(np.abs(np.fft.rfft(gaps[..., 0] * np.hanning(4000))) ** 2, axis=0)
    assert spectrum[50:100].sum() / spectrum[800:1600].sum() == pytest.approx(1, rel=0.2)


@pytest.mark.parametrize(
    ("space", "low_s", "high_s"), [(SmallRoom, 0.4, 0.8), (lambda *a: Hall(*a, 1), 1.1, 2.0)]
)
def test_rooms_decay_as_they_should(space, low_s, high_s):
    from pyroomacoustics.experimental import measure_rt60

    rng = np.random.default_rng(0)
    room = space(1, RATE, rng)
    response = room.heard(np.ones(1, np.float32), room.draw(rng))
    assert np.abs(response[:, 0]).argmax() <= 2
    assert low_s < measure_rt60(response[:, 0], RATE, decay_db=20) < high_s


def test_the_flawed_microphone_is_a_little_off_and_aliases_at_the_top():
    microphone = FlawedMicrophone(1, RATE, np.random.default_rng(0))
    vectors, spectra = fibonacci_grid(20).vectors, []
    for gains in sn3d(field_order(1), vectors):
        recorded = microphone.record(np.outer(np.arange(256) == 128, gains))
        spectra.append(np.fft.rfft(recorded, axis=0)[[8, 112]])  # 500 Hz and 7 kHz
    heard = np.array(spectra)
    ratios = heard[..., [3, 1, 2]] / heard[..., :1]
    low_deg, high_deg = angle_between_deg(normalised(ratios.real), vectors[:, None]).mean(axis=0)
    assert 0.5 < low_deg < 5 and high_deg > 10
    assert 0 < 20 * np.log10(np.linalg.norm(ratios[:, 0], axis=1).mean()) < 3


@pytest.fixture
def responses(tmp_path):
    """From the left and from behind: late, and with a stronger echo from above."""
    for name, gains in (("Left", [1, 1, 0, 0]), ("back", [1, 0, 0, -1])):
        response = np.zeros((9600, 4))
        response[4800], response[7200] = np.multiply(gains, 0.5), [0.6, 0, 0.6, 0]
        soundfile.write(tmp_path / f"{name}.wav", response, 48_000, "FLOAT")
    return tmp_path


def test_measured_responses_are_labelled_by_their_direct_sound(clips, responses):
    measured = read_responses(responses, 1, RATE)
    scene = make_scene(SceneSettings("measured", 1, 1, 4), 0, clips, measured)
    assert {abs(event.place.azimuth_deg) for event in scene.events} == {90, 180}
    for event in scene.events:
        heard = intensity(scene.samples[round(event.onset_s * RATE) :][:400])
        assert angle_between_deg(heard, to_vectors(event.place.azimuth_deg, 0)) < 3
    with pytest.raises(InputError, match="too few directions for 3"):
        make_scene(SceneSettings("measured", 1, 3, 4), 0, clips, measured)
    with pytest.raises(InputError, match="of order 1"):
        read_responses(responses, 2, RATE)


def test_listed_directions_come_first(responses):
    (responses / "Directions.csv").write_text("File;Azimuth;Elevation\nleft;88,5;1\n")
    with pytest.raises(InputError, match=r"no row for back\.wav"):
        read_responses(responses, 1, RATE)
    (responses / "Directions.csv").write_text("File;Azimuth;Elevation\nleft;88,5;1\nBACK.wav;179;0")
    places = {response.place for response in read_responses(responses, 1, RATE)}
    assert places == {Place(88.5, 1), Place(179, 0)}


def test_a_written_scene_declares_its_convention(tmp_path):
    (file,) = write_scenes(tmp_path, SceneSettings(duration_s=1))
    assert open_recording(file).reason == "seldviz wrote it so"


def test_a_scene_is_written_again_but_replaces_no_other(tmp_path):
    for _ in range(2):
        (file,) = write_scenes(tmp_path, SceneSettings(duration_s=2))
    before = [path.read_bytes() for path in (file, file.with_suffix(".csv"))]
    with pytest.raises(InputError, match="another recording or scene"):
        write_scenes(tmp_path, SceneSettings(duration_s=5))
    assert [path.read_bytes() for path in (file, file.with_suffix(".csv"))] == before

"""Good and bad files for `benchmarks.conventions`, made from measured and simulated rooms."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from scipy.signal import butter, fftconvolve, istft, lfilter, stft
from scipy.special import eval_legendre, spherical_jn, spherical_yn

from seldcore.simulation.scenes import SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips
from seldcore.spatial.arrays import ARRAYS
from seldcore.spatial.conventions import ambix_matrix
from seldcore.spatial.directions import NAMED_DIRECTIONS, normalised, to_vectors
from seldcore.spatial.harmonics import XYZ, sn3d
from seldcore.spatial.rotation import Orientation, ambix_rotation

RATE = 16_000
SPLITS = ("tuning", "reporting")
_FRAMES, _TAPS = 4 * RATE, 6000
_RECORDINGS = (
    ("recordings/ambiqual/castanets_fixed*", "ambix"),
    ("recordings/ambiqual/castanetsRev*", "ambix"),
    ("recordings/starss22/*.wav", "ambix"),
    ("recordings/ambiqual/female*", "ambix"),
    ("formats/ogg_vorbis/*.ogg", "fuma"),
    ("recordings/eigenscape/*.wav", "ambix"),
    ("recordings/tau2019/*.wav", "n3d"),
    ("recordings/jsambisonics/*01-08ch.ogg", "n3d"),
)
_TETRAHEDRON = normalised(ARRAYS["a-format"].positions_m)
_WAVENUMBERS = 2 * np.pi * np.fft.rfftfreq(_TAPS, 1 / RATE)[:, None] / 343 + 1e-3

Microphone = Callable[[np.ndarray], np.ndarray]
"""From the direction of a plane wave to its gains, as (channels,) or (frequencies, channels)."""


class Case(NamedTuple):
    kind: str
    truth: str
    """A convention's key, or what else the channels are."""
    samples: np.ndarray
    declared: str = ""
    """A convention to put in the file's name, or "mask" for a loudspeaker layout in its header."""

    @property
    def good(self) -> bool:
        return self.truth == (self.declared if self.declared not in ("", "mask") else "ambix")


def _open_array(positions_m: np.ndarray, omni_share: float, vector: np.ndarray) -> np.ndarray:
    pattern = omni_share + (1 - omni_share) * normalised(positions_m) @ vector
    return np.exp(1j * _WAVENUMBERS * (positions_m @ vector)) * pattern


def _sphere(positions_m: np.ndarray) -> Microphone:
    n, kr = np.arange(14), _WAVENUMBERS * np.linalg.norm(positions_m[0])
    slope = spherical_jn(n, kr, True) - 1j * spherical_yn(n, kr, True)
    terms = 1j ** (n - 1) * (2 * n + 1) / (kr**2 * slope)
    return lambda vector: terms @ eval_legendre(n[:, None], normalised(positions_m) @ vector)


def _coincident_capsules(ambix: np.ndarray) -> np.ndarray:
    return (ambix[:, :1] + ambix[:, XYZ] @ _TETRAHEDRON.T) / 2


def _stored_as(key: str, ambix: np.ndarray) -> np.ndarray:
    channels = ambix.shape[1]
    return ambix @ np.linalg.inv(ambix_matrix(key, channels)[:, :channels])


@cache
def _read(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32")
    return soxr.resample(samples, rate, RATE)


class Cases:
    """The splits share no sound, seed, Ambisonic room or raw recording.

    They do share the one laboratory and the one classroom that raw arrays were measured in.
    """

    def __init__(self, data: Path, split: str, seed: int = 0) -> None:
        self._data, self._half = data, slice(SPLITS.index(split), None, 2)
        self._rng = np.random.default_rng([SPLITS.index(split), seed])
        speakers = sorted({path.stem.split("_")[1] for path in data.glob("dry/fsdd/*/*.wav")})
        self._speech = Clips(
            path
            for name in speakers[self._half]
            for path in sorted(data.glob(f"dry/fsdd/*/*_{name}_*"))
        )
        classes = sorted(data.glob("dry/esc50_cc0/*/"))[self._half]
        self._things = Clips([*classes, *self._files("dry/dcase2016_task2/*.wav")])

    def rounds(self, count: int) -> Iterator[Case]:
        """The real files, and then `count` rounds of about 25 cases."""
        rooms = self._files("rirs/openair/*.wav")
        for path in self._files("recordings/respeaker/*.wav") + self._files("rirs/maaru/*.wav"):
            yield Case("raw array", "raw", _read(path))
        for index in range(count):
            room = _read(rooms[index % len(rooms)]) @ ambix_matrix("fuma", 4)[:, :4]
            # Responses are mostly measured with the source in front, as these were.
            response = room if index // len(rooms) % 3 == 0 else self._turned(room)
            yield Case("measured response", "ambix", response)
            yield Case("FuMa response", "fuma", _stored_as("fuma", response))
            scene = self._scene(partial(self._turned, room[:RATE]))
            yield from self._versions("measured room", self._with_ambience(scene))
            if index % 2:
                tone = fftconvolve(self._tone()[:, None], response[:RATE], axes=0)
                yield Case("measured room", "ambix", self._with_flaws(tone[RATE:_FRAMES], 0))
            yield from self._versions(*self._simulated(index))
            if index % 2 == 0:
                yield from self._versions("one panned source", self._panned())
            yield from self._arrays(index)
            yield self._mix(index)

    def rarer(self, count: int) -> Iterator[Case]:
        """`count` rounds of real Ambisonic recordings, and of kinds that `rounds` seldom makes."""
        rng, recordings = self._rng, _RECORDINGS[self._half]
        for index in range(count):
            pattern, key = recordings[index % len(recordings)]
            stored = _read(next(self._data.glob(pattern)))[:, :4]
            ambix = stored @ ambix_matrix(key, 4)[:, :4]
            turned = self._turned(ambix) if index >= 2 * len(recordings) else ambix
            yield from self._versions("real recording", turned)
            scene = self._heard_by(partial(sn3d, 1), dry=True)
            hiss = rng.normal(0, scene[:, 0].std() * 10 ** rng.uniform(-0.5, 0), scene.shape)
            yield Case("in noise", "ambix", scene + hiss)
            # Here, at the front left, a lone source has nearly the same gains in A-format.
            for _ in range(4):
                gains = sn3d(1, to_vectors(rng.uniform(0, 90), rng.uniform(-10, 60)))
                ambix = np.outer(self._sound(), gains)
                noise = rng.normal(
                    0, ambix[:, 0].std() * 10 ** rng.uniform(-1.5, -0.3), ambix.shape
                )
                ambix += noise / np.sqrt([1, 3, 3, 3]) ** rng.integers(2)
                yield Case("in noise", "ambix", ambix)
            yield Case("undeclared A-format", "a-format", _coincident_capsules(ambix))
            key = ("dcase-mic", "zm1", "dcase-mic", "em32")[index % 4]
            scene = self._heard_by(_sphere(ARRAYS[key].positions_m), dry=True)
            yield Case("undeclared known array", key, scene)
            if index % 4 == 0:
                yield Case("loudspeaker mix", "loudspeakers", rng.normal(size=(RATE, 4)), "mask")

    def miscalibrated(self, count: int) -> Iterator[Case]:
        """`count` rounds in measured rooms with W too strong, as when FuMa's W is not scaled."""
        rooms = self._files("rirs/openair/*.wav")
        for index in range(count):
            room = _read(rooms[index % len(rooms)]) @ ambix_matrix("fuma", 4)[:, :4]
            room[:, 0] *= 10 ** (self._rng.uniform(2.5, 4.5) / 20)
            response = room if index % 3 == 0 else self._turned(room)
            yield Case("measured response", "ambix", response)
            yield Case("FuMa response", "fuma", _stored_as("fuma", response))
            scene = self._scene(partial(self._turned, room[:RATE]))
            yield from self._versions("measured room", self._with_ambience(scene))

    def awkward(self, count: int) -> Iterator[Case]:
        """`count` rounds of good files in which patches seldom hold one plane wave."""
        rng, times_s = self._rng, np.arange(_FRAMES) / RATE

        def placed(sound: np.ndarray, vector: np.ndarray | None = None) -> np.ndarray:
            return np.outer(sound, sn3d(1, self._direction() if vector is None else vector))

        def floor(ambix: np.ndarray) -> np.ndarray:
            noise = rng.normal(size=ambix.shape) / np.sqrt([1, 3, 3, 3]) ** rng.integers(2)
            return ambix + noise * ambix[:, 0].std() * 10 ** rng.uniform(-2.5, -0.5)

        for index in range(count):
            finish = floor if index % 2 else np.asarray
            level = [to_vectors(x, 0) for x in rng.uniform(-180, 180, rng.integers(2, 5))]
            middle, half = rng.choice([0, 90, rng.uniform(-180, 180)]), rng.uniform(15, 45)
            pair = [to_vectors(middle + side * half, 0) for side in (1, -1)]
            voice, late = self._sound(), rng.integers(8, 48)
            clap = rng.normal(size=_FRAMES) * np.exp(-times_s / rng.uniform(0.002, 0.03))
            mains = 2 * np.pi * rng.choice([50, 60]) * times_s
            hum = sum(np.sin(n * mains) / n for n in range(1, rng.integers(2, 9)))
            hum = hum * voice.std() * 10 ** rng.uniform(-1, 0)
            rumble = butter(2, rng.uniform(50, 300), fs=RATE)
            gusts = lfilter(*rumble, rng.normal(size=(_FRAMES, 4)), axis=0)
            gusts *= np.maximum(np.sin(rng.uniform(2, 8) * times_s), 0)[:, None] ** 2
            if rng.random() < 0.7:  # on each capsule, and so far stronger in X, Y and Z than in W
                gusts = gusts @ np.linalg.inv(_coincident_capsules(np.eye(4)))
            gusts *= voice.std() / gusts[:, 0].std() * 10 ** rng.uniform(-0.7, 0.5)
            steady = placed(rng.normal(size=_FRAMES), to_vectors(*rng.uniform([0, -10], [90, 50])))
            scenes = {
                "on the horizon": finish(sum(placed(self._sound(), v) for v in level)),
                "steady noises": floor(sum(placed(rng.normal(size=_FRAMES), v) for v in pair)),
                "two loudspeakers": finish(
                    placed(voice, pair[0]) + placed(np.roll(voice, late), pair[1])
                ),
                "one clap": finish(placed(np.roll(clap, rng.integers(3 * RATE)))),
                "hum": finish(placed(voice) + (placed(hum) if index % 3 else hum[:, None])),
                "wind": finish(placed(voice)) + gusts,
                "loud hiss": steady + rng.normal(0, rng.uniform(0.6, 1.2), steady.shape),
            }
            for kind, samples in scenes.items():
                yield Case(kind, "ambix", samples)

    def _files(self, pattern: str) -> list[Path]:
        return sorted(self._data.glob(pattern))[self._half]

    def _turned(self, ambix: np.ndarray) -> np.ndarray:
        turn = Orientation(yaw_deg=self._rng.uniform(-180, 180)).matrix
        return ambix @ ambix_rotation(1, turn)

    def _direction(self) -> np.ndarray:
        rng = self._rng
        if rng.random() < 0.3:
            return normalised(rng.normal(size=3))
        return to_vectors(rng.uniform(-180, 180), rng.normal(0, 15))

    def _tone(self) -> np.ndarray:
        return np.sin(2 * np.pi * 10 ** self._rng.uniform(2.3, 3.5) * np.arange(_FRAMES) / RATE)

    def _sound(self) -> np.ndarray:
        rng, sound = self._rng, np.zeros(_FRAMES)
        if rng.random() < 0.12:
            return rng.normal(size=_FRAMES) if rng.random() < 0.8 else self._tone()
        clips, start = self._speech if rng.random() < 0.5 else self._things, rng.integers(RATE)
        while start < _FRAMES:
            clip = clips.draw(rng, RATE)[1][: _FRAMES - start]
            sound[start : start + len(clip)] = clip
            start += len(clip) + rng.integers(RATE // 2)
        return sound / (sound.std() + 1e-9) * 10 ** rng.uniform(-0.4, 0)

    def _scene(self, response: Callable[[], np.ndarray]) -> np.ndarray:
        """One to four sounds, each through a new `response()` of shape (taps, channels)."""
        sounds = [self._sound()[:, None] for _ in range(self._rng.choice([1, 1, 2, 3, 4]))]
        return np.sum([fftconvolve(s, response(), axes=0)[:_FRAMES] for s in sounds], axis=0)

    def _with_ambience(self, ambix: np.ndarray) -> np.ndarray:
        """Pink, diffuse and 20 dB down."""
        white = np.fft.rfft(self._rng.normal(size=ambix.shape), axis=0)
        pink = np.fft.irfft(white / np.sqrt(np.arange(len(white)) + 80)[:, None], axis=0)
        return ambix + pink / pink.std() * 0.1 * ambix[:, 0].std() / np.sqrt([1, 3, 3, 3])

    def _with_flaws(self, samples: np.ndarray, gain_db: float) -> np.ndarray:
        """Unequal gains, mostly with ripple, and hiss in each channel 15 to 60 dB down."""
        rng = self._rng
        filters = rng.normal(0, min(gain_db, 0.5) / 20, (8, samples.shape[1])) * (
            rng.random() < 0.8
        )
        filters[0] = 10 ** (rng.normal(0, gain_db, samples.shape[1]) / 20)
        samples = fftconvolve(samples, filters, axes=0)
        return samples + rng.normal(0, samples.std() * 10 ** rng.uniform(-3, -0.75), samples.shape)

    def _heard_by(self, microphone: Microphone, dry: bool) -> np.ndarray:
        """A scene in free field, or with a decay from 24 directions."""
        rng = self._rng
        decay = np.exp(-6.9 * np.arange(_TAPS) / RATE / rng.uniform(0.2, 1)) * (not dry)
        decay[:130], height = 0, rng.uniform(0.5, 1)
        decay *= 10 ** rng.uniform(-0.5, 0.25) / (np.sqrt(24) * np.linalg.norm(decay) + 1e-9)

        def response() -> np.ndarray:
            spectrum = microphone(self._direction()) * np.exp(-1j * _WAVENUMBERS * 343 * 0.004)
            for vector in normalised(rng.normal(size=(24 * (not dry), 3)) * [1, 1, height]):
                tail = np.fft.rfft(rng.normal(size=_TAPS) * decay)
                spectrum += microphone(vector) * tail[:, None]
            return np.fft.irfft(spectrum, axis=0)

        return self._scene(response)

    def _simulated(self, index: int) -> tuple[str, np.ndarray]:
        rng, order = self._rng, int(self._rng.choice([1, 1, 1, 2, 3]))
        if index % 6 == 0:
            axis = list(NAMED_DIRECTIONS.values())[rng.integers(6)]
            return "on an axis", self._scene(lambda: sn3d(order, [axis]) * rng.choice([1, 0.5]))
        if index % 6 == 1:
            kind = str(rng.choice(["noisy", "moving", "room", "hall"]))
            settings = SceneSettings(kind, overlap=int(rng.integers(1, 4)), duration_s=4)
            return "simulated", make_scene(settings, int(rng.integers(2**30)), self._things).samples
        if index % 24 == 2:
            scene = self._heard_by(partial(sn3d, 1), dry=True)
            hiss = rng.normal(0, scene[:, 0].std() * 10 ** rng.uniform(-0.6, 0), scene.shape)
            return "in noise", scene + hiss
        scene = self._heard_by(partial(sn3d, order), dry=index % 6 in (2, 3) and rng.random() < 0.7)
        if index % 6 in (2, 4):
            return "simulated", scene
        scene[:, 1:] *= 10 ** (rng.uniform(-2, 1.5) / 20)
        return "flawed microphone", self._with_flaws(scene, 0.5)

    def _panned(self) -> np.ndarray:
        """Half of them have noise that follows the signal, as a lossy codec leaves."""
        rng, order = self._rng, int(self._rng.choice([1, 1, 1, 2]))
        ambix = np.outer(self._sound(), sn3d(order, self._direction()))
        spectra = stft(ambix.T)[2]
        spectra *= 1 + rng.normal(0, rng.choice([0, 0.1]), spectra.shape)
        return istft(spectra)[1].T

    def _versions(self, kind: str, ambix: np.ndarray) -> Iterator[Case]:
        """A scene as it should be stored, and in several wrong ways."""
        rng, channels = self._rng, ambix.shape[1]
        yield Case(
            kind, "ambix", ambix, "mask" if rng.random() < 0.2 and "axis" not in kind else ""
        )
        key = str(rng.choice(["fuma", "n3d"]))
        yield Case(f"{kind}, declared", key, _stored_as(key, ambix), key)
        yield Case("undeclared FuMa", "fuma", _stored_as("fuma", ambix))
        yield Case("undeclared N3D", "n3d", _stored_as("n3d", ambix))
        if rng.random() < 0.25:
            true, named = rng.permutation(["ambix", "fuma", "n3d"])[:2]
            yield Case("wrongly declared", str(true), _stored_as(true, ambix), str(named))
        if kind == "on an axis":
            return
        dead = ambix.copy()
        dead[:, rng.integers(4)] *= rng.choice([0, 1e-3])
        yield Case("dead channel", "dead", dead, str(rng.choice(["", "ambix"])))
        # At first order nothing in the signal shows a change among X, Y and Z alone.
        order, moved = np.arange(channels), rng.choice([4, channels])
        while order[0] == 0 if channels == 4 else (order == np.arange(channels)).all():
            order[:moved] = rng.permutation(moved)
        yield Case("out of order", "order", ambix[:, order])
        yield Case("undeclared A-format", "a-format", _coincident_capsules(ambix))

    def _arrays(self, index: int) -> Iterator[Case]:
        rng, dry = self._rng, self._rng.random() < 0.3
        cardioids = partial(
            _open_array, _TETRAHEDRON * rng.uniform(0.012, 0.025), rng.uniform(0.45, 0.6)
        )
        capsules = self._with_flaws(self._heard_by(cardioids, dry), 0.5)
        yield Case("undeclared A-format", "a-format", capsules)
        yield Case("raw array, declared", "a-format", capsules, "a-format")
        if index % 4 == 0:
            key = str(rng.choice(["dcase-mic", "dcase-mic", "zm1", "em32"]))
            scene = self._with_flaws(self._heard_by(_sphere(ARRAYS[key].positions_m), dry), 0.2)
            yield Case("undeclared known array", key, scene)
            yield Case("raw array, declared", key, scene, key)
            return
        if index % 4 == 1:
            measured = self._files("rirs/maaru/*.wav")
            used = np.sort(rng.permutation(6)[: rng.choice([4, 6])])
            scene = self._scene(lambda: _read(measured[rng.integers(len(measured))])[:, used])
        elif index % 4 == 2:
            count = rng.choice([4, 4, 6, 9, 16])
            positions_m = rng.normal(size=(count, 3)) * [1, 1, rng.integers(2)]
            positions_m = normalised(positions_m) * 10 ** rng.uniform(-1.7, -0.7)
            scene = self._heard_by(partial(_open_array, positions_m, 1), dry)
        else:
            used = rng.permutation(32)[: rng.choice([9, 16, 19, 25])]
            scene = self._scene(lambda: _read(self._data / "rirs/em32/metu_032.wav")[:RATE, used])
        yield Case("raw array", "raw", self._with_flaws(scene, 0.5))

    def _mix(self, index: int) -> Case:
        rng = self._rng
        if index % 8 == 4:
            tracks = np.column_stack([self._sound() for _ in range(4)])
            return Case("unrelated tracks", "unrelated", self._with_flaws(tracks, 4))
        if index % 8 == 0:
            copies = np.outer(self._sound(), np.ones(rng.choice([4, 4, 6, 9])))
            return Case("copies of one signal", "copies", copies)
        # Each sound is panned between two neighbours in a ring of loudspeakers.
        ring = ([0, 1], [0, 1, 3, 2], [0, 2, 1, 5, 4])[index % 4 - 1]

        def panned() -> np.ndarray:
            response, first = np.zeros((2000, 4 + 2 * (len(ring) == 5))), rng.integers(len(ring))
            angle = rng.uniform(0, np.pi / 2)
            if len(ring) == 4 and rng.random() < 0.4:
                first, angle = 1, np.pi / 4  # the phantom centre
            response[:, ring] = rng.normal(0, rng.choice([0, 0.005]), (2000, len(ring)))
            response[0, [ring[first - 1], ring[first]]] = np.cos(angle), np.sin(angle)
            return response

        if len(ring) == 2:
            return Case("stereo and silence", "stereo", self._scene(panned))
        return Case("loudspeaker mix", "loudspeakers", self._scene(panned), "mask")

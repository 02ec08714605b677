"""Simulated rooms and microphones, varied widely so that the detector cannot learn the simulator.

A response has image sources, random scatterers and a tail of noise that need not be isotropic.
"""

from itertools import product

import numpy as np
from scipy import fft

from scripts.detector.sounds import log_uniform
from seldcore.localisation.frames import RATE
from seldcore.spatial.directions import normalised, to_vectors
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import channel_orders, sn3d

LEAD = 16
"""The samples of a response that come before its direct sound."""
_SAMPLES_PER_M = RATE / 343
_TETRAHEDRON = normalised([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
_IMAGES = np.array([n for n in product(range(-3, 4), repeat=3) if 0 < np.abs(n).sum() <= 3])


def _smooth_curve(rng, hertz, deviation):
    """A random curve over frequency that changes from octave to octave."""
    return np.interp(np.log2(hertz + 60), np.arange(6, 14), rng.normal(0, deviation, 8))


def field_mixer(rng, order, towards=None):
    """The matrix that turns independent noises into a diffuse field with some broad lobes."""
    vectors = fibonacci_grid(200).vectors
    weights = np.exp(-rng.choice([0, rng.uniform(0, 6)]) * vectors[:, 2] ** 2)
    for lobe in [*normalised(rng.normal(size=(2, 3))), *([] if towards is None else [towards])]:
        if rng.random() < 0.5:
            weights = weights * np.exp(
                rng.uniform(-0.5, 1.2) * vectors @ lobe
                + rng.uniform(0, 1.2) * (vectors @ lobe) ** 2
            )
    if towards is not None and rng.random() < 0.2:  # A source in an aisle, or beyond a door.
        weights = weights * np.exp(rng.uniform(1, 5) * vectors @ (towards + rng.normal(0, 0.15, 3)))
    gains = sn3d(order, vectors)
    return np.linalg.cholesky(
        gains.T * (weights / weights.sum()) @ gains + 1e-6 * np.eye(len(gains.T))
    ).astype(np.float32)


def _echo(rng, direction, energy):
    """The delays, directions and gains of an echo from a rough wall or a cliff. It may flutter."""
    bearing = rng.choice([np.pi, rng.uniform(-np.pi, np.pi), rng.normal(0, 0.9)])
    azimuth_deg = np.degrees(np.arctan2(direction[1], direction[0]) + bearing)
    centre = to_vectors(azimuth_deg, rng.normal(0, rng.choice([5, 30])))
    count, repeats = rng.integers(1, 25), rng.choice([1, 1, 4])
    repeat = np.repeat(np.arange(1, repeats + 1), count)
    delays = repeat * log_uniform(rng, 0.012, 0.3)
    delays += rng.exponential(log_uniform(rng, 0.001, 0.04), len(repeat))
    vectors = centre + rng.normal(0, rng.uniform(0.02, 0.3), (len(repeat), 3))
    gains = rng.normal(size=len(repeat)) * 0.6**repeat
    energy = min(energy * log_uniform(rng, 0.3, 2), rng.uniform(0.3, 0.8))
    sides = np.where(repeat % 2, 1, -1)[:, None]
    return delays * RATE, normalised(vectors * sides), gains * np.sqrt(energy / (gains @ gains))


class Microphone:
    """Perfect, or with errors of gain and phase. At first order it may also be four cardioids."""

    def __init__(self, rng, order, flawed):
        self.order, self.flawed, self._seed = order, flawed, rng.integers(2**32)
        self.radius_m = rng.uniform(0.003, 0.022) * (flawed and order == 1)
        self.capsules = _TETRAHEDRON
        self._gains = 10 ** (rng.normal(0, rng.uniform(0, 0.8), 4) / 20)
        self.encoder = np.linalg.inv(sn3d(1, self.capsules) / 2)

    def arrivals(self, delays, vectors, gains, length):
        """(channels, length) of AmbiX for plane waves that come after `delays` samples."""
        delays = np.broadcast_to(delays, (4 if self.radius_m else 1, len(delays)))
        if self.radius_m:
            cosines = self.capsules @ vectors.T
            delays = delays - cosines * self.radius_m * _SAMPLES_PER_M
            gains = gains * self._gains[:, None] * (1 + cosines) / 2
        else:
            gains = gains * sn3d(self.order, vectors).T
        taps = np.floor(delays)[..., None].astype(int) + np.arange(-11, 13)
        offsets = taps - delays[..., None]
        values = gains[..., None] * (np.sinc(offsets) * np.cos(np.pi * offsets / 24) ** 2)
        taps = np.broadcast_to(taps + LEAD, values.shape)
        channels = np.array(
            [
                np.bincount(t.ravel(), v.ravel(), length)[:length]
                for t, v in zip(taps, values, strict=True)
            ]
        )
        return self.encoder @ channels if self.radius_m else channels

    def errors(self, hertz):
        """(channels, frequencies) complex gains."""
        rng, orders = np.random.default_rng(self._seed), channel_orders(self.order)
        if not self.flawed:
            return np.ones((len(orders), 1), np.float32)
        size = rng.uniform(0.2, 1)
        shared = rng.uniform(-2.5, 2.5) + _smooth_curve(rng, hertz, 1.5 * size)
        phase = _smooth_curve(rng, hertz, 0.3 * size) * (0.4 + hertz / 4000)
        own = np.array([_smooth_curve(rng, hertz, 0.6 * size) for _ in orders])
        gains = 10 ** ((own + np.outer(orders > 0, shared)) / 20)
        gains = gains * np.where(orders[:, None] > 0, np.exp(1j * phase), 1)
        cut_hz = np.maximum(orders - 1, 0)[:, None] * rng.uniform(0, 600)
        return (gains / np.sqrt(1 + (cut_hz / (hertz + 1)) ** 4)).astype(np.complex64)


class Room:
    """A box, a tunnel or open ground. With `dry`, there is only the direct sound."""

    def __init__(self, rng, microphone, dry):
        self._rng, self.microphone, self.dry = rng, microphone, dry
        self._size = log_uniform(rng, 3.5, 25) * rng.uniform([0.8, 0.6, 0.35], [1.5, 1.1, 0.6])
        self._size[0] *= 5 if rng.random() < 0.1 else 1
        self._size[2] = max(self._size[2], 2.4)
        self._listener = self._size * rng.uniform(0.25, 0.75, 3)
        if rng.random() < 0.7:
            self._listener[2] = rng.uniform(1, 1.8)
        self._walls = rng.uniform(rng.uniform(0.2, 0.85), 0.95, (2, 3))
        self._t60_s = np.clip(log_uniform(rng, 0.04, 0.2) * self._size[1:].sum(), 0.15, 4)
        self._ratio_db, self._distance_m = rng.uniform(-11, 9), log_uniform(rng, 1, 9)
        if rng.random() < 0.12:
            self._walls *= rng.random((2, 3)) < [[0.2, 0.2, 1], [0.2, 0.2, 0]]
            self._walls[1, 2], self._ratio_db = 0, rng.uniform(3, 25)
            self._size[:2] *= 4
            self._listener[:2] *= 4
        self._scatter = rng.choice([0, rng.uniform(0, 0.35)])
        self._echoes = rng.choice([0, 0, 1, 2, 4])
        self._dull = rng.uniform(0, 1), log_uniform(rng, 500, 6000)

    def spectrum(self, direction, size, direct=1.0):
        """(channels, size / 2 + 1): the response from a direction. `direct` is its direct gain."""
        rng, microphone = self._rng, self.microphone
        length = (
            64
            if self.dry
            else fft.next_fast_len(int(min(max(self._t60_s, 0.4), 2.5) * RATE), real=True)
        )
        hertz = fft.rfftfreq(length, 1 / RATE)
        first = microphone.arrivals(np.zeros(1), direction[None], np.full(1, direct), length)
        spectra = fft.rfft(first)
        if not self.dry:
            dull = 1 - self._dull[0] * hertz / (hertz + self._dull[1])
            spectra += (
                self._reflections(direction, length)
                * dull
                * 10 ** (_smooth_curve(rng, hertz, 1.5) / 20)
            )
        response = fft.irfft(spectra * microphone.errors(hertz)).astype(np.float32)
        return fft.rfft(response, size)

    def _reflections(self, direction, length):
        rng, size, listener = self._rng, self._size, self._listener
        to_wall = np.where(direction > 0, size - listener, listener) / (np.abs(direction) + 1e-9)
        distance_m = min(self._distance_m * rng.uniform(0.6, 1.4), 0.85 * to_wall.min())
        source, n = listener + distance_m * direction, _IMAGES
        images = n * size + np.where(n % 2, size - source, source) - listener
        ranges_m = np.linalg.norm(images, axis=1)
        bounces = np.abs(n // 2), np.abs((n + 1) // 2)
        gains = (self._walls[0] ** bounces[0] * self._walls[1] ** bounces[1]).prod(axis=1)
        gains *= distance_m / ranges_m * np.exp(rng.normal(0, self._scatter, len(n)))
        vectors = images / ranges_m[:, None] + rng.normal(0, self._scatter / 4, images.shape)
        delays = (ranges_m - distance_m) * _SAMPLES_PER_M

        # Furniture and pillars scatter sound, most of it onwards and near the horizontal plane.
        count = rng.integers(1, 30)
        scattered = rng.normal(size=(count, 3)) * [1, 1, 0.5] + rng.uniform(0, 2) * direction
        delays = np.r_[delays, 12 + rng.exponential(rng.uniform(0.004, 0.04) * RATE, count)]
        gains = np.r_[gains, rng.normal(0, self._scatter, count)]
        vectors = normalised(np.concatenate([vectors, scattered]))
        reverberant = 10 ** (-(self._ratio_db + rng.normal(0, 2)) / 10)
        gains *= min(np.sqrt(0.8 * reverberant / (gains @ gains + 1e-9)), 1.2)
        for _ in range(self._echoes):
            late, towards, strengths = _echo(rng, direction, 0.5 * reverberant / self._echoes)
            delays, vectors, gains = (
                np.r_[delays, late],
                np.r_[vectors, towards],
                np.r_[gains, strengths],
            )
        kept = delays < length - 64
        early = self.microphone.arrivals(delays[kept], vectors[kept], gains[kept], length)

        time_s = np.arange(length, dtype=np.float32) / RATE
        rising = np.clip((time_s - 0.004) / rng.uniform(0.004, 0.05), 0, 1)
        mixer = field_mixer(rng, self.microphone.order, direction)
        noise = mixer @ rng.standard_normal((len(mixer), length), np.float32)
        hertz = fft.rfftfreq(length, 1 / RATE)
        low = (1 / (1 + (hertz / rng.uniform(1000, 4000)) ** 2)).astype(np.float32)
        tail = 0
        for share, t60_s in ((low, self._t60_s), (1 - low, self._t60_s * rng.uniform(0.4, 1))):
            envelope = (rising * np.exp(-6.9 * time_s / t60_s)).astype(np.float32)
            tail = tail + share * fft.rfft(noise * (envelope / np.linalg.norm(envelope)))
        return fft.rfft(early) + tail * np.sqrt(max(reverberant - gains @ gains, 0.2 * reverberant))

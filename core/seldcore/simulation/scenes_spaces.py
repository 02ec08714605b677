"""The spaces that scenes play in. Each draws places, and gives a clip as it is heard from one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from seldcore.simulation.scenes_events import Place, Random
from seldcore.simulation.scenes_microphone import FlawedMicrophone, field_order
from seldcore.simulation.scenes_responses import Response
from seldcore.spatial.harmonics import order_of, sn3d
from seldcore.spatial.rotation import ambix_rotation

_BLOCK = 2**13


class Space(Protocol):
    def draw(self, rng: Random) -> Place: ...

    def heard(self, clip: np.ndarray, place: Place) -> np.ndarray:
        """AmbiX in which the direct sound starts with the first sample."""


def _anywhere(rng: Random, elevation_deg: tuple[int, int], distance_m: tuple[int, int]) -> Place:
    return Place(rng.uniform(-180, 180), rng.uniform(*elevation_deg), rng.uniform(*distance_m))


def _convolved(clip: np.ndarray, response: np.ndarray, lead: int = 0) -> np.ndarray:
    from scipy import fft

    length = len(clip) + len(response) - 1
    size = fft.next_fast_len(length, real=True)
    return fft.irfft(fft.rfft(response.T, size) * fft.rfft(clip, size), size)[:, lead:length].T


class FreeField:
    """Plane waves with a gain of 1 / distance."""

    def __init__(self, order: int, sample_rate: int, on_grid: bool, moving: bool) -> None:
        self._order, self._sample_rate = order, sample_rate
        self._on_grid, self._moving = on_grid, moving

    def draw(self, rng: Random) -> Place:
        place = _anywhere(rng, (-60, 60), (1, 10))
        if self._on_grid:
            azimuth_deg, elevation_deg = 10.0 * rng.integers([-18, -6], [18, 7])
            return Place(float(azimuth_deg), float(elevation_deg), place.distance_m)
        turn_deg_s = float(rng.choice([-1, 1]) * rng.uniform(20, 40)) if self._moving else 0.0
        return Place(place.azimuth_deg, place.elevation_deg, place.distance_m, turn_deg_s)

    def heard(self, clip: np.ndarray, place: Place) -> np.ndarray:
        gains = (sn3d(self._order, place.vectors()) / place.distance_m).astype(np.float32)
        heard = np.outer(clip, gains)
        for start in range(0, len(clip), _BLOCK) if place.turn_deg_s else ():
            index = np.arange(start, min(start + _BLOCK, len(clip)))
            turned = sn3d(self._order, place.vectors(index / self._sample_rate))
            heard[start : start + _BLOCK] = turned * (clip[index, None] / place.distance_m)
        return heard


class Shoebox:
    """Image sources in a box, heard at `listener_m`."""

    def __init__(
        self, size_m: np.ndarray, t60_s: float, listener_m: np.ndarray, sample_rate: int
    ) -> None:
        from seldcore.simulation.rooms import Room, rectangle

        width_m, depth_m, height_m = size_m.tolist()
        self._room = Room(rectangle(width_m, depth_m), t60_s=t60_s, height_m=height_m)
        self._listener_m, self._sample_rate = listener_m, sample_rate

    def response(self, place: Place, order: int) -> tuple[np.ndarray, int]:
        """The AmbiX response from a place, and the sample at which its direct sound arrives."""
        from seldcore.simulation.acoustics import LEAD, ambix_response

        source_m = self._listener_m + place.distance_m * place.vectors()
        flight = round(place.distance_m / self._room.sound_speed_m_s * self._sample_rate)
        response = ambix_response(self._room, source_m, self._listener_m, order, self._sample_rate)
        return response, LEAD + flight


class SmallRoom:
    """A T60 of 0.5 s, with each source 1 to 2 m from a perfect microphone near the middle."""

    def __init__(self, order: int, sample_rate: int, rng: Random) -> None:
        size_m = rng.uniform([7, 6, 3.6], [10, 8, 4.4])
        listener_m = size_m / 2 + rng.uniform(-1, 1, 3) * [0.6, 0.6, 0.25]
        self._box, self._order = Shoebox(size_m, 0.5, listener_m, sample_rate), order

    def draw(self, rng: Random) -> Place:
        return _anywhere(rng, (-40, 40), (1, 2))

    def heard(self, clip: np.ndarray, place: Place) -> np.ndarray:
        return _convolved(clip, *self._box.response(place, self._order))


class Hall:
    """A stand-in for a church measured from a few places: a long decay and a flawed microphone."""

    def __init__(self, order: int, sample_rate: int, rng: Random, places: int) -> None:
        size_m = rng.uniform([20, 13, 9], [28, 17, 12])
        listener_m = size_m * [rng.uniform(0.3, 0.5), 0.5, 0] + rng.uniform([0, -1, 1.5], [0, 1, 2])
        self._box = Shoebox(size_m, rng.uniform(1.2, 1.4), listener_m, sample_rate)
        self._places = [_anywhere(rng, (-10, 30), (2, 5)) for _ in range(places)]
        self._microphone, self._order = FlawedMicrophone(order, sample_rate, rng), order
        self._responses: dict[Place, tuple[np.ndarray, int]] = {}

    def draw(self, rng: Random) -> Place:
        return self._places[rng.integers(len(self._places))]

    def heard(self, clip: np.ndarray, place: Place) -> np.ndarray:
        if place not in self._responses:
            field, lead = self._box.response(place, field_order(self._order))
            self._responses[place] = self._microphone.record(field), lead
        return _convolved(clip, *self._responses[place])


class Turned:
    """One measured response, turned about the vertical axis to put its source at any azimuth."""

    def __init__(self, response: Response) -> None:
        self._response = response

    def draw(self, rng: Random) -> Place:
        return replace(self._response.place, azimuth_deg=rng.uniform(-180, 180))

    def heard(self, clip: np.ndarray, place: Place) -> np.ndarray:
        samples = self._response.samples
        yaw = np.radians(place.azimuth_deg - self._response.place.azimuth_deg)
        cos, sin = np.cos(yaw), np.sin(yaw)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        rotation = ambix_rotation(order_of(samples.shape[1]), turn).astype(np.float32)
        return _convolved(clip, samples @ rotation)


class Measured:
    """The user's responses."""

    def __init__(self, responses: Sequence[Response]) -> None:
        self._responses = responses

    def draw(self, rng: Random) -> Place:
        return self._responses[int(rng.integers(len(self._responses)))].place

    def heard(self, clip: np.ndarray, place: Place) -> np.ndarray:
        # By identity: two responses may share a direction.
        return _convolved(clip, next(r.samples for r in self._responses if r.place is place))

"""Every path by which sound goes from a source to a listener.

A room is a floor plan raised straight up, so each path is a path in the plan paired with a number
of bounces between floor and ceiling.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from seldcore.simulation import beams
from seldcore.simulation.diffraction import shadow_gains, shortest_ways
from seldcore.simulation.floor_plans import in_sight
from seldcore.simulation.rooms import Room

FAINTEST = 10 ** (-44 / 20)
"""Paths that the surfaces weaken by more than this are left out."""
LONGEST_S = 3.0
NEAREST_M = 0.1
"""Closer than this, a source gets no louder."""

Images = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Positions, (images, bands) gains and numbers of bounces."""


class Arrivals(NamedTuple):
    offsets_m: np.ndarray
    """(paths, 3): from the listener to each image of the source."""
    distance_m: np.ndarray
    gains: np.ndarray
    """(paths, bands): what the surfaces, the air and the distance leave of the amplitude."""


class ImageSources:
    """`surface_gains` is (surfaces, bands), in the order of `room.surfaces`.

    `air_per_m` is each band's loss of energy in the air. The beams of the last `remembered` source
    positions are kept. `band_hertz` gives the bands' centres, which only a bent path needs.
    """

    def __init__(
        self,
        room: Room,
        surface_gains: np.ndarray,
        air_per_m: np.ndarray | None,
        remembered: int,
        band_hertz: Callable[[], np.ndarray],
    ) -> None:
        self._room, self._air_per_m, self._band_hertz = room, air_per_m, band_hertz
        self._gains = surface_gains.astype(np.float32)
        self._lattice = self._rectangle_lattice()
        self._beams = lru_cache(remembered)(self._trace)
        self._heights = lru_cache(8)(self._floor_and_ceiling)

    def arrivals(
        self,
        source: ArrayLike,
        listener: ArrayLike,
        bounces: range | None = None,
        omni: bool = False,
    ) -> Arrivals:
        """Between two (x, y, z). `bounces` keeps only paths with such a number of reflections.

        With `omni`, paths that mirror each other above and below the listener come as one, which
        halves the work for a microphone that has no direction.
        """
        (x, y, z), (at_x, at_y, at_z) = np.asarray(source).tolist(), np.asarray(listener).tolist()
        most = self._room.max_order
        fewest, most = (
            (bounces.start, min(bounces.stop - 1, most)) if bounces is not None else (0, most)
        )
        if self._lattice:
            shifts, signs, gains, orders = self._lattice
            images = shifts + signs * (x, y), gains, orders
        else:
            images = self._in_polygon(x, y, at_x, at_y, most)
        reach_m = LONGEST_S * self._room.sound_speed_m_s
        heights = self._heights(z, at_z, omni)
        place = float(at_x), float(at_y)
        offsets_m, distance_m, gains = _paired(images, heights, place, fewest, most, reach_m)
        bends = fewest == 0 and self._room.bends_sound
        if bends and not in_sight(self._room.faces, float(x), float(y), *place):
            bent = self._bent(np.array([x, y], float), np.array(place), z - at_z)
            gains = np.broadcast_to(gains, (len(gains), bent.gains.shape[1]))
            pairs = zip((offsets_m, distance_m, gains), bent, strict=True)
            offsets_m, distance_m, gains = map(np.concatenate, pairs)
        if self._air_per_m is not None:
            gains *= np.exp(np.outer(distance_m.astype(np.float32), -self._air_per_m / 2))
        return Arrivals(offsets_m, distance_m, gains)

    def _bent(self, source: np.ndarray, listener: np.ndarray, above_m: float) -> Arrivals:
        """The path round the walls, if there is one. It comes from its last edge."""
        room = self._room
        way_m, last = shortest_ways(room.faces, room.edges, source[None], listener)
        way_m, towards = way_m[np.isfinite(way_m)], (last - listener)[np.isfinite(way_m)]
        towards *= (way_m / np.linalg.norm(towards, axis=1))[:, None]
        offsets_m = np.column_stack([towards, np.full(len(way_m), above_m)]).astype(np.float32)
        distance_m, detour_m = np.hypot(way_m, above_m), way_m - math.dist(source, listener)
        gains = shadow_gains(detour_m, self._band_hertz(), room.sound_speed_m_s)
        gains /= np.maximum(distance_m, NEAREST_M)[:, None]
        return Arrivals(offsets_m, distance_m, gains.astype(np.float32))

    def _in_polygon(self, x: float, y: float, at_x: float, at_y: float, most: int) -> Images:
        faces = self._room.faces
        cells, cell_gains = self._beams(float(x), float(y), most)
        points, gains, orders = beams.heard_at(faces, cells, cell_gains, float(at_x), float(at_y))
        if not in_sight(faces, float(x), float(y), float(at_x), float(at_y)):
            return points, gains, orders
        unreflected = np.ones((1, gains.shape[1]), np.float32)
        return np.vstack([(x, y), points]), np.vstack([unreflected, gains]), np.append(0, orders)

    def _trace(self, x: float, y: float, most: int) -> tuple[np.ndarray, np.ndarray]:
        return beams.trace(self._room.faces, self._gains[:-2], x, y, most, FAINTEST)

    def _between(self, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
        """The number and gains of each image between two facing surfaces, 0 being the source."""
        number = np.arange(-self._room.max_order, self._room.max_order + 1)
        on_high = np.where(number > 0, number + 1, -number)[:, None] // 2
        gains = self._gains[high] ** on_high * self._gains[low] ** (abs(number)[:, None] - on_high)
        heard = gains.max(axis=1) >= FAINTEST
        return number[heard], gains[heard].astype(np.float32)

    def _rectangle_lattice(self) -> tuple[np.ndarray, ...] | None:
        """In a shoebox all images are heard everywhere, each at `shift + sign * source`."""
        plan = self._room.plan
        low, high = plan.min(axis=0), plan.max(axis=0)
        if self._room.has_obstacles or len(plan) != 4 or not ((plan == low) | (plan == high)).all():
            return None
        south, east, north, west = (np.argmin(plan.sum(axis=1)) + np.arange(4)) % 4
        (across, x_gains), (along, y_gains) = self._between(west, east), self._between(south, north)
        numbers = np.stack(np.meshgrid(across, along, indexing="ij"), axis=-1).reshape(-1, 2)
        gains = (x_gains[:, None] * y_gains).reshape(len(numbers), -1)
        orders = abs(numbers).sum(axis=1)
        heard = (gains.max(axis=1) >= FAINTEST) & (orders <= self._room.max_order)
        odd = numbers[heard] % 2
        shifts = numbers[heard] * (high - low) + odd * (high + low)
        return shifts, 1.0 - 2 * odd, gains[heard], orders[heard]

    def _floor_and_ceiling(self, z: float, at_z: float, omni: bool) -> tuple[np.ndarray, ...]:
        """The images' heights above the listener, gains, bounces and peak gains, loudest first."""
        number, gains = self._between(-2, -1)
        height_m = self._room.height_m
        above_m = number * height_m + np.where(number % 2, height_m - z, z) - at_z
        peaks, kept = gains.max(axis=1), np.ones(len(number), bool)
        if omni:
            twins = (number[:, None] == -number) & np.isclose(above_m[:, None], -above_m)
            for upper, lower in np.argwhere(twins & (number[:, None] > 0)):
                gains[upper] += gains[lower]
                peaks[upper], kept[lower] = max(peaks[upper], peaks[lower]), False
        rank = np.flatnonzero(kept)[np.argsort(-peaks[kept], kind="stable")]
        return above_m[rank], gains[rank], abs(number[rank]), peaks[rank]


@njit(cache=True, nogil=True, error_model="numpy")
def _paired(
    images: Images,
    heights: tuple[np.ndarray, ...],
    listener: tuple[float, float],
    fewest: int,
    most: int,
    reach_m: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    (points, gains, orders), (x, y) = images, listener
    above_m, upright_gains, upright_orders, upright_peaks = heights
    size, bands = len(points) * len(above_m), gains.shape[1]
    offsets_m, distances_m = np.empty((size, 3), np.float32), np.empty(size)
    paired, count = np.empty((size, bands), np.float32), 0
    for image in np.flatnonzero(orders <= most):
        dx, dy, peak = points[image, 0] - x, points[image, 1] - y, 0.0
        for band in range(bands):
            peak = max(peak, gains[image, band])
        for level in range(len(above_m)):
            if peak * upright_peaks[level] < FAINTEST:
                break
            distance_m = math.sqrt(dx * dx + dy * dy + above_m[level] ** 2)
            if fewest <= orders[image] + upright_orders[level] <= most and distance_m < reach_m:
                offsets_m[count, 0], offsets_m[count, 1] = dx, dy
                offsets_m[count, 2], distances_m[count] = above_m[level], distance_m
                spread = np.float32(1) / np.float32(max(distance_m, NEAREST_M))
                for band in range(bands):
                    paired[count, band] = gains[image, band] * upright_gains[level, band] * spread
                count += 1
    return offsets_m[:count], distances_m[:count], paired[:count]

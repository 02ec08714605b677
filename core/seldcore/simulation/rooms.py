"""A room: a floor plan raised to a height, and what its surfaces and its air do to sound."""

import difflib
import numbers
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from seldcore.errors import InputError
from seldcore.settings import Settings, setting

if TYPE_CHECKING:
    import shapely

    from seldcore.simulation.diffraction import Edges

Corners = tuple[tuple[float, float], ...]
Surface = str | float
"""The name of a pyroomacoustics material, or the share of energy absorbed, from 0 to 1."""

MAX_CORNERS = 64
MAX_SPAN_M = 200
MIN_WALL_M = 0.01
MAX_OBSTACLES = 32
INNER_WALL_M = 0.1
"""The thickness of a free-standing wall."""


def rectangle(width_m: float, depth_m: float) -> Corners:
    return ((0.0, 0.0), (width_m, 0.0), (width_m, depth_m), (0.0, depth_m))


def as_numbers(value: Any) -> np.ndarray:
    """What a user gave for lengths or places. It is empty unless they are all finite numbers."""
    try:
        return np.asarray_chkfinite(value, dtype=float).copy()
    except (TypeError, ValueError):
        return np.empty(0)


_PAPER_ROOM = rectangle(8.0, 8.0)


def materials() -> dict[str, dict[str, Any]]:
    """pyroomacoustics' table of materials, by name."""
    from pyroomacoustics import materials_absorption_table

    return materials_absorption_table


@dataclass(frozen=True)
class Room(Settings):
    """Give either `t60_s` or the surfaces. With neither, the room is anechoic."""

    corners: Corners = _PAPER_ROOM
    """(x, y) in metres, in either direction round the room."""
    walls: Surface | tuple[Surface, ...] | None = None
    """One surface for all walls, or one for the wall that starts at each corner."""
    floor: Surface | None = None
    """Left out, it is like the first wall. So is the ceiling."""
    ceiling: Surface | None = None
    t60_s: float = setting(
        0.0, "T60", "Reverberation time by Sabine's formula; 0 is anechoic.",
        high=5, unit="s", step=0.05,
    )  # fmt: skip
    height_m: float = setting(
        3.0, "Height", "From floor to ceiling.", low=2, high=30, unit="m", step=0.1
    )
    # These two defaults make 343 m/s, which pyroomacoustics takes when it is told nothing.
    temperature_c: float = setting(
        18.3, "Temperature", "Warm air carries sound faster.", low=-30, high=50, unit="°C", step=0.1
    )
    humidity_percent: float = setting(
        50.0, "Humidity", "Damp air is faster, and absorbs less.", high=100, unit="%"
    )
    air_absorption: bool = setting(False, "Air absorbs", "Distance dulls high frequencies.")
    max_order: int = setting(100, "Reflections", "The most bounces that are followed.", high=150)
    inner_walls: tuple[tuple[float, ...], ...] = ()
    """Free-standing walls, each the x and y of one end and then of the other, in metres."""
    pillars: tuple[tuple[float, ...], ...] = ()
    """Square pillars, each the x and y of its centre and its width, in metres.

    They and the inner walls reach the ceiling, and have the surface of the first wall.
    """
    diffraction: bool = setting(
        False, "Sound bends", "A source out of sight is heard round the edge, quieter and duller."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "corners", _checked_corners(self.corners))
        for name, example in (("inner_walls", [2, 0, 2, 5]), ("pillars", [4, 4, 0.5])):
            object.__setattr__(self, name, _checked_obstacles(name, getattr(self, name), example))
        if self.has_obstacles and (self.outline.geom_type != "Polygon" or self.outline.is_empty):
            raise InputError("The inner walls and pillars shut off part of the room; leave a gap.")
        if isinstance(self.walls, list | tuple):
            if len(self.walls) != len(self.corners):
                raise InputError(
                    f"The room has {len(self.corners)} walls but {len(self.walls)} wall materials; "
                    "give one for each wall, or one for all."
                )
            object.__setattr__(self, "walls", tuple(map(_checked_surface, self.walls)))
        elif self.walls is not None:
            object.__setattr__(self, "walls", _checked_surface(self.walls))
        for name in ("floor", "ceiling"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _checked_surface(getattr(self, name)))
        if self.t60_s and self.has_materials:
            raise InputError("The room has both a T60 and materials; give one or the other.")
        if 0 < self.t60_s < self.shortest_t60_s:
            raise InputError(
                f"A room this large cannot have a T60 of {self.t60_s:g} s; "
                f"give 0 for no reflections, or at least {self.shortest_t60_s + 0.005:.2f}."
            )

    @property
    def has_materials(self) -> bool:
        return (self.walls, self.floor, self.ceiling) != (None, None, None)

    @property
    def has_obstacles(self) -> bool:
        return bool(self.inner_walls or self.pillars)

    @cached_property
    def obstacles(self) -> list["shapely.Polygon"]:
        """The ground that each inner wall covers, and then each pillar."""
        import shapely

        lines = (shapely.LineString([wall[:2], wall[2:]]) for wall in self.inner_walls)
        shapes = [(line, INNER_WALL_M) for line in lines]
        shapes += [(shapely.Point(x, y), width_m) for x, y, width_m in self.pillars]
        return [shape.buffer(width_m / 2, cap_style="square") for shape, width_m in shapes]

    @cached_property
    def outline(self) -> "shapely.Polygon":
        """The open floor, with a hole for whatever stands free on it."""
        import shapely

        whole = shapely.Polygon(self.plan)
        return whole.difference(shapely.union_all(self.obstacles)) if self.has_obstacles else whole

    @cached_property
    def faces(self) -> np.ndarray:
        """Every upright surface, as `floor_plans` takes them."""
        rings = [self.plan]
        if self.has_obstacles:
            from shapely.geometry.polygon import orient

            outline = orient(self.outline.simplify(1e-9))
            rings = [np.array(ring.coords[:-1]) for ring in (outline.exterior, *outline.interiors)]
        return np.vstack([np.hstack([ring, np.roll(ring, -1, axis=0)]) for ring in rings])

    @cached_property
    def edges(self) -> "Edges":
        from seldcore.simulation.diffraction import find_edges

        return find_edges(self.faces)

    @property
    def bends_sound(self) -> bool:
        return self.diffraction and len(self.edges.points) > 0

    @cached_property
    def plan(self) -> np.ndarray:
        """The corners of the outer walls, counter-clockwise."""
        return np.array(self.corners[::-1] if self._signed_area_m2 < 0 else self.corners)

    @cached_property
    def surfaces(self) -> tuple[Surface, ...]:
        """Each of `faces`, then the floor and the ceiling."""
        absorption = self.shortest_t60_s / self.t60_s if self.t60_s else 1.0
        given = absorption if self.walls is None else self.walls
        walls = given if isinstance(given, tuple) else (given,) * len(self.corners)
        level = [walls[0] if surface is None else surface for surface in (self.floor, self.ceiling)]
        if self.has_obstacles:
            walls = tuple(walls[index] for index in self._walls_of_faces())
        elif self._signed_area_m2 < 0:
            walls = (*walls[-2::-1], walls[-1])
        return (*walls, *level)

    def _walls_of_faces(self) -> np.ndarray:
        """The outer wall in which each face lies, or the first for a face that stands free."""
        import shapely

        corners = np.array(self.corners)
        walls = shapely.linestrings(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))
        middles = shapely.points(self.faces.reshape(-1, 2, 2).mean(axis=1))
        return np.argmax(shapely.distance(middles[:, None], walls) < 1e-6, axis=1)

    @cached_property
    def anechoic(self) -> bool:
        return self.max_order == 0 or all(surface == 1 for surface in self.surfaces)

    @property
    def area_m2(self) -> float:
        return self.outline.area if self.has_obstacles else abs(self._signed_area_m2)

    @property
    def sound_speed_m_s(self) -> float:
        """pyroomacoustics' formula, repeated to spare a plain room that slow import."""
        return 331.4 + 0.6 * self.temperature_c + 0.0124 * self.humidity_percent

    @property
    def shortest_t60_s(self) -> float:
        """Sabine's reverberation time when every surface absorbs everything."""
        volume_m3 = self.area_m2 * self.height_m
        return float(24 * np.log(10) * volume_m3 / (self.sound_speed_m_s * self.areas_m2.sum()))

    @property
    def areas_m2(self) -> np.ndarray:
        """Of each of `surfaces`."""
        lengths_m = np.linalg.norm(self.faces[:, 2:] - self.faces[:, :2], axis=1)
        return np.append(lengths_m * self.height_m, [self.area_m2] * 2)

    @cached_property
    def _signed_area_m2(self) -> float:
        x, y = np.transpose(self.corners)
        return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def _checked_corners(corners: Any) -> Corners:
    import shapely

    points = as_numbers(corners)
    if points.ndim != 2 or points.shape[1] != 2:
        raise InputError("The room's corners are not pairs of numbers; give [x, y] for each.")
    if len(points) > 1 and (points[0] == points[-1]).all():
        points = points[:-1]
    if not 3 <= len(points) <= MAX_CORNERS:
        raise InputError(f"The room has {len(points)} corners; give from 3 to {MAX_CORNERS}.")
    if np.ptp(points, axis=0).max() > MAX_SPAN_M or np.abs(points).max() > 10 * MAX_SPAN_M:
        raise InputError(
            f"The room is over {MAX_SPAN_M} m across or far from the origin; give it in metres."
        )
    if np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).min() < MIN_WALL_M:
        raise InputError("Two neighbouring corners of the room coincide; remove one of them.")
    if not shapely.Polygon(points).is_valid:
        raise InputError("The room crosses itself; list its corners in order round the walls.")
    return tuple((x, y) for x, y in points.tolist())


def _checked_obstacles(name: str, value: Any, example: list) -> tuple[tuple[float, ...], ...]:
    if isinstance(value, list | tuple) and not value:
        return ()
    rows = as_numbers(value)
    if rows.ndim < 2 or not rows.size or rows[0].size != len(example):
        raise InputError(f"{name} cannot be {value!r}; give a list in metres, as [{example}].")
    rows = rows.reshape(len(rows), -1)
    if len(rows) > MAX_OBSTACLES or np.abs(rows).max() > 10 * MAX_SPAN_M:
        raise InputError(f"{name} are too many or too far off; give up to {MAX_OBSTACLES}.")
    sizes_m = rows[:, 2] if name == "pillars" else np.hypot(*(rows[:, 2:] - rows[:, :2]).T)
    if sizes_m.min() < MIN_WALL_M:
        raise InputError(f"One of {name} has no size; make it at least {MIN_WALL_M} m.")
    return tuple(map(tuple, rows.tolist()))


def _checked_surface(surface: Any) -> Surface:
    if isinstance(surface, str):
        name = "_".join(surface.lower().split())
        if name in materials():
            return name
        similar = difflib.get_close_matches(name, materials(), cutoff=0)
        raise InputError(
            f"{surface!r} is not a material; use one of pyroomacoustics', such as "
            f"{', '.join(similar)}, or an absorption from 0 to 1."
        )
    number = isinstance(surface, numbers.Real) and not isinstance(surface, bool)
    if number and 0 <= surface <= 1:
        return float(surface)
    raise InputError(f"An absorption cannot be {surface!r}; give a number from 0 to 1.")

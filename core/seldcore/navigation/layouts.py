"""Where the agent and the sources stand when an episode starts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from numba import njit

from seldcore.errors import InputError
from seldcore.navigation.settings import Rules
from seldcore.navigation.world import WALL_MARGIN_M, WorldState
from seldcore.simulation.floor_plans import clearance_m
from seldcore.simulation.rooms import Room, as_numbers
from seldcore.wording import counted

PLACES = ("source_positions", "position", "heading_deg")
"""The environment's options that say where things start."""
_ROOMY_MARGIN_M = 0.5
_ATTEMPTS = 60


def checked_points(room: Room, name: str, value: Any, ndim: int = 1) -> np.ndarray:
    """One (x, y), or a list of them if `ndim` is 2, clear of the room's walls."""
    points = as_numbers(value)
    if points.ndim != ndim or points.shape[-1] != 2:
        example = "[1, 2]" if ndim == 1 else "[[1, 2], [5, 3]]"
        raise InputError(f"{name} cannot be {value!r}; give x and y in metres, as {example}.")
    for x, y in points.reshape(-1, 2).tolist():
        if clearance_m(room.faces, x, y) < WALL_MARGIN_M:
            raise InputError(
                f"{name} ({x:g}, {y:g}) is outside the room or within {WALL_MARGIN_M} m of a "
                "wall; move it further in."
            )
    return points


class LayoutSampler:
    """Draws layouts. What is given stays put, and the rest is random.

    No two radii that it places overlap, and the agent starts outside them all. A layout that is
    not `fair` is drawn again, up to a limit.
    """

    def __init__(
        self,
        room: Room,
        rules: Rules,
        source_positions: Any = None,
        position: Any = None,
        heading_deg: Any = None,
        fair: Callable[[Room, Rules, WorldState], bool] | None = None,
    ) -> None:
        walkable(room)
        self._room, self._rules, self._fair = room, rules, fair
        self._low, self._span = room.plan.min(axis=0), np.ptp(room.plan, axis=0)
        self._given = np.full((rules.n_sources + 1, 2), np.nan)
        self.sources_given = source_positions is not None
        if source_positions is not None:
            sources = checked_points(room, "source_positions", source_positions, ndim=2)
            if len(sources) != rules.n_sources:
                raise InputError(
                    f"source_positions has {len(sources)} places for {rules.n_sources} sources; "
                    "give one for each."
                )
            self._given[:-1] = sources
        if position is not None:
            self._given[-1] = checked_points(room, "position", position)
        self._heading_deg = None if heading_deg is None else _checked_heading(heading_deg)
        # In a crowded room a later draw may fail. It falls back on this one, and never raises.
        spare = self._points(np.random.default_rng(0))
        if spare is None:
            raise InputError(
                f"The room has no space for the agent and {counted(rules.n_sources, 'source')} "
                f"of radius {rules.radius_m:g} m; "
                "use fewer sources, a smaller radius or a larger room."
            )
        self._spare = spare

    def draw(self, rng: np.random.Generator) -> WorldState:
        for _ in range(_ATTEMPTS):
            layout = self._any_layout(rng)
            if not self._fair or self._fair(self._room, self._rules, layout):
                break
        return layout

    def _any_layout(self, rng: np.random.Generator) -> WorldState:
        points = self._points(rng)
        points = self._spare.copy() if points is None else points
        heading_deg = 360 * rng.random() if self._heading_deg is None else self._heading_deg
        return WorldState(points[-1], heading_deg, points[:-1], np.ones(len(points) - 1, bool))

    def _points(self, rng: np.random.Generator) -> np.ndarray | None:
        for attempt in range(_ATTEMPTS):
            margin_m = _ROOMY_MARGIN_M if attempt < _ATTEMPTS // 3 else WALL_MARGIN_M
            count = min(8 * len(self._given) << attempt, 5000)
            candidates, points = self._low + self._span * rng.random((count, 2)), self._given.copy()
            if _fill(self._room.faces, candidates, margin_m, self._rules.radius_m, points):
                return points
        return None


def _checked_heading(heading_deg: Any) -> float:
    number = isinstance(heading_deg, int | float | np.number) and not isinstance(heading_deg, bool)
    if not number or not np.isfinite(heading_deg):
        raise InputError(f"heading_deg cannot be {heading_deg!r}; give a number of degrees.")
    return float(heading_deg) % 360


def walkable(room: Room) -> shapely.Polygon:
    """Where things may stand. It must be all of one piece."""
    # Slightly more than the margin, because shapely approximates rounded corners by chords.
    space = room.outline.buffer(-1.01 * WALL_MARGIN_M)
    if space.is_empty or shapely.get_num_geometries(space) > 1:
        raise InputError(
            "Part of the room is too narrow for the agent to pass; "
            f"make it over {2 * WALL_MARGIN_M:g} m wide."
        )
    return space


@njit(cache=True, nogil=True)
def _fill(
    faces: np.ndarray, candidates: np.ndarray, margin_m: float, radius_m: float, points: np.ndarray
) -> bool:
    """Give each NaN row of `points` the next candidate that fits. The last row is the agent."""
    agent, used = len(points) - 1, 0
    for row in range(len(points)):
        while np.isnan(points[row, 0]):
            if used == len(candidates):
                return False
            x, y = candidates[used, 0], candidates[used, 1]
            used += 1
            fits = clearance_m(faces, x, y) > margin_m
            for other in range(len(points)):
                apart_m = radius_m if agent in (row, other) else 2 * radius_m
                squared = (points[other, 0] - x) ** 2 + (points[other, 1] - y) ** 2
                if not fits or squared <= apart_m**2:
                    fits = False
                    break
            if fits:
                points[row, 0], points[row, 1] = x, y
    return True

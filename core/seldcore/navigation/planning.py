"""The fewest actions that turn the sources off, by A* over poses and the set that still sounds."""

import heapq
from typing import NamedTuple

import numpy as np
from numba import njit

from seldcore.navigation.route_bounds import Bounds, actions_at_least, tour_bounds
from seldcore.navigation.world import World, moved, within

EXACT_SOURCES = 4
MAX_POSES = 3_000_000
"""About four seconds and 500 MB. Only huge rooms or very fine steps and turns need more."""


class Route(NamedTuple):
    actions: list[int]
    """Empty if no way was found."""
    exact: bool
    """Whether no shorter way exists to turn off all the sources."""


def plan_route(
    world: World, copy: int = 0, exact: bool = True, max_poses: int = MAX_POSES
) -> Route:
    """A shortest route through all sources, or else a good one to the next of them.

    Sources are taken to stand still. Without `exact` the search is always the quick one.
    """
    rules, faces = world.rules, world.room.faces
    x, y = world.position[copy].tolist()
    pose = (x, y, float(world.heading_deg[copy]))
    sources = world.sources[copy][world.sounding[copy]]
    sizes = (rules.step_m, rules.turn_deg, rules.radius_m)

    def search(
        goals: np.ndarray, cell_m: float, weight: float, poses: int
    ) -> tuple[np.ndarray, int]:
        bounds = tour_bounds(goals, rules.radius_m)
        return _search(faces, pose, goals, bounds, sizes, cell_m, weight, poses)

    if not len(sources):
        return Route([], exact=True)
    if exact and len(sources) <= EXACT_SOURCES:
        actions, _ = search(sources, 1e-6, 1.0, max_poses)
        if len(actions):
            return Route(actions.tolist(), exact=True)
    # Weighted A* on merged nearby poses is much quicker, but may miss the shortest route.
    ahead = _tour(world.position[copy], sources)
    cell_m = min(rules.step_m / 3, rules.radius_m)
    for count, weight, poses in ((3, 1.2, 20_000), (1, 1.5, 20_000), (1, 3.0, max_poses)):
        actions, to_first = search(ahead[:count], cell_m, weight, poses)
        if len(actions):
            return Route(actions[:to_first].tolist(), exact=False)
    return Route([], exact=False)


def _tour(start: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """The sources in a good order: nearest next, then with crossings undone."""
    tour, left = [start], list(sources)
    while left:
        tour.append(left.pop(int(np.argmin(np.linalg.norm(np.array(left) - tour[-1], axis=1)))))
    path = np.array(tour)
    while True:
        apart = np.pad(np.linalg.norm(path[:, None] - path, axis=2), (0, 1))
        legs = np.diag(apart, 1)
        saved = np.triu(legs[:, None] + legs - apart[:-1, :-1] - apart[1:, 1:], 2)
        first, last = np.unravel_index(np.argmax(saved), saved.shape)
        if saved[first, last] < 1e-9:
            return path[1:]
        path[first + 1 : last + 1] = path[last:first:-1].copy()


@njit(cache=True, nogil=True)
def _search(
    faces: np.ndarray,
    start: tuple[float, float, float],
    sources: np.ndarray,
    bounds: Bounds,
    sizes: tuple[float, float, float],
    cell_m: float,
    weight: float,
    max_poses: int,
) -> tuple[np.ndarray, int]:
    """The actions, and how many of them it takes to turn off the first source."""
    step_m, turn_deg, radius_m = sizes
    everything = (1 << len(sources)) - 1
    nodes = [(start, everything, -1, 0)]  # pose, set that sounds, parent, action
    fewest = {(0, 0, -1): 0}
    frontier = [(0.0, 0, 0)]  # estimate, minus the steps taken, node
    while frontier and len(nodes) < max_poses:
        _, minus_steps, node = heapq.heappop(frontier)
        (x, y, heading_deg), sounding, _, _ = nodes[node]
        if not sounding:
            actions, to_first = np.empty(-minus_steps, np.int64), 0
            for step in range(len(actions) - 1, -1, -1):
                _, sounding, node, actions[step] = nodes[node]
                to_first = step + 1 if sounding != everything else to_first
            return actions, to_first
        steps = 1 - minus_steps
        for action in range(4):
            pose, left = moved(faces, x, y, heading_deg, action, step_m, turn_deg), sounding
            for source in range(len(sources)):
                if within(
                    faces, pose[0], pose[1], sources[source, 0], sources[source, 1], radius_m
                ):
                    left &= ~(1 << source)
            # Backward is as good as forward, so opposite headings are one state.
            facing = round((pose[2] - start[2]) * 1e4) % 1_800_000
            key = (round(pose[0] / cell_m), round(pose[1] / cell_m), facing << len(sources) | left)
            if steps < fewest.get(key, steps + 1):
                fewest[key] = steps
                more = actions_at_least(pose, left, sources, bounds, step_m, radius_m)
                heapq.heappush(frontier, (steps + weight * more, -steps, len(nodes)))
                nodes.append((pose, left, node, action))
    return np.empty(0, np.int64), 0

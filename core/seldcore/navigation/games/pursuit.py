"""What the games of predator and prey share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from seldcore.navigation.games.goal import GoalGame
from seldcore.navigation.settings import Rules
from seldcore.navigation.world import Action, World

_COURSES_DEG = np.arange(16) * 22.5
_LOOK_AHEAD_M = 1.5
_WARY_WITHIN_M = 3.0
"""Prey that has a goal heeds the predator only this near."""
_TURNING_GAIN = 0.3
"""The amplitude of footsteps after a turn, as a share of that after a move."""


class Pursuit(GoalGame):
    """The agent is the predator or the prey, and the first source is its opponent.

    A second source, if there is one, is the prey's goal. The prey is caught once the two are within
    `radius_m` and in sight. It wins by reaching its goal or, without one, by lasting to the limit.

    The built-in opponent sees the agent, and goes `source_step_m` in any direction at each step.
    After `steer`, the opponent moves as an agent does.
    """

    has_two_sides = True
    agent_hunts: ClassVar[bool]
    other_sides_line: ClassVar[str]
    """The game in a line, from the other side."""
    state_fields: ClassVar[Mapping[str, Any]] = {"steered": bool, "opponent_action": int}

    def hunts(self, rules: Rules) -> bool:
        return self.agent_hunts != rules.other_side

    def must_last(self, rules: Rules) -> bool:
        """Whether the agent is prey with no goal, for which more steps are better."""
        return rules.n_sources == 1 and not self.hunts(rules)

    def step_reward(self, rules: Rules) -> float:
        return -rules.step_reward if self.must_last(rules) else rules.step_reward

    def explain_loss(self, rules: Rules) -> str:
        return "it got away" if self.hunts(rules) else "caught"

    def explain(self, rules: Rules) -> str:
        return self.other_sides_line if rules.other_side else super().explain(rules)

    def source_roles(self, world: World) -> dict[int, str]:
        return {0: "prey" if self.hunts(world.rules) else "predator", 1: "goal"}

    def goals(self, world: World) -> np.ndarray:
        return np.full(len(world.steps), 0 if self.hunts(world.rules) else -1)

    def is_won(self, world: World) -> np.ndarray:
        return world.reached()[:, 0] if self.hunts(world.rules) else self._prey_is_safe(world)

    def is_lost(self, world: World) -> np.ndarray:
        caught = world.reached()[:, 0]
        if not self.hunts(world.rules):
            return caught
        # A predator that is merely outlasted has run out of steps.
        return self._prey_is_safe(world) & ~caught & (world.rules.n_sources > 1)

    def distance_to_go_m(self, world: World) -> np.ndarray:
        return super().distance_to_go_m(world) * (-1 if self.must_last(world.rules) else 1)

    def steer(self, world: World, actions: Any) -> None:
        """Give the opponent's next action in every copy, in place of the built-in one."""
        world.game_state["steered"], world.game_state["opponent_action"] = True, actions

    def opponents_view(self, world: World) -> World:
        """An independent world in which the opponent is the agent, and the agent a source."""
        view = world.take(np.arange(len(world.steps)))
        view.rules = replace(world.rules, other_side=not world.rules.other_side)
        view.position[:], view.heading_deg[:] = world.sources[:, 0], world.course_deg[:, 0]
        view.sources[:, 0], view.course_deg[:, 0] = world.position, world.heading_deg
        view.sounding[:], view.game_state["steered"], view.seed = True, False, world.seed // 2
        return view

    def move_sources(self, world: World) -> None:
        if world.game_state["steered"].any():
            view = self.opponents_view(world)
            view.move_agents(world.game_state["opponent_action"].copy())
            world.sources[:, 0], world.course_deg[:, 0] = view.position, view.heading_deg
            return
        # Every course is tried, each in a copy of its own.
        copies, courses = len(world.steps), len(_COURSES_DEG)
        tried = world.take(np.arange(copies).repeat(courses))
        tried.sounding[:, 1:] = False
        courses_deg = np.tile(_COURSES_DEG, copies)
        tried.move_sources(courses_deg[:, None], world.rules.source_step_m)
        places = tried.sources[:, 0].copy()
        best = self._cost_m(tried, courses_deg).reshape(copies, -1).argmin(axis=1)
        world.sources[:, 0] = places[np.arange(copies) * courses + best]
        world.course_deg[:, 0] = _COURSES_DEG[best]

    def _cost_m(self, tried: World, course_deg: np.ndarray) -> np.ndarray:
        """The cost of the place to which each course has led the opponent. It takes the lowest."""
        place = tried.sources[:, 0]
        apart_m = tried.ways_m(place, tried.position)
        if not self.hunts(tried.rules):
            return apart_m
        if tried.rules.n_sources > 1:
            return tried.ways_m(place, tried.sources[:, 1]) - np.minimum(apart_m, _WARY_WITHIN_M)
        # Prey that only ran straight away would pin itself in a corner.
        dead_end = tried.move_sources(course_deg[:, None], _LOOK_AHEAD_M)[:, 0]
        return dead_end * tried.rules.source_step_m - apart_m

    def _prey_is_safe(self, world: World) -> np.ndarray:
        if world.rules.n_sources == 1:
            return world.steps >= world.rules.max_steps
        prey = world.sources[:, 0] if self.hunts(world.rules) else world.position
        return world.ways_m(prey, world.sources[:, 1]) <= world.rules.radius_m


def footstep_gain(action: int) -> float:
    """How loud a player is to the other after this action."""
    return 1.0 if action < Action.RIGHT else _TURNING_GAIN

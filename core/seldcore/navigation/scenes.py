"""A scene: a room, its rules, and who stands where and plays what. Each edit gives a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from seldcore.errors import InputError
from seldcore.navigation.games import make_game
from seldcore.navigation.games.registry import USUAL_GAME, game_name
from seldcore.navigation.layouts import LayoutSampler, checked_points, walkable
from seldcore.navigation.settings import HEARING, Rules, Senses, chosen_settings
from seldcore.navigation.world import WALL_MARGIN_M, World, WorldState
from seldcore.simulation.floor_plans import clearance_m
from seldcore.simulation.room_files import ROOM_OPTIONS, make_room, room_table
from seldcore.simulation.rooms import Room
from seldcore.simulation.sounds import BUILTIN_SOUNDS

Point = tuple[float, float]
MAX_SOURCES = 12
"""As many as can be heard live."""


class Source(NamedTuple):
    sound: str
    """A built-in sound's name or a file's path."""
    position: Point


@dataclass(frozen=True)
class Scene:
    """A room, its rules, and where the agent and the sources start. Each edit returns a new one.

    Parameters
    ----------
    room : Room
    rules : Rules
        Its `n_sources` is set from `sources`.
    sources : tuple of Source
        From 1 to 12, each a sound and an (x, y) in metres.
    position : (float, float)
        The agent's x and y in metres.
    heading_deg : float
        The way that the agent faces, counter-clockwise from +x.
    game : str
        A registered game's name, or "module:Class". `with_game` brings its room and rules too.
    senses : Senses
        Of these, only the head, the swapped or blocked ears and the noise are used.

    Examples
    --------
    >>> Scene().with_source(0, "bird", (2, 6)).sources[0]
    Source(sound='bird', position=(2.0, 6.0))
    """

    room: Room = field(default_factory=Room)
    rules: Rules = field(default_factory=Rules)
    sources: tuple[Source, ...] = (Source("marimba", (1.8, 6.0)), Source("flute", (6.4, 4.6)))
    position: Point = (3.6, 1.4)
    heading_deg: float = 90.0
    game: str = USUAL_GAME
    senses: Senses = field(default_factory=Senses)

    def __post_init__(self) -> None:
        if not 1 <= len(self.sources) <= MAX_SOURCES:
            raise InputError(f"The room needs from 1 to {MAX_SOURCES} sources.")
        object.__setattr__(self, "rules", replace(self.rules, n_sources=len(self.sources)))
        make_game(self.game).require_playable(self.rules)

    @property
    def sounds(self) -> tuple[str, ...]:
        return tuple(source.sound for source in self.sources)

    def world(self) -> World:
        """At the start of an episode."""
        world, sources = World(self.room, self.rules), [each.position for each in self.sources]
        position, sounding = np.array(self.position), np.ones(len(sources), bool)
        world.place(0, WorldState(position, self.heading_deg, np.array(sources), sounding))
        return world

    def env_options(self, places: bool = False) -> dict[str, Any]:
        """The options that make this scene's game in `gymnasium.make`.

        Parameters
        ----------
        places : bool
            Whether every episode starts with everything where it is here, and not at random.

        Returns
        -------
        dict
            Plain numbers, words and lists.

        Examples
        --------
        >>> Scene().env_options(places=True)["position"]
        [3.6, 1.4]
        """
        options = room_table(self.room) | self.rules.values() | {"sounds": list(self.sounds)}
        options |= self.senses.unusual_hearing | (
            {} if self.game == USUAL_GAME else {"game": self.game}
        )
        if places:
            options["source_positions"] = [list(source.position) for source in self.sources]
            options |= {"position": list(self.position), "heading_deg": self.heading_deg}
        return options

    def shuffled(self, rng: np.random.Generator) -> "Scene":
        sampler = LayoutSampler(self.room, self.rules, fair=make_game(self.game).is_fair)
        return self.placed(sampler.draw(rng))

    def with_game(self, name: str, rng: np.random.Generator, spare: Sequence[str] = ()) -> "Scene":
        """Another game, in its own room and under its own rules, on a random layout.

        The senses are kept, and so are as many of the sounds as the game has a use for. If it needs
        more, it takes those of `spare` before the built-in ones.
        """
        game = make_game(name)
        options, old = game.default_options, make_game(self.game).own_sounds
        changes = {key: options[key] for key in options if key in ROOM_OPTIONS}
        room, rules = make_room(options.get("room"), **changes), chosen_settings(Rules, options)
        kept = [sound for sound in self.sounds if sound not in old]
        sounds = [*dict.fromkeys([*game.own_sounds, *kept, *spare, *BUILTIN_SOUNDS])] * MAX_SOURCES
        sources = tuple(Source(sound, (0, 0)) for sound in sounds[: rules.n_sources])
        senses = self.senses.changed({key: options.get(key) for key in HEARING})
        return Scene(room, rules, sources, game=game_name(game), senses=senses).shuffled(rng)

    def placed(self, layout: WorldState) -> "Scene":
        sources = tuple(map(Source, self.sounds, map(_point, layout.sources)))
        position = _point(layout.position)
        return replace(self, sources=sources, position=position, heading_deg=layout.heading_deg)

    def with_agent(self, position: Any, heading_deg: float) -> "Scene":
        return replace(self, position=_inside(self.room, position), heading_deg=heading_deg % 360)

    def with_source(self, index: int, sound: str | None = None, position: Any = None) -> "Scene":
        """A copy in which one source has another sound, another place, or both.

        Parameters
        ----------
        index : int
            Which source, from 0.
        sound : str, optional
            A built-in sound's name or a file's path.
        position : (float, float), optional
            x and y in metres. A place outside the room becomes the nearest one inside.

        Returns
        -------
        Scene
        """
        old, sources = self.sources[index], list(self.sources)
        place = old.position if position is None else _inside(self.room, position)
        sources[index] = Source(sound or old.sound, place)
        return replace(self, sources=tuple(sources))

    def with_new_source(self, sound: str | None = None, position: Any = None) -> "Scene":
        """By default an unused built-in sound, as far from everything as the room allows."""
        if len(self.sources) == make_game(self.game).source_counts[-1]:
            raise InputError("This game takes no more sources.")
        unused = [name for name in BUILTIN_SOUNDS if name not in self.sounds] or BUILTIN_SOUNDS
        place = self.emptiest_place() if position is None else position
        source = Source(sound or unused[0], _inside(self.room, place))
        return replace(self, sources=(*self.sources, source))

    def without_source(self, index: int) -> "Scene":
        return replace(self, sources=self.sources[:index] + self.sources[index + 1 :])

    def in_room(self, room: Room) -> "Scene":
        """A copy in another room. Anything outside its walls moves to the nearest place inside."""
        walkable(room)
        sources = tuple(Source(sound, _inside(room, place)) for sound, place in self.sources)
        return replace(self, room=room, sources=sources, position=_inside(room, self.position))

    def with_room(self, **changes: Any) -> "Scene":
        """Takes `make_room`'s options. A T60 that the room cannot have rises to one that it can."""
        t60_s = changes.pop("t60_s", changes.pop("t60", None))
        if t60_s is not None:
            return self._with_t60(make_room(self.room, t60_s=0.0, **changes), t60_s)
        room = make_room(replace(self.room, t60_s=0.0), **changes)
        return self._with_t60(room, 0 if room.has_materials else self.room.t60_s)

    def with_corner(self, index: int, position: Any, insert: bool = False) -> "Scene":
        """Move that corner, remove it if `position` is None, or `insert` one after it."""
        corners, walls = list(self.room.corners), self.room.walls
        if insert:
            corners.insert(index + 1, position)
        else:
            corners[index : index + 1] = [] if position is None else [position]
        if isinstance(walls, tuple) and len(corners) != len(walls):
            walls = (
                walls[: index + 1] + walls[index:] if insert else walls[:index] + walls[index + 1 :]
            )
        return self.with_room(corners=corners, walls=walls)

    def with_obstacle(self, field: str, index: int, row: Any) -> "Scene":
        """Set one of the room's `inner_walls` or `pillars`, or remove it if `row` is None.

        The index after the last adds one.
        """
        rows = list(getattr(self.room, field))
        rows[index : index + 1] = [] if row is None else [row]
        return self.with_room(**{field: rows})

    def _with_t60(self, room: Room, t60_s: float) -> "Scene":
        if t60_s > 0:
            t60_s = max(t60_s, float(np.ceil(room.shortest_t60_s * 100 + 0.1) / 100))
        return self.in_room(replace(room, t60_s=t60_s))

    def emptiest_place(self) -> np.ndarray:
        plan = self.room.plan
        xs, ys = np.linspace(plan.min(0), plan.max(0), 21).T
        grid = np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
        taken = np.array([self.position, *(source.position for source in self.sources)])
        apart_m = np.linalg.norm(grid[:, None] - taken, axis=2).min(axis=1)
        from_walls_m = np.array([clearance_m(self.room.faces, x, y) for x, y in grid])
        return grid[np.argmax(np.minimum(apart_m, 2.5 * from_walls_m))]


def _point(position: Any) -> Point:
    return float(position[0]), float(position[1])


def _inside(room: Room, position: Any) -> Point:
    """The nearest place at which something may stand."""
    if clearance_m(room.faces, *_point(position)) < WALL_MARGIN_M:
        position = shapely.shortest_line(walkable(room), shapely.Point(position)).coords[0]
    return _point(checked_points(room, "The place", position))

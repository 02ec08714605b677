"""The tab's state: a scene, the episode being played in it, and what is shown of them."""

import time
from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.navigation.episodes import Episodes
from seldcore.navigation.games import Game, make_game
from seldcore.navigation.games.registry import users_class
from seldcore.navigation.scene_files import read_scene
from seldcore.navigation.scenes import Scene
from seldcore.navigation.trajectories import Waypoint
from seldcore.navigation.world import World
from seldcore.settings import Settings, setting
from seldcore.simulation.room_files import PRESETS
from seldviz.gui.navigation.editor import SceneEditor
from seldviz.gui.navigation.source_signals import AcousticScene

OBSTACLES = ("inner_walls", "pillars")
_HELD_ACTIONS = 4
WAYPOINT_S = (0.5, 4.0)
"""In a saved walk, each waypoint lasts as long as it did, but within these bounds."""


@dataclass(frozen=True)
class Display(Settings):
    listen: str = setting(
        "microphones",
        "Listen through",
        "The agent's two bare microphones, or a head, which tells front from back.",
        choices=("microphones", "head"),
    )
    show_path: bool = setting(False, "Shortest path", "Draw the oracle's way from here.")
    shuffle: bool = setting(
        True, "New layout each episode", "When an agent drives. Placing things by hand ends it."
    )
    sphere: bool = setting(True, "Live map", "Show what an Ambisonic microphone would hear.")
    order: int = setting(3, "Order", "Of the Ambisonic microphone.", low=1, high=4)


class OtoWorldModel(QObject):
    """The OtoWorld tab's state, with no widgets.

    A method that is given something impossible raises `InputError` and changes nothing. A new
    scene takes effect once its sounds have been read, which `started` or `rearranged` announces.

    Attributes
    ----------
    scene : Scene
        The room, the rules, and where everything stood when the episode began.
    game : Game
        The rules of play. Setting it to an object keeps the scene, and applies from the next
        episode. `choose_game` brings a game's own room too.
    episode : Episodes
        The one that is being played, with its world and its total reward.
    outcome : {"", "won", "lost", "out of steps", "revealed"}

    Examples
    --------
    >>> model = window.page("OtoWorld").model  # doctest: +SKIP
    >>> model.open("l-shape")  # doctest: +SKIP
    >>> model.set_room(t60=0.4)  # doctest: +SKIP
    """

    changed = pyqtSignal()
    started = pyqtSignal()
    """An episode has begun."""
    ended = pyqtSignal()
    """It was won or lost, ran out of steps, or was given up by revealing the sources."""
    stepped = pyqtSignal()
    """An action has been played."""
    rearranged = pyqtSignal()
    """`heard` has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.editor = SceneEditor()
        self.editor.changed.connect(self._take_scene)
        self.display = Display()
        self._own_game: Game | None = None
        self._spare_sounds: list[str] = []
        """Those that earlier games played and this one has no source for."""
        self._held: deque[int] | None = None
        self.hidden = False
        """Play by ear: sources that still sound are not shown."""
        self.selection: tuple[str, int] | None = None
        """A "source", "corner", "wall", or one of `OBSTACLES`, and its index; or ("agent", 0)."""
        self.rng = np.random.default_rng()
        self.restart()

    @property
    def scene(self) -> Scene:
        return self.editor.scene

    @property
    def game(self) -> Game:
        return self._own_game or make_game(self.scene.game)

    @game.setter
    def game(self, game: Game | str) -> None:
        if isinstance(game, str):
            return self.choose_game(game)
        game.require_playable(self.scene.rules)
        self._own_game = game

    @property
    def ready(self) -> bool:
        return bool(self.editor.signals)

    @property
    def world(self) -> World:
        return self.episode.world

    @property
    def steps(self) -> int:
        return len(self.states) - 1

    @property
    def here(self) -> Scene:
        """The scene with everything where it now stands."""
        if self.editor.newest is not self.scene:
            return self.editor.newest
        return self.scene.placed(self.states[-1])

    def act(self, action: int) -> None:
        """Play one step, unless the episode is over.

        Parameters
        ----------
        action : int
            0 (forward), 1 (backward), 2 (turn right) or 3 (turn left), or a game's own.
        """
        if self.outcome or not self.ready:
            return
        if self._held is not None:
            return self._held.append(action)
        self.episode.step(action)
        self.states.append(self.world.state())
        self._times_s.append(time.monotonic())
        self._rearrange()
        if self.episode.over[0]:
            unwon = "lost" if self.world.lost[0] else "out of steps"
            self._end("won" if self.episode.won[0] else unwon)
        self.stepped.emit()
        self.changed.emit()

    def hold(self) -> None:
        """Keep actions waiting until `release`, while an opponent decides on its own."""
        self._held = self._held or deque(maxlen=_HELD_ACTIONS)

    def release(self) -> None:
        held, self._held = self._held, None
        for action in held or ():
            self.act(action)

    def choose_game(self, name: str) -> None:
        """Play another game, in its own room and under its own rules. Undo leads back.

        Parameters
        ----------
        name : str
            A registered game's name, or "module:Class", whose file is read again.
        """
        if ":" in name:
            users_class(name, reload=True)
        old = self.editor.newest
        scene = old.with_game(name, self.rng, self._spare_sounds)
        taken = (*scene.sounds, *make_game(old.game).own_sounds)
        sounds = dict.fromkeys([*old.sounds, *self._spare_sounds])
        self._spare_sounds = [sound for sound in sounds if sound not in taken]
        self._own_game, self.selection = None, None
        self.editor.edit(scene)

    def restart(self) -> None:
        """Begin a new episode on the same layout."""
        try:
            self.game.require_playable(self.scene.rules)
        except InputError:
            self._own_game = None
        self.episode, self.outcome, self._held = Episodes(self.scene.world(), self.game), "", None
        # The layout decides the chances too, so that a restart is the same episode again.
        self.episode.begin(0, int(self.world.course_deg[0, 0] * 2**40))
        self.start = self.world.fork()
        self.states, self._times_s = [self.world.state()], [time.monotonic()]
        self._rearrange()
        self.started.emit()
        self.changed.emit()

    def new_layout(self) -> None:
        self.editor.edit(self.editor.newest.shuffled(self.rng))

    def next_episode(self) -> None:
        """Begin an agent's next episode, on a new layout if wanted. Undo does not record it."""
        if self.display.shuffle and not self.editor.loader.busy:
            with suppress(InputError):  # sources placed by hand may be too many to draw at random
                return self.editor.show(self.scene.shuffled(self.rng))
        self.restart()

    def play_by_ear(self, hidden: bool = True) -> None:
        """Hide the sources in new places, or reveal them.

        Parameters
        ----------
        hidden : bool
            False reveals them, which ends the episode.
        """
        if hidden:
            scene = self.editor.newest.shuffled(self.rng)
            self.hidden, self.selection = True, None
            self.editor.edit(scene)
        elif self.hidden:
            self._end("revealed")
            self.changed.emit()

    def set_display(self, **changes: Any) -> None:
        """Change what is heard and shown.

        Parameters
        ----------
        **changes
            Fields of `Display`: `listen` ("microphones" or "head"), `show_path`, `shuffle`,
            `sphere` and `order` (1 to 4).
        """
        self.display = self.display.changed(changes)
        self.changed.emit()

    def select(self, selection: tuple[str, int] | None) -> None:
        self.selection = selection
        self.changed.emit()

    def set_room(self, **changes: Any) -> None:
        """Change the room. The episode goes on unless the walls move.

        Parameters
        ----------
        **changes
            Options of `make_room`, such as `t60` in seconds or `size` in metres.
        """
        self.editor.edit(self.editor.newest.with_room(**changes), tuple(changes))

    def set_rules(self, **changes: Any) -> None:
        """Change the rules, and begin a new episode from where everything stands.

        Parameters
        ----------
        **changes
            Fields of `Rules`, such as `step_m` or `turn_deg`.
        """
        here = self.here
        self.editor.edit(replace(here, rules=here.rules.changed(changes)), tuple(changes))

    def set_senses(self, **changes: Any) -> None:
        """Change how the agent hears. The episode goes on.

        Parameters
        ----------
        **changes
            `head` ("", "computed" or a SOFA file), `swap_ears`, `blocked_ear` or `noise_db`.
        """
        scene = self.editor.newest
        self.editor.edit(replace(scene, senses=scene.senses.changed(changes)), tuple(changes))

    def set_sound(self, index: int, sound: str) -> None:
        self.editor.edit(self.editor.newest.with_source(index, sound))

    def arrange(self, scene: Scene, gesture: Hashable = None) -> None:
        """Begin an episode in a scene, and stop drawing new layouts for later ones.

        Parameters
        ----------
        scene : Scene
        gesture : hashable, optional
            Consecutive calls with the same value, as in one drag, are undone together.
        """
        self.display = replace(self.display, shuffle=False)
        self.editor.edit(scene, gesture)

    def open(self, name: PathLike) -> None:
        """Open a room, keeping any rules and sounds that it does not give.

        Parameters
        ----------
        name : str or path
            A room file, or a preset such as "l-shape".
        """
        scene = read_scene(name, like=self.editor.newest)
        self.selection = None
        (self.editor.edit if name in PRESETS else self.arrange)(scene)

    def walk(self) -> list[Waypoint]:
        """The episode so far."""
        durations_s = np.clip(np.diff([*self._times_s, time.monotonic()]), *WAYPOINT_S)
        return list(map(Waypoint, self.states, durations_s.tolist()))

    def _rearrange(self) -> None:
        self.heard = AcousticScene(
            self.scene.room, self.states[-1], self.editor.signals, self.scene.senses
        )
        self.rearranged.emit()

    def _end(self, outcome: str) -> None:
        self.outcome, self.hidden = outcome, False
        self.ended.emit()

    def _take_scene(self, old: Scene) -> None:
        scene = self.scene
        kind, index = self.selection or ("", -1)
        things = getattr(scene.room, kind if kind in OBSTACLES else "corners")
        if index >= len(scene.sources if kind == "source" else things):
            self.selection = None
        if scene != old and _geometry(scene) == _geometry(old):
            self.world.room = self.start.room = scene.room
            self._rearrange()
            self.changed.emit()
        else:
            self.restart()


def _geometry(scene: Scene) -> tuple:
    places = [source.position for source in scene.sources]
    walls = scene.room.corners, scene.room.inner_walls, scene.room.pillars
    return walls, scene.game, scene.rules, places, scene.position, scene.heading_deg

"""The tab's menus and keys."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QWidget

from seldcore.navigation.evaluation import users_agent
from seldcore.navigation.games import GAMES
from seldcore.navigation.world import Action
from seldcore.simulation.room_files import PRESETS
from seldviz.gui.navigation.keys import KeyRouter
from seldviz.gui.navigation.model import OBSTACLES, Display
from seldviz.gui.navigation.pilot import YOU, Pace, Pilot
from seldviz.gui.navigation.room_io import RoomFiles
from seldviz.gui.navigation.room_mouse import RoomMouse
from seldviz.gui.navigation.room_sound import RoomSound
from seldviz.gui.navigation.views.game_bar import ask_class
from seldviz.gui.navigation.views.workspace import WorldWorkspace
from seldviz.gui.shared.actions import set_icon
from seldviz.gui.shared.page import Page

_DRIVING = {
    Action.FORWARD: ("Step &forward", "Up", "W"),
    Action.BACKWARD: ("Step &backward", "Down", "S"),
    Action.LEFT: ("Turn &left", "Left", "A"),
    Action.RIGHT: ("Turn &right", "Right", "D"),
}
_NUDGES_M = {"Up": (0, 0.25), "Down": (0, -0.25), "Left": (-0.25, 0), "Right": (0.25, 0)}


class Commands:
    def __init__(
        self,
        page: Page,
        pilot: Pilot,
        files: RoomFiles,
        mouse: RoomMouse,
        keys: KeyRouter,
        sound: RoomSound,
    ) -> None:
        self._page, self._model, self._pilot, self._keys = page, pilot.model, pilot, keys
        self._file_menu(files)
        self._edit_menu(mouse)
        page.menus["&View"] = []  # it is filled last, but stands where it does in the other tab
        self._walk_menu(sound)
        pilot.model.changed.connect(self._show)
        pilot.changed.connect(self._show_pilot)
        self._show()
        self._show_pilot()

    def add_view_menu(self, workspace: WorldWorkspace, floor: QWidget) -> None:
        """Fill the View menu, once every panel has been added."""
        page, model = self._page, self._model
        add = partial(page.action, "&View")
        sphere = add(
            "Microphone’s live &map", lambda on: model.set_display(sphere=on), "F7", checked=True
        )
        model.changed.connect(lambda: sphere.setChecked(model.display.sphere))
        order = Display.declared()["order"]
        page.choice_menu(
            "&View",
            "Microphone’s &order",
            lambda: {each: str(each) for each in range(int(order.low), int(order.high) + 1)},
            lambda each: model.set_display(order=each),
            lambda: model.display.order,
        )
        add("Reset the &layout", workspace.reset_layout)
        page.separate("&View")
        add("Go to: the floor", floor.setFocus, "Alt+0")
        for key, title in enumerate(workspace.tabs, start=1):
            add(f"Go to: {title}", partial(self._go_to, workspace, title), f"Alt+{key}")

    def _file_menu(self, files: RoomFiles) -> None:
        page, add = self._page, partial(self._add, "&File")
        add("&Open room…", files.ask_open, "Ctrl+O")
        presets = {name: name for name in PRESETS}
        page.choice_menu(
            "&File", "Open a &preset room", lambda: presets, partial(page.attempt, self._model.open)
        )
        add("&Save room…", files.ask_save, "Ctrl+S")
        add("Save the episode's sound as &WAV…", files.ask_save_sound, "Ctrl+E")
        self.locate = add("Open walk in &Locate", files.offer_walk, "Ctrl+L", "radar")

    def _edit_menu(self, mouse: RoomMouse) -> None:
        model, add = self._model, partial(self._add, "&Edit")
        self._undo = add("&Undo", model.editor.undo, "Ctrl+Z")
        self._redo = add("&Redo", model.editor.redo, ["Ctrl+Shift+Z", "Ctrl+Y"])
        self._page.separate("&Edit")
        self.add_source = add(
            "&Add a source", lambda: model.arrange(model.here.with_new_source()), "+", "plus"
        )
        self.add_wall = add("Add a free-standing &wall", partial(mouse.add_obstacle, "inner_walls"))
        self.add_pillar = add("Add a &pillar", partial(mouse.add_obstacle, "pillars"))
        self.split_wall = add("Add a &corner to the wall", mouse.split_wall, "C")
        self.remove = add("Re&move the selection", mouse.remove_selected, ["Del", "Backspace"])
        add("Select the &next thing in the room", mouse.select_next, "X")
        for key, offset_m in _NUDGES_M.items():
            nudge = partial(mouse.nudge, *offset_m)
            add(f"Nudge the selection {key.lower()}", nudge, f"Shift+{key}")

    def _walk_menu(self, sound: RoomSound) -> None:
        page, model, pilot, add = self._page, self._model, self._pilot, partial(self._add, "&Walk")
        for action, (text, *keys) in _DRIVING.items():
            add(text, partial(self._drive, action), keys)
        self.extra = add("&Click", partial(self._drive, len(Action)), "K", "waveform")
        self.cue = add("Hear the cue a&gain", sound.play_cue, "Q", "replay")
        self.cue.setIconText("Cue")
        page.separate("&Walk")
        page.choice_menu(
            "&Walk",
            "Ga&me",
            lambda: {name: name for name in GAMES},
            partial(page.attempt, model.choose_game),
            lambda: model.scene.game,
        )
        page.choice_menu(
            "&Walk",
            "Dri&ver",
            lambda: {name: name for name in pilot.drivers},
            pilot.choose,
            lambda: pilot.driver,
        )
        add("Drive with &your own agent…", self._ask_driver)
        add("Next &driver", self._next_driver, "V")
        self.play = add(
            "&Play or pause the agent", lambda: pilot.set_playing(not pilot.playing), "Space"
        )
        self.step = add("One &step of the agent", pilot.step, ".", "skip-next")
        add("Agent f&aster", partial(self._change_speed, 1), "]")
        add("Agent sl&ower", partial(self._change_speed, -1), "[")
        page.separate("&Walk")
        self.restart = add("Res&tart the episode", model.restart, "R", "restart")
        self.restart.setIconText("Restart")
        self.new_layout = add("&New layout", model.new_layout, "N", "shuffle-variant")
        self._shuffle = add("New layout each ep&isode", partial(self._set, "shuffle"), (), "", True)
        self.by_ear = add("Play by &ear", self._play_by_ear, "E", "ear-hearing", False)
        show_path = partial(self._set, "show_path")
        self.path = add("Shortest pat&h", show_path, "P", "map-marker-path", False)
        self._head = self._add("S&ound", "Listen through a &head", self._use_head, "H", "", False)

    def _add(self, menu: str, text: str, slot: Callable[..., object], *details: Any) -> QAction:
        return self._page.action(menu, text, partial(self._page.attempt, slot), *details)

    def _drive(self, action: int) -> None:
        if self._keys.due():
            self._pilot.drive(action)

    def _ask_driver(self) -> None:
        if name := ask_class(self._page, "agent"):
            self._pilot.add_driver(name, partial(users_agent, name))
            self._pilot.choose(name)

    def _next_driver(self) -> None:
        drivers = self._pilot.drivers
        self._pilot.choose(drivers[(drivers.index(self._pilot.driver) + 1) % len(drivers)])

    def _change_speed(self, by: int) -> None:
        limits, speed = Pace.declared()["speed"], self._pilot.pace.speed + by
        if limits.low <= speed <= limits.high:
            self._pilot.set_speed(speed)

    def _go_to(self, workspace: WorldWorkspace, title: str) -> None:
        workspace.go_to(title)
        self._keys.yield_arrows()

    def _set(self, name: str, on: bool) -> None:
        self._model.set_display(**{name: on})

    def _play_by_ear(self, hidden: bool) -> None:
        self._pilot.choose(YOU)
        self._model.play_by_ear(hidden)

    def _use_head(self, head: bool) -> None:
        self._model.set_display(listen="head" if head else "microphones")

    def _show(self) -> None:
        model = self._model
        kind, _ = model.selection or ("", 0)
        self._undo.setEnabled(bool(model.editor.earlier))
        self._redo.setEnabled(bool(model.editor.undone))
        self.remove.setEnabled(kind in ("source", "corner", *OBSTACLES))
        self.split_wall.setEnabled(kind == "wall")
        game = model.episode.game
        extras = game.action_names[len(Action) :]
        self.extra.setEnabled(bool(extras))
        extra = extras[0].capitalize() if extras else "Click"
        self.extra.setText("&" + extra.replace("&", "&&"))
        self.extra.setIconText(extra)
        self.cue.setEnabled(game.cue_s > 0)
        self.add_source.setEnabled(len(model.scene.sources) + 1 in game.source_counts)
        self.by_ear.setChecked(model.hidden)
        self.by_ear.setIconText("Reveal" if model.hidden else "Play by ear")
        self._shuffle.setChecked(model.display.shuffle)
        self.path.setChecked(model.display.show_path)
        for giveaway in (self.path, self.locate):
            giveaway.setEnabled(not model.hidden)
        self._head.setChecked(model.display.listen == "head")

    def _show_pilot(self) -> None:
        set_icon(self.play, "pause" if self._pilot.playing else "play")
        for action in (self.play, self.step):
            action.setEnabled(self._pilot.driver != YOU)

"""The OtoWorld tab: wires the model, the sound and the views together."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PyQt6.QtCore import QPoint, Qt, QTimer
from PyQt6.QtWidgets import QMenu, QSizePolicy, QWidget

from seldcore.navigation.scenes import Scene
from seldviz.gui.navigation import warm_up
from seldviz.gui.navigation.ambisonic_microphone import SphereFeed
from seldviz.gui.navigation.baseline_play import BaselinePlay
from seldviz.gui.navigation.commands import Commands
from seldviz.gui.navigation.ear_analysis import HOP, WINDOW, analyse
from seldviz.gui.navigation.game_errors import game_error
from seldviz.gui.navigation.keys import KeyRouter
from seldviz.gui.navigation.learning.wiring import Learning
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.opponent import Opponent
from seldviz.gui.navigation.pilot import YOU, Pilot
from seldviz.gui.navigation.room_io import RoomFiles, last_scene
from seldviz.gui.navigation.room_mouse import RoomMouse
from seldviz.gui.navigation.room_sound import RoomSound
from seldviz.gui.navigation.views.drive_bar import DriveBar
from seldviz.gui.navigation.views.ears_view import COLUMNS, EarsView
from seldviz.gui.navigation.views.game_bar import GameBar
from seldviz.gui.navigation.views.game_panel import GamePanel
from seldviz.gui.navigation.views.room_panel import RoomPanel
from seldviz.gui.navigation.views.room_view import RoomView
from seldviz.gui.navigation.views.scoreboard import Scoreboard
from seldviz.gui.navigation.views.senses_panel import SensesPanel
from seldviz.gui.navigation.views.sphere_panel import SpherePanel
from seldviz.gui.navigation.views.workspace import WorldWorkspace
from seldviz.gui.shared.audio_output import RATE, AudioOutput
from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.page import Page
from seldviz.gui.shared.panels import card
from seldviz.gui.shared.preferences import preferences
from seldviz.gui.shared.theme import Theme

_FRAME_MS = 33
_LIVE_MAP = "otoworld/live_map"


class OtoWorldPage(Page):
    def __init__(self, output: AudioOutput, theme: Theme) -> None:
        super().__init__(output, theme)
        model = self.model = OtoWorldModel()
        model.set_display(sphere=preferences().value(_LIVE_MAP, True, bool))
        self.pilot, self.baselines = Pilot(model), BaselinePlay(model)
        self.opponent = Opponent(self.pilot)
        self.room_sound = RoomSound(model, output)
        self.sphere_feed = SphereFeed(model, lambda: self.room_sound.frames_played / RATE)
        self.room_view = RoomView(model, self.baselines, theme)
        self.mouse = RoomMouse(model, self.room_view)
        self.keys = KeyRouter(self, self.room_view)
        self.files = RoomFiles(self, model, self.room_sound)
        self.commands = Commands(
            self, self.pilot, self.files, self.mouse, self.keys, self.room_sound
        )
        self._lay_out()

        for worker in (model.editor.loader, self.pilot.worker, self.baselines.worker):
            self.watch(worker)
        self._starter = Worker(self)
        # Work that must not be cancelled, so it gets no progress bar.
        self._unseen: tuple[Worker, ...] = (
            self._starter,
            *self.room_sound.workers.values(),
            self.sphere_feed.worker,
        )
        self._unseen += (self.room_sound.clicker, self.opponent.worker)
        for worker in self._unseen:
            worker.failed.connect(self.complain)
        self.sphere_feed.changed.connect(self.sphere.view.show_frame)
        self.mouse.refused.connect(lambda error: self.status.emit(str(error)))
        self.mouse.dragging.connect(lambda dragging: self.pilot.set_awake(not dragging))
        self.mouse.dropped.connect(self.open_paths)
        self.room_view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.room_view.customContextMenuRequested.connect(self._show_menu)
        self._analysed = 0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._show_ears)

        self._waiting: list[Callable[[], object]] = []
        model.started.connect(self._run_waiting)
        model.started.connect(self._offer_cue)
        model.editor.loader.stopped.connect(self._start_somehow, Qt.ConnectionType.QueuedConnection)
        self.learning = Learning(self, self.pilot, self.room_sound, self.room_view, self.workspace)
        self.senses_panel = SensesPanel(model, self.attempt)
        self.workspace.add_side("Senses", self.senses_panel)
        self.commands.add_view_menu(self.workspace, self.room_view)
        self.workspace.recall_panels()
        self._starter.submit("", self._prepare)

    def attempt(self, work: Callable[..., object], *arguments: Any) -> bool:
        """What is asked for before the room is ready is done when it is."""
        if not self.model.ready:
            self._waiting.append(partial(self.attempt, work, *arguments))
            return False
        try:
            done = super().attempt(work, *arguments)
        except Exception as error:
            if not (theirs := game_error(error)):
                raise
            self.complain(theirs)
            return False
        if not done:
            self.model.changed.emit()  # puts back whatever control was changed
        return done

    def complain(self, error: BaseException) -> None:
        super().complain(game_error(error) or error)

    def open_paths(self, paths: Sequence[Path], point: np.ndarray | None = None) -> None:
        if len(paths) == 1 and paths[0].suffix.lower() == ".toml":
            self.attempt(self.model.open, paths[0])
        elif paths:
            self.attempt(self.mouse.take_sounds, paths, point)

    def set_active(self, active: bool) -> None:
        self.pilot.set_awake(active)
        if active:
            self.output.play(self.room_sound)
            self._timer.start(_FRAME_MS)
            self.sphere_feed.timer.start()
            self.room_view.setFocus()
        else:
            self.output.stop(self.room_sound)
            self._timer.stop()
            self.sphere_feed.timer.stop()

    def views(self) -> dict[str, QWidget]:
        tabs = self.workspace.tabs.items()
        panels = {title: widget for title, (holder, widget) in tabs if holder is self.panels}
        return {"Room": self._room_card, **panels, "Sphere": self.sphere.view}

    def shut_down(self) -> None:
        self.learning.shut_down()
        self.set_active(False)
        self.files.keep()
        preferences().setValue(_LIVE_MAP, self.model.display.sphere)
        self.workspace.remember_layout()
        for worker in self._unseen:
            worker.shut_down()
        super().shut_down()

    def _lay_out(self) -> None:
        model, theme, commands = self.model, self.theme, self.commands
        episode = (commands.restart, commands.new_layout, commands.by_ear, commands.path)
        self.drive_bar = DriveBar(model, self.pilot, (commands.play, commands.step), episode)
        self.scoreboard = Scoreboard(model, self.baselines, theme)
        self.ears, self.sphere = EarsView(theme), SpherePanel(model, theme, commands.locate)
        self.room_panel = RoomPanel(model, self.attempt)
        self.game_panel = GamePanel(model, theme, self.attempt, commands.add_source)
        self.room_view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.game_bar = GameBar(
            self.pilot, self.opponent, self.attempt, commands.extra, commands.cue
        )
        self._room_card = card(self.game_bar, self.scoreboard, self.room_view)
        self.workspace = WorldWorkspace(self._room_card, self.sphere, theme)
        self.panels = self.workspace.panels
        self.workspace.add_panel("Ears", self.ears)
        self.workspace.add_side("Room", self.room_panel)
        self.workspace.add_side("Game", self.game_panel)
        self.column.addWidget(self.drive_bar)
        self.column.addWidget(self.workspace, 1)

    def _prepare(self, task: Task) -> None:
        warm_up.essentials()
        task.post(self.model.editor.restore, last_scene())
        task.post(self.room_panel.offer_materials, warm_up.material_descriptions())
        warm_up.the_rest(task.progress)

    def _start_somehow(self) -> None:
        """If the first room's sounds could not be read, fall back on an earlier room."""
        editor = self.model.editor
        if not self.model.ready and not editor.loader.busy:
            editor.show(editor.earlier.pop() if editor.earlier else Scene())

    def _offer_cue(self) -> None:
        if self.pilot.driver == YOU and not self.room_view.held:
            self.room_sound.play_cue()

    def _run_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        for call in waiting:
            QTimer.singleShot(0, call)

    def _show_ears(self) -> None:
        until = self.room_sound.frames_played // HOP * HOP
        count = min((until - self._analysed) // HOP, COLUMNS - 1)
        if count and self.ears.isVisible():
            sound = self.room_sound.recent(WINDOW + (count - 1) * HOP, until)
            power = np.mean(sound[-WINDOW:] ** 2, axis=0)
            self.ears.add(analyse(sound), 10 * np.log10(power + 1e-14))
            self._analysed = until

    def _show_menu(self, at: QPoint) -> None:
        menu, commands = QMenu(self), self.commands
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([commands.add_source, commands.add_wall, commands.add_pillar])
        menu.addActions([commands.split_wall, commands.remove])
        menu.popup(self.room_view.mapToGlobal(at))

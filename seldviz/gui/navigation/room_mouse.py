"""Editing the room in place: dragging, drawing, double-clicking, nudging and dropping files."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import shapely
from PyQt6.QtCore import QEvent, QObject, QPointF, Qt, pyqtSignal
from PyQt6.QtGui import QDropEvent, QMouseEvent

from seldcore.errors import InputError
from seldcore.navigation.scenes import Scene
from seldcore.simulation.rooms import INNER_WALL_M
from seldviz.gui.navigation.model import OBSTACLES, OtoWorldModel
from seldviz.gui.navigation.views.room_view import RoomView

Thing = tuple[str, int]
_CORNER_GRID_M = 0.25
_NEW_WALL_M, _NEW_PILLAR_M = 2.0, 0.5
_Type = QEvent.Type


class RoomMouse(QObject):
    refused = pyqtSignal(object)
    """An `InputError`: the edit was not made."""
    dragging = pyqtSignal(bool)
    dropped = pyqtSignal(list, object)
    """Paths, and the (x, y) in metres on which they fell."""

    def __init__(self, model: OtoWorldModel, view: RoomView) -> None:
        super().__init__(view)
        self._model, self._view = model, view
        self._grabbed: Thing | None = None
        self._pressed_at = QPointF()
        self._drawing: tuple[str, list[float]] | None = None
        """Which of `OBSTACLES` is being drawn, and its row so far."""
        self._grip_m = np.zeros(2)
        view.setMouseTracking(True)
        view.setAcceptDrops(True)
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if isinstance(event, QDropEvent):
            data = event.mimeData()
            urls = [url for url in data.urls() if url.isLocalFile()] if data else []
            event.setAccepted(bool(urls))
            if event.type() == _Type.Drop:
                paths = [Path(url.toLocalFile()) for url in urls]
                self.dropped.emit(paths, self._metres(event.position()))
            return True
        if isinstance(event, QMouseEvent) and self._model.ready:
            left = event.button() == Qt.MouseButton.LeftButton
            if event.type() == _Type.MouseMove:
                self._moved(event.position())
            elif event.type() == _Type.MouseButtonPress:
                shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
                self._pressed(event.position(), left, shift)
            elif event.type() == _Type.MouseButtonRelease:
                self._released()
            elif left:
                self._try(self.add_at, self._metres(event.position()))
        return False

    def thing_at(self, point: np.ndarray) -> Thing | None:
        """What lies at an (x, y) in metres. Nothing can be handled while the sources are hidden."""
        model, view = self._model, self._view
        if model.hidden:
            return None
        state, corners = model.states[-1], np.array(model.scene.room.corners)
        reach_m, head_m = np.array([0.7 * view.em, view.head_px]) / view.to_screen.m11()
        angle = np.radians(state.heading_deg)
        nose = state.position + 1.8 * head_m * np.array([np.cos(angle), np.sin(angle)])
        walls = shapely.linestrings(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))
        to_sources_m = np.linalg.norm(state.sources - point, axis=1)
        to_obstacles_m = shapely.distance(model.scene.room.obstacles, shapely.Point(point))
        to_inner_walls_m, to_pillars_m = np.split(
            to_obstacles_m, [len(model.scene.room.inner_walls)]
        )
        for kind, distances_m, within_m in (
            ("agent", np.linalg.norm([state.position - point], axis=1), 1.1 * head_m),
            ("source", to_sources_m, reach_m),
            ("nose", np.linalg.norm([nose - point], axis=1), reach_m),
            ("corner", np.linalg.norm(corners - point, axis=1), reach_m),
            ("pillars", to_pillars_m, reach_m / 2),
            ("inner_walls", to_inner_walls_m, reach_m / 2),
            ("wall", shapely.distance(walls, shapely.Point(point)), reach_m / 2),
            ("source", to_sources_m, min(model.scene.rules.radius_m, 3 * reach_m)),
        ):
            if distances_m.min(initial=np.inf) <= within_m:
                return kind, int(distances_m.argmin())
        return None

    def add_at(self, point: np.ndarray) -> None:
        """A corner if that is on a wall, or a source if it is on open floor."""
        model, (kind, index) = self._model, self.thing_at(point) or ("floor", 0)
        if kind == "wall":
            model.arrange(model.here.with_corner(index, _snapped(point), insert=True))
            model.select(("corner", index + 1))
        elif kind == "floor" and not model.hidden:
            model.arrange(model.here.with_new_source(position=point))

    def add_obstacle(self, kind: str) -> None:
        """Add one of `OBSTACLES` where the room is emptiest, and select it."""
        here = self._model.here
        (x, y), half_m = _snapped(here.emptiest_place()), _NEW_WALL_M / 2
        self._add(
            kind, [x, y, _NEW_PILLAR_M] if kind == "pillars" else [x - half_m, y, x + half_m, y]
        )

    def take_sounds(self, paths: Sequence[Path], point: np.ndarray | None) -> None:
        """A file that falls on a source becomes its sound. Any other becomes a new source."""
        model, sounds = self._model, [str(path.resolve()) for path in paths]
        kind, index = (None if point is None else self.thing_at(point)) or ("floor", 0)
        if kind == "source" and len(sounds) == 1:
            return model.set_sound(index, sounds[0])
        scene = model.here
        if kind == "source":
            scene, point = scene.with_source(index, sounds.pop(0)), None
        for sound in sounds:
            scene, point = scene.with_new_source(sound, point), None
        model.arrange(scene)

    def nudge(self, x_m: float, y_m: float) -> None:
        if (thing := self._model.selection) and thing[0] != "wall":
            self._try(self._put, thing, np.add(self._place_of(thing), (x_m, y_m)))

    def select_next(self) -> None:
        scene = self._model.scene
        things = [("agent", 0), *(("source", index) for index in range(len(scene.sources)))]
        things += [(kind, i) for i in range(len(scene.room.corners)) for kind in ("corner", "wall")]
        things += [(kind, i) for kind in OBSTACLES for i in range(len(getattr(scene.room, kind)))]
        now = things.index(self._model.selection) if self._model.selection in things else -1
        self._model.select(None if self._model.hidden else things[(now + 1) % len(things)])

    def split_wall(self) -> None:
        """Add a corner in the middle of the selected wall."""
        kind, index = self._model.selection or ("", 0)
        if kind != "wall":
            raise InputError("No wall is selected; click one first, or double-click on it.")
        corners = self._model.scene.room.corners
        middle = np.add(corners[index], corners[(index + 1) % len(corners)]) / 2
        self._model.arrange(self._model.here.with_corner(index, middle.tolist(), insert=True))
        self._model.select(("corner", index + 1))

    def remove_selected(self) -> None:
        model, (kind, index) = self._model, self._model.selection or ("", 0)
        if kind in OBSTACLES:
            model.selection = None
            model.arrange(model.here.with_obstacle(kind, index, None))
        elif kind in ("source", "corner"):
            here = model.here
            scene = (
                here.without_source(index) if kind == "source" else here.with_corner(index, None)
            )
            model.selection = None
            model.arrange(scene)

    def _add(self, kind: str, row: list[float]) -> None:
        here = self._model.here
        index = len(getattr(here.room, kind))
        self._model.arrange(here.with_obstacle(kind, index, row))
        self._model.select((kind, index))

    def _sketch(self, kind: str, point: np.ndarray) -> None:
        """A wall runs from where the drag began. A pillar grows round that place."""
        start, end = _snapped(self._metres(self._pressed_at)), _snapped(point)
        reach_m = float(np.abs(np.subtract(end, start)).max())
        if kind == "pillars":
            row, shape, half_m = [*start, 2 * reach_m], shapely.Point(start), reach_m
        else:
            row, shape, half_m = [*start, *end], shapely.LineString([start, end]), INNER_WALL_M / 2
        self._drawing = (kind, row if reach_m else [])
        self._view.sketch = (
            shape.buffer(half_m, cap_style="square").exterior.coords if reach_m else None
        )
        self._view.update()

    def _pressed(self, at: QPointF, left: bool, shift: bool) -> None:
        thing = self.thing_at(self._metres(at))
        self._model.select(("agent", 0) if thing == ("nose", 0) else thing)
        if left and thing and thing[0] != "wall":
            self._grabbed, self._pressed_at = thing, at
            self._grip_m = np.zeros(2)
            if thing[0] in OBSTACLES:
                self._grip_m = self._metres(at) - self._place_of(thing)
        elif left and not self._model.hidden:
            self._drawing, self._pressed_at = ("pillars" if shift else "inner_walls", []), at

    def _moved(self, at: QPointF) -> None:
        view = self._view
        if self._drawing:
            if (at - self._pressed_at).manhattanLength() > view.em / 2 or self._drawing[1]:
                self._sketch(self._drawing[0], self._metres(at))
        elif self._grabbed is None:
            kind, _ = self.thing_at(self._metres(at)) or ("", 0)
            cursors = {"": Qt.CursorShape.ArrowCursor, "wall": Qt.CursorShape.PointingHandCursor}
            view.setCursor(cursors.get(kind, Qt.CursorShape.OpenHandCursor))
        elif view.held or (at - self._pressed_at).manhattanLength() > 3:
            if not view.held:
                view.held = view.to_screen
                self.dragging.emit(True)
            self._try(self._put, self._grabbed, self._metres(at) - self._grip_m)

    def _released(self) -> None:
        drawn, self._drawing, self._grabbed, self._view.sketch = self._drawing, None, None, None
        if drawn and drawn[1]:
            self._try(self._add, *drawn)
            self._view.update()
        if self._view.held:
            self._view.held = None
            self._model.editor.end_gesture()
            self._view.update()
            self.dragging.emit(False)

    def _place_of(self, thing: Thing) -> tuple[float, float]:
        (kind, index), here = thing, self._model.here
        if kind == "corner":
            return here.room.corners[index]
        if kind in OBSTACLES:
            return getattr(here.room, kind)[index][:2]
        return here.sources[index].position if kind == "source" else here.position

    def _put(self, thing: Thing, point: np.ndarray) -> None:
        (kind, index), here = thing, self._model.here
        scene: Scene
        if kind == "source":
            scene = here.with_source(index, position=point)
        elif kind == "corner":
            scene = here.with_corner(index, _snapped(point))
        elif kind in OBSTACLES:
            row = np.array(getattr(here.room, kind)[index])
            shift = _snapped(point) - row[:2]
            row += [*shift, 0] if kind == "pillars" else [*shift, *shift]
            scene = here.with_obstacle(kind, index, row.tolist())
        elif kind == "nose":
            x, y = point - here.position
            scene = here.with_agent(here.position, 5.0 * round(np.degrees(np.arctan2(y, x)) / 5))
        else:
            scene = here.with_agent(point, here.heading_deg)
        if scene != here:
            self._model.arrange(scene, thing)

    def _try(self, edit: Callable[..., None], *arguments: object) -> None:
        try:
            edit(*arguments)
        except InputError as error:
            self.refused.emit(error)

    def _metres(self, at: QPointF) -> np.ndarray:
        point = self._view.to_screen.inverted()[0].map(at)
        return np.array([point.x(), point.y()])


def _snapped(point: np.ndarray) -> list[float]:
    return (np.round(point / _CORNER_GRID_M) * _CORNER_GRID_M).tolist()

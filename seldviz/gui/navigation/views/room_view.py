"""The room from above."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PyQt6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation
from PyQt6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF, QTransform
from PyQt6.QtWidgets import QWidget

from seldcore.simulation.rooms import Corners
from seldviz.gui.navigation.baseline_play import BaselinePlay
from seldviz.gui.navigation.model import OBSTACLES, OtoWorldModel
from seldviz.gui.navigation.source_signals import short_name
from seldviz.gui.shared.painting import faded, round_pen
from seldviz.gui.shared.theme import Theme

EAR_COLOURS = ("#3d9be9", "#f0643c")
"""Left and right, as audiologists colour them."""
_TRAIL_STEPS = 150
_ANIMATION_MS = 110


@lru_cache(maxsize=2)
def _fitted(corners: Corners, width: int, height: int, margins: float) -> QTransform:
    plan, space = np.array(corners), np.array([width, height])
    scale = max(float(((space - margins) / np.ptp(plan, axis=0)).min()), 0.1)
    x, y = space / 2 - (plan.min(axis=0) + plan.max(axis=0)) / 2 * (scale, -scale)
    return QTransform(scale, 0, 0, -scale, x, y)


class RoomView(QWidget):
    def __init__(self, model: OtoWorldModel, baselines: BaselinePlay, theme: Theme) -> None:
        super().__init__()
        self._model, self._baselines, self._theme = model, baselines, theme
        self.overlays: list[Callable[[QPainter], object]] = []
        """Each draws on the floor, in metres."""
        self.held: QTransform | None = None
        """The mapping to keep during a drag, so that the room does not slide under the pointer."""
        self.sketch: ArrayLike | None = None
        """The outline of a wall or pillar that is being drawn, in metres."""
        self.setAccessibleName("Room")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(260, 220)
        self._animation = QVariantAnimation(self)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.setDuration(_ANIMATION_MS)
        self._animation.setEasingCurve(QEasingCurve.Type.OutQuad)
        self._animation.valueChanged.connect(lambda: self.update())
        self._steps = 0
        model.changed.connect(self._follow)
        baselines.changed.connect(self.update)
        theme.changed.connect(self.update)

    @property
    def em(self) -> float:
        return self.fontMetrics().height()

    @property
    def to_screen(self) -> QTransform:
        """From metres, with y upwards."""
        corners = self._model.scene.room.corners
        return self.held or _fitted(corners, self.width(), self.height(), 3 * self.em)

    def pixels(self, points: ArrayLike) -> list[QPointF]:
        transform = self.to_screen
        return [transform.map(QPointF(x, y)) for x, y in np.reshape(points, (-1, 2))]

    @property
    def head_px(self) -> float:
        return min(max(0.19 * self.to_screen.m11(), 0.55 * self.em), 1.2 * self.em)

    def _follow(self) -> None:
        if self._model.steps != self._steps:
            self._animation.stop()
            if self._model.steps == self._steps + 1:
                self._animation.start()
        self._steps = self._model.steps
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        model = self._model
        if not model.ready:  # the first room may be any, so no other is shown in its place
            return
        now, before = model.states[-1], model.states[max(model.steps - 1, 0)]
        animating = self._animation.state() == QVariantAnimation.State.Running
        behind = 1 - self._animation.currentValue() if animating else 0
        position = now.position + behind * (before.position - now.position)
        turn_deg = (before.heading_deg - now.heading_deg + 180) % 360 - 180
        sources = now.sources + behind * (before.sources - now.sources)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if model.hidden and model.episode.game.hides_walls:
                painter.setPen(QColor(self._theme.colours.muted))
                hint = "The walls are hidden. E reveals them."
                painter.drawText(
                    self.rect().adjusted(6, 0, 0, -1), Qt.AlignmentFlag.AlignBottom, hint
                )
                # Even the agent's place in the view would give the walls away.
                return self._draw_agent(
                    painter, model.scene.room.outline.envelope.centroid.coords[0], 90
                )
            painter.save()
            self._draw_floor(painter)
            self._draw_radii(painter, sources)
            for overlay in self.overlays:
                painter.save()
                painter.setTransform(self.to_screen, True)
                overlay(painter)
                painter.restore()
            painter.restore()
            self._draw_walls(painter)
            self._draw_paths(painter, position)
            self._draw_sources(painter, sources)
            self._draw_agent(painter, position, now.heading_deg + behind * turn_deg)

    def _draw_floor(self, painter: QPainter) -> None:
        """Leaves the painter clipped to the floor."""
        colours, plan = self._theme.colours, self._model.scene.room.plan
        floor = QPainterPath()
        floor.addPolygon(QPolygonF(self.pixels(plan)))
        painter.fillPath(floor, QColor(colours.window))
        (left, bottom), (right, top) = plan.min(axis=0), plan.max(axis=0)
        spacing_m = next((m for m in (1, 2, 5, 10) if m * self.to_screen.m11() > self.em), 20)
        painter.setPen(QColor(colours.muted))
        size = f"{right - left:.3g} × {top - bottom:.3g} m, in squares of {spacing_m} m"
        if self._baselines.path is not None and not self._model.hidden:
            size += " · oracle dashed"
        painter.drawText(self.rect().adjusted(6, 0, 0, -1), Qt.AlignmentFlag.AlignBottom, size)
        painter.setClipPath(floor)
        painter.setPen(QPen(faded(colours.border, 0.55), 1))
        for x in np.arange(np.ceil(left / spacing_m) * spacing_m, right, spacing_m):
            painter.drawLine(*self.pixels([(x, bottom), (x, top)]))
        for y in np.arange(np.ceil(bottom / spacing_m) * spacing_m, top, spacing_m):
            painter.drawLine(*self.pixels([(left, y), (right, y)]))

    def _draw_walls(self, painter: QPainter) -> None:
        colours, selection = self._theme.colours, self._model.selection
        room = self._model.scene.room
        names = [(kind, index) for kind in OBSTACLES for index in range(len(getattr(room, kind)))]
        shapes = [
            (name == selection, shape.exterior.coords)
            for name, shape in zip(names, room.obstacles, strict=True)
        ]
        painter.setPen(Qt.PenStyle.NoPen)
        for chosen, outline in [*shapes, *([] if self.sketch is None else [(True, self.sketch)])]:
            painter.setBrush(QColor(colours.accent if chosen else colours.muted))
            painter.drawPolygon(QPolygonF(self.pixels(outline)))
        corners = self.pixels(room.corners)
        for index, corner in enumerate(corners):
            chosen = selection == ("wall", index)
            pen = round_pen(colours.accent if chosen else colours.muted, 3 + 2 * chosen)
            if isinstance(room.walls, tuple) and room.walls[index] == 1 and not room.anechoic:
                pen.setStyle(Qt.PenStyle.DotLine)  # it gives no echo, so it is as good as open
            painter.setPen(pen)
            painter.drawLine(corner, corners[(index + 1) % len(corners)])
        painter.setPen(QPen(QColor(colours.muted), 1.5))
        for index, corner in enumerate(corners):
            chosen = selection == ("corner", index)
            painter.setBrush(QColor(colours.accent if chosen else colours.panel))
            painter.drawRoundedRect(QRectF(corner.x() - 4, corner.y() - 4, 8, 8), 2, 2)

    def _draw_radii(self, painter: QPainter, sources: np.ndarray) -> None:
        model = self._model
        radius = model.scene.rules.radius_m * self.to_screen.m11()
        for index, centre in enumerate([] if model.hidden else self.pixels(sources)):
            colour, on = self._theme.colours.source(index), model.states[-1].sounding[index]
            style = Qt.PenStyle.SolidLine if on else Qt.PenStyle.DotLine
            painter.setPen(QPen(faded(colour, 0.7), 1.2, style))
            painter.setBrush(faded(colour, 0.16 if on else 0))
            painter.drawEllipse(centre, radius, radius)

    def _draw_sources(self, painter: QPainter, sources: np.ndarray) -> None:
        model, colours, em = self._model, self._theme.colours, self.em
        roles, audible = model.episode.game.source_roles(model.world), model.states[-1].audible
        game = model.episode.game
        target = game.cued_sources(model.world)[0] if game.cue_s and model.outcome else None
        for index, centre in enumerate(self.pixels(sources)):
            on = model.states[-1].sounding[index]
            if model.hidden and on:
                continue
            colour, chosen = colours.source(index), model.selection == ("source", index)
            painter.setPen(QPen(QColor(colours.text if chosen else colour), 2))
            painter.setBrush(QColor(colour if audible[index] else colours.window))
            painter.drawEllipse(centre, 0.42 * em, 0.42 * em)
            state = "" if on or index == target else " (off)"
            name = roles.get(index) or short_name(model.scene.sounds[index]) + state
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(8 * em))
            name += " (target)" if index == target else ""
            painter.setPen(QColor(colours.text if on else colours.muted))
            painter.drawText(self._label_box(centre, name), Qt.AlignmentFlag.AlignCenter, name)

    def _label_box(self, centre: QPointF, name: str) -> QRectF:
        """Above a source, or on another side of it if the label would cross an outer wall there."""
        floor, em = QPainterPath(), self.em
        floor.addPolygon(QPolygonF(self.pixels(self._model.scene.room.plan)))
        width = self.fontMetrics().horizontalAdvance(name) + 6
        box, aside = (
            QRectF(centre.x() - width / 2, centre.y() - em / 2, width, em),
            (width + em) / 2,
        )
        offsets = [(x, y) for x in (0, aside, -aside) for y in (-1.05 * em, 1.05 * em)]
        boxes = [box.translated(*offset) for offset in offsets]
        box = next((each for each in boxes if floor.contains(each)), boxes[0])
        box.moveLeft(min(max(box.left(), 0), self.width() - width))
        return box

    def _draw_paths(self, painter: QPainter, position: np.ndarray) -> None:
        colours = self._theme.colours
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self._baselines.path is not None and not self._model.hidden:
            painter.setPen(QPen(faded(colours.text, 0.75), 1.6, Qt.PenStyle.DashLine))
            painter.drawPolyline(QPolygonF(self.pixels(self._baselines.path)))
        past = [state.position for state in self._model.states[-_TRAIL_STEPS:-1]]
        trail = self.pixels([*past, position])
        for age, (end, start) in enumerate(zip(trail[::-1], trail[-2::-1], strict=False)):
            if start != end:
                painter.setPen(
                    round_pen(faded(colours.accent, 0.7 * (1 - age / _TRAIL_STEPS)), 2.5)
                )
                painter.drawLine(start, end)

    def _draw_agent(self, painter: QPainter, position: ArrayLike, heading_deg: float) -> None:
        """Drawn in units of the head's radius, facing +x."""
        colours, chosen = self._theme.colours, self._model.selection == ("agent", 0)
        painter.translate(self.pixels(position)[0])
        painter.rotate(-heading_deg)
        painter.scale(self.head_px, self.head_px)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, y in zip(EAR_COLOURS, (-1.05, 1.05), strict=True):
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(0, y), 0.5, 0.42)
        painter.setBrush(QColor(colours.accent if chosen else colours.text))
        painter.drawPolygon(QPolygonF([QPointF(0.55, -0.8), QPointF(2.1, 0), QPointF(0.55, 0.8)]))
        painter.drawEllipse(QPointF(), 1, 1)

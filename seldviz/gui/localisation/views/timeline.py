"""The spectrogram, each source's lane, azimuth and elevation against time."""

from bisect import bisect
from functools import partial

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QColor, QFont, QPainter, QPen, QResizeEvent

from seldcore.spatial.tracks import Span
from seldcore.wording import with_minus
from seldviz.gui.localisation.analysis import Analysis
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.spectrogram import LOW_HZ
from seldviz.gui.localisation.views import traces
from seldviz.gui.localisation.views.lane_plot import LanePlot
from seldviz.gui.localisation.views.time_plot import Picture, TimeAxis
from seldviz.gui.localisation.views.timeline_gestures import Gestures
from seldviz.gui.localisation.views.traces import Plane
from seldviz.gui.shared.painting import faded
from seldviz.gui.shared.theme import Theme

_TICKS_DEG = ((180, 90, 0, -90, -180), (90, 0, -90))
_LINES_NEEDED = (13, 19)
_ROWS = (("Hz", 1.0, 3), ("Azimuth", 200.0, 6), ("Elevation", 108.0, 4))
"""Each plot's title, the value at its top, and its share of the height."""
_LANES_ROW, _LANES_SHARE = 1, 6
_AXIS_EM, _WIDEST_AXIS_EM = 3.7, 7.5


def _still_box() -> pg.ViewBox:
    return pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)


class Timeline(pg.GraphicsLayoutWidget):
    _styled_for: int | None = None  # pyqtgraph sends a resize event before `__init__` has ended.

    def __init__(self, model: LocateModel, analysis: Analysis, theme: Theme) -> None:
        super().__init__()
        self._model, self._analysis, self._theme = model, analysis, theme
        self.setAccessibleName("Timeline")
        self.setAcceptDrops(False)  # Files dropped here then reach the window.
        self.setMinimumSize(200, 130)
        self.ci.setContentsMargins(0, 4, 6, 0)
        self.ci.setSpacing(5)
        self.pictures: list[Picture] = []
        self._boxes: list[pg.ViewBox] = []
        self._axes: list[pg.AxisItem] = []
        self._playheads: list[pg.InfiniteLine] = []
        for plot, (_, limit, share) in enumerate(_ROWS):
            draw = partial(self._draw_angle, plot - 1) if plot else self._draw_sound
            row = plot + (plot >= _LANES_ROW)
            self.pictures.append(Picture(self._add_plot(row, limit, share), limit, draw))
            self._axes.append(pg.AxisItem("left", linkView=self._boxes[-1], maxTickLength=3))
            self.ci.addItem(self._axes[-1], row, 0)
        self.lanes = LanePlot(model, analysis, theme)
        self._lane_bars = Picture(self._add_plot(_LANES_ROW, 1, _LANES_SHARE), 1, self._draw_lanes)
        self.ci.addItem(names := _still_box(), _LANES_ROW, 0)
        self._lane_names = Picture(names, 1, self.lanes.draw_names)
        self._laid_out: tuple[bool, int] | None = None
        self._every_picture = [*self.pictures, self._lane_bars, self._lane_names]
        self._time_axis = TimeAxis("bottom", linkView=self._boxes[0], maxTickLength=3)
        self.ci.addItem(self._time_axis, len(_ROWS) + 1, 1)
        self.ci.layout.setHorizontalSpacing(0)
        self.ci.layout.setRowSpacing(len(_ROWS), 0)
        self.gestures = Gestures(self, model, self.time_at, self.source_at)

        for signal in (analysis.changed, model.selection.changed, model.layers_changed):
            signal.connect(self._redraw_angles)
            signal.connect(self._show_lanes)
        model.reference_changed.connect(self._redraw_angles)
        model.stretch_changed.connect(self._redraw)
        self.gestures.marking.connect(self._redraw)
        model.spectrogram_changed.connect(self._redraw_sound)
        model.view.changed.connect(self._show_view)
        model.player.moved.connect(self._show_playhead)
        model.opened.connect(self._restyle)
        theme.changed.connect(self._restyle)
        self._restyle()
        self._show_view()

    def point_of(self, time_s: float, axis: int, angle_deg: float) -> QPointF:
        """Where an azimuth (axis 0) or an elevation (axis 1) lies in the widget."""
        picture = self.pictures[1 + axis]
        return picture.mapToScene(picture.plane.x(time_s), picture.plane.y(angle_deg))

    def lane_point(self, time_s: float, lane: int) -> QPointF:
        """Where the middle of a lane lies in the widget."""
        plane = self._lane_bars.plane
        return self._lane_bars.mapToScene(plane.x(time_s), (lane + 0.5) * self.lanes.pitch(plane))

    def time_at(self, point: QPointF) -> float:
        return float(self._boxes[0].mapSceneToView(point).x())

    def source_at(self, point: QPointF) -> int:
        """The identity of the lane at that point or of the trajectory near it, or 0."""
        sources, inside = self._analysis.sources, self._lane_bars.mapFromScene(point)
        if 0 <= inside.y() < self._lane_bars.plane.height:
            return self.lanes.source_at(self._lane_bars.plane, inside)
        for axis, picture in enumerate(self.pictures[1:]):
            inside = picture.mapFromScene(point)
            lines, rows = traces.segments(picture.plane, sources, axis)
            if picture.boundingRect().contains(inside) and len(rows):
                x = np.clip(inside.x(), lines[:, 0], lines[:, 2])
                apart = np.hypot(x - inside.x(), lines[:, 1::2].mean(axis=1) - inside.y())
                if apart.min() < 8:
                    return int(sources.identities[rows[apart.argmin()]])
        return 0

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._styled_for is not None and self._styled_for != self._room:
            self._restyle()

    def _add_plot(self, row: int, limit: float, share: int) -> pg.ViewBox:
        box = _still_box()
        box.setRange(xRange=(0, 1), yRange=(-limit, limit))
        self.ci.addItem(box, row, 1)
        self.ci.layout.setRowStretchFactor(row, share)
        self.ci.layout.setRowPreferredHeight(row, 0)
        self._playheads.append(pg.InfiniteLine())
        box.addItem(self._playheads[-1], ignoreBounds=True)
        self._boxes.append(box)
        return box

    @property
    def _room(self) -> int:
        """How many axis labels the height allows: 2 for all, 1 for most and 0 for few."""
        return bisect(_LINES_NEEDED, self.height() / self.fontMetrics().height())

    def _restyle(self) -> None:
        colours, font = self._theme.colours, QFont(self.font())
        font.setPointSizeF(0.85 * font.pointSizeF())
        self._font = self.lanes.font = font
        self.setBackground(colours.panel)
        high_hz = self._model.spectrogram.high_hz
        heights = 2 * np.log(np.array([200, 1000, 5000]) / LOW_HZ) / np.log(high_hz / LOW_HZ) - 1
        ticks = [list(zip(heights, ("200", "1k", "5k"), strict=True))]
        ticks += [[(at, with_minus(f"{at}°")) for at in row] for row in _TICKS_DEG]
        self._styled_for = room = self._room
        if room < 2:
            ticks[1] = ticks[1][1:-1]
        if room < 1:
            ticks = [ticks[0][1:2], ticks[1][::2], ticks[2][1:2]]
        for axis in (*self._axes, self._time_axis):
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=font, hideOverlappingLabels=False)
        for axis, row, (title, _, _) in zip(self._axes, ticks, _ROWS, strict=True):
            axis.setTicks([row])
            title = title[:2] if room < 2 else title
            axis.setLabel(title, color=colours.muted, **{"font-size": f"{font.pointSizeF()}pt"})
        self._time_axis.setHeight(self.fontMetrics().height() + 4)
        self._time_axis.setStyle(hideOverlappingLabels=True)
        for playhead, colour in zip(self._playheads, ("w", *[colours.text] * 3), strict=True):
            playhead.setPen(colour)
        for picture in self.pictures:
            picture.weight = self._theme.scale**0.5
        self._redraw()

    def _show_view(self) -> None:
        for box in self._boxes:
            box.setXRange(*self._model.view.span, padding=0)
        for picture in self._every_picture:
            picture.span = self._model.view.span
            picture.update()
        self._show_playhead()

    def _show_playhead(self) -> None:
        for playhead in self._playheads:
            playhead.setValue(self._model.player.time_s)
        if "neighbourhood" in self._model.layers:
            self._redraw_angles()

    def _redraw(self) -> None:
        self._redraw_sound()
        self._redraw_angles()
        self._show_lanes()

    def _show_lanes(self) -> None:
        """The lanes come and go with the trajectories, and the axes widen for their names."""
        shown, em = "trajectories" in self._model.layers, self.fontMetrics().height()
        width = round(min(max(self.lanes.names_width(), _AXIS_EM * em), _WIDEST_AXIS_EM * em))
        if (shown, width) != self._laid_out:
            self._laid_out = shown, width
            self.ci.layout.setRowMaximumHeight(_LANES_ROW, 1e6 * shown)
            self.ci.layout.setColumnFixedWidth(0, width)
            for axis in self._axes:
                axis.setWidth(width)
        self._lane_bars.redraw()
        self._lane_names.redraw()

    def _redraw_sound(self) -> None:
        self.pictures[0].redraw()

    def _redraw_angles(self) -> None:
        for picture in self.pictures[1:]:
            picture.redraw()

    def _draw_sound(self, painter: QPainter, plane: Plane) -> None:
        traces.draw_spectrogram(painter, plane, self._model.spectrogram)
        self._draw_stretch(painter, plane)

    def _draw_lanes(self, painter: QPainter, plane: Plane) -> None:
        self._draw_ground(painter, plane, self._analysis.sources.span)
        self.lanes.draw_bars(painter, plane)
        self._draw_stretch(painter, plane)

    def _draw_ground(self, painter: QPainter, plane: Plane, analysed: Span) -> None:
        """Hatches what is still to be analysed."""
        colours = self._theme.colours
        left, right = np.clip(plane.x(np.array(analysed)), 0, plane.width)
        whole = QRectF(0, 0, plane.width, plane.height)
        painter.fillRect(whole, faded(colours.window, 0.6))
        for waiting in (
            whole.adjusted(0, 0, left - plane.width, 0),
            whole.adjusted(right, 0, 0, 0),
        ):
            if waiting.width() > 2 and not self._analysis.complete:
                painter.fillRect(
                    waiting, QBrush(QColor(colours.border), Qt.BrushStyle.BDiagPattern)
                )

    def _draw_angle(self, axis: int, painter: QPainter, plane: Plane) -> None:
        model, analysis, colours = self._model, self._analysis, self._theme.colours
        layers, selected = model.layers, model.selection.found_in(analysis)
        painter.setFont(self._font)
        self._draw_ground(painter, plane, analysis.clusters.span)
        for tick_deg in _TICKS_DEG[axis]:
            y = float(plane.y(tick_deg))
            painter.setPen(QPen(faded(colours.border, 0.9 if tick_deg == 0 else 0.45), 0))
            painter.drawLine(QLineF(0, y, plane.width, y))
        if "reference" in layers:
            traces.draw_reference(painter, plane, model.reference, axis, colours)
        if layers & {"peaks", "clusters"}:
            traces.draw_peaks(painter, plane, analysis.clusters, axis, colours, layers, selected)
        if "trajectories" in layers:
            traces.draw_trajectories(painter, plane, analysis.sources, axis, colours, selected)
        if "neighbourhood" in layers:
            reaches = analysis.clusters.neighbourhoods(model.player.time_s)
            traces.draw_neighbourhoods(painter, plane, reaches, axis, colours)
        self._draw_stretch(painter, plane)

    def _draw_stretch(self, painter: QPainter, plane: Plane) -> None:
        """Dims what lies outside the stretch, or outside the one being marked."""
        if stretch := self.gestures.marked or (not self._model.live and self._model.stretch):
            colours = self._theme.colours
            left, right = np.clip(plane.x(np.array(stretch)), -5, plane.width + 5)
            for start, end in ((-5, left), (right, plane.width + 5)):
                painter.fillRect(
                    QRectF(start, 0, end - start, plane.height), faded(colours.panel, 0.7)
                )
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.drawLines(
                QLineF(left, 0, left, plane.height), QLineF(right, 0, right, plane.height)
            )

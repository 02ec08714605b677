"""The learning curves."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QFontMetrics, QShowEvent

from seldcore.agents.run_files import Metrics
from seldcore.wording import with_minus
from seldviz.gui.navigation.learning.training import Baselines
from seldviz.gui.shared.theme import Theme

_TITLES = {
    "win_rate": "Wins, %",
    "episode_steps": "Steps",
    "episode_reward": "Reward",
    "loss": "Loss",
    "epsilon": "ε",
    "si_sir_db": "SI-SIR, dB",
}
_RANGES = {"win_rate": (0, 100), "epsilon": (0, 1)}


class _Axis(pg.AxisItem):
    """Has only as many ticks as its type leaves room for."""

    def __init__(self, side: str, unit: str = "") -> None:
        super().__init__(side)
        self._unit, self._ems_a_tick = unit, 1.1 if side == "left" else 2.8
        self.setStyle(tickLength=3, hideOverlappingLabels=False)

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        em = QFontMetrics(self.style["tickFont"] or self.font()).height()
        least = max(high - low, 1e-9) * self._ems_a_tick * em / max(pixels, 1)
        steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        return [(steps[steps >= least].min(initial=steps[-1]), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [with_minus(f"{value + 0:g}{self._unit}") for value in values]


class CurvesView(pg.GraphicsLayoutWidget):
    """The plots are built when first seen, one at a time, so that the window never waits."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.setAccessibleName("Learning curves")
        self.setToolTip(
            "Against seconds of training. Wins and steps include ε's random actions. A dotted line "
            "leads from the start, when all are random, to the first figures."
        )
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.ci.setContentsMargins(0, 0, 6, 0)
        self.ci.setSpacing(0)
        self.curves: dict[str, pg.PlotCurveItem] = {}
        self.lines: dict[str, pg.InfiniteLine] = {}
        self._plots: dict[str, pg.PlotItem] = {}
        self.lead_ins: dict[str, pg.PlotDataItem] = {}
        self._builder = QTimer(self)
        self._builder.timeout.connect(self._build_next)
        self._history: Sequence[Metrics] = ()
        self._baselines: Baselines | None = None
        theme.changed.connect(self._colour)

    def show_run(self, history: Sequence[Metrics], baselines: Baselines | None) -> None:
        self._history, self._baselines = history, baselines
        if self.isVisible():
            self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._colour()
        self._draw()
        if len(self._plots) < len(_TITLES):
            self._builder.start(10)
        super().showEvent(event)

    def _build_next(self) -> None:
        index = len(self._plots)
        name, axes = list(_TITLES)[index], {"left": _Axis("left"), "bottom": _Axis("bottom", " s")}
        plot = self._plots[name] = pg.PlotItem(axisItems=axes, enableMenu=False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        self.curves[name] = pg.PlotCurveItem()
        plot.addItem(self.curves[name])
        self.lead_ins[name] = plot.plot(symbol="o", symbolSize=5, symbolPen=None)
        if name == "episode_steps":
            for label, along in (("random", 0.78), ("oracle", 0.18)):
                places = {"position": along, "anchors": [(0.5, 0.85)] * 2}
                self.lines[label] = pg.InfiniteLine(angle=0, label=label, labelOpts=places)
                plot.addItem(self.lines[label])
        if len(self._plots) == len(_TITLES):
            self._builder.stop()
            self._colour()
            self._draw()
            for index, plot in enumerate(self._plots.values()):
                self.ci.addItem(plot, *divmod(index, 2))

    def _colour(self) -> None:
        colours, font = self._theme.colours, self.font()
        font.setPointSizeF(0.8 * font.pointSizeF())
        self.setBackground(colours.panel)
        for name, plot in self._plots.items():
            plot.setTitle(_TITLES[name], color=colours.text, size=f"{self.font().pointSizeF()}pt")
            plot.titleLabel.setMaximumHeight(self.fontMetrics().height())
            plot.layout.setRowFixedHeight(0, self.fontMetrics().height())
            self.curves[name].setPen(pg.mkPen(colours.accent, width=1.6))
            self.lead_ins[name].setPen(colours.accent, width=1.6, style=Qt.PenStyle.DotLine)
            self.lead_ins[name].setSymbolBrush(colours.accent)
            for axis in map(plot.getAxis, ("left", "bottom")):
                axis.setPen(colours.border)
                axis.setTextPen(colours.muted)
                axis.setTickFont(font)
            plot.getAxis("left").setWidth(2.5 * self.fontMetrics().height())
        for line, colour in zip(self.lines.values(), colours.sources[::2], strict=False):
            line.setPen(pg.mkPen(colour, style=Qt.PenStyle.DashLine))
            line.label.setColor(colour)
            line.label.setFont(font)

    def _draw(self) -> None:
        table = np.array(self._history, float).reshape(-1, len(Metrics._fields))
        columns = dict(zip(Metrics._fields, table.T, strict=True))
        untrained, *reference_steps = self._baselines or Baselines({}, np.nan, np.nan)
        end_s = columns["time_s"].max(initial=10)
        for name, plot in self._plots.items():
            known, scale = np.isfinite(columns[name]), 100 if name == "win_rate" else 1
            time_s, values = columns["time_s"][known], scale * columns[name][known]
            self.curves[name].setData(time_s, values)
            lead_in = [scale * untrained[name], *values[:1]] if name in untrained else []
            self.lead_ins[name].setData([0, *time_s[:1]][: len(lead_in)], lead_in)
            extra = reference_steps if name == "episode_steps" and untrained else ()
            shown = [*values, *lead_in, *np.multiply(extra, 1.35)]  # with room for their names
            spread = np.array([0, 1e-3, *shown]) if shown else np.arange(2)
            plot.setRange(
                xRange=(0, end_s),
                yRange=_RANGES.get(name, (np.nanmin(spread), np.nanmax(spread))),
                padding=0.04,
            )
        for name, line in self.lines.items():
            steps = getattr(self._baselines, name, np.nan)
            line.setVisible(bool(np.isfinite(steps)))
            line.setValue(np.nan_to_num(steps))

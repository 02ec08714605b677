"""One analysis on show: the sphere and the flat map, over a summary and the timeline."""

from functools import cache, partial

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QSizePolicy,
    QSplitter,
    QWidget,
)

from seldcore.evaluation.frames import SCORED_FRAME_S
from seldcore.evaluation.metrics import METRICS
from seldcore.localisation.settings import PRESETS, SLIDERS, LocateSettings
from seldcore.wording import clock, counted
from seldviz.gui.localisation.analysis import Analysis
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.sphere_frames import frame_at_playhead
from seldviz.gui.localisation.views.settings_words import differing, phrases
from seldviz.gui.localisation.views.timeline import Timeline
from seldviz.gui.shared.flat_view import FlatView
from seldviz.gui.shared.globe import shared_globe
from seldviz.gui.shared.labels import ElidedLabel
from seldviz.gui.shared.panels import card
from seldviz.gui.shared.sphere_view import SphereView
from seldviz.gui.shared.theme import Theme

_FIRST_RUN = " The first run after installing also compiles, which can take half a minute."
_HEADLINE_METRICS = {"doa_error_deg": "Error ", "frame_recall": "recall ", "f20": "F "}
"""The metrics above the timeline, each with its short name for a narrow window."""


def _compared(settings: LocateSettings, other: LocateSettings) -> tuple[str, str]:
    """One side's settings in full, and in brief: only those that tell it from the other side."""
    preset = PRESETS[settings.preset]
    telling = differing(settings, other if other.preset == settings.preset else preset)
    every = [*(name for name in differing(settings, preset) if name not in SLIDERS), *SLIDERS]
    full, brief = ([settings.preset, *phrases(settings, names)] for names in (every, telling))
    return ", ".join(full), ", ".join(brief)


def _from_to(start_s: float, end_s: float) -> str:
    """A shorter stretch gets more decimals, so that its ends always read differently."""
    decimals = 1 + (end_s - start_s < 10) + (end_s - start_s < 1)
    return f" from {clock(start_s, decimals)} to {clock(end_s, decimals)}"


def _assumptions(reference_frame_s: float | None) -> tuple[str, str]:
    """What the scores assume, in full and in brief."""
    scored = f"{1000 * SCORED_FRAME_S:g} ms"
    if reference_frame_s is None or reference_frame_s == SCORED_FRAME_S:
        return f"{scored} frames, blind to class", f"{scored}, class-blind"
    read = f"{1000 * reference_frame_s:g} ms labels"
    return f"{read} in {scored} frames, blind to class", f"{read}, class-blind"


class AnalysisView(QSplitter):
    def __init__(self, model: LocateModel, analysis: Analysis, theme: Theme) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._model, self._analysis = model, analysis
        self.sphere, self.flat = SphereView(theme), FlatView(theme)
        self.sphere.has_globe = False
        self.timeline = Timeline(model, analysis, theme)
        self.summary, self.scores = ElidedLabel(role="hint"), ElidedLabel(role="heading")
        self._sphere_card, self._flat_card = card(self.sphere), card(self.flat)
        self._wanted = {"sphere", "flat"}
        self.has_sphere = True
        """False once it has turned out that there is no OpenGL."""
        # The summary says "analysing" once the first timer has run out, and mentions compiling if
        # there is still no result when the second has.
        self._grace, self._first_seconds = QTimer(self), QTimer(self)
        for timer in (self._grace, self._first_seconds):
            timer.setSingleShot(True)
            timer.timeout.connect(self._show_summary)

        self.maps = QSplitter()
        self.maps.addWidget(self._sphere_card)
        self.maps.addWidget(self._flat_card)
        heading = self.heading = QWidget()
        heading.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._heading = QBoxLayout(QBoxLayout.Direction.LeftToRight, heading)
        self._heading.setContentsMargins(6, 1, 6, 0)
        self._heading.setSpacing(0)
        self._heading.addWidget(self.summary, 1)
        self.assumed = ElidedLabel(role="hint")
        scored = QHBoxLayout()
        scored.setSpacing(8)
        scored.addWidget(self.scores)
        scored.addWidget(self.assumed)
        scored.addStretch()
        self._heading.addLayout(scored)
        self.addWidget(self.maps)
        lower = card(heading, self.timeline)
        if layout := lower.layout():  # It shrinks to its heading when another view fills the tab.
            layout.setSizeConstraint(QLayout.SizeConstraint.SetMinAndMaxSize)
        self.addWidget(lower)
        for splitter in (self, self.maps):
            splitter.setChildrenCollapsible(False)
            splitter.setHandleWidth(6)

        for signal in (
            *(analysis.changed, analysis.maps.arrived, model.player.moved),
            *(model.selection.changed, model.layers_changed, model.reference_changed),
        ):
            signal.connect(self._show_frame)
        analysis.changed.connect(self._show_summary)
        analysis.worker.cancelled.connect(self._show_summary)
        analysis.worker.failed.connect(self._show_summary)
        model.comparison_changed.connect(self._arrange)
        model.settings_changed.connect(self._show_summary)
        analysis.worker.started.connect(self._begin)
        if analysis is model.analysis:
            self.sphere.picked.connect(self._pick)
            self.flat.picked.connect(self._pick)
        self._arrange()

    def start_opengl(self) -> None:
        """Find out whether there can be a sphere. That is slow, so the window is shown first."""
        self.has_sphere = self.sphere.has_globe = shared_globe() is not None
        self.sphere.update()
        self._arrange()

    @property
    def views(self) -> dict[str, QWidget]:
        sphere: dict[str, QWidget] = {"Sphere": self.sphere} if self.has_sphere else {}
        return sphere | {"Flat map": self.flat, "Timeline": self.timeline}

    def show_views(self, names: set[str]) -> None:
        """Show these of "sphere" and "flat"."""
        self._wanted = names
        self._arrange()

    def _arrange(self) -> None:
        comparing, wanted = self._model.comparing, self._wanted
        sphere = "sphere" in wanted and self.has_sphere
        flat = not sphere if comparing or not self.has_sphere else "flat" in wanted
        self.maps.setVisible(bool(wanted))
        self._sphere_card.setVisible(sphere)
        self._flat_card.setVisible(flat)
        direction = QBoxLayout.Direction
        self._heading.setDirection(direction.TopToBottom if comparing else direction.LeftToRight)
        self._show_summary()
        self._show_frame()

    def _begin(self) -> None:
        self._grace.start(300)  # A slider's results come sooner, so a drag does not flicker.
        self._first_seconds.start(4000)
        self._show_summary()

    def _pick(self, identity: int) -> None:
        modifiers = QApplication.keyboardModifiers()
        self._model.selection.pick(identity, bool(modifiers & Qt.KeyboardModifier.ControlModifier))

    def _show_frame(self) -> None:
        """One action can change the model a dozen times, so the frame is made only to be drawn."""
        shown = cache(partial(frame_at_playhead, self._model, self._analysis))
        self.sphere.show_when_drawn(shown)
        self.flat.show_when_drawn(shown)

    def _show_summary(self) -> None:
        model, analysis = self._model, self._analysis
        sources, peaks = len(analysis.sources), len(analysis.clusters.time_s)
        outliers = int((analysis.clusters.numbers == 0).sum())
        counts = sources, len(analysis.sources.events), peaks, outliers
        text = " · ".join(map(counted, counts, ("source", "event", "peak", "outlier")))
        start_s, end_s = analysis.clusters.span
        if not model.live and (start_s, end_s) != model.view.extent:
            text += _from_to(start_s, end_s)
        if unapplied := analysis.sources.unapplied_edits * analysis.complete:
            text += f" · {counted(unapplied, 'edit')} not applied"
        working = analysis.worker.busy and not (analysis.complete or model.live)
        stale = working and not (self._grace.isActive() and end_s)
        if not analysis.complete and not analysis.worker.busy and model.take:
            text = "Stopped early; F5 goes on. " + (text if end_s else "")
        elif not end_s:
            compiling = analysis.worker.busy and not self._first_seconds.isActive()
            text = "Analysing…" + _FIRST_RUN * compiling
        elif stale:
            text += " · analysing…"
        self.summary.brief = text.replace(
            f" · {counted(peaks, 'peak')} · {counted(outliers, 'outlier')}", ""
        )
        if model.comparing:
            ours = analysis is model.analysis
            side, other = ("Sliders", model.pinned) if ours else ("Pinned", model.analysis)
            found = "analysing…" if stale else counted(sources, "source")
            full, brief = _compared(analysis.settings, other.settings)
            text, self.summary.brief = f"{side}: {found} · {full}", f"{side}: {found} · {brief}"
        self.summary.setText(text)
        self._show_scores(analysis.scores.metrics() if analysis.scores and not stale else {})

    def _show_scores(self, scores: dict[str, float]) -> None:
        values = {name: METRICS[name].text(scores[name]) for name in scores}
        texts = {name: f"{METRICS[name].label} {value}" for name, value in values.items()}
        shown = [name for name in _HEADLINE_METRICS if name in values]
        self.scores.brief = " · ".join(_HEADLINE_METRICS[name] + values[name] for name in shown)
        self.scores.setText("  ·  ".join(texts[name] for name in shown))
        self.scores.setToolTip("\n".join(f"{texts[name]}: {METRICS[name].help}" for name in texts))
        full, brief = _assumptions(self._model.reference_source.frame_s) if scores else ("", "")
        self.assumed.brief = brief
        self.assumed.setText(full)
        # Where room is short, the scores take their brief form before these two are cut.
        self.assumed.setMinimumWidth(self.assumed.fontMetrics().horizontalAdvance(brief) + 2)
        self.summary.setMinimumWidth(8 * self.fontMetrics().height())

"""Where each view and panel lies, which the user can change and the tab remembers."""

from collections.abc import Mapping

from PyQt6.QtCore import QEvent, QObject, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import QHBoxLayout, QSplitter, QTabWidget, QVBoxLayout, QWidget

from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.localisation.views.analysis_view import AnalysisView
from seldviz.gui.shared.kept_layout import KeptLayout
from seldviz.gui.shared.panels import Scrolling, card, focus_within
from seldviz.gui.shared.preferences import preferences, remembered_list
from seldviz.gui.shared.theme import Theme

_PARTS = ("sphere", "flat", "side")


class LocateWorkspace(QSplitter):
    arranged = pyqtSignal()

    def __init__(
        self,
        model: LocateModel,
        theme: Theme,
        transport: QWidget,
        upper: Mapping[str, QWidget],
        lower: Mapping[str, QWidget],
    ) -> None:
        """`upper` and `lower` are the side's two sets of tabs."""
        super().__init__()
        self._model, self._theme = model, theme
        self.analysis_view = AnalysisView(model, model.analysis, theme)
        self.pinned_view: AnalysisView | None = None
        self._resized = QTimer(self)
        self._resized.setSingleShot(True)
        self._resized.timeout.connect(self._line_up)
        self._analysis_views = QHBoxLayout()
        self._analysis_views.addWidget(self.analysis_view, 1)
        main = QWidget()
        column = QVBoxLayout(main)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addLayout(self._analysis_views, 1)
        column.addWidget(transport)

        self._side = QSplitter(Qt.Orientation.Vertical)
        self._tabs: dict[str, tuple[QTabWidget, int]] = {}
        for panels in (upper, lower):
            tabs = QTabWidget()
            tabs.setProperty("role", "side")
            for name, panel in panels.items():
                area = Scrolling(panel)
                area.setBackgroundRole(QPalette.ColorRole.Base)
                self._tabs[name] = tabs, tabs.addTab(area, name)
            self._side.addWidget(card(tabs))
        # Under a lesson's strip, the sliders scroll before the table is down to two lines.
        tabs.setMinimumHeight(round(9.5 * self.fontMetrics().height()))
        self._first_panel = next(iter(upper.values()))
        self.focusable: dict[str, QWidget] = {
            **upper,
            **lower,
            "Sphere": self.analysis_view.sphere,
            "Timeline": self.analysis_view.timeline,
        }
        self.addWidget(main)
        self.addWidget(self._side)
        self.setStretchFactor(0, 1)
        self._side.setStretchFactor(1, 1)
        # These keys are in users' stored preferences, so they must not change.
        splitters = {
            "locate/across": self,
            "locate/side": self._side,
            "locate/stage": self.analysis_view,
            "locate/skies": self.analysis_view.maps,
        }
        for splitter in (self, self._side):
            splitter.setChildrenCollapsible(False)
            splitter.setHandleWidth(6)
        self.parts = set(_PARTS)
        self._kept = KeptLayout(theme, splitters, self._fit)
        for name in remembered_list("locate/hidden"):
            self.show_part(name, False)
        model.comparison_changed.connect(self._show_comparison)

    def start_opengl(self) -> None:
        self.analysis_view.start_opengl()
        self.arranged.emit()

    def show_part(self, name: str, shown: bool) -> None:
        """Show or hide the "sphere", the "flat" map or the "side" panels."""
        self.parts = self.parts | {name} if shown else self.parts - {name}
        self.arrange()

    def arrange(self) -> None:
        self._side.setVisible("side" in self.parts)
        if self.pinned_view:
            self.pinned_view.setVisible(self._model.comparing)
        for view in filter(None, (self.analysis_view, self.pinned_view)):
            view.show_views(self.parts - {"side"})
        self.arranged.emit()

    def show_panel(self, name: str) -> None:
        tabs, index = self._tabs[name]
        tabs.setCurrentIndex(index)
        self.show_part("side", True)

    def go_to(self, name: str) -> None:
        """Move the keyboard focus to one of `focusable`."""
        if name in self._tabs:
            self.show_panel(name)
        focus_within(self.focusable[name])

    def reset_layout(self) -> None:
        for name in _PARTS:
            self.show_part(name, True)
        self._fit()

    def remember_layout(self) -> None:
        preferences().setValue("locate/hidden", sorted(set(_PARTS) - self.parts))
        self._kept.remember()

    def _fit(self) -> None:
        em = self.fontMetrics().height()
        self.setSizes([1, (24 if self._theme.scale == 1 else 20) * em])
        self._side.setSizes([self._first_panel.heightForWidth(23 * em) + round(2.5 * em), 1])
        self.analysis_view.setSizes([4200, 5800])
        self.analysis_view.maps.setSizes([3900, 5500])

    def _show_comparison(self) -> None:
        if self._model.comparing and self.pinned_view is None:
            pinned = self.pinned_view = AnalysisView(self._model, self._model.pinned, self._theme)
            self._analysis_views.insertWidget(0, pinned, 1)
            pinned.start_opengl()
            for maps in (pinned.maps, self.analysis_view.maps):
                maps.installEventFilter(self)
            for one, other in ((pinned, self.analysis_view), (self.analysis_view, pinned)):
                one.splitterMoved.connect(lambda *_, a=one, b=other: b.setSizes(a.sizes()))
                one.sphere.turned.connect(other.sphere.look_from)
        if self.pinned_view:
            self.arrange()
            self._line_up()
            self.pinned_view.sphere.look_from(*self.analysis_view.sphere.eye_deg)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.Resize:
            self._resized.start()
        return False

    def _line_up(self) -> None:
        if self.pinned_view:
            self.pinned_view.setSizes(self.analysis_view.sizes())

"""Where the room, the panels and the controls lie, which the user can change and the tab keeps."""

from PyQt6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from seldviz.gui.shared.kept_layout import KeptLayout
from seldviz.gui.shared.panels import Scrolling, card, focus_within
from seldviz.gui.shared.preferences import preferences
from seldviz.gui.shared.theme import Theme


class WorldWorkspace(QSplitter):
    def __init__(self, room: QWidget, sphere: QWidget, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.panels, self.sides = QTabWidget(), QTabWidget()
        self.tabs: dict[str, tuple[QTabWidget, QWidget]] = {}
        middle = QWidget()
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(card(self.panels), 2)
        column.addWidget(card(sphere), 1)
        self.setChildrenCollapsible(False)
        for index, (part, stretch) in enumerate(((room, 3), (middle, 2), (self.sides, 0))):
            self.addWidget(part)
            self.setStretchFactor(index, stretch)
        self._kept = KeptLayout(theme, {"otoworld/across": self}, self.reset_layout)

    def add_panel(self, title: str, widget: QWidget) -> None:
        self.tabs[title] = self.panels, widget
        self.panels.addTab(widget, title)

    def add_side(self, title: str, widget: QWidget) -> None:
        area = Scrolling(widget, spare_width=16)
        self.tabs[title] = self.sides, area
        self.sides.addTab(area, title)

    def show_panel(self, title: str) -> None:
        tabs, widget = self.tabs[title]
        tabs.setCurrentWidget(widget)

    def go_to(self, title: str) -> None:
        self.show_panel(title)
        focus_within(self.tabs[title][1])

    def reset_layout(self) -> None:
        self.setSizes([round(size * self._theme.scale) for size in (545, 420, 290)])

    def remember_layout(self) -> None:
        self._kept.remember()
        preferences().setValue("otoworld/panel", self.panels.currentIndex())
        preferences().setValue("otoworld/side", self.sides.currentIndex())

    def recall_panels(self) -> None:
        """Bring the remembered panels to the front, once they have all been added."""
        self.panels.setCurrentIndex(preferences().value("otoworld/panel", 0, int))
        self.sides.setCurrentIndex(preferences().value("otoworld/side", 0, int))

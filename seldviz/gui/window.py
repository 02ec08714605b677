"""The main window: tabs, menus, the sound controls and the status bar."""

from collections import defaultdict
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PyQt6.QtCore import QByteArray, QSize, Qt
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PyQt6.QtWidgets import (
    QMainWindow,
    QMenu,
    QMenuBar,
    QMessageBox,
    QStatusBar,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from seldviz.gui.lessons.course import Course
from seldviz.gui.lessons.menu import LessonMenu
from seldviz.gui.lessons.presentation import Presentation
from seldviz.gui.shared.actions import Menus, choice_menu, make_action
from seldviz.gui.shared.audio_bar import AudioBar
from seldviz.gui.shared.audio_output import AudioOutput
from seldviz.gui.shared.dialogs import ask_open
from seldviz.gui.shared.jobs import Worker
from seldviz.gui.shared.key_sheet import KeySheet
from seldviz.gui.shared.page import Page
from seldviz.gui.shared.paint_pacer import PaintPacer
from seldviz.gui.shared.preferences import preferences
from seldviz.gui.shared.progress_strip import show_progress
from seldviz.gui.shared.theme import Theme
from seldviz.gui.tabs import TABS, import_ahead
from seldviz_resources import ROOT

_LEAST_LINES = QSize(74, 42)
"""The smallest window, in heights of a line of type."""


class MainWindow(QMainWindow):
    def __init__(self, tab: str = "Locate") -> None:
        super().__init__()
        self.setWindowTitle("seldviz")
        self.setWindowIcon(QIcon(str(ROOT / "icons" / "seldviz.svg")))
        self.setAcceptDrops(True)
        self.theme = Theme(preferences().value("theme", "system", str))
        self._pacer = PaintPacer(self)
        self.theme.changed.connect(self._pacer.pause)
        self.output = AudioOutput()
        self.output.failed.connect(self.complain)
        self.pages: dict[str, Page] = {}
        self._active: Page
        """The one whose menus are shown. `current_page` may still have to be built."""
        self._menu_bar, self._status_bar = QMenuBar(), QStatusBar()
        self.setMenuBar(self._menu_bar)
        self.setStatusBar(self._status_bar)
        # It is tall enough for a Cancel button, so that the views keep still when one appears.
        self._status_bar.setMinimumHeight(2 * self.fontMetrics().height())
        self._shown_menus: list[QMenu] = []
        self.tabs = QTabWidget()
        self.course = Course(self.page)
        self.lessons = LessonMenu(self, self.course)
        self.presentation = Presentation(self, self.theme, lambda: self._active)
        self.menus = self._own_menus()
        self.course.step_shown.connect(self.show_tab)
        self.course.step_shown.connect(self.presentation.refresh)
        self._importer = Worker(self)
        for worker in (self.course.worker, self._importer):
            worker.failed.connect(self.complain)
        show_progress(self._status_bar, self.course.worker)

        self.audio_bar = AudioBar(self.output, self._mute)
        self.tabs.setCornerWidget(self.audio_bar, Qt.Corner.TopRightCorner)
        self._tab_layouts = {name: QVBoxLayout() for name in TABS}
        for name, layout in self._tab_layouts.items():
            layout.setContentsMargins(0, 0, 0, 0)
            holder = QWidget()
            holder.setLayout(layout)
            self.tabs.addTab(holder, name)
        central = QWidget()
        column = QVBoxLayout(central)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.tabs, 1)
        column.addWidget(self.lessons.panel)
        self.setCentralWidget(central)
        self.tabs.setCurrentIndex(list(TABS).index(tab))
        self.tabs.currentChanged.connect(self._switch_to)
        self._activate()
        self.resize(1280, 720)
        room = screen.availableSize() if (screen := self.screen()) else self.size()
        # Left to the layouts, large type would push the window past the screen's edge.
        self.setMinimumSize((_LEAST_LINES * self.fontMetrics().height()).boundedTo(0.95 * room))
        if room.height() < 760:  # The window and its title bar would not fit.
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(preferences().value("geometry", QByteArray(), QByteArray))

    @property
    def current_page(self) -> Page:
        return self.page(list(TABS)[self.tabs.currentIndex()])

    def page(self, name: str) -> Page:
        """The tab of that name, built if this is its first use."""
        if name not in self.pages:
            page = self.pages[name] = TABS[name](self.output, self.theme)
            self._tab_layouts[name].addWidget(page)
            page.show()  # It is shown at once, so that it can take the focus.
            page.status.connect(lambda text: self._status_bar.showMessage(text, 8000))
            page.recording_offered.connect(
                lambda *offer: self.show_tab("Locate").open_recording(*offer)
            )
            page.views_changed.connect(self.presentation.refresh)
            page.worker_added.connect(partial(show_progress, self._status_bar))
            for worker in page.workers:
                show_progress(self._status_bar, worker)
            self._pacer.pause()
        return self.pages[name]

    def show_tab(self, name: str) -> Page:
        page = self.page(name)
        self.tabs.setCurrentIndex(list(TABS).index(name))
        if self._importer.busy:
            self._activate()
        return page

    def complain(self, error: BaseException) -> None:
        self.current_page.complain(error)

    def _switch_to(self, index: int) -> None:
        if list(TABS)[index] in self.pages:
            self._activate()
        else:  # Soon after the start, the tab's imports can take a third of a second.
            self._importer.submit("", lambda _: import_ahead(), lambda _: self._activate())

    def _activate(self) -> None:
        self._importer.cancel()
        current = self._active = self.current_page
        self.presentation.show_alone(None)
        for page in self.pages.values():
            if page is not current:
                page.set_active(False)
        for old in self._shown_menus:
            old.clear()
            old.deleteLater()
        self._menu_bar.clear()
        self._shown_menus = []
        for title in dict.fromkeys(["&File", *current.menus, *self.menus]):
            menu = QMenu(title, self)
            for entry in [*current.menus.get(title, []), None, *self.menus.get(title, [])]:
                if isinstance(entry, QMenu):
                    menu.addMenu(entry)
                elif entry:
                    menu.addAction(entry)
                else:
                    menu.addSeparator()
            self._menu_bar.addMenu(menu)
            self._shown_menus.append(menu)
        current.set_active(True)

    def _own_menus(self) -> Menus:
        action, output = partial(make_action, self), self.output
        names = {name: name.title() for name in ("system", "light", "dark")}
        themes = choice_menu(
            self, "&Theme", lambda: names, self._choose_theme, lambda: self.theme.name
        )
        self._mute = action("&Mute", output.set_muted, "Ctrl+M", checked=output.muted)
        menus: Menus = defaultdict(list)
        menus["&File"] += [action("&Quit", self.close, "Ctrl+Q")]
        menus["&View"] += [
            action(f"{name} tab", partial(self.tabs.setCurrentIndex, at), f"Ctrl+{at + 1}")
            for at, name in enumerate(TABS)
        ]
        menus["&View"] += [themes, None, *self.presentation.entries]
        menus["S&ound"] += [
            self._mute,
            action("&Louder", lambda: output.set_volume(min(output.volume + 5, 100)), "Ctrl+Up"),
            action("&Quieter", lambda: output.set_volume(max(output.volume - 5, 0)), "Ctrl+Down"),
            None,
            action("Listen through a &SOFA head…", self._choose_head),
            action("Listen through the &computed head", partial(output.use_head, None)),
        ]
        output.head_changed.connect(
            lambda: self._status_bar.showMessage(f"Listening through: {output.head.name}", 8000)
        )
        menus["&Lessons"] += self.lessons.entries
        menus["&Help"] += [action("&Keys", self.show_keys, "F1"), action("&About", self._about)]
        return menus

    def _choose_theme(self, name: str) -> None:
        preferences().setValue("theme", name)
        self.theme.choose(name)

    def _choose_head(self) -> None:
        if path := ask_open(self, "Listen through a SOFA head", "SOFA (*.sofa)"):
            self.output.use_head(path)

    def show_keys(self) -> KeySheet:
        sections = {"Everywhere": self.menus} | {name: self.page(name).menus for name in TABS}
        sheet = KeySheet(self, sections)
        sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        sheet.show()
        return sheet

    def _about(self) -> None:
        QMessageBox.about(
            self,
            "About seldviz",
            f"seldviz {version('seldviz')}: see and hear spatial audio.\n\n"
            "Locate follows Green and Murphy, “Sound source localisation in Ambisonic audio using "
            "peak clustering” (2019). OtoWorld follows Ranadive and others, “OtoWorld: towards "
            "learning to separate by learning to move” (2020).",
        )

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and _dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (paths := _dropped_paths(event)):
            self.current_page.open_paths(paths)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if event and not all(page.may_close() for page in self.pages.values()):
            event.ignore()
            return
        self.presentation.show_alone(None)
        geometry = self.presentation.geometry_before or self.saveGeometry()
        preferences().setValue("geometry", geometry)
        self.hide()
        self.course.worker.shut_down()
        self._importer.shut_down()
        self.output.shut_down()
        for page in self.pages.values():
            page.shut_down()


def _dropped_paths(event: QDropEvent) -> list[Path]:
    data = event.mimeData()
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []

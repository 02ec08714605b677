"""What the window gives a tab, and what it asks of one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu, QVBoxLayout, QWidget

from seldcore.audio.recording import Recording
from seldcore.errors import InputError
from seldcore.spatial.tracks import Track
from seldviz.gui.shared.actions import Menus, choice_menu, make_action
from seldviz.gui.shared.audio_output import AudioOutput
from seldviz.gui.shared.banner import Banner
from seldviz.gui.shared.jobs import Worker, explain
from seldviz.gui.shared.theme import Theme


class Page(QWidget):
    """A tab. The window shows its `menus`, and so its shortcuts, while it is in front."""

    status = pyqtSignal(str)
    """A passing remark for the status bar."""
    views_changed = pyqtSignal()
    """What `companions` gives may have changed."""
    worker_added = pyqtSignal(object)
    recording_offered = pyqtSignal(object, object)
    """A `Recording` and its reference, a list of `Track`, for the Locate tab to open."""

    def __init__(self, output: AudioOutput, theme: Theme) -> None:
        super().__init__()
        self.output, self.theme = output, theme
        self.menus: Menus = defaultdict(list)
        self.workers: list[Worker] = []
        self.banner = Banner()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(8, 6, 8, 0)
        self.column.addWidget(self.banner)

    def action(
        self,
        menu: str,
        text: str,
        slot: Callable[..., object],
        keys: str | Sequence[str] = (),
        icon: str = "",
        checked: bool | None = None,
    ) -> QAction:
        """Make an action, at the end of the menu with that title ("&File", "&Edit", "&View", …)."""
        action = make_action(self, text, slot, keys, icon, checked)
        self.menus[menu].append(action)
        return action

    def choice_menu(self, menu: str, title: str, *callbacks: Any) -> QMenu:
        """Add what `actions.choice_menu` makes to the end of the menu with that title."""
        self.menus[menu].append(submenu := choice_menu(self, title, *callbacks))
        return submenu

    def separate(self, menu: str) -> None:
        self.menus[menu].append(None)

    def watch(self, worker: Worker) -> Worker:
        """Show the worker's progress and errors, and stop it when the window closes."""
        self.workers.append(worker)
        worker.failed.connect(self.complain)
        self.worker_added.emit(worker)
        return worker

    def complain(self, error: BaseException) -> None:
        self.banner.say(explain(error))

    def attempt(self, work: Callable[..., object], *arguments: Any) -> bool:
        """Do quick work that may refuse its input, and say whether it was done."""
        try:
            work(*arguments)
        except InputError as error:
            self.complain(error)
            return False
        return True

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Take files that were dropped on the tab."""

    def open_recording(self, recording: Recording, reference: Sequence[Track]) -> None:
        """Open a recording that another tab has made."""

    def set_active(self, active: bool) -> None:
        """The tab has come to the front, or left it. Only the one in front makes sound."""

    def views(self) -> dict[str, QWidget]:
        """The views that can fill the tab by themselves, by name."""
        return {}

    def companions(self, name: str) -> list[QWidget]:
        """What stays on show with that view when it fills the tab."""
        return []

    def rearrange(self) -> None:
        """Show and hide what the tab's state asks for, after one view has filled it."""

    def may_close(self) -> bool:
        """Whether the window may close. This is the place to ask about unsaved work."""
        return True

    def shut_down(self) -> None:
        for worker in self.workers:
            worker.shut_down()

"""Actions, and the buttons that stand for them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import qtawesome
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QMenu, QToolButton, QWidget

Menus = defaultdict[str, list[QAction | QMenu | None]]
"""Each menu's title and entries. None is a separator."""


def make_action(
    parent: QWidget,
    text: str,
    slot: Callable[..., object],
    keys: str | Sequence[str] = (),
    icon: str = "",
    checked: bool | None = None,
) -> QAction:
    """`icon` is a Material Design name. With `checked`, it toggles and `slot` gets the state."""
    action = QAction(text, parent)
    action.setShortcuts([QKeySequence(key) for key in ([keys] if isinstance(keys, str) else keys)])
    if keys:
        shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{action.toolTip()} ({shown})")
    if icon:
        set_icon(action, icon)
    if checked is None:
        action.triggered.connect(lambda: slot())
    else:
        action.setCheckable(True)
        action.setChecked(checked)
        action.triggered.connect(slot)
    return action


def choice_menu(
    parent: QWidget,
    title: str,
    choices: Callable[[], Mapping[Any, str]],
    choose: Callable[[Any], object],
    current: Callable[[], object] = lambda: None,
) -> QMenu:
    """A submenu that lists `choices()`, keys and their names, anew each time that it opens.

    `choose` is called with the chosen key, and the entry whose key is `current()` is ticked.
    """
    submenu = QMenu(title, parent)

    def fill() -> None:
        submenu.clear()
        for key, name in choices().items():
            entry = make_action(submenu, name.replace("&", "&&"), partial(choose, key))
            entry.setCheckable(key == current())
            entry.setChecked(key == current())
            submenu.addAction(entry)
        if submenu.isEmpty() and (nothing := submenu.addAction("None")):
            nothing.setEnabled(False)

    submenu.aboutToShow.connect(fill)
    return submenu


def set_icon(action: QAction, icon: str) -> None:
    action.setIcon(qtawesome.icon(f"mdi6.{icon}"))
    action.setIconVisibleInMenu(False)


def tool_button(action: QAction, with_text: bool = False, role: str = "") -> QToolButton:
    """`role` may be "chip" or "transport"."""
    button = QToolButton()
    button.setProperty("role", role)
    button.setDefaultAction(action)
    button.setAutoRaise(not with_text)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button

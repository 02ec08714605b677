"""Light and dark colours, for Qt's widgets and for what we draw ourselves."""

from dataclasses import dataclass

import qtawesome
from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import QApplication

from seldcore.plotting.colours import SOURCE_COLOURS
from seldviz_resources import ROOT


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    control: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    warning: str
    unclaimed: str = "#7189a3"
    """For a cluster that belongs to no source."""
    sources: tuple[str, ...] = SOURCE_COLOURS

    def source(self, index: int) -> str:
        return self.sources[index % len(self.sources)]


THEMES = {
    "dark": Colours(
        *("#1b1e24", "#12151a", "#2b303a", "#3b424f", "#e6e9ee", "#9ba4b3"),
        *("#56b4e9", "#0b1620", "#4a3416"),
    ),
    "light": Colours(
        *("#f1f3f6", "#ffffff", "#fbfcfd", "#c9cfd8", "#1b1f27", "#5a6372"),
        *("#0069aa", "#ffffff", "#ffe9bf"),
    ),
}

_STYLE = """
QLabel[role="hint"], QLabel[role="help"] {{ color: {muted}; font-size: {small}pt; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QFrame[role="card"] {{ background: {panel}; border: 1px solid {border}; border-radius: 6px; }}
QFrame[role="banner"] {{ background: {warning}; border-radius: 6px; }}
QFrame[role="lesson"] {{ background: {panel}; border: 1px solid {accent}; border-radius: 6px;
    margin: 4px 8px 0; }}
QLabel[role="task"] {{ color: {accent}; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {border}; }}
SettingControl > QDoubleSpinBox {{ min-width: 6em; background-color: {control}; }}
QLabel[role="pace"] {{ color: {muted}; font-size: {small}pt; min-width: 4.5em; }}
QTabBar {{ font-size: {normal}pt; }}
QTabBar::tab {{ padding: 7px 16px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:hover, QTabBar::tab:focus {{ color: {text}; background: {control}; }}
QTabWidget[role="side"] QTabBar::tab {{ padding: 4px 12px; }}
QToolButton {{ qproperty-iconSize: {icon}px; }}
QToolButton[role="transport"] {{ qproperty-iconSize: {large_icon}px; }}
QToolButton:checked {{ background: {control}; border: 1px solid {accent}; border-radius: 3px; }}
QToolButton:checked:focus {{ border-color: {text}; }}
QToolButton[role="chip"] {{ color: {muted}; border: 1px solid {border}; border-radius: 10px;
    padding: 2px 4px; font-size: {small}pt; }}
QToolButton[role="chip"]:checked {{ color: {text}; background: {control}; border-color: {accent}; }}
QToolButton[role="chip"]:hover, QToolButton[role="chip"]:focus {{ border-color: {text}; }}
QToolButton[role="chip"]:disabled {{ color: {border}; background: none; border-color: {border}; }}
QToolButton[role="switch"] {{ color: {muted}; border: 1px solid {border}; border-radius: 0;
    padding: 2px 3px; font-size: {small}pt; }}
QToolButton[role="switch"]:checked {{ color: {on_accent}; background: {accent};
    border-color: {accent}; }}
QToolButton[role="switch"]:hover, QToolButton[role="switch"]:focus {{ border-color: {text}; }}
QToolButton[role="switch"]:disabled {{ color: {border}; }}
QToolButton[role="switch"]:checked:disabled {{ color: {muted}; background: {control};
    border-color: {border}; }}
QScrollBar {{ background: {panel}; border: 0; border-radius: 5px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar::handle {{ background: {border}; border-radius: 4px; margin: 1px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QCheckBox::indicator {{ width: {box}px; height: {box}px; border: 1px solid {muted};
    border-radius: 2px; background: {panel}; }}
QCheckBox::indicator:checked {{ background: #1678b8; border-color: #1678b8; image: url("{tick}"); }}
QCheckBox::indicator:focus {{ border-color: {text}; }}
QCheckBox::indicator:disabled {{ background: {border}; border-color: {border}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QTableView {{ selection-background-color: {border}; selection-color: {text}; }}
QMenu {{ background: {control}; border: 1px solid {border}; padding: 4px; }}
QMenu::item {{ padding: 3px 22px 3px 8px; border-radius: 3px; }}
QMenu::item:selected {{ background: {accent}; color: {on_accent}; }}
QMenu::item:disabled {{ color: #7d8490; }}
QMenu::separator {{ height: 1px; background: {border}; margin: 3px 4px; }}
QProgressBar {{ background: {border}; border: 0; border-radius: 4px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 4px; }}
QSplitter::handle {{ background: transparent; }}
QSlider {{ min-height: 18px; }}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {border}; }}
QSlider::sub-page:horizontal {{ border-radius: 2px; background: {accent}; }}
QSlider::sub-page:horizontal:disabled {{ background: {border}; }}
QSlider::handle:horizontal {{ width: 14px; margin: -5px 0; border-radius: 7px;
    background: {text}; }}
QSlider::handle:horizontal:focus {{ background: {accent}; }}
QSlider::handle:horizontal:disabled {{ background: {border}; }}
QHeaderView::section {{ background: {panel}; color: {muted}; border: 0; padding: 3px 4px;
    border-bottom: 1px solid {border}; }}
QToolTip {{ color: {text}; background: {control}; border: 1px solid {border}; padding: 4px; }}
"""

_PIXELS = {"icon": 16, "large_icon": 21, "box": 12}
"""Sizes that grow with the type."""

_LARGE_STYLE = 'QLabel[role="help"] { max-height: 0; }'
"""In large type the controls need the room, and their help is still in their tooltips."""

_ICON_COLOUR = QColor()
"""Icons read their colour each time they are drawn, so changing this one recolours them all."""


class Theme(QObject):
    """The theme in force. Views draw with `colours`, and draw again on `changed`."""

    changed = pyqtSignal()

    def __init__(self, name: str = "system") -> None:
        super().__init__()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        self._application = application
        self._application.setStyle("Fusion")
        self._font = QApplication.font()
        self.scale = 1.0
        self.choose(name)

    def choose(self, name: str) -> None:
        """Switch to "dark", "light" or "system", which is dark unless the desktop is light."""
        self.name = name if name in THEMES else "system"
        hints = QApplication.styleHints()
        light = hints is not None and hints.colorScheme() == Qt.ColorScheme.Light
        self.colours = THEMES.get(name, THEMES["light" if light else "dark"])
        self._apply()

    def set_scale(self, scale: float) -> None:
        """Enlarge all type, for a projector."""
        self.scale = scale
        self._apply()

    def _apply(self) -> None:
        colours, role = self.colours, QPalette.ColorRole
        palette = QPalette(QColor(colours.control), QColor(colours.window))
        text_roles = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
        for roles, colour in {
            text_roles: colours.text,
            (role.Base, role.ToolTipBase): colours.panel,
            (role.AlternateBase,): colours.window,
            (role.Highlight, role.Link, role.Accent): colours.accent,
            (role.HighlightedText,): colours.on_accent,
            (role.PlaceholderText,): colours.muted,
            (role.Mid,): colours.border,
        }.items():
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in text_roles:
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#7d8490"))
        _ICON_COLOUR.setRgb(QColor(colours.text).rgb())
        qtawesome.set_global_defaults(color=_ICON_COLOUR)
        # To replace a sheet, Qt restyles each widget once for every ancestor: six times as slow.
        self._application.setStyleSheet("")
        font = QApplication.font()
        font.setPointSizeF(self._font.pointSizeF() * self.scale)
        if font != QApplication.font():
            QApplication.setFont(font)
        QApplication.setPalette(palette)
        style = _STYLE.format(
            **vars(colours),
            **{name: round(self.scale * pixels) for name, pixels in _PIXELS.items()},
            normal=round(font.pointSizeF(), 1),
            small=round(0.9 * font.pointSizeF(), 1),
            tick=(ROOT / "icons" / "tick.svg").as_posix(),
        )
        self._application.setStyleSheet(style + _LARGE_STYLE * (self.scale > 1))
        self.changed.emit()

"""Framed panels, and what keeps a column of controls within one."""

from PyQt6.QtCore import QEvent, QSize, Qt
from PyQt6.QtWidgets import QComboBox, QFrame, QScrollArea, QVBoxLayout, QWidget


def card(*widgets: QWidget, margin: int = 4) -> QFrame:
    """A framed panel with the widgets in a column."""
    frame = QFrame()
    frame.setProperty("role", "card")
    column = QVBoxLayout(frame)
    column.setContentsMargins(margin, margin, margin, margin)
    column.setSpacing(margin // 2)
    for widget in widgets:
        column.addWidget(widget)
    return frame


def focus_within(target: QWidget) -> None:
    """Give the keyboard to the widget, or to the first control in it."""
    for widget in (target, *target.findChildren(QWidget)):
        takes_keys = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        if takes_keys and widget.isEnabled() and widget.isVisible():
            widget.setFocus(Qt.FocusReason.TabFocusReason)
            return


class Scrolling(QScrollArea):
    """The panel, scrolling up and down but never across."""

    def __init__(self, panel: QWidget, spare_width: int = 0) -> None:
        super().__init__()
        self._panel, self._spare_width = panel, spare_width
        self.setWidget(panel)
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def viewportEvent(self, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()  # The panel may need another width now.
        return super().viewportEvent(event)

    def minimumSizeHint(self) -> QSize:
        """Wide enough for the panel, whose least width changes with the size of the type."""
        width = self._panel.minimumSizeHint().width() + self._spare_width
        return QSize(width, super().minimumSizeHint().height())


def narrow_combo(name: str, characters: int = 10) -> QComboBox:
    """A combo box whose longest entry does not widen the panel."""
    combo = QComboBox()
    combo.setAccessibleName(name)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setMinimumContentsLength(characters)
    return combo

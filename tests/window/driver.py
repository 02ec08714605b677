"""Works the Locate tab as a user would, and reads back what it drew."""

import numpy as np
import soundfile
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QColor, QImage
from PyQt6.QtWidgets import QMenu

PATIENCE_MS = 120_000
RATE = 16_000
LEFT = Qt.MouseButton.LeftButton

# W, Y, Z and X of a plane wave, from the textbook and not from our own harmonics.
TEXTBOOK = {
    "front": ((1, 0, 0, 1), (0, 0)),
    "back": ((1, 0, 0, -1), (180, 0)),
    "left": ((1, 1, 0, 0), (90, 0)),
    "right": ((1, -1, 0, 0), (-90, 0)),
    "up": ((1, 0, 1, 0), (0, 90)),
    "down": ((1, 0, -1, 0), (0, -90)),
}


def bursts(*directions, each_s=0.6, pause_s=0.9):
    """First-order AmbiX: a burst of noise from each named direction in turn."""
    rng, parts = np.random.default_rng(0), []
    for name in directions:
        noise = 0.1 * rng.standard_normal(round(each_s * RATE))
        parts += [np.outer(noise, TEXTBOOK[name][0]), np.zeros((round(pause_s * RATE), 4))]
    return np.concatenate(parts).astype(np.float32)


def pixels(widget):
    """(height, width, 3) of what the widget draws."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    flat = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8)
    return flat.reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def inked(picture, colour, tolerance=30):
    """Which pixels have that colour."""
    return np.abs(picture - QColor(colour).getRgb()[:3]).sum(axis=-1) <= tolerance


def near(mask, point, reach=3):
    x, y = (round(point.x()), round(point.y())) if isinstance(point, QPointF) else map(round, point)
    return mask[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1].any()


class Driver:
    def __init__(self, window, qtbot, folder):
        self.window, self.qtbot, self.folder = window, qtbot, folder
        self.page = window.current_page
        self.model, self.stage = self.page.model, self.page.analysis_view

    @property
    def sources(self):
        return self.model.analysis.sources

    @property
    def message(self):
        return self.page.banner.label.text() if self.page.banner.isVisible() else ""

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        feeds = [w for a in self.model.analyses for w in (a.maps.worker, a.clusterer, a.explainer)]
        self.until(lambda: not any(worker.busy for worker in (*self.page.workers, *feeds)))
        self.until(lambda: self.page.table.rows.sources is self.sources)

    def write(self, samples, name="take.wav", rate=RATE):
        soundfile.write(self.folder / name, samples, rate, "FLOAT")
        return self.folder / name

    def open(self, *paths):
        self.page.open_paths(paths)
        self.settle()

    def open_bursts(self, *directions):
        self.open(path := self.write(bursts(*directions)))
        assert len(self.sources.events) == len(directions)
        return path

    def seek(self, time_s):
        self.model.player.seek(time_s)
        self.settle()

    def entry(self, *texts):
        """The menu entry that those texts lead to."""
        actions = self.window.menuBar().actions()
        for text in texts:
            (action,) = (each for each in actions if each.text().replace("&", "").startswith(text))
            if isinstance(menu := action.menu(), QMenu):
                menu.aboutToShow.emit()
                actions = menu.actions()
        return action

    def choose(self, *texts):
        action = self.entry(*texts)
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, modifier)

    def drag(self, widget, start, end, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.mousePress(widget, LEFT, modifier, start.toPoint())
        for share in (0.5, 1):
            self.qtbot.mouseMove(widget, (start + (end - start) * share).toPoint())
        self.qtbot.mouseRelease(widget, LEFT, modifier, end.toPoint())

    def cells(self, column):
        rows = self.page.table.rows
        return [rows.index(row, column).data() for row in range(rows.rowCount())]

    def azimuths(self):
        """Of each event, in order of onset."""
        events = sorted(self.sources.events, key=lambda event: event.onset_s)
        return [round(float(np.median(event.azimuth_deg))) for event in events]

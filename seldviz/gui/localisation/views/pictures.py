"""Views as pictures: one file of what is on screen, or the frames of a film of the sphere."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QBuffer, QRectF, QSizeF
from PyQt6.QtGui import QImage, QPainter
from PyQt6.QtSvg import QSvgGenerator
from PyQt6.QtWidgets import QWidget

from seldcore.errors import InputError
from seldcore.outputs import Output, Purpose, atomic_write
from seldviz.gui.shared.jobs import Task
from seldviz.gui.shared.sky import Sky
from seldviz.gui.shared.sky_view import SkyView

_PICTURE = Purpose("a picture of a view")
_PRINT_SCALE = 2
_QUICK_PNG = 80
"""Qt's "quality" of a PNG is only how little time it spends on compressing it."""


def picture_of(view: QWidget, scale: float) -> QImage:
    image = QImage((QSizeF(view.size()) * scale).toSize(), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    QWidget.render(view, image)  # a QGraphicsView has another method of that name
    return image


def picture_saver(view: QWidget, path: Output) -> Callable[[], None]:
    """Draw the view now, as SVG if the suffix says so and else as PNG. A worker may save it."""
    drawn = _svg_of(view) if Path(path).suffix.lower() == ".svg" else picture_of(view, _PRINT_SCALE)

    def save() -> None:
        with atomic_write(path, _PICTURE) as temporary:
            if isinstance(drawn, bytes):
                temporary.write_bytes(drawn)
            elif not drawn.save(str(temporary), "PNG", _QUICK_PNG):
                raise InputError(f"{path} cannot be written; check that the disk has room.")

    return save


def _svg_of(view: QWidget) -> bytes:
    svg, text = QSvgGenerator(), QBuffer()
    svg.setOutputDevice(text)
    svg.setSize(view.size())
    svg.setViewBox(QRectF(view.rect()))
    svg.setResolution(view.logicalDpiX())
    svg.setTitle(view.accessibleName())
    with QPainter(svg) as painter:
        view.render(painter)
    return text.data().data()


def film(view: SkyView, skies: Iterable[tuple[Sky, str]], task: Task) -> Iterator[np.ndarray]:
    """For a worker: each sky with its caption, as RGB. The window's thread draws one at a time."""

    def draw(sky: Sky, caption: str, frame: Future[QImage]) -> None:
        view.show_sky(sky, caption)
        frame.set_result(picture_of(view, _PRINT_SCALE))

    for sky, caption in skies:
        frame: Future[QImage] = Future()
        task.post(draw, sky, caption, frame)
        while not wait([frame], 0.1).done:
            task.stop_if_unwanted()
        image = frame.result().convertToFormat(QImage.Format.Format_RGBX8888)
        pixels = image.constBits().asstring(image.sizeInBytes())  # type: ignore[union-attr]
        yield np.frombuffer(pixels, np.uint8).reshape(image.height(), image.width(), 4)[..., :3]

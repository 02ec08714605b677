"""Saving a view as a picture of what is on screen."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import QBuffer, QRectF, QSizeF
from PyQt6.QtGui import QImage, QPainter
from PyQt6.QtSvg import QSvgGenerator
from PyQt6.QtWidgets import QWidget

from seldcore.errors import InputError
from seldcore.outputs import Output, Purpose, atomic_write

_PICTURE = Purpose("a picture of a view")
_PRINT_SCALE = 2
_QUICK_PNG = 80
"""Qt's "quality" of a PNG is only how little time it spends on compressing it."""


def _image_of(view: QWidget) -> QImage:
    image = QImage((QSizeF(view.size()) * _PRINT_SCALE).toSize(), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PRINT_SCALE)
    QWidget.render(view, image)  # A QGraphicsView has another method of that name.
    return image


def picture_saver(view: QWidget, path: Output) -> Callable[[], None]:
    """Draw the view now, as SVG if the suffix says so and else as PNG. A worker may save it."""
    drawn = _svg_of(view) if Path(path).suffix.lower() == ".svg" else _image_of(view)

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

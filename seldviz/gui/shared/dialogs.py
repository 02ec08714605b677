"""File dialogs that start in the folder last used."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QMessageBox, QWidget

from seldcore.audio.reading import AUDIO_SUFFIXES
from seldcore.outputs import FileInTheWay
from seldviz.gui.shared.preferences import preferences

AUDIO_FILTER = f"Audio ({' '.join('*' + suffix for suffix in AUDIO_SUFFIXES)});;All files (*)"


def ask_open(parent: QWidget, title: str, name_filter: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, _folder(), name_filter)[0])


def ask_open_several(parent: QWidget, title: str, name_filter: str) -> list[Path]:
    chosen = QFileDialog.getOpenFileNames(parent, title, _folder(), name_filter)[0]
    return [path for path in map(_remembered, chosen) if path]


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, _folder()))


def ask_save(parent: QWidget, title: str, name: str, others: Sequence[str] = ()) -> Path | None:
    """Ask where to save, suggesting `name`. Its suffix is added before overwriting is confirmed.

    `others` are further suffixes to choose from, such as ".svg". The dialog asks before it gives
    a file that exists, so the caller writes with `overwrite=True`.
    """
    suffix = Path(name).suffix[1:]
    dialog = QFileDialog(parent, title, _folder())
    kinds = {f"{each[1:].upper()} (*{each})": each[1:] for each in (f".{suffix}", *others)}
    dialog.setNameFilters(kinds)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return _remembered(chosen)


def ask(parent: QWidget, question: str, buttons: QMessageBox.StandardButton) -> int:
    """The button that the user chose. The question is plain text, so it may hold a file's name."""
    box = QMessageBox(QMessageBox.Icon.Question, "seldviz", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = box.exec()
    box.deleteLater()
    return answer


def ask_to_replace(parent: QWidget, refusal: FileInTheWay, others: bool = True) -> bool:
    """For a file that no save dialog has asked about. With `others`, the answer covers more."""
    buttons = QMessageBox.StandardButton
    question = f"{refusal.cause}. Replace it{', and any others that are in the way' * others}?"
    return ask(parent, question, buttons.Yes | buttons.Cancel) == buttons.Yes


def _folder() -> str:
    return preferences().value("folder", "", str)


def _remembered(chosen: str) -> Path | None:
    if not chosen:
        return None
    preferences().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)

"""The action that starts and stops a live input."""

from dataclasses import replace
from importlib import import_module

from PyQt6.QtGui import QAction

from seldcore.outputs import FileInTheWay, Output
from seldviz.devices.microphone import Device, Wiring, input_devices
from seldviz.gui.localisation.live.dialog import LiveDialog
from seldviz.gui.localisation.model import LocateModel
from seldviz.gui.shared.actions import set_icon
from seldviz.gui.shared.dialogs import ask_to_replace
from seldviz.gui.shared.jobs import Task, Worker
from seldviz.gui.shared.page import Page


def install(page: Page, model: LocateModel) -> QAction:
    worker = page.watch(Worker(page))

    def toggle() -> None:
        if model.live:
            model.stop_live()
        else:
            worker.submit("Looking for devices", prepare, ask)

    def prepare(task: Task) -> list[Device]:
        import_module("seldviz.gui.localisation.live.source")  # slow, so not on the window's thread
        return input_devices()

    def ask(devices: list[Device]) -> None:
        if not devices:
            page.banner.say(
                "No input device has four channels or more; plug one in and start seldviz again."
            )
            return
        dialog = LiveDialog(page, devices)
        dialog.accepted.connect(lambda: page.attempt(start, dialog.wiring()))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def start(wiring: Wiring) -> None:
        from seldviz.gui.localisation.live.source import LiveInput

        page.banner.hide()
        try:
            model.go_live(LiveInput(wiring))
        except FileInTheWay as refusal:
            if wiring.record_to and ask_to_replace(page, refusal, others=False):
                agreed = Output(wiring.record_to, overwrite=True)
                model.go_live(LiveInput(replace(wiring, record_to=agreed)))  # type: ignore[arg-type]

    def show_state() -> None:
        action.setText("Stop &live input" if model.live else "&Live input…")
        set_icon(action, "stop" if model.live else "microphone")

    action = page.action("&File", "&Live input…", toggle, "Ctrl+I", "microphone")
    model.opened.connect(show_state)
    model.captured.connect(show_state)
    return action

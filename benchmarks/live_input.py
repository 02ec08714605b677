"""How far the window is behind a live input, and whether its memory grows. Needs PulseAudio.

    python -m benchmarks.live_input [--seconds 90] [--preset default] [--screenshot FILE.png]

A scene with three events at once is played into a private sound server, and taken through
PortAudio. The lag runs from when a frame's sound reached the device to when the window has painted
it. It is sampled at every instant, and so includes the wait for the next picture.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.long_recordings import peak_memory_mb
from seldcore.audio.capture import KEPT_S
from seldcore.simulation.scenes import SceneSettings, make_scene
from tests.sound_server import RATE, private_sound_server


def follow(arguments: argparse.Namespace, folder: str) -> None:
    from PyQt6.QtCore import QEventLoop, QSettings, QTimer
    from PyQt6.QtWidgets import QApplication

    from seldviz.devices.microphone import Wiring, input_devices
    from seldviz.gui.localisation.live.source import LiveInput
    from seldviz.gui.window import MainWindow

    def wait(seconds: float) -> None:
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    application = QApplication([])
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    window = MainWindow("Locate")
    window.resize(1280, 720)
    window.show()
    window.pages["Locate"].open_paths([])
    model = window.pages["Locate"].model
    model.set_preset(arguments.preset)
    while not model.analysis.complete:
        wait(0.1)
    device = next(device for device in input_devices() if device.name.startswith("quad"))
    live = LiveInput(Wiring(device, record_to=Path(folder, "take.wav")))
    model.go_live(live)
    pictures, memory_mb = [], []

    def painted(shown_s: float) -> None:
        pictures.append((time.monotonic(), live.recording.duration_s - shown_s, shown_s))

    # A timer with no delay fires after the paint events that the change has caused.
    model.analysis.changed.connect(
        lambda: QTimer.singleShot(1, lambda s=model.analysis.clusters.span[1]: painted(s))
    )
    while live.recording.duration_s < arguments.seconds:
        wait(1)
        if not model.live:
            raise SystemExit(f"The input stopped: {window.pages['Locate'].banner.label.text()}")
        memory_mb.append((live.recording.duration_s, peak_memory_mb()))
    if arguments.screenshot:
        window.grab().save(str(arguments.screenshot))
    device_s, dropouts = live.microphone.latency_s, live.microphone.dropouts
    at_s, behind_s, _ = np.array([row for row in pictures if row[2] > KEPT_S]).T
    window.pages["Locate"].may_close = lambda: True
    window.close()
    application.quit()

    instants_s = np.arange(at_s[0], at_s[-1], 0.001)
    row = np.searchsorted(at_s, instants_s, "right") - 1
    lag_ms = 1000 * (device_s + behind_s[row] + instants_s - at_s[row])
    full = [mb for time_s, mb in memory_mb if time_s > KEPT_S + 10]
    print(
        f"{arguments.preset}: lag {np.median(lag_ms):.0f} ms at the median, "
        f"{np.percentile(lag_ms, 95):.0f} at the 95th percentile, {lag_ms.max():.0f} at most "
        f"({1000 * device_s:.0f} in the device); {len(at_s) / np.ptp(at_s):.0f} pictures a second; "
        f"{dropouts} dropouts; peak memory {full[0]:.0f} MB at {KEPT_S + 10:g} s, "
        f"{full[-1]:.0f} at the end"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=90, help="45 or more")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--screenshot", type=Path)
    arguments = parser.parse_args()
    scene = make_scene(SceneSettings("noisy", 1, 3, 30, RATE), seed=1000).samples
    with (
        tempfile.TemporaryDirectory() as folder,
        private_sound_server() as server,
        server.feeding(np.tile(scene, (int(arguments.seconds // 30) + 3, 1))),
    ):
        follow(arguments, folder)


if __name__ == "__main__":
    main()

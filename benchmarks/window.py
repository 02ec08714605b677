"""How fast the real window starts, answers its sliders, plays, and copes with a long recording.

    xvfb-run -a python -m benchmarks.window [--sounds FOLDER] [--minutes 60] [--parts sliders ...]

A slider's time runs from the move to the end of the paint that shows its clusters. A stall is the
longest that a 5 ms timer on the window's thread was kept waiting.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
from PyQt6.QtCore import QEvent, QEventLoop, QObject, QSettings, QTimer

from seldcore.localisation.settings import PRESETS, SLIDERS
from seldcore.simulation.scenes import LabelledScene, SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips
from seldviz.gui.app import start

PARTS = ("start", "sliders", "playback", "tuning", "long")
_STARTER = """
import sys
import seldviz.cli.main
from PyQt6.QtCore import QSettings
from seldviz.gui.app import start
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
application, window = start(None)
print(flush=True)
analysis = window.current_page.model.analysis
analysis.changed.connect(lambda: analysis.complete and (print(flush=True), window.close()))
application.exec()
"""


class Bench(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.application, self.window = start(None)
        self.page = self.window.current_page
        self.model = self.page.model
        self.painted: list[float] = []
        """The playhead at each paint of the sphere."""
        self.ticks: list[float] = []
        self._pulse = QTimer(interval=5, timeout=lambda: self.ticks.append(time.perf_counter()))
        self._pulse.start()
        self.drawn = (None, None)
        """The clusters and the sources at the latest paint of the timeline."""
        self.page.analysis_view.sphere.installEventFilter(self)
        self.page.analysis_view.timeline.viewport().installEventFilter(self)
        self.settle()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            if watched is self.page.analysis_view.sphere:
                self.painted.append(self.model.player.time_s)
            else:
                self.drawn = (self.model.analysis.clusters, self.model.analysis.sources)
        return False

    def until(self, condition: Callable[[], object]) -> float:
        """Run until the condition holds, and give the time then."""
        while not condition():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        return time.perf_counter()

    def settle(self) -> float:
        return self.until(lambda: not any(worker.busy for worker in self.page.workers))

    def stall_ms(self) -> float:
        """The longest since the last call."""
        ticks, self.ticks = self.ticks, []
        return 1000 * np.diff(ticks).max(initial=0)

    def open(self, scene: LabelledScene, preset: str = "default") -> None:
        self.model.set_settings(PRESETS[preset])
        self.page.open_recording(scene.recording, scene.reference)
        self.settle()
        self.model.player.seek(10)

    def sweep(self, name: str, steps: int, whole: bool = True) -> np.ndarray:
        """(steps, 2) milliseconds from each move to its clusters, and to its sources."""
        slider = self.page.sliders.form.controls[name].slider
        rest, times = slider.value(), []
        for place in np.unique(np.linspace(0, slider.maximum(), steps).round().astype(int)):
            if place != slider.value():
                self.until(lambda: self.drawn[1] is self.model.analysis.sources)
                (clusters, sources), began = self.drawn, time.perf_counter()
                slider.setValue(int(place))
                first = self.until(lambda old=clusters: self.drawn[0] is not old)
                second = self.until(lambda old=sources: self.drawn[1] is not old)
                times.append((first - began, second - began))
                if whole:
                    self.settle()
        slider.setValue(rest)
        self.settle()
        return 1000 * np.array(times)

    def frames_a_second(self) -> float:
        self.model.player.seek(5)
        self.model.player.play()
        began = self.until(lambda: self.model.player.time_s > 5.3)
        self.painted.clear()
        ended = self.until(lambda: self.model.player.time_s > 9.3)
        self.model.player.pause()
        return len(set(self.painted)) / (ended - began)


def time_start(folder: str) -> None:
    runs = []
    for _ in range(5):
        began = time.perf_counter()
        command = [sys.executable, "-c", _STARTER, folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            runs.append([time.perf_counter() - began for _ in child.stdout])
    shown, analysed = np.median(runs, axis=0)
    print(f"start, median of 5: on screen in {shown:.2f} s, demo analysed in {analysed:.2f} s")


def time_sliders(bench: Bench, scenes: dict[int, LabelledScene]) -> None:
    for preset in PRESETS:
        for order, scene in scenes.items():
            bench.open(scene, preset)
            sweeps = {name: bench.sweep(name, 40) for name in SLIDERS}
            each = ", ".join(f"{n} {np.percentile(t[:, 0], 95):.0f}" for n, t in sweeps.items())
            slowest = max(times[:, 1].max() for times in sweeps.values())
            print(
                f"{preset}, order {order}: ms to clusters at the 95th percentile: {each}; "
                f"slowest sources {slowest:.0f} ms"
            )


def time_tuning(bench: Bench, scene: LabelledScene) -> None:
    bench.open(scene)
    bench.stall_ms()
    began = time.perf_counter()
    bench.page.tuner.start()
    took, trials = bench.settle() - began, len(bench.page.tuner.trials)
    print(f"Auto-tune: {trials} trials in {took:.1f} s, longest stall {bench.stall_ms():.0f} ms")


def time_long(bench: Bench, clips: Clips, minutes: int, folder: str) -> None:
    path, model = Path(folder, "long.wav"), bench.model
    settings = SceneSettings(kind="noisy", overlap=3, sample_rate=48_000)
    scenes = [make_scene(settings, seed, clips).samples for seed in range(4)]
    with soundfile.SoundFile(path, "w", 48_000, 4, "PCM_16") as file:
        for index in range(2 * minutes):
            file.write(scenes[index % len(scenes)])
    model.reset_settings()
    bench.settle()
    bench.ticks.clear()
    began = time.perf_counter()
    bench.page.open_paths([path])
    bench.until(lambda: model.recording.path == path and len(model.analysis.sources))
    first = bench.until(lambda: bench.drawn[1] is model.analysis.sources)
    whole = bench.settle()
    print(
        f"{minutes} minutes: first sources in {first - began:.2f} s, all "
        f"{len(model.analysis.sources)} in {whole - began:.0f} s, "
        f"longest stall {bench.stall_ms():.0f} ms"
    )
    for length_s in (60, 30 * minutes):
        model.view.show((0, length_s))
        began = bench.settle()
        for _ in range(60):
            model.view.scroll(length_s / 60)
            bench.drawn = (None, None)
            bench.until(lambda: bench.drawn[0])
        print(f"  scrolling {length_s} s: {60 / (time.perf_counter() - began):.0f} frames a second")
    model.view.show((30 * minutes, 30 * minutes + 60))
    bench.ticks.clear()
    times = np.concatenate([bench.sweep(name, 10, whole=False) for name in SLIDERS])
    print(
        f"  sliders, 60 s in view: {np.percentile(times[:, 0], 95):.0f} ms to clusters at the "
        f"95th percentile, longest stall {bench.stall_ms():.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sounds", type=Path, help="Dry sounds. Default: the built-in ones.")
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    clips = Clips(arguments.sounds)
    scenes = {
        order: make_scene(SceneSettings(order=order, overlap=3), 1000, clips) for order in (1, 4)
    }
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        if "start" in arguments.parts:
            time_start(folder)
        bench = Bench()
        sys.excepthook = sys.__excepthook__
        bench.window.output.set_muted(True)
        if "sliders" in arguments.parts:
            time_sliders(bench, scenes)
        if "playback" in arguments.parts:
            for order, scene in scenes.items():
                bench.open(scene)
                print(f"playback, order {order}: {bench.frames_a_second():.0f} frames a second")
        if "tuning" in arguments.parts:
            time_tuning(bench, scenes[1])
        if "long" in arguments.parts:
            time_long(bench, clips, arguments.minutes, folder)
        bench.page.may_close = lambda: True
        bench.window.close()


if __name__ == "__main__":
    main()

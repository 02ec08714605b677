"""Both presets against the plain transcription of the paper, on 30 s scenes of three sources.

    python -m benchmarks.localisation [--sounds FOLDER] [--scenes 3]

Each run reads a file that it has not seen. BLAS has one thread, and the presets use every core.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from seldcore import open_recording
from seldcore.audio.writing import write_wav
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import PRESETS, SLIDERS
from seldcore.simulation.scenes import SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips
from tests.localisation import transcription

PLAIN_SCRIPT = """
import soundfile, sys
from tests.localisation import transcription
transcription.to_trajectories(soundfile.read(sys.argv[1])[0])
"""


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def stage_times(scene):
    """Seconds from the file to clusters, and to sources."""
    with tempfile.TemporaryDirectory() as folder:
        write_wav(path := Path(folder) / "scene.wav", scene.samples, scene.sample_rate)
        return _file_times(path)


def _file_times(path):
    clusters, first_s = timed(lambda: transcription.to_clusters(soundfile.read(path)[0]))
    times = {
        "transcription": (first_s, first_s + timed(transcription.fit_trajectories, *clusters)[1])
    }
    for name, settings in PRESETS.items():
        result, first_s = timed(lambda s: Pipeline(open_recording(path)).run(s), settings)
        times[name] = first_s, first_s + timed(result.find_sources)[1]
    return times


def slider_times(scene, settings):
    """For each slider over its range, seconds to clusters and to sources."""
    pipeline = Pipeline(scene.recording)
    pipeline.run(settings)
    for name in SLIDERS:
        declared = settings.declared()[name]
        for value in np.linspace(declared.low, declared.high, 6):
            moved = settings.changed({name: type(declared.default)(value)})
            result, first_s = timed(pipeline.run, moved)
            yield first_s, first_s + timed(result.find_sources)[1]


def command_times(scene):
    """Whole commands, with Python's start and its imports."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.wav"
        write_wav(path, scene.samples, scene.sample_rate)
        commands = {"transcription": ["-c", PLAIN_SCRIPT, path]}
        for name in PRESETS:
            commands[name] = ["-m", "seldviz", "locate", path, "--preset", name]
        return {
            name: timed(subprocess.check_output, [sys.executable, *words])[1]
            for name, words in commands.items()
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sounds", type=Path, help="dry clips; default: the built-in sounds")
    parser.add_argument("--scenes", type=int, default=3)
    arguments = parser.parse_args()
    clips = Clips(arguments.sounds)
    print("| Order | Method | To clusters | To sources | Command | Slider p95, slowest path |")
    print("|---|---|---|---|---|---|")
    for order in (1, 4):
        stage_times(make_scene(SceneSettings("anechoic", order, 3, 3.0), 0, clips))
        runs = defaultdict(list)
        for seed in range(3000, 3000 + arguments.scenes):
            scene = make_scene(SceneSettings("anechoic", order, 3), seed, clips)
            for name, times in stage_times(scene).items():
                runs[name].append(times)
        commands = command_times(scene)
        medians = {name: [*np.median(runs[name], axis=0), commands[name]] for name in runs}
        for name, times in medians.items():
            cells = [
                f"{ours:.3f} s" + (f" ({plain / ours:.1f}×)" if name in PRESETS else "")
                for ours, plain in zip(times, medians["transcription"], strict=True)
            ]
            sliders = ""
            if name in PRESETS:
                to_clusters, to_paths = np.transpose(list(slider_times(scene, PRESETS[name]))) * 1e3
                sliders = f"{np.percentile(to_clusters, 95):.0f} ms, {to_paths.max():.0f} ms"
            print(f"| {order} | {name} | {' | '.join(cells)} | {sliders} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

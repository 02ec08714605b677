"""Time and peak memory of `seldviz locate` on long 48 kHz, 24-bit files.

    python -m benchmarks.long_recordings [--only "1 h"] [--preset default]

Each file is a 30 s scene repeated, in a temporary folder, and is analysed by a process of its own.
The time is that process's wall time, after a short file has loaded all of its code.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from seldcore.spatial.directions import to_vectors
from seldcore.spatial.harmonics import channel_count, sn3d

RATE, SCENE_S = 48_000, 30
CASES = {
    **{
        f"{kind}, {times} × 30 s": (kind, 1, times)
        for kind in ("events", "one source throughout")
        for times in (1, 10, 100)
    },
    "events, 1 h": ("events", 1, 120),
    "events, 10 min at fourth order": ("events", 4, 20),
}


def scene(kind: str, order: int) -> np.ndarray:
    """Three events at once in noise, or a hiss that circles the listener once and never stops."""
    from seldcore.simulation.scenes import SceneSettings, make_scene

    if kind == "events":
        return make_scene(SceneSettings("noisy", order, 3, SCENE_S, RATE), seed=1000).samples
    turn = np.arange(SCENE_S * RATE) / (SCENE_S * RATE)
    hiss = np.random.default_rng(0).normal(0, 0.05, (len(turn), 1))
    return hiss * sn3d(order, to_vectors(360 * turn, 20))


def peak_memory_mb() -> float:
    """Of this process. Linux's `ru_maxrss` would include the peak of the one that started it."""
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure(short: str, long: str, preset: str) -> None:
    from seldviz.cli.main import main as seldviz

    for file in (short, long):
        began = time.perf_counter()
        assert seldviz(["locate", file, "-o", f"{file}.csv", "--preset", preset]) == 0
    print(json.dumps([time.perf_counter() - began, peak_memory_mb()]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="cases whose name has these words")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(*arguments.measure, arguments.preset)
        return
    print("| Recording | Time (s) | For each 30 s (ms) | Peak memory (MB) |\n" + "|---" * 4 + "|")
    for name, (kind, order, times) in CASES.items():
        if arguments.only not in name:
            continue
        with tempfile.TemporaryDirectory() as folder:
            needed = 3 * channel_count(order) * RATE * SCENE_S * times
            if shutil.disk_usage(folder).free < 1.5 * needed:
                sys.exit(f"{name} needs {1.5 * needed / 1e9:.1f} GB free in {folder}.")
            short, long, samples = (
                Path(folder, "short.wav"),
                Path(folder, "long.wav"),
                scene(kind, order),
            )
            soundfile.write(short, samples[: 3 * RATE], RATE, "PCM_24")
            with soundfile.SoundFile(long, "w", RATE, samples.shape[1], "PCM_24") as file:
                for _ in range(times):
                    file.write(samples)
            command = [sys.executable, "-m", __spec__.name, "--preset", arguments.preset]
            done = subprocess.run([*command, "--measure", short, long], capture_output=True)
            if done.returncode:
                sys.exit(done.stderr.decode())
        seconds, peak_mb = json.loads(done.stdout.splitlines()[-1])
        print(
            f"| {name} | {seconds:.2f} | {1000 * seconds / times:.0f} | {peak_mb:.0f} |", flush=True
        )


if __name__ == "__main__":
    main()

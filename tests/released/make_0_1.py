"""How the files in 0.1 were made. It runs only on release 0.1.0 (commit c5f2993), with a display.

Run it in an empty folder. Afterwards, /takes was put for that folder in the project and in the
preferences. The geometry and the lesson are typed files, which that release was seen to read.
"""

import shutil
import tarfile
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import soundfile
from PyQt6.QtCore import QSettings
from PyQt6.QtWidgets import QApplication

import seldcore
from seldcore.agents import load_agent
from seldcore.localisation.settings import PRESETS, save_settings
from seldcore.navigation.scene_files import write_scene
from seldcore.navigation.scenes import Scene, Source
from seldcore.navigation.settings import Rules
from seldcore.projects.edits import Edits
from seldcore.projects.project import Project, save_project
from seldcore.simulation.room_files import make_room
from seldcore.spatial.rotation import Orientation
from seldviz.cli.main import main
from seldviz.gui.localisation.opener import remember
from seldviz.gui.window import MainWindow


def run(words):
    assert main(words.split()) == 0


# Five bursts of 0.15 s, one every 0.7 s.
samples, rng = np.zeros((8000 * 7 // 2, 4)), np.random.default_rng(0)
for turn, azimuth in enumerate(np.radians([60, -100, 150, 60, -20])):
    gains = [1, np.sin(azimuth), 0, np.cos(azimuth)]
    samples[800 + 5600 * turn :][:1200] = np.outer(rng.normal(0, 0.02, 1200), gains)
soundfile.write("take.flac", samples, 8000)
soundfile.write("duet.flac", rng.normal(0, 0.02, (400, 2)), 8000)

run("locate take.flac -o tracks.csv --events events.json --labels labels.txt")
run("locate take.flac --end 0.6 --sources beams")
run("separate duet.flac -o parts")
run("synth scenes --kind moving --overlap 1 --duration-s 1 --sample-rate 8000")
run("tune scenes -o tuned.toml --trials 3 --jobs 1")
(reference,) = Path("scenes").glob("*.csv")
with Path("scores.json").open("w") as file, redirect_stdout(file):
    run(f"score tracks.csv {reference} --json")
save_settings("paper.toml", PRESETS["paper"].changed({"eps": 0.5, "min_pts": 7, "high_hz": 3000}))

recording = seldcore.open_recording("take.flac", "ambix", Orientation(yaw_deg=10))
result = seldcore.locate(recording, eps=12, end=3.4)
tracks = result.tracks
edits = Edits().named(tracks[1], "Żółw").merged([tracks[0], tracks[3]]).deleted([tracks[2]])
save_project("take.seldviz", Project(recording, result.settings, (0, 3.4), reference, edits))

room = make_room(corners=[[0, 0], [7, 0], [7, 3], [4, 3], [4, 6], [0, 6]], t60=0.3, height=2.8)
sources = (Source("phone", (1, 5)), Source("siren", (6, 1.5)), Source("flute", (3, 4)))
write_scene("room.toml", Scene(room, Rules(turn_deg=90), sources, (1, 1), 45))

run("train -o run --steps 300 --rooms 4 --batch-size 16 --sounds phone siren --seed 3")
load_agent("run").save("agent.safetensors")
Path("run/.seldviz-run.lock").unlink(missing_ok=True)
weights = [Path("agent.safetensors"), Path("run/weights.safetensors")]
with tarfile.open("weights.tar.xz", "w:xz") as archive:  # together they pack well
    for path in weights:
        archive.add(path)
        path.unlink()

app = QApplication([])
QSettings.setPath(
    QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(Path("config").absolute())
)
stored = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "seldviz", "window")
for key, value in {"theme": "light", "sound/volume": 35, "sound/muted": True}.items():
    stored.setValue(key, value)
stored.setValue("locate/hidden", ["flat"])
window = MainWindow("Locate")
window.resize(1300, 850)
window.show()
for name in ("take.flac", "take.seldviz"):
    remember(Path(name))
app.processEvents()
window.close()
stored.sync()
shutil.copy(stored.fileName(), "window.ini")
shutil.rmtree("config")

"""How turns.flac and turns.seldviz in 0.1 were made. It runs only on release 0.1.0.

Run it in an empty folder. Afterwards, /takes was put for that folder in the project.
"""

import numpy as np
import soundfile

import seldcore
from seldcore.projects.edits import Edits
from seldcore.projects.project import Project, save_project

# Two things take turns: ten bursts of 0.2 s, one every second.
samples, rng = np.zeros((8000 * 10, 4)), np.random.default_rng(0)
for turn, azimuth in enumerate(np.radians([90, 0] * 5)):
    gains = [1, np.sin(azimuth), 0, np.cos(azimuth)]
    samples[800 + 8000 * turn :][:1600] = np.outer(rng.normal(0, 0.02, 1600), gains)
soundfile.write("turns.flac", samples, 8000)

recording = seldcore.open_recording("turns.flac", "ambix")
tracks = seldcore.locate(recording).tracks
assert len(tracks) == 10
# On the left are two names and a deletion. In front, two turns are merged and then deleted, and
# the turn between them is named and merged with another.
edits = Edits().named(tracks[0], "Ann").deleted([tracks[2]]).named(tracks[6], "cough")
edits = edits.merged([tracks[1], tracks[5]])
edits = edits.deleted([track for track in edits.apply(tracks).tracks if track.source == 2])
edits = edits.named(tracks[3], "Bo").merged([tracks[3], tracks[7]])
save_project("turns.seldviz", Project(recording, edits=edits))

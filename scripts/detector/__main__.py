"""Train the detector on simulated scenes, and write its weights into the package.

    apt-get install asterisk-core-sounds-{en,es,fr,it,ru}-g722 fluidr3mono-gm-soundfont
    pip install --no-deps tinysoundfont
    python -m scripts.detector --data FOLDER

FOLDER holds dry/esc50_cc0. It takes about an hour of one core and 6 GB. Then refit what follows
the network with `python -m scripts.fit_constants`.
"""

import argparse
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tqdm import trange

from scripts.detector.examples import example
from scripts.detector.sounds import Sounds
from scripts.detector.training import train
from seldcore.localisation.detection.network import WEIGHTS_FILE

parser = argparse.ArgumentParser(
    description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
)
parser.add_argument("--data", type=Path, required=True)
parser.add_argument("--scenes", type=int, default=5400)
parser.add_argument("--steps", type=int, default=19_000)
parser.add_argument("-o", "--output", default=str(WEIGHTS_FILE))
arguments = parser.parse_args()

sounds = Sounds(arguments.data, np.random.default_rng(0))
examples = list(filter(None, (example(seed, sounds) for seed in trange(arguments.scenes))))
save_file(train(examples, arguments.steps, seed=0), arguments.output)

"""The slow first calls, made off the window's thread: compiling takes seconds after an install."""

import numpy as np

from seldcore.navigation.episodes import Episodes
from seldcore.navigation.evaluation import fewest_steps
from seldcore.navigation.live_mix import LiveMix
from seldcore.navigation.microphones import responses
from seldcore.navigation.scenes import Scene
from seldcore.navigation.trajectories import source_directions
from seldcore.progress import Progress
from seldcore.simulation.room_files import make_room
from seldcore.simulation.rooms import materials
from seldviz.gui.navigation.room_sound import ears, noise_loops
from seldviz.gui.navigation.source_signals import acoustics_of
from seldviz.gui.shared.audio_output import BLOCK, RATE
from seldviz.gui.shared.sphere_frame import interpolation


def essentials() -> None:
    """All that the window's thread and the sound thread call, so that neither ever waits."""
    world = Scene().shuffled(np.random.default_rng(0)).with_new_source().world()
    Episodes(world).step(0)
    world.move_sources(world.course_deg, 0.1)
    world.ways_m(world.position, world.position)
    noise_loops()
    source_directions(world.room, world.state())
    paths = responses(acoustics_of(world.room, RATE), ears(None), world.state())
    mix = LiveMix(BLOCK, BLOCK)
    mix.play({0: np.zeros(BLOCK, np.float32)})
    mix.respond(0, {0: paths[0]})
    mix.render()
    interpolation()


def material_descriptions() -> dict[str, str]:
    return {name: material["description"] for name, material in materials().items()}


def the_rest(progress: Progress) -> None:
    progress(0)
    fewest_steps(Episodes(Scene().world()))
    progress(0.5)
    acoustics_of(make_room("l-shape"), RATE).arrivals((1, 1, 1.5), (2, 2, 1.5))
    bending = acoustics_of(make_room("hideouts"), RATE)
    bending.responses(bending.arrivals((1, 1, 1.5), (6, 1, 1.5)))

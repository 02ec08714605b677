"""A lesson: steps, each with a few sentences and the state in which it puts a tab."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from seldcore.localisation.settings import LocateSettings
from seldcore.navigation.baselines import BASELINES
from seldcore.navigation.scenes import Scene
from seldcore.settings import Settings, redeclared, setting
from seldviz.gui.lessons.scripted_scene import ScriptedScene
from seldviz.gui.localisation.model import LAYERS
from seldviz.gui.navigation.model import Display
from seldviz.gui.navigation.pilot import Pace


@dataclass(frozen=True)
class LocateSetup(Settings):
    tab: ClassVar[str] = "Locate"

    sound: ScriptedScene | Path = Path()
    settings: LocateSettings = LocateSettings()  # noqa: RUF009 (it is frozen)
    compare: LocateSettings | None = None
    layers: tuple[str, ...] = LAYERS[:-1]
    playhead_s: float = setting(0.0, "Playhead", "The moment on show.", high=86_400, unit="s")
    play: bool = setting(False, "Play", "Play it in a loop.")
    table: bool = setting(True, "Table", "List the sources.")
    panel: str = setting(
        "sliders", "Panel", "The one in front.", choices=("sliders", "map", "input", "auto-tune")
    )


@dataclass(frozen=True)
class WorldSetup(Settings):
    tab: ClassVar[str] = "OtoWorld"

    scene: Scene = Scene()  # noqa: RUF009 (it is frozen)
    keep_layout: bool = setting(False, "Keep layout", "Replay the layout of the step before.")
    by_ear: bool = setting(False, "By ear", "Hide the sources in new places.")
    listen: str = redeclared(Display, "listen")
    show_path: bool = redeclared(Display, "show_path")
    shuffle: bool = redeclared(Display, "shuffle", default=False)
    driver: str = setting(
        "you",
        "Driver",
        "Who steers the agent.",
        choices=("you", *map(str.lower, BASELINES), "pretrained", "learner"),
    )
    speed: int = redeclared(Pace, "speed")
    train: bool = setting(False, "Train", "Train an agent for as long as steps ask for it.")
    untrained: bool = setting(False, "Untrained", "Make a new agent, and hold its training back.")
    panel: str = setting("ears", "Panel", "The one in front.", choices=("ears", "mind", "curves"))


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    task: str
    """What to move. It may be empty."""
    setup: LocateSetup | WorldSetup


@dataclass(frozen=True)
class Lesson:
    path: Path
    title: str
    steps: tuple[Step, ...]

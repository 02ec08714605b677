"""Which labelled scenes to make, and making them."""

from dataclasses import dataclass, field
from pathlib import Path

from seldcore.audio.recording import Recording, open_recording
from seldcore.evaluation.annotations import read_annotation
from seldcore.evaluation.scene_files import write_scenes
from seldcore.settings import Settings, setting
from seldcore.simulation.scenes import SceneSettings, make_scene
from seldcore.simulation.scenes_events import Clips
from seldcore.simulation.scenes_responses import read_responses
from seldcore.spatial.tracks import Track
from seldviz.gui.shared.jobs import Task


@dataclass(frozen=True)
class SceneBatch(Settings):
    seed: int = setting(0, "Seed", "The same seed gives the same scenes.", high=2**31 - 1)
    count: int = setting(1, "Scenes", "How many to save. The first is opened.", low=1, high=10_000)


@dataclass(frozen=True)
class SceneRequest:
    settings: SceneSettings
    batch: SceneBatch
    sounds: Path | None
    responses: Path | None
    folder: Path | None
    overwrite: bool = field(default=False, kw_only=True)

    def make(self, task: Task) -> tuple[Recording, list[Track]]:
        """Save the scenes if there is a folder for them, and give the first."""
        settings, seed = self.settings, self.batch.seed
        if self.folder:
            sources = self.sounds, self.responses
            first, *_ = write_scenes(
                self.folder,
                settings,
                self.batch.count,
                seed,
                *sources,
                progress=task.progress,
                overwrite=self.overwrite,
            )
            return open_recording(first), read_annotation(first.with_suffix(".csv")).tracks
        responses = (
            read_responses(self.responses, settings.order, settings.sample_rate)
            if self.responses
            else []
        )
        scene = make_scene(settings, seed, Clips(self.sounds), responses, progress=task.progress)
        return scene.recording, scene.reference

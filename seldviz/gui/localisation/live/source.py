"""A microphone and its analysis, in the form that the Locate tab follows."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from seldcore.audio.recording import Recording
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.maps import Maps
from seldcore.localisation.pipeline import Result
from seldcore.localisation.settings import LocateSettings
from seldcore.projects.monitor import Monitor
from seldviz.devices.microphone import Microphone, Wiring


class LiveResult(NamedTuple):
    result: Result
    """The analysis of the last half-minute. Times count from the start of the capture."""
    power: np.ndarray
    """The newest map."""
    omni: np.ndarray
    """The W samples that have come since the previous result."""


class LiveInput:
    def __init__(self, wiring: Wiring) -> None:
        self.microphone = Microphone(wiring)
        self.recording = self.microphone.capture.recording
        self.sample_rate = self.recording.sample_rate
        self.name = wiring.device.name
        if wiring.record_to:
            self.name += f", recording to {Path(wiring.record_to).name}"
        self._monitor = Monitor(self.recording)
        self._shown = 0

    def look(self, settings: LocateSettings, shown_map: str) -> LiveResult:
        """Analyse the sound so far, and make the map with that key. A worker calls this often."""
        self.microphone.check()
        result = self._monitor.look(settings)
        now_s = result.span[1]
        drawn = result.settings.changed({"map": shown_map})
        power = Maps(self.recording, drawn, (now_s - FRAME_S, now_s)).at(now_s)
        start, self._shown = self._shown, round(now_s * self.sample_rate)
        omni = self.recording.read(start, self._shown, order=1)[:, 0]
        return LiveResult(result, power, omni)

    def stop(self) -> Recording | None:
        """End the capture, and give what was kept of it."""
        return self.microphone.close()

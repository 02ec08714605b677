"""The localiser, run again and again on the last half-minute of a recording that grows."""

from seldcore.audio.capture import KEPT_S
from seldcore.audio.recording import Recording
from seldcore.localisation.frames import FRAME_S
from seldcore.localisation.pipeline import Pipeline, Result
from seldcore.localisation.settings import LocateSettings
from seldcore.spatial.conventions import AMBISONIC


class Monitor:
    """Locates the sources of a live input. Each `look` maps only the frames that are new.

    Parameters
    ----------
    recording : Recording
        A capture's recording, which grows. Maps older than half a minute are freed.

    Examples
    --------
    >>> import numpy as np, seldcore
    >>> sound = np.random.default_rng(0).normal(0, 0.1, 16_000)
    >>> monitor = Monitor(seldcore.Recording(np.outer(sound, [1, 1, 0, 0]), 16_000))
    >>> [round(track.azimuth_deg.mean()) for track in monitor.look().tracks]
    [90]
    """

    def __init__(self, recording: Recording) -> None:
        self._pipeline = Pipeline(recording, live=True)
        # A frame's window and the resampler reach two frames ahead, and an array's filters a third.
        self._ahead_s = (2 if recording.convention in AMBISONIC else 3) * FRAME_S

    def look(self, settings: LocateSettings | None = None) -> Result:
        """Analyse the last half-minute.

        Parameters
        ----------
        settings : LocateSettings, optional
            Left out, the default preset. An order above the recording's is lowered to it.

        Returns
        -------
        Result
            Its `span` ends at the newest frame. Times are seconds from the start of the capture.
        """
        recording = self._pipeline.recording
        now_s = max((recording.duration_s - self._ahead_s) // FRAME_S, 0) * FRAME_S
        settings = settings or LocateSettings()
        settings = settings.changed({"order": min(settings.order, recording.order)})
        self._pipeline.forget_before(now_s - KEPT_S)
        return self._pipeline.run(settings, (max(now_s - KEPT_S, 0.0), now_s))

"""The moving sphere with the recording's binaural sound, as an MP4 that any player takes."""

from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path

import numpy as np

from seldcore.audio.binaural import BinauralRenderer
from seldcore.audio.heads import Head, computed_head
from seldcore.audio.recording import Recording
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.localisation.pipeline import Result
from seldcore.outputs import Purpose, atomic_write
from seldcore.plotting.colours import track_colours
from seldcore.plotting.sphere_pictures import SIZE, sphere_pictures
from seldcore.progress import Progress, reporting, unreported
from seldcore.spatial.harmonics import channel_count
from seldcore.spatial.tracks import Span, Track

FPS = 25
_PEAK = 0.8
_SOUND_SHARE = 0.05
_COMMENT = "Made by seldviz"
"""Tells our videos from a camera's."""


def _is_ours(path: PathLike) -> bool:
    import av

    try:
        with av.open(str(Path(path).absolute()), format="mp4") as container:
            return container.metadata.get("comment") == _COMMENT
    except av.FFmpegError:
        return False


VIDEO = Purpose("a video of the sphere", _is_ours)


def write_video(
    path: PathLike,
    result: Result,
    tracks: Sequence[Track],
    progress: Progress = unreported,
    colours: np.ndarray | None = None,
    head: Head | None = None,
) -> None:
    """The result's maps and sources as they move, with the sound that `head` would hear.

    `head` is the computed one unless given. The other parameters are those of `write_timeline`,
    but `path` is an .mp4 file.
    """
    import av

    recording, span, head = result.recording, result.span, head or computed_head(48_000)
    count = max(ceil((span[1] - span[0]) * FPS), 1)
    colours = track_colours(tracks) if colours is None else colours
    pictures = sphere_pictures(result, tracks, colours, span[0] + (np.arange(count) + 0.5) / FPS)
    with atomic_write(path, VIDEO) as temporary:
        # A first pass finds the peak, so that the sound is neither clipped nor faint.
        first_pass = _ears(recording, span, head, lambda done: progress(_SOUND_SHARE * done))
        gain = _PEAK / max([1e-4, *(float(np.abs(block).max()) for block in first_pass)])
        seconds = _ears(recording, span, head)
        try:
            with av.open(str(temporary), "w", "mp4", {"movflags": "+faststart"}) as container:
                container.metadata["comment"] = _COMMENT
                video = container.add_stream("libx264", FPS, {"preset": "superfast", "crf": "21"})
                codec = video.codec_context
                codec.width, codec.height, codec.pix_fmt = *SIZE, "yuv420p"
                audio = container.add_stream("aac", head.sample_rate, layout="stereo")
                audio.codec_context.bit_rate = 192_000
                for index, picture in enumerate(pictures):
                    progress(_SOUND_SHARE + (1 - _SOUND_SHARE) * index / count)
                    container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
                    if index % FPS == 0 and (ears := next(seconds, None)) is not None:
                        planes = np.ascontiguousarray(gain * ears.T)
                        sound = av.AudioFrame.from_ndarray(planes, "fltp", "stereo")
                        sound.sample_rate = head.sample_rate
                        sound.pts = index // FPS * head.sample_rate
                        container.mux(audio.encode(sound))
                container.mux([*video.encode(None), *audio.encode(None)])
        except av.FFmpegError as error:
            raise InputError(f"{path} cannot be written; check that the disk has room.") from error
    progress(1.0)


def _ears(
    recording: Recording, span: Span, head: Head, progress: Progress = unreported
) -> Iterator[np.ndarray]:
    """The stretch's binaural sound, a second at a time."""
    rate = head.sample_rate
    renderer = BinauralRenderer(head, channel_count(recording.order))
    first, last = (round(time_s * rate) for time_s in span)
    for start in reporting(range(first, last, rate), progress):
        stop = min(start + rate, last)
        ears = renderer.render(recording.read(start, stop, rate, whole_band=True))
        yield ears + recording.head_locked(start, stop, rate)

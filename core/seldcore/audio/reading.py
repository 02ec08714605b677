"""Audio files, read a stretch at a time so that their length costs no memory."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soundfile

from seldcore.audio.coded import CodedCursor
from seldcore.audio.pcm import PcmFile
from seldcore.audio.resampling import resample
from seldcore.errors import InputError
from seldcore.files import PathLike, explaining_reads

if TYPE_CHECKING:
    from seldcore.audio.media import MediaCursor, MediaTrack

    Cursor = PcmFile | CodedCursor | MediaCursor

AUDIO_SUFFIXES = (
    *(".wav", ".bwf", ".rf64", ".w64", ".amb", ".caf", ".ambix", ".aif", ".aiff", ".flac"),
    *(".ogg", ".oga", ".opus", ".mp3", ".m4a", ".mp4", ".mov", ".webm", ".mkv", ".mka"),
)
MAX_SOUND_S = 3600
"""The longest file that `read_mono` takes into memory."""
_HUGE = 1e12


class AudioFile:
    """An open file that slices like a (frames, channels) float32 array, from any thread.

    Each thread has a cursor of its own, so playback never waits for an analysis.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._cursors = threading.local()
        self._reopen: Callable[[], Cursor] = partial(CodedCursor, self.path)
        self.media: MediaTrack | None = None
        """The audio track that is used, if FFmpeg reads the file."""
        with self._explained():
            if not self.path.is_file():
                cause = "is not a file" if self.path.exists() else "does not exist"
                raise InputError(f"{path} {cause}; check the path.")
            if self.path.stat().st_size == 0:
                raise InputError(f"{path} is empty; copy or export it again.")
            if pcm := PcmFile.of(self.path):
                self._reopen = lambda: pcm
            try:
                cursor: Cursor = self._reopen()
            except (soundfile.SoundFileError, TypeError):  # TypeError: named .raw
                cursor = self._open_media()
        self._cursors.own = cursor
        self.sample_rate, self.shape, self.note = cursor.sample_rate, cursor.shape, cursor.note
        if self.shape[0] == 0 or self.sample_rate <= 0:
            raise InputError(f"{path} holds no samples; copy or export it again.")

    def __getitem__(self, frames: slice) -> np.ndarray:
        start, stop, _ = frames.indices(self.shape[0])
        cursors = self._cursors
        with self._explained():
            if not hasattr(cursors, "own"):
                cursors.own = self._reopen()
            samples = cursors.own.read(start, stop)
            if samples.shape != (stop - start, self.shape[1]):
                raise EOFError
        return samples

    def close(self) -> None:
        """Close the file. A later read opens it again."""
        self._cursors = threading.local()

    def _open_media(self) -> "MediaCursor":
        from seldcore.audio.media import MediaCursor

        cursor = MediaCursor(self.path)
        self.media, self._reopen = cursor.track, partial(MediaCursor, self.path, cursor.shape[0])
        return cursor

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with explaining_reads(self.path):
                yield
        except InputError:
            raise
        except EOFError as error:
            raise InputError(
                f"{self.path} is cut short or damaged; copy or export it again."
            ) from error
        except (ValueError, soundfile.SoundFileError) as error:
            raise InputError(
                f"{self.path} is damaged or is not audio; "
                "use a whole WAV, FLAC, Ogg, CAF, MP4 or WebM file with sound in it."
            ) from error


def finite_frames(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(frames, channels) with each frame that holds NaN or infinity silenced, and their indices.

    A value so large that its square would overflow counts as infinite.
    """
    if -_HUGE < samples.min(initial=0) <= samples.max(initial=0) < _HUGE:
        return samples, np.empty(0, int)
    good = (np.abs(samples) < _HUGE).all(axis=1)
    return np.where(good[:, None], samples, 0), np.flatnonzero(~good)


def require_finite(samples: np.ndarray, name: str) -> np.ndarray:
    """`samples`, or an `InputError` that names `name` if any is NaN or infinite."""
    if not -_HUGE < samples.min(initial=0) <= samples.max(initial=0) < _HUGE:
        raise InputError(f"{name} holds NaN or infinite samples; repair it or export it again.")
    return samples


def read_mono(path: PathLike, sample_rate: int) -> np.ndarray:
    """A whole file as one float32 channel, the mean of its channels, at `sample_rate`."""
    file = AudioFile(path)
    if file.shape[0] > MAX_SOUND_S * file.sample_rate:
        raise InputError(f"{path} is longer than {MAX_SOUND_S // 60} minutes; use an excerpt.")
    starts = range(0, file.shape[0], 2**18)
    mono = np.concatenate([file[start : start + starts.step].mean(axis=1) for start in starts])
    return resample(require_finite(mono, str(path)), file.sample_rate, sample_rate)


def audio_files(paths: Iterable[PathLike], recursive: bool = False) -> list[Path]:
    """The given files, and the audio files in the given folders, less hidden ones."""
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
            continue
        inside = [
            file
            for file in sorted(path.glob("**/*" if recursive else "*"))
            if file.suffix.lower() in AUDIO_SUFFIXES
            and not file.name.startswith(".")
            and not file.is_dir()
        ]
        if not inside:
            way_out = "choose another" if recursive else "subfolders are not searched, so name the"
            raise InputError(f"{path} holds no audio file; {way_out} folder.")
        files += inside
    return files

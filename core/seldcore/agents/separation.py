"""Applying a network's separator to a batch of observations, or to a recording of any length."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from seldcore.agents.belief import Body
from seldcore.agents.networks import one_thread
from seldcore.agents.spectra import Stft
from seldcore.audio.reading import AudioFile, require_finite
from seldcore.audio.writing import WavWriter, is_our_wav, origin_of
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.outputs import Purpose, as_output, require_writable, writing_parts
from seldcore.progress import Progress, reporting, unreported

MAX_SOURCES = 6
_BLOCK_FRAMES, _MARGIN_FRAMES = 128, 8
_EXCERPT_FRAMES, _EXCERPTS = 24, 160
_NOTE = "A=PCM,T=seldviz separate"
"""Tells our results from a mix's own stems, which may have the same names, length and rate."""


@runtime_checkable
class Separating(Protocol):
    """The three methods that a `QNetwork` adds in order to separate. It need not inherit them.

    Examples
    --------
    This one gives each source an equal share of the sound.

    >>> from seldcore.agents.networks import QNetwork
    >>> class EqualShares(QNetwork):
    ...     def __init__(self, body):
    ...         super().__init__(body)
    ...         self.q = torch.nn.Linear(2, 4)
    ...
    ...     def stft_at(self, sample_rate):
    ...         return Stft.at(sample_rate)
    ...
    ...     def estimate_sources(self, spectra, hertz, count, own):
    ...         return count
    ...
    ...     def images(self, spectra, hertz, count):
    ...         return torch.stack([spectra / count] * count, dim=1)
    >>> separate_observations(EqualShares(Body()), np.ones((5, 2, 800), np.float32)).shape
    (5, 2, 2, 800)
    """

    body: Body

    @property
    def device(self) -> torch.device: ...

    def stft_at(self, sample_rate: int) -> Stft:
        """The transform in which it separates sound of `sample_rate` hertz."""

    def estimate_sources(self, spectra: Tensor, hertz: np.ndarray, count: int, own: bool, /) -> Any:
        """Find out whatever `images` needs to know of the sources, such as their delays.

        Parameters
        ----------
        spectra : complex Tensor, shape (excerpts, 2, frames, bins)
            Left ear first.
        hertz : ndarray, shape (bins,)
            Each bin's frequency.
        count : int
            How many sources there are.
        own : bool
            Whether the sound is from the agent's own ears, and not from any pair of microphones.

        Returns
        -------
        object
            It is passed to `images` as `found`.
        """

    def images(self, spectra: Tensor, hertz: np.ndarray, found: Any) -> Tensor:
        """Each source's share of the spectra.

        Parameters
        ----------
        spectra, hertz
            As for `estimate_sources`.
        found : object
            What that returned.

        Returns
        -------
        complex Tensor, shape (excerpts, sources, 2, frames, bins)
        """


def separated_spectra(network: Separating, spectra: Tensor) -> Tensor:
    """The images of two sources in spectra from the agent's own ears."""
    hertz = network.stft_at(network.body.sample_rate).hertz(network.body.sample_rate)
    return network.images(spectra, hertz, network.estimate_sources(spectra, hertz, 2, True))


@torch.no_grad()
@one_thread()
def separate_observations(network: Separating, sound: np.ndarray) -> np.ndarray:
    """(excerpts, 2, samples) from the agent's own ears gives (excerpts, sources, 2, samples)."""
    stft = network.stft_at(network.body.sample_rate)
    images = separated_spectra(network, stft(torch.from_numpy(sound).to(network.device)))
    return stft.inverse(images, sound.shape[-1]).cpu().numpy()


@torch.no_grad()
def separated_blocks(
    network: object,
    stereo: np.ndarray | AudioFile,
    sample_rate: int,
    sources: int,
    name: str,
    progress: Progress = unreported,
) -> Iterator[np.ndarray]:
    """Blocks of (sources, frames, 2) that follow each other, from (frames, 2).

    The sources are found once, in excerpts from all along the sound, so each keeps its place in
    the order from start to end.
    """
    if not isinstance(network, Separating):
        raise InputError("That kind of agent has no separator; choose another, such as pretrained.")
    if len(stereo.shape) != 2 or stereo.shape[1] != 2 or not stereo.shape[0]:
        file = isinstance(stereo, AudioFile)
        has = f"has {stereo.shape[1]} channel(s)" if file else f"has shape {stereo.shape}"
        raise InputError(f"{name} {has}; separation needs stereo, as (frames, 2).")
    if not 2 <= sources <= MAX_SOURCES:
        raise InputError(f"sources cannot be {sources}; give from 2 to {MAX_SOURCES}.")
    stft = network.stft_at(sample_rate)
    hertz, frames = stft.hertz(sample_rate), stereo.shape[0]
    block, margin = _BLOCK_FRAMES * stft.hop, _MARGIN_FRAMES * stft.hop

    def read(start: int, stop: int) -> torch.Tensor:
        samples = require_finite(stereo[start:stop], name)
        return torch.from_numpy(np.ascontiguousarray(samples.T, np.float32))[None]

    # An excerpt's first frame, and those after its length, are cut short.
    length = _EXCERPT_FRAMES * stft.hop
    starts = range(0, frames, max(length, frames // _EXCERPTS))
    spectra = [stft(read(at, at + length + stft.hop)) for at in starts]
    excerpts = torch.cat([each[:, :, 1 : 1 + _EXCERPT_FRAMES] for each in spectra], dim=2)
    with one_thread():
        found = network.estimate_sources(excerpts, hertz, sources, False)
    for start in reporting(range(0, frames, block), progress):
        before = min(start, margin)
        sound = read(start - before, start + block + margin)
        with one_thread():
            images = network.images(stft(sound), hertz, found)
            sounds = stft.inverse(images[0], sound.shape[2])
        yield sounds[..., before : before + block].mT.numpy()


def separate_file(
    network: object,
    file: AudioFile,
    folder: PathLike,
    sources: int = 2,
    progress: Progress = unreported,
    *,
    overwrite: bool = False,
) -> list[Path]:
    """Write STEM-1.wav, STEM-2.wav and so on, which line up with the file and sum to it."""
    path = file.path
    output = as_output(folder, overwrite, [path], origin_of(path.stem, [path]))
    pattern = rf"{re.escape(path.stem)}-[1-{MAX_SOURCES}]\.wav"
    purpose = Purpose("a separated source", lambda part: _is_part_of(file, part))
    names = [f"{path.stem}-{n + 1}.wav" for n in range(min(sources, MAX_SOURCES))]
    for name in names:
        require_writable(output.inside(name), purpose)
    blocks = separated_blocks(network, file, file.sample_rate, sources, str(path), progress)
    first = next(blocks)
    with writing_parts(output, pattern, purpose) as temporary_for, ExitStack() as stack:
        files = [stack.enter_context(temporary_for(name).open("wb")) for name in names]
        writers = [WavWriter(each, 2, file.sample_rate, _NOTE) for each in files]
        for images in chain([first], blocks):
            for writer, image in zip(writers, images, strict=True):
                writer.write(image)
    return [Path(folder, name) for name in names]


def _is_part_of(file: AudioFile, part: Path) -> bool:
    """Whether `part` is one of a set of our results that sums to the file."""
    paths = (part.with_name(f"{file.path.stem}-{n + 1}.wav") for n in range(MAX_SOURCES))
    parts = [AudioFile(path) for path in paths if path.is_file() and is_our_wav(path, _NOTE)]
    if not is_our_wav(part, _NOTE) or any(each.shape != file.shape for each in parts):
        return False
    middle = slice(file.shape[0] // 2, file.shape[0] // 2 + file.sample_rate)
    # A run with more sources may have left parts after these, so any first few may make the sum.
    sums = np.cumsum([each[middle] for each in parts], axis=0)
    errors = np.square(sums - file[middle]).sum(axis=(1, 2))
    whole = np.flatnonzero(errors <= 1e-3 * np.square(file[middle]).sum())
    return bool(len(whole)) and int(part.stem[-1]) <= whole[-1] + 1

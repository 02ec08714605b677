"""What the sources play: built-in sounds, files and arrays, made into loops of one loudness."""

import glob
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from seldcore.audio.fades import fade_in
from seldcore.audio.reading import audio_files, read_mono, require_finite
from seldcore.errors import InputError
from seldcore.files import PathLike
from seldcore.navigation.game_sounds import GAME_SOUNDS, TALKERS, game_sound
from seldcore.simulation.sounds import BUILTIN_SOUNDS, builtin_sound

Sound = PathLike | np.ndarray
"""A built-in sound's name, a file, a pattern of files to join, or samples at the rate in use."""
Sounds = Sound | Iterable[Sound] | Mapping[str, Sound]

ALL_TALKERS = "talkers"
RMS = 0.1
SILENCE_DB = -45
"""Ends that are this far below a sound's loudest moment are cut off."""
MAX_SAMPLES = 2**29


def load_loops(sounds: Sounds | None, sample_rate: int) -> dict[str, np.ndarray]:
    """Each sound's loop, by name. A folder stands for all the audio files beneath it."""
    loops, total = {}, 0
    for name, sound in _named(BUILTIN_SOUNDS if sounds is None else sounds).items():
        loops[name] = load_loop(sound, sample_rate, name)
        total += len(loops[name])
        if total > MAX_SAMPLES:
            hours = MAX_SAMPLES / sample_rate / 3600
            raise InputError(f"The sounds last over {hours:.0f} hours together; use fewer.")
    if not loops:
        raise InputError("The list of sounds is empty; give at least one, or leave it out.")
    return loops


def _named(sounds: Sounds) -> Mapping[str, Sound]:
    if isinstance(sounds, Mapping):
        return sounds
    single = isinstance(sounds, np.ndarray) and sounds.ndim == 1
    if single or isinstance(sounds, str | os.PathLike) or not isinstance(sounds, Iterable):
        sounds = [sounds]  # type: ignore[list-item]
    named: dict[str, Sound] = {}
    for index, sound in enumerate(sounds):
        if not isinstance(sound, str | os.PathLike):
            named[f"sound {index + 1}"] = sound
            continue
        for each in _members(sound):
            named[f"{each} ({index + 1})" if str(each) in named else str(each)] = each
    return named


def _members(sound: PathLike) -> Iterable[PathLike]:
    if sound == ALL_TALKERS and not Path(sound).exists():
        return TALKERS
    return (
        [sound] if is_builtin(sound) or _is_pattern(sound) else audio_files([sound], recursive=True)
    )


def is_builtin(sound: Sound) -> bool:
    return isinstance(sound, str) and sound.lower() in (*BUILTIN_SOUNDS, *GAME_SOUNDS)


def _is_pattern(sound: PathLike) -> bool:
    return "*" in str(sound) and not Path(sound).exists()


def _joined(pattern: PathLike, sample_rate: int) -> np.ndarray:
    """The files that match, one after another, such as all the words of one talker."""
    paths = sorted(glob.glob(str(pattern), recursive=True))  # noqa: PTH207 (it may be absolute)
    if not paths:
        raise InputError(f"No file matches {pattern}; check the pattern.")
    return np.concatenate(list(load_loops(paths, sample_rate).values()))


def load_loop(sound: Sound, sample_rate: int, name: str = "The sound") -> np.ndarray:
    if is_builtin(sound):
        made = builtin_sound if str(sound).lower() in BUILTIN_SOUNDS else game_sound
        return made(str(sound).lower(), sample_rate)
    if isinstance(sound, str | os.PathLike):
        if _is_pattern(sound):
            return _joined(sound, sample_rate)
        if not Path(sound).suffix and not Path(sound).exists():
            raise InputError(
                f"{sound} is not a file, a folder or a built-in sound; "
                f"check the path, or use {', '.join(BUILTIN_SOUNDS)}."
            )
        return _as_loop(read_mono(sound, sample_rate), sample_rate, str(sound))
    samples = np.asarray(sound)
    if samples.ndim != 1 or samples.dtype.kind not in "fi":
        raise InputError(f"{name} is not one channel of samples; give a path or a 1-D array.")
    return _as_loop(require_finite(samples.astype(np.float32), name), sample_rate, name)


def _as_loop(samples: np.ndarray, sample_rate: int, name: str) -> np.ndarray:
    block = sample_rate // 100
    if len(samples) < block:
        raise InputError(f"{name} is shorter than 10 ms; choose a longer sound.")
    levels = samples[: len(samples) // block * block].reshape(-1, block).std(axis=1)
    if levels.max() < 1e-7:
        raise InputError(f"{name} is silent, or its channels cancel; choose another sound.")
    first, last = np.flatnonzero(levels > levels.max() * 10 ** (SILENCE_DB / 20))[[0, -1]]
    loop = samples[first * block : None if last == len(levels) - 1 else (last + 1) * block]
    loop = loop - loop.mean()

    # Ends that do not meet would click, once a lap.
    bends = np.abs(np.diff(np.concatenate([loop[-block:], loop[:block]]), 2))
    if bends[block - 2 : block].max() > 2 * np.delete(bends, [block - 2, block - 1]).max():
        ramp = fade_in(block // 2)
        loop[: len(ramp)] *= ramp
        loop[-len(ramp) :] *= ramp[::-1]

    return loop * np.float32(min(RMS / loop.std(), 1 / np.abs(loop).max()))


def stretch(loop: np.ndarray, start: int, length: int) -> np.ndarray:
    """`length` samples from `start`, going round as often as it takes."""
    start %= len(loop)
    if start + length <= len(loop):
        return loop[start : start + length]
    rest = length - (len(loop) - start)
    return np.concatenate([loop[start:], np.resize(loop[:rest], rest)])

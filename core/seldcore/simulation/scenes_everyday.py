"""Everyday scenes: two people take turns while other things come and go, and all stay put."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from seldcore.errors import InputError
from seldcore.simulation.scenes_events import Clips, Event, Place, Random
from seldcore.simulation.scenes_spaces import Space
from seldcore.simulation.voices import Voice
from seldcore.spatial.directions import angle_between_deg

APART_DEG = 25.0
TURN_S, TURN_PAUSE_S = (1.5, 5.0), (0.4, 1.5)
CLIP_PAUSE_S = (0.02, 0.2)
"""The pause between two clips of one turn."""
THING_PAUSE_S = (2.0, 10.0)
LEVEL_SPREAD_DB = 5.0
ACTIVE_DB = 30.0
"""A thing is active while its dry sound is within this of its clip's loudest frame."""
SHORTEST_GAP_S = 0.3
_FRAME_S = 0.02
_DRAWS = 200
_LONGEST_CLIP_S = 10.0

Talker = Callable[[Random, int], np.ndarray]
"""Gives a clip of speech at a sample rate."""
Schedule = list[tuple[int, np.ndarray]]
"""The first sample and the samples of each clip that one thing plays."""


def everyday_events(
    space: Space,
    speech: Clips,
    things: Sequence[tuple[str, np.ndarray]],
    samples: np.ndarray,
    sample_rate: int,
    rng: Random,
) -> list[Event]:
    """Add two talkers and the other things to `samples`, and return their events by onset.

    Parameters
    ----------
    space
        Where they are heard.
    speech
        Clips of speech. With no files in it, the talkers are synthesised.
    things
        The name and the dry clip of each other thing.
    samples : (frames, channels) array
        The AmbiX mixture, which is changed in place.
    """
    length = len(samples)
    schedules = _turns(_two_talkers(speech, rng), length, sample_rate, rng)
    schedules += [list(_repeats(clip, length, sample_rate, rng)) for _, clip in things]
    names = ["talker 1", "talker 2", *(name for name, _ in things)]
    events = []
    places = _places_apart(space, len(names), rng)
    for source, (name, place, schedule) in enumerate(zip(names, places, schedules, strict=True), 1):
        dry, spans_s = np.zeros(length, np.float32), []
        for start, clip in schedule:
            dry[start : start + len(clip)] += clip[: length - start]
            spans_s += list(start / sample_rate + active_spans_s(clip, sample_rate))
        spans_s = [(on, min(off, length / sample_rate)) for on, off in _bridged(spans_s)]
        spans_s = [(on, off) for on, off in spans_s if on < off]
        heard = space.heard(dry, place)[:length]
        power = np.square(heard[:, 0]).sum(dtype=float) / sum(
            off - on for on, off in spans_s or [(0, 1)]
        )
        samples += (
            heard * 10 ** (rng.uniform(-1, 1) * LEVEL_SPREAD_DB / 20) / np.sqrt(power + 1e-30)
        )
        events += [Event(name, on, off, place, source) for on, off in spans_s]
    return sorted(events, key=lambda event: event.onset_s)


def active_spans_s(clip: np.ndarray, sample_rate: int) -> np.ndarray:
    """(spans, 2) starts and ends in seconds: where a clip is within `ACTIVE_DB` of its top."""
    frame = round(_FRAME_S * sample_rate)
    power = np.add.reduceat(np.square(clip, dtype=float), np.arange(0, len(clip), frame))
    active = power >= power.max() * 10 ** (-ACTIVE_DB / 10)
    edges = np.flatnonzero(np.diff(active, prepend=False, append=False))
    return np.minimum(edges * frame, len(clip)).reshape(-1, 2) / sample_rate


def _bridged(spans_s: list[np.ndarray]) -> list[list[float]]:
    bridged: list[list[float]] = []
    for onset_s, offset_s in spans_s:
        if bridged and onset_s - bridged[-1][1] < SHORTEST_GAP_S:
            bridged[-1][1] = float(offset_s)
        else:
            bridged.append([float(onset_s), float(offset_s)])
    return bridged


def _two_talkers(speech: Clips, rng: Random) -> list[Talker]:
    if not speech.files:
        return [Voice.draw(rng).phrase for _ in range(2)]
    pools = clips_by_talker(speech.files)
    chosen = rng.choice(len(pools), 2, replace=len(pools) < 2)
    return [partial(_spoken, Clips(pools[index])) for index in chosen]


def clips_by_talker(files: Sequence[Path]) -> list[list[Path]]:
    """Each talker's clips.

    Talkers are told apart by the letters in the clips' names, as in 3_ann_12.wav, or else by their
    folders. If neither gives two, either talker may say any clip, and two files are one each.
    """
    by_letters, by_folder = defaultdict(list), defaultdict(list)
    for file in files:
        by_letters[re.sub(r"[\W\d_]", "", file.stem.lower())].append(file)
        by_folder[file.parent].append(file)
    repeated = [clips for clips in by_letters.values() if len(clips) > 1]
    # Folders whose clips have the same names hold different people who say the same things.
    names_recur = len({file.name for file in files}) < len(files)
    if len(repeated) > 1 and not names_recur:
        return repeated
    if len(by_folder) > 1:
        return list(by_folder.values())
    return [[file] for file in files] if len(files) == 2 else [list(files)]


def _spoken(clips: Clips, rng: Random, sample_rate: int) -> np.ndarray:
    """A clip, or of a long one an excerpt, since all of it would leave the other no turn."""
    clip = clips.draw(rng, sample_rate)[1]
    if len(clip) <= _LONGEST_CLIP_S * sample_rate:
        return clip
    length = round(rng.uniform(*TURN_S) * sample_rate)
    # The start is drawn by power, so that no excerpt is only the noise between sentences.
    energy = np.cumsum(np.square(clip[:-length], dtype=float))
    start = np.searchsorted(energy, rng.random() * energy[-1])
    index = np.arange(length)
    fade = np.minimum(np.minimum(index + 1, length - index) / (_FRAME_S * sample_rate), 1)
    return (fade * clip[start : start + length]).astype(np.float32)


def _turns(talkers: list[Talker], length: int, rate: int, rng: Random) -> list[Schedule]:
    schedules: list[Schedule] = [[], []]
    start, who = round(rng.uniform(*TURN_PAUSE_S) * rate), 0
    while start < length:
        turn_end = min(start + rng.uniform(*TURN_S) * rate, length)
        while start < turn_end:
            clip = talkers[who](rng, rate)
            schedules[who].append((start, clip))
            spoken = start + len(clip)
            start = spoken + round(rng.uniform(*CLIP_PAUSE_S) * rate)
        start, who = spoken + round(rng.uniform(*TURN_PAUSE_S) * rate), 1 - who
    return schedules


def _repeats(
    clip: np.ndarray, length: int, rate: int, rng: Random
) -> Iterator[tuple[int, np.ndarray]]:
    start = round(rng.uniform(0, min(THING_PAUSE_S[1] * rate, length / 2)))
    while start < length:
        yield start, clip
        start += len(clip) + round(rng.uniform(*THING_PAUSE_S) * rate)


def _places_apart(space: Space, count: int, rng: Random) -> list[Place]:
    for _ in range(_DRAWS):
        places = [space.draw(rng) for _ in range(count)]
        vectors = np.array([place.vectors() for place in places])
        apart_deg = angle_between_deg(vectors, vectors[:, None])[np.triu_indices(count, 1)]
        if (apart_deg >= APART_DEG).all():
            return places
    raise InputError(
        f"There are too few directions for {count} things, {APART_DEG:g}° apart; "
        "lower the overlap or add responses from other directions."
    )

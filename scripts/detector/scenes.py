"""Ten-second training scenes, with each source's direction and activity in each frame."""

import io
from dataclasses import dataclass

import numpy as np
import soundfile
from scipy import fft
from scipy.ndimage import binary_closing

from scripts.detector.rooms import LEAD, Microphone, Room, field_mixer
from scripts.detector.sounds import click, coloured, hum, log_uniform, steady_noise
from seldcore.localisation.frames import FRAME, FRAME_S, RATE
from seldcore.simulation.scenes_everyday import ACTIVE_DB, SHORTEST_GAP_S
from seldcore.spatial.directions import angle_between_deg, to_vectors
from seldcore.spatial.grid import fibonacci_grid
from seldcore.spatial.harmonics import sn3d

FRAMES = 625
LENGTH = FRAMES * FRAME
KINDS = {
    "everyday": 0.45,
    "events": 0.27,
    "moving": 0.05,
    "pair": 0.04,
    "claps": 0.04,
    "studio": 0.15,
}
"""The share of the scenes that is of each kind."""
_DRY = {"everyday": 0.06, "events": 0.52, "moving": 0.8, "pair": 0.6, "claps": 0.3, "studio": 1}
_AUDIBLE = 3.0
"""A source also counts as active while its direct sound is this many times the noise."""


@dataclass
class Source:
    clips: list
    """The first sample and the samples of each."""
    azimuth_deg: float
    elevation_deg: float
    gain_db: float
    turn_deg_s: float = 0.0
    tonal: bool = False
    """Whether it is a steady tone, whose standing waves put its peaks far from its direction."""

    def vectors(self, time_s):
        since_s = time_s - self.clips[0][0] / RATE
        return to_vectors(self.azimuth_deg + self.turn_deg_s * since_s, self.elevation_deg)


def _place(rng, others, least_deg, height_deg):
    """A direction, which is often close to another source's."""
    while True:
        angles = rng.uniform(-180, 180), rng.uniform(-height_deg, height_deg)
        if others and rng.random() < 0.25:
            near = others[rng.integers(len(others))]
            angles = near.azimuth_deg + rng.normal(0, 35), near.elevation_deg + rng.normal(0, 4)
        taken = [to_vectors(each.azimuth_deg, each.elevation_deg) for each in others]
        if all(angle_between_deg(each, to_vectors(*angles)) > least_deg for each in taken):
            return angles


def _everyday(rng, sounds):
    """Up to two talkers who take turns, and things that repeat or never stop."""
    talkers = [sounds.talker(rng) for _ in range(rng.choice([0, 1, 2], p=[0.1, 0.15, 0.75]))]
    schedules, start, who = [[] for _ in talkers], int(rng.uniform(0, 1.5) * RATE), 0
    while talkers and start < LENGTH:
        end = min(start + rng.uniform(0.8, 4) * RATE, LENGTH)
        while start < end:
            schedules[who].append((start, clip := talkers[who]()))
            start += len(clip) + int(rng.uniform(0.02, 0.25) * RATE)
        start = max(start + int(rng.uniform(-0.3, 1.5) * RATE), 0)
        who = (who + 1) % len(talkers)
    for _ in range(rng.integers(not talkers, 4)):
        if rng.random() < 0.08:
            schedules.append([(0, steady_noise(rng, LENGTH))])
            continue
        clip, start = sounds.thing(rng, log_uniform(rng, 2, 9)), int(rng.uniform(0, 7) * RATE)
        schedules.append([])
        while start < LENGTH:
            schedules[-1].append((start, clip))
            start += len(clip) + int(rng.uniform(0.5, 8) * RATE)
    sources, height_deg, spread_db = [], rng.choice([5, 15, 40]), rng.choice([5, 5, 12])
    for clips in filter(None, schedules):
        gain_db, walks = rng.uniform(-spread_db, spread_db), rng.random() < 0.04
        angles = _place(rng, sources, 22, height_deg)
        sources.append(Source(clips, *angles, gain_db, walks * rng.uniform(-25, 25)))
    if rng.random() < 0.25:
        angles = _place(rng, sources, 30, height_deg)
        sources.append(Source([(0, hum(rng, LENGTH))], *angles, rng.uniform(-16, 2), tonal=True))
    return sources


def _events(rng, sounds, moving):
    """Lanes of clips, each from a direction of its own."""
    sources, spread_db = [], rng.choice([4, 10])
    for _ in range(rng.choice([1, 2, 3, 4], p=[0.15, 0.45, 0.35, 0.05])):
        start = int(rng.uniform(0, 0.7) * RATE)
        while start < LENGTH - RATE // 4:
            longest_s = log_uniform(rng, 0.4, 4)
            clip = sounds.talker(rng)() if rng.random() < 0.2 else sounds.thing(rng, longest_s)
            if rng.random() < 0.3:  # Many real clips were recorded with some room, and die away.
                clip = clip * np.exp(-rng.uniform(0, 4) * np.linspace(0, 1, len(clip), dtype="f4"))
            others = [
                s
                for s in sources
                if s.clips[0][0] + len(s.clips[0][1]) > start and s.clips[0][0] < start + len(clip)
            ]
            turn_deg_s = moving * rng.choice([-1, 1]) * rng.uniform(5, 60)
            angles = _place(rng, others, 10, 60)
            sources.append(
                Source([(start, clip)], *angles, rng.uniform(-1, 1) * spread_db, turn_deg_s)
            )
            start += len(clip) + int(rng.uniform(0.2, 0.9) * RATE)
    return sources


def _pair(rng, sounds):
    """Two like noises close together, or one sound from two loudspeakers."""
    azimuth_deg, elevation_deg = rng.uniform(-180, 180), rng.uniform(-30, 30)
    other_deg, gain_db = azimuth_deg + rng.uniform(28, 80), rng.uniform(-2, 2)
    if rng.random() < 0.5:
        start, slope = rng.choice([0, rng.integers(3 * RATE)]), rng.uniform(0, 0.6)
        first, second = ([(start, each)] for each in coloured(rng, (2, LENGTH - start), slope))
    else:
        first, delay = _everyday(rng, sounds)[0].clips, rng.integers(6, 32)
        second = [(min(start + delay, LENGTH - 1), clip) for start, clip in first]
    return [
        Source(first, azimuth_deg, elevation_deg, 0),
        Source(second, other_deg, elevation_deg, gain_db),
    ]


def _studio(rng, sounds):
    """One to three sounds that were panned, with steady noises and long fades among them."""
    sources = []
    for _ in range(rng.choice([1, 2, 3], p=[0.5, 0.35, 0.15])):
        start, kind = int(rng.uniform(0, 3) * RATE), rng.integers(4)
        if kind == 0:
            length = rng.integers(RATE, LENGTH - start)
            clips = [(start, coloured(rng, (length,), rng.choice([0, 0.5])))]
        else:
            talker, clips = sounds.talker(rng), []
            while start < LENGTH - RATE:
                clip = talker() if kind == 1 else sounds.thing(rng, 3)
                if kind == 3:
                    fade = np.exp(-rng.uniform(4, 12) * np.linspace(0, 1, len(clip), dtype="f4"))
                    clip = clip * fade
                clips.append((start, clip))
                start += len(clip) + int(rng.uniform(0, 0.8) * RATE)
        turn_deg_s = (rng.random() < 0.35) * rng.uniform(-45, 45)
        angles = _place(rng, sources, 25, 60)
        if sources and rng.random() < 0.15:
            angles = sources[0].azimuth_deg + 180, -sources[0].elevation_deg
        sources.append(Source(clips, *angles, rng.uniform(-7, 7), turn_deg_s))
    return sources


def _studio_faults(rng, mixture):
    """What a real codec, coarse rounding or a wide background such as the sea adds."""
    kind, peak = rng.choice(4, p=[0.4, 0.15, 0.2, 0.25]), np.abs(mixture).max()
    if kind == 0:
        file, codec = io.BytesIO(), rng.choice(["VORBIS", "OPUS"])
        scaled = mixture.T / (2 * peak)
        soundfile.write(
            file, scaled, RATE, codec, format="OGG", compression_level=rng.uniform(0.2, 0.95)
        )
        file.seek(0)
        return 2 * peak * soundfile.read(file, LENGTH, dtype="float32", fill_value=0)[0].T - mixture
    if kind == 1:
        step = peak * log_uniform(rng, 2e-5, 3e-3)
        return step * np.round(mixture / step) - mixture
    if kind == 2:
        vectors = fibonacci_grid(200).vectors
        weights = np.exp(rng.uniform(1, 3.5) * vectors @ to_vectors(rng.uniform(-180, 180), -10))
        weights *= np.exp(-rng.uniform(0, 6) * vectors[:, 2] ** 2)
        gains = sn3d(1, vectors)
        mixer = np.linalg.cholesky(gains.T * (weights / weights.sum()) @ gains).astype("f4")
        swell = np.exp(0.3 * coloured(rng, (LENGTH,), 0, (0.1, 1))) * log_uniform(rng, 0.1, 2)
        return (
            mixer @ coloured(rng, mixture.shape, rng.uniform(0.3, 0.8)) * swell * mixture[0].std()
        )
    return coloured(rng, mixture.shape, 0) * mixture[0].std() * log_uniform(rng, 1e-5, 0.05)


def _claps(rng):
    starts = rng.integers(LENGTH - RATE // 4, size=rng.integers(1, 7))
    return [
        Source([(int(start), click(rng, RATE))], *_place(rng, [], 0, 40), 0) for start in starts
    ]


def _frame_power(samples):
    return np.square(samples).reshape(-1, FRAME).mean(axis=1)


def _render(source, room, mixture):
    """Add a source to the mixture. Returns its direct and its reflected power in each frame."""
    first = source.clips[0][0]
    dry = np.zeros(LENGTH + 10 * RATE, np.float32)
    for start, clip in source.clips:
        dry[start : start + len(clip)] += clip
    last = min(max(start + len(clip) for start, clip in source.clips), LENGTH)
    size = fft.next_fast_len(last - first + (64 if room.dry else 40_500), real=True)
    middle = source.vectors((first + last) / 2 / RATE)
    response = room.spectrum(middle, size, direct=0.0 if source.turn_deg_s else 1.0)
    heard = fft.irfft(response * fft.rfft(dry[first:last], size), size)[:, LEAD:][
        :, : LENGTH - first
    ]
    if source.turn_deg_s:
        path = source.vectors(np.arange(first, last, 16) / RATE)
        gains = np.repeat(sn3d(room.microphone.order, path).T, 16, axis=1)[:, : last - first]
        heard[:, : last - first] += gains * dry[first:last]
    omni = np.zeros(LENGTH, np.float32)
    omni[first : first + heard.shape[1]] = heard[0]
    direct = _frame_power(dry[:LENGTH])
    sounding = max((direct > 1e-3 * direct.max()).sum(), 10)
    gain = 10 ** (source.gain_db / 20) / np.sqrt(_frame_power(omni).sum() / sounding + 1e-20)
    mixture[:, first : first + heard.shape[1]] += np.float32(gain) * heard
    return direct * gain**2, _frame_power(omni - dry[:LENGTH]) * gain**2 * (not room.dry)


def _disturbances(rng, microphone, mixture, clean):
    """Background noise, wind on the capsules, a codec's noise and rounding."""
    level, added = mixture[0].std(), np.zeros_like(mixture)
    if not clean:
        noise = coloured(rng, mixture.shape, rng.choice([0, 0.5, 0.5, rng.uniform(0, 1)]))
        if rng.random() < 0.2:
            noise *= np.exp(0.4 * coloured(rng, (LENGTH,), 0, (0.1, 2)))
        level_db = rng.choice([rng.uniform(-45, -3), rng.normal(-22, 5)])
        added += field_mixer(rng, microphone.order) @ noise * (level * 10 ** (level_db / 20))
    if microphone.order == 1 and not clean and rng.random() < 0.15:
        gusts = np.maximum(coloured(rng, (4, LENGTH), 0, (0.1, 1.5)) - rng.uniform(0, 1), 0) ** 2
        gusts = gusts[: rng.choice([1, 4])] * np.exp(rng.normal(0, rng.uniform(0, 1.5), (4, 1)))
        wind = gusts * coloured(
            rng, (4, LENGTH), rng.uniform(0, 1), (20, log_uniform(rng, 80, 600))
        )
        wind = microphone.encoder @ wind if rng.random() < 0.6 else wind
        added += wind * (level * log_uniform(rng, 0.3, 5) / (wind.std() + 1e-9))
    if rng.random() < (0.25 if clean else 0.04):
        wobble = coloured(rng, mixture.shape, 0, (1, 150))
        added += mixture * wobble * log_uniform(rng, 0.01, 0.15)
    if rng.random() < 0.2:
        step = level * log_uniform(rng, 1e-4, 1e-2)
        added += step * np.round(mixture / step) - mixture
    return added


def training_scene(rng, sounds):
    """The AmbiX, and for each source its direction and activity by frame and if it is tonal."""
    kind = rng.choice(list(KINDS), p=list(KINDS.values()))
    dry, studio = rng.random() < _DRY[kind], kind == "studio"
    orders = [0.94, 0.04, 0.02] if kind == "everyday" else [0.62, 0.25, 0.13]
    order = 1 if studio else rng.choice([1, 2, 3], p=orders)
    microphone = Microphone(rng, order, flawed=not studio and rng.random() < (0.15 if dry else 0.7))
    room = Room(rng, microphone, dry)
    if kind in ("events", "moving"):
        sources = _events(rng, sounds, moving=kind == "moving")
    elif kind == "claps":
        sources = _claps(rng)
    else:
        sources = {"everyday": _everyday, "pair": _pair, "studio": _studio}[kind](rng, sounds)
    mixture = np.zeros(((order + 1) ** 2, LENGTH), np.float32)
    powers = [_render(source, room, mixture) for source in sources]
    if studio:
        added = _studio_faults(rng, mixture)
    else:
        added = _disturbances(rng, microphone, mixture, rng.random() < (0.38 if dry else 0.05))

    noise, active = np.median(_frame_power(added[0])), []
    gap = np.ones(round(SHORTEST_GAP_S / FRAME_S), bool)
    for direct, reflected in powers:
        loud = direct > direct.max() * 10 ** (-(ACTIVE_DB + 5 * (kind != "everyday")) / 10)
        audible = direct > _AUDIBLE * (noise + reflected) + 1e-9 * direct.max()
        active.append(binary_closing(np.pad(loud | audible, len(gap)), gap)[len(gap) : -len(gap)])
    time_s = (np.arange(FRAMES) + 0.5) * FRAME_S
    vectors = np.array([source.vectors(time_s) for source in sources])
    return (
        np.ascontiguousarray((mixture + added).T),
        vectors,
        np.array(active),
        [s.tonal for s in sources],
    )

"""What is plainly the matter with a file's channels: dead or weak ones, copies, mixes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np

from seldcore.audio.evidence import Patches, covariances, ratio_db
from seldcore.audio.layouts import Layout
from seldcore.spatial.harmonics import MAX_ORDER, channel_count, channel_orders, order_of

_FAINT_DB, _SILENT_DB, _EMPTY_DB = -28, -45, -80
"""Levels below the loudest channel. The faintest channel of a measured response is near −15 dB."""
_TWIN_DB = -50
"""Two channels are one signal if their difference is this far below their sum."""
_WEAK_DB = (-12, -4, -8)
"""How far a weak channel's own sound is below that of W, of Z and of the other of X and Y."""


def levels_db(patches: Patches) -> np.ndarray:
    """Each channel's energy above the bass, relative to the loudest channel's."""
    energy = patches.power[:, patches.bass_bins :].sum(axis=1)
    return ratio_db(energy, energy.max())


def channels_in_use(patches: Patches) -> int:
    """The smallest full set of channels after which all are empty, as on a bus that is too wide."""
    last = np.flatnonzero(levels_db(patches) > _EMPTY_DB)[-1]
    return channel_count(max(order_of(last) + 1, 1))


def dead_channels(patches: Patches, layout: Layout, others: Iterable[Layout]) -> list[int]:
    """The silent channels that `layout` uses, unless some reading is complete without them.

    A panned source on an axis leaves channels silent too, but then each order still holds
    exactly the energy of W.
    """
    level_db, used = levels_db(patches), layout.matrix.any(axis=1)
    orders = channel_orders(MAX_ORDER)[np.abs(layout.matrix[:, :64]).argmax(axis=1)]
    for order in () if layout.array else set(orders[used]) - {0, 1}:
        # A real microphone's higher orders are weak as a whole.
        level_db[orders == order] -= max(level_db[orders == order].max(), _SILENT_DB)
    # A cardioid that faces away from a dry source hears less than any Ambisonic channel does.
    faint = used & (level_db < _FAINT_DB - 8 * bool(layout.array))
    if not faint.any():
        return []
    silent = faint & (level_db < _SILENT_DB)
    # The hiss in pauses fills every channel, and would spoil an exact fit.
    powers = (np.abs(patches.spectra) ** 2).sum(axis=(1, 2))
    clear = ratio_db(powers[:, faint].min(axis=1), powers.sum(axis=1)) < _FAINT_DB + 3
    if clear.sum() >= 3:
        patches = replace(patches, spectra=patches.spectra[clear], bands=patches.bands[clear])
    if not layout.array and _is_level_pair(patches, layout, faint):
        return []
    highest = 1 if layout.array else max(orders[faint].max(), 1)
    for reading in (layout, *others):
        miss_db, spread_db = _shortfall(patches, reading, highest)
        if _is_exact(miss_db, spread_db):
            return []
        # A real microphone in a dry room may hear next to nothing in one channel.
        if not silent.any() and miss_db < 2 and spread_db < 0.3:
            return []
    return np.flatnonzero(silent if silent.any() else faint).tolist()


def twin_channels(patches: Patches, layout: Layout, others: Iterable[Layout]) -> list[int]:
    """Two first-order channels that hold the same signal, unless panning explains it.

    A source on a diagonal has equal gains in two channels, but a room or a noise floor does not.
    One tone's standing wave can have any gains.
    """
    if not patches.breadth:
        return []
    used = np.abs(layout.matrix[:, :4]).argmax(axis=0)
    for pair in combinations(sorted(used[levels_db(patches)[used] > _SILENT_DB].tolist()), 2):
        one, other = (patches.spectra[..., channel] for channel in pair)
        if ratio_db(*((np.abs(x) ** 2).sum() for x in (one - other, one + other))) < _TWIN_DB:
            return [] if _is_panned(patches, (layout, *others)) else list(pair)
    return []


def weak_channel(patches: Patches, layout: Layout, others: Iterable[Layout]) -> int | None:
    """The channel of X or Y, if it is far too weak, as behind a pad switch.

    A channel's own sound is the part that the other three do not predict. That is reverberation
    or noise, which is about as strong in X as in Y wherever the sources are.
    """
    matrices = covariances(patches.ambix(layout, 1))
    powers = np.einsum("pcc->pc", matrices).real
    own = 1 / np.abs(np.einsum("pcc->pc", np.linalg.inv(matrices + 1e-6 * np.eye(4))))
    weak, strong = (1, 3) if np.median(ratio_db(own[:, 1], own[:, 3])) < 0 else (3, 1)
    own_db = np.median(ratio_db(own[:, [weak]], own[:, [0, 2, strong]]), axis=0)
    dipoles = powers[:, 1:].sum(axis=1)
    coherence = (np.abs(matrices[:, 1:, 0]) ** 2).sum(axis=1) / (powers[:, 0] * dipoles + 1e-9)
    diffuse = coherence <= np.percentile(coherence, 33)
    diffuse_db = np.median(ratio_db(powers[diffuse, weak], powers[diffuse, strong]))
    # A codec's noise follows each channel's level, so dry sound must also lack energy. In a room,
    # an excess as high as FuMa's means that the weak channel may be its Z.
    most_db = -0.5 if np.median(coherence[diffuse]) > 0.93 else 2.8
    lacking = np.median(ratio_db(dipoles, powers[:, 0])) < most_db
    if not (lacking and diffuse_db < -6 and (own_db < _WEAK_DB).all()):
        return None
    channel = int(np.abs(layout.matrix[:, weak]).argmax())
    return None if _is_panned(patches, (layout, *others)) else channel


def _is_panned(patches: Patches, readings: Iterable[Layout]) -> bool:
    """Whether X, Y and Z hold exactly the energy of W in any of the readings."""
    for reading in readings:
        # Several sources interfere in each patch, but their energies add over the whole file.
        energy = patches.power.sum(axis=1) @ reading.matrix[:, :4] ** 2
        in_sum = not reading.array and abs(ratio_db(energy[1:].sum(), energy[0])) < 0.05
        if in_sum or _is_exact(*_shortfall(patches, reading, 1)):
            return True
    return False


def _is_exact(miss_db: float, spread_db: float) -> bool:
    return miss_db < min(0.02 + spread_db / 3, 0.3) and spread_db < 1.2


def _is_level_pair(patches: Patches, layout: Layout, faint: np.ndarray) -> bool:
    """Whether only Z is faint, because one sound comes from two places on the horizon.

    The two copies interfere, so X and Y have less energy than W in some bands and more in others.
    A dry sound that has lost its Z would have less in all.
    """
    if layout.matrix[faint][:, [0, 1, 3]].any():
        return False
    matrices = covariances(patches.ambix(layout, 1)[..., [0, 1, 3]]).real
    least, middle, most = np.linalg.eigvalsh(matrices.mean(axis=0))
    counts = np.bincount(patches.bands)
    omni = np.bincount(patches.bands, matrices[:, 0, 0])
    excess_db = ratio_db(counts - omni, omni)[counts >= min(counts.max(), 3)]
    two_waves = least < 0.004 * most and least < 0.05 * middle
    return bool(two_waves and excess_db.min() < -0.1 and excess_db.max() > 0.5)


def _shortfall(patches: Patches, layout: Layout, highest: int) -> tuple[float, float]:
    """The largest median excess of any order in any third of the band, and the excess's spread."""
    powers = (np.abs(patches.ambix(layout.coincident, highest)) ** 2).sum(axis=1)
    starts = np.arange(order_of(powers.shape[1]) + 1) ** 2
    excess_db = ratio_db(np.add.reduceat(powers, starts, axis=1)[:, 1:], powers[:, :1])
    medians_db = [np.median(third, axis=0) for third in np.array_split(excess_db, 3)]
    spread_db = np.median(np.abs(excess_db - np.median(excess_db, axis=0)))
    return float(np.abs(medians_db).max()), float(spread_db)


def is_pair(patches: Patches) -> bool:
    """Whether only the first two channels sound."""
    return np.flatnonzero(levels_db(patches) > _SILENT_DB).tolist() == [0, 1]


def is_stereo(patches: Patches) -> bool:
    """Whether it is a pair whose balance varies, as that of a source on an axis would not."""
    left, right = (np.abs(patches.spectra[..., :2]) ** 2).sum(axis=(1, 2)).T
    balance_db = ratio_db(left, right)
    return is_pair(patches) and np.median(np.abs(balance_db - np.median(balance_db))) > 0.2


def has_phantom_centre(patches: Patches) -> bool:
    """Whether the first two channels are mostly one signal, as a mix's left and right are."""
    left, right = np.moveaxis(patches.values[..., :2], -1, 0)
    side, mid = ((np.abs(x) ** 2).sum(axis=1) for x in (left - right, left + right))
    return bool(np.median(ratio_db(side, mid)) < -50)


def starts_with_a_mix(patches: Patches) -> bool:
    """Whether the first two channels are mixed from the next four, which all differ."""
    matrix = covariances(patches.values[..., :6]).mean(axis=0).real
    return bool(np.linalg.eigvalsh(matrix)[1] < 1e-3 * np.linalg.eigvalsh(matrix[2:, 2:])[0] - 1e-9)


def are_copies(patches: Patches) -> bool:
    """Whether the first four channels are one signal at one level."""
    matrices = covariances(patches.values[..., :4])
    return bool(np.percentile(matrices.sum(axis=(1, 2)).real, 25) > 0.999 * matrices.shape[1])


def is_subwoofer(patches: Patches, channel: int, or_silent: bool) -> bool:
    """Whether a channel has lost its treble, as a codec for 5.1 does to the fourth."""
    low, high = np.add.reduceat(patches.power, [0, 2 * patches.bass_bins], axis=1).T
    tilt_db = ratio_db(high, low)
    silent = levels_db(patches)[channel] < _SILENT_DB
    return bool(tilt_db[channel] < tilt_db[0] - 15 or (or_silent and silent))


def are_test_tones(patches: Patches) -> bool:
    """Whether each channel holds one tone of its own, as in a file that checks a player."""
    peaks = patches.power.argmax(axis=1)
    near = np.abs(np.arange(patches.power.shape[1]) - peaks[:, None]) <= 2
    pure = (patches.power * near).sum(axis=1) > 0.9 * patches.power.sum(axis=1)
    return bool(pure.all()) and len(set(peaks)) == len(peaks)

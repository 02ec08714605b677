"""Finding the sources on which an excerpt's bins agree."""

import numpy as np

from seldcore.agents.cues import (
    STEADY_WEIGHT,
    Cues,
    SourceEstimates,
    compiled,
    f32,
    masked_source_cues,
    misfits,
    predictions,
    unexplained,
)

LOOSE = f32(0.03)
"""The misfit at which a bin's vote is halved. Direct sound in a live room fits about so well."""
TIGHT = f32(0.002)
"""The same for sound with no echo in it."""


def find_sources(
    cues: Cues, count: int, delays_s: np.ndarray, ilds: tuple[float, ...] = (0.0,)
) -> tuple[SourceEstimates, np.ndarray]:
    """The best supported source, then the best among the bins that it leaves, and so on.

    Also returns the votes from which each was chosen, (excerpts, sources, delays).
    """
    taken = np.ones_like(cues.weights)
    left = voting = cues.weights
    found, profiles = [], []
    while True:
        table = np.stack([votes(cues, voting, taken, delays_s, z) for z in ilds], axis=1)
        row, column = np.divmod(table.reshape(len(table), -1).argmax(axis=1), len(delays_s))
        start = delays_s[column, None].astype(f32), np.array(ilds, f32)[row, None]
        found.append(refined(cues, left[:, None], SourceEstimates(*start, *start), rounds=2))
        profiles.append(table.max(axis=1))
        if len(found) == count:
            return SourceEstimates(*np.concatenate(found, axis=-1)), np.stack(profiles, axis=1)
        taken = np.minimum(taken, misfits(cues.vectors, predictions(found[-1], cues.hertz))[:, 0])
        left = cues.weights * (taken / (taken + f32(0.05))) ** 2
        # Many weak bins nearly fit the sources found so far, so later votes are weighted by level.
        voting = left * np.sqrt(cues.power * taken)


def better_pair(
    cues: Cues, found: SourceEstimates, delays_s: np.ndarray, ilds: tuple[float, ...]
) -> SourceEstimates:
    """`found`, unless a pair from `masked_source_cues` explains the sound far better.

    Votes miss a source that has no bin to itself, as happens with two steady noises.
    """
    first = second = SourceEstimates(*(field[:, :1] for field in found))
    for _ in range(3):
        hidden = masked_source_cues(cues, predictions(second, cues.hertz))
        first, second = second, find_sources(hidden, 1, delays_s, ilds)[0]
    pair = SourceEstimates(*np.concatenate([first, second], axis=-1))
    before, after = (unexplained(cues, predictions(each, cues.hertz)) for each in (found, pair))
    return SourceEstimates(*np.where((after < 0.5 * before)[:, None], pair, found))


def votes(
    cues: Cues, weights: np.ndarray, taken: np.ndarray, delays_s: np.ndarray, ild: float
) -> np.ndarray:
    """The mean vote for each delay, (excerpts, delays).

    A bin gives only as much as the delay fits it better than `taken`, its misfit so far.
    """
    phase = 2 * np.pi * delays_s[:, None] * cues.hertz
    cos, sin = np.cos(phase).astype(f32), np.sin(phase).astype(f32)
    totals = _votes(cues.vectors, weights, taken, cos, sin, f32(ild))
    return totals * LOOSE / (weights.sum(axis=(1, 2))[:, None] + f32(1e-20))


@compiled
def _votes(
    vectors: np.ndarray,
    weights: np.ndarray,
    taken: np.ndarray,
    cos: np.ndarray,
    sin: np.ndarray,
    ild: np.float32,
) -> np.ndarray:
    excerpts, frames, bins = weights.shape
    result = np.zeros((excerpts, len(cos)), f32)
    across = f32(0.5) * np.sqrt(f32(1) - ild * ild)
    x, y = np.empty(bins, f32), np.empty(bins, f32)
    rest, given = np.empty(bins, f32), np.empty(bins, f32)
    for e in range(excerpts):
        for t in range(frames):
            for f in range(bins - 1):
                x[f], y[f] = across * vectors[e, 0, t, f], across * vectors[e, 1, t, f]
                rest[f] = LOOSE + f32(0.5) * (f32(1) - ild * vectors[e, 2, t, f])
                given[f] = f32(1) / (LOOSE + taken[e, t, f])
            for d in range(len(cos)):
                total = f32(0)
                for f in range(bins - 1):
                    vote = f32(1) / (rest[f] - x[f] * cos[d, f] - y[f] * sin[d, f])
                    total += weights[e, t, f] * max(f32(0), vote - given[f])
                result[e, d] += total
    return result


def refined(
    cues: Cues, weights: np.ndarray, sources: SourceEstimates, rounds: int = 1
) -> SourceEstimates:
    """Move each source to the middle of the bins that fit it, under its own `weights`."""
    for _ in range(rounds):
        predicted = predictions(sources, cues.hertz)
        sums = _fit(cues.vectors, cues.power, weights, predicted, f32(2 * np.pi) * cues.hertz)
        turn, stiffness, ild, mass, loose, tight = np.moveaxis(sums, -1, 0) + f32(1e-20)
        moved = mass > 1e-12
        sources = SourceEstimates(
            sources.delay_s + np.where(moved, turn / stiffness, 0),
            np.where(moved, np.clip(ild / mass, -0.999, 0.999), sources.ild),
            loose,
            tight / (loose + f32(0.1)),
        )
    return sources


@compiled
def _fit(
    vectors: np.ndarray,
    power: np.ndarray,
    weights: np.ndarray,
    predicted: np.ndarray,
    omega: np.ndarray,
) -> np.ndarray:
    excerpts, count, frames, bins = weights.shape
    sums = np.empty((excerpts, count, 6), f32)
    for e in range(excerpts):
        for s in range(count):
            turn = stiffness = ild = mass = loose = tight = f32(0)
            for t in range(frames):
                for f in range(bins - 1):
                    x, y, z = vectors[e, 0, t, f], vectors[e, 1, t, f], vectors[e, 2, t, f]
                    px, py, pz = predicted[e, s, 0, f], predicted[e, s, 1, f], predicted[e, s, 2, f]
                    misfit = max(f32(0), f32(0.5) * (f32(1) - x * px - y * py - z * pz))
                    vote = LOOSE / (LOOSE + misfit)
                    close = TIGHT / (TIGHT + misfit)
                    weight = weights[e, s, t, f]
                    loose += weight * vote
                    tight += weight * close
                    pull = weight * vote * close * np.sqrt(np.sqrt(power[e, t, f]))
                    turn += pull * omega[f] * (y * px - x * py)
                    stiffness += pull * omega[f] * omega[f] * (px * px + py * py)
                    # Onsets get no extra weight in the ILD, since they reach one ear first.
                    pull = min(weight, STEADY_WEIGHT) * vote**4 * np.sqrt(power[e, t, f])
                    ild += pull * z
                    mass += pull
            for index, total in enumerate((turn, stiffness, ild, mass, loose, tight)):
                sums[e, s, index] = total
    return sums

"""SI-SDR and SI-SIR (Le Roux and others, 2019), for scoring a separation against the truth."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

_LIMIT = 1e-10
"""Keeps a perfect or an empty estimate within ±100 dB."""


class SeparationScores(NamedTuple):
    """One value a reference."""

    si_sdr_db: np.ndarray
    si_sir_db: np.ndarray


def paired_scores(references: np.ndarray, estimates: np.ndarray) -> SeparationScores:
    """Each of (sources, samples) estimates against the reference in the same row."""
    references, estimates = references.astype(float), estimates.astype(float)
    energy = np.maximum((references**2).sum(axis=1), np.finfo(float).tiny)
    targets = references * ((references * estimates).sum(axis=1) / energy)[:, None]
    errors = estimates - targets
    mixing = np.linalg.lstsq(references @ references.T, references @ errors.T)[0]
    interference = mixing.T @ references

    def ratio_db(unwanted: np.ndarray) -> np.ndarray:
        wanted = (targets**2).sum(axis=1)
        noise = (unwanted**2).sum(axis=1) + _LIMIT * wanted + np.finfo(float).tiny
        return 10 * np.log10(wanted / noise + _LIMIT)

    return SeparationScores(ratio_db(errors), ratio_db(interference))


def separation_scores(references: np.ndarray, estimates: np.ndarray) -> SeparationScores:
    """(sources, channels, samples) estimates in their best order, as a mean over channels."""

    by_channel = references.swapaxes(0, 1)

    def in_order(order: tuple[int, ...]) -> SeparationScores:
        channels = zip(by_channel, estimates[list(order)].swapaxes(0, 1), strict=True)
        return SeparationScores(*np.mean([paired_scores(*channel) for channel in channels], axis=0))

    orders = permutations(range(len(estimates)), len(references))
    return max(map(in_order, orders), key=lambda scores: scores.si_sdr_db.mean())

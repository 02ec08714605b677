"""How likely each explanation of a file's channels is, "none of these" included.

An explanation's cost is a weighted sum of its misfits, a prior cost for its kind and a small
network's correction. The probabilities are a softmax of the negated costs. So an explanation wins
by fitting well, and not merely by being the nearest.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seldcore.audio.evidence import Fit, Patches, covariances, ratio_db
from seldcore.audio.layouts import Layout
from seldcore.audio.network import learned_cost
from seldcore.spatial.conventions import AMBISONIC

OUT_OF_ORDER, RAW, NONE = "out of order", "raw", "none"
"""The explanations that are not conventions. `RAW` is an array that we have no geometry for."""

WEIGHTS = {
    "a-format": -4.25,
    "ambix": -2.24,
    "anisotropy": 1.14,
    "disagreement": 6.09,
    "drift": 3.06,
    "drift in a room": 1.36,
    "dry disagreement": 3.41,
    "due left, with a mask": 3.64,
    "far too strong": 2.12,
    "fuma": -0.78,
    "height": 0.07,
    "hissing": -1.39,
    "hissing: level": 2.63,
    "hissing: little": 1.26,
    "hissing: more sources": 6.07,
    "hissing: pooled level": 0.42,
    "hissing: reactive": 3.04,
    "hissing: uneven": 4.24,
    "ideal": -3.42,
    "ideal: diffuse level": 1.54,
    "ideal: level": 4.15,
    "ideal: pooled level": 1.19,
    "ideal: reactive": 2.99,
    "ideal: spread": 1.62,
    "known array": -5.3,
    "known array: diffuse level": 1.49,
    "known array: level": 0.97,
    "known array: only four": 1.32,
    "known array: spread": 0.8,
    "learned": 0.62,
    "n3d": 1.02,
    "narrow": 4.97,
    "none": 9.49,
    "none, unrelated": -4.83,
    "none, with a mask": -3.73,
    "not declared": 4.3,
    "onset height": 0.93,
    "onset spread": 1.21,
    "onsets too strong": 4.79,
    "orders disagree": 1.34,
    "out of order": 1.78,
    "raw": -1.07,
    "reactive": 1.11,
    "real capsules": 1.25,
    "real capsules: in phase": 0.48,
    "spread": 1.52,
    "steep onsets in a room": 0.75,
    "tilt in a room": 7.5,
    "tone far out": 0.44,
    "tone in phase": 0.08,
    "too even": 2.82,
    "treble too strong": 0.37,
    "treble too weak": 0.52,
    "unequal": 3.07,
    "uneven": 0.42,
    "uneven in a room": 1.19,
    "unlike": 5.27,
}
"""Nepers of cost for a unit of each term. `benchmarks/conventions_fit.py` prints them."""

Terms = dict[str, float]
_KINDS = (*AMBISONIC, "a-format", OUT_OF_ORDER)
"""Each has a prior cost of its own. The arrays of omnidirectional capsules share one."""


def costs(explanations: list[tuple[str, Terms]]) -> dict[str, float]:
    """Each key's negative log probability, up to a constant, summed over its variants."""
    found: dict[str, float] = {}
    for key, terms in explanations:
        cost = sum(WEIGHTS[name] * value for name, value in terms.items())
        found[key] = -float(np.logaddexp(-found.get(key, np.inf), -cost))
    return found


class Evidence(NamedTuple):
    """All that is measured of a file."""

    fits: list[tuple[str, Fit]]
    """Each reading's key and fit. A-format comes a second time, last, with coincident capsules."""
    raw: Terms
    """The misfits of a raw array."""
    breadth: float
    channels: int

    @classmethod
    def of(cls, patches: Patches, layouts: dict[str, Layout]) -> "Evidence":
        """From a file that is not silent, and by key the conventions that suit its channels."""
        readings = list(layouts.items())
        if "ambix" in layouts:
            first = layouts["ambix"].matrix[:, :4]
            readings += [(OUT_OF_ORDER, Layout(np.roll(first, -n, axis=1))) for n in (1, 2, 3)]
        if "a-format" in layouts:
            readings.append(("a-format", layouts["a-format"].coincident))
        fits = [(key, patches.fit(layout)) for key, layout in readings]
        return cls(fits, _raw_terms(patches), patches.breadth, len(patches.power))


def explanations(
    evidence: Evidence,
    declared: str | None,
    mask: bool,
    network: Callable[[np.ndarray], float] = learned_cost,
) -> list[tuple[str, Terms]]:
    """Each explanation's key and the terms of its cost. A key may come in several variants.

    Parameters
    ----------
    evidence
    declared
        The key that the file declares, if any.
    mask
        Whether its header declares a loudspeaker layout.
    network
        What gives a reading's "learned" term.
    """
    fits, raw, breadth, channels = evidence
    # A good file can hold any scene, so only the differences between readings count.
    scenes = [_scene_terms(fit) for key, fit in fits if key != OUT_OF_ORDER]
    least = {name: min(scene[name] for scene in scenes) for scene in scenes for name in scene}
    unrelated = min((fit.incoherence for key, fit in fits if key in AMBISONIC), default=0.0) ** 4
    none: Terms = {NONE: 1.0, "none, with a mask": float(mask), "none, unrelated": unrelated * mask}
    found = [(RAW, raw | {RAW: 1.0}), (NONE, none)]
    for key, fit in fits:
        scene = {name: breadth * max(x - least[name], 0) for name, x in _scene_terms(fit).items()}
        shared: Terms = {
            "anisotropy": scene["anisotropy"],
            "disagreement": max(fit.disagreement - 0.2, 0),
            # Interfering waves can turn the higher orders, but one dry wave cannot.
            "dry disagreement": min(max(fit.disagreement - 0.05, 0), 0.3) * _dryness(fit),
        }
        if key not in _KINDS:
            # An encoder is never exact, but its excess is nearer 0 than another array's would be.
            own = {
                "known array": 1.0,
                "known array: level": min(abs(fit.direct_db), 4),
                "known array: diffuse level": min(abs(fit.diffuse_db), 4),
                "known array: spread": min(fit.spread_db, 4),
                "known array: only four": float(channels == 4),
            }
            found.append((key, raw | own))
            continue
        # With a loudspeaker layout, sound from the left is likelier to be a mix's phantom centre.
        left = (mask and key == "ambix") * fit.sideways
        shared |= {key: 1.0, "due left, with a mask": left**60}
        circumstances = [breadth, channels > 4, *(key == kind for kind in _KINDS)]
        # The network is not told the azimuth, or it would doubt good files with sound on the left.
        measures = fit._replace(sideways=0)
        shared["learned"] = network(np.clip([*measures, *circumstances], -8, 8))
        real = _real_terms(fit, breadth) | (scene if key != OUT_OF_ORDER else {})
        if key == "a-format":
            # Real capsules lie apart, so dry sound does not reach them in phase.
            coincident = fits[-1][1]
            beyond_hiss = max(coincident.reactive - coincident.incoherence / 10, 0)
            in_phase = max(1 - beyond_hiss / 0.004, 0) * (1 - coincident.incoherence) ** 2
            real |= {"real capsules": 1.0, "real capsules: in phase": in_phase}
        for terms in (real, _ideal_terms(fit), _hissing_terms(fit)):
            found.append((key, shared | terms))
            if key == "ambix" and fit.disagreement > 0.3:
                found.append((OUT_OF_ORDER, terms | {"orders disagree": 1.0}))
    for key, terms in found:
        if key != (declared or "ambix"):
            terms["not declared"] = float(declared is not None)
            terms["narrow"] = 0.0 if "ideal" in terms else 1 - breadth
    return found


def _dryness(fit: Fit) -> float:
    """From 0 in reverberation or noise to 1 for a lone plane wave."""
    return (1 - fit.incoherence) ** 8


def _ideal_terms(fit: Fit) -> Terms:
    """Panned or simulated sound fits to hundredths of a decibel, as a wrong reading seldom does."""
    return {
        "ideal": 1.0,
        "ideal: level": float(np.log1p(abs(fit.direct_db) / (0.01 + fit.spread_db / 4))),
        "ideal: spread": float(np.log1p(fit.spread_db / 0.03)),
        "ideal: reactive": float(np.sqrt(fit.reactive)),
        "ideal: pooled level": float(np.log1p(abs(fit.pooled_db) / 0.05)),
        "ideal: diffuse level": min(abs(fit.diffuse_db), 1),
    }


def _hissing_terms(fit: Fit) -> Terms:
    """With hiss in each channel, only the principal components of such sound still fit."""
    # Picking the most coherent of noisy patches raises their principal excess, by about this much.
    principal_db = fit.principal_db - 2.5 * fit.incoherence**2
    # The weakest component of a sample is weaker than the hiss, so some hiss is left in.
    left_db, error_db = 0.6 * fit.hiss, 0.1 + fit.hiss / 4
    return {
        "hissing": 1.0,
        "hissing: level": float(np.log1p((principal_db / (0.1 + fit.incoherence / 2)) ** 2)),
        "hissing: pooled level": float(np.log1p(abs(fit.unhissed_db - left_db) / error_db)),
        # Beside one source, hiss leaves three principal components equal and not just two.
        "hissing: more sources": min(max(1 - fit.hiss - fit.dominance, 0) / 0.15, 1),
        "hissing: uneven": fit.uneven_hiss,
        "hissing: little": 1 - fit.hiss,
        "hissing: reactive": float(np.sqrt(max(fit.reactive - fit.incoherence / 5, 0))),
    }


def _real_terms(fit: Fit, breadth: float) -> Terms:
    """Measured microphones have an excess from −1 to 3 dB, which varies with frequency."""
    level_db = max((fit.direct_db + fit.diffuse_db) / 2, fit.direct_db - 1)
    # A file may have few onsets, so they can move the level only so far.
    onset_db = float(np.clip(fit.onset_db, level_db - 3.5, level_db + 1))
    misfits = {
        "treble too strong": fit.treble_db - 1,
        "treble too weak": -fit.treble_db,
        "far too strong": level_db - 3.5,
        "onsets too strong": onset_db - 1.5,
        "onset spread": min(fit.onset_spread_db, 2.5),
        "drift": fit.drift * _dryness(fit),
        "drift in a room": fit.drift * (1 - _dryness(fit)),
        "uneven in a room": abs(fit.direct_db - fit.diffuse_db) * (1 - _dryness(fit)),
        "uneven": abs(fit.direct_db - fit.diffuse_db),
        "spread": fit.spread_db - 2,
    }
    terms = {name: breadth * min(max(x, 0), 6) for name, x in misfits.items()}
    # Reflections put any microphone's channels out of phase, so that counts only in dry sound.
    dry, off_db = breadth * _dryness(fit), abs(fit.direct_db)
    return terms | {
        "reactive": dry * float(np.sqrt(fit.reactive)),
        # A tone's standing wave can have any excess, but its channels are then out of phase.
        "tone in phase": (1 - breadth) * np.exp(-fit.reactive / 0.02) * min(off_db, 6),
        "tone far out": (1 - breadth) * min(max(off_db - 3, 0), 6),
        "too even": max(1 - fit.spread_db / 0.4, 0),
    }


def _scene_terms(fit: Fit) -> Terms:
    """These tell the order W X Y Z from W Y Z X where a real microphone's levels cannot."""
    return {
        "anisotropy": fit.anisotropy,
        "height": min(max(fit.diffuse_height_db, -6), 6),
        # One dry source may lie anywhere, but a room's sound is level on the whole.
        "tilt in a room": fit.tilt * (1 - _dryness(fit)),
        "steep onsets in a room": fit.steep * (1 - _dryness(fit)),
        "onset height": fit.log_upward,
    }


def _raw_terms(patches: Patches) -> Terms:
    """Omnidirectional capsules are equally loud, and nearly alike at low frequencies."""
    matrices = covariances(patches.values[..., :16])
    powers = np.einsum("pcc->pc", matrices).real
    levels_db = ratio_db(powers, powers.mean(axis=1, keepdims=True)).clip(-20)
    lowest = matrices[: len(matrices) // 4].sum(axis=(1, 2)).real / matrices.shape[1]
    return {
        "unequal": float(np.median(levels_db.std(axis=1))),
        "unlike": float(np.sqrt(np.abs(1 - np.median(lowest)))),
    }

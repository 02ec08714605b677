"""How likely each explanation of a file's channels is, "none of these" included.

An explanation's cost is a weighted sum of its misfits and of a prior cost for its kind, and the
probabilities are a softmax of the negated costs. So an explanation wins by fitting well, and not
merely by being the nearest.
"""

import numpy as np

from seldcore.audio.evidence import Fit, Patches, covariances, measure, ratio_db
from seldcore.audio.layouts import Layout
from seldcore.spatial.conventions import AMBISONIC

OUT_OF_ORDER, RAW, NONE = "out of order", "raw", "none"
"""The explanations that are not conventions. `RAW` is an array that we have no geometry for."""

WEIGHTS = {
    "a-format": -2.84,
    "ambix": -1.56,
    "anisotropy": 4.25,
    "disagreement": 7.25,
    "far too strong": 3.6,
    "fuma": 0.79,
    "height": 0.18,
    "hissing": 2.01,
    "hissing: excess": 0.75,
    "hissing: level": 3.05,
    "hissing: reactive": 5.79,
    "ideal": -5.66,
    "ideal: diffuse level": 5.52,
    "ideal: level": 2.18,
    "ideal: reactive": 5.62,
    "ideal: spread": 1.71,
    "known array": -7.75,
    "known array: diffuse level": 1.4,
    "known array: level": 0.93,
    "known array: only four": 1.0,
    "known array: spread": 0.69,
    "left, with a mask": 3.25,
    "n3d": 1.96,
    "narrow": 4.88,
    "none": 8.39,
    "none, unrelated": -4.18,
    "none, with a mask": -4.04,
    "not declared": 4.46,
    "onset height": 1.19,
    "onsets too strong": 3.81,
    "onsets too weak": 0.95,
    "orders disagree": 2.55,
    "out of order": 2.47,
    "raw": -4.01,
    "reactive": 2.19,
    "real capsules": 0.63,
    "real capsules: in phase": 4.6,
    "spread": 2.92,
    "too even": 2.22,
    "too strong": 0.28,
    "too weak": 0.4,
    "unequal": 3.27,
    "uneven": 0.89,
    "unlike": 6.56,
}
"""Nepers of cost for a unit of each term. `benchmarks/conventions.py --fit` prints them."""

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


def explanations(
    patches: Patches, layouts: dict[str, Layout], declared: str | None, mask: bool
) -> list[tuple[str, Terms]]:
    """Each explanation's key and the terms of its cost. A key may come in several variants.

    Parameters
    ----------
    patches
        Of a file that is not silent.
    layouts
        By key, the conventions that have a layout for its channels.
    declared
        The key that the file declares, if any.
    mask
        Whether its header declares a loudspeaker layout.
    """
    readings = list(layouts.items())
    if "ambix" in layouts:
        first_order = layouts["ambix"].matrix[:, :4]
        readings += [(OUT_OF_ORDER, Layout(np.roll(first_order, -n, axis=1))) for n in (1, 2, 3)]
    if "a-format" in layouts:
        readings.append(("a-format", layouts["a-format"].coincident))
    breadth, raw = patches.breadth, _raw_terms(patches)
    fits = [(key, measure(patches.ambix(layout))) for key, layout in readings]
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
        }
        if key not in _KINDS:
            # An encoder is never exact, but its excess is nearer 0 than another array's would be.
            own = {
                "known array": 1.0,
                "known array: level": min(abs(fit.direct_db), 4),
                "known array: diffuse level": min(abs(fit.diffuse_db), 4),
                "known array: spread": min(fit.spread_db, 4),
                "known array: only four": float(len(patches.power) == 4),
            }
            found.append((key, raw | own))
            continue
        # With a loudspeaker layout, sound from the left is likelier to be a mix's phantom centre.
        shared |= {key: 1.0, "left, with a mask": (mask and key == "ambix") * fit.onsets[1] ** 8}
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


def _ideal_terms(fit: Fit) -> Terms:
    """Panned or simulated sound fits to hundredths of a decibel, as a wrong reading seldom does."""
    return {
        "ideal": 1.0,
        "ideal: level": float(np.log1p(abs(fit.direct_db) / (0.01 + fit.spread_db / 4))),
        "ideal: spread": float(np.log1p(fit.spread_db / 0.03)),
        "ideal: reactive": float(np.sqrt(fit.reactive)),
        "ideal: diffuse level": min(abs(fit.diffuse_db), 1),
    }


def _hissing_terms(fit: Fit) -> Terms:
    """With hiss in each channel, only the principal components of such sound still fit."""
    # Picking the most coherent of noisy patches raises their principal excess, by about this much.
    principal_db = fit.principal_db - 2.5 * fit.incoherence**2
    # With hiss of power h beside a unit plane wave, the coherence is 1 / ((1 + h)(1 + 3h)).
    hiss = (np.sqrt(1 + 3 / max(1 - fit.incoherence, 1e-3)) - 2) / 3
    expected_db = 10 * np.log10((1 + 3 * hiss) / (1 + hiss))
    return {
        "hissing": 1.0,
        "hissing: level": float(np.log1p((principal_db / (0.1 + fit.incoherence / 2)) ** 2)),
        "hissing: excess": float(min(abs(fit.direct_db - expected_db), 2)),
        "hissing: reactive": float(np.sqrt(max(fit.reactive - fit.incoherence / 5, 0))),
    }


def _real_terms(fit: Fit, breadth: float) -> Terms:
    """Measured microphones have an excess from −1 to 3 dB, which varies with frequency."""
    level_db = (fit.direct_db + fit.diffuse_db) / 2
    # A file may have few onsets, so they can move the level only so far.
    onset_db = float(np.clip(fit.onset_db, level_db - 3.5, level_db + 1))
    excesses_db = {
        "too strong": level_db - 1,
        "far too strong": level_db - 3.5,
        "too weak": -level_db - 1,
        "onsets too strong": onset_db - 1.5,
        "onsets too weak": -onset_db - 1,
        "uneven": abs(fit.direct_db - fit.diffuse_db),
        "spread": fit.spread_db - 2,
    }
    terms = {name: breadth * min(max(x, 0), 6) for name, x in excesses_db.items()}
    # Reflections put any microphone's channels out of phase, so that counts only in dry sound.
    dry = breadth * (1 - fit.incoherence) ** 8
    return terms | {
        "reactive": dry * float(np.sqrt(fit.reactive)),
        "too even": max(1 - fit.spread_db / 0.4, 0),
    }


def _scene_terms(fit: Fit) -> Terms:
    """These tell the order W X Y Z from W Y Z X where a real microphone's levels cannot."""
    return {
        "anisotropy": fit.anisotropy,
        "height": float(np.clip(fit.height_db, -4, 4)),
        "onset height": float(np.log(fit.onsets[2] + 0.05)),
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

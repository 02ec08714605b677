"""Training examples: a scene's candidates as the pipeline finds them, their features and labels."""

import numpy as np

from scripts.detector.scenes import training_scene
from scripts.detector.sounds import log_uniform
from seldcore import Recording
from seldcore.localisation.detection.features import band_features, row_features, sound_field
from seldcore.localisation.frames import RATE
from seldcore.localisation.pipeline import Pipeline
from seldcore.localisation.settings import MAP_NAMES, LocateSettings
from seldcore.progress import unreported
from seldcore.spatial.directions import angle_between_deg

STEPS = 50
"""Features are kept as bytes, with this many steps to 1."""
_MATCH_DEG, _TONAL_MATCH_DEG = 22.0, 60.0
_EVIDENCE_DEG = 3.0
"""Of two candidates near a source, ten times the evidence is worth this many degrees."""


def _settings(rng):
    """Mostly the defaults, and now and then what a user might choose."""
    changes = {}
    if rng.random() < 0.08:
        changes["map"] = rng.choice(list(MAP_NAMES)[1:])
    if rng.random() < 0.1:
        low_hz = int(log_uniform(rng, 60, 3000))
        changes |= {
            "low_hz": low_hz,
            "high_hz": int(min(low_hz * log_uniform(rng, 2, 30) + 400, 8000)),
        }
    if rng.random() < 0.2:
        changes |= {"min_pts": int(rng.integers(2, 6)), "eps": rng.uniform(6, 25)}
    return LocateSettings().changed(changes)


def labels(candidates, vectors, active, tonal):
    """1 for the candidate that best stands for each active source in a frame, and else 0."""
    found = np.zeros(len(candidates), np.int8)
    angles_deg = angle_between_deg(vectors[:, candidates.frame], candidates.vectors)
    unclaimed = (angles_deg > _MATCH_DEG).all(axis=0)
    for angle_deg, sounding, is_tonal in zip(angles_deg, active, tonal, strict=True):
        cost = angle_deg - _EVIDENCE_DEG * (1 + 4 * is_tonal) * np.log10(candidates.place_evidence)
        cost -= 0.5 * (candidates.peak >= 0) + 1.5 * (candidates.cluster_evidence > 0)
        near = (angle_deg < _MATCH_DEG) | (is_tonal & unclaimed & (angle_deg < _TONAL_MATCH_DEG))
        rows = np.flatnonzero(near & sounding[candidates.frame])
        rows = rows[np.lexsort((cost[rows], candidates.frame[rows]))]
        found[rows[np.unique(candidates.frame[rows], return_index=True)[1]]] = 1
    return found


def example(seed, sounds):
    """The arrays of one scene, or None if it has no candidate."""
    rng = np.random.default_rng(seed)
    samples, vectors, active, tonal = training_scene(rng, sounds)
    found = Pipeline(Recording(samples, RATE)).run(_settings(rng)).clustered
    if (candidates := found.candidates(unreported)) is None:
        return None
    bands = band_features(sound_field(found.signal.first_order, found.frames), candidates)
    rows = row_features(found.peaks, candidates, found.signal.order)
    return {
        "bands": np.clip(np.rint(bands * STEPS), -127, 127).astype(np.int8),
        "rows": rows.astype(np.float16),
        "frame": candidates.frame.astype(np.int16),
        "candidate": candidates.candidate,
        "vectors": candidates.vectors,
        "labels": labels(candidates, vectors, active, tonal),
    }

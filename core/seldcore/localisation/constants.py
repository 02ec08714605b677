"""The fitted numbers of the default map and of the default tracker.

They were fitted on the tuning half of `benchmarks/accuracy.py`, on synthetic crossings and noise,
and on the recordings in `tests/localisation/test_recordings.py`. To try others, pass them as
settings: ``locate(path, vote_constants=VoteConstants(least_gap=2.0))``.
"""

from dataclasses import astuple, dataclass, fields
from functools import cache

import numpy as np


@dataclass(frozen=True)
class VoteConstants:
    """The plane-wave vote map. The symbols are those of docs/methods.md."""

    least_gap: float = 1.5
    """The ratio of two neighbouring eigenvalues above which a patch holds that many waves."""
    pair_doubt: float = 1.5
    """Two waves fit any first-order patch, so their gap is divided by this ratio."""
    least_centre_share: float = 0.14
    """A wave with less of its power in the patch's middle frame belongs to a neighbouring frame."""
    half_fresh_rise: float = 0.27
    """The power, over the loudest of the recent past, at which a wave's freshness f is 1/2."""
    fading_doubt: float = 0.27
    """The eigenvalue ratio of a wave that is not fresh at all is divided by 1 plus this."""
    half_weight_misfit: float = 0.05
    """The misfit m, for each order, at which a vote's weight is halved."""
    least_weight: float = 0.02
    """A lighter vote is not counted."""
    noise_variance: float = 0.55
    """A first-order vote's variance, in radians squared, at an eigenvalue ratio of 1."""
    misfit_variance: float = 0.08
    """What a misfit of 1 adds to that, in radians squared."""
    aliasing_hz: float = 13_000.0
    """The frequency at which a microphone's aliasing doubles the variance."""
    order_exponent: float = 2.3
    """The variance falls as the order to this power."""
    least_error: float = 0.0006
    """No vote is surer than this, in radians."""
    least_width: float = 0.027
    """No vote's kernel is narrower than this, in radians."""
    shared_error: float = 0.03
    """A peak's votes share some error, so its own is the geometric mean of theirs and this many
    radians."""
    least_peak_weight: float = 0.03
    """Votes that weigh less than this in all make no peak."""
    mirror_distance: float = 0.165
    """A second wave this near a mirror image of the first, as a chord, may be codec noise."""
    mirror_credit: float = 0.12
    """The share of its direct-path evidence that a loud and clean mirror image keeps."""
    mirror_least_share: float = 0.03
    """A mirror image is loud if it has this share of the patch's power."""
    mirror_least_ratio: float = 1e4
    """A mirror image is clean if its eigenvalue ratio is above this."""
    second_wave_ratio: float = 50.0
    """The eigenvalue ratio at which a weaker wave earns half of its direct-path evidence."""
    second_wave_evidence: float = 0.2
    """The most direct-path evidence that a weaker wave earns, for each unit of weight."""
    onset_owner_share: float = 0.7
    """A frame's onsets go to the peak that has this share of its direct-path evidence."""
    full_onset_rise: float = 10.0
    """A rise of this many times the recent power counts as a whole onset."""
    onset_low_hz: float = 800.0
    """Lower sound rises too slowly to show an onset."""
    onset_high_hz: float = 4500.0
    """Most microphones alias not far above this."""


@dataclass(frozen=True)
class TrackerConstants:
    """The Kalman tracker and its smoother. Evidence is in odds that a peak is not clutter."""

    seconds_per_degree: float = 0.043
    """What a degree of eps is worth in time."""
    start_speed: float = 0.37
    """The standard deviation of a new source's speed, in radians a second."""
    process_noise: float = 0.015
    """The variance that the speed gains in a second, in (radians a second) squared."""
    turning_gain: float = 2.0
    """How strongly a run of innovations to one side raises the speed's variance."""
    turning_threshold: float = 0.165
    """The squared mean innovation, in standard errors, above which a source is turning."""
    innovation_memory: float = 0.2
    """The newest innovation's share of that mean."""
    tail_degrees: float = 6.0
    """The degrees of freedom of a peak's Student-t error."""
    prior_odds: float = 0.082
    """The odds, for each radian squared, that a frame's only peak belongs to a given source."""
    pause_cost: float = 6.3
    """The log odds against a pause as long as eps reaches."""
    occlusion_angle: float = 0.14
    """Within this many radians of another source's peak, a source may be hidden by it."""
    occluded_pause_share: float = 0.5
    """A frame in which it is hidden counts as this share of a frame of pause."""
    chance_evidence: float = 0.25
    """The direct-path evidence that a peak has by chance. A cluster starts only from more."""
    clear_evidence: float = 5.0
    """Peaks with this much direct-path evidence start clusters in order of time."""
    least_evidence: float = 2.4
    """The direct-path evidence beyond chance that some stretch of a cluster must gather."""
    duplicate_angle: float = 0.14
    """A peak within this many radians of a clearer source may be that source's own."""
    duplicate_errors: float = 9.0
    """So may one within this many standard errors."""
    quiet_share: float = 0.01
    """Evidence counts for less below this share of the loudest power nearby."""
    quiet_reach_s: float = 5.0
    """How far that loudest power is looked for, in seconds."""
    quiet_exponent: float = 0.4
    """Below that share, evidence falls as the power to this exponent."""
    bending_penalty: float = 9e6
    """The smoother's cost of a second difference of 1 radian, against a miss of 1 error."""
    moving_penalty: float = 1e5
    """Its cost of a first difference of 1 radian."""
    creep_speed: float = 0.15
    """Motion is penalised only below this many radians a second, which holds a source still."""
    typical_error: float = 0.03
    """A peak with a larger error than this, in radians, is in noise or reverberation."""
    unseen_frames: float = 2.0
    """The frames for which a sound that fades into noise outlasts its peaks."""
    masked_frames: float = 8.0
    """The further frames for which it does so under another sound."""
    masking_odds: float = 4.0
    """The evidence for that other sound at which half of those frames are added."""
    onset_reach: float = 0.27
    """An onset this many radians from a path counts for a quarter."""
    onset_doubt: float = 0.0055
    """The weight, in onsets a frame, with which a path of typical error resists being shifted."""
    onset_stiffness: float = 3000.0
    """The cost of a change of 1 radian in that shift from one frame to the next."""


@cache
def as_record(constants: VoteConstants | TrackerConstants) -> np.record:
    """The constants in a form that compiled code can read by name."""
    layout = [(field.name, float) for field in fields(constants)]
    return np.rec.fromrecords([astuple(constants)], layout)[0]

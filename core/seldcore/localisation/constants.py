"""The fitted numbers of the default map, tracker and gathering.

`python -m scripts.fit_constants` fits any of them on the tuning halves of the accuracy and everyday
benchmarks. The map's constants, and the tracker's up to `onset_stiffness`, were searched on the
accuracy benchmark's tuning half. The tracker's others were set by hand on the tuning halves, and
`SourceConstants` by hand and by that script. All were also made to suit the synthetic cases in
`tests/localisation` and the real recordings in `test_recordings.py` there. To try others, pass them
as settings: ``locate(path, vote_constants=VoteConstants(least_gap=2.0))``.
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
    share_exponent: float = 3.0
    """Direct-path evidence grows as a wave's share of its patch's power to this exponent."""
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
    clutter_frames: float = 9.0
    """Those odds are divided by the number of peaks a frame, averaged over this many frames."""
    pause_cost: float = 6.3
    """The log odds against a pause as long as eps reaches."""
    occlusion_angle: float = 0.14
    """Within this many radians of another source's peak, a source may be hidden by it."""
    occluded_pause_share: float = 0.5
    """A frame in which it is hidden counts as this share of a frame of pause."""
    chance_evidence: float = 0.06
    """The direct-path evidence that a peak has by chance. A cluster starts only from more."""
    clear_evidence: float = 5.0
    """Peaks with this much direct-path evidence start clusters in order of time."""
    least_evidence: float = 0.2
    """The direct-path evidence beyond chance that some stretch of a cluster must gather."""
    bending_penalty: float = 9e6
    """The smoother's cost of a second difference of 1 radian, against a miss of 1 error."""
    moving_penalty: float = 1e5
    """Its cost of a first difference of 1 radian."""
    first_pass_share: float = 0.1
    """The share of that cost which the smoother's first pass uses."""
    outlier_variances: float = 3.0
    """A peak that misses the path by this many of its variances counts for half."""
    least_creep: float = 0.01
    """The cost of motion is at most `moving_penalty` over this."""
    creep_speed: float = 0.15
    """Motion is penalised only below this many radians a second, which holds a source still."""
    typical_error: float = 0.03
    """A peak with a larger error than this, in radians, is in noise or reverberation."""
    onset_reach: float = 0.27
    """An onset this many radians from a path counts for a quarter."""
    onset_resistance: float = 0.0055
    """The weight, in onsets a frame, with which a path of typical error resists being shifted."""
    onset_stiffness: float = 3000.0
    """The cost of a change of 1 radian in that shift from one frame to the next."""
    scatter_evidence: float = 15.0
    """A cluster with this much evidence lies √2 times its peaks' error from its source."""
    moving_angle: float = 0.03
    """A cluster moves if its path strays this many radians from its mean direction."""
    moving_errors: float = 2.0
    """The path must stray by this many of its peaks' errors as well."""
    phantom_gap: float = 3.0
    """A cluster holds two sources if its second eigenvalue is this many times its third."""
    phantom_balance: float = 0.25
    """The weaker of the two has at least this share of the stronger one's power."""
    phantom_offset: float = 0.15
    """The cluster lies between them, and no nearer to either than this share of their angle."""
    phantom_least_angle: float = 0.35
    """They are at least this many radians apart."""
    phantom_least_frames: float = 20.0
    """A briefer cluster's covariance is too unsure to show them."""
    place_errors: float = 1.7
    """A cluster joins a place that lies within this many standard errors."""
    least_scatter: float = 0.022
    """In a place's mean, no cluster counts as surer than this many radians."""
    place_drift: float = 0.07
    """How far, in radians, a source strays from its place. A surer cluster keeps its own path."""
    least_place_evidence: float = 1.0
    """A place whose clusters have less evidence than this in all is no candidate."""
    least_margin_s: float = 0.25
    """The detector is asked about this long before and after each cluster."""
    margin_s: float = 1.5
    """That margin grows by up to this many seconds as the place's evidence grows."""
    half_margin_evidence: float = 30.0
    """The evidence that earns half of that."""


@dataclass(frozen=True)
class SourceConstants:
    """How the detector's log odds become events, and events are gathered into sources."""

    clear_cluster_evidence: float = 10.0
    """A cluster with this much direct-path evidence is a clear one."""
    cluster_log_odds: float = 0.75
    """What is added to the detector's log odds in the frames of a clear cluster."""
    higher_order_log_odds: float = 2.0
    """What is added to that above first order."""
    certain_cluster_evidence: float = 800.0
    """An echo's cluster never has this much evidence, and one of two like noises may."""
    certain_log_odds: float = 3.0
    """What is added as well in the frames of such a cluster."""
    silent_db: float = 60.0
    """Outside its clusters, a candidate this far under the loudest sound nearby is silent."""
    sounding_log_odds: float = 0.0
    """A candidate sounds in a frame whose log odds are above this."""
    stretch_gap_s: float = 0.3
    """Frames in which it sounds, no further apart than this, are one stretch."""
    confirming_log_odds: float = 1.0
    """A stretch is kept only if its log odds rise above this somewhere."""
    evidence_log_odds: float = 2.5
    """A source's evidence is the sum over its frames of the log odds above this."""
    least_evidence: float = 0.5
    """A source with less evidence is dropped."""
    faint_db: float = 32.0
    """A source is faint if none of its bands comes within this of the loudest sound nearby."""
    faint_evidence: float = 200.0
    """A faint source is dropped unless its clusters have this much direct-path evidence."""
    lasting_s: float = 0.7
    """A source that sounds for longer than this has had time to show a direct path."""
    lasting_evidence: float = 10.0
    """It is dropped unless its clusters have this much direct-path evidence."""
    least_height: float = 0.3
    """Added to a stretch's mean odds for rel_pk, so that one with few peaks is not dropped."""
    same_angle: float = 0.08
    """Two candidates within this many radians are one source, however they sound."""
    alike_angle: float = 0.22
    """They may be this much further apart if they sound the same."""
    half_alike_db: float = 5.0
    """The deviation between two spectra at which half of that is allowed."""
    stray_angle: float = 0.21
    """A candidate with no evidence may be this many radians further off still."""
    stray_evidence: float = 5.0
    """With this much evidence, that angle is √2 times smaller."""
    moving_angle: float = 0.42
    """A candidate that strays this many radians from its mean has no place to be joined by."""
    most_overlap: float = 0.21
    """Two that sound at once for more than this share of the shorter are not one source."""
    least_speed: float = 0.06
    """A candidate that turns by more than this many radians a second is linked by its motion."""
    coasting_s: float = 3.0
    """For how long a silent source is expected to keep on moving."""
    handover_s: float = 0.5
    """For how long the next part of a path may sound together with the last."""


@cache
def as_record(constants: VoteConstants | TrackerConstants) -> np.record:
    """The constants in a form that compiled code can read by name."""
    layout = [(field.name, float) for field in fields(constants)]
    return np.rec.fromrecords([astuple(constants)], layout)[0]

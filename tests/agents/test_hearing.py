"""The STFT, the scores, and what the default agent makes of a sound."""

import numpy as np
import pytest
import scipy.signal
import torch
from hypothesis import given
from hypothesis import strategies as st

from seldcore.agents.belief import Body
from seldcore.agents.cues import cues_of
from seldcore.agents.finding import find_sources
from seldcore.agents.perception import MIRRORED_ACTIONS, Perception, mirrored_features
from seldcore.agents.scores import paired_scores, separation_scores
from seldcore.agents.separator import Separator
from seldcore.agents.spectra import PAPER_STFT, Stft
from seldcore.navigation.environment import OtoWorld
from seldcore.navigation.world import Action

NOISES = list(np.random.default_rng(0).normal(size=(2, 20_000)))


def walk(perception, actions, **options):
    """The features after each action, the first row being the episode's start."""
    env = OtoWorld(**options)
    sound = env.reset(seed=0)[0]
    rows = [perception(sound[None], np.array([0]), np.array([True]))[0]]
    for action in actions:
        rows.append(perception(env.step(action)[0][None], np.array([action]), np.array([False]))[0])
    return np.array(rows)


@given(st.integers(1, 3000), st.sampled_from([PAPER_STFT, Stft.at(8000), Stft.at(44100)]))
def test_the_stft_inverts(samples, stft):
    sound = torch.from_numpy(np.float32(NOISES)[:, :samples])
    assert torch.allclose(stft.inverse(stft(sound), samples), sound, atol=1e-4)


def test_the_papers_stft_is_scipys():
    window = np.sqrt(scipy.signal.get_window("hann", 256))
    expected = scipy.signal.stft(NOISES[0], window=window, nperseg=256, noverlap=192)[2]
    assert np.allclose(
        PAPER_STFT(torch.from_numpy(NOISES[0])).T / window.sum(), expected, atol=1e-6
    )


@given(st.floats(0.01, 100), st.floats(-60, 20), st.floats(-60, 20))
def test_scores_follow_their_definitions(scale, leak_db, noise_db):
    first, second, noise = np.linalg.qr(np.random.default_rng(1).normal(size=(500, 3)))[0].T
    estimate = scale * (first + 10 ** (leak_db / 20) * second + 10 ** (noise_db / 20) * noise)
    scores = paired_scores(np.stack([first, second]), np.stack([estimate, second]))
    assert scores.si_sir_db[0] == pytest.approx(-leak_db, abs=0.01)
    unwanted = 10 ** (leak_db / 10) + 10 ** (noise_db / 10)
    assert scores.si_sdr_db[0] == pytest.approx(-10 * np.log10(unwanted), abs=0.01)


def test_scores_find_the_order_and_do_not_reward_silence():
    references = np.array(NOISES)[:, None]
    assert separation_scores(references, references[::-1]).si_sdr_db.min() > 90
    assert separation_scores(references, 0 * references).si_sir_db.max() < -90


def test_two_whole_sample_delays_are_found():
    takes_turns = np.arange(4000) // 500 % 2
    first, second = NOISES[0][:4000] * takes_turns, NOISES[1][:4000] * (1 - takes_turns)
    sound = np.float32([first + np.roll(second, 1), np.roll(first, 3) + second])
    stft = Stft.at(8000)
    cues = cues_of(stft(torch.from_numpy(sound[None])).numpy(), stft.hertz(8000))
    found = find_sources(cues, 2, Body().delays_s)[0]
    assert sorted(found.delay_s[0] * 8000) == pytest.approx([-1, 3], abs=0.05)


@pytest.mark.parametrize("ahead_m", [2.0, -2.0])
def test_a_turn_tells_front_from_back_and_the_range_is_heard(pretrained, ahead_m):
    perception = pretrained.network.encoder(1)
    places = {"position": (4, 3), "heading_deg": 0, "source_positions": [(4 + ahead_m, 5)]}
    walk(perception, [Action.LEFT, Action.RIGHT], sounds="brook", **places)
    assert perception.belief.guesses() == [pytest.approx(ahead_m + 2j, abs=0.4)]


def test_a_wall_is_noticed(pretrained):
    perception = pretrained.network.encoder(1)
    places = {"position": (5.5, 3), "heading_deg": 0, "source_positions": [(6, 5)]}
    walk(perception, [Action.FORWARD] * 2, sounds=NOISES[:1], **places)
    assert perception.belief.blocked[0] < 0.1
    walk(perception, [Action.FORWARD] * 3, sounds=NOISES[:1], **places)
    assert perception.belief.blocked[0] > 0.5


@pytest.mark.parametrize(("mirror", "flip"), [(1, (1, -1)), (2, (-1, 1)), (3, (-1, -1))])
def test_a_mirrored_game_gives_the_mirrored_features(pretrained, mirror, flip):
    def features(actions, sign):
        sources = 4 + np.array([(2.1, 1.3), (-1.2, -2.9)]) * sign
        places = {"position": (4, 4), "heading_deg": 0, "source_positions": sources}
        return walk(pretrained.network.encoder(1), actions, sounds=["brook", "bells"], **places)

    actions = np.array([Action.LEFT, Action.FORWARD, Action.RIGHT, Action.LEFT, Action.BACKWARD])
    plain, mirrored = features(actions, 1), features(MIRRORED_ACTIONS[mirror, actions], flip)
    assert np.abs(plain[:, mirrored_features()[mirror]] - mirrored).max() < 0.03
    assert np.abs(plain - mirrored).max() > 0.5


def test_the_separators_weights_change_the_maps_features(pretrained):
    """This says nothing of wins: the agent plays about as well with a random separator."""
    torch.manual_seed(0)
    senses = [
        *(pretrained.network.encoder(1) for _ in range(2)),
        Perception(Separator(), Body(), 1),
    ]
    trained, again, untrained = (walk(each, [Action.LEFT])[:, :192] for each in senses)
    assert np.abs(trained - again).max() < 1e-5
    assert np.abs(trained - untrained).max() > 0.01


@pytest.mark.parametrize("level", [0, 1e-12, 1000])
@pytest.mark.parametrize("samples", [1, 4000])
def test_any_finite_sound_gives_finite_values(pretrained, level, samples):
    pretrained.reset()
    for _ in range(3):
        assert pretrained.act(level * np.array(NOISES)[:, :samples]) in range(4)
        assert np.isfinite(pretrained.q_values).all()

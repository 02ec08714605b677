"""Both agents learn, from what they may learn from, and the shipped one plays well."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from seldcore.agents import load_agent
from seldcore.agents.agent import weights_path
from seldcore.agents.paper import spatial_features
from seldcore.agents.replay import MAX_BYTES, Replay
from seldcore.agents.run import Run
from seldcore.agents.settings import TrainingSettings, training_settings
from seldcore.agents.training import Trainer
from seldcore.agents.training_environments import TrainingEnvironments, ValidationSet
from seldcore.agents.variety import varied_sounds
from seldcore.errors import InputError
from seldcore.navigation.evaluation import evaluate


def test_replay_stops_at_an_episodes_end_and_values_one_that_was_cut_short():
    replay = Replay(1000, 1, 1)
    # States 0 to 2 are won, and 3 to 5 run out of steps.
    for state in range(10):
        row = [[state]], [state in (2, 5)], [state % 4], [10.0**state], [state == 1]
        replay.add(*map(np.array, row))
    batch = replay.sample(np.random.default_rng(0), 200, lookahead=2, discount=0.5)
    rows = zip(
        batch.states[:, 0], batch.rewards, batch.discounts, batch.later_states[:, 0], strict=True
    )
    assert {row for row in rows if row[0] < 6} == {
        (0, 1 + 5, 0, 2),
        (1, 10, 0, 2),
        (3, 1000 + 5000, 0.25, 5),
        (4, 10_000, 0.5, 5),
    }


def test_replay_of_the_papers_excerpts_stays_within_its_limit():
    assert 1e9 < Replay(10**7, 1, 2 * 32_000 + 3).states.nbytes <= MAX_BYTES < 2e9
    with pytest.raises(InputError, match="fewer rooms"):
        Replay(1000, 256, 2 * 240_000)


def test_the_agent_learns_to_win_and_to_separate(short_run):
    agent, validation = load_agent(short_run), ValidationSet({"sounds": ["phone", "siren"]})
    result = evaluate(agent, 15, **agent.env_options).summary()
    assert result["wins"] >= 14
    assert result["steps_over_fewest"] < 2.5
    sdr_db, sir_db = validation.scores_db(agent.network)
    untrained = Trainer(TrainingSettings(rooms=1), {}).network
    assert sir_db > 20 > validation.scores_db(untrained)[1]
    assert sdr_db > 10


@pytest.mark.parametrize("found_reward", [100, 1, 0, -5])
def test_a_solo_holds_one_source_whatever_the_rewards(found_reward):
    options = {"n_sources": 3, "observation_s": 0.1, "found_reward": found_reward}
    options |= {"sounds": [np.sin(np.arange(800) * np.pi * k / 8) for k in (1, 2, 3)]}
    envs, rng = (
        TrainingEnvironments(TrainingSettings(rooms=16), options, 0),
        np.random.default_rng(0),
    )
    solos = 0
    for _ in range(200):
        envs.step(rng.integers(4, size=16))
        tones = np.abs(np.fft.rfft(envs.observations[:, 0]))[:, [50, 100, 150]] > 0.5
        assert np.array_equal(envs.alone, (tones.sum(axis=1) == 1) & ~envs.over)
        solos += envs.alone.sum()
    assert solos > 50


def test_a_seed_decides_the_run():
    def weights(seed):
        trainer = Trainer(TrainingSettings(seed=seed, rooms=8, batch_size=16), {"n_sources": 1})
        for _ in range(20):
            trainer.step()
        assert trainer.counts.updates
        return torch.nn.utils.parameters_to_vector(trainer.network.parameters()).cpu()

    assert torch.equal(weights(1), weights(1))
    assert not torch.equal(weights(1), weights(2))


def test_the_papers_features_are_its_equations():
    spectra = torch.ones(1, 2, 4, 5) * torch.tensor([2 * np.exp(0.3j), 1])[:, None, None]
    masks = torch.ones(1, 2, 2, 4, 5) * torch.tensor([0.25, 0.75])[:, None, None, None]
    features = spatial_features(spectra.cfloat(), spectra.abs().float(), masks)
    assert features[0].tolist() == pytest.approx(
        np.outer([0.25, 0.75], [0.3, 2, 2, 1]).ravel(), 1e-3
    )


def test_the_papers_loss_reaches_every_part_and_its_target_stays_fixed(tmp_path):
    paper = training_settings(preset="paper")
    assert (paper.batch_size, paper.learning_rate) == (50, 0.01)
    with Run(tmp_path, {"observation_s": 0.1}, preset="paper", batch_size=4) as run:
        learner = run.trainer.learner
        before = [parameter.clone() for parameter in learner.network.parameters()]
        while run.trainer.counts.updates < 3:
            run.advance()
    assert not any(map(torch.equal, before, learner.network.parameters()))
    assert all(map(torch.equal, before, learner.target.parameters()))

    agent = load_agent(tmp_path)
    assert evaluate(agent, 1, **agent.env_options | {"max_steps": 3}).steps[0] <= 3
    assert agent.q_values.sum() == pytest.approx(1)
    stereo = np.random.default_rng(0).normal(size=(5000, 2))
    for rate in (4000, 44100):
        assert np.allclose(agent.separate(stereo, rate).sum(axis=0), stereo, atol=1e-4)
    with pytest.raises(InputError, match="pose"):
        agent.act(stereo.T)


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
def test_varied_sounds_and_rooms_are_seeded_and_playable():
    sounds = varied_sounds(8, 8000, seed=3)
    assert all(map(np.array_equal, sounds[:2], varied_sounds(2, 8000, seed=3)))
    assert all(0.05 < sound.std() < 0.2 for sound in sounds)
    envs = TrainingEnvironments(
        TrainingSettings(rooms=16, varied_rooms=True, varied_sounds=2), {}, 0
    )
    envs.step(np.zeros(16, int))
    assert len(set(envs.kinds)) == 6
    assert np.isfinite(envs.observations).all()


def test_the_pretrained_agent_is_small_and_wins_in_the_default_room(pretrained):
    assert weights_path("pretrained").stat().st_size < 5e6
    result = evaluate(pretrained, 15, max_steps=100).summary()
    assert result["wins"] == 15
    assert result["steps_over_fewest"] < 1.5


@pytest.mark.parametrize(("t60", "most"), [(0, 1.5), (0.4, 2.2)])
def test_the_pretrained_agent_wins_among_real_sounds(pretrained, shared_data, t60, most):
    sounds = sorted((shared_data / "dry" / "dcase2016_task2").glob("*.wav"))[::5]
    result = evaluate(pretrained, 12, sounds=sounds, t60=t60, max_steps=100).summary()
    assert result["wins"] == 12
    assert result["steps_over_fewest"] < most


def test_it_can_be_told_of_other_steps_and_turns():
    options = {"step_m": 0.7, "turn_deg": 45.0}
    assert evaluate(load_agent(**options), 5, max_steps=100, **options).won.all()


def test_torch_waits_until_an_agent_is_used():
    modules = (
        "seldcore.agents, seldviz.cli.train, seldviz.cli.separate, seldviz.gui.navigation.page"
    )
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"],
        check=True,
    )

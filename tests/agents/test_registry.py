"""An agent of one's own, which cannot separate, goes through all that the built-in ones do."""

import json

import numpy as np
import pytest
import torch

from seldcore.agents import load_agent, settings
from seldcore.agents.agent_server import AgentServer
from seldcore.agents.networks import QNetwork
from seldcore.agents.run import Run
from seldcore.errors import InputError
from seldcore.navigation.baselines import BASELINES
from seldviz.cli.main import main
from seldviz.gui.navigation.learning.mind_view import MindView
from seldviz.gui.navigation.model import OtoWorldModel
from seldviz.gui.navigation.pilot import Pilot


class Levels(QNetwork):
    def __init__(self, body):
        super().__init__(body)
        self.q = torch.nn.Linear(2, 4)

    def encoder(self, rooms):
        return lambda sound, actions, fresh: sound.std(axis=2)


@pytest.fixture
def toy_run(tmp_path):
    options = {"max_steps": 5, "sounds": ["siren"]}
    settings.register_agent("Toy", Levels, options, rooms=4, batch_size=8)
    assert main(["train", "-o", str(tmp_path), "--preset", "toy", "--steps", "60"]) == 0
    yield tmp_path
    del settings.PRESETS["toy"]
    settings._PRESET_NAMES.remove("toy")


def test_it_trains_resumes_and_is_evaluated(toy_run, capsys):
    before = load_agent(toy_run).network.q.weight
    with Run(toy_run) as run:
        while run.trainer.counts.steps < 150:
            run.advance()
    assert run.resumed and np.isnan(run.history[-1].si_sir_db)
    assert not torch.equal(load_agent(toy_run).network.q.weight, before)
    capsys.readouterr()
    assert main(["evaluate", str(toy_run), "--episodes", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["mean_steps"] == 5
    with pytest.raises(InputError, match="no separator"):
        load_agent(toy_run).separate(np.ones((800, 2)), 8000)


def test_its_mind_shows_values_and_no_masks(toy_run, make_window):
    mind = AgentServer().decide(str(toy_run), {}, np.ones((2, 800), np.float32), True, 48_000)
    assert (mind.action, mind.masks) == (mind.q_values.argmax(), None)
    view = MindView(make_window().theme)
    empty = view.grab().toImage()
    view.show_mind(mind)
    assert view.grab().toImage() != empty


def test_a_baseline_is_offered_by_the_command_and_the_tab(monkeypatch, capsys, qtbot):
    class Spinner:
        env_options = {"max_steps": 3, "sounds": ["siren"]}  # noqa: RUF012

        def reset(self):
            pass

        def act(self, observation):
            assert observation.shape == (2, 4000)
            return 3

    monkeypatch.setitem(BASELINES, "spinner", lambda seed: Spinner())
    assert main(["evaluate", "spinner", "--episodes", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["mean_steps"] == 3
    assert "Spinner" in Pilot(OtoWorldModel()).drivers

"""Seconds of training until 95% wins: ours, and Stable-Baselines3's DQN and PPO on our features.

    python -m benchmarks.agents_baselines [--seeds 0 1 2] [--limit-s 120]

All get the same 32 rooms, features, clipped rewards, discount and layer sizes, on one thread.
The features come through the pretrained separator, except in the row in which ours learns its own.
PPO's default rollout of 2,048 steps is shared among the rooms.
The greedy policy is tested on 100 unseen layouts every 256 steps or 15%, off the clock.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecEnv

from seldcore.agents import load_agent
from seldcore.agents.default import HIDDEN, DefaultNetwork
from seldcore.agents.networks import Learner, one_thread
from seldcore.agents.perception import FEATURES
from seldcore.agents.settings import PRESETS, TrainingSettings
from seldcore.agents.training import Trainer
from seldcore.navigation.vector_environment import VectorOtoWorld

OPTIONS, OURS = PRESETS["default"].env_options, TrainingSettings()
REWARD_LIMIT = Learner.reward_limit
ROUND_STEPS, LAYOUTS, WINS = 256, 100, 95
PEERS: dict[str, tuple[Any, dict[str, Any]]] = {
    "DQN, defaults": (DQN, {}),
    "PPO, defaults": (PPO, {"n_steps": 2048 // OURS.rooms}),
    "PPO, rollouts of 512 steps": (PPO, {"n_steps": 512 // OURS.rooms}),
    "DQN, our hyperparameters": (
        DQN,
        {
            "learning_rate": OURS.learning_rate,
            "batch_size": OURS.batch_size,
            "train_freq": 1,
            "gradient_steps": OURS.rooms // OURS.steps_per_update,
            "target_update_interval": OURS.target_updates * OURS.steps_per_update,
        },
    ),
}
Policy = Callable[[np.ndarray], np.ndarray]
Rounds = Iterator[tuple[DefaultNetwork, Policy, int]]


class Features(VecEnv):
    """OtoWorld behind the default agent's perception."""

    def __init__(self, network: DefaultNetwork, seed: int) -> None:
        self._env = VectorOtoWorld(
            OURS.rooms, autoreset_mode="SameStep", dense_reward=1.0, **OPTIONS
        )
        self._senses, self._seed = network.encoder(OURS.rooms), seed
        self._actions = np.zeros(OURS.rooms, int)
        super().__init__(OURS.rooms, spaces.Box(-np.inf, np.inf, (FEATURES,)), spaces.Discrete(4))

    def reset(self) -> np.ndarray:
        sound = self._env.reset(seed=2**48 + 1000 * self._seed)[0]
        self._features = self._senses(sound, self._actions, np.ones(self.num_envs, bool))
        return self._features

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        sound, rewards, won, out_of_steps, _ = self._env.step(self._actions)
        infos = [
            {"terminal_observation": before, "TimeLimit.truncated": cut} if over else {}
            for before, cut, over in zip(
                self._features, out_of_steps, won | out_of_steps, strict=True
            )
        ]
        self._features = self._senses(sound, self._actions, won | out_of_steps)
        return self._features, rewards.clip(-REWARD_LIMIT, REWARD_LIMIT), won | out_of_steps, infos

    def get_attr(self, *_: Any) -> list[None]:
        return [None] * self.num_envs

    close = set_attr = env_method = env_is_wrapped = get_attr


def ours(name: str, seed: int) -> Rounds:
    trainer = Trainer(OURS.changed({"seed": seed}), OPTIONS)
    best = trainer.learner.best
    if name == "seldviz":
        best.separator.load_state_dict(load_agent().network.separator.state_dict())
        trainer.learner.learn_from_sound = lambda *_: False
    while True:
        yield (
            best,
            lambda features: best(torch.from_numpy(features)).argmax(dim=1).numpy(),
            trainer.counts.steps,
        )
        for _ in range(ROUND_STEPS // OURS.rooms):
            trainer.step()


def peer(name: str, seed: int) -> Rounds:
    network, (kind, options) = load_agent("pretrained").network, PEERS[name]
    layers = {"net_arch": [HIDDEN, HIDDEN]}
    model = kind(
        "MlpPolicy",
        Features(network, seed),
        gamma=OURS.discount,
        policy_kwargs=layers,
        seed=seed,
        **options,
    )
    # Its own schedule for ε is a share of a total that is not known here.
    model.exploration_schedule = lambda _: OURS.epsilon(model.num_timesteps)
    while True:
        yield (
            network,
            lambda features: model.predict(features, deterministic=True)[0],
            model.num_timesteps,
        )
        model.learn(ROUND_STEPS, reset_num_timesteps=False)


@torch.no_grad()
def wins_enough(network: DefaultNetwork, policy: Policy) -> bool:
    """Plays ten layouts at a time, and stops once too many are lost."""
    env, lost = VectorOtoWorld(10, **OPTIONS), 0
    senses, actions = network.encoder(10), np.zeros(10, int)
    for first in range(0, LAYOUTS, 10):
        sound, playing = env.reset(seed=10_000 + first)[0], np.ones(10, bool)
        for step in range(OPTIONS["max_steps"]):
            actions = policy(senses(sound, actions, np.full(10, step == 0)))
            sound, _, won, _, _ = env.step(actions)
            if not (playing := playing & ~won).any():
                break
        if (lost := lost + playing.sum()) > LAYOUTS - WINS:
            return False
    return True


def time_to_win(rounds: Rounds, limit_s: float) -> str:
    next(rounds)
    spent_s, tested = 0.0, 0
    while spent_s < limit_s:
        began = time.process_time()
        network, policy, steps = next(rounds)
        spent_s += time.process_time() - began
        if steps >= 1.15 * tested:
            tested = steps
            if wins_enough(network, policy):
                return f"{spent_s:.1f} s, {steps:,} steps"
    return f"over {limit_s:g} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--limit-s", type=float, default=60)
    parser.add_argument(
        "--only", nargs="+", default=["seldviz", "seldviz, learning its separator", *PEERS]
    )
    arguments = parser.parse_args()
    with one_thread():
        for name in arguments.only:
            runs = ((peer if name in PEERS else ours)(name, seed) for seed in arguments.seeds)
            print(
                "|",
                name,
                *(f"| {time_to_win(run, arguments.limit_s)}" for run in runs),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()

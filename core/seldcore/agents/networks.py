"""What a trainable agent's network must offer, and Double DQN, by which it learns by default."""

import copy
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from seldcore.agents.belief import Body
from seldcore.agents.replay import ReplayBatch
from seldcore.agents.settings import PRESETS, TrainingSettings
from seldcore.errors import InputError
from seldcore.navigation.settings import Rules, Senses

Encoder = Callable[[Any, np.ndarray, np.ndarray], np.ndarray]

_POOLS = ThreadpoolController()


class QNetwork(nn.Module):
    """The network of a trainable agent. A subclass sets `q` and defines `encoder`.

    Parameters
    ----------
    body : Body
        The agent's sample rate, ear spacing, and sizes of step and turn.

    Attributes
    ----------
    q : torch.nn.Module
        The part that is trained. It maps states (rooms, features) to Q-values (rooms, actions).
    needs_pose, needs_cue : bool
        With either, its encoder is given the whole dictionary, and not the `sound` alone.

    Notes
    -----
    To separate sources as well, it needs the methods of `separation.Separating`.

    Examples
    --------
    >>> class Levels(QNetwork):
    ...     def __init__(self, body):
    ...         super().__init__(body)
    ...         self.q = nn.Linear(2, 4)
    ...
    ...     def encoder(self, rooms):
    ...         return lambda sound, actions, fresh: sound.std(axis=2)
    """

    q: nn.Module
    needs_pose: ClassVar[bool] = False
    needs_cue: ClassVar[bool] = False

    def __init__(self, body: Body) -> None:
        super().__init__()
        self.body = body

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def inputs(self, observations: Any) -> Any:
        """What its encoder takes from a batch of observations."""
        parts = observations if isinstance(observations, Mapping) else {"sound": observations}
        for name, needed in (("pose", self.needs_pose), ("cue", self.needs_cue)):
            if needed and name not in parts:
                raise InputError(
                    f"This agent needs its {name}; make the room with its env_options."
                )
        return parts if self.needs_pose or self.needs_cue else parts["sound"]

    def encoder(self, rooms: int) -> Encoder:
        """Make the function that turns observations into states. It may remember earlier steps.

        Parameters
        ----------
        rooms : int
            How many episodes are played at once.

        Returns
        -------
        callable
            Takes the sound, float32 (rooms, 2, samples); the actions that led to it, (rooms,); and
            whether each episode has just begun, (rooms,). Returns float32 (rooms, features).
        """
        raise NotImplementedError

    def forward(self, states: Tensor) -> Tensor:
        return self.q(states)

    def learner(self, rng: np.random.Generator) -> "Learner":
        """What trains this network. Override it for another learning rule.

        Parameters
        ----------
        rng : numpy.random.Generator
            For all that the learner leaves to chance, so that the run's seed decides it.

        Returns
        -------
        Learner

        Examples
        --------
        >>> class Unclipped(Learner):
        ...     reward_limit = np.inf
        >>> class Mine(QNetwork):
        ...     def learner(self, rng):
        ...         return Unclipped(self)
        """
        return Learner(self)


class Learner:
    """Double DQN (van Hasselt and others, 2016), with a target that is a running mean.

    For another learning rule, override `update`, and return the subclass from `QNetwork.learner`.

    Parameters
    ----------
    network : QNetwork
        Its `q` is trained in place.

    Attributes
    ----------
    reward_limit : float
        Rewards are clipped at this, as in DQN, so that a source's 100 does not drown a step's cost.
    single_threaded : bool
        Whether it learns on one thread, which is quicker for a small network.
    best : QNetwork
        The one that is saved to play. It is the target, which plays more steadily than `network`.
    networks, optimisers : dict
        All that is saved, under these keys, so that a run can be resumed.

    Examples
    --------
    >>> class Myopic(Learner):
    ...     def update(self, batch, settings, updates):
    ...         return super().update(batch._replace(discounts=0 * batch.discounts), settings, 0)
    """

    reward_limit = 3.0
    single_threaded = True

    def __init__(self, network: QNetwork) -> None:
        self.network, self.target = network, copy.deepcopy(network)
        self.best = self.target
        self.networks = {"network": network, "target": self.target}
        self.optimisers = {"adam": torch.optim.Adam(network.q.parameters(), fused=True)}

    def update(self, batch: ReplayBatch, settings: TrainingSettings, updates: int) -> float:
        """Learn from one batch.

        Parameters
        ----------
        batch : ReplayBatch
            `states` and `later_states` are (batch, features); `actions`, `rewards` and `discounts`
            are (batch,).
        settings : TrainingSettings
        updates : int
            How many there have been before this one.

        Returns
        -------
        float
            The loss.
        """
        states, actions, rewards, discounts, later = batch.tensors(self.network.device)
        with torch.no_grad():
            choices = self.network(later).argmax(dim=1, keepdim=True)
            wanted = rewards + discounts * self.target(later).gather(1, choices)[:, 0]
        values = self.network(states).gather(1, actions[:, None])[:, 0]
        loss = nn.functional.huber_loss(values, wanted)
        descend(self.optimisers["adam"], loss, settings.learning_rate / (1 + updates / 300) ** 0.5)
        # Early in training the target lags less, because the network has little to forget.
        lag = min(settings.target_updates, 3 + updates / 25)
        pairs = zip(self.target.q.parameters(), self.network.q.parameters(), strict=True)
        for slow, quick in pairs:
            slow.data.lerp_(quick.data, 1 / lag)
        return loss.item()

    def learn_from_sound(self, envs: Any, actions: np.ndarray, updates: int) -> bool:
        """Learn without rewards after a step of the `TrainingEnvironments`. Says if it did."""
        return False


def descend(optimiser: torch.optim.Optimizer, loss: Tensor, rate: float, limit: float = 0) -> None:
    """One step of gradient descent, with the gradient's norm clipped at `limit` if that is set."""
    optimiser.param_groups[0]["lr"] = rate
    optimiser.zero_grad()
    loss.backward()
    if limit:
        nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], limit)
    optimiser.step()


def new_network(settings: TrainingSettings, env_options: Mapping[str, Any]) -> QNetwork:
    """The preset's network, with random weights that depend on the seed alone."""
    names = {field.name for field in fields(Body)} & set(env_options)
    declared, kind = Rules.declared() | Senses.declared(), PRESETS[settings.preset].network
    body = Body(**{name: declared[name].checked(name, env_options[name]) for name in names})
    with torch.random.fork_rng(devices=[]):
        make = pkgutil.resolve_name(kind) if isinstance(kind, str) else kind
        torch.manual_seed(settings.seed)
        return make(body).eval()


@contextmanager
def one_thread() -> Iterator[None]:
    """The default networks are so small that more threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _POOLS.limit(limits=1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(threads)

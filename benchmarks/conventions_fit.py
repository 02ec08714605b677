"""Train the check's network, and print the weights for `seldcore.audio.explanations`.

    python -m benchmarks.conventions_fit DATA

The network learns from CC0 clips in simulated rooms alone. The named weights, of which one says
how far to trust the network, are then fitted on the tuning split.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from benchmarks.convention_cases import Case, Cases
from benchmarks.conventions import as_files, usual_cases
from benchmarks.conventions_simulated import SimulatedCases
from seldcore.audio.defects import dead_channels
from seldcore.audio.evidence import Patches
from seldcore.audio.explanations import NONE, OUT_OF_ORDER, RAW, Evidence, explanations
from seldcore.audio.layouts import fitting_conventions, layout
from seldcore.audio.network import WEIGHTS_FILE, learned_cost
from seldcore.audio.parts import SplitFile
from seldcore.spatial.conventions import CONVENTIONS

_GOOD_WEIGHT, _FUMA_WEIGHT = 4, 2
"""The costs of questioning a good file and of passing FuMa, whose axes are then exchanged.

Passing any other bad file costs 1.
"""
_RIDGE, _NETWORK_RIDGE = 0.15, 3.0
_FILES, _NETWORKS, _UNITS = 5700, 5, 16
_PRIORS = (
    *CONVENTIONS,
    *("known array", "ideal", "hissing", "real capsules", "orders disagree", OUT_OF_ORDER),
    *(RAW, NONE, "none, with a mask", "none, unrelated"),
)
"""The terms whose weight may be negative. A misfit can only make an explanation less likely."""

Example = tuple[Case, Evidence]


def examples(cases: Iterable[Case]) -> Iterator[Example]:
    """The evidence of each case that no plain defect settles."""
    for case, path in as_files(c for c in cases if c.truth not in ("dead", "copies", "stereo")):
        patches, channels = Patches.of(SplitFile([path])), case.samples.shape[1]
        layouts = {key: layout(key, channels, "") for key in fitting_conventions(channels)}
        if "ambix" not in layouts or not dead_channels(patches, layouts["ambix"], layouts.values()):
            yield case._replace(samples=np.empty(0)), Evidence.of(patches, layouts)


def _cost_of_error(case: Case) -> float:
    return _GOOD_WEIGHT if case.good else _FUMA_WEIGHT if case.truth == "fuma" else 1


class Table:
    """A row for each explanation of each file, and a column for each term."""

    def __init__(self, data: list[Example], network: Callable[[np.ndarray], float]) -> None:
        rows, files, true = [], [], []
        for index, (case, evidence) in enumerate(data):
            keys = {case.truth} if case.truth in (*CONVENTIONS, RAW) else {OUT_OF_ORDER, NONE}
            declared = case.declared if case.declared in CONVENTIONS else None
            for key, terms in explanations(evidence, declared, case.declared == "mask", network):
                rows.append(terms)
                files.append(index)
                true.append(key in keys)
        self.names = sorted({name for terms in rows for name in terms})
        self.values = np.array([[terms.get(name, 0) for name in self.names] for terms in rows])
        self._files, self._true = np.array(files), np.array(true)
        self._starts = np.flatnonzero(np.diff(files, prepend=-1))
        self._counts = np.array([_cost_of_error(case) for case, _ in data])

    def loss(self, costs: np.ndarray) -> tuple[float, np.ndarray]:
        """The true explanations' negative log probability, and its slope by each row's cost."""
        files = self._files
        odds = np.exp(np.minimum.reduceat(costs, self._starts)[files] - costs)
        shares = odds / np.bincount(files, odds)[files]
        right = np.bincount(files, shares * self._true)
        # The floor keeps a few cases that nothing could tell apart from ruling the fit.
        slopes = (self._counts / (right + 1e-4))[files] * shares * (self._true - right[files])
        return -self._counts @ np.log(right + 1e-4), slopes

    def fit(self) -> np.ndarray:
        """The terms' weights that make the true explanations likeliest: a conditional logit."""
        values = csr_matrix(self.values)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            value, slopes = self.loss(values @ weights)
            return value + _RIDGE * weights @ weights, slopes @ values + 2 * _RIDGE * weights

        bounds = [(None if name in _PRIORS else 0, None) for name in self.names]
        start = np.zeros(len(self.names))
        return minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 400}).x


def train(data: list[Example]) -> dict[str, np.ndarray]:
    """The mean of a few networks, each of which corrects the best sum of the other terms."""
    seen: list[np.ndarray] = []

    def numbered(inputs: np.ndarray) -> float:
        seen.append(inputs)
        return len(seen)

    table = Table(data, numbered)
    column = table.values[:, table.names.index("learned")]
    readings, column[:] = column.astype(int), 0  # 0 for an explanation that is no reading
    costs = table.values @ table.fit()
    mean, scale = np.mean(seen, axis=0), np.std(seen, axis=0)
    scale[scale == 0] = 1
    inputs = np.column_stack([(seen - mean) / scale, np.ones(len(seen))]).astype(np.float32)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, _UNITS).astype(np.float32)
        units = np.tanh(inputs @ weights[:-1])
        value, slopes = table.loss(costs + np.r_[0, units @ weights[-1]][readings])
        slopes = np.bincount(readings, slopes)[1:].astype(np.float32)
        hidden = inputs.T @ (slopes[:, None] * (1 - units**2)) * weights[-1]
        gradient = np.vstack([hidden, slopes @ units]).ravel()
        return value + _NETWORK_RIDGE * flat @ flat, gradient + 2 * _NETWORK_RIDGE * flat

    starts = np.random.default_rng(0).normal(0, 0.1, (_NETWORKS, (len(mean) + 2) * _UNITS))
    fitted = [
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
        for start in starts
    ]
    weights = np.hstack([flat.reshape(-1, _UNITS) for flat in fitted])
    hidden = weights[:-2] / scale[:, None]
    return {
        "hidden": np.ascontiguousarray(hidden),
        "bias": weights[-2] - mean @ hidden,
        "output": weights[-1] / _NETWORKS,
    }


def named_weights(data: list[Example], network: dict[str, np.ndarray]) -> dict[str, float]:
    table = Table(data, partial(learned_cost, weights=network))
    return dict(zip(table.names, table.fit().round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    network = train(list(examples(islice(SimulatedCases(data).endless(), _FILES))))
    save_file(network, str(WEIGHTS_FILE))
    cases = chain(
        usual_cases(data, "tuning", 0, 144),
        Cases(data, "tuning", 100).awkward(40),
        Cases(data, "tuning", 101).miscalibrated(32),
    )
    print(named_weights(list(examples(cases)), network))


if __name__ == "__main__":
    main()

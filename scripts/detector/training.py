"""The training loop: binary cross-entropy on crops of the examples."""

import numpy as np
import torch

from scripts.detector.examples import STEPS
from scripts.detector.scenes import FRAMES
from seldcore.localisation.detection.features import BAND_FEATURES, BANDS, ROW_FEATURES
from seldcore.localisation.detection.network import LAYERS, embed, links, log_odds

BAND_WIDTHS, WIDTH = (24, 10), 56
CROP_FRAMES, BATCH_ROWS = 220, 4000
MATRIX_RATE, OTHER_RATE, DECAY = 0.008, 0.003, 0.03


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context, matrix, dense):
        context.matrix = matrix
        return torch.from_numpy(matrix @ dense.detach().numpy())

    @staticmethod
    def backward(context, gradient):
        return None, torch.from_numpy(context.matrix.T @ gradient.contiguous().numpy())


class _Sparse:
    """One of SciPy's sparse matrices, through which torch can take gradients."""

    def __init__(self, matrix):
        self._matrix = matrix

    def __matmul__(self, dense):
        return _SparseProduct.apply(self._matrix, dense)


def initial_weights():
    first, second = BAND_WIDTHS
    shapes = {
        "band_1": (BAND_FEATURES, first),
        "band_2": (first, second),
        "join_bands": (BANDS * second, WIDTH),
        "join_rows": (ROW_FEATURES, WIDTH),
        **{f"layer_{index}": (WIDTH, 3 * WIDTH) for index in range(len(LAYERS))},
        "output": (WIDTH,),
    }
    weights = {
        name: torch.randn(shape) * (0.25 if "layer" in name else 1) / shape[0] ** 0.5
        for name, shape in shapes.items()
    }
    biases = {"band_1": BANDS * first, "band_2": BANDS * second, "join": WIDTH, "output": 1}
    biases |= {f"layer_{index}": WIDTH for index in range(len(LAYERS))}
    return weights | {f"{name}_bias": torch.zeros(size) for name, size in biases.items()}


def _batch(examples, rng):
    """Crops of several scenes, laid one after another in time."""
    crops = []
    while sum(len(crop["frame"]) for crop in crops) < BATCH_ROWS:
        example = examples[rng.integers(len(examples))]
        start = rng.integers(-CROP_FRAMES // 3, FRAMES - 2 * CROP_FRAMES // 3)
        rows = slice(*np.searchsorted(example["frame"], [start, start + CROP_FRAMES]))
        crops.append({name: column[rows] for name, column in example.items()})
        crops[-1]["frame"] = crops[-1]["frame"].astype(int) + 2 * FRAMES * len(crops)
    return {name: np.concatenate([crop[name] for crop in crops]) for name in crops[0]}


def _orthogonal(matrix):
    """The nearest matrix with equal singular values, which is the Muon optimiser's step."""
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    return left @ right


def train(examples, steps, seed, weights=None, report=print):
    """The weights after `steps` batches, as NumPy arrays. `weights` are ones to go on from."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    start = {k: torch.tensor(v) for k, v in weights.items()} if weights else initial_weights()
    weights = {name: value.requires_grad_() for name, value in start.items()}
    momenta = {name: torch.zeros_like(value) for name, value in weights.items() if value.ndim == 2}
    adam = torch.optim.Adam([w for name, w in weights.items() if name not in momenta], OTHER_RATE)
    losses = []
    for step in range(steps):
        batch = _batch(examples, rng)
        gather = links(batch["frame"], batch["candidate"], batch["vectors"])
        bands = torch.from_numpy(batch["bands"]).float().div_(STEPS)
        hidden = embed(weights, bands, torch.from_numpy(batch["rows"]).float())
        logits = log_odds(weights, hidden, {layer: _Sparse(each) for layer, each in gather.items()})
        targets = torch.from_numpy(batch["labels"]).float()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)

        pace = min((step + 1) / 50, 1, 1.5 * (1 - step / steps))
        adam.param_groups[0]["lr"] = OTHER_RATE * pace
        adam.step()
        with torch.no_grad():
            for name, momentum in momenta.items():
                momentum.lerp_(weights[name].grad, 0.07)
                weights[name] -= (
                    MATRIX_RATE * pace * (_orthogonal(momentum) + DECAY * weights[name])
                )
        for value in weights.values():
            value.grad = None
        losses.append(loss.item())
        if (step + 1) % 250 == 0:
            report(f"step {step + 1}: loss {np.mean(losses[-250:]):.4f}")
    return {name: value.detach().numpy() for name, value in weights.items()}

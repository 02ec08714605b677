"""The default separator: a small network that shares each bin among the sources that were found."""

from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn

from seldcore.agents.cues import (
    Cues,
    SourceEstimates,
    compiled,
    f32,
    misfits,
    predictions,
    unexplained,
)

_INPUTS, _HIDDEN = 8, 12
_BINS_AT_ONCE = 2**15
"""Keeps the hidden layer in the processor's cache."""


class Separator(nn.Module):
    """The same network judges every bin for every source, so it knows no particular sound.

    It sees how well the bin and its neighbours fit the source and the source's best rival, and
    answers with a mask and with how diffuse it takes the source to be there.
    """

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(_INPUTS, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 2)

    def forward(self, cues: Cues, sources: SourceEstimates) -> tuple[Tensor, Tensor]:
        """Masks and log diffuseness, each (excerpts, sources, frames, frequencies)."""
        step = max(1, _BINS_AT_ONCE // (cues.power[0].size * sources.delay_s.shape[1]))
        predicted = predictions(sources, cues.hertz)
        answers = []
        for start in range(0, len(predicted), step):
            part = slice(start, start + step)
            some = Cues(cues.vectors[part], cues.power[part], cues.weights[part], cues.hertz)
            fits = _inputs(some, predicted[part], sources.purity[part])
            inputs = torch.from_numpy(fits).to(self.hidden.weight.device)
            hidden = torch.addmm(
                self.hidden.bias[:, None], self.hidden.weight, inputs.flatten(1), alpha=0.4
            )
            answer = torch.addmm(self.output.bias[:, None], self.output.weight, hidden.relu_())
            answers.append(answer.view(2, *inputs.shape[1:]))
        logits, log_diffuseness = torch.cat(answers, dim=1)
        # These scales, and the 0.4 above, enlarge Adam's steps, so a hundred updates suffice.
        return (3 * logits).softmax(dim=1), 6 * log_diffuseness

    def images(self, spectra: Tensor, cues: Cues, sources: SourceEstimates) -> Tensor:
        """What each source adds at each ear, (excerpts, sources, 2, frames, frequencies).

        This is the multichannel Wiener filter. Where the sources are sharp it nulls one to leave
        the other; where they are diffuse it comes down to the masks. The images sum to the mixture.
        """
        masks, log_diffuseness = self(cues, sources)
        predicted = torch.from_numpy(predictions(sources, cues.hertz)).to(masks.device)
        x, y, z = predicted[..., None, :].unbind(dim=2)
        power = masks + 1e-5
        diagonal = 1.0005 + (log_diffuseness.clamp(max=8) - 2).exp()
        # A source's covariance is [[left, cross], [cross*, right]], the sum [[a, b], [b*, d]].
        left, right = power * (diagonal + z), power * (diagonal - z)
        cross = power * torch.complex(x, y)
        a, d, b = left.sum(1, True), right.sum(1, True), cross.sum(1, True)
        determinant = a * d - b.real**2 - b.imag**2
        at_left, at_right = spectra[:, :1], spectra[:, 1:]
        u = (d * at_left - b * at_right) / determinant
        v = (a * at_right - b.conj() * at_left) / determinant
        return torch.stack([left * u + cross * v, cross.conj() * u + right * v], dim=2)


def _inputs(cues: Cues, predicted: np.ndarray, purity: np.ndarray) -> np.ndarray:
    """(inputs, excerpts, sources, frames, bins): logarithms of ratios, scaled to lie round 0."""
    misfit = misfits(cues.vectors, predicted)
    inputs = np.empty((_INPUTS, *misfit.shape), f32)
    _fill_fits(misfit, cues.power, inputs)
    np.log(inputs[:3], out=inputs[:3])
    likeness = np.einsum("esaf,eraf->esrf", predicted, predicted)
    for source in range(misfit.shape[1]):
        rivals = [rival for rival in range(misfit.shape[1]) if rival != source]
        inputs[3:5, :, source] = reduce(np.minimum, (inputs[:2, :, rival] for rival in rivals))
        apart = 1.001 - likeness[:, source, rivals].max(axis=1)
        inputs[5, :, source] = np.log(5 * apart)[:, None]
    inputs[6] = 4 * np.log(2.5 * purity + 0.1)[..., None, None]
    inputs[7] = (-2 * np.log(unexplained(cues, predicted) + 0.005) - 4.5)[:, None, None, None]
    return inputs


@compiled
def _fill_fits(misfit: np.ndarray, power: np.ndarray, inputs: np.ndarray) -> None:
    """A bin's misfit, the mean misfit over three frames and three frequencies, and its level."""
    excerpts, count, frames, bins = misfit.shape
    nulled, whole = np.zeros(bins + 2, f32), np.zeros(bins + 2, f32)
    for e in range(excerpts):
        for s in range(count):
            for t in range(frames):
                before, after = max(t - 1, 0), min(t + 1, frames - 1)
                for f in range(bins):
                    a, b, c = power[e, before, f], power[e, t, f], power[e, after, f]
                    whole[f + 1] = a + b + c + f32(1e-9)
                    nulled[f + 1] = (
                        a * misfit[e, s, before, f]
                        + b * misfit[e, s, t, f]
                        + c * misfit[e, s, after, f]
                    )
                for f in range(bins):
                    around = nulled[f] + nulled[f + 1] + nulled[f + 2]
                    around /= whole[f] + whole[f + 1] + whole[f + 2]
                    inputs[1, e, s, t, f] = f32(50) * around + f32(0.005)
                for f in range(bins):
                    inputs[0, e, s, t, f] = f32(50) * misfit[e, s, t, f] + f32(0.005)
                    inputs[2, e, s, t, f] = f32(30) * np.sqrt(power[e, t, f] + f32(1e-9))

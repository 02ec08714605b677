"""The parts of the tab that need no window."""

import numpy as np
import pytest

from seldcore.wording import clock
from seldviz.gui.localisation.spectrogram import BANDS, LOW_HZ, Spectrogram


@pytest.mark.parametrize("pixels", [40, 4000])
def test_a_blip_is_at_its_time_and_pitch_however_far_out_the_view_is(pixels):
    rate, samples = 8000, np.zeros(8000 * 60)
    samples[45 * rate :][:400] = np.hanning(400) * np.sin(2 * np.pi * 1000 * np.arange(400) / rate)
    spectrogram = Spectrogram(rate, 30)  # so its ring goes round
    for block in np.array_split(samples, 77):
        spectrogram.append(block)
    shades, (start_s, end_s) = spectrogram.picture((30, 60), pixels)
    assert shades.shape[1] <= pixels + 1
    row, column = np.unravel_index(shades.argmax(), shades.shape)
    column_s = (end_s - start_s) / shades.shape[1]
    assert start_s + (column + 0.5) * column_s == pytest.approx(45.025, abs=column_s)
    assert LOW_HZ * (4000 / LOW_HZ) ** (1 - (row + 0.5) / BANDS) == pytest.approx(1000, rel=0.05)


def test_the_clock_carries():
    assert [clock(5), clock(59.999), clock(3725.4, 0)] == ["0:05.00", "1:00.00", "1:02:05"]

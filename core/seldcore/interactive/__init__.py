"""Analysing a recording for a display that follows sliders. None of this needs a window."""

"""Makes the detector's weights: see `python -m scripts.detector --help`."""

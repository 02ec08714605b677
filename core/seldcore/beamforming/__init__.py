"""Beams that pick one source out of a recording."""

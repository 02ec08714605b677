"""Colours, figures and video, which the exports and the window share."""

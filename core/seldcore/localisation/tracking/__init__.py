"""The default tracker: from peaks to clusters, and from clusters to trajectories."""

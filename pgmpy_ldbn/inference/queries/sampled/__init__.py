"""Approximate answers, from annealed trajectories."""

"""The sampler's moves, which `sweeps.py` puts in order."""

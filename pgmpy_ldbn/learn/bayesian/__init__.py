"""The default method. `state.py` explains the sampler's arrays."""

"""The Gibbs sampler of the default method."""

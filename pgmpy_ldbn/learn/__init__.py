"""Learning a network and its parameters from a survey."""

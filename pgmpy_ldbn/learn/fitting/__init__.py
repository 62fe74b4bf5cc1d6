"""Parameter estimation for a given graph."""

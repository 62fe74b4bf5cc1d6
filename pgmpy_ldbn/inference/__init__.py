"""Exact and approximate engines behind pgmpy's interface."""

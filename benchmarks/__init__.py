"""Measurements of pgmpy-ldbn. Run them from the root of the repository."""

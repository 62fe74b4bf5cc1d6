"""Exact answers, by messages from slice to slice."""

"""Restoration: the 0-1 program that picks the parents of one target in one phase."""

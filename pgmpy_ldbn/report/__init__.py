"""Plots, the HTML report and graph files."""

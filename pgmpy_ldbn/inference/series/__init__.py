"""Filtering, smoothing and forecasts of a survey, over posterior draws."""

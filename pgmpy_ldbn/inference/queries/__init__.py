"""Questions to the pgmpy network."""

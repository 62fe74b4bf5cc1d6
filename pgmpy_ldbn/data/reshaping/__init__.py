"""Other forms of a survey, as one table with a row per site and time."""

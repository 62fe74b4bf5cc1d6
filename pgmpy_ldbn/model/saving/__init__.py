"""A model as one JSON file. Nothing in it is executed."""

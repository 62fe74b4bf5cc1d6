"""What moves a variable without being an edge. Each term has a file."""

"""What people type in cells and headers, as names, numbers, times and states."""

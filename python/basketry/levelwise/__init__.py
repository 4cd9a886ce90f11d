"""A NumPy engine that makes candidates size by size and counts them in the data."""

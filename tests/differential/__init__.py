"""Random calls of every op, compared across devices and with NumPy references."""

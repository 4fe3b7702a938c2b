"""Times whole jobs against their PyTorch versions."""

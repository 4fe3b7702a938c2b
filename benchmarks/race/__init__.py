"""Races phi_kernels against torch, torch.compile, JAX and the memory floor."""

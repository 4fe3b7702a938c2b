"""Memory-bound tensor kernels for NumPy, torch and any other DLPack array."""

from phi_kernels import _ops
from phi_kernels._core import get_num_threads, gpu_count, set_num_threads, wait
from phi_kernels._ops import *  # noqa: F403

__all__ = ["get_num_threads", "gpu_count", "set_num_threads", "wait"]
__all__ += _ops.__all__

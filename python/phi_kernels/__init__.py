"""Memory-bound tensor kernels for NumPy, torch and any other DLPack array."""

from phi_kernels import _ops
from phi_kernels._core import get_num_threads, gpu_count, set_num_threads, wait
from phi_kernels._ops import *  # noqa: F403
from phi_kernels._packs import load_ops

__all__ = ["get_num_threads", "gpu_count", "load_ops", "set_num_threads", "wait"]
__all__ += _ops.__all__

"""Every op as a torch operator, with autograd, autocast, torch.compile and torch.export."""

from phi_kernels.torch import _ops
from phi_kernels.torch._ops import *  # noqa: F403

__all__: list[str] = []
__all__ += _ops.__all__

"""What is kept of a tensor whose values a gradient does not read."""

from functools import lru_cache

import torch
from torch import Tensor

from phi_kernels.torch._layout import has_channels_last

# The last item says whether its channels are last. A plain tuple is the quickest record to make.
Outline = tuple[torch.Size, torch.dtype, torch.device, bool]


def outline_of(x: Tensor | None) -> Outline | None:
    return None if x is None else (x.shape, x.dtype, x.device, has_channels_last(x))


def stand_in(outline: Outline | None) -> Tensor | None:
    """Its elements overlap, so it takes next to no memory."""
    if outline is None:
        return None
    shape, dtype, device, channels_last = outline
    strides = [0, 1] + [2] * (len(shape) - 2) if channels_last else [0] * len(shape)
    return torch.empty_strided(shape, strides, dtype=dtype, device=device)


# Nothing reads or writes a stand-in, so direct calls can share them.
shared_stand_in = lru_cache(maxsize=256)(stand_in)


def zeros(outline: Outline) -> Tensor:
    shape, dtype, device, _ = outline
    return torch.zeros(shape, dtype=dtype, device=device)

"""Made-up proposals for the detection jobs."""

import torch
from torch import Tensor


def random_boxes(count: int, height: int, width: int, device: str) -> Tensor:
    """[count, 4] in whole pixels. Sides are log-uniform, from a 25th of the image to all of it."""
    room = torch.tensor([width - 1, height - 1])
    sides = room * 25 ** -torch.rand(count, 2)
    starts = (room - sides) * torch.rand(count, 2)
    return torch.cat([starts, starts + sides], 1).round().to(device)

"""The jobs of examples/jobs. The benchmark and the tests both run each one listed here."""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.jobs.job import Job
from benchmarks.jobs.program import Program
from examples.jobs import detection_head, graph_attention, lstm_in_torch, pyramid_pooling


def _exact_roi_pool(features: Tensor, boxes: list[Tensor], bins: int, scale: float) -> Tensor:
    """In float64, torchvision misplaces a bin's edge for a side of 29 cells. So float32 picks."""
    indexed = functional.pad(boxes[0], (1, 0)).float()
    _, cells = torch.ops.torchvision.roi_pool(features.detach().float(), indexed, scale, bins, bins)
    by_channel = cells.transpose(0, 1)
    picked = features[0].flatten(1).gather(1, by_channel.flatten(1).clamp(min=0).long())
    return picked.view(by_channel.shape).where(by_channel >= 0, 0).transpose(0, 1)


JOBS = {
    "detection_head": Job(
        "Detection head",
        detection_head.Sizes(),
        detection_head.Sizes(channels=6, boxes=50, classes=5),
        detection_head.make_inputs,
        detection_head.with_phi,
        detection_head.with_torch,
        reference=partial(detection_head.with_torch, roi_pool=_exact_roi_pool),
        others={"phi, op by op": detection_head.op_by_op},
    ),
    "graph_attention": Job(
        "Graph attention",
        graph_attention.Sizes(),
        graph_attention.Sizes(nodes=700, edges=5000, graphs=3, channels=12),
        graph_attention.make_inputs,
        graph_attention.with_phi,
        graph_attention.with_torch,
        others={"phi, op by op": graph_attention.op_by_op},
    ),
    "pyramid_pooling": Job(
        "Pyramid pooling",
        pyramid_pooling.Sizes(),
        pyramid_pooling.Sizes(channels=2, boxes=200),
        pyramid_pooling.make_inputs,
        pyramid_pooling.with_phi,
        pyramid_pooling.with_torch,
        peers_capture=False,
    ),
    "lstm": Job(
        "LSTM",
        lstm_in_torch.Sizes(),
        lstm_in_torch.Sizes(steps=7, batch=5, inputs=6, hidden=70),
        lstm_in_torch.make_inputs,
        Program("phi_lstm"),
        lstm_in_torch.with_loop,
        reference=lstm_in_torch.with_packed_sequences,
        compile_parts=lambda: partial(
            lstm_in_torch.with_loop, cell=torch.compile(lstm_in_torch.lstm_cell, dynamic=False)
        ),
        others={"nn.LSTM": lstm_in_torch.with_packed_sequences},
    ),
}

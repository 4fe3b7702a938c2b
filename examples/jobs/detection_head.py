"""A weakly supervised detection head: it learns which boxes hold what from an image's labels.

python -m examples.jobs.detection_head --boxes 500
"""

from dataclasses import dataclass
from typing import Any

import torch
import torchvision
from torch import Tensor
from torch.nn import functional

import phi_kernels as pk
import phi_kernels.torch as pt
from examples.jobs.boxes import random_boxes
from examples.jobs.training import Function, Inputs, compare

BINS = 7
STRIDE = 16
# Keeps the logarithms finite.
MARGIN = 1e-6


@dataclass(frozen=True)
class Sizes:
    channels: int = 512
    height: int = 38
    width: int = 50
    boxes: int = 2000
    classes: int = 20


class _Loss(torch.autograd.Function):  # type: ignore[misc]
    """From the two streams' logits. As one node of autograd, it costs the host least."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, labels: Tensor) -> Any:
        which_class, which_box = logits.chunk(2, dim=1)
        by_class, by_box = pk.softmax(which_class, 1), pk.softmax(which_box, 0)
        present = pk.sum(pk.multiply(by_class, by_box), 0)
        # The chance of the label, negated where that is 0.
        chance = pk.subtract(pk.clip(present, MARGIN, 1 - MARGIN), pk.scale(labels, -1, 1))
        ctx.save_for_backward(by_class, by_box, present, chance)
        return pk.scale(pk.mean(pk.log(pk.abs(chance))), -1)

    @staticmethod
    def backward(ctx: Any, loss_grad: Tensor) -> tuple[Tensor, None]:
        by_class, by_box, present, chance = ctx.saved_tensors
        chance_grad = pk.divide(pk.scale(loss_grad, -1 / len(chance)), chance)
        present_grad = pk.clip_grad(present, chance_grad, MARGIN, 1 - MARGIN)
        class_grad, box_grad = pk.multiply_grad(by_class, by_box, present_grad.expand_as(by_box))
        logits_grad = by_box.new_empty(len(by_box), 2 * len(present))
        halves = logits_grad.chunk(2, dim=1)
        pk.softmax_grad(by_class, class_grad, 1, x_grad=halves[0])
        pk.softmax_grad(by_box, box_grad, 0, x_grad=halves[1])
        return logits_grad, None


def _box_features(features: Tensor, boxes: Tensor, objectness: Tensor) -> Tensor:
    pooled, _ = pt.roi_pool(features, boxes, None, BINS, BINS, 1 / STRIDE, scores=objectness)
    return pooled.flatten(1)


def with_phi(
    features: Tensor,
    boxes: Tensor,
    objectness: Tensor,
    weight: Tensor,
    labels: Tensor,
    linear: Function = functional.linear,
) -> Tensor:
    return _Loss.apply(linear(_box_features(features, boxes, objectness), weight), labels)


def op_by_op(
    features: Tensor,
    boxes: Tensor,
    objectness: Tensor,
    weight: Tensor,
    labels: Tensor,
    linear: Function = functional.linear,
) -> Tensor:
    logits = linear(_box_features(features, boxes, objectness), weight)
    which_class, which_box = pt.split_with_num(logits, 2, axis=1)
    box_scores = pt.multiply(pt.softmax(which_class, 1), pt.softmax(which_box, 0))
    present = pt.clip(pt.sum(box_scores, 0), MARGIN, 1 - MARGIN)
    # `present` where the label is 0, and 1 - present where it is 1.
    miss = pt.abs(pt.subtract(present, labels))
    return pt.scale(pt.mean(pt.log(pt.scale(miss, -1.0, 1.0))), -1.0)


def with_torch(
    features: Tensor,
    boxes: Tensor,
    objectness: Tensor,
    weight: Tensor,
    labels: Tensor,
    linear: Function = functional.linear,
    roi_pool: Function = torchvision.ops.roi_pool,
) -> Tensor:
    pooled = roi_pool(features, [boxes], BINS, 1 / STRIDE) * objectness.view(-1, 1, 1, 1)
    which_class, which_box = linear(pooled.flatten(1), weight).chunk(2, dim=1)
    box_scores = which_class.softmax(1) * which_box.softmax(0)
    present = box_scores.sum(0).clamp(MARGIN, 1 - MARGIN)
    return functional.binary_cross_entropy(present, labels)


def make_inputs(sizes: Sizes, device: str) -> Inputs:
    features = torch.randn(1, sizes.channels, sizes.height, sizes.width, device=device)
    fan_in = sizes.channels * BINS**2
    weight = torch.randn(2 * sizes.classes, fan_in, device=device) / fan_in**0.5
    return {
        "features": features.requires_grad_(),
        "boxes": random_boxes(sizes.boxes, sizes.height * STRIDE, sizes.width * STRIDE, device),
        "objectness": torch.rand(sizes.boxes, device=device),
        "weight": weight.requires_grad_(),
        "labels": (torch.rand(sizes.classes, device=device) < 0.2).float(),
    }


if __name__ == "__main__":
    compare(Sizes(), make_inputs, torch=with_torch, op_by_op=op_by_op, phi=with_phi)

"""The ops on regions of interest. Eager is torchvision."""

import importlib
import math
from dataclasses import dataclass, replace
from typing import Any

import torch

import phi_kernels
from benchmarks.race.case import DTYPES, TOLERANCE, Case, Shape, Sizes, shape_text

# Box sides are log-uniform between these, in cells.
SIDES = (5, 40)
SCALE = 0.25


@dataclass(frozen=True)
class Job:
    """A `ratio` of None stands for roi_pool."""

    name: str
    shape: Shape
    boxes: int
    pooled: int = 7
    ratio: int | None = 2
    dtype: str = "f32"
    channels_last: bool = False
    one_spot: bool = False

    @property
    def op(self) -> str:
        return "roi_pool" if self.ratio is None else "roi_align"

    @property
    def attributes(self) -> tuple[Any, ...]:
        sampling = () if self.ratio is None else (self.ratio, True)
        return (self.pooled, self.pooled, SCALE, *sampling)


def _vision() -> Any:
    importlib.import_module("torchvision")
    return torch.ops.torchvision


def draw_boxes(job: Job) -> Any:
    """[R, 5], image by image. Corners are quarters of a cell, which half types can hold."""
    images, _, height, width = job.shape
    draws = torch.rand(job.boxes, 4, generator=torch.Generator().manual_seed(job.boxes))
    if job.one_spot:
        draws[:] = 0.6
    room = torch.tensor([width, height])
    sides = (SIDES[0] * (SIDES[1] / SIDES[0]) ** draws[:, :2]).minimum(room)
    starts = draws[:, 2:] * (room - sides)
    image = torch.arange(job.boxes) * (1 if job.one_spot else images) // job.boxes
    return torch.cat([image[:, None], (torch.cat([starts, starts + sides], 1) / SCALE).round()], 1)


def _inputs(sizes: Sizes, job: Job, with_gradient: bool) -> list[Any]:
    """The features, the boxes, the same in the features' dtype, arg_max and out_grad.

    torchvision reads arg_max as contiguous whatever it is, so such a copy comes last.
    """
    order = torch.channels_last if job.channels_last else torch.contiguous_format
    x = sizes.tensor(job.shape, job.dtype).contiguous(memory_format=order)
    boxes = draw_boxes(job).to(sizes.device)
    inputs = [x, boxes, boxes.to(x.dtype)]
    if not with_gradient:
        return inputs
    out, arg_max = phi_kernels.roi_pool(x, boxes, None, *job.attributes[:3])
    return [*inputs, arg_max, torch.randn_like(out), arg_max.contiguous()]


def _case(sizes: Sizes, job: Job, is_gradient: bool) -> Case:
    pooled, sampling = job.attributes[:2], job.attributes[3:]

    def ours(x: Any, boxes: Any, _: Any, *saved: Any) -> Any:
        if not is_gradient:
            out = getattr(phi_kernels, job.op)(x, boxes, None, *job.attributes)
            return out if sampling else out[0]
        gradient = getattr(phi_kernels, f"{job.op}_grad")
        return gradient(x, boxes, None, *saved[1 if sampling else 0 : 2], *job.attributes)[0]

    def eager(x: Any, _: Any, boxes: Any, *saved: Any) -> Any:
        if not is_gradient:
            out = getattr(_vision(), job.op)(x, boxes, SCALE, *pooled, *sampling)
            return out if sampling else out[0]
        places = () if sampling else saved[2:]
        gradient = getattr(_vision(), f"_{job.op}_backward")
        return gradient(saved[1], boxes, *places, SCALE, *pooled, *x.shape, *sampling)

    def reference(x: Any, boxes: Any, _: Any, *saved: Any) -> Any:
        if not (sampling or is_gradient):
            # In float64, torchvision misplaces a bin's edge for a side of 29 cells.
            return eager(x.float(), None, boxes)
        wide = [tensor.double() if tensor.is_floating_point() else tensor for tensor in saved]
        return eager(x.double(), None, boxes.double(), *wide)

    width = DTYPES[job.dtype].itemsize
    results = job.boxes * job.shape[1] * job.pooled**2 * (width + (0 if sampling else 4))
    boxes_read = job.shape[1] * (1 if job.one_spot else job.boxes) * SIDES[1] ** 2 // 4
    cells = math.prod(job.shape) if is_gradient else min(math.prod(job.shape), boxes_read)
    return Case(
        "roi_grad" if is_gradient else "roi",
        f"{job.op}{'_grad' if is_gradient else ''} {job.name} {job.dtype}",
        f"{shape_text(job.shape)}, {job.boxes} boxes",
        lambda: _inputs(sizes, job, is_gradient),
        ours,
        eager,
        None,
        cells * width + results,
        reference=reference,
        tolerance=TOLERANCE[job.dtype],
        compiles=False,
    )


def _jobs(sizes: Sizes) -> list[Job]:
    vary = sizes.vary
    fine, coarse = (2, vary(256), vary(200), vary(304)), (1, vary(512), vary(75), vary(100))
    return [
        Job("7x7 ratio 2", fine, sizes.leading(2000)),
        Job("7x7 adaptive", fine, sizes.leading(2000), ratio=-1),
        Job("14x14 NHWC", fine, sizes.leading(512), pooled=14, channels_last=True),
        Job("7x7", coarse, sizes.leading(2000), ratio=None),
    ]


def cases(sizes: Sizes) -> list[Case]:
    jobs = _jobs(sizes)
    return [_case(sizes, job, is_gradient) for is_gradient in (False, True) for job in jobs]


def shape_cases(sizes: Sizes) -> list[Case]:
    """Few boxes, many, all on one spot, and other dtypes and layouts."""
    align, _, _, pool = _jobs(sizes)
    jobs = [
        changed
        for job in (align, pool)
        for changed in (
            replace(job, name="8 boxes", shape=align.shape, boxes=8),
            replace(job, name="many boxes", boxes=sizes.leading(20000)),
            replace(job, name="one spot", one_spot=True),
            replace(job, name="NHWC", channels_last=True),
            replace(job, name="7x7", dtype="f16"),
        )
    ]
    return [_case(sizes, job, is_gradient) for is_gradient in (False, True) for job in jobs]

"""Calls of the ops on regions. Eager is torchvision."""

import importlib
import math
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from benchmarks.race.regions import SCALE, Job, draw_boxes
from benchmarks.sweep.draw import Builder, Call, Draw

# torchvision would take seconds over more.
MOST_BYTES = {"cpu": 16 << 20, "cuda": 256 << 20}
# What a detector brings. With few channels, the bytes alone would ask for millions of boxes.
MOST_BOXES = 10_000
MOST_SIDE = 1024


def _ops() -> Any:
    return importlib.import_module("torchvision.ops")


def _job(draw: Draw, channel_unit: int = 1) -> Job:
    """The features and the results are each about half of the case."""
    draw.size = min(draw.size, MOST_BYTES[draw.device])
    elements = draw.elements(("f32", "f32", "f16")) // 2
    channels = -(-draw.log_uniform(1, min(512, elements // 256)) // channel_unit) * channel_unit
    images = draw.random.randint(1, 2)
    side = min(max(math.isqrt(elements // channels // images), 4), MOST_SIDE)
    pooled = draw.random.choice((2, 7, 7, 14))
    boxes = max(draw.log_uniform(elements / 8, elements * 2) // channels // pooled**2, 1)
    return Job("", (images, channels, side, side + side // 3), min(boxes, MOST_BOXES), pooled)


def _inputs(draw: Draw, job: Job) -> tuple[Any, Any, Any]:
    """The features, the boxes, and the same as torchvision needs them."""
    x, boxes = draw.tensor(job.shape), draw_boxes(job).to(draw.device)
    return x, boxes, boxes.to(x.dtype)


def _pooling(name: str) -> Builder:
    def build(draw: Draw) -> Call:
        job = _job(draw)
        x, boxes, rounded = _inputs(draw, job)
        sampling = (draw.random.choice((2, -1)), True) if name == "roi_align" else ()
        _ops()
        pool, bins = getattr(torch.ops.torchvision, name), (job.pooled, job.pooled)
        return Call(
            [x, boxes, None, *bins, SCALE, *sampling],
            lambda x, _: pool(x, rounded.to(x.dtype), SCALE, *bins, *sampling),
            f"{job.boxes} boxes of {bins} {sampling}",
            # A half cannot hold the corners, and torchvision misplaces some edges of a bin.
            is_comparable=name == "roi_align" and draw.dtype in ("f32", "f64"),
        )

    return build


def _psroi_pool(draw: Draw) -> Call:
    job = replace(_job(draw, 49), pooled=7)
    x, boxes, rounded = _inputs(draw, job)
    return Call(
        [x, boxes, None, 7, 7, job.shape[1] // 49, SCALE],
        lambda x, _: _ops().ps_roi_pool(x, rounded, 7, SCALE),
        f"{job.boxes} boxes",
        is_comparable=False,
    )


def _multilevel(draw: Draw) -> Call:
    job = _job(draw)
    _, channels, height, width = job.shape
    job = replace(job, shape=(1, *job.shape[1:]))
    x, boxes, rounded = _inputs(draw, job)
    levels = [x, *(draw.tensor((1, channels, -(-height >> n), -(-width >> n))) for n in (1, 2))]
    scales, bins = [SCALE, SCALE / 2, SCALE / 4], (job.pooled, job.pooled)
    poolers = _ops().poolers
    pool = partial(
        poolers._multiscale_roi_align,
        boxes=[rounded[:, 1:]],
        output_size=bins,
        sampling_ratio=2,
        scales=scales,
        mapper=poolers.initLevelMapper(2, 4, 64, 3),
    )
    return Call(
        [levels, boxes, None, *bins, scales, 2, False, 64.0, 3],
        lambda levels, _: pool(levels),
        f"{job.boxes} boxes of {bins}",
        is_comparable=False,
    )


def _nms(draw: Draw) -> Call:
    count = min(draw.elements(("f32",)) // 4, draw.log_uniform(100, MOST_BOXES))
    side = 2 * math.isqrt(count) + 40
    boxes = draw_boxes(Job("", (1, 1, side, side), count))[:, 1:].contiguous().to(draw.device)
    falling = torch.arange(count, 0, -1, dtype=boxes.dtype, device=draw.device)
    nms = _ops().nms
    # No ratio of small whole numbers is so near that rounding decides.
    threshold = 0.51234
    return Call(
        [boxes, threshold],
        lambda boxes: nms(boxes, falling.to(boxes.dtype), threshold),
        f"{count} boxes",
    )


BUILDERS: dict[str, Builder] = {
    "roi_align": _pooling("roi_align"),
    "roi_pool": _pooling("roi_pool"),
    "psroi_pool": _psroi_pool,
    "multilevel_roi_align": _multilevel,
    "nms": _nms,
}

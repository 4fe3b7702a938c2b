"""Calls of the ops on regions. Corners are eighths, so that no rounding decides a cell."""

import itertools
import math
from fractions import Fraction

import numpy as np

from tests.differential.draw import Call, Tensor


def _nearest(value):
    return math.copysign(math.floor(abs(value) + 0.5), value)


def _sampled(low, high, bins, size, ratio, aligned):
    """[bins, size] weights along one axis."""
    start, length = (low - 0.5, high - low) if aligned else (low, max(high - low, 1))
    start, length = Fraction(start), Fraction(length) / bins
    samples = ratio if ratio > 0 else math.ceil(length)
    weights = np.zeros((bins, size), np.longdouble)
    for bin_ in range(bins):
        for sample in range(samples):
            at = start + (bin_ + Fraction(2 * sample + 1, 2 * samples)) * length
            if -1 <= at <= size:
                at = min(max(at, 0), size - 1)
                below = math.floor(at)
                weights[bin_, below] += float(1 - (at - below)) / samples
                weights[bin_, min(below + 1, size - 1)] += float(at - below) / samples
    return weights


def _cells(start, length, bins, size):
    edges = [Fraction(start) + Fraction(length) * bin_ / bins for bin_ in range(bins + 1)]
    return [
        slice(min(max(math.floor(low), 0), size), min(max(math.ceil(high), 0), size))
        for low, high in itertools.pairwise(edges)
    ]


def _align(image, box, bins, scale, ratio, aligned):
    left, top, right, bottom = (float(corner) * scale for corner in box)
    down = _sampled(top, bottom, bins[0], image.shape[1], ratio, aligned)
    return down @ image @ _sampled(left, right, bins[1], image.shape[2], ratio, aligned).T


def _maximum(image, box, bins, scale):
    left, top, right, bottom = (_nearest(float(corner) * scale) for corner in box)
    rows = _cells(top, max(bottom - top + 1, 1), bins[0], image.shape[1])
    columns = _cells(left, max(right - left + 1, 1), bins[1], image.shape[2])
    out = np.zeros((len(image), *bins), image.dtype)
    for i, j in np.ndindex(*bins):
        if (cells := image[:, rows[i], columns[j]]).size:
            out[:, i, j] = cells.max((1, 2))
    return out


def _average(image, box, bins, scale):
    left, top, right, bottom = (_nearest(float(corner)) * scale for corner in box)
    rows = _cells(top, bottom + scale - top, bins[0], image.shape[1])
    columns = _cells(left, right + scale - left, bins[1], image.shape[2])
    planes = image.reshape(-1, *bins, *image.shape[1:])
    out = np.zeros(planes.shape[:3], image.dtype)
    for i, j in np.ndindex(*bins):
        if (cells := planes[:, i, j, rows[i], columns[j]]).size:
            out[:, i, j] = cells.mean((1, 2))
    return out


def _corners(draw, count, reach):
    # Odd starts keep samples off the edges at which they stop counting.
    starts = draw.numpy.integers(-8, 4 * reach, (count, 2)) / 4 + 1 / 64
    return np.hstack([starts, starts + draw.numpy.integers(1, 8 * reach, (count, 2)) / 8])


class _Scene:
    def __init__(self, draw, channels_a_bin=False):
        self.bins = draw.integer(1, 4), draw.integer(1, 7)
        self.channels = draw.random.choice((1, 2, 3) if channels_a_bin else (1, 2, 3, 8, 17, 33))
        planes = self.channels * (math.prod(self.bins) if channels_a_bin else 1)
        shape = (draw.integer(1, 2), planes, draw.integer(1, 12), draw.integer(1, 12))
        self.x = draw.tensor(shape, special=False)
        self.scale = draw.random.choice((1.0, 0.5))
        self.images = np.sort(draw.numpy.integers(0, shape[0], draw.integer(0, 5)))
        self.corners = _corners(draw, len(self.images), max(shape[2:]))
        dtype = draw.random.choice(("float32", "float64"))
        self.boxes = (
            [
                Tensor(self.corners, dtype),
                draw.indices(np.bincount(self.images, minlength=shape[0])),
            ]
            if draw.chance(0.5)
            else [Tensor(np.column_stack([self.images, self.corners]), dtype), None]
        )

    def pooled(self, pool):
        results = [pool(image, box) for image, box in zip(self.images, self.corners, strict=True)]
        return np.array(results, np.longdouble).reshape(-1, self.channels, *self.bins)


def _boosted(pooled, scores):
    return pooled if scores is None else pooled * scores[:, None, None, None]


def _scores(draw, scene):
    return draw.tensor(scene.images.shape, special=False) if draw.chance(0.4) else None


def _roi_align(draw):
    scene = _Scene(draw)
    how = (scene.scale, draw.random.choice((-1, 1, 2)), draw.chance(0.5))
    return Call(
        [scene.x, *scene.boxes, *scene.bins, *how, _scores(draw, scene)],
        lambda x, *rest: _boosted(
            scene.pooled(lambda i, box: _align(x[i], box, scene.bins, *how)), rest[-1]
        ),
        30,
    )


def _roi_pool(draw):
    scene = _Scene(draw)

    def reference(x, *rest):
        pooled = scene.pooled(lambda i, box: _maximum(x[i], box, scene.bins, scene.scale))
        return _boosted(pooled, rest[-1]), None

    return Call([scene.x, *scene.boxes, *scene.bins, scene.scale, _scores(draw, scene)], reference)


def _psroi_pool(draw):
    scene = _Scene(draw, channels_a_bin=True)
    return Call(
        [scene.x, *scene.boxes, *scene.bins, scene.channels, scene.scale],
        lambda x, *_: scene.pooled(lambda i, box: _average(x[i], box, scene.bins, scene.scale)),
        30,
    )


def _multilevel(draw):
    scene = _Scene(draw)
    images, channels, height, width = scene.x.shape
    coarse = draw.tensor((images, channels, -(-height // 2), -(-width // 2)), special=False)

    def pool(levels, image, box):
        level = int((box[2] - box[0]) * (box[3] - box[1]) >= 4.0**2)
        return _align(levels[level][image], box, scene.bins, 0.5**level, 2, False)

    return Call(
        [[scene.x, coarse], *scene.boxes, *scene.bins, [1.0, 0.5], 2, False, 4.0, 1],
        lambda levels, *_: scene.pooled(lambda i, box: pool(levels, i, box)),
        30,
    )


def _nms(draw):
    corners = np.floor(_corners(draw, draw.random.choice((0, 1, 5, 70)), 12)) + np.array(
        [0, 0, 1, 1]
    )
    # No ratio of such small areas is this near.
    threshold = draw.random.choice((0.10001, 0.50001))

    def reference(boxes, _):
        areas, kept = np.prod(boxes[:, 2:] - boxes[:, :2], 1), []
        for i, box in enumerate(boxes):
            sides = np.minimum(box[2:], boxes[kept, 2:]) - np.maximum(box[:2], boxes[kept, :2])
            shared = np.prod(sides.clip(0), 1)
            if not np.any(shared > threshold * (areas[i] + areas[kept] - shared)):
                kept.append(i)
        return np.array(kept, np.int64)

    return Call([Tensor(corners.astype(np.longdouble), draw.dtype), threshold], reference)


BUILDERS = {
    "roi_align": _roi_align,
    "roi_pool": _roi_pool,
    "psroi_pool": _psroi_pool,
    "multilevel_roi_align": _multilevel,
    "nms": _nms,
}

"""The ops on regions, through Python and against the libraries that have them too."""

import numpy as np
import pytest

import phi_kernels as pk

SHAPE = (2, 12, 19, 23)
SCALE = 0.5


def draw_boxes(seed, count=60):
    """[R, 5], by image: ordinary, tiny, huge, inverted, and outside the map."""
    random = np.random.default_rng(seed)
    starts = random.uniform(-20, 60, (count, 2))
    sides = random.choice([0.3, 20, 20, 300, -15], (count, 1)) * random.random((count, 2))
    return np.column_stack([np.arange(count) * SHAPE[0] // count, starts, starts + sides])


def draw(seed, shape=SHAPE):
    return np.random.default_rng(seed).standard_normal(shape)


def test_scores_come_last_and_have_a_gradient():
    x, boxes, scores = draw(0), draw_boxes(0), draw(1, 60)
    plain = pk.roi_align(x, boxes, None, 3, 2, SCALE, 2, True)
    boosted = pk.roi_align(x, boxes, None, 3, 2, SCALE, 2, True, scores)
    np.testing.assert_array_equal(boosted, pk.roi_feature_boost(plain, scores))
    _, scores_grad = pk.roi_align_grad(x, boxes, None, plain, 3, 2, SCALE, 2, True, scores=scores)
    np.testing.assert_allclose(scores_grad, (plain**2).sum((1, 2, 3)))
    assert pk.roi_align_grad(x, boxes, None, plain, 3, 2)[1] is None
    out, arg_max = pk.roi_pool(x, boxes, pooled_height=2, scores=scores, arg_max=False)
    assert (out.shape, arg_max) == ((60, 12, 2, 1), None)


def test_numpy_results_keep_channels_last():
    x = draw(0)
    last = np.ascontiguousarray(x.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)
    pairs = zip(*(pk.roi_pool(y, draw_boxes(0), None, 2, 3) for y in (last, x)), strict=True)
    for found, expected in pairs:
        assert found.transpose(0, 2, 3, 1).flags.c_contiguous
        np.testing.assert_array_equal(found, expected)


def test_a_list_of_gradients_can_be_skipped():
    maps, boxes = [draw(0), draw(1)], draw_boxes(0)
    out = pk.multilevel_roi_align(maps, boxes, spatial_scales=[1, 0.5])
    assert (
        pk.multilevel_roi_align_grad(maps, boxes, None, out, 1, 1, [1, 0.5], x_grad=False) is None
    )


def test_nms_sizes_its_result():
    boxes = np.array([[0, 0, 4, 4], [0, 0, 4, 3], [5, 5, 6, 6]], np.float32)
    assert pk.nms(boxes, 0.5).tolist() == [0, 2]
    assert pk.nms(boxes, 0.5, 3, out=np.empty(3, np.int64)).tolist() == [0, 2, -1]
    with pytest.raises(ValueError, match="nms: out is given, but these arguments give it no shape"):
        pk.nms(boxes, 0.5, out=np.empty(2, np.int64))


@pytest.fixture
def vision(torch):
    return pytest.importorskip("torchvision").ops


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("sampling", [(), (2, True), (2, False), (-1, True), (-1, False)])
def test_pooling_matches_torchvision(torch, vision, device, sampling, channels_last):
    order = torch.channels_last if channels_last else torch.contiguous_format
    x = torch.tensor(draw(1), device=device).contiguous(memory_format=order)
    boxes = torch.tensor(draw_boxes(1), device=device)
    if sampling == (-1, True):
        # Inverted both ways, such a box has no samples; one way, torchvision's CPU kernel throws.
        boxes = boxes[boxes[:, 3] >= boxes[:, 1]]
    # Sides that are powers of two keep torchvision's bin edges exact.
    op, pooled = ("roi_align", (3, 5)) if sampling else ("roi_pool", (4, 2))
    tracked = x.clone().requires_grad_()
    expected = getattr(vision, op)(tracked, boxes, pooled, SCALE, *sampling)
    out_grad = torch.randn_like(expected)
    expected.backward(out_grad)

    found = getattr(pk, op)(x, boxes, None, *pooled, SCALE, *sampling)
    out, *saved = (found,) if sampling else found
    gradient = getattr(pk, f"{op}_grad")
    x_grad, _ = gradient(x, boxes, None, *saved, out_grad, *pooled, SCALE, *sampling)
    torch.testing.assert_close((out, x_grad), (expected, tracked.grad))
    assert all(result.is_contiguous(memory_format=order) for result in (out, x_grad))


def test_pyramid_matches_torchvision(torch, vision, device):
    scales = [1 / 4, 1 / 8, 1 / 16, 1 / 32]
    maps = [torch.tensor(draw(i, (2, 3, 128 >> i, 160 >> i)), device=device) for i in range(4)]
    starts, sides = torch.rand(2, 80, 2, dtype=torch.float64, device=device)
    boxes = torch.cat([200 * starts, 200 * starts + 800 * sides], 1)
    tracked = {str(i): level.clone().requires_grad_() for i, level in enumerate(maps)}
    pool = vision.MultiScaleRoIAlign(list(tracked), 7, 2)
    expected = pool(tracked, list(boxes.split([30, 50])), [(512, 640)] * 2)
    expected.backward(expected)

    counts = torch.tensor([30, 50], device=device)
    out = pk.multilevel_roi_align(maps, boxes, counts, 7, 7, scales, 2)
    x_grad = pk.multilevel_roi_align_grad(maps, boxes, counts, out, 7, 7, scales, 2)
    torch.testing.assert_close([out, *x_grad], [expected, *(x.grad for x in tracked.values())])


@pytest.mark.parametrize("threshold", [0.0, 0.3, 0.7])
def test_nms_matches_torchvision(torch, vision, device, threshold):
    boxes = torch.tensor(draw_boxes(2, 3000)[:, 1:], device=device, dtype=torch.float32)
    scores = -torch.arange(3000.0, device=device)
    assert pk.nms(boxes, threshold).tolist() == vision.nms(boxes, scores, threshold).tolist()


def test_a_step_replays_in_a_graph(torch, gpu):
    x = torch.tensor(draw(3), device=gpu)
    boxes = torch.tensor(draw_boxes(3), device=gpu)

    def step():
        out = pk.roi_align(x, boxes, None, 3, 3, SCALE)
        x_grad, _ = pk.roi_align_grad(x, boxes, None, out, 3, 3, SCALE)
        return x_grad, pk.nms(boxes[:, 1:], 0.5, 20)

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = step()
    boxes.copy_(torch.tensor(draw_boxes(4)))
    graph.replay()
    torch.testing.assert_close(replayed, step(), rtol=0, atol=0)

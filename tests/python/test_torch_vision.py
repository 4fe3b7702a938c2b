"""phi_kernels.torch.vision against torchvision."""

import inspect

import pytest

torch = pytest.importorskip("torch")
torchvision = pytest.importorskip("torchvision")

from torch.testing import assert_close  # noqa: E402
from torchvision.models.detection import MaskRCNN  # noqa: E402
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone  # noqa: E402

from phi_kernels.torch import vision  # noqa: E402


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def random_boxes(count, side, device):
    corners = torch.rand(count, 2, 2, dtype=torch.float64).mul(side).sort(dim=1).values
    return corners.flatten(1).to(device)


def with_gradients(function, x, *others):
    y = function(x, *others)
    return y, torch.autograd.grad(y.square().sum(), list(x.values()) if isinstance(x, dict) else x)


@pytest.mark.parametrize("name", vision.__all__)
def test_signatures_match(name):
    def parameters(module):
        found = inspect.signature(getattr(module, name)).parameters.values()
        return [(own.name, own.kind, own.default) for own in found]

    assert parameters(vision) == parameters(torchvision.ops)


@pytest.mark.parametrize(
    "call",
    [
        lambda ops, x, boxes: ops.roi_align(x, boxes, (2, 3), 0.5),
        lambda ops, x, boxes: ops.RoIAlign(3, 0.5, 2, aligned=True)(x, boxes),
        lambda ops, x, boxes: ops.roi_pool(x, boxes, 2, 0.5),
    ],
)
def test_pooling_matches(call, device):
    x = torch.rand(3, 2, 10, 12, dtype=torch.float64, device=device, requires_grad=True)
    listed = [random_boxes(count, 18, device) for count in (3, 0, 2)]
    indexed = torchvision.ops._utils.convert_boxes_to_roi_format(listed).requires_grad_()
    for boxes in (listed, indexed):
        results = [
            with_gradients(lambda x, ops, boxes: call(ops, x, boxes), x, ops, boxes)
            for ops in (vision, torchvision.ops)
        ]
        assert_close(*results)


@pytest.mark.parametrize("count", [0, 200])
def test_nms_matches(count, device):
    args = random_boxes(count, 50, device), torch.rand(count, device=device).double(), 0.4
    expected = torchvision.ops.nms(*args)
    assert_close(vision.nms(*args), expected)
    assert_close(torch.compile(vision.nms, backend="aot_eager", fullgraph=True)(*args), expected)


def test_bad_boxes_are_refused():
    with pytest.raises(ValueError, match=r"\[R, 5\]"):
        vision.roi_align(torch.ones(1, 1, 2, 2), torch.ones(1, 4), 1)
    with pytest.raises(ValueError, match="a score for each"):
        vision.nms(torch.ones(3, 4), torch.ones(2), 0.5)


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_pyramid_compiles(dynamic, device):
    options = {"dtype": torch.float64, "device": device, "requires_grad": True}
    levels = {str(i): torch.rand(2, 3, 64 >> i, 48 >> i, **options) for i in range(4)}
    args = levels, [random_boxes(9, 190, device) for _ in range(2)], [(250, 190), (256, 180)]
    ours, theirs = (
        ops.MultiScaleRoIAlign(list(levels), 3, 2, canonical_scale=100)
        for ops in (vision, torchvision.ops)
    )
    compiled = torch.compile(ours, backend="aot_eager", fullgraph=True, dynamic=dynamic)
    assert_close(with_gradients(compiled, *args), with_gradients(theirs, *args))


def mask_rcnn_step(ops, device, monkeypatch):
    monkeypatch.setattr(torchvision.ops.boxes, "nms", ops.nms)
    torch.manual_seed(0)
    backbone = resnet_fpn_backbone(backbone_name="resnet18", weights=None, trainable_layers=1)
    pyramid = {"featmap_names": ["0", "1", "2", "3"], "sampling_ratio": 2, "canonical_scale": 48}
    model = MaskRCNN(
        backbone,
        num_classes=3,
        min_size=64,
        max_size=64,
        box_roi_pool=ops.MultiScaleRoIAlign(output_size=3, **pyramid),
        mask_roi_pool=ops.MultiScaleRoIAlign(output_size=4, **pyramid),
        box_batch_size_per_image=16,
    ).to(device, torch.float64)
    monkeypatch.setattr(torchvision.models.detection.roi_heads, "roi_align", ops.roi_align)
    images = list(torch.rand(2, 3, 64, 64, dtype=torch.float64, device=device))
    target = {
        "boxes": torch.tensor([[4, 6, 20, 18], [10, 8, 60, 58]], dtype=torch.float64),
        "labels": torch.tensor([1, 2]),
        "masks": torch.randint(2, (2, 64, 64), dtype=torch.uint8),
    }
    losses = model(images, [{key: value.to(device) for key, value in target.items()}] * 2)
    sum(losses.values()).backward()
    return losses, {name: own.grad for name, own in model.named_parameters() if own.requires_grad}


def test_mask_rcnn_has_the_same_losses_and_gradients(device, monkeypatch):
    expected = mask_rcnn_step(torchvision.ops, device, monkeypatch)
    assert_close(mask_rcnn_step(vision, device, monkeypatch), expected)

"""Every operator, against its kernel, finite differences and torch's own checks."""

import random
from functools import partial

import pytest

import phi_kernels as pk

torch = pytest.importorskip("torch")

from torch._subclasses import FakeTensorMode  # noqa: E402
from torch.fx.experimental.symbolic_shapes import ShapeEnv  # noqa: E402
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map_only  # noqa: E402

import phi_kernels.torch as pt  # noqa: E402
from phi_kernels.torch._shapes import RULES  # noqa: E402
from phi_kernels.torch._spec import REQUIRED, Formula  # noqa: E402
from phi_kernels.torch._table import OPS  # noqa: E402

INT64_MAX = 2**63 - 1


class Draw(random.Random):
    """Seeded arguments."""

    def __init__(self, seed, device):
        super().__init__(seed)
        self.device = device
        self.generator = torch.Generator().manual_seed(seed)
        # The first draw has plain sizes; the others have axes of length 1, and any strides.
        self.is_plain = seed == 0

    def size(self):
        return self.randint(2 if self.is_plain else 1, 3)

    def shape(self, rank=None):
        return [self.size() for _ in range(rank or (2 if self.is_plain else self.randint(1, 5)))]

    def tensor(self, shape=None):
        shape = self.shape() if shape is None else shape
        x = (torch.rand(shape, generator=self.generator, dtype=torch.float64) + 0.5).to(self.device)
        if self.is_plain or x.ndim < 2:
            return x
        order = self.choice([[0, *range(2, x.ndim), 1], self.sample(range(x.ndim), x.ndim)])
        return x.permute(order).contiguous().permute([order.index(i) for i in range(x.ndim)])

    def integers(self, values):
        return torch.tensor(values, device=self.device)

    def axis(self, x):
        return self.randrange(-x.ndim, x.ndim)

    def axes(self, x):
        return self.sample(range(x.ndim), self.randint(0, x.ndim))

    def flag(self):
        return self.random() < 0.5

    def parts(self, axis=None):
        shape = self.shape()
        shapes = [list(shape) for _ in range(3)]
        for own in shapes if axis is not None else ():
            own[axis] = self.size()
        return [self.tensor(own) for own in shapes]

    def bounds(self, x):
        axes = self.axes(x)
        choices = [-INT64_MAX - 1, *range(-4, 5), INT64_MAX]
        starts, ends = (self.choices(choices, k=len(axes)) for _ in range(2))
        return axes, starts, ends, self.choices([-2, -1, 1, 2], k=len(axes))

    def regions(self, channels=None):
        boxes = self.integers([[0, 0.3, 0.2, 2.6, 3.1], [1, 1.1, 0.4, 3.2, 1.9]])
        return self.tensor([2, channels or self.size(), 4, 4]), boxes, None

    def scores(self):
        return self.tensor([2]) if self.is_plain or self.flag() else None


def by_name(op, draw):
    """A call of a formula or a reduction, from the names of its arguments."""
    x = draw.tensor()
    dtype = torch.int32 if op.name.startswith("bitwise") else x.dtype
    lined_up = isinstance(op.shapes, Formula) and op.shapes.lines_up
    args = [x.to(dtype)]
    for arg in op.args[1:]:
        if arg.is_tensor:
            args.append(draw.tensor(x.shape[:1] if lined_up else x.shape[1:]).to(dtype))
        elif arg.name == "axis":
            args.append(0 if lined_up else draw.axes(x) if "[]" in arg.type else draw.axis(x))
        elif arg.type == "bool":
            args.append(draw.flag())
        else:
            args.append(1 if arg.default is REQUIRED else arg.default)
    return args


def ranges(d, x):
    return x, d.integers(d.choice([[[0, 2], [1, 3]], [0, 1, 3]])), d.axis(x)


CALLS = {
    "slice": lambda d, x: (x, *d.bounds(x)[:3]),
    "strided_slice": lambda d, x: (x, *d.bounds(x)),
    "strided_slice_raw": lambda d, x: (x, [-1], [0], [1], [1], [], [-1]),
    "strided_slice_grad_add": lambda d, x: (x, d.tensor(x[::2].shape), [0], [0], [9], [2]),
    "caffe2_slice": lambda d, x: (x, [d.choice([0, -2])], [d.choice([-1, 9])]),
    "slice_array": lambda d, x: ([None, *d.parts(0)], [1], [-1]),
    "slice_array_dense": lambda d, x: ([None, *d.parts(0)], [-1]),
    "strided_slice_array": lambda d, x: (d.parts(0), [0], [-1], [-9], [-2]),
    "set_value": lambda d, x: (x, [0], [9], [2], [0], [], [], [], [2.5]),
    "set_value_with_tensor": lambda d, x: (x, d.tensor(x.shape[1:]), [0], [9], [2], [0]),
    "lstm_cell": lambda d, x: (x, *(d.tensor(x.shape) for _ in range(5)), x[..., :1] > 1),
    "concat": lambda d, x: (d.parts(-1), -1),
    "stack": lambda d, x: (d.parts(), d.choice([0, 1, -1])),
    "split": lambda d, x: (x, [1, -1], d.axis(x)),
    "split_with_num": lambda d, x: (x, x.shape[-1], -1),
    "unstack": lambda d, x: (x, d.axis(x)),
    "add_n": lambda d, x: (d.parts(),),
    "transpose": lambda d, x: (x, d.sample(range(-x.ndim, 0), x.ndim)),
    "flip": lambda d, x: (x, d.axes(x)),
    "expand": lambda d, x: (x[..., None], [2, *[-1] * x.ndim, 3]),
    "tile": lambda d, x: (x, d.shape()[:3]),
    "pad": lambda d, x: (x, d.choices([0, 1], k=2 * x.ndim), 1.5),
    "arange": lambda d, x: (
        d.size(),
        d.choice([-4, 7, 7.5]),
        d.choice([-3, 2]),
        torch.int32,
        d.device,
    ),
    "full": lambda d, x: (d.shape(), 2, torch.half, d.device),
    "gather": lambda d, x: (x, d.integers(d.choice([0, [0, 0], [[0], [0]]])), d.axis(x)),
    "index_select": lambda d, x: (x, d.integers([0, 0]), d.axis(x)),
    "array_read": lambda d, x: ([None, *d.parts(0)], 2),
    "array_read_grad_add": lambda d, x: ([d.tensor(), d.tensor(x.shape)], x, d.choice([1, 3])),
    "array_write": lambda d, x: ([*d.parts(0), None], x, d.choice([1, 3, 6])),
    "array_length": lambda d, x: ([None, x],),
    "array_to_tensor": lambda d, x: (d.parts(), -1, d.flag()),
    "roi_feature_boost": lambda d, x: (x, d.tensor(x.shape[:1])),
    "cast": lambda d, x: (x, x.dtype if d.is_plain else d.choice([torch.half, torch.int8])),
    "where": lambda d, x: (x > 1, d.tensor(x.shape), d.tensor(x.shape[1:])),
    "clip": lambda d, x: (x, 0.8, 1.2),
    **{f"reduce_slice_{kind}": ranges for kind in ("sum", "mean", "prod", "max", "min")},
    "segment_pool": lambda d, x: (
        d.tensor([3, *x.shape[1:]]),
        d.integers([0, 0, 2]),
        d.choice(["SUM", "MEAN", "MAX"]),
        4,
    ),
    "segment_softmax": lambda d, x: (x, d.integers([0, len(x)])),
    "segment_broadcast": lambda d, x: (x, d.integers(range(0, 2 * len(x) + 1, 2)), 7),
    "weighted_gather_sum": lambda d, x: (
        x,
        d.tensor([4, *x.shape[1 : d.randint(1, x.ndim)]]),
        d.integers(d.choices(range(len(x)), k=4)),
        d.integers([0, 2, 2, 3]),
    ),
    "roi_align": lambda d, x: (*d.regions(), d.size(), d.size(), 1.0, 2, d.flag(), d.scores()),
    "roi_pool": lambda d, x: (*d.regions(), d.size(), d.size(), 1.0, d.scores()),
    "psroi_pool": lambda d, x: (*d.regions(4), 2, 1, 2),
    "multilevel_roi_align": lambda d, x: (
        [d.tensor([2, 2, 4, 4]), d.tensor([2, 2, 2, 2])],
        *(*d.regions()[1:], 2, d.size(), [1.0, 0.5], 2, False, 2.0, 1),
    ),
    "nms": lambda d, x: (d.regions()[1][:, 1:], 0.1, d.size()),
}
# Gradient ops are called through these.
FORWARD = [name for name, op in OPS.items() if not op.is_gradient]
DIFFERENTIABLE = [name for name in FORWARD if OPS[name].gradient]


def arguments(name, seed, device):
    draw = Draw(seed, device)
    args = CALLS[name](draw, draw.tensor()) if name in CALLS else by_name(OPS[name], draw)
    tracks = name in DIFFERENTIABLE
    return tree_map_only(
        torch.Tensor, lambda x: x.detach().requires_grad_(tracks and x.dtype == torch.double), args
    )


def tensors(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **(kwargs or {}))
        if operator.namespace == "phi_kernels":
            self.calls.append((operator, args, result))
        return result


def operator_calls(name, args):
    """Those of the forward pass and then of the backward pass."""
    with Recorder() as recorder:
        if tracked := [y for y in tensors(getattr(pt, name)(*args)) if y.requires_grad]:
            torch.autograd.backward(tracked, [torch.ones_like(y) for y in tracked])
    return recorder.calls


def fresh_leaf(x, tracks):
    if tracks:
        return x.detach().requires_grad_(x.requires_grad)
    return x.detach().nan_to_num().contiguous()


def layout(x):
    strides = [stride for size, stride in zip(x.shape, x.stride(), strict=True) if size > 1]
    return list(x.shape), strides if x.numel() else None, x.dtype, x.device


def test_names_are_those_of_the_plain_package():
    assert pt.__all__ == pk._ops.__all__


def test_every_hand_written_op_has_a_shape_rule():
    assert {op.shapes for op in OPS.values() if isinstance(op.shapes, str)} <= set(RULES)


@pytest.mark.parametrize("name", FORWARD)
def test_results_are_the_kernels(name, device):
    args = arguments(name, 1, device)
    result = getattr(pt, name)(*args)
    with torch.no_grad():
        expected = getattr(pk, name)(*args)
    torch.testing.assert_close(result, expected, rtol=0, atol=0)


@pytest.mark.parametrize("name", FORWARD)
def test_shape_rules_agree_with_the_kernels(name, device):
    for seed in range(4 if isinstance(OPS[name].shapes, Formula) else 16):
        for operator, args, result in operator_calls(name, arguments(name, seed, device)):
            mode = FakeTensorMode()
            fakes = tree_map_only(torch.Tensor, mode.from_tensor, args)
            with mode, torch.no_grad():
                inferred = tree_map_only(torch.Tensor, layout, operator(*fakes))
            assert inferred == tree_map_only(torch.Tensor, layout, result), (operator, seed)


@pytest.mark.parametrize("name", ["slice", "strided_slice", "caffe2_slice"])
def test_symbolic_slices_need_no_guards(name):
    for seed in range(20):
        draw = Draw(seed, "cpu")
        x = torch.empty(5, 6)
        attributes = CALLS[name](draw, x)[1:]
        mode = FakeTensorMode(shape_env=ShapeEnv())
        fake = mode.from_tensor(x, static_shapes=False)
        with mode:
            shape = getattr(pt, name)(fake, *attributes).shape
        for sizes in [(2, 3), (5, 6), (9, 4)]:
            values = {own.node.expr: size for own, size in zip(fake.shape, sizes, strict=True)}
            found = [n if isinstance(n, int) else n.node.expr.subs(values) for n in shape]
            assert found == list(getattr(pt, name)(torch.empty(sizes), *attributes).shape)


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradcheck(name, device):
    leaves, structure = tree_flatten(arguments(name, 0, device))

    def function(*given):
        return tuple(tensors(getattr(pt, name)(*structure.unflatten(given))))

    assert torch.autograd.gradcheck(function, leaves, fast_mode=True)


@pytest.mark.parametrize("name", FORWARD)
def test_opcheck(name, device):
    for index, (operator, args, _) in enumerate(operator_calls(name, arguments(name, 0, device))):
        # A gradient op has no gradient, and was given stand-ins whose memory was never written.
        leaves = tree_map_only(torch.Tensor, partial(fresh_leaf, tracks=index == 0), args)
        assert set(torch.library.opcheck(operator, leaves).values()) == {"SUCCESS"}

"""phi_kernels.torch inside a model: autograd's corners, autocast, compilers and graphs."""

import os
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import phi_kernels as pk

torch = pytest.importorskip("torch")

from torch.autograd import forward_ad  # noqa: E402
from torch.testing import assert_close  # noqa: E402

import phi_kernels.torch as pt  # noqa: E402
from phi_kernels.torch import _shapes  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def _fresh_state():
    torch.manual_seed(0)
    torch.compiler.reset()


def tracked(*shape, **options):
    return torch.rand(*shape, **options).add(0.5).requires_grad_()


def ours(x, y):
    gate, value = pt.split_with_num(pt.concat([x, pt.multiply(x, y)], 1), 2, 1)
    rows = pt.strided_slice(pt.swiglu(gate, pt.add(value, 2)), 0, 1, x.shape[0], 2)
    rows = pt.array_read(pt.array_write([y], pt.softmax(rows), 1), 1)
    return pt.sum(pt.multiply(rows, pt.arange(0, x.shape[1], place=x.device)), 1)


def theirs(x, y):
    rows = (torch.nn.functional.silu(x) * (x * y + 2))[1::2].softmax(-1)
    return (rows * torch.arange(x.shape[1], device=x.device)).sum(1)


def with_gradients(function, *inputs):
    result = function(*inputs)
    return result, torch.autograd.grad(result.square().sum(), inputs)


def run_python(*args, cwd):
    path = os.pathsep.join([str(Path(pk.__file__).resolve().parents[1]), *sys.path[1:]])
    environment = os.environ | {"PYTHONPATH": path}
    done = subprocess.run(
        [sys.executable, *args],
        cwd=cwd,
        env=environment,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_plain_package_does_not_import_torch(tmp_path):
    script = "import sys, phi_kernels; print('torch' in sys.modules)"
    assert run_python("-c", script, cwd=tmp_path) == "False\n"


def test_two_processes_take_the_step_that_one_does(tmp_path):
    example = ROOT / "examples/torch/data_parallel.py"
    output = run_python(example, cwd=tmp_path)
    moved, difference = (float(line.split()[-1]) for line in output.splitlines()[-2:])
    assert moved > 1e-3
    assert difference < 1e-12


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_one_compiled_graph_serves_every_size(backend, device):
    compiled = torch.compile(ours, backend=backend, fullgraph=True, dynamic=True)
    with torch._dynamo.config.patch(error_on_recompile=True):
        for rows, columns in [(6, 5), (9, 4)]:
            inputs = tracked(rows, columns, device=device), tracked(columns, device=device)
            assert_close(with_gradients(compiled, *inputs), with_gradients(theirs, *inputs))


@pytest.mark.parametrize("strict", [False, True])
def test_export_keeps_sizes_symbolic(strict, device, tmp_path):
    class Model(torch.nn.Module):
        def forward(self, x, y):
            return ours(x, y)

    y = torch.rand(5, device=device)
    program = torch.export.export(
        Model(),
        (torch.rand(8, 5, device=device), y),
        dynamic_shapes=({0: torch.export.Dim.DYNAMIC}, None),
        strict=strict,
    )
    torch.export.save(program, tmp_path / "model.pt2")
    x = torch.rand(13, 5, device=device)
    assert_close(torch.export.load(tmp_path / "model.pt2").module()(x, y), theirs(x, y))


def test_a_size_that_the_data_decides_compiles(device):
    def pool(x):
        return pt.exp(pt.segment_pool(x, ids, "MEAN")[0])

    ids, x = torch.tensor([0, 0, 3], device=device), tracked(3, 2, device=device)
    compiled = torch.compile(pool, backend="aot_eager", fullgraph=True)
    assert_close(with_gradients(compiled, x), with_gradients(pool, x))


def test_an_op_without_a_shape_rule_runs_eagerly_only(monkeypatch):
    monkeypatch.delitem(_shapes.RULES, "TileInferMeta")
    x = torch.rand(11, 1, 7)
    assert_close(pt.tile(x, [2]), x.tile(2))
    with pytest.raises(Exception, match="add a shape rule for TileInferMeta"):
        torch.compile(pt.tile, backend="aot_eager", fullgraph=True)(x, [2])


def test_mixed_dtypes_and_numbers_convert_as_in_the_kernels(device):
    dtypes = [torch.bool, torch.uint8, torch.int8, torch.half, torch.bfloat16, torch.double]
    operands = [torch.ones(2, dtype=dtype, device=device) for dtype in dtypes]
    for x in operands:
        for y in [*operands, True, 3, 2.5]:
            assert_close(pt.where(operands[0], y, x), pk.where(operands[0], y, x))
    with pytest.raises(ValueError, match="does not fit"):
        pt.add(operands[1], -1)
    inputs = tracked(3, dtype=torch.half, device=device), tracked(2, 1, device=device)
    assert_close(with_gradients(pt.multiply, *inputs), with_gradients(torch.mul, *inputs))


def test_autocast(device):
    narrow, wide = tracked(2, 3, dtype=torch.bfloat16, device=device), tracked(2, 3, device=device)
    boxes = torch.tensor([[0, 0, 2, 1]], dtype=torch.bfloat16, device=device)

    def function(narrow, wide):
        pooled = pt.roi_align(narrow[None, None], boxes)
        return pt.softmax(narrow), pt.concat([narrow, wide]), pt.relu(narrow), pooled

    for run in (function, torch.compile(function, backend="aot_eager", fullgraph=True)):
        with torch.autocast(device, torch.bfloat16):
            results = run(narrow, wide)
        assert [y.dtype for y in results] == [torch.float32] * 2 + [torch.bfloat16] * 2
        assert_close(results[0], narrow.float().softmax(-1))
        assert_close(torch.autograd.grad(results[1].sum(), narrow)[0], torch.ones_like(narrow))
    assert pt.softmax(narrow).dtype == torch.bfloat16


def test_in_place_forms_keep_the_gradient(device):
    def function(x, y):
        z = x * 2
        assert pt.multiply_(z, y) is z
        return z

    inputs = tracked(2, 3, device=device), tracked(3, device=device)
    expected = with_gradients(lambda x, y: x * 2 * y, *inputs)
    assert_close(with_gradients(function, *inputs), expected)
    with pytest.raises(ValueError, match="the result has"):
        pt.add_(torch.ones(3), torch.ones(1, 3))
    with pytest.raises(TypeError, match="the result is"):
        pt.add_(torch.ones(3, dtype=torch.int32), 0.5)
    array = [inputs[0]]
    pt.array_write_(array, inputs[1], 2)
    assert_close(array, [inputs[0], None, inputs[1]])


def test_numpy_scalars_count_as_numbers():
    np = pytest.importorskip("numpy")
    assert pt.add(torch.tensor([1]), np.float32(0.5)).tolist() == [1.5]
    assert pt.tile(torch.ones(1), np.array([2])).shape == (2,)


def test_a_loop_over_an_array_has_its_gradient(device):
    x, array = tracked(3, device=device), []
    assert_close(pt.array_length(array), torch.tensor([0]))
    pt.array_write_(array, x, 0)
    for step in range(3):
        pt.array_write_(array, pt.multiply(pt.array_read(array, step), x), step + 1)
    pt.array_write_(array, x, 1)
    pt.array_to_tensor(array)[0].sum().backward()
    assert_close(x.grad, 2 + 3 * x**2 + 4 * x**3)
    for entry in (-1, 4):
        with pytest.raises(IndexError, match=str(entry)):
            pt.array_read(array, entry)


def test_unused_results_count_as_zeros(device):
    x = tracked(3, device=device)
    pt.unstack(x)[1].backward()
    assert x.grad.tolist() == [0, 1, 0]


def test_an_input_needed_only_for_its_shape_is_freed():
    x = tracked(4) * 2
    reference, y = weakref.ref(x), pt.slice(x, 0, 1, 3)
    del x
    assert (reference(), y.requires_grad) == (None, True)


def test_the_gradient_of_channels_last_features_is_channels_last(device):
    x = tracked(1, 4, 5, 5, device=device).contiguous(memory_format=torch.channels_last)
    y = pt.multilevel_roi_align([x], torch.tensor([[0.0, 0, 3, 3]], device=device))
    assert torch.autograd.grad(y.sum(), x)[0].stride() == x.stride()


def test_a_saved_input_that_changes_is_noticed():
    x = tracked(3) * 2
    y = pt.square(x)
    x.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()


def test_a_missing_gradient_raises():
    x = tracked(3)
    with pytest.raises(NotImplementedError, match="floor_divide has no gradient"):
        pt.floor_divide(x, 2).sum().backward()
    with pytest.raises(NotImplementedError, match="gives no boxes_grad"):
        pt.roi_align(tracked(1, 1, 3, 3), tracked(1, 4)).sum().backward()
    with pytest.raises(RuntimeError, match="an attribute has no gradient"):
        pt.scale(x, tracked(()))


def test_double_backward_raises():
    x = tracked(3)
    (gradient,) = torch.autograd.grad(pt.square(x).sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="double backward"):
        (gradient + x).sum().backward()


def test_forward_mode_raises():
    x = torch.rand(3)
    with forward_ad.dual_level():
        assert_close(pt.exp(x), x.exp())
        for function in (pt.exp, lambda dual: pt.concat([x, dual])):
            with pytest.raises(NotImplementedError, match="no forward mode"):
                function(forward_ad.make_dual(x, x))


def test_functional_derivatives_raise():
    x = torch.rand(3)
    with pytest.raises(RuntimeError, match="functorch"):
        torch.func.jvp(pt.exp, (x,), (x,))
    with pytest.raises(RuntimeError, match="functorch"):
        torch.func.grad(pt.sum)(x)


def test_a_training_step_replays_in_a_cuda_graph(gpu):
    inputs = tracked(6, 5, device=gpu), tracked(5, device=gpu)
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        with_gradients(ours, *inputs)
    with torch.cuda.graph(graph, stream=stream):
        captured = with_gradients(ours, *inputs)
    with torch.no_grad():
        inputs[0].uniform_()
    graph.replay()
    fresh = [x.detach().requires_grad_() for x in inputs]
    assert_close(captured, with_gradients(theirs, *fresh))

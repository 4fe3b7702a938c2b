import os
import signal

import pytest

import phi_kernels as pk


@pytest.mark.parametrize(
    "dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "float8_e4m3fn", "complex64"]
)
def test_torch_in_torch_out(torch, device, dtype):
    x = torch.arange(60, device=device).reshape(6, 10).to(getattr(torch, dtype)).T
    out = pk.strided_slice(x, [0, 1], [1, 2], [9, 6], [3, 1])
    assert (type(out), out.dtype, out.device) == (torch.Tensor, x.dtype, x.device)
    assert out.tolist() == x[1:9:3, 2:6].tolist()
    assert pk.slice(x, [0, 1], [0, 1], [1, 2], [], [0, 1]).tolist() == x[0, 1].tolist()
    assert pk.slice(x, [0], [5], [5]).shape == (0, 6)


def test_workspace_bounds_and_lists_on_the_device(torch, device):
    grad = torch.ones(300, 2, device=device)
    assert pk.set_value_with_tensor_grad(grad[0], grad, [], [], [], [])[1].tolist() == [300, 300]
    bounds = torch.tensor([[1], [3]], device=device)
    assert pk.caffe2_slice(torch.arange(5, device=device), *bounds).tolist() == [1, 2]
    assert [entry.device for entry in pk.slice_array(list(grad), [0], [2])] == [grad.device] * 2


def test_lazy_negation_and_conjugation_are_read_right(torch, device):
    z = torch.tensor([1 + 2j, 3 + 4j], device=device).conj()
    assert pk.slice(z, [0], [1], [2]).tolist() == [3 - 4j]
    assert pk.slice(z.imag, [0], [1], [2]).tolist() == [-4]
    with pytest.raises(ValueError, match="lazily negated"):
        pk.slice(torch.ones(2, device=device), [], [], [], out=z.imag)


def test_a_result_is_never_silently_cut_from_autograd(torch):
    x = torch.ones(4, requires_grad=True)
    with pytest.raises(RuntimeError, match="slice: input: autograd tracks this tensor"):
        pk.slice(x, [0], [0], [2])
    with pytest.raises(RuntimeError, match="set_value: values: autograd tracks this tensor"):
        pk.set_value(x.detach(), [], [], [], [], [], [], [], [x[0]])
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level(), pytest.raises(RuntimeError, match="autograd tracks"):
        pk.slice(forward_ad.make_dual(x.detach(), torch.ones(4)), [0], [0], [2])
    with torch.no_grad():
        assert pk.slice(x, [0], [0], [2]).tolist() == [1, 1]
        assert pk.scale(torch.ones(1), x[0], x[:1]).tolist() == [2]
    # Only x's shape is read here.
    assert pk.slice_grad(x, torch.ones(1), [0], [0], [1]).tolist() == [1, 0, 0, 0]


def test_a_tensor_without_memory_is_refused_in_one_line(torch):
    for x in (torch.ones(2, 2).to_sparse(), torch.ones(2, device="meta")):
        with pytest.raises(ValueError, match=r"\Arelu: x: .*\Z"):
            pk.relu(x)


def test_overwriting_a_saved_tensor_is_noticed(torch):
    saved = torch.ones(2)
    loss = (torch.ones(2, requires_grad=True) * saved).sum()
    pk.set_value_(saved, [], [], [], [], [], [], [], [5])
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_works_after_a_fork_that_openmp_would_not_survive(torch):
    x = torch.arange(1 << 20)
    pk.slice(x, [], [], [])
    child = os.fork()
    if child == 0:
        signal.alarm(20)
        os._exit(0 if pk.slice(x, [], [], [])[-1].item() == (1 << 20) - 1 else 1)
    assert os.waitpid(child, 0)[1] == 0


def test_runs_on_the_current_stream(torch, gpu):
    x = torch.zeros(1000, device=gpu)
    pk.slice(x, [0], [1], [3])
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        x.fill_(7)
        out = pk.slice(x, [0], [1], [3])
        pk.wait(out)
    assert out.tolist() == [7, 7]


def test_can_be_captured_in_a_graph(torch, gpu):
    x = torch.zeros(6, device=gpu)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = pk.set_value(x, [0], [2], [1], [0], [], [], [2], [8, 9])
    x.fill_(1)
    graph.replay()
    assert out.tolist() == [8, 9, 1, 1, 1, 1]


def test_devices_must_agree(torch, gpu):
    with pytest.raises(
        ValueError, match=r"out must be float32 of shape \[2\] on GPU:0, got .* on CPU"
    ):
        pk.slice(torch.ones(2, device=gpu), [], [], [], out=torch.ones(2))


def test_an_op_with_no_input_follows_its_dtype_and_place(torch, device):
    out = pk.full([2], 1.5, torch.bfloat16, torch.device(device))
    assert (out.dtype, out.device.type, out.tolist()) == (torch.bfloat16, device, [1.5, 1.5])


def test_reductions_and_segments_replay_in_a_graph(torch, gpu):
    x = torch.rand(6, 150_001, device=gpu)
    ranges = torch.tensor([[0, 150_001], [5, 9]], device=gpu)

    def step():
        sums = pk.reduce_slice_sum(x, ranges, 1)
        return pk.sum(x), pk.softmax(x), sums, pk.reduce_slice_max_grad(x, ranges, sums, sums, 1)

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = step()
    x.uniform_()
    ranges.copy_(ranges.flip(0) + 3)
    graph.replay()
    assert all(map(torch.equal, captured, step()))

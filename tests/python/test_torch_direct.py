"""Calls that skip torch's dispatcher, and those that must not."""

import pytest

torch = pytest.importorskip("torch")

from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402
from torch.overrides import TorchFunctionMode  # noqa: E402
from torch.testing import assert_close  # noqa: E402
from torch.testing._internal.two_tensor import TwoTensor  # noqa: E402

import phi_kernels.torch as pt  # noqa: E402


def loss(x, y):
    return pt.sum(pt.multiply(*pt.split_with_num(pt.concat([x, pt.add(x, y)]), 2, 0)))


def test_ordinary_tensors_reach_no_operator(device, monkeypatch):
    x, y = torch.nn.Parameter(torch.rand(3, device=device)), torch.rand(3, device=device)
    with monkeypatch.context() as patch:
        patch.setattr(torch._ops.OpOverload, "__call__", lambda *_: pytest.fail("dispatched"))
        loss(x, y).backward()
        with torch.inference_mode():
            untracked = loss(x, y)
    assert_close(x.grad, 2 * x + y)
    assert_close(untracked, (x * (x + y)).sum())


def test_a_function_mode_sees_the_operator():
    class Seen(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append(function)
            return function(*args, **(kwargs or {}))

    seen, x = [], torch.rand(3)
    with Seen():
        pt.exp(x)
    assert seen == [torch.ops.phi_kernels.exp.default]


def test_subclasses_keep_their_type():
    class Tagged(torch.Tensor):
        pass

    x = torch.rand(3)
    assert type(pt.concat([x, x.as_subclass(Tagged)])) is Tagged
    pair = pt.exp(TwoTensor(x, 2 * x))
    assert_close([pair.a, pair.b], [x.exp(), (2 * x).exp()])


def test_tensors_without_memory_of_their_own():
    assert pt.sum(torch.empty(2, 3, device="meta")[1:], 0).shape == (3,)
    x = torch.rand(2, 3, requires_grad=True)
    assert_close(torch.func.functionalize(pt.exp)(x.detach()), x.exp())
    # The gradient of sgn is a tensor that only says that it is zero.
    assert_close(torch.autograd.grad(pt.exp(x).sgn().sum(), x)[0], torch.zeros(2, 3))


@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_vmap_and_batched_gradients():
    x = torch.rand(2, 3, requires_grad=True)
    assert_close(torch.vmap(pt.softmax)(x.detach()), x.softmax(1))
    out_grads = torch.rand(4, 2, 3)
    (found,) = torch.autograd.grad(pt.exp(x), x, out_grads, is_grads_batched=True)
    assert_close(found, out_grads * x.exp())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_tracers_record_the_call():
    x, fresh = torch.rand(3), torch.rand(3)
    for traced in (torch.jit.trace(lambda x: pt.exp(x), x), make_fx(lambda x: pt.exp(x))(x)):
        assert_close(traced(fresh), fresh.exp())


def test_the_profiler_sees_both_passes():
    x = torch.rand(3, requires_grad=True)
    with torch.autograd.profiler.profile() as profile:
        pt.sum(x).backward()
    names = {event.name for event in profile.function_events}
    assert {"phi_kernels::sum", "phi_kernels::sum_grad"} <= names


def test_an_attribute_that_changes_later_does_not_change_the_gradient():
    x, axes = torch.rand(2, 2, requires_grad=True), [0]
    y = pt.flip(x, axes)
    axes[0] = 1
    y.backward(x.detach())
    assert_close(x.grad, x.flip(0))

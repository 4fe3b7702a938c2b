import numpy as np
import pytest
from numpy.testing import assert_array_equal

import phi_kernels as pk


@pytest.fixture
def x():
    return np.random.default_rng(0).integers(-9, 9, (4, 6, 5)).astype(np.float32)


def test_results_are_numpys(x):
    index = np.array([5, 0, 5], np.int32)
    for found, expected in [
        (pk.concat([x, x[:, :2]], 1), np.concatenate([x, x[:, :2]], 1)),
        (pk.stack((x, -x), -1), np.stack((x, -x), -1)),
        (pk.split(x, [1, -1], axis=2), np.split(x, [1], 2)),
        (pk.split_with_num(x, 3, 1), np.split(x, 3, 1)),
        (pk.unstack(x, 1), list(x.swapaxes(0, 1))),
        (pk.transpose(x, (2, 0, 1)), x.transpose(2, 0, 1)),
        (pk.flip(x, 1), x[:, ::-1]),
        (pk.expand(x[:1], (2, 3, -1, 5)), np.broadcast_to(x[:1], (2, 3, 6, 5))),
        (pk.tile(x, (2, 3)), np.tile(x, (2, 3))),
        (pk.pad(x, [0, 1, 2, 0, 1, 1], 7), np.pad(x, [(0, 1), (2, 0), (1, 1)], constant_values=7)),
        (pk.add_n([x, x, -x]), x),
        (pk.arange(1, 2, 0.1, "float64"), 1 + np.arange(10) * 0.1),
        (pk.gather(x, index, 1), x[:, index]),
        (pk.index_select(x, np.array(3)), x[3]),
    ]:
        pairs = (found, expected) if isinstance(found, list) else ([found], [expected])
        for ours, theirs in zip(*pairs, strict=True):
            assert_array_equal(ours, theirs, strict=True)


def test_an_array_is_a_list_that_shares_its_other_entries(x):
    array = [x[0], x[1]]
    longer = pk.array_write(array, x[2], 3)
    assert len(array) == 2
    assert longer[0] is array[0]
    assert longer[2] is None
    assert not np.shares_memory(longer[3], x)
    assert_array_equal(pk.array_read(longer, 3), x[2])
    assert pk.array_length(longer).tolist() == [4]
    with pytest.raises(RuntimeError, match=r"array\[2\] is needed, but was never written"):
        pk.array_read(longer, 2)
    with pytest.raises(IndexError, match="entry 4 is outside an array of 4"):
        pk.array_read(longer, 4)


def test_an_array_changes_in_place(x):
    array = []
    for step, entry in enumerate(x):
        assert pk.array_write_(array, entry, step) is array
    assert_array_equal(pk.array_to_tensor(array, use_stack=True)[0], x)
    with pytest.raises(TypeError, match="x must be float32, got float64"):
        pk.array_write_(array, np.zeros(2), 9)
    with pytest.raises(TypeError, match="expected a list to change"):
        pk.array_write_((), x, 0)
    assert len(array) == 4


def test_reads_add_their_gradients_and_a_write_takes_them(x):
    grads = []
    pk.array_read_grad_add_(grads, x[0], 1)
    pk.array_read_grad_add_(grads, x[1], 1)
    _, x_grad = pk.array_write_grad_(x[0], grads, 1)
    assert_array_equal(x_grad, x[0] + x[1])
    assert grads == [None, None]


def test_gradients_are_torchs(torch, device):
    x = torch.randn(4, 6, 5, dtype=torch.float64, device=device)
    index = torch.tensor([5, 0, 5, 5], device=device)
    for theirs, ours in [
        (lambda x: x.index_select(1, index), lambda g: pk.gather_grad(x, index, g, 1)),
        (lambda x: x.repeat(2, 1, 3, 1), lambda g: pk.tile_grad(x, g, (2, 1, 3, 1))),
        (lambda x: x.expand(3, 4, 6, 5), lambda g: pk.expand_grad(x, g, (3, 4, 6, 5))),
        (lambda x: x.permute(1, 2, 0), lambda g: pk.transpose_grad(g, (1, 2, 0))),
        (lambda x: torch.cat([x, x], 2), lambda g: pk.add_n(pk.concat_grad([x, x], g, 2))),
    ]:
        out, pull_back = torch.func.vjp(theirs, x)
        out_grad = torch.randn_like(out)
        torch.testing.assert_close(ours(out_grad), pull_back(out_grad)[0])


@pytest.mark.parametrize("count", [3000, 400000])
def test_a_graph_replays_a_gather_gradient_on_new_indices(torch, gpu, count):
    x = torch.empty(5000, 8, device=gpu)
    index = torch.zeros(count, dtype=torch.int64, device=gpu)
    out_grad = torch.randint(9, (count, 8), device=gpu).float()
    pk.gather_grad(x, index, out_grad)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x_grad = pk.gather_grad(x, index, pk.concat(pk.unstack(out_grad[..., None], 1), 1))
    index.random_(5000)
    graph.replay()
    assert x_grad.equal(torch.zeros_like(x).index_add_(0, index, out_grad))


def test_an_entry_is_named_by_a_number_or_an_array_of_one():
    array = [np.zeros(1), np.ones(1)]
    assert pk.array_read(array, np.array([1])).tolist() == [1]
    with pytest.raises(TypeError, match="array_read: i: expected a number"):
        pk.array_read(array, "a")

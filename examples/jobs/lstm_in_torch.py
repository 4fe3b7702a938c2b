"""The bidirectional LSTM of examples/jobs/lstm: the same loop in PyTorch, and nn.LSTM's way.

python -m examples.jobs.lstm_in_torch --steps 20
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils import rnn

from examples.jobs.training import Function, Inputs, compare

# Otherwise cuDNN alone would round the operands of its products.
torch.backends.cudnn.allow_tf32 = False
warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")


@dataclass(frozen=True)
class Sizes:
    steps: int = 100
    batch: int = 32
    inputs: int = 256
    hidden: int = 256


def lstm_cell(gates: Tensor, h: Tensor, c: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    input_gate, forget_gate, cell_gate, output_gate = gates.chunk(4, dim=-1)
    next_c = forget_gate.sigmoid() * c + input_gate.sigmoid() * cell_gate.tanh()
    next_h = output_gate.sigmoid() * next_c.tanh()
    return next_h.where(mask, h), next_c.where(mask, c)


def linear_each_way(x: Tensor, weight: Tensor, addend: Tensor) -> Tensor:
    return torch.baddbmm(addend, x, weight.mT)


def with_loop(
    x: Tensor,
    mask: Tensor,
    lengths: Tensor,
    input_weight: Tensor,
    hidden_weight: Tensor,
    bias: Tensor,
    linear: Function = linear_each_way,
    cell: Callable[..., tuple[Tensor, Tensor]] = lstm_cell,
) -> Tensor:
    """Both directions advance in each call; the second has its steps in reverse."""
    steps, batch, _ = x.shape
    both_ways, masks = (torch.stack([given, given.flip(0)]) for given in (x, mask))
    from_inputs = linear(both_ways.flatten(1, 2), input_weight, bias).unflatten(1, (steps, batch))
    h, c = (x.new_zeros(2, batch, hidden_weight.shape[2]) for _ in range(2))
    states = []
    for from_input, step_mask in zip(from_inputs.unbind(1), masks.unbind(1), strict=True):
        h, c = cell(linear(h, hidden_weight, from_input), h, c, step_mask)
        states.append(h)
    forward, backward = torch.stack(states, 1)
    return torch.cat([forward, backward.flip(0)], 2).where(mask, 0)


def with_packed_sequences(
    x: Tensor,
    mask: Tensor,
    lengths: Tensor,
    input_weight: Tensor,
    hidden_weight: Tensor,
    bias: Tensor,
) -> Tensor:
    """torch.lstm is what nn.LSTM calls, and on a GPU it is cuDNN's."""
    packed = rnn.pack_padded_sequence(x, lengths)
    zeros = x.new_zeros(2, len(lengths), hidden_weight.shape[2])
    biases = bias.squeeze(1)
    each_way = zip(input_weight, hidden_weight, biases, torch.zeros_like(biases), strict=True)
    out, _, _ = torch.lstm(
        packed.data,
        packed.batch_sizes,
        (zeros, zeros),
        [weight for weights in each_way for weight in weights],
        has_biases=True,
        num_layers=1,
        dropout=0.0,
        train=True,
        bidirectional=True,
    )
    return rnn.pad_packed_sequence(rnn.PackedSequence(out, packed.batch_sizes))[0]


def make_inputs(sizes: Sizes, device: str) -> Inputs:
    """Lengths fall evenly from `steps` to half of it."""

    def uniform(*shape: int, bound: float = sizes.hidden**-0.5) -> Tensor:
        return torch.empty(shape, device=device).uniform_(-bound, bound).requires_grad_()

    lengths = sizes.steps - torch.arange(sizes.batch) * sizes.steps // (2 * sizes.batch)
    return {
        "x": uniform(sizes.steps, sizes.batch, sizes.inputs, bound=1),
        "mask": (torch.arange(sizes.steps)[:, None] < lengths)[..., None].to(device),
        "lengths": lengths,
        "input_weight": uniform(2, 4 * sizes.hidden, sizes.inputs),
        "hidden_weight": uniform(2, 4 * sizes.hidden, sizes.hidden),
        "bias": uniform(2, 1, 4 * sizes.hidden),
    }


if __name__ == "__main__":
    compare(Sizes(), make_inputs, packed=with_packed_sequences, loop=with_loop)

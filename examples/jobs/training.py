"""What the jobs share: a forward and backward step, and how two steps are compared."""

import argparse
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

# A job's arguments by name. It is differentiated for the tensors that autograd tracks.
Inputs = dict[str, Any]
Function = Callable[..., Tensor]


def tracked(inputs: Inputs) -> list[Tensor]:
    groups = [value if isinstance(value, list) else [value] for value in inputs.values()]
    return [x for group in groups for x in group if isinstance(x, Tensor) and x.requires_grad]


def step(function: Function, inputs: Inputs, out_grad: Tensor) -> list[Tensor]:
    """The result, and then the gradients."""
    out = function(**inputs)
    return [out.detach(), *torch.autograd.grad(out, tracked(inputs), out_grad)]


def in_float64(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: in_float64(item) for name, item in value.items()}
    if isinstance(value, list):
        return [in_float64(item) for item in value]
    if isinstance(value, Tensor) and value.is_floating_point():
        return value.detach().double().requires_grad_(value.requires_grad)
    return value


def relative_error(found: Sequence[Tensor], expected: Sequence[Tensor]) -> float:
    """The largest |found - expected| / |expected| among the tensors, in the Euclidean norm."""
    tiny = torch.finfo(torch.float64).tiny
    errors = [
        (x.double() - y).norm() / y.double().norm().clamp(min=tiny)
        for x, y in zip(found, expected, strict=True)
    ]
    return float(torch.stack(errors).max())


def same_bits(first: Sequence[Tensor], second: Sequence[Tensor]) -> bool:
    return all(
        torch.equal(x.flatten().view(torch.uint8), y.flatten().view(torch.uint8))
        for x, y in zip(first, second, strict=True)
    )


def compare(sizes: Any, make_inputs: Callable[..., Inputs], **versions: Function) -> None:
    """A job's main program. Each field of the dataclass `sizes` is an option."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    for name, size in dataclasses.asdict(sizes).items():
        parser.add_argument(f"--{name}", type=int, default=size)
    options = vars(parser.parse_args())
    device = options.pop("device")
    torch.manual_seed(0)
    inputs = make_inputs(dataclasses.replace(sizes, **options), device)

    first_name, first = next(iter(versions.items()))
    out_grad = torch.randn_like(first(**inputs))
    expected = step(first, inputs, out_grad)
    for name, function in versions.items():
        found = step(function, inputs, out_grad)
        repeats = same_bits(found, step(function, inputs, out_grad))
        print(
            f"{name}: within {relative_error(found, expected):.1e} of {first_name}; "
            f"a second run gives {'the same' if repeats else 'other'} bits"
        )

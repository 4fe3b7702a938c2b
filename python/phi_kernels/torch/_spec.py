"""The records in which the generated table describes an op."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

REQUIRED = object()
# Its type in a schema. None is an unwritten entry.
TENSOR_ARRAY = "Tensor?[]"


@dataclass(frozen=True)
class Arg:
    name: str
    type: str  # As in a torch schema.
    default: object = REQUIRED
    shape_only: bool = False

    @property
    def is_tensor(self) -> bool:
        return self.type.startswith("Tensor")


@dataclass(frozen=True)
class Output:
    name: str
    type: str
    overwrites: int | None = None  # The argument that the in-place form writes to.


@dataclass(frozen=True)
class Result:
    """One output of a formula."""

    is_bool: bool = False
    shaped_like: int | None = None


@dataclass(frozen=True)
class Formula:
    results: list[Result]
    dtype_input: int
    reduces: bool = False
    lines_up: bool = False  # Lower-rank inputs line up at the attribute `axis`.


@dataclass(frozen=True)
class Op:
    """An entry of ops.yaml. Integers in these records are indices into `args`."""

    name: str
    args: list[Arg]
    outputs: list[Output]
    shapes: Formula | str  # Or the name of the InferMeta function.
    gradient: str | None = None
    is_gradient: bool = False
    entry: int | None = None

    @cached_property
    def inputs(self) -> list[int]:
        return [index for index, arg in enumerate(self.args) if arg.is_tensor]

    @property
    def has_tensor_lists(self) -> bool:
        types = [arg.type for arg in self.args] + [output.type for output in self.outputs]
        return "Tensor[]" in types or TENSOR_ARRAY in types

    @property
    def can_skip_outputs(self) -> bool:
        """Such an operator has one more argument: the indices of the outputs to leave out."""
        return self.is_gradient and len(self.outputs) > 1

    def unpack(self, returned: Any) -> tuple[Any, ...]:
        """One value for each output."""
        return (returned,) if len(self.outputs) == 1 else tuple(returned)

    def pack(self, results: list[Any]) -> Any:
        return results[0] if len(self.outputs) == 1 else tuple(results)

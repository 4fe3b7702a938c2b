"""The types that the generated stubs are written in."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypeVar


class SupportsDLPack(Protocol):
    """Any array that can share its memory."""

    def __dlpack_device__(self) -> Any: ...


Array = TypeVar("Array", bound=SupportsDLPack)

Integers: TypeAlias = Sequence[SupportsIndex] | SupportsIndex | SupportsDLPack
Number: TypeAlias = complex | SupportsDLPack
# A name such as "float32", or a dtype of NumPy or torch.
DType: TypeAlias = object
# None allocates the output, and False leaves a gradient out.
Buffers: TypeAlias = Array | Sequence[Array | Literal[False] | None] | Literal[False] | None

"""What DLPack does not say about the libraries that are reached through it."""

import math
import sys
from dataclasses import dataclass
from typing import Any

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Library:
    module: Any

    def adopt(self, result: object) -> object:
        """The library's own array for a result that we allocated."""
        return result if self.module is None else self.module.from_dlpack(result)

    def empty(self, dtype: str, shape: Shape, strides: Shape, device: int) -> object:
        """A GPU array for address(), or None if we are to allocate it."""
        return None

    def stream(self, device: int) -> int:
        return 0

    def note_write(self, array: Any) -> None:
        pass


class CuPy(Library):
    def empty(self, dtype: str, shape: Shape, strides: Shape, device: int) -> object:
        width = self.module.dtype(dtype).itemsize
        with self.module.cuda.Device(device):
            memory = self.module.cuda.alloc(math.prod(shape) * width)
            return self.module.ndarray(shape, dtype, memory, tuple(s * width for s in strides))

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def stream(self, device: int) -> int:
        return int(self.module.cuda.get_current_stream(device).ptr)


class Jax(Library):
    def adopt(self, result: object) -> object:
        # JAX would otherwise cut 64-bit results to 32 bits.
        with sys.modules["jax"].enable_x64():
            return super().adopt(result)


class Paddle(Library):
    def note_write(self, array: Any) -> None:
        # So that autograd notices if it had saved this tensor.
        array._bump_inplace_version()


def library_of(array_type: type) -> Library:
    for base in array_type.__mro__:
        package = base.__module__.partition(".")[0].replace("jaxlib", "jax")
        module = sys.modules.get("jax.numpy" if package == "jax" else package)
        if hasattr(module, "from_dlpack"):
            return {"cupy": CuPy, "jax": Jax, "paddle": Paddle}.get(package, Library)(module)
    return Library(None)

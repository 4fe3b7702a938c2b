"""What the extension needs to know about array libraries, away from its hot path."""

import importlib
import re
import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from phi_kernels._libraries import library_of


@dataclass(frozen=True)
class Result:
    """A finished result on its way to a library's from_dlpack. It can be consumed once."""

    versioned_capsule: object
    unversioned_capsule: object
    device: tuple[int, int]

    def __dlpack__(self, *, max_version: tuple[int, int] | None = None, **_: object) -> object:
        versioned = max_version is not None and max_version[0] >= 1
        return self.versioned_capsule if versioned else self.unversioned_capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device


def describe(array_type: type) -> tuple[str, object]:
    """The kind of host that serves a type, and what that host is made from."""
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch is not None and issubclass(array_type, torch.Tensor):
        if not hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):
            raise TypeError(f"torch must be 2.10 or later, got {torch.__version__}")
        return "torch", torch
    if numpy is not None and issubclass(array_type, numpy.ndarray):
        if hasattr(array_type, "mask"):
            raise TypeError("a masked array would lose its mask; pass its filled() values")
        return "numpy", numpy
    if hasattr(array_type, "__dlpack__"):
        return "dlpack", library_of(array_type)
    return "", None


@lru_cache
def default_type(*argument_types: type) -> Any:
    """The array type of a call with no arrays: torch's if an argument comes from torch."""
    if any(argument.__module__ == "torch" for argument in argument_types):
        return sys.modules["torch"].Tensor
    return importlib.import_module("numpy").ndarray


def is_tracked(value: object) -> bool:
    """Whether torch or Paddle records what is done to the value."""
    if getattr(value, "requires_grad", False):
        return "torch" not in sys.modules or bool(sys.modules["torch"].is_grad_enabled())
    return not getattr(value, "stop_gradient", True)


@lru_cache(typed=True)
def dtype_name(dtype: object) -> str:
    """From "float32", numpy.float32, numpy.dtype("float32") or torch.float32."""
    return (dtype.__name__ if isinstance(dtype, type) else str(dtype)).rpartition(".")[2]


@lru_cache(typed=True)
def _parse_place(place: object) -> tuple[bool, int | None]:
    """Whether the place is a GPU, and its index if it has one."""
    parsed = re.fullmatch(r"cpu|(cuda|gpu)(?::(\d+))?", str(place))
    if parsed is None:
        raise ValueError(f"expected 'cpu', 'cuda' or 'cuda:N', got {place!r}")
    return bool(parsed[1]), int(parsed[2]) if parsed[2] else None


def gpu_index(place: object) -> int | None:
    """From "cpu", "cuda", "cuda:1" or a torch.device. None is the CPU."""
    is_gpu, index = _parse_place(place)
    if not is_gpu or index is not None:
        return index
    # Not cached, as the current device changes. Asking torch too early would start its CUDA.
    torch = sys.modules.get("torch")
    return torch.cuda.current_device() if torch is not None and torch.cuda.is_initialized() else 0

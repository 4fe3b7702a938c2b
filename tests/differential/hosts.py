"""Puts values in a library's arrays, in a random layout, and reads results back."""

import importlib.util

import numpy as np

import phi_kernels
from tests.differential.draw import Tensor, rounded


class _Layout:
    """Axes in any order, with steps, padding and an offset, in storage full of junk."""

    def __init__(self, shape, random, may_reverse):
        order = list(range(len(shape)))
        is_plain = random.random() < 0.4
        if not is_plain and random.random() < 0.5:
            random.shuffle(order)
        self.strides, self.offset, stride = [0] * len(shape), random.choice((0, 0, 1, 3)), 1
        for axis in reversed(order):
            odd = not is_plain and random.random() < 1 / (len(shape) + 1)
            step, padding = random.choice(((2, 0), (1, 1), (1, 3), (-1, 0))) if odd else (1, 0)
            self.strides[axis] = stride * (step if may_reverse else abs(step))
            self.offset -= min(self.strides[axis], 0) * max(shape[axis] - 1, 0)
            stride *= max(abs(step) * shape[axis] + padding, 1)
        self.shape, self.length = shape, stride + 3

    def view(self, storage, as_strided=np.lib.stride_tricks.as_strided):
        strides = [stride * storage.itemsize for stride in self.strides]
        return as_strided(storage[self.offset :], self.shape, strides)

    def storage(self, values, dtype):
        storage = np.full(self.length, np.nan if "float" in dtype else 77).astype(dtype)
        self.view(storage)[...] = values
        return storage


class NumPy:
    device = "cpu"

    def holds(self, dtype):
        return dtype != "bfloat16"

    def put(self, tensor, random):
        layout = _Layout(tensor.shape, random, may_reverse=True)
        return layout.view(layout.storage(tensor.values, tensor.dtype))

    def read(self, array):
        return Tensor(rounded(array, array.dtype.name), array.dtype.name)


class CuPy(NumPy):
    device = "cuda"

    def __init__(self):
        self.cupy = importlib.import_module("cupy")

    def put(self, tensor, random):
        layout = _Layout(tensor.shape, random, may_reverse=True)
        storage = self.cupy.asarray(layout.storage(tensor.values, tensor.dtype))
        strides = [stride * storage.itemsize for stride in layout.strides]
        first = storage.data + layout.offset * storage.itemsize
        return self.cupy.ndarray(tensor.shape, storage.dtype, first, strides)

    def read(self, array):
        return super().read(array if isinstance(array, np.ndarray) else array.get())


class Torch:
    """It has bfloat16, but no negative strides."""

    def __init__(self, device):
        self.torch, self.device = importlib.import_module("torch"), device

    def holds(self, _dtype):
        return True

    def put(self, tensor, random):
        layout = _Layout(tensor.shape, random, may_reverse=False)
        storage = layout.storage(tensor.values, tensor.dtype.replace("bfloat16", "float32"))
        stored = self.torch.from_numpy(storage).to(self.device, getattr(self.torch, tensor.dtype))
        return stored.as_strided(tensor.shape, layout.strides, layout.offset)

    def read(self, array):
        array = self.torch.as_tensor(array)
        phi_kernels.wait(array.flatten())
        dtype = str(array.dtype).removeprefix("torch.")
        values = (array.float() if dtype == "bfloat16" else array).cpu().numpy()
        return Tensor(rounded(values, dtype), dtype)


def hosts_on(device):
    """Those that are installed; none for a GPU that is not there."""
    has = importlib.util.find_spec
    if device == "cpu":
        return [NumPy(), *([Torch(device)] if has("torch") else [])]
    if phi_kernels.gpu_count() == 0:
        return []
    return [*([CuPy()] if has("cupy") else []), *([Torch(device)] if has("torch") else [])]

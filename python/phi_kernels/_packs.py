"""Op packs: users' own ops, built by phi_add_ops()."""

import os
from types import ModuleType

from phi_kernels._core import load_pack


def load_ops(path: str | os.PathLike[str]) -> ModuleType:
    """Loads an op pack's library, and returns a module with a function for each of its ops."""
    name, source = load_pack(os.fsencode(path))
    module = ModuleType(name)
    exec(source, vars(module))
    return module

"""The sweep checks each case against torch before it times it, so its draws are tests too."""

import random

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("torchvision")

from benchmarks.sweep import cases  # noqa: E402

DEVICES = ["cpu"] + ["cuda"] * torch.cuda.is_available()
# They edit a list, and copy at most one entry as array_read does.
LIST_EDITS = {"array_length", "array_read_grad_add", "array_write", "array_write_grad"}


def test_every_op_can_be_drawn_but_for_other_forms_of_a_kernel():
    left_out = {name for name in cases.OPS if "_raw" not in name} - set(cases.FUNCTIONS)
    assert left_out == LIST_EDITS


@pytest.mark.parametrize("device", DEVICES)
@torch.no_grad()
def test_drawn_cases_agree_with_torch(device):
    for name in cases.FUNCTIONS:
        for size in (2_000, 300_000):
            case = cases.draw_case(name, size, device, random.Random(f"{name} {size}"))
            assert case.floor_bytes > 0, name

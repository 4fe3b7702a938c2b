import pytest

from tests.differential.__main__ import run
from tests.differential.case import NAMES
from tests.differential.hosts import hosts_on
from tests.differential.spec import OPS


def test_every_op_has_a_reference():
    assert sorted(NAMES) == sorted(OPS)


@pytest.mark.parametrize("devices", [["cpu"], ["cpu", "cuda"]], ids=["cpu", "cuda"])
def test_random_calls_agree_with_the_references_or_are_refused(devices):
    if not hosts_on(devices[-1]):
        pytest.skip("no GPU")
    counts = run(0, devices, range(40 * len(NAMES)))
    assert counts["failed"] == 0
    assert counts["refused"] > counts["valid"] / 10

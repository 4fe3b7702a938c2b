import pytest

import phi_kernels


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["cpu", "cuda"])
def device(request, torch):
    if request.param == "cuda" and not (torch.cuda.is_available() and phi_kernels.gpu_count()):
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def gpu(torch):
    if not (torch.cuda.is_available() and phi_kernels.gpu_count()):
        pytest.skip("no GPU")
    return "cuda"

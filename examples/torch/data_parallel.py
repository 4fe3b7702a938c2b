"""Takes one training step in two processes, and compares it with the same step in one."""

import os
import tempfile
from pathlib import Path

import torch
from torch import distributed, nn

import phi_kernels.torch as pt

PROCESSES = 2


class GatedClassifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.widen = nn.Linear(8, 32)
        self.classify = nn.Linear(16, 4)

    def forward(self, x):
        gate, value = pt.split_with_num(self.widen(x), 2, axis=1)
        return pt.log_softmax(self.classify(pt.swiglu(gate, value)))


def model_and_batch():
    torch.manual_seed(0)
    return GatedClassifier().double(), torch.randn(12, 8).double(), torch.randint(4, (12,))


def weights(model):
    return nn.utils.parameters_to_vector(model.parameters()).detach()


def step(model, x, labels):
    nn.functional.nll_loss(model(x), labels).backward()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter -= 0.1 * parameter.grad
    return weights(model)


def worker(rank, folder):
    meeting_point = (folder / "store").as_uri()
    distributed.init_process_group("gloo", meeting_point, rank=rank, world_size=PROCESSES)
    model, x, labels = model_and_batch()
    shared = nn.parallel.DistributedDataParallel(model)
    torch.save(step(shared, x[rank::PROCESSES], labels[rank::PROCESSES]), folder / f"{rank}.pt")
    distributed.barrier()
    distributed.destroy_process_group()


def main():
    # Both processes are on this machine.
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        torch.multiprocessing.spawn(worker, (folder,), PROCESSES)
        together = torch.stack([torch.load(folder / f"{rank}.pt") for rank in range(PROCESSES)])
    model, x, labels = model_and_batch()
    before = weights(model)
    alone = step(model, x, labels)
    print(f"Largest change of a weight: {(alone - before).abs().max():.1e}")
    print(f"Largest difference between two processes and one: {(together - alone).abs().max():.1e}")


if __name__ == "__main__":
    main()

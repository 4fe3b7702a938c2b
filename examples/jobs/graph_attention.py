"""A graph attention layer, mean pooling and a classifier, on a batch of graphs.

python -m examples.jobs.graph_attention --nodes 20000 --edges 150000
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

import phi_kernels as pk
import phi_kernels.torch as pt
from examples.jobs.training import Function, Inputs, compare

SLOPE = 0.2


@dataclass(frozen=True)
class Sizes:
    nodes: int = 170_000
    edges: int = 1_200_000
    graphs: int = 16
    channels: int = 128
    heads: int = 8
    depth: int = 16
    classes: int = 10


class Batch(NamedTuple):
    """Edges are sorted by target, and nodes by graph. Each order comes as ids and as boundaries."""

    sources: Tensor
    targets: Tensor
    edge_boundaries: Tensor
    graph_ids: Tensor
    node_boundaries: Tensor


def project(
    features: Tensor, weight: Tensor, attention: Tensor, linear: Function
) -> tuple[Tensor, Tensor, Tensor]:
    """Each node's [heads, depth] values, and its [heads] scores as a source and as a target."""
    heads, depth = attention.shape[1:]
    # A score is linear in the values, so it comes straight from the features.
    as_source, as_target = (attention.unsqueeze(-1) * weight.view(heads, depth, -1)).sum(2)
    values = linear(features, weight).view(-1, heads, depth)
    return values, linear(features, as_source), linear(features, as_target)


class _AttendAndPool(torch.autograd.Function):  # type: ignore[misc]
    """All between the matrix products. As one node of autograd, it costs the host least."""

    @staticmethod
    def forward(
        ctx: Any, batch: Batch, values: Tensor, as_source: Tensor, as_target: Tensor, bias: Tensor
    ) -> Any:
        sources, boundaries = batch.sources, batch.edge_boundaries
        scores = pk.add_leaky_relu(
            pk.gather(as_source, sources),
            pk.segment_broadcast(as_target, boundaries, len(sources)),
            SLOPE,
        )
        shares = pk.segment_softmax(scores, boundaries)
        hidden = pk.weighted_gather_sum(values, shares, sources, boundaries).flatten(1)
        pk.add_leaky_relu(hidden, bias, SLOPE, out=hidden)
        ctx.batch = batch
        ctx.save_for_backward(values, as_source, bias, scores, shares, hidden)
        return pk.reduce_slice_mean(hidden, batch.node_boundaries)

    @staticmethod
    def backward(ctx: Any, pooled_grad: Tensor) -> tuple[Tensor | None, ...]:
        values, per_node, bias, scores, shares, hidden = ctx.saved_tensors
        sources, boundaries = ctx.batch.sources, ctx.batch.edge_boundaries
        # Where only an input's shape is read, any tensor of that shape stands in.
        grad = pk.reduce_slice_mean_grad(
            hidden, ctx.batch.node_boundaries, pooled_grad, pooled_grad
        )
        _, bias_grad = pk.add_leaky_relu_grad(hidden, bias, hidden, grad, SLOPE, x_grad=grad)
        values_grad, grad = pk.weighted_gather_sum_grad(
            values, shares, sources, boundaries, grad.view_as(values)
        )
        grad = pk.segment_softmax_grad(boundaries, shares, grad)
        pk.add_leaky_relu_grad(scores, scores, scores, grad, SLOPE, x_grad=grad, y_grad=False)
        source_grad = pk.gather_grad(per_node, sources, grad)
        target_grad = pk.segment_broadcast_grad(per_node, boundaries, grad)
        return None, values_grad, source_grad, target_grad, bias_grad


def with_phi(
    batch: Batch,
    features: Tensor,
    weight: Tensor,
    attention: Tensor,
    bias: Tensor,
    classifier: Tensor,
    labels: Tensor,
    linear: Function = functional.linear,
) -> Tensor:
    pooled = _AttendAndPool.apply(batch, *project(features, weight, attention, linear), bias)
    return functional.cross_entropy(linear(pooled, classifier), labels)


def op_by_op(
    batch: Batch,
    features: Tensor,
    weight: Tensor,
    attention: Tensor,
    bias: Tensor,
    classifier: Tensor,
    labels: Tensor,
    linear: Function = functional.linear,
) -> Tensor:
    values, as_source, as_target = project(features, weight, attention, linear)
    sources, boundaries = batch.sources, batch.edge_boundaries
    scores = pt.add_leaky_relu(
        pt.gather(as_source, sources),
        pt.segment_broadcast(as_target, boundaries, len(sources)),
        SLOPE,
    )
    shares = pt.segment_softmax(scores, boundaries)
    received = pt.weighted_gather_sum(values, shares, sources, boundaries)
    hidden = pt.add_leaky_relu(received.flatten(1), bias, SLOPE)
    pooled = pt.reduce_slice_mean(hidden, batch.node_boundaries)
    return functional.cross_entropy(linear(pooled, classifier), labels)


def _sum_by(ids: Tensor, rows: Tensor, count: int) -> Tensor:
    return rows.new_zeros(count, *rows.shape[1:]).index_add_(0, ids, rows)


def with_torch(
    batch: Batch,
    features: Tensor,
    weight: Tensor,
    attention: Tensor,
    bias: Tensor,
    classifier: Tensor,
    labels: Tensor,
    linear: Function = functional.linear,
) -> Tensor:
    values, as_source, as_target = project(features, weight, attention, linear)
    sources, targets, nodes = batch.sources, batch.targets, len(features)
    scores = functional.leaky_relu(
        as_source.index_select(0, sources) + as_target.index_select(0, targets), SLOPE
    )
    largest = torch.zeros_like(as_target).scatter_reduce_(
        0, targets.unsqueeze(1).expand_as(scores), scores.detach(), "amax", include_self=False
    )
    powers = (scores - largest.index_select(0, targets)).exp()
    shares = powers / _sum_by(targets, powers, nodes).index_select(0, targets)
    received = _sum_by(targets, shares.unsqueeze(-1) * values.index_select(0, sources), nodes)
    hidden = functional.leaky_relu(received.flatten(1) + bias, SLOPE)
    counts = batch.node_boundaries.diff().unsqueeze(1)
    pooled = _sum_by(batch.graph_ids, hidden, len(labels)) / counts.clamp(min=1)
    return functional.cross_entropy(linear(pooled, classifier), labels)


def random_batch(sizes: Sizes, device: str) -> Batch:
    """In-degrees follow a power law: a few nodes have thousands of edges, and many have none."""
    graph_ids = torch.multinomial(torch.rand(sizes.graphs) + 0.1, sizes.nodes, True).sort().values
    node_boundaries = torch.searchsorted(graph_ids, torch.arange(sizes.graphs + 1))
    appeal = (torch.randperm(sizes.nodes) + 1.0) ** -0.8
    targets = torch.multinomial(appeal, sizes.edges, True).sort().values
    edge_boundaries = torch.searchsorted(targets, torch.arange(sizes.nodes + 1))
    graphs = graph_ids[targets]
    draws = torch.randint(1 << 62, [sizes.edges])
    sources = node_boundaries[graphs] + draws % node_boundaries.diff()[graphs]
    lists = sources, targets, edge_boundaries, graph_ids, node_boundaries
    return Batch(*(ids.to(device) for ids in lists))


def make_inputs(sizes: Sizes, device: str) -> Inputs:
    def parameter(*shape: int) -> Tensor:
        return (torch.randn(shape, device=device) / shape[-1] ** 0.5).requires_grad_()

    width = sizes.heads * sizes.depth
    return {
        "batch": random_batch(sizes, device),
        "features": torch.randn(sizes.nodes, sizes.channels, device=device),
        "weight": parameter(width, sizes.channels),
        "attention": parameter(2, sizes.heads, sizes.depth),
        "bias": parameter(width),
        "classifier": parameter(sizes.classes, width),
        "labels": torch.randint(sizes.classes, [sizes.graphs], device=device),
    }


if __name__ == "__main__":
    compare(Sizes(), make_inputs, torch=with_torch, op_by_op=op_by_op, phi=with_phi)

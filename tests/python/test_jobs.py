"""The jobs of examples/jobs at small sizes, and the benchmark that times them."""

import dataclasses
import runpy
import sys
from functools import partial

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("torchvision")

from benchmarks.jobs import measure, report  # noqa: E402
from benchmarks.jobs.catalog import JOBS  # noqa: E402
from benchmarks.jobs.figures import REST, WHOLE, replayed  # noqa: E402
from benchmarks.jobs.without_products import without_products  # noqa: E402
from examples.jobs.training import (  # noqa: E402
    in_float64,
    relative_error,
    same_bits,
    step,
    tracked,
)

IN_PYTHON = {name: job for name, job in JOBS.items() if callable(job.ours)}
each_job = pytest.mark.parametrize("job", IN_PYTHON.values(), ids=IN_PYTHON)


def small_problem(job, device):
    torch.manual_seed(1)
    inputs = job.make_inputs(job.small_sizes, device)
    return inputs, torch.randn_like(job.eager(**inputs))


@each_job
def test_gradients_match_float64(job, device):
    inputs, out_grad = small_problem(job, device)
    expected = step(job.reference or job.eager, in_float64(inputs), out_grad.double())
    assert all(tensor.count_nonzero() > 0 for tensor in expected)
    for version in (job.ours, *job.others.values()):
        assert relative_error(step(version, inputs, out_grad), expected) < 1e-5
        assert (
            relative_error(step(version, in_float64(inputs), out_grad.double()), expected) < 1e-12
        )


@each_job
def test_two_runs_give_the_same_bits(job, device):
    run = partial(step, job.ours, *small_problem(job, device))
    assert same_bits(run(), run())


@each_job
def test_a_graph_replays_the_step_on_new_values(job, gpu):
    inputs, out_grad = small_problem(job, gpu)
    run = partial(step, job.ours, inputs, out_grad)
    before, replay = run(), measure.captured(run)
    for tensor in tracked(inputs):
        tensor.detach().mul_(0.75)
    assert same_bits(replay(), run())
    assert not same_bits(replay(), before)


@pytest.mark.parametrize("name", IN_PYTHON)
def test_the_example_runs_as_a_program(name, monkeypatch, capsys):
    sizes = dataclasses.asdict(JOBS[name].small_sizes)
    options = [f"--{option}={size}" for option, size in sizes.items()]
    monkeypatch.setattr(sys, "argv", [name, "--device=cpu", *options])
    runpy.run_path(sys.modules[f"examples.jobs.{name}"].__file__, run_name="__main__")
    last_line = capsys.readouterr().out.splitlines()[-1]
    assert float(last_line.split()[2]) < 1e-4
    assert last_line.endswith("the same bits")


@pytest.mark.parametrize("side", ["ours", "eager"])
def test_stand_ins_leave_out_the_products_and_nothing_else(side):
    job = JOBS["detection_head"]
    function, (inputs, out_grad) = getattr(job, side), small_problem(job, "cpu")
    run = without_products(function, inputs, out_grad, lambda cut: cut)
    with torch.autograd.profiler.profile() as profile:
        loss, features_grad, weight_grad, result_grad = run()
    assert not [event.name for event in profile.function_events if event.name.endswith("mm")]
    assert same_bits([loss, features_grad], step(function, inputs, out_grad)[:2])
    assert weight_grad is None
    assert result_grad.count_nonzero() > 0


def test_the_lstm_and_its_peers_match_float64(device):
    job = JOBS["lstm"]
    if job.ours.find() is None:
        pytest.skip("the examples are not built")
    figures = measure.measure(job, job.small_sizes, ["eager"], device)
    assert list(figures) == ["phi", "eager", "nn.LSTM"]
    assert all(0 < side.error < 1e-5 for side in figures.values())
    assert figures["phi"].same_bits
    graphs = [replayed(REST), replayed(WHOLE)] if device == "cuda" else []
    assert set(figures["phi"].microseconds) == {REST, WHOLE, *graphs}


def test_stand_ins_keep_the_gradient_through_a_loop():
    job = JOBS["lstm"]
    inputs, out_grad = small_problem(job, "cpu")
    out, x_grad, *_ = without_products(job.eager, inputs, out_grad, lambda cut: cut)()
    assert relative_error([out, x_grad], step(job.eager, inputs, out_grad)[:2]) < 1e-6


def test_peak_memory_is_the_most_held_at_once(device):
    def run():
        torch.empty(1 << 20, dtype=torch.uint8, device=device)
        return [torch.empty(1 << 20, dtype=torch.uint8, device=device) for _ in range(2)]

    assert measure.with_peak_bytes(run, device)[1] == 2 << 20


def test_the_benchmark_refuses_a_wrong_result():
    job = JOBS["pyramid_pooling"]
    wrong = dataclasses.replace(job, ours=lambda **inputs: 1.01 * job.ours(**inputs))
    with pytest.raises(AssertionError, match="from the float64 reference"):
        measure.measure(wrong, job.small_sizes, [], "cpu")


def test_a_saved_run_is_published_in_its_section(device, tmp_path, monkeypatch):
    job = JOBS["detection_head"]
    figures = measure.measure(job, job.small_sizes, ["eager"], device)
    report.Run(device, "A machine", {job.title: figures}).save(tmp_path / "run.json")
    page = tmp_path / "page.md"
    page.write_text(f"Before\n<!-- jobs-{device} -->\nStale\n<!-- end -->\nAfter\n")
    monkeypatch.setattr(report, "PAGE", page)
    report.publish(report.Run.load(tmp_path / "run.json"))
    ours, eager = (figures[side].microseconds[REST] for side in ("phi", "eager"))
    text = page.read_text()
    assert f"| Best peer / phi | **{eager / ours:.2f}** |" in text
    assert ("Before" in text, "Stale" in text, "After" in text) == (True, False, True)

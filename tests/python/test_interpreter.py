"""Living inside CPython: the GIL, threads at exit, small stacks and pickle."""

import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

import phi_kernels as pk


def exit_status(script):
    prelude = "import threading, time, numpy as np, phi_kernels as pk\n"
    return subprocess.run([sys.executable, "-c", prelude + script], timeout=60).returncode


@pytest.mark.parametrize("call", ["pk.exp(x)", "pk.full([1 << 17], 1)", "pk.scale(x[:4], x[:1])"])
def test_python_may_exit_while_daemon_threads_are_in_calls(call):
    script = (
        f"def loop(x):\n  while True: {call}\n"
        "for _ in range(2):\n"
        "  threading.Thread(target=loop, args=[np.ones(1 << 17)], daemon=True).start()\n"
        "time.sleep(0.05)"
    )
    assert [exit_status(script) for _ in range(3)] == [0] * 3


def test_threads_may_make_their_first_calls_at_once():
    script = (
        "import sys\n"
        "sys.setswitchinterval(1e-6)\n"
        "start = threading.Barrier(8)\n"
        "def run(): start.wait(), pk.full([1], 1, 'int8', 'cpu')\n"
        "for _ in range(8): threading.Thread(target=run).start()"
    )
    assert [exit_status(script) for _ in range(3)] == [0] * 3


def test_a_call_with_small_inputs_and_a_large_result_releases_the_gil():
    may_run, has_run = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    interval = sys.getswitchinterval()
    pk.full([1], 1)
    # The other thread then gets its turn only if this one gives the GIL up.
    sys.setswitchinterval(1000)
    try:
        other.start()
        may_run.set()
        assert any(pk.full([1 << 20], 1) is None or has_run.is_set() for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_deepest_calls_fit_in_the_stack_that_the_manual_states():
    script = (
        "x, cuts = np.ones((100_000, 5)), np.array([0, 3, 100_000])\n"
        "def run():\n"
        "  pk.segment_softmax(x, cuts), pk.softmax(x, 0), pk.multiply_grad(x, x[0], x)\n"
        "  done.append(True)\n"
        "done = []\n"
        "threading.stack_size(512 << 10)\n"
        "thread = threading.Thread(target=run)\n"
        "thread.start(), thread.join()\n"
        "assert done"
    )
    assert exit_status(script) == 0


def test_functions_pickle_by_name():
    assert pickle.loads(pickle.dumps(pk.add)) is pk.add
    assert pk.add_.__qualname__ == "add_"


def test_running_out_of_memory_in_an_argument_stays_a_memory_error():
    class Vast:
        def tolist(self):
            raise MemoryError

    with pytest.raises(MemoryError):
        pk.sum(np.ones(1), Vast())

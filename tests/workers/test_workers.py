"""Workers keep their limits and their order, and leave no process behind."""

import itertools
import math
import os
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from certify.language import InputError, parse_claim
from certify.workers.child import CROWDED, MAX_MEMORY, Stopped
from certify.workers.pool import in_order
from certify.workers.process import INSPECTED, Worker

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")


@pytest.fixture
def worker():
    with Worker() as started:
        yield started


def test_time_limit_holds_inside_c_code(worker):
    """No Python signal handler runs during `sum(range(...))`."""
    with pytest.raises(Stopped, match="time limit"):
        worker.call(sum, range(10**15), seconds=0.1)
    assert worker.call(math.factorial, 5, seconds=30) == 120


@linux_only
def test_waiting_for_the_processor_does_not_count_as_time(worker):
    assert worker.call(time.sleep, 0.5, seconds=0.1) is None


def test_a_function_may_be_named(worker):
    assert worker.call("math:factorial", 5, seconds=30) == 120


def test_a_crash_costs_one_call(worker):
    with pytest.raises(Stopped, match="crashed"):
        worker.call(os.abort, seconds=30)
    assert worker.call(abs, -1, seconds=30) == 1


def test_a_worker_killed_while_idle_costs_nothing(worker):
    process = worker.start()
    process.kill()
    process.wait()
    assert worker.call(abs, -1, seconds=30) == 1


@linux_only
def test_memory_is_limited(worker):
    with pytest.raises(Stopped, match="memory limit"):
        worker.call(bytearray, MAX_MEMORY, seconds=30)


def test_a_worker_that_has_kept_much_is_replaced(worker):
    first = worker.call(os.getpid, seconds=30)
    assert {worker.call(os.getpid, seconds=30) for _ in range(INSPECTED)} == {first}
    worker.call(exec, f"import sys; sys.kept = [object() for _ in range({CROWDED})]", {}, seconds=30)
    assert len({worker.call(os.getpid, seconds=30) for _ in range(INSPECTED)}) == 2


def test_errors_reach_the_caller_and_the_process_is_kept(worker):
    before = worker.call(os.getpid, seconds=30)
    with pytest.raises(InputError, match="claim:1:"):
        worker.call(parse_claim, "x >", seconds=30)
    with pytest.raises(Stopped, match=r"internal error.*invalid literal"):
        worker.call(int, "x", seconds=30)
    assert worker.call(os.getpid, seconds=30) == before


def test_what_a_library_prints_is_kept_out_of_the_replies(worker):
    assert worker.call(os.write, 1, b"noise", seconds=30) == 5


@linux_only
def test_a_busy_worker_dies_with_its_parent():
    script = (
        "from certify.workers.process import INSPECTED, Worker; import os; w = Worker();"
        "print(w.call(os.getpid, seconds=30), flush=True); w.call(sum, range(10**15), seconds=600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        while child.status() != psutil.STATUS_RUNNING:
            time.sleep(0.01)
        parent.kill()
    for _ in range(1000):
        try:
            if child.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.01)
    child.kill()
    pytest.fail("the worker outlived its parent")


def test_results_come_in_the_order_of_the_tasks():
    def nap(worker, seconds):
        worker.call(time.sleep, seconds, seconds=30)
        return seconds

    naps = [0.2, 0, 0.05, 0, 0, 0.01]
    assert list(in_order(nap, naps, jobs=3)) == naps


def test_an_endless_stream_is_read_only_a_little_ahead():
    numbers = itertools.count()
    with closing(in_order(lambda _, n: n, numbers, jobs=2, backlog=5)) as results:
        assert list(itertools.islice(results, 100)) == list(range(100))
        time.sleep(0.05)
    assert next(numbers) <= 110


def test_an_error_in_reading_comes_after_the_earlier_results():
    def tasks():
        yield from (1, 2)
        raise OSError("unreadable")

    results = in_order(lambda _, n: n, tasks(), jobs=2)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(OSError, match="unreadable"):
        next(results)


def test_closing_the_results_ends_busy_workers():
    started = []

    def perform(worker, size):
        started.append(worker.start())
        return worker.call(sum, range(size), seconds=600)

    with closing(in_order(perform, [3, 10**15, 10**15], jobs=2)) as results:
        assert next(results) == 3
        while len(started) < 3:
            time.sleep(0.01)
    assert all(process.poll() is not None for process in started)

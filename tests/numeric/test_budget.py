"""Budgets count work. The clock is a backstop, and it counts CPU time."""

import time

import pytest

from certify.numeric.budget import OUT_OF_TIME, OUT_OF_WORK, Budget, Exhausted, Meter, charge, interrupted_after


def test_the_reason_says_whether_work_or_time_ran_out():
    with pytest.raises(Exhausted, match=OUT_OF_WORK):
        Meter(Budget(0.001, clock=60)).spend(1001)
    late = Meter(Budget(60, clock=-1))
    with pytest.raises(Exhausted, match=OUT_OF_TIME):
        late.spend(1000)
    assert (late.exhausted, late.reason) == (True, OUT_OF_TIME)


def test_waiting_costs_nothing():
    meter = Meter(Budget(1, clock=0.1))
    time.sleep(0.15)
    assert meter.left == 10**6


def test_a_search_is_charged_for_those_that_it_calls():
    outer, inner = Meter(Budget(1)), Meter(Budget(1), unit=50_000)
    inner.spend(2)
    with inner.paused():
        charge(7)
    assert (outer.spent, inner.spent) == (107, 2)


def test_a_share_is_given_back():
    meter = Meter(Budget(1))
    with pytest.raises(Exhausted), meter.share(0.25):
        meter.spend(300_000)
    assert meter.left == 700_000


def test_a_solver_is_interrupted_for_computing_and_not_for_waiting():
    calls = []
    with interrupted_after(0.05, lambda: calls.append("stop")):
        time.sleep(0.1)
        assert not calls
        while not calls:
            pass

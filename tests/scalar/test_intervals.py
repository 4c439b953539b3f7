"""Each interval function holds the oracle's value at the points of its operands, ends included or not."""

from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product

import pytest
from flint import arb

from benchmarks.soaking import oracle
from certify.kernel.operators import ATOMS, FUNCTIONS
from certify.kernel.scalar import intervals as iv
from certify.kernel.scalar.enclosures import precision
from tests.scalar.comparing import contains

TINY = Fraction(1, 10**30)


def intervals(marks):
    """Every interval between two marks or infinity, with points in it at and beside its ends."""
    marks = [Fraction(q) for q in marks]
    found = [(iv.between(q, q), [q]) for q in marks]
    for (a, b), a_open, b_open in product(combinations([None, *marks, None], 2), (False, True), (False, True)):
        if (a is not None or a_open) and (b is not None or b_open):
            x = iv.Interval(
                iv.BELOW if a is None else iv.End(*a.as_integer_ratio(), a_open),
                iv.ABOVE if b is None else iv.End(*b.as_integer_ratio(), b_open),
            )
            near = [q + step for q in (a, b) if q is not None for step in (TINY, -TINY)]
            found.append((x, [q for q in (*marks, *near, Fraction(-99), Fraction(99)) if contains(x, q)]))
    return found


FEW, MANY = intervals(["-2", "0", "1/2"]), intervals(["-5", "-1", "0", "1/4", "3/2", "2", "4"])


def check(found, function, *points):
    for xs in product(*points):
        with suppress(oracle.Undefined, oracle.Unsure):
            assert contains(found, function(*xs)), xs


@pytest.mark.parametrize(
    ("op", "function"), [("add", iv.add), ("mul", iv.multiply), ("max", iv.maximum)], ids=["add", "mul", "max"]
)
def test_operations_on_two_intervals(op, function):
    for (x, xs), (y, ys) in product(FEW, FEW):
        check(function(x, y), lambda a, b: oracle.operation(op, a, b), xs, ys)


def test_a_combination_is_a_sum_of_multiples():
    for (x, xs), (y, ys) in product(FEW, FEW):
        check(iv.combination([(x, 3), (y, -2)], 5), lambda a, b: (3 * a - 2 * b) / 5, xs, ys)


def test_meet_holds_just_the_common_points():
    for (x, xs), (y, ys) in product(FEW, FEW):
        both = iv.meet(x, y)
        assert all(contains(both, q) == (contains(x, q) and contains(y, q)) for q in xs + ys)
        assert iv.is_empty(both) != any(contains(both, q) for q in xs + ys)


@pytest.mark.parametrize("name", [op for op, row in ATOMS.items() if row.arity == 1 and op in FUNCTIONS])
def test_functions(name):
    for x, xs in MANY:
        check(iv.image(name, x), lambda a: oracle.operation(name, a), xs)


@pytest.mark.parametrize(("name", "function"), [("lgamma", oracle.mp.loggamma), ("digamma", oracle.mp.digamma)])
def test_gamma_functions(name, function):
    with oracle.mp.workprec(200):
        for x, xs in intervals(["0", "1/4", "1.46", "2", "4"]):
            check(iv.image(name, x), lambda a: function(oracle.real(a)), [q for q in xs if q > 0])


@pytest.mark.parametrize("e", ["1", "2", "3", "-1", "-2", "-3", "1/2", "-1/2", "2/3", "701", "700", "1/701"])
def test_powers(e):
    exponent = Fraction(e)
    for x, xs in MANY:
        found = iv.power(x, int(exponent) if exponent.denominator == 1 else exponent)
        check(found, lambda a: oracle.power(a, exponent), xs)


def test_scaling_signs_and_integers():
    for x, xs in MANY:
        check(iv.scale(x, -3, 2), lambda a: a * -3 / 2, xs)
        check(iv.whole(x), lambda a: a, [q for q in xs if q.denominator == 1])
        assert all(q * iv.sign(x) >= 0 for q in xs)
        for relation, compare in oracle.RELATIONS.items():
            assert iv.holds(x, relation) == all(compare(q, 0) for q in xs)


def test_exact_ends_stay_exact():
    assert iv.power(iv.between(4, 9, True), Fraction(-1, 2)) == ((1, 3, True), (1, 2, True))
    assert iv.whole(iv.between(0, 3, True)) == iv.between(1, 2)
    assert iv.multiply(iv.between(0, 0), iv.LINE) == iv.between(0, 0)


@pytest.mark.parametrize("q", [Fraction(3) ** e * sign for e in (-3000, -700, 700, 3000) for sign in (1, -1)], ids=hash)
def test_long_and_extreme_ends_move_outward(q):
    assert contains(iv.shortened(iv.between(q, q)), q)
    with precision(80):
        assert contains(iv.of_ball(arb(q.numerator) / q.denominator), q)


def test_a_ball_that_is_not_finite_is_the_whole_line():
    assert iv.of_ball(arb("nan")) == iv.of_ball(arb(0, "inf")) == iv.LINE

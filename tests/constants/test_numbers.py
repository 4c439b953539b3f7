"""The numerical helpers, against values that are known exactly."""

from fractions import Fraction
from random import Random

import pytest
from flint import arb, fmpq

from certify.algebra.building import midpoint, rounded
from certify.kernel.printing import show
from certify.kernel.terms import variable
from certify.language import parse_term
from certify.numeric.balls import Evaluator, number_of
from certify.numeric.recognition import recognised


def value(text):
    return number_of(parse_term(text, {}))


@pytest.mark.parametrize(
    "text", ["-22/7", "2 + sqrt(2)", "sqrt(64 + 8/log(2))", "8 + 8/(1 + log(2))", "1 - 1/e", "2/pi^2", "log(5)"]
)
def test_closed_forms_are_recognised(text):
    assert show(recognised(value(text), 100)) == text


def test_other_numbers_are_not():
    assert [recognised(value(f"sin({k})*gamma(1/{k + 2})"), 100) for k in range(1, 30)] == [None] * 29


def test_rounding_goes_to_the_side_that_is_asked_for():
    random = Random(1)
    for _ in range(300):
        x = fmpq(random.randint(-(10**9), 10**9), 10 ** random.randint(0, 30))
        low, high = (rounded(arb(x), 7, side).data for side in (-1, 1))
        assert low < x < high and high - low <= abs(x) * fmpq(2, 10**6)


@pytest.mark.parametrize("body", ["1/i", "3/i^2", "sqrt(i)", "2/3^i", "5", "i/2^i"])
def test_long_sums_agree_with_their_terms(body):
    terms = [parse_term(f"sum({body}, i, {low}, {low + 9})", {}) for low in range(2, 200, 10)]
    assert abs(value(f"sum({body}, i, 2, 201)") / sum(map(number_of, terms)) - 1) < 1e-13


def test_numbers_too_large_to_write_out_are_handled():
    x, huge = variable("x"), arb((1, 10**40))
    assert Evaluator({x: huge}).value(parse_term("ceil(x)", {"x": x})) == huge
    assert 0 < midpoint(1 / huge) < Fraction(1, 10**1000)


def test_floor_at_an_edge():
    assert value("floor(8*log(exp(3)))") == 24

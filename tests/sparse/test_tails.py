"""mpmath's enclosures of tails and counts, against Arb and exact sums."""

from decimal import Decimal
from fractions import Fraction
from math import comb

import pytest
from flint import arb, ctx, fmpq

from certify.sparse import tails
from certify.sparse.results import Ratio


@pytest.fixture(autouse=True)
def precise():
    with ctx.workprec(400):
        yield


def encloses(ratio, value):
    low, high = (arb(fmpq(*end.as_integer_ratio())) for end in ratio)
    return low <= value <= high and high < low * 1.0011


@pytest.mark.parametrize("x", [Fraction(0), Fraction(1, 2**52), Fraction(1), Fraction(7, 3), Fraction(10**5)])
def test_the_exponential_is_enclosed(x):
    found, true = tails.exp(tails.iv.mpf(x.numerator) / x.denominator), arb(fmpq(x.numerator, x.denominator)).exp()
    low, high = (arb(int(mantissa)) * arb(2) ** exponent for _, mantissa, exponent, _ in found._mpi_)
    assert low <= true <= high < low * (1 + arb(2) ** -80)


@pytest.mark.parametrize("k", [1, 3, 100, 2000])
@pytest.mark.parametrize("u", tails.LEVELS)
def test_the_tail_is_the_incomplete_gamma_function(k, u):
    level = arb(fmpq(u.numerator, u.denominator))
    tail = (k + (2 * k * level).sqrt() + level).gamma_upper(k, regularized=1)
    assert encloses(tails.check_tail(k, u).ratio, tail * level.exp())


@pytest.mark.parametrize(("d", "k"), [(2, 1), (20, 10), (10**9, 10), (300, 100)])
def test_the_counts_are_the_sums_of_binomial_coefficients(d, k):
    check, total = tails.check_count(d, k), sum(comb(d, m) for m in range(2 * k + 1))
    sauer = (arb.const_e() * d / (2 * k)) ** (2 * k)
    assert encloses(check.single, comb(d, 2 * k) / sauer)
    assert encloses(check.supports, total / sauer)
    assert encloses(check.exponential, total / (2 * k * (arb.const_e() * d / k).log()).exp())


def test_a_ratio_that_may_exceed_one_is_not_confirmed():
    check = tails.check_tail(1, Fraction(1))
    assert check.holds
    assert not check._replace(ratio=Ratio(Decimal("0.9999"), Decimal("1.001"))).holds

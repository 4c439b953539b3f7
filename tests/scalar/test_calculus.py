"""Derivatives, limits and enclosures, against the oracle."""

from fractions import Fraction

import pytest
from flint import arb, arb_series

from benchmarks.soaking import oracle
from certify.kernel.errors import Rejected
from certify.kernel.scalar import enclosures
from certify.kernel.scalar.calculus import derivative, limit
from certify.kernel.scalar.context import Comparison
from certify.kernel.scalar.enclosures import ball, coefficients, cross_checked, evaluate, precision
from certify.kernel.scalar.intervals import of_ball
from certify.kernel.scalar.normal import Substitution
from certify.kernel.scalar.rules.boxes import halves, holds_on
from tests.scalar.comparing import close, contains
from tests.scalar.notation import atom, poly, sequent

X, Y = atom("x"), atom("y")
SMOOTH = ["x^3*y - 2*x", "1/(x + 1)", "sqrt(x^2 + 1)", "x^(-2/3)", "exp(x*y)", "2^x", "log(x + 2)/x", "gamma(x)"]
SMOOTH += ["sin(2*x)", "cos(x^2)", "tan(x)", "atan(x/3)", "erfc(2*x)", "tanh(x)", "floor(y)*x", "(x - 3)^-3", "pi*x^5"]
POINT = {"x": Fraction(7, 10), "y": Fraction(-3, 2)}


def normalised(s):
    return Substitution(s.ctx, {})(s.goal.poly)


@pytest.mark.parametrize("term", SMOOTH)
def test_derivatives_agree_with_difference_quotients(term):
    p, h = poly(term), Fraction(1, 10**20)
    for _ in range(3):
        after, before = (oracle.real(oracle.polynomial(p, POINT | {"x": POINT["x"] + step})) for step in (h, -h))
        p = derivative(p, X)
        assert abs((after - before) / oracle.real(2 * h) - oracle.real(oracle.polynomial(p, POINT))) < 1e-30


@pytest.mark.parametrize("term", [*SMOOTH, "log(gamma(x))"])
def test_balls_and_series_hold_the_derivatives(term):
    p = derivative(poly(term), X)
    with precision(100, 4):
        series = evaluate(p, {X: arb_series([ball(POINT["x"]), 1]), Y: ball(POINT["y"])})
        for factorial, coefficient in zip((1, 1, 2, 6), coefficients(series, 4), strict=True):
            expected = oracle.polynomial(p, POINT)
            for found in (coefficient * factorial, evaluate(p, {X: ball(POINT["x"]), Y: ball(POINT["y"])})):
                assert found.rad() < 1e-15 and contains(of_ball(found), expected)
            p = derivative(p, X)


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        ("1/x", "may vanish"),
        ("sqrt(x)", "not shown positive"),
        ("sqrt(floor(x + 1/2))", "not shown positive"),
        ("log(x)", "not shown positive"),
        ("gamma(1 - 10^10*x)", "not shown positive"),
        ("y", "no numerical value"),
        ("sum(i, i, 1, floor(x))", "no numerical value"),
        ("exp(exp(exp(exp(x + 9))))", "too large"),
    ],
)
def test_an_enclosure_promises_definedness(term, reason):
    with precision(64), pytest.raises(Rejected, match=reason):
        evaluate(poly(term), {X: arb(0, 1e-9)})


@pytest.mark.parametrize("term", ["abs(x)", "floor(x)", "max(x, 1)"])
def test_a_series_promises_smoothness(term):
    with precision(64), pytest.raises(Rejected, match="not smooth"):
        evaluate(poly(term), {X: arb_series([5, 1])})


def test_libraries_that_disagree_stop_the_check(monkeypatch):
    monkeypatch.setattr("mpmath.libmp.mpf_exp", lambda x, bits: x)
    with precision(64), pytest.raises(Rejected, match="disagree"):
        cross_checked("exp", arb(1))


@pytest.mark.parametrize(("bits", "terms"), [(1, 1), (enclosures.MAX_PRECISION + 1, 1), (64, 0), (64, 65)])
def test_precision_is_limited(bits, terms):
    with pytest.raises(Rejected, match="out of range"), precision(bits, terms):
        pass


@pytest.mark.parametrize("order", [0, 1, 2, 3, 6])
@pytest.mark.parametrize("term", [*SMOOTH, "-(x - 3/4)^2", "-(x - 3/4)^4", "(x - 3/4)^3", "(x - 3/4)^2", "x*y^2"])
def test_no_enclosure_passes_a_value_that_is_taken(term, order):
    for p in (poly(term), -poly(term)):
        box = ((X, Fraction(1, 2), Fraction(1)), (Y, Fraction(-2), Fraction(1)))[: 1 + (Y in p.variables)]
        grid = [{"x": Fraction(i, 8), "y": Fraction(j)} for i in range(4, 9) for j in range(-2, 2)]
        least = Fraction(str(min(oracle.real(oracle.polynomial(p, point)) for point in grid)))
        assert not holds_on(Comparison(p - least - Fraction(1, 10**9), ">="), box, order, 64)
        assert holds_on(Comparison(p - least + 1000, ">"), box, order, 64)


@pytest.mark.parametrize(("low", "high"), [(-1, 3), (1, 10**6), (-(10**6), -1), (0, 100)])
def test_halves_meet_inside_the_box(low, high):
    ((_, a, b),), ((_, c, d),) = halves(((X, Fraction(low), Fraction(high)),), 0)
    assert low == a < b == c < d == high


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("x*log(x) + 3", "3"),
        ("x^x", "1"),
        ("1/log(x)", "0"),
        ("log(x)/(1 + log(x))", "1"),
        ("log(x)^2/(1 + log(x))^2 - log(x)^3/(1 + 2*log(x))^3", "7/8"),
        ("exp(-1/x)/x^9", "0"),
        ("exp(-log(x)^2)/x^9", "0"),
        ("x^(y + 1)/x", "0"),
        ("x*sqrt(4/x^2 + 1)", "2"),
        ("y/(2 + x)", "y/2"),
        ("exp(y + x)*cos(x) + sin(x)", "exp(y)"),
        ("log(y + x) + gamma(y + x)", "log(y) + gamma(y)"),
        ("atan(1/x) - 3*atan(log(x))", "2*pi"),
        ("erfc(1/x) + 3*erfc(log(x)) + erfc(x)", "7"),
        ("sqrt(x + x^2) + atan(x)", "0"),
    ],
)
def test_limits_at_zero(term, expected):
    p, point = sequent(f"x > 0; y > 0; {term} > 0"), {"y": Fraction(3)}
    found = limit(sequent("y > 0; y > 0").ctx, normalised(p), X)
    assert close(oracle.polynomial(found, point), oracle.polynomial(poly(expected), point))


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        ("1/x", "may be infinite"),
        ("log(x)", "may be infinite"),
        ("sin(x)/x", "may be infinite"),
        ("exp(1/x)*x^9", "may diverge"),
        ("exp(-z/x)", "may diverge"),
        ("x^y/x", "may diverge"),
        ("x^z", "may diverge"),
        ("exp(-sqrt(1 - log(x)))/x", "too slowly"),
        ("1/(z*log(x) + 1)", "may vanish"),
        ("x/(x + z)", "may tend to 0"),
        ("x/sin(x)", "may tend to 0"),
        ("log(sin(x))", "may tend to 0"),
        ("gamma(x + z - y + 1)", "may tend to 0"),
        ("sin(1/x)", "may diverge"),
        ("atan(z/x)", "may diverge"),
        ("floor(1/2 - x)", "may not be continuous"),
        ("z^x", "may not be continuous"),
    ],
)
def test_a_doubtful_limit_is_refused(term, reason):
    with pytest.raises(Rejected, match=reason):
        limit(sequent("y > 0; z >= 0; y > 0").ctx, normalised(sequent(f"x > 0; y > 0; {term} > 0")), X)


def test_an_argument_that_diverges_needs_a_direction():
    with pytest.raises(Rejected, match="unknown direction"):
        limit(sequent("z != 0; z != 0").ctx, poly("atan(z/x)"), X)

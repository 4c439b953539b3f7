"""Normal forms, ranges, definedness and substitution, against the oracle at points of their contexts."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest

from benchmarks.soaking import oracle
from benchmarks.soaking.claims import INTEGERS, REALS, points, random_bounds, random_term, stated, text
from certify.kernel.scalar import defined
from certify.kernel.scalar.factoring import factor, is_zero
from certify.kernel.scalar.normal import Substitution
from certify.kernel.scalar.sequents import Sequent, meeting, needs
from certify.kernel.scalar.translation import context_of, value
from certify.kernel.terms import TRUE, Claim, make, substitute
from tests.scalar.comparing import close, contains
from tests.scalar.notation import atom, fact, poly, sequent

# Each is read as `assumptions; term`. Together they reach every branch of every normal form.
TERMS = """
sqrt(x^2) | sqrt(x^3) | sqrt(x*y) | sqrt(-x*y) | sqrt(x^2*y) | sqrt(x^3*y^3) | x <= 0; sqrt(x*y) | x < 0; sqrt(x*y)
x >= 0; sqrt(x*y) | (x*y)^(-1/2) | sqrt(x^2 - 2*x + 1) | sqrt(12*x) | sqrt(0*x) | (x^2)^(3/2) | (-x)^(1/3) | (1/x)^(1/2)
x < 1; 1/(x - 1) | x < 1; 1/(x - 1)^2 | x < -1; 1/(x^2 + x) | 1/(1/x + 1/y) | 1/(sqrt(x) + x) | 1/(x - y) | 2^(-3/2)
1/(sqrt(2) + 1) | (x + 1)^70 | abs(x)^3 | abs(x)^(5/2) | (2*x)^-2 | x/(x*y^2)^-1 | 1/(x^2 - y^2) | 1/(x^(1/2) - 1)^3
log(x^2) | log(x*y) | log(-6*x) | x < 0; log(x*y) | log(x^3/y) | log(exp(x)*sqrt(2)) | log(x^2 - 1) | log2(x) | log(2/3)
exp(2*log(x) + y) | exp(-log(x)/2) | exp(x/(x + 1)) | exp(3*x^2*y/(2*x - 3)^2) | exp(x/(y + 1)) | e^x | x^y | x > 0; x^y
(-1)^x | (-1)^(n/2 + 1) | (-1)^(3*n*k - 2*k + n - 1) | (-1)^(2*x + 1)
(-1)^n | (-1)^(2*n) | (-1)^(2*n + 1) | x < 0; x^n | x = 0; x^y | x = 0; y > 0; x^y | x >= 0; x^y | x <= 0; x^n | 2^n
abs(-3*x*y) | x <= 0; abs(x) | x <= 0; abs(x*y) | abs(x^2*y) | abs(sqrt(x)*y) | abs(1 - x) | abs(y/x^3) | max(x, y)
x <= 0; max(x, 0) | x >= 1; min(x, 1) | max(x, 1) - min(y, 2) | floor(x + n + 3/2) | floor(n/2) | ceil(x - 1/3)
0 <= x < 1; floor(x) | 0 <= x <= 1; floor(x) | 0 < x <= 1; ceil(x) | floor(2^n) | n >= 0; floor(2^n) | floor(n^-1)
floor(abs(n)) | floor(abs(x)) | floor(max(n, x)) | n >= 0; floor(sqrt(n)) | floor(gamma(x)) | floor(factorial(n)/2)
n >= 0; floor(x^n) | x >= 0; floor(2^x) | n >= 0; floor(2^(n/2)) | n >= 2; k >= 2; floor(exp(log(n)*log(k)))
x^0 | x >= -1; gamma(x + 2) | x = 0 or x = 1; gamma(x)
gamma(x + 3) | x > 0; gamma(x + 3) | x >= 0; gamma(x + 1) | gamma(x - 2) | gamma(7/2) | gamma(1) | gamma(5)
factorial(n) | factorial(n - 1) | n >= 0; factorial(n + 2) | binomial(n, k) | binomial(n, 3) | k <= n; binomial(n, k)
binomial(n, n - 2) | binomial(n, n + 1) | k >= n; binomial(n, k) | k <= n + 1; binomial(n, k) | binomial(5, 2)
binomial(2, 5) | sin(x + pi/2) | cos(pi - x) | sin(-x) | cos(-x) | sin(3*pi/2 - x) | cos(pi/3) | sin(7*pi/6) | tan(pi/4)
sin(pi/3) + cos(pi/6) | sin(pi/5 - x) | tan(x) | atan(-x) | atan(1) | atan(-1) | atan(0) | erfc(-x) | x <= 0; erfc(x)
erf(x) | erfc(0) | sinh(x) | cosh(x - y) | tanh(x) | sum(x, i, k, n) | sum(1/x, i, 1, n) | sum(sqrt(x)*i, i, 1, n)
n >= 1; sum(i/x, i, 1, n) | n >= 0; sum(x^2, i, 1, n) | n >= -1; sum(1, i, 1, n) | n <= 1; sum(i, i, 1, n)
n < 1; sum(i, i, 1, n) | sum(i*x, i, n, n + 2) | sum(sum(i*j, j, 1, i), i, 1, n) | sum(sum(n, i, 1, i), i, 1, n)
sum(abs(i), i, k, n) | sum(abs(i), i, 0, n) | sum(-i, i, 0, n) | sum(binomial(n, i), i, 0, n) | sum(i, i, -2, n)
sum(binomial(n, i), i, 0, n + 1) | sum(abs(i - n), i, n, n + 1) | x > 1; sum(log(x*i), i, 1, n) | sum(1/i, i, 1, 20)
x^3 <= -1; x | x^2 <= 4; x | 1/x >= 2; x | x^-2 >= 1; x | sqrt(x) < 1; x | x < 0; x^2 >= 1; x | x + y <= 1; y >= 0; x
x <= y; y - x | x = y + 1; 2*y - 2*x | x > y; x - y | x != 0; x^2 | x != 1; x >= 1; x | 2*n > 3; n | 2*n >= -3; n
3*n < 2*k; 3*n - 2*k | x*y > 0; x*y | x != 0; abs(x) | x != 0; x^n | n >= 1; log(factorial(n)) | x < 0 or x > 1; x
x >= 0; x < 0 or x > 1; x | x = 2*n; x | 2*n = k; k - 2*n | x^2 + y^2 <= 1; x | 0 < x < 2; log(gamma(x)) | exp(x) < 1; x
"""
CASES = [part.strip() for line in TERMS.strip().splitlines() for part in line.split("|")]
VALUES = {"real": [Fraction(q) for q in ("-2", "-1", "-1/3", "0", "1/4", "1", "3")], "integer": range(-2, 5)}


def check_at(ctx, assumptions, t, point):
    """At a point of the context: `defined` is right, and t has the value and lies in the range of its normal form."""
    if oracle.status(Claim(assumptions, TRUE), point) != "holds":
        return False
    with suppress(oracle.Unsure):
        assert not ctx.absurd and all(oracle.holds(known, point) for known in ctx.statements)
    try:
        try:
            expected = oracle.value(t, point)
        except oracle.Undefined:
            expected = None
        with suppress(oracle.Unsure):
            assert oracle.value(defined(t), point) == (expected is not None)
        if expected is None:
            return False
        p = value(ctx, t)
        assert contains(ctx.range(p), expected)
        assert not ctx.integral(p) or close(expected, Fraction(int(oracle.mp.nint(oracle.real(expected)))))
        assert close(oracle.polynomial(p, point), expected)
        assert close(oracle.polynomial(Substitution(ctx, {})(p), point), expected)
    except oracle.Unsure:
        return False
    return True


@pytest.mark.parametrize("case", CASES)
def test_a_normal_form_keeps_the_value(case):
    claim = stated(f"{case} = 0")
    ctx, names = context_of(claim.assumptions), [v.name for v in claim.variables]
    grid = product(*(map(Fraction, VALUES[v.sort.name]) for v in claim.variables))
    results = [check_at(ctx, claim.assumptions, claim.goal.args[0], dict(zip(names, xs, strict=True))) for xs in grid]
    assert any(results)


def test_random_terms_keep_their_values():
    rng, checked = random.Random(1), 0
    for _ in range(400):
        variables = rng.sample(REALS + INTEGERS, 2)
        t = random_term(rng, 3, variables)
        claim = Claim(random_bounds(rng, variables), make("eq", t, t))
        ctx = context_of(claim.assumptions)
        for point in points(rng, claim, 5):
            try:
                checked += check_at(ctx, claim.assumptions, t, point)
            except AssertionError as failure:
                raise AssertionError(f"{text(claim)} at {point}") from failure
    assert checked > 200


@pytest.mark.parametrize("term", ["sum(x*i, i, 1, n)", "sum(sum(x*i*j, j, 1, i), i, 1, n)", "sum(log(i + x), i, 0, n)"])
@pytest.mark.parametrize("name", ["i", "j", "#", "#'", "n"])
def test_substitution_into_a_sum_captures_no_variable(term, name):
    ctx, t = context_of([]), stated(f"{term} = 0").goal.args[0]
    new = make("var", data=(name, INTEGERS[0].sort))
    point = {name: Fraction(7), "n": Fraction(3)}
    expected = oracle.value(substitute(t, {REALS[0]: new}), point)
    assert close(oracle.polynomial(Substitution(ctx, {atom("x"): value(ctx, new)})(value(ctx, t)), point), expected)
    assert close(oracle.polynomial(value(ctx, substitute(t, {REALS[0]: new})), point), expected)


@pytest.mark.parametrize(
    ("term", "owed"),
    [
        ("x^2 + exp(x)^(1/2) + exp(-x)", []),
        ("1/x", ["x != 0"]),
        ("sqrt(x)", ["x >= 0"]),
        ("x^(-1/2)", ["x > 0"]),
        ("1/(x + 1)", ["x + 1 != 0"]),
        ("sin(log(x))", ["x > 0"]),
        ("gamma(x + 1)", ["x + 1 > 0"]),
        ("x^n", ["n >= 0"]),
        ("x^y", ["x >= 0", "y > 0"]),
        ("binomial(n, k)", ["n >= 0", "k >= 0"]),
        ("sum(i/x, i, 1, n)", ["x != 0"]),
        ("sum(i, i, 1, floor(1/x))", ["x != 0"]),
    ],
)
def test_a_polynomial_owes_its_domain(term, owed):
    assert [s.goal for s in meeting(context_of([]), needs(poly(term)), {})] == list(map(fact, owed))


def test_a_sum_owes_its_terms_on_its_whole_range():
    def is_evident(term):
        return all(s.ctx.evident(s.goal) for s in sequent("x > 0").owed(poly(term)))

    assert is_evident("sum(1/i, i, 1, n)") and not is_evident("sum(1/i, i, 0, n)")
    assert not is_evident("sum(1/(i - n), i, 1, n)")


def test_what_the_goal_needs_is_granted_only_at_the_same_point():
    s = Sequent(context_of([]), fact("log(x) + 1/y > 0"))
    assert s.owed(poly("log(x)/y")) == []
    assert [t.goal for t in s.owed(s.goal.poly, {atom("x"): poly("z")})] == [fact("z > 0")]


@pytest.mark.parametrize("term", ["x^2 - y^2", "1/x - 1/(x + 1)", "6 - 6*x^3", "x - sqrt(x)", "(1 - x)^2/(2*y - 4)"])
def test_factors_multiply_back(term):
    point = {"x": Fraction(9, 4), "y": Fraction(-5)}
    found, powers = factor(poly(term))
    for f, e in powers:
        found *= oracle.power(oracle.polynomial(f, point), Fraction(e))
    assert len(powers) > 1 and found == oracle.polynomial(poly(term), point)


def test_an_identity_is_found_over_a_common_denominator():
    assert is_zero(poly("1/(x + 1) + x/(x + 1) - 1")) and not is_zero(poly("1/(x + 1) - 1"))

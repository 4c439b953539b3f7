"""Each rule of analysis accepts a true instance, and rejects a forgery of each of its side conditions."""

from fractions import Fraction

import pytest

from certify.algebra.building import term
from certify.kernel.errors import Rejected
from certify.kernel.logic import analysis, rules
from certify.kernel.printing import show
from certify.kernel.terms import END, EXTENDED, INTEGER, REAL, arrow, bind, variable
from certify.language.claims import parse_term

SORTS = {"n": INTEGER, "end": END, "big": EXTENDED, "f": arrow(REAL, REAL)}
NAMES = {name: variable(name, SORTS.get(name, REAL)) for name in ("a", "b", "x", *SORTS)}
X, FAR = NAMES["x"], "limit_below(0, t, infinity)"


def read(text):
    return parse_term(text, NAMES)


def facts(*texts):
    return [rules.assume(read(text)) for text in texts]


def defined(text):
    """A fact that states all that the body of a binder owes."""
    return [rules.assume(analysis.defined(analysis.twin(read(text))))]


def rejected(rule, *arguments):
    with pytest.raises(Rejected):
        rule(*arguments)


def test_conclude_needs_the_hypotheses_and_a_defined_conclusion():
    (general,) = facts("forall u: u > 1 => u^2 > 1")
    fact = analysis.conclude(general, [read("a")], facts("a > 1"))
    assert show(fact.formula) == "a^2 > 1"
    assert fact.hypotheses == {general.formula.plain, read("a > 1")}
    rejected(analysis.conclude, general, [read("a")], facts("b > 1"))
    rejected(analysis.conclude, general, [read("a"), read("a")], facts("a > 1"))
    rejected(analysis.conclude, *facts("forall u: u^2 >= 0"), [read("1/a")], [])
    rejected(analysis.conclude, *facts("forall k : integer: k^2 >= k"), [read("1/2")], [])
    rejected(analysis.conclude, *facts("forall u: 0*u = 0"), [read("series(1/k, k, 1)")], defined("series(1/k, k, 1)"))


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("derivative(abs(t), t, a)", ["abs(a) != 0"]),
        ("derivative(sqrt(t), t, a)", ["a >= 0", "a != 0"]),
        ("derivative(log(t), t, a)", ["a > 0", "a != 0"]),
        ("derivative(1, t, 1/a)", ["a != 0"]),
        ("derivative(f(t)^2, t, a)", ["derivative_exists(f(t), t, a)"]),
    ],
)
def test_differentiate_needs_each_condition(text, needed):
    assert analysis.differentiate(read(text), facts(*needed)).formula.args[0].op == "derivative_exists"
    for missing in needed:
        rejected(analysis.differentiate, read(text), facts(*(other for other in needed if other != missing)))


def test_differentiate_takes_only_derivatives_of_smooth_terms():
    rejected(analysis.differentiate, read("derivative(floor(t), t, a)"), [])
    rejected(analysis.differentiate, read("limit(t, t, a)"), [])


def test_continuity_needs_a_closed_bounded_range_and_a_continuous_body():
    closed = "forall t: a <= t <= b => t != 0"
    assert "least_exists" in show(analysis.continuity(read("integral(1/t, t, a, b)"), facts("a <= b", closed)).formula)
    rejected(analysis.continuity, read("integral(1/t, t, a, b)"), facts(closed))
    rejected(analysis.continuity, read("integral(1/t, t, a, b)"), facts("a <= b", "forall t: a < t < b => t != 0"))
    rejected(analysis.continuity, read("integral(t, t, a, infinity)"), facts("a <= infinity"))
    for body in ("t - floor(t)", "f(t)", "0^abs(t)"):
        t = read(f"integral({body}, t, a, b)")
        everywhere = rules.assume(bind("forall", X, read("a <= x <= b => 0^abs(x) >= 0")))
        rejected(analysis.continuity, t, [*facts("a <= b"), everywhere])


@pytest.mark.parametrize(
    ("text", "right", "wrong", "known"),
    [
        ("limit((1 - cos(t))/t^2, t, 0)", "1/2", "0", []),
        ("limit_above(abs(t)/t, t, 0)", "1", "-1", []),
        ("limit_below(abs(t)/t, t, 0)", "-1", "1", []),
        ("limit_above(exp(t), t, -infinity)", "0", "1", []),
        ("limit_below(t^a, t, infinity)", "0", "1", ["a < 0"]),
        ("limit_below((1 + a/t)^t, t, infinity)", "exp(a)", "1", []),
        ("limit_below(a^k, k : integer, infinity)", "0", "1", ["abs(a) <= 1/2"]),
        ("limit_below(k!*e^k/k^(k + 1/2), k : integer, infinity)", "sqrt(2*pi)", "1", []),
        ("limit_below(t^2*(t*exp(t^2)*erfc(t)*sqrt(pi) - 1), t, infinity)", "-1/2", "1/2", []),
        ("limit_below(t*(atan(t) - pi/2), t, infinity)", "-1", "1", []),
        ("limit_above(t*gamma(t), t, 0)", "1", "0", []),
        ("limit_above((asin(t) - t)/t^3, t, 0)", "1/6", "0", []),
    ],
)
def test_tends_accepts_only_the_limit(text, right, wrong, known):
    assert analysis.tends(read(text), read(right), facts(*known), 4).hypotheses == {read(k) for k in known}
    for order in (1, 2, 4):
        rejected(analysis.tends, read(text), read(wrong), facts(*known), order)


@pytest.mark.parametrize(
    ("text", "value", "known"),
    [
        ("limit(abs(t)/t, t, 0)", "1", []),
        ("limit(sqrt(t), t, 0)", "0", []),  # undefined on one side
        ("limit_below(t^a, t, infinity)", "0", ["a <= 0"]),
        ("limit_below(1/(a*t + 1), t, infinity)", "0", ["a >= 0"]),
        ("limit_below(a^k, k : integer, infinity)", "0", ["abs(a) <= 1"]),
        ("limit_below((-1/2)^t, t, infinity)", "0", []),
        ("limit_below(sin(t), t, infinity)", "0", []),
        ("limit_below(t - floor(t), t, infinity)", "0", []),
        ("limit_below(2^floor(t)/2^t, t, infinity)", "1", []),
        ("limit_below(f(t)/t, t, infinity)", "0", []),
        ("limit_below(1/t, t, infinity)", "0*log(a)", []),
        ("limit_below(1/t, t, -infinity)", "0", []),
        ("limit_below(1/t, t, end)", "0", []),
        ("limit_above(0, t, 1/a)", "0", []),
        ("integral(0, t, 0, 1)", "0", []),
    ],
)
def test_tends_rejects_what_has_no_such_limit(text, value, known):
    rejected(analysis.tends, read(text), read(value), facts(*known), 3)


def test_an_estimate_counts_only_where_its_guard_holds_and_only_as_a_bound():
    t = read("limit_below(f(t)/t, t, infinity)")
    assert analysis.tends(t, read("2"), facts("forall u: a < u => abs(f(u) - 2*u) <= sqrt(abs(u))"), 2)
    rejected(analysis.tends, t, read("2"), facts("forall u: u < a => abs(f(u) - 2*u) <= 1"), 2)
    rejected(analysis.tends, t, read("2"), facts("forall u: a < u => abs(f(u) - 2*u) <= u"), 2)
    rejected(analysis.tends, t, read("2"), facts("forall k : integer: a < k => abs(f(k) - 2*k) <= 1"), 2)
    apart = facts("forall u: a < u => abs(f(u) - 0) <= 1", "forall u: a < u => abs(f(2*u) - 0) <= 1")
    rejected(analysis.tends, read("limit_below(f(t) - f(2*t), t, infinity)"), read("0"), apart, 2)


def test_eventually_states_a_threshold():
    fact = analysis.eventually(read(FAR), X, read("x > a and log(x)^3 < x^b"), facts("b > 0"), 2)
    assert show(fact.formula) == "exists r : real: forall x : real: r < x => x > a and log(x)^3 < x^b"
    rejected(analysis.eventually, read("limit_above(0, t, x)"), X, read("x > 0"), facts("x > 0"), 2)
    rejected(analysis.eventually, read("limit_below(0, k : integer, infinity)"), X, read("floor(x) = x"), [], 2)
    rejected(analysis.eventually, read("limit(0, t, 0)"), X, read("x > 0"), [], 2)
    rejected(analysis.eventually, read(FAR), X, read("x > 0"), [], 0)


@pytest.mark.parametrize(
    "formula",
    [
        "a*x > 1",
        "x > end",
        "x > big",
        "sin(x) <= 0",
        "x = floor(x)",
        "x != floor(x)",
        "log(1 - x) < 0 or x > 0",
        "not (log(1 - x) < 0 and x < 0)",
        "x > 0 => x < 0",
        "sqrt(x^2 + 1) - x < 1/(3*x)",
        "exp(1/x) <= 1 + 1/x",
        "forall u: u < x",
    ],
)
def test_eventually_rejects_what_fails_or_is_undefined_far_out(formula):
    for order in (1, 2, 3):
        rejected(analysis.eventually, read(FAR), X, read(formula), facts("a >= 0"), order)


def open_range(text):
    return [*defined(text), rules.assume(analysis.continuous_between(read(text), closed=False))]


@pytest.mark.parametrize(
    ("text", "convergent"),
    [
        ("series(1/(k*log(k)^2), k, 2)", True),
        ("series(1/(k*log(k)), k, 2)", False),
        ("series(-1/k, k, 1)", False),
        ("series(sin(k)/k^2, k, 1)", True),
        ("integral(1/sqrt(t), t, 0, 1)", True),
        ("integral(1/t, t, 0, 1)", False),
        ("integral(1/(1 - t), t, 0, 1)", False),
        ("integral(t/(1 + t^2), t, -infinity, 0)", False),
        ("integral(exp(-t^2), t, -infinity, infinity)", True),
    ],
)
def test_convergence_and_divergence_exclude_each_other(text, convergent):
    t = read(text)
    known = [*open_range(text), *facts("0 < 1", "minus_infinity < 0")] if t.op == "integral" else defined(text)

    def accepted(rule, *arguments):
        try:
            return bool(rule(t, *arguments, known, 2))
        except Rejected:
            return False

    assert accepted(analysis.converges) == convergent
    assert any(accepted(analysis.diverges, tail) for tail in (0, 1)) != convergent


def test_converges_needs_a_body_that_is_defined_and_continuous_between_ordered_ends():
    rejected(analysis.converges, read("series(1/k^2, k, 0)"), [], 2)
    rejected(analysis.converges, read("integral(1/t^2, t, -1, 1)"), facts("-1 <= 1"), 2)
    reversed_range = "integral(exp(-1/t), t, 0, -1)"
    rejected(analysis.converges, read(reversed_range), [*defined(reversed_range), *open_range(reversed_range)[:1]], 2)
    unknown = "integral(exp(-t^2)*sin(f(t)), t, 0, 1)"
    rejected(analysis.converges, read(unknown), facts("0 <= 1"), 2)
    rejected(analysis.converges, read("infinite_product(1 + 1/k, k, 1)"), defined("infinite_product(1 + 1/k, k, 1)"), 2)
    rejected(analysis.converges, read("limit_below(1/t^2, t, infinity)"), [], 2)


def test_diverges_needs_one_sign_and_a_range_that_is_not_empty():
    for text in ("series((-1)^k/k, k, 1)", "series(a/k, k, 1)", "infinite_product(1 - 1/k, k, 1)"):
        rejected(analysis.diverges, read(text), 0, defined(text), 2)
    empty = "integral(1/(t - a), t, a, b)"
    rejected(analysis.diverges, read(empty), 0, [*defined(empty), *facts("a <= b")], 2)
    rejected(analysis.diverges, read("series(1/k, k, 0)"), 0, [], 2)
    rejected(analysis.diverges, read("series(1/k, k, 1)"), -1, defined("series(1/k, k, 1)"), 2)
    rejected(analysis.diverges, read(FAR), 0, [], 2)


def test_quadrature_checks_the_cuts_the_bounds_and_the_existence():
    t = read("integral(exp(u^2), u, 0, 1)")  # 1.46265174...
    known, cuts = facts("integral_exists(exp(u^2), u, 0, 1)", "0 < 1"), [term(Fraction(j, 4)) for j in (1, 2, 3)]

    def bounds(*numbers):
        return [term(Fraction(x)) for x in numbers]

    assert analysis.quadrature(t, cuts, 8, bounds("1.462651", "1.462652"), known)
    for order in range(9):
        rejected(analysis.quadrature, t, cuts, order, bounds("1.46265175", "2"), known)
        rejected(analysis.quadrature, t, cuts, order, bounds("1", "1.46265174"), known)
    rejected(analysis.quadrature, t, cuts[::-1], 8, bounds("0", "9"), known)
    rejected(analysis.quadrature, t, [term(2)], 8, bounds("-99", "99"), known)
    rejected(analysis.quadrature, t, cuts, 8, bounds("1", "2"), known[1:])
    rejected(analysis.quadrature, t, cuts, 8, bounds("1", "2"), known[:1])
    rejected(analysis.quadrature, t, cuts, 8, [read("a"), term(2)], known)
    unbounded = read("integral(1/sqrt(u), u, 0, 1)")
    rejected(analysis.quadrature, unbounded, cuts, 8, bounds("0", "9"), facts(f"{show(unbounded)} > 0", "0 < 1"))

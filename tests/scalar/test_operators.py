"""Every row of the table of operators, against the independent oracle."""

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, product

import pytest
from flint import arb, fmpq

from benchmarks.soaking import oracle
from benchmarks.soaking.claims import numeral, stated
from certify.kernel import operators
from certify.kernel.derivatives import derivative
from certify.kernel.errors import Rejected
from certify.kernel.operators import ATOMS, BINDERS, FUNCTIONS, TWINS, Monotone
from certify.kernel.printing import show
from certify.kernel.scalar import calculus, check_proof, check_witness, defined, evident_proof, intervals, normal
from certify.kernel.scalar.context import EMPTY
from certify.kernel.scalar.domains import conditions
from certify.kernel.scalar.enclosures import evaluate, precision
from certify.kernel.scalar.evaluation import unguarded
from certify.kernel.scalar.polynomials import atom
from certify.kernel.scalar.rules.analysis import Bound, monotone
from certify.kernel.scalar.sequents import meeting, needs
from certify.kernel.scalar.translation import atom_of, value
from certify.kernel.scalar.witness import value_at
from certify.kernel.sorts import BOOL, END, INTEGER, REAL, VEC, arrow
from certify.kernel.terms import (
    INFINITY,
    MINUS_INFINITY,
    TRUE,
    Claim,
    arguments_at,
    bind,
    make,
    number,
    substitute,
    term_of,
    variable,
)
from certify.search import Budget, decide
from tests.scalar.comparing import close, contains
from tests.scalar.notation import fact, poly, sequent

X, Y, N = variable("x"), variable("y"), variable("n", INTEGER)
VALUES = [Fraction(q) for q in ("-3", "-3/2", "-1", "-1/2", "0", "1/3", "1/2", "1", "2", "5/2", "4")]
ZERO, ONE = number(0), number(1)
every_function = pytest.mark.parametrize("op", FUNCTIONS)


def general(op):
    return make(op, *(X, Y)[: FUNCTIONS[op].arity])


def points(op):
    return [dict(zip("xy", values, strict=False)) for values in product(VALUES, repeat=FUNCTIONS[op].arity)]


def truth(term, point):
    """The oracle's value, or None where the term is undefined."""
    with suppress(oracle.Undefined):
        return oracle.value(term, point)
    return None


@every_function
def test_the_domain_is_just_where_the_function_has_a_value(op):
    term = general(op)
    for point in points(op):
        assert oracle.value(defined(term), point) == (truth(term, point) is not None), point


@every_function
def test_the_value_is_enclosed_and_is_an_integer_if_its_sort_says_so(op):
    for point in points(op):
        expected, term = truth(general(op), point), make(op, *map(numeral, point.values()))
        found = value_at(term, {})
        assert (found is None) == (expected is None), point
        if expected is None:
            continue
        with precision(128):
            assert arb(found).rad() < 1e-30 and contains(intervals.of_ball(arb(found)), expected), point
        if term.sort == INTEGER:
            assert oracle.integer(expected) is not None, point


@every_function
def test_the_normal_form_keeps_the_value_in_general_and_at_numbers(op):
    for point in points(op):
        if (expected := truth(general(op), point)) is not None:
            for term in (general(op), make(op, *map(numeral, point.values()))):
                with suppress(oracle.Unsure):  # an exact 0 that the form reaches by cancelling
                    assert close(oracle.polynomial(value(EMPTY, term), point), expected), point


@pytest.mark.parametrize("op", [op for op in FUNCTIONS if FUNCTIONS[op].slopes])
def test_where_the_derivative_is_defined_it_is_the_slope_on_both_sides(op):
    term, h, checked = general(op), Fraction(1, 10**12), 0
    for var, point in product(term.args, points(op)):
        here, slope = truth(term, point), truth(derivative(term, var), point)
        if here is not None and slope is not None:
            for step in (h, -h):
                there = oracle.value(term, point | {var.name: point[var.name] + step})
                quotient = (oracle.real(there) - oracle.real(here)) / oracle.real(step)
                assert abs(quotient - oracle.real(slope)) < 1e-8, point
            checked += 1
    assert checked >= 4


@pytest.mark.parametrize("op", [op for op in ATOMS if op in FUNCTIONS])
def test_an_atom_is_defined_where_its_sequents_hold_and_has_the_same_derivative(op):
    args = [atom_of(N if op == "binomial" else var).poly for var in general(op).args]
    p = atom(op, tuple(args)).poly
    owed = meeting(EMPTY, needs(p), {})
    for point in points(op):
        point["n"] = Fraction(int(point["x"]))
        if all(oracle.holds(s.goal, point) for s in owed):
            oracle.polynomial(p, point)
        if ATOMS[op].smooth and (slope := truth(derivative(general(op), X), point)) is not None:
            assert close(oracle.polynomial(calculus.derivative(p, atom_of(X)), point), slope)
    if not ATOMS[op].smooth:
        with pytest.raises(Rejected, match="no derivative"):
            calculus.derivative(p, atom_of(N if op == "binomial" else X))


@pytest.mark.parametrize("op", [op for op in FUNCTIONS if isinstance(FUNCTIONS[op].form, Monotone)])
def test_a_monotone_function_has_its_shape(op):
    shape = FUNCTIONS[op].form
    found = {q: truth(general(op), {"x": q}) for q in VALUES}
    assert all(contains(intervals._of_span(shape.domain), q) == (y is not None) for q, y in found.items())
    values = [oracle.real(y) for y in found.values() if y is not None]
    assert all(contains(intervals._of_span(shape.values), y) for y in values)
    assert all((a < b) == shape.increasing for a, b in pairwise(values))
    for far, limit in zip((-9999, 9999), shape.limits or (), strict=False):
        assert abs(oracle.operation(op, Fraction(far)) - oracle.real(oracle.value(term_of(limit), {}))) < 1e-3


def test_no_field_has_a_default_and_a_missing_row_is_an_error():
    for record in (operators.Function, operators.Binder, operators.Monotone, operators.Span):
        assert not record._field_defaults
    x = atom_of(X).poly
    for use in (
        lambda: make("zeta", X),
        lambda: atom("zeta", (x,)),
        lambda: normal.apply(EMPTY, "zeta", x),
        lambda: intervals.image("zeta", intervals.POSITIVE),
        lambda: intervals.image("gamma", intervals.POSITIVE),
        lambda: unguarded("zeta", fmpq(2)),
    ):
        with pytest.raises(Rejected):
            use()


@pytest.mark.parametrize(
    ("outer", "inner"), [("sin", "asin"), ("cos", "asin"), ("sin", "acos"), ("cos", "acos"), ("tan", "asin")]
)
def test_a_wave_undoes_its_inverse(outer, inner):
    for argument in (X, make("neg", X)):
        term = make(outer, make(inner, argument))
        p = value(EMPTY, term)
        assert "sin" not in repr(p)
        assert all(close(oracle.polynomial(p, {"x": q}), oracle.value(term, {"x": q})) for q in VALUES[5:7])


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("0 <= x <= 1; x <= asin(x) <= pi*x/2", "proved"),
        ("-1 <= x <= 1; acos(x) >= sqrt(2*(1 - x))", "proved"),
        ("0 <= x < 1; x <= atanh(x) <= x/(1 - x^2)", "proved"),
        ("x >= 0; 1 - normal_cdf(x) <= exp(-x^2/2)/2", "proved"),
        ("0 <= x <= 1; asin(x) <= 1.57*x", "refuted"),
        ("x >= 0; asin(x) >= 0", "refuted"),
        ("0 <= x <= 1; atanh(x) >= 0", "refuted"),
    ],
)
def test_a_row_is_enough_to_decide_claims(claim, verdict):
    assert decide(stated(claim), Budget(1)).verdict == verdict


def test_a_function_is_smooth_only_strictly_inside_its_domain():
    *_, above, below, _ = monotone(
        sequent("x >= 0; asin(x) >= 0"), atom_of(X), Bound(poly("0"), False, False), (), False
    )
    assert [above.goal, below.goal] == [fact("1 + x > 0"), fact("1 - x > 0")]
    with precision(64), pytest.raises(Rejected, match="out of range"):
        evaluate(poly("asin(x)"), {atom_of(X): arb(1)})
    with pytest.raises(Rejected, match="needs integers"):
        meeting(EMPTY, needs(poly("sum(1/i, i, 1, x)")), {})


def test_the_chain_rule_passes_through_sums_and_unknown_functions():
    f = variable("f", arrow(REAL, REAL))
    assert show(derivative(make("apply", f, make("mul", Y, X)), X)) == "derivative(f(t), t, y*x)*y"
    assert show(derivative(bind("sum", N, make("pow", X, N), ONE, Y), X)) == "sum(n*x^(n - 1), n, 1, y)"
    for term in (make("floor", X), bind("sum", N, N, ONE, X), bind("integral", Y, X, ZERO, ONE)):
        with pytest.raises(Rejected, match="not known"):
            derivative(term, X)


def bound(op, body):
    """The binder over a body that is given as a function of its variable."""
    row = BINDERS[op]
    var = N if row.variable == (INTEGER,) else X
    others = [make("lt", var, Y) if sort == BOOL else make("floor", Y) for sort in row.others]
    return var, others, bind(op, var, body(var), *others)


@pytest.mark.parametrize("op", [op for op, row in BINDERS.items() if row.others])
def test_a_binder_binds_owes_its_body_and_is_an_unknown(op):
    var, others, term = bound(op, lambda v: make("log", v))
    assert term.free == {Y} and not term.loose
    assert arguments_at(term, var) == (make("log", var), *others)
    assert any(condition.quantified for condition in conditions(term))
    if op in TWINS:
        assert conditions(term)[-1].op == TWINS[op]
        total = bound(op, lambda v: v)[2]  # it may diverge though its body is defined
        claim = Claim((), make("eq", make("sub", total, total), ZERO))
        with pytest.raises(Rejected, match="not evident"):
            check_proof(claim, evident_proof(claim))
        with pytest.raises(Rejected, match="no numerical value"):
            check_witness(claim, {Y: ONE})
        claim = claim._replace(assumptions=(defined(total),))
        check_proof(claim, evident_proof(claim))


@pytest.mark.parametrize("op", TWINS)
def test_what_may_be_undefined_under_a_binder_is_not_taken_out_of_it(op):
    first, second = (bound(op, lambda _, body=body: body)[2] for body in (make("div", Y, Y), ONE))
    assert value(EMPTY, first) != value(EMPTY, second)
    first, second = (bound(op, lambda _, body=body: body)[2] for body in (make("add", Y, ZERO), Y))
    assert value(EMPTY, first) == value(EMPTY, second)


def test_a_product_is_evaluated_and_an_empty_one_is_1():
    term = bind("product", N, make("div", ONE, N), ONE, Y)
    for top in range(-1, 5):
        expected = numeral(oracle.value(term, {"y": Fraction(top)}))
        check_witness(Claim((), make("ne", term, expected)), {Y: number(top)})


@pytest.mark.parametrize(
    ("op", "var", "others"),
    [
        ("integral", N, (ZERO, ONE)),
        ("series", X, (ZERO,)),
        ("sum", N, (ZERO, INFINITY)),
        ("limit", X, (INFINITY,)),
        ("limit_below", N, (ZERO,)),
        ("sup", X, (ONE,)),
        ("sup", variable("f", arrow(REAL, REAL)), (TRUE,)),
        ("sup", X, (bind("forall", Y, TRUE),)),
    ],
)
def test_a_binder_of_the_wrong_sorts_is_refused(op, var, others):
    with pytest.raises(Rejected):
        bind(op, var, ONE, *others)


def test_only_a_sum_runs_over_vectors():
    u = variable("u", VEC)
    assert bind("sum", N, u, ONE, N).sort == VEC
    with pytest.raises(Rejected):
        bind("product", N, u, ONE, N)


def test_ends_are_compared_and_take_part_in_no_arithmetic():
    a = variable("a", END)
    with pytest.raises(Rejected):
        make("add", a, ONE)
    assert substitute(make("lt", a, INFINITY), {a: X}) is make("lt", X, INFINITY)
    for goal in (make("lt", X, INFINITY), make("le", MINUS_INFINITY, a), make("ne", MINUS_INFINITY, INFINITY)):
        check_proof(Claim((), goal), evident_proof(Claim((), goal)))
    for goal in (make("lt", a, INFINITY), make("lt", INFINITY, INFINITY), make("eq", X, INFINITY)):
        with pytest.raises(Rejected):
            check_proof(Claim((), goal), evident_proof(Claim((), goal)))


def test_unknowns_are_either_equal_or_not():
    u, v = variable("u", VEC), variable("v", VEC)
    claim = Claim((make("eq", u, v), make("ne", u, v)), make("false"))
    check_proof(claim, evident_proof(claim))
    claim = Claim((make("not", make("eq", u, v)),), make("ne", u, v))
    check_proof(claim, evident_proof(claim))


def test_what_has_no_shape_no_enclosure_or_no_limit_is_refused():
    with precision(64), pytest.raises(Rejected, match="no numerical value"):
        evaluate(poly("x^y"), {atom_of(X): arb(2), atom_of(Y): arb(2)})
    with pytest.raises(Rejected, match="may not be continuous"):
        calculus.limit(EMPTY, atom("opaque", (poly("x"),), ("f", "real")).poly, atom_of(X))
    with pytest.raises(Rejected, match="not known exactly"):
        check_witness(stated("sum(1, i, floor(exp(10^5)), 0) > 0"), {})


@pytest.mark.parametrize(("term", "var"), [(N, N), (X, make("pi")), (make("gt", Y, ZERO), X)])
def test_only_a_number_has_a_derivative_and_only_in_a_real_variable(term, var):
    with pytest.raises(Rejected):
        derivative(term, var)

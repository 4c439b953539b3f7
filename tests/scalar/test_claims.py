"""Whole claims: what the translation to sequents grants and owes, the shape of a proof, and the limits."""

import random
from contextlib import suppress
from functools import cache, wraps

import pytest

from benchmarks.soak import case
from benchmarks.soaking import forgeries
from benchmarks.soaking.claims import counterexample, true_claims
from benchmarks.soaking.verdicts import Fault
from certify.kernel.errors import Rejected, TooLarge
from certify.kernel.scalar import Step, check_proof, check_witness, polynomials, translation, work
from certify.kernel.scalar.rules import RULES
from certify.kernel.scalar.translation import sequents
from certify.kernel.terms import (
    BOOL,
    EXTENDED,
    INTEGER,
    REAL,
    TRUE,
    Claim,
    Sort,
    arrow,
    conjunction,
    make,
    variable,
)
from certify.language import parse_formula
from tests.scalar.notation import fact

SORTS = dict.fromkeys(("x", "y", "pi"), REAL) | {"n": INTEGER, "p": BOOL, "K": EXTENDED}
SORTS |= {"u": Sort("vec"), "v": Sort("vec"), "f": arrow(REAL, REAL), "g": arrow(REAL, REAL), "a": arrow(REAL, INTEGER)}
SORTS |= {"H": arrow(arrow(REAL, REAL), REAL), "I": arrow(BOOL, REAL)}
NAMES = {name: variable(name, sort) for name, sort in SORTS.items()}


def claim_of(text):
    *assumptions, goal = (parse_formula(part, NAMES) for part in text.split(";"))
    return Claim(tuple(assumptions), goal)


def check_evident(claim):
    check_proof(claim, Step("claim", (), (None,) * len(sequents(claim))))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("x != 0; x/x = 1", "x/x = 1"),
        ("x > 0; 0*log(x) = 0", "x >= 0; 0*log(x) = 0"),
        ("x >= 0; sqrt(x)^2 = x", "sqrt(x)^2 = x"),
        ("log(x) <= 0; x > 0", "x = 0 or 1/x > 0; x != 0"),
        ("x = 0 or 1/x^2 > 0", "1/x^2 > 0 or x = 0"),
        ("not (x != 0 and 1/x^2 < 0)", "not (1/x^2 < 0 and x != 0)"),
        ("x > 0 => sqrt(x) > 0", "sqrt(x) > 0 => x > 0"),
        ("x > 1; x > 0 and x > 1", "x > 1; x > 2 and x > 1"),
        ("x > 1; x > 1", "x > 1; not x > 1"),
        ("0*gamma(1) = 0", "0*gamma(0) = 0"),
        ("x > 0; tan(0*x) = 0", "0*tan(x) = 0"),
        ("n >= 0; 0*factorial(n) = 0", "x >= 0; 0*factorial(x) = 0"),
        ("x > 0; 0*x^y = 0", "x >= 0; 0*x^y = 0"),
        ("n >= 0; 0*x^n = 0", "0*x^n = 0"),
        ("sum(0/i, i, 1, n) = 0", "sum(0/i, i, 0, n) = 0"),
        ("sum(0, i, 1, n) = 0", "sum(0, i, 1, x) = 0"),
        ("n < 1; sum(1/x, i, 1, n) = 0", "sum(1/x, i, 1, n) = 0; x != 0"),
        ("n > 0; n >= 1", "x > 0; x >= 1"),
        ("a(x) > 0; a(x) >= 1", "f(x) > 0; f(x) >= 1"),
        ("f(x + 1 - 1) = f(x)", "f(x) = f(y)"),
        ("f(x) = f(x)", "f(x) = g(x)"),
        ("x != 0; f(1/x) = f(1/x)", "f(1/x) = f(1/x)"),
        ("H(fun t: t + x) = H(fun s: s + (x + 0))", "H(fun t: t + x) = H(fun t: x + x)"),
        ("H(fun t: 1/(1 + t^2)) = H(fun t: 1/(1 + t^2))", "H(fun t: 1/t) = H(fun t: 1/t)"),
        ("x > 0; H(fun t: t/x) = H(fun t: t/x)", "x > 0; H(fun x: 1/x) = H(fun x: 1/x)"),
        ("I(x > 0) = I(x + 0 > 0)", "I(x > 0) = I(x >= 0)"),
        ("u = v; not u != v", "u = v; u != v"),
        ("not p; p => x > 0", "p; p => x > 0"),
        ("K >= 0", "K > 0"),
        ("forall t: f(t) > 0; forall s: f(s) > 0", "exists t: f(t) > 0; forall s: f(s) > 0"),
        (
            "forall t : integer: t^2 >= t; forall t : integer: t^2 >= t",
            "forall t : integer: t^2 >= t; forall t: t^2 >= t",
        ),
        # The variable pi and the constant have one key, so their product comes in two orders.
        (
            "pi > 0; log(pi*@pi) = log(pi) + log(@pi)",
            "pi > 0; log(pi*@pi + @pi*pi + pi + @pi + 1) = log(pi + 1) + log(@pi + 1)",
        ),
    ],
)
def test_a_true_claim_is_evident_and_its_false_twin_is_not(true, false):
    check_evident(claim_of(true))
    with pytest.raises(Rejected, match="not evident"):
        check_evident(claim_of(false))


def test_a_proof_must_fit_its_claim():
    claim, own_parent = claim_of("x > 0"), []
    own_parent.append(Step("have", ((),), own_parent))
    for proof, reason in [
        (Step("have", (), (None,)), "not the proof of a claim"),
        (Step("claim", (), ()), "leaves 1 goals, not 0"),
        (Step("claim", (), (Step("have", ((fact("x > 0"),),), (None,)),)), "leaves 2 goals, not 1"),
        (Step("claim", (), (Step("trust", (), ()),)), "no such rule"),
        (Step("claim", (), (Step("keep", ((3,),), ()),)), "rule keep: there is no such statement"),
        (Step("claim", (), tuple(own_parent)), "cannot change"),
    ]:
        with pytest.raises(Rejected, match=reason):
            check_proof(claim, proof)


@pytest.mark.parametrize("term", [NAMES["x"], make("bound", data=(0, BOOL))])
def test_a_claim_is_made_of_closed_formulas(term):
    with pytest.raises(Rejected, match="closed formulas"):
        sequents(Claim((term,), term))


@pytest.mark.parametrize("text", ["9^9^9^9 > 0", "(x + y + 1)^100002 >= 0", "sum(1/i, i, 1, 10^12) >= 0"])
def test_huge_powers_and_sums_stay_folded(text):
    with work.limited(10_000):
        check_evident(claim_of(text))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("sum(sum(sum(1/(i + j + l), l, 1, 3000), j, 1, 3000), i, 1, 3000) > 1", "too much arithmetic"),
        ("sum(1/i^3000, i, 1, 3000) > 1", "too many digits|too much arithmetic"),
        ("(x + y + n + 1)^15*(f(x) + g(x) + a(x) + 1)^15 > 0", "too many terms"),
    ],
)
def test_vast_arithmetic_is_refused(text, reason):
    with pytest.raises(TooLarge, match=reason), work.limited(60_000):
        sequents(claim_of(text))


@pytest.mark.parametrize(
    ("goal", "point", "reason"),
    [
        ("forall t: 1 > 2", {}, "no numerical value"),
        ("exp(exp(exp(exp(9)))) < 0", {}, "too large to enclose"),
        ("exp(-10^2000) > 0", {}, "."),
        ("-exp(-10^2000) < 0", {}, "."),
        ("sum(0, i, 0, 100000) > 0", {}, "too long"),
        ("1 > 2", {make("pi"): make("e")}, "wrong sort"),
        ("1 > 2", {NAMES["x"]: make("bound", data=(0, REAL))}, "closed and defined"),
    ],
)
def test_a_point_that_cannot_be_evaluated_refutes_nothing(goal, point, reason):
    with pytest.raises(Rejected, match=reason):
        check_witness(claim_of(goal), point)


def test_a_formula_that_shares_its_parts_is_counted_in_full():
    goal = claim_of("x > 0").goal
    for _ in range(100):
        goal = make("or", goal, goal)
    with pytest.raises(TooLarge, match="too many comparisons"):
        sequents(Claim((), goal))
    with pytest.raises(TooLarge, match="too many parts"):
        translation.skeleton(goal)


def test_long_denominators_and_deep_atoms_are_refused():
    with pytest.raises(TooLarge, match="too many digits"):
        polynomials.total(polynomials.Poly({polynomials.UNIT: 1}, q**70_000) for q in (3, 5))
    with pytest.raises(TooLarge, match="too many digits"):
        polynomials.constant(3**70_000) * polynomials.constant(5**70_000)
    p = polynomials.ONE
    with pytest.raises(TooLarge, match="nested too deeply"):
        for _ in range(polynomials.MAX_NESTING + 1):
            p = polynomials.atom("sin", (p,)).poly


def test_a_refusal_leaves_the_next_check_its_whole_allowance():
    with suppress(TooLarge), work.limited(5):
        work.spend(6)
    check_evident(Claim((), conjunction(TRUE, claim_of("(x + 7)^2 >= (x + 7)^2").goal)))


def test_the_soak_starts_from_true_claims():
    assert not [claim for claim in true_claims() if counterexample(random.Random(0), claim, 12)]


@pytest.mark.parametrize(
    ("run", "size", "outcomes"),
    [
        ("claims", 150, {"proved", "refuted"}),
        ("unpruned", 25, {"not proved"}),
        ("rules", 80, {"followed"}),
        ("certificates", 300, {f"{kind} rejected" for kind in ("proof", "witness", "theorem", "packing", "design")}),
    ],
)
def test_a_slice_of_each_long_run(run, size, outcomes):
    assert {case(run, seed) for seed in range(size)} >= outcomes


@pytest.mark.parametrize("run", ["claims", "unpruned", "rules", "certificates"])
def test_each_slice_notices_an_unsound_rule(monkeypatch, run):
    monkeypatch.setattr(forgeries, "_original", cache(forgeries._original.__wrapped__))
    for rule in ("combine", "sturm", "simplify"):
        monkeypatch.setitem(RULES, rule, wraps(RULES[rule])(lambda *_: []))
    with pytest.raises(Fault):
        for seed in range(300):
            case(run, seed)

"""The kernel's check of a small model: each forgery would refute a true claim, or show a model that is none."""

import pytest
from flint import fmpq

from certify.kernel.errors import Rejected
from certify.kernel.logic.encoding import Decoder, Encoder
from certify.kernel.logic.theorem import Point, check_point
from certify.kernel.models import Model
from certify.kernel.models.describing import describe_model
from certify.kernel.terms import Claim, body_at, number, variable
from certify.language import parse_term
from certify.language.modules import read_text

LAW = "P : law('w), X, Y : 'w -> real"
HALVES = {(): ["1/2", "1/2"]}


def claim(parameters, goal, *assumptions):
    """The claim that a lemma with these parameters would state."""
    text = f"import base_random\nlemma it({parameters}): " + " => ".join(f"({f})" for f in (*assumptions, goal))
    formula = read_text(text + ' from "a test"').lemmas[0].formula
    while formula.op == "forall" and formula.name not in "zwt":
        formula = body_at(formula, variable(*formula.data))
    hypotheses = []
    for _ in assumptions:
        hypothesis, formula = formula.args
        hypotheses.append(hypothesis)
    return Claim(tuple(hypotheses), formula)


def coordinate(text):
    return parse_term(text, {}) if isinstance(text, str) and "fun" in text else number(fmpq(text))


def point(claim, dimension=1, outcomes=2, window=(0, 2), **given):
    named = {var.name: var for var in claim.variables}
    numbers = {named[name]: number(value) for name, value in given.items() if isinstance(value, int)}
    tables = {
        named[name]: {key: tuple(map(coordinate, row)) for key, row in table.items()}
        for name, table in given.items()
        if isinstance(table, dict)
    }
    return Point(numbers, (), Model(dimension, outcomes, window, tables, {}))


def refutes(claim, **given):
    return check_point(point(claim, **given), claim, {}).verdict == "refuted"


def test_vectors_in_the_plane():
    false = claim("u, v : vec", "sq(u + v) <= sq(u) + sq(v)")
    assert refutes(false, dimension=2, u={(): [1, 0]}, v={(): [1, 1]})
    with pytest.raises(Rejected, match="does not hold"):
        refutes(false, dimension=2, u={(): [1, 0]}, v={(): [0, 1]})


def test_matrices_do_not_commute():
    assert refutes(claim("A, B : mat", "A*B = B*A"), dimension=2, A={(): [0, 1, 0, 0]}, B={(): [0, 0, 1, 0]})


def test_a_law_on_two_points():
    false = claim(LAW, "mean(P, fun w: X(w)*Y(w)) = mean(P, X)*mean(P, Y)")
    coin = {(0,): [1], (1,): [-1]}
    assert refutes(false, P=HALVES, X=coin, Y=coin)
    with pytest.raises(Rejected, match="does not hold"):
        refutes(
            false._replace(assumptions=claim(LAW, "true", "independent_pair(P, X, Y)").assumptions),
            P=HALVES,
            X=coin,
            Y=coin,
        )


@pytest.mark.parametrize("weights", [["1", "1"], ["2", "-1"], ["1", "0"]])
def test_weights_must_be_those_of_a_law_with_no_null_outcome(weights):
    almost_true = claim(
        LAW,
        "mean(P, fun w: 1) = 1 and Pr(P, fun w: X(w) > 0) >= 0 and (forall w : 'w: X(w) = 0)",
        "mean(P, fun w: X(w)^2) = 0 or mean(P, fun w: X(w)^2) != 0 and Pr(P, fun w: X(w) > 0) < 0"
        " or mean(P, fun w: 1) != 1",
    )
    with pytest.raises(Rejected, match="does not hold"):
        refutes(almost_true, P={(): weights}, X={(1,): [1]})


def test_a_hypothesis_on_a_sequence_must_hold_beyond_the_window():
    true = claim("a : integer -> real", "a(0) <= 0", "forall t : integer: t >= 0 => a(t + 1) <= a(t) - 1 and a(t) >= 0")
    with pytest.raises(Rejected, match="does not hold"):
        refutes(true, a={(0,): [2], (1,): [1]})


def test_a_tail_that_varies_is_not_taken_on_trust():
    true = claim("a : integer -> real", "a(0) <= 0", "forall t : integer: t >= 0 => a(t + 1) <= a(t) - 1 and a(t) >= 0")
    falling = ["fun x: 100 - x"]
    with pytest.raises(Rejected, match="no numerical value"):
        refutes(true, a={(0,): falling, (1,): falling, (2,): falling})


def test_a_sequence_is_constant_beyond_the_window():
    false = claim("a : integer -> real", "a(9) < a(1)", "forall t : integer: t >= 0 => a(t + 1) <= a(t)")
    assert refutes(false, a={(0,): [2], (1,): [1], (2,): [1]})


def test_a_quantifier_over_vectors_needs_their_dimension():
    """In R^1 every z is a multiple of u, but among all vectors it is not."""
    true = claim("u : vec", "false", "forall z : vec: sq(z) <= inner(z, u)^2")
    with pytest.raises(Rejected, match="cannot run through"):
        refutes(true, u={(): [1]})


def test_the_dimension_of_a_symbol_is_the_models():
    true = claim("d : integer", "trace(eye(d)) = d", "d >= 1")
    with pytest.raises(Rejected, match="not the model's"):
        refutes(true, dimension=1, d=2)


@pytest.mark.parametrize(
    ("hypothesis", "function", "accepted"),
    [
        ("convex(f, 1)", "fun z: z^2", True),
        ("convex(f, 1)", "fun z: -z^2", False),
        ("smooth(f, 2, 1)", "fun z: -z^2", True),
        ("smooth(f, 1, 1)", "fun z: -z^2", False),
        ("strongly_convex(f, 3, 1)", "fun z: z^2", False),
        ("lipschitz(f, 2, 1)", "fun z: 2*z", True),
        ("lipschitz(f, -2, 1)", "fun z: 2*z", False),
        ("lipschitz(f, 100, 1)", "fun z: z^2", False),
        ("convex(f, 1)", "fun z: -abs(z)", False),
        ("differentiable(f, 1)", "fun z: abs(z)", False),
        ("differentiable(f, 1)", "fun z: 1/z", False),
    ],
)
def test_properties_of_a_function(hypothesis, function, accepted):
    absurd = claim("f : vec -> real", "false", hypothesis)
    if accepted:
        assert refutes(absurd, f={(): [function]})
    else:
        with pytest.raises(Rejected):
            refutes(absurd, f={(): [function]})


def test_an_assumption_must_be_defined_though_folding_would_hide_it():
    true = claim(LAW, "forall w : 'w: X(w) > 0", "0*mean(P, fun w: log(X(w))) = 0")
    with pytest.raises(Rejected, match="does not hold"):
        refutes(true, P=HALVES, X={(0,): [1]})


def test_conditioning_must_be_on_just_the_given_variable():
    parameters = LAW + ", K : 'w -> law('w)"
    true = claim(parameters, "forall w : 'w: mean(K(w), X) = mean(P, X)", "conditioned_on(P, K, fun w: 0)")
    with pytest.raises(Rejected, match="does not hold"):
        refutes(true, P=HALVES, X={(0,): [1]}, K={(0,): [1, 0], (1,): [0, 1]})


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"u": {(): [1, 2]}}, "wrong number of coordinates"),
        ({}, "no value"),
        ({"u": {(): [1]}, "dimension": 0}, "out of range"),
        ({"u": {(): ["fun z: z"]}}, "wrong arguments"),
    ],
)
def test_malformed_models(given, reason):
    with pytest.raises(Rejected, match=reason):
        refutes(claim("u : vec", "sq(u) <= 0"), **given)


def test_an_integer_function_has_integer_values():
    with pytest.raises(Rejected, match="wrong sort"):
        refutes(claim("n : integer -> integer", "n(0) <= 0 or n(0) >= 1"), n={(0,): ["1/2"]})


def test_a_model_survives_its_certificate_and_reads_well():
    false = claim(LAW + ", a : integer -> real", "mean(P, X) <= a(1)")
    given = point(false, P=HALVES, X={(0,): [3], (1,): [1]}, a={(1,): [1], (2,): [5]})
    out = Encoder()
    encoded = out.evidence(given)
    assert Decoder(out.term_rows, []).point(encoded) == given
    assert describe_model(given.model) == [
        ("P", "(1/2, 1/2)"),
        ("X", "(3, 1) by outcome"),
        ("a(1)", "1"),
        ("a(t >= 2)", "5"),
        ("a elsewhere", "0"),
    ]

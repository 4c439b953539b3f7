"""Every lemma of base_linear.proof, as it is shipped, is evaluated on concrete models; so are spoiled copies."""

import random

import pytest

from certify.bundled import LIBRARY
from certify.kernel.logic.functions import applied
from certify.kernel.terms import REAL, arrow, make, rewrite, subterms
from certify.language.modules import read_file, read_text

from .instances import name
from .linear_models import SYMBOLS, draw, quantified_values
from .models import interpret
from .test_base import opened, spoiled

PATH = LIBRARY / "base_linear.proof"
MODULE = read_file(PATH)
LEMMAS = {lemma.name: lemma.formula for lemma in MODULE.lemmas}
TRIALS = 120
PATIENCE = 1500  # trials in which a spoiled lemma must fail


def without_derivatives(formula):
    def as_symbol(term, _):
        if not term.op.startswith("derivative"):
            return None
        function = make("fun", term.args[0], data=term.data)
        symbol = make("symbol", data=(term.op, arrow(function.sort, arrow(REAL, term.sort))))
        return applied(symbol, function, term.args[1])

    return rewrite(formula, as_symbol)


def counterexample(lemma, binders, body, trials):
    rng, point, domains = random.Random(lemma), {}, {}

    def domain(quantifier):
        if quantifier not in domains:
            domains[quantifier] = quantified_values(quantifier, point)
        return domains[quantifier]

    holds = interpret(without_derivatives(body), domain, SYMBOLS)
    for _ in range(trials):
        point, domains = {name(binder): draw(binder.data[1], rng) for binder in binders}, {}
        if not holds(tuple(reversed(point.values()))):
            return point
    return None


def test_every_symbol_has_a_model():
    assert set(MODULE.exports.symbols) - set(read_file(LIBRARY / "base.proof").exports.symbols) <= set(SYMBOLS)


@pytest.mark.parametrize("lemma", LEMMAS)
def test_lemma_holds_on_models(lemma):
    assert counterexample(lemma, *opened(LEMMAS[lemma]), TRIALS) is None


@pytest.mark.parametrize("lemma", LEMMAS)
def test_models_break_each_hypothesis_and_attain_each_bound(lemma):
    binders, body = opened(LEMMAS[lemma])
    for part, copy in spoiled(body):
        # The ends of a chord, t = 0 and t = 1, say nothing, so a definition of convexity may leave them out.
        open_chords = lemma.endswith("convexity") and any(term.op == "lt" for term in subterms(copy))
        assert open_chords or counterexample(lemma, binders, copy, PATIENCE), part


@pytest.mark.parametrize(
    ("lemma", "right", "wrong"),
    [
        ("hoelder", "norm_one(u)*norm_max(v)", "norm(u)*norm_max(v)"),
        ("norms_compared", "norm_one(u)^2 <= d*sq(u)", "norm_one(u)^2 <= 2*sq(u)"),
        ("matrix_operations", "(A*B)*u = A*(B*u)", "(A*B)*u = B*(A*u)"),
        ("matrix_operations", "inner(w, u)*v", "inner(v, u)*w"),
        ("adjoint", "columns(A) = rows(transpose(A))", "columns(A) = rows(A)"),
        ("inverse_matrix", "= inverse(transpose(A), d)", "= inverse(A, d)"),
        ("loewner_order", "transpose(A) = A and ", ""),
        ("rayleigh", "<= lambda_max(A, d)*sq(u)", "<= lambda_max(A, d)*norm(u)"),
        ("operator_bound", "operator_norm(A)*norm(u)", "lambda_max(A, d)*norm(u)"),
        ("trace_product", "loewner(0, B) =>", "trace(B) >= 0 =>"),
        ("frobenius_norm", "= trace(transpose(A)*A)", "= trace(A*A)"),
        ("frobenius_norm", "<= operator_norm(A)*frobenius(B)", "<= operator_norm(A)*operator_norm(B)"),
        ("convexity", "- mu/2*t*(1 - t)", "- mu*t*(1 - t)"),
        ("above_tangent", ">= mu/2*sq(y - x)", ">= mu*sq(y - x)"),
        ("smoothness", "<= L/2*sq(y - x)", "<= L/3*sq(y - x)"),
        ("interpolation", "(L - mu)*(2*bregman", "(L - mu)*(bregman"),
        ("interpolation", "- mu*(y - x))", "+ mu*(y - x))"),
        ("lipschitz_bound", "norm(gradient(f, d, x)) <= G", "norm_one(gradient(f, d, x)) <= G"),
        ("real_tangent", "t, x)*(y - x)", "t, y)*(y - x)"),
    ],
)
def test_miscopied_lemma_is_caught(lemma, right, wrong):
    text = PATH.read_text(encoding="utf-8")
    assert text.count(right) == 1
    formula = read_text(text.replace(right, wrong), path=PATH).exports.lemmas[lemma].formula
    assert counterexample(lemma, *opened(formula), PATIENCE)

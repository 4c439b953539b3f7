"""Every lemma of base.proof, as it is shipped, is evaluated on concrete models; so are spoiled copies."""

import random

import pytest

from certify.bundled import LIBRARY
from certify.kernel.terms import FALSE, INTEGER, TRUE, make
from certify.language.modules import read_file, read_text

from .instances import instance, name, values
from .models import SYMBOLS, Undefined, interpret

BASE = read_file(LIBRARY / "base.proof")
LEMMAS = {lemma.name: lemma.formula for lemma in BASE.lemmas}
TRIALS = 250
PATIENCE = 1500  # trials in which a spoiled lemma must fail


def opened(formula):
    binders = []
    while formula.op == "forall":
        binders.append(formula)
        formula = formula.args[0]
    return binders, formula


def counterexample(lemma, binders, body, trials):
    rng, point = random.Random(lemma), {}
    holds = interpret(body, lambda quantifier: values(quantifier, point))
    for _ in range(trials):
        point = instance(lemma, binders, rng)
        try:
            if not holds(tuple(point[name(binder)] for binder in reversed(binders))):
                return point
        except Undefined:
            return point
    return None


def starts_range(formula):
    return (
        formula.op == "forall"
        and formula.args[0].op == "implies"
        and formula.args[0].args[0].op == "and"
        and formula.data[1] == INTEGER
    )


def spoiled(formula, claimed=True, ranged=False):
    """Each copy with one hypothesis dropped, or one conclusion made strict or false, and the part that was changed."""
    if formula.op in ("and", "or", "implies", "not", "forall", "exists"):
        for i, arg in enumerate(formula.args):
            if ranged and i == 0:  # the limits of `forall i in 1..d`, which often leave room
                continue
            flips = formula.op == "not" or (formula.op == "implies" and i == 0)
            for change, copy in spoiled(arg, claimed != flips, starts_range(formula)):
                yield change, make(formula.op, *formula.args[:i], copy, *formula.args[i + 1 :], data=formula.data)
    elif not claimed:
        yield formula, TRUE
    elif formula.op in ("le", "ge"):
        yield formula, make(formula.op[0] + "t", *formula.args)
    else:
        yield formula, FALSE


def test_every_symbol_has_a_model():
    assert set(BASE.exports.symbols) == set(SYMBOLS)


@pytest.mark.parametrize("lemma", LEMMAS)
def test_lemma_holds_on_models(lemma):
    assert counterexample(lemma, *opened(LEMMAS[lemma]), TRIALS) is None


@pytest.mark.parametrize("lemma", sorted(LEMMAS.keys() - {"exponential_tail"}))
def test_models_break_each_hypothesis_and_attain_each_bound(lemma):
    """The one exception is tight only for a continuous law; its spoiled copies are among the miscopies below."""
    binders, body = opened(LEMMAS[lemma])
    for part, copy in spoiled(body):
        assert counterexample(lemma, binders, copy, PATIENCE), part


@pytest.mark.parametrize(
    ("lemma", "right", "wrong"),
    [
        ("subsets", "1..binomial(count(U, d), m)", "1..count(U, d)"),
        ("gilbert_varshamov", ">= 2*(J + 1)", ">= 2*(J + 2)"),
        ("gilbert_varshamov", "j, 0, J)", "j, 0, J - 1)"),
        ("exponential_tail", "<= a + b\n", "<= a + b/2\n"),
        ("exponential_tail", "a >= 0 and b > 0", "b > 0"),
        ("exponential_tail", "<= exp(-u)", "<= exp(-u/4)"),
        ("cameron_martin", "mu + sigma^2*v", "mu + sigma*v"),
        ("chi_square_mgf", "exp(-m/2*", "exp(-m/2.01*"),
        ("gaussian_kl", "/(2*sigma^2)", "/sigma^2"),
        ("data_processing", "image(Q, g)) <= KL(P, Q)", "image(Q, g)) <= KL(Q, P)"),
        ("pinsker", "2*TV(P, Q)^2", "2.1*TV(P, Q)^2"),
        ("fano", "M >= 2 and", "M >= 1 and"),
        ("fano", "+ p*log(M - 1)", "+ p*log(M - 1)/2"),
    ],
)
def test_miscopied_lemma_is_caught(lemma, right, wrong):
    path = LIBRARY / "base.proof"
    text = path.read_text(encoding="utf-8")
    assert text.count(right) == 1
    formula = read_text(text.replace(right, wrong), path=path).exports.lemmas[lemma].formula
    assert counterexample(lemma, *opened(formula), PATIENCE)

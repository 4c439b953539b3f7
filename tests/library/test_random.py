"""The trusted lemmas on sums and random variables, evaluated on concrete models; and spoiled copies of them."""

import random

import pytest

from certify.bundled import LIBRARY
from certify.language.modules import read_file, read_text

from .instances import name, values
from .models import Undefined, combine, entry, interpret, matrix
from .random_models import SYMBOLS, instance
from .test_base import opened, spoiled

FILES = [LIBRARY / "base_sums.proof", LIBRARY / "base_random.proof"]
LEMMAS = {lemma.name: lemma.formula for path in FILES for lemma in read_file(path).lemmas}
TRIALS = 120
PATIENCE = 1500  # trials in which a spoiled lemma must fail


def add(a, b):
    """Vectors and matrices are both tuples, and the empty one is either."""
    if not any(isinstance(column, tuple) for column in (*a, *b)):
        return combine((1, 1), (a, b))
    return matrix(lambda j: combine((1, 1), [A[j - 1] for A in (a, b) if j <= len(A)]), max(len(a), len(b)))


MEANINGS = SYMBOLS | {"+": add, "trace": lambda A: sum(entry(column, j) for j, column in enumerate(A, 1))}


def counterexample(lemma, binders, body, trials):
    rng, point = random.Random(lemma), {}
    holds = interpret(body, lambda quantifier: values(quantifier, point), MEANINGS)
    for _ in range(trials):
        point = instance(lemma, binders, rng)
        try:
            if not holds(tuple(point[name(binder)] for binder in reversed(binders))):
                return point
        except Undefined:
            return point
    return None


def test_every_symbol_has_a_model():
    declared = [line.split()[1].partition("(")[0] for line in FILES[1].read_text().splitlines() if line[:6] == "symbol"]
    assert declared
    assert set(declared) <= MEANINGS.keys()


@pytest.mark.parametrize("lemma", LEMMAS)
def test_lemma_holds_on_models(lemma):
    assert counterexample(lemma, *opened(LEMMAS[lemma]), TRIALS) is None


@pytest.mark.parametrize("lemma", sorted(LEMMAS.keys() - {"finite_extremes"}))
def test_models_break_each_hypothesis(lemma):
    """The one exception needs an infinite set to break its bounds; its other hypothesis is among the miscopies."""
    binders, body = opened(LEMMAS[lemma])
    survivors = [part for part, copy in spoiled(body) if not counterexample(lemma, binders, copy, PATIENCE)]
    assert survivors == []


@pytest.mark.parametrize(
    ("lemma", "right", "wrong"),
    [
        ("inner_of_sum", "= inner(u, sum(f(i), i, a, b))", "= inner(u, sum(f(i), i, a, b + 1))"),
        ("product_recursion", "*f(b + 1))", "*f(b))"),
        ("finite_extremes", "S(j) and (forall", "(forall"),
        ("mean_strict", "f(x) > 0) =>", "f(x) >= 0) =>"),
        ("covariance_value", "(Y(x) - mean(P, Y)))", "(X(x) - mean(P, X)))"),
        (
            "tower",
            "mean(K(w), f)) = mean(P, f)",
            "mean(K(w), f)) = mean(P, f) and (forall w : 'a: integrable(K(w), f))",
        ),
        ("known_value", "known(K, Y) and integrable", "known(K, K) and integrable"),
        ("independent_members", "and i != j", "and i <= j"),
        ("independent_factors", "independent_family(P, X) and (forall", "independent_pair(P, X(1), X(3)) and (forall"),
        (
            "independent_squares",
            "m)^2) = sum(mean(P, fun x: (f(i, X(i, x)) - c(i))^2)",
            "m)^2) = sum(mean(P, fun x: f(i, X(i, x))^2)",
        ),
        ("gaussian_even_moment", "(2^k*factorial(k))*v^k", "(2^k*factorial(k))*v^(2*k)"),
        ("gaussian_exponential", "t^2*v/2", "t^2*v"),
        ("gaussian_distribution", "erfc((a*mu + b)/", "erfc(-(a*mu + b)/"),
        ("gaussian_distribution", "sqrt(2*a^2*v)", "sqrt(a^2*v)"),
    ],
)
def test_miscopied_lemma_is_caught(lemma, right, wrong):
    (path,) = (path for path in FILES if right in path.read_text(encoding="utf-8"))
    text = path.read_text(encoding="utf-8")
    assert text.count(right) == 1
    formula = read_text(text.replace(right, wrong), path=path).exports.lemmas[lemma].formula
    assert counterexample(lemma, *opened(formula), PATIENCE)

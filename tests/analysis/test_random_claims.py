"""Random claims with a binder, whose verdicts must agree with the numerical evaluator. The search must not crash."""

import math
import random
from fractions import Fraction

from certify.algebra.building import term
from certify.kernel.logic.rules import Fact
from certify.kernel.logic.theorem import Point
from certify.kernel.terms import Claim, make, substitute, variable
from certify.language.claims import parse_term
from certify.search import Budget, methods

from .numerical import evaluate

A = variable("a")
LEAVES = ["x", "x", "(x + 1)", "(x + a)", "a", "2", "(1/x)", "x^2", "exp(-x)", "exp(-a*x)", "(2 - x)"]
FORMS = ["({} + {})", "({} - {})", "({}*{})", "({}*{})", "({}/(1 + {}^2))", "min({}, {})"]
FORMS += ["abs({})", "exp(-{}^2)", "log(1 + {}^2)", "sqrt(1 + {}^2)", "atan({})"]
BINDERS = ["integral({}, x, 1, 3)", "integral({}, x, a, 1/2)", "integral({}*exp(-x), x, 1, infinity)"]
BINDERS += ["series({}/2^x, x, 1)", "derivative({}, x, a + 1/3)", "limit_below({}, x, infinity)"]
BINDERS += ["limit_above({}, x, 1)", "sup({}, x, 1 < x < 3)", "least({}, x, 1 <= x <= 3)"]


def random_body(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    return rng.choice(FORMS).format(random_body(rng, depth - 1), random_body(rng, rng.randrange(depth)))


def disagreements(seed, count, seconds=0.3):
    """The claims whose verdict is wrong, and how many were decided. Each compares a binder at a = 2 with a number."""
    rng, wrong, decided = random.Random(seed), [], 0
    for _ in range(count):
        t = parse_term(rng.choice(BINDERS).format(random_body(rng, rng.randint(1, 2))), {"a": A})
        closed = substitute(t, {A: term(2)})
        value = evaluate(closed)
        if not evaluate(make(f"{t.op}_exists", *closed.args, data=t.data)) or not math.isfinite(value):
            continue
        side, relation = rng.choice((1, -1)), rng.choice(("le", "ge"))
        bound = Fraction(value + side * (0.1 + abs(value) / 10)).limit_denominator(1000)
        assumptions = (make("ge", A, term(2)), make("le", A, term(2))) if rng.random() < 0.3 and t.free else ()
        claim = Claim(assumptions, make(relation, t if assumptions else closed, term(bound)))
        evidence = methods.decide(claim, Budget(seconds)).evidence
        decided += evidence is not None
        if isinstance(evidence, Point if (side > 0) == (relation == "le") else Fact):
            wrong.append(claim)
    return wrong, decided


def test_no_verdict_contradicts_the_evaluator():
    wrong, decided = disagreements(seed=1, count=30)
    assert wrong == []
    assert decided >= 20

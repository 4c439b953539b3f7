"""Steps on sums and means, each written `name | sorts | assumptions |- goal`. Names without a sort are real."""

from pathlib import Path

import pytest

from certify.audit.claim import proposal
from certify.audit.confirming import confirmed
from certify.kernel.logic import rules
from certify.kernel.terms import Claim
from certify.language import parse_claim
from certify.language.modules import read_text
from certify.search.methods import searcher

SORTS = {
    "sequence": "integer -> real",
    "vectors": "integer -> vec",
    "function": "vec -> real",
    "map": "real -> real",
    "random": "random real",
    "random-vec": "random vec",
    "events": "integer -> event",
    "process": "integer -> random real",
    "vector-process": "integer -> random vec",
}
REALS = "a b c k l m n p q s t v B C D G H K L R T alpha beta gamma delta epsilon eta theta lambda mu rho sigma tau"


def steps(file):
    lines = (Path(__file__).parent / file).read_text(encoding="utf-8").splitlines()
    return dict(line.split(" | ", 1) for line in lines)


def claim_of(text):
    declarations, _, rest = text.partition(" |")
    assumed, _, goal = rest.partition(" |- ")
    sorts = dict.fromkeys(REALS.split(), "real")
    for sort, *names in map(str.split, declarations.split(";")):
        sorts |= dict.fromkeys(names, SORTS.get(sort, sort))
    return parse_claim(goal, [part.strip() for part in assumed.split(";") if part.strip()], sorts)


def is_proved(claim, seconds=3.0):
    fact = searcher(seconds).prove(claim.goal, [rules.assume(assumption) for assumption in claim.assumptions])
    if fact:
        assert fact.formula.plain is claim.goal.plain
        assert fact.hypotheses <= {assumption.plain for assumption in claim.assumptions}
    return bool(fact)


TRUE = steps("sequences.txt") | steps("means.txt")
FALSE = steps("false_steps.txt")


@pytest.mark.parametrize("name", TRUE)
def test_true_step_is_proved(name):
    assert is_proved(claim_of(TRUE[name]))


@pytest.mark.parametrize("name", FALSE)
def test_false_step_is_not_proved(name):
    assert not is_proved(claim_of(FALSE[name]), 0.3)


@pytest.mark.parametrize("name", ["max-lipschitz", "product-exp", "sgd-strong"])
def test_certificate_is_accepted_with_all_its_lemmas(name):
    claim = claim_of(TRUE[name])
    assert confirmed(claim, proposal(claim, 5, lambda *_: None)).verdict == "proved"


def plain_claim(assumptions, goal):
    lines = [
        "import means",
        "fix P : law(vec); fix F : integer -> vec -> law(vec); fix X, Y : vec -> real; fix D : integer -> vec -> real",
        "fix a : integer -> real; fix A : integer -> integer -> real; fix n, j : integer; fix c : real",
        *(f"assume {assumption}" for assumption in assumptions),
        f"conclude {goal}",
    ]
    formulas = [line.formula for line in read_text("\n".join(lines)).theorem.statement.lines]
    return Claim(tuple(formulas[:-1]), formulas[-1])


@pytest.mark.parametrize(
    ("assumptions", "goal"),
    [
        (["integrable(P, X)", "integrable(P, Y)"], "mean(P, fun w: X(w) + Y(w)) = mean(P, X) + mean(P, Y)"),
        (["integrable(P, fun w: X(w)^2)"], "integrable(P, X)"),
        (["integrable(P, fun w: X(w)^2)", "integrable(P, fun w: Y(w)^2)"], "integrable(P, fun w: X(w)*Y(w))"),
        (["integrable(P, fun w: (X(w) - c)^2)"], "integrable(P, fun w: X(w)^2)"),
        (["integrable(P, Y)", "forall w : vec: 0 <= X(w) <= Y(w)"], "integrable(P, X)"),
        (["integrable(P, Y)", "forall w : vec: 0 <= X(w) <= 1"], "integrable(P, fun w: X(w)*Y(w))"),
        (["1 <= j <= n"], "sum(indicator(i != j)*a(i), i, 1, n) = sum(a(i), i, 1, n) - a(j)"),
        (["n >= 1"], "sum(a(n - i), i, 1, n) = sum(a(i), i, 0, n - 1)"),
        (["n >= 1"], "sum(sum(A(i, k), k, 1, j), i, 1, n) = sum(sum(A(i, k), i, 1, n), k, 1, j)"),
        (["n >= 1"], "sum(sum(A(i, k), k, 1, i), i, 1, n) = sum(sum(A(i, k), i, k, n), k, 1, n)"),
        (["1 <= j <= n"], "sum(a(i), i, 1, n) = sum(a(i), i, 1, j) + sum(a(i), i, j + 1, n)"),
    ],
)
def test_plain_step_is_proved_but_not_without_its_last_hypothesis(assumptions, goal):
    assert is_proved(plain_claim(assumptions, goal))
    if assumptions != ["n >= 1"]:
        assert not is_proved(plain_claim(assumptions[:-1], goal), 0.3)


def test_martingale_differences_are_orthogonal_only_if_the_past_is_known():
    filtration = [
        "forall t : integer: conditional(P, F(t))",
        "forall t : integer: integrable(P, fun w: D(t, w)^2)",
        "forall t : integer, w : vec: integrable(F(t - 1, w), D(t)) and mean(F(t - 1, w), D(t)) = 0",
    ]
    adapted = "forall s, t : integer: s <= t => known(F(t), D(s))"
    goal = "mean(P, fun w: sum(D(t, w), t, 1, n)^2) = sum(mean(P, fun w: D(t, w)^2), t, 1, n)"
    assert is_proved(plain_claim([*filtration, adapted], goal))
    assert not is_proved(plain_claim(filtration, goal), 0.3)

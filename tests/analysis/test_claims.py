"""Claims of analysis, decided by the search and confirmed by the kernel from the bytes of their certificates."""

import re
from pathlib import Path

import pytest

from certify.audit.claim import proposal
from certify.audit.confirming import confirmed
from certify.kernel.logic import rules
from certify.language.claims import parse_claim
from certify.search import methods

LINES = [line for line in Path(__file__).with_name("claims.txt").read_text().splitlines() if line[0] != "#"]


def claim_of(text):
    assumptions, goal = f" {text}".split(" | ", 1)
    integers = re.findall(r"(?<![a-zA-Z\\])[nmNTKdk](?![a-zA-Z])", re.sub(r"\\forall[^,]*", "", assumptions))
    return parse_claim(goal, [part for part in assumptions.strip().split(", ") if part], None, sorted(set(integers)))


def answer(text):
    claim = claim_of(text)
    return confirmed(claim, proposal(claim, 5, lambda *_: None))


@pytest.mark.parametrize("line", LINES)
def test_verdict(line):
    assert answer(line[2:]).verdict == {"+": "proved", "-": "refuted"}[line[0]]


@pytest.mark.parametrize(
    "text",
    [
        "| derivative(abs(t), t, x)^2 <= 1",  # it does not exist at 0
        "| series((-1)^k, k, 0) = 1/2",
        "| limit_below(sin(x), x, infinity) <= 1",
        r"| \sup_x (f(x) + g(x)) = \sup_x f(x) + \sup_x g(x)",
        r"| \int_0^1 f(x) g(x)\,dx = \int_0^1 f(x)\,dx \cdot \int_0^1 g(x)\,dx",
        r"\forall n \ge 1: a_n < b_n | \lim_{n \to \infty} a_n < \lim_{n \to \infty} b_n",
        r"a_1 \lesssim 1, \forall n \ge 1: a_{n+1} \le a_n + 1 | a_N \le 10",
    ],
)
def test_what_is_false_is_not_proved(text):
    assert answer(text).verdict != "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"n \ge 1, 0 < p < 1 | \sum_{k=0}^n k \binom{n}{k} p^k (1-p)^{n-k} = np",
        r"n \ge 1, 0 < p < 1 | \sum_{k=0}^n \binom{n}{k}\frac{p^k(1-p)^{n-k}}{k+1} \le \frac{1}{(n+1)p}",
        r"n \ge 1 | \sum_{k=1}^n \frac{(-1)^{k+1}}{k} \le 1",
        r"n \ge 0, x > 0 | e^x - \sum_{k=0}^n \frac{x^k}{k!} \le \frac{x^{n+1} e^x}{(n+1)!}",
    ],
)
def test_finite_sums_that_the_scalar_prover_leaves_open(text):
    claim = claim_of(text)
    assert methods.prove(claim.goal, [rules.assume(assumption) for assumption in claim.assumptions], 3).evidence

"""Claims of analysis, decided by the search and confirmed by the kernel from the bytes of their certificates."""

import re
from pathlib import Path

import pytest

from certify.audit.claim import proposal
from certify.audit.confirming import confirmed
from certify.language.claims import parse_claim

LINES = [line for line in Path(__file__).with_name("claims.txt").read_text().splitlines() if line[0] != "#"]


def answer(text):
    assumptions, goal = f" {text}".split(" | ", 1)
    integers = re.findall(r"(?<![a-zA-Z\\])[nmNTKdk](?![a-zA-Z])", re.sub(r"\\forall[^,]*", "", assumptions))
    claim = parse_claim(goal, [part for part in assumptions.strip().split(", ") if part], None, sorted(set(integers)))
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

"""Steps on vectors, matrices and convex functions are proved with no hints, and false ones are not."""

from pathlib import Path

import pytest

import certify
from certify.kernel.logic import rules
from certify.kernel.printing import show
from certify.search.methods import searcher
from certify.search.methods.linear import expanding_equations

from .steps import claim_of, printed_claim, proof_of


def lines(name):
    text = (Path(__file__).parent / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


@pytest.mark.parametrize("text", lines("true_steps.txt"))
def test_true_step_is_proved(text):
    assert proof_of(claim_of(text))


@pytest.mark.parametrize("text", lines("paper_steps.txt"))
def test_step_as_papers_print_it_is_proved(text):
    assert proof_of(printed_claim(text))


@pytest.mark.parametrize("text", lines("false_steps.txt"))
def test_false_step_is_not_proved(text):
    assert proof_of(claim_of(text), seconds=0.3) is None


def test_proof_rests_only_on_the_facts_that_it_needs():
    needed = "eta > 0; norm(g) <= G"
    claim = claim_of(f"{needed}; norm(x) <= D; inner(x, y) >= 1; norm(h) <= R |- sq(eta*g)/eta <= eta*G^2")
    assert proof_of(claim).hypotheses == set(claim.assumptions[:2])


def test_expanding_equations_reach_under_a_binder():
    claim = claim_of("sum(norm(x - eta*gs(i))^2, i, 1, n) >= 0")
    expanded = searcher(1).rewritten(rules.assume(claim.goal), expanding_equations())
    assert "norm" not in show(expanded.formula)
    assert "inner(gs(i), gs(i))" in show(expanded.formula)


def test_certificate_is_checked_with_the_stored_lemmas():
    answer = certify.prove(r"\|x\|_{V^{-1}} \le \|x\|", assume=[r"I \preceq V"])
    assert answer.verdict == "proved"

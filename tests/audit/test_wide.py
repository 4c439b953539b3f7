"""Best constants, repairs and slack beyond scalars."""

import pytest

from certify.audit.auditing import audit_proof
from certify.audit.claim import audit_claim, audit_constant
from certify.audit.options import Question
from certify.audit.verifying import verify_file
from certify.kernel.certificate import certificate_text
from certify.language.modules import read_text
from certify.report import to_json, to_text

SQUARES = r"(\|a\|^2 + \|b\|^2)"


def best(claim, assumptions=(), direction="minimize", **declared):
    return audit_constant("C", Question(claim, assumptions, (), declared), direction, 5, lambda *_: None)


def answer(claim, assumptions=()):
    return audit_claim(Question(claim, assumptions), 5, True, lambda *_: None)


@pytest.mark.parametrize(
    ("claim", "assumptions", "direction", "value"),
    [
        (rf"\|a + b\|^2 \le C {SQUARES}", [], "minimize", "2"),
        (rf"\|a + b\|^2 \le C {SQUARES}", ["C >= 3"], "minimize", "3"),
        (rf"\|a\| + \|b\| \lesssim \sqrt{{{SQUARES}}}", [], "minimize", "sqrt(2)"),
        (rf"{SQUARES} \gtrsim \|a + b\|^2", [], "maximize", "1/2"),
        (r"\|a - b\|^2 \ge C \|a\|^2 - \|b\|^2", [], "maximize", "1/2"),
        (r"\mathrm{Var}(X) \le C", [r"0 \le X \le 1"], "minimize", "1/4"),
        (r"\int_0^\infty e^{-a x^2} dx \le C/\sqrt{a}", ["a > 0"], "minimize", "sqrt(pi)/2"),
        (r"\int_0^x e^{-t} dt \le C", ["x > 0"], "minimize", "1"),
    ],
)
def test_both_sides_of_a_best_constant_are_in_its_certificate(claim, assumptions, direction, value):
    found = best(claim, assumptions, direction)
    assert (to_json(found)["value"], found.exact) == (value, True)
    checked, _ = verify_file("", certificate_text(found.certificate), None)
    assert checked.verdict == "proved"
    assert sum(line.startswith(("conclude", "refute")) for line in checked.statement) == 2


def test_a_constant_without_a_closed_form_is_bracketed():
    found = to_json(best(r"\int_0^1 \sqrt{1 + t^3} dt \le C"))
    assert float(found["limit"]) < 1.11144797 < float(found["value"]) < 1.113
    assert not found["exact"]


def test_a_whole_constant():
    found = to_json(best(r"\|a + b\|^2 \le C \|a\|^2 + 3 \|b\|^2", C="integer"))
    assert (found["value"], found["exact"]) == ("2", True)


@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        (r"\|x\|_1 \le C \|x\|", []),  # each small model has a constant, and the claim has none
        (r"\|a\| \le C \|a\|^2", []),
        (r"\|a\| \le C", [r"\|a\| > 2", r"\|a\| < 1"]),
    ],
)
def test_no_value_is_given_without_a_proof_and_an_example(claim, assumptions):
    found = best(claim, assumptions)
    assert (found.verdict, found.value) == ("unknown", None)


def test_a_value_at_which_the_claim_is_undefined_does_not_make_a_limit():
    found = to_json(best(r"\|a\|^2/C \le 4 \|a\|^2"))  # it holds for all C < 0, and from 1/4 up
    assert found["limit"] is None


@pytest.mark.parametrize(
    ("claim", "assumptions", "change"),
    [
        (r"\langle a, b\rangle \le \frac12 \|a\|^2 + \frac12 \|b\|", [], "norm(b) becomes norm(b)^2"),
        (r"\mathbb{E}[X^2] \le \mathbb{E}[X]^2", [], "<= becomes >="),
        (r"\|a + b + c\|^2 \le 2 (\|a\|^2 + \|b\|^2 + \|c\|^2)", [], "2 becomes 3"),
        (r"\sum_{k=0}^\infty q^k \le 1/(1 + q)", ["0 < q < 1"], "1 + q becomes 1 - q"),
    ],
)
def test_a_slip_is_repaired(claim, assumptions, change):
    assert answer(claim, assumptions).repair.change == change


def test_a_forgotten_sign_is_supplied():
    assert "provided that X >= 0" in to_text(answer(r"\Pr(X \ge a) \le \mathbb{E}[X]/a", ["a > 0"]))


def test_a_false_order_names_its_family():
    found = answer(r"\log(1/x) \lesssim 1", ["0 < x < 1"])
    assert to_json(found)["family"] == {"x": "1/s"}
    assert "x = 1/s, as s grows" in to_text(found)


def test_a_repair_in_a_file_is_carried_to_the_conclusion():
    text = """\
fix a, b : vec
assume norm(a) <= 1 and norm(b) <= 1
have norm(a + b)^2 <= norm(a)^2 + norm(b)^2
conclude norm(a + b)^2 <= 2
"""
    step = audit_proof(read_text(text)).checks[0]
    assert (step.repair.change, step.repair.outcome) == ("the right side is multiplied by 2", "changed")
    assert "norm(a + b)^2 <= 4" in to_text(audit_proof(read_text(text)))


def test_slack_in_a_file():
    text = """\
fix a, b : vec
have norm(a + b)^2 <= 6*(norm(a)^2 + norm(b)^2)
conclude norm(a + b)^2 <= 6*(norm(a)^2 + norm(b)^2) + 1
"""
    slack = to_json(audit_proof(read_text(text), slack=True))["checks"][0]["slack"]
    assert (slack["factor"], slack["certified"]) == ("3", True)

"""What is said of a line that is not proved."""

from certify.audit.auditing import audit_proof
from certify.audit.claim import audit_claim
from certify.audit.options import Options, Question
from certify.language.modules import read_text
from certify.report import to_json, to_text

START = """\
fix f : real -> real
fix x, y : real
assume positive: forall s: s > 1 => f(s) > 0
assume forall s: f(s + 1) = f(s) + f(s/2)^3
let big = log(1 + x^2) + y^2
lemma tangent(a : real): exp(a) >= 1 + a
"""


def last_check(line):
    return audit_proof(read_text(START + line), Options(0.3), repairs=False).checks[-1]


def test_an_open_goal_keeps_the_users_names():
    check = last_check("have f(big) > 0 by positive")
    assert (check.reason, check.open_goal) == ("a hypothesis of `positive` was not proved", "big > 1")


def test_a_lemma_that_does_not_match_shows_its_conclusion():
    assert (
        "it concludes exp(a) >= 1 + a, and nothing here matches"
        in last_check("have f(big + y) >= f(y) by tangent").reason
    )


def test_a_lemma_that_is_not_enough_shows_what_it_gave():
    assert "`tangent` gave exp(big) >= 1 + big" in last_check("have f(x) >= 1 by tangent(big)").reason


def test_an_unknown_shows_the_pointwise_goal():
    question = Question(r"\sum_{i=1}^n (\Gamma(a_i) - 0.8856) \ge 0", [r"\forall i: a_i > 0"])
    assert audit_claim(question, 0.3, False, lambda *_: None).open_goal == "gamma(a(i)) - 0.8856 >= 0"


def test_a_witness_shows_the_variables_that_bear_on_the_claim():
    answer = audit_claim(Question("x <= 1", ["x <= y", "z > 2"]), 1, False, lambda *_: None)
    (shown,) = (line for line in to_text(answer).splitlines() if "Witness" in line)
    assert "y = " in shown
    assert "z = " not in shown
    assert to_json(answer)["witness"].keys() == {"x", "y", "z"}

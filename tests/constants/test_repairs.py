"""Repairs of refuted steps, what becomes of the conclusion, slack, and contradictory hypotheses."""

import pytest

from certify.audit.auditing import audit_proof
from certify.audit.checking import Options
from certify.audit.repairs import repair_claim
from certify.kernel.printing import show
from certify.language import parse_claim
from certify.language.modules import read_text
from certify.search import Budget, refute


def audit(text, options=None, **asked):
    return audit_proof(read_text(text.replace("; ", "\n")), options, **asked)


def shown(term):
    return term and show(term)


def repair_of(text):
    theorem = audit(text)
    assert theorem.verdict == "refuted"
    return next(check.repair for check in theorem.checks if check.verdict == "refuted"), theorem


@pytest.mark.parametrize(
    ("claim", "assumptions", "formula", "condition"),
    [
        ("(a + b)^2 <= 1.5*(a^2 + b^2)", "true", "(a + b)^2 <= 2*(a^2 + b^2)", None),
        ("log(1 + x) <= 0.8*sqrt(x)", "x >= 0", "log(1 + x) <= 0.8048*sqrt(x)", None),
        ("log(1 - p) < -p", "0 <= p < 1", "log(1 - p) <= -p", None),
        ("(x - y)^2 = x^2 - 2*x*y - y^2", "true", "(x - y)^2 = x^2 - 2*x*y + y^2", None),
        ("x + x = x/2", "x > 0", "x + x = 2*x", None),
        ("exp(-t) <= delta", "t >= log(1/(2*delta)), delta > 0", "exp(-t) <= 2*delta", None),
        ("1 <= log(n)", "n >= 1", "1 <= log(n)", "n >= 3"),
        ("x/x = 1", "x >= 0", "x/x = 1", "x > 0"),
        ("x^2 >= x", "x > 0", "x^2 >= x", "x >= 1"),
        ("sqrt(n - k) >= 0", "n >= 1, k >= 1", "sqrt(n - k) >= 0", "n - k >= 0"),
    ],
)
def test_the_smallest_repair_of_a_claim(claim, assumptions, formula, condition):
    claim = parse_claim(claim, [assumptions], integers=["n", "k"])
    repair = repair_claim(claim, refute(claim, Budget()).witness, 20.0)
    assert (show(repair.formula), shown(repair.condition)) == (formula, condition)


def test_a_condition_that_leaves_no_case_is_no_repair():
    claim = parse_claim("sqrt(x) = x + x*x", ["x < 0"])
    assert repair_claim(claim, refute(claim, Budget()).witness, 2.0) is None


def test_the_conclusion_survives():
    repair, theorem = repair_of('fix x, r; cite r <= x from "s"; have 3*x <= 1 + x^2; conclude r <= 1 + x^2')
    assert (repair.outcome, theorem.survives) == ("survives", True)


def test_another_constant_is_carried_through_later_steps():
    repair, theorem = repair_of(
        'fix a, b, r, s; cite r <= (a + b)^2 from "s"; cite a^2 + b^2 <= s from "t"; '
        "have (a + b)^2 <= 1.5*(a^2 + b^2); have r <= 1.5*s; conclude r <= 1.5*s"
    )
    assert (repair.change, repair.outcome, show(repair.conclusion)) == ("3/2 becomes 2", "changed", "r <= 2*s")
    assert not theorem.survives


def test_a_derived_constant_is_derived_again():
    repair, theorem = repair_of(
        'fix x, y, r; constant C; minimize C; cite r <= (x + y)^2 from "s"; let u = x^2 + y^2; '
        "have r <= (x + y)^2 <= 1.5*u <= C*u; conclude r <= C*u"
    )
    assert show(theorem.constants[0].value) == "3/2"
    assert (show(repair.formula), show(repair.conclusion)) == ("(x + y)^2 <= 2*u", "r <= 2*u")


def test_a_named_constant_changes_everywhere():
    repair, _ = repair_of("fix x; constant c = 1, C = 4*c; have 4*x <= c*(1 + x^2); conclude 16*x <= C*(1 + x^2)")
    assert (repair.change, show(repair.conclusion)) == ("c becomes 2", "16*x <= 4*2*(1 + x^2)")


def test_a_constant_of_the_hypotheses_is_left_alone():
    repair, _ = repair_of("fix x; constant c = 1; assume x <= 2*c; have x <= c; conclude x <= 3")
    assert "c becomes" not in repair.change


def test_the_conclusion_is_lost():
    repair, _ = repair_of(
        'fix n : integer; fix r; assume n >= 1; cite r <= 1/n from "s"; have 1 <= log(n); conclude r <= log(n)/n'
    )
    assert (show(repair.condition), repair.outcome) == ("n >= 3", "lost")


def test_a_repair_rests_on_no_other_false_step():
    theorem = audit("fix x, y; assume 0 <= x <= 4, 0 <= y <= 4; have x <= 1; have x + y <= 2; conclude x >= 0")
    assert [show(check.repair.formula) for check in theorem.checks[:2]] == ["x <= 4", "x + y <= 8"]


def test_repairs_can_be_declined_or_given_up():
    text, keys = "fix x; conclude 3*x <= 1 + x^2", []
    assert audit(text, Options(progress=keys.append)).checks[0].repair
    assert not audit(text, repairs=False).checks[0].repair
    theorem = audit(text, Options(give_up=[key for key in keys if key[2] == "repair"]))
    assert (theorem.verdict, theorem.checks[0].repair) == ("refuted", None)


CHAIN = (
    'fix x, y, r; assume x > 0, y > 0; assume spare: x < 100; cite r <= x*y from "s"\n'
    "have r <= x*y\n  <= x^2 + y^2\n  <= 3*(x^2 + y^2)\n  <= 3*(x + y)^2\n"
    "have aside: x <= 2*x\nconclude r <= 3*(x + y)^2"
)


def test_slack_names_the_step_most_worth_improving():
    theorem = audit(CHAIN, slack=True)
    rooms = {check.line: (show(check.slack.factor), check.slack.certified) for check in theorem.checks if check.slack}
    assert rooms == {5: ("1", True), 6: ("2", True), 7: ("3", True), 8: ("1", True), 10: ("12", True)}
    assert theorem.bottleneck == 7
    assert [fact.label for fact in theorem.unused] == ["spare"]


def test_slack_is_computed_only_on_request():
    assert not any(check.slack for check in audit(CHAIN).checks)


def test_a_contradiction_is_minimal():
    theorem = audit(
        "fix x, y, z; assume x > 0; assume z > x; assume y > z; assume x + y < 9; assume y < 0; conclude x = 3"
    )
    assert (theorem.verdict, [fact.line for fact in theorem.contradiction]) == ("vacuous", [2, 3, 4, 6])

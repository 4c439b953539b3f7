"""Whatever a report shows as proved, assumed, cited or surviving is what the kernel checked in the certificate."""

from functools import cache

import pytest

from certify.audit import running
from certify.audit.auditing import audit_proof
from certify.audit.results import Check, walk
from certify.bundled import PROOFS
from certify.kernel.certificate import certificate_text, verify
from certify.kernel.logic.functions import instance, spine
from certify.kernel.logic.statement import constant_values
from certify.kernel.printing import show
from certify.kernel.terms import bind, body_at, conjuncts
from certify.language import InputError
from certify.language.modules import bundled_library, read_file, read_text
from certify.report import to_json, to_text
from certify.report.graph import dependencies
from certify.report.plots import theorem_charts

TEXTS = {
    "under an instance": "fix n : integer; assume n >= 1; let m = n + 1; instance n = 1;   have n^2 <= m; have m > 1",
    "an unused argument": "fix x; let f(t) = 1; let g(s, t) = s; conclude f(1/0) = 1; conclude g(x, log(x)) = x",
    "a partial application": "fix x; let h(a, b) = a - b; let g = h(x); conclude g(x + 1) = -1",
    "a name used twice": "fix x; let t = x + 1; have t > x;   let t = x - 1;   have t < x; conclude t = x + 1",
    "cases": "fix x; let t = x^2; case x > 0;   have t > 0; case otherwise;   have t >= 0; conclude t >= 0",
    "a slip": "fix x; constant c = 2; assume x > 0; have c*x < x; conclude x < 0",
}
SAMPLES = "fix n : integer; fix eps, p; constant C > 0; minimize C; assume eps > 0, n >= 1, n >= C/eps; "
SAMPLES += 'cite p <= 4/n from "Chebyshev"; have p <= 4/n <= 1/n <= C/n <= eps; conclude p <= eps'


@cache
def audit(text):
    return audit_proof(read_file(PROOFS / text) if text.endswith(".proof") else read_text(text.replace("; ", "\n")))


def verified(certificate):
    return verify(certificate_text(certificate), bundled_library)


def as_read(checks, definitions):
    """Each check, with its formula as a reader expands it from the `let` lines that are shown above it."""
    definitions = dict(definitions)
    for check in checks:
        formula = check.formula and instance(check.formula, definitions)
        if check.kind == "let":
            (name, parameters), value = spine(check.formula.args[0]), instance(check.formula.args[1], definitions)
            for parameter in reversed(parameters):
                value = bind("fun", parameter, value)
            definitions[name] = value
        else:
            yield check, formula
        yield from as_read(check.children, definitions)


@pytest.mark.parametrize("text", [*TEXTS.values(), *sorted(path.name for path in PROOFS.glob("*.proof"))])
def test_every_line_that_is_shown_is_the_kernels(text):
    theorem = audit(text)
    judgement = verified(theorem.certificate).judgement
    lines, top = judgement.statement.lines, [check for section in theorem.sections for check in section.checks]
    shown = [(check, formula) for check, formula in as_read(top, {}) if check.position is not None]
    assert shown
    for check, formula in shown:
        checked = lines[check.position].formula
        for name in check.names:
            checked = body_at(checked, next(v for v in formula.free if v.name == name))
        assert formula.plain is (conjuncts(checked)[-1] if check.kind == "cover" else checked).plain, check.line
        assert check.verdict == judgement.findings[check.position].verdict, check.line
    lets = [check for check in top if check.kind == "let" and check.formula in theorem.definitions]
    for kind, facts in (("assume", theorem.assumptions), ("conclude", theorem.conclusions)):
        probes = [Check("have", 0, None, fact.formula) for fact in facts]
        stated = [formula.plain for _, formula in as_read([*lets, *probes], {})]
        assert stated == [line.formula.plain for line in lines if line.kind == kind]
    values = constant_values(judgement.statement)
    assert {c.name: c.value for c in theorem.constants if not c.derived}.items() <= {
        (var.name, value) for var, value in values.items()
    }
    assert [lemma.name for lemma in theorem.lemmas] == list(verified(theorem.certificate).lemmas)


def test_no_undefined_argument_is_shown_as_proved():
    assert [show(fact.formula) for fact in audit(TEXTS["an unused argument"]).conclusions] == ["1 = 1", "x = x"]


def test_nothing_is_reported_from_a_certificate_that_the_kernel_rejects(monkeypatch):
    other = audit("conclude 1 < 2").certificate
    monkeypatch.setattr(running, "theorem_certificate", lambda *_: other)
    theorem = running.run(read_text("conclude 2 < 3"))
    assert (theorem.verdict, theorem.checks, theorem.certificate) == ("unknown", [], None)


def test_a_theorem_does_not_survive_a_repair_that_changes_its_hypotheses():
    theorem = audit(SAMPLES)
    (repair,) = [check.repair for check in theorem.checks if check.repair]
    assert (theorem.survives, repair.outcome, show(repair.conclusion)) == (False, "changed", "n >= 4/eps => p <= eps")
    repaired = verified(repair.certificate)
    assert repaired.verdict == "proved" and "constant C = 4" in repaired.statement


def test_a_theorem_does_not_survive_the_failure_of_a_constants_condition():
    theorem = audit("fix x; constant c = -1 > 0; conclude x^2 >= c")
    assert (theorem.verdict, theorem.survives) == ("refuted", False)


@pytest.mark.parametrize("constant", ["C(a); minimize C", "C(a) = 1/a"])
def test_an_assumption_does_not_grant_that_a_constant_is_defined(constant):
    theorem = audit(f"fix a, n; constant {constant}; assume a >= 0, n >= C; conclude n*a >= 1")
    assert theorem.verdict == "unknown" and "proved" not in {check.verdict for check in theorem.checks}
    assert "a = 0" in theorem.notes[0]
    assert audit(f"fix a, n; constant {constant}; assume a > 0, n >= C; conclude n*a >= 1").verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        'lemma pos(x : real): x^2 > 0 from "a book"; fix y; conclude y^2 > 0 by pos(y)',
        'lemma bad: 1 = 0 from "a book"',
        'lemma unused(x : real): exp(x) > 1 + x from "a book"; conclude 1 > 0',
        'fix y; cite forall x: x^2 > 0 from "a book"; conclude y^2 > 0',
        'conclude 1 > 0; gap "g";   fix m;   assume m > 1, m < 0;   have 1 = 0',
        'conclude 1 > 0; gap "g";   fix m;   assume exp(m) < m;   have m > 7',
    ],
)
def test_hypotheses_that_contradict_each_other_are_vacuous_wherever_they_stand(text):
    theorem = audit(text)
    assert theorem.verdict == verified(theorem.certificate).verdict == "vacuous"
    assert len(theorem.citations) == text.count("a book")


def test_no_example_is_said_to_meet_a_cited_lemma():
    theorem = audit('lemma sq(x : real): x^2 >= 0 from "a book"; fix y; assume y > 0; conclude y^2 >= 0 by sq(y)')
    assert theorem.verdict == "proved" and to_json(theorem)["example"] is None
    assert "hold at" not in to_text(theorem) and "1 citation" in to_text(theorem)


def test_the_integral_of_a_positive_part_is_shown_as_one():
    theorem = audit("import probability; fix P : law(real); conclude E(P, fun w: -1) >= 0, E(P, fun w: w^2) >= 0")
    assert ["max(" in fact["formula"] for fact in to_json(theorem)["conclusions"]] == [True, False]
    assert "max(-1, 0)" in to_text(theorem)


def test_a_true_line_that_is_not_proved_is_not_said_to_fail():
    (check,) = audit("import probability; have Pr(uniform(2), fun j: j = 2) = 1/2").checks
    assert check.verdict != "refuted" and "fails" not in check.reason and "not to follow" not in check.reason


@pytest.mark.parametrize("place", ["{}; have slip: {}", 'conclude 1 > 0; gap "g";   {};   refute {}'])
def test_a_plot_shows_failure_only_where_the_assumptions_hold(place):
    hypotheses = "assume 0 <= p <= q, q <= 1/2"
    theorem = audit("fix p, q; " + place.format(hypotheses, "p^2 <= p/4 + 0*p"))
    (check,) = [c for c in (*theorem.checks, *walk(c for g in theorem.gaps for c in g.checks)) if c.witness]
    q = next(float(value.data) for var, value in check.witness.items() if var.name == "q")
    charts = theorem_charts(theorem)[id(check)]
    assert charts and all(0 <= x <= q for chart in charts for series in chart.series for x in series.xs)


def test_the_upper_bound_rests_on_no_step_of_the_lower_one():
    theorem = audit("fixed_design.proof")
    nodes = {node.label: node for node in dependencies(theorem)}
    assert nodes["testing"].line in nodes["lower"].rests_on
    (setting,) = (section for section in theorem.sections if section.title == "Restricted eigenvalues")
    own = nodes["upper"].rests_on - {check.line for check in setting.checks}  # both bounds may use the setting
    assert own and min(own) > nodes["lower"].line
    assert not nodes["estimator"].rests_on


def test_lines_that_stand_by_themselves_use_no_earlier_one():
    steps = "; ".join(f"have {i}*x^2 + y^2/{i} >= 2*x*y" for i in range(1, 31))
    theorem = audit(f"fix x, y; {steps}")
    assert theorem.verdict == "proved" and not any(check.uses for check in theorem.checks[3:])


@pytest.mark.parametrize("late", ["assume x > 1", 'cite x > 1 from "a book"'])
def test_a_conclusion_is_not_refuted_for_want_of_a_later_hypothesis(late):
    with pytest.raises(InputError, match=r"<text>:3: .* after the conclusion on line 2"):
        audit(f"fix x; conclude x > 0; {late}")
    assert audit(f"fix x; conclude x^2 >= 0; {late}; conclude x > 0").verdict == "proved"

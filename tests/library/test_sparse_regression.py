"""The two sparse-regression theorems: what they state, what is derived, and that a spoiled step is not accepted."""

import random
from collections import Counter
from functools import cache

import pytest

from certify.audit.auditing import Auditor, audit_proof
from certify.audit.checking import Options
from certify.audit.results import walk
from certify.audit.running import run, with_formula
from certify.bundled import PROOFS
from certify.kernel.printing import show
from certify.kernel.terms import RELATIONS, Claim, make
from certify.language import outline, parse_term
from certify.language.modules import read_text
from certify.search import Budget, prove

FIXED, RANDOM = "fixed_design", "random_design"
SEARCHES = {}  # shared, so that a changed file is searched only where it changed


def text_of(name):
    return (PROOFS / f"{name}.proof").read_text(encoding="utf-8")


def changed(name, right, wrong):
    assert right in text_of(name)
    return read_text(text_of(name).replace(right, wrong), name)


@cache
def audited(name):
    return audit_proof(read_text(text_of(name), name), Options(cache=SEARCHES))


def derived(theorem):
    return {constant.name: show(constant.formula) for constant in theorem.constants if constant.derived}


@pytest.mark.parametrize(
    ("name", "conclusions"), [(FIXED, ["lower", "estimator", "upper"]), (RANDOM, ["restricted", "unrestricted"])]
)
def test_theorem_is_proved_from_the_base_and_has_an_instance(name, conclusions):
    theorem = audited(name)
    assert theorem.verdict == "proved"
    assert [fact.label for fact in theorem.conclusions] == conclusions
    assert theorem.example and not theorem.citations
    assert {"fano", "gilbert_varshamov", "gaussian_kl"} <= {lemma.name for lemma in theorem.lemmas}


def test_constants_are_derived():
    assert derived(audited(FIXED)) == {"c": "c1*c2*c3*a0/(8*A0)", "C": "4*c5"}
    assert derived(audited(RANDOM)) == {"c": "gamma/16"}


@pytest.mark.parametrize(
    ("name", "bound"),
    [(FIXED, "c1 >= 0.3774"), (FIXED, "c >= 0.00208*a0/A0"), (FIXED, "C <= 51"), (RANDOM, "c >= 0.00212")],
)
def test_constants_reach_their_figures(name, bound):
    theorem = audited(name)
    names = {v.name: v for v in theorem.variables} | {constant.name: constant.value for constant in theorem.constants}
    signs = (parse_term("a0 > 0 and A0 > 0", names),) if name == FIXED else ()
    assert prove(Claim(signs, parse_term(bound, names)), Budget()).verdict == "proved"


@pytest.mark.parametrize(
    ("name", "right", "weaker", "formulas"),
    [
        (FIXED, "4/n*", "5/n*", {"c": "c1*c2*c3*a0/(8*A0)", "C": "5*c5"}),
        (FIXED, "/(8*A0)*sigma^2*(c1", "/(9*A0)*sigma^2*(c1", {"c": "c1*c2*c3*a0/(9*A0)", "C": "4*c5"}),
        (RANDOM, "delta2/8", "delta2/10", {"c": "gamma/20"}),
    ],
)
def test_a_weaker_step_changes_the_derivation(name, right, weaker, formulas):
    proof = changed(name, right, weaker)
    found = Auditor(proof, Options()).derive(proof.theorem, 5)
    assert {constant.name: show(derivation.formula) for constant, derivation in found.items()} == formulas


def test_the_texts_are_faulted_and_refuted_only_for_what_they_say():
    gaps = [*audited(FIXED).gaps, *audited(RANDOM).gaps]
    assert Counter(gap.kind for gap in gaps) == {"fault": 3, "left to the reader": 6, "supplied": 3}
    assert all(gap.kind != "fault" for gap in audited(RANDOM).gaps)
    refuted = [(gap.kind, check.witness) for gap in gaps for check in walk(gap.checks) if check.verdict == "refuted"]
    assert [(kind, {var.name: show(value) for var, value in at.items()}) for kind, at in refuted] == [
        ("fault", {"M": "1"})
    ]


def verdicts(name, proof, line):
    """Those of the checks on one line, with every other check granted and the constants derived as before."""
    elsewhere = {(name, i.line, i.index) for o in (proof.theorem, *proof.gaps) for i in outline.walk(o.items)}
    elsewhere = {key for key in elsewhere if key[1] != line} | {(name, 0, -1)}
    formulas = {constant.name: constant.formula for constant in audited(name).constants if constant.derived}
    values = {c.variable: formulas[c.variable.name] for c in proof.theorem.statement.constants if not c.value}
    theorem = run(proof._replace(gaps=()), values, Options(seconds=0.2, cache=SEARCHES, give_up=elsewhere))
    return {check.verdict for check in theorem.checks if check.line == line}


@pytest.mark.parametrize(
    ("name", "right", "wrong", "step"),
    [
        (FIXED, "c1 = 0.3774,", "c1 = 0.3775,", "obtain M"),
        (FIXED, "c2 = 1/8", "c2 = 0.126", "have information"),
        (FIXED, "c3 = 0.3538", "c3 = 0.3539", "have too_small"),
        (FIXED, "c4 = 2,", "c4 = 1.99,", "have (e*d/(2*k))^(2*k)"),
        (FIXED, "c5 = 12.73", "c5 = 12.72", "have absorbed"),
        (FIXED, "c6 = 4", "c6 = 3.41", "have am_gm"),
        (FIXED, ">= c*sigma^2*k*log(d/k)/n\n", ">= 1.001*c*sigma^2*k*log(d/k)/n\n", "    >= c*sigma"),
        (FIXED, "<= C*sigma^2", "<= 0.999*C*sigma^2", "have risk"),
        (RANDOM, "c_VG = 0.3774,", "c_VG = 0.3775,", "obtain M"),
        (RANDOM, "gamma = c_VG/(16*log(2))", "gamma = c_VG/11", "have binding"),
        (RANDOM, "C0 = gamma", "C0 = 0.999*gamma", "    <= C0*"),
        (RANDOM, "delta2/8 >= c*", "delta2/8 >= 1.001*c*", "have rate"),
    ],
)
def test_a_constant_past_its_slack_is_not_accepted(name, right, wrong, step):
    line = text_of(name).partition(step)[0].count("\n") + 1
    assert verdicts(name, changed(name, right, wrong), line) & {"refuted", "unknown"}


def comparisons(proof):
    lines = proof.theorem.statement.lines
    plain = [item for item in outline.walk(proof.theorem.items) if item.kind == "have" and not item.block]
    return [item for item in plain if lines[item.index].formula.op in RELATIONS]


@pytest.mark.parametrize("name", [FIXED, RANDOM])
def test_a_denied_step_is_not_accepted(name):
    """The same step as written is accepted, so the facts before it neither fall short nor contradict each other."""
    proof = read_text(text_of(name), name)
    for item in random.Random(name).sample(comparisons(proof), 2):
        denial = make("not", proof.theorem.statement.lines[item.index].formula)
        spoiled = proof._replace(theorem=with_formula(proof.theorem, item.index, denial))
        assert verdicts(name, proof, item.line) <= {"proved", "conditional"}, item.line
        assert verdicts(name, spoiled, item.line) & {"refuted", "unknown"}, item.line

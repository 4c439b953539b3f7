"""What `verify` says of constants, empty hypotheses, citations and expectations is what the kernel checked."""

import json

import pytest

from certify.kernel.certificate import certificate_text, claim_certificate, theorem_certificate, verify
from certify.kernel.describing import describe, with_positive_parts
from certify.kernel.errors import Rejected
from certify.kernel.logic import rules
from certify.kernel.logic.encoding import encode_development
from certify.kernel.logic.statement import Constant, Library, Line, Statement, definitions_owed
from certify.kernel.logic.theorem import Development, Point, judge, with_definitions
from certify.kernel.printing import show
from certify.kernel.terms import FALSE, Claim, number, substitute, variable
from certify.language import parse_claim
from certify.language.modules import read_text
from certify.search import Budget, prove

A, N, C, D = map(variable, "anCD")


def formula(text):
    return parse_claim(text).goal


def term(text):
    return formula(f"{text} = 0").args[0]


def prover(claim):
    proof = prove(claim, Budget(1))
    used = [rules.assume(claim.assumptions[i]) for i in proof.used]
    return proof.proof and rules.leaf(used, claim.goal, proof.proof)


def with_constants(values, *hypotheses):
    """A theorem whose conclusion restates its last hypothesis."""
    constants = tuple(Constant(var, term(text), (A,)) for var, text in zip((C, D), values, strict=False))
    lines = [Line(kind, formula(text)) for kind, text in (h.split(" ", 1) for h in hypotheses)]
    lines.append(Line("conclude", lines[-1].formula))
    restated = substitute(lines[-1].formula, {c.variable: c.value for c in constants})
    evidence = (*[None] * len(hypotheses), rules.assume(restated))
    return Development(Statement("t", (A, N), constants, tuple(lines)), evidence)


def verified(development, lemmas=(), gaps=(), **options):
    parts = [[*map(encode_development, group)] for group in ([development], lemmas, gaps)]
    return verify(certificate_text(theorem_certificate(parts[0][0], *parts[1:])), **options)


@pytest.mark.parametrize(
    ("values", "hypotheses"),
    [
        (["1/a"], ["assume a >= 0", "assume n >= C"]),
        (["0*log(a)"], ["assume n >= C"]),
        (["1/a", "2/a"], ["assume n >= C", "assume n >= D"]),  # neither may vouch for the other
        (["1/a"], ["cite 1/a > 0", "assume n >= C"]),
        (["1/1000 + 0*sqrt(pi - 22/7)"], ["assume n >= C"]),
    ],
)
def test_a_hypothesis_cannot_grant_that_its_own_constant_is_defined(values, hypotheses):
    result = verified(with_constants(values, *hypotheses), prover=prover)
    assert result.verdict in ("unknown", "vacuous")
    assert result.judgement.undefined[0] is C
    assert result.judgement.findings[-1].verdict == "conditional"
    assert any(text.endswith("# not shown to be defined") for text in result.statement)


@pytest.mark.parametrize(
    ("values", "hypotheses"),
    [
        (["1/log(2) + sqrt(22/7 - pi)"], ["assume n >= C"]),
        (["1/a"], ["assume a > 0", "assume n >= C"]),
        (["1/a"], ["cite a > 0", "assume n >= C"]),
        (["2", "1/a"], ["assume a > C", "assume n >= D"]),
    ],
)
def test_a_constant_that_is_evidently_defined_needs_no_proof(values, hypotheses):
    assert verified(with_constants(values, *hypotheses)).verdict == "proved"


def test_a_proof_that_a_constant_is_defined_is_stored_or_supplied():
    bare = with_constants(["1/(exp(a) - a)"], "assume n >= C")
    assert verified(bare).verdict == "unknown"
    assert verified(bare, prover=prover).verdict == "proved"
    assert verified(with_definitions(bare, prover)).verdict == "proved"


def test_a_forged_proof_that_a_constant_is_defined_is_rejected():
    bare = with_constants(["1/a"], "assume n >= C")
    (claim,) = definitions_owed(bare.statement)
    circular = prover(Claim((formula("n >= 1/a"),), claim.goal))
    for fact, reason in [
        (circular, "from what mentions it"),
        (rules.grant((), claim.goal), "from what mentions it"),
        (prover(Claim((), formula("1 > 0"))), "another formula"),
    ]:
        with pytest.raises(Rejected, match=reason):
            verified(bare._replace(definitions=(fact,)))


@pytest.mark.parametrize(("goal", "assumed"), [("x = 5", "x > 1, x < 0"), (None, "x^2 + y^2 < 2*x*y")])
def test_a_claim_whose_assumptions_contradict_each_other_is_vacuous(goal, assumed):
    claim = parse_claim(goal or "x = 5", [assumed])
    claim = claim if goal else claim._replace(goal=FALSE)
    outcome = prove(claim, Budget(1))
    assert verify(certificate_text(claim_certificate(claim, outcome.proof, outcome.used))).verdict == "vacuous"


def proved(text):
    return Development(Statement("t", (A,), (), (Line("conclude", formula(text)),)), (prover(parse_claim(text)),))


def test_a_gap_whose_hypotheses_contradict_each_other_is_vacuous():
    claim = parse_claim("1 = 0", ["a > 1", "a < 0"])
    lines = (*(Line("assume", f) for f in claim.assumptions), Line("have", claim.goal))
    gap = Development(Statement("g", (A,), (), lines), (None, None, prover(claim)))
    assert verified(proved("a^2 >= 0"), gaps=[gap]).verdict == "vacuous"


def test_every_citation_is_listed_whether_or_not_it_is_used():
    lemma = Development(Statement("bad", (), (), (Line("cite", formula("1 = 2"), source="a book"),)), (None,))
    gap = Development(Statement("g", (A,), (), (Line("cite", formula("a > 7"), source="a paper"),)), (None,))
    alone = verified(Development(Statement("", (), (), ()), ()), [lemma])
    assert alone.citations == ("bad: 1 = 2 (a book)",)
    result = verified(proved("a^2 >= 0")._replace(example=Point({A: number(0)})), [lemma], [gap])
    assert result.citations == ("a > 7 (a paper)", "bad: 1 = 2 (a book)")
    assert "# the cited lemmas below are not checked at that point" in result.statement
    assert '  cite 1 = 2 from "a book"' in result.statement


def test_every_line_is_shown_or_counted_and_keeps_its_hypotheses():
    inner = Line("have", formula("n > 0"), (formula("n > 1"),))
    lines = (inner, Line("have", formula("n > 2"), inner.local), Line("conclude", formula("a^2 >= 0")))
    evidence = (prover(Claim(inner.local, inner.formula)), None, prover(parse_claim("a^2 >= 0")))
    judgement = judge(Development(Statement("", (A,), (), lines), evidence), {}, Library())
    unknown = "have forall n : real: n > 1 => n > 2  # unknown"
    assert describe(judgement)[1:] == [unknown, "conclude a^2 >= 0", "# 1 proved step is not shown"]
    assert describe(judgement, steps=True)[1:] == ["have forall n : real: n > 1 => n > 0", unknown, "conclude a^2 >= 0"]


@pytest.mark.parametrize(
    ("integrand", "shown"),
    [
        ("fun w: -1", "fun w : real: max(-1, 0)"),
        ("X", "fun w : real: max(X(w), 0)"),
        ("fun w: 2*X(w)^2", "fun w : real: 2*X(w)^2"),
    ],
)
def test_an_expectation_shows_its_positive_part(integrand, shown):
    text = f"import probability\nfix P : law(real)\nfix X : real -> real\nconclude E(P, {integrand}) >= 0"
    once = with_positive_parts(read_text(text).theorem.statement.lines[-1].formula)
    assert show(once) == f"E(P, {shown}) >= 0"
    assert with_positive_parts(once) is once


def test_a_certificate_states_one_thing():
    claim = parse_claim("x > 0", ["x > 1"])
    outcome = prove(claim, Budget(1))
    payload = claim_certificate(claim, outcome.proof, outcome.used)
    assert verify(json.dumps(payload)).verdict == "proved"
    with pytest.raises(Rejected, match="a key twice"):
        verify('{"assume":[],' + json.dumps(payload)[1:])
    with pytest.raises(Rejected, match="either a proof or a witness"):
        verify(json.dumps(payload | {"witness": []}))


def test_a_constant_cannot_be_defined_by_a_lemma_that_is_not_established():
    bare = with_constants(["1/a"], "assume n >= C")
    false_lemma = rules.lemma(rules.generalize(A, rules.grant((), formula("a != 0"))).formula, {})
    with pytest.raises(Rejected, match="not established"):
        verified(bare._replace(definitions=(rules.specialize(false_lemma, [A], ()),)))

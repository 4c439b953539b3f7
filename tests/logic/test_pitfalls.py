"""The known ways in which a checker comes to lie. Each is tried as a proof file and as a forged certificate."""

import json

import pytest

from certify.audit.checking import Options
from certify.audit.running import run
from certify.kernel.certificate import certificate_text, theorem_certificate, verify
from certify.kernel.errors import Rejected
from certify.kernel.logic import rules
from certify.kernel.logic.encoding import encode_development
from certify.kernel.logic.statement import Constant, Line, Statement
from certify.kernel.logic.theorem import Development, Point
from certify.kernel.printing import show
from certify.kernel.terms import INTEGER, REAL, Claim, Sort, arrow, make, number, variable
from certify.language import InputError, parse_term
from certify.language.modules import bundled_library, read_text
from certify.search import Budget, prove

NAMES = {name: variable(name) for name in ("x", "y", "p", "C", "c", "K")}
NAMES |= {"n": variable("n", INTEGER), "i": variable("i", INTEGER), "f": variable("f", arrow(REAL, REAL))}
x, y, C = NAMES["x"], NAMES["y"], NAMES["C"]


def t(text):
    return parse_term(text, NAMES)


def audit(text, **values):
    """The theorem, whose certificate must verify against the file with the same verdict."""
    proof = read_text(text)
    theorem = run(proof, {variable(name): t(value) for name, value in values.items()}, Options(seconds=1))
    assert verify(certificate_text(theorem.certificate), bundled_library, proof.expected()).verdict == theorem.verdict
    return theorem


def verdicts(theorem):
    return [check.verdict for check in theorem.checks]


def witness(theorem):
    check = next(check for check in theorem.checks if check.verdict == "refuted")
    return {var.name: show(value) for var, value in check.witness.items()}


def shown(goal, *premises):
    premises = [rules.assume(t(premise)) if isinstance(premise, str) else premise for premise in premises]
    outcome = prove(Claim(tuple(premise.formula for premise in premises), t(goal)), Budget(2))
    return rules.leaf([premises[i] for i in outcome.used], t(goal), outcome.proof)


def relabelled(fact, goal=None, premises=None):
    """A leaf's proof, offered for another goal or from other premises."""
    forged = rules.Fact()
    forged.premises = fact.premises if premises is None else tuple(rules.assume(t(text)) for text in premises)
    forged.rule, forged.arguments = "leaf", (forged.premises, t(goal) if goal else fact.formula, fact.arguments[2])
    return forged


def unchecked(rule, *arguments):
    forged = rules.Fact()
    forged.rule, forged.arguments = rule, arguments
    forged.premises = tuple(argument for argument in arguments if isinstance(argument, rules.Fact))
    return forged


def point(**values):
    return Point({NAMES[name]: t(value) for name, value in values.items()})


def part(lines, *evidence, constants=(), variables=None, title="forged", **more):
    lines = [Line(kind, t(f) if isinstance(f, str) else f, source="a book" * (kind == "cite")) for kind, f in lines]
    free = {var for line in lines for var in line.formula.free} - {constant.variable for constant in constants}
    statement = Statement(title, tuple(variables or sorted(free, key=repr)), tuple(constants), tuple(lines))
    padded = (None,) * (len(lines) - len(evidence)) + evidence
    return encode_development(Development(statement, padded, **more))


def check(theorem, lemmas=()):
    return verify(certificate_text(theorem_certificate(theorem, lemmas)), bundled_library)


def rejected(theorem, reason=None, lemmas=()):
    with pytest.raises(Rejected, match=reason):
        check(theorem, lemmas)


def test_a_constant_empties_the_assumptions():
    text = "fix x; constant C; maximize C; assume C <= x <= 1; conclude x <= 0"
    assert audit(text, C="2").verdict == "vacuous"
    assert audit(text, C="1").verdict == "refuted"
    lines, two = [("assume", "C <= x <= 1"), ("conclude", "x <= 0")], [Constant(C, number(2), (), True)]
    proof = shown("x <= 0", "2 <= x <= 1")
    rejected(part(lines, proof, constants=two, example=point(x="1")))
    assert check(part(lines, proof, constants=two)).verdict == "vacuous"


def test_a_useless_constant():
    text = "fix x; constant c > 0; assume x > 0; conclude x^2 >= c*x"
    assert verdicts(audit(text, c="0")) == ["refuted", "proved"]
    theorem = audit(text, c="1/10")
    assert theorem.verdict == "refuted" and show(theorem.constants[0].value) == "1/10"
    zero, proof = [Constant(NAMES["c"], number(0), (), True)], shown("x^2 >= 0*x")
    lines = [("assume", "x > 0"), ("conclude", "x^2 >= c*x")]
    rejected(part([("condition", "c > 0"), *lines], shown("1 > 0"), None, proof, constants=zero), "another formula")
    without = certificate_text(theorem_certificate(part(lines, proof, constants=zero)))
    with pytest.raises(Rejected, match="another statement"):
        verify(without, against=read_text(text).expected())


def test_the_search_tunes_a_citation():
    for cited in ("c", "twice"):
        with pytest.raises(InputError, match="derived constant `c` cannot occur"):
            read_text(f'fix x; constant c; constant twice = 2*c; cite x >= {cited} from "GV"; conclude x >= c')
    text = 'fix x; constant c; cite x >= c given c <= 1 from "GV"; conclude x >= c'
    assert audit(text, c="1").verdict == "proved" and audit(text, c="2").verdict == "refuted"
    tuned = [Constant(C, number(100), (), True)]
    rejected(part([("cite", "x >= C"), ("conclude", "x >= C")], rules.assume(t("x >= 100")), constants=tuned), "tunes")


def test_dependence_through_obtain_or_let():
    for naming in ("obtain K with K >= x", "let K = x"):
        with pytest.raises(InputError, match="the constant `C` depends on"):
            read_text(f"fix x; {naming}; constant C = K; conclude x <= C")
    with pytest.raises(InputError, match="was obtained"):
        read_text("fix x; obtain K with K >= x; conclude x <= K")
    assert audit("fix x; constant C(x) = x; conclude x <= C").verdict == "proved"
    lines, proof = [("conclude", "x <= C")], shown("x <= x")
    assert check(part(lines, proof, constants=[Constant(C, x, (x,))])).verdict == "proved"
    rejected(part(lines, proof, constants=[Constant(C, x)]), "depends on more")
    c = NAMES["c"]
    rejected(part(lines, proof, constants=[Constant(c, x, (x,)), Constant(C, c)]), "depends on more")
    rejected(part([("conclude", "x <= K")], rules.assume(t("x <= K")), variables=[x]), "leaves its block")


def test_let_assumes_its_own_domain():
    theorem = audit("fix x; let t = sqrt(x); conclude x >= 0")
    assert verdicts(theorem) == ["refuted", "conditional"] and witness(theorem) == {"x": "-1"}
    rejected(part([("conclude", "x >= 0")], shown("x >= 0", "sqrt(x) = sqrt(x)")), "not an earlier hypothesis")


def test_undefined_terms_in_assumptions():
    assert witness(audit("fix x; assume x = 0 or 1/x > 0; conclude x != 0")) == {"x": "0"}
    theorem = audit("fix x; assume log(x) <= 0; conclude x > 0")
    assert theorem.verdict == "proved" and theorem.restrictions == (t("x > 0"),)
    assert audit("fix x; assume log(x) <= 0, x >= 1/2; conclude x > 0").restrictions == ()
    assert audit("fix x; assume x > 1, forall s: s^2/x >= 0; conclude x > 0").restrictions == ()
    forged = relabelled(shown("x != 0", "1/x > 0"), premises=["x = 0 or 1/x > 0"])
    rejected(part([("assume", "x = 0 or 1/x > 0"), ("conclude", "x != 0")], forged))


def test_cases_negation_and_cancelling():
    assert witness(audit("fix x; case log(x) >= 0; case log(x) < 0; conclude x > 0")) == {"x": "0"}
    assert witness(audit("fix x; conclude x/x = 1")) == {"x": "0"}
    rejected(part([("conclude", "x/x = 1")], relabelled(shown("1 = 1"), "x/x = 1")))
    cover = "log(x) >= 0 or log(x) < 0"
    rejected(part([("conclude", cover)], relabelled(shown("x >= 0 or x < 0"), cover)))
    branch = unchecked("discharge", t("log(x) >= 0"), shown("x > 0", "log(x) >= 0"), ())
    rejected(part([("conclude", "log(x) >= 0 => x > 0")], branch), "defined")


def test_a_citation_grants_a_domain():
    theorem = audit('fix p; assume 0 <= p < 1; cite p*log(p) <= 0 from "entropy"; conclude p > 0')
    assert verdicts(theorem) == ["refuted", "conditional"] and witness(theorem) == {"p": "0"}
    theorem = audit('lemma small(p): p*log(p) <= 0 from "entropy"\nfix p; conclude p > 0 by small(p)')
    assert theorem.verdict != "proved" and "proved" not in verdicts(theorem)
    lines = [("cite", "p*log(p) <= 0"), ("conclude", "p > 0")]
    rejected(part(lines, shown("p > 0", "p*log(p) <= 0")), "not an earlier hypothesis")
    statement = t("forall p: p*log(p) <= 0")
    use = shown("p > 0", rules.specialize(rules.lemma(statement, {}), [NAMES["p"]], ()))
    assert check(part(lines[1:], use), [part([("cite", statement)])]).verdict == "unknown"


def test_bad_instantiation(tmp_path):
    lemma = "lemma gap(m : integer): m > 0 => m >= 1\n"
    with pytest.raises(InputError, match="integer is needed"):
        read_text(lemma + "have 1/2 >= 1 by gap(1/2)")
    assert audit(lemma + "fix x; have floor(1/x) > 0 => floor(1/x) >= 1 by gap(floor(1/x))").verdict == "refuted"
    statement = t("forall m : integer: m > 0 => m >= 1")
    forged = unchecked("specialize", rules.lemma(statement, {}), [t("1/2")], ())
    rejected(part([("conclude", "1/2 > 0 => 1/2 >= 1")], forged), "another sort", [part([("cite", statement)])])
    circular = part([("conclude", "0 = 1")], rules.lemma(t("0 = 1"), {}))
    assert check(circular, [circular]).verdict == "unknown"


def test_capture_and_shadowing():
    assert witness(audit("fix i : integer; let t = i; conclude sum(t, i, 1, 2) = 3")) == {"i": "0"}
    assert audit("fix e; conclude log(e) = 1").verdict == "refuted"
    assert audit("import base; fix KL : real -> real -> real; conclude KL(1, 1) >= 0").verdict == "refuted"
    captured = make("eq", make("sum", NAMES["i"], number(1), number(2), data=("i", INTEGER)), number(3))
    forged = relabelled(shown("sum(i, i, 1, 2) = 3"))
    forged.arguments = ((), captured, forged.arguments[2])
    rejected(part([("conclude", captured)], forged))
    e = variable("e")
    assert "log(@e) = 1" in check(part([("conclude", "log(e) = 1")], shown("log(e) = 1"), variables=[e])).statement[-1]
    rejected(part([("conclude", "x = x")], shown("x = x"), variables=[x, variable("x", INTEGER)]), "declared twice")
    rejected(part([("conclude", make("eq", variable("0"), variable("0")))]), "not a name")


def test_a_witness_is_checked_on_some_facts_only():
    assert audit("fix x; assume forall t: t > 0 => x <= t; conclude x <= 0").verdict in ("proved", "unknown")
    assert witness(audit("fix x; assume forall t: t > 1 => x <= t; conclude x <= 0")) == {"x": "1"}
    lines = [("assume", "forall s: s > 0 => x <= s"), ("conclude", "x <= 0")]
    rejected(part(lines, point(x="1/1000")))
    assumed = rules.assume(t("forall s: s > 0 => 1/1000 <= s"))
    rejected(part(lines, point(x="1/1000")._replace(facts=(assumed,))), "rests on a hypothesis")
    unproved = rules.lemma(assumed.formula, {})
    rejected(part(lines, point(x="1/1000")._replace(facts=(unproved,))), "not established")


def test_a_witness_for_an_abstracted_term():
    assert audit("fix f : real -> real; fix x, y; assume x = y; conclude f(x) = f(y)").verdict == "proved"
    assert audit("import base; fix u : vec; conclude dim(u) >= 0").verdict in ("proved", "unknown")
    assert witness(audit("fix f : real -> real; fix x; conclude f(x) <= f(x + 1)"))["f"].startswith("fun")
    lines = [("assume", "x = y"), ("conclude", "f(x) = f(y)")]
    rejected(part(lines, point(x="0", y="0")), "no value")
    rejected(part(lines, point(x="0", y="0", f="fun s: 1/s")))
    rejected(part(lines, Point({x: number(0), y: number(0), NAMES["f"]: NAMES["f"]})), "not closed")
    rejected(part([("assume", "f(log(x)) = 0"), ("conclude", "x > 0")], point(x="-1", f="fun s: 0")))


def test_irrational_witnesses_and_equality():
    assert witness(audit("fix x; assume x^2 = 2; conclude x < 1")) == {"x": "sqrt(2)"}
    assert audit("fix x; assume cos(x) = x; conclude x < 0").verdict == "unknown"
    rejected(part([("assume", "x^2 = 2"), ("conclude", "x < 1")], point(x="1.4142135623730950488016887242097")))
    rejected(part([("assume", "cos(x) = x"), ("conclude", "x < 0")], point(x="0.73908513321516064165531208767387")))
    rejected(part([("conclude", "n <= 0 or n >= 1")], Point({NAMES["n"]: t("1/2")})), "wrong sort")


def test_a_failed_step_poisons_nothing():
    theorem = audit("fix x; have a: x > x; have b: 1 = 2; conclude x = x")
    assert verdicts(theorem) == ["refuted", "conditional", "proved"]
    assert theorem.verdict == "refuted" and theorem.survives
    lines, granted = [("have", "x > x"), ("conclude", "1 = 2")], rules.grant((), t("x > x"))
    assert check(part(lines, shown("1 = 2", granted))).judgement.findings[1].verdict == "conditional"
    rejected(part(lines, shown("1 = 2", "x > x")), "not an earlier hypothesis")
    rejected(part(lines[::-1], shown("1 = 2", granted), None), "not an earlier check")
    rejected(part(lines, contradiction=shown("false", granted)), "not proved")
    rejected(part(lines, point(x="0"), point(x="0")))
    rejected(part([("conclude", "x > 0"), ("assume", "x > 0")], rules.assume(t("x > 0")), None), "not an earlier")


def test_citations_do_the_work():
    theorem = audit('fix n : integer; cite n >= 100 from "Smith"; conclude n >= 100')
    assert theorem.verdict == "proved" and theorem.checks[-1].reason == "restates a citation"
    assert audit('fix x; cite 2*x >= 2 from "Smith"; conclude 1 <= x').checks[-1].reason == "restates a citation"
    assert audit('fix x; cite x >= 2 from "Smith"; conclude x^2 >= 3').checks[-1].reason == ""
    assert audit('fix x; assume x < 1; cite x >= 100 from "Smith"; conclude x > 7').verdict == "vacuous"
    lines, proof = [("cite", "n >= 100"), ("conclude", "n >= 100")], rules.assume(t("n >= 100"))
    verified = check(part(lines, proof))
    assert 'cite n >= 100 from "a book"' in verified.statement and verified.citations == ("n >= 100 (a book)",)
    rejected(part(lines, proof, example=point(n="0")))


def test_infinite_divergences():
    laws = "import base; fix P, Q : law(real); "
    with pytest.raises(InputError, match="may be infinite"):
        read_text(laws + "conclude KL(P, Q) < KL(P, Q) + 1")
    theorem = audit(laws + "obtain t with KL(P, Q) <= t; have exists s: KL(P, Q) < s\n  take t + 1")
    assert verdicts(theorem) == ["unknown", "conditional"]
    law = Sort("law", (REAL,))
    real_valued = make("apply", make("symbol", data=("KL", arrow(law, REAL))), variable("P", law))
    rejected(part([("conclude", make("lt", real_valued, make("add", real_valued, number(1))))]), "no such 'KL'")
    goal = read_text(laws + "conclude exists t: KL(P, Q) <= t").theorem.statement.lines[0].formula
    divergence = goal.args[0].args[0]
    forged = unchecked("exhibit", goal, divergence, rules.assume(make("le", divergence, divergence)), ())
    rejected(part([("conclude", goal)], forged), "another sort")


def test_a_certificate_for_another_statement():
    text = "fix x; constant C = 1; assume x > C; conclude x > 0"
    certificate = certificate_text(audit(text).certificate)
    assert verify(certificate, against=read_text(f'theorem "T" # same\n{text}').expected()).verdict == "proved"
    for old, new in [("= 1", "= -1"), ("fix x", "fix x : integer"), ("x > 0", "x > 1"), ("assume", "have")]:
        with pytest.raises(Rejected, match="another statement"):
            verify(certificate, against=read_text(text.replace(old, new)).expected())
    with pytest.raises(Rejected):
        verify(certificate.replace('"1"', '"-1"'))


def test_a_false_lemma_under_a_trusted_name():
    false = part([("cite", "0 = 1")], title="fano")
    forged = part([("conclude", "0 = 1")], rules.lemma(t("0 = 1"), {}))
    verified = check(forged, [false])
    assert verified.lemmas == () and verified.citations == ("fano: 0 = 1 (a book)",)
    with pytest.raises(Rejected, match="no such lemma"):
        expected = read_text("import base; conclude 0 = 1").expected()
        verify(certificate_text(theorem_certificate(forged, [false])), bundled_library, expected)
    assert audit('lemma fano: 0 = 1 from "Fano"\nconclude 0 = 2 by fano').verdict == "vacuous"
    assumed = part([("assume", "0 = 1"), ("conclude", "0 = 1")], rules.assume(t("0 = 1")))
    rejected(forged, "not a lemma", [assumed])


def test_a_citation_that_only_the_example_uses_is_disclosed():
    impossible = t("forall s: s > s")
    example = Point({}, (rules.lemma(impossible, {}),))
    verified = check(part([("assume", impossible)], example=example), [part([("cite", impossible)], title="absurd")])
    assert verified.citations == ("absurd: forall s : real: s > s (a book)",)


def test_the_parser_or_printer_lies():
    theorem = audit("fix x; assume x = 1; conclude -x^2 = 1")
    assert witness(theorem) == {"x": "1"}
    proof = shown("(-x)^2 = 1", "x = 1")
    assert check(part([("assume", "x = 1"), ("conclude", "(-x)^2 = 1")], proof)).statement[3] == "conclude (-x)^2 = 1"
    rejected(part([("assume", "x = 1"), ("conclude", "-x^2 = 1")], relabelled(proof, "-x^2 = 1")))
    rejected(part([("conclude", "x = x")], shown("x = x"), title="T\nconclude 0 = 1"), "control character")


BLOW_UPS = ["9^9^9^9 > 0", "(x + y + p + 1)^10000 >= 0", "sum(1/i, i, 1, 10^12) > 1"]


@pytest.mark.parametrize("formula", BLOW_UPS)
def test_blow_up_inside_the_kernel(formula):
    assert audit(f"fix x, y, p; conclude {formula}").verdict in ("proved", "unknown")
    rejected(part([("conclude", formula)], point(x="1", y="1", p="1")))
    rejected(part([("conclude", f"not {formula}")], relabelled(shown("not 0 > 1"), f"not {formula}")))


def test_a_shared_term_cannot_blow_up_the_printer():
    rows = [["var", "x", "real"], *(["add", i, i] for i in range(200)), ["ge", 200, 200]]
    theorem = part([("assume", "x >= x")]) | {"terms": rows, "lines": [["assume", 201, [], "", ""]], "variables": [0]}
    assert len(json.dumps(check(theorem).statement)) < 1_000_000

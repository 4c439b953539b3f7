"""Running proof files at both depths, and what the results say."""

import subprocess
import sys

import pytest

from certify.audit import lemmas
from certify.audit.checking import Checker
from certify.audit.claims import claims
from certify.audit.options import Options
from certify.audit.running import run, with_formula
from certify.kernel.certificate import certificate_text, verify
from certify.kernel.printing import show
from certify.kernel.terms import variable
from certify.language import parse_formula
from certify.language.modules import bundled_library, read_file, read_text
from certify.search.logic import atomic, leaves


def audit(text, **options):
    proof = read_text(text)
    theorem = run(proof, {}, Options(**{"seconds": 1} | options))
    verified = verify(certificate_text(theorem.certificate), bundled_library, proof.expected())
    assert verified.verdict == theorem.verdict or any(check.kind == "instance" for check in theorem.checks)
    return theorem


def verdicts(theorem):
    return [(check.label or check.kind, check.verdict) for check in theorem.checks]


def shown(point):
    return {var.name: show(value) for var, value in point.items()}


PROVED = {
    "cases": "fix x, y\nassume y >= |x|\ncase x >= 0\n  have y >= x\ncase otherwise\n  have y >= -x\nconclude y >= 0",
    "a citation in a case": 'fix x, p\ncase x > 0\n  cite p <= x from "A"\ncase x <= 0\n  cite p <= 0 from "B"\n'
    "conclude p <= |x|",
    "a citation in a block": 'fix f : real -> real\nconclude forall t > 0: f(t) < 2*t\n  cite f(t) <= t from "A"',
    "a cited existence": 'fix x\nobtain K with K > 1, x >= K from "A"\ncite x <= 2*K from "B"\nconclude x > 1',
    "obtain and take": "fix x\nconclude exists n : integer: n > 2*x\n  obtain m : integer with m > |x|\n  take 2*m",
    "witnesses by case": "fix x\nconclude exists s: s^2 = 1 and s*x >= 0\n  case x >= 0\n    take 1\n"
    "  case otherwise\n    take s = -1",
    "nested quantifiers": "conclude forall eps > 0: exists N : integer >= 1: forall n : integer >= N: 1/n <= eps\n"
    "  take ceil(1/eps)",
    "an unasked instance": "fix f : real -> real\nassume forall t: f(t) >= t\nconclude f(2) + f(3) >= 5",
    "two variables": "fix f : real -> real\nassume forall s, t: s <= t => f(s) <= f(t)\nconclude f(1) <= f(3)",
    "an offset": "fix a : integer -> real; fix n : integer\n"
    "assume forall t: a(t + 1) = 2*a(t)\nconclude a(n) = 2*a(n - 1)",
    "a found witness": "fix f : integer -> real\nassume f(7) > 2\nconclude exists i in 1..9: f(i) > 1",
    "a guarded domain": "fix x\nconclude x > 0 => (forall t > x: log(t) > log(x))",
    "a disjunction": "fix f : real -> real; fix x\nassume forall t: f(t) > x\nconclude x < 0 or (forall t: f(t) > 0)",
    "an impossible case": "fix x; fix f : real -> real\nassume x > 0\nconclude x < 0 => (exists t: f(t) > 0)",
    "a negation": "fix f : real -> real\nassume f(1) < 0\nconclude not (forall t: f(t) >= 0)",
    "induction over a range": "fix a : integer -> real; fix T : integer\nassume a(1) = 1, T >= 1\n"
    "assume forall t in 1..T: a(t + 1) >= a(t) + 1\nconclude forall t in 1..T + 1: a(t) >= t\n  induction t",
    "inferred arguments": 'lemma grows(x, y): 0 < x <= y => log(x) <= log(y) from "A"\n'
    "fix f : real -> real\nassume 0 < f(1) <= f(2)\nconclude log(f(1)) <= log(f(2)) by grows",
    "a polymorphic lemma": "lemma same(f : 'a -> real, x : 'a): f(x) - f(x) = 0\n"
    "fix g : integer -> real\nconclude g(1) - g(1) = 0 by same(g, 1)",
    "a partial argument": "import sums\nfix n : integer; fix a : integer -> real\n"
    "assume forall i in 1..n: a(i) <= 1/i\n"
    "conclude sum(a(i), i, 1, n) <= sum(1/i, i, 1, n)",
    "an argument that does not matter": "import base\nfix P : law(real)\nconclude mean(P, fun x: 2) = 2 by mean_basic",
    "a predicate of a function with a sum": "import base\nfix P : law(real); fix n : integer\n"
    "assume integrable(P, fun x: sum(x*i, i, 1, 2*n))\nconclude integrable(P, fun x: sum(x*i, i, 1, n + n))",
    "a bound summed term by term": "import sums\nfix a : integer -> real; fix n : integer; fix L\n"
    "assume n >= 0, forall i in 1..n: a(i) <= L\nconclude sum(a(i), i, 1, n) <= n*L",
    "routine geometry": "import vectors\nfix u, v : vec; fix t; fix k, d : integer\n"
    "conclude |norm(u) - norm(v)| <= norm(u - v), inner(u, v)^2 <= sq(u)*sq(v)\n"
    "conclude sparse(u, k, d) and sparse(v, k, d) => sparse(u - t*v, 2*k, d)",
    "bilinearity": "import base\nfix X : mat; fix u, v : vec; fix t\n"
    "conclude sq(X*(u - t*v)) = sq(X*u) - 2*t*inner(X*v, X*u) + t^2*sq(X*v)",
    "equal vectors": "import base\nfix u, v : vec\nassume u = 2*v\nconclude inner(u, v) = 2*sq(v) and 2*v = u",
    "rewriting under a binder": "import base\nfix P : law(vec); fix u : vec\n"
    "conclude Pr(P, fun y: inner(y, u) > 1) = Pr(P, fun y: inner(u, y) > 1)",
    "monotone expectation": "import base\nfix P : law(real); fix s\nassume E(P, fun x: x^2 + 1) <= s\n"
    "conclude E(P, fun x: 2*x) <= s",
}


@pytest.mark.parametrize("name", PROVED)
def test_true_theorems(name):
    theorem = audit(PROVED[name])
    assert theorem.verdict == "proved", [(c.line, c.reason, c.open_goal) for c in theorem.checks]


NOT_PROVED = {
    "a gap in the cases": ("fix x\ncase x > 0\ncase x < 0\nconclude x != 0", "refuted"),
    "a fact leaves its case": ('fix x, p\ncase x > 0\n  cite p <= 0 from "A"\ncase x <= 0\nconclude p <= 0', "refuted"),
    "a hypothesis leaves its block": ("fix x\nhave x > 1 => x > 0\n  have x > 1/2\nconclude x > 0", "refuted"),
    "a later fact": ("fix x\nhave x > 0\nassume x > 1", "refuted"),
    "a wrong witness": ("fix x\nconclude exists s: s > x\n  take x", "refuted"),
    "a wrong first case": ("conclude forall n : integer >= 0: n >= 1\n  induction n", "refuted"),
    "a wrong step": ("conclude forall n : integer >= 0: n <= 3\n  induction n", "refuted"),
    "swapped quantifiers": (
        "have a: forall x: exists y: y > x\nconclude exists y: forall x: y > x by a",
        "unknown or refuted",
    ),
    "a real for an integer": (
        "have a: exists s: 0 < s < 1\n  take 1/2\nconclude exists n : integer: 0 < n < 1",
        "unknown or refuted",
    ),
    "an undefined guard": ("conclude forall x: log(x) > 0 => x > 1", "unknown"),
    "a shadowed variable": ("fix t\nassume t > 0\nconclude forall t: t > 0", "refuted"),
    "a false instance": (
        "fix f : real -> real\nassume forall t: f(t) > 0\ninstance f = fun t: t\nconclude f(0) > 0",
        "unknown",
    ),
    "a gap that is none": ('conclude 1 = 1\ngap "g"\n  fix x\n  refute x^2 >= 0', "unknown"),
    "a gap gives no fact": ('fix x\ngap "g"\n  assume x > 1\n  have x > 0\n  refute x > 2\nconclude x > 0', "refuted"),
}


@pytest.mark.parametrize("name", NOT_PROVED)
def test_false_theorems(name):
    text, verdict = NOT_PROVED[name]
    assert audit(text).verdict in verdict.split(" or ")


def test_each_link_is_a_check_and_a_witness_gives_every_variable():
    theorem = audit("fix x, y; fix n : integer\nassume x > 0\nhave a: x <= 2*x\n  <= x^2\n  < x^2 + 1\nconclude x >= 1")
    assert [(c.label, c.line, c.verdict) for c in theorem.checks] == [
        ("a", 3, "proved"),
        ("a", 4, "refuted"),
        ("a", 5, "proved"),
        ("", 6, "conditional"),
    ]
    assert shown(theorem.checks[1].witness) == {"x": "1", "y": "0", "n": "0"}
    assert 4 in theorem.checks[3].uses and not theorem.survives


def test_a_false_forall_is_refuted_with_its_variable():
    (check,) = audit("fix x\nassume x >= 2\nconclude forall t > 0: t*x > 2").checks
    assert check.verdict == "refuted" and shown(check.witness) == {"x": "2", "t": "1"}


def test_the_statement_is_reported_as_written():
    theorem = audit(
        'theorem "T"\nfix x, y, p\nconstant a = 1/2, b = 4*a\nassume x >= 1\nassume idle: y > 0\nlet s = b*x\n'
        'let w = y\nstep "S"\n> Prose.\ncite p >= s given x > 0 from "A"\nconclude p >= s - 1'
    )
    assert [(c.name, show(c.formula), show(c.value)) for c in theorem.constants][1] == ("b", "4*a", "4*(1/2)")
    assert list(map(show, theorem.definitions)) == ["s = b*x"] and show(theorem.conclusions[0].formula) == "p >= s - 1"
    assert [fact.label for fact in theorem.unused] == ["idle"] and theorem.citations[0].source == "A"
    assert [(section.title, section.prose) for section in theorem.sections] == [("", ""), ("S", "Prose.")]
    assert shown(theorem.example).keys() == {"x", "y", "p"}


def test_a_citation_whose_condition_fails_is_not_a_fact():
    theorem = audit('fix x, p\ncite p <= 0 given x > 0 from "A"\nconclude p <= 0')
    assert verdicts(theorem) == [("given", "refuted"), ("conclude", "conditional")]


def test_vacuity_names_the_contradiction():
    theorem = audit('fix x, y\nassume y > 0\nassume x > 1\nhave x > 0\ncite x < 0 from "A"\nconclude y > 5')
    assert theorem.verdict == "vacuous" and [fact.line for fact in theorem.contradiction] == [3, 5]
    assert verdicts(theorem) == [("have", "proved"), ("cite", "cited"), ("conclude", "vacuous")]


def test_a_gap_is_refuted_while_the_theorem_stands():
    theorem = audit('fix M : integer\nassume M >= 3\nconclude M > 2\ngap "g"\n> Why.\n  assume M >= 2\n  refute M > 2')
    (gap,) = theorem.gaps
    assert theorem.verdict == "proved" and gap.prose == "Why." and shown(gap.checks[0].witness) == {"M": "2"}
    assert [show(fact.formula) for fact in gap.assumptions] == ["M >= 2"]
    named = audit('gap "g"\n  fix f : real -> real\n  assume forall t: f(t) >= 0\n  refute f(0) > 0 at f = fun t: t^2')
    assert named.verdict == "proved" and shown(named.gaps[0].checks[0].witness) == {"f": "fun t : real: t^2"}


def test_a_gap_states_only_the_constants_that_it_uses():
    theorem = audit('constant a = 1, b = 2*a, c = 3, d = 4\nhave c > 0\ngap "g"\n  fix x\n  refute x < b at x = d')
    (gap,) = theorem.certificate["gaps"]
    assert theorem.verdict == "proved" and [gap["terms"][row[0]][1] for row in gap["constants"]] == ["a", "b", "d"]


def test_an_instance_shows_the_hypotheses_can_be_met_and_refutes_a_slip():
    theorem = audit("fix f : real -> real\nassume forall t: f(t) >= |t|\ninstance f = fun t: |t|\nconclude f(1) > 1")
    assert verdicts(theorem) == [("instance", "proved"), ("conclude", "refuted")]
    assert shown(theorem.example) == {"f": "fun t : real: abs(t)"}


def test_a_counterexample_need_not_supply_what_was_obtained_for_other_steps():
    text = (
        "fix f : real -> real; fix x\nassume x >= 1, forall t: f(t) >= x*|t|\ninstance f = (fun t: |t|), x = 1\n"
        "obtain K with K > x, (forall t: f(t) >= 0)\n  take x + 1\n"
    )
    (check,) = audit(text + "have forall v > 0: x*v >= 1/2").checks[2:]
    assert check.verdict == "refuted" and shown(check.witness).keys() == {"f", "x", "v"}
    assert audit(text + "have K > 1\nhave exists s: s > x and f(0) >= 0\n  take K").verdict == "proved"


def test_the_hypothesis_that_fails_is_named(monkeypatch):
    monkeypatch.setattr(Checker, "by_methods", lambda *_: None)  # they would refute it
    theorem = audit(
        'lemma big(f : real -> real, x): x > 0 and x > 5 => f(x) = f(x) + 0 from "A"\n'
        "fix g : real -> real\nassume forall t: g(t)^2 = 1\nconclude g(1) > 0 by big(g, 1)"
    )
    check = theorem.checks[-1]
    assert check.verdict == "unknown" and "hypothesis of `big`" in check.reason and check.open_goal == "1 > 5"


def test_a_theorem_lists_just_the_base_lemmas_that_it_rests_on():
    theorem = audit("import vectors\nfix u : vec\nconclude sq(u) >= 0 by sq_nonnegative(u)")
    assert [lemma.name for lemma in theorem.lemmas] == ["norm_square"] and not theorem.citations
    assert verify(certificate_text(theorem.certificate), bundled_library).lemmas == ("norm_square",)
    assert verify(certificate_text(audit("fix x; conclude x = x").certificate)).lemmas == ()


def test_an_unproved_lemma_leaves_its_users_conditional(tmp_path):
    (tmp_path / "mine.proof").write_text("lemma wrong(x): x^2 > 0")
    (tmp_path / "main.proof").write_text("import mine\nfix f : real -> real\nconclude f(0) != 0 by wrong(f(0))")
    theorem = run(read_file(tmp_path / "main.proof"))
    assert theorem.verdict == "unknown" and verdicts(theorem) == [("conclude", "conditional")]
    assert "wrong" in theorem.notes[0]
    assert verdicts(run(read_file(tmp_path / "mine.proof"))) == [("wrong", "refuted")]


def test_a_hard_goal_is_tried_with_variables_for_its_abbreviations(monkeypatch):
    monkeypatch.setattr(atomic, "AT_A_GLANCE", 0)
    theorem = audit("fix x, a, b\nassume x > 1, a*b >= 1, b > 0\nlet t = sqrt(log(x))\nconclude t*a >= t/b")
    assert theorem.verdict == "proved" and "#" not in theorem.checks[-1].method
    assert "named_leaf" in [step[0] for step in theorem.certificate["theorem"]["steps"]]


def test_a_stored_proof_is_checked_and_not_believed(monkeypatch):
    lemma = read_text("import vectors\nhave 1 = 1").exports.lemmas["sq_nonnegative"]
    uses, genuine = lemmas.stored_proof(lemma)
    other = lemmas.stored_proof(lemma.scope.lemmas["argmin_range"])[1] | {"title": lemma.name}
    unproved = genuine | {"evidence": [None] * len(genuine["evidence"])}
    for encoded, serves in [(genuine, True), (other, False), (unproved, False), (genuine | {"steps": []}, False)]:
        monkeypatch.setattr(lemmas, "stored_proof", lambda _, encoded=encoded: (uses, encoded))
        assert bool(lemmas.Shelf(bundled_library(), Options()).replayed(lemma)) == serves


def long_proof(steps):
    lines = [f"fix {', '.join(f'x{i}' for i in range(steps + 1))}, s", "assume s > 0, x0 <= s"]
    for i in range(1, steps + 1):
        lines += [f'cite x{i} <= x{i - 1} + s from "A"', f"have x{i} <= {i + 1}*s"]
    return "\n".join([*lines, f"conclude x{steps}/s <= {steps + 1}"])


def test_a_long_proof_offers_each_step_a_few_facts(monkeypatch):
    offered, prove = [], leaves.prove
    monkeypatch.setattr(leaves, "prove", lambda claim, *a, **k: offered.append(claim) or prove(claim, *a, **k))
    assert run(read_text(long_proof(120))).verdict == "proved"
    assert len(offered) <= 3 * 125 + leaves.STRANGERS and len(offered[-2].assumptions) <= 45


def test_the_cache_spares_unchanged_steps(monkeypatch):
    cache, goals, prove = {}, [], leaves.prove
    text = "fix x\nassume x > 1\nhave log(x) > 0\nhave x^2 > x\nconclude x^3 > 1"
    audit(text, cache=cache)
    monkeypatch.setattr(leaves, "prove", lambda c, *a, **k: goals.append(show(c.goal)) or prove(c, *a, **k))
    assert audit(text.replace("x^2 > x", "x^2 > 1"), cache=cache).verdict == "proved" and "log(x) > 0" not in goals
    assert audit(text.replace("x > 1", "x > 0", 1), cache=cache).verdict == "refuted"


def test_a_check_can_be_given_up():
    keys, text = [], "fix x\nhave x^2 >= 0\nconclude x^4 >= 0"
    audit(text, progress=keys.append)
    assert [check.verdict for check in audit(text, give_up={keys[0]}).checks] == ["unknown", "proved"]


def test_checks_as_claims_and_a_changed_step():
    proof = read_text(
        "fix x\nconstant C\nassume 0 < x < 1\ncase x > 1/2\n  have a: 1/x < C\ncase otherwise\nhave b: x > 2"
    )
    found = {item.label: claim for item, claim in claims(proof.theorem)}
    assert list(map(show, found["a"].assumptions))[-1] == "x > 1/2"
    assert show(found["b"].assumptions[-1]) == "x > 1/2 => 1/x < C"
    repaired = with_formula(proof.theorem, 3, parse_formula("x < 2", {"x": variable("x")}))
    two = parse_formula("2 = 2", {}).args[0]
    assert run(proof._replace(theorem=repaired), {variable("C"): two}).verdict == "proved"


def test_certificate_bytes_do_not_depend_on_the_hash_seed():
    script = (
        "import sys; from certify.audit.running import run; from certify.language.modules import read_text;"
        "from certify.kernel.certificate import certificate_text as text;"
        "print(text(run(read_text(sys.argv[1])).certificate))"
    )
    command = [sys.executable, "-c", script, PROVED["bilinearity"] + "\nconclude exists w : vec: sq(w) = sq(u) + 0*t"]
    outputs = {
        subprocess.run(command, env={"PYTHONHASHSEED": seed}, capture_output=True, check=True).stdout for seed in "12"
    }
    assert len(outputs) == 1

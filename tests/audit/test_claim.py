"""A claim goes the way of a theorem of one line, and its answer is what its certificate shows."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from certify.audit.auditing import audit_proof
from certify.audit.claim import audit_claim, audit_constant
from certify.audit.options import Question
from certify.audit.verifying import verify_file
from certify.batch.answers import Settings, propose, reply_to
from certify.batch.lines import Line
from certify.kernel.certificate import certificate_text
from certify.kernel.terms import number
from certify.language import InputError
from certify.language.modules import read_file
from certify.report import to_json, to_text


def answer(claim, *assumptions, **declared):
    return audit_claim(Question(claim, assumptions, (), declared), 2, False, lambda *_: None)


def verified(certificate, against=None):
    return verify_file("", certificate_text(certificate), against)[0]


@pytest.mark.parametrize(
    ("claim", "assumptions", "verdict"),
    [
        ("exists t: t > x", [], "proved"),
        ("forall t: t^2 + 1 > t", [], "proved"),
        ("forall t: t > x", [], "refuted"),
        ("exists t: t^2 = x", ["x > 1", "x < 0"], "vacuous"),
        ("x = 5", ["x > 1", "x < 0"], "vacuous"),
        ("x = 5", ["exp(x) < x"], "vacuous"),
        ("x < 1", ["x > 0"], "refuted"),
    ],
)
def test_a_claim_a_batch_and_a_file_agree_with_their_certificates(tmp_path, claim, assumptions, verdict):
    path = tmp_path / "t.proof"
    path.write_text("\n".join(["fix x", *(f"assume {text}" for text in assumptions), f"conclude {claim}"]))
    line = Line(1, json.dumps({"claim": claim, "assume": assumptions}))
    found, theorem = answer(claim, *assumptions), audit_proof(read_file(path), repairs=False)
    assert {found.verdict, theorem.verdict, reply_to(line, Settings(2)).verdict} == {verdict}
    assert {verified(found.certificate).verdict, verified(theorem.certificate).verdict} == {verdict}


def test_a_wide_answer_names_its_lemmas_and_what_it_assumed_to_exist():
    found = answer(r"\mathbb{E}[X]^2 \le \mathbb{E}[X^2]", X="random real")
    listed = to_json(found)
    assert (found.verdict, found.certificate["kind"]) == ("proved", "theorem")
    assert listed["lemmas"] and listed["lemmas"] == list(verified(found.certificate).lemmas)
    assert len(listed["assumed_to_exist"]) == 2 and set(listed["assumed_to_exist"]) <= set(listed["assume"])


def test_a_model_is_part_of_the_witness():
    found = answer(r"\|x + y\| \le \|x\|", x="vec", y="vec")
    assert found.verdict == "refuted" and to_json(found)["witness"].keys() == {"x", "y"}


def test_the_constant_of_an_order_is_one_that_works():
    constant = to_json(answer(r"3*n + 5 \lesssim n", "n >= 1"))["constants"]["C"]
    assert answer(f"3*n + 5 <= ({constant})*n", "n >= 1").verdict == "proved"


def test_a_general_claim_is_disproved_at_a_value():
    assert to_json(answer("forall n : integer >= 1: 2^n >= n^2"))["constants"] == {"n": "3"}


def test_a_file_may_rest_on_lemmas_that_it_does_not_import(tmp_path):
    path = tmp_path / "t.proof"
    path.write_text("import base\nfix x, y : vec\nconclude norm(x + y) <= norm(x) + norm(y)")
    theorem = audit_proof(read_file(path))
    assert theorem.verdict == verified(theorem.certificate, str(path)).verdict == "proved"


def test_a_scalar_claim_does_not_load_the_library():
    script = """
import sys
from certify.audit.claim import Question, audit_claim
from certify.language import modules
modules.library_modules = None
for assumptions in (["x > 1"], ["x > 1", "x < 0"]):
    print(audit_claim(Question("log(x) > 0", assumptions), 1, False, lambda *_: None).verdict)
print("certify.search.methods" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split() == [
        *("proved", "vacuous", "False")
    ]


def test_a_declaration_that_nothing_uses_is_refused():
    with pytest.raises(InputError, match="`N` is declared"):
        answer("n^2 >= n", N="integer")


def test_a_claim_that_is_undefined_is_not_said_to_have_no_constant():
    question = Question("2*(m/sigma^2 + 1) <= r", ["r >= 40", "m = c*sigma^2*r"])
    text = to_text(audit_constant("c", question, "maximize", 2, lambda *_: None))
    assert "undefined at sigma = 0" in text and "No value" not in text


TRUE, FALSE = (Line(1, json.dumps({"claim": claim, "assume": ["x > 1"]})) for claim in ("x > 0", "x > 2"))


def test_an_answer_from_elsewhere_counts_only_as_far_as_the_local_kernel_confirms_it():
    settings = Settings(1)
    true, false = propose(TRUE, settings), propose(FALSE, settings)
    (x,) = true.claim.variables

    def answered(line, proposed):
        return json.loads(reply_to(line, settings, proposed).text)

    assert answered(TRUE, true)["verdict"] == "proved"
    assert answered(FALSE, true)["verdict"] == "unknown"
    assert answered(FALSE, replace(true, claim=false.claim))["verdict"] == "unknown"
    assert answered(FALSE, replace(false, verdict="proved"))["verdict"] == "refuted"
    assert answered(FALSE, replace(false, verdict="proved", certificate=None))["verdict"] == "unknown"
    assert answered(FALSE, replace(false, witness={x: number(9)}))["witness"] == answered(FALSE, false)["witness"]
    assert answered(TRUE, replace(true, example={x: number(0)}))["verdict"] == "unknown"


@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        (r"x \lesssim 1", ["x > 1", "x < 0"]),
        (r"x \lesssim_a 1", ["a > 0", "x > a", "x < 0"]),
        (r"x^2 \asymp x", ["exp(x) < x"]),
        (r"\|u\| \lesssim 1", [r"\|u\| < 0"]),
        (r"x^2 = O(x) \text{ as } x \to \infty", ["x > a", "a > 1", "a < 0"]),
    ],
)
def test_an_order_under_contradictory_assumptions_is_vacuous(claim, assumptions):
    found = answer(claim, *assumptions)
    line = Line(1, json.dumps({"claim": claim, "assume": assumptions}))
    assert {found.verdict, verified(found.certificate).verdict, reply_to(line, Settings(2)).verdict} == {"vacuous"}


def test_a_proved_order_has_an_example_of_its_assumptions():
    found = answer(r"x \lesssim x^2", "x > 1")
    assert found.verdict == "proved"
    assert "The assumptions hold at x = " in to_text(found)


@pytest.mark.parametrize(
    ("claim", "assumption"),
    [(r"n^2 = O(n) \text{ as } n \to \infty", "n^2 = 25"), (r"1/x = O(1) \text{ as } x \to 0^+", "x > 1")],
)
def test_an_assumption_that_fails_where_the_variable_tends_is_refused(claim, assumption):
    with pytest.raises(InputError, match="fails where"):
        answer(claim, assumption)


def test_a_claim_that_holds_only_by_what_was_supplied_is_vacuous():
    assert answer(r"\max_{1 \le i \le n} a_i \ge 7", r"n \le 0").verdict == "vacuous"

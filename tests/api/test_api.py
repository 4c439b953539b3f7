"""The Python API, with strings and with sympy."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import sympy as sp

import certify
from certify.api.expressions import question
from certify.kernel.printing import show
from certify.language import parse_claim
from certify.workers.pool import cores

x, y = sp.symbols("x y")
PROOF = "fix x : real\nconstant C\nminimize C\nassume 0 <= x <= 3\nconclude bound: x^2 <= C*x\n"


def test_only_a_proved_answer_is_true():
    proved, refuted = certify.prove("x > 0", assume="x > 1"), certify.prove("n^2 > n", ["n > 0"], integer="n")
    assert (bool(proved), bool(refuted), refuted.witness) == (True, False, {"n": "1"})
    assert not certify.prove("x = 5", ["x > 1", "x < 0"])


def test_a_certificate_verifies_as_text_as_json_and_as_a_file(tmp_path):
    text = certify.prove("exp(x) >= 1 + x").certificate
    (tmp_path / "claim.json").write_text(text)
    for form in (text, json.loads(text), tmp_path / "claim.json", str(tmp_path / "claim.json")):
        checked = certify.verify(form)
        assert (bool(checked), checked.statement[-1]) == (True, "conclude exp(x) >= 1 + x")
    rejected = certify.verify(text.replace('"ge"', '"gt"', 1))
    assert (bool(rejected), rejected.accepted, rejected.verdict) == (False, False, "rejected")


def test_best():
    found = certify.best(sp.Symbol("C"), x * y <= sp.Symbol("C") * (x**2 + y**2), minimize=True)
    assert (found.value, found.limit, found.exact) == ("1/2", "1/2", True)
    with pytest.raises(certify.InputError, match="minimize"):
        certify.best("C", "x <= C")


def test_check_takes_a_text_or_a_path_relative_to_the_current_folder(tmp_path, monkeypatch):
    theorem = certify.check(PROOF)
    assert (bool(theorem), theorem.constants["C"].value) == (True, "3")
    assert ("bound", 5, "proved") in [check[:3] for check in theorem.checks]
    (tmp_path / "bound.proof").write_text(PROOF)
    monkeypatch.chdir(tmp_path)
    assert certify.check("bound.proof").certificate == theorem.certificate
    assert certify.verify(theorem.certificate, against="bound.proof")
    assert tmp_path / "out/report.html" in theorem.write(tmp_path / "out")


def test_bad_input_raises_a_located_error():
    with pytest.raises(certify.InputError) as caught:
        certify.check("fix x : real\nconclude x > y\n")
    assert (caught.value.line, caught.value.column) == (2, 14)
    with pytest.raises(certify.InputError, match="timeout"):
        certify.prove("1 > 0", timeout=0)


def test_a_result_shows_itself_in_a_terminal_and_in_a_notebook():
    answer = certify.prove("x^2 > 0")
    assert all(words in repr(answer) for words in ("refuted", "x^2 > 0", "x = 0"))
    assert all(words in answer._repr_html_() for words in ("refuted", "<math"))


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as threads:
        answers = list(threads.map(lambda i: certify.prove(f"{i} < 10"), range(20)))
    assert [(answer.claim, bool(answer)) for answer in answers] == [(f"{i} < 10", i < 10) for i in range(20)]


i, n, gamma = sp.Symbol("i", integer=True), sp.Symbol("n", integer=True, positive=True), sp.Symbol("gamma")


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (sp.log(1 + x) <= x, "log(1 + x) <= x"),
        (x / y < sp.sqrt(x), "x/y < sqrt(x)"),
        (1 / sp.sqrt(x) > x ** sp.Rational(-2, 3), "1/sqrt(x) > 1/x^(2/3)"),
        (sp.Eq((-2) ** x, sp.E * sp.pi), "(-2)^x = e*pi"),
        (sp.Ne(0.1 * x, 1e-30), "1/10*x != 1e-30"),
        (sp.gamma(gamma) > sp.ceiling(sp.Abs(x)), "@gamma(gamma) > ceil(abs(x))"),
        (sp.Max(x, y, 1) >= sp.Symbol(r"\alpha_{1}"), "max(max(1, x), y) >= alpha_1"),
        (sp.Or(x > 1, sp.Not(sp.And(x > 2, y > 2))), "x > 1 or not (x > 2 and y > 2)"),
        (sp.Sum(x**i, (i, 0, n)) > y, "sum(x^i, i, 0, n) > y"),
    ],
)
def test_sympy_expressions_are_read_as_they_stand(expression, text):
    asked = question(expression, (), ())
    claim = parse_claim(asked.claim, integers=asked.integers)
    assert show(claim.goal, claim.variables) == text


def test_what_sympy_knows_of_a_symbol_is_assumed_and_shown():
    answer = certify.prove(n**2 >= n + x, assume=[n > 0, x < 0])
    assert (answer.verdict, answer.assumptions) == ("proved", ["n > 0", "x < 0"])


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        (sp.Symbol("e") > 2, "cannot be a variable"),
        (sp.Symbol("x) or (1") > 2, "cannot be a variable"),
        (sp.Symbol("x", positive=True) > x, "same name"),
        (sp.Function("log")(x) > 0, "no counterpart"),
        (sp.exp(n) > 0, "already turned"),
    ],
)
def test_what_would_be_misread_is_refused(expression, cause):
    with pytest.raises(certify.InputError, match=cause):
        certify.prove(expression)


def test_pythons_own_equality_is_explained():
    with pytest.raises(TypeError, match=r"sympy\.Eq"):
        certify.prove(x == y)


def test_many_threads_share_a_worker_for_each_core():
    with ThreadPoolExecutor(16) as threads:
        assert all(threads.map(lambda i: certify.prove(f"x^2 + {i} >= 0"), range(32)))
    assert len(psutil.Process().children()) <= cores()


def test_sorts_are_declared_with_vars():
    answer = certify.prove(r"\|x\| \ge 0", vars={"x": "vec"})
    assert answer and answer.claim == "norm(x) >= 0"

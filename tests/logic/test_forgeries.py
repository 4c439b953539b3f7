"""Certificates whose every step is valid, made to be read as more than they prove."""

import pytest

from certify.audit.running import run
from certify.kernel.certificate import certificate_text, theorem_certificate, verify
from certify.kernel.errors import Rejected
from certify.kernel.logic import rules
from certify.kernel.logic.encoding import encode_development
from certify.kernel.logic.statement import Line, Statement
from certify.kernel.logic.theorem import Development, Point
from certify.kernel.printing import show
from certify.kernel.terms import BOOL, FALSE, INTEGER, TRUE, Claim, bind, make, number, variable
from certify.language import parse_claim
from certify.language.errors import InputError
from certify.language.modules import bundled_library, read_file, read_text
from certify.search import Budget, prove

X, ZERO, ONE = variable("x"), number(0), number(1)


def proof_of(goal):
    return rules.leaf([], goal, prove(Claim((), goal), Budget(1)).proof)


def encoded(variables, lines, evidence, title="t", example=None):
    return encode_development(Development(Statement(title, variables, (), lines), evidence, example))


def verified(theorem, lemmas=(), against=None):
    return verify(certificate_text(theorem_certificate(theorem, lemmas)), bundled_library, against)


@pytest.mark.parametrize("label", ["1 = 2  # ", "not exists x", "forall x : real"])
def test_a_label_cannot_add_to_its_formula(label):
    truth = make("eq", X, X)
    assert verified(encoded((X,), (Line("conclude", truth, label="fine"),), (proof_of(truth),))).verdict == "proved"
    with pytest.raises(Rejected, match="label"):
        verified(encoded((X,), (Line("conclude", truth, label=label),), (proof_of(truth),)))


def test_a_local_variable_cannot_pose_as_a_fixed_one():
    n = variable("x", INTEGER)
    truth = make("or", make("le", n, ZERO), make("ge", n, ONE))
    assert verified(encoded((X,), (Line("have", truth),), (proof_of(truth),))).statement[1:] == (
        "fix x : real",
        "have forall x : integer: x <= 0 or x >= 1",
    )


def test_a_point_cannot_give_two_values_to_one_name():
    lines, values = (Line("assume", make("gt", X, ZERO)),), {X: ONE, variable("x", INTEGER): number(-1)}
    with pytest.raises(Rejected, match="two variables"):
        verified(encoded((X,), lines, (None,), example=Point(values)))


def test_a_step_is_not_printed_without_the_sorts_of_its_variables():
    certificate = run(read_text("have forall n : integer: n^2 >= n\n  have n^2 >= n")).certificate
    shown = {text for text in verify(certificate_text(certificate)).statement if text.startswith("have")}
    assert shown == {"have forall n : integer: n^2 >= n"}


def test_applying_a_function_does_not_make_an_assumption_defined_at_a_point():
    ignored = make("apply", bind("fun", variable("y"), ONE), make("div", ONE, X))
    lines = (Line("assume", make("eq", ignored, ONE)), Line("conclude", make("ne", X, ZERO)))
    p = variable("p", BOOL)
    with pytest.raises(Rejected):
        verified(encoded((X,), lines, (None, Point({X: ZERO}, (proof_of(TRUE),)))))
    with pytest.raises(Rejected):
        verified(encoded((X, p), (Line("assume", p), lines[0]), (None, None), example=Point({X: ZERO, p: TRUE})))


@pytest.mark.parametrize("title", ["", "t"])
def test_no_title_hides_that_the_hypotheses_may_be_empty(title):
    hidden = bind("forall", X, make("gt", X, ZERO))
    lines = (Line("assume", hidden), Line("conclude", hidden))
    statement = verified(encoded((), lines, (None, rules.assume(hidden)), title)).statement
    assert statement[-1] == "# the hypotheses are not shown to be satisfiable"


def test_a_lemma_that_the_file_proves_cannot_be_cited_instead(tmp_path):
    (tmp_path / "mine.proof").write_text("lemma wrong: false\n")
    (tmp_path / "t.proof").write_text("import mine\nconclude false by wrong\n")
    theorem = encoded((), (Line("conclude", FALSE),), (rules.lemma(FALSE, {}),))
    cited = encoded((), (Line("cite", FALSE),), (None,), "wrong")
    with pytest.raises(Rejected, match="no such lemma"):
        verified(theorem, [cited], read_file(tmp_path / "t.proof").expected())


def test_a_cited_lemma_cannot_hide_behind_its_name():
    theorem = encoded((), (Line("conclude", FALSE),), (rules.lemma(FALSE, {}),))
    cited = encoded((), (Line("cite", FALSE, source="A"),), (None,), "pinsker: 0 <= 1 (Tsybakov)  # ")
    with pytest.raises(Rejected, match="name"):
        verified(theorem, [cited])


def test_a_citation_that_only_a_gap_uses_is_reported(tmp_path):
    (tmp_path / "mine.proof").write_text('lemma wrong(x : real): x > x from "A"\n')
    (tmp_path / "t.proof").write_text('import mine\nconclude 1 = 1\ngap "g"\n  have 1 > 1 by wrong(1)\n')
    assert [fact.label for fact in run(read_file(tmp_path / "t.proof")).citations] == ["wrong"]


@pytest.mark.parametrize("name", ["x²", "½", "xˆ2", "eˣ", "x\u3164", "x\u034f", "e\u0301"])
def test_a_name_cannot_look_like_a_power_a_number_or_another_name(name):
    var = variable(name)
    with pytest.raises(Rejected, match="not a name"):
        verified(encoded((var,), (Line("assume", make("lt", var, ZERO)),), (None,)))
    assert show(bind("exists", var, make("lt", var, ZERO))) == "exists x : real: x < 0"


def test_a_raised_sign_or_letter_is_not_read_into_a_name():
    assert parse_claim("xˆ2 >= 0") == parse_claim("x^2 >= 0")
    for text in ("eˣ > 0", "xᵏ >= 0"):
        with pytest.raises(InputError):
            parse_claim(text)


@pytest.mark.parametrize(
    "steps",
    [
        ["assume x > 0", "obtain x with x < 0", "have x > 0"],
        ["assume x > 0", "have forall x: x > 0"],
        ["let x = 1", "have f(0) = 1"],
    ],
)
def test_a_name_in_a_gap_does_not_capture_the_theorems_variable(steps):
    text = 'fix x : real\nlet f(y) = x + y\nconclude x = x\ngap "g"\n' + "".join(f"  {step}\n" for step in steps)
    assert run(read_text(text)).verdict == "refuted"


def test_a_blocks_variable_may_share_its_name_with_a_later_one():
    assert run(read_text("have forall x : integer: x^2 > 0\nfix x : real\nconclude x = x")).verdict == "refuted"

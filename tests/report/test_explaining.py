"""What a stranger needs: words first, the notation, every lemma's statement, and a statement short enough to read."""

import json
import re

import pytest

from certify.audit.abbreviating import encoded
from certify.audit.verifying import verify_file
from certify.kernel.certificate import certificate_text
from certify.kernel.terms import variable
from certify.language import parse_term
from certify.report import Audit, to_html, to_notebook
from certify.report.mathml import mathml

VECTORS = """
theorem "A bound on a product"
  > In words, a product is small.
import vectors
fix u, v : vec
let size(x : vec) = norm(x) + 1
have abs(inner(u, v)) <= norm(u)*norm(v) by cauchy_schwarz(u, v)
have norm(u) >= 0 and norm(v) >= 0 by norm_square(u), norm_square(v)
conclude main: abs(inner(u, v)) <= size(u)*size(v)
gap "Fault: a sign"
  > The text drops one. Repair: put it back.
"""
SCALARS = "fix x, y : real\nlet t = x^2 + y^2\nconclude t + 1 > 0"


def test_the_statement_in_words_comes_before_its_formulas_and_its_notation_is_explained(audit_of, page):
    text = page(to_html(Audit((audit_of(VECTORS),)))).text
    assert text.index("In words") < text.index("For all") < text.index("finitely many nonzero entries")
    assert "The Euclidean inner product" in text
    assert "Kullback" not in text


def test_every_lemma_that_is_named_is_a_link_to_its_statement(audit_of, page):
    theorem = audit_of(VECTORS)
    html = to_html(Audit((theorem,)))
    names = {lemma.name for lemma in theorem.lemmas} | {name for check in theorem.checks for name in check.lemmas}
    assert "cauchy_schwarz" in names
    for name in names:
        anchor = re.search(f'<a href="#(lemma-\\d+)">{name}</a>', html)[1]
        assert f'id="{anchor}"><dt>{name}</dt>' in html
    assert {href[1:] for href in page(html).values("href")} <= set(page(html).values("id"))
    assert "‖u‖2=⟨u,u⟩" in page(html).text  # and not ‖u‖² = ‖u‖²


def test_the_summary_counts_the_gaps_and_a_repair_has_its_row(audit_of, sound, page):
    text = page(to_html(Audit((audit_of(VECTORS), sound)))).text
    assert text.index("Faults in the text:\xa01.") < text.index("In words")
    assert re.search(r"The text drops one\.\s+Repair\s+put it back", text)


def test_a_notebook_gets_the_font_only_for_a_root(sound, slipped):
    assert "@font-face" in to_notebook(sound)
    assert "@font-face" not in to_notebook(slipped)


def test_a_wide_bracket_can_break_and_a_wide_root_is_marked_for_shrinking(page):
    terms = "+".join(f"a_{{{i}}} b" for i in range(20))
    bracketed = mathml(rf"\left({terms}\right)^2")
    assert "wide" not in bracketed
    assert page(bracketed).text == "(" + "+".join(f"a{i}b" for i in range(20)) + ")2"
    assert 'class="wide"' in mathml(rf"\sqrt{{{terms}}}")


def test_verify_prints_the_authors_abbreviations_with_their_definitions(audit_of):
    found, short = verify_file("", certificate_text(audit_of(VECTORS).certificate), None)
    assert "conclude main: abs(inner(u, v)) <= (norm(u) + 1)*(norm(v) + 1)" in found.statement
    at = short.index("let size(x) = norm(x) + 1")
    assert short[at + 1] == "conclude main: abs(inner(u, v)) <= size(u)*size(v)"


@pytest.mark.parametrize(
    ("name", "value"),
    [("t", "x^2 + y^3"), ("x", "x^2 + y^2"), ("pi", "x^2 + y^2"), ("log", "x^2 + y^2"), ("1 - t", "x^2 + y^2")],
)
def test_a_forged_abbreviation_is_not_used(audit_of, name, value):
    certificate = audit_of(SCALARS).certificate
    assert "conclude t + 1 > 0" in verify_file("", certificate_text(certificate), None)[1]
    forged = encoded({variable("t"): parse_term(value, {letter: variable(letter) for letter in "xy"})})
    forged["abbreviations"]["names"] = {name: forged["abbreviations"]["names"]["t"]}
    found, short = verify_file("", certificate_text(certificate | forged), None)
    assert (found.verdict, short) == ("proved", ())


@pytest.mark.parametrize("listed", [7, {"names": {"t": 99}, "terms": []}, {"names": [], "terms": "x"}])
def test_malformed_abbreviations_leave_the_kernels_statement(audit_of, listed):
    found, short = verify_file("", json.dumps(audit_of(SCALARS).certificate | {"abbreviations": listed}), None)
    assert (found.verdict, short) == ("proved", ())


def test_unit_vectors_and_the_identity_look_as_in_a_paper_and_their_lookalikes_do_not(audit_of, page):
    lookalike = "vector(fun i: indicator(i = 2), 1)"
    theorem = audit_of(f"import vectors\nfix u : vec\nassume u = identity(3)*unit(2) + {lookalike}\nconclude 1 > 0")
    text = page(to_html(Audit((theorem,)))).text
    assert "u=I3𝐞2+vector(i↦𝟏[i=2],1)" in text
    assert "The vector whose entry j is 1" in text

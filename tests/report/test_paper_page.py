"""A paper's audit in the terminal and as a page, from findings that are made by hand."""

from pathlib import Path

import pytest

from certify.paper.findings import Contents, Finding, Formula, PaperAudit, Source, Use
from certify.paper.model import Display, Link, Place
from certify.report import paper
from certify.report.mathml import CLASSES
from certify.report.paper.latex import lines, typeset

PLACE = Place("a.tex", 1, 1)


def audit_of(*findings, latex="a = b", heading="Proof"):
    numbered = [each._replace(link=each.link._replace(number=n)) for n, each in enumerate(findings)]
    links = tuple(finding.link for finding in numbered)
    display = Display(PLACE, latex, "align", heading, (heading,), tuple(range(len(links))))
    contents = Contents(Source(Path("a.tex"), {"a.tex": latex}, ""), (display,), links, (3,) * len(links), (), ())
    return PaperAudit(contents, tuple(numbered))


def finding(verdict, left="a", **fields):
    return Finding(Link(0, PLACE, left, "=", "b", 0, True, "", "", True), verdict, **fields)


def test_all_that_is_neither_proved_nor_suspect_counts_as_not_checked(page):
    audit = audit_of(*map(finding, ["proved", "needs", "open", "open", "unread", "given", "suspect"]))
    told = "6 links to check: 1 suspect, 1 proved, 4 not checked (1 reduced to a smaller fact, 2 open, 1 unread)."
    assert told in paper.to_text(audit)
    assert told in page(paper.to_html(audit)).text


def test_the_declaration_that_most_links_ask_for_comes_first():
    asked = [("open", "vector x"), ("unread", "function h"), ("open", "function h"), *[("proved", "integer n")] * 3]
    audit = audit_of(*(finding(verdict, declaration=text) for verdict, text in asked))
    assert paper.to_json(audit)["declarations"] == [
        {"declaration": "function h", "links": 2},
        {"declaration": "vector x", "links": 1},
    ]
    assert paper.to_text(audit).index("% certify: function h") < paper.to_text(audit).index("% certify: vector x")


def test_two_links_at_one_place_have_a_certificate_each():
    steps = paper.to_json(audit_of(*[finding("proved", certificate="{}")] * 2))["steps"]
    assert len({step["certificate"] for step in steps}) == 2


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        r"\text{<img src=x>}",
        r"\href{https://example.invalid}{x}",
        r'\color{" onclick="x}{x} \intertext{<img src=x>}',
        "a \x1b[2J \u202e b",
        "a = " + CLASSES["good"] + " b",
    ],
)
def test_the_papers_text_stays_text(text, page):
    formula = Formula(text, text)
    fields = {"reason": text, "notes": (text,), "declaration": text, "read_as": formula, "witness": ((text, text),)}
    fields |= {"uses": (Use(Place(text, 1, 1), text, text, formula),), "symbols": ((formula, text, text),)}
    audit = audit_of(finding("suspect", text, **fields), finding("open", text, **fields), latex=text, heading=text)
    parsed = page(paper.to_html(audit))
    assert {tag for tag, _ in parsed.elements}.isdisjoint({"script", "img"})
    assert not [name for _, attributes in parsed.elements for name in attributes if name.startswith(("on", "src"))]
    assert all(href.startswith("#") for href in parsed.values("href"))
    assert "sign good" not in parsed.values("class")
    assert not set(parsed.text + paper.to_text(audit, verbose=True)) & {"\x1b", "\u202e"}


def test_a_display_is_cut_at_its_own_rows_and_each_sign_is_marked(page):
    latex = r"\label{x} a &= \begin{cases} 1 & b \\ 2 & c \end{cases} \\[2pt] &\overset{(i)}{\le} d \nonumber \\ &+ e"
    signs = {7: (latex.index("=") + 1, "good"), 8: (latex.index(r"\le") + 3, "bad")}
    found = list(lines(latex, signs))
    assert [(line.links, line.continues) for line in found] == [((7,), False), ((8,), True), ((), True)]
    assert [page(line.html).text for line in found] == ["a={1b2c", "≤(i)d", "+e"]
    assert 'class="sign good">=</mo>' in found[0].html
    assert 'class="sign bad">≤</mo>' in found[1].html


@pytest.mark.parametrize("latex", [r"a = \frac{", r"a = \def\b{\b}\b", r"a = b \not\le c", "a = " + "b" * 3000])
def test_a_row_that_cannot_be_typeset_is_shown_as_its_source_and_keeps_its_link(latex, page):
    (line,) = lines(latex, {0: (3, "open")})
    assert (page(line.html).text, line.links) == (latex, (0,))


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"{\cal L} \mathcal{KL} \mathds{1} \bm{\theta}", "ℒ𝒦ℒ𝟙𝜽"),
        (r"a \not= b", "a≠b"),
        (r"\text{if $x$ is} \mathrel{\mathop:}= y", "if\xa0x\xa0is:=y"),
    ],
)
def test_fonts_and_signs_keep_their_meaning(latex, text, page):
    assert page(typeset(latex)).text == text

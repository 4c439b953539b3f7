"""The verdict on a link, in papers of a few lines."""

import pytest

from certify.audit.confirming import verified
from certify.kernel.printing import show
from certify.language import parse_claim
from certify.paper.document import read_paper
from certify.paper.judging import judge_link
from certify.paper.judging.cores import core

PAPER = r"""\documentclass{article}
\begin{document}
\begin{lemma}
%s
\end{lemma}
\begin{proof}
%s
\end{proof}
\end{document}
"""
VECTORS = r"Let $u, v \in \mathbb{R}^d$ and $\eta > 0$."


@pytest.fixture
def last(tmp_path):
    """The step for the last link of a lemma's proof."""

    def judged(statement, proof):
        (tmp_path / "main.tex").write_text(PAPER % (statement, proof))
        paper = read_paper(tmp_path / "main.tex")
        return judge_link(paper, paper.links[-1])

    return judged


def test_a_proved_link_lists_just_the_lines_that_it_needs(last):
    step = last(r"Let $x \ge 3$, $y \le 1$ and $z \ge x + y$.", r"We have \[ x - y \ge 2. \]")
    assert step.verdict == "proved"
    assert sorted(show(fact.formula) for fact in step.uses) == ["x >= 3", "y <= 1"]
    assert step.understood == ()
    assert verified(step.certificate)[0].verdict == "proved"


def test_a_sign_that_goes_without_saying_is_listed(last):
    step = last(r"Let $x \le y$.", r"We have \[ \eta x \le \eta y. \]")
    assert (step.verdict, [show(formula) for formula in step.understood]) == ("proved", ["eta > 0"])


@pytest.mark.parametrize(
    ("statement", "link"),
    [
        (r"Let $\rho \in [-1, 1]$.", r"1 + \rho \ge 1"),
        (r"Let $\eta \ge 0$.", r"1 + \eta > 1"),
        (r"Let $n \ge 0$ be an integer.", r"2^n \ge 2"),
        (r"Let $\Delta = f(x) - f(y)$.", r"\Delta \le 2\Delta"),
        ("Let $a$ and $b$ be given.", r"(a + b)^2 \ge a^2 + b^2"),
    ],
)
def test_no_sign_is_understood_against_the_paper(last, statement, link):
    assert last(statement, rf"We have \[ {link}. \]").verdict != "proved"


def test_facts_that_contradict_each_other_prove_nothing(last):
    assert last(r"Let $x > 1$ and $x < 0$.", r"We have \[ x^2 \le x^3 - 7. \]").verdict != "proved"


@pytest.mark.parametrize(
    ("link", "old", "new"),
    [
        (r"\|u - \eta v\|^2 = \|u\|^2 + 2\eta \langle u, v \rangle + \eta^2 \|v\|^2", "+", "-"),
        (r"\langle u, v \rangle \le \frac{1}{4\eta} \|u\|^2 + \frac{\eta}{2} \|v\|^2", "4", "2"),
        (r"\|u + v\| \ge \|u\| + \|v\|", r"\ge", r"\le"),
    ],
)
def test_a_slip_comes_with_a_point_and_a_proved_correction(last, link, old, new):
    step = last(VECTORS, rf"We have \[ {link}. \]")
    assert step.verdict == "suspect"
    assert (step.correction.old, step.correction.new) == (old, new)
    assert step.sides[0] != step.sides[1]
    assert verified(step.certificate)[0].verdict == "refuted"
    assert verified(step.correction_certificate)[0].verdict == "proved"


def test_a_slip_against_an_earlier_line(last):
    proof = r"By the theorem of the appendix, \[ 2a + b \le c. \] Hence \[ a \le \frac{c - b}{4}. \]"
    step = last("Let $a, b, c$ be given.", proof)
    assert step.verdict == "suspect" and len(step.uses) == 1


@pytest.mark.parametrize(
    "link",
    [
        r"\frac{1}{n} \|v\|^2 \le A \|u\|^2",  # it brings in a new constant
        r"\|u + v\|^2 = \|u\|^2 + \|v\|^2",  # they may be orthogonal
        r"\eta < 1/8",
        r"C \frac{1 - (1 - \delta)^k}{\delta} \le \frac{C}{\delta}",  # delta is at most 1
        r"V - \sum_{j=1}^k X_j \le V",  # the terms are nonnegative
    ],
)
def test_a_link_that_may_rest_on_something_unread_is_no_suspect(last, link):
    assert last(VECTORS, rf"By the theorem of the appendix, \[ {link}. \]").verdict in ("open", "needs", "proved")


def test_a_link_is_reduced_to_what_it_changes(last):
    step = last("Let $n$ be given.", r"By the appendix, \[ \sqrt{x^2 + y^2} + z \le \sqrt{x^2 + w^4} + z. \]")
    assert (step.verdict, show(step.needs)) == ("needs", "y^2 <= w^4")


@pytest.mark.parametrize(
    ("link", "smaller"),
    [
        ("a - x*y <= a - x*z", "y >= z"),
        ("c/x <= c/y", "x >= y"),
        ("c/x + z <= c + z", "1/x <= 1"),
        ("sum(x*i, i, 1, n) <= sum(y*i, i, 1, n)", "forall i in 1..n: x <= y"),
        ("x + 1 <= 2*y", None),
    ],
)
def test_cores(link, smaller):
    found = core(parse_claim(link).goal)
    assert (found and show(found)) == smaller


def test_a_line_about_two_things_is_not_used_where_they_are_one(last):
    proof = r"For every $i$, \[ m_b - m_i > 2 s x. \] Hence \[ m_b - m_i > 3 s x. \]"
    assert last("Let $b$ be the best arm.", proof).verdict != "proved"


def test_a_step_finds_each_of_the_lines_that_it_joins(last):
    noise = " ".join(rf"We have \[ F_t \le {k} + H_t + G_t. \]" for k in range(9, 16))
    lines = r"By the appendix, \[ F_t \le K_t. \] Also \[ K_t \le G_t. \] "
    step = last("Let $t$ be given.", lines + noise + r" Hence \[ F_t \le G_t. \]")
    assert step.verdict == "proved" and len(step.uses) == 2

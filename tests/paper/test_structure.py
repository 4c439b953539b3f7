"""Displays as chains, and what the words around them make of each link."""

import pytest

from certify.paper.model import Unread


@pytest.mark.parametrize(
    ("display", "chains"),
    [
        (r"a &= b \\ &\le c + \\ &\quad d", ["a = b", r"b \le c+d"]),
        (r"a &=& b, \\ c &<& d.", ["a = b", "c < d"]),
        (r"\MoveEqLeft a \\ \le{}& \left( b \right. \\ &\left. + c \right)", [r"a \le (b+c)"]),
        (r"a &\le b \intertext{and since $u > 0$,} &\le c", [r"a \le b", r"b \le c"]),
        (r"a &\overset{(i)}{\le} b && \text{by (3)} \\ &= \underbrace{c}_{T} \tag{*}", [r"a \le b", "b = c"]),
        (r"a = b \implies 2a = 2b", ["a = b", "2a = 2b"]),
        (r"\Pr(a \le b) = \sum_{i=1}^n c", [r"\Pr(a\le b) = \sum_{i=1}^nc"]),
        (r"a &\le b \\ -c &\le d \\ &\quad - e", [r"a \le b", r"-c \le d-e"]),
        (r"a \le b + <u, v>", [r"a \le b+\langle u,v\rangle"]),
    ],
)
def test_a_display_is_cut_into_links(written, display, chains):
    assert written(rf"\begin{{align}} {display} \end{{align}}").chains == chains


def test_a_broken_row_costs_only_its_own_links(written):
    paper = written(r"\begin{proof}\begin{align} a &\le (b \\ &\le 2c \\ &\le 3c \end{align}\end{proof}")
    assert [isinstance(paper.goal(at), Unread) for at in range(3)] == [True, True, False]


@pytest.mark.parametrize(
    ("words", "given"),
    [
        ("We have", ""),
        ("Since $x > 0$,", ""),
        ("For all $x > 0$,", ""),
        ("If $x > 0$, then", ""),
        ("It is easy to show that", ""),
        ("To prove the bound, note that", ""),
        ("It suffices to show that", "goal"),
        ("We will prove that for all $x$, we have", "goal"),
        ("Suppose that", "hypothesis"),
        ("Assume that for all $x > 0$ we have", "hypothesis"),
        ("Define", "definition"),
    ],
)
def test_the_words_before_a_display_say_whether_it_is_claimed(written, words, given):
    paper = written(rf"\begin{{proof}} {words} \[ f(x) = x + 1. \] \end{{proof}}").paper
    assert [link.given for link in paper.links] == [given]


def test_a_definition_may_go_on_as_a_calculation(written):
    paper = written(r"\begin{proof} Let \[ t = x + x = 2x \le 3x. \] \end{proof}").paper
    assert [link.given for link in paper.links] == ["hypothesis", "", ""]


def test_an_equation_for_a_new_symbol_can_raise_no_alarm(written):
    paper = written(r"\begin{proof} Then \[ S_n = a + b \] and so \[ S_n = b + a. \] \end{proof}")
    assert [link.tentative for link in paper.judged] == ["it may be a definition", ""]


@pytest.mark.parametrize(
    "proof",
    [
        r"\begin{proof}[Proof of Lemma~\ref{one}] BODY \end{proof}",
        r"\first* \begin{proof} BODY \end{proof}",
        r"\section{Proof of Lemma \ref{one}} BODY",
        r"\noindent{\bf Proof of Lemma \ref{one}.} BODY \qed",
    ],
)
def test_a_proof_finds_its_distant_statement(written, proof):
    statements = r"""\begin{restatable}{lemma}{first}\label{one} Let $x > 1$. Then $x^2 > 1$. \end{restatable}
        \begin{lemma} Let $x < 0$. Then $x^3 < 0$. \end{lemma} \appendix """
    paper = written(statements + proof.replace("BODY", r"We have \[ x^2 \ge x. \]"))
    assert paper.facts() == ["x > 1"]
    assert paper.paper.displays[-1].heading == "Proof of Lemma (one)"


def test_edits_undo_the_usual_slips(written):
    paper = written(r"\begin{proof}\[ \|x_k - y\|^2 = \|x_k\|^2 - \langle x_k, y\rangle + \|y\| \]\end{proof}")
    link = paper.judged[0]
    rights = {edit.right: edit for edit in paper.paper.edits(link)}
    assert r"\|x_k\|^2-2\langle x_k,y\rangle+\|y\|" in rights
    assert r"\|x_{k+1}\|^2-\langle x_k,y\rangle+\|y\|" in rights
    squared = paper.paper.reread(link, rights[r"\|x_k\|^2-\langle x_k,y\rangle+\|y\|^2"])
    assert squared.goal.free == paper.reading().goal.free
    assert squared.goal.args[1].args[1].op == "pow"

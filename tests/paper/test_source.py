"""Files, macros and conditionals, and the places that tokens keep."""

import pytest

from certify.language.errors import InputError
from certify.paper.document import read_paper
from certify.paper.model import Place, Unread


@pytest.mark.parametrize(
    ("definitions", "use", "expanded"),
    [
        (r"\newcommand{\f}[2][n]{#2_{#1}}", r"\f{x} + \f[m]{y}", "x_{n}+y_{m}"),
        (r"\def\pair#1,#2;{#1 #2}", r"\pair a,b;", "ab"),
        (r"\let\old\alpha \renewcommand{\alpha}{2\old}", r"\alpha", r"2\alpha"),
        (r"\DeclareMathOperator{\tr}{tr}", r"\tr A", r"\operatorname{tr}A"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{x} + \abs[\big]{y}", r"\lvert x\rvert+\lvert y\rvert"),
        (r"\DeclarePairedDelimiterX\ip[2]{\langle}{\rangle}{#1,#2}", r"\ip{x}{y}", r"\langle x,y\rangle"),
        (r"\NewDocumentCommand\g{s o m}{\IfBooleanT{#1}{-}#3\IfValueT{#2}{^#2}}", r"\g{x} \g*[2]{y}", "x-y^2"),
        (r"\newcommandx\h[2][1=i]{#2_#1}", r"\h{x}", "x_i"),
        (r"\def\step{k+1}", r"\frac1\step", r"\frac{1}{k+1}"),
        (r"\newif\iflong \longtrue \iflong\def\v{a}\else\def\v{b}\fi", r"\v", "a"),
        (r"\newcommand\w[1]{\ifthenelse{\equal{#1}{}}{u}{u_#1}}", r"\w{}+\w{k}", "u+u_k"),
        (r"\def\s{\@ifstar{p}{q}}", r"\s*+\s", "p+q"),
        (
            r"\def\go#1{\ifx\go#1\else\expandafter\def\csname c#1\endcsname{#1'}\expandafter\go\fi}\go AB\go",
            r"\cA\cB",
            "A'B'",
        ),
        (r"\usepackage{physics}", r"\abs{x}", r"\lvert x\rvert"),
    ],
)
def test_macros_are_expanded(written, definitions, use, expanded):
    assert written(rf"{definitions} \[ {use} \le 1 \]").paper.links[0].left == expanded


def test_a_sign_keeps_its_place_through_files_and_macros(written):
    paper = written(
        "\\usepackage{mine}\n\\begin{document}\n\\input{part}\n\\end{document}",
        mine_sty=r"\def\beq{\begin{equation}}\def\eeq{\end{equation}}\newcommand\atmost{\le}\def\two#1{2#1}",
        part_tex="% é \\[ x = y \\]\n\\beq é\\two{x} \\atmost 3\n  < \\two{y} \\eeq",
    ).paper
    assert [link.place for link in paper.links] == [Place("part.tex", 2, 15), Place("part.tex", 3, 3)]


def test_what_latex_does_not_show_is_not_read(written):
    hidden = r"\iffalse \[a=1\] \ifx\a\b \fi \[b=1\] \else \[c=1\] \fi \begin{comment}\[d=1\]\end{comment}"
    assert written(hidden + "\n% \\[e=1\\]\n 5\\% of \\[f=1\\]").chains == ["c = 1", "f = 1"]


def test_a_missing_or_foreign_file_costs_only_itself(written, tmp_path):
    (tmp_path.parent / "outside.tex").write_text(r"\[ secret = 1 \]")
    paper = written(r"\input{gone} \input{../outside} \input{main} \[ a \le b \]")
    assert paper.chains == [r"a \le b"]
    assert [name for _, name in paper.paper.missing] == ["gone", "../outside"]


@pytest.mark.parametrize("definition", [r"\def\a{\a x}", r"\def\a{\b\b}\def\b{\a}"])
def test_an_endless_macro_costs_only_its_link(written, definition):
    paper = written(definition + r"\begin{proof}\[ \a \le 1 \] \[ 2y \le 3y \]\end{proof}")
    assert isinstance(paper.goal(0), Unread)
    assert paper.goal(1) == "2*y <= 3*y"


def test_a_paper_that_cannot_be_read_gets_a_located_error(tmp_path):
    with pytest.raises(InputError, match="cannot read this file"):
        read_paper(tmp_path / "none.tex")
    (tmp_path / "paper.pdf").write_bytes(b"%PDF\0\1")
    with pytest.raises(InputError, match="not a text file"):
        read_paper(tmp_path / "paper.pdf")
    (tmp_path / "long.tex").write_text("x" * 5_000_001)
    with pytest.raises(InputError, match="at most 5,000,000"):
        read_paper(tmp_path / "long.tex")

"""Which facts a link may rest on. A fact that should not be there can prove a false link."""

import pytest

LINK = r"\[ x^2 \le x + y. \]"


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (r"\begin{lemma} Let $0 < x$. Then $x \le 7$. \end{lemma} \begin{proof} LINK \end{proof}", "0 < x"),
        (r"\begin{proof} \[ x^2 \le x + y \] since $x \le 1$. \end{proof}", "x <= 1"),
        (r"\begin{proof} \[ x^2 \le x + y, \] where $y = 2x$. \end{proof}", "y = 2*x"),
        (r"\begin{proof} \[ x \le y + 1 \le 2y \le 5. \] So LINK \end{proof}", "x <= 5"),
        (r"\begin{proof} \[ 1 \le \underbrace{x + 1}_{=: y}. \] So LINK \end{proof}", "y = x + 1"),
        (r"\begin{assumption} We have $x y \le 3$. \end{assumption} \begin{proof} LINK \end{proof}", "x*y <= 3"),
        (
            r"\begin{equation}\label{e} x y \le 3 \end{equation} \begin{proof} By \eqref{e}, LINK \end{proof}",
            "x*y <= 3",
        ),
        (r"\begin{proof} Let $x$ be a positive number. Then LINK \end{proof}", "x > 0"),
        (r"Define \[ y := \min_z g(z). \] \begin{proof} \[ y \le g(x). \] \end{proof}", "y <= g(x)"),
        (
            r"\begin{lemma}\label{l} If $x \ge 2$, then $y \ge x$. \end{lemma} \begin{lemma} Fine. \end{lemma}"
            r"\begin{proof} By Lemma \ref{l}, LINK \end{proof}",
            "x >= 2 => y >= x",
        ),
        (
            r"\begin{proof} Case 1: $x \le 1$. Then \[ y \le 2 x. \] Case 2: $x > 1$. Then LINK \end{proof}",
            "x <= 1 => y <= 2*x",
        ),
    ],
)
def test_what_is_in_scope(written, text, fact):
    assert fact in written(text.replace("LINK", LINK)).facts()


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{lemma} Then \[ x \le 7. \] \end{lemma} \begin{proof} LINK \end{proof}",
        r"\begin{lemma} Let $f$ be nice, we have \[ x \le 7. \] \end{lemma} \begin{proof} LINK \end{proof}",
        r"\begin{lemma} Then \begin{equation}\label{e} x \le 7 \end{equation} \end{lemma}"
        r"\begin{proof} For \eqref{e}, LINK \end{proof}",
        r"\begin{lemma} Let $x \le 7$. Then $1 < 2$. \end{lemma}"
        r"\begin{lemma} Fine. \end{lemma} \begin{proof} LINK \end{proof}",
        r"\begin{lemma} Then $y > 0$. If $x \le 7$, then $y > 1$. \end{lemma} \begin{proof} LINK \end{proof}",
        r"\begin{proof} Our goal is to prove that $x \le 7$. LINK \end{proof}",
        r"\begin{proof} LINK Hence $x \le 7$. \end{proof}",
        r"\begin{proof} If $x \le 7$ we are done. In general LINK \end{proof}",
        r"\begin{proof} Either $x \le 7$ or $y \le 7$. So LINK \end{proof}",
        r"\begin{proof} Case 1: $x \le 7$. This is easy. Case 2: $y > 1$. Then LINK \end{proof}",
        r"\begin{proof} Suppose $x \le 7$. This is a contradiction. So LINK \end{proof}",
        r"\begin{proof} Then $x \le 7$. \end{proof} \begin{proof} LINK \end{proof}",
        r"\begin{assumption} \[ x \le 7 \implies z = 0 \] \end{assumption} \begin{proof} LINK \end{proof}",
        r"\section{Experiments} We take \[ x = 7. \] \section{Proofs} \begin{proof} LINK \end{proof}",
        r"\begin{algorithm} \State $x \gets 7$ \end{algorithm} \begin{proof} LINK \end{proof}",
        r"\begin{example} Let \[ x := 7 y. \] \end{example} \begin{proof} LINK \end{proof}",
    ],
)
def test_what_is_not_in_scope(written, text):
    facts = written(text.replace("LINK", LINK)).facts()
    assert not [fact for fact in facts if "7" in fact and "=>" not in fact]


def test_a_later_row_is_no_reason_for_an_earlier_one(written):
    rows = r"a_k &\le b \intertext{Recursing on this inequality,} a_k &\le 7"
    assert written(rf"\begin{{proof}}\begin{{align}} {rows} \end{{align}}\end{{proof}}").facts(0) == []


def test_a_link_is_not_its_own_reason(written):
    assert written(r"\begin{proof} So \[ x + 1 \le y, \] since $x + 1 \le y$. \end{proof}").facts() == []


def test_the_link_before_is_withheld_since_it_shares_a_side(written):
    paper = written(r"\begin{proof} So \[ 2a \le 3b \le 4c. \] \end{proof}")
    assert paper.facts() == []
    assert [fact.latex for fact in paper.reading().withheld] == [r"2a \le 3b"]


def test_an_update_rule_holds_at_every_step_and_is_that_of_the_cited_algorithm(written):
    rule = r"\begin{algorithm}\label{%s} \State $x_{k+1} \gets x_k - %s g_k$ \end{algorithm}"
    lemma = r"\begin{lemma} Run \ref{a}. \end{lemma} \begin{proof} \[ \|x_t - x_{t-1}\| \le 1 \] \end{proof}"
    facts = written(rule % ("a", 2) + rule % ("b", 3) + lemma).facts()
    assert "x(t) = x(t - 1) - 2*g(t - 1)" in facts
    assert not [fact for fact in facts if "3*" in fact]


@pytest.mark.parametrize(
    "words", [r"The inductive hypothesis is $a_k \le 1$.", r"There exists $k$ such that $a_k \le 1$."]
)
def test_what_holds_of_one_index_is_not_taken_for_all(written, words):
    facts = written(rf"\begin{{proof}} {words} Then \[ a_{{k+1}} \le a_k. \] \end{{proof}}").facts()
    assert facts == ["a(k) <= 1"]


@pytest.mark.parametrize(
    ("words", "fact"),
    [
        (r"Let $f$ be convex and $L$-smooth.", "smooth(f, L, dimension)"),
        (r"Let $f : \mathbb{R}^d \to \mathbb{R}$ be $\mu$-strongly convex.", "strongly_convex(f, mu, d)"),
        (r"Suppose $\|\nabla f(u) - \nabla f(v)\| \le L\|u - v\|$ for all $u, v$.", "smooth(f, L, dimension)"),
    ],
)
def test_properties_of_a_function(written, words, fact):
    link = r"\[ f(y) \le f(x) + \langle \nabla f(x), y - x\rangle \]"
    assert (
        fact
        in written(
            rf"\begin{{lemma}} {words} Then it works. \end{{lemma}} \begin{{proof}} {link} \end{{proof}}"
        ).facts()
    )


def test_a_property_that_is_denied_is_no_fact(written):
    lemma = r"\begin{lemma} Let $f$ be not necessarily convex. Then it works. \end{lemma}"
    assert written(lemma + r"\begin{proof} \[ f(y) \le \|\nabla f(x)\| \] \end{proof}").facts() == []


def test_what_was_not_read_about_a_symbol_is_reported(written):
    paper = written(r"\begin{proof} Let $N$ be large enough, and $x \ll y$. Then \[ x \le N + z. \] \end{proof}")
    assert sorted(variable.name for gap in paper.reading().gaps for variable in gap.variables) == ["N", "x"]


def test_a_rule_for_all_steps_holds_only_where_it_is_defined(written):
    paper = written(r"\begin{proof} Let $\eta_t = 1/t$. Then \[ \sum_{t=1}^T \eta_t \le T. \] \end{proof}")
    assert "forall t : integer: t != 0 => eta(t) = 1/t" in paper.facts()


def test_what_holds_on_a_supposed_event(written):
    event = r"Define \[ G := \{ \forall t \in [T]: |a_t| \le b \}. \]"
    link = r"\[ a_1 \le b. \]"
    assert (
        "1 <= T => abs(a(1)) <= b"
        in written(event + rf"\begin{{proof}} On the event $G$, {link} \end{{proof}}").facts()
    )
    assert written(event + rf"\begin{{proof}} Off the event $G$, {link} \end{{proof}}").facts() == []


def test_an_assumption_on_the_noise_is_taken_at_the_latest_sample(written):
    assumption = r"\begin{assumption} For all $x$, $\mathbb{E}_\xi[g(x, \xi)] = h(x)$. \end{assumption}"
    paper = written(assumption + r"\begin{proof} \[ \mathbb{E}_t[g(x_t, \xi_t)] \le h(x_t) \] \end{proof}")
    assert "mean(Q(t), fun w: g(x(t), xi(t, w))) = h(x(t))" in paper.facts()


def test_an_algorithm_is_found_by_its_name_and_is_not_what_the_next_proof_proves(written):
    rule = (
        r"\begin{algorithm}\caption{%s}\begin{algorithmic} \State $x_{k+1} = %s x_k$ \end{algorithmic}\end{algorithm}"
    )
    lemma = r"\begin{lemma} Run ABC with $x_k > 0$. Then it works. \end{lemma}"
    paper = written(
        rule % ("ABC", 2)
        + rule % ("fast-ABC", 3)
        + lemma
        + rule % ("DEF", 4)
        + r"\begin{proof} \[ x_{k+1} \le 1 \] \end{proof}"
    )
    assert {"x(k + 1) = 2*x(k)", "x(k + 1) > 0"} <= set(paper.facts())


@pytest.mark.parametrize("words", [r"With probability $1 - \delta$,", "On the event $A$,"])
def test_what_holds_on_an_event_bounds_no_mean(written, words):
    paper = written(rf"\begin{{proof}} {words} \[ X \le b. \] So \[ \mathbb{{E}}[X] \le b. \] \end{{proof}}")
    assert not [fact for fact in paper.facts() if "forall w" in fact]


@pytest.mark.parametrize(
    "words", [r"$\rho$-weakly convex", "locally convex", "$L$-smooth relative to $h$", "quasi convex"]
)
def test_a_weaker_property_is_not_taken_for_the_stronger(written, words):
    lemma = rf"\begin{{lemma}} Let $f$ be {words}. Then it works. \end{{lemma}}"
    assert written(lemma + r"\begin{proof} \[ f(y) \le \|\nabla f(x)\| \] \end{proof}").facts() == []


def test_a_letter_that_is_introduced_anew_loses_its_value(written):
    assert written(r"\begin{proof} Set $t = 1$. Now let $t > 0$. Then \[ t^2 x \le x. \] \end{proof}").facts() == [
        "t > 0"
    ]


@pytest.mark.parametrize(
    ("before", "words"),
    [
        (r"\begin{lemma} Then \[ x y \le 3. \] \end{lemma} \begin{lemma} Fine. \end{lemma}", "By the previous lemma,"),
        (r"Also \begin{equation} x y \le 3 \tag{P} \end{equation}", "By (P),"),
    ],
)
def test_a_result_may_be_cited_without_a_label(written, before, words):
    assert written(rf"{before} \begin{{proof}} {words} {LINK} \end{{proof}}").facts() == ["x*y <= 3"]

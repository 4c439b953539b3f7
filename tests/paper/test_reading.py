"""A link is read in the most general way that the paper allows."""

import pytest

from certify.language.errors import InputError
from certify.paper.model import Unread


def proof(link, before=""):
    return rf"{before} \begin{{proof}} We have \[ {link} \] \end{{proof}}"


@pytest.mark.parametrize(
    ("before", "link", "goal"),
    [
        (r"\[ \beta^{t+1} = \beta^t - g_t \]", r"2\beta^{t+1} \le \beta^t", "2*beta(t + 1) <= beta(t)"),
        ("", r"\beta^{t+1} \le \beta \cdot \beta^t", "beta^(t + 1) <= beta*beta^t"),
        ("", r"\eta (a + b) \le f(a) + f(a + b) + \eta", "eta*(a + b) <= f(a) + f(a + b) + eta"),
        ("", r"L_{\max} + L_0 \le x_0 + x_k", "L_max + L_0 <= x(0) + x(k)"),
        ("", r"\|x - \eta g\|^2 \le x^\top A y", "norm(x - eta*g)^2 <= inner(x, A*y)"),
        ("", r"\|A B x\| \le \|B A x\|", "norm(A*(B*x)) <= norm(B*(A*x))"),
        ("", r"Tr(\mathbf{A}\mathbf{B}) \le 1 + Regret_T", "trace(A_bf*B_bf) <= 1 + Regret(T)"),
        ("", r"(1 - q)^T \|x\| \le 1", "(1 - q)^T*norm(x) <= 1"),
        ("Logarithms are base 2.", r"2^{\log p} = p + \ln 1", "2^log2(p) = p + log(1)"),
        ("", r"\pi(x) + \sqrt{2\pi} \le 3", "pi'(x) + sqrt(2*pi) <= 3"),
        ("", r"\frac{\partial}{\partial t}(t^2) = 2t", "derivative(t_^2, t_, t) = 2*t"),
        ("", r"\sum_{i \in [n]} a_i \le \sum_{0 \le j < n} a_j", "sum(a(i), i, 1, n) <= sum(a(j), j, 0, n - 1)"),
        ("", r"\sum_{j \ne i} a_j \le 1", "sum(indicator(j != i)*a(j), j, 1, size_range) <= 1"),
        ("", r"\mathbb{E}[\eta X] = \eta \mathbb{E} X", "mean(P, fun w: eta*X(w)) = eta*mean(P, X)"),
        ("", r"\mathbb{E}[a_k b_k] \le 1", "mean(P, fun w: a(k, w)*b(k, w)) <= 1"),
        ("", r"\mathbb{E}[X_k] = X_k", "mean(P, X(k)) = X'(k)"),
        ("", r"\mathbb{E}_k \|x_k - g_k\| \le \|x_k\|", "mean(Q(k), fun w: norm(x(k) - g(k, w))) <= norm(x(k))"),
        ("", r"\int_\Omega c u \le c", "mean(Q, fun w: density(w)*(c*u(w))) <= c"),
        ("We use the dual norm.", r"\|x\| \le 1", "abs(norm_general(x)) <= 1"),
        ("", r"a \lesssim 2b", "a <= 64*2*b"),
    ],
)
def test_the_goal_of_a_link(written, before, link, goal):
    assert written(proof(link, before)).goal() == goal


def test_a_macro_from_a_missing_file_may_hide_the_index_of_a_sum(written):
    paper = written(proof(r"\sum_{i=1}^n \loss \le n \loss"))
    assert paper.goal() == "sum(loss(i), i, 1, n) <= n*loss'"
    assert {variable.name for variable in paper.reading().unknown} == {"loss", "loss'"}


@pytest.mark.parametrize("link", [r"a \xrightarrow{p} b", r"a \approx b", r"a \overset{d}{=} b", r"a + b < \infty"])
def test_what_is_no_comparison_is_unread(written, link):
    assert isinstance(written(proof(link)).goal(), Unread)


def test_two_readings_leave_a_doubt(written):
    assert written(proof(r"a \le 1/2x")).reading().doubts
    assert not written(proof(r"a \le 1/(2x)")).reading().doubts


def test_sorts_belong_to_a_lemma(written):
    paper = written(proof(r"\|x\| \le 1 + t") + proof(r"x^2 \le 1 + t"))
    assert [paper.goal(0), paper.goal(1)] == ["norm(x) <= 1 + t", "x^2 <= 1 + t"]


def test_a_comment_corrects_the_reading_of_its_own_proof(written):
    link = r"\[ h (a + b) \le \mathbb{E}[\step_k X] \]"
    declarations = "% certify: factor h\n% certify: constant \\step_k\n% certify: assume a \\le 2b\n"
    paper = written(
        rf"\def\step{{\eta}} \begin{{proof}} {declarations} {link} \end{{proof}} \begin{{proof}} {link} \end{{proof}}"
    )
    assert paper.goal(0) == "h*(a + b) <= mean(P, fun w: eta(k)*X(w))"
    assert paper.facts(0) == ["a <= 2*b"]
    assert paper.goal(1) == "h(a + b) <= mean(P, fun w: eta(k, w)*X(w))"
    assert set(paper.reading(1).suggestions) == {"function h", r"constant \eta_k"}


def test_a_file_beside_the_paper_corrects_it_too(written):
    text = r"\begin{lemma}\label{one} It holds. \end{lemma}" + proof(r"|u| \le \log n")
    paper = written(text, main_certify="# mine\nlog base 2\nin one: vector u\n")
    assert paper.goal() == "norm(u) <= log2(n)"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("vectr x", "did you mean `vector`"),
        ("vector x + y", "is not a symbol"),
        ("assume x", "is not a relation"),
        ("log base 1", "base of a logarithm"),
        ("in none: vector x", "nothing has the label"),
    ],
)
def test_a_bad_declaration_is_a_located_error(written, line, message):
    with pytest.raises(InputError, match=message) as caught:
        written(f"Text.\n% certify: {line}\n")
    assert (caught.value.file, caught.value.line) == ("main.tex", 2)


@pytest.mark.parametrize(
    ("words", "link", "inside"),
    [
        (r"Let $\eta_k = 1/\|g_k\|$.", r"\mathbb{E}[\eta_k \|g_k\|] = \eta_k \mathbb{E}\|g_k\|", "eta(k, w)"),
        (r"Let $v_k = \sum_{j=1}^k g_j^2$.", r"\mathbb{E}_k[g_k v_k] = v_k \mathbb{E}_k[g_k]", "v(k, w)"),
        (r"Let $v_k = \sum_{j=1}^{k-1} g_j^2$.", r"\mathbb{E}_k[g_k v_k] = v_k \mathbb{E}_k[g_k]", "g(k, w)*v(k)"),
        (r"Let $X$ and $Y$ be random variables.", r"\mathbb{E}[XY \mid Z] = Y \mathbb{E}[X \mid Z]", "Y(w)"),
        (r"Let $N$ be a stopping time.", r"\mathbb{E}\sum_{i=1}^N X_i = \sum_{i=1}^N \mathbb{E} X_i", "N(w)"),
        (r"For each $i$ let $r = a_i$.", r"\sum_{i=1}^n r a_i = r \sum_{i=1}^n a_i", "r(i)"),
        (r"Let $S$ and $T$ be linear operators.", r"ST - TS = 0", "zero"),
        (r"Let $z \in \mathbb{C}$.", r"|z|^2 = z^2", "unknown"),
    ],
)
def test_standing_outside_does_not_make_a_symbol_constant_nor_a_number(written, words, link, inside):
    assert inside in written(rf"\begin{{lemma}} {words} Then it works. \end{{lemma}}" + proof(link)).goal()


def test_a_value_by_two_cases(written):
    cases = r"\begin{cases} x^2, & \text{if } x \le 1, \\ 2x & \text{otherwise}. \end{cases}"
    assert written(proof(rf"0 \le {cases}")).goal() == "0 <= indicator(x <= 1)*x^2 + indicator(not x <= 1)*2*x"
    three = r"\begin{cases} 1 & x < 0 \\ 2 & x = 0 \\ 3 & x > 0 \end{cases}"
    assert written(proof(rf"0 \le {three}")).reading().unknown


def test_a_bound_function_is_bound_in_its_values(written):
    goal = written(proof(r"\sup_{f \in F} f(z) \le f(z)")).goal()
    assert goal == "sup(value(f, z), f, in_F(f)) <= f(z)"
    assert written(proof(r"\max_{u \in S} u_1 \|u\| \le 1")).goal().startswith("sup(entry(u, 1)*norm(u), u : vec,")


def test_a_side_that_goes_on_in_words_is_not_understood(written):
    assert written(proof(r"x \le x + 1 \text{ minus the error}")).reading().unknown


def test_an_eigenvalue_is_the_librarys_only_where_matrices_are_symmetric(written):
    link = proof(r"\lambda_{\max}(\mathbf{A}) \le 1")
    assert written(link).reading().unknown
    assert not written("All matrices are symmetric." + link).reading().unknown

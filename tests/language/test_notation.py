"""Notation beyond scalars: the kernel's terms that it stands for, and what the reader assumes with it."""

import pytest

from certify.kernel.printing import show
from certify.kernel.terms import UNARY, make, variable
from certify.language import InputError, parse_claim, parse_term, read_claim
from certify.language.latex import to_latex
from certify.language.presentation import readable, readable_sort

SORTS = {
    name: sort
    for names, sort in {
        "X Y": "random real",
        "Z": "integer -> random real",
        "xi": "random vec",
        "A B": "event",
        "x y": "vec",
        "M N": "mat",
        "a b": "integer -> real",
        "f": "vec -> real",
        "g": "real -> real",
        "n k": "integer",
        "t c": "real",
    }.items()
    for name in names.split()
}


def shown(term):
    return show(term).replace("w : 'outcome:", "w:")


def goal(text, *assumptions):
    return shown(parse_claim(text, assumptions, SORTS).goal)


def supplied(text, *assumptions):
    return [shown(formula) for formula in read_claim(text, assumptions, SORTS).supplied]


@pytest.mark.parametrize(
    ("term", "spellings"),
    [
        ("inner(x, y)", [r"\langle x, y\rangle", r"x^\top y", r"x^{T} y", r"x \cdot y", r"\Big< x, y \Big>", "⟨x, y⟩"]),
        ("norm(x)^2", [r"\|x\|^2", r"\lVert x \rVert_2^2", r"{||x||}^2", "‖x‖^2", "norm(x)^2"]),
        ("norm_one(x - y)", [r"\|x - y\|_1"]),
        ("2*inner(x, M*(N*y))", [r"2 x^\top M N y", r"2 x^{\mathsf T} M (N y)"]),
        ("sqrt(inner(x, M*x))", [r"\|x\|_M"]),
        ("trace(outer(x, x)*M)", [r"\operatorname{tr}(xx^\top M)", r"\mathrm{Tr}[x x^\top M]"]),
        ("operator_norm(M*M)", [r"\|M^2\|", r"\|MM\|_{\mathrm{op}}", "norm(M^2)"]),
        ("entry(x, k)", ["{x_k}", "x[k]"]),
        ("inner(gradient(f, d, x), y)", [r"\nabla f(x)^\top y", "inner(grad(f, x), y)"]),
        ("mean(P, fun w: X(w)^2)", [r"\mathbb{E}[X^2]", r"\mathbb E X^2", r"\mathbb{E}(X^2)", "E[X^2]", "{E}[X^2]"]),
        ("mean(P, X)^2", [r"\mathbb{E}[X]^2", r"(\mathbb{E}X)^2"]),
        ("mean(P, fun w: (X(w) - c)^2)", [r"\mathbb{E}(X - c)^2"]),
        ("mean(P, X)*mean(P, Y)", [r"\mathbb{E}X\,\mathbb{E}Y"]),
        ("norm(mean_vector(P, xi))", [r"\|\mathbb{E}\xi\|"]),
        ("mean(P, fun w: mean(K(w), X))", [r"\mathbb{E}[\mathbb{E}[X \mid Y]]", "E[E[X | Y]]"]),
        ("covariance(P, X, X)", [r"\operatorname{Var}(X)", r"\mathrm{Var}[X]", "Var(X)", "Cov(X, X)"]),
        ("Pr(P, fun w: abs(X(w)) > t)", [r"\Pr(|X| > t)", r"\mathbb{P}\{|X| > t\}", "P(|X| > t)"]),
        ("Pr(P, fun w: A(w) and not B(w))", [r"\Pr(A \cap B^c)", r"\Pr[A \setminus B]", r"\Pr(A, \bar B)"]),
        ("Pr(P, fun w: A(w) and B(w))/Pr(P, B)", [r"\Pr(A \mid B)", "Pr(A | B)"]),
        ("mean(P, fun w: indicator(A(w)))", [r"\mathbb{E}[\mathbf{1}_A]", r"\mathbb{E}\,\mathbb{1}\{A\}"]),
        (
            "Pr(P, fun w: sum(indicator(Z(i, w) > t), i, 1, n) >= 1)",
            [r"\Pr(\exists i \le n: Z_i > t)", r"\Pr(\bigcup_{i=1}^n \{Z_i > t\})", "Pr(exists i in 1..n: Z(i) > t)"],
        ),
        ("sum(a(i), i, 1, n)", [r"\sum_{i=1}^n a_i", r"\sum_{i \in [n]} a_i", r"\sum_{1 \le i \le n} a_i"]),
        (
            "sum(sum(a(i)*a(j), j, i + 1, n), i, 1, n)",
            [r"\sum_{1 \le i < j \le n} a_i a_j", r"\sum_{i=1}^n \sum_{j > i} a_i a_j"],
        ),
        ("sum(sum(indicator(j != i)*a(j), j, 1, n), i, 1, n)", [r"\sum_{i=1}^n \sum_{j \ne i} a_j"]),
        ("sum(a(i), i, 1, n)*sum(b(i), i, 1, n)", [r"\sum_{i=1}^n a_i \sum_{i=1}^n b_i"]),
        ("sum(1/j, j, 1, floor(t))", [r"\sum_{j \le t} \frac1j"]),
        ("series(2^(-j), j, 1)", [r"\sum_{j=1}^\infty 2^{-j}", r"\sum_{j \ge 1} 2^{-j}"]),
        ("integral(1/(1 + s^2), s, 0, infinity)", [r"\int_0^\infty \frac{ds}{1+s^2}", r"\int_0^\infty 1/(1+s^2)\,ds"]),
        ("integral(integral(r*s, r, 0, s), s, 0, 1)", [r"\int_0^1 \int_0^s rs \,dr\,\mathrm{d}s"]),
        ("sup(s*t - s^2, s, s > 0)", [r"\sup_{s > 0} (st - s^2)", r"\sup_{s>0} st - s^2", r"\sup\{st - s^2 : s > 0\}"]),
        ("sup(s*t*c, s, abs(s) <= c)", [r"\sup_{|s| \le c} stc"]),
        ("inf(s*c, s, c < s)", [r"\inf_{c < s} sc"]),
        ("sup(t, t, 0 < abs(t) <= c)", [r"\sup_{0 < |t| \le c} t"]),
        ("greatest(a(i), i : integer, 1 <= i <= n)", [r"\max_{1 \le i \le n} a_i", r"\max_{i=1,\dots,n} a_i"]),
        ("limit_above(s*log(s), s, 0)", [r"\lim_{s \to 0^+} s \log s", r"\lim_{s \downarrow 0} s \log s"]),
        ("limit_below(1/factorial(m), m : integer, infinity)", [r"\lim_{m \to \infty} \frac{1}{m!}"]),
        ("derivative(g(t), t, c)", ["g'(c)", r"\left.\frac{d}{dt} g(t)\right|_{t=c}"]),
        ("asin(t) + atanh(t) + normal_cdf(t)", [r"\arcsin t + \operatorname{artanh}(t) + \Phi(t)"]),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_terms(term, spellings):
    assert {text: goal(f"{text} > 0") for text in spellings} == dict.fromkeys(spellings, f"{term} > 0")


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        (r"0 \le X \le c", "forall w: 0 <= X(w) <= c"),
        (r"\forall i \ge 1: Z_i > 0", "forall i : integer: i >= 1 => (forall w: Z(i, w) > 0)"),
        (r"\exists s: X \le s", "exists s : real: forall w: X(w) <= s"),
        (r"a_i > 0 \quad \forall i \in [n]", "forall i in 1..n: a(i) > 0"),
        (r"\forall z: f(z) \ge 0", "forall z : vec: dim(z) <= d => f(z) >= 0"),
        (r"M \succeq 0", "loewner(zero, M)"),
        (r"\|M^{-1}\| \le c", "invertible(M, d) and operator_norm(inverse(M, d)) <= c"),
        ("MN = NM", "M*N = N*M"),
        ("a_0 = 1", "a(0) = 1"),
        ("M is symmetric", "transpose(M) = M"),
        ("f is convex and $c$-smooth", "convex(f, d) and smooth(f, c, d)"),
        ("f is concave", "convex(fun x : vec: -f(x), d)"),
        ("g is increasing", "forall x : real: forall y : real: x <= y => g(x) <= g(y)"),
        ("X and Y are independent", "independent_pair(P, X, Y)"),
        ("the Z_i are independent", "independent_family(P, Z)"),
        (r"X \sim \mathcal{N}(t, c^2)", "gaussian(P, X, t, c^2)"),
        (r"X \sim \mathrm{Bernoulli}(t)", "(forall w: X(w) = 0 or X(w) = 1) and integrable(P, X) and mean(P, X) = t"),
    ],
)
def test_formulas(text, formula):
    assert goal(text) == formula


@pytest.mark.parametrize(
    ("text", "assumptions"),
    [
        (r"\|x\| \ge \langle x, y \rangle", []),
        (r"\int_0^1 e^s ds > \sup_{s > 0} s", []),
        (r"\Pr(X > t) \le \mathbb{E}[1/t]", []),
        (r"\operatorname{Var}(X) \ge 0", ["integrable(P, X)", "integrable(P, fun w: X(w)^2)"]),
        (r"\sum_{i=1}^n \mathbb{E}[Z_i] > 0", ["forall i in 1..n: integrable(P, Z(i))"]),
        (r"\mathbb{E}[X \mid Y] > 0", ["conditioned_on(P, K, Y)", "integrable(P, X)", "forall w: integrable(K(w), X)"]),
        (
            r"\Pr(A \mid Z_1, \dots, Z_k) > 0",
            [
                "conditioned_on(P, K(k), fun w: vector(fun i : integer: Z(i, w), k))",
                "forall i in 1..k: known(K(k), Z(i))",
            ],
        ),
        (r"\int_0^1 g(s) ds > 0", ["integral_exists(g(s), s, 0, 1)"]),
        (r"\sup_{s > 0} s a_1 > 0", []),
        (r"\nabla f(x) = 0", ["d >= 1", "dim(x) <= d", "differentiable(f, d)"]),
        (r"a_n = o(1) \text{ as } n \to \infty", []),
    ],
)
def test_only_what_is_unknown_is_assumed_to_exist(text, assumptions):
    assert supplied(text) == assumptions


def test_a_named_dimension_is_that_of_every_vector():
    assert supplied(r"\|y\|_1 \le n\|y\| + \|x\|", r"x \in \mathbb{R}^n") == ["n >= 1", "dim(y) <= n"]


def test_implied_variables_take_no_name_of_the_users():
    claim = parse_claim(
        r"\mathbb{E}[P] \le \operatorname{tr}(I) d", sorts={"P": "random real", "d": "real", "x": "vec"}
    )
    assert sorted(var.name for var in claim.variables) == ["P", "P_1", "d", "d_1"]


@pytest.mark.parametrize(
    ("text", "assumptions", "formula"),
    [
        (r"t \lesssim t^2", ["t >= 1"], "exists C : real: C > 0 and (forall t : real: t >= 1 => t <= C*t^2)"),
        ("t <~_c t^c", ["c > 1"], "exists C : real: C > 0 and (forall t : real: t <= C*t^c)"),
        ("t = c + O(1)", [], "exists C : real: C > 0 and (forall c : real: forall t : real: abs(t - c) <= C)"),
        (
            r"t = \Omega(c)",
            ["t = c"],
            "exists C : real: C > 0 and (forall c : real: forall t : real: t = c => c <= C*t)",
        ),
        (
            "t ≲ 1",
            ["log(t) < 0"],
            "exists C : real: C > 0 and (forall t : real: t > 0 and log(t) < 0 => t <= C)",
        ),
        (
            r"c n = O(n) \text{ as } n \to \infty",
            ["n >= 2"],
            "exists C : real: exists N : integer: C > 0 and (forall n : integer: n >= N => n >= 2 => abs(c*n) <= C*n)",
        ),
        ("sin(t) ~ t as t -> 0+", ["t > 0"], "limit_above(sin(t)/t, t, 0) = 1"),
        (r"t = o(1) \text{ as } n \to \infty", ["t = 1/n"], "limit_below(1/n, n : integer, infinity) = 0"),
    ],
)
def test_orders(text, assumptions, formula):
    assert goal(text, *assumptions) == formula


def test_the_assumptions_that_an_order_takes_in_are_still_told():
    reading = read_claim("t <~ 1", ["t < 0, t > 0"])
    assert (reading.claim.assumptions, [*map(show, reading.hypotheses)]) == ((), ["t < 0", "t > 0"])


def test_the_constant_of_an_assumed_order_is_given():
    claim = parse_claim(r"t \lesssim 2c", [r"t \lesssim c"], SORTS)
    assert [show(formula) for formula in claim.assumptions] == ["C > 0"]
    assert show(claim.goal).startswith("exists C_1 : real:")


@pytest.mark.parametrize(
    ("text", "assumptions", "message"),
    [
        (r"\neg (t \lesssim c)", [], "cannot stand under"),
        (r"\Pr(X \lesssim t) > 0", [], "inside an event"),
        (r"n t = O(1) \text{ as } n \to \infty", [r"t \le 1/n"], "may fail as `n` moves"),
        (r"n^2 = O(n) \text{ as } n \to \infty", ["n <= 10"], "fails where `n` tends"),
        ("t = o(c)", [], "tends somewhere"),
        ("O(t) = c", [], "only on the right"),
        (r"\sum_{i \in S} 1/a_i > 0", [], "may be undefined where the condition fails"),
        (r"\Pr(\exists i \ge 1: Z_i > 0) > 0", [], "finitely many"),
        (r"\mathbb{E}(X)^2 > 0", [], "two readings"),
        (r"X \overset{d}{=} Y", [], "cannot read"),
        (r"x \le y", [], "does not apply to vec"),
        (r"\|xy\| > 0", [], "does not apply to vec and vec"),
        ("f is nice", [], "cannot read `nice`"),
        (r"\lambda_{\max}(M) > 0", [r"M \in \mathbb{R}^{n \times k}"], "several are named"),
    ],
)
def test_what_has_no_safe_reading_is_refused(text, assumptions, message):
    with pytest.raises(InputError, match=message) as caught:
        parse_claim(text, assumptions, SORTS)
    assert caught.value.text == text


@pytest.mark.parametrize(
    ("texts", "sorts"),
    [
        ([r"\|Ax - \eta b\| \le L"], {"A": "mat", "x": "vec", "b": "vec"}),
        ([r"y = x - \eta g", r"\langle x, u\rangle \ge 0"], dict.fromkeys("gxyu", "vec")),
        ([r"\Pr(X \ge t) \le \mathbb{E}[X]/t"], {"X": "random real"}),
        ([r"\mathbb{E}\|g - c v\|^2 \ge \|\mathbb{E} g\|^2 + \|v\|"], {"g": "random vec", "v": "vec"}),
        ([r"\Pr(A \cup B) \le 1"], {"A": "event", "B": "event"}),
        ([r"\forall t: a_{t+1} \le q a_t", r"a_T \le a_0"], {"a": "integer -> real", "T": "integer"}),
        (["f is convex", r"\langle \nabla f(x), y\rangle \le 0"], {"f": "vec -> real", "x": "vec", "y": "vec"}),
        ([r"x_1 x_2 \le \beta^T"], {}),
    ],
)
def test_sorts_are_inferred_from_use(texts, sorts):
    inferred = read_claim(texts[-1], texts[:-1]).inferred
    assert {name: readable_sort(sort) for name, sort in inferred.items()} == sorts


@pytest.mark.parametrize(
    ("plain", "latex"),
    [
        ("E[X]^2 <= E[X^2]", r"\mathbb{E}[X]^{2} \le \mathbb{E}[X^{2}]"),
        ("E[X | Y] <= Var(X)", r"\mathbb{E}[X \mid Y] \le \operatorname{Var}(X)"),
        ("Pr(Z(k) > t) < 1", r"\Pr(Z_{k} > t) < 1"),
        ("norm(x - grad(f, x)) > 0", r"\|x - \nabla f(x)\| > 0"),
        ("-M ⪯ I + outer(x, x)", r"-M \preceq I + x x^{\top}"),
        ("f is c-smooth", r"f\text{ is }c\text{-smooth}"),
        ("g'(t) = sup(s*t, s, s < 0)", r"g'(t) = \sup_{s < 0} (s t)"),
        ("integral(s, s, 0, t) > series(a(i), i, 1)", r"\int_{0}^{t} s\,\mathrm{d}s > \sum_{i=1}^{\infty } a_{i}"),
    ],
)
def test_both_printers_write_what_reads_back(plain, latex):
    claim = parse_claim(plain, sorts=SORTS)
    assert (readable(claim.goal, claim.assumptions), to_latex(claim.goal, claim.assumptions)) == (plain, latex)
    assert parse_claim(latex, sorts=SORTS).goal is claim.goal


def test_the_outcome_is_hidden_only_where_that_loses_nothing():
    sorts = {"X": "random real", "t": "real"}
    everywhere = parse_claim("X > 0", sorts=sorts).goal
    negated = parse_claim("not (forall w : 'outcome: X(w) > 0)", sorts=sorts).goal
    two_outcomes = parse_claim("forall v : 'outcome: forall w : 'outcome: X(v) = X(w)", sorts=sorts).goal
    assert readable(everywhere) == "X > 0"
    assert readable(negated) == "not (X > 0) almost surely"
    assert readable(two_outcomes) == show(two_outcomes)


@pytest.mark.parametrize("op", sorted(UNARY - {"neg"}))
def test_every_function_of_the_kernel_is_read_and_printed_in_both_syntaxes(op):
    term = make(op, variable("t"))
    assert [parse_term(text, {"t": variable("t")}) for text in (show(term), f"${to_latex(term)}$")] == [term, term]

"""The strict grammar: what it reads, what it refuses, and where it says the fault is."""

import random
import re
import subprocess
import sys

import pytest

from certify.kernel.terms import INTEGER, REAL, arrow, variable
from certify.language import InputError, parse_claim, parse_term


def read(text):
    """A formula as it is, and a term as the left side of one."""
    is_formula = re.search(r"[<>=]|\\(le|ge|ne|in)(q|\b)", re.sub(r"_\{.*?\}", "", text))
    return parse_claim(text if is_formula else text + " > 0", integers=["n", "k"]).goal.plain


def as_latex(text):
    """A dollar sign makes LaTeX of a text that has no backslash."""
    return text + "$"


def declared(names):
    return {name: variable(name, arrow(INTEGER, REAL) if name == "a" else INTEGER) for name in names}


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\log(1+x) \le x", "log(1 + x) <= x"),
        (r"k\log(ed/k) \geq \log^2 n", "k*log(e*d/k) >= log(n)^2"),
        (r"\tfrac12 x + \frac ab \neq \dfrac{x}{x}", "1/2*x + a/b != x/x"),
        (r"\frac{a+b}{cd}", "(a + b)/(c*d)"),
        (r"a/\frac{b}{c}", "a/(b/c)"),
        (r"\binom{n}{k} = {n \choose k}", "binomial(n, k) = binomial(n, k)"),
        (r"\sqrt[4]{x}\sqrt2", "x^(1/4)*sqrt(2)"),
        (r"\lfloor x/2 \rfloor \le \left\lceil x \right\rceil", "floor(x/2) <= ceil(x)"),
        (r"\sum_{i=1}^n \frac1{i^2} - 1", "sum(1/i^2, i, 1, n) - 1"),
        (r"\sum\limits_{0 \le j \le 2k} j x", "sum(j*x, j, 0, 2*k)"),
        (r"Cc\gamma\Gamma(x)", "C*c*gamma*@gamma(x)"),
        (r"c_1c_2A_0nk + a_ib_i + x_{12}", "c_1*c_2*A_0*n*k + a_i*b_i + x_12"),
        (r"\hat\beta_1^2 + \sigma^2_n + \kappa_+", "beta_hat_1^2 + sigma_n^2 + kappa_plus"),
        (r"x' + \theta^* + c_{\mathrm{VG}} + \text{risk}", "x_prime + theta_star + c_VG + risk"),
        (r"\epsilon \ne \varepsilon", "epsilon != varepsilon"),
        (r"2\,\bigl(a+b\bigr)\!\Big[c-d\Big]\left\{x+y\right\}", "2*(a + b)*(c - d)*(x + y)"),
        (r"n(n+1)/2 \le C(k+v)", "n*(n + 1)/2 <= C*(k + v)"),
        (r"a \wedge 2b \le (a+b) \vee c", "min(a, 2*b) <= max(a + b, c)"),
        (r"(x>0) \wedge (y>0)", "x > 0 and y > 0"),
        (r"x>0 \text{ and } y>0 \implies xy>0", "x > 0 and y > 0 => x*y > 0"),
        (r"x>0, \quad y \in (0, 1]", "x > 0 and 0 < y <= 1"),
        (r"\neg x > 0 \lor x \in [0, \infty)", "not x > 0 or 0 <= x"),
        (r"\big||x|-|y|\big| \le |2|x|-1|", "abs(abs(x) - abs(y)) <= abs(2*abs(x) - 1)"),
        ("+".join(["|x|^2"] * 30), "+".join(["abs(x)^2"] * 30)),
        (r"|a| - 2|b|", "abs(a) - 2*abs(b)"),
        (r"2\sqrt[3]{x-1} + \sqrt[3]8", "2*(max(x - 1, 0)^(1/3) - max(-(x - 1), 0)^(1/3)) + 8^(1/3)"),
        (r"|3| + x|-y|", "abs(3) + x*abs(-y)"),
        (r"e^{-x^2/2}\exp\{-x\}", "e^(-x^2/2)*exp(-x)"),
        (r"-x^2y", "-x^2*y"),
        (r"\log n \log\log n! + \ln x^2", "log(n)*log(log(factorial(n))) + log(x^2)"),
        (r"\log_2 x + \log_{10}{(x)}", "log2(x) + log(x)/log(10)"),
        (r"\max\{a,b\}^2 - (x)_+", "max(a, b)^2 - max(x, 0)"),
        (r"$log(x) \le x$.", "log(x) <= x"),
        (r"a &\le b \\ &= c", "a <= b = c"),
        (r"\forall x > 0: x \ge 0", "(forall x : real: x > 0 => (x >= 0))"),
    ],
)
def test_reads(latex, plain):
    assert read(as_latex(latex)) is read(plain)


@pytest.mark.parametrize(
    ("latex", "first", "second"),
    [
        (r"1/2x", "(1/2) x", "1/(2 x)"),
        (r"a/b\log n", r"(a/b) \log n", r"a/(b \log n)"),
        (r"\log 2n", r"(\log 2) n", r"\log(2 n)"),
        (r"\log n/n", r"(\log n) /n", r"\log(n /n)"),
        (r"\log(x)^2", r"(\log(x))^2", r"\log((x)^2)"),
        (r"\sin^{-1} x", r"(\sin x)^{-1}", "the inverse function"),
        (r"x^23", "{23}", r"{2} \cdot 3"),
        (r"x_max", r"x_m \cdot ax", "x_{max}"),
        (r"2\frac12", r"2 \cdot \frac12", r"2 + \frac12"),
        (r"1e-30", r"1 \cdot 10^{-30}", r"1 \cdot e -30"),
        (r"f(x+1)", r"f \cdot (x+1)", "a function f"),
        (r"T(n)", r"T \cdot (n)", "a function T"),
        (r"eps", r"e \cdot p \cdot s", r"\mathrm{eps}"),
        (r"|a|b|c|", r"\lvert a \rvert b", r"\lvert a \lvert b"),
        (r"a+b \wedge c", r"(a+b) \wedge c", r"a+ (b \wedge c)"),
        (r"x>0 \wedge y>0", r"x>0 \text{ and } y>0", r"x>(0 \wedge y)>0"),
        (r"0 < a, b < 1", "0 < a and b < 1", "each of a and b"),
        (r"\sum_{i=1}^n i + i", r"(\sum_{i=1}^n i) + i", "takes in"),
        (r"{a+b}^2", "(a+b), as the braces group it", "a+b, as it prints"),
        (r"\frac{a}{b}^2", r"(\frac{a}{b})^2", r"\frac{(a)^2}{b}"),
        (r"x^{(k)}", "the power", "a label"),
        (r"n!!", "(n!)!", "double factorial"),
        (r"n!=1", r"\ne", "a factorial"),
    ],
)
def test_two_readings_are_both_shown(latex, first, second):
    with pytest.raises(InputError, match="two readings") as caught:
        parse_claim(as_latex(latex))
    assert first in caught.value.message
    assert second in caught.value.message


@pytest.mark.parametrize(
    ("latex", "column", "message"),
    [
        (r"x + \foo y", 5, r"cannot read `\\foo`"),
        (r"\|x\|_p \ge 0", 1, "cannot read"),
        (r"\int x^2 dx \ge 0", 1, "two limits"),
        (r"\frac{1}{2", 9, "never closed"),
        (r"( x \le 1 \rfloor", 11, "does not close"),
        (r"x \le", 6, "a term is missing"),
        (r"x \le 1,000", 8, "cannot hold a comma"),
        (r"x \le 1\,000", 10, "an operator is missing"),
        (r"x \le 5% \cdot y", 8, "cannot read `%`"),
        (r"x>2 \quad y>0", 4, "only a space"),
        (r"x^-1", 3, "not an exponent"),
        (r"x^a^b", 4, "two readings"),
        (r"\lg x", 1, "cannot read"),
        (r"\{x\} < 1", 1, "fractional part"),
        (r"\frac{dy}{dx}", 1, "derivative"),
        ("{" * 60 + "x" + "}" * 60, 51, "nest at most"),
        (r"\log" * 2000 + " x", 201, "nest at most"),
        (r"\hat" * 2000 + " x", 205, "nest at most"),
        ("x+" * 20_000 + "x", 1, "nest at most 600"),
        ("|x|" * 101, 1, "at most 200 bars"),
        ("x+" * 60_000, 1, "at most 100,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_point_into_the_latex(latex, column, message):
    with pytest.raises(InputError, match=message) as caught:
        parse_claim(as_latex(latex))
    assert (caught.value.column, caught.value.text) == (column, as_latex(latex))


@pytest.mark.parametrize(
    ("latex", "names", "plain"),
    [
        (r"c_1\varepsilon\sigma", ["c1", "eps", "σ"], "c1*eps*σ"),
        (r"2 risk \le nk", ["risk", "n", "k"], "2*risk <= n*k"),
        (r"e \le \mathrm{e}", ["e"], "e <= @e"),
        (r"k(x) + a(x) + a_{k+1}", ["k", "x", "a"], "k*x + a(x) + a(k + 1)"),
        (r"\sum_{i=1}^{n} a_i", ["n", "a"], "sum(a(i), i, 1, n)"),
    ],
)
def test_declared_names_settle_the_reading(latex, names, plain):
    assert parse_term(as_latex(latex), declared(names)) is parse_term(plain, declared(names))


@pytest.mark.parametrize(
    ("latex", "names", "message"),
    [
        ("nk", ["n", "k", "nk"], "two readings"),
        (r"\epsilon < \varepsilon", ["eps"], "two different symbols"),
        (r"\sigma_1", ["sigma1", "σ₁"], "two readings"),
        (r"\alpha", ["b"], "`alpha` is not declared"),
    ],
)
def test_declared_names_that_leave_doubt_are_refused(latex, names, message):
    with pytest.raises(InputError, match=message):
        parse_term(as_latex(latex), declared(names))


def test_any_jumble_of_tokens_is_read_or_refused_without_a_crash():
    pieces = (
        r"x y f 1 2 . , : + - / ^ _ ' ! | \| ( ) [ ] { } {} < = \le \in \log \max \frac \sqrt \sum \hat \wedge \quad"
    )
    pieces = [*pieces.split(), r"\left(", r"\right)", r"\forall", r"\text{ or }", r"\neg", r"\over", "_{i=1}", "(x)"]
    rng, read = random.Random(1), 0
    for _ in range(6000):
        try:
            parse_claim(" ".join(rng.choices(pieces, k=rng.randint(1, 7))) + r" \le z")
            read += 1
        except InputError:
            pass
    assert 100 < read < 3000


def test_a_plain_scalar_claim_loads_neither_the_latex_parser_nor_the_library():
    code = (
        "import sys; from certify.language import parse_claim, signature; parse_claim('log(1 + x) <= x', ['x > -1']);"
        "sys.exit('certify.language.latex.parsing' in sys.modules or signature.library_symbols.cache_info().misses)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

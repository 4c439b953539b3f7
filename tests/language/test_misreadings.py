"""What has one reading is read, and what has two is refused with both; in claims and in proof files."""

import pytest
import sympy

from certify.api.expressions import question
from certify.kernel.printing import show
from certify.language import InputError, parse_claim, read_claim
from certify.language.modules import read_file, read_text
from certify.language.presentation import readable


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("2x + 3(x + 1)(y - 1) > 2|x|", "2*x + 3*(x + 1)*(y - 1) > 2*abs(x)"),
        ("2x^2 > 2sqrt(x)", "2*x^2 > 2*sqrt(x)"),
        ("x ∈ [0,1]", "0 <= x <= 1"),
        ("x in (0, ∞)", "0 < x"),
        ("log10(x) > 0", "log(x)/log(10) > 0"),
        ("𝑒^𝑥 ≥ 1 + 𝑥", "e^x >= 1 + x"),
        ("𝜋 > 3", "pi > 3"),
        (r"𝑒^{𝑥} \ge 𝜋", "e^x >= pi"),
        (r"\sin 2x \le (x)^+", "sin(2*x) <= max(x, 0)"),
        (r"x \le y \tag{3} \label{eq:a}", "x <= y"),
        (r"\boxed{x \overset{(a)}{\le} 1{,}000}", "x <= 1000"),
        (r"\underbrace{x y}_{\ge 0} + 1 &\stackrel{\text{AM-GM}}{\ge} 0", "x*y + 1 >= 0"),
        (r"\mleft(1 + x\mright)^2 \ge 0", "(1 + x)^2 >= 0"),
    ],
)
def test_one_reading_is_read(typed, plain):
    assert show(parse_claim(typed).goal) == plain


@pytest.mark.parametrize(
    ("claim", "assumptions", "readings"),
    [
        ("exp(-nt^2/2) <= 1", ["n < 0, t > 0"], ["n*t", "`nt`"]),
        ("xy^2 >= 0", [], ["x*y", "`xy`"]),
        ("log(ed/k) > 0", [], ["e*d", "`ed`"]),
        ("πr² > 0", [], ["π*r", "`πr`"]),
        ("2ab <= x1x2", [], ["a*b", "`ab`"]),
        ("x1x2 > 0", [], ["x1*x2"]),
        ("mun > 0", ["mu > 0"], ["mu*n"]),
        ("net > 0", ["n > t"], ["n*e*t"]),
        ("a > 0", ["0 < a, b < 1"], ["0 < a and b < 1", "each of a and b"]),
        ("a > 0", ["1 >= a, b > 0"], ["each of a and b"]),
        ("x > 1 => x > 0 <=> x > 5", [], ["(x > 1 => x > 0) <=> x > 5", "x > 1 => (x > 0 <=> x > 5)"]),
        (r"T(n-1) \le n", [], [r"T \cdot (n-1)", "a function T"]),
        (r"S(n+1) \le 2 S(n+2)", [], ["a function S"]),
        (r"\Delta x \ge 0", [], [r"\Delta \cdot x", "the change in x"]),
        (r"\pi(x) \le x", [], [r"a function \pi"]),
    ],
)
def test_two_readings_are_refused_with_both(claim, assumptions, readings):
    with pytest.raises(InputError, match="two readings") as caught:
        parse_claim(claim, assumptions)
    assert [reading for reading in readings if reading not in caught.value.message] == []


def test_a_declaration_or_a_use_as_a_number_settles_it():
    assert show(parse_claim("nt > risk*eps*sigma2", declared={"nt": "real"}).goal) == "nt > risk*eps*sigma2"
    assert show(parse_claim(r"\Delta x \le T(n-1)", [r"\Delta, T > 0"]).goal) == "Delta*x <= T*(n - 1)"


@pytest.mark.parametrize(
    ("claim", "assumptions", "message"),
    [
        ("x > 0", ["0 <= x <= 1,000 <= y"], "cannot hold a comma"),
        (r"a &\le b & c &\le d", [], "only a space parts"),
        (r"a \le b \\ c \le d", [], "only a space parts"),
        (r"E(1 - x) \le 1", [], "nothing in .* is random"),
        (r"P(x) \le 1", [], "not a formula"),
        ("\nu >= u", [], "control character"),
        ("x > 0", ["\theta > 0"], "control character"),
    ],
)
def test_what_would_be_misread_is_refused(claim, assumptions, message):
    with pytest.raises(InputError, match=message):
        parse_claim(claim, assumptions)


def test_a_declaration_that_nothing_uses_is_refused():
    with pytest.raises(InputError, match="`N` is declared") as caught:
        read_claim("n^2 >= n", integers=["N"])
    assert "`n`" in caught.value.fix


def test_sympys_assumptions_are_used_or_refused():
    n, xy = sympy.Symbol("n", odd=True), sympy.Symbol("xy")
    asked = question(n**2 >= xy, [], [])
    claim = parse_claim(asked.claim, asked.assumptions, integers=asked.integers, declared=asked.declared)
    assert [*map(show, claim.assumptions), show(claim.goal)] == ["n != 0", "n = 2*floor(n/2) + 1", "n^2 >= xy"]
    for word in ("prime", "rational", "irrational", "complex"):
        with pytest.raises(InputError, match=f"{word}=True"):
            question(sympy.Eq(sympy.Symbol("p", **{word: True}), xy), [], [])


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("fix a, b\nconclude 0 < a, b < 1", 2, "two readings"),
        ("fix a, b\nassume 0 < a, b < 1\nconclude a > 0", 2, "two readings"),
        ("lemma l(a, b)\n  assume 0 < a, b < 1\n  conclude a > 0", 2, "two readings"),
        ("fix x\ncase x > 0\n  conclude x > 0\ncase otherwise\n  have x <= 0", 3, "would not be a conclusion"),
        ("fix n\ninstance n = 1\n  conclude n^2 <= 2*n", 3, "would not be a conclusion"),
        ('fix p\ninstance p = 5\ncase p > 0\n  cite p <= 1 from "a book"\nconclude p <= 2', 2, "must come after"),
        ('fix p\ninstance p = 5\nobtain q with p < q from "a book"\nconclude p <= 2', 2, "must come after"),
        ('lemma l(x)\n  have 1 = 0\n  conclude x^2 >= 0 from "Euclid"', 2, "a proof or a source"),
        ('lemma l(x)\n  conclude x^2 >= 0 from "Euclid"\n    have 1 = 0', 3, "a proof or a source"),
        ("import base\ndefine norm(u : vec) = 0\nhave 1 > 0", 2, "would hide the library's"),
        ("define Pr(x) = 0\nimport base\nhave 1 > 0", 2, "would hide the library's"),
        ("lemma l(X : random real): E[X] >= 0", 1, "a lemma does not have"),
        ('fix x\ngap "g"\n  refute x <~ 1', 2, "cannot hold an order"),
    ],
)
def test_a_line_that_would_mislead_is_refused(text, line, message):
    with pytest.raises(InputError, match=message) as caught:
        read_text(text)
    assert caught.value.line == line


def test_a_local_module_cannot_hide_the_librarys(tmp_path):
    (tmp_path / "probability.proof").write_text("define half(x) = x/2")
    (tmp_path / "main.proof").write_text("import probability\nhave 1 > 0")
    with pytest.raises(InputError, match="would hide the library's"):
        read_file(tmp_path / "main.proof")


def test_an_error_in_latex_quotes_the_users_line():
    line = r"have h: \frac{x}{2} \le \sqrt{x} + \alpha y"
    with pytest.raises(InputError, match="`y` is not declared") as caught:
        read_text(f"fix x, \\alpha\n{line}")
    assert (caught.value.line, caught.value.column, caught.value.text) == (2, len(line), line)


def test_a_shown_abbreviation_captures_no_variable():
    items = read_text("fix x\nlet h(a, b) = a - b\nlet g = h(x)\nconclude g(1) < x").theorem.items
    assert show(items[1].written) == "g(x') = h(x, x')"


def test_a_proof_file_has_the_notation_of_claims():
    statement = read_text(
        r"""
        fix X : random real
        fix \eta > 0
        let \lambda = \max\{1, \eta\}
        assume 0 \le X \le \lambda
        lemma half(\alpha : real): \frac{\alpha}{2} \le |\alpha|
        have \forall t > 0: \Pr(X \ge t) \le 1
        conclude \mathbb{E}[X] \le \frac{\lambda}{1} by half(\eta)
                               \le \lambda
        """
    ).theorem.statement
    assert [var.name for var in statement.variables] == ["P", "X", "eta"]
    assert [f"{line.kind} {readable(line.formula)}" for line in statement.lines if line.kind != "have"] == [
        "assume E[X] exists",
        "assume eta > 0",
        "assume 0 <= X <= max(1, eta)",
        "conclude E[X] <= max(1, eta)/1",
        "conclude max(1, eta)/1 <= max(1, eta)",
    ]


def test_an_order_in_a_check_is_a_constant_that_may_depend_on_the_assumed_ones():
    statement = read_text("fix a, b\nassume a <~ b\nconclude 2*a <~ b").theorem.statement
    (constant,) = statement.constants
    assert (constant.variable.name, [var.name for var in constant.parameters], constant.derived) == ("C_1", ["C"], True)
    assert [show(line.formula) for line in statement.lines] == ["C > 0", "a <= C*b", "2*a <= C_1*b", "C_1 > 0"]


@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        (r"\frac{d}{dx} y = 0", ["y = x^2"]),
        (r"\int_0^1 y\,dx = y", ["y = x"]),
        (r"\lim_{n \to \infty} k/n = 0", ["k = n"]),
        (r"\sum_{i=1}^n a = n a", ["a = i", "n >= 1"]),
        (r"\sup_{x > 0} y = y", ["x^2 + y^2 = 1"]),
    ],
)
def test_a_bound_variable_cannot_hide_one_that_an_equation_ties_to_the_body(claim, assumptions):
    with pytest.raises(InputError, match="also a bound variable"):
        parse_claim(claim, assumptions)


def test_a_sum_of_known_terms_needs_a_range():
    with pytest.raises(InputError, match="give its limits"):
        parse_claim(r"\sum_k 2^{-k} \le 1", ["n >= 1"], integers=["n"])


@pytest.mark.parametrize(
    ("claim", "is_whole"),
    [
        (r"\max_{1 \le k \le n} k (n - k) = n^2/4", True),
        (r"\sup_{k \ge 1} \frac{\log k}{k} \le n", True),
        (r"\max_{0 \le x \le n} x (n - x) = n^2/4", False),
        (r"\max_{0 \le k \le 1} k (1 - k) \le n", False),
        (r"\inf_{k > 0} (k + 1/k) \le n", False),
    ],
)
def test_a_letter_that_counts_is_an_integer(claim, is_whole):
    assert (parse_claim(claim, integers=["n"]).goal.args[0].data[1].name == "integer") == is_whole


@pytest.mark.parametrize(
    ("matrix", "assumptions", "says_so"),
    [
        ("A + B", [], True),
        ("A B", ["A is symmetric", "B is symmetric"], True),
        (r"A^\top A + 2 B", [r"B \succeq 0"], False),
    ],
)
def test_an_eigenvalue_says_that_its_matrix_is_symmetric(matrix, assumptions, says_so):
    goal = parse_claim(rf"\lambda_{{\max}}({matrix}) \ge 0", assumptions, {"A": "mat", "B": "mat"}).goal
    assert show(goal).startswith("transpose(") == says_so


def test_almost_surely_stays_on_the_random_side_of_an_implication():
    goal = parse_claim(r"X \ge 0 \implies \mathbb{E}[X] \ge 0", [], {"X": "random real"}).goal
    assert (goal.op, goal.args[0].op) == ("implies", "forall")


def test_an_outcome_outside_another_quantifier_is_printed():
    statement = read_text(
        "fix X : integer -> random real\nconclude forall w : 'outcome: forall i : integer: X(i)(w) >= 0"
    )
    assert "forall i" in readable(statement.theorem.statement.lines[-1].formula)


def test_a_step_adds_no_hypothesis_to_its_theorem():
    largest = "greatest(a(i), i : integer, 1 <= i <= n)"
    start = "fix a : integer -> real\nfix n : integer\n"
    for text, count in ((f"have {largest} >= a(1)\nconclude n >= 1", 0), (f"conclude {largest} >= a(1)", 1)):
        assert sum(line.kind == "assume" for line in read_text(start + text).theorem.statement.lines) == count


@pytest.mark.parametrize("relation", ["|X - t| > 0", r"X \ne t", r"\mathbf{1}\{X = t\} \le 0"])
def test_null_sets_are_not_joined_over_a_continuum(relation):
    with pytest.raises(InputError, match="for each value almost surely"):
        parse_claim(r"X \ge 0", [rf"\forall t: {relation}"], {"X": "random real"})


def test_a_named_dimension_is_that_of_every_vector():
    claim = parse_claim(r"\|x + y\| \ge 0", [r"x \in \mathbb{R}^d"])
    assert {"d >= 1", "dim(y) <= d"} <= set(map(show, claim.assumptions))

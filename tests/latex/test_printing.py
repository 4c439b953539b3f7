"""Typesetting terms, and reading the result back."""

import math
import operator
import random

import pytest
from flint import fmpq
from latex2mathml.converter import convert

from certify.kernel.terms import BOOL, INTEGER, REAL, Sort, arrow, bind, make, number, variable
from certify.language import parse_claim, parse_formula
from certify.language.latex import to_latex
from certify.language.modules import library_modules

VEC, LAW = Sort("vec"), Sort("law", (REAL,))


@pytest.mark.parametrize(
    ("plain", "latex"),
    [
        ("k*log(e*d/k) <= sigma^2", r"k \log\left(\frac{\mathrm{e}\,d}{k}\right) \le \sigma^{2}"),
        ("0 < eps and eps <= c1", r"0 < \varepsilon \le c_{1}"),
        ("a < b and b > c", r"a < b \;\text{and}\; b > c"),
        ("a != b and b != c", r"a \ne b \;\text{and}\; b \ne c"),
        ("a - (b - c) = (-a)^2", r"a - (b - c) = (-a)^{2}"),
        ("2*(1/3) = 2*3", r"2 \cdot \frac{1}{3} = 2 \cdot 3"),
        ("x^(1/2) = 10.7 + 1e-30", r"x^{1/2} = 10.7 + 10^{-30}"),
        ("(x^a)^b = log(x)^2", r"(x^{a})^{b} = \log^{2}(x)"),
        ("sum(i + 1, i, 1, n)*x > 0", r"\left(\sum_{i=1}^{n} (i + 1)\right) x > 0"),
        ("beta_hat_1 < kappa_plus*regret", r"\hat{\beta}_{1} < \kappa_{+}\,\mathrm{regret}"),
        ("c1 < c_1", r"\mathtt{c1} < \mathtt{c\_1}"),
        ("(a > 0 and b > 0) or c > 0", r"(a > 0 \;\text{and}\; b > 0) \;\text{or}\; c > 0"),
        ("forall n : integer: n! >= 1", r"\forall n \in \mathbb{Z}:\; n! \ge 1"),
    ],
)
def test_terms_print_as_in_a_paper(plain, latex):
    assert to_latex(parse_claim(plain).goal) == latex


def test_variables_do_not_look_like_constants():
    assert to_latex(variable("e")) != to_latex(make("e"))
    assert to_latex(variable("pi")) != to_latex(make("pi"))


def test_a_bound_variable_never_hides_a_free_one():
    free, index = variable("i"), variable("i", INTEGER)
    total = bind("sum", index, make("add", index, free), number(1), number(3))
    assert to_latex(total) == r"\sum_{{i^{\prime}}=1}^{3} ({i^{\prime}} + i)"


def test_a_name_stays_text():
    assert to_latex(variable(r"\input{x}$%")) == r"\mathit{\backslash input\{x\}\$\%}"


def call(name, result, *args):
    sort = result
    for arg in reversed(args):
        sort = arrow(arg.sort, sort)
    term = make("symbol", data=(name, sort))
    for arg in args:
        term = make("apply", term, arg)
    return term


def test_library_symbols_have_their_usual_notation():
    u, v, y, p, q = variable("u", VEC), variable("v", VEC), variable("y"), variable("P", LAW), variable("Q", LAW)
    difference = call("+", VEC, u, call("*", VEC, number(-1), v))
    expected = {
        call("sq", REAL, difference): r"\|u - v\|^{2}",
        call("inner", REAL, u, v): r"\langle u, v\rangle",
        call("KL", REAL, p, q): r"\mathrm{KL}(P \,\|\, Q)",
        call("Pr", REAL, p, bind("fun", y, make("gt", y, number(0)))): r"\mathbb{P}_{y \sim P}(y > 0)",
        call("mean", REAL, p, variable("f", arrow(REAL, REAL))): r"\mathbb{E}_{x \sim P}[f(x)]",
        call("E", REAL, p, bind("fun", y, y)): r"\mathbb{E}^{+}_{y \sim P}[y]",
        call("integrable", BOOL, p): r"\mathsf{integrable}(P)",
    }
    assert {term: to_latex(term) for term in expected} == expected


def test_a_term_of_exponential_size_is_cut_short():
    term = variable("x")
    for _ in range(80):
        term = make("add", term, term)
    assert r"\ldots" in to_latex(term)


NAMES = ["x", "f", "n", "d", "e", "sigma", "c1", "gamma", "regret", "beta_hat", "x_star", "kappa_plus", "L'"]
VARIABLES = {name: variable(name) for name in NAMES}
FLOAT = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "abs", "lt", "le", "gt", "ge", "eq", "ne")},
    **{op: getattr(math, op) for op in ("sqrt", "exp", "log", "log2", "sin", "atan", "erf", "gamma", "pow", "tanh")},
    **{"div": operator.truediv, "min": min, "max": max, "floor": math.floor, "ceil": math.ceil},
    **{"factorial": lambda a: math.atan(a) + 2, "binomial": lambda a, b: a - 3 * b},  # stand-ins that are total
    **{"and": operator.and_, "or": operator.or_, "not": operator.not_, "implies": operator.le},
    **{"e": lambda: math.e, "pi": lambda: math.pi},
}
ONE = ["neg", "abs", "sqrt", "exp", "log", "log2", "sin", "atan", "erf", "gamma", "tanh", "factorial", "floor"]
TWO = ["add", "sub", "mul", "mul", "mul", "div", "pow", "min", "max", "binomial"]


def random_term(rng, depth, leaves):
    roll = rng.random()
    if depth == 0 or roll < 0.1:
        return rng.choice([*leaves, number(fmpq(rng.randint(-12, 30), rng.choice([1, 1, 3, 10]))), make("pi")])
    if roll < 0.35:
        return make(rng.choice(ONE), random_term(rng, depth - 1, leaves))
    if roll < 0.42:
        index = variable(rng.choice("ijn"), INTEGER)
        return bind("sum", index, random_term(rng, depth - 1, [*leaves, index, index]), number(1), number(2))
    return make(rng.choice(TWO), random_term(rng, depth - 1, leaves), random_term(rng, depth - 1, leaves))


def random_formula(rng, depth):
    if depth and rng.random() < 0.5:
        op = rng.choice(["and", "or", "implies", "not"])
        return make(op, *(random_formula(rng, depth - 1) for _ in range(1 + (op != "not"))))
    leaves = [*rng.sample(list(VARIABLES.values()), 3), make("e")]
    return make(rng.choice(["lt", "le", "gt", "ne"]), random_term(rng, 4, leaves), random_term(rng, 1, leaves))


def values(term, point, indices=()):
    """A term's value, or a formula's shape with the values of its sides. NaN stands for undefined."""
    if term.op in ("num", "var", "bound"):
        return float(term.data) if term.op == "num" else point[term.name] if term.op == "var" else indices[term.data[0]]
    if term.op == "sum":
        return sum(values(term.args[0], point, (i, *indices)) for i in (1.0, 2.0))
    args = [values(arg, point, indices) for arg in term.args]
    if term.op == "and":  # its grouping is not printed
        return [item for arg in args for item in arg]
    if term.sort == BOOL:
        return [term.op, *(item for arg in args for item in (arg if isinstance(arg, list) else [arg])), "end"]
    try:
        return FLOAT[term.op](*args)
    except (ArithmeticError, ValueError):
        return math.nan


@pytest.mark.parametrize("seed", range(4))
def test_printed_formulas_read_back_with_the_same_meaning(seed):
    """The strict reader refuses whatever has two readings, so this also shows that the print has only one."""
    rng = random.Random(seed)
    for _ in range(150):
        formula = random_formula(rng, 2)
        latex = to_latex(formula)
        again = parse_formula(latex, VARIABLES)
        point = {name: rng.uniform(0.5, 2) for name in NAMES}
        assert values(again, point) == pytest.approx(values(formula, point), nan_ok=True), latex


def test_printed_formulas_convert_to_mathml_without_unknown_commands():
    rng = random.Random(0)
    for _ in range(60):
        assert "\\" not in convert(to_latex(random_formula(rng, 2)))


@pytest.mark.parametrize(
    ("plain", "latex"),
    [
        ("forall j in 1..M: j > 0", r"\forall j \in \{1, \dots, M\}:\; j > 0"),
        ("forall t > 0: exists s < t: s > 0", r"\forall t > 0:\; \exists s < t:\; s > 0"),
        ("M > 0 => forall t: t^2 >= 0", r"M > 0 \Rightarrow \forall t \in \mathbb{R}:\; t^{2} \ge 0"),
        ("forall t: t > t^2 => t < 1", r"\forall t \in \mathbb{R}:\; t > t^{2} \Rightarrow t < 1"),
    ],
)
def test_a_range_stands_beside_its_quantifier_and_reads_back(plain, latex):
    formula = parse_claim(plain, integers=["M"] * ("M" in plain)).goal
    assert to_latex(formula) == latex
    assert parse_formula(latex, {"M": variable("M", INTEGER)}) is formula


def test_every_library_lemma_is_typeset_with_known_commands():
    printed = [convert(to_latex(lemma.formula)) for module in library_modules() for lemma in module.lemmas]
    assert printed
    assert [mathml for mathml in printed if "\\" in mathml] == []

"""Reading and printing single formulas."""

import ast
import pickle
import random
import re
from fractions import Fraction

import pytest
from flint import fmpq

from certify.kernel.printing import show
from certify.kernel.terms import INTEGER, REAL, UNARY, bind, make, number, variable
from certify.language import InputError, parse_claim, parse_formula, parse_term

x, y, n = variable("x"), variable("y"), variable("n", INTEGER)
NAMES = {"x": x, "y": y, "n": n}


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("x**2 == y", "x^2 = y"),
        ("ln(x) ≤ −y · 2 × x", "log(x) <= -y*2*x"),
        ("x² ≥ x⁻¹ ∧ ¬ x ≠ y", "x^2 >= x^(-1) and not x != y"),
        ("||x| - |y|| <= |x - y|", "abs(abs(x) - abs(y)) <= abs(x - y)"),
        ("n! = (n + 1)!/2", "factorial(n) = factorial(n + 1)/2"),
        ("n!=1", "n != 1"),
        ("n!==1", "factorial(n) = 1"),
        ("⌊x⌋ <= ⌈√y⌉ + π", "floor(x) <= ceil(sqrt(y)) + pi"),
        ("[x + 1]*.5 < 1.e1", "(x + 1)*(1/2) < 10"),
        ("-x^2 < 2^-x*3", "-(x^2) < (2^(-x))*3"),
        ("x^y^2 > x/y/2", "x^(y^2) > (x/y)/2"),
        ("0 < x <= y", "0 < x and x <= y"),
        ("min(x, y, 1) < 1e-3", "min(min(x, y), 1) < 1/1000"),
        ("x > 0 or y > 0 and not n > 0 => x > 1", "((x > 0) or ((y > 0) and (not (n > 0)))) => (x > 1)"),
        ("∀ i ∈ 1..n: i > 0", "forall i : integer: 1 <= i and i <= n => i > 0"),
        ("exists t > 0: t < x", "exists t : real: t > 0 and t < x"),
        ("x\u00a0<\u200b y", "x < y"),
    ],
)
def test_spellings(typed, plain):
    assert parse_formula(typed, NAMES) is parse_formula(plain, NAMES)


@pytest.mark.parametrize(
    ("text", "column", "message", "fix"),
    [
        ("1/2x > 0", 1, "(1/2)*x and 1/(2*x)", "the one that you mean"),
        ("x^2y > 0", 1, "(x^2)*y and x^(2*y)", "the one that you mean"),
        ("2^n! > 0", 1, "2^(n!) and (2^n)!", "the one that you mean"),
        ("√x*y > 0", 1, "sqrt(x)*y and sqrt(x*y)", "the one that you mean"),
        ("n!! > 0", 1, "double factorial", "the one that you mean"),
        ("y > n x", 7, "operator is missing", "n*x"),
        ("x(y + 1) > 0", 1, "not a function", "x*(y + 1)"),
        ("xy > 0", 1, "not declared", "x*y"),
        ("sqr(x) > 0", 1, "no function", "sqrt"),
        ("log(x, 2) > 0", 1, "one argument", "log(x)/log(b)"),
        ("x => 0", 3, "implies", ">="),
        ("x =< 0", 3, "found `=<`", "<="),
        ("x < 1,000", 6, "found `,`", "no commas"),
        ("y > (x + 1", 5, "never closed", ")"),
        ("x + 1", 1, "not a formula", "compare"),
        ("x > ", 4, "found the end", ""),
        ("(x > 0) + 1 > 0", 1, "is a formula", ""),
        ("__import__('os') > 0", 12, "expected a number", ""),
    ],
)
def test_errors_give_place_cause_and_fix(text, column, message, fix):
    with pytest.raises(InputError) as caught:
        parse_formula(text, NAMES)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column) == (1, column)
    assert message in error.message and fix in error.fix
    assert str(error).splitlines()[2] == " " * (column + 1) + "^"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("(" * 100_000, "nest"),
        ("(" * 100_000 + "x" + ")" * 100_000, "characters"),
        ("-" * 5000 + "x > 0", "nest"),
        ("x" + "^x" * 5000 + " > 0", "nest"),
        ("x" + "+x" * 5000 + " > 0", "nest"),
        ("x" + "(x)" * 5000 + " > 0", "nest"),
        ("1e99999999999 > 0", "digits"),
        ("9" * 20_000 + " > 0", "digits"),
    ],
    ids=lambda value: value[:12],
)
def test_limits(text, limit):
    with pytest.raises(InputError, match=limit) as caught:
        parse_formula(text, NAMES)
    assert len(str(caught.value)) < 400


def test_a_declared_name_hides_a_built_in():
    claim = parse_claim("log(e) = gamma + @e", sorts={"e": "real", "gamma": "integer"})
    assert claim.variables == [variable("e"), variable("gamma", INTEGER)]
    assert show(claim.goal) == "log(e) = gamma + @e"
    with pytest.raises(InputError, match="two readings"):
        parse_claim("gamma(1 - x) > 0", ["gamma > 0"])
    with pytest.raises(InputError, match="two readings"):
        parse_claim("gamma > 0", ["gamma(1 - x) > 0"])


def test_free_names_are_real_unless_listed():
    claim = parse_claim("lambda*n > σ₁", ["sigma_1 > 0, n > 0"], integers=["n"])
    assert claim.variables == [variable("lambda", REAL), n, variable("sigma_1")]
    assert len(claim.assumptions) == 2
    assert len(parse_claim("c_1 = c1").variables) == 2
    with pytest.raises(InputError, match="`y` is not declared"):
        parse_claim("x > y", sorts={"x": "real"})


@pytest.mark.parametrize("sorts", [{"x": "complex"}, {"x y": "real"}, {"and": "real"}, {"x": ["real"]}])
def test_bad_declarations(sorts):
    with pytest.raises(InputError):
        parse_claim("1 > 0", sorts=sorts)


def test_printing_never_captures():
    i = variable("i", INTEGER)
    term = make("sum", make("mul", i, make("bound", data=(0, INTEGER))), number(1), i, data=("i", INTEGER))
    assert show(term) == "sum(i*i_, i_, 1, i)"
    assert parse_term(show(term), {"i": i}).plain is term.plain


def random_term(rng, depth, exact=False):
    if depth == 0 or rng.random() < 0.15:
        scale = fmpq(10) ** rng.choice([0, 0, 0, -3, -30, 30])
        return rng.choice([x, y, n, number(fmpq(rng.randint(-40, 40), rng.choice([1, 1, 3, 8])) * scale)])
    op = rng.choice(["add", "sub", "mul", "div", "neg", "pow"] * 3 + ([] if exact else [*sorted(UNARY), "min", "sum"]))
    args = [random_term(rng, depth - 1, exact) for _ in range(1 if op in UNARY else 2)]
    if op == "pow" and exact:
        args[1] = number(rng.randint(-2, 2))
    if all(arg.op == "num" for arg in args):  # the reader makes one number of `-2` and of `1/2`
        args[0] = x
    return bind("sum", n, args[0], number(1), args[1]) if op == "sum" else make(op, *args)


def random_formula(rng, depth):
    op = rng.choice(["lt", "le", "eq", "ne", "ge"] + ["and", "and", "or", "implies", "not", "forall", "exists"] * depth)
    if op in ("forall", "exists"):
        return bind(op, rng.choice([x, n]), random_formula(rng, depth - 1))
    if op in ("and", "or", "implies", "not"):
        return make(op, *(random_formula(rng, depth - 1) for _ in range(1 if op == "not" else 2)))
    return make(op, *(rng.choice([x, y, random_term(rng, 3)]) for _ in range(2)))


def test_print_then_parse():
    rng = random.Random(1)
    for _ in range(600):
        formula = random_formula(rng, 3)
        assert parse_formula(show(formula), NAMES).plain is formula.plain, show(formula)


OPERATIONS = {
    "add": Fraction.__add__,
    "sub": Fraction.__sub__,
    "mult": Fraction.__mul__,
    "mul": Fraction.__mul__,
    "div": Fraction.__truediv__,
    "pow": Fraction.__pow__,
    "neg": Fraction.__neg__,
    "usub": Fraction.__neg__,
}
POINT = {"x": Fraction(7, 3), "y": Fraction(-5, 11), "n": Fraction(13)}


def value_of_term(term):
    if not term.args:
        return Fraction(str(term.data)) if term.op == "num" else POINT[term.name]
    return OPERATIONS[term.op](*map(value_of_term, term.args))


def value_in_python(node, text):
    if isinstance(node, ast.Constant):
        return Fraction(ast.get_source_segment(text, node))
    if isinstance(node, ast.Name):
        return POINT[node.id]
    args = [node.operand] if isinstance(node, ast.UnaryOp) else [node.left, node.right]
    return OPERATIONS[type(node.op).__name__.lower()](*(value_in_python(arg, text) for arg in args))


def test_python_reads_the_printing_as_we_do():
    """Python's grammar is an independent reader of precedence, grouping and numbers."""
    rng, compared = random.Random(2), 0
    for _ in range(400):
        term = random_term(rng, 4, exact=True)
        text = show(term).replace("^", "**")
        try:
            expected = value_of_term(term)
        except ZeroDivisionError:
            continue
        assert value_in_python(ast.parse(text, mode="eval").body, text) == expected, text
        compared += 1
    assert compared > 300


def test_damaged_formulas_are_read_or_refused_with_a_place():
    rng, refused = random.Random(3), 0
    junk = [*"()[]|!,:.'\"@^*-<=>²√∀\0", "..", "in", "fun", "sum", "not", "1e", "integer", "->", "@e"]
    for _ in range(2000):
        pieces = re.findall(r"\w+|.", show(random_formula(rng, 2)))
        for _ in range(rng.randint(1, 3)):
            pieces[rng.randrange(len(pieces))] = rng.choice([*junk, ""])
        try:
            parse_formula("".join(pieces), NAMES)
        except InputError as error:
            assert error.line == 1 and error.column >= 1
            refused += 1
    assert refused > 1000

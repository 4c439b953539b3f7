"""Each rule: a use that it accepts, and a forgery of each side condition.

A forgery's sequent is false. Either the rule refuses it, or it leaves open just the goals that are listed.
"""

import random
from fractions import Fraction

import pytest

from benchmarks.soaking.claims import counterexample, stated
from certify.kernel.errors import Rejected
from certify.kernel.scalar.context import Comparison
from certify.kernel.scalar.polynomials import ONE, ZERO
from certify.kernel.scalar.rules import RULES
from certify.kernel.scalar.rules.algebra import Product
from certify.kernel.scalar.rules.analysis import Bound
from tests.scalar.notation import atom, fact, poly, sequent

X, Y, N, M = map(atom, "xynm")


def times(*facts, free="1"):
    return Product(poly(free), tuple(map(fact, facts)))


def low(value=None, singular=False):
    return Bound(value and poly(value), False, singular)


def high(value=None, singular=False):
    return Bound(value and poly(value), True, singular)


def summed(term, partial, first, last, relation=">=", index=M):
    return index, poly(term), poly(partial), poly(first), poly(last), relation


# The sequent, the rule, its arguments, and the goals that are left open.
ACCEPTED = [
    ("x > y; y > z; x > z", "have", [(fact("x - y > 0"),)], ["x > z"]),
    ("x > 1; y > 0; x > 0", "keep", [(0,)], []),
    ("x^3*abs(x)*x^5 >= -1", "split", [fact("x >= 0")], []),
    ("x < -1 or x > 1; x^2 > 1", "cases", [0], []),
    ("y > 0; x >= y + z^2; x > 0", "contradiction", [], []),
    ("x > 0; x + log(x) > y", "define", ["u", poly("log(x)")], ["x + log(x) > y"]),
    ("x = y + 1; x^2 - y^2 = 2*y + 1", "substitute", [X, poly("y + 1")], []),
    ("x >= 0; abs(x) = x", "simplify", [], []),
    ("x^2 + y^2 >= 2*x*y", "combine", [ONE, (times(free="x - y"),)], []),
    ("x > 0; x + 1/x >= 2", "combine", [poly("x"), (times(free="x - 1"),)], []),
    ("x != y; (x - y)^2 > 0", "combine", [ONE, (times("x != y"),)], []),
    ("x = y; x*z = y*z", "combine", [ONE, (times("x = y", free="z"),)], []),
    ("x > y; y > 0; x^2 > y^2", "increasing", ["power", poly("x^2"), poly("y^2"), poly("1/2")], []),
    ("x > y; exp(x) > exp(y)", "increasing", ["log", poly("exp(x)"), poly("exp(y)"), ONE], []),
    ("x > y; y > 0; log(x) > log(y)", "increasing", ["exp", poly("log(x)"), poly("log(y)"), ONE], []),
    ("x^2 - 2*x + 1 >= 0", "sturm", [], []),
    ("0 < x < 1; x - x^2 > 0", "sturm", [], []),
    ("x - 2*sqrt(x) + 2 > 0", "sturm", [], []),
    ("0 <= x <= 1; exp(x) - x > 1/2", "enclose", [(X,), (0, -1, -1), 3, 64], []),
    ("1 <= x <= 2; 1 <= y <= 2; x*y - x > -1/2", "enclose", [(X, Y), (0, 1, -1, -1, 1, -1, -1), 0, 64], []),
    ("0 <= x <= 4; sin(x) - x/9 < -1; x > 2", "enclose", [(X,), (0, -4, 0, -4, -1), 2, 64], []),
    ("x >= 0; exp(x) >= 1 + x", "monotone", [X, low("0"), (), False], []),
    ("x > 0; exp(x) > 1 + x", "monotone", [X, low("0"), (), True], []),
    ("0 < x <= 1; x - x*log(x) >= 0", "monotone", [X, low("0", True), (high("1"),), False], []),
    ("x > 0; atan(x) + 1/x >= pi/2", "monotone", [X, high(), (low("0"),), False], ["1/x^2 >= 1/(x^2 + 1)"]),
    ("n >= 1; n >= 1 + log(n)", "monotone", [N, low("1"), (), False], []),
    ("0 <= x <= 1; sin(x) >= x/2", "concave", [X, low("0"), high("1"), ONE, False], []),
    ("0 < x < 1; -x*log(x) > 0", "concave", [X, low("0", True), high("1"), ONE, True], []),
    ("n >= 0; 2^n >= 1", "induction", [N, 1, ONE], []),
    ("n >= 1; sum(1, m, 1, n) >= x", "telescope", summed("1", "-m", "1", "n"), ["sum(1, m, 1, n) >= x"]),
    ("n >= 1; 2*sum(m, m, 1, n) = n^2 + n", "telescope", summed("2*m", "-m^2 - m", "1", "n", "="), []),
    ("exp(x) >= 1 + x", "theorem", ["tangent", (poly("x"),)], []),
]
LEFT_OPEN = [
    ("x > 0", "have", [(fact("x > 0"),)], ["x > 0"]),
    ("x >= 0", "have", [(fact("sqrt(x) >= 0"),)], ["x >= 0", "x >= 0"]),
    ("x > 1; y > 0; x > 2", "keep", [(1,)], ["x > 2"]),
    ("x >= 0; x != 0", "split", [fact("1/x > 0")], ["x != 0", "x != 0"]),
    ("x >= 0; x > 0", "split", [fact("x > 0")], ["x > 0"]),
    ("x > 0", "split", [fact("x >= 1")], ["x > 0"]),
    ("x < -1 or x > 1; x > 0", "cases", [0], ["x > 0"]),
    ("x >= 0; x > 0", "contradiction", [], ["0 > 0"]),
    ("x > 0; x < 1", "define", ["u", poly("log(1 - x)")], ["1 - x > 0", "x < 1"]),
    ("x > 0", "substitute", [X, ONE], ["x = 1"]),
    (
        "x >= 0; x > 0",
        "substitute",
        [X, poly("x + 1/x^2 - 1/x^2 + 0*y + log(x)")],
        ["x > 0", "-log(x) = 0", "x + log(x) > 0"],
    ),
    ("x >= 0; x > 0", "substitute", [atom("log(x)"), ZERO], ["x > 0", "log(x) = 0", "x > 0"]),
    ("abs(x) = x", "simplify", [], ["abs(x) = x"]),
    ("x >= 0", "combine", [poly("x"), (times(free="x"),)], ["x > 0"]),
    ("x >= 0", "combine", [ZERO, ()], ["0 > 0"]),
    ("x >= 0", "combine", [ONE, (times("x >= 0"),)], ["x >= 0"]),
    ("x >= 0", "combine", [ONE, (times(free="sqrt(x)"),)], ["x >= 0"]),
    ("x >= 0", "combine", [ONE, (times("sqrt(x) >= 0", "sqrt(x) >= 0"),)], ["x >= 0", "x >= 0"]),
    ("x^2 >= 1; x >= 1", "increasing", ["power", poly("x"), ONE, poly("2")], ["x >= 0"]),
    ("x >= 0; x > 0", "increasing", ["log", poly("2*x"), poly("x"), ONE], ["2*x > 0", "x > 0"]),
    (
        "x >= 0; x > 1",
        "increasing",
        ["exp", poly("x + log(x)"), poly("1 + log(x)"), ONE],
        ["x > 0", "x > 0", "x*exp(x) > x*e"],
    ),
    ("exp(x) >= 1", "monotone", [X, low("0"), (), False], ["x >= 0"]),
    ("x >= 0; exp(x) >= 2", "monotone", [X, low("0"), (), False], ["-1 >= 0"]),
    ("x >= 0; exp(x) > 1", "monotone", [X, low("0"), (), False], ["0 > 0"]),
    ("x >= 0; exp(x) > 1", "monotone", [X, low("0"), (), True], ["x > 0"]),
    ("x > 0; y >= 0; x*y > 0", "monotone", [X, low("0"), (), True], ["y > 0"]),
    ("x >= 0; 1 - x >= 0", "monotone", [X, low("0"), (), False], ["-1 >= 0"]),
    ("x >= 0; 2*x - x^2 >= 0", "monotone", [X, low("0"), (high("1"),), False], ["1 - x >= 0"]),
    ("x >= -1; x != 0; -1/x >= 1", "monotone", [X, low("-1"), (), False], ["x != 0"]),
    ("x > 0; -1/x >= 0", "monotone", [X, low("0"), (), False], ["0 != 0"]),
    ("x >= 0; x^2 = x^2 + x - 3; x^2 - 6*x >= 0", "monotone", [X, low("0"), (), False], ["2*x - 6 >= 0"]),
    ("x >= 0; x > 0", "monotone", [X, low("0", True), (), True], ["x > 0"]),
    ("x <= 0; -x - 1 >= 0", "monotone", [X, high("0"), (), False], ["-1 >= 0"]),
    ("exp(x) >= 1", "monotone", [X, low(), (), False], ["-1 >= 0"]),
    ("0 <= x <= 1; x^2 >= x", "concave", [X, low("0"), high("1"), ONE, False], ["-2 >= 0"]),
    ("0 <= x <= 1; x^2 >= x", "concave", [X, low("0"), high("1"), -ONE, False], ["-1 > 0"]),
    (
        "0 <= x <= 1; x^2 >= x",
        "concave",
        [X, low("0"), high("1"), poly("1/(x - 1/2)^2"), False],
        ["2*x - 1 != 0", "-6*(x - 1/2)^2 >= 0"],
    ),
    ("0 <= x <= 1; x >= x^2 + 1", "concave", [X, low("0"), high("1"), ONE, False], ["-1 >= 0", "-1 >= 0"]),
    ("0 <= x <= 2; x >= x^2", "concave", [X, low("0"), high("1"), ONE, False], ["1 - x >= 0"]),
    ("0 <= x < 1; x > x^2", "concave", [X, low("0"), high("1"), ONE, True], ["x > 0"]),
    ("0 < x < 1; y >= 0; y*(x - x^2) > 0", "concave", [X, low("0"), high("1"), ONE, True], ["2*y > 0"]),
    (
        "0 <= x <= 1; y >= 0; (1 - 2*y)*(x^2 - x) >= 0",
        "concave",
        [X, low("0"), high("1"), poly("1/(y - 1)^2"), False],
        ["y - 1 != 0", "(4*y - 2)*(y - 1)^2 >= 0"],
    ),
    ("n >= 0; n >= 1", "induction", [N, 1, ONE], ["n >= 1"]),
    ("n >= 0; n <= 3", "induction", [N, 1, ONE], ["n <= 3"]),
    ("n >= 5; n >= 6", "induction", [N, 1, ONE], ["n >= 6"]),
    ("n >= 0; x >= 0; n + x > 0", "induction", [N, 1, poly("log(x)")], ["x > 0", "n + x > 0", "n - 1 >= 0"]),
    ("n >= -2; 2*sum(m, m, 1, n) = n^2 + n", "telescope", summed("2*m", "-m^2 - m", "1", "n", "="), ["n >= 0"]),
    ("n >= 1; sum(m, m, 1, n) = n", "telescope", summed("m", "-m", "1", "n", "="), ["m = 1"]),
    ("n >= 1; sum(m, m, 1, n) >= 2*n", "telescope", summed("m", "-2*m", "1", "n"), ["m >= 2"]),
    ("x > 0", "theorem", ["stirling", (poly("x"),)], ["x > 0", "x > 0"]),
    ("x >= 0", "theorem", ["tangent", (poly("sqrt(x)"),)], ["x >= 0", "x >= 0"]),
]
REFUSED = [
    ("x > 0", "have", [(Comparison(ONE, "<"),)], "no such relation"),
    ("x > 0", "split", [Comparison(ONE, "<")], "no such relation"),
    ("x > 0; x > 1", "keep", [(1,)], "no such statement"),
    ("x > 0; x > 1", "keep", [(-1,)], "no such statement"),
    ("x > 0; x > 1", "cases", [0], "no such disjunction"),
    ("x < -1 or x > 1; x > 1", "cases", [-1], "no such disjunction"),
    ("x < -1 or x > 1; x > 1", "cases", [1], "no such disjunction"),
    ("x > 0", "define", ["x", poly("1/2")], "not new"),
    ("y < 0; x > 0", "define", ["y", poly("1/2")], "not new"),
    ("x > 0", "define", ["y", poly("y + 1")], "not new"),
    ("x >= 0", "combine", [ONE, (times(free="x"),)], "do not add up"),
    ("x != 0; x >= 0", "combine", [ONE, (times("x != 0"),)], "do not add up"),
    ("x^2 > 0", "combine", [ONE, (times(free="x"),)], "too weak"),
    ("x^2 != 0", "combine", [ONE, (times(free="x"),)], "too weak"),
    ("x^2 = 0", "combine", [ONE, (times(free="x"),)], "too weak"),
    ("x >= 0; x > 0", "combine", [ONE, (times("x >= 0"),)], "too weak"),
    ("x = 0; x > 0", "combine", [ONE, (times("x = 0"),)], "too weak"),
    ("x^2 > 0", "combine", [ONE, (times(free="x"), times(free="0"))], "too weak"),
    ("x = 0; x + y^2 = 0", "combine", [ONE, (times(free="y"), times("x = 0"))], "too weak"),
    ("x > 0", "increasing", ["exp", ONE, ZERO, ONE], "not this difference"),
    ("1 > 2", "increasing", ["power", ONE, poly("2"), -ONE], "not known to increase"),
    ("1 >= 2", "increasing", ["power", ONE, poly("2"), ZERO], "not known to increase"),
    ("2 > 3", "increasing", ["sin", poly("2"), poly("3"), ONE], "not known to increase"),
    ("x^2 + y + 1 > 0", "sturm", [], "in one atom"),
    ("x^2 + 1 = 0", "sturm", [], "in one atom"),
    ("1 + 1/x > 0", "sturm", [], "degree"),
    ("x^101 + 1 > 0", "sturm", [], "degree"),
    ("2^2001*x^2 - 1 > 0", "sturm", [], "too long"),
    ("x = 1; x - 1 > 0", "sturm", [], "no inside"),
    ("x^2 - 2*x + 1 > 0", "sturm", [], "a root in the range"),
    ("x^3 >= 0", "sturm", [], "a root in the range"),
    ("x >= 0; 12 - x > 0", "sturm", [], "a root in the range"),
    ("x <= 0; x + 3 > 0", "sturm", [], "a root in the range"),
    ("0 <= x <= 1; (10*x - 8)*(10*x - 9) >= 0", "sturm", [], "a root in the range"),
    ("4 <= x <= 9; 3*sqrt(x) > 7", "sturm", [], "a root in the range"),
    ("0 <= x < 1; x - x^2 > 0", "sturm", [], "not positive"),
    ("0 < x <= 1; x - x^2 > 0", "sturm", [], "not positive"),
    ("0 <= x <= 1; -(2*x - 1)^2 >= 0", "sturm", [], "not positive"),
    ("0 <= x; 2 - x > 0", "enclose", [(X,), (-1,), 2, 64], "not bounded"),
    ("0 <= x <= 1; x > 0", "enclose", [(X, X), (-1,), 2, 64], "needs variables"),
    ("sin(x) > 0", "enclose", [(atom("sin(x)"),), (-1,), 2, 64], "needs variables"),
    ("0 <= x <= 1; x < 2/3", "enclose", [(X,), (0, -1), 2, 64], "do not cover"),
    ("0 <= x <= 1; x < 2/3", "enclose", [(X,), (), 2, 64], "do not cover"),
    ("0 <= x <= 1; x < 2/3", "enclose", [(X,), (1, -1, -1), 2, 64], "does not fit"),
    ("0 <= x <= 1; x < 2/3", "enclose", [(X,), (-4,), 2, 64], "does not fit"),
    ("0 <= x <= 1; x < 2/3", "enclose", [(X,), (0, -1, -1), 2, 64], "does not settle"),
    ("0 <= x <= 1; x < 2/3", "enclose", [(X,), (0, -1, -3), 2, 64], "does not settle"),
    ("0 <= x <= 1; x > 0", "enclose", [(X,), (-1,), 2, 64], "does not settle"),
    ("1 <= x <= 2; x = 0", "enclose", [(X,), (-1,), 2, 64], "does not settle"),
    ("0 <= x <= 1; x != 0", "enclose", [(X,), (-1,), 2, 64], "does not settle"),
    ("-1 <= x <= 0; x != 0", "enclose", [(X,), (-1,), 2, 64], "does not settle"),
    ("-1 <= x <= 1; x != 0", "enclose", [(X,), (-1,), 2, 64], "does not settle"),
    ("-1 <= x <= 1; 1 - 2*x^4 > 0", "enclose", [(X,), (-1,), 2, 64], "does not settle"),
    ("-1 <= x <= 1; 1 + 2*x^3 > 0", "enclose", [(X,), (-1,), 3, 64], "does not settle"),
    ("-1 <= x <= 2; 1/x > 1/4", "enclose", [(X,), (-1,), 2, 64], "does not settle"),
    ("0 <= x <= 1; 1 - 2*floor(x) > 0", "enclose", [(X,), (-1,), 2, 64], "does not settle"),
    ("0 <= x <= 1; x + y > -1", "enclose", [(X,), (-1,), 0, 64], "does not settle"),
    ("0 <= x <= 1; 0 <= y <= 1; x - y > -1/2", "enclose", [(X, Y), (-1,), 0, 64], "does not settle"),
    ("0 <= x <= 1; y < 0 or y > 1; x > 1", "enclose", [(X,), (-4,), 2, 64], "does not settle"),
    ("x >= 0; x = 0", "monotone", [X, low("0"), (), False], "an inequality"),
    ("sin(x) > 0", "monotone", [atom("sin(x)"), low("0"), (), False], "a variable"),
    ("x >= 1", "monotone", [X, low("x - 1"), (), False], "depends on the variable"),
    ("x >= 0; -x >= 0", "monotone", [X, low("0"), (low("1"),), False], "the other side"),
    ("x >= 0; -floor(x) >= 0", "monotone", [X, low("0"), (), False], "no derivative"),
    ("x >= 0; -abs(x) >= 0", "monotone", [X, low("0"), (), False], "no derivative"),
    ("n >= 0; -sum(m, m, 0, n) >= 0", "monotone", [N, low("0"), (), False], "no derivative"),
    ("x > 0; log(x) >= 0", "monotone", [X, low("0", True), (), False], "may be infinite"),
    ("x >= 0; x - x^2 >= 0", "concave", [X, low("0"), low("0"), ONE, False], "a lower and an upper"),
    ("x <= 0; x - x^2 >= 0", "concave", [X, high("0"), high("0"), ONE, False], "a lower and an upper"),
    ("0 <= x <= 1; x^2 >= x", "concave", [X, low("0"), high("1"), poly("floor(x)"), False], "no derivative"),
    ("n >= 0; n < 1", "induction", [N, 0, ONE], "other than 0"),
    ("n >= 0; n < 1", "induction", [N, Fraction(1, 2), ONE], "must be an integer"),
    ("n > 0", "induction", [N, 1, poly("n")], "free of it"),
    ("sin(x) > 0", "induction", [atom("sin(x)"), 1, ONE], "a variable"),
    ("n = 5 or n = 9; n > 5", "induction", [N, 1, ONE], "a disjunction"),
    ("m > 0", "telescope", summed("1", "-m", "1", "2"), "not new"),
    ("n > 0", "telescope", summed("1", "-m", "1", "m"), "not new"),
    ("n > 0", "telescope", summed("1", "-x", "1", "2", index=X), "not new"),
    ("x >= 0; x > 0", "telescope", summed("1", "-m", "1", "x"), "must be integers"),
    ("x >= 0; x > 0", "telescope", summed("1", "-m", "x", "n"), "must be integers"),
    ("x > 0", "telescope", summed("1", "0", "1", "2", index=atom("floor(y)")), "not new"),
    ("x > 0", "theorem", ["reindex", (poly("x"), ONE, ONE, ONE)], "a sum and a direction"),
    ("x > 0", "split", [fact("sum(m, m, y, n) > 0")], "sum needs integers"),
    ("x > 0", "split", [fact("binomial(n, y) > 0")], "binomial needs integers"),
    ("n >= 0; n > 0", "telescope", summed("1", "0", "1", "n", ">"), "may be empty"),
    ("x > 0", "theorem", ["fermat", ()], "no such theorem"),
    ("x > 0", "theorem", ["tangent", (ONE, ONE)], "no such theorem"),
    ("x > 0", "theorem", ["binomial_theorem", (poly("1/2"), ONE)], "about integers"),
    ("x > 0", "theorem", ["reindex", (ONE, ONE, ONE, ONE)], "a sum and a direction"),
    ("x > 0", "theorem", ["reindex", (poly("sum(m, m, 1, n)"), ONE, ONE, poly("2"))], "a sum and a direction"),
    ("x > 0", "theorem", ["reindex", (poly("sum(m, m, 1, n)"), poly("1/2"), ONE, ONE)], "about integers"),
    ("x > 0", "theorem", ["reindex", (poly("sum(m, m, 1, n)"), ONE, poly("1/2"), ONE)], "about integers"),
]


def cases(table):
    return pytest.mark.parametrize(
        ("text", "rule", "arguments", "expected"), table, ids=[f"{r[1]}: {r[0]}" for r in table]
    )


def open_goals(text, rule, arguments):
    return [s.goal for s in RULES[rule](sequent(text), *arguments) if not s.ctx.evident(s.goal)]


def is_false(text):
    return counterexample(random.Random(0), stated(text), 2000) is not None


@cases(ACCEPTED)
def test_a_sound_use_is_accepted(text, rule, arguments, expected):
    assert open_goals(text, rule, arguments) == list(map(fact, expected))


@cases(LEFT_OPEN)
def test_a_forgery_leaves_its_side_condition_open(text, rule, arguments, expected):
    assert is_false(text)
    assert open_goals(text, rule, arguments) == list(map(fact, expected))


@cases(REFUSED)
def test_a_forgery_is_refused(text, rule, arguments, expected):
    assert is_false(text)
    with pytest.raises(Rejected, match=expected):
        open_goals(text, rule, arguments)


def test_a_root_must_not_vanish_along_a_segment():
    """There the derivative would be undefined, and so would owe nothing."""
    assert fact("x + 1 > 0") in open_goals("x >= y; sqrt(x + 1) >= 0", "monotone", [X, low("y"), (), False])


def test_a_tree_cannot_outlast_its_boxes():
    with pytest.raises(Rejected, match="does not fit"):
        open_goals("1 <= x <= 2; x > 0", "enclose", [(X,), (-1, -1), 2, 64])


def test_every_rule_is_in_the_tables():
    assert {row[1] for row in ACCEPTED} == {row[1] for row in LEFT_OPEN + REFUSED} == RULES.keys()

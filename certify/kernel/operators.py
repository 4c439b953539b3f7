"""The table of operators: all that the kernel knows of each function and binder. No field has a default."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple

from .errors import require
from .formulas import Formula
from .sorts import BOOL, END, INTEGER, MAT, REAL, SCALARS, VEC, Sort


class Span(NamedTuple):
    """An interval of reals. None stands for an infinite end."""

    low: int | Fraction | None
    high: int | Fraction | None
    closed: bool


class Monotone(NamedTuple):
    """The shape of a function that is strictly monotone on its domain."""

    increasing: bool
    domain: Span
    values: Span  # holds all its values
    limits: tuple[Formula | int, Formula | int] | None  # at -inf and at inf, if both are finite


class Condition(NamedTuple):
    """The formula is > 0, >= 0 or != 0, or it is an integer."""

    formula: Formula
    relation: Literal[">", ">=", "!=", "whole"]


class Function(NamedTuple):
    """A real function of x, or of x and y."""

    arity: int
    # With `keeps_integers`, its value is an integer if its arguments are.
    sort: Literal["real", "integer", "keeps_integers", "power"]
    # x^y is defined if x > 0; if x = 0 <= y; and if x < 0 and y is an integer. 0^0 is 1.
    domain: tuple[Condition, ...] | Literal["power"]
    # Its partial derivatives. Where it and they are all defined, it is defined nearby and differentiable.
    slopes: tuple[Formula | int, ...] | None
    # Whether it is continuous on its domain, and infinitely differentiable inside it.
    smooth: bool
    # In a normal form it is written out by this formula, or is part of the polynomial, or else is an atom. An atom
    # is monotone, or `intervals` has a function of its own for it.
    form: Formula | Monotone | Literal["polynomial", "atom"]
    # Its value comes from this formula, from Arb's function of the same name, or from rational arithmetic.
    value: Formula | Literal["arb", "rational"]


x, y, pi = Formula("x"), Formula("y"), Formula("pi")
exp, log, sqrt, sin, cos = (partial(Formula, name) for name in ("exp", "log", "sqrt", "sin", "cos"))
sinh, cosh, erfc, lgamma = (partial(Formula, name) for name in ("sinh", "cosh", "erfc", "lgamma"))

_ALL: tuple[Condition, ...] = ()
_POSITIVE = (Condition(x, ">"),)
_NATURAL = (Condition(x, "whole"), Condition(x, ">="))
_NATURALS = (*_NATURAL, Condition(y, "whole"), Condition(y, ">="))
_UP_TO_ONE = (Condition(1 + x, ">="), Condition(1 - x, ">="))
_BELOW_ONE = (Condition(1 + x, ">"), Condition(1 - x, ">"))

_LINE, _RAY = Span(None, None, False), Span(0, None, False)
_ANGLES = Span(Fraction("-1.5707963268"), Fraction("1.5707963268"), False)  # a little more than -pi/2 to pi/2
_EXP = Monotone(True, _LINE, _RAY, None)
_LOG = Monotone(True, _RAY, _LINE, None)
_ATAN = Monotone(True, _LINE, _ANGLES, (-pi / 2, pi / 2))
_ASIN = Monotone(True, Span(-1, 1, True), _ANGLES, None)
_ERFC = Monotone(False, _LINE, Span(0, 2, False), (2, 0))

_SIDE = (x - y) / Formula("abs", x - y)
_BELL = 2 * exp(-x * x) / sqrt(pi)
_ARC = 1 / sqrt(1 - x**2)
_TANH = (exp(x) - exp(-x)) / (exp(x) + exp(-x))
_LOG2 = log(x) / log(2)
_PHI = erfc(-x / sqrt(2)) / 2

# fmt: off
FUNCTIONS: dict[str, Function] = {
    #                  arity  sort  domain  slopes  smooth  form  value
    "add": Function(2, "keeps_integers", _ALL, (1, 1), True, "polynomial", "rational"),
    "sub": Function(2, "keeps_integers", _ALL, (1, -1), True, "polynomial", "rational"),
    "mul": Function(2, "keeps_integers", _ALL, (y, x), True, "polynomial", "rational"),
    "neg": Function(1, "keeps_integers", _ALL, (-1,), True, "polynomial", "rational"),
    "div": Function(2, "real", (Condition(y, "!="),), (1 / y, -x / y**2), True, "polynomial", "rational"),
    "pow": Function(2, "power", "power", (y * x**y / x, x**y * log(x)), False, "atom", "rational"),
    "sqrt": Function(1, "real", (Condition(x, ">="),), (1 / (2 * sqrt(x)),), True, x ** Fraction(1, 2), "arb"),

    "abs": Function(1, "keeps_integers", _ALL, (x / Formula("abs", x),), False, "atom", "rational"),
    "max": Function(2, "keeps_integers", _ALL, ((1 + _SIDE) / 2, (1 - _SIDE) / 2), False, "atom", "rational"),
    "min": Function(2, "keeps_integers", _ALL, ((1 - _SIDE) / 2, (1 + _SIDE) / 2), False, -Formula("max", -x, -y),
                    "rational"),
    "floor": Function(1, "integer", _ALL, None, False, "atom", "rational"),
    "ceil": Function(1, "integer", _ALL, None, False, -Formula("floor", -x), "rational"),

    "exp": Function(1, "real", _ALL, (exp(x),), True, _EXP, "arb"),
    "log": Function(1, "real", _POSITIVE, (1 / x,), True, _LOG, "arb"),
    "log2": Function(1, "real", _POSITIVE, (1 / (x * log(2)),), True, _LOG2, _LOG2),
    "sinh": Function(1, "real", _ALL, (cosh(x),), True, (exp(x) - exp(-x)) / 2, "arb"),
    "cosh": Function(1, "real", _ALL, (sinh(x),), True, (exp(x) + exp(-x)) / 2, "arb"),
    "tanh": Function(1, "real", _ALL, (1 / cosh(x) ** 2,), True, _TANH, "arb"),
    "atanh": Function(1, "real", _BELOW_ONE, (1 / (1 - x**2),), True, (log(1 + x) - log(1 - x)) / 2, "arb"),

    "sin": Function(1, "real", _ALL, (cos(x),), True, "atom", "arb"),
    "cos": Function(1, "real", _ALL, (-sin(x),), True, "atom", "arb"),
    "tan": Function(1, "real", (Condition(cos(x), "!="),), (1 / cos(x) ** 2,), True, sin(x) / cos(x), "arb"),
    "atan": Function(1, "real", _ALL, (1 / (1 + x**2),), True, _ATAN, "arb"),
    "asin": Function(1, "real", _UP_TO_ONE, (_ARC,), True, _ASIN, "arb"),
    "acos": Function(1, "real", _UP_TO_ONE, (-_ARC,), True, pi / 2 - Formula("asin", x), "arb"),

    "erfc": Function(1, "real", _ALL, (-_BELL,), True, _ERFC, "arb"),
    "erf": Function(1, "real", _ALL, (_BELL,), True, 1 - erfc(x), "arb"),
    "normal_cdf": Function(1, "real", _ALL, (exp(-(x**2) / 2) / sqrt(2 * pi),), True, _PHI, _PHI),

    "gamma": Function(1, "real", _POSITIVE, None, True, exp(lgamma(x)), "arb"),
    "factorial": Function(1, "integer", _NATURAL, None, False, exp(lgamma(x + 1)), Formula("gamma", x + 1)),
    "binomial": Function(2, "integer", _NATURALS, None, False, "atom", "rational"),  # 0 if y > x
}
# fmt: on

# Normal forms have two more atoms, which no term can name. `base` is the identity: it lets a polynomial carry a
# negative or fractional exponent. `lgamma` is log(gamma(x)), or the derivative of it whose order the atom holds.
ATOMS = {op: row for op, row in FUNCTIONS.items() if row.form == "atom" or isinstance(row.form, Monotone)} | {
    "base": Function(1, "keeps_integers", _ALL, (1,), True, "atom", x),
    "lgamma": Function(1, "real", _POSITIVE, None, True, "atom", "arb"),
}


def row_of(op: str) -> Function:
    """The row of a function, or of an atom of normal forms."""
    require(op in FUNCTIONS or op in ATOMS, f"there is no function `{op}`")
    return FUNCTIONS.get(op) or ATOMS[op]


# The values of a binder's variable x at which its body must be defined. `a` and `b` are its further arguments.
Region = Literal[
    "everywhere",
    "from_to",  # the integers a <= x <= b
    "onward",  # the integers x >= a
    "between",  # strictly between a and b, whichever is greater
    "range",  # where the formula a holds
    "near",  # some open interval around a
    "around",  # the same, without a itself
    "below",  # some open interval that ends at a
    "above",  # some open interval that starts at a
]


class Binder(NamedTuple):
    """An operator that binds index 0 in its first argument, the body."""

    variable: tuple[Sort, ...] | Literal["space", "any"]  # the sorts that its variable may have
    body: tuple[Sort, ...] | Literal["any"]
    others: tuple[Sort, ...]  # the sort that each further argument must fit
    bound: int  # how many arguments, from the first, lie in the variable's scope
    region: Region
    value: Sort | Literal["body", "function"]  # its sort: this one, the body's, or that of a function
    may_diverge: bool  # if so, it is defined only where the formula `<op>_exists` holds of the same arguments


BINDERS: dict[str, Binder] = {
    "forall": Binder("any", (BOOL,), (), 1, "everywhere", BOOL, False),
    "exists": Binder("any", (BOOL,), (), 1, "everywhere", BOOL, False),
    "fun": Binder("any", "any", (), 1, "everywhere", "function", False),
    # Over an empty range these are 0 and 1.
    "sum": Binder((INTEGER,), (*SCALARS, VEC, MAT), (REAL, REAL), 1, "from_to", "body", False),
    "product": Binder((INTEGER,), SCALARS, (REAL, REAL), 1, "from_to", "body", False),
    # The limits of the partial sums and products. A product may tend to 0.
    "series": Binder((INTEGER,), SCALARS, (REAL,), 1, "onward", REAL, True),
    "infinite_product": Binder((INTEGER,), SCALARS, (REAL,), 1, "onward", REAL, True),
    # The limit of the Lebesgue integrals over compact intervals whose ends tend, each by itself, to a and to b.
    # Exchanging a and b changes its sign.
    "integral": Binder((REAL,), SCALARS, (END, END), 1, "between", REAL, True),
    # Over a range that is not empty. The last two must be attained.
    "sup": Binder("space", SCALARS, (BOOL,), 2, "range", REAL, True),
    "inf": Binder("space", SCALARS, (BOOL,), 2, "range", REAL, True),
    "greatest": Binder("space", SCALARS, (BOOL,), 2, "range", "body", True),
    "least": Binder("space", SCALARS, (BOOL,), 2, "range", "body", True),
    # An integer can tend only to `infinity`. There is no limit from below at -inf, nor from above at inf.
    "limit": Binder((REAL,), SCALARS, (REAL,), 1, "around", REAL, True),
    "limit_below": Binder(SCALARS, SCALARS, (END,), 1, "below", REAL, True),
    "limit_above": Binder((REAL,), SCALARS, (END,), 1, "above", REAL, True),
    "derivative": Binder((REAL,), SCALARS, (REAL,), 1, "near", REAL, True),
}
# Each of these formulas says that the binder's value exists and is finite.
TWINS = {op: f"{op}_exists" for op, row in BINDERS.items() if row.may_diverge}
BINDERS |= {twin: BINDERS[op]._replace(value=BOOL, may_diverge=False) for op, twin in TWINS.items()}


def bound_arguments(op: str) -> int:
    """How many of an operator's arguments, from the first, lie under a variable that it binds."""
    return BINDERS[op].bound if op in BINDERS else 0

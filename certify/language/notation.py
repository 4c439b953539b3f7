"""The table of spellings, for both readers and both printers. A new function needs one row here."""

from __future__ import annotations

from typing import NamedTuple

from ..kernel.operators import BINDERS
from ..kernel.terms import UNARY


class Spelling(NamedTuple):
    """A function is read under its own name and its `aliases`: plain, as a command, or in upright letters."""

    latex: str = ""  # as it is printed before its bracket; nothing if it has a layout of its own
    aliases: tuple[str, ...] = ()
    bare: bool = False  # whether LaTeX may leave out the brackets, as in \log n
    letter: str = ""  # the Greek letter that stands for it, unless that is a variable


FUNCTIONS = {
    "sqrt": Spelling(),
    "abs": Spelling(),
    "floor": Spelling(),
    "ceil": Spelling(),
    "factorial": Spelling(),
    "binomial": Spelling(),
    "min": Spelling(r"\min"),
    "max": Spelling(r"\max"),
    "exp": Spelling(r"\exp", bare=True),
    "log": Spelling(r"\log", ("ln",), bare=True),
    "log2": Spelling(r"\log_{2}"),
    "sin": Spelling(r"\sin", bare=True),
    "cos": Spelling(r"\cos", bare=True),
    "tan": Spelling(r"\tan", bare=True),
    "asin": Spelling(r"\arcsin", ("arcsin",), bare=True),
    "acos": Spelling(r"\arccos", ("arccos",), bare=True),
    "atan": Spelling(r"\arctan", ("arctan",), bare=True),
    "sinh": Spelling(r"\sinh", bare=True),
    "cosh": Spelling(r"\cosh", bare=True),
    "tanh": Spelling(r"\tanh", bare=True),
    "atanh": Spelling(r"\operatorname{artanh}", ("artanh", "arctanh"), bare=True),
    "erf": Spelling(r"\operatorname{erf}", bare=True),
    "erfc": Spelling(r"\operatorname{erfc}", bare=True),
    "gamma": Spelling(r"\Gamma", ("Γ",), letter="Gamma"),
    "normal_cdf": Spelling(r"\Phi", ("Φ",), letter="Phi"),
}
# These are read as one over another function, and are never printed.
RECIPROCALS = {"cot": ("cos", "sin"), "sec": ("", "cos"), "csc": ("", "sin"), "coth": ("cosh", "sinh")}
RECIPROCALS |= {"sech": ("", "cosh")}

# Operators on vectors, matrices and random variables, each under the name that the tree gives it.
OPERATORS = {
    "E": Spelling(r"\mathbb{E}", ("𝔼",), bare=True),
    "Pr": Spelling(r"\Pr", ("ℙ", "Prob"), bare=True),
    "Var": Spelling(r"\operatorname{Var}", ("𝕍", "var"), bare=True),
    "Cov": Spelling(r"\operatorname{Cov}", ("cov",)),
    "indicator": Spelling(r"\mathbf{1}", ("𝟙", "𝕀")),
    "trace": Spelling(r"\operatorname{tr}", ("tr", "Tr"), bare=True),
    "nabla": Spelling(r"\nabla", ("∇", "grad"), bare=True),
}

ORDERS = {"O": "O", "O_cal": "O", "o": "o", "Omega": "Omega", "Ω": "Omega", "Theta": "Theta", "Θ": "Theta"}

# The signs that act on a body over a range, by command, and the command that prints each binder of the kernel.
BIG_OPERATORS = {
    "sum": "sum",
    "prod": "product",
    "sup": "sup",
    "inf": "inf",
    "max": "max",
    "min": "min",
    "lim": "lim",
    "limsup": "limsup",
    "liminf": "liminf",
    "argmin": "argmin",
    "argmax": "argmax",
    "bigcup": "union",
    "bigcap": "intersection",
}
BINDER_SIGNS = {
    "sum": r"\sum",
    "series": r"\sum",
    "product": r"\prod",
    "infinite_product": r"\prod",
    "integral": r"\int",
    "sup": r"\sup",
    "inf": r"\inf",
    "greatest": r"\max",
    "least": r"\min",
    "limit": r"\lim",
    "limit_below": r"\lim",
    "limit_above": r"\lim",
}


class Relation(NamedTuple):
    """Its first command is the one printed. `op` is the kernel's operation, if it compares numbers."""

    commands: str
    plain: str = ""
    op: str = ""


RELATIONS = {
    "<": Relation(r"< \lt", "", "lt"),
    "<=": Relation(r"\le \leq \leqslant \leqq", "≤ ⩽ ≦", "le"),
    ">": Relation(r"> \gt", "", "gt"),
    ">=": Relation(r"\ge \geq \geqslant \geqq", "≥ ⩾ ≧", "ge"),
    "=": Relation("=", "==", "eq"),
    "!=": Relation(r"\ne \neq \not=", "≠", "ne"),
    "⪯": Relation(r"\preceq \preccurlyeq", "≼"),
    "⪰": Relation(r"\succeq \succcurlyeq", "≽"),
    "≺": Relation(r"\prec"),
    "≻": Relation(r"\succ"),
    "≲": Relation(r"\lesssim", "<~"),
    "≳": Relation(r"\gtrsim", ">~"),
    "≍": Relation(r"\asymp", "=~"),
    "~": Relation(r"\sim \thicksim", "∼"),
    "⊆": Relation(r"\subseteq \subset", "⊂"),
    "⊇": Relation(r"\supseteq \supset", "⊃"),
}
COMPARISONS = {sign: row.op for sign, row in RELATIONS.items() if row.op}

# Each name under which plain text may call a function or a binder of the kernel.
CALLED = {
    name: op
    for op, row in FUNCTIONS.items()
    if op in UNARY or op in ("binomial", "min", "max")
    for name in (op, *row.aliases)
}
CALLED |= {op: op for op, row in BINDERS.items() if row.others}
CONSTANTS = {name: name for name in ("e", "pi", "true", "false", "infinity", "minus_infinity")}
CONSTANTS |= {"π": "pi", "∞": "infinity"}
OPERATOR_NAMES = {name: op for op, row in OPERATORS.items() for name in (op, *row.aliases)}

"""The table of spellings, for both readers and both printers. A new function needs one row here."""

from __future__ import annotations

import re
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


class Layout(NamedTuple):
    """How a symbol is printed with its arguments. `#1` is an argument as it stands, and `@1` one that is bracketed
    unless it is an atom. In LaTeX `<(` ... `)>` is a pair of delimiters that grow with what they hold."""

    latex: str
    plain: str = ""  # nothing for a call by its name
    binds: str = "tightly"  # or as an "atom", which needs no brackets under an exponent, or as a "relation"


def _phrase(words: str) -> Layout:
    """`#1 is #2-smooth`, with its words as text in LaTeX."""
    latex = re.sub(r"(?<=\d)([^#@]+)", r"\\text{\1}", words)
    return Layout(latex, words, "relation")


# The library's symbols, by name and number of arguments. Those whose name ends in `!` stand for one of the library's
# without the law or the dimension, where a formula has only one of each: see `presentation`.
LAYOUTS = {
    ("norm", 1): Layout(r"<\|#1\|>", binds="atom"),
    ("sq", 1): Layout(r"<\|#1\|>^{2}"),
    ("nnz", 1): Layout(r"<\|#1\|>_{0}", binds="atom"),
    ("norm_one", 1): Layout(r"<\|#1\|>_{1}", binds="atom"),
    ("norm_max", 1): Layout(r"<\|#1\|>_{\infty}", binds="atom"),
    ("operator_norm", 1): Layout(r"<\|#1\|>", "norm(#1)", "atom"),
    ("frobenius", 1): Layout(r"<\|#1\|>_{F}", binds="atom"),
    ("inner", 2): Layout(r"\langle #1, #2\rangle ", binds="atom"),
    ("outer", 2): Layout(r"@1 @2^{\top}", binds="product"),
    ("transpose", 1): Layout(r"@1^{\top}"),
    ("trace", 1): Layout(r"\operatorname{tr}<(#1)>"),
    ("loewner", 2): Layout(r"#1 \preceq #2", "#1 ⪯ #2", "relation"),
    ("entry", 2): Layout("@1[#2]", "@1[#2]", "atom"),
    ("item", 2): Layout("@1[#2]", binds="atom"),
    ("pair", 2): Layout("<(#1, #2)>", binds="atom"),
    ("zero", 0): Layout(r"\mathbf{0}", "0", "atom"),
    ("eye", 1): Layout("I_{#1}", binds="atom"),
    ("indicator", 1): Layout(r"\mathbf{1}<[#1]>"),
    ("normal", 3): Layout(r"\mathcal{N}<(#1, @2^{2} I_{#3})>"),
    ("KL", 2): Layout(r"\mathrm{KL}<(#1 \,\|\, #2)>"),
    ("TV", 2): Layout(r"\mathrm{TV}<(#1, #2)>"),
    ("convex_on_reals", 1): _phrase("@1 is convex"),
    ("prime!", 2): Layout("@1'<(#2)>", "@1'(#2)"),
    ("unit!", 1): Layout(r"\mathbf{e}_{#1}", "unit(#1)", "atom"),
    ("eye!", 0): Layout("I", "I", "atom"),
    ("inverse!", 1): Layout("@1^{-1}", "inverse(#1)"),
    ("invertible!", 1): _phrase("@1 is invertible"),
    ("lambda_min!", 1): Layout(r"\lambda_{\min}<(#1)>", "lambda_min(#1)"),
    ("lambda_max!", 1): Layout(r"\lambda_{\max}<(#1)>", "lambda_max(#1)"),
    ("gradient!", 2): Layout(r"\nabla @1<(#2)>", "grad(#1, #2)"),
    ("differentiable!", 1): _phrase("@1 is differentiable"),
    ("convex!", 1): _phrase("@1 is convex"),
    ("strongly_convex!", 2): _phrase("@1 is @2-strongly convex"),
    ("smooth!", 2): _phrase("@1 is @2-smooth"),
    ("lipschitz!", 2): _phrase("@1 is @2-Lipschitz"),
    ("surely!", 1): _phrase("@1 almost surely"),
    ("mean!", 1): Layout(r"\mathbb{E}<[#1]>", "E[#1]", "atom"),
    ("mean!", 2): Layout(r"\mathbb{E}<[#1 \mid #2]>", "E[#1 | #2]", "atom"),
    ("integrable!", 1): Layout(r"\mathbb{E}<[#1]>\text{ exists}", "E[#1] exists", "relation"),
    ("integrable!", 2): Layout(r"\mathbb{E}<[#1 \mid #2]>\text{ exists}", "E[#1 | #2] exists", "relation"),
    ("Pr!", 1): Layout(r"\Pr<(#1)>", "Pr(#1)", "atom"),
    ("Pr!", 2): Layout(r"\Pr<(#1 \mid #2)>", "Pr(#1 | #2)", "atom"),
    ("variance!", 1): Layout(r"\operatorname{Var}<(#1)>", "Var(#1)", "atom"),
    ("variance!", 2): Layout(r"\operatorname{Var}<(#1 \mid #2)>", "Var(#1 | #2)", "atom"),
    ("covariance!", 2): Layout(r"\operatorname{Cov}<(#1, #2)>", "Cov(#1, #2)", "atom"),
    ("covariance!", 3): Layout(r"\operatorname{Cov}<(#1, #2 \mid #3)>", "Cov(#1, #2 | #3)", "atom"),
    ("gaussian!", 3): Layout(r"#1 \sim N<(#2, #3)>", "#1 ~ N(#2, #3)", "relation"),
    ("independent_pair!", 2): _phrase("@1 and @2 are independent"),
    ("independent_family!", 1): Layout(
        r"\text{the }@1_{i}\text{ are independent}", "the @1_i are independent", "relation"
    ),
    ("conditioned_on!", 2): _phrase("@1 is the law given @2"),
    ("conditional!", 1): _phrase("@1 is a conditional law"),
    ("conditional!", 2): _phrase("@1 knows all that @2 does"),
    ("known!", 2): _phrase("@2 is @1-measurable"),
}

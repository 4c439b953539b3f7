"""The table of operators: all that the kernel knows of each function and binder. No field has a default."""

from __future__ import annotations

from typing import Literal, NamedTuple

from .sorts import BOOL, END, INTEGER, MAT, REAL, SCALARS, VEC, Sort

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

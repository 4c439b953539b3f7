"""Building scalar terms with their numerals worked out.

Wherever a term built here is defined, it has the value that the plain operation has in the total reading.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from functools import reduce

from ..errors import require
from ..terms import FALSE, RELATIONS, TRUE, Term, conjunction, make, number

ZERO, ONE = number(0), number(1)
MAX_BITS = 2000  # of a numeral that is still worked with
_EXACT = {
    **{op: getattr(operator, op) for op in ("add", "sub", "mul", "neg", "abs")},
    **{"div": operator.truediv, "min": min, "max": max},
}


def truth(holds: bool) -> Term:
    return TRUE if holds else FALSE


def fold(op: str, *args: Term) -> Term:
    """The operation, relation or connective `op` of the arguments."""
    x, y = args[0], args[-1]
    if all(arg.op == "num" and arg.data.height_bits() < MAX_BITS for arg in args):
        if op in RELATIONS:
            return truth(getattr(operator, op)(x.data, y.data))
        if op in _EXACT and not (op == "div" and y is ZERO):
            return number(_EXACT[op](*(arg.data for arg in args)))
        if op == "pow" and y.data.q == 1 and 0 <= y.data <= 16:
            return number(x.data ** int(y.data.p))
    if op in RELATIONS and x is y:
        return truth(op in ("le", "ge", "eq"))
    match op:
        case "add" if x is ZERO:
            return y
        case "add" | "sub" if y is ZERO:
            return x
        case "sub" if x is y:
            return ZERO
        case "mul" if ZERO in args:
            return ZERO
        case "mul" if x is ONE:
            return y
        case "mul" if x is number(-1):
            return make("neg", y)
        case "add" if y.op == "neg":
            return fold("sub", x, y.args[0])
        case "mul" | "div" | "pow" if y is ONE:
            return x
        case "pow" if x.op == "abs" and y is number(2):
            return fold("pow", x.args[0], y)
        case "not" if x in (TRUE, FALSE):
            return truth(x is FALSE)
        case "and":
            return every(args)
        case "or":
            return some(args)
        case "implies":
            return some([fold("not", x), y]) if {x, y} & {TRUE, FALSE} else make(op, x, y)
    return make(op, *args)


def folded(term: Term) -> Term:
    """A term with all its numerals worked out, but for those under a sum or the like."""
    if term.op == "fun":
        return make("fun", folded(term.args[0]), data=term.data)
    return fold(term.op, *map(folded, term.args)) if term.args and term.data is None else term


def every(formulas: Iterable[Term]) -> Term:
    parts = []
    for formula in formulas:
        if formula is FALSE:
            return FALSE
        parts.append(formula)
    return conjunction(*dict.fromkeys(part for part in parts if part is not TRUE))


def some(formulas: Iterable[Term]) -> Term:
    parts = [formula for formula in dict.fromkeys(formulas) if formula is not FALSE]
    return TRUE if TRUE in parts else reduce(lambda a, b: make("or", a, b), parts) if parts else FALSE


def total(terms: Iterable[Term]) -> Term:
    return reduce(lambda a, b: fold("add", a, b), terms, ZERO)


def dot(u: Sequence[Term], v: Sequence[Term]) -> Term:
    return total(fold("mul", a, b) for a, b in zip(u, v, strict=True))


def length(u: Sequence[Term]) -> Term:
    return fold("abs", u[0]) if len(u) == 1 else make("sqrt", total(fold("pow", a, number(2)) for a in u))


def indicator(formula: Term) -> Term:
    """1 where a formula without quantifiers is true, and 0 elsewhere. It rests on ceil(min(1, max(0, x))) = [x > 0]."""
    op, args = formula.op, formula.args
    match op:
        case "true" | "false":
            return number(int(op == "true"))
        case "not":
            return fold("sub", ONE, indicator(args[0]))
        case "and" | "or":
            return fold("min" if op == "and" else "max", *map(indicator, args))
        case "implies":
            return indicator(make("or", make("not", args[0]), args[1]))
        case "gt":
            return make("ceil", make("min", ONE, make("max", ZERO, fold("sub", *args))))
        case "lt":
            return indicator(make("gt", args[1], args[0]))
        case "ne":
            return indicator(make("gt", make("abs", fold("sub", *args)), ZERO))
    require(op in RELATIONS, "this formula has no indicator in a model")
    return fold("sub", ONE, indicator(make({"le": "gt", "ge": "lt", "eq": "ne"}[op], *args)))

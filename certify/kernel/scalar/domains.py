"""Where a term is defined, read from the term as it was written, before anything cancels."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from operator import add, mul, neg, sub, truediv
from typing import Any

from ..operators import BINDERS, TWINS, Region, row_of
from ..terms import (
    CONNECTIVES,
    INFINITY,
    INTEGER,
    MINUS_INFINITY,
    RELATIONS,
    SCALARS,
    TRUE,
    Sort,
    Term,
    arguments_at,
    bind,
    conjunction,
    make,
    number,
    term_of,
    variable,
)

_ZERO = number(0)
_LOGICAL = CONNECTIVES | RELATIONS | {"not", "apply"}  # these ask nothing of their arguments' values
_RELATION_NAMES = {">": "gt", ">=": "ge", "!=": "ne"}
_EXACT: dict[str, Any] = {"add": add, "sub": sub, "mul": mul, "div": truediv, "neg": neg}


def unused(sort: Sort, *terms: Term, stem: str = "x") -> Term:
    """A variable that is not free in the terms."""
    while any(variable(stem, sort) in t.free for t in terms):
        stem += "'"
    return variable(stem, sort)


def _rational(t: Term) -> Fraction | None:
    """The value of a short formula in numerals, such as the exponent -1/3."""
    if t.op == "num":
        return Fraction(int(t.data.p), int(t.data.q))
    if t.op not in _EXACT or t.depth >= 6:
        return None
    values = [_rational(arg) for arg in t.args]
    if None in values or (t.op == "div" and values[1] == 0):
        return None
    return Fraction(_EXACT[t.op](*values))


def _evidently(relation: str, t: Term) -> bool:
    """Whether the form of t shows that it is > 0, or with "ge" that it is >= 0, wherever it is defined."""
    if (value := _rational(t)) is not None:
        return value > 0
    if t.op == "pow" and relation == "ge" and (e := _rational(t.args[1])) is not None and e % 2 == 0:
        return True
    if t.op in ("add", "mul", "div", "pow") and t.depth < 8:
        deciding = t.args[:1] if t.op == "pow" else t.args  # a power has its base's sign, if that is not negative
        return all(_evidently(relation, arg) for arg in deciding)
    return t.op in ("exp", "e", "pi", "cosh", "factorial") or (relation == "ge" and t.op in ("abs", "sqrt"))


def plainly_nonnegative(t: Term, symbols: tuple[str, ...] = ()) -> bool:
    """Whether the form of t shows that it is >= 0 wherever it is defined, given that these symbols' values are."""
    head = t
    while head.op == "apply":
        head = head.args[0]
    if head.op == "symbol":
        return head.name in symbols
    if t.op == "max" and t.depth < 50:
        return any(plainly_nonnegative(arg, symbols) for arg in t.args)
    if t.op in ("add", "mul", "div", "min") and t.depth < 16:
        return all(plainly_nonnegative(arg, symbols) for arg in t.args)
    return t is _ZERO or _evidently("ge", t)


def _compared(relation: str, t: Term) -> list[Term]:
    """Formulas that all hold just where t, which is defined, stands in the relation to 0."""
    if relation == "ne" and t.depth < 8:  # factor by factor, which spares multiplying out
        if t.op == "mul":
            return _compared("ne", t.args[0]) + _compared("ne", t.args[1])
        if t.op in ("div", "sqrt") or (t.op == "pow" and _rational(t.args[1])):
            return _compared("ne", t.args[0])
    return [] if _evidently(relation, t) else [make(relation, t, _ZERO)]


def _whole(t: Term) -> list[Term]:
    return [] if t.sort == INTEGER else [make("eq", make("floor", t), t)]


def _power_conditions(a: Term, b: Term) -> list[Term]:
    """a^b is defined if a > 0; if a = 0 < b; and if b is an integer, unless a = 0 > b."""
    if (e := _rational(b)) is not None:
        if e.denominator == 1:
            return _compared("ne", a) if e < 0 else []
        return _compared("gt" if e < 0 else "ge", a)
    if _evidently("gt", a):
        return []
    whole = conjunction(*_whole(b), make("or", make("ge", b, _ZERO), make("ne", a, _ZERO)))
    at_zero = make("and", make("eq", a, _ZERO), make("gt", b, _ZERO))
    return [whole if b.sort == INTEGER else make("or", make("or", whole, at_zero), make("gt", a, _ZERO))]


@lru_cache(maxsize=1 << 14)
def own_conditions(t: Term) -> list[Term]:
    """What an operation asks of the values of its arguments."""
    if not t.args or t.op in _LOGICAL:
        return []
    found = []
    if t.op in BINDERS:
        if BINDERS[t.op].region in ("from_to", "onward"):
            found = [condition for limit in t.args[1:] for condition in _whole(limit)]
        return found
    domain = row_of(t.op).domain
    if domain == "power":
        return _power_conditions(*t.args)
    for formula, relation in domain:
        subject = term_of(formula, *t.args)
        found += _whole(subject) if relation == "whole" else _compared(_RELATION_NAMES[relation], subject)
    return found


def inside(low: Term, x: Term, high: Term) -> Term:
    """low < x < high, less what is true of every real x."""
    sides = [(low, x), (x, high)]
    return conjunction(*(make("lt", a, b) for a, b in sides if a is not MINUS_INFINITY and b is not INFINITY))


def throughout(x: Term, guard: Term, formula: Term) -> Term:
    return bind("forall", x, formula if guard is TRUE else make("implies", guard, formula))


def close_to(region: Region, place: Term, x: Term, formula: Term) -> Term:
    """That the formula holds for all x near, around, below or above the place, and close enough to it."""
    r = unused(x.sort, place, x, formula, stem="r")
    if region in ("near", "around"):
        guard = inside(make("sub", place, r), x, make("add", place, r))
        if region == "around":
            guard = make("and", guard, make("ne", x, place))
        return bind("exists", r, make("and", make("gt", r, _ZERO), throughout(x, guard, formula)))
    low, high, far, no_room = (r, place, INFINITY, MINUS_INFINITY)
    if region == "above":
        low, high, far, no_room = (place, r, MINUS_INFINITY, INFINITY)
    holds = throughout(x, inside(low, x, high), formula)
    if place is far:
        return bind("exists", r, holds)
    found = bind("exists", r, make("and", make("lt", low, high), holds))
    # Nothing lies below -inf, so nothing is asked of the body there.
    return found if place.sort in SCALARS else make("or", make("eq", place, no_room), found)


def _body_conditions(t: Term) -> list[Term]:
    """That the range of the binder t is defined everywhere, and its body throughout its region."""
    x = unused(t.data[1], t, stem=t.name or "x")
    body, *others = arguments_at(t, x)
    region, needed = BINDERS[t.op].region, defined(body)
    found = []
    if region == "range" and conditions(others[0]):
        found.append(bind("forall", x, defined(others[0])))
    if needed is TRUE:
        return found
    match region:
        case "everywhere":
            guard = TRUE
        case "from_to":
            guard = make("and", make("le", others[0], x), make("le", x, others[1]))
        case "onward":
            guard = make("le", others[0], x)
        case "range":
            guard = others[0]
        case "between":
            a, b = others
            guard = inside(a, x, b)
            if a is not MINUS_INFINITY and b is not INFINITY:
                guard = make("or", guard, inside(b, x, a))
        case "near" | "around" | "below" | "above":
            return [close_to(region, others[0], x, needed)]
    return [*found, throughout(x, guard, needed)]


@lru_cache(maxsize=1 << 14)
def conditions(t: Term) -> tuple[Term, ...]:
    """Formulas that all hold just where t is defined. Each is defined where the earlier ones hold."""
    if t.op in CONNECTIVES:  # the right side need be defined only where the left does not decide
        left, right = t.args
        found = list(conditions(left))
        if later := [c for c in conditions(right) if c not in found]:
            found.append(make("or" if t.op == "or" else "implies", left, conjunction(*later)))
        return tuple(found)
    if t.op in BINDERS:
        outer = t.args[BINDERS[t.op].bound :]
        found = [*(c for arg in outer for c in conditions(arg)), *own_conditions(t), *_body_conditions(t)]
        if t.op in TWINS:
            found.append(make(TWINS[t.op], *t.args, data=t.data))
        return tuple(found)
    return tuple(dict.fromkeys([*(c for arg in t.args for c in conditions(arg)), *own_conditions(t)]))


def defined(t: Term) -> Term:
    """A formula that is defined everywhere, and holds just where t is defined."""
    return conjunction(*conditions(t))

"""Derivatives of terms, from the table of operators."""

from __future__ import annotations

from functools import reduce

from .errors import Rejected, require
from .operators import FUNCTIONS
from .scalar.domains import unused
from .terms import INTEGER, REAL, SCALARS, Term, arguments_at, bind, make, number, term_of

_ZERO, _ONE = number(0), number(1)


def _times(a: Term, b: Term) -> Term:
    if a is _ONE or b is _ONE:
        return b if a is _ONE else a
    return make("mul", a, b)


def _slopes(t: Term, x: Term) -> list[Term]:
    """The partial derivatives of t's outermost function, at its arguments."""
    if t.op == "pow" and t.args[1].sort == INTEGER and x not in t.args[1].free:  # this form is defined at 0 too
        base, n = t.args
        lower = number(n.data - 1) if n.op == "num" else make("sub", n, _ONE)
        return [_times(n, base if lower is _ONE else make("pow", base, lower)), _ZERO]
    slopes = FUNCTIONS[t.op].slopes if t.op in FUNCTIONS else None
    if slopes is None:
        raise Rejected(f"the derivative of `{t.op}` is not known")
    return [term_of(slope, *t.args) for slope in slopes]


def derivative(term: Term, x: Term) -> Term:
    """d(term)/dx. Where the term and the result are both defined, the term is defined for all x nearby, and has this
    derivative. Nothing cancels in the result, so that it is undefined wherever some part is not differentiable.
    """
    require(x.op == "var" and x.sort == REAL and not term.loose, "a derivative needs a real variable")
    require(term.sort in SCALARS, "only a number has a derivative")
    done: dict[Term, Term] = {x: _ONE}

    def visit(t: Term) -> Term:
        if x not in t.free:
            return _ZERO
        if t not in done:
            done[t] = by_the_chain_rule(t)
        return done[t]

    def by_the_chain_rule(t: Term) -> Term:
        if t.op == "sum" and not any(x in limit.free for limit in t.args[1:]):
            i = unused(INTEGER, t, stem=t.name or "i")
            body, low, high = arguments_at(t, i)
            return bind("sum", i, visit(body), low, high)
        if t.op in ("apply", "derivative") and x not in t.args[0].free:  # an unknown function of its second argument
            s = unused(REAL, t, stem="t")
            outer = make(t.op, t.args[0], s, data=t.data)
            require(t.args[1].sort in SCALARS, "the function's argument is not a number")
            return _times(bind("derivative", s, outer, t.args[1]), visit(t.args[1]))
        parts = [_times(slope, visit(arg)) for slope, arg in zip(_slopes(t, x), t.args, strict=True) if x in arg.free]
        return reduce(lambda a, b: make("add", a, b), parts)

    return visit(term)

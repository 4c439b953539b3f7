"""Facts that tie together the sums, series and integrals of a goal, whatever their bodies."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations, product

from ....algebra.building import ONE, ZERO, minus, over, plus, term
from ....algebra.polys import cancelled
from ....algebra.solving import root
from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.terms import INFINITY, REAL, SCALARS, Term, bind, body_at, make, subterms
from .binders import Opened, between, binders_in, replaced
from .general import LINEAR, gap
from .nearby import FAR, tends
from .scope import Scope, attempt, first, function, last_part, need


def _sums(goal: Term) -> list[Term]:
    return [t for t in subterms(goal) if t.op == "sum" and not t.loose and t.sort in SCALARS]


def _body(t: Term) -> Term:
    return make("fun", t.args[0], data=t.data)


def _cut(scope: Scope, whole: Term, part: Term) -> Fact:
    """An equation that writes an integral or a series through a part of it, a reversed copy or a renumbered one."""
    ends, same = whole.args[1:], whole.args[0].plain is part.args[0].plain
    if whole.op == "integral":
        need(part.op == "integral" and same)
        if ends == part.args[:0:-1]:
            return last_part(scope.lemma("integral_reversed", _body(whole), *ends))
        inner = need([end for end in part.args[1:] if end not in ends and end.sort in SCALARS])
        return last_part(scope.lemma("integral_split", _body(whole), *ends, inner[0]))
    need(part.op in ("series", "sum"))
    if same:
        start = part.args[1] if part.op == "series" else plus(part.args[2], 1)
        return last_part(scope.lemma("series_split", _body(whole), *ends, start))
    here = Opened(scope, whole)
    shifts = [d for d in (1, -1, 2, -2) if here.scope.poly(body_at(part, plus(here.x, d))) == here.f]
    need(part.op == "series" and shifts)
    nothing = tends(scope, FAR.limit(here.x, ZERO), ZERO)
    start = plus(ends[0], shifts[0])
    split = scope.lemma("series_split", _body(part), part.args[1], start)
    values = (_body(whole), _body(part), here.function(ZERO), ONE, ZERO, ends[0], start)
    moved = last_part(scope.lemma("series_reduced", *values, at_hand=[split, nothing]))
    head = last_part(split).formula.args[1].args[0]
    return scope.follows(make("eq", whole, minus(part, head)), moved, last_part(split))


def cut(scope: Scope, goal: Term) -> Fact:
    binders = [t for t in binders_in(goal) if t.op in LINEAR]
    pairs = [(whole, part) for whole in binders for part in (*binders, *_sums(goal)) if part is not whole]
    return first(lambda pair: _cut(scope, *pair), pairs)


def _cauchy_schwarz(scope: Scope, goal: Term) -> Iterator[Fact | None]:
    binders = [t for t in binders_in(goal) if t.op in LINEAR]
    if len(binders) != 3:
        return
    for h, f, g in permutations(binders):
        if h.op == f.op == g.op and h.args[1:] == f.args[1:] == g.args[1:] and binders.index(f) < binders.index(g):
            yield attempt(scope.lemma, f"{h.op}_cauchy_schwarz", _body(h), _body(f), _body(g), *h.args[1:])


def _term_against_step(scope: Scope, goal: Term) -> Iterator[Fact | None]:
    """Each term of a sum against the integral over one unit of the range. The first or the last may be left out."""
    totals = [*_sums(goal), *(t for t in binders_in(goal) if t.op == "series")]
    for total, integral in product(totals, (t for t in binders_in(goal) if t.op == "integral")):
        (low, high), first_index = integral.args[1:], total.args[1]
        if low.sort not in SCALARS or (high is INFINITY) != (total.op == "series"):
            continue
        s = term(scope.sign(scope.poly(minus(gap(replaced(goal, integral, plus(integral, 1))), gap(goal)))) or 1)
        for skip in (0, 1):
            start = plus(first_index, skip)
            ends = [start] if high is INFINITY else [start, minus(plus(start, make("floor", minus(high, low))), 1)]
            limits = [low] if high is INFINITY else [low, high]
            split = attempt(scope.lemma, "series_split", _body(total), first_index, start) if high is INFINITY else None
            inner, name = scope.using(split) if split else scope, f"{total.op}_against_integral"
            if fact := attempt(inner.lemma, name, _body(total), _body(integral), s, *ends, *limits):
                yield from (fact, split)
                break


def by_ties(scope: Scope, goal: Term) -> Fact:
    need(goal.op not in ("eq", "ne"))
    facts = need([fact for ties in (_cauchy_schwarz, _term_against_step) for fact in ties(scope, goal) if fact])
    return scope.scalar(goal, *facts)


def by_mean_value(scope: Scope, goal: Term) -> Fact:
    """An inequality between two values of an unknown function, from what is known of its derivative."""
    calls = [t for t in subterms(goal) if t.op == "apply" and not t.loose and t.args[0].op == "var" and t.sort == REAL]
    need(len(calls) == 2 and calls[0].args[0] is calls[1].args[0] and goal.op in ("le", "ge"))
    start, stop = calls if scope.easily(make("le", calls[0].args[1], calls[1].args[1])) else calls[::-1]
    f, a, b = start.args[0], start.args[1], stop.args[1]
    scope.decided(make("le", a, b))
    solved = need(root(scope.ctx, scope.poly(gap(goal)), need(scope.poly(stop).lone)))
    s = term(need(scope.sign(solved.slope)))
    c = scope.term(cancelled(scope.ctx, scope.poly(over(minus(scope.term(solved.value), start), minus(b, a)))))
    x = scope.fresh("x", REAL)
    t = bind("derivative", x, make("apply", f, x), x)
    claim = make("le", make("mul", s, c), make("mul", s, t))

    def pointwise(inner: Scope) -> Fact:
        exists = inner.prove(make("derivative_exists", *t.args, data=t.data))
        return rules.both(rules.both(exists, inner.using(exists).prove(make("eq", t, t))), inner.prove(claim))

    fact = scope.throughout(x, between(a, x, b, "le"), pointwise)
    return scope.follows(goal, scope.lemma("mean_value", f, function(x, t), a, b, c, s, at_hand=[fact]))

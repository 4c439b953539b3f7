"""Whether an extremum exists: by a bound, by compactness, or by finding where it is attained."""

from __future__ import annotations

from functools import partial

from ....algebra.building import ZERO, plus, term
from ....kernel.logic import analysis, rules
from ....kernel.logic.rules import Fact
from ....kernel.terms import (
    FALSE,
    REAL,
    SCALARS,
    Term,
    bind,
    make,
)
from ...logic.context import parts
from ...logic.shapes import is_scalar
from .binders import between, is_concrete
from .extrema import End, Extremum, as_bound, extremum_value, passes, toward
from .nearby import FAR, eventually, limit_value
from .scope import Scope, attempt, first, last_part, need, opposite, some


def _by_compactness(here: Extremum, w: Term | None) -> Fact:
    """The body is continuous, and near each open end it stays within its value at w, or else within some bound."""
    scope, x, words = here.outer, here.x, here.words
    middle = w or here.interior()[0]
    need(here.may_admit(middle))

    def level(end: End) -> Term:
        limit = None if w or end.closed else attempt(limit_value, scope, end.place.limit(x, here.body))
        return here.value(w) if w else plus(limit or ZERO, words.side)

    ends = here.ends()
    levels = [level(end) for end in ends]
    near = [
        None if end.closed else eventually(scope, x, make(words.within, here.body, bound), end.place.limit(x, ZERO))
        for end, bound in zip(ends, levels, strict=True)
    ]

    def finish(inner: Scope, cuts: list[Term], facts: list[Fact]) -> Fact:
        if len(cuts) < 2:
            return next_end(inner, cuts, facts)
        span = bind("integral", x, here.body, *cuts)
        continuous = analysis.continuity(span, inner.all_of([analysis.continuous_between(span, closed=True)]))
        name = f"{words.bound}_between"
        return inner.lemma(name, *here.functions, *cuts, *levels, middle, at_hand=[continuous, *facts])

    def next_end(inner: Scope, cuts: list[Term], facts: list[Fact]) -> Fact:
        end, bound, fact = ends[len(cuts)], levels[len(cuts)], near[len(cuts)]

        def guard(cut: Term) -> Term:
            return make("and", here.guard, make("lt", x, cut) if end.place.side > 0 else make("lt", cut, x))

        def beyond(named: Scope, r: Term, about: Fact) -> Fact:
            cut = make("min" if end.place.side > 0 else "max", r, middle)
            within = named.throughout(x, guard(cut), lambda s: s.at(last_part(about), x))
            return finish(named, [*cuts, cut], [*facts, within])

        if fact:
            return inner.obtain(fact, beyond)
        claim = make(words.within, here.body, bound)
        within = inner.throughout(x, guard(end.place.at), lambda s: s.scalar(claim))
        return finish(inner, [*cuts, end.place.at], [*facts, within])

    found = finish(scope, [], [])
    return rules.detach(last_part(found), scope.prove(last_part(found).formula.args[0])) if w else parts(found)[0]


def _bounded_by(here: Extremum, bound: Term) -> Fact:
    claim = make(here.words.within, here.body, bound)
    need(not is_scalar(claim) or here.scope.plausible(claim))
    w = next(filter(here.may_admit, [*(here.interior() if here.x.sort == REAL else ()), *here.points()]), None)
    with here.outer.reasoner.limited(0.2):
        return here.outer.lemma(f"{here.words.bound}_bounded", *here.functions, need(w), bound)


def _on_a_closed_range(here: Extremum) -> Fact:
    low, high = (end.place.at for end in here.ends())
    need(here.guard is between(low, here.x, high, "le"))
    span = bind("integral", here.x, here.body, low, high)
    continuous = need(here.outer.easily(analysis.continuous_between(span, closed=True)))
    scope = here.outer.using(analysis.continuity(span, [continuous]))
    if here.t.op == here.words.bound:
        scope = scope.using(as_bound(Extremum(scope, here.t)))
    return scope.prove(analysis.twin(here.t))


def extremum_exists(scope: Scope, t: Term) -> Fact:
    here, goal = Extremum(scope, t), analysis.twin(t)
    need(is_concrete(t) or t.op == here.words.bound)
    if t.op == here.words.bound and (fact := attempt(_bounded_by, here, ZERO)):
        return fact
    if here.x.sort == REAL and is_concrete(t):
        if fact := attempt(_on_a_closed_range, here):
            return fact
        if t.op == here.words.bound and (fact := attempt(_by_compactness, here, None)):
            return fact
        if t.op == here.words.attained and (fact := some(partial(_by_compactness, here), here.points()[:3])):
            return fact
    if t.op == here.words.bound:
        far = attempt(limit_value, scope, FAR.limit(here.x, here.body)) if here.x.sort in SCALARS else None
        if fact := some(partial(_bounded_by, here), [*filter(None, [far]), term(10**3 * here.words.side)]):
            return fact
    return scope.using(extremum_value(scope, t)).prove(goal)


def impossible(scope: Scope, t: Term) -> Fact:
    """`false`, from an extremum whose range is empty, or whose body is unbounded or never extreme."""
    here = Extremum(scope, t)
    words = here.words
    if t.op == words.attained:
        scope = scope.using(scope.lemma(f"{words.attained}_{words.bound}", *here.functions))
    bound = make(words.bound, *t.args, data=t.data)
    here = Extremum(scope.mentioning(bound), bound)
    if here.scope.ctx.absurd:
        nonempty = scope.lemma(f"{words.bound}_nonempty", *here.functions)
        return scope.obtain(nonempty, lambda inner, _, about: inner.scalar(FALSE, about))
    open_ends = [end for end in here.ends() if not end.closed]
    if fact := some(partial(passes, here), open_ends):
        return fact
    need(t.op == words.attained)

    def never_reached(end: End) -> Fact:
        limit = toward(here, end)

        def at_the_extreme(inner: Scope, w: Term, about: Fact) -> Fact:
            short = inner.prove(opposite(make(words.within, limit.value, here.value(w))))
            return inner.scalar(FALSE, about, short, limit.prove())

        return scope.obtain(scope.lemma(f"{words.attained}_attained", *here.functions), at_the_extreme)

    return first(never_reached, open_ends)

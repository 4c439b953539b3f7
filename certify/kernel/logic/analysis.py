"""The rules of analysis. Each takes `facts`, among which must be whatever its theorem asks to be known."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from flint import arb, arb_series

from ..derivatives import derivative
from ..errors import require, tentatively
from ..operators import BINDERS, FUNCTIONS, TWINS
from ..scalar import defined, intervals
from ..scalar.asymptotics import Expander, Expansion
from ..scalar.context import Comparison, Context
from ..scalar.domains import close_to, conditions, inside, throughout, unused
from ..scalar.enclosures import ball, coefficients, evaluate, precision
from ..scalar.polynomials import ONE, ZERO
from ..scalar.translation import atom_of, context_of, sides, statements, value
from ..scalar.work import limited
from ..terms import (
    CONNECTIVES,
    INFINITY,
    MINUS_INFINITY,
    REAL,
    RELATIONS,
    SCALARS,
    TRUE,
    Term,
    arrow,
    bind,
    body_at,
    conjunction,
    conjuncts,
    fits,
    make,
    number,
    rewrite,
    substitute,
    subterms,
)
from .functions import filled, reduced
from .rules import Fact, new_fact, rule

MAX_WORK = 5_000_000  # of one expansion or enclosure
BITS = 80
CONTINUOUS = {"var", "abs", "max", "min", "pow"} | {op for op, row in FUNCTIONS.items() if row.smooth}
_SIDES = {"limit": (-1, 1), "limit_below": (-1,), "limit_above": (1,)}


def twin(t: Term) -> Term:
    """The formula which says that the value of the binder t exists."""
    return make(TWINS[t.op], *t.args, data=t.data)


def stated(facts: Sequence[Fact]) -> set[Term]:
    """The conjuncts of the facts and of their conditions, all of which hold where the facts do."""
    parts = [part for fact in facts for part in conjuncts(fact.formula)]
    return {TRUE} | {piece.plain for p in parts for whole in (p, *conditions(p)) for piece in conjuncts(whole)}


def _require_known(known: set[Term], *formulas: Term) -> None:
    require(all(part.plain in known for f in formulas for part in conjuncts(f)), "a side condition is not shown")


@rule
def conclude(general: Fact, values: Sequence[Term], facts: Sequence[Fact]) -> Fact:
    """If `forall x, y: H => A` holds, and at some terms H holds and A is defined, then A holds at them.

    As in `specialize`, A is true in the total reading. So a conjunct of A may show that later ones are defined.
    """
    formula, known = general.formula, stated(facts)
    for term in values:
        require(formula.op == "forall" and fits(term.sort, formula.data[1]) and not term.loose, "a value does not fit")
        formula = formula.args[0]
    formula = reduced(filled(formula, *values))
    if formula.op == "implies":
        hypothesis, formula = formula.args
        _require_known(known, hypothesis)
    for part in conjuncts(formula):
        _require_known(known, *conditions(part))
        known.add(part.plain)
    return new_fact(formula, "conclude", (general, values, facts), general, *facts)


def slope_of(t: Term) -> Term:
    """The formal derivative of the body of t, at its place."""
    require(t.op == "derivative", "this is no derivative")
    x = unused(REAL, t)
    return substitute(derivative(body_at(t, x), x), {x: t.args[1]})


def smoothness(t: Term) -> list[Term]:
    slope = slope_of(t)
    return [defined(t.args[1]), defined(body_at(t, t.args[1])), defined(slope)]


@rule
def differentiate(t: Term, facts: Sequence[Fact]) -> Fact:
    """Where a term and its formal derivative are both defined, that is its derivative."""
    _require_known(stated(facts), *smoothness(t))
    return new_fact(make("and", twin(t), make("eq", t, slope_of(t))), "differentiate", (t, facts), *facts)


def continuity_conditions(body: Term, x: Term) -> Term:
    """A formula such that the body is continuous in x on each set throughout which the formula holds."""
    moving = [t for t in subterms(body) if x in t.free]
    require(all(t.op in CONTINUOUS for t in moving), "a function is not known to be continuous")
    bases = [make("gt", t.args[0], number(0)) for t in moving if t.op == "pow" and x in t.args[1].free]  # 0^x jumps
    return conjunction(*conditions(body), *bases)


def continuous_between(t: Term, closed: bool) -> Term:
    """A formula which shows that the body of the integral t is continuous from its lower end up to its upper one."""
    x, (low, high) = unused(REAL, t), t.args[1:]
    needed = continuity_conditions(body_at(t, x), x)
    guard = make("and", make("le", low, x), make("le", x, high)) if closed else inside(low, x, high)
    return conjunction(make("le", low, high), *([] if needed is TRUE else [throughout(x, guard, needed)]))


@rule
def continuity(t: Term, facts: Sequence[Fact]) -> Fact:
    """A function that is continuous on the closed range of the integral t is integrable and has extremes there."""
    require(t.op == "integral" and all(end.sort in SCALARS for end in t.args[1:]), "this needs a bounded range")
    _require_known(stated(facts), continuous_between(t, closed=True))
    x = unused(REAL, t)
    span = make("and", make("le", t.args[1], x), make("le", x, t.args[2]))
    extremes = [bind(op, x, body_at(t, x), span) for op in ("greatest_exists", "least_exists")]
    return new_fact(conjunction(twin(t), *extremes), "continuity", (t, facts), *facts)


class Approach(Expander):
    """A variable that tends to a place from below (side -1) or above (1), as the term `x` in some y -> infinity."""

    def __init__(self, t: Term, place: Term, side: int, facts: Sequence[Fact], order: int, *others: Term) -> None:
        """The variable is that of the binder t. `others` are the further terms that will be asked about."""
        self.known, self.answers = stated(facts), dict[tuple[Term, bool], bool]()
        self.large = unused(t.data[1], t, place, *others, *(fact.formula for fact in facts), stem="@")
        super().__init__(context_of(fact.formula for fact in facts), atom_of(self.large), order)
        self.estimates: dict[Term, Term] = {}
        self.x = self.large if side < 0 else make("neg", self.large)
        if place is not (INFINITY if side < 0 else MINUS_INFINITY):
            require(place.sort in SCALARS and self.is_defined(place), "this place cannot be approached")
            self.x = make("add", place, make("div", number(side), self.large))
        for formula in (fact.formula for fact in facts):
            if formula.op == "forall" and formula.args[0].op == "implies" and fits(self.x.sort, formula.data[1]):
                self.estimate(*body_at(formula, self.x).args, *(fact.formula for fact in facts), t, *others)

    def estimate(self, guard: Term, formula: Term, *taken: Term) -> None:
        """If the guard holds for large y and gives `|S - A| <= B`, then S is A + B*u(y) for some bounded function u."""
        last = conjuncts(formula)[-1]
        if last.op == "le" and last.args[0].op == "abs" and last.args[0].args[0].op == "sub" and self.holds(guard):
            whole, main = last.args[0].args[0].args
            u = make("apply", unused(arrow(REAL, REAL), *taken, *self.estimates.values()), self.large)
            self.expansions[value(self.ctx, u)] = Expansion(ZERO, frozenset([ONE]))
            self.estimates[whole.plain] = self.estimated(make("add", main, make("mul", last.args[1], u)))
            self.known |= {part.plain for condition in conditions(last) for part in conjuncts(condition)}

    def estimated(self, t: Term) -> Term:
        return rewrite(t, lambda part, _: self.estimates.get(part.plain)) if self.estimates else t

    def expansion(self, t: Term) -> Expansion:
        require(self.is_defined(t), "a term is not shown to be defined near the place")
        return self.of(value(self.ctx, self.estimated(t)))

    def is_defined(self, t: Term) -> bool:
        return all(map(self.holds, conditions(t)))

    def holds(self, t: Term, true: bool = True) -> bool:
        """True only if, for all large y, the formula is defined and has this truth value."""
        if true and t.plain in self.known:
            return True
        if t.op == "not":
            return self.holds(t.args[0], not true)
        if t.op in CONNECTIVES:
            both, left, right = sides(t, true)
            if both:
                return self.holds(*left) and self.holds(*right)
            return self.holds(*left) or (self.is_defined(left[0]) and self.holds(*right))
        if (t, true) not in self.answers:
            self.answers[t, true] = t.op in (*RELATIONS, "true") and self.is_defined(t) and self.compares(t, true)
        return self.answers[t, true]

    def compares(self, t: Term, true: bool) -> bool:
        with tentatively():
            (fact,) = statements(self.ctx, self.estimated(t), true)
            # An infinite side acts as a large real in normal forms, but y would overtake that.
            if isinstance(fact, Comparison) and (
                self.y not in fact.variables or all(a.sort in SCALARS for a in t.args)
            ):
                signs = {">": (1,), ">=": (1,), "!=": (1, -1), "=": ()}[fact.relation]
                return self.shows(*fact) or self.sign(self.of(fact.poly)) in signs
        return False


@rule
@limited(MAX_WORK)
def eventually(t: Term, x: Term, formula: Term, facts: Sequence[Fact], order: int) -> Fact:
    """A formula in x holds close to the place of the limit t, if the dominant terms of its comparisons say so."""
    require(t.op in _SIDES and x.op == "var" and x.sort == t.data[1] and x not in t.args[1].free, "this is no approach")
    for side in _SIDES[t.op]:
        near = Approach(t, t.args[1], side, facts, order, formula)
        require(near.holds(substitute(formula, {x: near.x})), "the formula is not shown to hold near the place")
    result = close_to(BINDERS[t.op].region, t.args[1], x, formula)
    return new_fact(result, "eventually", (t, x, formula, facts, order), *facts)


@rule
@limited(MAX_WORK)
def tends(t: Term, limit: Term, facts: Sequence[Fact], order: int) -> Fact:
    """If each scale in the expansion of a term less a number tends to 0, then the term tends to that number."""
    require(t.op in _SIDES, "this is no limit")
    for side in _SIDES[t.op]:
        near = Approach(t, t.args[1], side, facts, order, limit)
        gap = near.expansion(make("sub", body_at(t, near.x), limit))
        require(near.tends_to_zero(gap), "the term is not shown to tend to this limit")
    return new_fact(make("and", twin(t), make("eq", t, limit)), "tends", (t, limit, facts, order), *facts)


def tails(t: Term) -> list[tuple[Term, int]]:
    """The places, each with a side, near which the body of t decides whether t exists."""
    if t.op == "integral":
        return [(t.args[1], 1), (t.args[2], -1)]
    require(t.op in (*_SIDES, "series", "infinite_product"), "this is no limit, integral, series or product")
    return [(t.args[1], side) for side in _SIDES[t.op]] if t.op in _SIDES else [(INFINITY, -1)]


def density(t: Term, place: Term, near: Approach, power: int) -> Expansion:
    """What the integral, series or product t adds up in y, times y*log(y)*log(log(y))^power. For a limit, its body."""
    body, y = body_at(t, near.x), near.large
    if t.op in _SIDES:
        return near.expansion(body)
    body = make("sub", body, number(1)) if t.op == "infinite_product" else body
    logs = make("mul", make("log", y), make("pow", make("log", make("log", y)), number(power)))
    return near.expansion(make("mul", make("div" if place.sort in SCALARS else "mul", body, y), logs))


@rule
@limited(MAX_WORK)
def converges(t: Term, facts: Sequence[Fact], order: int) -> Fact:
    """Bertrand's test: a series, a product or the integral of a continuous function converges if what it adds up is
    o(1/(y*log(y)*log(log(y))^2)) at each end."""
    require(t.op not in _SIDES, "this is a limit")
    _require_known(stated(facts), defined(twin(t)), continuous_between(t, False) if t.op == "integral" else TRUE)
    for place, side in tails(t):
        near = Approach(t, place, side, facts, order)
        require(near.tends_to_zero(density(t, place, near, 2)), "the tail is not shown to be small")
    return new_fact(twin(t), "converges", (t, facts, order), *facts)


@rule
@limited(MAX_WORK)
def diverges(t: Term, tail: int, facts: Sequence[Fact], order: int) -> Fact:
    """A series or an integral diverges if, at one end, what it adds up times y*log(y)*log(log(y)) tends to +inf or to
    -inf. And a term that tends to one of those has no limit."""
    require(t.op != "infinite_product" and 0 <= tail < len(tails(t)), "there is no such tail")
    _require_known(stated(facts), defined(twin(t)), make("lt", *t.args[1:]) if t.op == "integral" else TRUE)
    place, side = tails(t)[tail]
    near = Approach(t, place, side, facts, order)
    size = density(t, place, near, 1)
    require(near.sign(size) and near.tends_to_zero(near.power(size, -1)), "the tail is not shown to be large")
    return new_fact(make("not", twin(t)), "diverges", (t, tail, facts, order), *facts)


def piece_of_integral(t: Term, start: Fraction, stop: Fraction, order: int) -> arb:
    """Encloses the part of an integral between two fractions of its range, by Taylor's theorem or else by intervals."""
    s, (low, high) = unused(REAL, t), t.args[1:]
    v, width = atom_of(s), make("sub", high, low)
    span = Context({v: intervals.between(start, stop, is_open=True)})
    p = value(span, make("mul", width, body_at(t, make("add", low, make("mul", width, s)))))
    radius = ball((stop - start) / 2)
    with tentatively():
        last = coefficients(evaluate(p, {v: arb_series([ball(start).union(ball(stop)), 1])}), order + 1)[order]
        terms = coefficients(evaluate(p, {v: arb_series([ball((start + stop) / 2), 1])}), order)
        terms.append(arb(0, last.abs_upper()))
        return sum((2 * terms[k] * radius ** (k + 1) / (k + 1) for k in (*range(0, order, 2), order)), arb(0))
    least, most = span.range(p)
    require(least.finite and most.finite, "the integrand is not shown to be bounded")
    return arb(ball(Fraction(least.num, least.den)).union(ball(Fraction(most.num, most.den))) * 2 * radius)


@rule
@limited(MAX_WORK)
def quadrature(t: Term, cuts: Sequence[Term], order: int, bounds: Sequence[Term], facts: Sequence[Fact]) -> Fact:
    """An integral with its ends in order lies between two numbers, if the sum of enclosures of its pieces does."""
    require(t.op == "integral" and not t.free and len(bounds) == 2, "this needs a closed integral and two bounds")
    require(all(x.op == "num" for x in (*cuts, *bounds)), "the cuts and bounds must be numerals")
    _require_known(stated(facts), defined(t), make("lt", *t.args[1:]))
    pieces = list(pairwise([Fraction(0), *(Fraction(int(x.data.p), int(x.data.q)) for x in cuts), Fraction(1)]))
    require(all(start < stop for start, stop in pieces), "the cuts are not in order")
    with precision(BITS, order + 1):
        whole = sum((piece_of_integral(t, start, stop, order) for start, stop in pieces), arb(0))
        require(arb(bounds[0].data) < whole and whole < arb(bounds[1].data), "the enclosure is not within the bounds")
    result = make("and", make("lt", bounds[0], t), make("lt", t, bounds[1]))
    return new_fact(result, "quadrature", (t, cuts, order, bounds, facts), *facts)

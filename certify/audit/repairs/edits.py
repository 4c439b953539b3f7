"""Small changes that might make a false claim true, each with a measure of its size. Nothing here is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from itertools import permutations
from math import log
from typing import NamedTuple

from ...algebra.building import ONE, ZERO, plus, rounded, times, with_argument
from ...kernel.printing import show
from ...kernel.scalar import defined
from ...kernel.scalar.domains import conditions
from ...kernel.terms import BINDERS, INTEGER, RELATIONS, SCALARS, Claim, Term, make, substitute, subterms, variable
from ...numeric.balls import number_of
from ..constants.effort import Effort
from ..constants.landscape import Problem
from ..constants.optimum import closed_form, guesses
from ..constants.peaks import highest

K = variable("?K")
MAX_NUMBERS = 8
EXPONENT = 1.2  # the size of changing one, which is done only to a simple fraction
SHORT = 16  # characters of a closed form that reads better than four digits
WEAKER = {"lt": ["le"], "gt": ["ge"], "eq": ["le", "ge"]}
SIGNS = {"lt": "<", "gt": ">", "le": "<=", "ge": ">=", "eq": "=", "add": "+", "sub": "-"}
Place = tuple[Term, float, Callable[[Term], Term]]


class Edit(NamedTuple):
    """A size is on the scale of log(new constant/old constant)."""

    size: float
    formula: Term  # as written
    change: str
    condition: Term | None = None
    constant: tuple[Term, Term] | None = None  # a named constant, and its new value
    place: Term | None = None  # the formula with K for the number that changes


class Fault(NamedTuple):
    written: Term
    expand: Callable[[Term], Term]  # puts in the abbreviations and the constants' values
    hypotheses: tuple[Term, ...]
    witness: Mapping[Term, Term]
    constants: Mapping[Term, Term] = {}  # the named ones that may be changed, with their values
    linked: bool = False  # its left side is the right side of the link above
    followed: Callable[[Term], Iterable[Claim]] = lambda goal: ()  # a goal with the earlier steps' bounds put in

    @property
    def goal(self) -> Term:
        return self.expand(self.written)


class Lead(NamedTuple):
    """Edits of at least this size, which take a search to work out."""

    size: float
    edits: Callable[[], Iterable[Edit | Lead]]


def _reluctance(t: Term, position: int) -> float:
    """A slip is likeliest in a coefficient. The left side of a step is usually copied from the line above."""
    number = t.args[position].op == "num"
    if t.op == "pow":
        return EXPONENT if position else 0.4 if number else 0.03
    if t.op in ("add", "sub"):
        return 0.3 if number else 0.02
    return 0.6 if t.op in RELATIONS and position == 0 else 0.03 * (len(t.args) == 1)


def _places(t: Term, size: float = 0) -> Iterator[Place]:
    """Each subterm, with how reluctant one is to change it, and the function that puts another in its place."""
    yield t, size, lambda new: new
    for i, arg in enumerate(t.args) if t.op not in BINDERS | {"apply", "binomial", "factorial"} else ():
        for part, total, put in _places(arg, size + _reluctance(t, i)):
            yield part, total, partial(_inside, t, i, put)


def coefficients(formula: Term) -> list[tuple[Term, Callable[[Term], Term]]]:
    """Its numbers but for exponents, the likeliest to be wrong first, each with the way to put another in its place."""
    places = sorted(_places(formula), key=lambda place: place[1])
    return [(part, put) for part, size, put in places if part.op == "num" and size < EXPONENT]


def _inside(t: Term, position: int, put: Callable[[Term], Term], new: Term) -> Term:
    return with_argument(t, position, put(new))


@lru_cache(maxsize=256)  # carrying a repair forward meets the same steps again
def _values(claim: Claim, sign: int, seconds: float, whole: bool = False) -> list[Term]:
    """The least (sign 1) or greatest K for which a claim seems to hold, and then values with more room."""
    peak = highest(Problem(claim, K, sign), seconds / 10)
    if peak is None or peak.height is None or not abs(peak.height) < 10**30:
        return []
    exact = closed_form(peak)
    if whole:
        return guesses(None, peak.height, sign, whole)
    if exact and (exact is ZERO or claim.goal.op == "eq"):
        return [exact]
    readable = exact and len(show(exact)) <= SHORT
    values = [*([exact] if exact and readable else []), *(rounded(sign * peak.height, d, sign) for d in (4, 2))]
    # The search stops short on a ragged peak, such as rounding makes, and the truth is then often a round number.
    return list(dict.fromkeys([*values, rounded(sign * peak.height, 1, sign)]))


def _distance(old: Term, new: Term) -> float:
    if old is ZERO:
        return 0.5 + log(1 + abs(float(number_of(new))))
    ratio = number_of(new) / number_of(old)
    return abs(float(ratio.log())) if ratio > 0 else 4.0 if new is ZERO else 12.0


def _helpful(fault: Fault, goal: Term, old: Term) -> list[int]:
    """The sides on which K may be bounded: below (1) if raising it helps at the witness."""
    if goal.op not in RELATIONS or not fault.witness:
        return [1, -1]
    here, there = (substitute(make("abs", make("sub", *goal.args)), {K: plus(old, h)}) for h in (0, Fraction(1, 10**9)))
    change = number_of(make("sub", there, here), {v: x for v, x in fault.witness.items() if v.sort in SCALARS})
    return [1] if change < 0 else [-1] if change > 0 else [1, -1] if change.is_finite() else []


def _retuned(
    fault: Fault, put: Callable[[Term], Term], old: Term, size: float, change: str, effort: Effort
) -> Iterator[Edit | Lead]:
    """Other numbers where `old` stands. A value that is not the best counts as a little further away."""
    goal = fault.expand(put(K))

    def allowed(new: Term) -> bool:
        idle = new is old or (new is ZERO and ZERO in subterms(put(new)))
        return not idle and (size < EXPONENT or (new.op == "num" and new.data.q <= 4))

    def edits(claim: Claim, sign: int) -> Iterator[Edit]:
        values = _values(claim, sign, effort.seconds)
        if values and (goal.op == "eq" or not sign * (number_of(values[-1]) - number_of(old)) < 0):
            for i, new in enumerate(filter(allowed, values)):
                # A round number that is exactly tight is very likely the one that was meant.
                meant = goal.op == "eq" or (not i and new.op == "num" and new.data.q <= 4)
                total = size + _distance(old, new) / (4 if meant else 1) + 0.04 * i + 0.05 * (not meant)
                total += 0.2 * (old is ONE and not meant)
                yield Edit(total, put(new), f"{change} {show(new)}", place=put(K))

    for sign in _helpful(fault, goal, old):
        found = list(edits(Claim(fault.hypotheses, goal), sign))
        yield from found
        # What the hypotheses allow may be hard to prove, where what the earlier steps allow is easy.
        for claim in fault.followed(goal) if found and goal.op != "eq" else ():
            yield Lead(found[0].size + 0.02, partial(edits, claim, sign))


def _of_named(fault: Fault, var: Term, effort: Effort) -> Iterator[Edit]:
    """A named constant changes throughout the proof."""
    put: dict[Term, Term] = {}

    def changed(new: Term) -> Term:
        put[formula := substitute(fault.written, {var: new})] = new
        return formula

    for edit in _retuned(fault, changed, fault.constants[var], -0.1, f"{var.name} becomes", effort):
        if isinstance(edit, Edit):
            yield edit._replace(constant=(var, put[edit.formula]))


def of_constants(fault: Fault, effort: Effort, form: bool = True, inner: bool = True) -> Iterator[Edit | Lead]:
    """A weaker relation, another number in one place, another sign, or a new factor.

    Signs and exponents change only if the `form` may, and only `inner` allows a new factor inside a side.
    """
    written = fault.written
    for op in WEAKER.get(written.op, ()):
        yield Edit(2 * (written.op == "eq"), make(op, *written.args), f"{SIGNS[written.op]} becomes {SIGNS[op]}")
    places = sorted(_places(written), key=lambda place: place[1])
    if fault.linked and written.op in RELATIONS:
        places = [place for place in places if place[0] is written or place[2](K).args[0] is written.args[0]]
    for var in dict.fromkeys(t for t, _, _ in places if t in fault.constants):
        yield Lead(0, partial(_of_named, fault, var, effort))
    for old, size, put in [place for place in places if place[0].op == "num" and (form or place[1] < EXPONENT)][
        :MAX_NUMBERS
    ]:
        yield Lead(size, partial(_retuned, fault, put, old, size, f"{show(old)} becomes", effort))
    for t, size, put in [place for place in places if form and place[0].op in ("add", "sub")][:MAX_NUMBERS]:
        other = "sub" if t.op == "add" else "add"
        change = f"{SIGNS[t.op]} becomes {SIGNS[other]} before {show(t.args[1])}"
        yield Edit(size + (0 if written.op == "eq" else 2.5), put(make(other, *t.args)), change)
    for t, size, put in list(_bare(places))[:MAX_NUMBERS]:
        if inner or t is written.args[-1]:
            change = f"{'the right side' if t is written.args[-1] else show(t)} is multiplied by"
            yield Lead(size, partial(_retuned, fault, partial(_scaled, put, t), ONE, size, change, effort))


def _bare(places: Iterable[Place]) -> Iterator[Place]:
    """The right side, and the summands and arguments without a coefficient, from which one may have been dropped."""
    for t, size, put in places:
        for i, arg in enumerate(t.args):
            side = t.op in RELATIONS and i == 1 and arg.sort in SCALARS and arg.op != "num"
            part = t.op in ("add", "sub", "exp", "log") and arg.op not in ("add", "sub") and not _has_coefficient(arg)
            if (side or part) and size < 0.5:
                yield arg, size + 0.5 + 0.05 * part, lambda new, t=t, i=i, put=put: put(with_argument(t, i, new))  # type: ignore[misc]


def _has_coefficient(t: Term) -> bool:
    return t.op == "num" or (t.op in ("mul", "div", "neg") and any(map(_has_coefficient, t.args)))


def _scaled(put: Callable[[Term], Term], t: Term, factor: Term) -> Term:
    return put(times(factor, t))


def _bounds(fault: Fault, var: Term, sign: int, size: float, effort: Effort) -> Iterator[Edit]:
    """Lower (sign 1) or upper bounds on a variable. One is larger the more it gives up beyond the witness."""
    ops, whole = ("ge", "gt") if sign > 0 else ("le", "lt"), var.sort == INTEGER
    claim = Claim((*fault.hypotheses, make(ops[0], var, K)), fault.goal)
    for i, bound in enumerate(_values(claim, sign, effort.seconds, whole)):
        away = log(1 + abs(float(number_of(bound) - number_of(fault.witness[var]))))
        away += 6 * (bound.sort != INTEGER)  # a paper rarely forgets a condition such as x >= 0.6839
        for j, op in enumerate(ops[: 1 if whole or i else 2]):
            yield Edit(size + 0.15 * away + 0.02 * i + 0.01 * j, fault.written, "", make(op, var, bound))


def of_conditions(fault: Fault, effort: Effort) -> Iterator[Edit | Lead]:
    """A bound on one variable, an order between two, or that the claim is defined."""
    goal = fault.goal
    # A bound on a real variable that is one whole side would only restate the claim.
    alone = (
        [a for a, b in permutations(goal.args) if a not in b.free and a.sort != INTEGER] if goal.op in RELATIONS else []
    )
    variables = [var for var in Claim((), goal).variables if var in fault.witness and var not in alone]
    sized = [*((0.7, part) for part in conditions(goal)), (3, defined(goal))]
    sized += [(1.7, make("le", *pair)) for pair in permutations(variables[:4], 2)]
    for var in variables:
        whole, here = var.sort == INTEGER, fault.witness[var]
        if whole or here is ZERO:
            sized.append((0.1, make("ge", var, plus(here, 1)) if whole else make("gt", var, here)))
        sized += [(0.5, make("ne", var, here)), (0.55, make("ge", var, ZERO)), (0.56, make("gt", var, ZERO))]
        for sign, size in ((1, 0.1 if whole else 0.6), (-1, 1.8)):  # losing all the large values is a last resort
            yield Lead(size, partial(_bounds, fault, var, sign, size, effort))
    yield from (Edit(size, fault.written, "", condition) for size, condition in sized)

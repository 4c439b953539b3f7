"""At each point of a claim's domain, the value of the constant at which the claim starts to fail there.

That value, with its sign turned for a constant that is maximised, is the point's *height*: the best constant is the
supremum of the heights. They are computed with Arb, because the supremum is so often a limit 0/0 that floating point
would drown in rounding errors.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from flint import arb, ctx

from ...algebra.building import ZERO
from ...algebra.convert import term_of
from ...algebra.polys import collect
from ...algebra.solving import root
from ...kernel.errors import Rejected
from ...kernel.scalar import defined
from ...kernel.scalar.context import Context
from ...kernel.scalar.translation import atom_of, statements, value
from ...kernel.terms import INTEGER, RELATIONS, Claim, Term, make, variable
from ...numeric.axes import Axis, coordinate_of, value_at
from ...numeric.balls import Evaluator, number_of, values_at
from ...numeric.budget import charge
from ..results import Direction
from .regions import Region, cases, regions, resting

S = variable("?s")  # the parameter of a family of points, which tends to infinity
FAR = 10**40  # stands in for infinity
REACH = 92  # log(FAR), the largest coordinate
MAX_SUMMANDS = 300
LADDER = sorted({0.0} | {s * 2.0 ** (t * k) for s in (1, -1) for t in (1, -1) for k in (0, 1, 2, 4, 8, 20, 60, 140)})
SIGNS = {"minimize": 1, "maximize": -1}
DIRECTIONS: dict[int, Direction] = {1: "minimize", -1: "maximize"}

Site = dict[Term, Term | arb]  # for each variable a coordinate, or a term in S and the variables before it


class Problem(NamedTuple):
    """The claim must hold for all values of its variables but the constant and those that are `given` values."""

    claim: Claim
    constant: Term
    sign: int  # 1 to minimise, -1 to maximise
    given: Mapping[Term, Term] = {}

    @property
    def variables(self) -> list[Term]:
        return [v for v in self.claim.variables if v is not self.constant and v not in self.given]


class Threshold(NamedTuple):
    """A comparison that involves the constant. It holds where `margin` is positive."""

    margin: Term
    root: Term | None = None  # the constant's value where the margin is 0, if it can be isolated
    slope: Term | None = None  # has the sign of the margin's derivative there; None for an equation
    linear: bool = False


def _threshold(context: Context, formula: Term, constant: Term) -> Threshold:
    left, right = formula.args if formula.op in ("gt", "ge") else formula.args[::-1]
    margin = make("sub", left, right)
    for known in (context, context.add(statements(context, make("gt", constant, ZERO)))):
        try:
            p, c = value(known, margin), atom_of(constant)
            if found := root(known, p, c):
                slope = None if formula.op == "eq" else term_of(found.slope)
                return Threshold(margin, term_of(found.value), slope, collect(p, c).keys() <= {(), ((c, 1),)})
        except Rejected:
            continue
    return Threshold(margin)


def _crossing(f: Callable[[arb], arb], start: int, bits: int) -> arb | None:
    """A point at which f turns from positive or undefined to negative, looked for outward from `start`."""
    position = LADDER.index(start)
    a, fa = arb(start), f(arb(start))
    step = -1 if fa < 0 else 1
    while 0 <= (position := position + step) < len(LADDER):
        b = arb(LADDER[position])
        if ((fb := f(b)) < 0) != (fa < 0):
            break
        a, fa = b, fb
    else:
        return None
    if a.is_zero() or b.is_zero():
        return arb(0)
    size = abs(fa).max(abs(fb))
    for turn in range(bits + 80):  # the Illinois method, which bisects while the ends are far apart or undefined
        width = abs(b - a)
        if width < (abs(a) + abs(b)) * arb(2) ** (-bits - 4):
            break
        near = fa.is_finite() and fb.is_finite() and width < abs(a).min(abs(b)) and turn % 8 < 7
        c = (b - fb.mid() * (b - a) / (fb.mid() - fa.mid()) if near else a * (b / a).sqrt()).mid()
        if abs(fc := f(c)) > 1000 * size:  # a pole
            return None
        if fc.is_finite() and fc.contains(0):
            blur = arb(0, (fc.rad() * width / abs(fb - fa)).upper())
            return c if fc.is_zero() else c + blur
        a, fa, b, fb = (a, fa / 2, c, fc) if (fc < 0) == (fb < 0) else (b, fb, c, fc)
    return a.union(b)


class Landscape:
    """The heights over one region of a problem."""

    def __init__(self, problem: Problem, region: Region, thresholds: list[Threshold]) -> None:
        self.problem, self.region, self.axes, self.thresholds = problem, region, region.axes, thresholds
        self.bits = 64  # to which a height must be known
        self.work = 0  # subterms evaluated so far

    def ends(self, axis: Axis, values: Evaluator) -> tuple[arb | None, arb | None]:
        lows, highs = ([values.value(bound.term) for bound in bounds] for bounds in (axis.lows, axis.highs))
        return max(lows, key=arb.mid, default=None), min(highs, key=arb.mid, default=None)

    def _given(self, s: arb | int) -> Evaluator:
        return Evaluator(values_at(self.problem.given).known | {S: arb(s)}, MAX_SUMMANDS)

    def place(self, site: Site, s: arb | int = FAR) -> Evaluator:
        values = self._given(s)
        for axis in self.axes:
            u = site[axis.variable]
            if isinstance(u, Term):
                x = values.value(u)
            else:
                x = value_at(u, *self.ends(axis, values), axis.variable.sort == INTEGER)
            values.known[axis.variable] = x
        return values

    def site_of(self, point: Mapping[Term, Term]) -> Site:
        """Coordinates for a point, or for one just inside if it lies on a boundary."""
        values, site = self._given(FAR), Site()
        for axis in self.axes:
            x = values.known[axis.variable] = values.value(point.get(axis.variable, ZERO))
            site[axis.variable] = axis.value or coordinate_of(
                x, *self.ends(axis, values), axis.variable.sort == INTEGER
            )
        return site

    def _levels(self, values: Evaluator) -> Iterator[tuple[arb | None, bool, Threshold]]:
        """For each comparison its height, and whether the claim fails below it and not above."""
        constant, sign = self.problem.constant, self.problem.sign
        fixed = {t: x for t, x in values.known.items() if t.op == "var"}

        def at(c: arb, t: Term) -> arb:
            inner = Evaluator(fixed | {constant: c}, MAX_SUMMANDS)
            x = inner.value(t)
            self.work += inner.work
            return x

        for threshold in self.thresholds:
            margin, solved, slope, linear = threshold
            if solved is None:
                yield _crossing(lambda h, t=margin: at(sign * h, t), sign, self.bits), True, threshold  # type: ignore[misc]
            else:
                c = values.value(solved)
                rate = arb(-sign) if slope is None else at(c, slope) if constant in slope.free else values.value(slope)
                # Squaring a negative side makes up a root. And nobody who divides by a constant means a negative one.
                spurious = not linear and (at(c, margin) != 0 or (c < 0 and constant in defined(margin).free))
                yield None if spurious else arb("nan") if rate.contains(0) else sign * c, not sign * rate > 0, threshold

    def _height(self, values: Evaluator) -> tuple[arb, Threshold] | None:
        """None where the claim has no threshold, and NaN where more digits might give one."""
        for formula in self.region.formulas:
            if not (met := values.meets(formula)):
                return None if met is False else (arb("nan"), self.thresholds[0])
        levels = list(self._levels(values))
        tops = [(h, threshold) for h, is_top, threshold in levels if is_top and h is not None]
        if len(tops) < sum(is_top for _, is_top, _ in levels) or not tops:
            return None
        top = min(tops, key=lambda pair: pair[0].mid())
        return None if any(h is not None and h > top[0] for h, is_top, _ in levels if not is_top) else top

    def measured(self, site: Site, s: arb | int = FAR) -> tuple[arb, Threshold] | None:
        """The height at a site, with the comparison that sets it."""
        for precision in (128 + self.bits + 400 * (isinstance(s, int) and s > FAR), 1024 + 6 * self.bits):
            with ctx.workprec(precision):
                values = self.place(site, s)
                found = self._height(values)
                self.work += values.work * (1 + precision // 400)
                charge(8 * values.work * (1 + precision // 400))
                if found is None or (found[0].is_finite() and found[0].rel_accuracy_bits() >= self.bits):
                    return found
        return (arb(0), found[1]) if found and found[0].contains(0) and found[0].rad() < arb("1e-100") else None

    def height(self, site: Site, s: arb | int = FAR) -> arb | None:
        found = self.measured(site, s)
        return None if found is None else found[0]


def landscapes(problem: Problem) -> Iterator[Landscape]:
    """One for each way in which the claim can fail."""
    constant, claim = problem.constant, problem.claim
    signs = {var: number_of(t) for var, t in problem.given.items()}
    known = [make("gt" if x > 0 else "lt", var, ZERO) for var, x in signs.items() if x != 0]
    for formulas in cases([*claim.assumptions, make("not", claim.goal)], constant):
        involved = [f for f in formulas if constant in f.free]
        if involved and all(f.op in RELATIONS for f in involved):
            for region in regions(tuple(f for f in formulas if f not in involved), problem.variables, known):
                thresholds = [_threshold(region.context, f, constant) for f in involved]
                yield Landscape(problem, resting(region, {v for f in involved for v in f.free}), thresholds)

"""Goals in one variable: cut away the tight points and hard ends, where enclosures fail and derivatives work."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import floor, log2

import numpy as np

from ...algebra.polys import at, atoms, is_smooth, weight
from ...kernel.scalar.calculus import derivative
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.factoring import is_zero
from ...kernel.scalar.polynomials import ONE, Atom, Poly, constant
from ...kernel.scalar.sequents import Sequent
from ..budget import METER
from ..forms import Form, forms
from ..isolating import Solved, bounds
from ..plans import Plan
from .boxes import is_bounded
from .derivative import Slide, slide_if_possible
from .univariate import enclosure, grid, hard_ends, only_variable, vanishes_at

MAX_ORDER = 13  # of a zero at an end


def _simple_number(x: float, y: float) -> Fraction:
    """A short number strictly between two different floats."""
    low, high = sorted((Fraction(x), Fraction(y)))
    step: Fraction = Fraction(2) ** (floor(log2(max(abs(x), abs(y)))) + 1)
    while (low // step + 1) * step >= high:
        step /= 2
    return (low // step + 1) * step


def _cut_at(s: Sequent, v: Atom, x: Fraction) -> Plan:
    return Plan(s, "treat {} below and above {} apart", v.poly, constant(x)).cases(Comparison(v.poly - x, ">="), 1)


def _tight_point(s: Sequent, v: Atom) -> Fraction | None:
    """A simple number inside the range at which the goal is 0, or which the variable avoids."""
    points = grid(s, v)
    x, margin = points.values[v], np.abs(points.of(s.goal.poly)[0])
    guesses = [Fraction(0), Fraction(1)]
    if (found := enclosure(s, v)) and found[1]:
        guesses.append(found[1][0][1].limit_denominator(1000))
    dips = x[1:-1][(margin[1:-1] < margin[:-2]) & (margin[1:-1] <= margin[2:]) & (np.abs(x[1:-1]) < 50)]
    guesses += [Fraction(dip).limit_denominator(6) for dip in dips[:40]]
    inside = (guess for guess in dict.fromkeys(guesses) if x[0] < guess < x[-1])
    return next((q for q in inside if vanishes_at(s, v, q) or s.ctx.evident(Comparison(v.poly - q, "!="))), None)


def _dominated(s: Sequent, v: Atom) -> Iterator[Plan]:
    """Far out, one term may evidently outweigh the others. That is the only way past a sine's oscillation."""
    choices = forms(s, v) or [Form(v, ONE, s.goal.poly, ONE)]
    for side, end in zip((-1, 1), s.ctx.range(v.poly), strict=True):
        for test in () if end[1] else (Comparison(v.poly * side - 2**k, ">=") for k in (0, 1, 2, 3, 5, 7, 10)):
            tail = s.ctx.add([test])
            form = next((f for f in choices if tail.evident(Comparison(f.goal, s.goal.relation))), None)
            if form and not tail.absurd:
                plan = Plan(s, "one term outweighs the others for large {}", v.poly)
                form.divide(plan if s.ctx.evident(test) else plan.split(test)[0])
                yield plan.priced(1)
                break


def _steady_stretch(s: Sequent, form: Form, upper: bool) -> Fraction | None:
    """A point such that the derivative keeps its sign from there to one end, with room to spare."""
    points, step = grid(s, form.v), -1 if upper else 1
    signs, places = points.signs(form.slope)[::step], points.values[form.v][::step]
    clear = np.flatnonzero(signs)
    turns = clear[signs[clear] != signs[clear[:1]]]
    steady = clear[clear < turns[0]] if len(turns) else clear[: len(clear) * 2 // 3 + 1]
    if len(steady) <= 3:
        return None
    last = steady[-1] - min(len(steady) // 2, 3 if s.ctx.range(form.v.poly)[upper][1] else 10)
    return _simple_number(places[last - 1], places[last]) if places[last - 1] != places[last] else None


def cut(s: Sequent) -> Iterator[Plan]:
    v = only_variable(s)
    if v is None or grid(s, v).fails(s.goal).any():
        return
    whole_line = not any(end[1] for end in s.ctx.range(v.poly))
    if (x := _tight_point(s, v)) is not None or whole_line:
        yield _cut_at(s, v, x or Fraction(0))
        return
    yield from _dominated(s, v)
    hard = hard_ends(s, v)
    upper = hard[1]
    for form in forms(s, v)[:3] if any(hard) else ():
        if (x := _steady_stretch(s, form, upper)) is not None:
            plan = _cut_at(s, v, x)
            if slide_if_possible(plan.children[-2 if upper else -1], v, form.divisor):
                yield plan


def _slopes(s: Sequent, v: Atom, end: Solved) -> list[Poly]:
    """The derivatives away from an end, up to the first that does not vanish there."""
    found = [s.goal.poly]
    while len(found) <= MAX_ORDER and is_zero(at(s.ctx, found[-1], v, end.value)):
        found.append(derivative(found[-1], v) * (-1 if end.upper else 1))
        METER.spend(2 * weight(found[-1]))
    return found[1:]


def _flat_at(s: Sequent, v: Atom, end: Solved) -> Plan | None:
    """Where the goal vanishes to some order at an end, slide that often, as far as the last derivative is positive."""
    slopes, side, points = _slopes(s, v, end), -1 if end.upper else 1, grid(s, v)
    if len(slopes) < 2:
        return None
    signs, places = points.signs(slopes[-1])[::side], points.values[v][::side]
    good = int(np.argmax(np.append(signs, -1) < 0))
    reach = side * min(abs(places[good - 1] - places[0]), 4 * max(1, abs(places[0])))
    if good < 8 or places[0] + 0.7 * reach == places[0] + 0.95 * reach:
        return None
    node = Plan(s, f"the margin vanishes to order {len(slopes)} at {{}} = {{}}", v.poly, end.value)
    if good < len(signs) or not is_bounded(s, v):
        x = _simple_number(places[0] + 0.7 * reach, places[0] + 0.95 * reach)
        far, node = node.split(Comparison((v.poly - x) * side, ">="))
        far.cost = 1
    for slope in slopes:
        here = node.sequent
        if node.root.failed or here.ctx.evident(here.goal):
            break
        v = only_variable(here) or v  # an integer has become a real
        if (start := next((b for b in bounds(here, v, end.upper) if b.value == end.value), None)) is None:
            return None
        node = Slide(Form(v, ONE, here.goal.poly, slope * side), side, start, here.goal.relation == ">").apply(node)
    node.cost = 0
    return node


def flat_waves(s: Sequent) -> Iterator[Plan]:
    """Sines and cosines never leave a derivative, so there is no better form to look for first."""
    g, v = s.goal.poly, only_variable(s)
    if v and is_smooth(g, v) and any(a.op in ("sin", "cos") and a.variables for a in atoms(g)):
        ends = bounds(s, v, False)[:1] + bounds(s, v, True)[:1]
        yield from filter(None, (_flat_at(s, v, end) for end in ends if not end.value.variables))

"""Bisection of a bounded box, with an enclosure on each piece."""

from __future__ import annotations

from fractions import Fraction

from flint import arb, arb_series

from ...errors import Rejected, require, tentatively
from .. import intervals
from ..calculus import derivative
from ..context import Comparison, Context
from ..enclosures import Known, ball, coefficients, evaluate, precision
from ..polynomials import Atom, Poly
from ..sequents import Sequent
from ..work import remembered, spend

MAX_COMPARED = 16  # boxes of one step, evenly spread, on which Arb is compared with mpmath
Box = tuple[tuple[Atom, Fraction, Fraction], ...]


def whole_box(s: Sequent, variables: tuple[Atom, ...]) -> Box:
    require(len(set(variables)) == len(variables) and all(v.op == "var" for v in variables), "a box needs variables")
    spans = [s.ctx.range(v.poly) for v in variables]
    require(all(x.low.finite and x.high.finite for x in spans), "a variable is not bounded")
    return tuple(
        (v, Fraction(x.low.num, x.low.den), Fraction(x.high.num, x.high.den))
        for v, x in zip(variables, spans, strict=True)
    )


def halves(box: Box, axis: int) -> tuple[Box, Box]:
    """Cut in the middle; a side that spans many binary orders is cut at a middle one."""
    v, low, high = box[axis]
    near, far = sorted((abs(low), abs(high)))
    middle = (low + high) / 2
    if low * high > 0 and far > 8 * near:
        middle = near * 2 ** (int(far / near).bit_length() // 2) * (1 if low > 0 else -1)
    return (*box[:axis], (v, low, middle), *box[axis + 1 :]), (*box[:axis], (v, middle, high), *box[axis + 1 :])


def _taylor(p: Poly, v: Atom, low: Fraction, high: Fraction, order: int) -> arb:
    """A lower bound: the Taylor polynomial at the centre, with Lagrange's remainder over the whole piece."""
    radius = ball((high - low) / 2)
    terms = coefficients(evaluate(p, {v: arb_series([ball((low + high) / 2), 1])}), order)
    terms.append(coefficients(evaluate(p, {v: arb_series([ball(low).union(ball(high)), 1])}), order + 1)[order])
    fall = arb(0)
    for k in range(order, 0, -1):  # by Horner's rule; a positive term of even order lowers nothing
        harmless = k % 2 == 0 and terms[k] > 0
        fall = (fall + (0 if harmless else terms[k].abs_upper())) * radius
    return terms[0] - fall


def _mean_value(p: Poly, box: Box) -> arb:
    """A lower bound: the mean value theorem, on the lowest face in each direction in which p is monotone."""
    known: Known = {v: ball(low).union(ball(high)) for v, low, high in box}
    if (plain := evaluate(p, known)) > 0:
        return arb(plain)
    centre: Known = {}
    face, fall = [], arb(0)
    for v, low, high in box:
        slope = evaluate(derivative(p, v), known) if low < high else arb(0)
        if slope > 0:
            face.append((v, low, low))
        elif slope < 0:
            face.append((v, high, high))
        else:
            face.append((v, low, high))
        centre[v], fall = ball((low + high) / 2), fall + slope.abs_upper() * ball((high - low) / 2)
    return _mean_value(p, tuple(face)) if tuple(face) != box else arb(evaluate(p, centre) - fall)


@remembered(1 << 15)
def holds_on(fact: Comparison, box: Box, order: int, bits: int) -> bool:
    """Whether an enclosure shows that the fact holds wherever it is defined in the box."""
    p, relation = fact
    with tentatively(), precision(bits, order + 1):  # a piece on which p is not smooth is left to intervals
        smooth = _taylor(p, *box[0], order) if len(box) == 1 and order else _mean_value(p, box)
        if smooth > 0 and relation != "=":
            return True
        if len(box) > 1 and smooth.is_finite():
            return False
    return Context({v: intervals.between(low, high) for v, low, high in box}).evident(fact)


def enclose(s: Sequent, variables: tuple[Atom, ...], tree: tuple[int, ...], order: int, bits: int) -> list[Sequent]:
    """If boxes cover the variables' ranges, and on each the goal holds or a statement fails, then the goal holds.

    `tree` lists the cuts in preorder: k >= 0 halves axis k, -1 settles the goal, and -2 - j breaks statement j.
    """
    boxes, leaves = [whole_box(s, variables)], []
    for node in tree:
        require(boxes and -2 - len(s.ctx.statements) < node < len(variables), "the tree does not fit the box")
        box = boxes.pop()
        spend(10 * len(box))
        if node >= 0:
            boxes += reversed(halves(box, node))
            continue
        known = s.goal.negated if node == -1 else s.ctx.statements[-2 - node]
        if not (isinstance(known, Comparison) and fails_on(known, box, order, bits)):
            raise Rejected("an enclosure does not settle its box")
        leaves.append((known.poly, box))
    require(not boxes, "the boxes do not cover the range")
    for p, box in leaves[:: 1 + len(leaves) // MAX_COMPARED]:
        with tentatively(), precision(bits):  # only a disagreement with mpmath, at the box's centre, matters here
            evaluate(p, {v: ball((low + high) / 2) for v, low, high in box}, compared=True)
    return []


def fails_on(fact: Comparison, box: Box, order: int, bits: int) -> bool:
    sides = [Comparison(fact.poly, ">"), Comparison(-fact.poly, ">")] if fact.relation == "=" else [fact.negated]
    return any(holds_on(side, box, order, bits) for side in sides)

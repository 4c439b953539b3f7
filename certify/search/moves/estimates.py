"""Classical estimates in one variable, for functions of long arguments. Each is proved afresh where it is used."""

from __future__ import annotations

from collections.abc import Iterator

from ...algebra.polys import at, coefficient_of, is_linear_in, outer_atoms, unknowns
from ...kernel.scalar import normal
from ...kernel.scalar.context import EMPTY, PI, Comparison
from ...kernel.scalar.normal import HALF
from ...kernel.scalar.polynomials import ONE, Atom, Poly, raised, variable
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan, may_vanish, seems_negative, sign
from .eliminate import subtract

_U = variable("@u")


def _bounds(op: str, upper: bool) -> list[Poly]:
    """Bounds on a function at u > 0, simplest first."""
    u = _U.poly
    ctx = EMPTY.add([Comparison(u, ">")])
    if op == "erfc":
        bell = normal.exp(ctx, -u * u)
        mills = bell * raised(PI, -HALF)
        return [bell, mills * raised(u, -1)] if upper else [mills * u * 2 * normal.power(ctx, u * u * 2 + 1, -1)]
    return {"sin": [u], "atan": [u]}.get(op, []) if upper else {"cos": [ONE - u * u * HALF]}.get(op, [])


def _estimated(s: Sequent, a: Atom, bound: Poly, side: int) -> Plan:
    """Prove the bound for a new variable, put the atom's argument for that, and take the atom out of the goal."""
    (argument,) = a.args
    plan = node = Plan(s, "use a classical bound on {}", a.poly)
    if may_vanish(s, argument):
        node = plan.split(Comparison(argument, ">"))[0]
    here = node.sequent
    node, u = node.have(Comparison(argument, ">"))[1].name(argument, "u")
    node = node.have(positive := Comparison(u.poly, ">"))[1]
    ctx = node.sequent.ctx
    proof, node = node.have(
        Comparison((normal.CONSTRUCTORS[a.op](ctx, u.poly) - at(ctx, bound, _U, u.poly)) * side, ">=")
    )
    proof.dropping([known for known in ctx.statements if known != positive])
    node = node.by("substitute", u, argument)
    fact = Comparison((a.poly - at(ctx, bound, _U, argument)) * side, ">=")
    rest = subtract(node, fact, coefficient_of(here.goal.poly, a) * side, ONE)
    return rest.without([known for known in rest.sequent.ctx.statements[-1:] if known not in here.ctx.statements]).root


def classical(s: Sequent) -> Iterator[Plan]:
    g = s.goal.poly
    for a in outer_atoms(g):
        long = a.op in ("erfc", "sin", "cos", "atan") and (a.depth > 1 or len(unknowns(a.poly)) > 1)
        if long and a.variables and is_linear_in(g, a) and sign(s, a.args[0]) == 1:
            side = sign(s, coefficient_of(g, a))
            for bound in _bounds(a.op, side == -1) if side else ():
                if side and not seems_negative(s.ctx, at(s.ctx, g, a, at(s.ctx, bound, _U, a.args[0]))):
                    yield _estimated(s, a, bound, side).priced(0)
                    break

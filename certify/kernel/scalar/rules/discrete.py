"""Rules about integers and finite sums."""

from __future__ import annotations

from ...errors import Rejected, require
from ..context import Comparison
from ..normal import Substitution, summation
from ..polynomials import Atom, Poly
from ..sequents import Sequent, meeting, needs


def induction(s: Sequent, n: Atom, stride: int, start: Poly) -> list[Sequent]:
    """Let the statements at n imply those at n - stride whenever n is at or past `start`, which is free of n.
    If the goal holds before `start`, and passes from n - stride to n from there on, then it holds.

    A negative stride runs downward. The steps end because each brings n nearer to `start` by |stride| >= 1.
    """
    require(n.op == "var" and n not in start.variables, "this needs a variable, and a start that is free of it")
    require(type(stride) is int and stride != 0, "the stride must be an integer other than 0")
    past = Comparison((n.poly - start) * stride, ">=")
    step, earlier = Sequent(s.ctx.add([past]), s.goal), {n: n.poly - stride}
    put, found = Substitution(step.ctx, earlier), [*s.owed(start), Sequent(s.ctx.add([past.negated]), s.goal)]
    for known in s.ctx.statements:
        if n in known.variables:
            if not isinstance(known, Comparison):
                raise Rejected("a disjunction depends on the variable")
            found += [*step.owed(known.poly, earlier), Sequent(step.ctx, Comparison(put(known.poly), known.relation))]
    granted = step.ctx.add([Comparison(put(s.goal.poly), s.goal.relation)])
    return [*found, *step.owed(s.goal.poly, earlier), Sequent(granted, s.goal)]


def telescope(s: Sequent, i: Atom, term: Poly, partial: Poly, low: Poly, high: Poly, relation: str) -> list[Sequent]:
    """If low <= high + 1 are integers and f(i) + F(i) - F(i - 1) >= 0 for each i from low to high, then
    sum(f) + F(high) - F(low - 1) >= 0 may be used. Likewise with `=`. Here f is `term` and F is `partial`.
    """
    require(i.is_integer_variable and i not in s.variables | low.variables | high.variables, "the index is not new")
    require(s.ctx.integral(low) and s.ctx.integral(high), "the limits must be integers")
    require(relation in (">=", "="), "only >= and = add up over a sum that may be empty")
    inner = s.ctx.add([Comparison(i.poly - low, ">="), Comparison(high - i.poly, ">=")])
    found = s.owed(low) + s.owed(high) + s.shown(Comparison(high - low + 1, ">=")) + Sequent(inner, s.goal).owed(term)
    found += meeting(s.ctx, needs(partial), {i: low - 1}) + meeting(inner, needs(partial), {})
    found.append(Sequent(inner, Comparison(term + partial - Substitution(inner, {i: i.poly - 1})(partial), relation)))
    whole = summation(s.ctx, lambda ctx, j: Substitution(ctx, {i: j})(term), low, high, term.variables - {i})
    ends = Substitution(s.ctx, {i: high})(partial) - Substitution(s.ctx, {i: low - 1})(partial)
    return [*found, Sequent(s.ctx.add([Comparison(whole + ends, relation)]), s.goal)]

"""Factorials, binomials and the gamma function, by induction and by Stirling's bounds."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from ...algebra.polys import atoms, cancelled, coefficient_of, facts_of, outer_atoms, unknowns
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.normal import log, log_gamma, power
from ...kernel.scalar.polynomials import ONE, Atom, Poly
from ...kernel.scalar.rules.theorems import THEOREMS
from ...kernel.scalar.sequents import Sequent
from ..plans import Plan, is_promising, may_vanish, seems_negative, sign
from .eliminate import subtract
from .integers import induct, integer_variables

_BOUNDS = ("stirling", "digamma", "trigamma")


def _gammas(p: Poly) -> list[Atom]:
    return [a for a in outer_atoms(p) if a.op == "lgamma" and a.variables]


def _replaced(s: Sequent, refined: bool, shifted: bool) -> Plan:
    """Put for each gamma function its bound on the safe side, at its argument or, if `shifted`, at one less."""
    node = plan = Plan(s, "use Stirling's bounds")
    for a in _gammas(s.goal.poly):
        here = node.sequent
        weight = coefficient_of(here.goal.poly, a)
        side = sign(here, weight) if weight.terms else 0
        if not side or a.data >= len(_BOUNDS):
            return plan.fail()
        x = a.args[0] - 1 if shifted and s.ctx.evident(Comparison(a.args[0] - 1, ">")) else a.args[0]
        facts = THEOREMS[_BOUNDS[a.data]](s.ctx, x)[1]
        fact = facts[1 if side < 0 else 0 if refined else -1 if a.data == 0 else 0]
        node = subtract(node.by("theorem", _BOUNDS[a.data], (x,)), fact, weight, coefficient_of(fact.poly, a))
        node = node.forgetting(s)
    node.cost = 0
    return plan


def _paired(s: Sequent) -> Iterator[Plan]:
    """Bound a ratio of two factorials by a power of its first or last factor."""
    g = s.goal.poly
    weights = {a: coefficient_of(g, a) for a in _gammas(g) if not a.data}
    for (a, weight), (b, other) in permutations(weights.items(), 2):
        x, count = b.args[0], a.args[0] - b.args[0]
        if (
            weight.terms
            and other == -weight
            and s.ctx.integral(count)
            and sign(s, count) == 1
            and (side := sign(s, weight))
        ):
            fact = THEOREMS["rising"](s.ctx, x, count)[1][side < 0]
            node = Plan(s, "bound each factor of a ratio of factorials")
            if may_vanish(s, x + count - 1):
                node = node.split(Comparison(x + count - 1, ">"))[0]
            here = node.sequent
            node = subtract(node.by("theorem", "rising", (x, count)), fact, weight * side, ONE)
            yield node.forgetting(here).root.priced(0)


def _log_binomials(p: Poly) -> Iterator[tuple[Atom, Poly, Poly, Poly]]:
    """(a, c, n, k) where p has the term c*log(binomial(n, k)), and the atom a is log(n!)."""
    weights = {a: coefficient_of(p, a) for a in _gammas(p) if not a.data}
    for (a, c), (b, lower), (rest, other) in permutations(weights.items(), 3) if len(weights) < 7 else ():
        n, k = a.args[0] - 1, b.args[0] - 1
        if c.terms and lower == other == -c and (n - k - rest.args[0]).number is not None:
            yield a, c, n, k


def _stated(node: Plan, n: Poly, k: Poly) -> tuple[Plan, Comparison]:
    """A node that knows (n/k)^k <= binomial(n, k) <= (e*n/k)^k, and the upper bound. It uses 1 + k/n <= exp(k/n)."""
    ctx = node.sequent.ctx
    x = k * power(ctx, n, -1)
    term, (tangent,) = THEOREMS["binomial_bounds"](ctx, n, k, x)[1][1], THEOREMS["tangent"](ctx, log(ctx, x + 1))[1]
    upper = Comparison(cancelled(ctx, term.poly + n * tangent.poly), ">=")
    proof, node = node.by("theorem", "binomial_bounds", (n, k, x)).have(upper)
    proof.by("theorem", "tangent", (log(ctx, x + 1),)).sum_of([term], [Comparison(n, ">"), tangent])
    return node.dropping([Comparison(term.poly.primitive, ">=")]), upper


def _binomials(s: Sequent) -> Iterator[Plan]:
    """Bound log(binomial(n, k)) below by k*log(n/k), or above by one term of the binomial theorem."""
    for _, c, n, k in _log_binomials(s.goal.poly):
        if not (side := sign(s, c)):
            continue
        for x in (ONE,) if side == 1 else (ONE, None, k * power(s.ctx, n - k, -1)):
            node = Plan(s, "use a classical bound on a binomial coefficient")
            for test in (Comparison(k, ">"), Comparison(n - k, ">"))[: 1 + bool(x and x.depth)]:
                node = node if s.ctx.evident(test) else node.split(test)[0]
            here = node.sequent
            if x is None:
                node, fact = _stated(node, n, k)
            else:
                fact = THEOREMS["binomial_bounds"](here.ctx, n, k, x)[1][side == -1]
                node = node.by("theorem", "binomial_bounds", (n, k, x))
            if not seems_negative(here.ctx, s.goal.poly - fact.poly * c * side):
                yield subtract(node, fact, c * side, ONE).forgetting(here).root.priced(0)
                break


def named(s: Sequent) -> Iterator[Plan]:
    """A binomial inside another function, or in a fact, becomes a variable between its two classical bounds."""
    holders = [arg for a in atoms(s.goal.poly) if a.op in ("base", "log") for arg in a.args]
    for p in holders + [fact.poly for fact in facts_of(s.ctx)]:
        for a, _, n, k in _log_binomials(p):
            if s.ctx.evident(Comparison(k, ">")):
                value = log_gamma(s.ctx, n + 1) - log_gamma(s.ctx, k + 1) - log_gamma(s.ctx, n - k + 1)
                plan = Plan(s, "use the classical bounds on a binomial coefficient")
                node, u = _stated(plan, n, k)[0].name(value, "B")
                yield node.by("substitute", a, a.poly - value + u.poly).root.priced(0)
                return


def _inductions(s: Sequent) -> Iterator[Plan]:
    """Those whose step is free of factorials."""
    for n in integer_variables(s.goal.poly):
        for upper in (False, True) if any(n in a.variables and not a.data for a in _gammas(s.goal.poly)) else ():
            plan = induct(s, n, upper)
            if plan and not any(
                n in a.variables for leaf in list(plan.leaves())[-1:] for a in _gammas(leaf.sequent.goal.poly)
            ):
                yield plan


def estimate(s: Sequent) -> Iterator[Plan]:
    if not _gammas(s.goal.poly):
        return
    if len(unknowns(s.goal.poly)) > 1:
        yield from _paired(s)
        yield from _binomials(s)
    yield from _inductions(s)
    for refined, shifted in ((False, True), (False, False), (True, True), (True, False)):
        if is_promising(plan := _replaced(s, refined, shifted)):
            yield plan
            return

"""A polynomial fact in one variable confines it between roots, even if they have no closed form."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from flint import arb, fmpq, fmpq_poly

from ...algebra.polys import facts_of, outer_atoms
from ...algebra.rings import rational, real_roots
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import Atom
from ...kernel.scalar.sequents import Sequent
from ..budget import METER
from ..plans import Plan

MAX_DEGREE, MAX_BITS = 30, 200
BITS = 30  # of the bounds on an irrational root
Span = tuple[fmpq | None, fmpq | None]  # closed where it is finite


def _univariate(fact: Comparison) -> tuple[Atom, fmpq_poly] | None:
    p, found = fact.poly, list(outer_atoms(fact.poly))
    if len(found) != 1 or found[0].op not in ("var", "opaque") or fact.relation == "!=" or p.height > MAX_BITS:
        return None
    terms = {sum(e for _, e in m.powers): c for m, c in p.terms.items()}
    if max(terms) < 2 or any(e not in range(MAX_DEGREE + 1) for e in terms):
        return None
    return found[0], fmpq_poly([terms.get(k, 0) for k in range(int(max(terms)) + 1)])


def _roots(p: fmpq_poly) -> list[tuple[fmpq, fmpq]]:
    """Bounds on each real root, in order. Those on a rational root are equal."""
    found = []
    for f, _ in p.factor()[1]:
        if f.degree() == 1:
            found.append((-f[0] / f[1],) * 2)
        else:
            for x in real_roots(f):
                step = fmpq(2) ** (int((abs(x).log() / arb.const_log2()).mid().floor().fmpz()) - BITS)
                nearest = (x.mid().fmpq() / step).floor()
                found.append(((nearest - 1) * step, (nearest + 2) * step))
    return sorted(found)


def _gaps(p: fmpq_poly, relation: str) -> list[tuple[Span, int]]:
    """The intervals between roots on which the fact fails, each with the sign of p there."""
    gaps = []
    for (_, low), (high, _) in pairwise([(None, None), *_roots(p), (None, None)]):
        if low is None or high is None:
            inside = low + 1 if low is not None else high - 1 if high is not None else fmpq(0)
        else:
            inside = (low + high) / 2
        if p(inside) < 0 or relation == "=":
            gaps.append(((low, high), 1 if p(inside) > 0 else -1))
    return gaps


def isolate(s: Sequent) -> Iterator[Plan]:
    """Rule out each interval on which the fact fails, by counting roots. The cases between them are left."""
    for fact in facts_of(s.ctx):
        if not (found := _univariate(fact)):
            continue
        v, p = found
        METER.spend(10 + p.degree() ** 2)
        node = plan = Plan(s, "bound {} by the roots of {}", v.poly, fact.poly)
        for (low, high), side in _gaps(p, fact.relation):
            above = [] if low is None else [Comparison(v.poly - rational(low), ">")]
            below = [] if high is None else [Comparison(-v.poly + rational(high), ">")]
            if any(node.sequent.ctx.evident(end.negated) for end in (*above, *below)):
                continue
            gap = node
            for end in (*above, *below):
                if not gap.sequent.ctx.evident(end):
                    gap, node = gap.split(end)
            proof = gap.have(Comparison(fact.poly * side, ">"))[0]
            if not proof.sequent.ctx.evident(proof.sequent.goal):
                proof.by("sturm")
            if high is None or node is gap:
                break
        if plan.rule:
            for leaf in list(plan.leaves()) if fact.relation == "=" else []:
                leaf.without([fact])  # no sample could meet it, and the bounds say nearly as much
            yield plan.priced(0)

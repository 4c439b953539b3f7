"""Changes of variable."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from ...algebra.polys import at, atoms, coefficient_of, complexity, facts_of, outer_atoms, unknowns
from ...kernel.scalar.context import PI, Comparison
from ...kernel.scalar.factoring import factor
from ...kernel.scalar.polynomials import Atom, Poly, Rational, raised
from ...kernel.scalar.polynomials import ratio as quotient
from ...kernel.scalar.sequents import Sequent
from ..isolating import solve
from ..plans import DETOUR, Plan
from .equations import replace
from .radicals import radicals


def _change(s: Sequent, value: Poly, old: Atom) -> Plan | None:
    """Name the value, and write `old` in terms of the name."""
    node, new = Plan(s, "change variable to {}", value).name(value, "u")
    solved = None if node.root.failed else solve(node.sequent, Comparison(new.poly - value, "="), old)
    node = replace(node, solved) if solved else node.fail()
    return None if node.root.failed else node


def _dimension(s: Sequent) -> int:
    """The most unknowns in a factor whose sign is not evident."""
    return max((len(unknowns(f)) for f, _ in factor(s.goal.poly)[1] if not s.ctx.sign(f)), default=0)


def _enter_as_ratio(g: Poly, a: Atom, b: Atom) -> bool:
    """Whether two logarithms occur only as their difference, and their variables are mixed in no other function."""
    functions = [c for c in atoms(g) if c.args]
    if any(coefficient_of(p, a) != -coefficient_of(p, b) for p in (g, *(arg for c in functions for arg in c.args))):
        return False
    others = [c for c in functions if c.op != "base" and not c.args[0].lone and a not in atoms(c.poly)]
    return all(c.variables.isdisjoint(a.variables | b.variables) for c in others)


def ratio(s: Sequent) -> Iterator[Plan]:
    """Name x/y where the goal has log(x) - log(y), with the larger of the two on top."""
    g = s.goal.poly
    logs = [a for a in atoms(g) if a.op == "log" and (v := a.args[0].lone) and v.op == "var"]
    for a, b in permutations(logs, 2):
        x, y = a.args[0], b.args[0]
        if (s.ctx.sign(x - y) or (a.key < b.key)) > 0 and _enter_as_ratio(g, a, b):
            node = _change(s, x * raised(y, -1), *x.variables)
            if node and (
                _dimension(node.sequent) < _dimension(s) or complexity(node.sequent.goal.poly) < complexity(g)
            ):
                yield node.root.priced(0)
                return


def _common_ratio(s: Sequent, v: Atom, w: Atom) -> Rational | None:
    """r, if the variable v and the atom w occur in the goal and in the facts that tie unknowns only as v*w^r."""
    tops = (s.goal.poly, *(fact.poly for fact in s.ctx.links))
    holders = (*tops, *(arg for p in tops for a in atoms(p) if a is not w for arg in a.args))
    powers = [dict(m.powers) for p in holders for m in p.terms]
    ratios = {quotient(m.get(w, 0), m[v]) if v in m else None for m in powers if v in m or w in m}
    return next(iter(ratios)) if len(ratios) == 1 and v not in w.variables else None


def lump(s: Sequent) -> Iterator[Plan]:
    """Name the product of a variable and an atom that never occur apart."""
    g = s.goal.poly
    inside = [m.powers for a in atoms(g) if a.op not in ("opaque", "sum") for arg in a.args for m in arg.terms]
    pairs = dict.fromkeys((v, w) for powers in inside for (v, _), (w, _) in permutations(powers, 2) if w.variables)
    for v, w in sorted(pairs, key=lambda pair: not s.ctx.evident(Comparison(pair[1].poly, "!="))):
        if v.op == "var" and not v.data[1] and (r := _common_ratio(s, v, w)):
            test = Comparison(w.poly * (s.ctx.sign(w.poly) or 1), ">")
            if not s.ctx.evident(test):
                yield Plan(s, "take cases on the sign of {}", w.poly).cases(test, 0)
            elif node := _change(s, v.poly * raised(w.poly, r), v):
                yield node.root.priced(0)
            return


def _combinations(s: Sequent) -> list[Poly]:
    """Expressions through which several unknowns may enter the goal: arguments, their terms, and ratios."""
    g = s.goal.poly
    values = [a.args[0] for a in atoms(g) if a.args and a.op not in ("opaque", "sum") and len(unknowns(a.args[0])) > 1]
    values += [m.poly for value in values if len(value.terms) > 1 for m in value.terms if len(m.variables) > 1]
    positive = [v for v in unknowns(g) if s.ctx.evident(Comparison(v.poly, ">"))]
    for v, w in permutations(unknowns(g), 2) if len(unknowns(g)) <= 4 else ():
        if w in positive and (v not in positive or v.key < w.key):
            values.append(v.poly * raised(w.poly, -1))
    return list(dict.fromkeys(values))[:10]


def fewer(s: Sequent) -> Iterator[Plan]:
    """Name a combination of unknowns, if the goal then depends on fewer."""
    for value in _combinations(s):
        for node in filter(None, (_change(s, value, old) for old in list(unknowns(value))[:3])):
            if _dimension(node.sequent) < _dimension(s):
                yield node.root.priced(0)
                return
            if len(value.terms) == 1:  # solving a product for another of its factors gives the same
                break


def arguments(s: Sequent) -> Iterator[Plan]:
    """Name a radicand, or a function's argument, so that it becomes a plain variable."""
    g = s.goal.poly
    roots = [a for a in radicals(g) if a.op in ("base", "log", "erfc")]
    others = [a for a in atoms(g) if a.op in ("exp", "log", "erfc") and a.variables and not a.args[0].lone]
    for a in dict.fromkeys(roots + others[:3]):
        value = a.poly if a.op == "log" and a in roots else a.args[0]
        functions = [b for b in outer_atoms(value) if b.variables and b.op != "var" and b.poly != value]
        targets = sorted([*functions, *unknowns(value)], key=lambda b: sum(b in atoms(f.poly) for f in facts_of(s.ctx)))
        for node in filter(None, (_change(s, value, old) for old in targets)):
            if len(unknowns(node.sequent.goal.poly)) <= len(unknowns(g)):
                yield node.root.priced(2 if a in roots else DETOUR)
                break


def exponentials(s: Sequent) -> Iterator[Plan]:
    """Name exp(x) or log(x), if x occurs in no other way."""
    g = s.goal.poly
    for a in atoms(g):
        v = a.args[0].lone if a.op in ("exp", "log") else None
        if v and v.op == "var" and v not in unknowns(at(s.ctx, g, a, PI)) and (node := _change(s, a.poly, v)):
            yield node.root.priced(1)


def abstract(s: Sequent) -> Iterator[Plan]:
    """Name the goal's opaque terms, so that they can be moved like variables. A sum is named if a fact bounds it."""
    node = Plan(s)
    for a in reversed(unknowns(s.goal.poly)):
        wanted = a.op == "opaque" or (a.op == "sum" and any(a in atoms(f.poly) for f in facts_of(s.ctx)))
        if wanted and a in atoms(node.sequent.goal.poly):
            node = node.abstract(a, "X")
    if node is not node.root:
        yield node.root.priced(0)

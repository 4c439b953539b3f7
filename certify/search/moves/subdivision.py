"""Polynomials in nonnegative variables: take cases on their order, until no coefficient is negative.

Where u >= v, write u = v + w. The variables are again nonnegative, and range over half as much.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from ...algebra.rings import Form, Ring
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import ONE, Atom
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ..budget import METER
from ..plans import Plan, Price
from ..polynomial.gram import monomial_count
from ..polynomial.system import System

MAX_TERMS, MAX_DEPTH = 3000, 24
SPLITS = (30, 200)  # allowed at each try


class Split(NamedTuple):
    """The cases in which variable i is at least variable j, and less. None stands for a case that is settled."""

    i: int
    j: int
    above: Split | None
    below: Split | None


class _Hopeless(Exception):
    pass


def _case(form: Form, i: int, j: int) -> Form:
    variables = list(form.context().gens())
    variables[i] += variables[j]
    return form.compose(*variables)


def _deficit(form: Form) -> float:
    """How far the form is from having no negative coefficient."""
    coefficients = form.coeffs()
    return sum(c < 0 for c in coefficients)


class _Tree:
    def __init__(self, allowed: int) -> None:
        self.allowed, self.size = allowed, 0

    def of(self, form: Form, depth: int = 0) -> Split | None:
        negative = [m for m, c in form.terms() if c < 0]
        if not negative:
            return None
        self.size += 1
        if self.size > self.allowed or depth > MAX_DEPTH or any(max(m) == sum(m) for m in negative):
            raise _Hopeless
        options = []
        for i, j in combinations(range(form.context().nvars()), 2):
            if any(m[i] and m[j] for m in negative):
                METER.spend(1 + len(form) // 30)
                above, below = _case(form, i, j), _case(form, j, i)
                options.append((_deficit(above) + _deficit(below), i, j, above, below))
        _, i, j, above, below = min(options, key=lambda option: option[0])
        return Split(i, j, self.of(above, depth + 1), self.of(below, depth + 1))


def _named(s: Sequent, system: System) -> tuple[Plan, list[Atom]]:
    """A node whose goal is the system's, in a plain variable for each coordinate, of which only the sign is known."""
    node, ring = Plan(s, "order the variables, until no coefficient is negative"), system.ring
    values = [ring.poly(form) for form in system.coordinates]
    names, new = [], []
    for k, value in enumerate(values):
        name = value.lone
        if name is None or name.op != "var":
            node, name = node.name(value, "u")
            new.append(k)
        names.append(name)
    if new:
        node = _restated(node, system, names, new)
    signs = [Comparison(name.poly, system.signs[k].premises[0].relation) for k, name in enumerate(names)]
    node = node.by("have", tuple(signs))
    return node.dropping([known for known in node.sequent.ctx.statements if len(known.variables) > 1]), names


def _restated(node: Plan, system: System, names: list[Atom], new: list[int]) -> Plan:
    """Put the new names for their values, in turn. Each changes the goal by a multiple of its definition."""
    values = [system.ring.poly(form) for form in system.coordinates]
    ring = Ring([*values, *(name.poly for name in names)])
    forms, products = [ring.form(value) for value in values], []
    before = system.goal.compose(*forms)
    for k in new:
        definition = names[k].poly - values[k]
        forms[k] = ring.form(names[k].poly)
        after = system.goal.compose(*forms)
        products.append(Product(ring.poly((before - after) / ring.form(definition)), (Comparison(definition, "="),)))
        before = after
    goal = Comparison(ring.poly(before), node.sequent.goal.relation)
    return node.by("combine", ONE, (*products, Product(ONE, (goal,))))


def _follow(node: Plan, names: list[Atom], tree: Split | None) -> None:
    if tree is None or node.root.failed:
        return
    cases = node.split(Comparison(names[tree.i].poly - names[tree.j].poly, ">="))
    for case, i, j, rest in zip(cases, (tree.i, tree.j), (tree.j, tree.i), (tree.above, tree.below), strict=True):
        case, gap = case.name(names[i].poly - names[j].poly, "w")
        case = case.by("substitute", names[i], names[j].poly + gap.poly)
        _follow(case, [gap if k == i else name for k, name in enumerate(names)], rest)


def subdivide(s: Sequent, system: System) -> Iterator[Plan | Price]:
    terms = monomial_count(system.size, int(system.goal.total_degree()))
    if not system.is_orthant or terms > MAX_TERMS:
        return
    for allowed in SPLITS:
        yield Price(100 + allowed * terms / 20)
        search = _Tree(allowed)
        try:
            tree = search.of(system.goal)
        except _Hopeless:
            if search.size > allowed:
                continue
            return
        yield Price(search.size * terms)
        node, names = _named(s, system)
        _follow(node, names, tree)
        yield node.root.priced(0)
        return

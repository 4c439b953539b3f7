"""A goal and its facts as homogeneous forms.

A last variable that stands for 1 makes them so. Points at infinity are then ordinary points, where it is 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from flint import fmpq_mat

from ...algebra.polys import bounds_of, facts_of, outer_atoms, unknowns, weight
from ...algebra.rings import Form, Ring, content, is_homogeneous, rational, ring_of, terms_of
from ...kernel.scalar.context import EMPTY, Comparison, Context
from ...kernel.scalar.factoring import together
from ...kernel.scalar.polynomials import ONE, Poly, constant, from_powers
from ...kernel.scalar.sequents import Sequent
from ...numeric.sampling import many_samples
from ..budget import METER, once_a_search

MAX_VARIABLES, MAX_DEGREE, MAX_FACTS = 12, 60, 12


class Fact(NamedTuple):
    """A form that is the product of these comparisons' polynomials. With none, the normal form knows that it is 0."""

    form: Form
    premises: tuple[Comparison, ...]


class System(NamedTuple):
    goal: Form
    signs: dict[int, Fact]  # the variables that are nonnegative, by position
    inequalities: list[Fact]
    equations: list[Fact]
    ring: Ring
    coordinates: list[Form]  # each variable, in the ring's generators

    @property
    def size(self) -> int:
        return len(self.coordinates)

    @property
    def is_orthant(self) -> bool:
        return len(self.signs) == self.size and not self.inequalities and not self.equations

    @property
    def one(self) -> Form | None:
        """The variable that stands for 1, if there is one."""
        return next((fact.form for fact in self.signs.values() if fact.premises[0].poly == ONE), None)

    def poly(self, form: Form) -> Poly:
        return self.ring.poly(form.compose(*self.coordinates))


def has_denominator(p: Poly) -> bool:
    return any(e < 0 for m in p.terms for _, e in m.powers)


def cleared(ctx: Context, fact: Comparison) -> tuple[Poly, tuple[Comparison, ...]] | None:
    """The fact's numerator, and comparisons whose product it is. None if a denominator has no evident sign."""
    if not has_denominator(fact.poly):
        return fact.poly, (fact,)
    powers, numerator = together(fact.poly)
    below = from_powers((a, -e) for a, e in powers if e < 0)
    if not (side := ctx.sign(below)):
        return None
    numerator *= from_powers((a, e) for a, e in powers if e > 0) * side
    return numerator, (fact, Comparison(below * side, ">" if ctx.evident(Comparison(below, "!=")) else ">="))


def sign_of(ctx: Context, p: Poly) -> Comparison | None:
    """The evident sign of p, as a fact."""
    side = ctx.sign(p)
    return Comparison(p * side, ">" if ctx.evident(Comparison(p, "!=")) else ">=") if side else None


@once_a_search
def needed_facts(s: Sequent) -> tuple[Comparison, ...]:
    """Facts from which, with the signs of the unknowns, the goal seems to follow. Each one makes the search larger."""
    facts = [f for f in facts_of(s.ctx) if f.relation != "!=" and (len(f.poly.terms) > 1 or f.relation == "=")]
    present = {v: None for fact in (s.goal, *facts) for v in unknowns(fact.poly)}
    signs = EMPTY.add(filter(None, (sign_of(s.ctx, v.poly) for v in present)))

    def suffice(kept: Sequence[Comparison]) -> bool:
        METER.spend(4 + weight(s.goal.poly) // 4 + 6 * len(kept))
        points = many_samples(signs.add(kept))
        return points.size > 20 and not points.fails(s.goal).any()

    if not facts or suffice([]):
        return ()
    facts.sort(key=lambda fact: (fact.variables <= s.goal.variables, -weight(fact.poly)))
    for fact in list(facts) if 1 < len(facts) <= 2 * MAX_FACTS else []:
        others = [other for other in facts if other != fact]
        if suffice(others):
            facts = others
    return tuple(facts)


def systems(s: Sequent) -> Iterator[System]:
    """With the facts that the goal seems to need; and then with all those on its unknowns, if they are more."""
    needed = needed_facts(s)
    own = [f for f in facts_of(s.ctx) if f.relation != "!=" and len(f.poly.terms) > 1 and f not in needed]
    own = [f for f in own if unknowns(f.poly).keys() <= unknowns(s.goal.poly).keys()]
    for facts in dict.fromkeys([needed, (*needed, *own)]):
        if len(facts) <= MAX_FACTS and (system := _system(s, facts)):
            yield system


def _system(s: Sequent, facts: Sequence[Comparison]) -> System | None:
    stated = [found for fact in facts if (found := cleared(s.ctx, fact))]
    polys = [s.goal.poly, *(p for p, _ in stated)]
    radicands = [a.args[0] for p in polys for a in outer_atoms(p) if a.op == "base"]
    ring = Ring([*polys, *(p for p in radicands if not has_denominator(p))], spare=1)
    if not 0 < len(ring.values) <= MAX_VARIABLES:
        return None
    METER.spend(10 + sum(len(p.terms) for p in polys) // 4)
    goal, generators = ring.form(s.goal.poly), ring.context.gens()
    known, equations = [], []
    for x, value, (a, order) in zip(generators, ring.values, ring.orders.items(), strict=False):
        if a.op == "base" and a.args[0] in radicands and not has_denominator(a.args[0]):
            equations.append(Fact(x**order - ring.form(a.args[0]), ()))
        bounds = [sign_of(s.ctx, value)] if a.op in ("var", "opaque", "base") else bounds_of(s.ctx, value)
        known += [Fact(ring.form(bound.poly), (bound,)) for bound in bounds if bound]
    for p, premises in stated:
        (equations if premises[0].relation == "=" else known).append(Fact(ring.form(p), premises))
    forms = [goal, *(fact.form for fact in (*known, *equations))]
    if max(form.total_degree() for form in forms) > MAX_DEGREE:
        return None
    size = len(ring.values)
    if not all(map(is_homogeneous, forms)):
        known.insert(0, Fact(generators[-1], (Comparison(ONE, ">"),)))
        size += 1
    homogeneous = [[Fact(_homogeneous(f.form, size), f.premises) for f in group] for group in (known, equations)]
    return _in_coordinates(ring, _homogeneous(goal, size), *homogeneous)


def _homogeneous(form: Form, size: int) -> Form:
    """The form with powers of the spare generator put in. If `size` leaves that out, there are none to put."""
    degree = form.total_degree()
    return ring_of(size).from_dict({(*m[:-1], degree - sum(m[:-1]))[:size]: c for m, c in terms_of(form).items()})


def _matrix(forms: Sequence[Form]) -> fmpq_mat:
    units = [x.monoms()[0] for x in forms[0].context().gens()]
    return fmpq_mat([[form[unit] for unit in units] for form in forms])


def _independent(forms: Sequence[Form]) -> list[Form]:
    chosen: list[Form] = []
    for form in forms:
        if _matrix([*chosen, form]).rank() > len(chosen):
            chosen.append(form)
    return chosen


def _basis(linear: Sequence[Form], variables: Sequence[Form]) -> list[Form]:
    """Linear facts to serve as coordinates: if possible, ones from which all the others follow by addition."""
    plain = _independent([*linear, *variables])
    if not linear:
        return plain
    rows, rank = _matrix(linear), _matrix(linear).rank()
    for chosen in islice(combinations(linear, rank), 150):
        basis = [*chosen, *plain[rank:]]
        if (square := _matrix(basis)).det() != 0 and all(c >= 0 for c in (rows * square.inv()).entries()):
            return basis
    return plain


def _in_coordinates(ring: Ring, goal: Form, known: list[Fact], equations: list[Fact]) -> System:
    variables = goal.context().gens()
    linear = sorted((fact for fact in known if fact.form.total_degree() == 1), key=lambda fact: len(fact.form))
    basis = _basis([fact.form for fact in linear], variables)
    inverse = _matrix(basis).inv().tolist()
    old = [sum((c * x for c, x in zip(row, variables, strict=True)), 0 * goal) for row in inverse]

    def moved(fact: Fact) -> Fact:
        form = fact.form.compose(*old)
        unit = 1 / content(form)
        scale = (Comparison(constant(rational(unit)), ">"),) if unit != 1 and fact.premises else ()
        return Fact(form * unit, fact.premises + scale)

    signs: dict[int, Fact] = {}
    for fact in sorted(linear, key=lambda fact: fact.premises[0].relation == ">"):  # a strict one has the last word
        if fact.form in basis:
            signs[basis.index(fact.form)] = moved(fact)

    def is_obvious(form: Form) -> bool:
        return all(c > 0 and all(e % 2 == 0 or k in signs for k, e in enumerate(m)) for m, c in form.terms())

    inequalities = [fact for fact in map(moved, known) if not is_obvious(fact.form)]
    generators = ring.context.gens()[: len(variables)]
    coordinates = [form.compose(*generators) for form in basis]
    return System(goal.compose(*old), signs, inequalities, [*map(moved, equations)], ring, coordinates)

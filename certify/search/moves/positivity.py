"""A polynomial, times a positive multiplier, as a sum of squares times facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from flint import fmpq

from ...algebra.rings import Form, content, rational
from ...kernel.scalar.context import Comparison
from ...kernel.scalar.polynomials import ONE, constant
from ...kernel.scalar.rules.algebra import Product
from ...kernel.scalar.sequents import Sequent
from ..budget import METER
from ..plans import IDENTITY, Plan, Price, may_vanish
from ..polynomial.gram import Block, Layout, monomial_count
from ..polynomial.linear import MAX_COLUMNS, Solution, simple_sum
from ..polynomial.semidefinite import ROOM, Program
from ..polynomial.symmetry import Permutation, permuted, symmetries
from ..polynomial.system import Fact, System
from ..polynomial.zeros import Demands, zeros_of

MAX_MONOMIALS, MAX_EQUATIONS = 4000, 500
MAX_PRICE = 60_000
NARROWINGS = 4


def _multiplier(system: System, extra: int) -> Form | None:
    """A symmetric form of this degree that is positive away from 0."""
    variables = system.goal.context().gens()
    if len(system.signs) == system.size:
        return sum(variables) ** extra
    return None if extra % 2 else sum(x * x for x in variables) ** (extra // 2)


def _image(fact: Fact, permutation: Permutation, system: System) -> Fact:
    """An equation and an inequality may have one form, so the image is of the fact's own kind."""
    form, is_equation = permuted(fact.form, permutation), any(fact is other for other in system.equations)
    kind = system.equations if is_equation else (*system.signs.values(), *system.inequalities)
    return next(other for other in kind if other.form == form)


def _squares(s: Sequent, layout: Layout, solution: Solution) -> list[Product]:
    """The solution's squares, averaged over the symmetries. Those that differ only in their weights are added up."""
    system, group, ring = layout.system, layout.group, layout.target.context()
    images: dict[tuple[int, Permutation], list[Fact]] = {}
    found: dict[tuple[str, frozenset[int]], tuple[fmpq, Form, list[Fact]]] = {}
    for weight, block, coefficients in solution.squares:
        root = ring.from_dict(dict(zip(block.monomials, coefficients, strict=True)))
        if weight == 0 or root.is_zero():
            continue
        unit = content(root)
        for p in group:
            if (id(block.facts), p) not in images:
                images[id(block.facts), p] = [_image(fact, p, system) for fact in block.facts]
            image, facts = permuted(root, p) / unit, images[id(block.facts), p]
            image = image if image.leading_coefficient() > 0 else -image
            key = (str(image), frozenset(map(id, facts)))
            earlier = found[key][0] if key in found else 0
            found[key] = earlier + weight * unit**2 / len(group), image, facts
    METER.spend(sum(4 + len(root) + len(root) ** 2 // 40 for _, root, _ in found.values()))
    products = []
    for weight, root, facts in found.values():
        premises = [premise for fact in facts for premise in fact.premises if premise.poly != ONE]
        factors, free = (Comparison(constant(rational(weight)), ">"), *premises), system.poly(root)
        if s.goal.relation == ">" and s.ctx.evident(nonzero := Comparison(free, "!=")):
            products.append(Product(ONE, (*factors, nonzero)))  # only such a term can make the sum positive
        else:
            products.append(Product(free, factors))
    return products


def _multiples(layout: Layout, solution: Solution) -> list[Product]:
    """The same for its multiples of the equations."""
    system, group, ring = layout.system, layout.group, layout.target.context()
    cofactors = {id(fact): ring.from_dict({}) for fact in system.equations}
    for (fact, m), weight in zip(layout.multiples, solution.multiples, strict=True):
        for p in group:
            cofactors[id(_image(fact, p, system))] += permuted(ring.from_dict({m: weight / len(group)}), p)
    used = [fact for fact in system.equations if fact.premises and not cofactors[id(fact)].is_zero()]
    return [Product(system.poly(cofactors[id(fact)]), fact.premises) for fact in used]


def _plan(s: Sequent, layout: Layout, multiplier: Form, solution: Solution) -> Plan:
    node, positive = Plan(s, IDENTITY, s.goal.poly), Comparison(layout.system.poly(multiplier), ">")
    if may_vanish(s, positive.poly) or not (s.ctx.links or s.ctx.evident(positive)):
        node = node.split(positive)[0]
    products = (*_squares(s, layout, solution), *_multiples(layout, solution))
    return node.by("combine", positive.poly, products).root.priced(0)


def _price(layout: Layout, blocks: Sequence[Block]) -> Price:
    """Each step of Clarabel factors a matrix with a dense part for each block's triangle."""
    triangles = [len(block.basis) * (len(block.basis) + 1) // 2 for block in blocks]
    rows = len(layout.sizes)
    return Price(60 + sum(n + n * (n + rows) / 150 + n * (n + rows) ** 2 / 100_000 for n in triangles))


def _semidefinite(layout: Layout, blocks: list[Block] | None) -> Iterator[Solution | Price]:
    for _ in range(NARROWINGS):
        if not blocks or (price := _price(layout, blocks)).work > MAX_PRICE:
            return
        yield price
        program = Program(layout, blocks)
        program.solve()
        if program.room > ROOM and (solution := program.rounded()):
            yield solution
            return
        blocks = program.narrowed() if abs(program.room) < 1e-6 else None


class Search:
    """The attempts on one system. Each is announced by its price."""

    def __init__(self, s: Sequent, system: System) -> None:
        self.zeros, self.one = zeros_of(system), None
        if self.zeros is None and system.one is not None:
            # The facts hold at points at infinity that the goal need not hold at. A factor 1 makes it vanish there.
            self.one, system = system.one, system._replace(goal=system.goal * system.one)
            self.zeros = zeros_of(system)
        self.s, self.system, self.group = s, system, symmetries(system)
        if self.one is not None:
            self.group = [p for p in self.group if permuted(self.one, p) == self.one]
        self.demands = Demands(system, self.zeros or [])
        passes = len(self.group) + 20 + 8 * len(self.demands.zeros)
        METER.spend(60 + 2 * len(self.demands.lines) + len(system.goal) * passes // 30)

    def with_degree(self, extra: int) -> Iterator[Plan | Price]:
        """With a multiplier of this degree: first a linear program, then a semidefinite one."""
        system = self.system
        multiplier = _multiplier(system, extra) if self.one is None else self.one**extra
        count = monomial_count(system.size, int(system.goal.total_degree()) + extra)
        if multiplier is None or self.zeros is None or count > min(MAX_MONOMIALS, MAX_EQUATIONS * len(self.group)):
            return
        yield Price(40 + count * (1 + 2 * len(system.inequalities)) * 2**extra)
        layout = Layout(system, self.group, system.goal * multiplier)
        blocks = layout.blocks(self.demands)
        columns = sum(len(block.monomials) ** 2 for block in blocks)
        if 0 < columns < 4 * MAX_COLUMNS:
            yield Price(40 + columns * (20 + len(layout.sizes)) / 400)
            if solution := simple_sum(layout, blocks):
                yield _plan(self.s, layout, multiplier, solution)
        for found in _semidefinite(layout, [part for block in blocks for part in layout.split(block)]):
            yield found if isinstance(found, Price) else _plan(self.s, layout, multiplier, found)

"""Normal forms: a vector as a combination of atoms, and a number as a polynomial in inner products and other unknowns.

A vector *atom* is a word `A*(B*u)`, whose letters and base cannot be multiplied out. Terms whose arguments have equal
normal forms share one atom. A matrix has the form of its image of an arbitrary vector. Nothing is proved here.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from ....algebra.convert import term_of
from ....algebra.polys import cancelled, outer_atoms
from ....kernel.logic.functions import spine
from ....kernel.scalar import normal, polynomials
from ....kernel.scalar.context import EMPTY, Comparison
from ....kernel.scalar.polynomials import ONE, Atom, Poly, raised, total
from ....kernel.scalar.translation import atom_of, value
from ....kernel.sorts import MAT, VEC
from ....kernel.terms import BINDERS, INTEGER, SCALARS, Term, make, substitute, variable
from ..lemmas import call
from .dimensions import SizedSteps
from .steps import Pending, Stuck, linear_equations
from .symbols import (
    NORMS,
    added,
    inner_product,
    is_geometric,
    multiplied,
    name_of,
    parsed,
    scaled,
    through,
    transposes,
    word,
)

T = TypeVar("T")
Form = dict[Term, Poly]  # the coefficient of each atom
MAX_DEPTH = 200  # of terms, with their replacements
MAX_LETTERS = 8
MAX_TERMS = 600  # in one inner product
WORK = 15e-6  # seconds charged for a term of a polynomial


class Order(NamedTuple):
    """Words are ordered by length first, so that replacing one by smaller ones comes to an end."""

    length: int
    ranks: tuple[int, ...]


def has_fractions(p: Poly) -> bool:
    return any(a.op == "base" for a in outer_atoms(p))


class Forms:
    def __init__(self, steps: SizedSteps) -> None:
        self.steps = steps
        self.ctx = EMPTY  # the signs that simplify roots and absolute values
        self.meanings: dict[Atom, Term] = {}  # the term for which each unknown of the polynomials stands
        self._unknowns: dict[Term, Atom] = {}
        self._classes: dict[Hashable, Term] = {}
        self._atoms: dict[Term, Term] = {}
        self._ranks: dict[Term, int] = {}
        self._forms: dict[Term, Form] = {}
        self._polys: dict[Term, Poly] = {}
        self._depth = 0

    def reduction(self, atom: Term) -> Pending | None:
        """An equation that replaces the atom by something simpler."""
        return None

    def met(self, atom: Term) -> None:
        """Called once for each atom that is neither a word nor an inner product."""

    def _nested(self, compute: Callable[[Term], T], term: Term) -> T:
        """A replacement may lead back to what it replaces, through a part that cancels, as in `x = f(x - x)`."""
        if self._depth == MAX_DEPTH:
            raise Stuck("the replacements do not come to an end")
        self._depth += 1
        try:
            return compute(term)
        finally:
            self._depth -= 1

    # ---- Atoms

    def atom(self, term: Term) -> Term:
        """The one term that stands for all those equal to this one, which must not be open to multiplying out."""
        if term not in self._atoms:
            name, args = parsed(term)
            if name in ("*", "transpose"):
                self._atoms[term] = call(name, *map(self.atom, args))
            elif name == "inner":
                self._atoms[term] = call(name, *sorted(map(self.atom, args), key=self.order))
            else:
                self._atoms[term] = self._classes.setdefault(self._key(term), term)
                if self._atoms[term] is term:
                    self._ranks[term] = 2 * len(self._ranks)
                    self.met(term)
        return self._atoms[term]

    def _key(self, term: Term) -> Hashable:
        if term.op in BINDERS:
            return self.steps.reasoner.normal(term, linear_equations())[0].plain
        head, args = ("sqrt", term.args) if term.op == "sqrt" else spine(term)
        return head, tuple(map(self._argument_key, args))

    def _argument_key(self, term: Term) -> Hashable:
        if term.sort in (VEC, MAT):
            return frozenset(self.form(term).items())
        return self.lowest_terms(self.poly(term)) if term.sort in SCALARS else term.plain

    def order(self, atom: Term) -> Order:
        letters, base = word(atom)
        return Order(len(letters), tuple(map(self._rank, (*letters, base))))

    def _rank(self, letter: Term) -> int:
        name, args = parsed(letter)
        return self._ranks[args[0]] + 1 if name == "transpose" else self._ranks[letter]

    # ---- Vectors and matrices

    def form(self, term: Term) -> Form:
        if term not in self._forms:
            self._forms[term] = self._nested(self._form, term)
        return self._forms[term]

    def _form(self, term: Term) -> Form:
        if term.sort == MAT:
            return self.form(call("*", term, self.steps.probe(term)[0]))
        name, args = parsed(term)
        match name:
            case "zero":
                return {}
            case "+":
                return self.combined((ONE, self.form(arg)) for arg in args)
            case "scale":
                return self.combined([(self.poly(args[0]), self.form(args[1]))])
            case "*":
                return self.combined((c, self._image(args[0], u)) for u, c in self.form(args[1]).items())
        return self._reduced(self.atom(term))

    def _reduced(self, atom: Term) -> Form:
        equation = self.reduction(atom)
        return self.form(equation.formula.args[1]) if equation else {atom: ONE}

    def _image(self, matrix: Term, u: Term) -> Form:
        """The form of `matrix*u`, for an atom u."""
        name, args = parsed(matrix)
        match name:
            case "zero":
                return {}
            case "+":
                return self.combined((ONE, self._image(arg, u)) for arg in args)
            case "scale":
                return self.combined([(self.poly(args[0]), self._image(args[1], u))])
            case "*":
                return self.form(through(args, u))
            case "outer":
                return self.combined([(self.product(self.form(args[1]), {u: ONE}), self.form(args[0]))])
            case "transpose":
                pushed = self.steps.reasoner.normal(matrix, linear_equations())[0]
                if name_of(pushed) != "transpose":
                    return self.form(call("*", pushed, u))
                matrix, base = pushed, parsed(pushed)[1][0]
                if equation := self.reduction(self.atom(base)):
                    return self.form(call("*", call("transpose", equation.formula.args[1]), u))
        letter = self.atom(matrix)
        if equation := self.reduction(letter):
            return self.form(call("*", equation.formula.args[1], u))
        if len(word(u)[0]) >= MAX_LETTERS:
            raise Stuck("a product of matrices is too long")
        return self._reduced(call("*", letter, u))

    def combined(self, parts: Iterable[tuple[Poly, Form]]) -> Form:
        """The sum of the forms, each times its weight."""
        collected: dict[Term, list[Poly]] = {}
        for weight, form in parts:
            for atom, c in form.items():
                collected.setdefault(atom, []).append(weight * c)
        self.steps.reasoner.spend(WORK * len(collected))
        sums = {atom: self.lowest_terms(cs[0] if len(cs) == 1 else total(cs)) for atom, cs in collected.items()}
        return {atom: c for atom, c in sums.items() if c.terms}

    # ---- Numbers

    def poly(self, term: Term) -> Poly:
        if term not in self._polys:
            self._polys[term] = self._nested(self._poly, term)
        return self._polys[term]

    def _poly(self, term: Term) -> Poly:
        name, args = parsed(term)
        if name == "inner":
            return self.product(*map(self.form, args))
        if name == "sq":
            return raised(self.poly(call("norm", *args)), 2)
        if name == "trace" and name_of(args[0]) in ("+", "scale", "outer"):
            return self.poly(self.steps.reasoner.normal(term, linear_equations())[0])
        if name == "entry":
            return total(c * self._number(call(name, u, args[1])) for u, c in self.form(args[0]).items())
        if term.op in ("var", "apply", "symbol") or term.op in BINDERS:
            return self._number(term)
        values = [self.poly(arg) for arg in term.args]
        match term.op:
            case "add":
                return values[0] + values[1]
            case "sub":
                return values[0] - values[1]
            case "mul":
                return values[0] * values[1]
            case "neg":
                return -values[0]
            case "div":
                return values[0] * normal.power(self.ctx, values[1], -1)
            case "pow" if values[1].number in (2, 3, 4):
                return normal.power(self.ctx, values[0], values[1].number or 0)
            case "sqrt" if self.products_in(values[0]):
                return self._number(term)
        return value(self.ctx, make(term.op, *map(term_of, values), data=term.data))

    def product(self, left: Form, right: Form) -> Poly:
        """The inner product."""
        size = sum(len(c.terms) for c in left.values()) * sum(len(c.terms) for c in right.values())
        self.steps.reasoner.spend(WORK * size)
        if size > MAX_TERMS or self.steps.reasoner.exhausted:
            raise Stuck("an inner product has too many terms")
        return total(a * b * self._number(call("inner", u, v)) for u, a in left.items() for v, b in right.items())

    def _number(self, term: Term) -> Poly:
        atom = self.atom(term)
        if equation := self.reduction(atom):
            return self.poly(equation.formula.args[1])
        if atom not in self._unknowns:
            name = f"?{len(self._unknowns)}"
            unknown = atom_of(atom) if atom.op == "var" else polynomials.variable(name, atom.sort == INTEGER)
            self._unknowns[atom], self.meanings[unknown] = unknown, atom
            if self.is_length(unknown):
                self.ctx = self.ctx.add([Comparison(unknown.poly, ">=")])
        return self._unknowns[atom].poly

    def lowest_terms(self, p: Poly) -> Poly:
        return cancelled(self.ctx, p) if has_fractions(p) else p

    def quotient(self, p: Poly, q: Poly) -> Poly:
        return self.lowest_terms(p * normal.power(self.ctx, q, -1))

    def kind(self, unknown: Atom) -> str:
        """The symbol that an unknown's term applies, such as "inner"."""
        meaning = self.meanings.get(unknown)
        return "" if meaning is None else "sqrt" if meaning.op == "sqrt" else name_of(meaning)

    def is_length(self, unknown: Atom) -> bool:
        """Whether the unknown is a norm, or the root of a quadratic form."""
        return self.kind(unknown) in (*NORMS, "sqrt")

    def is_product(self, unknown: Atom) -> bool:
        return self.kind(unknown) in ("inner", "trace")

    def is_value(self, unknown: Atom) -> bool:
        """Whether the unknown is the value of a function at a vector, of which only general facts tell anything."""
        return unknown in self.meanings and self.kind(unknown) in ("", "entry") and is_geometric(self.meanings[unknown])

    def root(self, unknown: Atom) -> Term | None:
        """The word, a vector or a matrix, of which the unknown is the inner product with itself."""
        if not self.is_product(unknown):
            return None
        name, args = parsed(self.meanings[unknown])
        u = args[1] if name == "inner" else next(iter(self.form(args[0])))
        letters, base = word(u)
        half, odd = divmod(len(letters), 2)
        if odd or (name == "inner" and args[0] is not base):
            return None
        if name == "inner":
            options = [through(letters[half:], base)]
        else:
            options = [multiplied((letters * 2)[start : start + half]) for start in range(2 * half)]
        return next((v for v in options if self.poly(inner_product(v, v)) == unknown.poly), None)

    def is_linear(self, p: Poly) -> bool:
        """Whether no inner product in p multiplies another."""
        return all([e for a, e in m.powers if self.is_product(a)] in ([], [1]) for m in p.terms)

    def products_in(self, p: Poly) -> list[Atom]:
        return [unknown for unknown in unknowns_in(p) if self.is_product(unknown)]

    # ---- Back to terms

    def term(self, p: Poly) -> Term:
        values = {variable(v.data[0], self.meanings[v].sort): self.meanings[v] for v in p.variables}
        return substitute(term_of(p), values)

    def vector(self, form: Form, like: Term) -> Term:
        return added([scaled(self.term(c), atom) for atom, c in form.items()], like)

    def matrix(self, form: Form, like: Term) -> Term:
        """The matrix with this form, on the space on which `like` acts."""
        probe, d = self.steps.probe(like)
        parts = []
        for atom, c in form.items():
            letters, base = word(atom)
            if base is probe:
                parts.append(scaled(self.term(c), multiplied(letters if letters or d is None else [call("eye", d)])))
                continue
            for unknown in unknowns_in(c):  # an outer product: c is linear in the probe
                if probe in self.meanings[unknown].free:
                    u, v = sorted(parsed(self.meanings[unknown])[1], key=lambda side: probe in side.free)
                    weight = self.term(coefficient(c, unknown))
                    parts.append(scaled(weight, call("outer", atom, through(transposes(word(v)[0]), u))))
        return added(parts, like)


def unknowns_in(p: Poly) -> list[Atom]:
    """The unknowns of p, in a fixed order."""
    return sorted(p.variables, key=lambda unknown: (len(unknown.key), unknown.key))


@lru_cache(maxsize=1 << 13)
def coefficient(p: Poly, unknown: Atom, power: int = 1) -> Poly:
    """What multiplies this power of the unknown."""
    factor = raised(unknown.poly, -power)
    return total(m.poly * factor * c for m, c in p.items() if (unknown, power) in m.powers)

"""The reductions of atoms: by the equations that are known, and by the laws of norms, inverses and traces."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from ....kernel.logic.rules import Fact
from ....kernel.scalar.factoring import factor
from ....kernel.scalar.polynomials import ONE, Poly, product, raised, ratio
from ....kernel.sorts import MAT
from ....kernel.terms import Term, make
from ..lemmas import call
from ..reasoner import GLANCE
from .dimensions import SizedSteps
from .forms import Form, Order
from .settling import Settling
from .steps import Pending
from .symbols import NORMS, ZERO, multiplied, name_of, parsed, through, transposes, word


class Definition(NamedTuple):
    """An equation that replaces its left side: an atom, or a product of `letters` wherever it stands in a word."""

    equation: Pending
    letters: tuple[Term, ...] = ()


def equation(left: Term, right: Term, prove: Callable[[], Fact]) -> Pending:
    return Pending(make("eq", left, right), cache(prove))


class Space(Settling):
    def __init__(self, steps: SizedSteps, definitions: Sequence[Definition] = ()) -> None:
        super().__init__(steps)
        self.definitions = tuple(definitions)
        self.unoriented: list[Pending] = []  # equations between inner products, of which neither side is simpler
        self._reductions: dict[Term, Pending | None] = {}
        self._relations: list[Definition] = []
        # Inner terms first, since the atom of an outer one depends on their reductions.
        for definition in sorted(definitions, key=lambda definition: definition.equation.formula.args[0].depth):
            if definition.letters:
                self._relations.append(definition._replace(letters=tuple(map(self.atom, definition.letters))))
            else:
                self._define(definition.equation)

    def _define(self, known: Pending) -> None:
        left, right = known.formula.args
        atom = self.atom(left)
        if atom not in self._reductions:
            self._reductions[atom] = equation(
                atom, right, lambda: self.steps.chain(self.alike(atom, left), known.prove())
            )

    def reduction(self, atom: Term) -> Pending | None:
        if atom not in self._reductions:
            self._reductions[atom] = None
            name, args = parsed(atom)
            if name == "*":
                self._reductions[atom] = self._word(atom, *args)
            elif name == "inner":
                self._reductions[atom] = self._inner(atom, *args)
            elif name == "trace":
                self._reductions[atom] = self._trace(atom, *args)
            elif name in NORMS:
                self._reductions[atom] = self._norm(atom, name, *args)
        return self._reductions[atom]

    def _by_lemma(self, name: str, *values: Term) -> Pending:
        return self.steps.pending(name, *values)[0]

    # ---- Words

    def _word(self, atom: Term, letter: Term, u: Term) -> Pending | None:
        if name_of(letter) == "eye":
            (d,) = parsed(letter)[1]
            return self._by_lemma("eye_keeps", u, d) if self.steps.within(u, d) else None
        letters, base = word(atom)
        if len(letters) > 1 and name_of(letters[1]) == "eye":
            (d,) = parsed(letters[1])[1]
            if self.steps.within(letter, d):
                return self._by_lemma("eye_absorbed", letter, through(letters[2:], base), d)
        for relation in self._relations:
            if letters[: len(relation.letters)] == relation.letters:
                return self._related(atom, relation, through(letters[len(relation.letters) :], base))
        return None

    def _related(self, atom: Term, relation: Definition, u: Term) -> Pending:
        matrix, rest = relation.equation.formula.args
        result = call("*", rest, u)

        def prove() -> Fact:
            images = self.steps.congruent(call("*", matrix, u), result, lambda *_: relation.equation.prove())
            letters, spelled = [], matrix
            for _ in relation.letters[1:]:
                letter, spelled = parsed(spelled)[1]
                letters.append(letter)
            written = through([*letters, spelled], u)
            return self.steps.chain(self.alike(atom, written), self.steps.restated(images, make("eq", written, result)))

        return equation(atom, result, prove)

    def met(self, atom: Term) -> None:
        """An inverse cancels the leading word of its matrix, from either side."""
        name, args = parsed(atom)
        if name != "inverse":
            return
        matrix, d = args
        form = self.form(matrix)
        words = [u for u in form if word(u)[1] is self.steps.probe(matrix)[0]]
        lead = max(words, key=self.order, default=None)
        if lead is None or not self.is_nonzero(form[lead]) or not self.steps.shown(call("invertible", matrix, d)):
            return
        letters, c = word(lead)[0], self.term(form[lead])
        if not letters:
            if len(form) == 1:
                multiple = call("*", c, call("eye", d))
                scaling = self._by_lemma("inverse_multiple", matrix, c, d).formula.args[1]
                self._reductions[atom] = equation(
                    atom,
                    scaling,
                    lambda: self.steps.lemma("inverse_multiple", matrix, c, d, given=[self.equal(matrix, multiple)]),
                )
            return
        leading = multiplied(letters)
        rest = self.matrix({u: weight for u, weight in form.items() if u is not lead}, matrix)
        split = call("+", call("*", c, leading), rest)

        def add(lemma: str, whole: tuple[Term, ...]) -> None:
            result = self._by_lemma(lemma, matrix, leading, rest, c, d).formula.args[1]

            def prove() -> Fact:
                fact = self.steps.lemma(lemma, matrix, leading, rest, c, d, given=[self.equal(matrix, split)])
                # Only the brackets differ, and this space would use the very relation that is being proved.
                return self.steps.chain(Settling(self.steps).equal(multiplied(whole), fact.formula.args[0]), fact)

            self._relations.append(Definition(equation(multiplied(whole), result, prove), whole))

        add("inverse_on_left", (atom, *letters))
        add("inverse_on_right", (*letters, atom))

    def is_nonzero(self, p: Poly) -> bool:
        if p.number is not None or self.products_in(p):
            return bool(p.number)
        with self.steps.reasoner.limited(GLANCE):
            return self.steps.shown(make("ne", self.term(p), ZERO)) is not None

    # ---- Inner products

    def _inner(self, atom: Term, u: Term, v: Term) -> Pending | None:
        """All the letters go to one side: the one on which the words come out smaller."""
        if word(u)[0]:
            return self._moved(atom, u, v)
        letters, base = word(v)
        if not letters:
            return None
        other = self.form(through(transposes(letters), u))
        turned = self._moved(atom, v, u)
        if all(self._pair_order(base, w) < self._pair_order(u, v) for w in other):
            return turned
        if len(other) > 1 or (base is u and other != {v: ONE}):
            self.unoriented.append(turned)
        return None

    def _pair_order(self, u: Term, v: Term) -> tuple[int, list[Order]]:
        orders = sorted([self.order(u), self.order(v)])
        return sum(order.length for order in orders), orders

    def _moved(self, atom: Term, u: Term, v: Term) -> Pending:
        """The inner product of u and v, with the letters of u moved over to v."""
        letters, base = word(u)

        def prove() -> Fact:
            moves = [
                self.steps.lemma(
                    "inner_moved", letter, through(letters[i + 1 :], base), through(transposes(letters[:i]), v)
                )
                for i, letter in enumerate(letters)
            ]
            return self.steps.chain(self.alike(atom, call("inner", u, v)), *moves)

        return equation(atom, call("inner", base, through(transposes(letters), v)), prove)

    # ---- Traces

    def _respelled(self, atom: Term, argument: Term, *then: Pending) -> Pending:
        """The atom with an equal argument, and then whatever the equations make of that."""
        other = call(name_of(atom), argument)

        def prove() -> Fact:
            return self.steps.chain(self.steps.congruent(atom, other, self.equal), *(step.prove() for step in then))

        return equation(atom, then[-1].formula.args[1] if then else other, prove)

    def _trace(self, atom: Term, matrix: Term) -> Pending | None:
        form, (probe, d) = self.form(matrix), self.steps.probe(matrix)
        if not form:
            return self._null(atom, matrix)
        u = next(iter(form))
        letters, base = word(u)
        if form != {u: ONE} or base is not probe:
            return self._respelled(atom, self.matrix(form, matrix))
        if not letters and d is not None:
            return self._respelled(atom, call("eye", d), self._by_lemma("trace_eye", d))
        return self._rotated(atom, u)

    def _rotated(self, atom: Term, u: Term) -> Pending | None:
        """A rotation or the transpose of a word, if its words are smaller."""
        letters, whole = word(u)[0], multiplied(word(u)[0])
        options = [(whole, self._by_lemma("trace_transposed", whole))]
        for cut in range(1, len(letters)):
            front, back = multiplied(letters[:cut]), multiplied(letters[cut:])
            turned = self._by_lemma("trace_cyclic", front, back)
            options.append((call("*", front, back), turned))
        for spelled, step in options:
            (other,) = parsed(step.formula.args[1])[1]
            steps = [step]
            for _ in range(2):
                if all(self.order(v) < self.order(u) for v in self.form(other)):
                    return self._respelled(atom, spelled, *steps)
                steps = [step, self._by_lemma("trace_transposed", other)]
                other = call("transpose", other)
        return None

    # ---- Norms

    def _norm(self, atom: Term, name: str, u: Term) -> Pending | None:
        """The common factor of the coefficients is taken out."""
        form = self.form(u)
        if not form:
            return self._null(atom, u)
        common, rest = self._content(form, self.steps.probe(u)[0] if u.sort == MAT else None)
        if common == ONE:
            return None
        c, simpler = self.term(common), self.matrix(rest, u) if u.sort == MAT else self.vector(rest, u)
        return self._respelled(atom, call("*", c, simpler), self._by_lemma(f"{name}_multiple", c, simpler))

    def _null(self, atom: Term, u: Term) -> Pending:
        """A norm or a trace of something that vanishes."""
        multiple = self._respelled(atom, call("*", ZERO, u), self._by_lemma(f"{name_of(atom)}_multiple", ZERO, u))
        return equation(atom, ZERO, lambda: self.steps.scalar(make("eq", atom, ZERO), multiple.prove()))

    def _content(self, form: Form, probe: Term | None) -> tuple[Poly, Form]:
        """A factor and a form whose product is this form. All its multiples get the same second part."""
        factored = {atom: factor(form[atom]) for atom in sorted(form, key=self.order)}
        exponents = {atom: dict(powers) for atom, (_, powers) in factored.items()}
        bases = dict.fromkeys(base for powers in exponents.values() for base in powers)
        bases = {base: None for base in bases if all(probe not in self.meanings[v].free for v in base.variables)}
        common = {base: min(powers.get(base, 0) for powers in exponents.values()) for base in bases}
        unit = next(iter(factored.values()))[0]
        rest = {}
        for atom, (c, _) in factored.items():
            powers = dict.fromkeys(common, 0) | exponents[atom]
            rest[atom] = product(raised(f, e - common.get(f, 0)) for f, e in powers.items()) * ratio(c, unit)
        return product(raised(f, e) for f, e in common.items()) * unit, rest

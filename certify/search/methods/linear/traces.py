"""Bounds on traces: a matrix with a nonnegative form has a nonnegative trace, also against a semidefinite one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import ONE, Atom, Poly
from ....kernel.sorts import VEC
from ....kernel.terms import Term, bind, make
from ..lemmas import call
from .bounds import Problem
from .dimensions import SizedSteps, size_bound
from .forms import coefficient
from .norms import distinct
from .steps import Pending, required
from .symbols import (
    MINUS_ONE,
    ZERO,
    added,
    difference,
    multiplied,
    name_of,
    occurrences,
    parsed,
    quadratic_form,
    scaled,
    word,
)

MAX_WEIGHTS = 6


def semidefinite(steps: SizedSteps, matrix: Term) -> Fact:
    """`forall u: inner(u, matrix*u) >= 0`."""
    u = steps.fresh("u", VEC, matrix)
    body = make("ge", quadratic_form(matrix, u), ZERO)
    d = steps.dimension(matrix)
    if d is None or not steps.shown(size_bound("rows", matrix, d)):
        return required(steps.shown(bind("forall", u, body)))
    within = required(steps.shown(bind("forall", u, make("implies", size_bound("dim", u, d), body))))
    return steps.lemma("form_within", matrix, d, given=[within])


class Traces:
    def __init__(self, problem: Problem, goal: Poly) -> None:
        self.problem, self.space, self.steps, self.goal = problem, problem.space, problem.steps, goal
        self.formulas = problem.formulas
        self.orders = [parsed(fact.formula)[1] for fact in problem.facts if name_of(fact.formula) == "loewner"]
        self.eigenvalues = list(occurrences(["lambda_min", "lambda_max"], self.formulas))

    def laws(self) -> Iterator[Pending]:
        space, steps = self.space, self.steps
        traces = [unknown for unknown in self.problem.products(self.goal) if space.kind(unknown) == "trace"]
        if not traces:
            return
        gaps = [difference(high, low) for low, high in self.orders]
        for term in self.eigenvalues:
            name, (matrix, d) = parsed(term)
            level = call("*", term, call("eye", d))
            gaps.append(difference(matrix, level) if name == "lambda_min" else difference(level, matrix))
        for unknown in space.products_in(self.goal):  # a quadratic form is the trace against an outer product
            u = parsed(space.meanings[unknown])[1][0]
            if (
                space.kind(unknown) == "inner"
                and word(parsed(space.meanings[unknown])[1][1])[0]
                and (size := steps.dimension(u))
            ):
                gaps.append(difference(call("*", call("inner", u, u), call("eye", size)), call("outer", u, u)))
        sides = [side for order in self.orders for side in order]
        weights = distinct(space, [*gaps[: len(self.orders)], *sides])[:MAX_WEIGHTS]
        laws = [self._with_form("trace_nonnegative", gap) for gap in gaps]
        laws += [self._with_form("trace_of_product", gap, weight) for gap in gaps for weight in weights]
        for term in occurrences(["operator_norm"], self.formulas):
            (matrix,) = parsed(term)[1]
            for form, weight in product((matrix, call("*", MINUS_ONE, matrix)), weights):
                laws += steps.pending("trace_against", form, weight, make("neg", term))
        laws += [self._with_form("trace_nonnegative", matrix) for matrix in self._goal_matrix(traces)]
        laws += [self._with_form("trace_of_product", *pair) for pair in self._goal_products(traces, sides)]
        for law in laws:
            if not set(traces).isdisjoint(space.poly(difference(*law.formula.args)).variables):
                yield law

    def _with_form(self, name: str, matrix: Term, *others: Term) -> Pending:
        """A lemma whose first hypothesis is that the matrix's quadratic form is not negative."""
        steps = self.steps
        formula = steps.pending(name, matrix, *others)[0].formula
        return Pending(formula, lambda: steps.lemma(name, matrix, *others, given=[semidefinite(steps, matrix)]))

    def _goal_matrix(self, traces: Sequence[Atom]) -> list[Term]:
        """A matrix whose trace is the part of the goal with traces and the dimension."""
        space, goal = self.space, self.problem.expanded(self.goal)[0]
        parts = [(coefficient(goal, unknown), parsed(space.meanings[unknown])[1][0]) for unknown in traces]
        for d in self.steps.dimensions:
            if unknown := space.poly(d).lone:
                parts.append((coefficient(goal, unknown), call("eye", d)))
        terms = [scaled(space.term(c), matrix) for c, matrix in parts if c.terms and not space.products_in(c)]
        return [added(terms, terms[0])] if terms else []

    def _goal_products(self, traces: Sequence[Atom], sides: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
        """Pairs A, C with trace(A*C) for the goal's traces, where C is a side of an order or is B*transpose(B)."""
        space, goal = self.space, self.problem.expanded(self.goal)[0]
        spellings = {unknown: self._spellings(unknown) for unknown in traces if coefficient(goal, unknown).terms}
        candidates = [word(u)[0] for side in sides for u in space.form(side) if len(space.form(side)) == 1]
        for found in spellings.values():
            candidates += [w[-2:] for w in found if len(w) > 1 and w[-1] is self._turned(w[-2])]
        for ending in list(dict.fromkeys(filter(None, candidates)))[:MAX_WEIGHTS]:
            parts = []
            for unknown, found in spellings.items():
                fronts = [w[: -len(ending)] for w in found if w[-len(ending) :] == ending]
                d = self.steps.dimension(multiplied(ending))
                if fronts and (fronts[0] or d):
                    front = call("eye", d) if d and not fronts[0] else multiplied(fronts[0])
                    parts.append(scaled(space.term(coefficient(goal, unknown)), front))
            if parts and len(parts) == len(spellings):
                yield added(parts, parts[0]), multiplied(ending)

    def _spellings(self, trace: Atom) -> list[tuple[Term, ...]]:
        """The rotations of a trace's word and of its transpose."""
        letters = word(next(iter(self.space.form(*parsed(self.space.meanings[trace])[1]))))[0]
        turned = tuple(map(self._turned, reversed(letters)))
        return [w[cut:] + w[:cut] for w in (letters, turned) for cut in range(len(w))]

    def _turned(self, letter: Term) -> Term:
        """The transpose of a letter, as a letter if it is one."""
        turned = call("transpose", letter)
        words = [word(u)[0] for u, c in self.space.form(turned).items() if c == ONE]
        return words[0][0] if len(self.space.form(turned)) == 1 and words and len(words[0]) == 1 else turned

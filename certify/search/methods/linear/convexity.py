"""Convexity, smoothness and other general facts about vectors, at the points that occur."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from ....kernel.logic.functions import applied, reduced, spine
from ....kernel.logic.rules import Fact
from ....kernel.sorts import VEC
from ....kernel.terms import Term, make, subterms, variable
from ..lemmas import call
from .dimensions import SizedSteps, is_size_bound
from .equations import is_comparison
from .norms import distinct, in_span
from .space import Space
from .steps import Pending, conclusion_at
from .symbols import ONE, ZERO, difference, occurrences, oriented, parsed

PROPERTIES = ("convex", "strongly_convex", "smooth", "lipschitz")
MAX_POINTS = 5
MAX_INSTANCES = 16  # of one general fact


def _core(function: Term) -> Term:
    """f, for f itself or for `fun x: -f(x)`."""
    if function.op == "fun" and function.args[0].op == "neg":
        return reduced(make("fun", function.args[0].args[0], data=function.data))
    return function


def points_of(function: Term, formulas: Sequence[Term]) -> list[Term]:
    """The vectors at which the formulas take the function or its gradient."""
    core, found = _core(function), []
    for term in subterms(*formulas):
        name, args = parsed(term)
        if term.loose:
            continue
        if name == "gradient" and _core(args[0]).plain is core.plain:
            found.append(args[2])
        elif term.op == "apply" and term.args[0].plain is core.plain:
            found.append(term.args[1])
    return found


def vector_variables(formula: Term) -> int:
    """How many variables a general comparison has, if they are all vectors; and otherwise 0."""
    count = 0
    while formula.op in ("forall", "implies"):
        if formula.op == "forall" and formula.data[1] != VEC:
            return 0
        count, formula = count + (formula.op == "forall"), formula.args[-1]
    return 0 if is_size_bound(formula) or not (is_comparison(formula) or formula.op == "and") else count


def minima(facts: Sequence[Fact]) -> Iterator[tuple[Term, Term]]:
    """The functions and the points at which a general fact says that they are least."""
    z = variable("?", VEC)
    for fact in facts:
        if vector_variables(fact.formula) == 1 and is_comparison(comparison := conclusion_at(fact.formula, [z])):
            low, high, relation = oriented(comparison)
            if (
                relation == "ge"
                and low.op == "apply"
                and low.args[1].sort == VEC
                and z not in low.free
                and high is applied(low.args[0], z)
            ):
                yield low.args[0], low.args[1]


def gradient_equations(steps: SizedSteps, facts: Sequence[Fact], formulas: Sequence[Term]) -> Iterator[Pending]:
    """That the gradient vanishes at a minimum, and that the gradient of -f is the opposite of that of f."""
    for name, args in (parsed(fact.formula) for fact in facts):
        if name in PROPERTIES and _core(args[0]) is not args[0]:
            for x in dict.fromkeys(points_of(args[0], formulas)):
                yield from steps.pending("gradient_negated", _core(args[0]), args[-1], x)
    for f, x in minima(facts):
        for name, args in (parsed(fact.formula) for fact in facts):
            if name in ("differentiable", "smooth") and args[0] is f:
                yield from steps.pending("fermat", f, args[-1], x)


class Functions:
    def __init__(self, space: Space, facts: Sequence[Fact], formulas: Sequence[Term]) -> None:
        self.space, self.steps, self.formulas = space, space.steps, formulas
        self.generals = [fact for fact in facts if vector_variables(fact.formula) in (1, 2)]
        self.minima = list(minima(facts))
        self.properties: dict[tuple[Term, Term], dict[str, Term]] = {}
        for fact in facts:
            name, args = parsed(fact.formula)
            if name in PROPERTIES:
                self.properties.setdefault((args[0], args[-1]), {})[name] = args[1] if len(args) == 3 else ZERO

    def constants(self) -> Iterator[Pending]:
        """What the properties imply for their own constants."""
        for (f, d), known in self.properties.items():
            if "smooth" in known:
                yield from self.steps.pending("smooth_constant", f, known["smooth"], d)
            if "smooth" in known and "strongly_convex" in known:
                yield from self.steps.pending("constants_ordered", f, known["strongly_convex"], known["smooth"], d)
            if "lipschitz" in known:
                yield from self.steps.pending("lipschitz_constant", f, known["lipschitz"], d)

    def laws(self) -> Iterator[Pending]:
        everywhere: list[Term] = []
        for (f, d), known in self.properties.items():
            points = self._points(f, d, known)
            everywhere += points
            yield from self._at_points(f, d, known, points)
        for general in self.generals:
            yield from self._instances(general, everywhere)

    def _points(self, f: Term, d: Term, known: dict[str, Term]) -> list[Term]:
        generals = [fact.formula for fact in self.generals if f.free and f.free <= fact.formula.free]
        written = points_of(f, [*self.formulas, *generals])
        points = distinct(self.space, written, signed=True)[:MAX_POINTS]
        if "smooth" in known and generals:  # a general bound on f is strongest after a gradient step
            step = make("div", ONE, known["smooth"])
            for term in occurrences(["gradient"], self.formulas[:1]):
                if parsed(term)[1][0] is f and self.space.is_nonzero(self.space.poly(known["smooth"])):
                    points.append(difference(parsed(term)[1][2], call("*", step, term)))
        return distinct(self.space, points, signed=True)

    def _differentiable(self, f: Term, d: Term, known: dict[str, Term]) -> bool:
        steps, core = self.steps, _core(f)
        if "smooth" in known:
            steps.note(steps.lemma("smooth_differentiable", f, known["smooth"], d))
        elif core is not f and steps.reasoner.recall(call("differentiable", core, d), steps.known):
            steps.note(steps.lemma("negated_differentiable", core, d))
        else:
            return steps.reasoner.recall(call("differentiable", f, d), steps.known) is not None
        return True

    def _at_points(self, f: Term, d: Term, known: dict[str, Term], points: Sequence[Term]) -> Iterator[Pending]:
        steps = self.steps
        mu = known.get("strongly_convex", known.get("convex"))
        smoothness, slope = known.get("smooth"), known.get("lipschitz")
        if not points:
            return
        if "convex" in known:
            steps.note(steps.lemma("convex_strongly", f, d))
        tangents = self._differentiable(f, d, known)
        for x, y in permutations(points, 2):
            if mu is not None and not tangents and (f, x) in self.minima:
                yield from steps.pending("quadratic_growth", f, mu, d, x, y)
            if mu is not None and tangents:
                yield from steps.pending("above_tangent", f, mu, d, x, y)
            if smoothness is not None:
                yield from steps.pending("near_tangent", f, smoothness, d, x, y)
            if smoothness is not None and mu is not None:
                yield from steps.pending("interpolation", f, mu, smoothness, d, x, y)
                if mu is not ZERO and self.space.ctx.sign(self.space.poly(mu)) > 0:
                    yield from steps.pending("convex_interpolation", f, mu, smoothness, d, x, y)
        for x, y in combinations(points, 2):
            if smoothness is not None:
                yield from steps.pending("gradients_close", f, smoothness, d, x, y)
            if smoothness is not None and mu is not None:
                yield from steps.pending("cocoercive", f, mu, smoothness, d, x, y)
            if slope is not None:
                yield from steps.pending("values_close", f, slope, d, x, y)
            if mu is not None:
                yield from self._chords(f, mu, d, x, y, points)
        for x in points if slope is not None and tangents else ():
            yield from steps.pending("gradient_bounded", f, slope or ZERO, d, x)

    def _chords(self, f: Term, mu: Term, d: Term, x: Term, y: Term, points: Sequence[Term]) -> Iterator[Pending]:
        space = self.space
        for z in points:
            if z is not x and z is not y:
                weights = in_span(space, space.form(difference(z, y)), [space.form(difference(x, y))])
                if weights and self.steps.shown(between_0_and_1(t := space.term(weights[0]))):
                    yield from self.steps.pending("below_chord", f, mu, d, x, y, t)

    def _instances(self, general: Fact, points: Sequence[Term]) -> Iterator[Pending]:
        """A general fact at the points of the functions that it mentions, or else at the vectors of the goal."""
        functions = [t.args[0] for t in subterms(general.formula) if t.op == "apply" and t.args[1].op == "bound"]
        functions = [
            f for f in dict.fromkeys(functions) if spine(f)[0].op == "var" and not f.loose and f.sort.args[0] == VEC
        ]
        candidates = [x for f in functions for x in points_of(f, self.formulas)] + list(points)
        if not candidates:
            candidates = [t for t in reversed(subterms(*self.formulas[:1])) if t.sort == VEC and not t.loose]
            candidates = sorted(candidates, key=lambda t: t.op != "var")
        candidates = distinct(self.space, candidates, signed=True)
        for count, values in enumerate(product(candidates, repeat=vector_variables(general.formula))):
            if count < MAX_INSTANCES and len(set(values)) == len(values):
                yield from self.steps.pending(general, *values)


def between_0_and_1(t: Term) -> Term:
    return make("and", make("le", ZERO, t), make("le", t, ONE))

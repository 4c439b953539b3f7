"""Side goals `dim(u) <= d`, `rows(A) <= d` and `columns(A) <= d`, proved from the structure of the term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....kernel.logic import rules
from ....kernel.logic.rules import Fact
from ....kernel.sorts import VEC
from ....kernel.terms import INTEGER, Term, body_at, make, variable
from .. import lemmas
from ..lemmas import call
from ..reasoner import Reasoner
from .steps import Steps, Stuck, linear_equations
from .symbols import ONE, SIZES, ZERO, name_of, parsed

# For the symbol that a term applies, the lemma that takes the term's arguments and then the bound.
_LEMMAS = {
    "dim": {
        "zero": "dim_of_zero",
        "+": "dim_sum",
        "scale": "dim_of_multiple",
        "*": "dim_of_product",
        "gradient": "dim_of_gradient",
    },
    "rows": {
        "zero": "rows_of_zero",
        "+": "rows_of_sum",
        "scale": "rows_of_multiple",
        "*": "rows_of_product",
        "outer": "rows_of_outer",
        "eye": "rows_of_eye",
        "inverse": "rows_of_inverse",
    },
}
_STRUCTURED = {*_LEMMAS["rows"], "transpose"}


def is_size_bound(formula: Term) -> bool:
    return formula.op == "le" and name_of(formula.args[0]) in SIZES and formula.args[1].sort == INTEGER


def size_bound(size: str, term: Term, d: Term) -> Term:
    return make("le", call(size, term), d)


class SizedSteps(Steps):
    """Steps whose side conditions may bound the sizes of vectors and matrices."""

    def __init__(self, reasoner: Reasoner, known: Sequence[Fact]) -> None:
        super().__init__(reasoner, known)
        self._sizes = [fact for fact in known if is_size_bound(fact.formula)]
        self._probes: dict[Term | None, Term] = {}
        bounds = [_innermost(fact.formula) for fact in known]
        self.dimensions = list(dict.fromkeys(f.args[1] for f in bounds if is_size_bound(f) and not f.args[1].loose))

    def _show(self, goal: Term) -> Fact | None:
        if not is_size_bound(goal):
            return super()._show(goal)
        try:
            return self._bounded(goal)
        except Stuck:
            return None

    def _bounded(self, goal: Term) -> Fact | None:
        (size, (term,)), d = parsed(goal.args[0]), goal.args[1]
        name, args = parsed(term)
        if name in _LEMMAS.get(size, ()):
            return self.lemma(_LEMMAS[size][name], *args, d)
        if size == "rows" and name == "transpose" and name_of(args[0]) not in _STRUCTURED:
            return self.lemma("rows_of_transpose", *args, d)
        if name in _STRUCTURED:
            turning = lemmas.statement("columns_by_rows")
            simpler = self.shown(self.reasoner.normal(goal, (turning, *linear_equations()))[0])
            return simpler and self.restated(simpler, goal, turning)
        if term.op != "var":  # perhaps an instance of a general fact, or a goal for another method
            return self.reasoner.prove(goal, self.known)
        for fact in self._sizes:
            if fact.formula.args[0] is goal.args[0] and (wider := self.shown(make("le", fact.formula.args[1], d))):
                return self.scalar(goal, fact, wider)
        return None

    def within(self, term: Term, d: Term) -> Fact | None:
        """That a vector lies in R^d, or that a matrix acts on R^d."""
        return self.shown(size_bound("dim" if term.sort == VEC else "columns", term, d))

    def dimension(self, term: Term) -> Term | None:
        return next((d for d in self.dimensions if self.within(term, d)), None)

    def probe(self, matrix: Term) -> tuple[Term, Term | None]:
        """An arbitrary vector whose image determines the matrix, and the dimension that it is assumed to have."""
        d = self.dimension(matrix)
        if d not in self._probes:
            self._probes[d] = self.fresh("probe", VEC, matrix)
            if d is not None:
                self.note(rules.assume(size_bound("dim", self._probes[d], d)))
        return self._probes[d], d


def natural_dimensions(steps: SizedSteps, goal: Term) -> Iterator[Fact]:
    """That a dimension in the goal is not negative, where nothing says that it is positive."""
    for fact in steps.known:
        if is_size_bound(fact.formula) and name_of(fact.formula.args[0]) == "dim":
            d, (u,) = fact.formula.args[1], parsed(fact.formula.args[0])[1]
            if d in goal.free and not steps.reasoner.recall(make("ge", d, ONE), steps.known):
                yield steps.scalar(make("ge", d, ZERO), fact, steps.lemma("dim_nonnegative", u))


def _innermost(formula: Term) -> Term:
    while formula.op == "forall":
        formula = body_at(formula, variable("?", formula.data[1]))
    return formula

"""The equations that the search rewrites with: `rewrite` lemmas, and facts that equate objects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...kernel.errors import Rejected
from ...kernel.logic import rules
from ...kernel.logic.rewriting import Rewriter
from ...kernel.logic.rules import Fact
from ...kernel.terms import BOOL, EXTENDED, INTEGER, SCALARS, Term, conjuncts, subterms
from .generals import General
from .matching import Guess, is_unknown, match
from .shapes import atoms, head


def rewrites(formula: Term, goal: Term) -> bool:
    """Whether a fact equates two objects, such as vectors, or two of the goal's indices, in a way that cannot loop."""
    if formula.op != "eq" or formula.args[0].plain in subterms(formula.args[1].plain):
        return False
    indices = all(side in goal.free and side.sort == INTEGER for side in formula.args)
    return indices or formula.args[0].sort not in (*SCALARS, EXTENDED, BOOL)


def can_rewrite(general: General) -> bool:
    """Whether a general fact is an equation without hypotheses whose use comes to an end at once."""
    shape = general.shape
    if shape.hypotheses or shape.conclusion.op != "eq" or general.start.values:
        return False
    left, right = shape.conclusion.args
    loops = any(match(left, atom, Guess(), lenient=False) for atom in atoms(right))
    return left.op == "apply" and set(shape.variables) <= left.free and not is_unknown(left) and not loops


class Equations:
    def __init__(self) -> None:
        self.instances: dict[tuple[Term, object], Fact] = {}
        self.rewriters: dict[tuple[Fact, ...], Rewriter] = {}

    def of(self, generals: Iterable[General], formulas: Sequence[Term]) -> list[Fact]:
        """The equations, each on every space at which the formulas use the function on its left."""
        found: dict[Fact, None] = {}
        for general in generals:
            guesses = [Guess()]
            if general.shape.sort_variables:
                lefts = [part.args[0] for part in conjuncts(general.shape.conclusion) if part.op == "eq"]
                pairs = [(l, atom) for l in lefts for f in formulas for atom in atoms(f) if head(l) == head(atom)]
                guesses = [g for l, atom in pairs if (g := match(_outermost(l), _outermost(atom), Guess()))]
            for guess in guesses:
                key = general.formula, general.fact or tuple(sorted(guess.spaces.items()))
                if key not in self.instances and all(s + "?" in guess.spaces for s in general.shape.sort_variables):
                    self.instances[key] = general.as_fact(guess)
                if key in self.instances:
                    found[self.instances[key]] = None
        return list(found)

    def normal(self, formula: Term, equations: Sequence[Fact]) -> tuple[Term, list[Fact]]:
        """The formula rewritten, and the equations that this took. If rewriting does not end, nothing changes."""
        key = tuple(equations)
        try:
            if key not in self.rewriters:
                self.rewriters[key] = Rewriter([equation.formula for equation in equations])
            self.rewriters[key].count = 0
            normal, used = self.rewriters[key].normal(formula)
        except Rejected:
            return formula, []
        return normal, [equations[position] for position in sorted(used)]

    def rewritten(self, fact: Fact, equations: Sequence[Fact]) -> Fact:
        normal, used = self.normal(fact.formula, equations)
        return fact if normal is fact.formula else rules.rewrite(fact, used, normal, ())


def _outermost(term: Term) -> Term:
    while term.op == "apply":
        term = term.args[0]
    return term

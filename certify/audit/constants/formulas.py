"""Formulas for constants, as sympy suggests them: by solving, by taking a limit, or at a stationary point."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

import sympy

from ...algebra.building import shortest
from ...algebra.symbolic import Bridge, Expression, suggestion
from ...kernel.terms import Term

MAX_OPERATIONS = 150  # past this, sympy is not asked to factor or to take a limit


class Algebra(Bridge):
    """`positive` are the variables known to be positive, and `order` the constants as they should be written."""

    def _forms(self, x: Expression) -> Iterator[Expression]:
        yield x
        if sympy.count_ops(x) <= MAX_OPERATIONS:
            split = sympy.expand_log(x)
            yield from (factored := sympy.factor(split), sympy.expand(split), sympy.logcombine(factored))

    def plainest(self, x: Expression, allowed: Collection[Term]) -> Term | None:
        """The shortest form of x from which all the variables but the allowed ones have cancelled."""
        forms = [self.term(form) for form in self._forms(x) if self.variables(form) <= set(allowed)]
        return shortest(forms) if forms else None

    def _eliminations(
        self, x: Expression, equations: Iterable[Term], allowed: Collection[Term]
    ) -> Iterator[Expression]:
        """x, and then x with an unwanted variable replaced by means of one equation after another."""
        yield x
        for equation in equations:
            for left, right in (equation.args, equation.args[::-1]):
                base = left.args[0] if left.op == "pow" and left.args[1].op == "num" else left
                if base.op == "var" and base not in allowed and base not in right.free and base in self.variables(x):
                    x = x.subs(self.expression(left), self.expression(right))
                    yield x

    @suggestion
    def solved(
        self, goal: Term, constant: Term, equations: Sequence[Term], allowed: Collection[Term]
    ) -> tuple[Term, Term] | None:
        """The constant that makes a comparison an equality, if no variable is left in it, and its coefficient.

        The coefficient is that in the right side less the left.
        """
        gap, c = self.expression(goal.args[1]) - self.expression(goal.args[0]), self.expression(constant)
        slope = sympy.diff(gap, c)
        if slope.has(c) or slope == 0:
            return None
        for x in self._eliminations(-gap.subs(c, 0) / slope, equations, allowed):
            if formula := self.plainest(x, allowed):
                return formula, self.term(slope)
        return None

    @suggestion
    def simplified(self, t: Term, allowed: Collection[Term], infinite: Term | None = None) -> Term | None:
        """The term, or its limit as a variable grows."""
        x = self.expression(t)
        if infinite in t.free and infinite is not None and sympy.count_ops(x) <= MAX_OPERATIONS:
            x = sympy.limit(x, self.expression(infinite), sympy.oo)
        return self.plainest(x, allowed)

    @suggestion
    def stationary(self, t: Term, var: Term) -> list[Term]:
        """The points at which the derivative in one variable vanishes."""
        x, v = self.expression(t), self.expression(var)
        roots = sympy.solve(sympy.diff(x, v), v, simplify=False) if sympy.count_ops(x) <= MAX_OPERATIONS // 4 else []
        return list(filter(None, map(suggestion(self.term), roots)))

"""What a sum and a mean have in common: each is linear and monotone in its integrand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ....kernel.logic.rules import Fact
from ....kernel.scalar.polynomials import Poly
from ....kernel.terms import Term, make
from ...logic.context import parts
from ..reasoner import Reasoner
from .shapes import ZERO
from .steps import Known

if TYPE_CHECKING:
    from .study import Study


class Part:
    """An integrand whose sum or mean has a known value. The proof of that is sought only if the part is used."""

    def __init__(self, integrand: Term, value: Term, prove: Callable[[], Fact | None]) -> None:
        self.integrand, self.value, self._prove = integrand, value, prove

    @cached_property
    def proof(self) -> Fact | None:
        return self._prove()


Weights = Sequence[tuple[Term, Part]]


def combined(constant: Term, pairs: Iterable[tuple[Term, Term]]) -> Term:
    """constant + c1*t1 + c2*t2 + ..., with nothing simplified."""
    for weight, term in pairs:
        constant = make("add", constant, make("mul", weight, term))
    return constant


class Operator(ABC):
    """The sum over one range, or the mean under one law. Integrands are terms in its `variable`."""

    variable: Term
    mass: Term  # its value on the integrand 1
    inside: Known  # what is known at an arbitrary value of the variable

    def __init__(self, reasoner: Reasoner, known: Known) -> None:
        self.reasoner, self.known = reasoner, tuple(known)

    @abstractmethod
    def part(self, term: Term) -> Part | None:
        """The part that speaks of this number, if the operator gives it."""

    @abstractmethod
    def vector_integrand(self, vector: Term) -> Term | None:
        """The integrand, if the operator gives this vector."""

    @abstractmethod
    def projection(self, u: Term, vector: Term) -> Part:
        """The part for the inner product of a constant u with a vector that the operator gives."""

    @abstractmethod
    def whole(self, integrand: Term) -> Part:
        """The part for a new integrand."""

    @abstractmethod
    def unit(self) -> Part:
        """The part for the integrand 1."""

    @abstractmethod
    def generalized(self, fact: Fact) -> Fact:
        """A fact about the variable, for all its values."""

    @abstractmethod
    def lifted(self, constant: Term, weights: Weights, pointwise: Fact) -> Fact | None:
        """From `combined(constant, weighted integrands)` >= 0, > 0 or = 0, the same for the values."""

    @abstractmethod
    def again(self) -> Operator:
        """The same operator with another variable, for use inside this one."""

    def assume(self, facts: Known) -> None:
        new = [part for fact in facts for part in parts(fact) if part not in self.known]
        self.known, self.inside = (*self.known, *new), (*self.inside, *new)

    def gives(self, t: Term) -> bool:
        """Whether this number or vector is a value of the operator."""
        return bool(self.part(t) or self.vector_integrand(t))

    def lift(self, constant: Term, weights: Weights, relation: str, inside: Known | None = None) -> Fact | None:
        """Prove that a combination of integrands is >= 0, > 0 or = 0, and conclude the same for their values."""
        if not all(part.proof for _, part in weights):
            return None
        goal = make(relation, combined(constant, ((c, part.integrand) for c, part in weights)), ZERO)
        pointwise = self.reasoner.prove(goal, self.inside if inside is None else inside)
        return pointwise and self.lifted(constant, weights, pointwise)

    def lift_somehow(self, constant: Term, weights: Weights, relation: str, inside: Known) -> Fact | None:
        """As `lift`, for a combination that may fail pointwise and still hold."""
        return self.lift(constant, weights, relation, inside)

    def learn(self, integrands: Sequence[Term]) -> None:
        """Add the instances of general facts that speak of these integrands."""
        self.inside = (*self.inside, *self.reasoner.instances(integrands, self.inside))

    def add_rows(self, study: Study) -> None:
        """Suggest pointwise inequalities between the integrands."""
        return

    def further_parts(self, study: Study) -> Iterable[Part]:
        """Parts that the goal does not mention, and that may cancel what it does."""
        return ()

    def estimates(self, study: Study) -> Iterable[Fact | None]:
        """Standard inequalities between the parts at hand, beyond those that hold for every operator."""
        return ()

    def may_keep(self, study: Study, monomials: Iterable[Poly]) -> bool:
        """Whether another operator may deal with the values of these monomials, so that they need not cancel."""
        return False

    def telescoped(self, term: Term, step: int) -> Part | None:
        """The part for the term less the term `step` places on, if the variable can take steps."""
        return None

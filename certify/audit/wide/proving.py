"""Proofs by the methods, with the lemmas that they rest on established."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ...kernel.certificate import theorem_certificate
from ...kernel.errors import Rejected
from ...kernel.logic import rules
from ...kernel.logic.encoding import encode_development
from ...kernel.logic.rules import Fact
from ...kernel.logic.statement import Library
from ...kernel.logic.theorem import Development, Judgement, Point, check_point, judge
from ...kernel.scalar import defined
from ...kernel.terms import FALSE, SCALARS, TRUE, Claim, Term, body_at, subterms, variable
from ...search import methods
from ...search.logic import Context, Prover, Stuck
from ...search.logic.shapes import is_scalar
from ...search.models import Finder
from ..constants.effort import Effort
from ..lemmas import Shelf
from ..options import Options

CLOSED = 0.3  # seconds to prove what a model must meet about all numbers


class Bench:
    """All its searches share one allowance of work."""

    def __init__(self, effort: Effort) -> None:
        self.effort, self.shelf = effort, Shelf(Library(), Options(effort.seconds))
        self.shelf.open_library()

    def proof(self, claim: Claim, share: float = 0.1, *also: Fact) -> Fact | None:
        known = [*map(rules.assume, claim.assumptions), *also]
        fact = methods.prove(claim.goal, known, self.effort.share(share)).evidence
        return fact if isinstance(fact, Fact) and self.is_established(fact) else None

    def is_established(self, fact: Fact) -> bool:
        self.shelf.prove_lemmas_of(fact)
        return fact.lemmas <= self.shelf.trust.keys()

    def closed_proof(self, formula: Term) -> Fact | None:
        """A proof of a closed formula about numbers."""
        share = CLOSED / self.effort.seconds
        found = [part for part in subterms(formula) if part.op == "exists" and not part.loose]
        if formula.op != "not" or len(found) != 1:
            return self.proof(Claim((), formula), share)
        if denied := self._without_witness(found[0], share):
            context = Context()
            context.add(denied)
            with suppress(Stuck):
                return Prover().prove(formula, context, (), CLOSED)
        return None

    def _without_witness(self, existence: Term, share: float) -> Fact | None:
        """`existence => false`, since whatever it says exists leads to a contradiction."""
        var = variable("witness", existence.data[1])
        absurdity = self.proof(Claim((body_at(existence, var),), FALSE), share)
        domain = [] if defined(existence) is TRUE else [self.proof(Claim((), defined(existence)), share)]
        if absurdity is None or None in domain:
            return None
        return rules.discharge(
            existence, rules.choose(rules.assume(existence), var, absurdity), [*filter(None, domain)]
        )

    def finder(self, claim: Claim) -> Finder:
        return Finder(claim, self.closed_proof)

    def example(self, claim: Claim) -> Point | None:
        """A point that the kernel confirms to meet the assumptions."""
        wanted = claim._replace(goal=FALSE)
        if all(var.sort in SCALARS for var in wanted.variables) and all(map(is_scalar, claim.assumptions)):
            values = self.effort.example(wanted)
            point = None if values is None else Point(values)
        else:
            point = self.finder(wanted).find(self.effort.share(0.1))
        with suppress(Rejected):
            if point and check_point(point, wanted, self.shelf.trust):
                return point
        return None

    def certified(self, development: Development) -> tuple[Judgement, Any]:
        judgement = judge(development, self.shelf.trust, self.shelf.library)
        lemmas = [part.encoded for part in self.shelf.parts.values()]
        return judgement, theorem_certificate(encode_development(development), lemmas)

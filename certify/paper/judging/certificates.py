"""A link's certificate: the link as a theorem whose assumptions are what it rests on."""

from __future__ import annotations

from typing import Any, NamedTuple

from certify.audit.confirming import verified
from certify.audit.lemmas import Shelf, derived_lemma
from certify.audit.options import Options
from certify.kernel.certificate import theorem_certificate
from certify.kernel.errors import require
from certify.kernel.logic.encoding import encode_development
from certify.kernel.logic.rules import Fact
from certify.kernel.logic.statement import Library, Line, Statement
from certify.kernel.logic.theorem import Development, Judgement, Point
from certify.kernel.terms import Claim


class Certified(NamedTuple):
    certificate: Any
    judgement: Judgement

    @property
    def lemmas(self) -> tuple[str, ...]:
        return tuple(sorted(reference.name for reference in self.judgement.trusted))


def certified(title: str, claim: Claim, evidence: Fact | Point) -> Certified:
    """Raises Rejected unless the certificate's bytes show the claim proved, or refuted if the evidence is a point."""
    shelf = Shelf(Library(), Options())
    shelf.open_library()
    facts = evidence.facts if isinstance(evidence, Point) else (evidence,)
    formulas = {formula for fact in facts for formula in fact.lemmas} - shelf.library.lemmas.keys()
    for lemma in sorted(filter(None, map(derived_lemma, formulas)), key=lambda lemma: lemma.name):
        shelf.prove(lemma)
    lines = (*(Line("assume", assumption) for assumption in claim.assumptions), Line("conclude", claim.goal))
    title = "".join(character for character in title if character.isprintable())
    development = Development(
        Statement(title, tuple(claim.variables), (), lines), (*(None for _ in lines[1:]), evidence)
    )
    certificate = theorem_certificate(encode_development(development), [part.encoded for part in shelf.parts.values()])
    found, judgement = verified(certificate, shelf.library)
    wanted = "refuted" if isinstance(evidence, Point) else "proved"
    require(found.verdict == wanted and not found.citations, f"the kernel finds it {found.verdict}")
    return Certified(certificate, judgement)

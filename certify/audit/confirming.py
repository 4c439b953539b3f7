"""Checking the bytes of a certificate as `verify` would, so that what is reported is what they establish."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any, cast

from ..kernel.certificate import Verified, certificate_text, verify
from ..kernel.errors import Rejected, require
from ..kernel.logic.encoding import decode_development
from ..kernel.logic.functions import instance
from ..kernel.logic.rules import Fact
from ..kernel.logic.statement import Library
from ..kernel.logic.theorem import Finding, Judgement, Point
from ..kernel.models.describing import describe_model
from ..kernel.scalar import check_witness, defined
from ..kernel.terms import BINDERS, FALSE, SCALARS, Claim, Term, conjuncts, make, number, rewrite, subterms, variable
from ..language.meanings import says_exists
from . import verifying
from .answers import Answer, Lemma, Model, Verdict

_BEYOND_SCALARS = (BINDERS | {"apply", "symbol"}) - {"sum"}


def is_arithmetic(claim: Claim) -> bool:
    """Whether the scalar search sees all of the claim, which then needs no library."""
    terms = subterms(*claim.assumptions, claim.goal)
    return all(var.sort in SCALARS for var in claim.variables) and all(t.op not in _BEYOND_SCALARS for t in terms)


def verified(certificate: Any, library: Library | None = None) -> tuple[Verified, Judgement]:
    """Raises Rejected. Without a library, the bundled one is loaded if the certificate needs it."""
    found = verify(certificate_text(certificate), verifying.library if library is None else lambda: library)
    if found.judgement is None:
        raise Rejected("the certificate is not for a claim or a theorem")
    return found, found.judgement


def model_of(finding: Finding | None) -> Model:
    return tuple(describe_model(finding.model)) if finding and finding.model else ()


def assumed_to_exist(claim: Claim) -> tuple[Term, ...]:
    """The means, integrals and limits that the assumptions grant, outright or by having to be defined."""
    parts = [part for a in claim.assumptions for part in (*conjuncts(a), *conjuncts(defined(a)))]
    return tuple({part.plain: part for part in parts if says_exists(part)}.values())


def _exhibited(goal: Term, proof: Fact) -> Iterator[tuple[str, Term]]:
    """The values that a proof gives to the `exists` variables with which the goal, or a conjunct of it, begins."""
    wanted = {part.plain: part for part in conjuncts(goal) if part.op == "exists"}
    pending, seen = [proof], {proof}
    for fact in pending:
        if fact.rule == "exhibit" and (part := wanted.pop(fact.formula.plain, None)):
            while fact.rule == "exhibit" and part.op == "exists":
                _, value, fact, _ = fact.arguments
                yield part.name, value
                part = part.args[0]
        else:
            pending += [premise for premise in fact.premises if premise not in seen]
            seen.update(fact.premises)


def _specialised(goal: Term, point: Point) -> Iterator[tuple[str, Term]]:
    """The values at which the proofs of a counterexample take a goal that begins with `forall`, to contradict it."""
    denied = instance(goal, point.values).plain
    pending, seen = list(point.facts), set(point.facts)
    for fact in pending:
        if fact.rule == "specialize" and fact.premises[0].rule == "assume" and fact.premises[0].formula.plain is denied:
            part = goal
            for value in fact.arguments[1]:
                yield part.name, value
                part = part.args[0]
        pending += [premise for premise in fact.premises if premise not in seen]
        seen.update(fact.premises)


def _values_found(claim: Claim, verdict: str, certificate: Any) -> tuple[tuple[str, Term], ...]:
    """What the evidence puts for the goal's leading bound variables."""
    quantifier = {"proved": "exists", "refuted": "forall"}.get(verdict)
    if not any(part.op == quantifier for part in conjuncts(claim.goal)) or certificate["kind"] != "theorem":
        return ()
    evidence = decode_development(certificate["theorem"]).evidence[-1]
    found: list[tuple[str, Term]] = []
    if isinstance(evidence, Fact):
        found += _exhibited(claim.goal, evidence)
    elif evidence is not None:
        found += _specialised(claim.goal, evidence)
    # A value that mentions something obtained inside the proof would mean nothing to a reader.
    return tuple(takewhile(lambda pair: pair[1].free <= set(claim.variables), found))


def _leading_names(formula: Term) -> list[str]:
    return [formula.name, *_leading_names(formula.args[0])] if formula.op == "forall" else []


def _family(claim: Claim, verdict: str, certificate: Any) -> tuple[tuple[str, Term], ...]:
    """The values at which the proofs take a false order, whatever its constant. They are terms in one large number."""
    orders = [part for part in conjuncts(claim.goal) if part.op == "exists"]
    if verdict != "refuted" or not orders or certificate["kind"] != "theorem":
        return ()
    point = decode_development(certificate["theorem"]).evidence[-1]
    wanted = []
    for order in orders:
        while order.op in ("exists", "and"):
            order = order.args[-1]
        wanted.append(_leading_names(order))
    pending = list(point.facts) if isinstance(point, Point) else []
    seen = set(pending)
    for fact in pending:
        general = fact.premises[0] if fact.rule == "specialize" else None
        if general and general.rule == "part" and (names := _leading_names(general.formula)) in wanted:
            values = fact.arguments[1]
            large = {var for value in values for var in value.free}
            if len(large) == 1 and len(values) == len(names):
                return _in_one_parameter(dict(zip(names, values, strict=True)), large.pop(), claim)
        pending += [premise for premise in fact.premises if premise not in seen]
        seen.update(fact.premises)
    return ()


def _in_one_parameter(values: dict[str, Term], threshold: Term, claim: Claim) -> tuple[tuple[str, Term], ...]:
    """The proof goes one past a threshold, and a reader needs only to know that the parameter is large."""
    name = "s"
    while name in (*values, *(var.name for var in claim.variables)):
        name += "'"
    s, far = variable(name, threshold.sort), make("add", threshold, number(1))
    family = {key: rewrite(value, lambda t, _: s if t is far else None) for key, value in values.items()}
    return tuple(family.items()) if all(value.free <= {s} for value in family.values()) else ()


def _established(claim: Claim, proposed: Answer) -> Answer:
    certificate = proposed.certificate
    needs_no_library = is_arithmetic(claim) and not any(
        term.op == "sum" for term in subterms(*claim.assumptions, claim.goal)
    )
    found, judgement = verified(certificate, Library() if needs_no_library else None)
    stated = [*(("assume", a.plain) for a in claim.assumptions), ("conclude", claim.goal.plain)]
    lines = [(line.kind, line.formula.plain) for line in judgement.statement.lines]
    require(lines == stated and not judgement.statement.constants, "the certificate is for another claim")
    require(not found.citations, "the certificate takes a citation on trust")
    require(found.verdict != "unknown", "the certificate does not decide the claim")
    require(
        not found.gaps and all(lemma.verdict == "proved" for lemma in found.own_lemmas), "it states more than the claim"
    )
    example = judgement.example.witness if judgement.example else None
    if found.kind == "claim" and proposed.example is not None:  # this kind has no place for it
        check_witness(claim._replace(goal=FALSE), proposed.example)
        example = proposed.example
    trusted = sorted(judgement.trusted, key=lambda reference: reference.name)
    return replace(
        proposed,
        claim=claim,
        verdict=cast(Verdict, found.verdict),
        restrictions=(),
        repair=None,
        witness=judgement.findings[-1].witness,
        example=example,
        model=model_of(judgement.findings[-1] if found.verdict == "refuted" else judgement.example),
        supplied=(),
        inferred=(),
        lemmas=tuple(Lemma(r.name, r.statement, r.source) for r in trusted),
        constants=_values_found(claim, found.verdict, certificate),
        family=_family(claim, found.verdict, certificate),
        hypotheses=(),
    )


def confirmed(claim: Claim, proposed: Answer) -> Answer:
    """The answer as far as its certificate bears it out. Nothing but its prose is taken from whoever proposed it."""
    answer = Answer(claim, "unknown", reason=proposed.reason, open_goal=proposed.open_goal, seconds=proposed.seconds)
    if proposed.verdict != "unknown":
        try:
            require(isinstance(proposed.certificate, dict), "it has no certificate")
            answer = _established(claim, proposed)
        except Rejected as why:
            answer = replace(answer, reason=f"the kernel rejected the answer that was found: {why}")
    return replace(answer, exists=assumed_to_exist(claim))

"""The wording of a single claim's verdict, of a best constant and of a verified certificate."""

from __future__ import annotations

from collections.abc import Iterable

from certify.audit.results import Answer, Best, mattering
from certify.kernel.terms import SCALARS, Claim, Term

from . import phrases
from .card import Card, Phrase, Row, filled, joined, row, sentence
from .subjects import Verification


def _claim_rows(claim: Claim, constant: Term | None = None, elsewhere: Iterable[Term] = ()) -> list[Row]:
    listed = {formula.plain for formula in elsewhere}
    return [
        row("Claim", (claim.goal,)),
        row("For all", phrases.declarations(var for var in claim.variables if var is not constant)),
        row("Assuming", *[(assumption,) for assumption in claim.assumptions if assumption.plain not in listed]),
    ]


def answer_card(answer: Answer) -> Card:
    proved, assumes = answer.verdict == "proved", bool(answer.claim.assumptions or answer.hypotheses)
    at = () if answer.example is None else phrases.point(answer.example, answer.model)
    example: Phrase = ("The assumptions hold at ", *at) if at else ()
    growing = {var for _, value in answer.family for var in value.free}
    witness = mattering(answer.witness, answer.claim.goal, answer.claim.assumptions)
    existing = {formula.plain for formula in answer.exists}
    supplied = joined((formula,) for formula in answer.supplied if formula.plain not in existing)
    rows = filled(
        *_claim_rows(answer.claim, elsewhere=(*answer.exists, *answer.supplied)),
        row("Assumed to exist", *[(formula,) for formula in answer.exists]),
        row("Supplied", supplied),
        row(
            "Note",
            (f"Sorts were taken from use for {', '.join(answer.inferred)}; --var sets them.",)
            if answer.inferred
            else (),
        ),
        phrases.restrictions_row(answer.restrictions),
        row("Proof", (sentence(answer.method),) if proved and answer.method else ()),
        row("Found" if proved else "Disproved with", phrases.named_values(answer.constants)),
        row("Fails along", (*phrases.named_values(answer.family), ", as ", *growing, " grows") if growing else ()),
        row("Base lemmas", joined((lemma.name,) for lemma in answer.lemmas)),
        row("Example", example if proved and assumes else ()),
        row("Caution", (phrases.NOT_MET,) if proved and assumes and answer.example is None else ()),
        *phrases.witness_rows(answer.claim.goal, witness, answer.model),
        *phrases.repair_rows(answer.repair, carried=False),
        *phrases.open_rows(answer.reason, answer.open_goal),
    )
    headline = ("The assumptions contradict each other.",) if answer.verdict == "vacuous" else ()
    variables = tuple(answer.claim.variables)
    assumed = None if all(var.sort in SCALARS for var in variables) else answer.claim.assumptions
    return Card(answer.verdict, "", headline, rows, names=variables, assumed=assumed)


def _optimality(best: Best) -> Phrase:
    worse, side = ("smaller", "below") if best.direction == "minimize" else ("larger", "above")
    is_restricted = any(best.constant in assumption.free for assumption in best.claim.assumptions)
    allowed = " that the assumptions allow" if is_restricted else ""
    if best.exact:
        return (f"The claim is proved for this value, and fails for every {worse} one{allowed}.",)
    if best.value is None:
        return (f"The claim fails for every value{allowed} {side} ", best.limit) if best.limit and best.model else ()
    if best.limit is None:
        return (f"The claim is proved for this value. Whether a {worse} one works is not decided.",)
    limit = (best.limit, *phrases.approximation(best.limit))
    return (f"The claim is proved for this value, and fails for every value {side} ", *limit)


def best_card(best: Best) -> Card:
    headline: Phrase = ("No value of ", best.constant, " was proved to work.")
    if best.value is not None:
        headline = phrases.equation(best.constant, best.value)
    elif best.undefined:
        headline = (sentence(best.reason[0].upper() + best.reason[1:]),)
    elif best.verdict == "refuted":
        headline = ("No value of ", best.constant, " works.")
    rows = filled(
        *_claim_rows(best.claim, best.constant, best.exists),
        row("Assumed to exist", *[(formula,) for formula in best.exists]),
        row("Checked", _optimality(best)),
        row("Tightest at", phrases.point(best.point or {}, best.model)),
        row("Fails along" if best.value is None else "Better ones fail at", phrases.point(best.family or {})),
        row("Method", (sentence(best.method),) if best.method else ()),
        row("Base lemmas", joined((lemma.name,) for lemma in best.lemmas)),
        *phrases.open_rows("" if best.undefined else best.reason, ""),
    )
    variables = tuple(best.claim.variables)
    assumed = None if all(var.sort in SCALARS for var in variables) else best.claim.assumptions
    return Card(best.verdict, "", headline, rows, names=variables, assumed=assumed)


def verification_card(verification: Verification) -> Card:
    result = verification.result
    if result is None:
        return Card("rejected", verification.file, (sentence(verification.reason),))
    headline = "The kernel accepts the certificate"
    headline += f", and it is for the statement of {verification.against}." if verification.against else "."
    if result.verdict != "proved":
        headline += " It does not prove the statement."
    rows = filled(
        row("Statement", *[(line,) for line in verification.abbreviated or result.statement]),
        row("Citations", *[(line,) for line in result.citations]),
        row("Base lemmas", (", ".join(result.lemmas),) if result.lemmas else ()),
        row("Trusted", () if result.citations or result.lemmas else ("The kernel alone.",)),
    )
    return Card(result.verdict, verification.file, (headline,), rows)

"""Where the audit of one claim starts. A claim is a theorem of one line, and is run as one.

Most claims are arithmetic, and the scalar search settles them and their assumptions without the rest. So the rest is
imported only when it is needed.
"""

from __future__ import annotations

from dataclasses import replace
from time import thread_time  # under the worker's CPU timer, the clock of the process moves only in ticks
from typing import TYPE_CHECKING

from ..kernel.certificate import claim_certificate, theorem_certificate
from ..kernel.logic.encoding import encode_development
from ..kernel.logic.statement import Library, Line, Statement
from ..kernel.logic.theorem import Development
from ..kernel.printing import show
from ..kernel.scalar import defined
from ..kernel.terms import TRUE, Claim, Term, conjuncts, subterms
from ..language.claims import Reading, read_claim
from ..search import Budget, decide, refute, satisfy
from .answers import Answer, Best, Direction
from .confirming import confirmed, is_arithmetic, verified
from .options import GRACE, READING, Announce, Options, Question

if TYPE_CHECKING:
    from ..language.outline import Outline

ASIDE = 0.3  # seconds, for each of the searches that tell whether the assumptions can be met
FIRST_TRY = 1.0  # seconds for each of the two searches on a claim with a sum, before either gets all that it may
WIDE_ASIDE = 0.05  # the same beyond scalars, where both nearly always use all that they are given


def _statement(claim: Claim) -> Statement:
    lines = (*(Line("assume", assumption) for assumption in claim.assumptions), Line("conclude", claim.goal))
    return Statement("", tuple(claim.variables), (), lines)


def _outline(claim: Claim) -> Outline:
    from ..language.outline import Item, Outline

    statement = _statement(claim)
    items = (Item(line.kind, index + 1, index, line.formula) for index, line in enumerate(statement.lines))
    return Outline(statement, tuple(items))


def _by_scalar_search(claim: Claim, seconds: float) -> Answer:
    began = thread_time()
    outcome = decide(claim, Budget(seconds))
    answer = Answer(claim, outcome.verdict, outcome.method, outcome.reason, outcome.open_goal)
    answer = replace(answer, seconds=thread_time() - began)
    if outcome.verdict != "unknown":
        answer = replace(answer, certificate=claim_certificate(claim, outcome.proof, outcome.used, outcome.witness))
    if outcome.verdict == "refuted" or not claim.assumptions:
        return answer
    return _with_example(answer, seconds)


def _with_example(answer: Answer, seconds: float) -> Answer:
    """The answer with a point that meets its scalar assumptions, or `vacuous` if they are proved to have none."""
    claim, aside, began = answer.claim, min(seconds, ASIDE), thread_time()
    if (example := satisfy(claim.assumptions, claim.variables, Budget(aside))) is not None:
        return replace(answer, example=example)
    from .hypotheses import contradiction

    if (absurdity := contradiction(claim.assumptions, aside)) is None:
        return answer
    statement = _statement(claim)
    development = Development(statement, (None,) * len(statement.lines), None, absurdity)
    certificate = theorem_certificate(encode_development(development))
    return Answer(claim, "vacuous", certificate=certificate, seconds=answer.seconds + thread_time() - began)


def _as_theorem(claim: Claim, seconds: float, announce: Announce) -> Answer:
    from ..search import methods
    from .hypotheses import examine
    from .lemmas import Run, Shelf

    announce(Answer(claim, "unknown"), READING)
    shelf, outline = Shelf(Library(), Options(seconds)), _outline(claim)
    shelf.open_library()
    methods.searcher(0)  # imports them, which is no part of this claim's time
    announce(Answer(claim, "unknown"), seconds + 5 * GRACE)
    began = thread_time()
    run = Run(shelf, "", outline, outline.statement, methods_first=True)
    (check,), spent = run.block.checks, thread_time() - began
    absurdity = None
    if claim.assumptions and check.verdict != "refuted":
        absurdity = examine(run, [min(seconds, WIDE_ASIDE)])
    if absurdity is None and check.verdict not in ("proved", "refuted"):
        return Answer(claim, "unknown", reason=check.reason, open_goal=check.open_goal, seconds=spent)
    encoded = encode_development(run.development(absurdity))
    certificate = theorem_certificate(encoded, [part.encoded for part in shelf.parts.values()])
    verdict = "vacuous" if absurdity else check.verdict or "unknown"
    return Answer(claim, verdict, "" if absurdity else check.method, certificate=certificate, seconds=spent)


def proposal(claim: Claim, seconds: float, announce: Announce) -> Answer:
    """What the search finds. It is not to be reported before it is `confirmed`."""
    if not is_arithmetic(claim):
        return _as_theorem(claim, seconds, announce)
    announce(Answer(claim, "unknown"), seconds + GRACE)
    if not any(term.op == "sum" for term in subterms(*claim.assumptions, claim.goal)):
        return _by_scalar_search(claim, seconds)
    # Both the scalar search and the methods know sums, and either is quick where it succeeds.
    spent = 0.0
    for effort in dict.fromkeys([min(seconds, FIRST_TRY), seconds]):
        announce(Answer(claim, "unknown"), effort + GRACE)
        answer = _by_scalar_search(claim, effort)
        spent += answer.seconds
        if answer.verdict == "unknown":
            by_lemmas = _as_theorem(claim, effort, announce)
            spent += by_lemmas.seconds
            answer = answer if by_lemmas.verdict == "unknown" else by_lemmas
        if answer.verdict != "unknown":
            break
    return replace(answer, seconds=spent)


def _with_moved_assumptions(answer: Answer, hypotheses: tuple[Term, ...], seconds: float, announce: Announce) -> Answer:
    """An order takes the assumptions into its goal, which is then true if they contradict each other."""
    bare, posed = Claim(hypotheses, TRUE), Claim(hypotheses, answer.claim.goal)
    found = proposal(bare, seconds, announce)
    announce(Answer(answer.claim, "unknown"), seconds + 5 * GRACE)
    found = confirmed(bare, found)
    if found.verdict != "vacuous":
        return replace(answer, hypotheses=hypotheses, example=found.example, model=found.model)
    if is_arithmetic(bare):
        vacuous = confirmed(posed, _with_example(Answer(posed, "unknown"), seconds))
    else:
        vacuous = confirmed(posed, proposal(posed, seconds, announce))
    return vacuous if vacuous.verdict == "vacuous" else found


def concluded(reading: Reading, proposed: Answer, seconds: float, announce: Announce) -> Answer:
    """What is reported of a claim that was read: as much of the proposal as the kernel confirms."""
    claim = reading.claim
    announce(Answer(claim, "unknown"), seconds + 5 * GRACE)
    answer = confirmed(claim, proposed)
    if answer.verdict in ("proved", "unknown") and not set(reading.hypotheses) <= set(claim.assumptions):
        answer = _with_moved_assumptions(answer, reading.hypotheses, seconds, announce)
    return replace(answer, supplied=reading.supplied, inferred=tuple(reading.inferred))


def audit_claim(question: Question, seconds: float, repair: bool, announce: Announce) -> Answer:
    """The verdict, with what the assumptions grant silently and, if asked for, a repair. Raises InputError."""
    reading = read_claim(question.claim, question.assumptions, None, question.integers, question.declared)
    claim = reading.claim
    answer = concluded(reading, proposal(claim, seconds, announce), seconds, announce)
    if any(defined(assumption) is not TRUE for assumption in claim.assumptions):
        from .points import hidden_restrictions

        announce(answer, GRACE)
        listed = {formula.plain for formula in answer.exists}
        hidden = [formula for formula in hidden_restrictions(claim.assumptions) if formula.plain not in listed]
        answer = replace(answer, restrictions=tuple(hidden))
    if repair and answer.witness is not None:
        from .repairs import repair_claim

        announce(answer, 2 * seconds + (GRACE if is_arithmetic(claim) else READING))
        answer = replace(answer, repair=repair_claim(claim, answer.witness, seconds))
    return answer


def _where_undefined(best: Best) -> str:
    """A claim that fails for every constant may do so only because it is undefined somewhere."""
    claim = best.claim
    for condition in conjuncts(defined(claim.goal)):
        if (
            condition is not TRUE
            and is_arithmetic(claim._replace(goal=condition))
            and best.constant not in condition.free
        ):
            witness = refute(claim._replace(goal=condition), Budget(ASIDE)).witness
            if witness is not None:
                where = ", ".join(f"{var.name} = {show(witness[var])}" for var in Claim((), condition).variables)
                return f"the claim is undefined{' at ' + where if where else ''}: assume {show(condition)}"
    return ""


def audit_constant(name: str, question: Question, direction: Direction, seconds: float, announce: Announce) -> Best:
    """The best value of a constant in the claim. Raises InputError."""
    from .constants import best_constant
    from .constants.notation import read_question

    asked = read_question(name, *question[:3], direction == "minimize", question.declared)
    loading = 0 if is_arithmetic(asked.claim) else READING
    announce(Best(asked.constant, asked.claim, direction, "unknown"), 2 * seconds + GRACE + loading)

    def checked(best: Best) -> Best:
        if best.certificate:
            verified(best.certificate, None if best.lemmas or not is_arithmetic(best.claim) else Library())
        announce(best, seconds + GRACE)
        return best

    best = checked(best_constant(name, *question[:3], direction, seconds, checked, question.declared))
    if best.verdict in ("refuted", "unknown") and (reason := _where_undefined(best)):
        return replace(best, reason=reason, undefined=True)
    return best

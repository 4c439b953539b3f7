"""Whether the hypotheses can be met: an example of them, or else a proof that there is none."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from ..kernel.errors import Rejected
from ..kernel.logic import rules
from ..kernel.logic.rules import Fact
from ..kernel.logic.theorem import Point
from ..kernel.terms import FALSE, SCALARS, Claim, Term, make, number
from ..language.modules import Lemma
from ..language.outline import Hint, Item
from ..search.logic import Context, Prover, Stuck
from ..search.logic.context import parts
from ..search.logic.shapes import is_scalar
from .lemmas import Run
from .points import candidate, opened

MANY_VARIABLES = 30  # past which the search for an example is slow, so that the plainest points are tried first
MOST_DENIED = 3
_DENIED = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le"}


def _failing_values(formula: Term, seconds: float) -> tuple[Term, ...]:
    """Numbers for the leading variables of a general statement, at which it seems to fail."""
    variables, guards, body = opened(formula)
    if not variables or not formula.free <= set(variables):
        return ()
    values = candidate(Claim(tuple(guards), body), variables, seconds)
    return tuple(values[var] for var in variables) if values else ()


def contradiction(
    hypotheses: Sequence[Term], seconds: float, cited: Sequence[Lemma] = (), prover: Prover | None = None
) -> Fact | None:
    """A proof of `false` from the hypotheses and the cited lemmas."""
    context, hints = Context(), list[Hint]()
    for hypothesis in hypotheses:
        context.assume(hypothesis)
        if hypothesis.op == "forall" and (values := _failing_values(hypothesis, seconds / 4)):
            hints.append(Hint("a hypothesis", formulas=(hypothesis,), values=values))
    for lemma in cited:
        if lemma.formula.quantified:
            hints.append(Hint(lemma.name, lemma, values=_failing_values(lemma.formula, seconds / 4)))
        else:
            context.add(rules.lemma(lemma.formula, {}))
    try:
        return (prover or Prover()).prove(FALSE, context, hints, seconds)
    except Stuck:
        return None


def _example(run: Run, claim: Claim, seconds: float) -> Point | None:
    checker, variables = run.checker, run.statement.variables
    if len(claim.variables) > MANY_VARIABLES:
        for value in (0, 1):
            if point := checker.confirmed(Point(dict.fromkeys(variables, number(value))), claim):
                return point
    if not checker.used_methods:
        values = candidate(claim, variables, seconds)
        point = None if values is None else checker.confirmed(Point(values), claim)
        if point or not checker.open_library or all(var.sort in SCALARS for var in claim.variables):
            return point
        checker.open_library()
    from ..search.methods.deciding import refute

    with suppress(Rejected):
        if point := refute(claim, seconds):
            checker.check_point(point, claim)
            return point
    values = candidate(claim, variables, seconds) if all(var.sort in SCALARS for var in claim.variables) else None
    return None if values is None else checker.confirmed(Point(values), claim, seconds)


def _absurdity_by_methods(hypotheses: Sequence[Term], last: Fact | Point | None, seconds: float) -> Fact | None:
    """A method needs a goal of its own kind, so the conclusion, if it is proved, and each comparison are denied too."""
    from ..search import methods

    def proof(goal: Term, facts: Sequence[Fact]) -> Fact | None:
        found = methods.prove(goal, facts, seconds).evidence
        return found if isinstance(found, Fact) else None

    known = [rules.assume(hypothesis) for hypothesis in hypotheses]
    if absurdity := proof(FALSE, known):
        return absurdity
    facts = [*([last] if isinstance(last, Fact) else []), *known]
    comparisons = [part for fact in facts for part in parts(fact) if part.formula.op in _DENIED]
    for comparison in [part for part in comparisons if not is_scalar(part.formula)][:MOST_DENIED]:
        formula = comparison.formula
        denied = proof(make(_DENIED[formula.op], *formula.args), [fact for fact in known if fact is not comparison])
        if denied and (absurdity := proof(FALSE, [comparison, denied])):
            return absurdity
    return None


def _absurdity(run: Run, claim: Claim, cited: Sequence[Lemma], seconds: float) -> Fact | None:
    if run.checker.methods_first:
        return _absurdity_by_methods(claim.assumptions, run.checker.evidence[-1], seconds)
    return contradiction(claim.assumptions, seconds, cited, run.checker.prover)


def examine(run: Run, efforts: Sequence[float], cited: Sequence[Lemma] = ()) -> Fact | None:
    """Give the run an example of its hypotheses or, failing that, return a contradiction among them.

    An example says nothing of a cited lemma, which is false or true by itself, so those are always looked into.
    """
    checker = run.checker
    claim = Claim(tuple(checker.ledger.hypotheses), FALSE)
    cited = list(dict.fromkeys([*cited, *(lemma for lemma in run.used if lemma.source)]))
    if not checker.may_search(Item("example", run.line)):
        return None
    for seconds in dict.fromkeys(efforts):
        checker.example = checker.example or _example(run, claim, seconds)
        if checker.example and not cited:
            return None
        if fact := _absurdity(run, claim, cited, seconds / 2):
            run.lemmas.update({lemma.formula.plain: lemma for lemma in cited})
            run.establish(fact)
            if fact.lemmas <= run.shelf.trust.keys():
                checker.example = None
                return fact
        if checker.example:
            break
    return None

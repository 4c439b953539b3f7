"""Judging a link: a proof from the facts in scope, or else a slip, or else the smaller fact that it needs."""

from __future__ import annotations

import re
from contextlib import suppress
from time import process_time

from certify.kernel.errors import Rejected
from certify.kernel.models import Unfolding
from certify.kernel.models.describing import describe_model
from certify.kernel.printing import show
from certify.kernel.terms import RELATIONS, SCALARS, Claim
from certify.numeric.budget import Budget, Meter, charge
from certify.numeric.digits import decimal

from ..document import Paper
from ..model import Edit, Link, Unread
from .certificates import certified
from .cores import core
from .proving import GLANCE, RANGES_ONLY, Grounds, Proof, Scope, derived, staged
from .relevance import is_equation
from .slips import Slip, find_slip
from .steps import Step

PROVING, SPELLING = 0.6, 1.2  # seconds of work
REREAD = 4000  # microseconds charged for reading an edited link


def _title(link: Link) -> str:
    return str(link.place)


def _resting_on(step: Step, grounds: Grounds) -> Step:
    return step._replace(uses=grounds.facts, understood=grounds.understood, presumed=grounds.presumed)


def _proved(step: Step, scope: Scope, proof: Proof) -> Step:
    checked = certified(_title(step.link), Claim(proof.grounds.formulas, scope.goal), proof.fact)
    step = _resting_on(step, proof.grounds)
    return step._replace(verdict="proved", certificate=checked.certificate, lemmas=checked.lemmas)


def _sides(slip: Slip, scope: Scope) -> tuple[str, str] | None:
    goal = scope.goal
    if goal.op not in RELATIONS or goal.args[0].sort not in SCALARS:
        return None
    assert slip.point.model is not None
    unfolding = Unfolding(slip.point.model, slip.point.values)
    left, right = (decimal(unfolding.value(side)) for side in goal.args)
    return None if left is None or right is None else (left, right)


def _raises_a_number(edit: Edit) -> bool:
    """Of two edits that come to the same, such as 2/4 and 1/2 for 1/4, the other one reads better."""
    return edit.old.isdigit() and edit.new.isdigit() and int(edit.new) > int(edit.old)


def _in_the_source(paper: Paper, link: Link, scope: Scope, slip: Slip, corrected: Proof) -> tuple[Edit, Proof] | None:
    """A change to the link's LaTeX that comes to the same as the corrected formula, if that too is proved."""
    meter, wanted = Meter(Budget(SPELLING)), slip.models.room(corrected.fact.formula)
    for edit in sorted(paper.edits(link), key=_raises_a_number):
        charge(REREAD)
        if meter.exhausted:
            break
        reading = paper.reread(link, edit)
        if isinstance(reading, Unread) or not reading.goal.free <= scope.goal.free | corrected.fact.formula.free:
            continue
        if reading.goal.plain is corrected.fact.formula.plain:
            return edit, corrected
        room = slip.models.room(reading.goal)
        is_same = room is not None and wanted is not None and abs(room - wanted) < 1e-9
        if is_same and (proof := staged(Scope(reading, scope), PROVING / 2).proof):
            return edit, proof
    return None


def _suspect(step: Step, scope: Scope, paper: Paper) -> Step | None:
    link = step.link
    # If the reading is in doubt, or the link may be a goal, only an identity that one change restores will do.
    wary = bool(scope.reading.doubts or link.tentative)
    if (wary and not is_equation(scope.goal)) or (link.tentative and link.starts_chain):
        return None
    if not (slip := find_slip(scope)) or (wary and not slip.corrected):
        return None
    checked = certified(_title(link), Claim(slip.grounds.formulas, scope.goal), slip.point)
    point, names = checked.judgement.findings[-1], {var.name for var in scope.goal.free}
    witness = [(var.name, show(value)) for var, value in (point.witness or {}).items()]
    witness += describe_model(point.model) if point.model else []
    witness = [(use, value) for use, value in witness if re.split("[( ]", use)[0] in names]
    step = _resting_on(step, slip.grounds)._replace(verdict="suspect", reason=slip.evidence, witness=tuple(witness))
    step = step._replace(sides=_sides(slip, scope), certificate=checked.certificate)
    if slip.corrected:
        edit, proof = _in_the_source(paper, link, scope, slip, slip.corrected) or (None, slip.corrected)
        claim = Claim(proof.grounds.formulas, proof.fact.formula)
        certificate = certified(f"{_title(link)}, corrected", claim, proof.fact).certificate
        step = step._replace(corrected=claim.goal, correction=edit, correction_certificate=certificate)
    return step


def _needs(step: Step, scope: Scope) -> Step | None:
    smaller = core(scope.goal)
    if smaller is None or not (proof := derived(scope.goal, scope.grounds((), RANGES_ONLY), 2 * GLANCE, smaller)):
        return None
    checked = certified(
        f"{_title(step.link)}, if the smaller fact holds",
        Claim((*proof.grounds.formulas, smaller), scope.goal),
        proof.fact,
    )
    step = _resting_on(step, proof.grounds)
    return step._replace(verdict="needs", needs=smaller, certificate=checked.certificate, lemmas=checked.lemmas)


def _judged(paper: Paper, link: Link) -> Step:
    if link.given:
        return Step(link, "given", link.given)
    reading = paper.read(link)
    if isinstance(reading, Unread):
        return Step(link, "unread", reading.reason, declaration=reading.declaration)
    step = Step(link, "open", "", reading.goal, dict(reading.symbols), reading.notes)
    scope = Scope(reading)
    proof, seems_true = staged(scope, PROVING)
    with suppress(Rejected):
        if proof:
            return _proved(step, scope, proof)
        if not seems_true and (suspect := _suspect(step, scope, paper)):
            return suspect
    with suppress(Rejected):
        if reduced := _needs(step, scope):
            return reduced
    unknown = sorted(reading.goal.free & reading.unknown.keys(), key=lambda var: var.data)
    reason = "no proof was found from the facts that were read"
    if unknown:
        reason += ", and it has notation that was not understood"
    return step._replace(reason=reason, declaration=next(filter(None, (reading.unknown[var] for var in unknown)), ""))


def judge_link(paper: Paper, link: Link) -> Step:
    began = process_time()
    return _judged(paper, link)._replace(seconds=process_time() - began)

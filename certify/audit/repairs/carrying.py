"""Repairing the refuted steps of a proof, and carrying each repair forward to the conclusion."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from ...kernel.logic.functions import instance
from ...kernel.logic.statement import constant_values
from ...kernel.terms import RELATIONS, Claim, Term, conjunction, conjuncts, make, substitute
from ...language.outline import Item, Outline, walk
from ...search.logic.shapes import is_scalar
from ..constants.demands import Demand, demands, relaxations, view
from ..constants.effort import Effort
from ..results import Check, Repair, Theorem
from ..running import with_formula, with_values
from .claims import Repairer, repairs
from .edits import Edit, Fault, K, of_constants

MAX_REPAIRS = 4  # refuted steps of one file that get a repair
MAX_TRIES = 3  # repairs of one step that are carried forward
EDITABLE = ("have", "conclude", "goal", "base")
Audit = Callable[[Outline], Theorem]  # derives the constants that have no value, and checks the proof


class Draft:
    """A proof with values for all its constants, as repairs change it. The lines in `pending` are not proved."""

    def __init__(self, outline: Outline, pending: frozenset[int]) -> None:
        self.outline, self.pending = outline, pending
        self.values = constant_values(outline.statement)
        self.demands = {demand.item.index: demand for demand in demands(outline, self.values)}

    def usable(self, demand: Demand) -> Demand:
        """The check under those facts alone that are proved or cited."""
        earlier = (self.outline.statement.lines[index].formula for index in self.pending if index < demand.item.index)
        broken = {part for formula in earlier for part in conjuncts(substitute(formula, self.values))}

        def sound(fact: Term) -> bool:
            return fact not in broken and (fact.op != "implies" or all(map(sound, conjuncts(fact.args[1]))))

        general = not is_scalar(demand.claim.goal)  # only the methods can use a fact with a quantifier
        facts = tuple(fact for fact in demand.claim.assumptions if sound(fact) and (general or not fact.quantified))
        return demand._replace(
            claim=Claim(facts, demand.claim.goal), hypotheses=tuple(filter(sound, demand.hypotheses))
        )

    def unabbreviated(self, item: Item, t: Term) -> Term:
        items = list(walk(self.outline.items))
        for earlier in reversed(items[: next(i for i, other in enumerate(items) if other.index == item.index)]):
            if earlier.kind == "let" and earlier.terms[0] in t.free:
                t = instance(t, {earlier.terms[0]: earlier.terms[1]})
        return t

    def adjustable(self) -> dict[Term, Term]:
        """The given numbers that no hypothesis depends on, so that changing one leaves the theorem's scope alone."""
        statement = self.outline.statement
        fixed = {var for line in statement.lines if line.kind in ("assume", "cite") for var in line.formula.free}
        for constant in reversed(statement.constants):
            fixed |= constant.value.free if constant.variable in fixed and constant.value else set()
        given = [c.variable for c in statement.constants if not c.derived and c.variable not in fixed]
        return {var: self.values[var] for var in given if not self.values[var].free}

    def fault(self, demand: Demand, witness: Mapping[Term, Term]) -> Fault:
        def expand(t: Term) -> Term:
            return substitute(self.unabbreviated(demand.item, t), self.values)

        def followed(goal: Term) -> Iterator[Claim]:
            return (view(demand, relaxed, [K]) for relaxed in relaxations(demand, goal, K) if is_scalar(relaxed))

        goal, written = demand.claim.goal, demand.item.written
        written = written if written and expand(written).plain is goal.plain else goal
        hypotheses, linked = view(demand, goal, ()).assumptions, demand.item.link > 0
        return Fault(written, expand, hypotheses, witness, self.adjustable(), linked, followed)

    def edited(self, item: Item, edit: Edit) -> Draft:
        """A side that has changed changes in the neighbouring link of its chain too."""
        old = self.outline.statement.lines[item.index].formula
        pending = self.pending - {item.index}
        if edit.constant:
            return Draft(with_values(self.outline, dict([edit.constant])), self.pending)
        new = self.unabbreviated(item, edit.formula)
        outline = with_formula(
            self.outline, item.index, make("implies", edit.condition, new) if edit.condition else new
        )
        outline = _rewritten(outline, item.index, edit.formula)
        after = self.demands.get(item.index + 1)
        if after and after.item.link == item.link + 1 and old.op in RELATIONS and new.args[1] is not old.args[1]:
            link = outline.statement.lines[item.index + 1].formula
            if link.op in RELATIONS and link.args[0] is old.args[1]:
                link = make(link.op, new.args[1], link.args[1])
                outline, pending = with_formula(outline, item.index + 1, link), pending | {item.index + 1}
        return Draft(outline, pending)

    def adjusted(self, demand: Demand, seconds: float) -> Draft:
        """A check beyond scalars is kept if it now holds, and else given another number if that is proved."""
        from ..wide.proving import Bench
        from ..wide.repairs import repairs as wide_repairs

        if Bench(Effort(seconds)).proof(demand.claim, 0.3):
            return Draft(self.outline, self.pending - {demand.item.index})
        edits = wide_repairs(self.fault(demand, {}), demand.claim.assumptions, seconds, only_numbers=True)
        edit = next(edits, None) if demand.item.kind in EDITABLE[:2] else None
        return self.edited(demand.item, edit) if edit else self

    def carried(self, repair: Edit, seconds: float, derive: Callable[[Outline], Outline]) -> tuple[Draft, bool]:
        """Go through the checks that are not proved: keep those that now hold, and adjust the others' constants.

        Also says whether a conclusion is lost: refuted, and every change of a constant that was tried fails too.
        """
        draft, lost, whole = self, False, Effort(3 * seconds)
        derived = {constant.variable for constant in self.outline.statement.constants if constant.derived}
        for index in self.demands:
            if index not in draft.pending:
                continue
            demand, effort = draft.usable(draft.demands[index]), Effort(seconds)
            item = demand.item
            if whole.spent:
                break
            if not is_scalar(demand.claim.goal):
                draft = draft.adjusted(demand, seconds)
                continue
            outcome = effort.decide(demand.claim, 0.2)
            if outcome.proof is None and not derived.isdisjoint(draft.outline.statement.lines[index].formula.free):
                draft = Draft(derive(draft.outline), draft.pending)
                demand = draft.usable(draft.demands[index])
                outcome = effort.decide(demand.claim, 0.2)
            if outcome.proof:
                draft.pending -= {index}
            elif item.kind in EDITABLE[:2]:
                fault = draft.fault(demand, outcome.witness or {})._replace(constants={})
                repairer = Repairer(fault, demand.claim.assumptions, effort)
                # A side condition brings in no new constant that could turn up inside a later logarithm.
                edits = of_constants(fault, effort, form=False, inner=repair.condition is None)
                if edit := next(repairer.proved(edits), None):
                    draft = draft.edited(item, edit)
                elif item.kind == "conclude" and not repairer.doubtful:
                    lost |= demand.complete and outcome.witness is not None
        return draft, lost


def _rewritten(outline: Outline, index: int, written: Term) -> Outline:
    """Show a changed line with its abbreviations."""
    return outline._replace(items=tuple(i._replace(written=written) if i.index == index else i for i in outline.items))


def _conclusions(theorem: Theorem) -> list[Check]:
    return [check for check in theorem.checks if check.kind == "conclude"]


def _stated(theorem: Theorem, outline: Outline, *kinds: str) -> list[Term]:
    """The kernel's lines of these kinds, at the values that the audit gave to the constants."""
    values = {constant.variable: constant.value for constant in theorem.constants}
    return [substitute(line.formula, values) for line in outline.statement.lines if line.kind in kinds]


def _concluded(repair: Repair, before: tuple[Theorem, Outline], after: tuple[Theorem, Outline]) -> Repair:
    """The theorem survives only if the repaired proof has the same conclusions under the same hypotheses."""
    theorem = after[0]
    owed = [check for check in theorem.checks if check.kind in ("conclude", "constant")]
    if theorem.verdict == "vacuous" or not owed or any(check.verdict != "proved" for check in owed):
        return repair
    old = {constant.name: constant.value for constant in before[0].constants}
    moved = tuple((c.name, c.value) for c in theorem.constants if c.value.plain is not old[c.name].plain)
    repair = replace(repair, constants=moved, certificate=theorem.certificate)

    def changed(*kinds: str) -> list[Term]:
        pairs = zip(_stated(*before, *kinds), _stated(*after, *kinds), strict=True)
        return [second for first, second in pairs if first.plain is not second.plain]

    hypotheses, conclusions = changed("assume", "cite"), changed("conclude")
    if not hypotheses and not conclusions:
        return replace(repair, outcome="survives")
    values = {constant.variable: constant.value for constant in theorem.constants}
    pairs = zip(_conclusions(theorem), _stated(*before, "conclude"), _stated(*after, "conclude"), strict=True)
    shown = [check.formula or new for check, was, new in pairs if hypotheses or was.plain is not new.plain]
    conclusion = substitute(conjunction(*shown), values)
    if hypotheses:
        conclusion = make("implies", conjunction(*hypotheses), conclusion)
    return replace(repair, outcome="changed", conclusion=conclusion)


class Mender:
    def __init__(
        self, outline: Outline, theorem: Theorem, audit: Audit, derive: Callable[[Outline], Outline], seconds: float
    ) -> None:
        self.theorem, self.audit, self.derive, self.seconds = theorem, audit, derive, seconds
        settled = {(c.line, c.expanded) for c in theorem.checks if c.verdict in ("proved", "cited")}
        values, lines = constant_values(outline.statement), outline.statement.lines
        checked = [item for item in walk(outline.items) if item.index >= 0 and item.kind not in ("assume", "goal")]
        pending = [i.index for i in checked if (i.line, substitute(lines[i.index].formula, values)) not in settled]
        self.draft = Draft(outline, frozenset(pending))

    def faults(self) -> Iterator[tuple[Check, Demand]]:
        places = {(d.item.line, d.claim.goal.plain): d for d in self.draft.demands.values()}
        refuted = [c for c in self.theorem.checks if c.verdict == "refuted" and c.expanded]
        for check in refuted[:MAX_REPAIRS]:
            demand = check.expanded and places.get((check.line, check.expanded.plain))
            if demand and check.kind != "constant":
                yield check, self.draft.usable(demand)

    def forward(self, item: Item, edit: Edit) -> Repair:
        """Only a second audit, of the proof as repaired, says that the conclusion survives."""
        repair = Repair(edit.formula, edit.change, edit.condition)
        if self.theorem.survives and not edit.constant:
            return replace(repair, outcome="survives")
        if not _conclusions(self.theorem):
            return repair
        if item.kind not in EDITABLE[:2] or (item.kind == "conclude" and edit.condition):
            return replace(repair, outcome="lost") if item.kind == "conclude" else repair
        draft = self.draft.edited(item, edit)
        draft = Draft(self.derive(draft.outline), draft.pending) if edit.constant else draft
        draft, lost = draft.carried(edit, self.seconds, self.derive)
        if lost:
            return replace(repair, outcome="lost")
        return _concluded(repair, (self.theorem, self.draft.outline), (self.audit(draft.outline), draft.outline))

    def repair(self, check: Check, demand: Demand) -> Repair | None:
        """The smallest repair, unless it takes one of the next few to settle the conclusion."""
        fault, whole = self.draft.fault(demand, check.witness or {}), Effort(self.seconds)
        final, found = check.kind == "conclude" or not _conclusions(self.theorem), []
        for edit in repairs(fault, demand.claim.assumptions, self.seconds, demand.item.kind in EDITABLE):
            found.append(self.forward(demand.item, edit))
            if final or found[-1].outcome != "unknown" or len(found) == MAX_TRIES or whole.spent:
                break
        return min(found, key=lambda repair: repair.outcome == "unknown", default=None)

"""Where the audit of a file starts: derive the open constants, check the proof, and then look for repairs and slack."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING

from ..algebra.convert import tidy
from ..kernel.logic.statement import constant_values
from ..kernel.printing import show
from ..kernel.terms import Term, number
from ..language.modules import ProofFile, read_file, read_text
from ..language.outline import Outline
from .constants import slack as room
from .constants.contradictions import minimal
from .constants.demands import demands
from .constants.effort import Effort
from .constants.landscape import DIRECTIONS
from .options import Announce, Options, Request
from .repairs.carrying import Mender
from .results import Audited, Check, Constant, Theorem
from .running import run, with_values

if TYPE_CHECKING:
    from ..search.logic.leaves import Cache
    from .constants.derivation import Derived

ASIDE = 1.5  # seconds of search, at most, for each piece of work that no verdict depends on

_REMEMBERED: Cache = {}  # what the searches of this process have found, for files that are watched


def _with_checks(theorem: Theorem, change: Callable[[Check], Check]) -> Theorem:
    def visit(check: Check) -> Check:
        return replace(change(check), children=tuple(map(visit, check.children)))

    return replace(theorem, sections=tuple(replace(s, checks=tuple(map(visit, s.checks))) for s in theorem.sections))


def _described(constant: Constant, derived: Derived | None) -> Constant:
    if derived is None:
        return constant
    direction, value = constant.direction or DIRECTIONS.get(derived.sign), tidy(constant.value)
    value = value if 3 * len(show(value)) <= 2 * len(show(constant.value)) or value.op == "num" else constant.value
    limit = value if derived.limit is constant.value else derived.limit
    return replace(constant, value=value, direction=direction, limit=limit, line=derived.line, note=derived.note)


class Auditor:
    def __init__(self, proof: ProofFile, options: Options) -> None:
        self.proof, self.options = proof, options
        self.aside = min(options.seconds, ASIDE)

    def permitted(self, line: int, work: str) -> bool:
        """Announce a piece of work, and say whether to do it: not if it had to be stopped before."""
        key = self.proof.file, line, work
        if self.options.progress:
            self.options.progress(key)
        return key not in self.options.give_up

    def derive(self, outline: Outline, seconds: float) -> dict[Term, Derived]:
        if not any(constant.derived for constant in outline.statement.constants):
            return {}
        from .constants.derivation import Derivation, Derived  # it imports sympy

        derivation, found = Derivation(outline, seconds), dict[Term, Derived]()
        steps = derivation.run()
        for position in range(len(derivation.open)):
            if not self.permitted(outline.line, f"derive {position}"):
                break
            found.update([next(steps)])
        return dict.fromkeys(derivation.open, Derived(number(1), note="its derivation reached the time limit")) | found

    def derived_again(self, outline: Outline) -> Outline:
        return with_values(outline, {var: d.formula for var, d in self.derive(outline, self.aside).items()})

    def audited_again(self, outline: Outline) -> Theorem:
        # The key that was announced last stays in force, so that a search that hangs here costs only the repair.
        options = self.options._replace(seconds=self.aside / 3, progress=None)
        return run(self.proof._replace(theorem=outline, gaps=()), None, options)

    def with_repairs(self, theorem: Theorem, outline: Outline) -> Theorem:
        mender = Mender(outline, theorem, self.audited_again, self.derived_again, self.aside)
        found = {id(c): mender.repair(c, demand) for c, demand in mender.faults() if self.permitted(c.line, "repair")}
        survives = theorem.survives or any(repair and repair.outcome == "survives" for repair in found.values())
        return replace(_with_checks(theorem, lambda c: replace(c, repair=found.get(id(c)))), survives=survives)

    def with_slack(self, theorem: Theorem, outline: Outline) -> Theorem:
        places = {(d.item.line, d.claim.goal): d for d in demands(outline, constant_values(outline.statement))}
        chain, found = room.main_chain(theorem), {}
        for check in room.on_the_way(theorem):
            if (demand := check.expanded and places.get((check.line, check.expanded))) and self.permitted(
                check.line, "slack"
            ):
                found[id(check)] = room.slack_of(demand, check.expanded in chain, Effort(self.options.seconds))
        theorem = _with_checks(theorem, lambda check: replace(check, slack=found.get(id(check))))
        return replace(theorem, bottleneck=room.bottleneck(theorem.checks))

    def audit(self, slack: bool, repairs: bool) -> Theorem:
        derived = self.derive(self.proof.theorem, self.options.seconds)
        values: Mapping[Term, Term] = {var: found.formula for var, found in derived.items()}
        theorem, outline = run(self.proof, values, self.options), with_values(self.proof.theorem, values)
        constants = tuple(_described(c, derived.get(c.variable)) for c in theorem.constants)
        theorem = replace(theorem, constants=constants)
        if theorem.contradiction and self.permitted(outline.line, "contradiction"):
            return replace(theorem, contradiction=minimal(theorem.contradiction, outline, Effort(self.aside)))
        if repairs and theorem.verdict == "refuted":
            theorem = self.with_repairs(theorem, outline)
        return self.with_slack(theorem, outline) if slack else theorem


def audit_proof(
    proof: ProofFile, options: Options | None = None, *, slack: bool = False, repairs: bool = True
) -> Theorem:
    started, options = perf_counter(), options or Options()
    theorem = Auditor(proof, options._replace(cache={}) if options.cache is None else options).audit(slack, repairs)
    return replace(theorem, seconds=perf_counter() - started)


def audit_file(
    file: str, text: str | None, request: Request, give_up: Collection[Hashable], announce: Announce
) -> Audited:
    """Audit the file, or `text` under its name, without the searches whose keys are given up. Raises InputError."""
    proof = read_file(file) if text is None else read_text(text, file)
    cache = _REMEMBERED if request.remember else {}
    options = Options(request.seconds, cache, lambda key: announce(key, request.hard_limit), give_up)
    return Audited(audit_proof(proof, options, slack=request.slack, repairs=request.repairs), proof.imports)

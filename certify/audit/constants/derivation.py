"""Giving a value to each constant that a proof file leaves open. The audit then checks the proof at these values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from ...algebra.building import ZERO, placed, rounded, term, times
from ...kernel.logic.statement import Constant
from ...kernel.printing import show
from ...kernel.terms import TRUE, Claim, Term, conjuncts, make, substitute
from ...language.outline import Outline
from ...numeric.balls import number_of
from ...search.logic.shapes import is_scalar
from .demands import Demand, demands, goals, put, unquantified, view
from .effort import Effort
from .failures import along_family, optimality
from .landscape import SIGNS, Problem
from .optimum import guesses
from .thresholds import Bound, Reader
from .tuning import Tuner, coupled

QUICK = 0.04  # the share of the effort for asking whether a check already holds


class Derived(NamedTuple):
    formula: Term  # in earlier constants and the parameters
    line: int = 0  # of the check that determines it
    sign: int = 0
    limit: Term | None = None
    note: str = ""


class Choice(NamedTuple):
    formula: Term
    demand: Demand
    claim: Claim  # from which the bound was read
    bound: Bound


class Derivation:
    """`values` holds the constants that are settled so far, in terms of parameters alone."""

    def __init__(self, outline: Outline, seconds: float) -> None:
        self.outline, self.seconds = outline, seconds
        self.constants = {c.variable: c for c in outline.statement.constants}
        self.open = [c.variable for c in outline.statement.constants if c.derived]
        self.values: dict[Term, Term] = {}
        self.dependent: dict[Term, Term] = {}  # given constants whose values mention open ones
        for var, formula, _, derived in outline.statement.constants:
            if formula is not None and not derived:
                value = substitute(formula, self.values | self.dependent)
                (self.values if value.free.isdisjoint(self.open) else self.dependent)[var] = value
        self.demands = demands(outline, self.dependent)
        assumed = [
            substitute(line.formula, self.dependent) for line in outline.statement.lines if line.kind == "assume"
        ]
        self.facts = [part for formula in assumed for part in conjuncts(formula) if is_scalar(part)]

    def separated(self, demand: Demand) -> Demand:
        """A check on one constant, without the hypotheses on others if it bounds that one even so."""
        own = demand.claim.goal.free.intersection(self.open)
        if len(own) != 1 or self.involved(demand) == own:
            return demand
        kept = tuple(h for h in demand.hypotheses if h.free.intersection(self.open) <= own)
        alone, effort = demand._replace(hypotheses=kept), Effort(self.seconds / 4)
        bounds = (bound for _, bound in self.choices(alone, self.reader(next(iter(own)), effort), 0))
        return alone if any(bound.number is not None for bound in bounds) else demand

    def involved(self, demand: Demand) -> set[Term]:
        """The open constants in a check, or else in the hypotheses that it may need."""
        own = demand.claim.goal.free.intersection(self.open)
        if demand.complete or is_scalar(demand.claim.goal):
            bearing = view(demand, demand.claim.goal, self.constants).assumptions
            own = own.union(*(h.free.intersection(self.open) for h in bearing if demand.complete or not own))
        return set(own)

    def reader(self, constant: Term, effort: Effort) -> Reader:
        return Reader(constant, self.constants[constant].parameters, self.values, self.facts, effort)

    def holds(self, demand: Demand, constant: Term, formula: Term, effort: Effort, share: float) -> bool:
        """Whether the check is proved for this value, and its hypotheses can still be met."""
        values = self.values | {constant: substitute(formula, self.values)}
        claim = put(demand.claim, values)
        if not effort.proves(unquantified(claim), share):
            return False
        own = put(view(demand, demand.claim.goal, self.constants), self.values)
        restricts = demand.complete and any(constant in a.free for a in own.assumptions)
        return not restricts or effort.example(put(own, values)) is not None

    def candidates(self, bound: Bound, constant: Constant) -> list[Term]:
        formula, sign = bound.formula, bound.sign or 1
        if bound.number is None:
            return []
        if formula and not substitute(formula, self.values).free.isdisjoint(constant.parameters):
            outward = sign if bound.number > 0 else -sign
            return [formula, *(times(1 + outward * Fraction(1, 10**k), formula) for k in (6, 2))]
        return guesses(formula, sign * bound.number, sign)

    def choices(self, demand: Demand, reader: Reader, sign: int) -> Iterator[tuple[Claim, Bound]]:
        equations = [f for f in reversed(demand.claim.assumptions) if f.op == "eq" and is_scalar(f)]
        for goal in goals(demand, reader.constant):
            claim = view(demand, goal, [*self.constants, *reader.parameters])
            own = [
                h for h in demand.hypotheses if h.free <= {*self.values, *reader.parameters} and h.free - {*self.values}
            ]
            claim = claim._replace(assumptions=(*own, *claim.assumptions))
            if not reader.effort.spent and (bound := reader.bound(claim, sign, equations)):
                yield claim, bound

    def choose(self, demand: Demand, reader: Reader, sign: int) -> Choice | None:
        """The best value for which this check is proved or, failing that, the one for which it seems to hold."""
        fallback, constant = None, reader.constant
        for claim, bound in self.choices(demand, reader, sign):
            candidates = self.candidates(bound, self.constants[constant])
            for formula in candidates:
                if self.holds(demand, constant, formula, reader.effort, 0.25):
                    return Choice(formula, demand, claim, bound)
            if not fallback or (candidates and fallback.bound.number is None):
                restricts = any(constant in a.free for a in claim.assumptions)
                usable = candidates and not (restricts and self.empties(claim, constant, candidates[-1], reader.effort))
                formula = candidates[len(candidates) > 2] if usable else ZERO
                fallback = Choice(formula, demand, claim, bound if usable else bound._replace(number=None))
        return fallback

    def empties(self, claim: Claim, constant: Term, formula: Term, effort: Effort) -> bool:
        return effort.example(put(put(claim, {constant: formula}), self.values)) is None

    def needs(self, demand: Demand, constant: Term, current: Choice | None, effort: Effort) -> bool:
        """Whether a check may ask more of the constant than the earlier ones have."""
        if current:
            return is_scalar(demand.claim.goal) and not self.holds(demand, constant, current.formula, effort, QUICK)
        if constant in demand.claim.goal.free:
            return True
        free = tuple(a for a in demand.claim.assumptions if constant not in a.free or a not in demand.hypotheses)
        return not effort.proves(put(Claim(free, demand.claim.goal), self.values), QUICK)

    def extreme(self, constant: Term, owned: Sequence[Demand], sign: int, effort: Effort) -> Choice | None:
        """The best value that meets all these demands. Conditions come last, so that they do not set the direction."""
        reader, current = self.reader(constant, effort), None
        for demand in sorted(owned, key=lambda d: (d.item.kind == "constant", not is_scalar(d.claim.goal))):
            if demand.item.kind == "constant" and not sign:
                break
            if not self.needs(demand, constant, current, effort) or not (new := self.choose(demand, reader, sign)):
                continue
            if new.bound.number is None:
                return new
            sign = sign or new.bound.sign
            if current is None:
                current = new
            elif demand.item.kind == "constant" and sign * (new.bound.number - (current.bound.number or 0)) < 0:
                continue
            elif self.holds(current.demand, constant, new.formula, effort, 0.1):
                current = new
            elif reader.parameters:
                both = make("max" if sign > 0 else "min", current.formula, new.formula)
                current = current._replace(formula=both, bound=current.bound._replace(formula=None, peak=None))
            elif sign * (new.bound.number - (current.bound.number or 0)) > 0:
                current = new
        return current

    def admissible(self, constant: Term, owned: Sequence[Demand], effort: Effort) -> Term:
        """A plain value that meets the constant's conditions and leaves the assumptions satisfiable."""
        asked = [d.claim.goal for d in owned if d.item.kind == "constant"] + self.facts
        for extra in (make("eq", constant, term(1)), make("gt", constant, ZERO), TRUE):
            if point := effort.example(put(Claim((*asked, extra), TRUE), self.values), QUICK):
                return point.get(constant, term(1))
        return term(1)

    def genuine(self, choice: Choice, effort: Effort) -> bool:
        """Whether a counterexample to the claim that was read would be one to the check as it is written."""
        demand, claim = choice.demand, choice.claim
        if not (demand.complete and demand in self.demands and claim.goal in conjuncts(demand.claim.goal)):
            return False
        others = tuple(h for h in demand.hypotheses if h not in claim.assumptions)
        return effort.example(put(Claim(others, TRUE), self.values)) is not None

    def explained(self, constant: Term, choice: Choice, alone: bool, effort: Effort) -> Derived:
        """Add what can be proved about better values."""
        bound, line, reader = choice.bound, choice.demand.item.line, self.reader(constant, effort)
        note = (
            f"no value was found for line {line}" if bound.number is None else "the best that was found for these steps"
        )
        derived, sign = Derived(choice.formula, line, bound.sign, note=note), bound.sign or 1
        if not alone or not self.genuine(choice, effort):
            return derived
        if not (peak := bound.peak or reader.peak(reader.expanded(choice.claim), sign, reader.given)):
            return derived
        problem = Problem(
            put(choice.claim, self.values), constant, sign, {p: reader.given[p] for p in reader.parameters}
        )
        peak = peak._replace(site={v: substitute(x, self.values) for v, x in peak.site.items() if isinstance(x, Term)})
        if peak.height is None and (failure := along_family(problem, peak, None, effort)):
            return derived._replace(note=f"no value works: line {line} fails at {placed(failure.point)}")
        if peak.height is None or bound.number is None:
            return derived
        limit = optimality(problem, peak, bound.formula and substitute(bound.formula, self.values), effort)
        return derived._replace(limit=limit[0], note="") if limit else derived

    def settle(self, constant: Term, owned: Sequence[Demand], tuned: Mapping[Term, Term], alone: bool) -> Derived:
        effort, sign = Effort(self.seconds), SIGNS.get(self.outline.directions.get(constant, ""), 0)
        if constant in tuned:
            return self.adjusted(constant, owned, tuned[constant], effort)
        choice = self.extreme(constant, owned, sign, effort)
        if choice is None:
            return Derived(self.admissible(constant, owned, effort), note="no check was found to bound it")
        if choice.bound.number is None:
            choice = choice._replace(formula=self.admissible(constant, owned, effort))
        derived = self.explained(constant, choice, alone, effort)
        values = self.values | {constant: substitute(choice.formula, self.values)}
        for claim in (put(demand.claim, values) for demand in owned if demand.item.kind == "constant"):
            if effort.decide(claim, QUICK).verdict == "refuted":
                need = f"{constant.name} {'>=' if derived.sign > 0 else '<='} {show(derived.limit or choice.formula)}"
                note = (
                    f"line {derived.line} {'needs' if derived.limit else 'seems to need'} {need}, against its condition"
                )
                return Derived(self.admissible(constant, owned, effort), derived.line, derived.sign, note=note)
        return derived

    def adjusted(self, constant: Term, owned: Sequence[Demand], value: Term, effort: Effort) -> Derived:
        """A tuned constant that has been pushed against one of its own checks takes its formula from that check."""
        for sign in (1, -1) if not value.free else ():
            choice, number = self.extreme(constant, owned, sign, effort), number_of(value)
            edge = choice.bound.number if choice else None
            if choice and edge is not None and -abs(number) / 100 < sign * (number - edge) < abs(number) / 10**5:
                return Derived(choice.formula, choice.demand.item.line, sign, note="as good as its own steps allow")
        return Derived(rounded(number_of(value), 6) if value.op == "num" else value, note="tuned")

    def tuned(self, group: Sequence[Term], owners: Sequence[tuple[Demand, Term]]) -> dict[Term, Term]:
        """Values for all of a group but its objective, which is then derived from them."""
        wanted = [(self.dependent.get(var, var), SIGNS[way]) for var, way in self.outline.directions.items()]
        objective, sign = next(((t, s) for t, s in wanted if not t.free.isdisjoint(group)), (group[-1], 0))
        parameters = list(dict.fromkeys(p for var in group for p in self.constants[var].parameters))
        tuner = Tuner(group, parameters, self.values, self.facts, Effort(self.seconds))
        return {var: x for var, x in tuner.tune(owners, objective, sign).items() if var is not objective}

    def run(self) -> Iterator[tuple[Term, Derived]]:
        involved = [(demand, names) for demand in map(self.separated, self.demands) if (names := self.involved(demand))]
        links = [names for _, names in involved]
        links += [set(self.dependent.get(var, var).free).intersection(self.open) for var in self.outline.directions]
        for group in coupled(self.open, links, list(self.outline.directions)):
            owners = [(d, max(names, key=group.index)) for d, names in involved if names <= set(group)]
            tuned = self.tuned(group, owners) if len(group) > 1 else {}
            for constant in group:
                derived = self.settle(constant, [d for d, owner in owners if owner is constant], tuned, len(group) == 1)
                # A formula may mention only the constants that are declared before it.
                later = list(self.constants)[list(self.constants).index(constant) :]
                formula = substitute(derived.formula, {var: self.values[var] for var in later if var in self.values})
                self.values[constant] = substitute(formula, self.values)
                yield constant, derived._replace(formula=formula)

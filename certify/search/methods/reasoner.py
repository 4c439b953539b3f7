"""The driver of the methods: it opens a goal, shows it defined, and offers it to each method in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from ...kernel.errors import Rejected
from ...kernel.logic import rules
from ...kernel.logic.functions import filled, reduced
from ...kernel.logic.rewriting import Rewriter
from ...kernel.logic.rules import Fact
from ...kernel.scalar import Step, defined
from ...kernel.scalar.domains import conditions
from ...kernel.terms import FALSE, TRUE, Sort, Term, body_at, make, variable
from ...numeric.budget import SLACK, charge
from ..logic.context import parts
from ..logic.leaves import Leaves
from ..logic.selection import connected, needed, within_reach
from ..logic.shapes import is_scalar
from . import instances, lemmas

Method = Callable[["Reasoner", Term, Sequence[Fact]], Fact | None]

GLANCE = 0.02  # seconds of scalar search for a side condition, or for a goal before the methods have seen it
MAX_DEPTH = 7  # methods that wait for one another
VISIT = 0.001  # seconds charged for each goal
_GIVEN = Step("claim", (), ())  # the scalar proof of a goal that is among the premises or their conditions


@lru_cache(maxsize=1 << 13)
def _spelled_out(fact: Fact) -> tuple[Fact, ...]:
    """A fact's conjuncts, and those of their conditions that the scalar prover would not see for itself."""
    found = []
    for part in parts(fact):
        hidden = [condition for condition in conditions(part.formula) if not is_scalar(condition)]
        found += [part, *(piece for c in hidden for piece in parts(rules.leaf([part], c, _GIVEN)))]
    return tuple(part for part in found if part.formula is not TRUE)


@lru_cache(maxsize=1 << 10)
def _indexed(known: tuple[Fact, ...]) -> tuple[dict[Term, Fact], frozenset[Term]]:
    """The facts by formula, and all the hypotheses that they rest on."""
    facts: dict[Term, Fact] = {}
    for fact in known:
        for part in _spelled_out(fact):
            facts.setdefault(part.formula.plain, part)
    return facts, frozenset().union(*(fact.hypotheses for fact in known))


class Reasoner:
    """One search. Every fact that it returns rests only on the hypotheses of the facts that it was given."""

    def __init__(self, seconds: float, methods: Sequence[Method]) -> None:
        self.methods, self.seconds = methods, seconds
        self.leaves = Leaves(for_methods=True)
        self.leaves.begin(seconds, granting=True, slack=SLACK)
        self.depth = 0
        self.left_open: list[Term] = []  # the goals that no method proved, innermost first
        self._proved: dict[Term, list[Fact]] = {}
        self._failed: set[tuple[Term, tuple[Fact, ...]]] = set()
        self._active: set[Term] = set()

    # ---- Work

    @property
    def exhausted(self) -> bool:
        return self.leaves.exhausted

    def spend(self, seconds: float) -> None:
        """Charge for work other than scalar search. Count it from the sizes of terms, never from a clock."""
        charge(seconds * 1e6)

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """Keep the rest of the budget from what is done inside."""
        meter = self.leaves.meter
        with meter.share(seconds / max(meter.seconds_left, seconds, 1e-9)):
            yield

    # ---- Goals

    def prove(self, goal: Term, known: Sequence[Fact]) -> Fact | None:
        """A fact that states the goal, by any means."""
        known = tuple(known)
        if fact := self.recall(goal, known):
            return fact
        if self.exhausted or goal.plain in self._active or (goal.plain, known) in self._failed:
            return None
        self.spend(VISIT)
        self._active.add(goal.plain)
        try:
            fact = self._opened(goal, tuple(_indexed(known)[0].values()))
        finally:
            self._active.remove(goal.plain)
        if fact:
            self._proved.setdefault(goal.plain, []).append(fact)
        elif not self.exhausted:
            self._failed.add((goal.plain, known))
        return fact

    def again(self, goal: Term, known: Sequence[Fact]) -> Fact | None:
        """As `prove`, for a goal that may be the very one under way, now that more is known."""
        waiting = self._active & {goal.plain}
        self._active -= waiting
        try:
            return self.prove(goal, known)
        finally:
            self._active |= waiting

    def recall(self, goal: Term, known: Sequence[Fact]) -> Fact | None:
        """The goal, if it is known or has been proved from what is known. This does not search."""
        facts, hypotheses = _indexed(tuple(known))
        earlier = (fact for fact in self._proved.get(goal.plain, ()) if fact.hypotheses <= hypotheses)
        return facts.get(goal.plain) or next(earlier, None)

    def fresh(self, name: str, sort: Sort, known: Sequence[Fact], *terms: Term) -> Term:
        """A variable of which nothing is known, and which the terms do not mention."""
        facts, hypotheses = _indexed(tuple(known))
        taken = {var.name for term in (*facts, *hypotheses, *terms) for var in term.free}
        name = name or "x"
        while name in taken:
            name += "'"
        return variable(name, sort)

    def _opened(self, goal: Term, known: tuple[Fact, ...]) -> Fact | None:
        if goal.op == "forall":
            var = self.fresh(goal.name, goal.data[1], known, goal)
            body = self.prove(body_at(goal, var), known)
            return body and rules.generalize(var, body)
        if goal.op == "and":
            left = self.prove(goal.args[0], known)
            right = left and self.prove(goal.args[1], (*known, left))
            return rules.both(left, right) if left and right else None
        if goal.op == "implies":
            hypothesis, conclusion = goal.args
            body = self.prove(conclusion, (*known, rules.assume(hypothesis)))
            evidence = self.evidence([hypothesis], known) if body else None
            return None if body is None or evidence is None else rules.discharge(hypothesis, body, evidence)
        if goal.op == "or" and goal.quantified:
            way = self.prove(make("implies", make("not", goal.args[0]), goal.args[1]), known)
            return way and self.scalar(goal, [way])
        return self._atomic(goal, (*known, *self.instances([goal], known)))

    def _atomic(self, goal: Term, known: tuple[Fact, ...]) -> Fact | None:
        if fact := self.recall(goal, known) or self.scalar(goal, known, GLANCE):
            return fact
        if self.depth >= MAX_DEPTH:
            return None
        self.depth += 1
        try:
            for method in self.methods:
                if self.exhausted:
                    break
                try:
                    if fact := method(self, goal, known):
                        return fact
                except Rejected:  # a limit of the kernel, or a step that it does not accept
                    continue
        finally:
            self.depth -= 1
        if fact := self.scalar(goal, known, self.seconds / (2 + 4 * self.depth)):
            return fact
        self.left_open.append(goal)
        return None

    def by(self, name: str, goal: Term, known: Sequence[Fact]) -> Fact | None:
        """The goal by one method alone, which is named as its package is."""
        chosen = (method for method in self.methods if name in method.__module__.split("."))
        return next((method(self, goal, known) for method in chosen), None)

    def scalar(self, goal: Term, facts: Sequence[Fact], seconds: float | None = None) -> Fact | None:
        """The goal from the facts by the scalar prover alone, to which every other term is an unknown.

        The facts that cannot bear on the goal are left out. Conditions of definedness that are not scalar are proved
        first, by any means.
        """
        by_formula = dict(_indexed(tuple(facts))[0])
        if goal.plain in by_formula:
            return by_formula[goal.plain]
        ground = [formula for formula in by_formula if formula.op not in ("forall", "exists")]
        if goal is not FALSE:
            aim = make("and", defined(goal), goal)
            ground = needed(aim, connected(aim, (), ground, 3))
            if not within_reach(goal, ground):
                return None
        for condition in conditions(goal):
            if not is_scalar(condition):
                if not (fact := self.prove(condition, facts)):
                    return None
                by_formula[condition.plain] = fact
                ground.append(condition.plain)
        seconds = self.seconds / 4 if seconds is None else seconds
        return self.leaves.prove(goal, [by_formula[formula] for formula in ground], seconds)

    def evidence(self, terms: Iterable[Term], known: Sequence[Fact]) -> list[Fact] | None:
        """Facts that show the terms to be defined, as the kernel's rules ask for them."""
        facts = []
        for condition in dict.fromkeys(map(defined, terms)):
            if condition is not TRUE:
                if not (fact := self.prove(condition, known)):
                    return None
                facts.append(fact)
        return facts

    # ---- General facts

    def lemma(self, name: str, *values: Term, known: Sequence[Fact] = ()) -> Fact | None:
        """The conclusion of a lemma of the library at these values, if its hypotheses can be proved."""
        return self.instance(lemmas.statement_for(name, values), *values, known=known)

    def instance(self, fact: Fact, *values: Term, known: Sequence[Fact] = ()) -> Fact | None:
        """The conclusion of `forall x: H => ...` at these values, if its hypotheses can be proved."""
        waiting = list(values)
        while fact.formula.op == "implies" or waiting:
            if fact.formula.op == "forall":
                count = min(len(waiting), _leading(fact.formula))
                step, waiting = self.specialized(fact, waiting[:count], known), waiting[count:]
            else:
                premise = self.prove(fact.formula.args[0], known)
                step = premise and rules.detach(fact, premise)
            if step is None:
                return None
            fact = step
        return fact

    def specialized(self, fact: Fact, values: Sequence[Term], known: Sequence[Fact] = ()) -> Fact | None:
        """A general fact at values for its leading variables, with its hypotheses still in front."""
        partial = [value for value in values if value.op == "fun" and defined(value) is not TRUE]
        if not partial:
            evidence = self.evidence(values, known)
        else:  # a function need be defined only where the fact uses it
            body = fact.formula
            for _ in values:
                body = body.args[0]
            evidence = self.evidence([reduced(filled(body, *values))], known)
        return None if evidence is None else rules.specialize(fact, values, evidence)

    def instances(self, terms: Sequence[Term], known: Sequence[Fact], rounds: int = 2) -> list[Fact]:
        """New instances of the known `forall` facts that speak of the terms, or of what those instances bring in."""
        facts = _indexed(tuple(known))[0]
        generals = [fact for formula, fact in facts.items() if formula.op == "forall"]
        if not generals:
            return []
        variables = sorted({var for term in terms for var in term.free}, key=lambda var: var.data)
        ground = [formula for formula in facts if not formula.quantified]
        near = [*terms, *(f for term in terms for f in connected(term, (), ground, 1)[-6:])]
        found: dict[Term, Fact] = {}
        tried: set[tuple[Fact, tuple[Term, ...]]] = set()
        for later in range(rounds):
            at_hand, near = instances.by_head(near), []
            for general in generals:
                # A recursion would go on for ever, so a fact is not used on the terms that it brought in itself.
                if later and any(general is earlier for earlier, _ in tried):
                    continue
                for values in instances.values_for(general.formula, at_hand, variables):
                    tried.add((general, values))
                    for part in self._ground(general, values, known):
                        if part.formula.plain not in facts and part.formula.plain not in found:
                            found[part.formula.plain] = part
                            near.append(part.formula)
        return list(found.values())

    def _ground(self, fact: Fact, values: Sequence[Term], known: Sequence[Fact]) -> Sequence[Fact]:
        """The conjuncts of an instance whose hypotheses are easily proved. A scalar guard may stay in front."""
        self.spend(VISIT / 4)
        waiting = list(values)
        try:
            while waiting or fact.formula.op == "implies":
                if fact.formula.op == "forall":
                    count = min(len(waiting), _leading(fact.formula))
                    step, waiting = self.specialized(fact, waiting[:count], known), waiting[count:]
                elif premise := self._easily(fact.formula.args[0], known):
                    step = rules.detach(fact, premise)
                else:
                    return () if waiting or fact.formula.quantified else [self.tidied(fact)]
                if step is None:
                    return ()
                fact = step
            return _spelled_out(self.tidied(fact))
        except Rejected:  # a value of the wrong sort
            return ()

    def _easily(self, goal: Term, known: Sequence[Fact]) -> Fact | None:
        if is_scalar(goal):
            fact = self.recall(goal, known) or self.scalar(goal, known, GLANCE / 2)
            if fact:
                self._proved.setdefault(goal.plain, []).append(fact)
            return fact
        with self.limited(2 * GLANCE):
            return self.prove(goal, [fact for fact in known if fact.formula.op != "forall" or _is_simple(fact.formula)])

    def tidied(self, fact: Fact) -> Fact:
        """The fact with the numerals in its indices added up."""
        changes = [make("eq", term, instances.tidy(term)) for term in instances.untidy(fact.formula)]
        equations = [equation for change in changes if (equation := self.leaves.prove(change, (), GLANCE))]
        return self.rewritten(fact, equations) if equations else fact

    # ---- Rewriting

    def normal(self, term: Term, equations: Sequence[Fact]) -> tuple[Term, list[Fact]]:
        """The term rewritten from left to right with the equations, and those that this took."""
        rewriter = _rewriter(tuple(equations))
        rewriter.count = 0
        normal, used = rewriter.normal(term)
        return normal, [equations[position] for position in sorted(used)]

    def rewritten(self, fact: Fact, equations: Sequence[Fact]) -> Fact:
        normal, used = self.normal(fact.formula, equations)
        return fact if normal is fact.formula else rules.rewrite(fact, used, normal, ())

    def restored(self, goal: Term, fact: Fact, equations: Sequence[Fact], known: Sequence[Fact]) -> Fact | None:
        """The goal, from a fact that states its normal form."""
        if fact.formula.plain is goal.plain:
            return fact
        evidence = self.evidence([goal], known)
        return None if evidence is None else rules.rewrite(fact, self.normal(goal, equations)[1], goal, evidence)


@lru_cache(maxsize=256)
def _rewriter(equations: tuple[Fact, ...]) -> Rewriter:
    return Rewriter([equation.formula for equation in equations])


def _leading(formula: Term) -> int:
    """How many `forall` a formula starts with."""
    return 1 + _leading(formula.args[0]) if formula.op == "forall" else 0


def _is_simple(formula: Term) -> bool:
    """Whether a general fact has no hypothesis, so that using it cannot call for another proof."""
    return _is_simple(formula.args[0]) if formula.op == "forall" else formula.op != "implies"

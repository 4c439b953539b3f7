"""Following a proof's blocks: opening goals, closing them again, and passing facts from line to line."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..kernel.errors import Rejected
from ..kernel.logic import rules
from ..kernel.logic.functions import reduced
from ..kernel.logic.rules import Fact
from ..kernel.logic.theorem import Point
from ..kernel.printing import show
from ..kernel.terms import FALSE, TRUE, Claim, Term, body_at, make
from ..language.outline import Item
from ..numeric.budget import OUT_OF_TIME
from ..search.logic import Context, Stuck
from ..search.logic.context import parts
from .checking import Checker
from .points import BRIEF, supported
from .results import Check


class Block:
    """One block as it is being run. Each of its `closers` takes a fact out past one of the things that it opened."""

    def __init__(self, checker: Checker, context: Context, outermost: Block | None = None) -> None:
        self.checker, self.context, self.outermost = checker, Context(context), outermost or self
        self.closers: list[Callable[[Fact], Fact]] = []
        self.obtained: list[tuple[Fact, Term, Term]] = []  # an `exists`, its variable, and what is then assumed
        self.checks: list[Check] = []
        self.cover: Fact | None = None  # the disjunction of the last run of cases
        self.result: Fact | Stuck = Stuck("")  # of the last item

    def run(self, items: Sequence[Item]) -> Block:
        for item in items:
            getattr(self, f"run_{item.kind}", self.run_check)(item)
        return self

    def inner(self, item: Item) -> Block:
        return Block(self.checker, self.context, self.outermost).run(item.block)

    def close(self, fact: Fact | Stuck, then: Callable[[Fact], Fact] = lambda fact: fact) -> Fact | Stuck:
        try:
            if isinstance(fact, Fact):
                for closer in reversed(self.closers):
                    fact = closer(fact)
                return then(fact)
        except Stuck as why:
            return why
        except Rejected as why:
            return Stuck(f"the block could not be closed: {why}")
        return fact

    def freed(self, result: Fact | Point | Stuck, item: Item) -> Fact | Point | Stuck:
        """The result, no longer resting on what was obtained outside all blocks, unless its line stands under that."""
        local = {hypothesis.plain for hypothesis in self.checker.line(item).local}
        for existence, var, hypothesis in reversed(self.outermost.obtained):
            if isinstance(result, Fact) and hypothesis not in local:
                result = _chosen(existence, var, hypothesis, result)
        return result

    def keep(self, fact: Fact, line: int) -> None:
        self.checker.origins.setdefault(fact, line)
        self.result = self.context.add(fact)

    def note(self, item: Item, **fields: object) -> None:
        self.checks.append(replace(Check(item.kind, item.line, None, item.written, item.label), **fields))  # type: ignore[arg-type]

    def run_step(self, item: Item) -> None:
        self.note(item, method=item.prose)

    def run_fix(self, item: Item) -> None:
        self.context.names.add(item.terms[0])
        self.closers.append(partial(rules.generalize, item.terms[0]))

    def run_suppose(self, item: Item, discharged: bool = True) -> None:
        hypothesis, before = self.checker.put(item.terms[0]), self.context
        self.context = Context(before)
        self.keep(self.context.assume(hypothesis), item.line)
        if discharged:
            evidence = partial(self.checker.evidence_of, [hypothesis], before)
            self.closers.append(lambda fact: rules.discharge(hypothesis, fact, evidence()))

    def run_assume(self, item: Item) -> None:
        line = self.checker.line(item)
        self.checker.ledger.enter(line, None)
        self.checker.evidence.append(None)
        self.keep(self.context.assume(line.formula), item.line)

    def run_let(self, item: Item) -> None:
        name, value = item.terms[0], self.checker.put(item.terms[2])
        self.context.abbreviated.append(value)
        if value.args:
            self.checker.names[value.plain] = name
        if item.index < 0:
            self.note(item)
        else:
            self.run_check(item)

    def run_check(self, item: Item) -> None:
        children: list[Check] = []
        if item.block:
            inner = self.inner(item)
            result: Fact | Point | Stuck = inner.close(inner.result)
            children = inner.checks
        else:
            result = self.by_cases(item) or self.checker.decide(item, self.context)
        check, fact = self.checker.enter(item, self.freed(result, item))
        self.checks.append(_with_children(check, children))
        if item.kind == "let":  # or a later use of one condition, such as k != 0, would rest on all that the others do
            for piece in _separately(fact):
                self.context.add(piece)
        self.keep(fact, item.line)

    def run_cover(self, item: Item) -> None:
        self.run_check(item)
        self.cover = parts(self.result)[-1] if isinstance(self.result, Fact) else None

    def by_cases(self, item: Item) -> Fact | None:
        """The check's formula, if each of the last cases has proved it."""
        goal = self.checker.line(item).formula

        def joined(either: Fact) -> Fact | None:
            if implication := self.context.lookup(make("implies", either.formula, goal)):
                return rules.detach(implication, either)
            sides = [joined(rules.assume(side)) for side in either.formula.args if either.formula.op == "or"]
            return rules.cases(either, sides[0], sides[1]) if sides and sides[0] and sides[1] else None

        fact = joined(self.cover) if self.cover else None
        return fact if fact and (item.kind == "goal" or not fact.granted) else None

    def run_cite(self, item: Item) -> None:
        checker, outermost = self.checker, self.outermost
        result = checker.decide(item, outermost.context)
        check, fact = checker.enter(item, self.freed(result, item))
        shown = replace(check, source=checker.line(item).source, method="")
        if self.checks and self.checks[-1].kind == "given":  # a citation and its condition are one line of the file
            shown = _with_condition(shown, self.checks.pop())
        self.checks.append(shown)
        if check.verdict == "cited":
            outermost.context.assumed.add(fact.formula.plain)
            outermost.context.names |= fact.formula.free
        checker.origins[fact] = item.line
        if self is not outermost:
            outermost.context.add(fact)
        for term in item.terms:
            if fact.formula.op == "forall":
                fact = rules.specialize(fact, [term], ())
            elif premise := self.context.lookup(fact.formula.args[0]):
                fact = rules.detach(fact, premise)
            else:  # the hypothesis is `true`, which no context stores
                fact = rules.detach(fact, checker.prover.prove(fact.formula.args[0], self.context, (), 1))
        self.keep(fact, item.line)

    def run_obtain(self, item: Item) -> None:
        self.run_check(item)
        self.checks[-1] = replace(self.checks[-1], names=tuple(var.name for var in item.terms))
        whole = existence = self.result
        if isinstance(whole, Fact) and isinstance(existence, Fact):
            for var in item.terms:
                opened = rules.assume(body_at(existence.formula, var))
                self.obtained.append((existence, var, opened.formula.plain))
                self.closers.append(partial(_chosen, *self.obtained[-1]))
                existence = opened
            self.context.assumed.add(existence.formula.plain)
            self.context.names |= existence.formula.free.union(item.terms)
            # What is obtained on a grant is only granted itself.
            self.keep(rules.part(rules.both(existence, whole), 0) if whole.granted else existence, item.line)

    def run_case(self, item: Item) -> None:
        inner = self.inner(item)
        for formula in map(self.checker.put, item.terms):
            last = (
                inner.result if isinstance(inner.result, Fact) and inner.result.formula.plain is formula.plain else None
            )
            if (known := last or inner.context.lookup(formula)) and isinstance(fact := inner.close(known), Fact):
                self.keep(fact, item.line)
        self.note(item, children=tuple(_without_goal(inner.checks)))

    def run_take(self, item: Item) -> None:
        goal, *values = map(self.checker.put, item.terms)

        def exhibit(goal: Term, values: Sequence[Term], fact: Fact) -> Fact:
            if len(values) > 1:
                fact = exhibit(reduced(body_at(goal, values[0])), values[1:], fact)
            return rules.exhibit(goal, values[0], fact, self.checker.evidence_of([goal], self.context))

        inner = self.inner(item)
        self.result = inner.close(inner.result, partial(exhibit, goal, values))
        self.note(item, method=item.prose)
        self.checks += inner.checks

    def run_induction(self, item: Item) -> None:
        var, low, formula, goal = map(self.checker.put, item.terms)
        base, inner = self.result, Block(self.checker, self.context, self.outermost)
        inner.context.names.add(var)
        for hypothesis in item.block[:2]:
            inner.run_suppose(hypothesis, discharged=False)
        known = inner.result
        inner.run(item.block[2:3])  # the guard at n + 1, from which the guard at n usually follows
        with suppress(Stuck):
            if isinstance(known, Fact):
                guard = self.checker.prover.prove(formula.args[0], inner.context, (), BRIEF)
                inner.keep(rules.detach(known, guard), item.line)
        inner.run(item.block[3:])

        def induct(step: Fact) -> Fact:
            if isinstance(base, Stuck):
                raise base
            fact = rules.induct(var, low, formula, base, step, self.checker.evidence_of([low], self.context))
            return self.checker.prover.from_first_value(fact, goal, self.context, self.checker.options.seconds)

        self.result = inner.close(inner.result, induct)
        self.note(item, names=(var.name,))
        self.checks += inner.checks

    def point(self, item: Item, claim: Claim, context: Context) -> Point | Stuck:
        """The point that an item names, if the claim fails there."""
        checker = self.checker
        values = dict(zip(item.terms[::2], map(checker.put, item.terms[1::2]), strict=True))
        try:
            if not checker.may_search(item):
                raise Stuck(OUT_OF_TIME)
            point = supported(values, claim, checker.prover, checker.options.seconds, context, checker.hints(item))
            if context.chain[0] is self.context:
                point = point._replace(facts=tuple(f for f in map(self.close, point.facts) if isinstance(f, Fact)))
            checker.check_point(point, claim)
        except Stuck as why:
            return why
        except Rejected as why:
            return Stuck(f"the point is not confirmed: {why}")
        return point

    def run_instance(self, item: Item) -> None:
        inner = Block(self.checker, Context(), self.outermost).run(item.block)
        point = inner.point(item, Claim(tuple(self.checker.ledger.hypotheses), FALSE), inner.context)
        if isinstance(point, Point):
            self.checker.example = point
            self.note(item, verdict="proved", method="the hypotheses hold here", children=tuple(inner.checks))
        else:
            reason, left_open = self.checker.why(point)
            self.note(item, verdict="unknown", reason=reason, open_goal=left_open, children=tuple(inner.checks))

    def run_refute(self, item: Item) -> None:
        checker, line = self.checker, self.checker.line(item)
        if item.terms:
            closed = Context()
            for fact in [*self.context.newest(), *self.context.newest(general=True)]:
                closed.add(fact) if not fact.hypotheses and not fact.granted else None
            result = self.point(item, checker.ledger.to_refute(line), closed)
        else:
            found = checker.may_search(item) and checker.counterexample(line, self.context, checker.options.seconds)[0]
            result = found or Stuck("no counterexample was found")
        self.checks.append(checker.enter(item, result)[0])


def _separately(fact: Fact) -> list[Fact]:
    """The proofs from which that of a conjunction was put together."""
    if fact.rule != "both":
        return []
    return [piece for premise in fact.premises for piece in _separately(premise) or [premise]]


def _chosen(existence: Fact, var: Term, hypothesis: Term, fact: Fact) -> Fact:
    return rules.choose(existence, var, fact) if hypothesis in fact.hypotheses else fact


def _with_condition(citation: Check, condition: Check) -> Check:
    if condition.verdict != "proved":
        return replace(condition, source=citation.source, reason=condition.reason or "this is the citation's condition")
    method = f"its condition {show(condition.formula or TRUE)} is proved"
    return replace(citation, method=method, uses=tuple(sorted({*citation.uses, *condition.uses})))


def _without_goal(checks: Sequence[Check]) -> list[Check]:
    """The end of a block is no line of the file, so it is shown only when it is at fault."""
    return [c for c in checks if c.kind != "goal" or c.verdict not in ("proved", "conditional")]


def _with_children(check: Check, children: Sequence[Check]) -> Check:
    goals = [child for child in children if child.kind == "goal"]
    if goals:
        last = goals[-1]
        check = replace(check, method=last.method, uses=last.uses, given=last.given, lemmas=last.lemmas)
        if len(children) == 1 and last.verdict in ("refuted", "unknown"):
            fault = {
                name: getattr(last, name)
                for name in ("verdict", "witness", "model", "under", "reason", "open_goal", "expanded")
            }
            return replace(check, **fault)
    return replace(check, children=tuple(_without_goal(children)))

"""Goal-directed proof search: a goal is taken apart by its shape, with the instances that its `by` asks for."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from itertools import islice
from textwrap import shorten

from ...kernel.errors import Rejected
from ...kernel.logic import rules
from ...kernel.logic.functions import filled, reduced
from ...kernel.logic.rules import Fact
from ...kernel.printing import show
from ...kernel.scalar import defined
from ...kernel.terms import FALSE, TRUE, Term, body_at, conjuncts, fits, make, variable
from ...language.modules import Lemma
from ...language.outline import Hint
from .atomic import Attack
from .context import Context, parts
from .equations import Equations
from .generals import RECENT, General, Pool, asked_instances, fact_instances, witnesses
from .leaves import Cache, Leaves
from .matching import Guess
from .shapes import is_scalar
from .tasks import GLANCE, Stuck, Task

LONGEST = 160  # characters of a formula in a complaint
ROUNDS = 3  # of applying hints, each of which may use what the others gave


class Opened(Context):
    """A context that holds the instances made for one goal, and names what they say exists."""

    def __init__(self, parent: Context) -> None:
        super().__init__(parent)
        self.chosen: list[tuple[Fact, Term]] = []

    def absorb(self, fact: Fact) -> list[Fact]:
        """Add a fact, and give its conjuncts with every `exists` opened."""
        found = []
        for part in parts(self.add(fact)):
            if part.formula.op == "exists":
                var = fresh(part.formula, self)
                self.chosen.append((part, var))
                self.has_granted |= bool(part.granted)
                found += self.absorb(self.assume(body_at(part.formula, var)))
            else:
                found.append(part)
        return found

    def close(self, fact: Fact | None) -> Fact | None:
        for existence, var in reversed(self.chosen):
            if fact and body_at(existence.formula, var).plain in fact.hypotheses:
                fact = rules.choose(existence, var, fact)
        return fact


def fresh(binder: Term, context: Context) -> Term:
    var = variable(binder.name.partition("#")[0] or "x", binder.data[1])
    while context.uses(var) or var in binder.free:
        var = variable(var.name + "'", var.sort)
    context.names.add(var)
    return var


def _conclusion(general: General) -> str:
    """With the names that its variables have in its statement."""
    formula = general.formula
    while formula.op in ("forall", "implies"):
        is_general = formula.op == "forall"
        formula = body_at(formula, variable(formula.name, formula.data[1])) if is_general else formula.args[1]
    return shorten(show(formula), LONGEST, placeholder=" ...")


class Prover:
    def __init__(self, lemmas: Sequence[Lemma] = (), cache: Cache | None = None, thorough: bool = False) -> None:
        self.leaves, self.equations = Leaves(cache, thorough), Equations()
        self.routine = [General(lemma.name, lemma.formula) for lemma in lemmas if lemma.role == "routine"]
        self.rewrites = [General(lemma.name, lemma.formula) for lemma in lemmas if lemma.role == "rewrite"]
        self.complaints: list[Stuck] = []
        self.given: dict[str, Term] = {}  # the first thing that each hint gave, for the goal under way

    def prove(
        self, goal: Term, context: Context, hints: Sequence[Hint], seconds: float, granting: bool = False
    ) -> Fact:
        """A fact that states the goal. `granting` lets it rest on checks that are not proved."""
        self.leaves.begin(1.5 * seconds + 0.5, granting)
        self.complaints, self.given, task = [], {}, Task((), seconds)
        context.names |= goal.free
        for hint in hints:
            task = self._with_hint(hint, task, context)
        try:
            if fact := self.subgoal(goal, context, task):
                return fact
        except Rejected as why:
            raise Stuck(str(why)) from None
        stuck = self.complaints[0] if self.complaints else Stuck("", goal)
        stuck.starved = self.leaves.starved
        if not self.complaints:
            stuck.explain, stuck.given = copy(self.leaves).explanation, self.given
        raise stuck

    def from_first_value(self, fact: Fact, goal: Term, context: Context, seconds: float) -> Fact:
        """From `forall n: n >= low => guard => A`, as induction gives it, to the goal `forall n: guard => A`."""
        inner = Context(context)
        var = fresh(goal, inner)
        instance = rules.specialize(fact, [var], ())
        guard = inner.assume(body_at(goal, var).args[0])
        above = self.prove(instance.formula.args[0], inner, (), seconds)
        evidence = self.evidence([guard.formula], context, Task((), seconds))
        if evidence is None:
            raise Stuck("the range of the induction is not shown to be defined", defined(guard.formula))
        body = rules.detach(rules.detach(instance, above), guard)
        return rules.generalize(var, rules.discharge(guard.formula, body, evidence))

    def _with_hint(self, hint: Hint, task: Task, context: Context) -> Task:
        start = Guess(
            {f"?{i}": value for i, value in enumerate(hint.values) if value is not None},
            {name + "?": space for name, space in hint.spaces.items()},
        )
        context.names.update(var for value in start.values.values() for var in value.free)
        if hint.lemma:
            return task._replace(hints=(*task.hints, General(hint.name, hint.lemma.formula, None, start)))
        for fact in filter(None, (self.leaves.recall(formula, context) for formula in hint.formulas)):
            general = General(hint.name, fact.formula, fact, start)
            sorts = {var.name: var.sort for var in general.shape.variables}
            if not fact.formula.quantified:
                task = task._replace(near=(*task.near, fact.formula))
            elif all(name in sorts and fits(value.sort, sorts[name]) for name, value in start.values.items()):
                task = task._replace(hints=(*task.hints, general))
        return task

    def evidence(self, terms: Sequence[Term], context: Context, task: Task) -> list[Fact] | None:
        """Facts that show the terms to be defined."""
        facts = []
        for condition in dict.fromkeys(map(defined, terms)):
            if condition is not TRUE:
                if not (fact := self.subgoal(condition, context, task.bare)):
                    return None
                facts.append(fact)
        return facts

    def subgoal(self, goal: Term, context: Context, task: Task) -> Fact | None:
        if known := self.leaves.recall(goal, context):
            return known
        if self.leaves.exhausted:
            return None
        if goal.op == "forall":
            inner = Context(context)
            var = fresh(goal, inner)
            body = self.subgoal(body_at(goal, var), inner, task)
            fact = body and rules.generalize(var, body)
        elif goal.op == "implies" and not is_scalar(goal):
            fact = self._implication(goal, context, task)
        else:
            opened = Opened(context)
            fact = opened.close(self._opened(goal, opened, task))
        return fact and self.leaves.remember(fact)

    def _implication(self, goal: Term, context: Context, task: Task) -> Fact | None:
        hypothesis, inner = goal.args[0], Context(context)
        inner.assume(hypothesis)
        body = self.subgoal(goal.args[1], inner, task._replace(near=(*task.near, hypothesis)))
        evidence = self.evidence([hypothesis], context, task) if body else None
        return None if body is None or evidence is None else rules.discharge(hypothesis, body, evidence)

    def _opened(self, goal: Term, context: Opened, task: Task) -> Fact | None:
        task = self._apply_hints(goal, context, task, guessing=goal.op != "and")
        if known := self.leaves.recall(goal, context):
            return known
        if goal.op == "and":
            left = self.subgoal(goal.args[0], context, task)
            right = left and context.add(left) and self.subgoal(goal.args[1], context, task)
            return rules.both(left, right) if left and right else None
        if goal.op == "exists":
            return self._existence(goal, context, task)
        fact = Attack(self, goal, context, task).run()
        return self._disjunction(goal, context, task) if goal.quantified and not fact else fact

    def _disjunction(self, goal: Term, context: Context, task: Task) -> Fact | None:
        """`A or B` and `not A` with a quantifier inside, through an implication that says the same."""
        first = goal.args[0]
        ways = [first, make("implies", make("not", first), goal.args[1])] if goal.op == "or" else []
        for way in ways or [make("implies", first, FALSE)]:
            if fact := self.subgoal(way, context, task):
                return self.leaves.prove(goal, [fact], task.seconds)
        return None

    def _facts(self, context: Context, task: Task) -> list[Term]:
        """The formulas against which hypotheses are matched, likeliest first."""
        facts = [*islice(context.newest(general=True), RECENT // 3), *islice(context.newest(), RECENT)]
        return list(dict.fromkeys([*reversed(task.near), *(fact.formula for fact in facts)]))

    def _existence(self, goal: Term, context: Opened, task: Task) -> Fact | None:
        if fact := self.leaves.prove(goal, [f for f in context.newest() if f.formula.quantified], GLANCE):
            return fact
        if not context.chosen:
            existences = [f for f in context.newest(general=True) if f.formula.op == "exists" and self.leaves.usable(f)]
            for existence in existences[:2]:
                task = task._replace(near=(*task.near, *(part.formula for part in context.absorb(existence))))
        facts = self._facts(context, task)
        for values in witnesses(goal, Pool(goal, task.near, facts), facts, [var for _, var in context.chosen], 3):
            body = goal
            for value in values:
                body = reduced(body_at(body, value))
            if fact := self.subgoal(body, context, task):
                return self.exhibit(goal, values, fact, context, task)
        if not task.depth and (fact := self.leaves.prove(goal, context.relevant([goal], RECENT), GLANCE)):
            return fact  # the facts contradict each other, or settle the goal as a whole
        self.complaints.append(Stuck("no witness was found: give one with `take`", goal))
        return None

    def exhibit(self, goal: Term, values: Sequence[Term], fact: Fact, context: Context, task: Task) -> Fact | None:
        if not values:
            return fact
        inner = self.exhibit(reduced(body_at(goal, values[0])), values[1:], fact, context, task)
        evidence = self.evidence([goal], context, task) if inner else None
        if inner and evidence is None:
            reason = "the goal is not shown to be defined for every value: put the guards first"
            self.complaints.insert(0, Stuck(reason, defined(goal)))
        return None if inner is None or evidence is None else rules.exhibit(goal, values[0], inner, evidence)

    def _apply_hints(self, goal: Term, context: Opened, task: Task, guessing: bool) -> Task:
        """Add the instances that `by` asks for. The task that is returned keeps the hints that may have others."""
        tried, served, complaints = set[object](), set[Term](), dict[Term, Stuck]()
        for _ in range(ROUNDS):
            before = len(task.near)
            for hint in sorted(task.hints, key=lambda hint: (not hint.given, bool(hint.shape.hypotheses))):
                if not (hint.given or guessing):
                    continue
                # The hints that are given in full are applied here, so a hypothesis needs only the others.
                others = task._replace(hints=tuple(h for h in task.hints if h is not hint and not h.given))
                for position, guess in enumerate(self._options(hint, goal, context, task, complaints)):
                    if (key := (hint.formula, frozenset(guess.values.items()))) in tried:
                        continue
                    sure = hint.named and (hint.given or (position == 0 and hint.formula not in served))
                    fact, complaint = self.instance(hint, guess, context, others if sure else others.speculative)
                    if complaint and sure:
                        complaints[hint.formula] = complaint
                    if not (complaint and hint.given):
                        tried.add(key)
                    if not complaint:
                        served.add(hint.formula)
                        if fact:
                            self.given.setdefault(hint.name, fact.formula)
                        task = task._replace(hints=tuple(h for h in task.hints if h is not hint or not hint.given))
                    if fact and not (complaint and context.lookup(fact.formula)):
                        task = self._noted(hint.name, context.absorb(fact), task, not complaint)
            if len(task.near) == before or self.leaves.recall(goal, context):
                break
        failed = {hint.formula for hint in task.hints if hint.given or hint.formula not in served}
        self.complaints += [complaint for formula, complaint in complaints.items() if formula in failed]
        return task._replace(hints=tuple(hint for hint in task.hints if not (hint.given and hint.named)))

    def _options(
        self, hint: General, goal: Term, context: Context, task: Task, complaints: dict[Term, Stuck]
    ) -> list[Guess]:
        if not hint.named:
            return fact_instances(hint, Pool(goal, task.near), 2)
        if hint.given:
            return [hint.start]
        facts = self._facts(context, task)
        normal = self.equations.normal(goal, self.equations.of(self.rewrites, [goal]))[0]
        options = asked_instances(hint, Pool(goal, [*task.near, normal], facts), facts, 4)
        if not options:
            pairs = zip(hint.shape.names, hint.shape.variables, strict=True)
            names = ", ".join(name for name, var in pairs if var.name not in hint.start.values)
            mismatch = f"it concludes {_conclusion(hint)}, and nothing here matches that"
            reason = f"the arguments of `{hint.name}` were not found: {mismatch}; give {names}"
            complaints[hint.formula] = Stuck(reason, goal)
        return options

    def _noted(self, name: str, facts: Sequence[Fact], task: Task, complete: bool) -> Task:
        """What a hint concludes is near the goal, and a general part of it is a hint in turn."""
        known = {hint.formula for hint in task.hints}
        general = [f for f in facts if complete and f.formula.op in ("forall", "implies") and f.formula.quantified]
        hints = [General(name, fact.formula, fact, named=False) for fact in general if fact.formula not in known]
        near = dict.fromkeys([*task.near, *(fact.formula for fact in facts)])
        return task._replace(hints=(*task.hints, *hints), near=tuple(near))

    def instance(
        self, general: General, guess: Guess, context: Context, task: Task
    ) -> tuple[Fact | None, Stuck | None]:
        """The instance, and what kept it from being complete. Then it may still serve, as an implication."""
        values, count = [guess.values[var.name] for var in general.shape.variables], len(self.complaints)
        try:
            fact = general.as_fact(guess)
            while fact.formula.op == "implies" or values:
                if fact.formula.op == "forall":
                    if not (specialized := self._specialized(fact, values, context, task)):
                        return None, Stuck(f"an argument of `{general.name}` is not shown to be defined", *values)
                    fact = specialized
                elif premise := self.subgoal(fact.formula.args[0], context, task):
                    fact = rules.detach(fact, premise)
                else:
                    missing = [h for h in conjuncts(fact.formula.args[0]) if not self.leaves.recall(h, context)]
                    complaint = Stuck(f"a hypothesis of `{general.name}` was not proved", *missing[:1])
                    return (None if values or fact.formula.quantified else fact), complaint
        except Rejected as why:  # a guess of the wrong sort
            return None, Stuck(f"`{general.name}` does not apply: {why}")
        finally:
            del self.complaints[count:]
        return fact, None

    def _specialized(self, fact: Fact, values: list[Term], context: Context, task: Task) -> Fact | None:
        """Use up the values for the fact's leading variables."""
        formula, batch = fact.formula, list[Term]()
        while formula.op == "forall" and len(batch) < len(values):
            batch.append(values[len(batch)])
            formula = formula.args[0]
        evidence = self.evidence(batch, context, task)
        if evidence is None and any(value.op == "fun" for value in batch):
            evidence = self.evidence([reduced(filled(formula, *batch))], context, task)
        if evidence is None:
            return None
        del values[: len(batch)]
        return rules.specialize(fact, batch, evidence)
